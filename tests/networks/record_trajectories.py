"""Writes trajectories.inc: short runs of PyTorch, in fp64, that pytorch_test.cpp repeats.

Run it in the environment of tests/peers/environment.yml.
"""

import copy
import itertools
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest import mock

import torch
from torch import Tensor, nn, optim
from torch.optim import lr_scheduler as schedulers
from torch.optim import swa_utils

STEPS = 8
WARMUP = 3
SAMPLES = 6
SIDE = 5
SMOOTHING = 0.1

# A batch holds every sample, so their order is of no account. Muon meets a convolution, a tall
# matrix and a wide one.
SHARED_SETTINGS = (
    "layers=conv 2 2, tanh, conv 3 3 same, gelu, batchnorm, avgpool 2, dense 4, tanh, dense 6,"
    f" sigmoid; label-smoothing={SMOOTHING}; batch={SAMPLES}; epochs={STEPS};"
)


def make_network() -> nn.Sequential:
    convolutions = [nn.Conv2d(1, 2, 2), nn.Tanh(), nn.Conv2d(2, 3, 3, padding="same"), nn.GELU()]
    middle = [nn.BatchNorm2d(3), nn.AvgPool2d(2), nn.Flatten()]
    dense = [nn.Linear(12, 4), nn.Tanh(), nn.Linear(4, 6), nn.Sigmoid(), nn.Linear(6, 3)]
    network = nn.Sequential(*convolutions, *middle, *dense)
    for values in network.parameters():  # Multiples of 1/16 are short, and exact in every format.
        values.data = (values.data * 32).round() / 16
    return network.double()


@dataclass
class Case:
    settings: str
    optimizer: Callable[..., optim.Optimizer]
    weight_decay: float = 0.0  # as that optimiser means it: L2, or decoupled
    l1: float = 0.0
    hidden_optimizer: Callable[..., optim.Optimizer] | None = None
    schedule: Callable[..., schedulers.LRScheduler] | None = None  # follows the warm-up
    average: float = 0.0


SGD = partial(optim.SGD, lr=0.1)
ADAM = partial(optim.Adam, lr=0.02)
ADAMW = partial(optim.AdamW, lr=0.02)
LINEAR = partial(schedulers.LinearLR, start_factor=1, end_factor=0.2, total_iters=STEPS - WARMUP)


def scheduled(settings: str, schedule: Callable[..., schedulers.LRScheduler]) -> Case:
    shared = f"optimizer=sgd; warmup={WARMUP / STEPS}"
    return Case(f"{shared}; schedule={settings}", SGD, schedule=schedule)


CASES = [
    Case("optimizer=sgd", SGD),
    Case("optimizer=sgd; momentum=0.8", partial(SGD, momentum=0.8)),
    Case("optimizer=nesterov; lr=0.1", partial(SGD, momentum=0.9, nesterov=True)),
    Case("optimizer=adagrad", optim.Adagrad),
    Case("optimizer=rmsprop; lr=0.002", partial(optim.RMSprop, lr=0.002)),
    Case("optimizer=adam; lr=0.02", ADAM),
    Case(
        "optimizer=adam; lr=0.02; beta1=0.7; beta2=0.6; epsilon=0.01",
        partial(ADAM, betas=(0.7, 0.6), eps=0.01),
    ),
    Case("optimizer=adamw; lr=0.02", ADAMW, weight_decay=0.01),
    Case("optimizer=amsgrad; lr=0.02; beta2=0.6", partial(ADAM, betas=(0.9, 0.6), amsgrad=True)),
    Case(
        "optimizer=muon",
        partial(optim.AdamW, lr=0.003),
        hidden_optimizer=partial(optim.Muon, lr=0.02),
    ),
    Case(
        "optimizer=muon; lr=0.05; momentum=0.6; muon-steps=3; adam-lr=0.02; weight-decay=0.2;"
        f" warmup={WARMUP / STEPS}; schedule=linear; final-factor=0.2; average=0.6",
        ADAMW,
        weight_decay=0.2,
        hidden_optimizer=partial(optim.Muon, lr=0.05, momentum=0.6, ns_steps=3),
        schedule=LINEAR,
        average=0.6,
    ),
    Case("optimizer=sgd; l1=0.01", SGD, l1=0.01),
    Case("optimizer=sgd; l2=0.1", SGD, weight_decay=0.1),
    Case("optimizer=adam; lr=0.02; l2=0.1", ADAM, weight_decay=0.1),
    Case("optimizer=sgd; average=0.7", SGD, average=0.7),
    scheduled("constant", partial(schedulers.ConstantLR, factor=1)),
    scheduled(
        "stepped; drop-every=2; drop-factor=0.3", partial(schedulers.StepLR, step_size=2, gamma=0.3)
    ),
    scheduled(
        "inverse-time; decay=0.5", partial(schedulers.LambdaLR, lr_lambda=lambda t: 1 / (1 + t / 2))
    ),
    scheduled("linear; final-factor=0.2", LINEAR),
    scheduled(
        "cosine; final-factor=0.1",
        partial(schedulers.CosineAnnealingLR, T_max=STEPS - WARMUP, eta_min=0.01),
    ),
]


