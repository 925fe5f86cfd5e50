"""Finds libscree, and declares the parts of include/scree that the package calls."""

import ctypes
import os
import sys
from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint,
    c_uint32,
    c_uint64,
    c_void_p,
)
from pathlib import Path
from typing import Any

Doubles = POINTER(c_double)
Sizes = POINTER(c_size_t)

# The members of each enum, in order, without their prefix.
STATUSES = ("ok", "bad_input", "system_failure")
GOALS = ("none", "minimize", "maximize", "solve", "fit", "element_loss", "row_loss")
TRAINING_ENDS = ("finished", "interrupted", "diverged")
TYPES = ("f16", "bf16", "f32", "f64", "bool", "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64")


# Only the library makes these, so each may stop short of the last members.


class Epoch(Structure):
    _fields_ = (
        ("number", c_size_t),
        ("loss", c_double),
        ("seconds", c_double),
        ("is_validated", c_bool),
        ("val_loss", c_double),
        ("val_accuracy", c_double),
    )


class Progress(Structure):
    _fields_ = (
        ("fraction", c_double),
        ("starts", c_uint64),
        ("seconds", c_double),
        ("steps", c_uint64),
        ("rows", c_uint64),
        ("epoch", POINTER(Epoch)),
        ("warnings", c_char_p),
    )


class DeviceInfo(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("vendor", c_char_p),
        ("platform", c_char_p),
        ("driver", c_char_p),
        ("kind", c_char_p),
        ("memory_bytes", c_uint64),
        ("compute_units", c_uint),
        ("has_f64", c_bool),
        ("is_default", c_bool),
    )


class Column(Structure):
    _fields_ = (("name", c_char_p), ("header", c_char_p), ("number", c_size_t), ("is_used", c_bool))


class Summary(Structure):
    _fields_ = (
        ("outcome", c_int),
        ("starts", c_uint64),
        ("converged", c_uint64),
        ("diverged", c_uint64),
        ("undefined", c_uint64),
        ("evaluations", c_uint64),
        ("compile_seconds", c_double),
        ("search_seconds", c_double),
        ("solution_count", c_size_t),
        ("more_solutions", c_bool),
        ("dimension", c_uint),
        ("chance_of_new", c_double),
        ("rows", c_uint64),
        ("rows_left_out", c_uint64),
        ("sets", c_size_t),
        ("sets_converged", c_size_t),
    )


class Solution(Structure):
    _fields_ = (
        ("x", Doubles),
        ("value", c_double),
        ("residual", c_double),
        ("gradient_norm", c_double),
        ("hits", c_uint64),
        ("converged", c_bool),
        ("violation", c_double),
        ("standard_errors", Doubles),
        ("covariance", Doubles),
        ("degrees_of_freedom", c_double),
    )


class TensorInfo(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int),
        ("element_bytes", c_size_t),
        ("count", c_size_t),
        ("rank", c_size_t),
        ("shape", Sizes),
    )


class ModelInfo(Structure):
    _fields_ = (("warnings", c_char_p), ("weight_count", c_size_t), ("is_untrained", c_bool))


class PredictorInfo(Structure):
    _fields_ = (("math", c_char_p), ("notes", c_char_p), ("warnings", c_char_p))


class TrainingSummary(Structure):
    _fields_ = (
        ("end", c_int),
        ("epoch_count", c_size_t),
        ("steps", c_uint64),
        ("kept_steps", c_uint64),
        ("math", c_char_p),
        ("cause", c_char_p),
        ("notes", c_char_p),
        ("warnings", c_char_p),
    )


class DecodedSequence(Structure):
    _fields_ = (
        ("input", c_size_t),
        ("event_count", c_size_t),
        ("kept", POINTER(c_bool)),
        ("path_length", c_size_t),
        ("path", POINTER(c_uint32)),
        ("score", c_double),
        ("bases", c_char_p),
    )


class DecodingSummary(Structure):
    _fields_ = (("sequence_count", c_size_t), ("is_interrupted", c_bool), ("warnings", c_char_p))


ProgressCallback = ctypes.CFUNCTYPE(c_bool, c_void_p, POINTER(Progress))

_P = c_void_p  # a handle, an array, or the place of an output
_TEXT = c_char_p
_SIZE = c_size_t

