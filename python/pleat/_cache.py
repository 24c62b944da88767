"""Keeps each source file's library until the contents of anything that it was made from change."""

import hashlib
import json
import os
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import platformdirs

from ._build import PACKAGE, build

ENVIRONMENT = ["CXX", "CXXFLAGS", "LDFLAGS", "CUDACXX", "CUDAFLAGS", "CUDAARCHS"]  # What CMake reads of it.


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def digest_of_file(path: Path) -> str | None:
    return digest_of(path.read_bytes()) if path.is_file() else None


class Entry:
    """The folder of one source file and one way to build it. Hold its lock while you use it."""

    def __init__(self, source: Path, flags: Sequence[str], level: str) -> None:
        self.source = source
        self.flags = flags
        self.level = level
        settings = [str(source), list(flags), level, str(PACKAGE), metadata.version("pleat")]
        key = digest_of(json.dumps([*settings, *map(os.environ.get, ENVIRONMENT)]).encode())
        root = os.environ.get("PLEAT_CACHE_DIR") or platformdirs.user_cache_dir("pleat")
        self.folder = Path(root).resolve() / f"{source.stem}-{key}"
        self.lock = self.folder / "lock"
        self.record = self.folder / "record.json"

    def kept_library(self) -> Path | None:
        """The record holds the library's digest too, so one that is damaged is built again."""
        if not self.record.exists():
            return None
        record = json.loads(self.record.read_text())
        if any(digest_of_file(Path(path)) != digest for path, digest in record["digests"].items()):
            return None
        return Path(record["library"])

    def new_library(self) -> Path:
        self.record.unlink(missing_ok=True)
        draft = self.folder / "draft.json"
        draft.touch()
        started = draft.stat().st_mtime_ns
        built, used = build(self.source, self.flags, self.level, self.folder / "build")

        # A process cannot load a second library from one path, so each has its own.
        for old in self.folder.glob("*.bin"):
            old.unlink()
        library = built.replace(self.folder / f"{digest_of_file(built)}.bin")

        digests = {str(path): digest_of_file(path) for path in (*used, library)}
        draft.write_text(json.dumps({"library": str(library), "digests": digests}))
        finished = draft.stat().st_mtime_ns
        was_edited_meanwhile = any(started < path.stat().st_mtime_ns <= finished for path in used)
        if not was_edited_meanwhile:
            draft.replace(self.record)
        return library
