"""Times the gallery's acoustic wave in Devito, on the ranks that mpiexec starts.

Usage: devito_over_mpi.py <Devito's mode of MPI>, in the folder where bench_ranks left its arrays.
"""

import importlib
import sys
import time
from typing import Any

import numpy
from peers import flush_to_zero

dv = importlib.import_module("devito")
dv.configuration["mpi"] = sys.argv[1]
wave = importlib.import_module("with_devito")
dv.configuration["language"] = "C"
world = wave.grid.distributor.comm


def part(**coordinates: int) -> Any:
    """Over ranks, a fixed index would count from each block's own origin."""

    def define(_: Any, dimensions: Any) -> dict[Any, Any]:
        at = {d: coordinates.get(name) for d, name in zip(dimensions, "zyx", strict=True)}
        return {d: d if k is None else ("middle", k, wave.SIZE - 1 - k) for d, k in at.items()}

    name = "".join(coordinates)
    return type(name, (dv.SubDomain,), {"name": name, "define": define})(grid=wave.grid)


def main() -> None:
    flush_to_zero()
    u, pulse = wave.field("u"), wave.pulse()
    c, d = (wave.volume(name, numpy.load(f"{name}.npy")) for name in ("speed", "damping"))
    heard = wave.traces("heard")
    source = part(z=wave.SOURCE_DEPTH, y=wave.SIZE // 2, x=wave.SIZE // 2)
    fire = wave.operator(
        [
            dv.Eq(u.forward, (2 * u - (1 - d) * u.backward + c * c * u.laplace) / (1 + d)),
            dv.Eq(u.forward, u.forward + pulse, subdomain=source),
            dv.Eq(heard, u.forward, subdomain=part(z=wave.RECEIVER_DEPTH)),
        ],
        searched=slice(1),  # The search fails on a rank where a subdomain is empty.
    )

    def timed() -> float:
        u.data_with_halo[:] = 0
        world.Barrier()
        start = time.perf_counter()
        fire()
        world.Barrier()
        return time.perf_counter() - start

    seconds = min(timed() for _ in range(9))
    answer = world.reduce(numpy.asarray(heard.data[1:-1]))
    if world.rank != 0:
        return
    expected = numpy.load("traces.npy")
    error = numpy.linalg.norm(answer - expected) / numpy.linalg.norm(expected)
    if not error < 1e-4:
        sys.exit(f"it differs from pleat by {error:.2g}")
    print(f"Devito, {sys.argv[1]}: {seconds:.4f} s on {world.size} ranks, {error:.1g} from pleat")


if __name__ == "__main__":
    main()
