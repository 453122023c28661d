"""Tables of text, as Octave and spreadsheets save them."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from ex4py.files import rows, values
from ex4py.files.rows import Row

NOT_TEXT = "it is neither a MAT file nor UTF-8 text. From a spreadsheet, save it as 'CSV UTF-8'"
RAGGED = "Make them equally long; to keep several matrices, use Octave's `save -v7`"
SAMPLE = 300  # of the first rows, which show the table's form
NUMBER = re.compile(r"[-+−]?(?:[.,]?\d[\d.,'\s]*(?:e[-+]?\d+)?|nan?|inf)", re.IGNORECASE)
# A number with "," as its decimal mark, and one with ".". The other mark may group thousands.
STYLES = {
    mark: re.compile(
        rf"[-+]?(?:\d*|[1-9]\d{{0,2}}(?:[{group}'\s]\d{{3}})+)(?:[{mark}]\d*)?(?:e[-+]?\d+)?",
        re.IGNORECASE,
    )
    for mark, group in (",.", ".,")
}


class Table:
    """Cells of text, less any title, comments, empty rows and empty last columns.

    `header` is None or the columns' names. `lines` has each row's line number in the file.
    """

    def __init__(self, data: bytes, path: Path) -> None:
        try:
            lines = list(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig"))
        except UnicodeDecodeError:
            raise ValueError(NOT_TEXT) from None
        if b"\0" in data:
            raise ValueError(NOT_TEXT)
        self.path, self.separator = path, rows.find_separator(lines)
        numbered = rows.split(lines, self.separator)
        start = list(islice(numbered, SAMPLE))
        sample = [list(row) for _, row in start]
        widths = Counter(len(row) for row in sample if any(map(NUMBER.fullmatch, row)))
        if not widths:
            raise ValueError("it has no rows of numbers. Save a MAT file or a table of numbers")
        width = max(widths, key=lambda w: (widths[w], w))
        self.header, first = _heading(sample, width, self.separator != " ")
        self.width = len(self.header) if self.header else width
        self.lines: list[int] = []
        self.rows: list[Row] = []
        for line, row in chain(start[first:], numbered):
            if _is_comment(row, width):
                continue
            if (lacking := self.width - len(row)) < 0:
                raise ValueError(
                    f"row {line} has {len(row)} cells, where {self.width} are expected. " + RAGGED
                )
            self.lines.append(line)
            self.rows.append([*row, *[""] * lacking] if lacking else row)
        if not self.rows:
            raise ValueError("it has only comments. Save a MAT file or a table of numbers")

    def column(self, k: int) -> list[str]:
        return [row[k] for row in self.rows]

    def matrix(self) -> Any:
        for line, row in zip(self.lines, self.rows, strict=True):
            if self.separator == " " and not row[-1]:
                raise ValueError(f"{self.path}, row {line} is shorter than the others. {RAGGED}.")
        return values.numeric(self.numbers(range(self.width)))

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        """Those columns as floats, (rows, len(columns))."""
        # Where ";" separates, "1.234" may be a thousand and more.
        if self.separator != ";" or not any("." in rows.text(row, ";") for row in self.rows):
            with suppress(ValueError):
                return rows.floats(self.rows, columns, self.separator)
        cells = [[row[k] for k in columns] for row in map(list, self.rows)]
        mark = self._decimal_mark(cells, columns)
        plain = str.maketrans({".": "", ",": "", "'": "", "−": "-", mark: "."})
        array = np.empty((len(cells), len(columns)))
        for i, row in enumerate(cells):
            for j, cell in enumerate(row):
                try:
                    array[i, j] = np.nan if cell == "NA" else "".join(cell.translate(plain).split())
                except ValueError:
                    raise self._not_a_number(i, columns[j]) from None
        return array

    def _decimal_mark(self, cells: list[list[str]], columns: Sequence[int]) -> str:
        """Find whether "," or "." is the decimal mark, from the cells that allow only one."""
        settled, doubtful, whole_columns = None, [], set()
        for i, row in enumerate(cells):
            for j, cell in enumerate(row):
                if not NUMBER.fullmatch(cell):
                    raise self._not_a_number(i, columns[j])
                if "." not in cell and "," not in cell:
                    whole_columns.add(j)
                    continue
                fits = [mark for mark in STYLES if STYLES[mark].fullmatch(cell.replace("−", "-"))]
                if len(fits) == 2:
                    doubtful.append((i, j))
                elif not fits or settled not in (None, fits[0]):
                    cure = "is not written like the other numbers. Use one decimal mark throughout"
                    raise self.fault(i, columns[j], cure)
                else:
                    settled = fits[0]
        if settled or not doubtful:
            return settled or "."
        marks = {mark for i, j in doubtful for mark in STYLES if mark in cells[i][j]}
        beside_whole = any(j in whole_columns for _, j in doubtful)
        if marks == {"."} and (self.separator != ";" or not beside_whole):
            return "."
        if marks == {","} and self.separator == ";" and not beside_whole:
            return ","
        i, j = doubtful[0]
        cure = "may have decimals or thousands. Save without thousands marks, or with 4 decimals"
        raise self.fault(i, columns[j], cure)

    def _not_a_number(self, row: int, column: int) -> ValueError:
        cure = "Correct it, or remove the row"
        if not any(NUMBER.fullmatch(cells[column]) for cells in self.rows):
            cure = "Leave the column out with --ignore or, if it holds the classes, use --label"
        return self.fault(row, column, f"is not a number. {cure}")

    def fault(self, row: int, column: int, problem: str) -> ValueError:
        """An error that names a cell as a spreadsheet would show it."""
        name = f" ({self.header[column]})" if self.header else ""
        cell = self.rows[row][column]
        problem = f"{cell[:40]!r} {problem}" if cell else "the cell is empty. Fill it in"
        return ValueError(
            f"{self.path}, row {self.lines[row]}, column {column + 1}{name}: {problem}."
        )


def _is_comment(row: Row, width: int) -> bool:
    """A full row is not one, even if it starts with a spreadsheet's `#N/A`."""
    first = row[0]
    return first.startswith(("#", "%")) and (len(first) == 1 or len(row) != width)


def _heading(sample: list[list[str]], width: int, has_mark: bool) -> tuple[list[str] | None, int]:
    """Return the header, if there is one, and the index of the first row of data."""
    header, first = None, 0
    for k, row in enumerate(sample):
        numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in row)
        comment = _is_comment(row, width)
        # A row of words is still data if one of them recurs below it, as a class does.
        recurs = any(
            other != row and any(a == b != "" for a, b in zip(row, other, strict=False))
            for other in sample[k + 1 : k + 100]
            if len(other) == width and any(map(NUMBER.fullmatch, other))
        )
        if not comment and (recurs or numbers and (len(row) == width or 2 * numbers > len(row))):
            break
        names = [name.lstrip("#% ") for name in row if name not in ("#", "%") or has_mark]
        is_nearly_full = has_mark and not header and len(names) >= max(2, width - 1)
        if not numbers and (len(names) == width or is_nearly_full):
            header, first = names, k + 1
        elif header is None or comment:
            first = k + 1
    return header, first
