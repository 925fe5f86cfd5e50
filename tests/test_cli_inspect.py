"""scree inspect, and what it says of files that cannot be read."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import struct
import tarfile
import zipfile

import numpy as np

from tests.support.program import ProgramTest, parse_json


def saved(array, save=np.save):
    stream = io.BytesIO()
    save(stream, array)
    return stream.getvalue()


def safetensors(header, data_bytes=0, length=0):
    text = (header if isinstance(header, str) else json.dumps(header)).encode().ljust(length)
    return struct.pack("<Q", len(text)) + text + bytes(data_bytes)


def entry(shape, begin, end, dtype="F32"):
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


class InspectTest(ProgramTest):
    def put(self, contents, name="t"):
        (self.folder / name).write_bytes(contents)
        return name

    def assert_refused(self, cases):
        for contents, message in cases:
            with self.subTest(message):
                self.assert_fails(["inspect", self.put(contents, "bad")], "bad", message)

    def test_shapes_and_strides_are_numpys(self):
        for shape in [(), (5,), (2, 3), (2, 3, 4), (2, 3, 4, 5), (2, 3, 2, 3, 2)]:
            for order in "CF":
                array = np.zeros(shape, ">i2", order)
                (found,) = self.json("inspect", self.put(saved(array)))["tensors"]
                self.assertEqual((found["type"], found["shape"]), ("i16", list(shape)))
                self.assertEqual(found["strides"], [step // 2 for step in array.strides])
                self.assertEqual("nchw_shape" in found, len(shape) <= 4)

    def test_gzipped_images_come_through_a_pipe_with_no_device(self):
        images = struct.pack(">4I", 0x803, 300, 28, 20) + bytes(300 * 28 * 20)
        members = gzip.compress(images[:99]) + gzip.compress(images[99:], 0)
        process = self.start("inspect", "-", "--json", env={"SCREE_DEVICE": "abacus"})
        process.stdin.buffer.write(members)
        tensor = {"name": "", "type": "u8", "shape": [300, 28, 20], "strides": [560, 20, 1]}
        tensor |= {"nchw_shape": [300, 1, 28, 20], "nchw_strides": [560, 560, 20, 1]}
        self.assertEqual(
            parse_json(self.finish(process).stdout),
            {"format": "idx", "tensors": [tensor], "metadata": {}},
        )

    def test_a_model_lists_its_tensors_and_metadata(self):
        metadata = {"format": "1", "source": "input 3\r\n\ndense 2\n", "none": ""}
        header = {"0.bias": entry([2], 24, 28, "BF16"), "0.weight": entry([2, 3], 0, 24)}
        path = self.put(safetensors({**header, "__metadata__": metadata}, 28))
        self.assertEqual(self.json("inspect", path)["metadata"], metadata)
        self.assertEqual(
            self.scree("inspect", path).stdout.splitlines(),
            [
                "safetensors: 2 tensors, 8 elements",
                "  type  shape   strides  name",
                "  f32   [2, 3]  [3, 1]   0.weight",
                "  bf16  [2]     [1]      0.bias",
                "metadata",
                "  format: 1",
                "  source:",
                "    input 3",
                "",
                "    dense 2",
                "  none:",
            ],
        )

    def test_long_text_is_cut_and_controls_never_reach_the_terminal(self):
        metadata = {"long": "é" * 5000, "tall": "x\n" * 100, "\x1b[2J": "\x9b2J"}
        path = self.put(safetensors({"__metadata__": metadata, "a\nb": entry([0], 0, 0)}))
        shown = self.scree("inspect", path).stdout
        for part in ("é" * 160 + "...\n", "40 of 100 lines", "?[2J: ??2J", "a?b"):
            self.assertIn(part, shown)
        self.assertEqual(self.json("inspect", path)["metadata"], metadata)

    def test_a_header_length_may_look_like_another_format(self):
        for length in (0x280, 0x8B1F, 0x80000):
            found = self.json("inspect", self.put(safetensors({}, length=length)))
            self.assertEqual(found, {"format": "safetensors", "tensors": [], "metadata": {}})

    def test_damaged_safetensors(self):
        one = entry([2], 0, 8)
        self.assert_refused(
            [
                (safetensors({"a": one}, 7), "cut short: tensor 'a'"),
                (safetensors({"a": one}, 9), "1 more bytes"),
                (safetensors({"a": one}, 8)[:20], "cut short in its header"),
                (safetensors({"a": one, "b": entry([2], 4, 12)}, 12), "overlap: 'a' and 'b'"),
                (safetensors({"a": one, "b": one}, 8), "overlap"),
                (safetensors({"a": entry([2], 4, 12)}, 12), "gap of 4 bytes"),
                (safetensors({"a": entry([3], 0, 8)}, 8), "8 bytes, but f32 [3] takes 12"),
                (safetensors({"a": entry([2], 8, 0)}, 8), "no valid data_offsets"),
                (safetensors({"a": entry([2], -8, 0)}, 8), "no valid data_offsets"),
                (safetensors({"a": entry([2], 2**63 - 9, 2**63 - 1)}, 8), "cut short"),
                (safetensors({"a": entry([2**32, 2**32], 0, 0)}), "too large"),
                (safetensors({"a": entry([1] * 9, 0, 4)}, 4), "9 dimensions"),
                (safetensors({"a": entry([2.0], 0, 8)}, 8), "no valid shape"),
                (safetensors({"a": entry([8], 0, 8, "F8_E4M3")}, 8), "'F8_E4M3'"),
                (safetensors({"a": 3}), "no valid dtype"),
                (safetensors({"__metadata__": {"k": 1}}), "'k', that is not a string"),
                (safetensors({"__metadata__": []}), "not a JSON object"),
                (safetensors('{"a": {}, "a": {}}'), "duplicate"),
                (safetensors('{"a": '), "damaged header"),
                (struct.pack("<Q", 2**31) + b"{}", "the most is"),
            ]
        )

    def test_damaged_arrays_and_streams(self):
        packed = gzip.compress(b"1,2\n3,4\n", 0)
        self.assert_refused(
            [
                (b"", "is empty"),
                (bytes(40), "not a .npy, IDX, safetensors or CSV file"),
                (saved(np.zeros([1] * 9)), "9 dimensions"),
                (saved(np.zeros((2, 3, 4)))[:-8], "23 of the 24 numbers of its shape [2, 3, 4]"),
                (struct.pack(">4I", 0x803, 2**31, 2**31, 4), "too large"),
                (struct.pack(">2I", 0x801, 2) + bytes(3), "1 more bytes"),
                (b"\0\0\x08\xff" + bytes(4 * 255), "255 dimensions"),
                (packed[:-1], "cut short"),
                (packed.replace(b"3,4", b"3,5"), "damaged gzip"),
                (packed + b"5,6\n", "damaged gzip"),
            ]
        )

    def test_other_formats_get_advice(self):
        checkpoint, archive = io.BytesIO(), io.BytesIO()
        with zipfile.ZipFile(checkpoint, "w") as members:
            members.writestr("model/data.pkl", pickle.dumps({}))
        with tarfile.open(fileobj=archive, mode="w:gz") as members:
            members.addfile(tarfile.TarInfo("x.npy"))
        self.assert_refused(
            [
                (saved(np.zeros(3), np.savez), ".npz"),
                (checkpoint.getvalue(), "safetensors.torch.save_file"),
                (pickle.dumps([1]), "a Python pickle"),
                (archive.getvalue(), "a tar archive"),
                (bz2.compress(b"1\n"), "bzip2"),
                (lzma.compress(b"1\n"), "xz"),
                (b"version https://git-lfs.github.com/spec/v1\nsize 12\n", "git lfs pull"),
            ]
        )
        self.assert_fails(["inspect", self.put(b"1\n", "m.safetensors")], "does not start as")

    def test_it_takes_one_file(self):
        self.assert_fails(["inspect"], "needs a file")
        self.assert_fails(["inspect", "a", "b"], "takes one file")
        self.assert_fails(["inspect", "."], "cannot read .")
