"""Times one framework's entrants in one part, in a process of its own so that no other framework's
threads run beside it. The job comes as JSON on stdin, and each outcome leaves as a line of JSON."""

import gzip
import importlib
import json
import math
import statistics
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from description import Description
from entrants import JAX, ONNX, PYTORCH, TUTORIAL, Entrant
from formulas import Array, run_tables

TRAINERS = {PYTORCH: "torch_training", JAX: "jax_peer"}
READERS = {PYTORCH: "torch_inference", JAX: "jax_peer", ONNX: "onnx_peer"}
SAMPLES = 60_000


def seconds_of(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], Any], seconds: float) -> float:
    """As `digitlab bench` times: a first call, a quarter as long to warm up, and three or more."""
    work()
    for length, least in ((seconds / 4, 1), (seconds, 3)):
        times, end = [], time.perf_counter() + length
        while len(times) < least or time.perf_counter() < end:
            times.append(seconds_of(work))
    return statistics.median(times)


def made_up_data(description: Description, count: int) -> tuple[Array, Array]:
    """Noise over a pattern for each class, so that a peer that trains shows a falling loss."""
    random = np.random.default_rng(1)
    labels = random.integers(description.classes, size=count)
    patterns = random.integers(128, size=(description.classes, *description.input), dtype=np.uint8)
    noise = random.integers(128, size=(count, *description.input), dtype=np.uint8)
    return patterns[labels] + noise, labels


def mnist(folder: str, split: str) -> tuple[Array, Array]:
    def read(kind: str, header: int) -> Array:
        path = min(Path(folder).glob(f"{split}-{kind}*"))
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return np.frombuffer(content, np.uint8, offset=header)

    return read("images", 16).reshape(-1, 28, 28, 1), read("labels", 8).astype(np.int64)


class Worker:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job
        self.description = Description(job["inspected"])
        self.setting = (job["device"], job["threads"])
        self.fastest: tuple[float, Entrant, Any] | None = None  # a step's time, and its trainer
        if job["task"] == "recipe":
            self.data = mnist(job["mnist"], "train")
        else:
            count = job["images"] or max(SAMPLES, self.description.batch)
            self.data = made_up_data(self.description, count)

    def time_inference(self, entrant: Entrant) -> dict[str, Any]:
        reader = importlib.import_module(READERS[entrant.framework]).reader
        images = self.job["images"]
        sizes = self.description.chunks(images, self.job["device"])
        times = {}
        for size in sizes[:1] if entrant == TUTORIAL or "frozen" in entrant.way else sizes:
            chunks = np.split(self.data[0], images // size)
            read = reader(self.description, entrant, *self.setting, chunks)
            times[size] = median_seconds(read, self.job["seconds"])
        return {"seconds": min(times.values()), "batch": min(times, key=times.__getitem__)}

    def time_steps(self, entrant: Entrant) -> dict[str, Any]:
        module = importlib.import_module(TRAINERS[entrant.framework])
        trainer = module.Trainer(self.description, entrant, *self.setting, self.data)
        # Enough steps in a call to hide the call, and the wait for a GPU.
        work = self.description.multiply_adds * self.description.batch
        steps = 256 if self.job["device"] == "cuda" else int(np.clip(1e9 // work, 2, 50))
        tables = run_tables(self.description, len(self.data[1]), seed=1)
        middle = np.arange(steps) + len(tables[0]) // 2
        advance = trainer.stage(*(table.take(middle, axis=0, mode="wrap") for table in tables))
        seconds = median_seconds(advance, self.job["seconds"]) / steps
        if not math.isfinite(loss := advance()):
            raise ArithmeticError("the loss is not finite")
        if self.fastest is None or seconds < self.fastest[0]:
            self.fastest = (seconds, entrant, trainer)
        return {"seconds": seconds, "loss": loss}

    def train_recipe(self, entrant: Entrant) -> dict[str, Any]:
        """Later entrants cleared the compiler's state, so two steps come first, untimed."""
        trainer = self.fastest[2]
        test = mnist(self.job["mnist"], "t10k")
        times, accuracies = [], []
        for seed in range(1, self.job["seeds"] + 1):
            tables = run_tables(self.description, len(self.data[1]), seed)
            order, rates = (table[: self.job["steps"]] for table in tables)
            trainer.stage(order[:2], rates[:2])()
            advance = trainer.stage(order, rates)
            trainer.restart(seed)
            times.append(seconds_of(advance))
            accuracies.append(trainer.accuracy(*test))
        accuracy = statistics.mean(accuracies)
        return {"seconds": statistics.median(times), "accuracy": accuracy, "steps": len(order)}

    def report(self, entrant: Entrant, measure: Callable[..., Any], trial: bool = False) -> None:
        try:
            outcome = measure(entrant)
        except Exception as error:
            traceback.print_exc()
            outcome = {"failure": f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"}
        print(json.dumps({"name": entrant.name, "trial": trial} | outcome), flush=True)

    def run(self) -> None:
        task = self.job["task"]
        for entrant in (Entrant(**fields) for fields in self.job["entrants"]):
            measure = self.time_inference if task == "infer" else self.time_steps
            self.report(entrant, measure, trial=task == "recipe")
        if task == "recipe" and self.fastest:
            self.report(self.fastest[1], self.train_recipe)


if __name__ == "__main__":
    Worker(json.load(sys.stdin)).run()
