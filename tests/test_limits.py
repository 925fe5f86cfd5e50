"""The table of limits is true, and what is past a limit is refused in little time and memory."""

import re
import resource
import subprocess
import sys
import unittest

import numpy as np

from tests.support.program import PATIENCE, ROOT, SCREE, ProgramTest

SANITIZED = SCREE.parent.name == "sanitizers"
UNITS = {"": 1, "MiB": 2**20, "GiB": 2**30}
DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def stated_limits():
    """Each constant that the table names, with the figure and the unit in its row."""
    page = (ROOT / "docs" / "limits.md").read_text()
    for figures, names in re.findall(r"^\|.*\|(.*)\| (`[A-Z].*`) \|$", page, re.MULTILINE):
        figures = re.sub("(?:(\\d)·)?10([⁰¹²³⁴-⁹]+)", lambda m: f"{m[1] or 1}e{m[2]}", figures)
        figures = re.findall(r"(\d[\de,]*) ?([MG]iB)?", figures.translate(DIGITS))
        for name, (figure, unit) in zip(re.findall(r"\w+", names), figures, strict=True):
            scale = 1 if name.endswith("_MIB") else UNITS[unit]
            yield name, float(figure.replace(",", "")) * scale


def constants_in(*paths):
    text = "".join(path.read_text() for path in paths)
    pattern = r"^(?:#define | {4}(?=\w+ = ))([A-Z_]+) +(?:= )?(.*?),? *(?:/\*.*)?$"
    return dict(re.findall(pattern, text, re.MULTILINE))


class Table(unittest.TestCase):
    def test_each_figure_is_that_of_the_code(self):
        code = constants_in(*ROOT.glob("src/**/*.h"), *ROOT.glob("runtime/**/*.[ch]"))
        for name, figure in stated_limits():
            with self.subTest(name):
                self.assertEqual(eval(code[name]), figure)

    def test_it_has_every_limit_of_the_headers(self):
        code = constants_in(*ROOT.glob("src/**/limits.h"), *ROOT.glob("runtime/**/limits.h"))
        self.assertEqual(code.keys() - dict(stated_limits()).keys(), {"MAX_SOURCE_BYTES"})


def lines(pattern, count):
    return "".join(pattern.format(k=k, next=k + 1) for k in range(count))


def nested(opening, core, closing, depth):
    return opening * depth + core + closing * depth


def confine():
    """A sanitizer needs terabytes of addresses."""
    resource.setrlimit(resource.RLIMIT_STACK, (256 << 10, 256 << 10))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


DEEP = "nested more than 2000 deep"
LARGE = "grows too large"
BRACKETS = nested("(", "x", ")", 200_000)
DOUBLING = "a0(x) = x\n" + lines("a{next}(x) = a{k}(x + 1)*a{k}(2x)\n", 60)
LONG_SUM = "sum(x*i*j*k for i in 1..1e8 for j in 1..1e8 for k in 1..1e8)"
NETWORK = "input 2\nlayer a = dense(1)\n"

