"""Python's safetensors reads the model files, and finds PyTorch's names and layouts in them."""

from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

# example_model() of examples.hpp: each value is its place in the program's own order.
EXAMPLE = Path(__file__).with_name("format-1.safetensors")


def counted_from(tensor, *shape):
    return tensor.min() + np.arange(tensor.size).reshape(shape)


def test_names_are_those_of_a_sequential_with_a_flatten():
    shapes = {name: tensor.shape for name, tensor in load_file(EXAMPLE).items() if name[0] < "a"}
    assert shapes == {
        "0.weight": (3, 2, 2, 2),
        "0.bias": (3,),
        **{f"1.{name}": (3,) for name in ("weight", "bias", "running_mean", "running_var")},
        "5.weight": (4, 18),
        "5.bias": (4,),
        "6.weight": (3, 4),
        "6.bias": (3,),
    }
    with safe_open(EXAMPLE, "np") as file:
        assert file.metadata()["layers"].endswith("dense 4, dense 3")


def test_channels_come_before_pixels():
    tensors = load_file(EXAMPLE)
    filters, dense = tensors["0.weight"], tensors["5.weight"]
    assert (filters == counted_from(filters, 3, 2, 2, 2).transpose(0, 3, 1, 2)).all()
    assert (
        dense.reshape(4, 3, 3, 2) == counted_from(dense, 4, 3, 2, 3).transpose(0, 3, 1, 2)
    ).all()
