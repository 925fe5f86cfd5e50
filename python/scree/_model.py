"""A network, its loss and its weights."""

import ctypes
import os
from collections.abc import Mapping, MutableMapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import as_numbers
from ._decoding import DecodedSequence, Tensors, decode_on, read_decoding
from ._devices import Choice, SharedDevice, lease, shared
from ._errors import InputError, Stopped, warn_of_diagnostics, warn_of_notes
from ._handles import FilePath, Handle, call, create, each, encode, make_options, text
from ._jobs import Callback, Guard, Job, run
from ._library import lib
from ._named import NamedValues
from ._problem import Precision
from ._source import Defines, Params, Request, plain_text
from ._tensors import Tensor, are_several, pointers, to_array, to_tensor, to_tensors, wrap
from ._training import Curvature, TrainResult, read_training

Math = Literal["f32", "tf32", "bf16"]


class Model:
    """From a network's source, with weights drawn from the seed; or from a model file.

    `weights` replaces them all, from a safetensors file or a mapping such as a state dict.
    """

    def __init__(
        self,
        source: FilePath,
        *,
        weights: FilePath | Mapping[str, ArrayLike] | None = None,
        loss: FilePath | None = None,
        define: Defines | None = None,
        params: Params | None = None,
        seed: int | None = None,
    ) -> None:
        written = plain_text(source, Request("network"), (".expr", ".safetensors"))
        options = make_options(loss=loss, define=define, params=params, seed=seed)
        self._handle = run(lambda _: written.parse("model", options))
        self._guard = Guard("the model")
        self._seed = seed
        self._predictor: tuple[object, Handle] | None = None  # and what it was made with
        infos = each(lib.scree_model_weight_info, self._handle)
        self._names = tuple(text(pointer[0].name) for pointer in infos)
        info = lib.scree_model_describe(self._handle)[0]
        self._weight_count: int = info.weight_count
        warn_of_diagnostics(text(info.warnings))
        if weights is not None:
            self._take_weights(weights)

    @property
    def weights(self) -> MutableMapping[str, NDArray[Any]]:
        """By PyTorch's names. An array is a read-only copy, so assign one to change it."""
        return NamedValues(self._names, self._get_weight, self._set_weight)

    def save(self, path: FilePath) -> None:
        """Writes a model file, which is safetensors."""
        run(lambda _: call(lib.scree_model_write, self._handle, encode(path), None), [self._guard])

    def train(
        self,
        x: Tensor,
        y: Tensor,
        *,
        val_x: Tensor | None = None,
        val_y: Tensor | None = None,
        optimizer: Literal["adam", "momentum", "sgd", "hessian-free"] | None = None,
        lr: float | None = None,
        momentum: float | None = None,
        batch: int | None = None,
        curvature_batch: int | None = None,
        epochs: int | None = None,
        shuffle: bool | None = None,
        pretrain: Literal["none", "rbm"] | None = None,
        rbm_k: int | None = None,
        rbm_lr: float | None = None,
        rbm_steps: int | None = None,
        rbm_batch: int | None = None,
        output: FilePath | None = None,
        resume: bool | None = None,
        seed: int | None = None,
        precision: Precision | None = None,
        math: Math | None = None,
        device: Choice = None,
        callback: Callback | None = None,
    ) -> TrainResult:
        """Goes on from the weights, and leaves the last good ones, even after Ctrl-C.

        The options are the flags of `scree train`. The seed's default is the model's.
        """
        seed = self._seed if seed is None else seed
        return Model._train(**locals())

    def predict(
        self,
        x: Tensors,
        *,
        precision: Precision | None = None,
        math: Math | None = None,
        device: Choice = None,
        callback: Callback | None = None,
    ) -> Any:
        """The last layer's outputs, with dropout off. A list of arrays gives a list."""
        place = shared(device)

        def work(job: Job) -> tuple[list[Handle], str, str]:
            inputs = to_tensors(job, "x", x)
            predictor, notes = self._ready_predictor(place, precision, math)
            outs = (ctypes.c_void_p * len(inputs))()
            rest = (pointers(inputs), None, len(inputs), job.options())
            call(lib.scree_predict_each, outs, predictor, *rest)
            warnings = text(lib.scree_predictor_describe(predictor)[0].warnings)
            return [Handle("tensor", out) for out in outs], notes, warnings

        outputs, notes, warnings = run(work, [self._guard, place], callback)
        if not all(outputs):
            raise Stopped("the callback stopped the prediction")
        warn_of_notes(notes)
        warn_of_diagnostics(warnings)
        arrays = [to_array(output) for output in outputs]
        return arrays if are_several(x) else arrays[0]

    def decode(
        self,
        x: Tensors,
        *,
        transitions: Tensors | None = None,
        drop_junk: bool | None = None,
        log: bool | None = None,
        slip: float | None = None,
        precision: Precision | None = None,
        math: Math | None = None,
        device: Choice = None,
        callback: Callback | None = None,
    ) -> list[DecodedSequence]:
        """As `scree.decode`, of outputs that never leave the device."""
        place = shared(device)
        rules = {"drop_junk": drop_junk, "log": log, "slip": slip, "precision": precision}

        def work(job: Job) -> tuple[Handle, str, str]:
            predictor, notes = self._ready_predictor(place, precision, math)
            decoding = decode_on(place.open(), predictor, job, x, transitions, **rules)
            return decoding, notes, text(lib.scree_predictor_describe(predictor)[0].warnings)

        decoding, notes, warnings = run(work, [self._guard, place], callback)
        warn_of_notes(notes)
        warn_of_diagnostics(warnings)
        return read_decoding(decoding)

    def curvature(
        self,
        x: Tensor,
        y: Tensor,
        *,
        seed: int | None = None,
        precision: Precision | None = None,
        math: Math | None = None,
        device: Choice = None,
    ) -> Curvature:
        """The Gauss-Newton matrix at the present weights. It may read x and y in place."""
        place = shared(device)
        seed = self._seed if seed is None else seed
        options = make_options(seed=seed, precision=precision, math=math)

        def work(job: Job) -> Handle:
            parts = (self._handle, place.open(), to_tensor(job, "x", x), to_tensor(job, "y", y))
            return create("curvature", lib.scree_curvature_create, *parts, options, borrows=parts)

        guards = [self._guard, place]
        return Curvature(run(work, guards), guards, self._weight_count, precision == "f64")

    def __repr__(self) -> str:
        return f"<scree.Model with {self._weight_count} weights>"

    def _train(
        self,
        *,
        x: Tensor,
        y: Tensor,
        val_x: Tensor | None,
        val_y: Tensor | None,
        device: Choice,
        callback: Callback | None,
        **settings: object,
    ) -> TrainResult:
        def work(job: Job) -> tuple[TrainResult, str]:
            options = job.options(**settings)
            given = {"x": x, "y": y, "val_x": val_x, "val_y": val_y}
            data = [
                None if value is None else to_tensor(job, name, value)
                for name, value in given.items()
            ]
            self._predictor = None
            with lease(device) as opened:
                training = create("training", lib.scree_train, self._handle, opened, *data, options)
                warnings = text(lib.scree_training_describe(training)[0].warnings)
                return read_training(training, opened), warnings.removeprefix(job.warned)

        result, warnings = run(work, [self._guard], callback)
        warn_of_diagnostics(warnings)
        return result

    def _ready_predictor(
        self, place: SharedDevice, precision: str | None, math: str | None
    ) -> tuple[Handle, str]:
        """The weights stay on the device until they change. The notes come only once."""
        key = (place, precision, math)
        if self._predictor and self._predictor[0] == key:
            return self._predictor[1], ""
        self._predictor = None
        options = make_options(precision=precision, math=math)
        parts = (self._handle, place.open())
        predictor = create("predictor", lib.scree_predictor_create, *parts, options, borrows=parts)
        self._predictor = key, predictor
        notes = text(lib.scree_predictor_describe(predictor)[0].notes)
        if lib.scree_model_describe(self._handle)[0].is_untrained:
            notes += "the model is untrained: its weights are those that the seed drew\n"
        return predictor, notes

    def _take_weights(self, weights: FilePath | Mapping[str, ArrayLike]) -> None:
        if isinstance(weights, str | os.PathLike):
            run(lambda _: call(lib.scree_model_read_weights, self._handle, encode(weights), None))
            return
        if not isinstance(weights, Mapping):
            raise InputError("weights must be a path, or map names to arrays")
        if missing := [name for name in self._names if name not in weights]:
            raise InputError(f"weights lacks {', '.join(map(repr, missing))}")
        for name, value in weights.items():
            self._set_weight(name, value)

    def _get_weight(self, name: str) -> NDArray[Any]:
        def work(_: Job) -> Handle:
            return create("tensor", lib.scree_model_get_weight, self._handle, encode(name))

        array = to_array(run(work, [self._guard]))
        array.flags.writeable = False
        return array

    def _set_weight(self, name: str, value: ArrayLike) -> None:
        array = as_numbers(name, value)
        tensor = wrap(name, array if array.dtype.kind == "f" else array.astype(np.float64))

        def work(_: Job) -> None:
            call(lib.scree_model_set_weight, self._handle, encode(name), tensor)
            self._predictor = None

        run(work, [self._guard])
