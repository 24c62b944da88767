"""Makes the Python function for a signature.

It is compiled from text, as a dataclass's methods are. So Python itself binds its arguments, inspect sees them, and
torch.compile can trace it.
"""

from functools import partial
from typing import Any

import numpy as np

from . import _native
from .calls import call, torch_operator
from .declarations import PREAMBLE, docstring_of, header_of
from .shapes import model_of
from .signature import Argument, Options, Signature


def is_plain(signature: Signature) -> bool:
    """Whether NumPy's arrays and Python's numbers can go straight to the extension, and give the outputs' shapes."""
    arrays = (*signature.arguments, *signature.outputs)
    if signature.takes_steps or any(each.matrix or each.dtype == "bfloat16" for each in arrays):
        return False
    return all(each.rank == 0 or model_of(signature, each) is not None for each in signature.outputs)


def shape_source(signature: Signature, output: Argument) -> str:
    if output.rank == 0:
        return str(output.last_axis)
    model = signature.arguments[model_of(signature, output) or 0]
    if model.last_axis == output.last_axis:
        return f"{model.name}.shape"
    return f"{model.name}.shape[:{output.rank}] + {output.last_axis}"


def shortcut_of(signature: Signature) -> list[str]:
    """Lines that make such a call, in a fraction of the time that calls.call takes to prepare it."""
    conditions = ["shape is None", "out is None", "threads == 0"]
    for each in signature.arguments:
        conditions.append(f"_type({each.name}) " + ("in _numbers" if each.is_param else "is _ndarray"))
        if each.last_axis and not each.is_param:
            conditions.append(f"{each.name}.strides[-1:] == ({each.name}.itemsize,)")
    lines = [f"if {' and '.join(conditions)}:"]
    for i, each in enumerate(signature.outputs):
        lines.append(f"    _out{i} = _empty({shape_source(signature, each)}, _dtype{i})")
    results = [f"_out{i}" for i in range(len(signature.outputs))]
    given = ", ".join([*(each.name for each in signature.arguments), *results])
    lines.append(f"    _run(_handle, ({given},), 0, 1, 0, 0, 0)")
    lines.append(f"    return {', '.join(results)}")
    return lines


def function_for(signature: Signature) -> Any:
    given = ", ".join(each.name for each in signature.arguments)
    options = ", ".join(Options._fields) if signature.takes_steps else "threads"
    body = [f"return _call(_signature, [{given}], shape, out, _Options({options}))"]

    # No argument's name starts with an underscore.
    scope: dict[str, Any] = {
        "_call": call,
        "_empty": np.empty,
        "_handle": signature.handle,
        "_ndarray": np.ndarray,
        "_numbers": (float, int),
        "_Options": Options,
        "_run": _native.run,
        "_signature": signature,
        "_type": type,
    }
    if is_plain(signature):
        body = shortcut_of(signature) + body
        scope |= {f"_dtype{i}": np.dtype(each.dtype) for i, each in enumerate(signature.outputs)}
    source = PREAMBLE + "\n    ".join([header_of(signature), *body])
    exec(compile(source, f"<{signature.module}.{signature.name}>", "exec"), scope)
    function = scope[signature.name]
    function.__module__ = signature.module
    function.__doc__ = docstring_of(signature)
    function.torch_operator = partial(torch_operator, signature)
    return function
