"""The race's own logic, which needs none of the peers."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from description import Description
from formulas import Distortion, Optimizer, run_tables
from parts import PARTS
from standings import finalists, standing, table

PEERS = [
    {"name": "PyTorch tutorial fp32", "seconds": 9e-3},
    {"name": "PyTorch eager half", "seconds": 3.3e-3},
    {"name": "JAX scan fp32", "seconds": 3e-3},
]


def test_the_ratio_is_over_the_fastest_peer_and_is_marked_if_one_failed():
    whole = standing("step", {"seconds": 1e-3}, PEERS)
    assert (whole["best_peer"], whole["ratio"]) == ("JAX scan fp32", pytest.approx(3))
    broken = standing("step", {"seconds": 1e-3}, [*PEERS, {"name": "JAX jit", "failure": "no"}])
    assert table([whole]).endswith("| 3.00x |")
    assert table([broken]).endswith("| ≤ 3.00x |")
    assert finalists(broken, 1.2) == {"PyTorch eager half", "JAX scan fp32", "JAX jit"}


def test_the_peers_know_every_layer_and_key_of_every_part(digitlab):
    for arguments in {part.arguments for part in PARTS}:
        description = Description(digitlab.json("inspect", *arguments))
        Optimizer(np, description.recipe, lambda x: x)
        weighted = [layer for layer in description.layers if layer.has_weights]
        work = sum(np.prod(layer.output) * layer.fan_in for layer in weighted)
        assert work == description.multiply_adds


def test_a_run_sees_each_sample_once_an_epoch_at_the_scheduled_rate(digitlab):
    flags = ("--batch", 10, "--epochs", 2, "--schedule", "linear", "--warmup", 0.25)
    order, rates = run_tables(Description(digitlab.json("inspect", "mlp", *flags)), 45, seed=1)
    assert [len(set(epoch)) for epoch in order.reshape(2, 40)] == [40, 40]
    assert rates[:, 0] == pytest.approx([1 / 2, 1, 1, 5 / 6, 4 / 6, 3 / 6, 2 / 6, 1 / 6])


def test_a_shift_moves_the_picture(digitlab):
    description = Description(digitlab.json("inspect", "mlp", "--shift", 1.5))
    distortion = Distortion(np, description, np.asarray)
    picture = np.zeros((28, 28))
    picture[10, 20] = 4

    def pixel(x, y):
        return picture[y.astype(int), x.astype(int)]

    moved = distortion.sample(*distortion.sources(1, np.ones), pixel, np.ones)[0]
    assert moved[11:13, 21:23].tolist() == [[1, 1], [1, 1]]
    assert moved.sum() == 4


def test_digitlab_is_timed_even_with_no_entrant(digitlab):
    command = [sys.executable, Path(__file__).with_name("race.py"), "step", "infer/custom/one"]
    command += ["--custom", "mlp --layers 'dense 8, relu' --batch 5", "--only", "^$"]
    command += ["--seconds", "0.001", "--digitlab", digitlab.path, "--out", "race.json"]
    process = subprocess.run(command, env=digitlab.environment, cwd=digitlab.folder)
    assert process.returncode == 1
    parts = json.loads((digitlab.folder / "race.json").read_text())["parts"]
    assert [(each["digitlab"]["batch"], each["ratio"]) for each in parts] == [(5, None), (1, None)]
