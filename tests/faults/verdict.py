"""A run with a fault must give the unharmed run's answer, or fail clearly and harm nothing."""

import errno
import os
from typing import NamedTuple

from tests.faults.worker import Run

BAD_INPUT, SYSTEM_FAILURE = 2, 3
CAUSES = {
    "memory": ("out of memory", os.strerror(errno.ENOMEM), "cannot start a thread"),
    "opencl": ("CL_OUT_OF_RESOURCES",),
    "read": (os.strerror(errno.EIO),),
    "write": (os.strerror(errno.ENOSPC),),
}

# One broken driver must not hide the others' devices, so a device that fails these is left out.
SURVEY = ("clGetDeviceIDs", "clGetDeviceInfo", "clGetPlatformInfo")


def outside_cache(files):
    return {name: contents for name, contents in files.items() if not name.startswith("cache/")}


def first_difference(found, wanted):
    at = len(os.path.commonprefix([found, wanted]))
    around = slice(max(0, at - 40), at + 80)
    return f"{found[around]!r}, not {wanted[around]!r}"


class Reference(NamedTuple):
    before: dict
    run: Run
    versions: set

    def difference(self, run):
        if run.code != self.run.code:
            return f"exit code {run.code}"
        if run.stdout != self.run.stdout:
            return f"printed {first_difference(run.stdout, self.run.stdout)}"
        if run.stderr != self.run.stderr:
            return f"said {first_difference(run.stderr, self.run.stderr)}"
        if outside_cache(run.files) != outside_cache(self.run.files):
            return "wrote other files"
        return None

    def harm(self, run):
        for name in self.before.keys() | run.files.keys():
            contents = run.files.get(name)
            is_whole = name in self.run.files and contents in self.versions
            if contents != self.before.get(name) and not is_whole:
                return f"harmed or left {name}"
        return None

    def unclear(self, run, site):
        causes = CAUSES[site.fault] + (("no OpenCL device",) if site.call in SURVEY else ())
        errors = [line for line in run.stderr.splitlines() if "error: " in line]
        if len(errors) != 1 or not any(cause in errors[0] for cause in causes):
            return "did not name the one cause"
        if site.call in SURVEY and run.stdout == b'{"devices": []}\n':
            return None
        if not self.run.stdout.startswith(run.stdout):
            return f"printed {first_difference(run.stdout, self.run.stdout)}"
        if run.stdout.startswith(b"{") and run.stdout != self.run.stdout:
            return "printed half an object"
        return None

    def complaint(self, run, site):
        """None if all is well."""
        if run.leaks:
            return f"leaked {run.leaks}"
        difference = self.difference(run)
        if difference and run.code == SYSTEM_FAILURE:
            return self.unclear(run, site) or self.harm(run)
        # Bad input is still bad where there is no memory to spell out how.
        if run.code == self.run.code == BAD_INPUT and "out of memory" in run.stderr:
            difference = "blamed the input" if run.stderr.startswith("scree: error: out") else None
        return difference or self.harm(run)
