"""Runs a long call in a thread of its own, so that the caller's thread can take Ctrl-C.

Python handles a signal only between its own instructions, and ctypes drops an exception that is
raised in a callback. So the caller's thread stays in Python, and runs the user's callback there.
"""

import atexit
import contextlib
import math
import os
import queue
import signal
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from . import _library
from ._errors import InputError, Stopped, warn_of_diagnostics
from ._handles import Handle, create, make_options, text
from ._library import lib

POLL_SECONDS = 0.05  # a signal that another thread takes does not end a wait
GRACE_SECONDS = 0.5  # after Ctrl-C; a kernel's build cannot be stopped, and ends in the background

T = TypeVar("T")


@dataclass(frozen=True)
class Epoch:
    """`val_loss` is None without validation data, and `val_accuracy` also without classes."""

    number: int
    loss: float
    val_loss: float | None
    val_accuracy: float | None
    seconds: float


@dataclass(frozen=True)
class Progress:
    """What a callback is told. `epoch` is the one that has just ended, if any."""

    fraction: float
    seconds: float
    starts: int
    steps: int
    rows: int
    epoch: Epoch | None


Callback = Callable[[Progress], object]


def read_epoch(epoch: _library.Epoch) -> Epoch:
    val_loss = epoch.val_loss if epoch.is_validated else None
    accuracy = None if math.isnan(epoch.val_accuracy) else epoch.val_accuracy
    return Epoch(epoch.number, epoch.loss, val_loss, accuracy, epoch.seconds)


class _Caller(threading.local):
    waiting_guards: tuple["Guard", ...] = ()  # of the calls whose callbacks this thread is in


_caller = _Caller()


class Guard:
    """Gives a handle to one thread at a time."""

    def __init__(self, what: str) -> None:
        self.what = what
        self.lock = threading.Lock()

    def check(self) -> None:
        """Fails where a wait for the lock would never end."""
        if self in _caller.waiting_guards:
            raise InputError(f"a callback cannot use {self.what}, which its own call is using")


class Job:
    """The working thread's view of a call."""

    def __init__(self, callback: Callback | None) -> None:
        self.stopped = False
        self.warned = ""  # what the caller has been told so far
        self._callback = callback
        self._reports: queue.SimpleQueue[tuple[Progress, str] | None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._done = threading.Event()
        self._result: Any = None
        self._error: BaseException | None = None

    def options(self, **values: object) -> Handle:
        """Options through which the call reports, and is stopped."""
        return _with_listener(make_options(**values), self._report)

    def silent_options(self, **values: object) -> Handle:
        """The same for a step that the user's callback does not follow."""
        return _with_listener(make_options(**values), lambda _, __: not self.stopped)

    def read(self, kind: str, reader: Callable[..., int], *arguments: object) -> Handle:
        """From a file."""
        handle = create(kind, reader, *arguments, self.silent_options())
        if not handle:
            raise Stopped("the reading of a file was stopped")
        return handle

    def stop(self) -> None:
        self.stopped = True
        self._replies.put(None)

    def _report(self, context: object, pointer: Any) -> bool:
        now = pointer[0]
        if not self.stopped and (self._callback or now.warnings):
            epoch = read_epoch(now.epoch[0]) if now.epoch else None
            progress = Progress(now.fraction, now.seconds, now.starts, now.steps, now.rows, epoch)
            self._reports.put((progress, text(now.warnings)))
            self._replies.get()
        return not self.stopped

    def _work(self, work: Callable[["Job"], object], guards: Sequence[Guard]) -> None:
        # The linker that PoCL starts inherits this. If Ctrl-C killed it, PoCL would abort.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        _running.add(self)
        try:
            with contextlib.ExitStack() as held:
                for guard in guards:
                    held.enter_context(guard.lock)
                if not self.stopped:
                    self._result = work(self)
        except BaseException as error:
            self._error = error
        _running.discard(self)
        self._done.set()
        self._reports.put(None)

    def _answer(self, progress: Progress, warnings: str, guards: Sequence[Guard]) -> None:
        self.warned += warnings
        warn_of_diagnostics(warnings)
        outer = _caller.waiting_guards
        try:
            _caller.waiting_guards = (*outer, *guards)
            reply = self._callback(progress) if self._callback else None
        except StopIteration:
            reply = True
        finally:
            _caller.waiting_guards = outer
        if reply is True or reply is np.True_:
            self.stopped = True
        self._replies.put(None)

    def _attend(self, guards: Sequence[Guard]) -> None:
        while True:
            try:
                report = self._reports.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if report is None:
                return
            try:
                self._answer(*report, guards)
            except Exception:
                self.stop()
                self._done.wait()
                raise


def _with_listener(options: Handle, listener: Callable[[object, Any], bool]) -> Handle:
    trampoline = _library.ProgressCallback(listener)
    options.borrowed.append(trampoline)
    lib.scree_options_set_progress(options, trampoline, None)
    return options


def run(
    work: Callable[[Job], T], guards: Sequence[Guard] = (), callback: Callback | None = None
) -> T:
    """Holds the guards, in their order, until the work ends, even if the caller has gone."""
    if callback is not None and not callable(callback):
        raise InputError(f"callback must be a function, and cannot be {callback!r}")
    for guard in guards:
        guard.check()
    job = Job(callback)
    try:
        threading.Thread(target=job._work, args=(work, guards), name="scree", daemon=True).start()
        job._attend(guards)
    except BaseException:
        job.stop()
        job._done.wait(GRACE_SECONDS)
        raise
    # The job must not keep a result's memory until a cycle is collected.
    result: T = job._result
    error, job._result, job._error = job._error, None, None
    if error:
        raise error
    return result


_running: set[Job] = set()


@atexit.register
def _finish_all() -> None:
    """A driver's threads must not be at work when the process exits."""
    jobs = list(_running)
    for job in jobs:
        job.stop()
    for job in jobs:
        job._done.wait()


os.register_at_fork(after_in_child=_running.clear)
