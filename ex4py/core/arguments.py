"""Turn what learners pass into the arrays that the mathematics expects, or say what is wrong."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import numpy as np

from ex4py.core import parameters

T = TypeVar("T")

ORDERS: dict[str, parameters.Order] = {"f": "F", "c": "C"}
MAX_WEIGHTS = 100_000_000


def numbers(value: object, name: str) -> np.ndarray:
    """`value` as a plain array of real numbers. An array keeps its type and is not copied."""
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return value
    if hasattr(value, "toarray"):
        raise ValueError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O" and value is not None:
            array = array.astype(float)
    except (TypeError, ValueError):
        cure = "Look for text, missing values or a short row."
        if isinstance(value, list | tuple) and value and getattr(value[0], "ndim", 0) == 2:
            cure = "Spread a list of Thetas with a star: unroll(*Thetas), predict(*Thetas, X)."
        raise ValueError(f"{name} must be numbers, in rows of equal length. {cure}") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype.name}. Convert it.")
    return array


def floats(value: object, name: str) -> np.ndarray:
    return numbers(value, name).astype(float, copy=False)


def scalar(value: object, name: str) -> float:
    """One finite number, zero or more. It may come in a 1×1 array, as from `loadmat`."""
    if not isinstance(value, (int, float)):
        array = numbers(value, name)
        if array.size != 1:
            raise ValueError(f"{name} must be one number, but it has shape {array.shape}.")
        value = array.item()
    if not 0 <= value < math.inf:
        fault = "negative" if value < 0 else "not finite"
        raise ValueError(f"{name} is {fault} ({value}). Use zero or a positive number.")
    return float(value)


def whole(value: object, name: str, least: int = 1) -> int:
    if type(value) is int and value >= least:
        return value
    number = scalar(value, name)
    if number < least or number % 1:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {number:g}.")
    return int(number)


def sizes(value: object, name: str) -> list[int]:
    """One layer size, or any number of them."""
    if type(value) is int:
        return [whole(value, name)]
    return [whole(size, name) for size in numbers(value, name).ravel().tolist()]


def require_trainable(layer_sizes: Sequence[int]) -> None:
    if parameters.count(layer_sizes) > MAX_WEIGHTS:
        raise ValueError(
            f"A {describe(layer_sizes)} network passes the limit of {MAX_WEIGHTS:,} weights. "
            "Use smaller layers."
        )


def describe(layer_sizes: Sequence[int]) -> str:
    return "-".join(map(str, layer_sizes))


def params(value: object, layer_sizes: Sequence[int], name: str = "nn_params") -> np.ndarray:
    """A row, column or 1-D vector of all the weights of a network, in the shape it came in."""
    vector, needed = floats(value, name), parameters.count(layer_sizes)
    if vector.size != needed:
        shapes = " + ".join(f"{out}×{1 + in_}" for in_, out in pairwise(layer_sizes))
        raise ValueError(
            f"{name} has {vector.size} values, but a {describe(layer_sizes)} network needs "
            f"{needed} ({shapes}). Each Theta includes a bias column; the layer sizes do not."
        )
    if needed not in vector.shape:
        raise ValueError(f"{name} must be a vector, not {vector.shape}. Build it with unroll().")
    return vector


def thetas(values: Sequence[object]) -> list[np.ndarray]:
    """Finite weight matrices, each of which takes what the one before it gives."""
    matrices = [np.atleast_2d(floats(theta, f"Theta{k}")) for k, theta in enumerate(values, 1)]
    if not matrices:
        raise ValueError("There are no weights. Pass at least one Theta.")
    for k, theta in enumerate(matrices, 1):
        if theta.ndim != 2 or len(theta) == 0 or theta.shape[1] < 2:
            raise ValueError(
                f"Theta{k} has shape {theta.shape}. It must be (units out, 1 + units in)."
            )
        if not np.isfinite(theta).all():
            raise ValueError(f"Theta{k} holds NaN or Inf. If training diverged, train again.")
    for k, (before, after) in enumerate(pairwise(matrices), 1):
        if after.shape[1] != 1 + len(before):
            raise ValueError(
                f"The Thetas do not chain: Theta{k} has {len(before)} rows, so Theta{k + 1} needs "
                f"{1 + len(before)} columns (one for the bias), but it is {after.shape}. "
                "Check their order, and that none is transposed."
            )
    return matrices


def examples(value: object, features: int | None = None) -> np.ndarray:
    """X as (m, features). A 1-D X is one example, or one feature if the network takes only one."""
    X = numbers(value, "X")
    if X.size == 0:
        raise ValueError(f"X has no examples (its shape is {X.shape}). Pass at least one row.")
    if X.ndim > 2:
        raise ValueError(f"X has shape {X.shape}. Unroll each example into one row.")
    if X.ndim < 2:
        X = X.reshape(-1, 1) if features in (1, None) else X.reshape(1, -1)
    if features in (None, X.shape[1]):
        return X
    if X.shape[1] - 1 == features and (X[:, 0] == 1).all():
        cure = "X already holds its column of ones, which is added for you. Pass X[:, 1:]."
    elif len(X) == features:
        cure = "X looks transposed: each example must be a row. Pass X.T."
    else:
        cure = "Give each example one row, with one column for each input unit."
    raise ValueError(f"X has {X.shape[1]} columns, but the network has {features} inputs. {cure}")


def column_names(X: object) -> list[str] | None:
    """A DataFrame's names for its columns, if they are different strings."""
    names = list(getattr(X, "columns", ()))
    return names if names and len({n for n in names if isinstance(n, str)}) == len(names) else None


