"""scree decode."""

import itertools
import json

import numpy as np

from tests.support import decode_reference as reference
from tests.support.decode_reference import EPSILON
from tests.support.program import SHARED, ProgramTest, needs_shared

F64 = ["--precision", "f64"]
AUTO = ["--transitions", "auto"]


class DecodeTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(0)

    def posteriors(self, events, columns):
        return self.random.dirichlet(np.full(columns, 0.2), events)

    def weights(self, events):
        return np.log(self.random.dirichlet(np.ones(3), events))

    def save(self, stem, arrays):
        names = [f"{stem}{i}.npy" for i in range(len(arrays))]
        for name, array in zip(names, arrays, strict=True):
            np.save(self.folder / name, array)
        return names

    def arguments(self, inputs, *flags, weights=None):
        given = ["--transitions", *self.save("w", weights)] if weights else []
        return ["decode", *self.save("p", inputs), *given, *flags]

    def decode(self, inputs, *flags, weights=None):
        return self.json(*self.arguments(inputs, *flags, weights=weights))["sequences"]

    def assert_decoded(self, found, expected, tolerance=1e-6):
        for sequence, (score, path) in zip(found, expected, strict=True):
            self.assertEqual(sequence["path"], path)
            self.assertAlmostEqual(sequence["score"], score, delta=tolerance * (1 + abs(score)))


