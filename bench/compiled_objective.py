"""An objective and its exact gradient as machine code, for SciPy to call.

The code is scree's f64 OpenCL C, built by the C compiler. The bounds come from the shared
reference reader, which also checks the values.
"""

import ctypes
import importlib.util
import math
from pathlib import Path
from typing import Any

import numpy as np
from harness import Bench, BenchError, run
from numpy.typing import NDArray

Vector = NDArray[np.float64]

COMPILER = "cc"
FLAGS = ("-O3", "-march=native", "-fno-math-errno", "-w", "-shared", "-fPIC", "-Wl,-Bsymbolic")
CHECKED_POINTS = 8
CHECKED_TOLERANCE = 1e-7

OPENCL_AS_C = """
#define _GNU_SOURCE
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#define kernel static
#define global
#define constant static const
#define uint unsigned
#define get_global_id(axis) 0
#define sincos(angle, cosine) (*(cosine) = cos(angle), sin(angle))
"""

# The point is passed in a static array, since ctypes takes longer to convert an argument than
# NumPy does to copy one.
ENTRY_POINTS = """
double point[VARIABLES], slope[VARIABLES], least, undefined;

static double record(double value)
{
    if (!isfinite(value))
        return undefined;
    if (value < least)
        least = value;
    return value;
}

double value_at_point(void)
{
    return record(SIGN * formula_value(point, 0));
}

void slope_at_point(void)
{
    bool defined = isfinite(formula_gradient(point, 0, slope));
    for (int i = 0; i < VARIABLES; i++)
        slope[i] = defined && isfinite(slope[i]) ? SIGN * slope[i] : 0;
}
"""


def reference_path(bench: Bench) -> Path:
    return bench.shared / "reference" / "exprref.py"


def read_reference(bench: Bench, path: Path) -> Any:
    spec = importlib.util.spec_from_file_location("exprref", reference_path(bench))
    assert spec and spec.loader
    reader = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(reader)
    try:
        return reader.load(path)
    except ValueError as error:
        raise BenchError(f"the reference cannot read {path}: {error}") from error


def build_library(bench: Bench, path: Path, variables: int, sign: int) -> ctypes.PyDLL:
    formula = run([bench.program, "compile", path, "--precision", "f64", "--name", "formula"])
    source = bench.scratch / f"{path.parent.parent.name}-{path.stem}.c"
    source.write_text(OPENCL_AS_C + formula + ENTRY_POINTS)
    library = source.with_suffix(".so")
    macros = (f"-DVARIABLES={variables}", f"-DSIGN={sign}")
    run([COMPILER, *FLAGS, *macros, source, "-o", library, "-lm"])
    return ctypes.PyDLL(str(library))  # unlike CDLL, it does not release the interpreter's lock


class CompiledObjective:
    """Always to be minimised: `sign` is -1 where the file maximises."""

    def __init__(self, bench: Bench, path: Path) -> None:
        reference = read_reference(bench, path)
        self.lower: Vector = np.array(reference.lower)
        self.upper: Vector = np.array(reference.upper)
        self.guess: Vector | None = None if None in reference.guess else np.array(reference.guess)
        self.sign = -1 if reference.goal == "maximize" else 1

        library = build_library(bench, path, len(self.lower), self.sign)
        array = ctypes.c_double * len(self.lower)
        self._point = np.ctypeslib.as_array(array.in_dll(library, "point"))
        self._slope: Vector = np.ctypeslib.as_array(array.in_dll(library, "slope"))
        self._least = ctypes.c_double.in_dll(library, "least")
        self._undefined = ctypes.c_double.in_dll(library, "undefined")
        self._value_at_point = library.value_at_point
        self._value_at_point.restype = ctypes.c_double
        self._slope_at_point = library.slope_at_point
        self._slope_at_point.restype = None
        if self.bounded:
            self.check_against(reference, path)

    @property
    def bounded(self) -> bool:
        return bool(np.isfinite(self.upper - self.lower).all())

    @property
    def least(self) -> float:
        """The least value given since the reset, so that a run cut short keeps its result."""
        return self._least.value

    def reset(self, undefined: float) -> None:
        """`undefined` will stand for each value that is not finite, with a gradient of 0."""
        self._least.value = math.inf
        self._undefined.value = undefined

    def value(self, x: Vector) -> float:
        self._point[...] = x
        value: float = self._value_at_point()
        return value

    def gradient(self, x: Vector) -> Vector:
        self._point[...] = x
        self._slope_at_point()
        return self._slope.copy()

    def check_against(self, reference: Any, path: Path) -> None:
        shape = (CHECKED_POINTS, len(self.lower))
        points = np.random.default_rng(0).uniform(self.lower, self.upper, shape)
        wanted = self.sign * reference.objective()(points.T)
        wanted[~np.isfinite(wanted)] = math.inf
        self.reset(math.inf)
        found = [self.value(point) for point in points]
        if not np.allclose(found, wanted, CHECKED_TOLERANCE, CHECKED_TOLERANCE):
            raise BenchError(f"the compiled {path.name} differs from the reference")
