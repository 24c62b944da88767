"""Makes Python functions of a library of pipelines.

Each module that CMake builds has a copy of this package, so that it does not need pleat. It imports nothing from pleat.
"""
