"""Builds one source file into a library of pipelines, with CMake."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import cmake
import ninja

PACKAGE = Path(__file__).parent
CMAKE = Path(cmake.CMAKE_BIN_DIR) / "cmake"
NINJA = Path(ninja.BIN_DIR) / "ninja"


class BuildError(ImportError):
    """A definition does not build. The message has what the compiler printed."""


def cmake_prefix() -> Path:
    """What to add to CMAKE_PREFIX_PATH, so that find_package(pleat) finds this copy."""
    return PACKAGE


def output_of(command: Sequence[str | Path], source: Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if done.returncode != 0:
        raise BuildError(f"{source} does not build:\n{done.stdout}")
    return done.stdout


def build(source: Path, flags: Sequence[str], level: str, folder: Path) -> tuple[Path, list[Path]]:
    """Gives the library, and the files that it was made from. pleat's own library stays built in the folder."""
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_MAKE_PROGRAM": NINJA,
        "CMAKE_PREFIX_PATH": PACKAGE,
        "flags": ";".join(flag.replace(";", "\\;") for flag in flags),
        "level": level,
        "source": source.as_posix(),
    }
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    output_of([CMAKE, "-S", PACKAGE / "_project", "-B", folder, "-G", "Ninja", *definitions], source)

    # Ninja goes by dates, and would miss a file that has been put back as it was.
    for stale in (folder / "CMakeFiles" / "pipelines.dir").rglob(f"{source.name}.o*"):
        stale.unlink()
    output_of([NINJA, "--quiet", "-C", folder], source)

    listing = output_of([NINJA, "-C", folder, "-t", "deps"], source)
    used = {folder / line.strip() for line in listing.splitlines() if line.startswith(" ")}
    return folder / "pipelines.bin", sorted({source, *used})
