"""What PyTorch's training and inference share."""

from collections.abc import Callable
from typing import Any

import torch
from description import LEAKY_SLOPE, Description, Layer
from entrants import TUTORIAL, Entrant
from torch import Tensor, nn


class FlattenChannelsLast(nn.Module):
    """Flattens without a copy. The order of a dense layer's inputs is free."""

    def forward(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1).flatten(1)


def module_for(layer: Layer, flat: bool) -> nn.Module:
    match layer.kind:
        case "conv":
            before, after = layer.padding
            shape = (layer.input[2], layer.channels, layer.size, layer.stride)
            if before == after:
                return nn.Conv2d(*shape, before)
            return nn.Sequential(nn.ZeroPad2d((before, after) * 2), nn.Conv2d(*shape))
        case "dense":
            return nn.Linear(layer.fan_in, layer.channels)
        case "batchnorm":
            return (nn.BatchNorm1d if flat else nn.BatchNorm2d)(layer.channels)
        case "maxpool":
            return nn.MaxPool2d(layer.size)
        case "avgpool":
            return nn.AvgPool2d(layer.size)
        case "dropout":
            return nn.Dropout(layer.rate)
        case "leaky-relu":
            return nn.LeakyReLU(LEAKY_SLOPE)
    return {"relu": nn.ReLU, "sigmoid": nn.Sigmoid, "tanh": nn.Tanh, "gelu": nn.GELU}[layer.kind]()


class Network(nn.Module):
    """Takes [rows, channels, height, width]. `roles` has an entry for each of its parameters."""

    def __init__(self, description: Description, entrant: Entrant, device: str) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        self.roles: list[str] = []
        tuned, flat = entrant != TUTORIAL, False
        for index, layer in enumerate(description.layers):
            if layer.kind == "dense" and not flat:
                self.layers.append(FlattenChannelsLast() if tuned else nn.Flatten())
                flat = True
            self.layers.append(module_for(layer, flat))
            if layer.has_weights:
                self.roles += ["hidden" if description.is_hidden(index) else "outer", "other"]
            elif layer.kind == "batchnorm":
                self.roles += ["other", "other"]
        description.require_parameters(sum(each.numel() for each in self.parameters()))
        self.to(device, memory_format=torch.channels_last if tuned else torch.contiguous_format)
        self.initialise()

    def initialise(self) -> None:
        """As digitlab does, and in place, so that compiled code and graphs stay valid."""
        for module in self.modules():
            if isinstance(module, nn.Conv2d | nn.Linear):
                nn.init.kaiming_uniform_(module.weight, nonlinearity="linear")
                nn.init.zeros_(module.bias)
            elif isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
                module.reset_parameters()

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x)


def prepare(entrant: Entrant, device: str, threads: int) -> torch.dtype:
    """Sets PyTorch up for an entrant, and returns the type that it computes in."""
    tuned = entrant != TUTORIAL
    torch.set_num_threads(threads)
    torch.set_flush_denormal(tuned)
    torch.backends.cudnn.benchmark = tuned
    torch.backends.cuda.matmul.fp32_precision = "tf32" if tuned else "ieee"
    torch.compiler.reset()
    if not entrant.half:
        return torch.float32
    if device == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.float16
    return torch.bfloat16


def compiled(function: Callable[..., Any], entrant: Entrant, device: str) -> Callable[..., Any]:
    options = {
        "freezing": entrant.way.startswith("frozen"),
        "cpp_wrapper": entrant.way.endswith("c++"),
        "size_asserts": False,
        "assert_indirect_indexing": False,
    }
    if device == "cuda":  # max-autotune-no-cudagraphs, and small kernels joined side by side
        options |= torch._inductor.list_mode_options("max-autotune-no-cudagraphs")
        options["combo_kernels"] = entrant.way == "compiled-step"
    return torch.compile(function, fullgraph=True, dynamic=False, options=options)


def captured(work: Callable[[], None]) -> Callable[[], None]:
    """`work` as a CUDA graph. It is run a few times first, on a side stream, as capture needs."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            work()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    return graph.replay
