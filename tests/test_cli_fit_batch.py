"""Batches of fits: each data set gets the answer that it would get alone."""

import csv
import signal

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from tests.support.fits import DECAY, PEAK, FitTest, decay, fit_curve, least_squares, noise, peak
from tests.support.program import parse_json, read_terminal

T = np.linspace(0, 10, 50)
CONVERGED, UNDEFINED = 0, 2


def peaks(count):
    """Returns the truth and the data, with a row for each set."""
    truth = np.random.default_rng(1).uniform([7, 4, 0.7, 1], [13, 6, 1.3, 3], (count, 4))
    return truth, peak(T, *truth.T[:, :, None]) + noise(0.2, (count, len(T)))


class BatchTest(FitTest):
    def fit_arrays(self, *flags, source=PEAK, **columns):
        self.answer = self.fit(source, *self.arrays(**columns), "-o", "o.npy", *flags)
        return np.load(self.folder / "o.npy")

    def assert_row(self, row, model, t, y, truth):
        reference = fit_curve(model, t[y == y], y[y == y], truth)
        n = len(truth)
        assert_allclose((row[:n] - reference["x"]) / reference["stderr"], 0, atol=1e-4)
        assert_allclose(row[n:], [*reference["stderr"], reference["value"], CONVERGED], 1e-4)


class Arrays(BatchTest):
    def test_every_chunk_is_fitted_whatever_the_layout(self):
        truth, y = peaks(70_001)
        table = self.fit_arrays(t=T, y=y)
        self.assertEqual(self.answer["sets"]["converged"], len(y))
        self.assertLess(self.answer["starts"], 1.1 * len(y))
        self.assertLess(abs((table[:, :4] - truth) / table[:, 4:8]).max(), 8)
        for k in [*range(0, len(y), 701), -1]:
            self.assert_row(table[k], peak, T, y[k], truth[k])
        assert_array_equal(self.fit_arrays(t=T, y=np.asfortranarray(y)), table)
        assert_allclose(self.fit_arrays(t=np.tile(T, (len(y), 1)), y=y), table, 1e-5)

    def test_counts_are_read_as_they_are_stored(self):
        truth, y = peaks(100)
        counts = np.uint16(100 * y + 500)
        table = self.fit_arrays(t=T, y=counts)
        for k in range(100):
            self.assert_row(
                table[k], peak, T, counts[k], truth[k] * [100, 1, 1, 100] + [0, 0, 0, 500]
            )

    def test_a_bad_set_spoils_no_other(self):
        truth, y = peaks(500)
        y[3], y[40, 2:], y[41, 7], y[42, ::3], y[43] = np.nan, np.nan, np.inf, np.nan, 1
        table = self.fit_arrays(t=T, y=y)
        self.assertEqual(list(np.flatnonzero(table[:, -1] == UNDEFINED)), [3, 40, 41])
        self.assertTrue(np.isnan(table[[3, 40, 41], :-1]).all())
        self.assertIn("3 of 500 data sets could not be fitted; the first is row 3", self.notes)
        self.assertEqual(self.answer["rows_left_out"], 50 + 48 + 17)
        self.assertLess(table[43, -2], 1e-20)
        for k in set(range(60)) - {3, 40, 41, 43}:
            self.assert_row(table[k], peak, T, y[k], truth[k])

    def test_sets_far_from_the_guess_get_more_starts(self):
        truth, y = peaks(2000)
        strays = range(5, 2000, 100)
        truth[strays, 1:3] = np.column_stack([np.tile([0.8, 9.3], 10), np.full(20, 0.25)])
        y[strays] = peak(T, *truth[strays].T[:, :, None]) + noise(0.2, (20, len(T)))
        table = self.fit_arrays(t=T, y=y)
        for k in strays:
            self.assert_row(table[k], peak, T, y[k], truth[k])
        self.assertLess(self.answer["starts"], 4 * len(y))

    def test_sets_may_lie_far_apart_along_a_column(self):
        truth, y = peaks(300)
        days = 1.7e9 + 86400 * np.arange(300)
        source = "data t, y; var a, m, s, c; fit y = a*exp(-(t - m)^2/(2*s^2)) + c"
        table = self.fit_arrays(source=source, t=T + days[:, None], y=y)
        assert_allclose(table[:, 1] - days, truth[:, 1], atol=0.1)

    def test_each_set_finds_its_own_frequency(self):
        frequency = np.random.default_rng(2).uniform(0.5, 12, (1000, 1))
        errors = noise(0.2, (1000, len(T)))
        source = "data t, y; var a = 1, w = 1, p = 0; fit y = a*sin(w*t + p)"
        table = self.fit_arrays(source=source, t=T, y=2 * np.sin(frequency * T + 1) + errors)
        self.assertEqual(np.sum(table[:, -2] > (errors**2).sum(axis=1)), 0)

    def test_sets_that_the_model_does_not_suit_are_counted(self):
        _, y = peaks(500)
        y[[7, 300]] += peak(T, 6, 1, 0.5, 0)
        self.fit_arrays(t=T, y=y)
        self.assertIn("2 of 500 data sets fit much worse", self.notes)

    def test_rows_are_counted_in_undefined_sets_under_constraints_too(self):
        y = decay(T, 3, 0.8, 0.5) + noise(0.03, (3, len(T)))
        y[0], y[1, 2:] = np.nan, np.nan
        table = self.fit_arrays(source=DECAY + "\nsubject to a >= c", t=T, y=y)
        self.assertEqual(list(table[:, -1]), [UNDEFINED, UNDEFINED, CONVERGED])
        self.assertEqual(self.answer["rows_left_out"], 50 + 48)

    def test_no_guess_is_needed(self):
        truth = np.random.default_rng(2).uniform([100, 0.2, -50], [900, 2, 50], (300, 3))
        y = decay(T, *truth.T[:, :, None]) + noise(2, (300, len(T)))
        for row, own, known in zip(self.fit_arrays(source=DECAY, t=T, y=y), y, truth, strict=True):
            self.assert_row(row, decay, T, own, known)

    def test_init_gives_each_set_its_own_start(self):
        truth, y = peaks(100)
        np.save(self.folder / "i.npy", truth * [1, 1, -1, 1])
        table = self.fit_arrays("--init", "i.npy", t=T, y=y)
        for k in range(100):
            self.assert_row(table[k], peak, T, y[k], truth[k] * [1, 1, -1, 1])
        self.assert_fails(
            ["fit", "-e", PEAK, *self.arrays(t=T, y=y[:7]), "--init", "i.npy"], "7 data sets"
        )

    def test_starts_are_for_each_set(self):
        self.fit_arrays("--starts", 1, t=T, y=peaks(100)[1])
        self.assertEqual(self.answer["starts"], 100)

    def test_ctrl_c_writes_no_file(self):
        flags = [*self.arrays(t=T, y=peaks(20_000)[1]), "--starts", 100_000, "-o", "o.npy"]
        process, terminal = self.start_on_terminal("fit", "-e", PEAK, *flags, "--json")
        read_terminal(terminal, until=b"%")
        process.send_signal(signal.SIGINT)
        self.assertEqual(parse_json(self.finish(process, 130).stdout)["status"], "interrupted")
        self.assertEqual(self.files(), ["t.npy", "y.npy"])


