"""What every reader shares: the limits, and the form in which values are handed over."""

import math
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

MAX_BYTES = 2**31  # of a file, packed or not
MAX_VALUES = 2**28  # in one variable


class Unread(NamedTuple):
    """Stands for a value of a kind that we do not read."""

    kind: str


class Refused(ValueError):
    """A reason not to read a file, already worded for the user."""


def damaged(detail: object) -> Refused:
    return Refused(f"it is cut short or damaged ({detail}). Save or download it again")


@contextmanager
def parsing() -> Iterator[None]:
    """Libraries fail on damaged files in many ways. They all mean the same to the user."""
    try:
        yield
    except Refused:
        raise
    except Exception as error:
        raise damaged(str(error)[:100] or type(error).__name__) from None


def count(shape: Sequence[int]) -> int:
    """The number of values that a header claims. Call it before allocating them."""
    sizes = [int(size) for size in shape]
    if min(sizes, default=0) < 0:
        raise damaged("a size is negative")
    if math.prod(max(size, 1) for size in sizes) > MAX_VALUES:
        raise Refused(
            f"it claims a matrix of {' × '.join(map(str, sizes))}, past the limit of "
            f"{MAX_VALUES:,} values. It is damaged, or too large: save a part of it"
        )
    return math.prod(sizes)


def contents(path: Path) -> bytes:
    """A file's bytes, unpacked if it is gzipped."""
    if path.is_dir():
        raise Refused("it is a folder. Name a file in it")
    if path.stat().st_size > MAX_BYTES:
        raise Refused(f"it passes the limit of {MAX_BYTES >> 30} GiB. Save a part of it")
    data = path.read_bytes()
    return inflate(data) if data.startswith(b"\x1f\x8b") else data


def inflate(data: bytes) -> bytes:
    """Unpack gzip or zlib data."""
    unpacker = zlib.decompressobj(wbits=47)
    with parsing():
        unpacked = unpacker.decompress(data, MAX_BYTES)
    if len(unpacked) == MAX_BYTES:
        raise Refused(f"unpacked, it passes the limit of {MAX_BYTES >> 30} GiB. Save a part of it")
    if not unpacker.eof:
        raise damaged("its compressed data ends early")
    return unpacked


def fits_a_double(array: np.ndarray) -> bool:
    """Whether an array holds integers, all of which a double holds exactly."""
    kind = array.dtype.kind
    return (
        kind in "iu"
        and int(array.min(initial=0)) >= -(2**53)
        and int(array.max(initial=0)) <= 2**53
    )


def numeric(array: np.ndarray) -> Any:
    """A scalar as a number, a vector as 1-D, and integers as floats where that loses nothing."""
    if array.dtype.kind in "fc" or fits_a_double(array):
        array = array.astype(complex if array.dtype.kind == "c" else float, copy=False)
    if array.size == 1:
        return array.item()
    return array.ravel() if array.ndim == 2 and 1 in array.shape else array


def text(rows: Sequence[str]) -> str | list[str]:
    """A string, or the rows of a character matrix."""
    return list(rows) if len(rows) > 1 else "".join(rows)


def cell(items: Sequence[Any], shape: Sequence[int]) -> list[Any]:
    """A cell array as a list, or a list of rows. `items` go column by column."""
    if len(items) in shape or not items:
        return list(items)
    return np.fromiter(items, object).reshape(shape, order="F").tolist()


def octave_range(base: float, limit: float, increment: float) -> Any:
    """The values of `base:increment:limit`. As in Octave, rounding does not lose the last."""
    if increment == 0:  # how Octave 6 and older save `ones(1, n)`: the length stands for the limit
        return numeric(np.full(count([int(limit)]), base))
    steps = (limit - base) / increment
    length = count([max(0, math.floor(steps * (1 + 3 * np.finfo(float).eps)) + 1)])
    values = base + increment * np.arange(length)
    return numeric(values.clip(min(base, limit), max(base, limit)))


def unread_kind(value: Any) -> str | None:
    """The kind of the first `Unread` anywhere in a value."""
    if isinstance(value, Unread):
        return value.kind
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return next(filter(None, map(unread_kind, inner)), None)
