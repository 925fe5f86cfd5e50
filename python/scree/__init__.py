"""Compiles formulas to OpenCL kernels, to find minima, roots and fits, and to train networks."""

import importlib
from dataclasses import is_dataclass
from types import ModuleType
from typing import TYPE_CHECKING

from ._decoding import DecodedSequence, decode
from ._devices import DeviceInfo, devices
from ._errors import Error, InputError, ScreeWarning, Stopped, SystemFailure
from ._function import Function, compile
from ._jobs import Epoch, Progress
from ._library import lib as _lib
from ._model import Model
from ._problem import Problem
from ._results import BatchResult, FitResult, MinimizeResult, Solution, SolveResult
from ._search import fit, minimize, solve
from ._tensors import Listing, TensorInfo, inspect, read_tensor, write_tensor
from ._training import Curvature, TrainResult

__version__: str = _lib.scree_version().decode()

__all__ = [
    "BatchResult",
    "Curvature",
    "DecodedSequence",
    "DeviceInfo",
    "Epoch",
    "Error",
    "FitResult",
    "Function",
    "InputError",
    "Listing",
    "MinimizeResult",
    "Model",
    "Problem",
    "Progress",
    "ScreeWarning",
    "Solution",
    "SolveResult",
    "Stopped",
    "SystemFailure",
    "TensorInfo",
    "TrainResult",
    "compile",
    "decode",
    "devices",
    "fit",
    "inspect",
    "minimize",
    "read_tensor",
    "solve",
    "write_tensor",
]

# Pickles and tracebacks then hold the public name, and the private modules stay free to change.
for _public in map(globals().__getitem__, __all__):
    if isinstance(_public, type) and (is_dataclass(_public) or issubclass(_public, Exception)):
        _public.__module__ = __name__

if TYPE_CHECKING:
    from . import torch as torch
else:

    def __getattr__(name: str) -> ModuleType:
        """PyTorch is imported only for those who ask for scree.torch."""
        if name == "torch":
            return importlib.import_module("scree.torch")
        raise AttributeError(f"module 'scree' has no attribute '{name}'")
