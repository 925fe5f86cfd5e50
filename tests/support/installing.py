"""For the tests of what is installed, which reuse the build that holds the program under test."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.support.program import PATIENCE, ROOT, SCREE, parse_json

BUILD = SCREE.parent
VERSION = re.search(r"project\(scree VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]


def needs(*programs):
    absent = [program for program in programs if not shutil.which(program)]
    return unittest.skipIf(absent, f"there is no {' or '.join(absent)}")


def run(*command, env=None, code=0, **how):
    """Gives the standard output. A command that succeeds must have nothing to complain of."""
    done = subprocess.run(
        list(map(str, command)),
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        **how,
    )
    if done.returncode != code or (code == 0 and done.stderr):
        raise AssertionError(f"{command} gave {done.returncode}\n{done.stdout}\n{done.stderr}")
    return done.stderr if code else done.stdout


def scratch_folder(add_cleanup):
    folder = tempfile.TemporaryDirectory()
    add_cleanup(folder.cleanup)
    return Path(folder.name).resolve()


def install_and_move(folder):
    """Gives the prefix, which is neither the configured one nor the one that was installed to."""
    run("cmake", "--install", BUILD, "--prefix", "/opt/first", env={"DESTDIR": folder / "staged"})
    (folder / "staged/opt/first").rename(folder / "moved")
    return folder / "moved"


def shell_fences(page):
    return re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


class InstalledTest(unittest.TestCase):
    """A subclass sets `prefix`. Each test has an empty folder."""

    def setUp(self):
        self.folder = scratch_folder(self.addCleanup)

    def assert_stands_alone(self):
        """No file names the checkout, and the program does its main job with its own library."""
        for path in self.prefix.rglob("*"):
            if path.is_symlink():
                self.assertIn(self.prefix, path.resolve(strict=True).parents)
            elif path.is_file() and path.suffix != ".a":
                is_binary = path.read_bytes().startswith(b"\x7fELF")
                text = run("readelf", "-d", path).encode() if is_binary else path.read_bytes()
                for place in (ROOT, BUILD):
                    self.assertNotRegex(text, rb"(?<![\w.])%s\b" % re.escape(bytes(place)), path)

        shutil.copy(self.prefix / "share/doc/scree/examples/himmelblau.expr", self.folder)
        log = self.folder / "loader"
        program = self.prefix / "bin/scree"
        env = {"LD_LIBRARY_PATH": "", "LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": log}
        self.assertEqual(run(program, "--version", cwd=self.folder, env=env), f"scree {VERSION}\n")
        [log] = self.folder.glob("loader.*")
        [library] = re.findall(r"calling init: (.*libscree.*)", log.read_text())
        self.assertIn(self.prefix, Path(library).resolve().parents)
        self.assertNotIn(f"={ROOT}/", log.read_text())

        found = parse_json(run(program, "minimize", "himmelblau.expr", "--json", cwd=self.folder))
        points = sorted(tuple(round(x, 5) for x in m["x"]) for m in found["minima"])
        published = [(-3.77931, -3.28319), (-2.80512, 3.13131), (3, 2), (3.58443, -1.84813)]
        self.assertEqual(points, published)
