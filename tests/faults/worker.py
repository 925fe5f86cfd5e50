"""Drives faulty_scree: a run of a command, with one call stack that fails."""

import enum
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.support.program import PATIENCE, SCREE

FAULTY_SCREE = SCREE.parent / "tests" / "faults" / "faulty_scree"
HOLDINGS = (
    "allocations",
    "mappings",
    "threads",
    "OpenCL objects",
    "loans to a kernel",
    "descriptors",
)


class Mode(enum.IntEnum):
    """As in injector.h."""

    RECORD = 0
    ONCE = 1
    LASTING = 2
    KILL = 3


class Site(NamedTuple):
    fault: str
    call: str
    stack: str
    mark: str
    frames: tuple

    def describe(self):
        addresses = [f"{int(frame, 16) - 1:x}" for frame in self.frames[2:]]
        command = ["addr2line", "--functions", "--pretty-print", "--basenames", "-e", FAULTY_SCREE]
        lines = subprocess.run([*command, *addresses], capture_output=True, text=True).stdout
        return f"{self.call} < " + " < ".join(lines.splitlines())


class Run(NamedTuple):
    code: int  # negative for a signal
    has_fired: bool
    leaks: dict
    stdout: bytes
    stderr: str
    files: dict
    sites: list


def read_files(folder):
    return {
        os.path.join(parent, name)[len(str(folder)) + 1 :]: Path(parent, name).read_bytes()
        for parent, _, names in os.walk(folder)
        for name in names
    }


class Worker:
    def __init__(self, environment):
        self.environment = {**os.environ, **environment}
        self.root = Path(tempfile.mkdtemp())
        self.folder = self.root / "work"
        self.folder.mkdir()
        self.files = {}
        self.process = None

    def stop(self):
        """Gives the exit code, in which a sanitizer reports leaks."""
        process, self.process = self.process, None
        if not process:
            return 0
        process.communicate(timeout=PATIENCE)
        return process.returncode

    def close(self):
        code = self.stop()
        said = (self.root / "stderr").read_text(errors="replace") if code else ""
        shutil.rmtree(self.root)
        assert code == 0, said

    def arrange(self, files):
        for name in self.files.keys() - files.keys():
            (self.folder / name).unlink()
        for entry in os.scandir(self.folder):
            if entry.is_dir():
                shutil.rmtree(entry)
        for name, contents in files.items():
            if self.files.get(name) != contents:
                (self.folder / name).unlink(missing_ok=True)
                (self.folder / name).write_bytes(contents)

    def read_reply(self):
        """Ends short where the process does."""
        reply = bytearray()
        while not (reply.endswith(b"\n") and b"end " in reply[-100:]):
            if not select.select([self.process.stdout], [], [], PATIENCE)[0]:
                self.process.kill()
            piece = os.read(self.process.stdout.fileno(), 1 << 20)
            if not piece:
                break
            reply += piece
        return [line.split() for line in reply.decode().splitlines()]

    def run(self, command, files, mode=Mode.ONCE, site=None, stdin=b""):
        """`files` are all that the folder holds at the start. With no site, nothing fails."""
        words = ["scree", *command.split()]
        self.arrange(files)
        (self.root / "stdin").write_bytes(stdin)
        if mode == Mode.RECORD:
            shutil.rmtree(self.root / "versions", ignore_errors=True)
            (self.root / "versions").mkdir()
        if not self.process:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
            self.process = subprocess.Popen(
                [FAULTY_SCREE], cwd=self.folder, env=self.environment, **pipes
            )
        target = f"{site.stack} {site.mark}" if site else "0 0"
        self.process.stdin.write("\n".join([f"{mode} {target} {len(words)}", *words, ""]).encode())

        lines = self.read_reply()
        if lines and lines[-1][0] == "end":
            code, has_fired, *counts = map(int, lines.pop()[1:])
            leaks = {name: count for name, count in zip(HOLDINGS, counts, strict=True) if count}
        else:
            code, has_fired, leaks = self.stop(), True, {}
        self.files = read_files(self.folder)
        stdout = (self.root / "stdout").read_bytes()
        stderr = (self.root / "stderr").read_text(errors="replace")
        sites = [Site(*line[:4], tuple(line[4:])) for line in lines]
        return Run(code, bool(has_fired), leaks, stdout, stderr, self.files, sites)

    def versions(self):
        """Every file that the last recorded run put in place, even for a while."""
        return set(read_files(self.root / "versions").values())