# The arguments of each call that can fail, without the error that comes last.
FALLIBLE: dict[str, tuple[Any, ...]] = {
    "options_create": (_P,),
    "options_set": (_P, _TEXT, _TEXT),
    "options_set_matrix": (_P, _TEXT, _P, _SIZE, _SIZE),
    "device_list_create": (_P,),
    "device_open": (_P, _TEXT),
    "problem_parse": (_P, _TEXT, _TEXT, _SIZE, _P),
    "problem_read": (_P, _TEXT, _P),
    "problem_set_variables": (_P, _P, _P, _P),
    "problem_set_param": (_P, _TEXT, c_double),
    "problem_read_data": (_P, _TEXT, _TEXT, _P),
    "problem_set_data": (_P, _TEXT, _P, _SIZE, _SIZE),
    "problem_set_groups": (_P, _P, _P, _SIZE),
    "diff": (_P, _P, _P),
    "compile": (_P, _P, _P),
    "points_read": (_P, _P, _TEXT, _P),
    "evaluator_create": (_P, _P, _P, _P),
    "evaluator_run": (_P, _P, _P, _P, _P, _SIZE, _P),
    "minimize": (_P, _P, _P, _P),
    "solve": (_P, _P, _P, _P),
    "fit": (_P, _P, _P, _P),
    "tensor_wrap": (_P, c_int, _SIZE, _P, _P),
    "tensor_read": (_P, _TEXT, _TEXT, _P),
    "tensor_convert": (_P, _P, c_int),
    "tensor_write": (_P, _TEXT, _P),
    "listing_read": (_P, _TEXT, _P),
    "model_parse": (_P, _TEXT, _TEXT, _SIZE, _P),
    "model_read": (_P, _TEXT, _P),
    "model_read_weights": (_P, _TEXT, _P),
    "model_write": (_P, _TEXT, _P),
    "model_get_weight": (_P, _P, _TEXT),
    "model_set_weight": (_P, _TEXT, _P),
    "predictor_create": (_P, _P, _P, _P),
    "predict_each": (_P, _P, _P, _P, _SIZE, _P),
    "train": (_P, _P, _P, _P, _P, _P, _P, _P),
    "curvature_create": (_P, _P, _P, _P, _P, _P),
    "curvature_multiply": (_P, _P, _P, _P),
    "decoder_create": (_P, _P, _P),
    "decode": (_P, _P, _P, _P, _SIZE, _P),
    "decode_outputs": (_P, _P, _P, _P, _P, _SIZE, _P),
}

HANDLES = (
    "error options device_list device problem text points evaluator result tensor listing model "
    "predictor training curvature decoder decoding"
)

# The result, and then the arguments.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    **{name: (c_int, *arguments, _P) for name, arguments in FALLIBLE.items()},
    **{f"{kind}_free": (None, _P) for kind in HANDLES.split()},
    "version": (_TEXT,),
    "error_message": (_TEXT, _P),
    "error_report": (_TEXT, _P),
    "options_set_progress": (None, _P, ProgressCallback, _P),
    "device_list_get": (POINTER(DeviceInfo), _P, _SIZE),
    "device_list_advice": (_TEXT, _P),
    "device_name": (_TEXT, _P),
    "problem_warnings": (_TEXT, _P),
    "problem_variable_name": (_TEXT, _P, _SIZE),
    "problem_lower_bounds": (Doubles, _P),
    "problem_upper_bounds": (Doubles, _P),
    "problem_guesses": (Doubles, _P),
    "problem_param_name": (_TEXT, _P, _SIZE),
    "problem_param_values": (Doubles, _P),
    "problem_goal": (c_int, _P),
    "problem_column": (POINTER(Column), _P, _SIZE),
    "problem_data_notes": (_TEXT, _P),
    "problem_group_name": (_TEXT, _P, _SIZE),
    "points_count": (_SIZE, _P),
    "points_values": (Doubles, _P),
    "result_describe": (POINTER(Summary), _P),
    "result_table": (Doubles, _P),
    "result_best": (POINTER(Solution), _P),
    "result_solution": (POINTER(Solution), _P, _SIZE),
    "result_cause": (_TEXT, _P),
    "result_advice": (_TEXT, _P),
    "outcome_name": (_TEXT, c_int),
    "tensor_describe": (POINTER(TensorInfo), _P),
    "tensor_data": (_P, _P),
    "listing_format": (_TEXT, _P),
    "listing_tensor": (POINTER(TensorInfo), _P, _SIZE),
    "listing_key": (_TEXT, _P, _SIZE),
    "listing_value": (_TEXT, _P, _SIZE),
    "model_describe": (POINTER(ModelInfo), _P),
    "model_weight_info": (POINTER(TensorInfo), _P, _SIZE),
    "predictor_describe": (POINTER(PredictorInfo), _P),
    "training_describe": (POINTER(TrainingSummary), _P),
    "training_epoch": (POINTER(Epoch), _P, _SIZE),
    "decoding_describe": (POINTER(DecodingSummary), _P),
    "decoding_sequence": (POINTER(DecodedSequence), _P, _SIZE),
}


def _find() -> Path:
    if named := os.environ.get("SCREE_LIBRARY"):
        return Path(named).absolute()
    # An editable install gives the package a second folder.
    for folder in sys.modules["scree"].__path__:
        for installed in Path(folder).glob("libscree.so*"):
            return installed
    checkout = Path(__file__).resolve().parents[2]
    built = checkout / "build" / "libscree.so"
    if (checkout / "include" / "scree").is_dir() and built.exists():
        return built
    raise ImportError(
        "scree cannot find libscree: install the package with pip, build the checkout, "
        "or name the library in SCREE_LIBRARY"
    )


def _load(path: Path) -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(path))
        for name, (result, *arguments) in PROTOTYPES.items():
            function = getattr(library, f"scree_{name}")
            function.restype, function.argtypes = result, arguments
    except AttributeError as error:
        raise ImportError(f"{path} is not this version's libscree: {error}") from None
    except OSError as error:
        if "libOpenCL" not in str(error):
            raise ImportError(f"scree cannot load its library: {error}") from None
        raise ImportError(
            f"scree needs the OpenCL loader ({error}). On Debian or Ubuntu, this installs it with "
            "a driver for the CPU: sudo apt-get install ocl-icd-libopencl1 pocl-opencl-icd"
        ) from None
    return library


PATH = _find()
lib = _load(PATH)
