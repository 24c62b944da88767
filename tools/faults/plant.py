"""Plants each fault of faults.toml in a copy of the headers, and runs the tests that should catch it.

Usage: python3 tools/faults/plant.py <build folder> [<fault>...]

The folder must hold the built tests, made with Makefiles and -DCMAKE_EXPORT_COMPILE_COMMANDS=ON. Only the source that
a test names is compiled again, at -O0. It is linked first, so its copies of inline functions are the ones that run.
"""

import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADERS = HERE.parents[1] / "include"
SECONDS_UNTIL_HUNG = 900


@dataclass(frozen=True)
class Test:
    source: str  # The end of its path.
    program: str  # Under the build's tests/.
    cases: str = "*"


@dataclass(frozen=True)
class Fault:
    name: str
    file: str
    old: str
    new: str
    tests: list[str]

    def planted_text(self) -> str:
        text = (HEADERS / "pleat" / self.file).read_text()
        if text.count(self.old) != 1:
            sys.exit(
                f"{self.name}: {self.file} has its line {text.count(self.old)} times; bring faults.toml up to date"
            )
        return text.replace(self.old, self.new)


def passes(program: Path, cases: str) -> bool:
    settings = {**os.environ, "PLEAT_FUZZ_SHRINKS": "0"}
    try:
        result = subprocess.run(
            [program, "--abort", cases], env=settings, capture_output=True, timeout=SECONDS_UNTIL_HUNG, check=False
        )
    except subprocess.TimeoutExpired:
        return False
    return result.returncode == 0


@functools.cache
def require_pass_without_fault(build: Path, test: Test) -> None:
    if not passes(build / "tests" / test.program, test.cases):
        sys.exit(f"{test.program} fails with no fault planted")


def compile_against(build: Path, source: str, headers: Path, output: Path) -> str:
    """Returns the name of the object that `output` stands in for."""
    entries = json.loads((build / "compile_commands.json").read_text())
    entry = next(each for each in entries if each["file"].endswith(source))
    compiler, *words = shlex.split(entry["command"])
    place = words.index("-o") + 1
    original = words[place]
    words[place] = str(output)
    # Without the library, the file compiles its own driver, with any fault that is planted there.
    flags = ["-O0", "-w", "-UPLEAT_HAS_LIBRARY"]
    subprocess.run([compiler, f"-I{headers}", *words, *flags], cwd=entry["directory"], check=True)
    return original


def link(program: Path, planted: Path, original: str, output: Path) -> None:
    command = (program.parent / "CMakeFiles" / f"{program.name}.dir" / "link.txt").read_text()
    linker, *words = (word for word in shlex.split(command) if word != original)
    words[words.index("-o") + 1] = str(output)
    subprocess.run([linker, str(planted), *words], cwd=program.parent, check=True)


def test_that_catches(fault: Fault, tests: dict[str, Test], build: Path) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        shutil.copytree(HEADERS, work / "include")
        (work / "include" / "pleat" / fault.file).write_text(fault.planted_text())
        originals: dict[str, str] = {}
        for name in fault.tests:
            test = tests[name]
            require_pass_without_fault(build, test)
            planted = work / f"{Path(test.source).stem}.o"
            if test.source not in originals:
                originals[test.source] = compile_against(build, test.source, work / "include", planted)
            link(build / "tests" / test.program, planted, originals[test.source], work / "test")
            if not passes(work / "test", test.cases):
                return name
    return None


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    data = tomllib.loads((HERE / "faults.toml").read_text())
    tests = {name: Test(**fields) for name, fields in data["tests"].items()}
    faults = {name: Fault(name, **fields) for name, fields in data["faults"].items()}
    if unknown := set(sys.argv[2:]) - set(faults):
        sys.exit(f"faults.toml has no {', '.join(sorted(unknown))}")
    chosen = [faults[name] for name in sys.argv[2:] or faults]
    for fault in chosen:
        fault.planted_text()

    caught = 0
    for fault in chosen:
        test = test_that_catches(fault, tests, build)
        caught += test is not None
        print(f"{fault.name}: {f'caught by {test}' if test else 'MISSED'}", flush=True)
    print(f"{caught} of {len(chosen)} caught")
    sys.exit(caught != len(chosen))


if __name__ == "__main__":
    main()
