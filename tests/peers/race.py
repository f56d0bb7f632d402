"""Races digitlab against PyTorch, JAX and ONNX Runtime. docs/peers.md describes it."""

import argparse
import json
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import asdict
from importlib import metadata
from itertools import groupby
from pathlib import Path
from typing import Any

from description import Description
from entrants import Entrant, entrants_for
from parts import PARTS, Part, custom_parts
from standings import Outcome, finalists, in_words, standing, table

HERE = Path(__file__).resolve().parent
GPU_SECONDS = 450  # for each part
FINALIST_MARGIN = 1.2

# By default glibc hands large blocks back to the kernel, and a peer then spends its steps on page
# faults. XLA leaves loops and convolutions out of its CUDA graphs.
PEER_ENVIRONMENT = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**32),
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}
XLA_GPU_FLAGS = (
    "--xla_gpu_enable_command_buffer=+WHILE,+CONVOLUTION --xla_gpu_graph_min_graph_size=1"
)


class Race:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.where = ["--device", options.device, "--threads", options.threads]
        self.doctor = self.digitlab("doctor", "--threads", options.threads)
        cuda = self.doctor["cuda"]
        if options.device == "cuda" and (cuda["emulated"] or not cuda["available"]):
            sys.exit(f"race: there is no GPU to race on: {cuda['reason']}")
        self.mnist = Path(self.doctor["data"]["folder"]) / "mnist"
        earlier = json.loads(options.finalists.read_text())["parts"] if options.finalists else []
        self.finalists = {each["part"]: finalists(each, FINALIST_MARGIN) for each in earlier}

    def digitlab(self, *arguments: object) -> Any:
        command = [str(each) for each in (self.options.digitlab, *arguments, "--json")]
        process = subprocess.run(command, capture_output=True, text=True)
        if process.returncode != 0:
            sys.exit(f"race: {' '.join(command)} failed:\n{process.stderr}")
        return json.loads(process.stdout)

    def bench(self, part: Part, recipe: Path, description: Description) -> Outcome:
        """digitlab runs as it does by default, and has the peers' choice of batches to read in."""
        device = self.options.device
        batches = description.chunks(part.images, device) if part.images else [description.batch]
        flags = ["--task", part.task, "--batch", ",".join(map(str, batches)), "--plan", "fused"]
        flags += [
            "--precision",
            "auto",
            "--milliseconds",
            max(round(1e3 * self.options.seconds), 1),
        ]
        key = "queued_microseconds" if device == "cuda" else "median_microseconds"
        if part.images:
            flags, key = [*flags, "--images", part.images], "end_to_end_microseconds"
        results = self.digitlab("bench", recipe, *flags, *self.where)["results"]
        best = min(results, key=lambda result: result[key])
        return {"seconds": best[key] / 1e6, "batch": best["batch"], "precision": best["precision"]}

    def train(self, recipe: Path) -> Outcome:
        flags = ["--data", "mnist", "--out", self.scratch / "model.safetensors", *self.where]
        flags += ["--steps", self.options.steps] if self.options.steps else []
        seeds = range(1, self.options.seeds + 1)
        runs = [self.digitlab("train", recipe, "--seed", seed, *flags) for seed in seeds]
        return {
            "seconds": statistics.median(run["train_seconds"] for run in runs),
            "accuracy": statistics.mean(run["test_correct"] / run["test_total"] for run in runs),
            "steps": runs[0]["steps"],
        }

    def entrants(self, part: Part, description: Description) -> list[Entrant]:
        chosen = self.finalists.get(part.name)
        return [
            entrant
            for entrant in entrants_for(part.task, self.options.device, description.convolves)
            if re.search(self.options.only, entrant.name) and (not chosen or entrant.name in chosen)
        ]

    def work(self, job: dict[str, Any], seconds_left: float) -> Iterator[Outcome]:
        environment = PEER_ENVIRONMENT | {"JAX_PLATFORMS": self.options.device}
        if self.options.device == "cuda":
            environment["XLA_FLAGS"] = XLA_GPU_FLAGS
        with subprocess.Popen(
            [sys.executable, HERE / "worker.py"],
            env=environment | dict(os.environ),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            process_group=0,  # with its compilers
        ) as worker:
            timer = threading.Timer(seconds_left, os.killpg, (worker.pid, signal.SIGKILL))
            timer.start()
            try:
                json.dump(job, worker.stdin)
                worker.stdin.close()
                yield from (json.loads(line) for line in worker.stdout if line.startswith('{"name'))
            except BaseException:
                os.killpg(worker.pid, signal.SIGKILL)
                raise
            finally:
                timer.cancel()

    def run(self, part: Part) -> dict[str, Any]:
        deadline = time.monotonic() + self.options.limit
        if part.task == "recipe" and not any(self.mnist.glob("train-images*")):
            sys.exit(f"race: MNIST is not in {self.mnist}; `digitlab train` fetches it")
        inspected = self.digitlab("inspect", *part.arguments)
        recipe = self.scratch / "raced.toml"
        recipe.write_text(inspected["toml"])
        description = Description(inspected)
        ours = (
            self.train(recipe) if part.task == "recipe" else self.bench(part, recipe, description)
        )
        say(part, {"name": "digitlab"} | ours)

        job = {key: getattr(self.options, key) for key in ("device", "threads", "seconds", "steps")}
        job |= {"seeds": self.options.seeds, "mnist": str(self.mnist), "inspected": inspected}
        job |= {"task": part.task, "images": part.images}
        peers = []
        entrants = self.entrants(part, description)
        for _, group in groupby(entrants, key=lambda entrant: entrant.framework):
            waiting = {entrant.name: asdict(entrant) for entrant in group}
            left = deadline - time.monotonic()
            for outcome in self.work(job | {"entrants": list(waiting.values())}, max(left, 1)):
                waiting.pop(outcome["name"], None)
                peers.append(say(part, outcome))
            why = "out of time" if time.monotonic() >= deadline else "its process ended"
            peers += [say(part, {"name": name, "failure": why}) for name in waiting]
        return standing(part.name, ours, peers)


