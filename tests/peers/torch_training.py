"""A recipe's training in PyTorch, from the tutorials' way to a whole step compiled as one graph."""

import itertools
from collections.abc import Callable, Iterator

import torch
import torch.nn.functional as F
from description import Description
from entrants import TUTORIAL, Entrant
from formulas import Array, Distortion, Optimizer
from torch import Tensor
from torch.utils.data import DataLoader, TensorDataset
from torch_network import Network, captured, compiled, prepare

GRAPH_STEPS = 16


class Trainer:
    """`pictures` are [count, height, width, channels] bytes. All but the tutorial's stay on the
    device, and each step picks its own."""

    def __init__(
        self,
        description: Description,
        entrant: Entrant,
        device: str,
        threads: int,
        data: tuple[Array, Array],
    ) -> None:
        self.description, self.recipe = description, description.recipe
        self.entrant, self.device = entrant, device
        self.dtype = prepare(entrant, device, threads)
        self.network = Network(description, entrant, device)
        self.values = list(self.network.parameters())
        home = "cpu" if entrant == TUTORIAL else device
        self.pictures, self.labels = (torch.tensor(each, device=home) for each in data)
        self.distortion = Distortion(torch, description, self.floats)
        self.loss = torch.zeros((), device=device)
        self.prepare_optimizer()

        if entrant.way == "compiled-loss":
            self.loss_at = compiled(self.loss_at, entrant, device)
        elif entrant.way.startswith("compiled-step"):
            torch._dynamo.config.trace_autograd_ops = True
            self.step = compiled(self.step, entrant, device)
        self.loader = self.tutorial_batches()
        self.graphs = {}
        if device == "cuda" and entrant != TUTORIAL:
            self.graphs = {steps: self.graph_of(steps) for steps in (GRAPH_STEPS, 1)}

    def prepare_optimizer(self) -> None:
        """torch.optim's Adam serves where it can, unless the compiler can fuse the formulas."""
        rule = self.rule = Optimizer(torch, self.recipe, lambda x: x.to(self.dtype))
        own = self.entrant.way.startswith("compiled-step") or rule.is_penalised()
        roles = list(enumerate(self.network.roles))
        self.by_adam = [] if own else [i for i, role in roles if rule.uses_adam(role)]
        self.moments = {
            i: [torch.zeros_like(self.values[i]) for _ in range(rule.moment_count(role))]
            for i, role in roles
            if i not in self.by_adam
        }
        averaged = self.values if self.recipe["average"] else []
        self.averages = [value.detach().clone() for value in averaged]
        if self.by_adam:
            tuned = self.entrant != TUTORIAL
            self.adam = torch.optim.Adam(
                [self.values[i] for i in self.by_adam],
                self.floats(rule.rate) if tuned else rule.rate,
                rule.betas,
                rule.epsilon,
                fused=tuned or None,
                capturable=tuned and self.device == "cuda",
            )

    def floats(self, values: Array) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)

    def symmetric(self, shape: tuple[int, ...]) -> Tensor:
        return 2 * torch.rand(shape, device=self.device) - 1

    def warped(self, pictures: Tensor) -> Tensor:
        rows, _, height, width = pictures.shape
        x, y = self.distortion.sources(rows, self.symmetric)
        if self.recipe["thickness"] == 0:
            grid = torch.stack([x * (2 / (width - 1)) - 1, y * (2 / (height - 1)) - 1], dim=-1)
            return F.grid_sample(pictures, grid, align_corners=True)

        def pixel(x: Tensor, y: Tensor) -> Tensor:
            return pictures.flatten(1).gather(1, (y * width + x).long().flatten(1)).view_as(x)

        return self.distortion.sample(x, y, pixel, self.symmetric)[:, None]

    def logits(self, inputs: Tensor) -> Tensor:
        with torch.autocast(self.device, self.dtype, self.entrant.half, cache_enabled=False):
            return self.network(inputs).float()

    def loss_of(self, stored: Tensor, labels: Tensor) -> Tensor:
        pictures = stored.permute(0, 3, 1, 2).float()
        pictures = self.warped(pictures) if self.distortion.warps else pictures
        inputs = self.distortion.finish(pictures, lambda s: torch.randn(s, device=self.device))
        if self.entrant == TUTORIAL:
            inputs = inputs.clone(memory_format=torch.contiguous_format)
        logits = self.logits(inputs)
        smoothing, classes = self.recipe["label-smoothing"], self.description.classes
        match self.recipe["output"], self.recipe["loss"]:
            case "softmax", "cross-entropy":
                return F.cross_entropy(logits, labels, label_smoothing=smoothing)
            case "sigmoid", "squared-error":
                targets = F.one_hot(labels, classes) * (1 - smoothing) + smoothing / classes
                return (logits.sigmoid() - targets).square().sum(1).mean()
        raise ValueError(f"the peers have no {self.recipe['loss']} of {self.recipe['output']}")

    def loss_at(self, indices: Tensor) -> Tensor:
        return self.loss_of(
            self.pictures.index_select(0, indices), self.labels.index_select(0, indices)
        )

    def descend(self, loss: Tensor, rates: Tensor) -> None:
        gradients = torch.autograd.grad(loss, self.values)
        with torch.no_grad():
            self.loss.copy_(loss)
            for i, moments in self.moments.items():
                role, value = self.network.roles[i], self.values[i]
                new_value, new_moments = self.rule.updated(
                    role, value, gradients[i], moments, rates
                )
                for old, new in zip([value, *moments], [new_value, *new_moments], strict=True):
                    old.copy_(new)
            if self.by_adam:
                self.step_adam(gradients, rates[0])
            for average, value in zip(self.averages, self.values, strict=False):
                average.lerp_(value, rates[3])

    def step_adam(self, gradients: tuple[Tensor, ...], factor: Tensor) -> None:
        for i in self.by_adam:
            value, gradient = self.values[i], gradients[i]
            # The fused kernel needs a gradient laid out as its parameter is.
            same = gradient.stride() == value.stride()
            value.grad = gradient if same else torch.empty_like(value).copy_(gradient)
        if self.entrant != TUTORIAL:
            torch.mul(factor, self.rule.rate, out=self.adam.param_groups[0]["lr"])
        self.adam.step()

    def step(self, indices: Tensor, rates: Tensor) -> None:
        self.descend(self.loss_at(indices), rates)

    def tutorial_batches(self) -> Iterator[list[Tensor]]:
        data = TensorDataset(self.pictures, self.labels)
        loader = DataLoader(data, self.description.batch, shuffle=True, drop_last=True)
        return itertools.chain.from_iterable(itertools.repeat(loader))

    def graph_of(self, steps: int) -> Callable[[Tensor, Tensor], None]:
        """A graph freezes addresses, so it reads its steps' samples and rates from fixed ones."""
        order = torch.zeros(steps, self.description.batch, dtype=torch.long, device=self.device)
        rates = torch.zeros(steps, 4, device=self.device)

        def work() -> None:
            for row in zip(order, rates, strict=True):
                self.step(*row)

        replay = captured(work)

        def run(next_order: Tensor, next_rates: Tensor) -> None:
            order.copy_(next_order)
            rates.copy_(next_rates)
            replay()

        return run

    def stage(self, order: Array, rates: Array) -> Callable[[], float]:
        """Puts rows of run_tables on the device. The result takes them, and returns the loss."""
        tables = (torch.tensor(order, device=self.device), self.floats(rates))
        if self.entrant == TUTORIAL:
            calls = [(self.tutorial_step, (row,)) for row in tables[1]]
        elif self.graphs:
            whole = len(order) // GRAPH_STEPS * GRAPH_STEPS
            sizes = [GRAPH_STEPS] * (whole // GRAPH_STEPS) + [1] * (len(order) - whole)
            pieces = zip(*(table.split(sizes) for table in tables), strict=True)
            calls = [(self.graphs[len(piece[0])], piece) for piece in pieces]
        else:
            calls = [(self.step, row) for row in zip(*tables, strict=True)]

        def advance() -> float:
            for function, arguments in calls:
                function(*arguments)
            return self.loss.item()

        return advance

    def tutorial_step(self, rates: Tensor) -> None:
        self.descend(self.loss_of(*(each.to(self.device) for each in next(self.loader))), rates)

    def restart(self, seed: int) -> None:
        torch.manual_seed(seed)
        self.network.initialise()
        state = [each.values() for each in self.adam.state.values()] if self.by_adam else []
        for moment in itertools.chain(*self.moments.values(), *state):
            moment.zero_()

    @torch.no_grad()
    def accuracy(self, pictures: Array, labels: Array) -> float:
        for average, value in zip(self.averages, self.values, strict=False):
            value.copy_(average)
        inputs = self.floats(pictures).permute(0, 3, 1, 2) / 255
        inputs = (inputs > 0.5).float() if self.recipe["binarize"] else inputs
        self.network.eval()
        answers = torch.cat([self.logits(chunk).argmax(1) for chunk in inputs.split(500)])
        self.network.train()
        return float((answers.cpu().numpy() == labels).mean())
