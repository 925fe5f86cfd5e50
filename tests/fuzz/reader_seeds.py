"""Small files of each kind that scree reads, in the form that each fuzzer takes."""

import gzip
import json
import math
import struct

TABLES = [
    "x,y\n1,2\n3,4.5e-3\n",
    "1 2 3\n4 5 6\n\n7 8 9",
    "t;x;y\r\n0;1,5;2,25\r\n1;1.234,5;NA\r\n",
    "id\tx\ty\na\t1\t2\nb\t\t3\na\t-inf\tnan\n",
    '"id","x","y"\n"New York, NY",1,"2"\n"a ""b""\nc",3,4\n',
    "# made by a logger\n# x y\n1 2 # first\n% end\n3 4\n#5 6\n",
    "Run 7\n2020-01-02\n\ntime (s)  θ [rad]\ns  rad\n0.1  \u22121.5D+02\n0.2  1e999\nMean  3\n",
    "| x | y |\n|---|---|\n| 1 | 2 |\n| 3 | #N/A |\n",
    "\ufeffsep=;\nx;y\n1\u00a0234,5;50%\n2;3\n",
    ",x,y\n0,1,2\n1,3,4\n",
    "x y\nfirst 1 2\nsecond 3 4\n",
    'x,y\n"1,234",2\n"5,678.5",3\nTotal,5\n\nx,y\n1,2\n',
    "0,1,2,3\n5,6,7,8\n",
    "x\n1\n\n0x1p3\n",
]
STRETCHED = 128
LONG_ROWS = b'id,x,y\r\nfirst,1.0000001,2.0000001\r\nb,3,"4"\r\n"c\nd",5,6\r\n'


def table():
    texts = [text.encode() for text in TABLES]
    texts += ["x,y,°C\n1,2,3\n".encode(code) for code in ("cp1252", "utf-16", "utf-16-be")]
    texts.append(npy_file("<f8", (2, 3)))
    # The first byte's fields are in fuzz_table.c.
    choices = [0, 1, 2, 4, 5, 6, 2 + 8, 3 + 16, 2 + 64]
    seeds = [bytes([choice]) + text for text in texts for choice in choices]
    return [*seeds, bytes([STRETCHED + 2 + 8]) + LONG_ROWS]


def filler(count):
    return bytes(37 * i % 251 for i in range(count))


def npy_file(descr, shape, fortran=False, version=1):
    header = repr({"descr": descr, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    data = filler(math.prod(shape) * int(descr[2:]))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + data


def npy():
    types = ["<f2", ">f4", "<f4", "<f8", "|b1", "|i1", "<u2", ">i2", "=u4", ">i8", "<c8", "|O8"]
    shapes = [(), (3,), (0, 2), (2, 3), (2, 1, 3)]
    return [
        npy_file(descr, shape, fortran=(i + j) % 2 == 0, version=1 + i % 3)
        for i, descr in enumerate(types)
        for j, shape in enumerate(shapes)
    ]


def idx():
    plain = [
        struct.pack(f">2xBB{len(shape)}I", code, len(shape), *shape)
        + filler(math.prod(shape) * size)
        for code, size in {8: 1, 9: 1, 11: 2, 12: 4, 13: 4, 14: 8}.items()
        for shape in [(), (0,), (5,), (2, 3, 2)]
    ]
    long = struct.pack(">2xBBI", 8, 1, 70_000) + bytes(70_000)
    packed = [gzip.compress(file, level, mtime=0) for file in (plain[3], long) for level in (1, 9)]
    joined = gzip.compress(plain[2][:6], 0, mtime=0) + gzip.compress(plain[2][6:], 0, mtime=0)
    return [*plain, *packed, joined]


def header_and_data(tensors, metadata):
    header, end = {"__metadata__": metadata}, 0
    for name, (dtype, shape) in tensors.items():
        size = math.prod(shape) * (1 if dtype == "BOOL" else int(dtype.lstrip("BFIU")) // 8)
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [end, end + size]}
        end += size
    return json.dumps(header, separators=(",", ":")).encode(), filler(end)


def state_metadata(optimizer, **more):
    run = {"optimizer": optimizer, "batch": 8, "shuffle": "true", "seed": 0, "precision": "f32"}
    run |= {"math": "f32", "epochs": 2, "steps": 5, **more}
    run |= {f"{part}_hash": 0 for part in ("source", "loss", "defines", "params", "x", "y")}
    return {f"scree.run.{key}": str(value) for key, value in run.items()}


def safetensors():
    model = {
        "scree.version": "1",
        "scree.source": "const N = 1\ninput 2\nlayer a = dense(N)\n",
        "scree.loss": "param w = 1\nloss(y, t) = w * (y - t)^2\n",
        "scree.defines": '{"N": "2"}',
        "scree.params": '{"w": "0.5"}',
        "scree.inputs": "uint8",
    }
    epochs = {"run/epochs": ("F64", [2, 5])}
    rbm = {"pretrain": "rbm", "rbm-k": 1, "rbm-lr": 0.1, "rbm-steps": 2, "rbm-batch": 4}
    parts = [
        header_and_data({}, None),
        header_and_data({"a": ("BF16", [2])}, {}),
        header_and_data({"é": ("BOOL", []), "b": ("I64", [1, 2]), "": ("U16", [0])}, {"k": "v"}),
        header_and_data({"a.weight": ("F32", [2, 2]), "a.bias": ("F16", [2])}, model),
        header_and_data(epochs, state_metadata("adam", lr=0.1, momentum=0.9, **rbm)),
        header_and_data(
            epochs, state_metadata("hessian-free", damping=1, **{"curvature-batch": 4})
        ),
    ]
    whole = [struct.pack("<Q", len(header)) + header + data for header, data in parts[:3]]
    return [*whole, *(header + b"\0" + data for header, data in parts)]


def cache():
    names = [b"", b"binary", b"notes.txt\0", b"a" * 32 + b".program\0", b"0" * 32 + b".program.1"]
    all_but_one = [63 - (1 << field) for field in range(6)]
    return [
        bytes([fields]) + name + filler(48) for name in names for fields in [0, 63, *all_but_one]
    ]
