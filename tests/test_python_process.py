"""The package as a guest in a process: callbacks, Ctrl-C, signals, forks and imports."""

import os
import threading

from tests.support.package import PackageTest, scree
from tests.support.program import HIMMELBLAU

POCL = "Portable Computing Language"
ENDLESS = {"starts": 1e15}

PRELUDE = f"""
import os, signal, sys, threading, time
import scree
SOURCE = {str(HIMMELBLAU)!r}

def interrupt_when(is_time):
    def wait():
        while not is_time():
            time.sleep(0.005)
        os.killpg(0, signal.SIGINT)  # as a terminal does, to this script's own group
    threading.Thread(target=wait).start()
"""


class Callbacks(PackageTest):
    def test_true_or_stop_iteration_ends_the_search(self):
        seen = []

        def watch(progress):
            seen.append((progress.starts, threading.current_thread()))
            return progress.starts > 0

        found = scree.minimize(HIMMELBLAU, callback=watch, **ENDLESS)
        self.assertEqual((found.status, found.success), ("interrupted", False))
        self.assertLess(found.fun, 1e-6)
        self.assertEqual({thread for _, thread in seen}, {threading.current_thread()})
        found = scree.minimize(HIMMELBLAU, callback=lambda _: next(iter([])), **ENDLESS)
        self.assertEqual(found.status, "interrupted")

    def test_an_exception_propagates_and_leaves_no_file(self):
        options = {"callback": lambda _: 1 / 0, "output": self.folder / "ends.npy", **ENDLESS}
        self.assertRaises(ZeroDivisionError, scree.minimize, HIMMELBLAU, **options)
        self.assertEqual(self.files(), [])

    def test_a_callback_may_call_the_package(self):
        def nested(_):
            return scree.minimize(HIMMELBLAU, starts=200).success and f.value(3) == 9

        f = scree.compile("x^2")
        self.assertEqual(
            scree.minimize(HIMMELBLAU, callback=nested, **ENDLESS).status, "interrupted"
        )


class Processes(PackageTest):
    def script(self, text, **env):
        return self.python(PRELUDE + text.replace("\n" + " " * 12, "\n"), env).split()

    def test_ctrl_c_in_a_build_and_in_a_search(self):
        """The first falls while PoCL compiles, since its caches are empty."""
        if all(device.platform != POCL for device in scree.devices()):
            self.skipTest("there is no PoCL")
        words = self.script(
            """
            from pathlib import Path
            for is_time in (lambda: any(Path("pocl").rglob("*.cl")), lambda: not time.sleep(0.2)):
                try:
                    interrupt_when(is_time)
                    scree.minimize(SOURCE, starts=1e15)
                except KeyboardInterrupt:
                    print(len(scree.minimize(SOURCE, starts=200).minima))
            """,
            SCREE_DEVICE=POCL,
            SCREE_CACHE=str(self.folder / "scree"),
            POCL_CACHE_DIR=str(self.folder / "pocl"),
        )
        self.assertEqual(words, ["4", "4"])

    def test_ctrl_c_in_a_file_that_never_ends(self):
        """The writer ends only when the reader has closed the pipe."""
        os.mkfifo(self.folder / "rows")
        words = self.script("""
            import contextlib
            def write(opened):
                with contextlib.suppress(BrokenPipeError), open("rows", "wb", 0) as rows:
                    while rows.write(b"1,2\\n" * 100000):
                        opened.set()
            for read in (
                lambda path: scree.fit("data x, y; var a; fit y = a*x", path),
                lambda path: scree.minimize(SOURCE, init=path),
                scree.read_tensor,
                scree.inspect,
            ):
                opened = threading.Event()
                writer = threading.Thread(target=write, args=[opened])
                writer.start()
                try:
                    interrupt_when(opened.is_set)
                    read("rows")
                except KeyboardInterrupt:
                    writer.join()
                    print("stopped")
            """)
        self.assertEqual(words, ["stopped"] * 4)

    def test_signal_handlers_stay_and_a_running_search_does_not_hold_up_the_exit(self):
        words = self.script("""
            signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
            began = threading.Event()
            options = {"starts": 1e15, "callback": lambda _: began.set()}
            threading.Thread(target=lambda: scree.minimize(SOURCE, **options), daemon=True).start()
            began.wait()
            signal.raise_signal(signal.SIGUSR1)
            """)
        self.assertEqual(words, ["handled"])

    def test_a_fork_works_before_the_first_use_and_is_refused_after(self):
        words = self.script("""
            import warnings
            warnings.simplefilter("ignore", DeprecationWarning)
            def in_child(work):
                if os.fork():
                    return os.wait()
                try:
                    print(work(), flush=True)
                except scree.SystemFailure as error:
                    print("spawn" in str(error) and "refused", flush=True)
                sys.exit()
            scree.Problem(SOURCE)
            in_child(lambda: scree.minimize(SOURCE, starts=200).success)
            f = scree.compile("x^2")
            f(1)
            in_child(lambda: f(1))
            in_child(lambda: scree.minimize(SOURCE))
            in_child(lambda: scree.Problem("z^2").variables[0])
            """)
        self.assertEqual(words, ["True", "refused", "refused", "z"])

    def test_the_import_is_light(self):
        words = self.script("""
            scree.compile("x^2")(1)
            print(*{"sympy", "torch", "scipy", "numpy"} & set(sys.modules), scree.__version__)
            """)
        self.assertEqual(words, ["numpy", self.scree("--version").stdout.split()[1]])

    def test_a_missing_library_or_loader_is_an_import_error(self):
        script = "try:\n import scree\nexcept ImportError as error:\n print(error)"
        self.assertIn("absent.so", self.python(script, {"SCREE_LIBRARY": "./absent.so"}))
        library = scree._library.PATH.read_bytes().replace(b"libOpenCL.so.1", b"libOpenCL.so.9")
        (self.folder / "needy.so").write_bytes(library)
        self.assertIn("ocl-icd-libopencl1", self.python(script, {"SCREE_LIBRARY": "./needy.so"}))
