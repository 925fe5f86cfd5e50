"""The inputs that each fuzzer starts from."""

from pathlib import Path

from tests.fuzz.reader_seeds import cache, idx, npy, safetensors, table

ROOT = Path(__file__).parents[2]


def files(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def expr():
    return files("examples/**/*.expr", "grammar/*.expr", "tests/golden/**/*.expr")


SEEDS = {seeds.__name__: seeds for seeds in (cache, expr, idx, npy, safetensors, table)}
