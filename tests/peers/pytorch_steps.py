"""Times a training step on the CPU, in digitlab and in PyTorch at its strongest.

PyTorch gets every advantage: its samples are in memory already shuffled, scaled and in the right
layout, and it has no augmentation or schedule to compute. digitlab's time includes all of those.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

ROOT = Path(__file__).resolve().parents[2]
STEPS = {"mlp": 1000, "cnn-deep": 50}  # in one timed round
SAMPLES = 60_000
CLASSES = 10


def torch_layers(text: str, sample: Tensor) -> list[nn.Module]:
    """A recipe's layer, for inputs like `sample`."""
    match text.split():
        case ["conv", filters, size, *options]:
            stride = int(options[1]) if "stride" in options else 1
            padding = int(size) // 2 if "same" in options else 0
            return [nn.Conv2d(sample.shape[1], int(filters), int(size), stride, padding)]
        case ["dense", units]:
            flatten = [nn.Flatten()] if sample.dim() > 2 else []
            return [*flatten, nn.Linear(sample.numel(), int(units))]
        case ["batchnorm"]:
            return [(nn.BatchNorm2d if sample.dim() > 2 else nn.BatchNorm1d)(sample.shape[1])]
        case ["dropout", rate]:
            return [nn.Dropout(float(rate))]
        case ["relu"]:
            return [nn.ReLU(inplace=True)]
    raise ValueError(f"no PyTorch layer for '{text}'")


def torch_network(recipe: dict[str, Any]) -> nn.Sequential:
    network = nn.Sequential()
    for text in [*recipe["layers"], f"dense {CLASSES}"]:
        network.extend(torch_layers(text, network.eval()(torch.zeros(1, 1, 28, 28))))
    return network.train()


def torch_step(
    recipe: dict[str, Any], dtype: torch.dtype, layout: torch.memory_format, compiled: bool
) -> Callable[[], None]:
    network = torch_network(recipe).to(memory_format=layout)
    optimizer = torch.optim.Adam(network.parameters(), recipe["lr"], fused=True)
    pictures = torch.rand(SAMPLES, 1, 28, 28, dtype=dtype).to(memory_format=layout)
    labels = torch.randint(CLASSES, (SAMPLES,))
    size = recipe["batch"]
    full_batches = zip(pictures.split(size)[:-1], labels.split(size)[:-1], strict=True)
    batches = itertools.cycle(full_batches)
    criterion = nn.CrossEntropyLoss(label_smoothing=recipe.get("label-smoothing", 0.0))

    def loss(inputs: Tensor, targets: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=dtype == torch.bfloat16):
            return criterion(network(inputs), targets)

    torch.compiler.reset()
    forward = torch.compile(loss, dynamic=False) if compiled else loss

    def step() -> None:
        optimizer.zero_grad()
        forward(*next(batches)).backward()
        optimizer.step()

    return step


def torch_seconds(step: Callable[[], None], steps: int) -> float:
    for _ in range(max(3, steps // 10)):
        step()
    start = time.perf_counter()
    for _ in range(steps):
        step()
    return (time.perf_counter() - start) / steps


def torch_times(
    recipe: dict[str, Any], steps: int, options: argparse.Namespace
) -> Iterator[tuple[str, float]]:
    dtypes = {"fp32": torch.float32, "bf16 autocast": torch.bfloat16}
    layouts = {"": torch.contiguous_format}
    if any(layer.startswith("conv") for layer in recipe["layers"]):
        layouts["channels-last"] = torch.channels_last
    modes = ["", "compiled"] if options.compile else [""]
    for dtype, layout, mode in itertools.product(dtypes, layouts, modes):
        step = torch_step(recipe, dtypes[dtype], layouts[layout], bool(mode))
        rounds = [torch_seconds(step, steps) for _ in range(options.rounds)]
        yield ", ".join(filter(None, ["PyTorch", dtype, layout, mode])), statistics.median(rounds)


def digitlab_report(name: str, steps: int, precision: str, options: argparse.Namespace) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        command = [options.digitlab, "train", name, "--data", "mnist", "--device", "cpu", "--json"]
        command += ["--steps", steps, "--precision", precision, "--threads", options.threads]
        command += ["--out", Path(folder) / "model.safetensors"]
        result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if result.returncode != 0:
        raise SystemExit(result.stderr)
    return json.loads(result.stdout)


def digitlab_times(name: str, steps: int, options: argparse.Namespace) -> dict[str, float]:
    times = {}
    for precision in ["fp32", "auto"]:
        reports = [digitlab_report(name, steps, precision, options) for _ in range(options.rounds)]
        rounds = [report["train_seconds"] / report["steps"] for report in reports]
        times[f"digitlab, {reports[0]['precision']}"] = statistics.median(rounds)
    return times


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="*", choices=list(STEPS), help="default: both")
    parser.add_argument("--digitlab", type=Path, default=ROOT / "build/digitlab")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--steps", type=int, help=f"in one round; default: {STEPS}")
    parser.add_argument("--rounds", type=int, default=3, help="the median round counts")
    parser.add_argument("--compile", action="store_true", help="try torch.compile too")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    print(f"PyTorch {torch.__version__}, threads: {options.threads}, rounds: {options.rounds}\n")
    print("| Recipe | Batch | Program | Step (µs) | Speed, where PyTorch's best is 1 |")
    print("|---|---|---|---|---|")
    for name in options.recipes or STEPS:
        recipe = tomllib.loads((ROOT / "models" / f"{name}.toml").read_text())
        steps = options.steps or STEPS[name]
        ours = digitlab_times(name, steps, options)
        theirs = dict(torch_times(recipe, steps, options))
        for program, seconds in (theirs | ours).items():
            speed = min(theirs.values()) / seconds
            print(
                f"| {name} | {recipe['batch']} | {program} | {seconds * 1e6:,.0f} | {speed:.2f} |"
            )


if __name__ == "__main__":
    main()
