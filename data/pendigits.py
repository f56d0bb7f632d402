"""Turns UCI Pendigits' pen trajectories into a digitlab stroke file.

gzip -dc pendigits-orig.tra.Z | python data/pendigits.py > pendigits-train.jsonl
"""

import json
import re
import sys

TABLET_HEIGHT = 500  # The tablet's y points up, and a stroke file's down.


def strokes_of(segment: str) -> list[list[list[int]]]:
    return [
        [[int(x), TABLET_HEIGHT - int(y)] for x, y in re.findall(r"(-?\d+)\s+(-?\d+)", points)]
        for points in re.findall(r"\.PEN_DOWN([^.]*)", segment)
    ]


def main() -> None:
    segments = sys.stdin.read().split(".SEGMENT")[1:]
    if not segments:
        sys.exit("the input has no .SEGMENT lines: give it pendigits-orig.tra or .tes, unpacked")
    for segment in segments:
        record = {"label": int(segment.split('"')[1]), "strokes": strokes_of(segment)}
        print(json.dumps(record, separators=(",", ":")))


if __name__ == "__main__":
    main()
