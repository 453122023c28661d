"""The array that predictions come in."""

from typing import Any

import numpy as np


class Labels(np.ndarray):
    """A 1-D array that `==` and `!=` compare with an (m, 1) column entry by entry.

    `loadmat` returns y as a column. A plain array would broadcast against it to (m, m), and the
    exercise's `np.mean(pred == y)` would report 10% for any network.
    """

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **kwargs: Any) -> Any:
        if ufunc in (np.equal, np.not_equal) and self.ndim == 1:
            inputs = tuple(np.ravel(v) if np.shape(v) == (len(self), 1) else v for v in inputs)
        if "out" in kwargs:
            kwargs["out"] = tuple(map(_plain, kwargs["out"]))
        result = getattr(ufunc, method)(*map(_plain, inputs), **kwargs)
        still_labels = type(result) is np.ndarray and result.dtype.kind == "i"  # such as pred % 10
        return result.view(Labels) if still_labels else result

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _plain(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, Labels) else value
