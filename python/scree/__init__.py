"""Compiles formulas to OpenCL kernels, to find minima, roots and fits, and to train networks."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from ._devices import DeviceInfo, devices
from ._errors import Error, InputError, ScreeWarning, Stopped, SystemFailure
from ._jobs import Epoch, Progress
from ._library import lib as _lib
from ._problem import Problem

__version__: str = _lib.scree_version().decode()

__all__ = [
    "DeviceInfo",
    "Epoch",
    "Error",
    "InputError",
    "Problem",
    "Progress",
    "ScreeWarning",
    "Stopped",
    "SystemFailure",
    "devices",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> ModuleType:
        """PyTorch is imported only for those who ask for scree.torch."""
        if name == "torch":
            return importlib.import_module("scree.torch")
        raise AttributeError(f"module 'scree' has no attribute '{name}'")
