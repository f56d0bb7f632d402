"""Small ONNX graphs with random weights, and what digitlab and ONNX Runtime make of them."""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

onnxruntime.set_default_logger_severity(3)

PIXELS = np.random.default_rng(1).integers(0, 256, (5, 28, 28)) * np.tri(28, k=9, dtype=int)


class Graph:
    """`g.Relu()` appends a node that reads the latest output. Arrays become initialisers."""

    def __init__(self, *shape, opset=13):
        self.shape, self.opset = list(shape), opset
        self.nodes, self.constants = [], []
        self.x = "input"
        self.random = np.random.default_rng(2)

    def weights(self, *shape, spread=None):
        spread = spread or 1.5 / np.sqrt(np.prod(shape) / min(shape[0], shape[-1] * 99))
        return (spread * self.random.standard_normal(shape)).astype(np.float32)

    def name_of(self, value):
        if isinstance(value, str):
            return value
        array = np.asarray(value, dtype=np.float32 if isinstance(value, float) else None)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, op, *inputs, **attributes):
        name = f"{op.lower()}{len(self.nodes)}"
        names = [self.name_of(value) for value in inputs]
        self.nodes.append(helper.make_node(op, names, [name], name, **attributes))
        return name

    def __getattr__(self, op):
        def append(*inputs, **attributes):
            self.x = self.node(op, self.x, *inputs, **attributes)
            return self

        return append

    def conv(self, *shape, **attributes):
        return self.Conv(self.weights(*shape), self.weights(shape[0], spread=0.3), **attributes)

    def linear(self, inputs, units):
        return self.Gemm(self.weights(units, inputs), self.weights(units, spread=0.3), transB=1)

    def matmul(self, inputs, units):
        return self.MatMul(self.weights(units, inputs).T).Add(self.weights(units, spread=0.3))

    def norm(self, channels, **attributes):
        gain, offset, mean, spread = (self.weights(channels, spread=0.3) for _ in range(4))
        return self.BatchNormalization(gain + 1, offset, mean, spread**2 + 0.5, **attributes)

    def model(self, *more_outputs):
        port = helper.make_tensor_value_info
        graph = helper.make_graph(
            self.nodes,
            "test",
            [port("input", TensorProto.FLOAT, self.shape)],
            [port(self.x, TensorProto.FLOAT, None), *more_outputs],
            self.constants,
        )
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid("ai.onnx.ml", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def runtime_outputs(path, samples, output=0):
    """One row for each sample, whatever the model's input shape and batch size."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(path, options)
    port = session.get_inputs()[0]
    batch = port.shape[0] if isinstance(port.shape[0], int) else 1
    rows = []
    for sample in samples.astype(np.float32):
        repeated = np.stack([sample.reshape(port.shape[1:])] * batch)
        rows.append(session.run(None, {port.name: repeated})[output].reshape(batch, -1)[0])
    return np.array(rows, dtype=np.float64)


def predicted(program, model, *flags, samples=PIXELS):
    """digitlab's probabilities for each sample."""
    rows = program.folder / "samples.csv"
    np.savetxt(rows, samples.reshape(len(samples), -1), fmt="%.9g", delimiter=",")
    answer = program.json("predict", rows, "--model", model, "--precision", "fp32", *flags)
    return np.array([result["digits"][0]["probabilities"] for result in answer["results"]])


def assert_same_logits(probabilities, logits):
    """Softmax keeps logits but for a shift."""
    ours = np.log(probabilities)
    assert np.ptp(logits, axis=0).max() > 1e-2, "the samples must matter to the model"
    np.testing.assert_allclose(
        ours - ours.mean(1, keepdims=True), logits - logits.mean(1, keepdims=True), atol=1e-4
    )
