"""Every kernel runs under Oclgrind with no race, bad access or uninitialised read."""

import os
import subprocess

from tests.devices.completeness import FILES, list_kernels, read_journal
from tests.devices.jobs import JOBS
from tests.devices.running import BUILT, DeviceTest, needs_simulator, preload, reports

GPU = {"kind": "gpu"}
CPU = {"kind": "cpu", "lanes": 4, "unified": 1}

# Each is the body of a kernel with 4 work-items. The host has written only the first 4 of `a[8]`.
PLANTED = {
    "a[0] = i;": "data race",
    "local int s[4]; s[i] = i; a[i] = s[0];": "data race",
    "a[i + 5] = 1;": "Invalid write",
    "a[i] = a[i + 4];": "Uninitialized value",
    "local int s[4]; a[i] = s[i];": "Uninitialized value",
    "int own[2]; own[0] = 1; if (own[i % 2]) a[i] = 1;": "uninitialized value",
    "float2 x = 1, y; ((global vreal *)a)[0] = (vreal)(x, y);": "Uninitialized value",
    "if (i) barrier(CLK_LOCAL_MEM_FENCE);": "divergence",
}


@needs_simulator
class Simulated(DeviceTest):
    def setUp(self):
        super().setUp()
        self.journal = self.folder / "journal"
        self.journal.mkdir()

    def watched(self, **traits):
        checks = ("DATA_RACES", "UNINITIALIZED", "CHECK_API")
        return {
            **self.simulated(**traits),
            **preload("disguise", "journal", "mend"),
            **{f"OCLGRIND_{check}": "1" for check in checks},
            "JOURNAL": str(self.journal),
        }

    def reports_of(self, program, *arguments, **traits):
        env = os.environ | self.watched(**traits)
        run = subprocess.run(
            [BUILT / program, *arguments], env=env, capture_output=True, text=True, check=False
        )
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return reports(run)

    def test_planted_faults_are_seen(self):
        self.assertEqual(self.reports_of("plant", "a[i + 4] = a[i];"), "")
        for body, report in PLANTED.items():
            with self.subTest(body):
                self.assertIn(report, self.reports_of("plant", body))
        self.assertEqual(read_journal(self.journal), (set(), set()))

    def test_every_kernel_runs_cleanly_in_both_styles(self):
        for name, job in JOBS.items():
            with self.subTest(name):
                as_cpu = self.answer(job, self.watched(**CPU))
                self.assert_close(self.answer(job, self.watched(**GPU)), as_cpu)
        for traits in CPU, GPU:
            with self.subTest("inner", **traits):
                self.assertEqual(self.reports_of("inner", **traits), "")

        kernels, files = read_journal(self.journal)
        self.assertEqual(list_kernels() - kernels, set(), "these never ran")
        self.assertEqual(FILES.keys() - files, set(), "these were in no program that ran")
        print(f"{len(kernels)} kernels ran, from {len(files)} files")
