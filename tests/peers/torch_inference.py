"""Inference in PyTorch, from bytes in the host's memory to logits there."""

from collections.abc import Callable

import torch
from description import Description
from entrants import TUTORIAL, Entrant
from formulas import Array
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval, fuse_linear_bn_eval
from torch_network import Network, captured, compiled, prepare


def folded(layers: nn.Sequential) -> nn.Sequential:
    """Without dropout, with each batch norm that follows a product inside it, and ReLU in place."""
    kept: list[nn.Module] = []
    for layer in layers:
        last = kept[-1] if kept else None
        if isinstance(layer, nn.BatchNorm2d) and isinstance(last, nn.Conv2d):
            kept[-1] = fuse_conv_bn_eval(last, layer)
        elif isinstance(layer, nn.BatchNorm1d) and isinstance(last, nn.Linear):
            kept[-1] = fuse_linear_bn_eval(last, layer)
        elif not isinstance(layer, nn.Dropout):
            kept.append(nn.ReLU(inplace=True) if isinstance(layer, nn.ReLU) else layer)
    return nn.Sequential(*kept)


def through_graph(forward: Callable[[Tensor], Tensor], chunks: list[Tensor]) -> Callable[[], Array]:
    """Every chunk's copies, from and to pinned memory, are part of one graph."""
    pinned = [chunk.pin_memory() for chunk in chunks]
    outputs = [forward(chunk.cuda()).cpu().pin_memory() for chunk in chunks]

    def work() -> None:
        for chunk, output in zip(pinned, outputs, strict=True):
            output.copy_(forward(chunk.cuda(non_blocking=True)), non_blocking=True)

    replay = captured(work)

    def read() -> Array:
        replay()
        torch.cuda.synchronize()
        return outputs

    read.keeps = work  # the graph holds only the addresses of the weights and the pinned memory
    return read


def reader(
    description: Description, entrant: Entrant, device: str, threads: int, chunks: list[Array]
) -> Callable[[], Array]:
    dtype = prepare(entrant, device, threads)
    torch.set_grad_enabled(False)
    layers = Network(description, entrant, device).eval().layers
    tensors = [torch.tensor(chunk) for chunk in chunks]
    if entrant == TUTORIAL:
        inputs = [
            chunk.permute(0, 3, 1, 2).clone(memory_format=torch.contiguous_format)
            for chunk in tensors
        ]
        return lambda: [layers(chunk.to(device) / 255).cpu() for chunk in inputs]

    # The division by 255 could go into the first weights, so it is spared.
    layers = folded(layers).eval().to(dtype=dtype, memory_format=torch.channels_last)

    def forward(chunk: Tensor) -> Tensor:
        return layers(chunk.permute(0, 3, 1, 2).to(dtype))

    if entrant.way.startswith("frozen"):
        torch._inductor.config.freezing = True  # The tracer reads it too, not only the compiler.
        forward = compiled(forward, entrant, device)
    if device == "cuda":
        return through_graph(forward, tensors)
    return lambda: [forward(chunk) for chunk in tensors]
