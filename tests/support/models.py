"""Small networks, their data, and their files. Each variation in a network, loss, optimiser,
precision or batch size is another program to build, so the tests share these."""

import json
import struct

import numpy as np

from tests.support.program import ProgramTest

LAYERS = """
param slope = 0.25
leak(x) = if(x > 0, x, slope*x)
layer fc1 = dense(hidden, leak)
layer drop = dropout(0.125)
layer fc2 = dense(3)
const hidden = 12
"""
CLASSIFIER = f"input 6{LAYERS}loss = cross_entropy\n"
SEQUENCES = f"input steps, 6{LAYERS}loss = cross_entropy\n"
SIGMOIDS = """input 6
layer fc1 = dense(19, sigmoid)
layer drop = dropout(0.05)
layer fc2 = dense(5, sigmoid)
layer fc3 = dense(3)
loss = cross_entropy
"""
SHAPES = {"fc1.weight": (12, 6), "fc1.bias": (12,), "fc2.weight": (3, 12), "fc2.bias": (3,)}
CLASSIFY = ["train", "net.expr", "--x", "x.npy", "--y", "y.npy", "--batch", 16, "-o", "model"]
VALIDATE = ["--val-x", "x.npy", "--val-y", "y.npy"]
TYPES = {"F16": "<f2", "BF16": "<u2", "F32": "<f4", "F64": "<f8", "I32": "<i4"}


def classifier_outputs(weights, x, slope=0.25):
    hidden = np.float64(x) @ weights["fc1.weight"].T + weights["fc1.bias"]
    hidden = np.where(hidden > 0, hidden, slope * hidden)
    return hidden @ weights["fc2.weight"].T + weights["fc2.bias"]


def cross_entropies(logits, labels):
    chosen = np.take_along_axis(logits, labels[..., None], -1)[..., 0]
    return np.logaddexp.reduce(logits, axis=-1) - chosen


def read_safetensors(path):
    """The tensors and the metadata."""
    contents = path.read_bytes()
    (length,) = struct.unpack_from("<Q", contents)
    header, data = json.loads(contents[8 : 8 + length]), contents[8 + length :]
    metadata = header.pop("__metadata__")
    tensors = {}
    for key, entry in header.items():
        elements = np.frombuffer(data[slice(*entry["data_offsets"])], TYPES[entry["dtype"]])
        tensors[key] = elements.reshape(entry["shape"])
    return tensors, metadata


def write_safetensors(path, tensors, metadata=None):
    """uint16 stands for bf16."""
    header, data = {"__metadata__": metadata} if metadata else {}, b""
    for key, array in tensors.items():
        (dtype,) = [word for word, code in TYPES.items() if array.dtype == code]
        offsets = [len(data), len(data) + array.nbytes]
        header[key] = {"dtype": dtype, "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


class ModelTest(ProgramTest):
    """The folder has the classifier, and 75 samples in three clusters."""

    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(5)
        self.y = self.random.integers(3, size=75)
        self.x = np.float32(self.random.normal(size=(75, 6)) + 2 * np.eye(3, 6)[self.y])
        self.save(x=self.x, y=self.y)
        self.put("net.expr", CLASSIFIER)

    def put(self, name, text):
        (self.folder / name).write_text(text)

    def bytes_of(self, name):
        return (self.folder / name).read_bytes()

    def save(self, **arrays):
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)

    def read_model(self, name="model"):
        return read_safetensors(self.folder / name)

    def write_model(self, name, tensors, metadata=None):
        write_safetensors(self.folder / name, tensors, metadata)

    def random_weights(self):
        return {name: np.float32(self.random.normal(size=shape)) for name, shape in SHAPES.items()}
