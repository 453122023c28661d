"""The arrays in a learner's variable, whatever their orientation and whatever holds them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ex4py.checker.task import TOLERANCE


def _is_group(value: object) -> bool:
    return (
        isinstance(value, list | tuple)
        and len(value) <= 6
        and any(isinstance(item, np.ndarray | list | tuple) for item in value)
    )


def _is_result(value: object) -> bool:
    return type(value).__name__ == "OptimizeResult"


def leaves(value: Any) -> list[np.ndarray]:
    """The numbers in a variable, as one array or a few."""
    if _is_group(value):
        return [leaf for item in value for leaf in leaves(item)]
    with suppress(TypeError, ValueError):
        array = np.asarray(value["x"] if _is_result(value) else value)
        if array.dtype.kind in "biufc" and array.size:
            return [np.where(array.imag == 0, array.real, np.nan)]
    return []


def rebuilt(value: Any, arrays: Iterator[np.ndarray | None]) -> Any:
    """The value, with the next `arrays` in place of its own, in its own shapes."""
    if _is_group(value):
        return type(value)([rebuilt(item, arrays) for item in value])
    for leaf in leaves(value):
        right = next(arrays, None)
        new = None if right is None else fitted(np.nan_to_num(right), leaf.shape)
        if new is not None and _is_result(value):
            return type(value)(value, x=new)
        if new is not None:
            return new.view(np.matrix) if isinstance(value, np.matrix) else new[()]
    return value


def outline(shape: tuple[int, ...]) -> tuple[int, ...]:
    """What a shape has in common with its transpose, give or take axes of length 1."""
    return tuple(sorted(size for size in shape if size != 1))


def fitted(step: np.ndarray, shape: tuple[int, ...]) -> np.ndarray | None:
    """The step in that shape, if it or its transpose has it, give or take axes of length 1."""
    wanted = tuple(size for size in shape if size != 1)
    step = np.squeeze(step)
    return next((form.reshape(shape) for form in (step, step.T) if form.shape == wanted), None)


@np.errstate(all="ignore")
def same(value: np.ndarray, step: Any, tolerance: float = TOLERANCE) -> bool:
    """A NaN in the step matches anything."""
    right = fitted(step, value.shape)
    if right is None:
        return False
    is_close = abs(value - right) <= tolerance * np.nanmax(abs(right))
    return bool((is_close | np.isnan(right)).all())
