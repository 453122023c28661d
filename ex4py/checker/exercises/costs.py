"""The two cost functions. Each has four terms: J and the gradient at λ = 0, and what λ adds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from ex4py.checker.calling.attempts import Attempt, attempt
from ex4py.checker.calling.matching import expected, fit_factor
from ex4py.checker.exercises import conventions, mistakes, probes, reference
from ex4py.checker.exercises.mistakes import COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY
from ex4py.checker.exercises.returned import arrays
from ex4py.checker.task import (
    TOLERANCE,
    Convention,
    Fixed,
    Probe,
    Reading,
    Task,
    Term,
    Values,
    close,
)
from ex4py.core import parameters

SUBJECTS = {
    COST: "The cost's data term (J at λ = 0)",
    COST_PENALTY: "The cost's penalty (what λ adds to J)",
    GRADIENT: "The gradient's data term (at λ = 0)",
    GRADIENT_PENALTY: "The gradient's penalty (what λ adds to it)",
}
OTHER_RESULTS = Convention(
    "returns",
    "other than (J, grad)",
    change="fmincg and Octave expect just the regularised cost and then one unrolled gradient. "
    "Return those two.",
)


def read(results: list[object], probe: Probe, values: Values) -> Iterator[Reading]:
    """`results` are at λ = 0 and at the probe's λ. Gradients are rewritten in Octave's order."""
    plain, penalised = (list(arrays(result)) for result in results)
    count = sum(theta.size for theta in probe.thetas)
    not_costs = count, *(theta.size for theta in probe.thetas)
    costs = [[a for a in found if a.size == 1] for found in (plain, penalised)]
    if penalised and penalised[0].size not in (1, *not_costs):  # a cost that was left as an array
        is_array = not costs[1] or not costs[1][0].any()
        costs = [plain[:1], penalised[:1]] if is_array and len(plain) == len(penalised) else costs
    is_vector = isinstance(values["params"], np.ndarray) and "theta1" not in values["roles"]
    for order in values.get("order", "F") if is_vector else "FC":
        terms, seen, faults = {}, [], {}
        if "theta1" in values["roles"]:
            seen.append(conventions.UNROLLING[2])
        if all(costs):
            before, after = _regularised(*costs)
            terms = {
                COST: np.array([before.sum()]),
                COST_PENALTY: np.array([after.mean() - before.mean()]),
            }
            seen += [OTHER_RESULTS] * (len(penalised) > 2 or penalised[0] is not after)
            seen += [Convention("cost", "a 1×1 array")] * (
                after.shape == (1, 1) and not values["octave"]
            )
            if after.size > 1:
                what = f"The cost is an array of shape {after.shape}, not one number."
                faults[COST] = (
                    what,
                    "J is a sum over all examples and all classes, so sum over both axes.",
                )
        gradients = [list(_gradients(found, probe, order)) for found in (plain, penalised)]
        shape = next(
            (a.shape for a in penalised[::-1] if a.size > 1 and not any(a is c for c in costs[1])),
            None,
        )
        if all(gradients):
            before, after = _regularised(*gradients)
            terms |= {GRADIENT: before, GRADIENT_PENALTY: after - before}
            if values["octave"] and shape == (1, count) and before.any():
                faults[GRADIENT] = (
                    "The gradient is a row, but fmincg needs a column.",
                    "Unroll with (:).",
                )
            seen += [Convention("gradient", "2-D")] * (
                len(shape or ()) == 2 and not values["octave"]
            )
        elif shape and len(penalised) <= 2 and penalised[-1].any() and shape[0] != len(probe.X):
            what = f"The gradient has shape {shape}, but there are {count} weights."
            faults[GRADIENT] = what, "It needs one entry for each weight, the biases too."
        yield Reading(terms, seen, faults)


def _regularised(
    plain: list[np.ndarray], penalised: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Of several candidates, the first that depends on λ."""
    pairs = list(zip(plain, penalised, strict=False))
    return next((pair for pair in pairs if not np.array_equal(*pair, equal_nan=True)), pairs[0])


def _gradients(found: list[np.ndarray], probe: Probe, order: str) -> Iterator[np.ndarray]:
    """Each unrolled vector or run of matrices that could be the gradient, in Octave's order."""
    shapes, sizes = [theta.shape for theta in probe.thetas], [theta.size for theta in probe.thetas]
    for k, array in enumerate(found):
        pieces = found[k : k + len(shapes)]
        if array.size == sum(sizes):
            pieces = np.split(array.ravel(), np.cumsum(sizes)[:-1])
        elif [piece.shape[::-1] for piece in pieces] == shapes:
            pieces = [piece.T for piece in pieces]
        if [piece.size for piece in pieces] == sizes:
            pairs = zip(pieces, shapes, strict=True)
            yield parameters.flatten(piece.reshape(shape, order=order) for piece, shape in pairs)  # type: ignore[call-overload]


