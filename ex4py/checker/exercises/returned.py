"""Find the numbers in whatever a function returns."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np


def arrays(value: object) -> Iterator[np.ndarray]:
    """Every numeric thing in a value, in order, as floats."""
    if isinstance(value, dict):
        value = tuple(value.values())
    if isinstance(value, np.ndarray) and value.dtype.kind == "O" and value.ndim:
        value = list(value)
    # A long list of numbers, or of rows that are alike, is one array.
    is_array = (
        isinstance(value, list)
        and len(value) > 4
        and len(
            {np.size(item) if not isinstance(item, list | tuple) else len(item) for item in value}
        )
        == 1
    )
    if isinstance(value, tuple | list) and not is_array:
        for item in value:
            yield from arrays(item)
    elif value is not None and not isinstance(value, str):
        with suppress(TypeError, ValueError):
            array = np.asarray(value)
            if array.dtype.kind == "c":  # Octave's log of a negative number, which is NaN to NumPy
                array = np.where(array.imag == 0, array.real, np.nan)
            if array.size:
                yield array.astype(float)
