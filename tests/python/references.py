"""The maths of definitions/, for the arrays of any framework. `xp` is its NumPy-like module."""

from typing import Any

import numpy as np


def blur(photo: Any, gain: Any) -> Any:
    def mean_along_rows(a: Any) -> Any:
        at = np.arange(a.shape[0])
        return (a[np.maximum(at - 1, 0)] + a + a[np.minimum(at + 1, len(at) - 1)]) / 3

    return gain * mean_along_rows(mean_along_rows(photo.T).T)


def diffuse(xp: Any, u: Any, source: Any, rate: Any, steps: int, first_step: int = 0) -> tuple[Any, Any]:
    heard = []
    for step in range(first_step, first_step + steps):
        edge = xp.concatenate([0 * u[:1], u, 0 * u[:1]])
        u = u + rate * (edge[:-2] - 2 * u + edge[2:]) + source * float(np.cos(step))
        heard.append(u[1])
    return u, xp.stack(heard)
