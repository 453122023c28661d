"""Lines of text as rows of cells. A large table has too many cells to make a string of each."""

import csv
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from ex4py.files import values

SEPARATORS = "\t;,|"
BLOCK = 500  # rows that are parsed at once
Row = Sequence[str]


class Line(Row):
    """A row with no quotes and no empty last cell, which is split only as far as it is read."""

    __slots__ = "separator", "text", "width"

    def __init__(self, text: str, separator: str) -> None:
        self.text, self.separator, self.width = text, separator, text.count(separator) + 1

    def __len__(self) -> int:
        return self.width

    def __iter__(self) -> Iterator[str]:
        return map(str.strip, self.text.split(self.separator))

    def __getitem__(self, k: Any) -> Any:
        k = range(self.width)[k]
        if 2 * k < self.width:
            return self.text.split(self.separator, k + 1)[k].strip()
        return self.text.rsplit(self.separator, self.width - k)[k - self.width].strip()


def find_separator(lines: Sequence[str]) -> str:
    """The mark that splits most of the first lines. A space stands for any run of them."""
    sample = [re.sub(r'"[^"]*"', "0", line) for line in lines[:200]]
    sample = [line.strip() for line in sample if re.search(r"\d", line)]
    sample = [line for line in sample if not line.startswith(("#", "%"))]
    counts = {mark: sum(mark in line for line in sample) for mark in SEPARATORS}
    for mark in SEPARATORS if sample else ():
        if mark in sample[-1] and 2 * counts[mark] >= len(sample):
            return mark
    return next((mark for mark in SEPARATORS if 2 * counts[mark] > len(sample)), " ")


def split(lines: Sequence[str], separator: str) -> Iterator[tuple[int, Row]]:
    """Each row that is not empty, with its line number, less its empty last cells."""
    numbered = enumerate((" ".join(t.split()) for t in lines) if separator == " " else lines, 1)
    for number, line in numbered:
        if '"' not in line and line[line.rfind(separator) + 1 :].strip():
            yield number, Line(line, separator)
            continue
        rest = chain([line], (later for _, later in numbered))  # a quoted cell may run on
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=separator != "\t")
        with values.parsing():
            row = list(map(str.strip, next(reader, [])))
        while row and not row[-1]:
            row.pop()
        if row:
            yield number, row


def text(row: Row, separator: str) -> str:
    """A row as one line. A cell that would not stay one cell there is no number, and gets a "?"."""
    if isinstance(row, Line):
        return row.text
    return separator.join(cell.replace(separator, "?").replace("\n", "?") or "?" for cell in row)


def floats(rows: Sequence[Row], columns: Sequence[int], separator: str) -> np.ndarray:
    """Those columns, (rows, columns). A ValueError means that some cell is no plain number."""
    parse = partial(np.loadtxt, delimiter=separator, comments=None, usecols=columns, ndmin=2)
    array = np.empty((len(rows), len(columns)))
    for start in range(0, len(rows), BLOCK):
        lines = [text(row, separator) for row in rows[start : start + BLOCK]]
        try:  # Whole numbers, such as pixels, parse twice as fast.
            with warnings.catch_warnings(action="error"):  # NumPy before 2.3 would round others
                array[start : start + BLOCK] = parse(lines, np.uint32)
        except ValueError:
            array[start : start + BLOCK] = parse(lines)
    return array
