"""Exceptions and warnings."""

import re
import sys
import warnings

from ._keywords import with_keywords


class Error(Exception):
    """A failure of scree. Its text is the whole diagnostic, and `message` is the cause alone."""

    def __init__(self, report: str, message: str | None = None) -> None:
        super().__init__(report)
        self.message = report if message is None else message


class InputError(Error, ValueError):
    """A source, an option, an array or a file is at fault."""


class SystemFailure(Error, RuntimeError):
    """The device or the system is at fault."""


class Stopped(Error):
    """The callback stopped a call that has no partial result."""


class ScreeWarning(UserWarning):
    """The input is likely to be a mistake, or some of it was left out."""


def _warn(message: str) -> None:
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == "scree":
        frame, level = frame.f_back, level + 1
    warnings.warn(with_keywords(message), ScreeWarning, stacklevel=level)


def warn_of_diagnostics(report: str) -> None:
    """A warning for each diagnostic, with its source and its hint."""
    for diagnostic in re.split(r"^(?=(?:\S.*: )?warning: )", report, flags=re.MULTILINE):
        if diagnostic:
            _warn(diagnostic.removeprefix("warning: ").rstrip())


def warn_of_notes(notes: str) -> None:
    for line in notes.splitlines():
        _warn(line)
