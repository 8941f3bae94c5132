"""The part of nanobind that depends on the release of Python. In the wheel, this is `tc_rewrite._nanobind`."""

import importlib

try:
    fill = importlib.import_module("._nb_backend_v1", __name__).fill
except ModuleNotFoundError:  # This Python is newer than the wheel.
    fill = importlib.import_module("nanobind_backend").fill
