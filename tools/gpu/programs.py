"""The programs that the checks run: built beforehand, or as the checks go on."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

from checks import ROOT, all_programs
from verdicts import Process, Unavailable

BUILD_FOLDER = ROOT / "build/gpu"
PROGRAMS = BUILD_FOLDER / "programs"  # Links that programs.cmake makes, or what was in the kit.
ARCHIVE = "programs.tar.gz"


def remove_programs() -> None:
    """Or a program that no longer compiles would be run as it last was."""
    PROGRAMS.mkdir(parents=True, exist_ok=True)
    for stale in PROGRAMS.iterdir():
        stale.unlink()


def build_command(prefix: Path, wanted: list[str]) -> list[str]:
    """Ninja compiles a program's files without waiting for its libraries, and with -k 0 goes on past any failure."""
    configure = ["cmake", "-S", str(ROOT), "-B", str(BUILD_FOLDER), "-G", "Ninja", "-DPLEAT_GPU_ONLY=ON"]
    configure += [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_FLAGS=-O1", "-DCMAKE_CUDA_FLAGS=-lineinfo"]
    configure += [f"-DCMAKE_PROJECT_INCLUDE={ROOT}/tools/gpu/programs.cmake"]
    configure += [f"-DPLEAT_GPU_PROGRAMS={';'.join(all_programs())}"]
    jobs = str(len(os.sched_getaffinity(0)))  # Ninja would start two more, and nvcc needs much memory.

    def build(names: list[str]) -> str:
        targets = [f"ready_{name}" for name in names]
        return shlex.join(["cmake", "--build", str(BUILD_FOLDER), "-j", jobs, "--target", *targets, "--", "-k", "0"])

    # Ninja chooses its own order, so the first program is asked for by itself.
    return ["sh", "-c", f"{shlex.join(configure)} && {{ {build(wanted[:1])}; {build(wanted[1:])}; }}"]


class Prebuilt:
    def __init__(self, archive: Path) -> None:
        self.folder = PROGRAMS
        remove_programs()
        subprocess.run(["tar", "-xzf", str(archive), "-C", str(self.folder)], check=True)

    def is_built(self, name: str) -> bool:
        if not (self.folder / name).exists():
            raise Unavailable("the kit lacks it")
        return True

    def stop(self) -> None:
        pass


class Building:
    def __init__(self, prefix: Path, wanted: list[str], log: Path) -> None:
        self.folder = PROGRAMS
        remove_programs()
        with log.open("wb") as output:
            self._build = Process(build_command(prefix, wanted), output, output)

    def is_built(self, name: str) -> bool:
        has_ended = self._build.status() is not None  # Asked first, or a program that came last could be missed.
        if (self.folder / name).exists():
            return True
        if has_ended:
            raise Unavailable("it did not build: see build.txt")
        return False

    def stop(self) -> None:
        self._build.stop(signal.SIGTERM)  # Ninja passes this on to the compilers, which are in groups of their own.
