"""A module that CMake has built: a folder with a copy of this package, and a library for each instruction set."""

import sys
from pathlib import Path

from .declarations import stub_of
from .library import best_level, fill, signatures_in

FOLDER = Path(__file__).parent.parent
LEVELS = ["avx512", "avx2", "sse4_2", "plain"]  # A processor that can run one can run those after it.


def best_library() -> Path:
    for level in LEVELS[LEVELS.index(best_level()) :]:
        if (library := FOLDER / "_libraries" / f"{level}.bin").exists():
            return library
    raise ImportError(f"{FOLDER.name} is not built for this processor, whose best instruction set is {best_level()}")


def import_functions(name: str) -> None:
    """The module's __init__.py calls this."""
    fill(sys.modules[name], signatures_in(best_library(), name))


def write_stub() -> None:
    (FOLDER / "__init__.pyi").write_text(stub_of(signatures_in(best_library())), encoding="utf-8")
    (FOLDER / "py.typed").touch()