def describe(tried: Attempt, term: Term) -> tuple[str, str]:
    """Which blocks of the weights are off, whether just by a factor, and the worst entry."""
    results, rights = tried.results(term.name), [expected(term, probe) for probe in tried.probes]
    k = next((k for k in range(len(results)) if not tried.agrees(term, k)), 0)
    probe, subject = tried.probes[k], SUBJECTS[term.name]
    name, yours, right = worst_entry(
        term, probe, results[k], rights[k], tried.way.binding.program.octave
    )
    evidence = f"{probes.describe(probe)}, {name} is {yours:.6g} and should be {right:.6g}."
    if tried.matches[term.name] or not all(
        np.isfinite(base).all() for base in tried.results(term.base)
    ):
        return "", evidence
    if not all(np.isfinite(result).all() for result in results):
        return f"{subject} is NaN or infinite. Look for a log of zero or less.", evidence
    blocks, wrong = [dict(_blocks(each)) for each in tried.probes], []
    if term.name == COST_PENALTY:
        wrong = [
            name for name, at in blocks[k].items() if not _is_penalised_rightly(tried, probe, at)
        ]
    elif term.name != COST:
        noise = TOLERANCE * abs(rights[k]).max()
        wrong = [
            name
            for name, at in blocks[k].items()
            if not close(results[k][at], rights[k][at], noise)
        ]
        chosen = [np.concatenate([block[name] for name in wrong or block]) for block in blocks]
        results = [result[at] for result, at in zip(results, chosen, strict=True)]
        rights = [right[at] for right, at in zip(rights, chosen, strict=True)]
    sentence = f"{subject} is wrong"
    if wrong:
        sentence += f" in {_listed(wrong)}" + ", and right elsewhere" * (
            len(wrong) < len(blocks[k])
        )
    if not any(result.any() for result in results):
        return f"{sentence}: it is zero.", evidence
    factor = fit_factor(tried.probes, results, rights)
    return (
        f"{sentence}: it is {factor} times the right value." if factor else f"{sentence}.",
        evidence,
    )


@np.errstate(all="ignore")
def worst_entry(
    term: Term, probe: Probe, got: np.ndarray, right: np.ndarray, octave: bool
) -> tuple[str, float, float]:
    """Name the entry that is furthest off, in the learner's own indexing, with both values."""
    k, name = int(np.argmax(np.nan_to_num(abs(got - right), nan=np.inf))), "J"
    for layer, places in enumerate(_places(probe), 1) if len(got) > 1 else ():
        for at in np.argwhere(places == k):
            matrix, at = (f"Theta{layer}_grad", at) if len(probe.thetas) > 1 else ("grad", at[1:])
            name = matrix + ("({})" if octave else "[{}]").format(", ".join(map(str, at + octave)))
    return (
        f"what λ = {probe.lambda_:g} adds to {name}" if term.base else f"{name} at λ = 0",
        got[k],
        right[k],
    )


def _places(probe: Probe) -> list[np.ndarray]:
    """Where each Theta's entries are in the unrolled vector."""
    sizes = parameters.layer_sizes(probe.thetas)
    return parameters.split(np.arange(parameters.count(sizes)), sizes)


def _blocks(probe: Probe) -> Iterator[tuple[str, np.ndarray]]:
    for layer, places in enumerate(_places(probe), 1):
        theta = f"Theta{layer}" if len(probe.thetas) > 1 else "theta"
        yield f"{theta}'s bias column", places[:, 0]
        yield f"{theta}'s non-bias columns", places[:, 1:].ravel()


def _is_penalised_rightly(tried: Attempt, probe: Probe, block: np.ndarray) -> bool:
    """The cost is one number, so try the block with all the other weights at zero."""
    alone = [
        theta * np.isin(at, block) for theta, at in zip(probe.thetas, _places(probe), strict=True)
    ]
    return attempt(tried.way, [replace(probe, thetas=alone)]).is_right(COST_PENALTY)


def _listed(blocks: list[str]) -> str:
    text = " and ".join(blocks)
    for theta in ("Theta1", "Theta2", "theta"):
        text = text.replace(
            f"{theta}'s bias column and {theta}'s non-bias columns", f"all of {theta}"
        )
    return text


def _by_theta(probe: Probe) -> Sequence[slice]:
    return [
        slice(*ends) for ends in pairwise(np.cumsum([0, *(theta.size for theta in probe.thetas)]))
    ]


