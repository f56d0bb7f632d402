"""The shipped model's scores. Pendigits and the pictures are optional: see docs/handwriting.md."""

import csv
import json
import os
from pathlib import Path

import numpy as np
import pytest
from handwriting_samples import texts, write_strokes

MODEL = Path(__file__).resolve().parents[2] / "models/handwriting.safetensors"


def optional_data(name):
    path = Path(os.environ.get("DIGITLAB_DATA", "")).resolve() / name
    if not path.exists():
        pytest.skip(f"{name} is not in DIGITLAB_DATA")
    return path


def test_is_small_and_names_no_folder():
    contents = MODEL.read_bytes()
    assert len(contents) < 2_000_000
    assert b'"/' not in contents[8 : 8 + int.from_bytes(contents[:8], "little")]


def test_mnist(digitlab, mnist):
    assert digitlab.json("eval", "--model", "handwriting")["correct"] >= 9960


def test_scribbles_are_not_sure(digitlab, tmp_path):
    # Brownian paths: the scribbles that it was trained on are made in other ways.
    paths = np.random.default_rng(0).normal(size=(300, 50, 2)).cumsum(axis=1)
    write_strokes(tmp_path / "walks.jsonl", [{"strokes": [path.tolist()]} for path in paths])
    results = digitlab.json("predict", "walks.jsonl")["results"]
    assert np.mean([result["sure"] for result in results]) <= 0.2


def test_pendigits_wherever_they_are_drawn(digitlab, tmp_path):
    path = optional_data("strokes/pendigits-test.jsonl")
    records = [json.loads(line) for line in path.read_text().splitlines()]
    result = digitlab.json("predict", path)
    assert np.mean(np.array(texts(result), int) == [r["label"] for r in records]) >= 0.986
    assert np.mean([entry["sure"] for entry in result["results"]]) >= 0.95

    for record in records:
        record["strokes"] = [(np.array(s) * 0.25 - 9000).tolist() for s in record["strokes"]]
    moved = digitlab.json("predict", write_strokes(tmp_path / "moved.jsonl", records))
    assert texts(moved) == texts(result)


def test_pictures_by_other_people(digitlab):
    table = optional_data("images/labels.tsv")
    rows = list(csv.DictReader(table.read_text().splitlines(), delimiter="\t"))
    read = texts(digitlab.json("predict", *(table.parent / row["file"] for row in rows)))
    right = np.array(read) == [row["label"] for row in rows]
    single = np.array([len(row["label"]) == 1 for row in rows])
    assert right[single].mean() >= 0.97
    assert right[~single].mean() >= 0.85
