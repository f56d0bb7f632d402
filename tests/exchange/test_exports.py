"""Our own models, out and in again, and in other people's code."""

import json

import numpy as np
import onnx
import pytest
from onnx_graphs import PIXELS, assert_same_logits, predicted, runtime_outputs

POINTS = np.random.default_rng(3).uniform(-1, 1, (5, 2))
DENSE = "dropout 0.1, dense 12, batchnorm, gelu, dense 8, leaky-relu 0.2, batchnorm"
CONVOLUTIONAL = (
    "conv 4 4 stride 2 same, gelu, batchnorm, maxpool 3 stride 2 same, dropout 0.2, conv 3 3, "
    "sigmoid, avgpool 2, dense 8, tanh, conv 6 1, relu"
)


@pytest.fixture
def train(digitlab, tmp_path):
    """Trains on a small table of noisy copies of PIXELS, unless the flags name other data."""
    noise = np.random.default_rng(4).integers(0, 2, (200, 784))
    with open(tmp_path / "private.csv", "w") as file:
        print("label", *(f"pixel{i}" for i in range(784)), sep=",", file=file)
        for i, mask in enumerate(noise):
            print("abcde"[i % 5], *(PIXELS[i % 5].ravel() * mask), sep=",", file=file)

    def run(*flags):
        data = [] if "--data" in flags else ["--data", "private.csv"]
        digitlab("train", "mlp", *data, "--epochs", 3, "--out", "ours.safetensors", *flags)
        return digitlab.json("inspect", "ours.safetensors")

    return run


@pytest.mark.parametrize(
    "flags",
    [
        ["--layers", CONVOLUTIONAL],
        ["--layers", DENSE, "--binarize"],
        ["--layers", "dense 8, sigmoid", "--output", "sigmoid"],
        ["--layers", DENSE, "--data", "spiral"],
    ],
    ids=["convolutional", "binarized", "sigmoid", "spiral"],
)
def test_onnx_runtime_agrees_and_nothing_is_lost(digitlab, train, tmp_path, flags):
    before = train(*flags)
    samples, inputs = (POINTS, POINTS) if "spiral" in flags else (PIXELS, PIXELS / 255)
    ours = predicted(digitlab, "ours.safetensors", samples=samples)
    digitlab("convert", "ours.safetensors", "ours.onnx")
    path = tmp_path / "ours.onnx"
    onnx.checker.check_model(path, full_check=True)
    assert onnx.load(path).graph.input[0].type.tensor_type.shape.dim[0].dim_param == "batch"
    np.testing.assert_allclose(runtime_outputs(path, inputs, 1), ours, atol=1e-5)
    if "--output" not in flags:
        assert_same_logits(ours, runtime_outputs(path, inputs) / before["temperature"])

    assert (predicted(digitlab, path, samples=samples) == ours).all()
    after = digitlab.json("inspect", path)
    for key in ["layers", "classes", "temperature", "normalizes_ink", "recipe"]:
        assert after[key] == before[key]
    assert str(tmp_path).encode() not in path.read_bytes()


def beginners_logits(network, x):
    for layer in network["layers"]:
        x = x @ np.array(layer["weights"]) + layer["biases"]
        if layer["activation"] == "leaky-relu":
            x = np.where(x > 0, x, layer["slope"] * x)
        if layer["activation"] == "tanh":
            x = np.tanh(x)
    return x


def test_json_needs_only_a_few_lines_to_run(digitlab, train, tmp_path):
    before = train("--layers", DENSE.replace("gelu", "tanh"))
    digitlab("convert", "ours.safetensors", "ours.json")
    text = (tmp_path / "ours.json").read_text()
    network = json.loads(text)
    logits = beginners_logits(network, PIXELS.reshape(-1, 784) / 255)
    assert_same_logits(predicted(digitlab, "ours.safetensors"), logits / network["temperature"])
    assert network["classes"] == list("abcde")
    assert network["provenance"]["accuracy"] == before["provenance"]["accuracy"]
    assert str(tmp_path) not in text


@pytest.mark.parametrize(
    "flags", [["--binarize", "--output", "tanh"], ["--data", "spiral"]], ids=["pixels", "spiral"]
)
def test_json_out_and_in_changes_no_prediction(digitlab, train, flags):
    train("--layers", DENSE, *flags)
    samples = POINTS if "spiral" in flags else PIXELS
    digitlab("convert", "ours.safetensors", "ours.json.gz")
    np.testing.assert_allclose(
        predicted(digitlab, "ours.json.gz", samples=samples),
        predicted(digitlab, "ours.safetensors", samples=samples),
        atol=1e-5,
    )


def test_json_refuses_a_convolution(digitlab, train, tmp_path):
    train("--layers", "conv 2 3 stride 3")
    errors = digitlab("convert", "ours.safetensors", "ours.json", status=1).stderr
    assert "'conv 2 3 stride 3': use .onnx" in errors
    assert not (tmp_path / "ours.json").exists()


def test_auto_finds_the_scale_that_a_model_was_trained_with(digitlab, mnist, tmp_path):
    digitlab("train", "mlp", "--epochs", 1, "--out", "ours.safetensors")
    digitlab("convert", "ours.safetensors", "ours.json")
    layers = json.loads((tmp_path / "ours.json").read_text())["layers"]
    weights, biases = np.array(layers[0]["weights"]), np.array(layers[0]["biases"])
    for scale, gain, offset in [("unit", 1, 0), ("byte", 1 / 255, 0), ("standard", 0.3081, 0.1307)]:
        first = {"weights": gain * weights, "biases": biases + offset * weights.sum(0)}
        layers[0] |= {key: value.tolist() for key, value in first.items()}
        (tmp_path / "theirs.json").write_text(json.dumps({"layers": layers}))
        answer = digitlab("convert", "theirs.json", "theirs.safetensors", "--json")
        assert json.loads(answer.stdout)["pixel_scale"] == scale
        assert f"Pixel scale {scale}" in answer.stderr
