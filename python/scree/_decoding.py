"""The best paths of k-mers through sequences of events."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import view
from ._devices import Choice, lease
from ._errors import InputError, Stopped, warn_of_diagnostics
from ._handles import Handle, create, each, make_options, text
from ._jobs import Callback, Job, run
from ._library import lib
from ._problem import Precision
from ._tensors import Tensor, pointers, to_tensors

Tensors: TypeAlias = Tensor | Sequence[Tensor]


@dataclass(frozen=True, eq=False)
class DecodedSequence:
    """`input` is the index of the array that it came from. `path` has a state for each event that
    was `kept`."""

    input: int
    score: float
    bases: str
    path: NDArray[np.uint32]
    kept: NDArray[np.bool_]


def decode_on(
    device: Handle,
    predictor: Handle | None,
    job: Job,
    inputs: Tensors,
    transitions: Any,
    **rules: object,
) -> Handle:
    """With a predictor, the inputs are the network's."""
    is_auto = isinstance(transitions, str) and transitions == "auto"
    options = make_options(transitions="auto" if is_auto else None, **rules)
    tensors = to_tensors(job, "x" if predictor else "posteriors", inputs)
    weights = (
        None if is_auto or transitions is None else to_tensors(job, "transitions", transitions)
    )
    if weights is not None and len(weights) != len(tensors):
        raise InputError(f"there are {len(tensors)} inputs, but transitions for {len(weights)}")
    decoder = create("decoder", lib.scree_decoder_create, device, options, borrows=(device,))
    rest = (pointers(tensors), pointers(weights) if weights else None, len(tensors), job.options())
    if predictor:
        decoding = create("decoding", lib.scree_decode_outputs, decoder, predictor, *rest)
    else:
        decoding = create("decoding", lib.scree_decode, decoder, *rest)
    if lib.scree_decoding_describe(decoding)[0].is_interrupted:
        raise Stopped("the callback stopped the decoding")
    return decoding


def read_decoding(decoding: Handle) -> list[DecodedSequence]:
    def array(pointer: Any, dtype: type, count: int) -> NDArray[Any]:
        return view(ctypes.cast(pointer, ctypes.c_void_p).value, dtype, (count,), decoding)

    warn_of_diagnostics(text(lib.scree_decoding_describe(decoding)[0].warnings))
    return [
        DecodedSequence(
            input=found.input,
            score=found.score,
            bases=text(found.bases),
            path=array(found.path, np.uint32, found.path_length),
            kept=array(found.kept, np.bool_, found.event_count),
        )
        for found in (pointer[0] for pointer in each(lib.scree_decoding_sequence, decoding))
    ]


def decode(
    posteriors: Tensors,
    *,
    transitions: Tensors | None = None,
    drop_junk: bool | None = None,
    log: bool | None = None,
    slip: float | None = None,
    precision: Precision | None = None,
    device: Choice = None,
    callback: Callback | None = None,
) -> list[DecodedSequence]:
    """Decodes an array of [events, states] or [sequences, events, states], or a list of such.

    `transitions` is "auto", or has an array for each input. The options are the flags of
    `scree decode`.
    """
    rules = {"drop_junk": drop_junk, "log": log, "slip": slip, "precision": precision}

    def work(job: Job) -> Handle:
        with lease(device) as opened:
            return decode_on(opened, None, job, posteriors, transitions, **rules)

    return read_decoding(run(work, callback=callback))
