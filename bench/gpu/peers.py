"""Reads pleat's times on a GPU, adds those of torch.compile or jax.jit, and prints the ratios.

Usage: peers.py <file> torch|jax
The file given has lines of workload,variant,seconds,checksum. Arrays have their last index fastest.
"""

import csv
import importlib
import importlib.util
import math
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

SIDE = 8192
CUBE = 512
ROUNDS = 8
CALLS = 20
SKIPPED = 77  # The exit status that tells tools/check_on_gpu so.


@dataclass
class Peer:
    """The few things that the two libraries spell differently."""

    compile: Callable[[Any], Any]
    upload: Callable[[Any], Any]
    wait: Callable[[Any], Any]
    pad_edge: Callable[[Any, int], Any]
    pad_zero: Callable[[Any], Any]
    mean_square: Callable[[Any], float]


def torch_peer() -> Peer:
    torch = importlib.import_module("torch")
    pad = torch.nn.functional.pad
    return Peer(
        torch.compile,
        lambda a: torch.from_numpy(a).cuda(),
        lambda _: torch.cuda.synchronize(),
        lambda a, n: pad(a[None], (n, n, n, n), mode="replicate")[0],
        lambda a: pad(a, (1,) * 6),
        lambda a: float(a.double().square().mean()),
    )


def jax_peer() -> Peer:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax = importlib.import_module("jax")
    numpy = importlib.import_module("numpy")
    return Peer(
        jax.jit,
        jax.device_put,
        jax.block_until_ready,
        lambda a, n: jax.numpy.pad(a, n, mode="edge"),
        lambda a: jax.numpy.pad(a, 1),
        lambda a: float(numpy.square(numpy.asarray(a), dtype="float64").mean()),
    )


def noise(shape: tuple[int, ...], low: float, span: float) -> Any:
    """As in measure.hpp."""
    numpy = importlib.import_module("numpy")
    bits = numpy.arange(math.prod(shape), dtype="uint32") * numpy.uint32(2654435761) >> 8
    return (low + span * (bits.astype("float32") * 2.0**-24)).reshape(shape)


def shifted(f: Any, i: int, j: int) -> Any:
    """f(x + i, y + j), one point smaller on each side."""
    return f[1 + j : f.shape[0] - 1 + j, 1 + i : f.shape[1] - 1 + i]


def luma(rgb: Any) -> Any:
    return 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]


def blur(_: Peer, a: Any) -> Any:
    rows = (a[:, :SIDE] + a[:, 1 : SIDE + 1] + a[:, 2 : SIDE + 2]) // 3
    return (rows[:-2] + rows[1:-1] + rows[2:]) // 3


def harris(_: Peer, rgb: Any) -> Any:
    grey = luma(rgb[:, 1:-1, 1:-1])
    taps = ((-1, 1 / 12), (0, 2 / 12), (1, 1 / 12))
    across = sum(w * shifted(grey, 1, k) - w * shifted(grey, -1, k) for k, w in taps)
    down = sum(w * shifted(grey, k, 1) - w * shifted(grey, k, -1) for k, w in taps)
    a, b, c = (
        sum(shifted(f, i, j) * shifted(h, i, j) for j in (-1, 0, 1) for i in (-1, 0, 1))
        for f, h in ((across, across), (down, down), (across, down))
    )
    return a * b - c * c - 0.04 * (a + b) * (a + b)


def unsharp(peer: Peer, rgb: Any) -> Any:
    k = [math.exp(-i * i / 4.5) / (1.5 * math.sqrt(2 * math.pi)) for i in range(4)]
    grey = luma(rgb)
    wide = peer.pad_edge(grey, 3)
    columns = k[0] * wide[3:-3]
    for i in (1, 2, 3):
        columns = columns + k[i] * (wide[3 - i : SIDE + 3 - i] + wide[3 + i : SIDE + 3 + i])
    both = k[0] * columns[:, 3:-3]
    for i in (1, 2, 3):
        both = both + k[i] * (columns[:, 3 - i : SIDE + 3 - i] + columns[:, 3 + i : SIDE + 3 + i])
    return (2 * grey - both) / grey * rgb


def heat(peer: Peer, u: Any) -> Any:
    p = peer.pad_zero(u)
    along_x = p[1:-1, 1:-1, :-2] + p[1:-1, 1:-1, 2:]
    neighbours = along_x + p[1:-1, :-2, 1:-1] + p[1:-1, 2:, 1:-1] + p[:-2, 1:-1, 1:-1] + p[2:, 1:-1, 1:-1]
    return u + 0.1 * (neighbours - 6 * u)


def best_time(peer: Peer, maths: Callable[[Peer, Any], Any], data: Any, checksum: float) -> float:
    compiled = peer.compile(lambda a: maths(peer, a))
    on_device = peer.upload(data)
    if not math.isclose(got := peer.mean_square(compiled(on_device)), checksum, rel_tol=1e-3):
        sys.exit(f"a peer's {maths.__name__} has the mean square {got}, but pleat's has {checksum}")
    best = math.inf
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for _ in range(CALLS):
            result = compiled(on_device)
        peer.wait(result)
        best = min(best, (time.perf_counter() - start) / CALLS)
    return best


def main(path: str, name: str) -> int:
    with open(path, newline="") as file:
        rows = list(csv.reader(file))
    times = {(workload, variant): float(seconds) for workload, variant, seconds, _ in rows}
    checksums = {workload: float(checksum) for workload, _, _, checksum in rows if checksum}
    print(f"{'workload':16} {'pleat, ms':>10} {'over copy':>10}")
    for workload in checksums:
        own = times[workload, "pleat"]
        print(f"{workload:16} {1e3 * own:10.3f} {own / times[workload, 'copy']:10.2f}", flush=True)

    if importlib.util.find_spec(name) is None:
        print(f"{name} is not installed")
        return SKIPPED
    peer = {"torch": torch_peer, "jax": jax_peer}[name]()
    colour = noise((3, SIDE, SIDE), 0.5, 0.5)
    # torch has no arithmetic on uint16, and sums of three 12-bit values fit int16 too.
    pixels = noise((SIDE + 2, SIDE + 8), 0, 4096).astype("int16" if name == "torch" else "uint16")
    for maths, data in ((blur, pixels), (harris, colour), (unsharp, colour), (heat, noise((CUBE,) * 3, 0, 1))):
        workload = maths.__name__
        seconds = best_time(peer, maths, data, checksums[workload])
        with open(path, "a") as file:
            file.write(f"{workload},{name},{seconds:.4g},\n")
        print(f"{workload}: pleat takes {times[workload, 'pleat'] / seconds:.2f} of {name}'s time", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2]))
