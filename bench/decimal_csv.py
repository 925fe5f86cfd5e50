"""Writes a long table as CSV, a digit at a time for many rows, as numpy.savetxt is slow."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from gaussian import Array
from numpy.typing import NDArray

DECIMALS = 8
BLOCK_ROWS = 1 << 16
PADDING = 0


def characters(column: Array, ending: str) -> list[NDArray[np.uint8]]:
    """An array for each place in the field."""
    rest = np.rint(np.abs(column) * 10**DECIMALS).astype(np.uint64)
    places = [np.full(len(column), ord(ending))]
    while len(places) <= DECIMALS + 2 or rest.any():
        if len(places) == DECIMALS + 1:
            places.append(np.full(len(column), ord(".")))
        higher = rest // 10
        digits = (rest - 10 * higher).astype(np.uint8) + ord("0")
        places.append(np.where(rest > 0, digits, PADDING) if len(places) > DECIMALS + 2 else digits)
        rest = higher
    places.append(np.where(column < 0, ord("-"), PADDING))
    return [place.astype(np.uint8) for place in reversed(places)]


def write_csv(path: Path, columns: Mapping[str, Array]) -> None:
    """The values are rounded to DECIMALS places."""
    endings = "," * (len(columns) - 1) + "\n"
    with path.open("wb") as file:
        file.write(f"{','.join(columns)}\n".encode())
        for first in range(0, min(map(len, columns.values())), BLOCK_ROWS):
            blocks = (column[first : first + BLOCK_ROWS] for column in columns.values())
            fields = map(characters, blocks, endings)
            text = np.column_stack([place for field in fields for place in field])
            file.write(text[text != PADDING].tobytes())
