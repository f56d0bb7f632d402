"""Digits that the tests write themselves, as strokes and as pictures."""

import json

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

# Each is 100 high.
STROKES = {
    "1": [[(8, 0), (0, 100)]],
    "2": [[(4, 22), (16, 4), (40, 0), (58, 14), (56, 40), (0, 100), (70, 98)]],
    "3": [[(4, 10), (30, 0), (54, 12), (48, 36), (24, 46), (54, 56), (58, 84), (30, 100), (0, 90)]],
    "4": [[(10, 0), (0, 58), (72, 56)], [(54, 4), (52, 100)]],
    "7": [[(0, 0), (62, 0), (22, 100)]],
}


def coverage(text, height=100, pen=6, margin=70):
    """White ink on black."""
    scale = height / 100
    image = Image.new("L", (int((95 * len(text) - 25) * scale) + 2 * margin, height + 2 * margin))
    draw = ImageDraw.Draw(image)
    for place, digit in enumerate(text):
        for stroke in STROKES[digit]:
            points = [(margin + (x + 95 * place) * scale, margin + y * scale) for x, y in stroke]
            draw.line(points, fill=255, width=pen, joint="curve")
    return image


def written(ink, colour=(20, 20, 20), paper=(255, 255, 255)):
    return Image.composite(
        Image.new("RGB", ink.size, colour), Image.new("RGB", ink.size, paper), ink
    )


def photographed(image, shadow=False, noise=3):
    """Unevenly lit, a little blurred, and noisy."""
    y, x = np.mgrid[0 : 1 : image.height * 1j, 0 : 1 : image.width * 1j]
    light = 0.6 + 0.2 * x + 0.15 * y
    if shadow:
        light *= 0.75 + 0.25 * np.tanh(40 * (x + 0.3 * y - 0.65))
    pixels = np.array(image.filter(ImageFilter.GaussianBlur(0.8))) * light[..., None]
    pixels += np.random.default_rng(0).normal(0, noise, (*light.shape, 1))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def write_strokes(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def texts(result):
    return [entry["text"] for entry in result["results"]]
