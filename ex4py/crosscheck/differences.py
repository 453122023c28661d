"""Say how two values differ, and recognise the usual slips of a translation."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

TOLERANCE = 1e-7  # `save -ascii` and single precision keep about eight digits
OTHER_ORDER = "the same values in the other unrolling order: one went by rows, one by columns"


@np.errstate(all="ignore")
def difference(a: Any, b: Any) -> str:
    """How two values differ, or nothing if they agree."""
    if isinstance(a, str | list) or isinstance(b, str | list):
        return "" if type(a) is type(b) and a == b else f"{a!r:.60} in A, {b!r:.60} in B"
    a, b = (np.atleast_1d(v.toarray() if hasattr(v, "toarray") else v) * 1.0 for v in (a, b))
    if same(a, b):
        return ""
    if slip := next(_slips(a, b), None):
        return slip
    if a.shape != b.shape:
        return f"shape {a.shape} in A, {b.shape} in B"
    gaps = np.where(a == b, 0, np.nan_to_num(abs(a - b), nan=np.inf) * ~(np.isnan(a) & np.isnan(b)))
    at = tuple(map(int, np.unravel_index(np.nanargmax(gaps), a.shape)))
    values = f"{a[at]:.10g} in A, {b[at]:.10g} in B"
    wrong = np.count_nonzero(~_agreeing(a, b))
    return (
        values
        if a.size == 1
        else f"{wrong} of {a.size} values; the worst, at {list(at)}, is {values}"
    )


def _agreeing(a: np.ndarray, b: np.ndarray, floor: float = 0) -> np.ndarray:
    largest = abs(b[np.isfinite(b)]).max(initial=0)
    return np.isclose(a, b, TOLERANCE, 1e-12 * max(largest, floor), equal_nan=True)


def same(a: np.ndarray, b: np.ndarray, floor: float = 0) -> bool:
    """`floor` is the size of the numbers that these were worked out from, if they may be larger."""
    return a.shape == b.shape and bool(_agreeing(a, b, floor).all())


def _slips(a: np.ndarray, b: np.ndarray) -> Iterator[str]:
    if same(a.T, b):
        yield f"one is the transpose of the other: {a.shape} in A, {b.shape} in B"
    for (x, X), (y, Y) in (((a, "A"), (b, "B")), ((b, "B"), (a, "A"))):
        if x.ndim == 2 and same(x[:, 1:].squeeze(), y):
            ones = " of ones" if (x[:, 0] == 1).all() else ""
            yield f"{X} has an extra first column{ones}, the bias column"
        if (x.ndim == 2 and same(x[1:].squeeze(), y)) or (
            x.ndim == 1 and x[:1] == 1 and same(x[1:], y)
        ):
            yield f"{X} has an extra first {'row' if x.ndim == 2 else 'entry'}, as for a bias unit"
        if x.shape == y.shape and np.isrealobj(x) and np.isrealobj(y) and (x % 1 == 0).all():
            if same(x, y + 1):
                yield f"{X} is {Y} + 1: labels off by one. Octave counts from 1, Python from 0"
            if x.max() > 1 and same(x % x.max(), y):
                yield f"the label {x.max():g} in {X} is 0 in {Y}"
        if x.size == y.size and x.ndim == 2:
            if y.ndim == 1 and same(x.ravel("F"), y):
                yield f"{Y} is {X} unrolled, column by column as in Octave"
            if same(x.ravel("C"), y.ravel("F")):
                yield OTHER_ORDER
    if a.shape != b.shape or a.size == 0:
        return
    k = np.argmax(np.nan_to_num(abs(b)))
    factor = a.flat[k] / b.flat[k]
    if factor != 0 and np.isfinite(factor) and same(a, factor * b) and np.count_nonzero(b) > 1:
        yield f"A is {factor:.8g} times B, a constant factor"
    if same(np.sort(a, axis=None), np.sort(b, axis=None)):
        if a.ndim == 1 and (_reordered(a, b) or _reordered(b, a)):
            yield OTHER_ORDER
        yield "the same values in another order: were both unrolled column by column?"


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
