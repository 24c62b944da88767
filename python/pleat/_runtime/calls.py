"""A call of a function: finds whose arrays it is given, and has that framework's module run it."""

import sys
from collections.abc import Sequence
from typing import Any

from . import with_numpy
from .matrices import flattened, unflattened
from .shapes import asked_by, is_sequence
from .signature import Options, Signature

INT_MAX = 2**31 - 1
OPTION_RANGES = [(0, INT_MAX), (1, INT_MAX), (-INT_MAX, INT_MAX), (0, sys.maxsize)]  # In the order of Options.


def framework_of(given: Sequence[Any]) -> Any:
    """A module with compute() and write(). A framework that has not been imported has no arrays."""
    torch = sys.modules.get("torch")
    if torch is not None and any(isinstance(each, torch.Tensor) for each in given):
        from . import with_torch

        return with_torch
    jax = sys.modules.get("jax")
    if jax is not None and any(isinstance(each, jax.Array) for each in given):
        from . import with_jax

        return with_jax
    return with_numpy


def targets_in(signature: Signature, out: Any) -> list[Any]:
    targets = list(out) if is_sequence(out) else [out]
    if len(targets) != len(signature.outputs):
        raise ValueError(f"{signature.name}: out= has {len(targets)} arrays, for {len(signature.outputs)} outputs")
    return targets


def write_targets(signature: Signature, arguments: Sequence[Any], targets: Sequence[Any], options: Options) -> None:
    flat = [flattened(signature, each, target) for each, target in zip(signature.outputs, targets, strict=True)]
    framework_of([*arguments, *targets]).write(signature, arguments, flat, options)
    for each, target, written in zip(signature.outputs, targets, flat, strict=True):
        if each.matrix:
            target[...] = unflattened(each, written)


def check_options(signature: Signature, options: Options) -> None:
    """A framework's symbol for an integer passes."""
    for name, value, (least, most) in zip(Options._fields, options, OPTION_RANGES, strict=True):
        if not isinstance(value, int) and not hasattr(value, "__index__"):
            raise TypeError(f"{signature.name}: {name} is {value!r}; give an integer")
        if isinstance(value, int) and not least <= value <= most:
            raise ValueError(f"{signature.name}: {name} is {value}; give from {least} to {most}")


def call(signature: Signature, given: Sequence[Any], shape: Any, out: Any, options: Options) -> Any:
    check_options(signature, options)
    arguments = [flattened(signature, each, value) for each, value in zip(signature.arguments, given, strict=True)]
    if out is None:
        flat = framework_of(arguments).compute(signature, arguments, asked_by(signature, shape), options)
        results = [unflattened(each, array) for each, array in zip(signature.outputs, flat, strict=True)]
    elif shape is None:
        results = targets_in(signature, out)
        write_targets(signature, arguments, results, options)
    else:
        raise TypeError(f"{signature.name}: give shape= or out=, not both")
    return results[0] if len(results) == 1 else tuple(results)


def torch_operator(signature: Signature) -> Any:
    from . import with_torch

    return with_torch.operator(signature)
