"""Read a table of labels as a spreadsheet saves it: any usual delimiter, and perhaps a title on top."""

import csv
import io
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from bipoco.errors import InputError


@dataclass(frozen=True)
class Row:
    """`number` counts from 1, as a spreadsheet does."""

    table: Path
    number: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.table}, row {self.number}: {problem}")


def read_table(path: Path, columns: Collection[str]) -> list[Row] | None:
    """The rows under the first one that names all of `columns`, or None if none does."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        tables = [list(csv.reader(io.StringIO(text), delimiter=delimiter)) for delimiter in ",;\t"]
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path} is not a CSV file in UTF-8. Save it as one.") from error
    for table in tables:
        for number, cells in enumerate(table, 1):
            header = ["_".join(cell.lower().split()) for cell in cells]
            if set(columns) <= set(header):
                return _rows_under(path, header, table[number:], number + 1)
    return None


def _rows_under(path: Path, header: list[str], lines: list[list[str]], first_number: int) -> list[Row]:
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"{path} has two columns named {twice[0]}.")
    rows = []
    for number, line in enumerate(lines, first_number):
        cells = [cell.strip() for cell in line]
        row = Row(path, number, dict(zip(header, cells, strict=False)))
        if any(cells[len(header) :]):
            raise row.error("it has more cells than the header. Write decimals with a point, as in 2.5.")
        if any(cells):
            rows.append(row)
    return rows
