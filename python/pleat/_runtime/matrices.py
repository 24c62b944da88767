"""In Python a mat is two axes, row and column. To pleat it is one, with the columns in turn.

These work on any framework's arrays, and copy only if the matrices are not stored by columns.
"""

from typing import Any

import numpy as np

from .signature import Argument, Signature


def flattened(signature: Signature, wanted: Argument, given: Any) -> Any:
    if not wanted.matrix:
        return given
    array = given if hasattr(given, "swapaxes") else np.asarray(given)
    if array.ndim != wanted.rank + 2 or tuple(array.shape[-2:]) != wanted.matrix:
        raise ValueError(
            f"{signature.name}: {wanted.name} takes a shape of length {wanted.rank + 2} that ends in {wanted.matrix}, "
            f"but is given {tuple(array.shape)}"
        )
    return array.swapaxes(-1, -2).reshape((*array.shape[:-2], *wanted.last_axis))


def unflattened(output: Argument, array: Any) -> Any:
    if not output.matrix:
        return array
    rows, columns = output.matrix
    return array.reshape((*array.shape[:-1], columns, rows)).swapaxes(-1, -2)