class Answers(DecodeTest):
    def test_no_path_scores_more(self):
        shapes = [(1, 16), (2, 16), (4, 16), (3, 64), (2, 256)] * 3
        for slip, weighted, log in itertools.product([0, 0.05], [False, True], [False, True]):
            inputs = [self.posteriors(*shape) for shape in shapes]
            emissions = [np.log(p + EPSILON) for p in inputs]
            weights = [self.weights(len(p) - i % 2) for i, p in enumerate(inputs)]
            found = self.decode(
                emissions if log else inputs,
                *["--slip", slip, *["--log"] * log],
                weights=weighted and weights,
            )
            for sequence, e, w in zip(found, emissions, weights, strict=True):
                scores = reference.score_every_path(e, w if weighted else None, slip)
                self.assertAlmostEqual(sequence["score"], scores.max(), delta=1e-5)
                self.assertAlmostEqual(scores[tuple(sequence["path"])], scores.max(), delta=1e-5)

    def test_every_k_in_both_precisions(self):
        inputs = [self.posteriors(40 - k, 4**k).astype("f4") for k in range(2, 7)]
        weights = [self.weights(len(p)) for p in inputs]
        expected = [
            reference.viterbi(np.log(p.astype("f8") + EPSILON), w, 0.01)
            for p, w in zip(inputs, weights, strict=True)
        ]
        for flags, tolerance in [([], 1e-6), (F64, 1e-14)]:
            found = self.decode(inputs, "--slip", 0.01, *flags, weights=weights)
            self.assert_decoded(found, expected, tolerance)
            for k, sequence in enumerate(found, 2):
                self.assertEqual(sequence["bases"], reference.bases(sequence["path"], k))

    def test_ties_and_impossible_states(self):
        inputs = []
        for k, share in itertools.product(range(2, 7), [0.02, 0.1, 0.5]):
            e = self.random.integers(-2, 1, (30, 4**k)).astype("f4")
            e[:, 1:][self.random.random((30, 4**k - 1)) > share] = -np.inf
            inputs.append(e)
        for slip in [0, 1]:
            found = self.decode(inputs, "--log", "--slip", slip, *F64 * (not slip))
            self.assert_decoded(found, [reference.viterbi(e, None, slip) for e in inputs])

    def test_skip_beats_step_beats_slip_beats_stay(self):
        # Into CGT: by a skip from AAC or TTC, a step from GCG or TCG, a slip from AAA, or a stay.
        order = [0o01, 0o75, 0o46, 0o66, 0, 0o33]
        inputs = np.full((len(order), 2, 64), -np.inf)
        for i, e in enumerate(inputs):
            e[0, order[i:]] = e[1, order[-1]] = 0
        found = self.decode([inputs], "--log", "--slip", 1)
        self.assertEqual([sequence["path"][0] for sequence in found], order)

    def test_junk_and_automatic_transitions(self):
        inputs = [self.posteriors(30, 4**k + 1) for k in range(2, 6)]
        for p in inputs:
            p[[0, 7, 8, 29], -1] = 2
            p[3, -1] = p[3, :-1].max()
        clean, kept = zip(*map(reference.drop_junk, inputs), strict=True)
        weights = [reference.auto_transitions(p) for p in clean]
        expected = list(map(reference.viterbi, map(np.log, clean), weights))
        for found in [
            self.decode(inputs, "--drop-junk", *AUTO),
            self.decode(inputs, "--drop-junk", weights=weights),
            self.decode([np.log(p) - 900 for p in inputs], "--drop-junk", "--log", *AUTO, *F64),
            self.decode(clean, *AUTO),
        ]:
            self.assert_decoded(found, expected)
        found = self.decode(inputs, "--drop-junk")
        self.assertEqual([s["kept"] for s in found], [mask.tolist() for mask in kept])

    def test_automatic_transitions_take_rows_of_any_size(self):
        p = self.posteriors(20, 64) * self.random.uniform(0.1, 3, (20, 1))
        score, path = reference.viterbi(np.log(p), reference.auto_transitions(p))
        found = self.decode([np.log(p) - 200], "--log", *AUTO) + self.decode([p * 1e25], *AUTO)
        self.assert_decoded(found, [(score - 4000, path), (score + 20 * np.log(1e25), path)])

    def test_events_that_no_move_joins(self):
        found = self.decode([np.eye(64)[[0, 63]], np.eye(64)[[5]]], *AUTO, "--slip", 0.5)
        self.assert_decoded(found, [(np.log(0.5), [0, 63]), (0, [5])])
        self.assertEqual(found[0]["bases"], "AAATTT")

    def test_a_long_sequence_keeps_its_accuracy(self):
        path = self.random.integers(0, 16, 140_000)
        p = np.full((len(path), 16), 0.02, "f4")
        p[np.arange(len(path)), path] = 0.7
        self.assert_decoded(self.decode([p]), [(len(path) * np.log(0.7), path.tolist())], 2e-7)

    def test_a_3d_file_is_a_batch(self):
        p, w = self.posteriors((3, 9), 64), self.weights((3, 8))
        found = self.decode([p.astype("f4"), p[0]], weights=[w, w[0]])
        self.assert_decoded(found, [reference.viterbi(np.log(p[i]), w[i]) for i in (0, 1, 2, 0)])
        self.assertEqual([sequence["file"] for sequence in found], ["p0.npy"] * 3 + ["p1.npy"])

    @needs_shared
    def test_real_reads(self):
        folder = SHARED / "nanonet"
        for read, expected in json.loads((folder / "expected.json").read_text()).items():
            p, w, path = (
                np.load(folder / f"{read}.{part}.npy")
                for part in ("decode50.post", "trans", "decode50.path")
            )
            found = self.decode([p], weights=[w[:50]])
            self.assert_decoded(found, [(expected["decode50_score"], path.tolist())], 1e-5)