def say(part: Part, outcome: Outcome) -> Outcome:
    trial = " a step" if outcome.get("trial") else ""
    print(f"{part.name:22}{outcome['name']:34}{in_words(outcome)}{trial}", file=sys.stderr)
    return outcome


def parse_options() -> argparse.Namespace:
    packed = HERE.parent / "bin/digitlab"
    names = ", ".join(part.name for part in PARTS)
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"parts: {names}")
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="names, or their starts (default: all)")
    add("--custom", metavar="'RECIPE FLAGS'", help="race this in place of the built-in parts")
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--seconds", type=float, default=1.0, help="of timing, for each entrant")
    add("--steps", type=int, help="stop whole recipes after this many")
    add("--seeds", type=int, default=1, help="runs of each whole recipe")
    add("--only", metavar="REGEX", default="", help="the entrants to try, by name")
    add("--finalists", type=Path, metavar="JSON", help="try only the best of an earlier race")
    add("--limit", type=float, help=f"seconds for each part (on a GPU: {GPU_SECONDS})")
    add("--out", type=Path, metavar="JSON", help="save every time here")
    add(
        "--digitlab",
        type=Path,
        default=packed if packed.exists() else HERE / "../../build/digitlab",
    )
    options = parser.parse_args()
    options.limit = options.limit or (GPU_SECONDS if options.device == "cuda" else 24 * 3600)
    parts = custom_parts(options.custom) if options.custom else PARTS
    for start in options.parts:
        if not any(part.name.startswith(start) for part in parts):
            parser.error(f"no part's name starts with '{start}'")
    options.parts = [part for part in parts if part.name.startswith(tuple(options.parts) or "")]
    return options


def main() -> None:
    options = parse_options()
    # Every program gets the same cores, and XLA has no other way to be given a number of threads.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])
    peers = {"torch", "jax", "onnxruntime", "onnxruntime-gpu"}
    versions = {each.name: each.version for each in metadata.distributions() if each.name in peers}
    with tempfile.TemporaryDirectory() as scratch:
        race = Race(options, Path(scratch))
        on_gpu = options.device == "cuda"
        hardware = race.doctor["cuda"]["reason"] if on_gpu else race.doctor["cpu"]["name"]
        report = {"hardware": hardware, "device": options.device, "threads": options.threads}
        report |= {"versions": versions, "only": options.only, "parts": []}
        for part in options.parts:
            report["parts"].append(race.run(part))
            if options.out:
                options.out.write_text(json.dumps(report, indent=2) + "\n")

    packages = "".join(f", {name} {version}" for name, version in sorted(versions.items()))
    print(f"{hardware}, {options.threads} threads{packages}\n\n{table(report['parts'])}\n")
    print("Ratio: the best peer's time over digitlab's. No time includes compilation.")
    if options.only:
        print(f"Only entrants that match '{options.only}' were tried.")
    if not all(each["complete"] for each in report["parts"]):
        sys.exit("race: some entrants failed or ran out of time, so a ratio may be too high")


if __name__ == "__main__":
    main()
