"""What the package says and stores is in its own public words."""

import dataclasses
import pickle
import re
import warnings

import numpy as np

from tests.support.package import PackageTest, scree
from tests.support.program import ROOT

with_keywords = scree._keywords.with_keywords
C_TOKEN = re.compile(r"/\*.*?\*/|'(?:\\.|[^'])'|((?:\"(?:\\.|[^\"\\])*\"\s*)+)", re.DOTALL)
NETWORK = "input 2; layer fc = dense(2)"


def library_strings():
    for path in [*(ROOT / "src").rglob("*.c"), *(ROOT / "runtime").rglob("*.c")]:
        for literals in filter(None, C_TOKEN.findall(path.read_text())):
            yield "".join(re.findall(r'"((?:\\.|[^"\\])*)"', literals))


class Messages(PackageTest):
    def test_errors_name_keywords(self):
        x = np.zeros((4, 2))
        train = scree.Model(NETWORK, loss="mse").train
        self.refuses(
            "give data=", scree.minimize, "data t; minimize sum((x - t)^2 for row in data)"
        )
        self.refuses(
            "define k: .*\n.* with params=", scree.Problem, "param k = 1; k*x", define={"k": 2}
        )
        self.refuses("use Model.train or Model.predict", scree.minimize, NETWORK)
        self.refuses("^rbm_k must be a whole number", train, x, x, rbm_k=0)
        self.refuses('^rbm_k= needs pretrain="rbm"', train, x, x, rbm_k=2)
        self.refuses('^math="bf16" rounds', train, x, x, math="bf16", precision="f64")
        self.refuses("add drop_junk=True", scree.decode, np.full((3, 17), 0.1))

    def test_warnings_name_keywords(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            scree._errors.warn_of_notes("give --rbm-steps, or try --time 60.")
        self.assertEqual(
            [str(each.message) for each in caught], ["give rbm_steps=, or try time=60."]
        )

    def test_the_users_own_text_is_left_alone(self):
        self.refuses(r"\n    1 - --x -D \+ \)", scree.Problem, "1 - --x -D + )")
        for text in ("'a --lr b' is not a number", "cannot open --x.csv", "a/--log", "-Dx", "-one"):
            self.assertEqual(with_keywords(text), text)

    def test_every_flag_that_the_library_names_has_a_keyword(self):
        named = [text for text in library_strings() if re.search(r"(^|[ `(])--[a-z]", text)]
        self.assertGreater(len(named), 40)
        self.assertEqual([text for text in named if "--" in with_keywords(text.lstrip())], [])

    def test_pickles_hold_public_names(self):
        kinds = [getattr(scree, name) for name in scree.__all__]
        for kind in filter(dataclasses.is_dataclass, kinds):
            stored = pickle.dumps(kind(*range(len(dataclasses.fields(kind)))))
            self.assertNotIn(b"scree._", stored)
            self.assertIs(type(pickle.loads(stored)), kind)
        for kind in (scree.InputError, scree.SystemFailure, scree.Stopped, scree.ScreeWarning):
            self.assertNotIn(b"scree._", pickle.dumps(kind("cause")))