def _terms(cost_hint: str, gradient_hint: str) -> list[Term]:
    slope = ["sigmoid", "sigmoidGradient"]
    return [
        Term(
            COST,
            lambda probe, slips: reference.data_terms(probe, slips)[0],
            describe,
            unwritten=("The cost is still zero, or is not returned.", cost_hint),
            names=r"^(?!.*(grad|deriv))(.*(cost|loss|objective)|j)|cost.*(and|&)grad",
            needs=slope[:1],
        ),
        Term(
            COST_PENALTY,
            lambda probe, slips: reference.penalty_terms(probe, slips)[0],
            describe,
            base=COST,
        ),
        Term(
            GRADIENT,
            lambda probe, slips: reference.data_terms(probe, slips)[1],
            describe,
            unwritten=("The gradient is still zero, or is not returned.", gradient_hint),
            names=r"grad|back|retroprop|^dj|deriv",
            needs=slope,
            pieces=_by_theta,
        ),
        Term(
            GRADIENT_PENALTY,
            lambda probe, slips: reference.penalty_terms(probe, slips)[1],
            describe,
            base=GRADIENT,
            pieces=_by_theta,
        ),
    ]


NAMES = (
    r".*(cost|loss|objective|grad|back.?prop|backward|retroprop|regulari[sz]).*|"
    r"[jf]|j(and|reg|theta).*|dj.*"
)
NOT_NAMES = (
    r"grade|submi|sigm|numer|^numgrad|check|descen|plot|linear|"
    r"^test|approx|^show|^print|display|estimat"
)

NN_COST = Task(
    "nnCostFunction",
    aliases=[r"nncost.*", rf"(?=.*nn)({NAMES})", r".*backprop.*", NAMES],
    not_names=NOT_NAMES + r"|^lr|logistic",
    order=["params", "inputs", "hidden", "labels", "X", "y", "lambda"],
    roles=probes.ROLES,
    needs=[["params", "theta1"], ["X", "outputs"], ["y"]],
    stage=r"forward|hypothes|^propagate|^h$|^feed",
    telltale="log(2|10|1p)?|xlogy|logaddexp",
    probes=probes.networks,
    calls=lambda probe: [replace(probe, lambda_=0.0), probe],
    sizes=probes.likely_sizes,
    values=probes.values,
    conventions=[
        *conventions.UNROLLING,
        *conventions.LABELS,
        *conventions.Y_SHAPES,
        conventions.WITHOUT_ONES,
        conventions.WITH_ONES,
        conventions.TRANSPOSED,
        *conventions.PARAMS_SHAPES,
        *conventions.EXAMPLES,
        *conventions.SIZES,
    ],
    demands=[
        (
            Convention("classes", "counted from y, so all needed"),
            lambda probe: replace(probe, y=probe.y.clip(2, None)),
        ),
        (
            Convention(
                "y's type", "integers only, so pass y.astype(int)", lambda v: {"y": v["y"] * 1.0}
            ),
            replace,
        ),
    ],
    read=read,
    terms=_terms(
        "Feed X forward through both layers, then compare the outputs with one-hot labels.",
        "Next comes backpropagation: find δ3, carry it back to δ2, and add up Δ1 and Δ2. "
        "If another function does that, say which is the gradient.",
    ),
    mistakes=[*mistakes.ANY_DEPTH, *mistakes.HIDDEN_LAYER],
    steps=reference.steps,
)


@cache
def _logistic_probes(fixed: Fixed) -> Sequence[Probe]:
    """Logistic regression is a network with no hidden layer and one output, for the label 1."""
    networks = probes.networks(fixed, hidden=False)
    return [replace(p, thetas=[p.thetas[0][:1]], y=p.y % 2) for p in networks]


LR_COST = replace(
    NN_COST,
    name="lrCostFunction",
    aliases=[r"lrcost.*", rf"(?=lr|.*logis)({NAMES})", NAMES],
    not_names=NOT_NAMES + "|^nn",
    order=["params", "X", "y", "lambda"],
    roles={
        role: probes.ROLES[role]
        for role in ("X", "y", "lambda", "examples", "inputs", "params", "outputs")
    },
    probes=_logistic_probes,
    sizes=lambda words: [
        fixed for fixed in probes.likely_sizes(words - {"9", "10", "11"}) if len(fixed) > 1
    ],
    values=lambda probe, facts: probes.values(probe, facts) | {"params": probe.thetas[0][0]},
    conventions=[
        *conventions.Y_SHAPES,
        conventions.WITH_ONES._replace(change=""),
        conventions.WITHOUT_ONES._replace(change="Octave's X already holds its column of ones."),
        Convention("theta", "(n,)"),
        *(shape._replace(topic="theta", rare=False) for shape in conventions.PARAMS_SHAPES),
        *conventions.EXAMPLES,
    ],
    demands=[],
    terms=_terms(
        "Work out h = g(Xθ), and compare it with y.",
        "Next comes the gradient, Xᵀ(h - y)/m, with its penalty.",
    ),
    mistakes=mistakes.ANY_DEPTH,
)
