"""The manual's links, and the rules by which its pages are run."""

import re
import textwrap
import unittest

from tests.support import markdown, shown
from tests.support.program import ROOT
from tests.support.reader import Reader


class Links(unittest.TestCase):
    def test_each_leads_somewhere(self):
        for page in markdown.PAGES:
            for link in markdown.links(page.read_text()):
                if "://" in link:
                    continue
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, markdown.anchors(target.read_text()))

    def test_the_readme_leads_to_every_page(self):
        readme, *pages = markdown.PAGES
        linked = {ROOT / link for link in markdown.links(readme.read_text())}
        self.assertEqual(set(pages) - linked, set())


class Names(unittest.TestCase):
    def test_each_function_and_file_that_is_named_exists(self):
        headers = "".join(path.read_text() for path in (ROOT / "include" / "scree").glob("*.h"))
        declared = set(re.findall(r"\w+", headers))
        for page in markdown.PAGES:
            for span in markdown.spans(page.read_text()):
                with self.subTest(page=page.name, span=span):
                    if name := re.fullmatch(r"(scree_\w*[a-z])(\(\))?", span):
                        self.assertTrue(name[1] in declared)
                    if re.fullmatch(
                        r"(bench|cli|examples|kernels|runtime|scripts|src|tests)/[\w./]*", span
                    ):
                        self.assertTrue((ROOT / span).exists())


def faults_of(page):
    class Page(Reader):
        def runTest(self):
            self.follow(page)

    result = unittest.TestResult()
    Page().run(result)
    return [report for _, report in result.failures + result.errors]


def fence(language, text):
    return f"```{language}\n{text}\n```\n\n"


class Rules(unittest.TestCase):
    """No fault in a page slips by."""

    def test_wrong_blocks_fail(self):
        diff = fence("sh", "scree diff -e x^2")
        for page, fragment in [
            ("Text.\n\n" + textwrap.indent("scree devices", "    "), "mark this block"),
            (fence("", "true"), "mark this block"),
            (fence("text", "true"), "mark this block"),
            (fence("sh quick", "true"), "mark this block"),
            ("```sh\ntrue\n", "mark this block"),
            (fence("sh", "scree diff absent.expr | cat\ntrue"), "cannot read"),
            (fence("sh", "bench/run fit\nscree dif"), "did you mean"),
            (fence("console", "$ scree diff -e x^2\n...\ndf_dx = 3*x\n..."), "the page shows"),
            (fence("python", "print(1 + 1)") + fence("text output", "3"), "the page shows"),
            (fence("python", "absent"), "NameError"),
            (fence("c", "int main(void) { return 7; }"), "7 != 0"),
            (fence("c unused.c", "int x;"), "no later block"),
            (fence("c prototypes", "real NAME_value(real *x);"), "nothing has"),
            (fence("expr", "minimize x +"), "error"),
            (fence("csv", "1,2\n3"), "error"),
            (diff + fence("json", '{"variables": ["x", ...]}'), "no command on the page"),
            (diff + '`{"variables", "text"}`', "no command on the page"),
            ("`scree diff absent.expr`", "cannot read"),
            ("`scree diff FILE --slow`", "--slow"),
            ("`scree integrate`", "integrate"),
        ]:
            with self.subTest(page):
                (fault,) = faults_of(page)
                self.assertIn(fragment, fault)

    def test_a_page_shares_its_files_and_its_names(self):
        page = fence("expr f.expr", "x^2") + fence("sh", "scree diff f.expr -o d.expr")
        page += fence("python", "from pathlib import Path") + fence(
            "python", "print(Path('d.expr').read_text())"
        )
        page += fence("text output", "...\ndf_dx = 2*x\n...")
        self.assertEqual(faults_of(page + '`{"variables", "source"}`'), [])

    def test_numbers_agree_to_the_digits_shown(self):
        for text, printed, is_same in [
            ("x 3.14", "x  3.14159", True),
            ("x 3.16", "x 3.14159", False),
            ("3 rows", "4 rows", False),
            ("at 0", "at 7e-31", True),
            ("at -1", "at 1", False),
            ("1 on ...", "1 on a CPU", True),
            ("a\nb", "a", False),
            ("a", "a\nb", False),
            ("a\n...\nd", "a\nb\nc\nd", True),
        ]:
            self.assertEqual(shown.is_same_output(text, printed), is_same, text)
        self.assertTrue(shown.is_same_output("1 in 25,000", "1 in 900", varies=True))
        self.assertFalse(shown.is_same_output("1 in 25,000", "1 of 900", varies=True))
