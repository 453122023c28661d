"""Octave's default format: for each variable, `# name:`, `# type:`, its sizes and its values."""

import io
import re
from typing import Any

import numpy as np

from ex4py.files import values
from ex4py.files.values import Unread, damaged

NUMERIC = re.compile(
    r"(?:float |sparse |null_)?(?P<element>complex|bool|u?int\d+)? ?"
    r"(?P<layout>scalar|matrix|diagonal matrix)?"
)


def read_text(data: bytes) -> dict[str, Any]:
    reader = _Reader(data.removeprefix(b"\xef\xbb\xbf"))
    with values.parsing():
        if not data.endswith(b"\n"):
            raise damaged("its last line is not complete")
        while reader.peek().startswith((b"#", b"%")) and not reader.at("name"):
            if reader.at("type"):
                raise damaged("a variable has no name")
            reader.line()
        variables = {}
        while reader.peek():
            if reader.peek().startswith(b"# Created by"):  # `save -append` repeats the heading
                reader.line()
                continue
            name, value = reader.variable()
            if name != "<cell-element>":  # these trail a handle to a subfunction
                variables[name] = value
        return variables


class _Reader:
    """Walks through the file. Sizes say where a value ends, so text is never taken for a header."""

    def __init__(self, data: bytes) -> None:
        self.stream = io.BytesIO(data)
        self.size = len(data)

    def line(self) -> bytes:
        """The next line that is not blank, or nothing at the end."""
        for line in self.stream:
            if line := line.strip():
                return line
        return b""

    def peek(self) -> bytes:
        position = self.stream.tell()
        line = self.line()
        self.stream.seek(position)
        return line

    def at(self, key: str) -> bool:
        return self.peek().startswith(f"# {key}:".encode())

    def field(self, key: str) -> str:
        label, _, value = self.line().partition(b":")
        if label != f"# {key}".encode():
            number = self.stream.getvalue().count(b"\n", 0, self.stream.tell())
            raise damaged(f"line {number} should start with '# {key}:'")
        return value.decode().strip()

    def shape(self) -> tuple[list[int], bool]:
        """The sizes, and whether the values come row by row."""
        if by_rows := not self.at("ndims"):
            shape = [int(self.field("rows")), int(self.field("columns"))]
        elif int(self.field("ndims")) != len(shape := [int(n) for n in self.line().split()]):
            raise damaged("a list of sizes has the wrong length")
        values.count(shape)
        return shape, by_rows

    def numbers(self, lines: int, width: int, dtype: Any = float) -> np.ndarray:
        """Read a (lines, width) block of numbers."""
        if lines * width == 0:
            return np.zeros((lines, width), dtype)
        if 2 * lines * width > self.size - self.stream.tell():
            raise damaged(f"it has no room for the {lines} × {width} values that it claims")

        def next_line() -> bytes:
            line = self.line().replace(b"NA", b"NaN")
            if not line or line.startswith(b"#"):
                raise damaged("a matrix ends early")
            return line

        rows = (next_line() for _ in range(lines))
        if dtype is complex:
            block = np.array([[_complex(word) for word in row.split()] for row in rows])
        else:
            block = np.loadtxt(rows, dtype, comments=None, ndmin=2)
        if block.shape != (lines, width):
            raise damaged(f"a row has {block.shape[1]} values in place of {width}")
        return block

    def variable(self) -> tuple[str, Any]:
        name, kind = self.field("name"), self.field("type").removeprefix("global ")
        if kind.endswith("string"):
            return name, self.string()
        if kind == "cell":
            shape = self.shape()[0]
            return name, values.cell(
                [self.variable()[1] for _ in range(values.count(shape))], shape
            )
        if kind == "scalar struct":
            self.shape()
            return name, dict(self.variable() for _ in range(int(self.field("length"))))
        if kind == "lazy_index":  # what `find` returns: a matrix in a wrapper
            return name, self.variable()[1]
        if kind in ("range", "double_range"):
            self.line()
            return name, values.octave_range(*self.numbers(1, 3)[0])
        if kind == "permutation matrix":
            return name, self.permutation()
        if kind and (match := NUMERIC.fullmatch(kind)):
            element = match["element"] or "float"
            dtype = {"complex": complex, "bool": np.uint8}.get(element, element)
            if kind.startswith("sparse"):
                return name, self.sparse(complex if element == "complex" else float)
            array = self.array(match["layout"], dtype)
            return name, values.numeric(array != 0 if element == "bool" else array)
        self.skip()
        return name, Unread(kind)

    def array(self, layout: str | None, dtype: Any) -> np.ndarray:
        if layout in (None, "scalar"):
            return self.numbers(1, 1, dtype)
        shape, by_rows = self.shape()
        if layout == "diagonal matrix":
            diagonal = self.numbers(min(shape), 1, dtype).ravel()
            array = np.zeros(shape, dtype)
            np.fill_diagonal(array, diagonal)
            return array
        if by_rows:
            return self.numbers(shape[0], shape[1], dtype)
        return self.numbers(values.count(shape), 1, dtype).reshape(shape, order="F")

    def permutation(self) -> Any:
        size, by_columns = int(self.field("size")), self.field("orient") == "c"
        values.count([size, size])
        order = self.numbers(size, 1, int).ravel() - 1
        if sorted(order) != list(range(size)):
            raise damaged("a permutation repeats a number")
        matrix = np.zeros((size, size))
        matrix[np.arange(size), order] = 1
        return values.numeric(matrix.T if by_columns else matrix)

    def sparse(self, dtype: Any) -> Any:
        from scipy.sparse import csc_array

        entries = int(self.field("nnz"))
        shape = int(self.field("rows")), int(self.field("columns"))
        values.count([max(shape)])
        row, column, value = self.numbers(entries, 3, dtype).T
        return csc_array((value, (row.real.astype(int) - 1, column.real.astype(int) - 1)), shape)

    def string(self) -> Any:
        if self.at("ndims"):  # an empty string that is not 0 × 0, or text in three dimensions
            size = values.count(self.shape()[0])
            return Unread("text in three dimensions") if self.stream.read(size) else ""
        rows = []
        for _ in range(int(self.field("elements"))):
            rows.append(self.stream.read(values.count([int(self.field("length"))])))
            if self.stream.readline() not in (b"\n", b"\r\n"):
                raise damaged("a string has the wrong length")
        return values.text([row.decode(errors="replace") for row in rows])

    def skip(self) -> None:
        """Pass over a value of another kind. `# length:` counts the variables nested in it."""
        if not self.peek():
            raise damaged("a variable has no value")
        while self.peek() and not self.at("name"):
            if self.at("type"):
                raise damaged("a variable has no name")
            if self.at("length"):
                for _ in range(int(self.field("length"))):
                    self.variable()
            else:
                self.line()


def _complex(word: bytes) -> complex:
    return complex(*map(float, word.strip(b"()").split(b",")))
