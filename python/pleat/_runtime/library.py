"""Loads a library of pipelines, and puts its functions in a module."""

import ctypes
import hashlib
from pathlib import Path
from types import ModuleType

from . import _native
from .functions import function_for
from .signature import SIGNATURES, Signature, signature_of


def best_level() -> str:
    """The instruction set to use here, as cmake/levels.cmake names it."""
    return _native.best_level().replace(".", "_") or "plain"


def signatures_in(library: Path, module: str | None = None) -> list[Signature]:
    """The module's name is by default the one that PLEAT_MODULE gives."""
    try:
        entry = ctypes.CDLL(str(library)).pleat_python_module
    except AttributeError:
        raise ImportError(f"{library} defines no module; add PLEAT_MODULE(name, m) {{ ... }} to its source") from None
    own_name, functions = _native.read_module(ctypes.cast(entry, ctypes.c_void_p).value or 0)
    module = module or own_name

    # Each copy of this package has its own extension, which knows only its own functions.
    fingerprint = hashlib.sha256(__name__.encode() + library.read_bytes()).hexdigest()[:12]
    signatures = [signature_of(each, module, fingerprint) for each in functions]
    names = [each.name for each in signatures]
    if not names:
        raise ImportError(f"{module} has no functions; add them with m.def")
    for name in names:
        if names.count(name) > 1:
            raise ImportError(f"{module} has two functions named {name}; give each m.def a name of its own")
    return signatures


def fill(module: ModuleType, signatures: list[Signature]) -> None:
    for each in signatures:
        _native.set_names(each.handle, each.key, [one.name for one in (*each.arguments, *each.outputs)])
        SIGNATURES[each.key] = each
        setattr(module, each.name, function_for(each))
    vars(module)["__all__"] = [each.name for each in signatures]
