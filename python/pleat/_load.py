"""pleat.load: from a C++ file to a module."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import ModuleType

from filelock import FileLock

from ._cache import Entry
from ._runtime.library import best_level, fill, signatures_in

AnyPath = str | os.PathLike[str]


@cache
def module_in(library: Path) -> ModuleType:
    signatures = signatures_in(library)
    module = ModuleType(signatures[0].module)
    module.__file__ = str(library)
    fill(module, signatures)
    return module


def load(source: AnyPath, *, include_dirs: Sequence[AnyPath] = (), flags: Sequence[str] = ()) -> ModuleType:
    """Builds a .cpp or .cu file that has a PLEAT_MODULE, unless it is built already, and imports it.

    `flags` go to the compiler, which runs in another folder. After an edit, another call gives a new module.
    """
    path = Path(source).resolve()
    if not path.is_file():
        raise FileNotFoundError(f"there is no file {path}")
    if isinstance(include_dirs, str) or isinstance(flags, str):
        raise TypeError("include_dirs and flags are lists; put a single one in brackets")
    includes = [f"-I{Path(each).resolve()}" for each in include_dirs]
    entry = Entry(path, [*includes, *flags], best_level())
    entry.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(entry.lock):
        return module_in(entry.kept_library() or entry.new_library())
