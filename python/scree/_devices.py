"""Lists devices, and keeps those that have been opened for the next call."""

import contextlib
import ctypes
import os
import signal
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ._errors import SystemFailure, warn_of_diagnostics
from ._handles import Handle, create, each, encode, spell, text
from ._jobs import Guard, run
from ._library import lib

SIGACTION_BYTES = 1024  # more than any system's struct sigaction

Choice = str | int | None


@dataclass(frozen=True)
class DeviceInfo:
    """A row of `scree devices`."""

    name: str
    vendor: str
    platform: str
    driver: str
    kind: str
    memory_bytes: int
    compute_units: int
    has_f64: bool
    is_default: bool


class _Drivers:
    """What the process has done with OpenCL."""

    lock = threading.Lock()
    were_started = False
    were_lost_in_fork = False


def _note_fork() -> None:
    _Drivers.were_lost_in_fork = _Drivers.were_started


os.register_at_fork(after_in_child=_note_fork)


def check_not_forked() -> None:
    if _Drivers.were_lost_in_fork:
        raise SystemFailure(
            "this process was forked after scree had used OpenCL, whose drivers do not survive a "
            "fork: use multiprocessing.get_context('spawn'), or fork before the first call"
        )


@contextlib.contextmanager
def _keeping_signal_handlers() -> Iterator[None]:
    """As PoCL starts, its LLVM takes 15 signals. It would swallow SIGUSR1, and at Ctrl-C delete the
    files of a build. SIGFPE is left to PoCL, whose kernels rely on its handler."""
    sigaction = ctypes.CDLL(None).sigaction
    numbers = set(signal.Signals) - {signal.SIGKILL, signal.SIGSTOP, signal.SIGFPE}
    saved = {int(number): ctypes.create_string_buffer(SIGACTION_BYTES) for number in numbers}
    saved = {
        number: action for number, action in saved.items() if sigaction(number, None, action) == 0
    }
    try:
        yield
    finally:
        for number, action in saved.items():
            sigaction(number, action, None)


@contextlib.contextmanager
def _reaching_drivers() -> Iterator[None]:
    check_not_forked()
    with _Drivers.lock, contextlib.ExitStack() as first_time:
        if not _Drivers.were_started:
            _Drivers.were_started = True
            # PoCL then compiles each kernel once, into a binary that the cache can keep.
            os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
            first_time.enter_context(_keeping_signal_handlers())
        yield


def devices() -> list[DeviceInfo]:
    """The OpenCL devices, in the order of their indices. A warning says what is not set up."""

    def survey(_: object) -> Handle:
        with _reaching_drivers():
            return create("device_list", lib.scree_device_list_create)

    found = run(survey)
    warn_of_diagnostics(text(lib.scree_device_list_advice(found)))
    return [
        DeviceInfo(
            name=text(info.name),
            vendor=text(info.vendor),
            platform=text(info.platform),
            driver=text(info.driver),
            kind=text(info.kind),
            memory_bytes=info.memory_bytes,
            compute_units=info.compute_units,
            has_f64=info.has_f64,
            is_default=info.is_default,
        )
        for info in (pointer[0] for pointer in each(lib.scree_device_list_get, found))
    ]


# Both are by the choice, and by the environment's.
_Key = tuple[bytes | None, str | None]
_idle: defaultdict[_Key, list[Handle]] = defaultdict(list)
_shared: dict[_Key, "SharedDevice"] = {}


def _key(choice: Choice) -> _Key:
    check_not_forked()
    if choice is None:
        return None, os.environ.get("SCREE_DEVICE")
    return encode(spell("device", choice)), None


def _take(key: _Key) -> Handle:
    with contextlib.suppress(IndexError):
        return _idle[key].pop()
    with _reaching_drivers():
        return create("device", lib.scree_device_open, key[0])


@contextlib.contextmanager
def lease(choice: Choice) -> Iterator[Handle]:
    """A device for one job alone. After a failure of the system it is not used again."""
    key = _key(choice)
    device = _take(key)
    is_sound = True
    try:
        yield device
    except SystemFailure:
        is_sound = False
        raise
    finally:
        if is_sound:
            _idle[key].append(device)


class SharedDevice(Guard):
    """For what stays on a device between calls. A GPU's context takes hundreds of megabytes, so
    all such objects share one, and take turns."""

    def __init__(self, key: _Key) -> None:
        super().__init__("the device's compiled functions, predictors and curvatures")
        self._key = key
        self._device: Handle | None = None

    def check(self) -> None:
        check_not_forked()
        super().check()

    def open(self) -> Handle:
        """Only in a job that holds this guard."""
        self._device = self._device or _take(self._key)
        return self._device


def shared(choice: Choice) -> SharedDevice:
    key = _key(choice)
    return _shared.setdefault(key, SharedDevice(key))
