import numpy as np
import pytest
from safetensors.numpy import load_file


def test_eval_agrees_with_train_and_with_itself(digitlab, small):
    run = digitlab.json("train", small, "--epochs", 1)
    result = digitlab.json("eval", "--model", "latest", "--mistakes", 3)
    assert (result["model"], result["total"]) == (run["model"], 100)
    assert result["correct"] == run["test_correct"] < 97
    confusion = np.array(result["confusion"])
    assert confusion.trace() == result["correct"]
    assert confusion.sum(axis=1).tolist() == [25] * 4

    (only,) = result["sets"]
    assert [part["correct"] for part in only["per_class"]] == confusion.diagonal().tolist()
    confidences = [mistake["confidence"] for mistake in only["mistakes"]]
    assert len(confidences) == 3
    assert confidences == sorted(confidences, reverse=True)
    assert all(mistake["label"] == str(mistake["index"] % 4) for mistake in only["mistakes"])

    text = digitlab("eval", "small-1").stdout
    assert f"{result['correct']} of 100" in text
    assert "Most confident mistakes" in text


def test_eval_agrees_with_numpy(digitlab, bars):
    run = digitlab.json("train", "mlp", "--data", bars, "--layers", "", "--lr", 0.02)
    bias, weights = sorted(load_file(run["model"]).values(), key=np.ndim)
    pixels = np.fromfile(bars / "t10k-images-idx3-ubyte", np.uint8, offset=16).reshape(100, 64)
    logits = pixels / 255 @ weights.T + bias
    labels = np.arange(100) % 4
    losses = np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(100), labels]

    result = digitlab.json("eval", "--precision", "fp32")
    assert result["correct"] == (logits.argmax(axis=1) == labels).sum()
    assert result["loss"] == pytest.approx(losses.mean(), rel=1e-4)


def test_augment_scores_a_distorted_copy_that_the_seed_decides(digitlab, small):
    digitlab("train", small)
    options = [(), ("--augment",), ("--augment",), ("--augment", "--seed", 2)]
    plain, first, again, other = (digitlab.json("eval", *extra)["loss"] for extra in options)
    assert first == again
    assert len({plain, first, other}) == 3


def test_a_set_with_no_test_split_is_scored_on_what_was_held_out(digitlab, fruit):
    run = digitlab.json("train", "mlp", "--data", fruit)
    result = digitlab.json("eval")
    assert (result["correct"], result["total"]) == (run["test_correct"], 20)
    assert result["classes"] == ["apple", "plum"]


def test_a_files_name_cannot_drive_the_terminal(digitlab, fruit):
    odd = fruit.rename(fruit.with_name("fr\x1b[2Juit.csv"))
    digitlab("train", "mlp", "--data", odd, "--steps", 1)
    assert "fr?[2Juit.csv" in digitlab("eval").stdout


def test_a_damaged_model_is_named(digitlab, tmp_path):
    (tmp_path / "bad.safetensors").write_text("<html>")
    for command in ("eval", "inspect"):
        assert "bad.safetensors" in digitlab(command, "bad.safetensors", status=1).stderr


def test_inspect_counts_a_recipes_parameters_with_no_data(digitlab):
    deep = digitlab.json("inspect", "cnn-deep")
    assert deep["parameters"] == sum(layer["parameters"] for layer in deep["layers"]) == 326_410
    assert deep["layers"][0] == {"layer": "conv 32 3", "output": [26, 26, 32], "parameters": 320}
    assert digitlab.json("inspect", "mlp", "--data", "emnist-letters")["parameters"] == 110_426
    assert "109,386" in digitlab("inspect", "mlp").stdout


def test_inspect_shows_a_models_past_and_lists_it(digitlab, small):
    run = digitlab.json("train", small)
    model = digitlab.json("inspect", run["model"])
    assert model["parameters"] == run["parameters"] == digitlab.json("inspect", small)["parameters"]
    assert model["provenance"]["test_correct"] == str(run["test_correct"])
    assert digitlab.json("inspect")["models"][0]["name"] == "small-1"


def test_a_models_recipe_trains_it_again(digitlab, small, tmp_path):
    run = digitlab.json("train", small, "--optimizer", "nesterov", "--binarize", "--threads", 1)
    (tmp_path / "again.toml").write_text(digitlab("inspect", "latest", "--toml").stdout)
    assert digitlab.json("train", "again.toml", "--threads", 1)["final_loss"] == run["final_loss"]
