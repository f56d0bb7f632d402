"""Training and inference in JAX. A scan keeps many steps inside one compiled program."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from description import LEAKY_SLOPE, Description, Layer
from entrants import Entrant
from formulas import Array, Distortion, Optimizer, Random

ACTIVATIONS = {
    "relu": jax.nn.relu,
    "leaky-relu": partial(jax.nn.leaky_relu, negative_slope=LEAKY_SLOPE),
    "sigmoid": jax.nn.sigmoid,
    "tanh": jnp.tanh,
    "gelu": partial(jax.nn.gelu, approximate=False),
}
Values = dict[tuple[int, str], Array]  # by layer and role; a gain has the role "gain"


def dtype_of(entrant: Entrant, device: str) -> Any:
    if jax.default_backend() != {"cuda": "gpu"}.get(device, device):
        raise RuntimeError(f"JAX runs on the {jax.default_backend()}, not on {device}")
    if not entrant.half:
        return jnp.float32
    has_bfloat = device == "cpu" or float(jax.devices()[0].compute_capability) >= 8
    return jnp.bfloat16 if has_bfloat else jnp.float16


def initial_values(description: Description) -> tuple[Values, Values]:
    """The trainable values, and batch norm's running statistics."""
    random = np.random.default_rng(1)
    values, statistics = {}, {}
    for index, layer in enumerate(description.layers):
        zeros, ones = np.zeros(layer.channels), np.ones(layer.channels)
        if layer.has_weights:
            window = (layer.size, layer.size, layer.input[2]) if layer.size else (layer.fan_in,)
            bound = (3 / layer.fan_in) ** 0.5
            values[index, "weights"] = random.uniform(-bound, bound, (layer.channels, *window))
            values[index, "bias"] = zeros
        elif layer.kind == "batchnorm":
            values[index, "gain"], values[index, "bias"] = ones, zeros
            statistics[index, "mean"], statistics[index, "variance"] = zeros, ones
    description.require_parameters(sum(value.size for value in values.values()))
    return jax.tree.map(lambda each: jnp.asarray(each.astype(np.float32)), (values, statistics))


def product(layer: Layer, x: Array, weights: Array) -> Array:
    if layer.kind == "dense":
        return x.reshape(len(x), -1) @ weights.T
    return jax.lax.conv_general_dilated(
        x, weights, [layer.stride] * 2, [layer.padding] * 2, None, None, ("NHWC", "OHWI", "NHWC")
    )


def pooled(layer: Layer, x: Array) -> Array:
    """A reshape and a reduction, whose gradient is far faster than reduce_window's."""
    (height, width, channels), side = layer.output, layer.size
    windows = x[:, : height * side, : width * side].reshape(-1, height, side, width, side, channels)
    return windows.max((2, 4)) if layer.kind == "maxpool" else windows.mean((2, 4))


def forward(
    description: Description, values: Values, statistics: Values, x: Array, uniform: Random | None
) -> tuple[Array, Values]:
    """The logits, and the new statistics. It trains if it has random numbers."""
    statistics = dict(statistics)
    for i, layer in enumerate(description.layers):
        if layer.has_weights:
            x = product(layer, x, values[i, "weights"].astype(x.dtype))
            x = x + values[i, "bias"].astype(x.dtype)
        elif layer.kind == "batchnorm":
            mean, variance = statistics[i, "mean"], statistics[i, "variance"]
            if uniform:
                wide = x.reshape(-1, layer.channels).astype(jnp.float32)
                mean = wide.mean(0)
                variance = jnp.maximum((wide * wide).mean(0) - mean * mean, 0)
                statistics[i, "mean"] += 0.1 * (mean - statistics[i, "mean"])
                statistics[i, "variance"] += 0.1 * (variance - statistics[i, "variance"])
            gain = values[i, "gain"] * jax.lax.rsqrt(variance + 1e-5)
            x = (x * gain + (values[i, "bias"] - mean * gain)).astype(x.dtype)
        elif layer.kind == "dropout":
            x = jnp.where(uniform(x.shape) < layer.rate, 0, x / (1 - layer.rate)) if uniform else x
        else:
            x = pooled(layer, x) if layer.size else ACTIVATIONS[layer.kind](x)
    return x.astype(jnp.float32), statistics


class Draws:
    def __init__(self, key: Array) -> None:
        self.key = key

    def next_key(self) -> Array:
        self.key, key = jax.random.split(self.key)
        return key

    def uniform(self, shape: tuple[int, ...]) -> Array:
        return jax.random.uniform(self.next_key(), shape)

    def symmetric(self, shape: tuple[int, ...]) -> Array:
        return 2 * self.uniform(shape) - 1

    def normal(self, shape: tuple[int, ...]) -> Array:
        return jax.random.normal(self.next_key(), shape)


