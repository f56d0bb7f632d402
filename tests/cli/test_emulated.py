"""The same program with its CUDA back end on the emulator."""

import pytest
from safetensors.numpy import load_file


def test_auto_takes_the_gpu_and_agrees_with_the_cpu(emulated, small):
    # Adam would blow up the rounding noise in the gradient of a bias that batch norm cancels.
    arguments = ("train", small, "--steps", 3, "--precision", "fp32", "--optimizer", "sgd")
    gpu = emulated.json(*arguments)
    cpu = emulated.json(*arguments, "--device", "cpu")
    assert (gpu["device"], gpu["emulated"]) == ("cuda:0", True)
    assert gpu["launches_per_step"] > 0
    assert "launches_per_step" not in cpu
    assert gpu["final_loss"] == pytest.approx(cpu["final_loss"], rel=1e-4)
    assert gpu["tests"][0]["loss"] == pytest.approx(cpu["tests"][0]["loss"], rel=1e-4)


def test_resuming_in_mixed_precision_changes_no_bit(emulated, small):
    whole = emulated.json("train", small, "--steps", 3)
    emulated("train", small, "--steps", 1)
    rest = emulated.json("train", "--resume", "latest", "--steps", 3)
    assert rest["precision"] == "mixed"
    ours, theirs = load_file(rest["model"]), load_file(whole["model"])
    assert all(ours[name].tobytes() == theirs[name].tobytes() for name in theirs)


@pytest.mark.parametrize("fault", ["no-driver", "old-driver", "no-device"])
def test_auto_explains_itself_and_cuda_never_falls_back(emulated, small, fault):
    broken = {"DIGITLAB_EMULATOR_FAULT": fault}
    cuda = emulated.json("doctor", **broken)["cuda"]
    assert not cuda["available"]
    assert cuda["remedy"]
    text = emulated("train", small, "--steps", 1, **broken).stdout
    assert "cpu" in text
    assert cuda["reason"] in text
    assert cuda["reason"] in emulated("train", small, "--device", "cuda", status=1, **broken).stderr


def test_doctor_holds_a_gpu_step_against_the_cpu(emulated):
    cuda = emulated.json("doctor")["cuda"]
    assert (cuda["available"], cuda["emulated"]) == (True, True)
    assert [(check["precision"], check["passed"]) for check in cuda["checks"]] == [
        ("fp32", True),
        ("mixed", True),
    ]
    assert 0 < cuda["checks"][0]["update_error"] < cuda["checks"][1]["update_error"]


def test_compared_runs_share_the_gpu_and_still_match_train(emulated, fruit):
    shared = ("mlp", "--data", fruit, "--layers", "dense 8, relu", "--steps", 2)
    result = emulated.json("compare", *shared, "--vary", "optimizer=adam,sgd", "--seeds", 2)
    assert result["at_once"] > 1
    alone = emulated.json("train", *shared, "--seed", 2)
    assert result["runs"][0]["trials"][1]["accuracy"] == alone["test_accuracy"]
