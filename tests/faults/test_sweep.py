"""Makes the calls of each job fail in turn: allocations, OpenCL calls, reads and writes.

With SCREE_FAULTS=all, every distinct call stack fails. With SCREE_FAULTS=places, just enough do
that a failure passes through every place in the code that can meet one. The default is that,
without the costliest jobs."""

import collections
import os
import re
import subprocess
import sys
import unittest

from tests.faults.jobs import COSTLY, JOBS
from tests.faults.verdict import Reference
from tests.faults.worker import FAULTY_SCREE, Mode, Worker

EXTENT = os.environ.get("SCREE_FAULTS")
TAKES_ALL = EXTENT == "all"
LASTING_STRIDE = 1 if TAKES_ALL else 8


class Chooser:
    """Remembers what has failed in earlier jobs."""

    def __init__(self):
        self.stacks, self.places, self.count = set(), set(), 0

    def modes(self, site):
        places = {(site.fault, frame) for frame in site.frames}
        is_new_stack, is_new_place = site.stack not in self.stacks, not places <= self.places
        self.stacks.add(site.stack)
        self.places |= places
        self.count += is_new_place
        if is_new_place and self.count % LASTING_STRIDE == 0:
            return [Mode.ONCE, Mode.LASTING]
        return [Mode.ONCE] if is_new_place or (is_new_stack and TAKES_ALL) else []


class Sweep(unittest.TestCase):
    """Has a test for each job."""

    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.workers, cls.chooser = {}, Chooser()
        cls.faults, cls.endings = collections.Counter(), collections.Counter()

    @classmethod
    def tearDownClass(cls):
        for title, counts in (("faults injected", cls.faults), ("runs", cls.endings)):
            parts = ", ".join(f"{count} {kind}" for kind, count in counts.most_common())
            print(f"{counts.total()} {title}: {parts}", file=sys.stderr)

    def worker_for(self, job):
        key = str(job.environment)
        if key not in self.workers:
            self.workers[key] = Worker(job.environment)
            self.addClassCleanup(self.workers[key].close)
        return self.workers[key]

    def record(self, worker, job):
        files = job.files()
        if job.after:
            files = worker.run(job.after, files).files
        first = worker.run(job.command, files, stdin=job.stdin)  # fills the cache
        run = worker.run(job.command, files, Mode.RECORD, stdin=job.stdin)
        self.assertEqual((run.code, run.leaks), (job.code, {}), run.stderr)
        self.assertTrue(run.sites)
        reference = Reference(files, run, worker.versions())
        self.assertIsNone(reference.difference(first), "two unharmed runs differ")
        return reference

    def sweep(self, job):
        worker = self.worker_for(job)
        reference = self.record(worker, job)
        findings = []
        for site in reference.run.sites:
            for mode in self.chooser.modes(site):
                run = worker.run(job.command, reference.before, mode, site, job.stdin)
                self.faults[site.fault] += run.has_fired
                ending = "gave an error" if reference.difference(run) else "gave the answer"
                self.endings[ending if run.has_fired else "did not reach their site"] += 1
                if complaint := reference.complaint(run, site):
                    findings.append((f"{complaint}, in mode {mode.name}", site, run.stderr))
        if findings:
            shown = [f"{what}\n{site.describe()}\n{said}" for what, site, said in findings[:5]]
            self.fail(f"{len(findings)} findings in: {job.command}\n\n" + "\n".join(shown))


for number, each in enumerate(JOBS):
    if EXTENT or each.name not in COSTLY:
        setattr(Sweep, f"test_{number:02}_{each.name}", lambda self, job=each: self.sweep(job))


class Wrappers(unittest.TestCase):
    def test_no_opencl_call_or_allocator_goes_unwrapped(self):
        listing = subprocess.check_output(["nm", FAULTY_SCREE], text=True)
        wanted = r"cl[A-Z]\w+|reallocarray|aligned_alloc|posix_memalign|v?asprintf|getline|realpath"
        used = set(re.findall(rf" U ({wanted})\b", listing))
        self.assertIn("clFinish", used)
        self.assertEqual(used - set(re.findall(r"__wrap_(\w+)", listing)), set())
