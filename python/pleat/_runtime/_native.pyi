"""The extension that python/src builds."""

from typing import Any

def best_level() -> str:
    """As pleat::dispatched_level."""

def read_module(address: int) -> tuple[str, list[dict[str, Any]]]:
    """The name and the functions of the module whose pleat_python_module is at that address."""

def set_names(handle: object, key: str, names: list[str], /) -> None:
    """Says what XLA calls a function, and what errors call its arguments and outputs."""

def run(
    handle: object, given: tuple[Any, ...], threads: int, steps: int, first_step: int, memory: int, stream: int, /
) -> None:
    """Takes the inputs and params, then the outputs."""

def run_gradient(
    handle: object, given: tuple[Any, ...], threads: int, steps: int, first_step: int, memory: int, stream: int, /
) -> None:
    """Takes the inputs and params, the cotangents, then the destinations. One that is not wanted is None."""

xla_handler_for_cpu: object
xla_handler_for_cuda: object
