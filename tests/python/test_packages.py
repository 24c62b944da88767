"""pleat's own wheel, and a user's, in new virtual environments outside the checkout."""

import os
import platform
import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command: str | Path, folder: Path, **environment: str) -> str:
    hidden = ("CMAKE_PREFIX_PATH", "PYTHONPATH")
    plain = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run(command, cwd=folder, env=plain | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def new_python(folder: Path, *packages: str | Path) -> Path:
    venv.create(folder / "venv")
    python = folder / "venv" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", *packages, folder=folder)
    return python


@pytest.fixture(scope="module")
def wheels(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """pleat's, from the last commit."""
    folder = tmp_path_factory.mktemp("wheels")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-cache-dir", f"git+{ROOT.as_uri()}", folder=folder)
    return folder


def test_the_manuals_first_program_follows_one_pip_install(wheels: Path, tmp_path: Path) -> None:
    page = (ROOT / "docs" / "python.md").read_text()
    definition, program = (re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)[0] for language in ("cpp", "python"))
    assert len(program.splitlines()) <= 10
    (tmp_path / "filters.cpp").write_text(definition)
    python = new_python(tmp_path, f"{next(wheels.glob('pleat-*.whl'))}[torch]")
    printed = run(python, "-c", program, folder=tmp_path, PLEAT_CACHE_DIR=str(tmp_path / "cache"))
    assert printed == "tensor(2.) tensor(3072.)\n"


@pytest.fixture(scope="module")
def users_python(wheels: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("user")
    constraints = folder / "constraints.txt"
    constraints.write_text(f"pleat @ {next(wheels.glob('pleat-*.whl')).as_uri()}")
    project = Path(__file__).parent / "wheel"
    pip = (sys.executable, "-m", "pip")
    run(*pip, "wheel", "--no-deps", "--build-constraint", constraints, project, folder=folder)
    return new_python(folder, next(folder.glob("lanes-*.whl")))


PROGRAM = """
import importlib.util, lanes, numpy
assert importlib.util.find_spec("pleat") is None
print(*(int(each(numpy.ones(40, "f"))[-1]) for each in (lanes.times_lanes, lanes.plus_offset)))
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="other processors have one build")
@pytest.mark.parametrize(("processor", "lanes"), [("Nehalem", 4), ("Haswell,check=off", 8)])
def test_a_users_wheel_picks_its_instruction_set(users_python: Path, processor: str, lanes: int) -> None:
    emulated = ("/usr/bin/qemu-x86_64", "-cpu", processor, users_python)
    assert run(*emulated, "-c", PROGRAM, folder=users_python.parent, PATH="") == f"{lanes} 101\n"


def test_a_users_wheel_needs_neither_pleat_nor_a_compiler(users_python: Path) -> None:
    lanes, offset = run(users_python, "-c", PROGRAM, folder=users_python.parent, PATH="").split()
    assert offset == "101"
    assert (lanes == "16") == ("avx512bw" in Path("/proc/cpuinfo").read_text())


def test_a_users_wheel_has_stubs(users_python: Path, tmp_path: Path) -> None:
    (tmp_path / "caller.py").write_text("import lanes, numpy\nreveal_type(lanes.plus_offset(in_=numpy.ones(3)))\n")
    checked = run(sys.executable, "-m", "mypy", "--python-executable", users_python, "caller.py", folder=tmp_path)
    assert 'Revealed type is "numpy.ndarray' in checked
