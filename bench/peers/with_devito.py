"""The gallery's acoustic wave in Devito, and its gradient by an adjoint operator that reads every saved state."""

import importlib
import math
from collections.abc import Callable
from typing import Any

import numpy
from workloads import SIMULATION_STEPS

dv = importlib.import_module("devito")
dv.configuration["language"] = "openmp"
dv.configuration["log-level"] = "ERROR"

SIZE, SOURCE_DEPTH, RECEIVER_DEPTH = 160, 11, 28
STEPS = SIMULATION_STEPS["acoustic"]

grid = dv.Grid(shape=(SIZE,) * 3, extent=(SIZE - 1.0,) * 3)
z, y, x = grid.dimensions
time = grid.time_dim
at_source = {z: SOURCE_DEPTH, y: SIZE // 2, x: SIZE // 2}
at_receivers = {z: RECEIVER_DEPTH}


def volume(name: str, values: Any) -> Any:
    result = dv.Function(name=name, grid=grid, space_order=0)
    result.data[:] = values
    return result


def traces(name: str) -> Any:
    return dv.Function(name=name, dimensions=(time, y, x), shape=(STEPS + 2, SIZE, SIZE), space_order=0)


def field(name: str, states: int | None = None) -> Any:
    return dv.TimeFunction(name=name, grid=grid, time_order=2, space_order=8, save=states)


def pulse() -> Any:
    """Time counts from 1, so that the two states at rest have an index."""
    result = dv.Function(name="pulse", dimensions=(time,), shape=(STEPS + 2,), space_order=0)
    q = (0.05 * math.pi * (numpy.arange(STEPS + 2) - 21)) ** 2
    result.data[:] = (1 - 2 * q) * numpy.exp(-q)
    return result


def operator(equations: list[Any], searched: slice = slice(None)) -> Callable[[], None]:
    """The sizes of its blocks are searched for once, on some of the equations, before any run is timed."""
    compiled, tried = (dv.Operator(each, subs=grid.spacing_map) for each in (equations, equations[searched]))
    tuned = tried.arguments(time_m=1, time_M=STEPS, autotune=("aggressive", "preemptive"))
    blocks = {name: value for name, value in tuned.items() if "_blk" in name}

    def run() -> None:
        compiled.apply(time_m=1, time_M=STEPS, **blocks)

    return run


def shot(u: Any, c: Any, d: Any, source: Any, heard: Any) -> Callable[[], None]:
    fired = u.forward.subs(at_source)
    return operator(
        [
            dv.Eq(u.forward, (2 * u - (1 - d) * u.backward + c * c * u.laplace) / (1 + d)),
            dv.Eq(fired, fired + source),
            dv.Eq(heard, u.forward.subs(at_receivers)),
        ]
    )


def forward_runner(speed: Any, damping: Any) -> Callable[[], Any]:
    u, heard = field("u"), traces("heard")
    fire = shot(u, volume("c", speed), volume("d", damping), pulse(), heard)

    def run() -> Any:
        u.data[:] = 0
        fire()
        return heard.data[1:-1]

    return run


def gradient_runner(speed: Any, damping: Any, observed: Any) -> Callable[[], Any]:
    """The adjoint of u, times c^2 / (1 + d), is a wave v. Summing by parts moves the second difference to v."""
    u, v = field("u", STEPS + 2), field("v")
    c, d, slopes = volume("c", speed), volume("d", damping), volume("slopes", 0)
    source, heard, residual = pulse(), traces("heard"), traces("residual")
    fire = shot(u, c, d, source, heard)

    # At each time, v.backward belongs to the state u.forward.
    echoed = v.backward.subs(at_receivers)
    at_shot = slopes.subs(at_source)
    sweep = operator(
        [
            dv.Eq(v.backward, (2 * v - (1 - d) * v.forward + c * c * v.laplace) / (1 + d)),
            dv.Eq(echoed, echoed + (c * c / (1 + d)).subs(at_receivers) * residual),
            dv.Eq(slopes, slopes + u.forward * ((1 + d) * v.backward - 2 * v + (1 - d) * v.forward)),
            dv.Eq(at_shot, at_shot - ((1 + d) * v.backward).subs(at_source) * source),
        ]
    )

    def run() -> Any:
        fire()
        residual.data[1:-1] = heard.data[1:-1] - observed
        v.data[:] = 0
        slopes.data[:] = 0
        sweep()
        return 2 * slopes.data / speed**3

    return run


def runner(workload: str, inputs: list[Any]) -> Callable[[], Any]:
    return forward_runner(*inputs) if workload == "acoustic" else gradient_runner(*inputs)