class Groups(BatchTest):
    def groups(self, lengths):
        """Writes them with their rows shuffled together, and returns each one's t, y and truth."""
        sets = {}
        for k, length in enumerate(lengths):
            t, truth = np.linspace(0, 5, length), [3 + k % 5, 0.5 + k % 7 / 5, 1]
            sets[f"g{k}"] = t, decay(t, *truth) + noise(0.02, length, k), truth
        rows = [(name, *row) for name, (t, y, _) in sets.items() for row in zip(t, y, strict=True)]
        np.random.default_rng(0).shuffle(rows)
        self.table(**dict(zip(["well", "t", "y"], zip(*rows, strict=True), strict=True)))
        return sets

    def test_groups_of_unequal_length_short_and_very_long(self):
        for lengths in [[9, 30, 2, 200], [2, 150_000, *range(8, 108)]]:
            sets = self.groups(lengths)
            self.fit(DECAY, "d.csv", "--by", "well", "-o", "o.csv")
            with open(self.folder / "o.csv") as file:
                header, *rows = csv.reader(file)
            self.assertEqual(header[:5], ["well", "a", "k", "c", "a_stderr"])
            self.assertCountEqual([row[0] for row in rows], sets)
            self.assertIn("which has too few usable rows", self.notes)
            for name, *row in rows:
                if len(sets[name][0]) == 2:
                    self.assertEqual(int(row[-1]), UNDEFINED)
                else:
                    self.assert_row(np.array(row, float), decay, *sets[name])

    def test_without_an_output_the_fits_are_printed(self):
        sets = self.groups([12, 20])
        for fit in self.fit(DECAY, "d.csv", "--by", "well")["fits"]:
            self.assert_agrees(fit, fit_curve(decay, *sets.pop(fit["name"])), 1e-5)
        self.assertFalse(sets)
        shown = self.scree("fit", "-e", DECAY, "d.csv", "--by", "well").stdout
        self.assertIn("2 of 2 data sets converged", shown)
        self.assertRegex(shown, r"g1 +[\d.]+ ± ")

    def test_constraints_hold_in_each_group(self):
        sets = self.groups([12, 20])
        for fit in self.fit(DECAY + "\nsubject to c == k", "d.csv", "--by", "well")["fits"]:
            t, y, truth = sets[fit["name"]]
            reference = least_squares(lambda x, t=t, y=y: decay(t, *x, x[1]) - y, truth[:2])
            assert_allclose(fit["x"], reference["x"][[0, 1, 1]], 1e-6)

    def test_a_batch_with_no_answer_fails(self):
        self.table(well="aaabbb", t=[1, 2, 3] * 2, y=[1, np.inf, 2] * 2)
        self.assertEqual(self.fit(DECAY, "d.csv", "--by", "well", code=1)["status"], "undefined")
