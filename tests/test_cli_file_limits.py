"""Files that ask for too much are refused by name and cause, also with little memory."""

import gzip
import json
import math
import os
import re
import resource
import struct

from tests.support.program import ROOT, SCREE, ProgramTest

MIB = 1 << 20
LIMITS = (ROOT / "runtime/io/limits.h").read_text()
SANITIZED = b"__asan_init" in SCREE.read_bytes()
FIT = ("fit", "-e", "data x, y\nvar a\nfit y = a * x")


def limit(name):
    base, shift = re.search(rf"{name} = (\d+)(?: << (\d+))?", LIMITS).groups("0")
    return int(base) << int(shift)


def npy(*shape, descr="|u1", padding=0):
    header = repr({"descr": descr, "fortran_order": False, "shape": shape}) + " " * padding
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header.encode()


def idx(*shape):
    return struct.pack(f">2xBB{len(shape)}I", 8, len(shape), *shape)


def with_length(header):
    return struct.pack("<Q", len(header)) + header.encode()


def safetensors(*shape, **metadata):
    entry = {"dtype": "U8", "shape": shape, "data_offsets": [0, math.prod(shape)]}
    return with_length(json.dumps({"__metadata__": metadata, "t": entry}))


def bomb(start, filler, mebibytes):
    """Gzipped files may be joined, so a mebibyte is packed only once."""
    return gzip.compress(start) + gzip.compress(filler * (MIB // len(filler))) * mebibytes


def capped(kind, mebibytes):
    if SANITIZED:  # which takes terabytes of addresses
        kind = resource.RLIMIT_RSS
    return {"preexec_fn": lambda: resource.setrlimit(kind, (mebibytes * MIB, mebibytes * MIB))}


def end_a_runaway():
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


class FileLimits(ProgramTest):
    def outcome(self, contents, *command, piped=False, **how):
        (self.folder / "big").write_bytes(contents)
        arguments = [*(command or ["inspect"])]
        arguments.append("/dev/stdin" if piped else "big")
        process = self.start(*arguments, errors="surrogateescape", **how)
        out, err = process.communicate(contents.decode(errors="surrogateescape") if piped else "")
        return process.returncode, out + err

    def refused(self, contents, cause, *command, code=2, **how):
        got, message = self.outcome(contents, *command, **how)
        self.assertIn(cause, message)
        self.assertRegex(message, "big|stdin")
        self.assertEqual(got, code)

    def listed(self, contents, part, **how):
        code, message = self.outcome(contents, **how)
        self.assertIn(part, message)
        self.assertEqual(code, 0)

    def test_a_header_is_checked_against_the_file_before_memory_is_taken(self):
        for header in (npy, idx, safetensors):
            with self.subTest(header.__name__):
                little = capped(resource.RLIMIT_AS, 64)
                self.refused(header(10**6, 10**6) + bytes(10**5), "is cut short", **little)
                self.refused(header(10**9, 10**9, 2), "which is too large", **little)
                self.refused(header(*[1] * 9) + b"\0", "has 9 dimensions", **little)

    def test_a_bomb_is_unpacked_no_further_than_its_header_says(self):
        for header in (npy, idx, safetensors):
            with self.subTest(header.__name__):
                little = capped(resource.RLIMIT_AS, 64)
                self.refused(bomb(header(300, 1000), b"\0", 2048), "has more bytes", **little)
                self.refused(bomb(header(2048, MIB), b"\0", 2048), "200 times its size", **little)
                self.refused(bomb(header(512, MIB), b"\0", 512), "than 48 MiB", code=3, **little)
                self.listed(bomb(header(40, MIB), b"\0", 40), "[40, 1048576]", **little)

    def test_a_pipe_is_held_only_if_it_fits_in_memory(self):
        self.refused(npy(10**8, 10**8) + bytes(10**5), "out of memory", code=3, piped=True)

    def test_a_header_may_span_many_pieces_of_a_gzipped_file(self):
        for header in (npy(10**5, padding=10**6), safetensors(10**5, note='\\",[' * 10**5)):
            self.listed(gzip.compress(header + bytes(10**5)), "[100000]")
            self.refused(gzip.compress(header + bytes(10**5 + 1)), "has 1 more bytes")
            self.refused(gzip.compress(header[:-9]), "cut short in its header")

    def test_headers_have_limits(self):
        self.refused(npy(0, padding=limit("MAX_NPY_HEADER_BYTES")), "but the most is 1048576")
        self.refused(bomb(struct.pack("<Q", 10**9) + b"{", b" ", 8), "but the most is 100000000")
        values = '{"t":[' + "{}," * (limit("MAX_SAFETENSORS_VALUES") // 2) + "0]}"
        self.refused(with_length(values), "5000000 values", **capped(resource.RLIMIT_AS, 64))
        names = ",".join(f'"{i}":0' for i in range(limit("MAX_FILE_TENSORS") + 1))
        self.refused(with_length(f"{{{names}}}"), "has 250001 tensors, but the most is 250000")

    def test_a_row_has_limits(self):
        fields = limit("MAX_ROW_FIELDS")
        self.refused(bomb(b"x\n1\n", b"1", 4096), "has a row of more than 64 MiB")
        wide = b"1,2\n" * 3000 + b"1,2" + b"," * fields + b"3\n"
        self.refused(wide, f"big:3001:1: this row has more than {fields} fields")
        self.refused(b"sep=,\n" + b"1," * fields + b"1\n", "big:2:1: this row has more than")

    def test_work_does_not_grow_as_the_square_of_a_row(self):
        wide = 200_000
        names = [b"c%d" % i for i in range(wide)]
        table = b"sep=,\n" + b",".join(names) + b"\n" + b"1," * (wide - 1) + b"1\n"
        swapped = b"#" + b",".join([*names[:-2], names[-1], names[-2]])
        for contents, part in [
            (b"sep=,\n" + b"1," * (limit("MAX_ROW_FIELDS") - 1) + b"1\n", "[1, 1048576]"),
            (b"sep=,\n1,2\n#," + b'"a",' * 10**6 + b"\n", "[1, 2]"),
            (b"sep=,\na" + "\u0301\u0316".encode() * wide + b",y\n1,2\n", "[1, 2]"),
            (b"sep= \n" + (b"  1" * wide + b"\n") * 2 + b"  1" * (wide - 1), "200000 is empty"),
            (table + b"#" + table[6:], "[2, 200000]"),
            (table + swapped + b"\n" + b"1," * (wide - 1) + b"1\n", "in another order"),
        ]:
            self.assertIn(part, self.outcome(contents, preexec_fn=end_a_runaway)[1])

    def test_a_table_stops_before_it_fills_the_memory(self):
        rows = bomb(b"x,y\n", b"1,2\n", 4096)
        for command in (["inspect"], [*FIT, "--data"]):
            self.refused(rows, "than 6 MiB", *command, code=3, **capped(resource.RLIMIT_RSS, 8))
            self.refused(rows, "out of memory", *command, code=3, **capped(resource.RLIMIT_AS, 32))

    def test_bytes_that_become_doubles_are_counted_as_doubles(self):
        array = npy(MIB, 2) + bytes(2 * MIB)
        self.refused(array, "than 6 MiB", *FIT, "--data", code=3, **capped(resource.RLIMIT_RSS, 8))

    def test_text_that_never_gives_a_row_stops_at_the_unpacked_size(self):
        start = b"x,y\n" + b"1,2\n" * 3000
        self.refused(bomb(start, b"#" + b"-" * 4094 + b"\n", 4096), "more than 1 GiB")

    def test_a_column_may_be_gzipped_and_is_held_to_its_header(self):
        column = (*FIT, "--data", "x=big", "--data")
        for contents, cause in [
            (bomb(npy(10**5), b"\0", 2048), "big has more bytes"),
            (gzip.compress(npy(3) + b"abc"), "y.npy has the shape (2,), but big has (3,)"),
        ]:
            (self.folder / "big").write_bytes(contents)
            (self.folder / "y.npy").write_bytes(npy(2) + b"ab")
            self.assertIn(cause, self.scree(*column, "y=y.npy", code=2).stderr)
        (self.folder / "big").unlink()
        (self.folder / "big").symlink_to("/dev/zero")
        self.assertIn("big does not start as", self.scree(*column, "y=y.npy", code=2).stderr)

    def test_a_file_that_is_cut_short_while_in_use_is_named(self):
        column = npy(10**4) + bytes(10**4)
        (self.folder / "x.npy").write_bytes(column)
        os.mkfifo(self.folder / "y.npy")
        process = self.start(*FIT, "--data", "x=x.npy", "--data", "y=y.npy")
        with (self.folder / "y.npy").open("wb") as pipe:  # which waits until x.npy is mapped
            os.truncate(self.folder / "x.npy", 0)
            pipe.write(column)
        self.assertIn("x.npy was cut short", self.finish(process, code=3).stderr)
