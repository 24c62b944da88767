"""The shapes of a call's outputs. An extent may be a framework's symbol for an integer."""

from collections.abc import Sequence
from typing import Any

from .signature import Argument, Shape, Signature

Asked = Sequence[Shape | None]  # What shape= says of each output.


def model_of(signature: Signature, output: Argument) -> int | None:
    """The position of the first input that has the rank of this output's stage."""
    rank = output.rank - output.is_of_each_step
    for position, each in enumerate(signature.arguments):
        if not each.is_param and each.rank == rank:
            return position
    return None


def is_sequence(value: Any) -> bool:
    return isinstance(value, tuple | list)


def points_in(signature: Signature, output: Argument, shape: Any) -> Shape:
    """A shape without the axes of an element, which may be given or left out."""
    extents = tuple(shape) if is_sequence(shape) else (shape,)
    element = output.matrix or output.last_axis
    if len(extents) < output.rank or extents[output.rank :] not in ((), element):
        wanted = f"a shape of length {output.rank}" + (f", which {element} may follow" if element else "")
        raise ValueError(f"{signature.name}: output {output.name} takes {wanted}, but is given {extents}")
    if any(extent < 0 for extent in extents):
        raise ValueError(f"{signature.name}: output {output.name} is given the negative shape {extents}")
    return extents[: output.rank]


def asked_by(signature: Signature, shape: Any) -> Asked:
    """Reads shape=, which has a shape or None for each output, or is one shape for all that are not of rank 0."""
    outputs = signature.outputs
    if shape is None:
        return [None] * len(outputs)
    if not is_sequence(shape) or not any(each is None or is_sequence(each) for each in shape):
        shape = [shape if each.rank > 0 or len(outputs) == 1 else None for each in outputs]
    if len(shape) != len(outputs):
        raise ValueError(f"{signature.name}: shape= has {len(shape)} shapes, but there are {len(outputs)} outputs")
    return [None if own is None else points_in(signature, each, own) for each, own in zip(outputs, shape, strict=True)]


def usual_points(signature: Signature, output: Argument, arguments: Sequence[Any], steps: int) -> Shape:
    rank = output.rank - output.is_of_each_step
    model = model_of(signature, output)
    if model is None and rank > 0:
        raise TypeError(f"{signature.name}: no input has the rank of output {output.name}; give shape= or out=")
    # An argument that is not an array is refused later, by name.
    points: Shape = () if model is None else tuple(getattr(arguments[model], "shape", ()))[:rank]
    return (steps, *points) if output.is_of_each_step else points


def output_shapes(signature: Signature, arguments: Sequence[Any], asked: Asked, steps: int) -> list[Shape]:
    return [
        (*(usual_points(signature, each, arguments, steps) if own is None else own), *each.last_axis)
        for each, own in zip(signature.outputs, asked, strict=True)
    ]
