"""Runs the program on a disguised device: the usual one, or Oclgrind's simulator."""

import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from numpy.testing import assert_allclose

from tests.devices.jobs import write_data
from tests.support.program import SCREE, ProgramTest, parse_json

BUILT = SCREE.parent / "tests" / "devices"


def find_simulator():
    """The driver that lies beside the program."""
    program = shutil.which("oclgrind")
    prefix = Path(program).resolve().parents[1] if program else None
    folders = ["lib", "lib64", "lib/oclgrind"] if prefix else []
    paths = [prefix / folder / "liboclgrind-rt-icd.so" for folder in folders]
    return next((str(path) for path in paths if path.exists()), None)


SIMULATOR = find_simulator()
needs_simulator = unittest.skipUnless(SIMULATOR, "there is no Oclgrind")


def preload(*names):
    return {"LD_PRELOAD": " ".join(str(BUILT / f"lib{name}.so") for name in names)}


def disguised(**traits):
    """disguise.c lists the traits."""
    settings = {f"DISGUISE_{name.upper()}": str(value) for name, value in traits.items()}
    return settings | preload("disguise")


def reports(run):
    """Oclgrind leaves the exit code alone. Its compiler counts the loops that it did not unroll."""
    return re.sub(r"^\d+ warnings? generated.\n", "", run.stderr, flags=re.MULTILINE)


class DeviceTest(ProgramTest):
    maxDiff = None

    def setUp(self):
        super().setUp()
        write_data(self.folder)

    def simulated(self, **traits):
        """With an empty cache, so that every source is seen."""
        return disguised(**traits) | {
            "OCL_ICD_VENDORS": SIMULATOR,
            "OCL_ICD_FILENAMES": "",
            "SCREE_DEVICE": "Oclgrind",
            "SCREE_CACHE": tempfile.mkdtemp(dir=self.folder),
            "OCLGRIND_NUM_THREADS": "1",
            "OCLGRIND_LOCAL_MEM_SIZE": "49152",
            "OCLGRIND_MAX_ERRORS": "3",
            # Its own leaks are not scree's.
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0",
        }

    def answer(self, job, env):
        run = self.scree(*job.arguments, "--json", "--quiet", env=env)
        self.assertEqual(reports(run), "")
        numbers = job.read(parse_json(run.stdout), self.folder)
        if job.expected:
            self.assert_close(numbers, job.expected)
        return numbers

    def assert_close(self, found, expected):
        assert_allclose(found, expected, rtol=1e-4, atol=1e-4, equal_nan=False)
