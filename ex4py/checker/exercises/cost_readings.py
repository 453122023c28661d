"""Find J and the gradient in whatever a cost function returned, at λ = 0 and at the probe's λ."""

from collections.abc import Iterator

import numpy as np

from ex4py.checker.exercises import conventions
from ex4py.checker.exercises.mistakes import COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY
from ex4py.checker.exercises.returned import arrays
from ex4py.checker.task import Convention, Probe, Reading, Values
from ex4py.core import arguments, parameters

Arrays = list[np.ndarray]
OTHER_RESULTS = Convention(
    "returns",
    "other than (J, grad)",
    change="fmincg and Octave expect just the regularised cost and then one unrolled gradient. "
    "Return those two.",
)


def read(results: list[object], probe: Probe, values: Values) -> Iterator[Reading]:
    """Code that is given the Thetas as matrices may unroll its gradient in either order."""
    plain, penalised = (list(arrays(result)) for result in results)
    takes_matrices = "theta1" in values["roles"]
    is_vector = isinstance(values["params"], np.ndarray) and not takes_matrices
    costs = _costs(plain, penalised, probe)
    cost = _read_cost(*costs, penalised, values["octave"])
    others = [a for a in penalised if a.size > 1 and not any(a is J for J in costs[1])]
    shape = others[-1].shape if others else ()
    for order in values.get("order", "F") if is_vector else "FC":
        gradient = _read_gradient(plain, penalised, shape, probe, order, values["octave"])
        seen = [*[conventions.UNROLLING[2]] * takes_matrices, *cost.conventions]
        yield Reading(
            cost.terms | gradient.terms,
            [*seen, *gradient.conventions],
            {**cost.faults, **gradient.faults},
        )


def _costs(plain: Arrays, penalised: Arrays, probe: Probe) -> tuple[Arrays, Arrays]:
    """The single numbers of each call, or else a cost that was left as an array."""
    before, after = ([a for a in found if a.size == 1] for found in (plain, penalised))
    sizes = [theta.size for theta in probe.thetas]
    is_array = penalised and penalised[0].size not in (1, sum(sizes), *sizes)
    if is_array and not (after and after[0].any()) and len(plain) == len(penalised):
        return plain[:1], penalised[:1]
    return before, after


def _read_cost(plain: Arrays, penalised: Arrays, returned: Arrays, octave: bool) -> Reading:
    if not (plain and penalised):
        return Reading({})
    before, after = _regularised(plain, penalised)
    terms = {COST: np.array([before.sum()]), COST_PENALTY: np.array([after.mean() - before.mean()])}
    seen = [OTHER_RESULTS] * (len(returned) > 2 or returned[0] is not after)
    if after.shape == (1, 1) and not octave:
        seen.append(Convention("cost", "a 1×1 array"))
    what = f"The cost is an array of shape {after.shape}, not one number."
    hint = "J is a sum over all examples and all classes, so sum over both axes."
    return Reading(terms, seen, {COST: (what, hint)} if after.size > 1 else {})


def _read_gradient(
    plain: Arrays, penalised: Arrays, shape: tuple[int, ...], probe: Probe, order: str, octave: bool
) -> Reading:
    """`shape` is that of the last array that was returned."""
    count = sum(theta.size for theta in probe.thetas)
    gradients = [list(_gradients(found, probe, order)) for found in (plain, penalised)]
    if all(gradients):
        before, after = _regularised(*gradients)
        terms = {GRADIENT: before, GRADIENT_PENALTY: after - before}
        if octave and shape == (1, count) and before.any():
            fault = "The gradient is a row, but fmincg needs a column.", "Unroll with (:)."
            return Reading(terms, faults={GRADIENT: fault})
        return Reading(terms, [Convention("gradient", "2-D")] * (len(shape) == 2 and not octave))
    if shape and len(penalised) <= 2 and penalised[-1].any() and shape[0] != len(probe.X):
        what = f"The gradient has shape {shape}, but there are {count} weights."
        hint = "It needs one entry for each weight, the biases too."
        return Reading({}, faults={GRADIENT: (what, hint)})
    return Reading({})


def _regularised(plain: Arrays, penalised: Arrays) -> tuple[np.ndarray, np.ndarray]:
    """Of several candidates, the first that depends on λ."""
    pairs = list(zip(plain, penalised, strict=False))
    return next((pair for pair in pairs if not np.array_equal(*pair, equal_nan=True)), pairs[0])


def _gradients(found: Arrays, probe: Probe, order: str) -> Iterator[np.ndarray]:
    """Each unrolled vector or run of matrices that could be the gradient, in Octave's order."""
    shapes, sizes = [theta.shape for theta in probe.thetas], [theta.size for theta in probe.thetas]
    for k, array in enumerate(found):
        pieces = found[k : k + len(shapes)]
        if array.size == sum(sizes):
            pieces = np.split(array.ravel(), np.cumsum(sizes)[:-1])
        elif [piece.shape[::-1] for piece in pieces] == shapes:
            pieces = [piece.T for piece in pieces]
        if [piece.size for piece in pieces] == sizes:
            yield parameters.flatten(
                piece.reshape(shape, order=arguments.order(order))
                for piece, shape in zip(pieces, shapes, strict=True)
            )
