"""The two cost functions. Each has four terms: J and the gradient at λ = 0, and what λ adds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from ex4py.checker.exercises import conventions, mistakes, probes, reference
from ex4py.checker.exercises.cost_readings import read
from ex4py.checker.exercises.cost_wording import describe
from ex4py.checker.exercises.mistakes import COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY
from ex4py.checker.task import (
    Convention,
    Fixed,
    Probe,
    Task,
    Term,
)


def _by_theta(probe: Probe) -> Sequence[slice]:
    ends = np.cumsum([0, *(theta.size for theta in probe.thetas)])
    return [slice(start, stop) for start, stop in pairwise(ends)]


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
    calls=lru_cache(maxsize=32)(lambda probe: [replace(probe, lambda_=0.0), probe]),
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
