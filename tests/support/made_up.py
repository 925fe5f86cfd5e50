"""Small stand-ins for the data that the manual's commands expect a reader to have."""

import gzip
import struct

import numpy as np

FASHION = "/usr/share/datasets/fashion-mnist"


def write_idx(path, array):
    header = struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape)
    path.write_bytes(gzip.compress(header + np.uint8(array).tobytes(), compresslevel=1))


def write_fashion(folder, test_images):
    """Each class is a bright row."""
    folder.mkdir()
    for name, count in [("train", 128), ("t10k", test_images)]:
        labels = np.arange(count) % 10
        write_idx(folder / f"{name}-labels-idx1-ubyte.gz", labels)
        rows = np.uint8(255 * np.eye(28))[2 * labels]
        write_idx(folder / f"{name}-images-idx3-ubyte.gz", rows[:, :, None].repeat(28, axis=2))


def pictures(random):
    return random.random((5, 784))


def cooling_curves(random):
    rates = random.uniform(0.04, 0.1, (6, 1))
    return 20 + 70 * np.exp(-rates * np.arange(0, 60, 5)) + random.normal(0, 0.3, (6, 12))


def posteriors(random):
    return random.dirichlet(np.full(4**3 + 1, 0.1), 50)


ARRAYS = {
    "a.npy": pictures,
    "b.csv": pictures,
    "points.npy": lambda random: random.uniform(-2, 2, (10, 4)),
    "read1.npy": posteriors,
    "read2.npy": posteriors,
    "times.npy": lambda _: np.arange(0.0, 60, 5),
    "temperatures.npy": cooling_curves,
}


def write_array(path):
    array = ARRAYS[path.name](np.random.default_rng(list(path.name.encode())))
    if path.suffix == ".csv":
        np.savetxt(path, array, delimiter=",")
    else:
        np.save(path, array)


def write_table(path, headers):
    """A noisy decay in every column but the first."""
    random = np.random.default_rng(0)
    x = np.linspace(0.5, 20, 40)
    decay = 5 * np.exp(-x / 8)
    others = [decay * random.uniform(0.9, 1.1, len(x)) for _ in headers[1:]]
    header = ",".join(headers)
    np.savetxt(path, np.transpose([x, *others]), delimiter=",", header=header, comments="")
