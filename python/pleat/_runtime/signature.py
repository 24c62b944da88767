"""What a function takes and gives."""

import keyword
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

Shape = tuple[int, ...]


class Options(NamedTuple):
    """The keywords of a call that reach the pipeline, in the extension's order."""

    threads: int = 0
    steps: int = 1
    first_step: int = 0
    memory: int = 0


@dataclass(frozen=True)
class Argument:
    """An input, a param or an output."""

    name: str
    is_param: bool
    dtype: str
    rank: int
    last_axis: Shape  # The count of an element's numbers, if they have an axis.
    matrix: Shape  # The rows and columns of an element that is a mat.
    is_of_each_step: bool

    @property
    def is_inexact(self) -> bool:
        return "float" in self.dtype or "complex" in self.dtype


@dataclass(frozen=True, eq=False)
class Signature:
    handle: object
    module: str
    name: str
    key: str  # Differs if anything in the module does, so frameworks may cache by it.
    doc: str
    arguments: tuple[Argument, ...]
    outputs: tuple[Argument, ...]
    differentiated: tuple[int, ...]  # Positions among the arguments, in the order of the gradient's destinations.
    takes_steps: bool

    def check_has_gradient(self, position: int, cure: str) -> None:
        if position not in self.differentiated:
            name = self.arguments[position].name
            raise TypeError(f"{self.name} has no gradient in {name}; name it in m.def<...>, or {cure}")


SIGNATURES: dict[str, Signature] = {}  # Of every function that has been imported, by key.


def python_names(labels: Sequence[str], reserved: Sequence[str]) -> list[str]:
    """Distinct identifiers. As is usual in Python, a label that is taken gains an underscore."""
    names: list[str] = []
    for label in labels:
        name = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in label).lstrip("_")
        if not name.isidentifier():
            name = f"unnamed{name}"
        while keyword.iskeyword(name) or name in reserved or name in names:
            name += "_"
        names.append(name)
    return names


def arguments_of(described: Sequence[dict[str, Any]], reserved: Sequence[str]) -> tuple[Argument, ...]:
    arguments = []
    for name, each in zip(python_names([each["label"] for each in described], reserved), described, strict=True):
        matrix = re.fullmatch(r"mat<\w+, (\d+), (\d+)>", each["type_name"])
        arguments.append(
            Argument(
                name=name,
                is_param=each["is_param"],
                dtype=each["dtype"],
                rank=each["rank"],
                last_axis=each["last_axis"],
                matrix=(int(matrix[1]), int(matrix[2])) if matrix else (),
                is_of_each_step=each["is_of_each_step"],
            )
        )
    return tuple(arguments)


def signature_of(described: dict[str, Any], module: str, fingerprint: str) -> Signature:
    """From one of the functions that _native.read_module gives."""
    name = described["name"]
    if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
        raise ImportError(f"{module} cannot have a function named {name!r}; give m.def a public identifier")
    keywords = ("shape", "out", *(Options._fields if described["takes_steps"] else ("threads",)))
    return Signature(
        handle=described["handle"],
        module=module,
        name=name,
        key=f"{name}_{fingerprint}",
        doc=described["doc"],
        arguments=arguments_of(described["arguments"], keywords),
        outputs=arguments_of(described["outputs"], ()),
        differentiated=tuple(described["differentiated"]),
        takes_steps=described["takes_steps"],
    )
