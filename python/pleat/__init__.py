"""Array pipelines that are written in C++, as functions for NumPy, PyTorch and JAX."""

from ._build import BuildError, cmake_prefix
from ._load import load

__all__ = ["BuildError", "cmake_prefix", "load"]
