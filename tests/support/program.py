"""Runs the scree program as a user does."""

import contextlib
import json
import os
import pty
import select
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SCREE = Path(os.environ.get("SCREE", ROOT / "build" / "scree")).resolve()
SHARED = Path(os.environ.get("SCREE_SHARED", ROOT.parent / "shared")).resolve()
EXAMPLES = ROOT / "examples"
HIMMELBLAU = EXAMPLES / "himmelblau.expr"
PATIENCE = 300  # seconds: only so that a hang ends

needs_shared = unittest.skipUnless((SHARED / "problems").is_dir(), f"there is no {SHARED}")


def parse_json(text):
    """Refuses the bare NaN and Infinity that Python would take."""

    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    return json.loads(text, parse_constant=refuse)


def read_terminal(terminal, until=None):
    """What the program writes to a terminal, up to its end or to the first sight of `until`."""
    shown = b""
    with contextlib.suppress(OSError):  # how Linux reports the end
        while not (until and until in shown) and select.select([terminal], [], [], PATIENCE)[0]:
            piece = os.read(terminal, 4096)
            if not piece:
                break
            shown += piece
    return shown.decode()


class ProgramTest(unittest.TestCase):
    """Each test has an empty folder, in which the program runs."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def start(self, *arguments, env=None, **how):
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **(env or {})}
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [SCREE, *map(str, arguments)],
            cwd=self.folder,
            env=environment,
            encoding="utf-8",
            **{**streams, **how},
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_on_terminal(self, *arguments, **how):
        """Returns the process, and the terminal that is its standard error."""
        terminal, device = pty.openpty()
        self.addCleanup(os.close, terminal)
        process = self.start(*arguments, stderr=device, **how)
        os.close(device)
        return process, terminal

    def finish(self, process, code=0, stdin=None):
        stdout, stderr = process.communicate(stdin, timeout=PATIENCE)
        self.assertEqual(process.returncode, code, f"{process.args}\n{stdout}\n{stderr}"[:4000])
        return subprocess.CompletedProcess(process.args, code, stdout, stderr)

    def scree(self, *arguments, code=0, stdin=None, **how):
        return self.finish(self.start(*arguments, **how), code, stdin)

    def json(self, *arguments, **how):
        return parse_json(self.scree(*arguments, "--json", **how).stdout)

    def minimize(self, source, *flags, **how):
        return self.json("minimize", "-e", source, *flags, **how)

    def solve(self, source, *flags, **how):
        return self.json("solve", "-e", source, *flags, **how)

    def assert_fails(self, arguments, *fragments, code=2, **how):
        run = self.scree(*arguments, code=code, **how)
        self.assertEqual(run.stdout, "")
        for fragment in ("error: ", *fragments):
            self.assertIn(fragment, run.stderr)
