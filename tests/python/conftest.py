"""The tests run against an installed pleat: see ./run."""

from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import pleat

DEFINITIONS = Path(__file__).parent / "definitions"


@pytest.fixture(scope="session")
def filters() -> ModuleType:
    return pleat.load(DEFINITIONS / "filters.cpp", flags=["-Wall", "-Wextra", "-Werror"])


@pytest.fixture(scope="session")
def simulations() -> ModuleType:
    return pleat.load(DEFINITIONS / "simulations.cpp")


@pytest.fixture
def random() -> np.random.Generator:
    return np.random.default_rng(1)
