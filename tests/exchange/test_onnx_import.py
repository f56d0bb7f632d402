"""Graphs in the styles of real exporters give ONNX Runtime's logits, and keep them when saved."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnx_graphs import PIXELS, Graph, assert_same_logits, predicted, runtime_outputs

TO_NCHW, TO_NHWC = [0, 3, 1, 2], [0, 2, 3, 1]


def picture(opset=13):
    return Graph("N", 1, 28, 28, opset=opset)


def tf2onnx():
    g = Graph("N", 28, 28, 1).Mul(2.0).Sub(1.0).Reshape([-1, 1, 28, 28])
    g.conv(4, 1, 3, 3, strides=[2, 2], pads=[0, 0, 1, 1]).Relu().norm(4, epsilon=1e-3)
    g.Transpose(perm=TO_NHWC).Pad([0, 1, 2, 0, 0, 1, 0, 0]).Transpose(perm=TO_NCHW)
    g.conv(3, 4, 3, 3).LeakyRelu(alpha=0.3).MaxPool(kernel_shape=[2, 2], strides=[2, 2])
    g.Transpose(perm=TO_NHWC).Reshape([-1, 147]).matmul(147, 12).Dropout().Relu()
    return g.Mul(g.weights(12, spread=1)).Add(g.weights(12)).matmul(12, 10).Softmax().Log()


def keras2onnx():
    g = Graph("N", 28, 28, opset=11).Unsqueeze(axes=[3]).Transpose(perm=TO_NCHW)
    g.conv(3, 1, 4, 4, auto_pad="SAME_UPPER", strides=[3, 3]).Tanh()
    g.AveragePool(kernel_shape=[3, 3], strides=[3, 3], auto_pad="SAME_UPPER")
    return g.Transpose(perm=TO_NHWC).Flatten().Identity().matmul(48, 10).LogSoftmax()


def cntk():
    g = Graph(1, 1, 28, 28, opset=7).Div(4.0)
    g.Conv(g.weights(4, 1, 2, 2), auto_pad="SAME_LOWER").Add(g.weights(4, 1, 1, spread=0.3))
    g.Relu().MaxPool(kernel_shape=[3, 3], strides=[3, 3]).Dropout(ratio=0.25).Reshape([1, 324])
    return g.MatMul(g.node("Reshape", g.weights(4, 9, 9, 10, spread=0.3), [324, 10]))


def pytorch_computed_shape():
    g = picture().Sub(0.1307).Div(0.3081).conv(4, 1, 5, 5, pads=[2] * 4).norm(4).Relu()
    g.MaxPool(kernel_shape=[3, 3], strides=[2, 2], ceil_mode=1)
    g.AveragePool(kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4, count_include_pad=1)
    batch = g.node("Unsqueeze", g.node("Gather", g.node("Shape", g.x), np.int64(0)), [0])
    return g.Reshape(g.node("Concat", batch, [-1], axis=0)).norm(196).linear(196, 10)


def all_convolutional():
    g = Graph(3, 1, 28, 28, opset=18).conv(6, 1, 3, 3, strides=[2, 2]).PRelu(np.float32([0.25]))
    g.MaxPool(kernel_shape=[3, 3], pads=[1] * 4).conv(10, 6, 1, 3).Clip(0.0)
    return g.ReduceMean([-1, -2], keepdims=0)


def unusual_filters():
    g = picture().conv(4, 1, 1, 5, pads=[0, 2, 0, 2]).conv(4, 1, 3, 3, group=4, dilations=[2, 3])
    g.Sigmoid().conv(6, 2, 3, 2, group=2, strides=[2, 2], pads=[3, 0, 1, 4]).norm(6, epsilon=1e-9)
    return g.GlobalMaxPool().Squeeze([2, 3]).linear(6, 10)


def padding_that_no_window_takes():
    g = picture().conv(2, 1, 3, 3, strides=[3, 3]).Sub(2.0).Pad([0, 0, 1, 1, 0, 0, 2, 0])
    g.MaxPool(kernel_shape=[2, 2], strides=[2, 2]).Tanh().Mul(g.weights(2, 1, 1, spread=2))
    g.Add(0.5).conv(10, 2, 3, 3, pads=[1] * 4).Pad([0, 0, 1, 1] * 2)
    return g.AveragePool(kernel_shape=[2, 2]).GlobalAveragePool().Flatten()


def spelled_out_gelu():
    g = Graph("N", 784).linear(784, 16)
    x = g.x
    g.Div(2**0.5).Erf().Add(1.0).Mul(x).Mul(0.5).matmul(16, 16)
    half = g.node("Mul", 0.5, g.x)
    g.Mul(0.5**0.5).Erf().Add(1.0).Mul(half).LeakyRelu(alpha=0.5).LeakyRelu(alpha=0.2)
    return g.Gemm(g.weights(16, 10), g.weights(1, 10), alpha=0.5, beta=2.0)


def inverted_and_transposed():
    g = picture(opset=20)
    g.x = g.node("Sub", 1.0, g.x)
    g.Sub(g.weights(28, 28)).Transpose(perm=[0, 1, 3, 2]).Flatten().linear(784, 12).Gelu()
    return g.linear(12, 10).Relu()


STYLES = [
    tf2onnx,
    keras2onnx,
    cntk,
    pytorch_computed_shape,
    all_convolutional,
    unusual_filters,
    padding_that_no_window_takes,
    spelled_out_gelu,
    inverted_and_transposed,
]


def saved(graph, folder, *more_outputs):
    onnx.save(graph.model(*more_outputs), folder / "theirs.onnx")
    return folder / "theirs.onnx"


@pytest.mark.parametrize("style", STYLES)
def test_logits_survive_every_format(digitlab, tmp_path, style):
    theirs = saved(style(), tmp_path)
    logits = runtime_outputs(theirs, PIXELS / 255)
    digitlab("convert", theirs, "ours.safetensors", "--pixel-scale", "unit")
    assert_same_logits(predicted(digitlab, "ours.safetensors"), logits)
    digitlab("convert", "ours.safetensors", "again.onnx")
    onnx.checker.check_model(tmp_path / "again.onnx", full_check=True)
    assert_same_logits(runtime_outputs(tmp_path / "again.onnx", PIXELS / 255, 1), logits)
    assert_same_logits(predicted(digitlab, "again.onnx"), logits)


@pytest.mark.parametrize("style", [tf2onnx, pytorch_computed_shape, all_convolutional])
def test_cuda_gives_the_same_logits(emulated, tmp_path, style):
    theirs = saved(style(), tmp_path)
    ours = predicted(emulated, theirs, "--pixel-scale", "unit", "--device", "cuda")
    assert_same_logits(ours, runtime_outputs(theirs, PIXELS / 255))


def test_the_graph_becomes_plain_layers(digitlab, tmp_path):
    layers = digitlab.json("inspect", saved(tf2onnx(), tmp_path))["layers"]
    assert ", ".join(row["layer"] for row in layers) == (
        "conv 4 3 stride 2 pad 0 1, relu, batchnorm, conv 3 4 pad 2 1, leaky-relu 0.3, maxpool 2, "
        "dense 12, dropout 0.5, relu, dense 10"
    )


def test_scikit_learn_with_its_scaler_labels_and_map(digitlab, tmp_path):
    g = Graph(None, 784).Cast(to=TensorProto.FLOAT)
    g.Scaler(offset=g.weights(784) + 0.2, scale=g.weights(784) + 1, domain="ai.onnx.ml")
    g.matmul(784, 8).Relu().matmul(8, 3).Softmax()
    names = ["cat", "dog", "owl"]
    best = g.node("ArgMax", g.x, axis=1)
    label = g.node("ArrayFeatureExtractor", np.array(names, object), best, domain="ai.onnx.ml")
    label = g.node("Reshape", label, [-1])
    expected = runtime_outputs(saved(g, tmp_path), PIXELS / 255)
    g.ZipMap(classlabels_strings=names, domain="ai.onnx.ml")
    theirs = saved(g, tmp_path, helper.make_tensor_value_info(label, TensorProto.STRING, None))
    assert digitlab.json("inspect", theirs)["classes"] == names
    np.testing.assert_allclose(predicted(digitlab, theirs), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("scale", "inputs"),
    [("unit", PIXELS / 255), ("byte", PIXELS), ("standard", (PIXELS / 255 - 0.1307) / 0.3081)],
)
def test_pixel_scale_is_obeyed_stored_and_replaced(digitlab, tmp_path, scale, inputs):
    g = picture().Add(0.5).Div(float(inputs.max())).conv(2, 1, 3, 3, pads=[1] * 4, strides=[4, 4])
    theirs = saved(g.Flatten().linear(98, 10), tmp_path)
    logits = runtime_outputs(theirs, inputs)
    assert_same_logits(predicted(digitlab, theirs, "--pixel-scale", scale), logits)
    digitlab("convert", theirs, "right.safetensors", "--pixel-scale", scale)
    assert_same_logits(predicted(digitlab, "right.safetensors"), logits)
    digitlab("convert", theirs, "other.safetensors", "--pixel-scale", "standard")
    assert_same_logits(predicted(digitlab, "other.safetensors", "--pixel-scale", scale), logits)


def test_half_precision_weights(digitlab, tmp_path):
    g = picture().Flatten()
    weights = g.weights(784, 10, spread=0.02).astype(np.float16)
    theirs = saved(g.MatMul(g.node("Cast", weights, to=TensorProto.FLOAT)), tmp_path)
    assert_same_logits(predicted(digitlab, theirs), PIXELS.reshape(-1, 784) / 255 @ weights)


@pytest.mark.parametrize("classes", ["synthetic", "three.csv"])
def test_a_model_that_ends_in_pooling_trains_further(digitlab, tmp_path, classes):
    rows = np.column_stack([np.arange(60) % 3, np.tile(PIXELS.reshape(5, -1), (12, 1))])
    rows[:, 0] += 20
    np.savetxt(tmp_path / "three.csv", rows, fmt="%d", delimiter=",")
    train = ["train", "--from", saved(all_convolutional(), tmp_path), "--data", classes]
    train += ["--batch", 32, "--lr", 0.02, "--schedule", "constant", "--warmup", 0, "--epochs", 40]
    first, later = (digitlab.json(*train, "--steps", steps)["final_loss"] for steps in (1, 60))
    assert later < first
    assert digitlab.json("eval")["total"] > 0


def with_residual():
    g = picture().conv(2, 1, 3, 3)
    skip = g.x
    return g.Relu().Add(skip)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (picture().Elu(), "node 'elu0' (Elu): this operator is not supported"),
        (with_residual(), "node 'add2' (Add): the graph branches"),
        (picture().Clip(0.0, 6.0), "(Clip): it is supported only as a ReLU"),
        (picture().Pad([0, 0, 1, 1] * 2, mode="reflect"), "(Pad): only constant padding"),
        (picture().MaxPool(kernel_shape=[2, 3]), "(MaxPool): a pooling window must be square"),
        (picture().conv(2, 1, 3, 3, strides=[1, 2]), "(Conv): its strides down and across differ"),
        (picture().Transpose(perm=[0, 1, 3, 2]).conv(2, 1, 3, 3), "is not the picture of 28x28x1"),
        (picture().Flatten().linear(784, 10).Softmax(axis=0), "over all the classes"),
        (picture().Flatten().Softmax().linear(784, 10), "only Log may follow Softmax"),
        (picture().Flatten().linear(783, 10), "its weights, [10, 783], do not fit 784 inputs"),
        (picture().conv(2, 3, 3, 3), "do not fit an input of 1 channels"),
        (picture().conv(2, 1, 29, 29), "its window is larger than its input"),
        (picture().Reshape([-1, 100]), "cannot become [-1, 100]"),
        (picture().Flatten().linear(784, 1), "from 2 to 10000 outputs"),
        (picture().Flatten().Div(0.0).linear(784, 10), "not finite"),
        (picture().Flatten().MatMul("missing"), "nothing supported computes its input 'missing'"),
        (Graph(4, 784).Reshape([2, -1]), "mixes the samples"),
        (Graph(1, 1, 10**6, 10**6).Relu(), "is too large"),
        (picture(opset=6).Flatten().linear(784, 10), "the oldest supported is 7"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_our_layers_cannot_do_is_named(digitlab, tmp_path, graph, cause):
    errors = digitlab("inspect", saved(graph, tmp_path), status=1).stderr
    assert "theirs.onnx" in errors
    assert cause in errors
