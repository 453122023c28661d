"""Write a version 5 MAT file.

SciPy's `savemat` stores text as UTF-8 but counts it in characters, so Octave cuts short any that
is not ASCII. Here it is UTF-16, as MATLAB writes it.
"""

import re
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ex4py.files.mat_codes import (
    CELL,
    CHAR,
    COMPLEX,
    DOUBLE,
    INT8,
    INT32,
    LOGICAL,
    MATRIX,
    SPARSE,
    STRUCT,
    UINT32,
    UTF16,
    UTF32,
)
from ex4py.files.values import MAX_BYTES, fits_a_double

HEADER = b"MATLAB 5.0 MAT-file, written by ex4py".ljust(124) + b"\0\1IM"
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")
# For each kind of NumPy number: its array class, its element type, and how it is stored.
NUMBERS = {
    "f": (6, DOUBLE, "<f8"),
    "b": (9 | LOGICAL, 2, "u1"),
    "i": (14, 12, "<i8"),
    "u": (15, 13, "<u8"),
}


def mat_bytes(variables: Mapping[str, object]) -> bytes:
    matrices = (_matrix(value, name, _checked(name)) for name, value in variables.items())
    return b"".join([HEADER, *matrices])


def _checked(name: object) -> bytes:
    if not NAME.fullmatch(str(name)):
        raise ValueError(
            f"Octave cannot use the name {name!r}. "
            "Use up to 63 letters, digits and underscores, starting with a letter."
        )
    return str(name).encode()


def _element(kind: int, *pieces: bytes) -> bytes:
    size = sum(map(len, pieces))
    if size >= MAX_BYTES:
        raise ValueError(f"A MAT file cannot hold a variable of {MAX_BYTES >> 30} GiB. Split it.")
    return b"".join([struct.pack("<II", kind, size), *pieces, bytes(-size % 8)])


def _array(kind: int, values: Any, stored_as: str) -> bytes:
    return _element(kind, np.asarray(values, stored_as).tobytes("F"))


def _matrix(value: Any, variable: str, name: bytes = b"") -> bytes:
    """One value. Only those at the top level have a `name`."""
    flags, shape, parts = _describe(value, variable)
    room = max(value.nnz, 1) if flags & 0xFF == SPARSE else 0
    heading = (
        _array(UINT32, [flags, room], "<u4"),
        _array(INT32, shape, "<i4"),
        _element(INT8, name),
    )
    return _element(MATRIX, *heading, *parts)


def _describe(value: Any, variable: str) -> tuple[int, Sequence[int], list[bytes]]:
    """A value's class and flags, its sizes, and its elements."""
    if isinstance(value, Mapping):
        width = struct.pack("<HHi", INT32, 4, 64)  # of each field's name, as a short element
        names = _element(INT8, *(_checked(key).ljust(64, b"\0") for key in value))
        return STRUCT, (1, 1), [width, names, *(_matrix(v, variable) for v in value.values())]
    if isinstance(value, str):
        kind, codec = (
            (UTF32, "utf-32-le") if max(value, default="") > "\uffff" else (UTF16, "utf-16-le")
        )
        return CHAR, (min(len(value), 1), len(value)), [_element(kind, value.encode(codec))]
    if hasattr(value, "tocsc"):
        sparse = value.tocsc(copy=True)
        sparse.sum_duplicates()
        places = [_array(INT32, indices, "<i4") for indices in (sparse.indices, sparse.indptr)]
        flags, parts = _numbers(sparse.data * 1.0)
        return SPARSE | flags & COMPLEX, sparse.shape, places + parts
    try:
        array = np.asarray(value)
    except ValueError:  # a list of unlike things, such as the Thetas
        array = np.empty(0, object)
    if array.dtype.kind in "biufc":
        flags, parts = _numbers(array)
        return flags, array.shape if array.ndim > 1 else (array.size, 1), parts
    if array.ndim == 0 or array.dtype.kind not in "OU":
        raise ValueError(
            f"Cannot save {variable}, a {type(value).__name__}. Use numbers, text, lists or dicts."
        )
    items = value if isinstance(value, list | tuple) else array.tolist()
    return CELL, (len(items), 1), [_matrix(item, variable) for item in items]


def _numbers(array: np.ndarray) -> tuple[int, list[bytes]]:
    if array.dtype.kind == "c":
        return NUMBERS["f"][0] | COMPLEX, [
            _array(DOUBLE, a, "<f8") for a in (array.real, array.imag)
        ]
    flags, kind, stored_as = NUMBERS["f" if fits_a_double(array) else array.dtype.kind]
    if array.dtype == np.uint8:  # doubles to Octave but bytes in the file, like the course's y
        _, kind, stored_as = NUMBERS["b"]
    return flags, [_array(kind, array, stored_as)]