class Trainer:
    def __init__(
        self,
        description: Description,
        entrant: Entrant,
        device: str,
        threads: int,  # XLA takes as many as the process may use
        data: tuple[Array, Array],
    ) -> None:
        self.description, self.recipe, self.entrant = description, description.recipe, entrant
        self.dtype = dtype_of(entrant, device)
        self.data = jax.device_put(data)
        self.distortion = Distortion(jnp, description, partial(np.asarray, dtype=np.float32))
        self.rule = Optimizer(jnp, self.recipe, lambda x: x.astype(self.dtype))
        values, statistics = initial_values(description)
        moments = {
            name: [jnp.zeros_like(value) for _ in range(self.rule.moment_count(self.role(name)))]
            for name, value in values.items()
        }
        averages = jax.tree.map(jnp.copy, values) if self.recipe["average"] else {}
        self.state = (values, statistics, moments, averages, jax.random.key(1, impl="rbg"))

    def role(self, name: tuple[int, str]) -> str:
        if name[1] != "weights":
            return "other"
        return "hidden" if self.description.is_hidden(name[0]) else "outer"

    def inputs(self, stored: Array, draws: Draws) -> Array:
        pictures = stored.astype(jnp.float32)
        if self.distortion.warps:
            rows = jnp.arange(len(stored))[:, None, None]

            def pixel(x: Array, y: Array) -> Array:
                place = stored.at[rows, y.astype(jnp.int32), x.astype(jnp.int32), 0]
                return place.get(mode="promise_in_bounds").astype(jnp.float32)

            x, y = self.distortion.sources(len(stored), draws.symmetric)
            pictures = self.distortion.sample(x, y, pixel, draws.symmetric)[..., None]
        return self.distortion.finish(pictures, draws.normal).astype(self.dtype)

    def loss(self, logits: Array, labels: Array) -> Array:
        smoothing, classes = self.recipe["label-smoothing"], self.description.classes
        targets = jax.nn.one_hot(labels, classes) * (1 - smoothing) + smoothing / classes
        match self.recipe["output"], self.recipe["loss"]:
            case "softmax", "cross-entropy":
                return -(targets * jax.nn.log_softmax(logits)).sum(1).mean()
            case "sigmoid", "squared-error":
                return ((jax.nn.sigmoid(logits) - targets) ** 2).sum(1).mean()
        raise ValueError(f"the peers have no {self.recipe['loss']} of {self.recipe['output']}")

    def step(self, data: tuple[Array, Array], state: Any, row: tuple[Array, Array]) -> Any:
        (values, statistics, moments, averages, key), (indices, rates) = state, row
        draws = Draws(key)
        inputs = self.inputs(data[0][indices], draws)
        dropout = Draws(draws.next_key())

        def objective(values: Values) -> tuple[Array, Values]:
            logits, new = forward(self.description, values, statistics, inputs, dropout.uniform)
            return self.loss(logits, data[1][indices]), new

        (loss, statistics), gradients = jax.value_and_grad(objective, has_aux=True)(values)
        updates = {
            name: self.rule.updated(self.role(name), value, gradients[name], moments[name], rates)
            for name, value in values.items()
        }
        values, moments = ({name: pair[i] for name, pair in updates.items()} for i in (0, 1))
        averages = {name: old + rates[3] * (values[name] - old) for name, old in averages.items()}
        return (values, statistics, moments, averages, draws.key), loss

    def scan(self, data: tuple[Array, Array], state: Any, rows: tuple[Array, Array]) -> Any:
        state, losses = jax.lax.scan(partial(self.step, data), state, rows)
        return state, losses[-1]

    def stage(self, order: Array, rates: Array) -> Callable[[], float]:
        scans = self.entrant.way == "scan"
        function = jax.jit(self.scan if scans else self.step, donate_argnums=1)
        calls = jax.device_put([(order, rates)] if scans else list(zip(order, rates, strict=True)))

        def advance() -> float:
            for rows in calls:
                self.state, loss = function(self.data, self.state, rows)
            return float(loss)

        return advance


def reader(
    description: Description, entrant: Entrant, device: str, threads: int, chunks: list[Array]
) -> Callable[[], Array]:
    dtype = dtype_of(entrant, device)
    values, statistics = initial_values(description)  # constants to the compiler, which folds them
    logits = jax.jit(lambda x: forward(description, values, statistics, x.astype(dtype), None)[0])
    return lambda: [np.asarray(pending) for pending in [logits(chunk) for chunk in chunks]]
