"""The pieces of the language that the manual shows within its lines and tables."""

import re

from tests.support.markdown import spans
from tests.support.program import ROOT, ProgramTest

LANGUAGE = (ROOT / "docs" / "language.md").read_text()
# What each word that stands for something of the reader's own is replaced by.
BLANKS = {"E": "x^2", "L": "x", "R": "2*y", "W": "y", "NAME": "mse", "…": "x", "condition": "x > 0"}
BLANKS |= {"n": "3", "units": "4", "channels": "4", "size": "2", "activation": "tanh"}
UNDERSTOOD = "depends on data|is a network|no variables to differentiate by"
STATEMENT = re.compile(r"(const|param|var|data|minimize|maximize|solve|subject to|fit) (?!const)")


def column(heading, index=0):
    """The spans in a column of the table whose first heading is given."""
    rows = re.search(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", LANGUAGE, re.MULTILINE)[1]
    return [span for row in rows.splitlines() for span in spans(row.split(" | ")[index])]


def fill(text):
    """But for a name that is being given a value."""
    return re.sub(r"\w+\b(?! = \w+[,)]| = 10)|…", lambda word: BLANKS.get(word[0], word[0]), text)


def in_context(piece):
    """A whole source that holds the piece."""
    rest = {"fit": "data y", "data": "fit t = x", "subject": "minimize x"}
    rest |= dict.fromkeys(["const", "param", "var"], "minimize 1")
    if piece.startswith("["):
        piece = f"const c = {piece}"
    if size := re.match(r"var x\[(\d)\].*\[lo, hi\]", piece):
        piece += f"; const lo = {[0] * int(size[1])}; const hi = {[9] * int(size[1])}"
    return f"{piece}; {rest.get(piece.split()[0], '')}"


class Pieces(ProgramTest):
    def assert_read(self, source):
        """`diff` needs no device, and gives those refusals only for a source that is sound."""
        process = self.start("diff", "-e", source)
        complaint = process.communicate()[1]
        is_read = process.returncode == 0 or re.search(UNDERSTOOD, complaint)
        self.assertTrue(is_read, f"{source}\n{complaint}")

    def test_statements(self):
        statements = set(filter(STATEMENT.match, spans(LANGUAGE))) - set(column("Refused"))
        self.assertGreater(len(statements), 20)
        for statement in statements:
            self.assert_read(in_context(fill(statement)))

    def test_functions(self):
        for name, arguments in re.findall(r"(\w+)(\(.*?\))?", " ".join(column("Functions"))):
            self.assert_read(name + fill(arguments or "(x)"))

    def test_inputs_and_layers(self):
        for statement in column("Input"):
            self.assert_read(f"{statement}; layer fc = dense(10, activation = relu)")
        for layer in column("Layer"):
            sample = "1, 28, 28" if re.match("conv|...pool", layer) else "steps, 4"
            self.assert_read(f"const p = 0.2; input {sample}; layer a = {fill(layer)}")

    def test_what_is_refused_and_what_to_write(self):
        for piece in set(column("Refused")) - {"x", "y"}:
            self.assert_fails(["diff", "-e", in_context(piece.replace("xy", "xy + x + y"))])
        for piece in set(column("Refused", 1)) - {"#", "const"}:
            self.assert_read(in_context(piece))