def require_finite(X: np.ndarray) -> None:
    """This reads all of X, so callers that are in a hurry wait until a result is not finite."""
    if not np.isfinite(X).all():
        row, column = np.argwhere(~np.isfinite(X))[0]
        raise ValueError(
            f"X holds NaN or Inf, first at X[{row}, {column}]. Fill in or remove those examples."
        )


def targets(value: object, m: int, K: int, first: int = 1) -> np.ndarray:
    """y as the one-hot Y, (K, m), from labels that start at `first`, or from one-hot rows.

    With K = 1, y is 0 or 1.
    """
    y = numbers(value, "y")
    if K > 1 and (y.shape == (m, K) or (m == 1 and y.shape == (K,))):
        return _one_hot(y.reshape(m, K))
    if y.size != m or (m > 1 and m not in y.shape):
        cure = " If y is one-hot with a column for each example, pass y.T." * (y.shape == (K, m))
        raise ValueError(
            f"X has {m} examples, but y has shape {y.shape}. Give one label for each row of X, "
            f"or a one-hot y of shape ({m}, {K}).{cure}"
        )
    y = y.ravel()
    first = first if K > 1 else 1
    Y = y == _label_column(first, K)
    if np.count_nonzero(Y) + (np.count_nonzero(y == 0) if K == 1 else 0) != m:
        raise ValueError(_bad_labels(y, K, first))
    return Y


@lru_cache(8)
def _label_column(first: int, K: int) -> np.ndarray:
    return np.arange(first, first + K)[:, None]


def _one_hot(y: np.ndarray) -> np.ndarray:
    Y = np.ascontiguousarray(y.T == 1)
    if np.count_nonzero(y) != len(y) or not Y.any(axis=0).all():
        row = np.argmax((np.count_nonzero(y, axis=1) != 1) | ~Y.any(axis=0))
        raise ValueError(f"y is not one-hot: y[{row}] must hold a single 1 among zeros.")
    return Y


def _bad_labels(y: np.ndarray, K: int, first: int) -> str:
    found = y[~np.isin(y, range(first, first + K) if K > 1 else (0, 1))][0]
    if K == 1:
        return f"With one output unit the labels are 0 and 1, but y holds {found:g}. Pass y == 1."
    problem = f"Labels must be whole numbers in {first}..{first + K - 1}, but y holds {found:g}."
    if found == 0:
        return (
            f"{problem} For labels from 0, pass first_label=0 or y + 1; "
            f"or np.where(y == 0, {K}, y) to label zeros as the course does."
        )
    return (
        f"{problem} Check num_labels, or renumber: np.unique(y, return_inverse=True)[1] + {first}."
    )


def first_label(value: object) -> int:
    if value not in (0, 1):
        raise ValueError(f"first_label must be 1, as in Octave, or 0, but not {value!r}.")
    return int(value == 1)


def order(value: object) -> parameters.Order:
    return "F" if value == "F" else choice(value, ORDERS, "order")


def choice(value: object, options: Mapping[str, T], name: str) -> T:
    """Look up a named option."""
    if not isinstance(value, str) or value.lower() not in options:
        raise ValueError(f"Unknown {name} {value!r}. Choose from: {', '.join(options)}.")
    return options[value.lower()]
