"""Exercise 3's oneVsAll, judged by the weights that it reaches."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ex4py.checker.calling.attempts import Attempt
from ex4py.checker.calling.matching import expected
from ex4py.checker.exercises import conventions, probes
from ex4py.checker.exercises.returned import arrays
from ex4py.checker.exercises.small_functions import UNWRITTEN
from ex4py.checker.task import (
    Convention,
    Fixed,
    Mistake,
    Probe,
    Reading,
    Role,
    Slips,
    Step,
    Task,
    Term,
    Values,
    plain,
)
from ex4py.core import backprop, objective

MISMATCH = Mistake(
    "labels-mismatch",
    [],
    [],
    "The labels are off by one between y, the classifiers and the predictions.",
    "Follow one digit through: its label in y, its row in the weights, "
    "and what is predicted for it.",
)


TRAINER = "oneVsAll"


@cache
def _training_probes(fixed: Fixed) -> Sequence[Probe]:
    """Ten classes that overlap, so that any fair optimiser reaches the one minimum."""
    sizes, rng = {"inputs": 3, "examples": 60} | dict(fixed), np.random.default_rng(0)
    n, m = sizes["inputs"], sizes["examples"]
    y = rng.permutation(np.arange(m) % 10 + 1)
    X = (rng.normal(size=(10, n))[y - 1] + 0.7 * rng.normal(size=(m, n))) * (3 / n) ** 0.5
    return [Probe([np.zeros((10, n + 1))], X, y, 2.0)]


def _optimum(probe: Probe, slips: Slips) -> np.ndarray:
    """Each classifier's best weights, by Newton's method, (K (n + 1),)."""
    for _, change in slips:
        probe = change(probe)
    A, (m, n) = np.insert(probe.X, 0, 1, axis=1), probe.X.shape
    ridge, all_theta = np.diag([0, *[probe.lambda_] * n]), probe.thetas[0].copy()
    for theta, Y in zip(all_theta, probes.one_hot(probe), strict=True):
        for _ in range(8):
            grad = objective.cost_and_gradient(theta, (n, 1), probe.X, Y[None], probe.lambda_)[1]
            slope = backprop.sigmoid_slope(backprop.sigmoid(A @ theta))
            theta -= np.linalg.solve(A.T * slope @ A + ridge, m * grad)
    return all_theta.ravel()


def _read_classifiers(results: list[object], probe: Probe, values: Values) -> Iterator[Reading]:
    shape, found = probe.thetas[0].shape, [array.squeeze() for array in arrays(results[0])]
    rows = [array for array in found if array.shape == shape[1:]]
    for got in [*found, *[np.array(rows)] * (len(rows) > 1)]:
        turned = got.shape == shape[::-1] and not values["octave"]
        if got.shape == shape or turned:
            all_theta, seen = got.T if turned else got, [conventions.TRANSPOSED] * turned
            yield Reading({TRAINER: all_theta.ravel()}, seen)
            # With a λ of its own, or with plain gradient descent, only the directions can agree.
            takes_lambda = any(
                re.fullmatch("|".join(probes.ROLES["lambda"]), plain(p))
                for p in values["parameters"]
            )
            is_loose = not (takes_lambda or "lambda" in values["roles"]) or not any(
                re.fullmatch("minimize|fmin.*|fit", w) for w in values["words"]
            )
            right = expected(ONE_VS_ALL.terms[0], probe).reshape(shape)
            a, b = all_theta[:, 1:], right[:, 1:]
            cosines = (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
            if is_loose and cosines.min() > 0.8:
                yield Reading({TRAINER: right.ravel()}, seen)
    if found and found[0].any():
        what = (
            f"{values['name']} gives shape {found[0].shape}, "
            f"for {shape[0]} classes and {shape[1] - 1} features."
        )
        yield Reading(
            {}, faults={TRAINER: (what, "It needs a row for each class, with its bias first.")}
        )


def _describe_classifiers(tried: Attempt, term: Term) -> tuple[str, str]:
    probe = tried.probes[0]
    got, right = (a.reshape(10, -1) for a in (tried.results(TRAINER)[0], expected(term, probe)))
    gaps = np.nan_to_num(abs(got - right), nan=np.inf).max(axis=1)
    evidence = (
        f"{probes.describe(probe)} and λ = {probe.lambda_:g}, "
        f"{np.count_nonzero(gaps > 0.1)} of the 10 classifiers are off. "
        f"The weights of number {gaps.argmax() + 1} are off by up to {gaps.max():.2g}."
    )
    return (
        f"{tried.way.binding.function.name} does not reach the weights with the least cost.",
        evidence,
    )


def _is_near(got: np.ndarray, right: np.ndarray, noise: float) -> bool:
    """Optimisers stop at different places, and most of all where a weight runs away."""
    if got.shape != right.shape or np.isnan(got).any():
        return False
    return bool(abs(got - right)[abs(right) < 7].max() < 0.1)


def _steps(probe: Probe) -> Sequence[Step]:
    best, Y = expected(ONE_VS_ALL.terms[0], probe).reshape(10, -1), probes.one_hot(probe)
    return [
        Step("X with its ones", np.insert(probe.X, 0, 1, axis=1)),
        Step("y == k", Y, Y),
        Step("the best weights", best, best, tolerance=0.05),
    ]


TRAINER_HINT = (
    "For each label k, minimise lrCostFunction with y == k, and keep the weights as row k."
)
ONE_VS_ALL: Task = Task(
    TRAINER,
    aliases=[
        r"(train|fit|my|lr)?(one|1)(vs?|versus)(all|rest).*|(train)?ova(train)?",
        r"(train|fit|build|learn).*(theta|classifier|multi|all).*",
    ],
    not_names="pred|accura|cost|plot",
    order=["X", "y", "labels", "lambda"],
    roles={
        "iterations": Role(r".*(iter|epoch|steps).*"),
        "rate": Role(r"alpha", r"learningrate|lr|eta|rate"),
        **{
            role: probes.ROLES[role]
            for role in ("X", "y", "lambda", "labels", "classes", "inputs", "examples", "params")
        },
    },
    needs=[["X"], ["y"]],
    telltale="minimize|fmin.*|(?i:.*descent)",
    avoid="imshow|savefig",
    probes=_training_probes,
    sizes=lambda words: [frozenset({("inputs", 400)})] * bool(words & {"400", "401"}),
    values=lambda probe, facts: (
        probes.values(probe, facts) | {"params": probe.thetas[0][0], "iterations": 200, "rate": 1.0}
    ),
    conventions=[
        conventions.FROM_1,
        conventions.FROM_0,
        conventions.ZERO_FIRST,
        *conventions.Y_SHAPES,
        conventions.WITHOUT_ONES,
        conventions.WITH_ONES,
        Convention(
            "labels",
            "one-hot",
            lambda v: {"y": np.eye(10)[v["data"]["y"][:, 0] - 1]},
            conventions.ONE_HOT,
            True,
        ),
        conventions.SIZES[1],
        *conventions.EXAMPLES[2:],
    ],
    read=_read_classifiers,
    terms=[
        Term(
            TRAINER,
            _optimum,
            _describe_classifiers,
            TRAINER_HINT,
            (UNWRITTEN, TRAINER_HINT),
            needs=["cost", "cost's penalty", "gradient", "gradient's penalty", "sigmoid"],
            agrees=_is_near,
        )
    ],
    steps=_steps,
    mistakes=[
        MISMATCH._replace(
            terms=[TRAINER],
            ways=[
                {"y": lambda probe: replace(probe, y=probe.y + 1)},
                {"y": lambda probe: replace(probe, y=probe.y - 1)},
            ],
        )
    ],
)
