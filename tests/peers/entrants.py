"""Every way in which a peer is tried. The fastest of them is what digitlab is set against."""

from dataclasses import dataclass

PYTORCH, JAX, ONNX = "PyTorch", "JAX", "ONNX Runtime"


@dataclass(frozen=True)
class Entrant:
    framework: str
    way: str
    half: bool  # bf16, or fp16 on a GPU that has none

    @property
    def name(self) -> str:
        return f"{self.framework} {self.way} {'half' if self.half else 'fp32'}"


def both(framework: str, way: str) -> list[Entrant]:
    return [Entrant(framework, way, half) for half in (True, False)]


TUTORIAL = Entrant(PYTORCH, "tutorial", False)

# Those that compile slowly come last, the likeliest to win first among them.
TRAINING = [
    *both(JAX, "scan"),
    *both(JAX, "jit"),
    TUTORIAL,
    *both(PYTORCH, "eager"),
    Entrant(PYTORCH, "compiled-step", True),
    Entrant(PYTORCH, "compiled-loss", True),
    Entrant(PYTORCH, "compiled-step", False),
]
INFERENCE = [
    Entrant(ONNX, "optimised", False),
    *both(JAX, "jit"),
    TUTORIAL,
    *both(PYTORCH, "eager"),
    *both(PYTORCH, "frozen"),
]


def entrants_for(task: str, device: str, convolves: bool) -> list[Entrant]:
    """`task` is train, infer or recipe. A CUDA graph leaves a C++ wrapper nothing to save."""
    if task == "infer":
        on_gpu = [Entrant(ONNX, "optimised", True)]
        return on_gpu + INFERENCE if device == "cuda" else INFERENCE + both(PYTORCH, "frozen-c++")
    training = TRAINING if device == "cuda" else TRAINING + both(PYTORCH, "compiled-step-c++")
    if convolves and device == "cpu":  # Inside a loop, XLA's convolutions are many times slower.
        training = [entrant for entrant in training if entrant.way != "scan"]
    if task == "train":
        return training
    return [entrant for entrant in training if entrant.framework == PYTORCH and entrant != TUTORIAL]