def make_optimizers(case: Case, weights: list[Tensor], rest: list[Tensor]) -> list[optim.Optimizer]:
    optimizers = []
    if case.hidden_optimizer:
        optimizers.append(case.hidden_optimizer(weights[1:-1], weight_decay=case.weight_decay))
        weights = [weights[0], weights[-1]]
    groups = [{"params": weights, "weight_decay": case.weight_decay}, {"params": rest}]
    return [*optimizers, case.optimizer(groups, weight_decay=0)]


def make_schedule(
    optimizer: optim.Optimizer, decay: Callable[..., schedulers.LRScheduler]
) -> schedulers.LRScheduler:
    warmup = schedulers.LinearLR(optimizer, start_factor=1 / WARMUP, total_iters=WARMUP - 1)
    return schedulers.SequentialLR(optimizer, [warmup, decay(optimizer)], milestones=[WARMUP])


def train(case: Case, network: nn.Module, inputs: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the loss of each step, and the finished model's logits."""
    weights = [values for values in network.parameters() if values.dim() > 1]
    rest = [values for values in network.parameters() if values.dim() == 1]
    matrices = [values.data.flatten(1) for values in weights]  # Muon takes no other shape.
    optimizers = make_optimizers(case, matrices, rest)
    schedules = [make_schedule(each, case.schedule) for each in optimizers if case.schedule]
    averaged = swa_utils.AveragedModel(network, avg_fn=swa_utils.get_ema_avg_fn(case.average))
    losses = []
    for _ in range(STEPS):
        network.zero_grad()
        loss = nn.functional.cross_entropy(network(inputs), labels, label_smoothing=SMOOTHING)
        (loss + case.l1 * sum(values.abs().sum() for values in weights)).backward()
        for matrix, values in zip(matrices, weights, strict=True):
            matrix.grad = values.grad.flatten(1)
        with mock.patch.object(Tensor, "bfloat16", Tensor.clone):  # Keeps Muon in fp64 too.
            for stepper in [*optimizers, *schedules]:
                stepper.step()
        averaged.update_parameters(network)
        losses.append(loss.detach())
    return torch.stack(losses), averaged.eval()(inputs).detach()


def braced(values: Tensor) -> str:
    return "{" + ", ".join(f"{value:.7g}" for value in values.flatten().tolist()) + "}"


def quoted(text: str) -> str:
    return "\n".join(f'"{line}"' for line in textwrap.wrap(text, 90, drop_whitespace=False))


def listed(entries: Iterable[str]) -> str:
    return "{\n" + "".join(f"{{{entry}}},\n" for entry in entries) + "}"


def main() -> None:
    torch.manual_seed(1)
    network = make_network()
    pixels = torch.randint(256, (SAMPLES, 1, SIDE, SIDE))
    labels = torch.arange(SAMPLES) % 3
    runs = [train(case, copy.deepcopy(network), pixels.double() / 255, labels) for case in CASES]
    for (_, one), (_, other) in itertools.combinations(runs, 2):
        assert (one - other).abs().max() > 5e-4, "two cases are too alike to be told apart"

    shape = braced(torch.tensor([SIDE, SIDE, 1]))
    fields = [
        quoted(SHARED_SETTINGS),
        f"{{.shape = {shape}, .bytes = {braced(pixels)}, .labels = {braced(labels)}}}",
        listed(f'"{name}", {braced(values)}' for name, values in network.state_dict().items()),
        listed(
            f"{quoted(case.settings)},\n{braced(losses)},\n{braced(logits)}"
            for case, (losses, logits) in zip(CASES, runs, strict=True)
        ),
    ]
    lines = [f"// Written by record_trajectories.py with PyTorch {torch.__version__}."]
    for line in ",\n".join(fields).splitlines():
        lines += textwrap.wrap(line, 100, subsequent_indent="  ", break_on_hyphens=False)
    Path(__file__).with_name("trajectories.inc").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
