"""pleat.load. Each test of one source file starts from the library that the last one left."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest

import pleat

SOURCE = """
#include <pleat/python.hpp>
#include "factor.hpp"
using namespace pleat;

constexpr void scale(graph& g) {
  axis x{g};
  input<int, 1> in{g, "in"};
  stage<int, 1> out{g};
  out(x) = factor * in(x);
  g.output(out);
}

PLEAT_MODULE(scaling, m) { m.def<scale>("scale"); }
"""

ONE = np.ones(1, np.int32)


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    made = tmp_path_factory.mktemp("a folder with spaces and é")
    compiler = made / "compiler"
    compiler.write_text(f'#!/bin/sh\necho "$@" >> "{made}/log"\nexec c++ "$@"\n')
    compiler.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLEAT_CACHE_DIR", str(made / "cache"))
        patch.setenv("CXX", str(compiler))
        yield made


@pytest.fixture
def source(folder: Path) -> Path:
    (folder / "log").write_text("")
    (folder / "factor.hpp").write_text("constexpr int factor = 2;")
    (folder / "scale.cpp").write_text(SOURCE)
    return folder / "scale.cpp"


def compilations(source: Path) -> int:
    return sum(line.endswith(source.name) for line in (source.parent / "log").read_text().splitlines())


def test_processes_that_load_at_once_build_once(source: Path) -> None:
    program = f"import numpy, pleat; print(pleat.load({str(source)!r}).scale(numpy.ones(1, 'i')))"
    processes = [subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) for _ in range(3)]
    assert [each.communicate()[0] for each in processes] == [b"[2]\n"] * 3
    assert pleat.load(source) is pleat.load(os.path.relpath(source))
    assert compilations(source) == 1


def test_an_edit_gives_a_new_module_even_if_its_date_is_old(source: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    before = pleat.load(source)
    header = source.parent / "factor.hpp"
    header.write_text("constexpr int factor = 3;")
    os.utime(header, (0, 0))
    after = pleat.load(source)
    assert (before.scale(ONE), after.scale(ONE)) == (2, 3)
    monkeypatch.delenv("CXX")  # PyTorch would keep it.
    assert before.scale.torch_operator() != after.scale.torch_operator()


def test_a_damaged_library_is_built_again(source: Path) -> None:
    library = Path(pleat.load(source).__file__)
    library.unlink()  # This process has it mapped.
    library.write_bytes(b"cut short")
    program = f"import numpy, pleat; print(pleat.load({str(source)!r}).scale(numpy.ones(1, 'i')))"
    assert subprocess.check_output([sys.executable, "-c", program]) == b"[2]\n"


MIXED = """
struct cell { BOOST_HANA_DEFINE_STRUCT(cell, (float, mass), (int, kind)); };
constexpr void masses(graph& g) {
  axis x{g};
  input<cell, 1> cells{g, "cells"};
  stage<float, 1> out{g};
  out(x) = cells(x).get<0>();
  g.output(out);
}
void add_others(python_module& m) {
  m.def<masses>("masses");
  m.def<scale, "inn">("misspelt");
}
"""


def test_what_does_not_compile_raises_the_compilers_message(source: Path) -> None:
    source.write_text("#include <boost/hana/define_struct.hpp>\n" + SOURCE + MIXED)
    with pytest.raises(pleat.BuildError) as raised:
        pleat.load(source)
    assert "`cells` is a struct whose numbers differ in type" in str(raised.value)
    assert "the gradient in `inn` is asked for, but no input or param has that name" in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("int no_module;", "defines no module; add PLEAT_MODULE"),
        (SOURCE.replace('("scale");', '("scale"); m.def<scale>("scale");'), "has two functions named scale"),
        (SOURCE.replace('("scale")', '("a b")'), "cannot have a function named 'a b'"),
        (SOURCE.replace('("scale")', '("f", "", {.origins = {{"in", {1, 2}}}})'), "no input or output of rank 2"),
    ],
)
def test_a_module_that_python_cannot_have_is_refused(source: Path, text: str, message: str) -> None:
    source.write_text(text)
    with pytest.raises(ImportError, match=message):
        pleat.load(source)


def test_a_missing_file_is_refused_before_anything_is_written(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PLEAT_CACHE_DIR", str(tmp_path / "cache"))
    with pytest.raises(FileNotFoundError, match="missing.cpp"):
        pleat.load(tmp_path / "missing.cpp")
    assert not list(tmp_path.iterdir())
