"""Shared libraries from C source, built by the system's compiler and kept in scree's cache."""

import ctypes
import functools
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from .._errors import SystemFailure

# None of these changes a value. Products stay unfused, as the source asks where it matters.
PLAIN = ["-std=c11", "-O3", "-fPIC", "-shared", "-ffp-contract=off", "-fno-math-errno"]
VECTORS = ["-fno-trapping-math", "-march=native", "-fopenmp-simd", "-D_OPENMP=201307"]
DIGEST = 32  # bytes, of the checksum that ends a cached library


def _compiler() -> list[str]:
    chosen = shlex.split(os.environ.get("CC", ""))
    for name in chosen[:1] or ["cc", "gcc", "clang"]:
        if path := shutil.which(name):
            return [path, *chosen[1:]]
    lacking = f"CC names {chosen[0]!r}, which was not found" if chosen else "there is none on PATH"
    raise SystemFailure(f"CPU tensors need a C compiler, and {lacking}: install GCC, or set CC")


def _cache_folder() -> Path | None:
    own, shared, home = (os.environ.get(name) for name in ("SCREE_CACHE", "XDG_CACHE_HOME", "HOME"))
    if own:
        return Path(own).absolute() / "torch"
    if shared and shared.startswith("/"):
        return Path(shared, "scree", "torch")
    return Path(home, ".cache", "scree", "torch") if home else None


@functools.cache
def _machine() -> str:
    """Machines may share a cache, and -march=native suits only the one that built it."""
    features = []
    with suppress(OSError):
        features = re.findall(r"(?m)^(?:flags|Features).*", Path("/proc/cpuinfo").read_text())
    return repr((platform.machine(), platform.libc_ver(), features[:1] or platform.node()))


def _vector_math(source: str) -> str:
    """Tells GCC which of the source's functions glibc has for vectors."""
    try:
        library = ctypes.CDLL("libmvec.so.1")
    except OSError:
        return ""
    lines = []
    for name in sorted(set(re.findall(r"\b([a-z][a-z0-9]+)\(", source))):
        for real, lanes in (("float", 4), ("double", 2)):
            for arity in (1, 2):
                if hasattr(library, f"_ZGVbN{lanes}{'v' * arity}_{name}"):
                    declared = f"{real} {name}({', '.join([real] * arity)})"
                    lines.append(f'__attribute__((simd("notinbranch"))) {declared};\n')
    return f"#ifndef __clang__\n{''.join(lines)}#endif\n" if lines else ""


def _build(compiler: list[str], source: str, vector_math: bool, output: Path) -> None:
    """Tries the fastest way first, since a compiler may lack a flag or a library."""
    declarations = _vector_math(source) if vector_math else ""
    ways = [(declarations, [*VECTORS, "-lmvec"])] if declarations else []
    for opening, flags in [*ways, ("", VECTORS), ("", [])]:
        command = [*compiler, "-x", "c", "-", "-o", str(output), *PLAIN, *flags, "-lm"]
        done = subprocess.run(command, input=(opening + source).encode(), capture_output=True)
        if done.returncode == 0:
            return
    log = done.stderr.decode(errors="replace")
    raise SystemFailure(f"{compiler[0]} could not compile the loss:\n{log}")


def _load_if_whole(path: Path) -> ctypes.CDLL | None:
    """Loading a library that was cut short would crash."""
    with suppress(OSError):
        data = path.read_bytes()
        if hashlib.sha256(data[:-DIGEST]).digest() == data[-DIGEST:]:
            return ctypes.CDLL(str(path))
    return None


def _store(data: bytes, path: Path) -> None:
    """A cache that cannot be written costs only time."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as beside:
            draft = Path(beside, path.name)
            draft.write_bytes(data + hashlib.sha256(data).digest())
            draft.replace(path)


def load_library(source: str, vector_math: bool) -> ctypes.CDLL:
    compiler = _compiler()
    key = repr((source, vector_math, PLAIN, VECTORS, compiler, _machine()))
    name = hashlib.sha256(key.encode()).hexdigest()[:32] + ".so"
    folder = _cache_folder()
    if folder and (library := _load_if_whole(folder / name)):
        return library
    with tempfile.TemporaryDirectory(prefix="scree-") as scratch:
        built = Path(scratch, name)
        _build(compiler, source, vector_math, built)
        if folder:
            _store(built.read_bytes(), folder / name)
        return (folder and _load_if_whole(folder / name)) or ctypes.CDLL(str(built))
