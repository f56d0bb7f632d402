"""digitlab teach, which is also the Data tab's fine-tuning."""

import pytest
from odd_hand import odd_hand


@pytest.fixture
def drawings(tmp_path):
    (tmp_path / "fresh.jsonl").write_text(odd_hand(200, seed=2))
    (tmp_path / "odd.jsonl").write_text(odd_hand(30))
    return "odd.jsonl"


def test_it_learns_an_odd_hand_and_keeps_mnist(digitlab, mnist, drawings):
    report = digitlab.json("teach", drawings)
    assert report["model"].endswith("/handwriting-mine-1.safetensors")
    assert (report["taught"]["total"], report["held_back"]["total"]) == (20, 10)
    assert report["held_back"]["correct_before"] <= 7 < 9 <= report["held_back"]["correct_after"]
    assert digitlab.json("eval", "--model", "latest", "--data", "fresh.jsonl")["correct"] >= 190

    reference = report["reference"]
    assert report["reference_set"] == "mnist"
    assert reference["correct_before"] - reference["correct_after"] < 20
    assert digitlab.json("eval", "--model", "latest")["correct"] == reference["correct_after"]


def test_it_refuses_what_it_cannot_teach(digitlab, drawings, tmp_path):
    assert "no drawings yet" in digitlab("teach", status=1).stderr
    (tmp_path / "letter.jsonl").write_text(odd_hand(3).replace('"label": 2', '"label": "x"'))
    assert "the label 'x'" in digitlab("teach", "letter.jsonl", status=1).stderr
    digitlab("train", "spiral", "--steps", 1)
    refusal = digitlab("teach", drawings, "--model", "latest", status=1).stderr
    assert "handwritten digits" in refusal


def test_it_keeps_mnist_even_where_that_is_absent(digitlab, mnist, drawings, tmp_path):
    report = digitlab.json("teach", drawings, DIGITLAB_DATA=tmp_path / "nothing")
    assert report["reference_set"] == "synthetic"
    assert digitlab.json("eval", "--model", "latest", "--data", "fresh.jsonl")["correct"] >= 170
    before, after = (
        digitlab.json("eval", "--model", model, "--data", "mnist")["correct"]
        for model in ("handwriting", "latest")
    )
    assert before - after < 25
