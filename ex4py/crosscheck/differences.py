"""Say how two values differ, and recognise the usual slips of a translation."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

TOLERANCE = 1e-7  # `save -ascii` and single precision keep about eight digits
OTHER_ORDER = "the same values in the other unrolling order: one went by rows, one by columns"


@np.errstate(all="ignore")
def difference(a: Any, b: Any, A: str = "A", B: str = "B") -> str:
    """How two values differ, or nothing if they agree. A and B are what to call their sides."""
    if isinstance(a, str | list) or isinstance(b, str | list):
        return "" if type(a) is type(b) and a == b else f"{a!r:.60} in {A}, {b!r:.60} in {B}"
    a, b = (np.atleast_1d(v.toarray() if hasattr(v, "toarray") else v) * 1.0 for v in (a, b))
    if same(a, b):
        return ""
    if slip := next(_slips(a, b, A, B), None):
        return slip
    if a.shape != b.shape:
        return f"shape {a.shape} in {A}, {b.shape} in {B}"
    wrong = ~_agreeing(a, b)
    gaps = np.where(wrong, np.nan_to_num(abs(a - b), nan=np.inf), -1)
    at = tuple(map(int, np.unravel_index(gaps.argmax(), a.shape)))
    values = f"{a[at]:.10g} in {A}, {b[at]:.10g} in {B}"
    if a.size == 1:
        return values
    return f"{wrong.sum()} of {a.size} values; the worst, at {list(at)}, is {values}"


def _agreeing(a: np.ndarray, b: np.ndarray, floor: float = 0) -> np.ndarray:
    largest = abs(b[np.isfinite(b)]).max(initial=0)
    return np.isclose(a, b, TOLERANCE, 1e-12 * max(largest, floor), equal_nan=True)


def same(a: np.ndarray, b: np.ndarray, floor: float = 0) -> bool:
    """`floor` is the size of the numbers that these were worked out from, if they may be larger."""
    return a.shape == b.shape and bool(_agreeing(a, b, floor).all())


def _slips(a: np.ndarray, b: np.ndarray, A: str, B: str) -> Iterator[str]:
    """The slips that would explain the difference, the likeliest first."""
    if same(a.T, b):
        yield f"one is the transpose of the other: {a.shape} in {A}, {b.shape} in {B}"
    yield from _one_sided_slips(a, b, A, B)
    yield from _one_sided_slips(b, a, B, A)
    if a.shape != b.shape or a.size == 0:
        return
    k = np.argmax(np.nan_to_num(abs(b)))
    factor = a.flat[k] / b.flat[k]
    if factor != 0 and np.isfinite(factor) and same(a, factor * b) and np.count_nonzero(b) > 1:
        yield f"{A} is {factor:.8g} times {B}, a constant factor"
    if same(np.sort(a, axis=None), np.sort(b, axis=None)):
        if a.ndim == 1 and (_reordered(a, b) or _reordered(b, a)):
            yield OTHER_ORDER
        yield "the same values in another order: were both unrolled column by column?"


def _one_sided_slips(a: np.ndarray, b: np.ndarray, A: str, B: str) -> Iterator[str]:
    """The slips after which `a` has something that `b` lacks."""
    if a.size == 0 or b.size == 0:
        return
    if a.ndim == 2 and (same(a[:, 1:], b) or same(a[:, 1:].squeeze(), b)):
        ones = " of ones" if (a[:, 0] == 1).all() else ""
        yield f"{A} has an extra first column{ones}, the bias column"
    if a.ndim == 2 and same(a[1:].squeeze(), b):
        yield f"{A} has an extra first row, as for a bias unit"
    if a.ndim == 1 and a[0] == 1 and same(a[1:], b):
        yield f"{A} has an extra first entry, as for a bias unit"
    if a.shape == b.shape and np.isrealobj(a) and np.isrealobj(b) and (a % 1 == 0).all():
        if same(a, b + 1):
            yield f"{A} is {B} + 1: labels off by one. Octave counts from 1, Python from 0"
        if a.max() > 1 and same(a % a.max(), b):
            yield f"the label {a.max():g} in {A} is 0 in {B}"
    if a.size == b.size and a.ndim == 2:
        if b.ndim == 1 and same(a.ravel("F"), b):
            yield f"{B} is {A} unrolled, column by column as in Octave"
        if same(a.ravel("C"), b.ravel("F")):
            yield OTHER_ORDER


def _reordered(by_columns: np.ndarray, by_rows: np.ndarray) -> bool:
    """Is this a matrix, or several one after another, unrolled in the two orders?"""
    if len(by_rows) < 4 or same(by_columns, by_rows):
        return same(by_columns, by_rows)
    # The first matrix's shape shows in where each vector has the other's second entry.
    heights, widths = (
        np.flatnonzero(_agreeing(x[2:], y[1:2]))[:10] + 2
        for x, y in ((by_columns, by_rows), (by_rows, by_columns))
    )
    return any(
        (size := rows * columns) <= len(by_rows)
        and same(by_rows[:size].reshape(rows, columns).ravel("F"), by_columns[:size])
        and _reordered(by_columns[size:], by_rows[size:])
        for rows, columns in product(heights, widths)
    )
