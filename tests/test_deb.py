"""The Debian package, unpacked in a scratch folder."""

import gzip
import re

from tests.support.installing import BUILD, VERSION, InstalledTest, needs, run, scratch_folder
from tests.support.program import parse_json


@needs("dpkg-deb", "dpkg-shlibdeps")
class Package(InstalledTest):
    @classmethod
    def setUpClass(cls):
        folder = scratch_folder(cls.addClassCleanup)
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, umask=0o077)
        [cls.package] = folder.glob(f"scree_{VERSION}_*.deb")
        run("dpkg-deb", "-x", cls.package, folder / "root")
        cls.prefix = folder / "root/usr"

    def field(self, name):
        return run("dpkg-deb", "--field", self.package, name)

    def test_the_program_stands_alone(self):
        self.assert_stands_alone()

    def test_it_depends_on_its_libraries_and_a_driver_but_not_on_mpi(self):
        depends = self.field("Depends")
        for name in ("libc6", "jansson", "utf8proc", "xxhash", "zlib", "libopencl", "| opencl-icd"):
            self.assertIn(name, depends)
        self.assertNotRegex(depends, "mpi|scree")
        has_module = any(BUILD.glob("libscree-mpi.so*"))
        self.assertEqual("mpi" in self.field("Suggests"), has_module)
        self.assertEqual(any(self.prefix.rglob("libscree-mpi.so.0")), has_module)

    @needs("mpirun")
    def test_the_program_finds_its_module_under_mpirun(self):
        if not any(BUILD.glob("libscree-mpi.so*")):
            self.skipTest("the build has no MPI")
        source = self.prefix / "share/doc/scree/examples/himmelblau.expr"
        job = [self.prefix / "bin/scree", "minimize", source, "--starts", 1000, "--json"]
        run("mpirun", "-n", 2, "sh", "-c", '"$@" >>answer', "sh", *job, cwd=self.folder)
        # Ranks that had not joined would each have written an object.
        self.assertEqual(len(parse_json((self.folder / "answer").read_text())["minima"]), 4)

    def test_it_keeps_to_the_ways_of_debian(self):
        triggers = run("dpkg-deb", "--info", self.package, "triggers")
        self.assertEqual(triggers, "activate-noawait ldconfig\n")
        [page] = (self.prefix / "share/man/man1").iterdir()
        self.assertIn(b".TH SCREE 1", gzip.decompress(page.read_bytes()))
        self.assertTrue((self.prefix / "share/zsh/vendor-completions/_scree").is_file())
        for line in run("dpkg-deb", "--contents", self.package).splitlines():
            self.assertTrue(
                re.match(r"(.rwxr-xr-x|-rw-r--r--|l\S+) root/root .* \./usr/", line), line
            )
