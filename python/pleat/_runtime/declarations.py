"""A function's Python declaration and docstring, which its module and its stub share."""

import textwrap
from collections.abc import Sequence

from .shapes import model_of
from .signature import Argument, Signature

PREAMBLE = """\
from collections.abc import Sequence
from typing import Any, TypeVar

_Array = TypeVar("_Array")
_Shape = int | Sequence[int]
"""

NUMBER_TYPES = {"bool": "bool", "int": "int", "uint": "int", "complex": "complex"}

STEP_KEYWORDS = ["steps: int", "first_step: int = 0", "memory: int = 0"]


def annotation_of(each: Argument) -> str:
    """An argument of rank 0 may be a number, or an array of any kind."""
    if each.rank > 0:
        return "_Array"
    number = NUMBER_TYPES.get(each.dtype.rstrip("0123456789"), "float")
    for _ in each.matrix or each.last_axis:
        number = f"Sequence[{number}]"
    return f"{number} | Any"


def header_of(signature: Signature) -> str:
    array = "_Array" if any(each.rank > 0 for each in signature.arguments) else "Any"
    count = len(signature.outputs)
    result = array if count == 1 else f"tuple[{', '.join([array] * count)}]"
    shape = "_Shape" if count == 1 else "_Shape | Sequence[_Shape | None]"
    parameters = [
        *(f"{each.name}: {annotation_of(each)}" for each in signature.arguments),
        "*",
        *(STEP_KEYWORDS if signature.takes_steps else []),
        f"shape: {shape} | None = None",
        f"out: {result} | None = None",
        "threads: int = 0",
    ]
    return f"def {signature.name}({', '.join(parameters)}) -> {result}:"


def line_for(each: Argument) -> str:
    axes = ["steps"] * each.is_of_each_step + [":"] * (each.rank - each.is_of_each_step)
    axes += map(str, each.matrix or each.last_axis)
    return f"    {each.name}: {each.dtype}" + (f"[{', '.join(axes)}]" if axes else "")


def note_on_shape(signature: Signature, output: Argument) -> str:
    if output.rank == output.is_of_each_step:
        return ""
    model = model_of(signature, output)
    return ", which needs shape= or out=" if model is None else f", by default over {signature.arguments[model].name}"


def docstring_of(signature: Signature) -> str:
    lines = [textwrap.dedent(signature.doc).strip() or "Runs a pipeline.", "", "Args:"]
    for at, each in enumerate(signature.arguments):
        lines.append(line_for(each) + (", with a gradient" if at in signature.differentiated else ""))
    if signature.takes_steps:
        lines.append("    steps: how many time steps to take")
        lines.append("    first_step: what g.step() counts from")
        lines.append("    memory: the most bytes for a gradient's checkpoints; 0 for pleat's choice")
    lines.append("    shape: that of the output, or one for each")
    lines.append("    out: an array to write to, or one for each output")
    lines.append("    threads: the most to use; 0 for one on each core, or for PyTorch's setting")
    lines += ["", "Returns:"]
    lines += [line_for(each) + note_on_shape(signature, each) for each in signature.outputs]
    return "\n".join(lines)


def stub_of(signatures: Sequence[Signature]) -> str:
    functions = []
    for each in signatures:
        escaped = docstring_of(each).replace("\\", "\\\\").replace('"', '\\"')
        functions.append(header_of(each) + "\n" + textwrap.indent(f'"""{escaped}\n"""\n', "    "))
    return "\n".join([PREAMBLE, *functions])
