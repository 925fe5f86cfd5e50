"""What a training run did, and products with a model's Gauss-Newton matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import Stopped
from ._handles import Handle, create, each, text
from ._jobs import Callback, Epoch, Guard, Job, read_epoch, run
from ._keywords import with_keywords
from ._library import TRAINING_ENDS, lib
from ._results import show_fields
from ._tensors import to_array, wrap


@dataclass(frozen=True, repr=False)
class TrainResult:
    """`status` is finished, interrupted or diverged. The model has had `kept_steps` of the
    `steps`."""

    success: bool
    status: str
    message: str
    epochs: list[Epoch]
    steps: int
    kept_steps: int
    math: str
    device: str

    @property
    def loss(self) -> float:
        """That of the last whole epoch, or NaN."""
        return self.epochs[-1].loss if self.epochs else np.nan

    def __repr__(self) -> str:
        return show_fields(self, ("message", "success", "status", "loss", "epochs", "steps"))


def read_training(training: Handle, device: Handle) -> TrainResult:
    summary = lib.scree_training_describe(training)[0]
    status = TRAINING_ENDS[summary.end]
    verdict = f"{status}: {text(summary.cause)}" if summary.cause else status
    return TrainResult(
        success=status == "finished",
        status=status,
        message=with_keywords(f"{verdict}\n{text(summary.notes)}".rstrip()),
        epochs=[read_epoch(pointer[0]) for pointer in each(lib.scree_training_epoch, training)],
        steps=summary.steps,
        kept_steps=summary.kept_steps,
        math=text(summary.math),
        device=text(lib.scree_device_name(device)),
    )


class Curvature:
    """What `Model.curvature` gives: G, the Gauss-Newton matrix of the mean loss.

    A direction is a vector of the model's weights: each array in turn, flattened. With `shape`,
    `dtype` and `matvec`, SciPy takes this as a linear operator.
    """

    def __init__(self, handle: Handle, guards: Sequence[Guard], size: int, is_f64: bool) -> None:
        self._handle = handle
        self._guards = guards
        self.shape = (size, size)
        self.dtype = np.dtype(np.float64 if is_f64 else np.float32)

    def matvec(self, direction: ArrayLike, *, callback: Callback | None = None) -> NDArray[Any]:
        """G times the direction, which may be a column."""

        def work(job: Job) -> Handle:
            tensor = wrap("the direction", np.asanyarray(direction).reshape(flat))
            return create(
                "tensor", lib.scree_curvature_multiply, self._handle, tensor, job.options()
            )

        shape = np.shape(direction)
        flat = shape[:1] if shape[1:] == (1,) else shape
        product = run(work, self._guards, callback)
        if not product:
            raise Stopped("the callback stopped the product")
        return to_array(product).reshape(shape)

    def __matmul__(self, direction: ArrayLike) -> NDArray[Any]:
        return self.matvec(direction)
