"""Makes a model fit to ship: its recipe names data files without the folders they were in.

python models/strip_folders.py models/handwriting.safetensors
"""

import re
import sys

from safetensors import safe_open
from safetensors.numpy import load_file, save_file


def main(path: str) -> None:
    with safe_open(path, "numpy") as model:
        metadata = model.metadata()
    metadata["recipe"] = re.sub(r'"/[^"]*/', '"', metadata["recipe"])
    save_file(load_file(path), path, metadata)


if __name__ == "__main__":
    main(sys.argv[1])