# The source, the start of its place, and a part of the message.
EXCESSIVE = [
    (BRACKETS, "1:2001:", DEEP),
    ("-" * 200_000 + "x", "1:", DEEP),
    ("+" * 200_000 + "x", "1:", DEEP),
    ("x^" * 200_000 + "x", "1:", DEEP),
    ("if(" + "not " * 200_000 + "x < 1, 1, 2)", "1:", DEEP),
    (nested("if(x < 1, x, ", "x", ")", 200_000), "1:", DEEP),
    ("const c = " + nested("[", "1", "]", 200_000), "1:", DEEP),
    ("a0(x) = x\n" + lines("a{next}(x) = a{k}(x) + 1\n", 5000), "", "more than 3000 deep"),
    ("x" * 2000, "1:1:", "name is too long"),
    ("var x[1e11]; minimize sum(x)", "1:7:", "limit is 10000000 elements"),
    ("var x[6e6], y[6e6]; minimize 0", "1:13:", "more than 10000000 variables"),
    ("var x[1,1,1,1,1,1,1,1,1]; minimize 0", "1:23:", "at most 8 subscripts"),
    (lines("const c{k}[1e7] = {k}\n", 99) + "minimize x", "4:7:", "more than 30000000 elements"),
    (LONG_SUM, "1:", "terms, and the limit is 1e+11"),
    ("sum(x for i in 1..1e24)", "1:19:", "at most 2147483647"),
    ("sum(x*j for i in 0..4e5 for j in 1..1e9*mod(i, 2))", "1:25:", "terms, and the limit"),
    ("sum(x" + lines(" for i{k} in 1..1", 40) + ")", "1:", "more than 30 deep"),
    ("sum(sin(x*i*j) for i in 1..3e5 for j in 1..3e5)", "1:32:", "one evaluation takes"),
    ("0" + lines("+ sum(x*i*j for i in 1..1e5 for j in {k}..1e5)", 99), "1:", "one evaluation"),
    (
        "minimize x\nsubject to sum(sin(x*i*j) for j in 1..1e9) <= 1 for i in 1..99",
        "2:27:",
        "one evaluation",
    ),
    ("x*sum(1/i for i in 1..1e9)", "1:3:", "limit for a constant"),
    ("x*sum(lgamma(i) for i in 1..1e8)", "1:3:", "this constant takes"),
    ("data t; minimize sum(x*t for row in data for i in 1..1e9 for j in 1..1e9)", "1:", "terms"),
    ("var " + lines("x{k}, ", 3000) + "y in [0, 1" + "+1" * 3000 + "]; minimize y", "1:", LARGE),
    ("input 2\n" + lines("layer a{k} = dense(2)\n", 5000), "1002:7:", "at most 1000 layers"),
    ("input 1e6\nlayer a = dense(1e6)", "2:1:", "too large"),
]


class Refusals(ProgramTest):
    def setUp(self):
        super().setUp()
        np.save(self.folder / "x.npy", np.ones((4, 2), "f4"))
        np.save(self.folder / "y.npy", np.ones((4, 1), "f4"))

    def assert_refused(self, arguments, *fragments, **how):
        self.assert_fails(arguments, *fragments, preexec_fn=confine, **how)

    def write(self, source):
        (self.folder / "f.expr").write_text(source)
        return "f.expr"

    def commands(self, path):
        data = ["--x=x.npy", "--y=y.npy", "-o", "m.safetensors"]
        yield from ([name, path] for name in ["diff", "eval", "compile", "minimize", "solve"])
        yield ["fit", path, "x.npy"]
        yield ["train", path, *data]
        yield ["train", "-e", NETWORK, "--loss", path, *data]
        yield ["predict", path, "--weights=w.safetensors", "--x=x.npy", "-o", "out.npy"]

    def test_each_names_its_cause_and_place(self):
        for source, place, cause in EXCESSIVE:
            with self.subTest(source[:60]):
                self.assert_refused(["compile", self.write(source)], f"f.expr:{place}", cause)

    def test_formulas_that_double_at_each_step(self):
        derivatives = "diff(" * 60 + "sin(1" + lines("*x{k}", 60) + ")" + lines(", x{k})", 60)
        for source in [DOUBLING, derivatives]:
            with self.subTest(source[:60]):
                self.assert_refused(["compile", self.write(source)], "f.expr:", LARGE)

    def test_every_command_refuses(self):
        for source, cause in [(BRACKETS, DEEP), (f"loss(x, t) = {LONG_SUM}", "terms")]:
            for command in self.commands(self.write(source)):
                with self.subTest(command):
                    self.assert_refused(command, "f.expr:1:", cause)

    def test_an_endless_source(self):
        for command in self.commands("/dev/zero"):
            if command[0] in ["diff", "train"]:
                with self.subTest(command):
                    self.assert_refused(command, "/dev/zero", "longer than 64 MiB")
        with open("/dev/zero") as zeros:
            process = self.start("diff", "-", stdin=zeros, preexec_fn=confine)
            self.assertIn("longer than 64 MiB", self.finish(process, code=2).stderr)

    @unittest.skipIf(SANITIZED, "it is slow with a sanitizer")
    def test_a_source_with_too_many_parts(self):
        self.assert_refused(["diff", self.write("x" + "+1" * 10_000_000)], "f.expr:1:", "10000000")

    def test_a_huge_define(self):
        source = "const n = 2; var x[n]; minimize sum(x)"
        for value, cause in [
            ("1e11", "too large"),
            ("1e300", "too large"),
            (nested("(", "1", ")", 20_000), DEEP),
            ("sum(i*j for i in 1..1e9 for j in 1..1e9)", "terms"),
        ]:
            with self.subTest(value[:60]):
                self.assert_refused(["diff", "-e", source, "-D", f"n={value}"], ":1:", cause)

    def test_too_many_equations(self):
        source = "solve x = i + j for i in 1..1e4 for j in 1..1e4"
        self.assert_fails(["solve", "-e", source], ":1:1:", "more than 10000000 equations")

    def test_a_huge_hessian(self):
        np.save(self.folder / "p.npy", np.ones((1, 40_000)))
        source = "var x[40000]; minimize norm(x)"
        flags = ["--hessian", "--points=p.npy", "-o", "h.npy"]
        self.assert_fails(["eval", "-e", source, *flags], "Hessian of 40000 variables")
        source = lines("x{k}*y + ", 2000) + "y"
        self.assert_refused(["diff", "-e", source, "--hessian"], "the limit is 2000")

    def test_loops_that_the_data_makes_too_long(self):
        np.save(self.folder / "t.npy", np.ones(200_000))
        source = "data t; var a\nminimize sum(sin(a*t*i) for row in data for i in 1..1e6)"
        self.assert_fails(["minimize", "-e", source, "--data=t=t.npy"], ":2:41:", "one evaluation")


