"""The workloads for JAX and PyTorch, which share their maths."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy
from workloads import BINOMIAL, CELL, GAUSSIAN, LEVELS, RANGE, RECEIVERS, SIDE, SOBEL, SOURCE, pulses


class Jax:
    def __init__(self) -> None:
        self.jax = importlib.import_module("jax")
        self.jax.config.update("jax_enable_x64", True)
        self.xp = self.jax.numpy

    def array(self, a: Any) -> Any:
        return self.xp.asarray(a)

    def cast(self, a: Any, name: str) -> Any:
        return a.astype(name)

    def pad(self, a: Any, width: int, edge: bool) -> Any:
        """Along the last two axes."""
        return self.xp.pad(a, [(0, 0)] * (a.ndim - 2) + [(width, width)] * 2, mode="edge" if edge else "constant")

    def convolve(self, a: Any, kernel: Any) -> Any:
        """XLA fuses the taps, which is faster than its convolution of one channel."""
        h, w = a.shape[1] - 8, a.shape[2] - 8
        return sum(kernel[j, i] * a[:, 8 - j : 8 - j + h, 8 - i : 8 - i + w] for j in range(9) for i in range(9))

    def kept(self, a: Any) -> Any:
        """XLA would otherwise fuse a chain of stencils, and evaluate the first hundreds of times."""
        return self.jax.lax.optimization_barrier(a)

    def count(self, size: int, places: Any, values: Any) -> Any:
        return self.xp.zeros(size, values.dtype).at[places].add(values)

    def fold(self, step: Any, state: Any, items: Any) -> Any:
        return self.jax.lax.scan(lambda s, item: (step(s, item), None), state, items)[0]

    def gradient(self, loss: Any, wanted: list[Any], rest: list[Any]) -> Callable[[], Any]:
        compiled = self.jax.jit(self.jax.grad(lambda ws, others: loss(self, *ws, *others)))
        return lambda: self.jax.block_until_ready(compiled(wanted, rest))[-1]


class Torch:
    def __init__(self) -> None:
        self.xp = importlib.import_module("torch")
        self.xp.set_flush_denormal(True)

    def array(self, a: Any) -> Any:
        return self.xp.from_numpy(a)

    def cast(self, a: Any, name: str) -> Any:
        return a.to(getattr(self.xp, name))

    def pad(self, a: Any, width: int, edge: bool) -> Any:
        return self.xp.nn.functional.pad(a[None], (width,) * 4, mode="replicate" if edge else "constant")[0]

    def convolve(self, a: Any, kernel: Any) -> Any:
        return self.xp.nn.functional.conv2d(a[None], kernel.flip(0, 1).expand(3, 1, 9, 9), groups=3)[0]

    def kept(self, a: Any) -> Any:
        return a

    def count(self, size: int, places: Any, values: Any) -> Any:
        return self.xp.zeros(size).index_add(0, places, values)

    def fold(self, step: Any, state: Any, items: Any) -> Any:
        for item in zip(*items, strict=True):
            state = step(state, item)
        return state

    def gradient(self, loss: Any, wanted: list[Any], rest: list[Any]) -> Callable[[], Any]:
        leaves = [each.clone().requires_grad_() for each in wanted]
        return lambda: self.xp.autograd.grad(loss(self, *leaves, *rest), leaves)[-1]


Peer = Jax | Torch


def shifted(f: Any, i: int, j: int) -> Any:
    """f(x + i, y + j), one point smaller on each side."""
    return f[..., 1 + j : f.shape[-2] - 1 + j, 1 + i : f.shape[-1] - 1 + i]


def luma(rgb: Any) -> Any:
    return 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]


def along(f: Any, axis: int, weights: Any) -> Any:
    """A filter that shortens one axis."""
    length = f.shape[axis] - len(weights) + 1
    return sum(w * f[(slice(None),) * axis + (slice(i, i + length),)] for i, w in enumerate(weights))


def harris(peer: Peer, rgb: Any, cotangent: Any) -> Any:
    grey = peer.kept(luma(rgb[:, 1:-1, 1:-1]))
    across = peer.kept(sum(w * (shifted(grey, 1, k) - shifted(grey, -1, k)) for k, w in SOBEL))
    down = peer.kept(sum(w * (shifted(grey, k, 1) - shifted(grey, k, -1)) for k, w in SOBEL))
    a, b, c = (
        peer.kept(sum(shifted(f, i, j) for j in (-1, 0, 1) for i in (-1, 0, 1)))
        for f in (across * across, down * down, across * down)
    )
    return (cotangent * (a * b - c * c - 0.04 * (a + b) * (a + b))).sum()


def unsharp(peer: Peer, rgb: Any, cotangent: Any) -> Any:
    grey, weights = luma(rgb), GAUSSIAN[:0:-1] + GAUSSIAN
    blurred = along(along(peer.pad(grey, 3, edge=True), 0, weights), 1, weights)
    return (cotangent * ((2 * grey - blurred) / grey * rgb)).sum()


def bilateral_grid(peer: Peer, plane: Any, cotangent: Any) -> Any:
    """The grid has two spare cells and levels on each side, for the blurs."""
    p = plane.clip(0, 1)
    wide = peer.pad(p, CELL // 2 + 2 * CELL, edge=True)
    y, x = (peer.array(numpy.arange(n, dtype="int32")) for n in wide.shape)
    shape = (wide.shape[0] // CELL, wide.shape[1] // CELL, LEVELS + 5)
    cells = (y[:, None] // CELL * shape[1] + x // CELL) * shape[2]
    places = (cells + peer.cast(wide * (1 / RANGE) + 0.5, "int32") + 2).reshape(-1)

    height = p * (1 / RANGE)
    level = peer.cast(height, "int32")
    y, x = y[: p.shape[0], None], x[: p.shape[1]]
    ty, tx = (peer.cast(v % CELL, "float32") / CELL for v in (y, x))

    def sampled(values: Any) -> Any:
        grid = peer.count(shape[0] * shape[1] * shape[2], places, values.reshape(-1)).reshape(shape)
        grid = along(along(along(grid, 2, BINOMIAL), 1, BINOMIAL), 0, BINOMIAL)
        first = (y // CELL * grid.shape[1] + x // CELL) * grid.shape[2] + level

        def blended(at: Any, steps: list[tuple[int, Any]]) -> Any:
            if not steps:
                return grid.reshape(-1)[at]
            (stride, t), rest = steps[0], steps[1:]
            return blended(at, rest) * (1 - t) + blended(at + stride, rest) * t

        tz = height - peer.cast(level, "float32")
        return blended(first, [(1, tz), (grid.shape[1] * grid.shape[2], ty), (grid.shape[2], tx)])

    return (cotangent * (sampled(wide) / sampled(peer.xp.ones_like(wide)))).sum()


def deblur(peer: Peer, guess: Any, kernel: Any, seen: Any) -> Any:
    miss = peer.kept(peer.convolve(peer.pad(guess, 4, edge=True), kernel) - seen)
    u = peer.pad(guess, 1, edge=True)
    roughness = ((shifted(u, 1, 0) - guess) ** 2 + (shifted(u, 0, 1) - guess) ** 2 + 0.0001) ** 0.5
    return peer.cast(0.5 * miss * miss + 0.0002 * roughness, "float64").sum()


def wave(peer: Peer, speed: Any, damping: Any, observed: Any, pulse: Any, source: Any) -> Any:
    def step(state: Any, item: Any) -> Any:
        (now, before, total), (heard, strength) = state, item
        u = peer.pad(now, 1, edge=False)
        curvature = shifted(u, -1, 0) + shifted(u, 1, 0) + shifted(u, 0, -1) + shifted(u, 0, 1) - 4 * now
        after = (2 * now - (1 - damping) * before + speed * speed * curvature + strength * source) / (1 + damping)
        return after, now, total + peer.cast(0.5 * (after[RECEIVERS] - heard) ** 2, "float64").sum()

    rest = peer.xp.zeros_like(damping)
    return peer.fold(step, (rest, rest, peer.array(numpy.zeros(()))), (observed, pulse))[2]


def runner(peer: Peer, workload: str, inputs: list[Any]) -> Callable[[], Any]:
    first, second = (peer.array(each) for each in inputs)
    if workload == "deblur_gradient":
        return peer.gradient(deblur, [first], [second, first])
    if workload == "deblur_kernel_gradient":
        return peer.gradient(deblur, [first, second], [first])
    if workload == "wave_gradient":
        source, speed = numpy.zeros((SIDE, SIDE), "float32"), numpy.full((SIDE, SIDE), 0.5, "float32")
        source[SOURCE] = 1
        return peer.gradient(wave, [peer.array(speed)], [first, second, peer.array(pulses()), peer.array(source)])
    losses = {"harris_gradient": harris, "unsharp_gradient": unsharp, "bilateral_grid_gradient": bilateral_grid}
    return peer.gradient(losses[workload], [first], [second])
