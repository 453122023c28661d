"""Carl Edward Rasmussen's conjugate-gradient method, the course's `fmincg`, step for step.

It chooses Polak-Ribière directions, and searches along each with quadratic and cubic fits until
the Wolfe-Powell conditions hold. Its floats are NumPy's, so that a division by zero gives Inf or
NaN as in Octave.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from scipy.optimize import OptimizeResult

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]  # the value and the gradient

DECREASE = 0.01  # a step must gain this share of what the first slope promised
FLATTEN = 0.5  # and must end on a slope at most this share as steep
MARGIN = 0.1  # a new probe keeps this share of the interval away from its ends
MAX_PROBES = 20  # in one search, after its first
MAX_GROWTH = 100.0  # of the trial step, from one search to the next
TINY = np.finfo(float).tiny

MESSAGES = {
    0: "The gradient is within the tolerance.",
    1: "The budget of iterations is used up.",
    2: "Two line searches in a row failed: this is a minimum, or the gradient is wrong.",
    99: "`callback` raised `StopIteration`.",
}


class Probe(NamedTuple):
    """The objective at x, which is a step t along the search direction."""

    t: float
    x: np.ndarray
    value: float
    slope: float
    gradient: np.ndarray


def minimize_fmincg(
    fun: Callable[..., Any],
    x0: np.ndarray,
    args: tuple[Any, ...] = (),
    jac: Callable[..., Any] | None = None,
    *,
    maxiter: int | None = None,
    tol: float | None = None,
    reduction: float = 1.0,
    callback: Callable[..., Any] | None = None,
    bounds: object = None,
    constraints: object = (),
    **unused: object,
) -> OptimizeResult:
    """`fmincg` as a method for `scipy.optimize.minimize`, which must be given a `jac`.

    `maxiter` (100) counts line searches or, if negative, evaluations. With `tol`, the run ends once
    no entry of the gradient is larger. `reduction` is the fall in value that the first step should
    expect. Beside SciPy's usual fields, the result has `history`, the value after each successful
    search. Other options are ignored, as SciPy requires.
    """
    from scipy.optimize import OptimizeResult

    if bounds is not None or constraints:
        raise ValueError("fmincg cannot keep to bounds or constraints. Use method='L-BFGS-B'.")
    if not callable(jac):
        raise ValueError("fmincg needs the gradient. Give minimize jac=True, or a function as jac.")
    budget = 100 if maxiter is None else maxiter
    result = OptimizeResult(nit=0, nfev=0, status=1, history=[])

    def objective(x: np.ndarray) -> tuple[np.float64, np.ndarray]:
        result.nfev += 1
        value = np.float64(np.asarray(fun(x.copy(), *args)).item())
        return value, np.array(jac(x.copy(), *args), dtype=float).reshape(x.shape)

    def converged() -> bool:
        return tol is not None and abs(result.jac).max() <= tol

    result.x = np.array(x0, dtype=float)
    result.fun, result.jac = objective(result.x)
    searches = _searches(
        objective,
        Probe(0.0, result.x, result.fun, 0.0, result.jac),
        reduction,
        probes_left=lambda: -budget - result.nfev if budget < 0 else MAX_PROBES,
    )
    failures = 0
    while failures < 2 and not converged():
        if (result.nfev if budget < 0 else result.nit) >= abs(budget):
            break
        found = next(searches)
        result.nit += 1
        failures = 0 if found else failures + 1
        if found:
            result.update(x=found.x, fun=found.value, jac=found.gradient)
            result.history.append(float(found.value))
            if callback and _asks_to_stop(callback, result):
                result.status = 99
                break
    else:
        result.status = 0 if converged() else 2
    result.update(
        fun=float(result.fun),
        njev=result.nfev,
        history=np.array(result.history),
        success=result.status == 0,
        message=MESSAGES[result.status],
    )
    return result


def _asks_to_stop(callback: Callable[..., Any], result: OptimizeResult) -> bool:
    """Call back in either of SciPy's two styles, which the parameter's name selects."""
    x = result.x.copy()
    try:
        if set(inspect.signature(callback).parameters) == {"intermediate_result"}:
            so_far = {"x": x, "fun": float(result.fun), "nit": result.nit, "nfev": result.nfev}
            callback(intermediate_result=type(result)(so_far))
        else:
            callback(x)
    except StopIteration:
        return True
    return False


def _searches(
    objective: Objective,
    here: Probe,
    reduction: float,
    probes_left: Callable[[], int],
) -> Iterator[Probe | None]:
    """Search along one direction after another. Yield each new point, or None for a failure."""
    g = here.gradient
    s, slope = -g, -dot(g, g)
    t = reduction / (1 - slope)
    while True:
        start = here._replace(t=0.0, slope=slope)
        succeeded, last = line_search(objective, start, s, t, probes_left)
        yield last if succeeded else None
        if succeeded:
            here = last
            s, slope, t = _next_direction(g, s, slope, last)
        else:
            # Start afresh downhill. As in the course, "downhill" is judged at the failed probe.
            s, slope = -last.gradient, -dot(last.gradient, last.gradient)
            t = 1 / (1 - slope)
        g = last.gradient


@np.errstate(all="ignore")
def _next_direction(
    g: np.ndarray, s: np.ndarray, slope: float, found: Probe
) -> tuple[np.ndarray, float, float]:
    """Return the next direction, the slope along it and the step to try first."""
    new = found.gradient
    s = (dot(new, new) - dot(g, new)) / dot(g, g) * s - new
    new_slope = dot(new, s)
    if new_slope > 0:
        s, new_slope = -new, -dot(new, new)
    return s, new_slope, found.t * np.fmin(MAX_GROWTH, slope / (new_slope - TINY))


def line_search(
    objective: Objective, start: Probe, s: np.ndarray, t: float, probes_left: Callable[[], int]
) -> tuple[bool, Probe]:
    """Look along s, from the step t, for a good point. Return success and the last probe."""

    def advance(probe: Probe, by: float) -> Probe:
        x = probe.x + by * s
        value, gradient = objective(x)
        return Probe(probe.t + by, x, value, dot(gradient, s), gradient)

    near, cap, probe = start, None, advance(start, t)
    spare = min(MAX_PROBES, probes_left())
    while True:
        overshot = (
            probe.value > start.value + DECREASE * probe.t * start.slope
            or probe.slope > -FLATTEN * start.slope
        )
        if not overshot and probe.slope > FLATTEN * start.slope:
            return True, probe
        if spare <= 0:
            return False, probe
        if overshot:
            cap, by = probe.t, _step_back(near, probe, start.value)
        else:
            near, by = probe, _step_further(near, probe, cap)
        probe = advance(probe, by)
        spare -= 1


def _cubic(near: Probe, probe: Probe) -> tuple[float, float, float, float]:
    """Fit a cubic through two probes. Its minimum is (R - B) / A beyond `probe`."""
    w = near.t - probe.t
    A = 6 * (probe.value - near.value) / w + 3 * (probe.slope + near.slope)
    B = 3 * (near.value - probe.value) - w * (near.slope + 2 * probe.slope)
    return w, A, B, np.sqrt(B * B - A * probe.slope * w * w)


@np.errstate(all="ignore")
def _step_back(near: Probe, probe: Probe, first_value: float) -> float:
    """How far to move from a probe that overshot. The result is negative."""
    w, A, B, R = _cubic(near, probe)
    if probe.value > first_value:
        u = w - 0.5 * near.slope * w * w / (near.slope * w + probe.value - near.value)
    else:
        u = (R - B) / A
    if not np.isfinite(u):
        u = w / 2
    return max(min(u, MARGIN * w), (1 - MARGIN) * w)


@np.errstate(all="ignore")
def _step_further(near: Probe, probe: Probe, cap: float | None) -> float:
    """How far to move from a probe that is still steep. `cap` is a step known to overshoot."""
    w, _, B, R = _cubic(near, probe)
    u = -probe.slope * w * w / (B + R)
    room = 2 * probe.t if cap is None else cap - probe.t
    if not 0 <= u <= room:
        return room if cap is None else room / 2
    if u < -MARGIN * w:
        return -MARGIN * w
    return u if cap is None else max(u, (1 - MARGIN) * room)


def dot(a: np.ndarray, b: np.ndarray) -> float:
    """`a @ b` without waking BLAS's threads, which would spin on the cores that we need."""
    return np.einsum("i,i", a, b)
