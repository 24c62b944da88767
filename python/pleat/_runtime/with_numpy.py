"""Calls on NumPy's arrays, and on any others that have DLPack."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _native
from .shapes import Asked, output_shapes
from .signature import Argument, Options, Signature

DLPACK_CPU = 1


def viewed(given: Any) -> Any:
    """Another library's array on the host, as one of NumPy's."""
    if isinstance(given, np.ndarray) or not hasattr(given, "__dlpack_device__"):
        return given
    return np.from_dlpack(given) if given.__dlpack_device__()[0] == DLPACK_CPU else given


def side_by_side(wanted: Argument, given: Any) -> Any:
    """Kernels need the numbers of a vec to be adjacent."""
    is_apart = isinstance(given, np.ndarray) and wanted.last_axis and given.strides[-1:] != (given.itemsize,)
    return given.copy() if is_apart else given


def prepared(wanted: Argument, given: Any) -> Any:
    """What the extension takes: an array, or for a param a number."""
    if hasattr(given, "__dlpack_device__"):
        return side_by_side(wanted, viewed(given))
    if wanted.is_param:
        return given if isinstance(given, int | float) else np.asarray(given)
    if wanted.rank == 0 and wanted.is_inexact and given is not None:
        return np.asarray(given, wanted.dtype)
    return given


def write(signature: Signature, arguments: Sequence[Any], out: Sequence[Any], options: Options) -> None:
    targets = [viewed(each) for each in out]
    written = list(map(side_by_side, signature.outputs, targets))
    _native.run(signature.handle, (*map(prepared, signature.arguments, arguments), *written), *options, 0)
    for target, own in zip(targets, written, strict=True):
        if own is not target:
            target[...] = own


def compute(signature: Signature, arguments: Sequence[Any], asked: Asked, options: Options) -> list[Any]:
    arrays = list(map(prepared, signature.arguments, arguments))
    for each, given in zip(signature.arguments, arrays, strict=True):
        if hasattr(given, "__dlpack_device__") and not isinstance(given, np.ndarray):
            problem = f"{each.name} is on a GPU, where only PyTorch and JAX can make the outputs"
            raise TypeError(f"{signature.name}: {problem}; give out=")
    shapes = output_shapes(signature, arrays, asked, options.steps)
    out = [np.empty(shape, each.dtype) for shape, each in zip(shapes, signature.outputs, strict=True)]
    _native.run(signature.handle, (*arrays, *out), *options, 0)
    return out
