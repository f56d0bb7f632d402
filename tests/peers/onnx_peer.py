"""Inference in ONNX Runtime, with every graph optimisation and its buffers bound beforehand."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime as ort
from description import LEAKY_SLOPE, Description, Layer
from entrants import Entrant
from formulas import Array
from onnx import TensorProto, helper, numpy_helper

ACTIVATIONS = {"relu": "Relu", "sigmoid": "Sigmoid", "tanh": "Tanh", "gelu": "Gelu"}


class Chain:
    """A graph in which each node takes the one before, and constants."""

    def __init__(self, dtype: type) -> None:
        self.dtype = dtype
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.last = "input"
        self.random = np.random.default_rng(1)

    def add(self, operator: str, *constants: Array, **attributes: Any) -> None:
        names = [f"constant{len(self.constants) + i}" for i in range(len(constants))]
        for name, constant in zip(names, constants, strict=True):
            self.constants.append(numpy_helper.from_array(constant.astype(self.dtype), name))
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, [self.last, *names], [output], **attributes))
        self.last = output

    def add_layer(self, layer: Layer) -> None:
        def small(*shape: int) -> Array:
            return self.random.uniform(0.01, 0.02, (layer.channels, *shape))

        window = {"kernel_shape": [layer.size] * 2, "strides": [layer.stride] * 2}
        match layer.kind:
            case "conv":
                weights = small(layer.input[2], layer.size, layer.size) / layer.fan_in
                self.add("Conv", weights, small(), pads=np.repeat(layer.padding, 2), **window)
            case "dense":
                self.add("Gemm", small(layer.fan_in) / layer.fan_in, small(), transB=1)
            case "batchnorm":
                self.add("BatchNormalization", 1 + small(), small(), small(), 1 + small())
            case "maxpool" | "avgpool":
                self.add("MaxPool" if layer.kind == "maxpool" else "AveragePool", **window)
            case "leaky-relu":
                self.add("LeakyRelu", alpha=LEAKY_SLOPE)
            case kind if kind != "dropout":
                self.add(ACTIVATIONS[kind])


def model_of(description: Description, half: bool, shape: tuple[int, ...]) -> bytes:
    """The division by 255 could go into the first weights, so it is spared."""
    chain = Chain(np.float16 if half else np.float32)
    element = TensorProto.FLOAT16 if half else TensorProto.FLOAT
    chain.add("Cast", to=element)
    flat = len(shape) == 2
    for layer in description.layers:
        if layer.kind == "dense" and not flat:
            chain.add("Flatten")
            flat = True
        chain.add_layer(layer)
    graph = helper.make_graph(
        chain.nodes,
        "peer",
        [helper.make_tensor_value_info("input", TensorProto.UINT8, shape)],
        [helper.make_tensor_value_info(chain.last, element, (shape[0], description.classes))],
        chain.constants,
    )
    opsets = [helper.make_opsetid("", 20)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()


def reader(
    description: Description, entrant: Entrant, device: str, threads: int, chunks: list[Array]
) -> Callable[[], Array]:
    chunks = [np.ascontiguousarray(chunk.transpose(0, 3, 1, 2)) for chunk in chunks]
    if description.layers[0].kind == "dense":
        chunks = [chunk.reshape(len(chunk), -1) for chunk in chunks]
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    provider: tuple[str, dict[str, str]] = ("CPUExecutionProvider", {})
    if device == "cuda":
        ort.preload_dlls()
        provider = ("CUDAExecutionProvider", {"enable_cuda_graph": "1", "prefer_nhwc": "1"})
    model = model_of(description, entrant.half, chunks[0].shape)
    session = ort.InferenceSession(model, options, [provider])
    if provider[0] not in session.get_providers():
        raise RuntimeError(f"ONNX Runtime has no {provider[0]}")

    def bound(chunk: Array) -> tuple[Any, Any, Any]:
        logits = np.zeros((len(chunk), description.classes), np.half if entrant.half else np.single)
        source, result = (ort.OrtValue.ortvalue_from_numpy(x, device, 0) for x in (chunk, logits))
        binding = session.io_binding()
        binding.bind_ortvalue_input("input", source)
        binding.bind_ortvalue_output(session.get_outputs()[0].name, result)
        return binding, source, result

    if device == "cpu":  # The values are the arrays' own memory.
        bindings = [bound(chunk) for chunk in chunks]
        return lambda: [session.run_with_iobinding(binding) for binding, _, _ in bindings]

    binding, source, result = bound(chunks[0])  # A CUDA graph needs fixed addresses.

    def read(chunk: Array) -> Array:
        source.update_inplace(chunk)
        session.run_with_iobinding(binding)
        return result.numpy()

    return lambda: [read(chunk) for chunk in chunks]
