"""Arrays of records as bytes that say what they hold: a mark, a line of JSON, then the records."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

MARK = b"\x93BIPOCO3"
"""Result format 3. Earlier formats have no mark."""

Header = dict[str, Any]


def pack(records: NDArray[np.void], **header: object) -> bytes:
    line = json.dumps({"bytes": records.nbytes, **header}, separators=(",", ":"))
    return MARK + line.encode() + b"\n" + records.tobytes()


def read_header(packed: bytes, start: int = 0) -> tuple[Header, int]:
    """Of the block at `start`, and where its records begin."""
    end = packed.index(b"\n", start)
    return json.loads(packed[start + len(MARK) : end]), end + 1


def blocks(packed: bytes) -> Iterator[tuple[Header, memoryview]]:
    """Blocks may be appended to each other."""
    end = 0
    while end < len(packed):
        header, start = read_header(packed, end)
        end = start + header["bytes"]
        yield header, memoryview(packed)[start:end]


def number_names(names: NDArray[np.object_]) -> tuple[list[str], NDArray[np.uint8]]:
    """The distinct names, and a number for each entry: 0 for None, 1 for the first name and so on."""
    distinct = sorted(set(names.ravel().tolist()) - {None})
    numbers = np.zeros(names.shape, np.uint8)
    for number, name in enumerate(distinct, 1):
        numbers[names == name] = number
    return distinct, numbers


def names_of(distinct: list[str], numbers: NDArray[np.uint8]) -> NDArray[np.object_]:
    return np.array([None, *distinct], object)[numbers]
