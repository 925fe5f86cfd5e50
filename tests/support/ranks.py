"""Runs the program under mpirun, on this machine alone."""

import os
import shutil
import subprocess
import unittest

from tests.support.program import SCREE, ProgramTest, parse_json

MPIRUN = shutil.which("mpirun")
# The first three let root start more ranks than there are cores. The rest keep it quick and local.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    # Open MPI leaks from modules that it has unloaded, which no suppression can name.
    "LSAN_OPTIONS": "detect_leaks=0",
}

needs_mpi = unittest.skipUnless(
    MPIRUN and (SCREE.parent / "libscree-mpi.so.0").exists(), "there is no MPI"
)


class RanksTest(ProgramTest):
    def start_ranks(self, *commands, env=None):
        """Each command is one rank's arguments."""
        words = [MPIRUN]
        for command in commands:
            words += ["-n", "1", SCREE, *map(str, command), ":"]
        process = subprocess.Popen(
            words[:-1],
            cwd=self.folder,
            env={**os.environ, **SETTINGS, **(env or {})},
            encoding="utf-8",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.terminate)
        return process

    def ranks(self, *commands, code=0, stdin=None, env=None):
        return self.finish(self.start_ranks(*commands, env=env), code, stdin)

    def json_on_ranks(self, count, *arguments, **how):
        answer = parse_json(self.ranks(*[[*arguments, "--json"]] * count, **how).stdout)
        self.assertEqual(answer["ranks"], count)
        return answer

    def assert_ranks_fail(self, commands, *fragments, code=2, **how):
        run = self.ranks(*commands, code=code, **how)
        self.assertEqual(run.stdout, "")
        self.assertEqual(run.stderr.count("error: "), 1, run.stderr)
        for fragment in fragments:
            self.assertIn(fragment, run.stderr)
