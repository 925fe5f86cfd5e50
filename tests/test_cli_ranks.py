"""Searches and batch fits on several ranks or devices give the bits that one device gives."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np

from tests.support.fits import PEAK, FitTest, noise, peak
from tests.support.program import EXAMPLES, HIMMELBLAU, PATIENCE, SCREE, parse_json
from tests.support.ranks import RanksTest, needs_mpi

TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}
T = np.linspace(0, 10, 50)
SEARCH = ["minimize", HIMMELBLAU]
MOMENTUM = [*SEARCH, "--method=momentum"]


def peaks(count):
    truth = np.random.default_rng(1).uniform([7, 2, 0.7, 1], [13, 8, 1.3, 3], (count, 4))
    return peak(T, *truth.T[:, :, None]) + noise(0.2, (count, len(T)))


class Sameness:
    """The cases, for a class that says in which ways to share them."""

    def outcome(self, run):
        answer = parse_json(run.stdout)
        output = self.folder / "out.npy"
        written = output.read_bytes() if output.exists() else None
        output.unlink(missing_ok=True)
        for key in ("seconds", "ranks", "devices"):
            del answer[key]
        notes = [line for line in run.stderr.splitlines() if line.startswith("scree:")]
        return answer, written, notes

    def assert_same(self, *arguments, code=0, widest=False):
        arguments = [*arguments, "--seed=7", "--json"]
        alone = self.outcome(self.scree(*arguments, code=code))
        for run in self.shared_runs(arguments, code, widest):
            self.assertEqual(self.outcome(run), alone)
        return alone[0]

    def test_hops(self):
        answer = self.assert_same(*SEARCH, "--starts=5001", "-o", "out.npy", widest=True)
        self.assertEqual((answer["starts"], len(answer["minima"])), (5001, 4))

    def test_rounds_that_grow_with_the_starts(self):
        self.assert_same(*SEARCH, "--method=bfgs", "--starts=70001", "-o", "out.npy")

    def test_constraints_with_no_count_of_starts(self):
        self.assert_same("minimize", EXAMPLES / "can.expr")

    def test_roots(self):
        self.assert_same("solve", EXAMPLES / "intersections.expr", "--starts=777")

    def test_fewer_starts_than_devices(self):
        self.assert_same(*SEARCH, "--starts=1")
        self.assert_same(*MOMENTUM, "--starts=1")

    def test_waves(self):
        answer = self.assert_same(*MOMENTUM, "--starts=3000001", "--steps=70", widest=True)
        self.assertEqual(answer["starts"], 3000001)

    def test_waves_from_given_starts(self):
        np.save(self.folder / "init.npy", np.random.default_rng(0).uniform(-5, 5, (5003, 2)))
        self.assert_same(*MOMENTUM, "--init=init.npy", "-o", "out.npy")

    def test_a_target_stops_the_waves_at_the_same_start(self):
        answer = self.assert_same(*MOMENTUM, "--starts=1e12", "--steps=70", "--target=1")
        self.assertLess(answer["starts"], 1e9)

    def test_a_time_limit_that_cuts_nothing(self):
        self.assert_same(*SEARCH, "--time=1e4", "--target=1e-9")

    def test_a_batch_with_bad_sets(self):
        y = peaks(50_001)
        y[[30_000, 49_000]], y[40_000, ::3], y[20_000] = np.nan, np.nan, 1
        data = self.arrays(t=T, y=y)
        answer = self.assert_same("fit", "-e", PEAK, *data, "-o", "out.npy", widest=True)
        self.assertEqual(answer["sets"]["undefined"], 2)

    def test_a_batch_of_few_groups(self):
        rows = {"cell": np.repeat(["a", "b"], len(T)), "t": np.tile(T, 2), "y": peaks(2).ravel()}
        self.assert_same("fit", "-e", PEAK, self.table(**rows), "--by=cell", "--starts=40")


@needs_mpi
class OnRanks(Sameness, RanksTest, FitTest):
    def shared_runs(self, arguments, code, widest):
        for count in (2, 3) if widest else (3,):
            run = self.ranks(*[arguments] * count, code=code)
            self.assertEqual(parse_json(run.stdout)["ranks"], count)
            yield run


class OnTwoDevices(Sameness, FitTest):
    def setUp(self):
        super().setUp()
        if self.json(*SEARCH, "--starts=1", "--device=all", env=TWO_DEVICES)["devices"] < 2:
            self.skipTest("there are not two devices of one kind")

    def shared_runs(self, arguments, code, widest):
        yield self.scree(*arguments, "--device=all", code=code, env=TWO_DEVICES)


def children_of(process):
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    return sorted(int(pid) for task in tasks for pid in (task / "children").read_text().split())


def has_written(pid, folder):
    """A draft has no name, so it is found among the open files."""
    with contextlib.suppress(OSError):
        for file in Path(f"/proc/{pid}/fd").iterdir():
            if file.readlink().parent == folder and file.stat().st_size > 1e5:
                return True
    return False


@needs_mpi
class Conduct(RanksTest, FitTest):
    def test_rank_0_alone_prints_and_writes(self):
        first = [*SEARCH, "--starts=100", "-o", "ends.csv", "--plot=map.svg"]
        second = [*SEARCH, "--starts=100", "-o", "other.csv", "--plot=other.svg"]
        run = self.ranks(first, second)
        self.assertEqual(self.files(), ["ends.csv", "map.svg"])
        self.assertEqual((run.stdout.count("100 starts"), run.stderr), (1, ""))

    def test_any_other_command_runs_once(self):
        command = ["diff", HIMMELBLAU]
        self.assertEqual(self.ranks(command, command).stdout, self.scree(*command).stdout)

    def test_standard_input_reaches_every_rank(self):
        source = HIMMELBLAU.read_text()
        answer = self.json_on_ranks(2, "minimize", "-", "--starts=500", stdin=source)
        self.assertEqual(answer["minima"], self.json(*SEARCH, "--starts=500")["minima"])

    def test_no_answer_is_the_exit_code(self):
        self.json_on_ranks(2, *SEARCH, "--starts=9", "--steps=1", "--no-polish", code=1)

    def test_an_error_on_all_is_said_once(self):
        self.assert_ranks_fail([["minimize", "-e", "x +* 2"]] * 3, "<expression>:1:4: error")

    def test_an_error_on_one_ends_all_with_its_message(self):
        lost = ["minimize", "lost.expr"]
        self.assert_ranks_fail([SEARCH, SEARCH, lost], "lost.expr", "on rank 2")
        self.assert_ranks_fail([SEARCH, [*SEARCH, "--sed=1"]], "--sed", "on rank 1")
        self.assert_ranks_fail([SEARCH, [*SEARCH, "--device=abacus"]], "abacus", "rank 1", code=3)
        self.assert_ranks_fail([[*SEARCH, "-o", "no/ends.npy"], SEARCH], "no/ends.npy")

    def test_different_jobs_are_refused(self):
        differs = "is not the same as on rank 0"
        self.assert_ranks_fail([SEARCH, [*SEARCH, "--seed=1"]], f"search {differs}", "SCREE_MPI=0")
        self.assert_ranks_fail([SEARCH, ["minimize", "-e", "x^2"]], f"source {differs}")
        self.assert_ranks_fail([["diff", HIMMELBLAU], ["diff", "-e", "x"]], f"command {differs}")

    def test_help_on_one_rank_alone_is_refused(self):
        run = self.ranks(SEARCH, SEARCH, SEARCH, [*SEARCH, "--help"], code=2)
        self.assertIn("on rank 3: the call is not the same", run.stderr)

    def test_one_stale_number_is_refused(self):
        y = peaks(5000)
        fit = ["fit", "-e", PEAK, *self.arrays(t=T, y=y)]
        y[4321, 17] += 1
        np.save(self.folder / "stale.npy", y)
        stale = [*fit[:-1], "--data=y=stale.npy"]
        self.assert_ranks_fail([fit, stale], "on rank 1: the data is not the same")

    def test_separate_jobs_may_be_asked_for(self):
        commands = [["diff", "-e", "x^2", "-o", "a"], ["diff", "-e", "x^3", "-o", "b"]]
        self.ranks(*commands, env={"SCREE_MPI": "0"})
        self.assertEqual(self.files(), ["a", "b"])

    def test_the_time_limit_stops_every_rank_within_its_work(self):
        endless = ["--steps=2e9", "--tol=0", "--starts=999", "--time=0.2"]
        self.assertEqual(self.json_on_ranks(2, *MOMENTUM, *endless)["starts"], 999)

    def test_an_interrupt_gives_the_best_so_far(self):
        command = [*SEARCH, "--time=1e4", "--json", "-o", "ends.csv"]
        process = self.start_ranks(command, command)
        deadline = time.monotonic() + PATIENCE
        while not any(has_written(rank, self.folder) for rank in children_of(process)):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)
        for rank in children_of(process):
            os.kill(rank, signal.SIGTERM)
        answer = parse_json(self.finish(process, code=130).stdout)
        self.assertEqual((answer["status"], self.files()), ("interrupted", []))
        self.assertLess(answer["best"]["value"], 1e-6)


class WithoutMpi(RanksTest):
    def test_a_plain_run_loads_no_mpi(self):
        run = self.scree(*SEARCH, "--starts=1", env={"LD_DEBUG": "files"})
        self.assertIn("libscree.so", run.stderr)
        self.assertNotRegex(run.stderr, "libmpi|libscree-mpi")

    def test_a_launcher_without_the_module_is_an_error(self):
        for name in ("scree", "libscree.so.0"):
            (self.folder / name).write_bytes((SCREE.parent / name).read_bytes())
        (self.folder / "scree").chmod(0o755)
        folders = os.environ.get("LD_LIBRARY_PATH", "").split(":")
        others = ":".join(folder for folder in folders if Path(folder) != SCREE.parent)
        environment = {**os.environ, "OMPI_COMM_WORLD_SIZE": "2", "LD_LIBRARY_PATH": others}
        run = subprocess.run(
            [self.folder / "scree", *SEARCH], env=environment, capture_output=True, text=True
        )
        self.assertEqual((run.returncode, run.stdout), (3, ""))
        self.assertIn("cannot run under mpirun", run.stderr)
