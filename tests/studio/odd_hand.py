"""Writes digits in an invented, odd hand: `python odd_hand.py COUNT [SEED] > FILE.jsonl`."""

import json
import random
import sys

Stroke = list[tuple[float, float]]

# Each digit's strokes, as the keys of a telephone that the pen passes: 1 is top left.
FORMS = {
    0: ["26842", "46"],  # a diamond with a bar
    1: ["729"],  # a tent
    2: ["1379", "46"],  # a barred Z
    3: ["3179", "45"],  # an E
    4: ["3467"],  # a bolt of lightning
    5: ["13", "28", "46"],  # a barred T
    6: ["17964"],  # a square b
    7: ["317"],  # a mirror image
    8: ["13791"],  # an hourglass
    9: ["71364"],  # a square P
}


def odd_drawing(digit: int, chance: random.Random) -> list[Stroke]:
    width, slant = chance.uniform(0.55, 0.85), chance.uniform(-0.2, 0.2)
    keys = {}
    for key in range(9):
        x, y = key % 3 + chance.gauss(0, 0.13), key // 3 + chance.gauss(0, 0.13)
        keys[str(key + 1)] = (width * x + slant * y, y)
    return [[keys[key] for key in stroke] for stroke in FORMS[digit]]


def odd_hand(count: int, seed: int = 1) -> str:
    chance = random.Random(seed)
    records = ({"label": i % 10, "strokes": odd_drawing(i % 10, chance)} for i in range(count))
    return "".join(json.dumps(record) + "\n" for record in records)


if __name__ == "__main__":
    sys.stdout.write(odd_hand(*map(int, sys.argv[1:])))