class Usage(DecodeTest):
    def test_the_table_and_the_json(self):
        p = np.eye(17)[[1, 16, 6, 6]]
        arguments = self.arguments([p, p[1:2]], "--drop-junk")
        run = self.scree(*arguments)
        self.assertEqual(run.stdout.splitlines()[1].split()[:3], ["p0.npy", "4", "3"])
        self.assertRegex(run.stdout, r" 3  ACG\n")
        self.assertIn("warning: every event of p1.npy is junk", run.stderr)
        answer = self.json(*arguments, *AUTO)
        self.assertEqual(answer["status"], "finished")
        empty = {"file": "p1.npy", "score": 0, "path": [], "bases": "", "kept": [False]}
        self.assertEqual(answer["sequences"][1], empty)
        self.assertEqual(self.decode([p[1:2]], "--drop-junk", *AUTO)[0]["path"], [])

    def test_more_files_than_are_open_at_once_keep_their_order_and_their_transitions(self):
        inputs = [self.posteriors(events, 16) for events in (2, 3, 4)]
        weights = [self.weights(len(p)) for p in inputs]
        expected = self.decode(inputs, weights=weights)
        order = [i % 3 for i in range(4100)]
        names = [*(f"p{i}.npy" for i in order), "--transitions", *(f"w{i}.npy" for i in order)]
        self.assertEqual(self.json("decode", *names)["sequences"], [expected[i] for i in order])

    def test_probabilities_in_place_of_logarithms_get_a_warning(self):
        arguments = self.arguments([self.posteriors(3, 16)], weights=[np.exp(self.weights(3))])
        warnings = self.scree(*arguments, "--log").stderr
        for name in ["p0.npy", "w0.npy"]:
            self.assertIn(f"warning: {name} looks like probabilities", warnings)
        self.assertEqual(self.scree(*arguments, "--log", "--quiet").stderr, "")

    def test_what_is_more_than_certain_gets_a_warning(self):
        p = self.posteriors(3, 16)
        for given, flags in [(255 * p, []), (np.log(p) + 3, ["--log"])]:
            self.assertIn("above 1", self.scree(*self.arguments([given], *flags)).stderr)
        self.assertEqual(self.scree(*self.arguments([np.eye(16)])).stderr, "")

    def test_bad_numbers_are_found(self):
        for column, value, flags, fragment in [
            (4, np.nan, [], "sequence 2 of p0.npy has NaN in row 3, column 5"),
            (16, np.nan, ["--log"], "NaN in row 3, column 17"),
            (0, np.inf, ["--log"], "above 1e30 in row 3, column 1"),
            (9, -0.5, [], "add --log"),
            (16, -0.5, [], "negative probability in row 3, column 17"),
            (slice(None), 0, [], "0 for every state in row 3"),
            (slice(None), -np.inf, ["--log"], "-inf for every state in row 3"),
        ]:
            with self.subTest(fragment):
                p = self.posteriors((2, 4), 17)
                p[1, 2, column] = value
                self.assert_fails(self.arguments([p], "--drop-junk", *flags), fragment)

    def test_bad_shapes_and_flags_are_refused(self):
        p, w, junk = self.posteriors(5, 16), self.weights(5), np.eye(17)[[0, 16, 16, 1, 2]]
        spoiled = w.copy()
        spoiled[1, 2] = np.nan
        for inputs, weights, flags, fragment in [
            ([], None, [], "needs a file of posteriors"),
            ([], [w, p], [], "put the posteriors first"),
            ([p[0]], None, [], "p0.npy has the shape [16]"),
            ([p[:0]], None, [], "p0.npy has no events"),
            ([p, p[:, :4]], None, [], "p1.npy has 4 columns"),
            ([junk], None, [], "add --drop-junk"),
            ([p], None, ["--drop-junk"], "leave out --drop-junk"),
            ([p], None, ["--slip", "2"], "--slip must be"),
            ([p, p], [w], [], "has 1 for 2"),
            ([p], [w], AUTO, "not both"),
            ([p], [w.T], [], "w0.npy has the shape [3, 5]"),
            ([p], [w[:3]], [], "w0.npy has transitions for 3 events, but p0.npy has 5"),
            ([junk], [w], ["--drop-junk"], "has 3 that are not junk"),
            ([p], [spoiled], [], "w0.npy has NaN in row 2, column 3"),
        ]:
            with self.subTest(fragment):
                self.assert_fails(self.arguments(inputs, *flags, weights=weights), fragment)
