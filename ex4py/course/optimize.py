"""`fmincg` and `optimset` as the course calls them."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np

from ex4py.core import arguments
from ex4py.model.progress import updating_line
from ex4py.optimize.conjugate_gradient import minimize_fmincg

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from scipy.optimize import OptimizeResult

# fmincg reads the first two. The others are for Octave's own optimisers, and it ignores them.
OPTIONS = {
    name.lower(): name
    for name in ("MaxIter", "Display", "GradObj", "TolFun", "TolX", "MaxFunEvals", "Algorithm")
}


def optimset(*pairs: Any, **named: Any) -> dict[str, Any]:
    """`optimset('MaxIter', 50)`: options for `fmincg`. Older options may come first."""
    older: Mapping[str, Any] = {}
    if pairs and isinstance(pairs[0], Mapping):
        older, pairs = pairs[0], pairs[1:]
    if len(pairs) % 2:
        raise ValueError("optimset takes names and values in pairs: optimset('MaxIter', 50).")
    given = [*older.items(), *zip(pairs[::2], pairs[1::2], strict=True), *named.items()]
    return {arguments.choice(name, OPTIONS, "option"): value for name, value in given}


def fmincg(
    f: Callable[..., Any], X: ArrayLike, options: Mapping[str, Any] | None = None, *args: Any
) -> tuple[np.ndarray, np.ndarray, int]:
    """Minimise `f(X, *args)`, which returns a cost and a gradient, from the vector X.

    Return the solution in the shape of X, the cost after each successful line search, and the
    number of iterations used. `MaxIter` (100) counts line searches or, if negative, evaluations.
    `optimset('Display', 'off')` silences the progress line.
    """
    from scipy.optimize import minimize

    if options and not isinstance(options, Mapping):
        raise ValueError(f"options is {options!r}. Pass optimset('MaxIter', 50), or a dict.")
    options = optimset(options or {})
    budget, reduction = _budget(options.get("MaxIter", 100))
    shown = options.get("Display") not in ("off", "none", False)
    start = arguments.floats(X, "X")
    gradient = start

    # Two functions, because jac=True would cache calls and so make fewer than the course does.
    def value(x: np.ndarray) -> Any:
        nonlocal gradient
        cost, gradient = _evaluate(f, x.reshape(start.shape), args)
        return cost

    def counter(result: OptimizeResult) -> int:
        return int(result.nfev if budget < 0 else result.nit)

    def show(intermediate_result: OptimizeResult) -> None:
        i, cost = counter(intermediate_result), intermediate_result.fun
        if write:
            write(f"Iteration {i:4d} | Cost: {cost:4.6e}")

    with updating_line() if shown else nullcontext() as write:
        result = minimize(
            value,
            start.ravel(),
            jac=lambda x: gradient,
            method=minimize_fmincg,
            callback=show if shown else None,
            options={"maxiter": budget, "reduction": reduction},
        )
    if result.status == 2 and not len(result.history):
        warnings.warn(f"fmincg could not take a step. {_obstacle(result)}", stacklevel=2)
    return result.x.reshape(start.shape), result.history, counter(result)


def _obstacle(start: OptimizeResult) -> str:
    if not (np.isfinite(start.fun) and np.isfinite(start.jac).all()):
        return "The cost or its gradient is NaN or Inf at the start. Look for a log of 0 or less."
    if not start.jac.any():
        return "The gradient is zero: it is not written yet, or this is already a flat point."
    return (
        "The cost does not fall as the gradient says it should. Unless this is already a minimum, "
        "the gradient is wrong: try checkNNGradients or `ex4py check`."
    )


def _budget(max_iter: Any) -> tuple[int, float]:
    """Read `MaxIter`: N, or the pair [N, the fall in cost that the first step should expect]."""
    values = arguments.floats(max_iter, "MaxIter").ravel().tolist()
    if len(values) not in (1, 2) or values[0] % 1:
        raise ValueError(f"MaxIter must be a whole number N or a pair [N, r], not {max_iter!r}.")
    return int(values[0]), values[1] if len(values) == 2 else 1.0


def _evaluate(f: Callable[..., Any], x: np.ndarray, args: tuple[Any, ...]) -> tuple[Any, Any]:
    result = f(x, *args)
    if not isinstance(result, tuple | list) or len(result) < 2:
        raise ValueError("fmincg's f must return the cost and the gradient: return J, grad")
    cost, gradient = result[:2]
    if np.size(cost) != 1 or np.size(gradient) != x.size:
        raise ValueError(
            f"fmincg's f must return one cost and a gradient of shape {x.shape}, "
            f"but it returned shapes {np.shape(cost)} and {np.shape(gradient)}."
        )
    return cost, gradient
