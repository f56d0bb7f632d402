"""Runs clang-tidy once on each of the project's source files, or on those given.

The compile commands list a .cu file twice, for nvcc and for the emulator. Only the emulator's
command is one that clang-tidy understands.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
DATABASE = BUILD / "tidy"
# The commands and the loop pragmas are written for GCC, which checks both.
GCC_ONLY = ["--extra-arg=-Wno-unknown-warning-option", "--extra-arg=-Wno-unknown-pragmas"]


def write_database() -> set[Path]:
    """Keeps the first C++ command of each file, and returns those files."""
    commands: dict[Path, dict[str, str]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        if " -x cu " not in entry["command"]:
            commands.setdefault(Path(entry["file"]), entry)
    DATABASE.mkdir(exist_ok=True)
    (DATABASE / "compile_commands.json").write_text(json.dumps(list(commands.values())))
    return set(commands)


def project_sources(compiled: set[Path]) -> set[Path]:
    """clang-tidy gives a .cpp file that this build leaves out the flags of its neighbours."""
    folders = [ROOT / name for name in ("kernels", "host", "viewer", "tests")]
    kernels = {file for folder in folders for file in folder.rglob("*.cu")}
    return (kernels & compiled) | {file for folder in folders for file in folder.rglob("*.cpp")}


def is_clean(file: Path) -> bool:
    result = subprocess.run(
        ["clang-tidy", "--quiet", "-p", DATABASE, *GCC_ONLY, file],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    compiled = write_database()
    files = {Path(name).resolve() for name in sys.argv[1:]} or project_sources(compiled)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(is_clean, sorted(files)))
    print(f"{clean} of {len(files)} files are clean")
    return 0 if clean == len(files) else 1


if __name__ == "__main__":
    sys.exit(main())
