"""What the peers are given. Arrays have their last index fastest."""

import math
from pathlib import Path
from typing import Any

import numpy

WIDTH, HEIGHT = 1536, 2560
CELL, LEVELS, RANGE = 8, 11, 0.1
SIDE, STEPS = 512, 1000
SOURCE = (64, 256)
RECEIVERS = (448, slice(64, 64 + 6 * 64, 6))
BINOMIAL = (1, 4, 6, 4, 1)
GAUSSIAN = [math.exp(-i * i / 4.5) / (1.5 * math.sqrt(2 * math.pi)) for i in range(4)]
SOBEL = ((-1, 1 / 12), (0, 2 / 12), (1, 1 / 12))

SHAPES = {
    "colour": (3, HEIGHT, WIDTH),
    "of_colour": (3, HEIGHT, WIDTH),
    "seen": (3, HEIGHT, WIDTH),
    "plane": (HEIGHT, WIDTH),
    "of_plane": (HEIGHT, WIDTH),
    "of_corners": (HEIGHT - 6, WIDTH - 6),
    "kernel": (9, 9),
    "damping": (SIDE, SIDE),
    "observed": (STEPS, 64),
}

INPUTS = {
    "harris_gradient": ("colour", "of_corners"),
    "unsharp_gradient": ("colour", "of_colour"),
    "bilateral_grid_gradient": ("plane", "of_plane"),
    "deblur_gradient": ("seen", "kernel"),
    "deblur_kernel_gradient": ("seen", "kernel"),
    "wave_gradient": ("damping", "observed"),
}


def load(folder: Path, name: str) -> Any:
    return numpy.fromfile(folder / f"{name}.f32", dtype="float32").reshape(SHAPES.get(name, (-1,)))


def pulses() -> Any:
    q = (0.02 * math.pi * (numpy.arange(STEPS) - 60)) ** 2
    return ((1 - 2 * q) * numpy.exp(-q)).astype("float32")
