"""MAT files of versions 4 to 7. SciPy reads them, once we know that their sizes can be trusted."""

import io
import struct
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.sparse import csc_array, issparse

from ex4py.files import values
from ex4py.files.mat_codes import CELL, COMPLEX, COMPRESSED, LOGICAL, MATRIX, SPARSE, STRUCT, UTF16
from ex4py.files.values import Unread, damaged

HEADER = 128
PLAIN_TYPES = {*range(1, 8), 9, 12, 13, 16, 17, 18}
UNREAD_CLASSES = {3: "object", 16: "function handle", 17: "object"}


def read_mat4(data: bytes) -> dict[str, Any]:
    with values.parsing(), warnings.catch_warnings(action="error", category=UserWarning):
        for _, shape, kind in whosmat(io.BytesIO(data)):
            values.count([max(shape, default=0)] if kind == "sparse" else shape)
        return {
            name: _convert(value)
            for name, value in loadmat(io.BytesIO(data), spmatrix=False).items()
        }


def read_mat5(data: bytes) -> dict[str, Any]:
    """Give SciPy one variable at a time, so that one which it cannot read spoils no other."""
    order = {b"IM": "<", b"MI": ">"}.get(data[HEADER - 2 : HEADER])
    if order is None or data.startswith(b"MATLAB 7.3"):
        raise damaged("its header is not whole")
    variables: dict[str, Any] = {}
    with values.parsing():
        for kind, body in _elements(memoryview(data)[HEADER:], order):
            if kind == COMPRESSED:
                # Skip the inner tag: Octave overstates its size for a small character matrix.
                kind, body = MATRIX, memoryview(values.inflate(bytes(body)))[8:]
            name, flags, unread = _inspect(body, order)
            if not name:  # MATLAB's own store for objects and handles
                continue
            if unread:
                variables[name] = Unread(unread)
                continue
            alone = b"".join([data[:HEADER], struct.pack(order + "II", kind, len(body)), body])
            value = loadmat(io.BytesIO(alone), spmatrix=False)[name]
            variables[name] = _convert(value != 0 if flags & LOGICAL else value)
    return variables


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """Split data into tagged elements: (type, body)."""
    while data:
        kind, size = struct.unpack_from(order + "II", data)
        start, end = 8, 8 + size + (0 if kind == COMPRESSED else -size % 8)
        if kind >> 16:  # a short element shares eight bytes with its tag
            kind, size, start, end = kind & 0xFFFF, kind >> 16, 4, 8
        if start + size > min(end, len(data)):
            raise damaged("a variable ends early")
        yield kind, data[start : start + size]
        data = data[end:]


def _inspect(body: memoryview, order: str) -> tuple[str, int, str | None]:
    """Check a matrix and those inside it, as SciPy can crash on a bad type or count.

    Return its name, its flags, and the kind of anything in it that we do not read.
    """
    (_, header), (_, sizes), (_, name), *parts = _elements(body, order)
    flags = struct.unpack(order + "II", header)[0]
    category = flags & 0xFF
    if category in UNREAD_CLASSES:  # class 17 has no sizes, so its name comes sooner
        return bytes(sizes if category == 17 else name).decode(), flags, UNREAD_CLASSES[category]
    shape = np.frombuffer(sizes, order + "i4").tolist()
    size = values.count([max(shape)] if category == SPARSE else shape)
    plain = 1 + bool(flags & COMPLEX) + 2 * (category == SPARSE)
    nested = 0
    if category == CELL:
        plain, nested = 0, size
    elif category == STRUCT:
        plain, nested = 2, size * (len(parts[1][1]) // struct.unpack(order + "i", parts[0][1])[0])
    kinds = [kind for kind, _ in parts]
    if (
        len(shape) < 2
        or len(parts) != plain + nested
        or not PLAIN_TYPES.issuperset(kinds[:plain])
        or not {MATRIX}.issuperset(kinds[plain:])
    ):
        raise damaged("a variable's parts do not fit its header")
    if kinds == [UTF16] and (np.frombuffer(parts[0][1], order + "u2") >> 11 == 0x1B).any():
        return bytes(name).decode(), flags, "text with emoji"  # SciPy miscounts surrogate pairs
    inner = [_inspect(part, order)[2] for _, part in parts[plain:] if part]
    unread = "struct" if category == STRUCT and size != 1 else next(filter(None, inner), None)
    return bytes(name).decode(), flags, unread


def _convert(value: Any) -> Any:
    if issparse(value):
        sparse = csc_array(value, dtype=np.result_type(value.dtype, float))
        sparse.check_format()
        return sparse
    if value.dtype.names:
        return {name: _convert(value[name].item()) for name in value.dtype.names}
    if value.dtype.kind == "U":
        return values.text(value.ravel().tolist())
    if value.dtype.kind != "O":
        return values.numeric(value)
    if value.size and value.flat[0] is None:  # a struct without fields
        return {}
    return values.cell([_convert(item) for item in value.ravel("F")], value.shape)
