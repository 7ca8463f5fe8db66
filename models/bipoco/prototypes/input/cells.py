"""The cells of a table: names, and numbers with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Iterator

from bipoco.errors import InputError

_NO_VALUE = {"", "na", "n/a", "#n/a", "null", "none", "-", "--"}
_GROUPED = re.compile(r"[-+]?\d{1,3}([,.' ])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")
_LARGEST = 1e15


Rows = Iterator[tuple[int, list[str]]]
"""Line numbers with their cells."""


def plain_name(cell: str) -> str:
    """`Time (s)` and `time_s` name the same column, and so do `X [mm]` and `x`."""
    name = re.sub(r"[^a-z0-9]+", "_", cell.lower()).strip("_")
    return re.sub(r"^([xyz])_(?:[cmu]?m|px)$", r"\1", name)


def track_name(cell: str) -> str:
    """Names that look the same are the same, whatever spaces and invisible characters they hold."""
    if cell.isascii() and cell.isalnum():
        return cell
    words = unicodedata.normalize("NFKC", cell).split()
    return " ".join("".join(filter(str.isprintable, word)) for word in words).strip()


def is_units_row(cells: list[str]) -> bool:
    """A row such as `,s,mm,mm` under the header. Times in any other unit than seconds are not let through."""
    names = set(map(plain_name, cells)) - {""}
    return bool(names) and names <= {"s", "sec", "m", "cm", "mm", "um", "px", "id"}


class NumberReader:
    """Reads one file's numbers. The file must keep to one decimal mark, or 1,234 could mean two things."""

    def __init__(self) -> None:
        self._first_with: dict[str, tuple[int, str]] = {}

    def read(self, cell: str, line: int, column: str) -> float:
        """NaN for a cell that says it has no value."""
        text = unicodedata.normalize("NFKC", cell).strip().replace("\u2212", "-")
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            if text.lower() in _NO_VALUE:
                return math.nan
            raise InputError(f"Line {line}: {column} is {cell[:40]!r}, which is not a number.") from None
        if abs(value) > _LARGEST:
            raise InputError(f"Line {line}: {column} is {cell[:40]!r}, which is too large.")
        for mark in ".,":
            if mark in text and mark not in self._first_with:
                self._note(mark, line, cell)
        return value

    def _note(self, mark: str, line: int, cell: str) -> None:
        for other_line, other in self._first_with.values():
            raise InputError(
                f"Line {line} has {cell!r} and line {other_line} has {other!r}. "
                "Use one decimal mark throughout, and no thousands separators."
            )
        self._first_with[mark] = line, cell
