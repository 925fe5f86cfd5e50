"""Usage: lean_pocl.py DRIVER FOLDER

Makes FOLDER a view of the installed PoCL without the built-in functions that scree never calls.

PoCL 3.1 reads all 23,000 of them in each process that builds a program, which is over half of a
small build. It finds its files relative to the path that it was loaded by, so with
FOLDER/lib/driver in LD_LIBRARY_PATH it reads the lean ones, and makes the same machine code.
A kernel that calls a function which is left out fails to build: take it off the lists below.
"""

import os
import re
import shutil
import sys
from ctypes import CDLL, byref, c_char_p, c_void_p
from pathlib import Path

UNUSED_NAMES = re.compile(
    r"convert_\w+_(sat|rt[enpz])|convert_(char|u?short|half)\d*|convert_[a-z]+3"
    r"|v(loada|storea?)_half\w*|half_\w+|async_\w+|\w+_image\w*|shuffle2?|atomic_\w+_explicit"
    r"|\w+_sat|r?hadd|abs_diff|mad_hi|ctz|remquo|remainder|rootn|lgamma_r|(max|min)mag"
    r"|(tan|asin|acos|atan2?)pi|(fast_)?(length|distance|normalize)|cross|smoothstep"
)
# As mangled: vectors of three, and of signed chars, shorts or halves.
UNUSED_TYPES = re.compile(r"Dv3_|Dv\d+_([cst]|Dh)")

DECLARATION = re.compile(r"^\w+ __ovld (?:__\w+ )*(\w+)\(.*\);\n", re.MULTILINE)


class Bitcode:
    """A module, held by the LLVM that PoCL itself uses."""

    def __init__(self, llvm, path):
        self.llvm = llvm
        buffer, message, self.module = c_void_p(), c_char_p(), c_void_p()
        if llvm.LLVMCreateMemoryBufferWithContentsOfFile(
            bytes(path), byref(buffer), byref(message)
        ) or llvm.LLVMParseBitcode2(buffer, byref(self.module)):
            raise OSError(f"cannot read {path}")

    def ask(self, question, subject, answer=c_void_p):
        function = getattr(self.llvm, f"LLVMGet{question}")
        function.argtypes, function.restype = [c_void_p], answer
        return function(subject)

    def functions(self):
        function = self.ask("FirstFunction", self.module)
        while function:
            yield self.ask("ValueName", function, c_char_p).decode(), function
            function = self.ask("NextFunction", function)

    def remove(self, functions):
        """Spares those that the rest of the module calls."""
        while uncalled := {each for each in functions if not self.ask("FirstUse", each)}:
            for function in uncalled:
                self.llvm.LLVMDeleteFunction(c_void_p(function))
            functions = functions - uncalled

    def write(self, path):
        if self.llvm.LLVMWriteBitcodeToFile(self.module, bytes(path)):
            raise OSError(f"cannot write {path}")


def trim_header(header):
    """Only whole names go, since the loss of one overload could make a call choose another."""
    return DECLARATION.sub(lambda line: "" if UNUSED_NAMES.fullmatch(line[1]) else line[0], header)


def names_to_keep(header, renames):
    """What a kernel's calls become: PoCL puts _cl_ before most of the header's names."""
    renamed = dict(re.findall(r"#\s*define\s+(\w+)\s+(_cl_\w+)", renames))
    words = set(re.findall(r"\w+", header))
    return {renamed.get(word, word) for word in words if not UNUSED_NAMES.fullmatch(word)}


def is_kept(symbol, names):
    mangled = re.fullmatch(r"_Z(\d+)(.*)", symbol)
    if not mangled:  # PoCL calls some of these itself
        return not symbol.startswith("Sleef_")
    length = int(mangled[1])
    return mangled[2][:length] in names and not UNUSED_TYPES.search(mangled[2][length:])


def trim_data(driver, installed, lean):
    header_path = Path("include", "opencl-c.h")
    header = trim_header((installed / header_path).read_text())
    names = names_to_keep(header, (installed / "include" / "_builtin_renames.h").read_text())
    driver.pocl_get_distro_kernellib_name.restype = c_char_p
    (library_path,) = installed.glob(f"*-{driver.pocl_get_distro_kernellib_name().decode()}.bc")
    library = Bitcode(driver, library_path)
    library.remove({each for symbol, each in library.functions() if not is_kept(symbol, names)})

    shutil.copytree(
        installed,
        lean,
        ignore=shutil.ignore_patterns(header_path.name, library_path.name),
        copy_function=os.symlink,
    )
    (lean / header_path).write_text(header)
    library.write(lean / library_path.name)


def make_view(driver_path, folder):
    shutil.rmtree(folder, ignore_errors=True)
    drivers = folder / "lib" / "driver"
    drivers.mkdir(parents=True)
    installed = driver_path.parents[2] / "share" / "pocl"
    driver = CDLL(str(driver_path))
    # Where PoCL is not packaged as Debian does it, the view is empty and the tests use it whole.
    if installed.is_dir() and hasattr(driver, "pocl_get_distro_kernellib_name"):
        trim_data(driver, installed, folder / "share" / "pocl")
        (drivers / "pocl").symlink_to(driver_path.with_name("pocl"))
        (drivers / driver_path.name).symlink_to(driver_path)


if __name__ == "__main__":
    make_view(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
