"""The ways in which a translator may have meant Octave's arguments to be passed in Python."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ex4py.checker.loading.program import Function
from ex4py.checker.task import plain

MOST_WAYS = 48
COURSE_LABELS = 10


class Way(NamedTuple):
    """How one argument is passed: whether it stays 2-D, and whether its indices count from 0."""

    two_d: bool = False
    from_0: bool = False


def ways(calls: Sequence[Sequence[Any]]) -> list[tuple[Way, ...]]:
    """The ways to pass all the arguments. First come those that treat every vector alike."""
    options = [_ways_for(value) for value in largest(calls)]
    vectors = [k for k, choices in enumerate(options) if len(choices) > 1]

    def oddness(chosen: tuple[Way, ...]) -> tuple[int, int]:
        return sum(way.from_0 for way in chosen), len({chosen[k].two_d for k in vectors})

    return sorted(product(*options), key=oddness)[:MOST_WAYS]


def _ways_for(value: Any) -> list[Way]:
    if not isinstance(value, np.ndarray) or value.size <= 1:
        return [Way()]
    if value.size not in value.shape:
        return [Way(two_d=True)]
    bases = (False, True) if could_be_indices(value) else (False,)
    return [Way(two_d, from_0) for two_d in (False, True) for from_0 in bases]


def largest(calls: Sequence[Sequence[Any]]) -> list[Any]:
    """For each argument, its largest value. A matrix may have just one row in some calls."""
    return [
        max((call[k] for call in calls if k < len(call)), key=_size)
        for k in range(max(map(len, calls)))
    ]


def _size(value: Any) -> int:
    return value.size if isinstance(value, np.ndarray) else 1


def _is_whole(array: np.ndarray) -> bool:
    return array.dtype.kind in "fiu" and bool(np.isfinite(array).all()) and not (array % 1).any()


def could_be_indices(array: np.ndarray) -> bool:
    return array.size > 0 and _is_whole(array) and bool(array.min() >= 1)


def passed(value: Any, way: Way) -> Any:
    """As a translator would pass it, with counts, labels and indices as integers."""
    if isinstance(value, str | list | dict):
        return value
    array = np.asarray(value)
    if array.size == 1:
        return int(array.item()) - way.from_0 if _is_whole(array) else array.item()
    array = array * 1.0
    if array.size not in array.shape:
        return array
    if could_be_indices(array) and (way.from_0 or array.max() <= max(array.size, COURSE_LABELS)):
        array = array.astype(int) - way.from_0
    if not way.two_d:
        return array.ravel()
    return array.reshape(-1, 1) if array.ndim == 1 else array


def as_arrays(arguments: Sequence[Any], calls: Sequence[Sequence[Any]]) -> list[Any]:
    """The arguments, with a number as an array wherever other calls have a vector."""
    pairs = zip(arguments, largest(calls), strict=False)
    return [np.atleast_1d(value) if _size(most) > 1 else value for value, most in pairs]


def in_order(arguments: list[Any], original: Function, translation: Function) -> list[Any]:
    """If the translation has the same names in another order, go by the names."""
    by_name = dict(zip(map(plain, original.parameters), arguments, strict=False))
    names = [plain(name) for name in translation.parameters][: len(arguments)]
    return [by_name[name] for name in names] if sorted(names) == sorted(by_name) else arguments
