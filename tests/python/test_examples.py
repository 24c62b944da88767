"""The programs that make the manual's pictures."""

import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pleat

ROOT = Path(__file__).parents[2]


def blocks_of(page: str, language: str) -> list[str]:
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def distance(made: Path) -> float:
    """From the manual's picture of that name, in grey levels."""
    own, shown = (np.array(Image.open(path), float) for path in (made, ROOT / "docs" / "figures" / made.name))
    return float(np.abs(own - shown).mean())


def test_the_readme_makes_its_picture(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "data" / "astronaut.png", tmp_path)
    Path("blur.cpp").write_text(blocks_of("README.md", "cpp")[0])
    names: dict = {}
    exec(blocks_of("README.md", "python")[0], names)
    assert (names["guess"] - names["face"]).norm() < (names["seen"] - names["face"]).norm() / 2
    assert distance(tmp_path / "deblurred.png") < 0.5


def test_the_manuals_settings(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    first, second = blocks_of("docs/python.md", "cpp")
    definition = first[: first.index("PLEAT_MODULE")]
    Path("include").mkdir()
    Path("include/blur.hpp").write_text(definition + second)
    Path("inner.cpp").write_text("#include <blur.hpp>\nPLEAT_MODULE(inner, m) { ADD(m); }")
    inner = pleat.load("inner.cpp", include_dirs=["include"], flags=["-DADD=add_filters"])
    assert inner.inner_blur(np.array([[0, 4, 8]], "f"), 1, shape=(1, 2)).tolist() == [[4, 7]]


def test_a_network_learns_through_a_bilateral_grid(tmp_path: Path) -> None:
    runpy.run_path(str(ROOT / "examples" / "python" / "learn_retouching.py"))["main"](str(tmp_path / "retouched.png"))
    assert distance(tmp_path / "retouched.png") < 3
