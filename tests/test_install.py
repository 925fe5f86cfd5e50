"""`cmake --install`, and programs outside the checkout that use what it gives."""

import re
import shlex
import shutil

import numpy as np

from tests.support.installing import (
    BUILD,
    VERSION,
    InstalledTest,
    install_and_move,
    needs,
    run,
    scratch_folder,
    shell_fences,
)
from tests.support.program import ROOT

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def reference_fit(source):
    """Gauss-Newton on the example's data. Gives height, its error, tau and its error."""
    arrays = re.findall(r"\[ROWS\] = \{(.*?)\}", source)
    t, y = (np.array(array.split(","), float) for array in arrays)
    x = np.array([5.0, 2.0])
    for _ in range(30):
        decay = np.exp(-t / x[1])
        slopes = np.column_stack([decay, x[0] * decay * t / x[1] ** 2])
        step, squares, *_ = np.linalg.lstsq(slopes, y - x[0] * decay, rcond=None)
        x += step
    errors = np.sqrt(np.diag(np.linalg.inv(slopes.T @ slopes)) * squares / (len(t) - 2))
    return [x[0], errors[0], x[1], errors[1]]


class Prefix(InstalledTest):
    @classmethod
    def setUpClass(cls):
        cls.prefix = install_and_move(scratch_folder(cls.addClassCleanup))
        cls.libdir = next(cls.prefix.rglob("libscree.a")).parent
        cls.examples = cls.prefix / "share/doc/scree/examples"
        cls.example = cls.examples / "c/fit_decay.c"
        cls.headers = sorted((cls.prefix / "include/scree").iterdir())

    def pkg_config(self, *flags):
        env = {"PKG_CONFIG_LIBDIR": self.libdir / "pkgconfig"}  # so with no other package
        return shlex.split(run("pkg-config", *flags, "scree", env=env))

    def build(self, *command):
        run(*command, *STRICT, *self.pkg_config("--cflags"), "-o", self.folder / "program")
        return self.folder / "program"

    def shared_flags(self):
        return [*self.pkg_config("--libs"), f"-Wl,-rpath,{self.libdir}"]

    def static_flags(self):
        archive = self.pkg_config("--variable=libdir")[0] + "/libscree.a"
        return [archive, "-Wl,--as-needed", *self.pkg_config("--static", "--libs")]

    def assert_fits(self, program, shared):
        self.assertEqual("[libscree.so.0]" in run("readelf", "-d", program), shared)
        found = re.fullmatch(r"height = (.*) \+- (.*)\ntau = (.*) \+- (.*)\n", run(program))
        expected = reference_fit(self.example.read_text())
        np.testing.assert_allclose(np.array(found.groups(), float), expected, atol=1e-6)

    def configure(self, text, **how):
        start = "cmake_minimum_required(VERSION 3.19)\nproject(user LANGUAGES C)\n"
        (self.folder / "CMakeLists.txt").write_text(start + text)
        prefix = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        return run("cmake", "--no-warn-unused-cli", "-B", "out", prefix, cwd=self.folder, **how)

    def test_the_program_stands_alone(self):
        self.assert_stands_alone()

    def test_find_package_gives_both_libraries(self):
        prefix = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        run("cmake", "-S", self.example.parent, "-B", self.folder, prefix)
        run("cmake", "--build", self.folder)
        self.assert_fits(self.folder / "fit_decay", shared=True)
        self.assert_fits(self.folder / "fit_decay_static", shared=False)

    def test_find_package_checks_the_version(self):
        self.configure(
            f"find_package(scree {VERSION} EXACT REQUIRED)\nfind_package(scree REQUIRED)"
        )
        self.assertIn(VERSION, self.configure("find_package(scree 99 REQUIRED)", code=1))
        self.assertIn("no components", self.configure("find_package(scree REQUIRED gpu)", code=1))

    def test_pkg_config_gives_both_libraries_to_c99(self):
        self.assert_fits(self.build("cc", "-std=c99", self.example, *self.shared_flags()), True)
        self.assert_fits(self.build("cc", "-std=c99", self.example, *self.static_flags()), False)

    @needs("c++")
    def test_the_example_is_cpp_too(self):
        source = shutil.copy(self.example, self.folder / "example.cpp")
        self.assert_fits(self.build("c++", "-std=c++11", source, *self.shared_flags()), True)

    def test_a_program_may_use_the_names_that_the_archive_uses_inside(self):
        names = ["allocate", "text_free", "device_open"]
        symbols = run("nm", self.libdir / "libscree.a")
        for name in names:
            self.assertIn(f" t {name}\n", symbols)
        own = self.folder / "own.c"
        own.write_text("".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in names))
        self.assert_fits(self.build("cc", self.example, own, *self.static_flags()), False)

    def declared(self):
        text = "".join(header.read_text() for header in self.headers)
        names = re.findall(r"\b(scree_\w+)\(", re.sub(r"/\*.*?\*/", "", text, flags=re.S))
        self.assertIn("scree_minimize", names)
        return sorted(names)

    def test_both_libraries_export_just_what_the_headers_declare(self):
        for flag, library in (("--dynamic", "libscree.so"), ("--extern-only", "libscree.a")):
            listing = run("nm", flag, "--defined-only", self.libdir / library)
            self.assertEqual(sorted(re.findall(r" \w (\S+)$", listing, re.M)), self.declared())

    @needs("c++")
    def test_every_function_links_from_cpp_through_the_one_header(self):
        source = self.folder / "all.cpp"
        uses = "".join(f"auto *use_{name} = {name};\n" for name in self.declared())
        source.write_text(f"#include <scree/scree.h>\n{uses}int main() {{}}\n")
        self.build("c++", source, *self.shared_flags())

    @needs("c++")
    def test_each_header_stands_alone(self):
        self.assertEqual(len(self.headers), len(list((ROOT / "include/scree").glob("*.h"))))
        for header in self.headers:
            source = f'#include "{header}"\n' * 2
            run("cc", "-xc", "-std=c99", *STRICT, "-fsyntax-only", "-", input=source)
            run("c++", "-xc++", "-std=c++11", *STRICT, "-fsyntax-only", "-", input=source)

    def test_the_version_is_the_same_everywhere(self):
        header = (self.prefix / "include/scree/core.h").read_text()
        self.assertEqual(".".join(re.findall(r"define SCREE_VERSION_\w+ (\d+)", header)), VERSION)
        self.assertEqual(self.pkg_config("--modversion"), [VERSION])
        self.assertEqual((self.libdir / "libscree.so").resolve().name, f"libscree.so.{VERSION}")

    @needs("dpkg-shlibdeps")
    def test_the_commands_in_the_docs_run(self):
        """But for installs of packages, and the build, which is the one under test."""
        if self.libdir != self.prefix / "lib":
            self.skipTest("the docs take the default libdir")
        (self.folder / "examples").symlink_to(self.examples)
        (self.folder / "build").symlink_to(BUILD)
        script = "".join(shell_fences("install.md") + shell_fences("c-library.md"))
        passed_over = r"^(sudo|pip|cmake -S \.|cmake --build build) .*"
        script = re.sub(passed_over, "", script.replace("\\\n", ""), flags=re.M)
        output = run("bash", "-euc", script, cwd=self.folder, env={"HOME": self.folder})
        self.assertEqual(output.count("tau = "), 3)

    def test_a_deeper_libdir_is_found_from_the_other_files(self):
        libdir = "-DCMAKE_INSTALL_LIBDIR=lib/some-arch"
        run("cmake", "-S", ROOT, "-B", self.folder, "-GNinja", "-DSCREE_TESTS=OFF", libdir)
        self.libdir = self.folder / "lib/some-arch"
        (self.libdir / "pkgconfig").mkdir(parents=True)
        shutil.copy(self.folder / "to_install/scree.pc", self.libdir / "pkgconfig")
        for name, folder in (("libdir", self.libdir), ("includedir", self.folder / "include")):
            [path] = self.pkg_config(f"--variable={name}")
            self.assertEqual((self.folder / path).resolve(), folder)
        self.assertIn("ORIGIN/../lib/some-arch", (self.folder / "build.ninja").read_text())

    def test_the_checkout_can_be_part_of_another_project(self):
        """The build is only planned, to spare a second compilation."""
        text = f'add_subdirectory("{ROOT}" scree)\n'
        for kind in ("scree", "static"):
            text += f'add_executable(with_{kind} "{self.example}")\n'
            text += f"target_link_libraries(with_{kind} scree::{kind})\n"
        self.configure(text, env={"CMAKE_GENERATOR": "Ninja"})
        commands = run("ninja", "-C", self.folder / "out", "-t", "commands")
        self.assertRegex(commands, r"-o with_static .*libscree\.a .*jansson")
        self.assertRegex(commands, r"-o with_scree .*libscree\.so")
        self.assertIn("kernels/", re.search(r"-DFILES=.*", commands)[0])
        self.assertNotRegex(commands, "bench_|test_")
