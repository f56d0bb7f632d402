"""A recipe's schedule, distortion and optimiser, written once for PyTorch and JAX.

`xp` is the module of array functions: torch, jax.numpy or numpy.
"""

from collections.abc import Callable
from math import radians
from typing import Any

import numpy as np
from description import Description

Array = Any
Random = Callable[[tuple[int, ...]], Array]  # from a shape to values of that shape

WARPS = ("rotation", "shift", "scale", "shear", "elastic", "thickness")
KNOTS = 5  # along each axis of the elastic grid


def rate_factors(recipe: dict[str, Any], steps_per_epoch: int) -> Array:
    """What the learning rate is multiplied by, at each step of the whole run."""
    total = max(round(recipe["epochs"] * steps_per_epoch), 1)
    warmup = round(recipe["warmup"] * total)
    since = np.arange(total - warmup, dtype=float)
    progress = since / max(total - warmup, 1)
    match recipe["schedule"]:
        case "constant":
            decay = np.ones_like(since)
        case "linear":
            decay = 1 - (1 - recipe["final-factor"]) * progress
        case "cosine":
            decay = 1 - (1 - recipe["final-factor"]) * (1 - np.cos(np.pi * progress)) / 2
        case "inverse-time":
            decay = 1 / (1 + recipe["decay"] * since)
        case "stepped":
            every = max(round(recipe["drop-every"] * steps_per_epoch), 1)
            decay = recipe["drop-factor"] ** (since // every)
        case other:
            raise ValueError(f"the peers have no schedule '{other}'")
    return np.concatenate([np.arange(1, warmup + 1) / max(warmup, 1), decay])


def run_tables(description: Description, count: int, seed: int) -> tuple[Array, Array]:
    """For each step of a run: its samples, and (rate factor, Adam's corrections, average's share).

    An epoch's last, short batch is dropped, so that every step has one shape.
    """
    recipe, batch = description.recipe, description.batch
    per_epoch = count // batch
    factors = rate_factors(recipe, per_epoch)
    random = np.random.default_rng(seed)
    epochs = range(-(-len(factors) // per_epoch))
    order = np.concatenate([random.permutation(count)[: per_epoch * batch] for _ in epochs])
    t = np.arange(1, len(factors) + 1)
    first = 1 / (1 - recipe.get("beta1", 0.9) ** t)
    second = (1 - recipe.get("beta2", 0.999) ** t) ** -0.5
    share = np.where(t == 1, 1.0, 1 - recipe["average"])
    rates = np.stack([factors, first, second, share], axis=1).astype(np.float32)
    return order.reshape(-1, batch)[: len(factors)], rates


def knot_shares(length: int) -> Array:
    """[length, KNOTS]: how much each knot along an axis moves each pixel."""
    position = (np.arange(length) + 0.5) * (KNOTS - 1) / length
    near = np.clip(1 - np.abs(position[:, None] - np.arange(KNOTS)), 0, 1)
    return near * near * (3 - 2 * near)


class Distortion:
    def __init__(self, xp: Any, description: Description, to_device: Callable[[Array], Array]):
        self.xp = xp
        self.recipe = description.recipe
        self.height, self.width, _ = description.input
        self.warps = any(self.recipe[key] > 0 for key in WARPS)
        self.centre = ((self.width - 1) / 2, (self.height - 1) / 2)
        self.across = to_device(np.arange(self.width)[None, None, :] - self.centre[0])
        self.down = to_device(np.arange(self.height)[None, :, None] - self.centre[1])
        self.knots = to_device(np.kron(knot_shares(self.height), knot_shares(self.width)).T)

    def sources(self, rows: int, symmetric: Random) -> tuple[Array, Array]:
        """The x and y, each [rows, height, width], from which each pixel is read."""
        xp, recipe = self.xp, self.recipe
        draws = symmetric((6, rows, 1, 1))
        angle = radians(recipe["rotation"]) * draws[0]
        slant = xp.tan(radians(recipe["shear"]) * draws[1])
        cosine, sine = xp.cos(angle), xp.sin(angle)
        zoom_x, zoom_y = 1 + recipe["scale"] * draws[2], 1 + recipe["scale"] * draws[3]
        dx, dy = self.across - recipe["shift"] * draws[4], self.down - recipe["shift"] * draws[5]
        x = (self.centre[0] + cosine / zoom_x * dx) + (slant * cosine - sine) / zoom_x * dy
        y = (self.centre[1] + sine / zoom_y * dx) + (slant * sine + cosine) / zoom_y * dy
        if recipe["elastic"] == 0:
            return x, y
        moves = (recipe["elastic"] * symmetric((2 * rows, KNOTS**2))) @ self.knots
        moves = moves.reshape(2, rows, self.height, self.width)
        return x + moves[0], y + moves[1]

    def sample(
        self, x: Array, y: Array, pixel: Callable[[Array, Array], Array], symmetric: Random
    ) -> Array:
        """Bilinear, leaning to the largest or smallest neighbour. `pixel` takes whole floats."""
        xp = self.xp
        left, top = xp.floor(x), xp.floor(y)

        def read(x: Array, y: Array) -> Array:
            inside = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
            return inside * pixel(xp.clip(x, 0, self.width - 1), xp.clip(y, 0, self.height - 1))

        a, b, c, d = (read(left + i, top + j) for j in (0, 1) for i in (0, 1))
        upper, lower = a + (x - left) * (b - a), c + (x - left) * (d - c)
        value = upper + (y - top) * (lower - upper)
        if self.recipe["thickness"] == 0:
            return value
        lean = self.recipe["thickness"] * symmetric((x.shape[0], 1, 1))
        largest = xp.maximum(xp.maximum(a, b), xp.maximum(c, d))
        smallest = xp.minimum(xp.minimum(a, b), xp.minimum(c, d))
        return value + xp.abs(lean) * (xp.where(lean > 0, largest, smallest) - value)

    def finish(self, stored: Array, normal: Random) -> Array:
        value = stored * (1 / 255)
        if self.recipe["noise"] > 0:
            value = value + self.recipe["noise"] * normal(value.shape)
        return (value > 0.5) * 1.0 if self.recipe["binarize"] else value


class Optimizer:
    """A value's role is "hidden" or "outer" for weights, and "other" for biases and gains."""

    def __init__(self, xp: Any, recipe: dict[str, Any], narrow: Callable[[Array], Array]) -> None:
        self.xp = xp
        self.recipe = recipe
        self.narrow = narrow
        self.kind = recipe["optimizer"]
        if self.kind not in ("sgd", "nesterov", "adam", "adamw", "muon"):
            raise ValueError(f"the peers have no optimiser '{self.kind}'")
        self.rate = recipe["adam-lr" if self.kind == "muon" else "lr"]
        self.betas = (recipe.get("beta1", 0.9), recipe.get("beta2", 0.999))
        self.epsilon = recipe.get("epsilon", 1e-8)
        self.momentum = recipe.get("momentum", {"nesterov": 0.9, "muon": 0.95}.get(self.kind, 0))
        self.weight_decay = recipe.get("weight-decay", 0.01 if self.kind == "adamw" else 0)

    def uses_adam(self, role: str) -> bool:
        return self.kind in ("adam", "adamw") or (self.kind == "muon" and role != "hidden")

    def moment_count(self, role: str) -> int:
        return 2 if self.uses_adam(role) else int(self.kind == "muon" or self.momentum > 0)

    def is_penalised(self) -> bool:
        return bool(self.recipe["l1"] or self.recipe["l2"] or self.weight_decay)

    def updated(
        self, role: str, value: Array, gradient: Array, moments: list[Array], rates: Array
    ) -> tuple[Array, list[Array]]:
        """The new value and moments. `rates` is a row of run_tables."""
        recipe, rate = self.recipe, self.rate
        if self.kind == "muon" and role == "hidden":
            moments = [moments[0] + (1 - self.momentum) * (gradient - moments[0])]
            gradient = self.orthogonalised(gradient + self.momentum * (moments[0] - gradient))
            rate = recipe["lr"]
        if role != "other" and (recipe["l1"] or recipe["l2"]):
            gradient = gradient + recipe["l2"] * value + recipe["l1"] * self.xp.sign(value)
        step = gradient
        if self.uses_adam(role):
            first = moments[0] + (1 - self.betas[0]) * (gradient - moments[0])
            second = moments[1] + (1 - self.betas[1]) * (gradient * gradient - moments[1])
            moments = [first, second]
            step = first * rates[1] / (self.xp.sqrt(second) * rates[2] + self.epsilon)
        elif self.kind != "muon" and self.momentum > 0:
            moments = [self.momentum * moments[0] + gradient]
            step = gradient + self.momentum * moments[0] if self.kind == "nesterov" else moments[0]
        if role != "other" and self.weight_decay:
            step = step + self.weight_decay * value
        return value - (rate * rates[0]) * step, moments

    def orthogonalised(self, blend: Array) -> Array:
        x = blend.reshape(blend.shape[0], -1)
        rows, columns = x.shape
        x = self.narrow(x / (self.xp.sqrt((x * x).sum()) + 1e-7))
        x = x.T if rows > columns else x
        for _ in range(self.recipe["muon-steps"]):
            square = x @ x.T
            x = 3.4445 * x + (-4.7750 * square + 2.0315 * (square @ square)) @ x
        x = x.T * (rows / columns) ** 0.5 if rows > columns else x
        return x.reshape(blend.shape)
