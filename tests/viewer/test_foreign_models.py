"""Other programs' models in the viewer."""

import json

import numpy as np

SEVEN = [(0.3, 0.25), (0.7, 0.25), (0.55, 0.5), (0.45, 0.8)]
LIST = (730, 83)  # the pixel scale, beside the name of the model
FIRST_ENTRY = (860, 123)


def test_the_pixel_scale_comes_from_the_flag_and_then_from_the_list(open_window, tmp_path):
    # It answers 1 if the pixels add up to more than x/255 could, and otherwise 0.
    layer = {"weights": np.tile([0, 1], (784, 1)).tolist(), "biases": [1000, 0]}
    (tmp_path / "sum.json").write_text(json.dumps({"layers": [layer | {"activation": "softmax"}]}))
    window = open_window("--model", "sum.json", "--pixel-scale", "byte")
    window.draw(window.find_canvas(), SEVEN)
    window.wait_for_title("sum reads 1")
    x, y = FIRST_ENTRY
    closed = window.pixels()[y, x]
    window.click(*LIST)
    window.wait_for(lambda: (window.pixels()[y, x] != closed).any(), what="the list")
    window.click(x, y)
    window.wait_for_title("sum reads 0")
