"""The Python package of the checkout, on the library that lies beside the program."""

import os
import subprocess
import sys
import textwrap
import warnings

from tests.support.program import PATIENCE, ROOT, SCREE, ProgramTest

os.environ.setdefault("SCREE_LIBRARY", str(SCREE.with_name("libscree.so")))
sys.path.insert(0, str(ROOT / "python"))

import scree  # noqa: E402

__all__ = ["PackageTest", "scree"]


class PackageTest(ProgramTest):
    """A warning that a test does not expect fails it."""

    def setUp(self):
        super().setUp()
        catching = warnings.catch_warnings()
        catching.__enter__()
        self.addCleanup(catching.__exit__, None, None, None)
        warnings.simplefilter("error", scree.ScreeWarning)

    def refuses(self, pattern, function, *arguments, **options):
        with self.subTest(pattern), self.assertRaisesRegex(scree.InputError, pattern):
            function(*arguments, **options)

    def python(self, script, env=None):
        """Runs a script in a process group of its own, and gives what it prints."""
        ended = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script)],
            cwd=self.folder,
            env={**os.environ, "PYTHONPATH": str(ROOT / "python"), **(env or {})},
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            start_new_session=True,
        )
        self.assertEqual((ended.returncode, ended.stderr), (0, ""), ended.stdout)
        return ended.stdout
