import csv
import json
import signal
import statistics
from pathlib import Path

import pytest


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_each_trial_is_the_run_that_train_gives(digitlab, small, models):
    result = digitlab.json("compare", small, "--vary", "lr=0.02,0.000001", "--seed", 4)
    assert not list(models.glob("*"))
    good, bad = result["runs"]
    assert (good["name"], bad["name"]) == ("lr=0.02", "lr=0.000001")
    alone = [digitlab.json("train", small, "--seed", seed)["test_accuracy"] for seed in (4, 5, 6)]
    assert [trial["accuracy"] for trial in good["trials"]] == alone
    assert good["accuracy_mean"] == pytest.approx(statistics.mean(alone))
    assert good["accuracy_sd"] == pytest.approx(statistics.stdev(alone))
    assert good["train_seconds_mean"] > 0
    assert (good["best"], bad["within_noise"]) == (True, False)


def test_weights_and_order_are_paired(digitlab, small):
    arguments = ("--vary", "optimizer=sgd,adam", "--seeds", 2, "--out", "curves.csv")
    digitlab("compare", small, *arguments)
    rows = rows_of(small.with_name("curves.csv"))
    first = {
        (row["run"], row["seed"]): row["loss"]
        for row in rows
        if (row["split"], row["step"]) == ("train", "1")
    }
    assert first["optimizer=sgd", "1"] == first["optimizer=adam", "1"]
    assert first["optimizer=sgd", "1"] != first["optimizer=sgd", "2"]
    assert {row["split"] for row in rows} == {"train", "test"}


def test_twins_are_within_noise_and_earlier_curves_are_kept(digitlab, small):
    assert "within noise" in digitlab("compare", small, small, "--steps", 3).stdout
    result = digitlab.json("compare", small, "--seeds", 1, "--steps", 3)
    assert result["curves"].endswith("curves-2.csv")


def test_a_diverged_run_is_a_result_and_the_others_go_on(digitlab, small):
    arguments = ("--optimizer", "sgd", "--l2", 1, "--epochs", 6, "--seeds", 2)
    fine, wild = digitlab.json("compare", small, "--vary", "lr=0.01,100", *arguments)["runs"]
    assert fine["best"]
    assert wild["accuracy_mean"] is None
    assert all("diverged" in trial["failure"] for trial in wild["trials"])


def test_a_network_that_does_not_fit_is_found_before_any_training(digitlab, small):
    result = digitlab("compare", small, "--vary", "layers=dense 4; conv 4 9", status=2)
    assert "conv 4 9" in result.stderr
    assert "seed" not in result.stderr


def test_an_interruption_keeps_the_finished_trials(digitlab, small):
    with digitlab.start("compare", small, "--vary", "epochs=1,100000", "--json") as process:
        next(line for line in process.stderr if "seed 1" in line)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
        result = json.load(process.stdout)
    assert [len(run["trials"]) for run in result["runs"]] == [1, 0]
    assert {row["run"] for row in rows_of(result["curves"])} == {"epochs=1"}
