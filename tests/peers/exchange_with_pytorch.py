"""Holds digitlab's imports and exports against PyTorch itself.

    python tests/peers/exchange_with_pytorch.py [build/digitlab]

It needs torch, safetensors, onnx and onnxscript. Each network goes through both of PyTorch's ONNX
exporters into digitlab, and the first also comes back with load_state_dict. The exit status is 1 if
any logit differs by more than 1e-4.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

TOLERANCE = 1e-4


class Tutorial(nn.Module):
    """Written with functions, as many tutorials are, and with its own input scaling."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(1, 6, 5)
        self.second = nn.Conv2d(6, 8, 3, padding="same")
        self.last = nn.Linear(8 * 7 * 7, 10)

    def forward(self, x: Tensor) -> Tensor:
        x = functional.pad((x - 0.1307) / 0.3081, (2, 2, 1, 3))
        x = functional.max_pool2d(functional.relu(self.first(x)), 2)
        x = functional.avg_pool2d(functional.gelu(self.second(x)), 2)
        x = functional.dropout(x.view(x.size(0), -1), 0.5, self.training)
        return functional.log_softmax(self.last(x), dim=1)


def networks() -> dict[str, nn.Module]:
    return {
        "sequential": nn.Sequential(
            *(nn.Conv2d(1, 4, 3, 2, 1), nn.ReLU(), nn.BatchNorm2d(4), nn.MaxPool2d(2)),
            *(nn.Conv2d(4, 5, 3), nn.GELU(), nn.Flatten(), nn.Linear(125, 16), nn.Tanh()),
            *(nn.BatchNorm1d(16), nn.Linear(16, 10)),
        ),
        "tutorial": Tutorial(),
        "all-convolutional": nn.Sequential(
            *(nn.Conv2d(1, 8, (3, 5), bias=False), nn.BatchNorm2d(8, eps=1e-3), nn.LeakyReLU(0.2)),
            *(nn.MaxPool2d(3, 2, ceil_mode=True), nn.Conv2d(8, 8, 3, groups=8, dilation=2)),
            *(nn.PReLU(), nn.AvgPool2d(3, 1, 1), nn.Conv2d(8, 10, 1), nn.AdaptiveAvgPool2d(1)),
            nn.Flatten(),
        ),
    }


class Digitlab:
    def __init__(self, program: Path, folder: Path, pixels: Tensor) -> None:
        self.program, self.rows = program, folder / "pixels.csv"
        lines = (",".join(map(str, row)) for row in pixels.flatten(1).tolist())
        self.rows.write_text("\n".join(lines))

    def run(self, *arguments: object) -> bytes:
        return subprocess.check_output([self.program, *map(str, arguments), "--pixel-scale=unit"])

    def difference(self, model: Path, logits: Tensor) -> float:
        answer = self.run("predict", self.rows, "--model", model, "--precision=fp32", "--json")
        results = json.loads(answer)["results"]
        ours = torch.tensor([result["digits"][0]["probabilities"] for result in results])
        return float((ours.log() - logits.log_softmax(1)).abs().max())


def main(program: Path, folder: Path) -> int:
    torch.manual_seed(1)
    pixels = torch.randint(0, 256, (8, 1, 28, 28))
    inputs = pixels / 255
    digitlab = Digitlab(program, folder, pixels)
    differences = {}
    for name, network in networks().items():
        network(inputs)  # moves the running statistics
        logits = network.eval()(inputs).detach()
        for dynamo, opset in [(False, 11), (False, 17), (True, 18), (True, 20)]:
            file = folder / f"{name}-{'dynamo' if dynamo else 'torchscript'}-{opset}.onnx"
            torch.onnx.export(
                *(network, (inputs,), file),
                input_names=["x"],
                dynamic_axes={"x": {0: "batch"}} if opset in (11, 20) else None,
                opset_version=opset,
                dynamo=dynamo,
                verbose=False,
            )
            differences[file.name] = digitlab.difference(file, logits)

    state = folder / "state.safetensors"
    digitlab.run("convert", folder / "sequential-torchscript-17.onnx", state)
    fresh = networks()["sequential"]
    fresh.load_state_dict(load_file(state))
    differences["load_state_dict"] = digitlab.difference(state, fresh.eval()(inputs).detach())

    for name, difference in differences.items():
        print(f"{name:45} {difference:.1e}")
    return 0 if all(difference <= TOLERANCE for difference in differences.values()) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else "build/digitlab"), Path(scratch)))
