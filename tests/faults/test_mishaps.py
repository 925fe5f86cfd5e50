"""What the system does to the real program: a full disk, a closed pipe, a spoilt cache, a kill."""

import ctypes
import os
import resource
import signal
import unittest

from tests.faults.jobs import JOBS, RESUME, TRAIN, TRAINED, inputs
from tests.faults.worker import Mode, Worker, read_files
from tests.support.program import ProgramTest, parse_json

EVAL = ["eval", "himmelblau.expr", "--at", "1,2"]
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1
NAMED = {job.name: job for job in JOBS}


def heed_permissions():
    """Root, too, is then refused by a file's mode."""
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0):
        raise OSError("cannot give up the right to write anywhere")


class Mishap(ProgramTest):
    def put(self, *names):
        for name in names:
            (self.folder / name).write_bytes(inputs()[name])

    def prepare(self, name):
        job = NAMED[name]
        for file, contents in job.files().items():
            (self.folder / file).write_bytes(contents)
        if job.after:
            self.scree(*job.after.split())
        return job.command.split()

    def closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        return writer

    def assert_says(self, run, complaint):
        errors = [line for line in run.stderr.splitlines() if "error: " in line]
        self.assertEqual(errors, [f"scree: error: cannot write {complaint}"])


class Outputs(Mishap):
    PRINTING = "help devices inspect_idx diff_hessian compile_loops eval decode plot_curve train"
    WRITING = "eval_npy eval_csv momentum plot_curve fit_batch predict resume"

    def test_a_full_or_closed_standard_output_is_named(self):
        with open("/dev/full", "w") as full:
            streams = {"No space left on device": full, "Broken pipe": self.closed_pipe()}
            for name in self.PRINTING.split():
                for cause, stream in streams.items():
                    with self.subTest(name=name, cause=cause):
                        run = self.scree(*self.prepare(name), stdout=stream, code=3)
                        self.assert_says(run, f"to standard output: {cause}")

    def test_a_full_device_as_the_output_is_named(self):
        for name in self.WRITING.split():
            with self.subTest(name):
                command = [word for word in self.prepare(name) if word != "--resume"]
                output = command[command.index("-o" if "-o" in command else "--plot") + 1]
                (self.folder / output).unlink()
                (self.folder / output).symlink_to("/dev/full")
                run = self.scree(*command, code=3)
                (self.folder / output).unlink()
                self.assert_says(run, f"{output}: No space left on device")

    def test_a_limit_on_the_size_of_files_is_an_error_that_harms_nothing(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        command = self.prepare("compile")
        before = read_files(self.folder)
        self.assert_says(self.scree(*command, code=3, preexec_fn=limit), "out.cl: File too large")
        self.assertEqual(read_files(self.folder), before)

    def test_no_file_takes_the_place_of_a_closed_stream(self):
        self.put("net.expr", "x.npy", "y.npy")
        command = [*TRAIN.split(), "--epochs=2", "--plot=plot.svg"]
        self.scree(*command)
        plot = (self.folder / "plot.svg").read_text()
        (self.folder / "plot.svg").unlink()
        run = self.scree(*command, code=3, preexec_fn=lambda: os.close(1))
        self.assert_says(run, "to standard output: Bad file descriptor")
        self.assertEqual((self.folder / "plot.svg").read_text(), plot)

    def test_a_broken_standard_error_changes_no_answer(self):
        command = self.prepare("compile_rarities")
        expected = self.scree(*command)
        self.assertIn("warning: ", expected.stderr)
        for how in ({"stderr": self.closed_pipe()}, {"preexec_fn": lambda: os.close(2)}):
            self.assertEqual(self.scree(*command, **how).stdout, expected.stdout)

    def test_a_training_whose_reader_has_gone_stops_at_a_checkpoint(self):
        self.put("net.expr", "x.npy", "y.npy")
        self.scree(*TRAIN.split(), "--epochs=1e9", stdout=self.closed_pipe(), code=3)
        self.scree(*RESUME.split())
        resumed = (self.folder / "model").read_bytes()
        self.scree(*TRAIN.split(), "--epochs=3")
        self.assertEqual(resumed, (self.folder / "model").read_bytes())


class Cache(Mishap):
    def setUp(self):
        super().setUp()
        self.put("himmelblau.expr")
        self.cache = self.folder / "cache"
        self.own = {"SCREE_CACHE": str(self.cache)}

    def check_answer(self, process):
        run = self.finish(process)
        answer = parse_json(run.stdout)
        self.assertEqual((answer["value"], answer["gradient"], run.stderr), (68, [-36, -32], ""))

    def evaluate(self, **how):
        self.check_answer(self.start(*EVAL, "--json", env=self.own, **how))

    def test_a_corrupt_entry_is_rebuilt(self):
        self.evaluate()
        (entry,) = self.cache.iterdir()
        sound = entry.read_bytes()
        middle = len(sound) // 2
        for spoilt in (sound[:middle], sound[:middle] + bytes(range(64)) + sound[middle + 64 :]):
            entry.write_bytes(spoilt)
            self.evaluate()
            self.assertNotEqual(entry.read_bytes(), spoilt)

    def test_a_read_only_cache_serves_or_is_done_without(self):
        def evaluate_read_only():
            before = read_files(self.cache)
            self.cache.chmod(0o555)
            self.evaluate(preexec_fn=heed_permissions)
            self.cache.chmod(0o755)
            self.assertEqual(read_files(self.cache), before)

        self.cache.mkdir()
        evaluate_read_only()
        self.evaluate()
        (entry,) = self.cache.iterdir()
        entry.chmod(0o444)
        evaluate_read_only()
        entry.unlink()
        entry.write_bytes(b"corrupt")
        entry.chmod(0o444)
        evaluate_read_only()

    def test_eight_runs_fill_one_cold_cache(self):
        """The driver's own cache is cold too."""
        self.own["POCL_CACHE_DIR"] = str(self.folder / "driver")
        for process in [self.start(*EVAL, "--json", env=self.own) for _ in range(8)]:
            self.check_answer(process)
        (entry,) = self.cache.iterdir()
        stored = entry.stat().st_ino, entry.read_bytes()
        self.evaluate()
        self.assertEqual((entry.stat().st_ino, entry.read_bytes()), stored)


class Kill(unittest.TestCase):
    def test_a_kill_at_any_write_of_a_checkpoint_leaves_one_that_resumes(self):
        worker = Worker({})
        self.addCleanup(worker.close)
        before = worker.run(TRAINED, NAMED["resume"].files()).files
        whole = worker.run(RESUME, before, Mode.RECORD)
        versions = worker.versions() | {before["model"], before["model.state"]}
        writes = [site for site in whole.sites if site.fault == "write"]
        self.assertLessEqual({"fwrite", "fsync", "rename"}, {site.call for site in writes})
        states = set()
        for site in writes:
            with self.subTest(site.call):
                killed = worker.run(RESUME, before, Mode.KILL, site)
                self.assertEqual(killed.code, -signal.SIGKILL)
                # A draft that was about to be renamed may stay, but it too is whole.
                for name in killed.files.keys() - inputs().keys():
                    self.assertIn(killed.files[name], versions, name)
                states.add((killed.files["model"], killed.files["model.state"]))
        self.assertGreater(len(states), 1)
        for model, state in states:
            resumed = worker.run(RESUME, before | {"model": model, "model.state": state})
            self.assertEqual((resumed.code, resumed.files), (0, whole.files))