class WithinLimits(ProgramTest):
    def test_the_deepest_formulas_need_no_large_stack(self):
        for source in [
            nested("sin(", "x", ")", 1990),
            nested("if(x < 1, x, 2*", "x", ")", 990),
            nested("max(1, x, 2*", "x", ")", 990),
            nested("diff(x + ", "x", ", x)", 990),
            nested("sum(x + ", "x", " for i in 1..1)", 600),
            "a0(x) = x\n" + lines("a{next}(x) = sin(a{k}(x))\n", 1400),
        ]:
            (self.folder / "f.expr").write_text(source)
            for command, sign in [("compile", "f_gradient"), ("diff", "_dx = ")]:
                with self.subTest(source[:30], command=command):
                    self.assertIn(sign, self.scree(command, "f.expr", preexec_fn=confine).stdout)

    def test_derivatives_by_long_names_parse_again(self):
        printed = self.scree("diff", "-e", "x" * 600 + "^3", "--hessian").stdout
        self.assertEqual(self.json("eval", "-e", printed, "--at=2")["value"], 12)

    def test_a_long_formula_may_be_differentiated_by_each_of_its_variables(self):
        count = 2500
        terms = " + ".join(f"(x{k} - x{k + 1})^4 + sin(x{k})" for k in range(count))
        equations = "".join(f"solve diff(L, x{k})\n" for k in range(count))
        (self.folder / "f.expr").write_text(f"L = {terms}\n{equations}")
        self.assertIn("f_gradient", self.scree("compile", "f.expr").stdout)

    def test_a_band_counts_only_the_terms_that_it_has(self):
        source = "sum(sin(x*i + j) for i in 1..1e6 for j in i..i + 2)"
        self.assertIn("df_dx", self.scree("diff", "-e", source).stdout)

    def test_a_table_that_is_slow_to_fill_is_left_to_the_kernel(self):
        source = "sum(sin(x*sum(sin(i*j) for j in 1..1e8)) for i in 1..99)"
        self.assertNotIn("_table", self.scree("compile", "-e", source, preexec_fn=confine).stdout)


IN_A_SMALL_THREAD = """
import sys, threading, scree

def read():
    for source in sys.stdin:
        try:
            print(isinstance(scree.Problem(source), scree.Problem))
        except scree.InputError as error:
            print(str(error).splitlines()[0])

threading.stack_size(128 << 10)
threading.Thread(target=read).start()
"""


class Library(unittest.TestCase):
    @unittest.skipIf(SANITIZED, "Python cannot load a library with a sanitizer")
    def test_it_refuses_and_goes_on_in_a_thread_with_a_small_stack(self):
        sources = [BRACKETS, "var x[1e11]; minimize 0", LONG_SUM, nested("sin(", "x", ")", 1990)]
        run = subprocess.run(
            [sys.executable, "-c", IN_A_SMALL_THREAD],
            input="\n".join(sources),
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            preexec_fn=confine,
            check=True,
        )
        answers = run.stdout.splitlines()
        self.assertEqual(len(answers), len(sources), run.stderr)
        for answer, part in zip(answers, [DEEP, "too large", "terms", "True"], strict=True):
            self.assertIn(part, answer)
