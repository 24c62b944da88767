"""Times calls from Python: a small one beside numpy.add, and forward and backward passes beside torch.compile.

Usage: measure.py [<workload>...]. It needs pleat and PyTorch installed, and Pillow.
"""

import os
import statistics
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import torch
from PIL import Image

import pleat

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples"
sys.path.append(str(HERE.parent / "peers"))

from array_libraries import CompiledTorch  # noqa: E402
from peers import KEEP_FREED_MEMORY, best_time  # noqa: E402
from with_arrays import runner  # noqa: E402
from workloads import HEIGHT, RANGE, SHAPES, SIDE, STEPS, WIDTH, WORKLOADS  # noqa: E402

NAMES = ["harris", "unsharp", "bilateral_grid", "deblur", "wave"]


def array_named(name: str) -> Any:
    """Pixels are kept off 0 and 1, where a clamp has a kink that each library treats in its own way."""
    if name in ("colour", "seen", "plane"):
        photo = Image.open(EXAMPLES / "data" / "astronaut.png").convert("RGB").resize((WIDTH, HEIGHT))
        colour = 0.0113 + 0.97 / 255 * numpy.ascontiguousarray(numpy.asarray(photo, "float32").transpose(2, 0, 1))
        return colour[1].copy() if name == "plane" else colour
    noise = numpy.random.default_rng(1).random(SHAPES[name], "float32")
    return {"kernel": noise / noise.sum(), "damping": noise / 1000, "observed": noise / 100}.get(name, 2 * noise - 1)


def with_pleat(module: Any, name: str, inputs: list[Any]) -> Callable[[], Any]:
    first, second = map(torch.from_numpy, inputs)
    leaf = torch.full((SIDE, SIDE), 0.5) if name == "wave" else first.clone()
    leaf.requires_grad_()
    rest = torch.zeros(SIDE, SIDE)

    def misfit() -> Any:
        heard = module.wave(rest, rest, leaf, first, steps=STEPS, shape=second.shape)
        return (0.5 * (heard - second) ** 2).double().sum()

    passes: dict[str, tuple[Callable[[], Any], Any]] = {
        "harris": (lambda: module.harris(leaf, shape=second.shape), second),
        "unsharp": (lambda: module.unsharp(leaf), second),
        "bilateral_grid": (lambda: module.bilateral_grid(leaf, RANGE), second),
        "deblur": (lambda: module.deblur(leaf, second, first), None),
        "wave": (misfit, None),
    }
    forward, cotangent = passes[name]
    return lambda: torch.autograd.grad(forward(), leaf, cotangent)[0]


def ratio_on(module: Any, name: str) -> float:
    workload = WORKLOADS[f"{name}_gradient"]
    inputs = [array_named(each) for each in workload.inputs]
    own, peer = with_pleat(module, name, inputs), runner(CompiledTorch(), f"{name}_gradient", inputs)
    expected = peer().double()
    error = (own() - expected).norm() / expected.norm()
    if not error < workload.tolerance:
        sys.exit(f"{name} differs from PyTorch's by {error:.2g}")
    rounds = [(best_time(own), best_time(peer)) for _ in range(2)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"{name}: {1e3 * ours:.1f} ms, over {1e3 * theirs:.1f} ms for torch.compile: {ours / theirs:.2f}", flush=True)
    return float(ours / theirs)


def time_small_call(module: Any) -> None:
    names = {"blur": module.blur, "add": numpy.add, "photo": numpy.ones((8, 8), "float32")}
    timers = [timeit.Timer(call, globals=names) for call in ("blur(photo, 2.0)", "add(photo, photo)")]
    count = 10_000
    rounds = [[timer.timeit(count) / count for timer in timers] for _ in range(30)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"8 x 8: {1e9 * ours:.0f} ns, over {1e9 * theirs:.0f} ns for numpy.add: {ours / theirs:.2f}", flush=True)


def main() -> None:
    module = pleat.load(HERE / "workloads.cpp", include_dirs=[EXAMPLES])
    print(f"Threads: {torch.get_num_threads()}")
    time_small_call(module)
    ratios = [ratio_on(module, name) for name in sys.argv[1:] or NAMES]
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    if not KEEP_FREED_MEMORY.items() <= os.environ.items():  # glibc reads these only as a process starts.
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | KEEP_FREED_MEMORY)
    main()
