"""A recipe as `digitlab inspect --json` describes it, which is all that the peers build from."""

import tomllib
from dataclasses import dataclass
from math import prod
from typing import Any

Shape = tuple[int, int, int]  # height, width, channels

# A recipe with any other key does work that the peers would not.
KNOWN_KEYS = {
    *("format", "layers", "output", "loss", "label-smoothing", "epochs", "batch", "seed"),
    *("optimizer", "lr", "momentum", "beta1", "beta2", "epsilon", "weight-decay", "l1", "l2"),
    *("adam-lr", "muon-steps", "average", "schedule", "warmup", "final-factor", "decay"),
    *("drop-every", "drop-factor", "data", "test-data", "validation", "binarize", "noise"),
    *("rotation", "shift", "scale", "shear", "elastic", "thickness"),
    *("spiral-points", "spiral-classes", "spiral-noise"),
}
ACTIVATIONS = {"relu", "leaky-relu", "sigmoid", "tanh", "gelu"}
LEAKY_SLOPE = 0.01


@dataclass(frozen=True)
class Layer:
    kind: str
    input: Shape
    output: Shape
    size: int = 0  # of a window
    stride: int = 1
    padding: tuple[int, int] = (0, 0)  # before and after
    rate: float = 0.0  # dropout

    @staticmethod
    def parse(text: str, input: Shape, output: Shape) -> "Layer":
        match text.split():
            case ["conv", _, size, *options] if set(options[::2]) <= {"stride", "same"}:
                side = int(size)
                stride = int(options[1]) if "stride" in options else 1
                padding = ((side - 1) // 2, side // 2) if "same" in options else (0, 0)
                return Layer("conv", input, output, side, stride, padding)
            case ["maxpool" | "avgpool" as kind, size]:
                return Layer(kind, input, output, int(size), int(size))
            case ["dropout", rate]:
                return Layer("dropout", input, output, rate=float(rate))
            case ["dense", _]:
                return Layer("dense", input, output)
            case [kind] if kind in ACTIVATIONS or kind == "batchnorm":
                return Layer(kind, input, output)
        raise ValueError(f"the peers have no layer '{text}'")

    @property
    def has_weights(self) -> bool:
        return self.kind in ("conv", "dense")

    @property
    def channels(self) -> int:
        return self.output[2]

    @property
    def fan_in(self) -> int:
        return prod(self.input) if self.kind == "dense" else self.size**2 * self.input[2]


class Description:
    def __init__(self, inspected: dict[str, Any]) -> None:
        self.recipe: dict[str, Any] = tomllib.loads(inspected["toml"])
        if unknown := set(self.recipe) - KNOWN_KEYS:
            raise ValueError(f"the peers do not know the recipe keys {sorted(unknown)}")
        self.batch: int = self.recipe["batch"]
        self.parameters: int = inspected["parameters"]
        self.multiply_adds: int = inspected["multiply_adds"]
        self.input: Shape = tuple(inspected["input"])
        self.layers: list[Layer] = []
        shape = self.input
        for entry in inspected["layers"]:
            self.layers.append(Layer.parse(entry["layer"], shape, tuple(entry["output"])))
            shape = self.layers[-1].output
        self.classes = prod(shape)
        self.convolves = any(layer.kind == "conv" for layer in self.layers)

    def require_parameters(self, count: int) -> None:
        if count != self.parameters:
            raise ValueError(f"the peer has {count} parameters, and digitlab {self.parameters}")

    def is_hidden(self, index: int) -> bool:
        """Whether a layer has weights, and is neither the first nor the last that does."""
        weighted = [i for i, layer in enumerate(self.layers) if layer.has_weights]
        return index in weighted[1:-1]

    def chunks(self, images: int, device: str) -> list[int]:
        """The batches in which to try reading `images`, the likeliest to be fastest first."""
        if device == "cuda":
            sizes = [10_000, 2500]
        else:
            sizes = [100, 25, 400] if self.convolves else [1000, 250, 10_000]
        return [size for size in sizes if images % size == 0] or [images]
