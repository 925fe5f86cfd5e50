"""pip's ways to install the package, each in a new environment and with the source deleted.

There is one compilation, without optimisation: pip builds a wheel for the git URL, and keeps it.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import unittest
import venv

import numpy as np

from tests.support.installing import VERSION, needs, run, scratch_folder
from tests.support.program import HIMMELBLAU, PATIENCE, ROOT, parse_json
from tests.support.ranks import SETTINGS, needs_mpi

PUBLISHED = [(-3.77931, -3.28319), (-2.80512, 3.13131), (3, 2), (3.58443, -1.84813)]
UNSET = {"PYTHONPATH": "", "SCREE_LIBRARY": ""}
JOB = """
import json, scree
found = scree.minimize("himmelblau.expr")
print(json.dumps({"minima": [{"x": list(each.x)} for each in found.minima],
                  "version": scree.__version__, "maps": open("/proc/self/maps").read()}))
"""


def pip(*arguments, **env):
    return subprocess.run(
        [sys.executable, "-m", "pip", "--disable-pip-version-check", *map(str, arguments)],
        env={**os.environ, **UNSET, **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=3 * PATIENCE,
    )


def commit_copy(copy):
    """Gives the commit, and its files."""
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    files = [name for name in listing.split("\0") if (ROOT / name).is_file()]
    for name in files:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "-c", "init.defaultBranch=main", "init", "--quiet")
    run(*git, "add", "--all")
    run(*git, "-c", "commit.gpgsign=false", "commit", "--quiet", "--message=copy")
    return run(*git, "rev-parse", "HEAD").strip(), files


@needs("git", "readelf")
@unittest.skipUnless((ROOT / ".git").exists(), "this is not a git checkout")
class Installs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = scratch_folder(cls.addClassCleanup)
        cls.wheels = cls.folder / "wheels"
        needed = ["scikit-build-core", f"numpy=={np.__version__}"]
        if pip("download", "--retries=1", "--dest", cls.wheels, *needed).returncode:
            raise unittest.SkipTest("pip cannot fetch the build's requirements")
        shutil.copy(HIMMELBLAU, cls.folder)

        copy = cls.folder / "copy"
        commit, cls.files = commit_copy(copy)
        cls.install("from_git", f"git+file://{copy}@{commit}")
        [cls.wheel] = (cls.folder / "cache").rglob("scree-*.whl")

        builder = cls.install("builder", "scikit-build-core")
        script = f"import scikit_build_core.build as b; b.build_sdist({str(cls.folder)!r})"
        subprocess.run([builder, "-c", script], cwd=copy, check=True, capture_output=True)
        shutil.rmtree(copy)

    @classmethod
    def install(cls, name, requirement):
        venv.create(cls.folder / name, symlinks=True)
        python = cls.folder / name / "bin/python"
        done = pip(
            *("--python", python, "install", "--no-compile", "--cache-dir", cls.folder / "cache"),
            *("--no-index", "--find-links", cls.wheels, requirement),
            SKBUILD_CMAKE_BUILD_TYPE="None",
        )
        if done.returncode:
            raise AssertionError(done.stdout[-8000:])
        return python

    def assert_works(self, prefix):
        how = {"cwd": self.folder, "env": UNSET}
        module = parse_json(run(prefix / "bin/python", "-c", JOB, **how))
        command = parse_json(
            run(prefix / "bin/scree", "minimize", HIMMELBLAU.name, "--json", **how)
        )
        for found in (module, command):
            points = sorted(tuple(round(x, 5) for x in each["x"]) for each in found["minima"])
            self.assertEqual(points, PUBLISHED)
        self.assertEqual(module["version"], VERSION)

        [package] = prefix.glob("lib/*/site-packages/scree")
        self.assertTrue((package / "py.typed").exists())
        loaded = set(re.findall(r"/\S*/lib(?:scree|jansson|utf8proc|xxhash)\S*", module["maps"]))
        self.assertIn(str(package / "libscree.so.0"), loaded)
        self.assertEqual({os.path.dirname(path) for path in loaded}, {str(package)})
        self.assertNotRegex(run("readelf", "-d", prefix / "bin/scree"), r"libscree|libmpi|[\[:]/")

    def test_a_git_url(self):
        self.assert_works(self.folder / "from_git")

    @needs_mpi
    def test_the_command_under_mpirun(self):
        command = [self.folder / "from_git/bin/scree", "minimize", HIMMELBLAU.name, "--json"]
        found = parse_json(run("mpirun", "-n", 2, *command, cwd=self.folder, env=UNSET | SETTINGS))
        self.assertEqual((found["ranks"], len(found["minima"])), (2, 4))

    def test_a_wheel(self):
        self.assertRegex(self.wheel.name, rf"^scree-{VERSION}-py3-none-linux_\w+\.whl$")
        self.install("from_wheel", self.wheel)
        self.assert_works(self.folder / "from_wheel")

    def test_an_sdist_has_all_that_the_commit_has(self):
        with tarfile.open(self.folder / f"scree-{VERSION}.tar.gz") as archive:
            packed = {name.partition("/")[2] for name in archive.getnames()}
        self.assertEqual({name for name in self.files if "/." not in f"/{name}"} - packed, set())
