"""The functions that give labels: predict and predictOneVsAll."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from ex4py.checker.calling.attempts import Attempt
from ex4py.checker.calling.matching import expected
from ex4py.checker.exercises import conventions, probes, reference
from ex4py.checker.exercises.returned import arrays
from ex4py.checker.exercises.small_functions import UNWRITTEN
from ex4py.checker.exercises.trainer import MISMATCH, TRAINER
from ex4py.checker.task import (
    Convention,
    Fixed,
    Probe,
    Reading,
    Step,
    Task,
    Term,
    Values,
)
from ex4py.core import backprop, objective

FROM_0 = Convention(
    "result", "0-based", change="Yours counts the labels from 0, and Octave's from 1. Add 1."
)
LAST_AS_0 = Convention(
    "result",
    "the last label as 0",
    change="Yours gives 0 where Octave's gives 10. Leave out that step.",
)
FIRST_AS_LAST = Convention(
    "result", "the first output as the last label", change=conventions.ZERO_FIRST.change
)
OUTPUTS = Convention("result", "the outputs", change="Octave's returns a label for each example.")
ACCURACY = OUTPUTS._replace(name="an accuracy")
AS_LIST = Convention("weights", "a list", lambda v: {"params": list(v["params"])}, rare=True)
PICKS = re.compile("(arg)?(max|min|sort)|idxmax|amax")
HINTS = {
    "predict": (
        "Feed X forward through both layers, then take the place of each row's largest output."
    ),
    "predictOneVsAll": (
        "Give each example a score from every classifier, then take the place of the largest."
    ),
}
SHARE_RIGHT = 0.7  # of the labels that a predictor is given, for any that returns an accuracy


def labels(probe: Probe) -> np.ndarray:
    return objective.outputs(probe.thetas, probe.X).argmax(axis=0) + 1.0


@cache
def _prediction_probes(fixed: Fixed, hidden: bool) -> Sequence[Probe]:
    """Probes on which every class is predicted, and on which each bias matters."""
    made, rng = [], np.random.default_rng(0)
    for network in probes.networks(fixed, hidden)[::2]:
        X = rng.normal(0, 3, (max(len(network.X), 60), network.X.shape[1]))
        thetas = [theta.copy() for theta in network.thetas]
        thetas[0][:, 0] *= 3
        z = backprop.forward(objective.by_layer(thetas), X, backprop.sigmoid)[0][len(thetas) + 1]
        thetas[-1] /= z.std()  # far from saturation, where rounding would make ties
        thetas[-1][:, 0] -= z.mean(axis=1) / z.std() * hidden
        y = labels(Probe(thetas, X, X, 0)).astype(int)
        for row in range(round(SHARE_RIGHT * len(X)), len(X)):
            y[row] = (y[row] + row % (len(thetas[-1]) - 1)) % len(thetas[-1]) + 1
        made.append(Probe(thetas, X, y, 0.0))
    return made


def _has_to_count_from_0(values: Values) -> bool:
    """Row k was trained for the label k, and the script that loads the digits never subtracts 1."""
    trained = [convention.name for convention in values.get("others", {}).get(TRAINER, ())]
    return (
        "0-based" in trained
        and bool(re.search(conventions.LOADS, values["text"]))
        and not re.search(conventions.LESS_ONE, values["text"])
    )


def _has_to_count_from_1(values: Values) -> bool:
    """The cost takes labels from 1, and the script compares the same labels with these."""
    cost = {convention.name for convention in values.get("others", {}).get("nnCostFunction", ())}
    compared = rf"(\w+) *= *[\w.]*\b{values['name']}\(.*\)\n(?s:(?!\b\1\b).)*\(\1 *== *y\)"
    shifted = r"(?m)^\s*(\w+, *)?y *(-=|=.*(- *1\b|subtract|argmax|transform))|\by *\+ *1\b"
    is_plain = re.search(compared, values["text"]) and not re.search(shifted, values["text"])
    return "1-based" in cost and bool(is_plain)


def _may_be_transposed(values: Values) -> bool:
    """Unless the learner's trainer gives a row for each class, and their calls pass that on."""
    trained = [
        convention.name
        for convention in values.get("others", {}).get(TRAINER, [conventions.TRANSPOSED])
    ]
    return "transposed" in trained or bool(re.search(r"\.T\b|transpose", str(values["callers"])))


def _may_take_a_row(values: Values) -> bool:
    signs = str([values["callers"], values["parameters"], values["name"]])
    return bool(re.search(r"\w\[|row|'x\w?'|single|one\b", signs))


ONE_AT_A_TIME = Convention(
    "examples",
    "one at a time",
    lambda v: {"each": "X"},
    "Octave's takes all of X.",
    rare=True,
    when=_may_take_a_row,
)


def _read(results: list[object], probe: Probe, values: Values, task: str) -> Iterator[Reading]:
    found, m = list(arrays(results[0])), len(probe.X)
    if not found or (np.ptp(found[0]) == 0 and not any(map(PICKS.fullmatch, values["words"]))):
        return  # the template's zeros, perhaps with 1 added
    given = [array for array in reversed(found) if array.size == m]
    for got in given:
        if got.any() and task != "predict" and _has_to_count_from_0(values):
            yield Reading({task: got.ravel() + 1}, [FROM_0])
            return
        yield from _as_labels(got, probe, values, task)
    for array in found if not values["octave"] else ():
        if array.size > 1 or not given:
            yield from _as_outputs_or_accuracy(array, probe, task)
    knows_y = "y" in values["roles"] or any(word[:1] in ("y", "Y") for word in values["words"])
    if not given and found[0].any() and not (found[0].size == 1 and knows_y):
        what = f"For {m} examples, {values['name']} gives shape {found[0].shape}"
        yield Reading({}, faults={task: (f"{what}, not a label for each.", HINTS[task])})


def _as_labels(got: np.ndarray, probe: Probe, values: Values, task: str) -> Iterator[Reading]:
    is_row = values["octave"] and got.shape == (1, got.size) and got.any()
    what = f"{task} gives a row, so the exercise's `pred == y` compares every pair."
    got, K = got.ravel(), len(probe.thetas[-1])
    yield Reading({task: got}, faults={task: (what, "Return a column.")} if is_row else {})
    if not values["octave"]:
        yield Reading({task: np.where(got == 0, K, got)}, [LAST_AS_0])
    if not values["octave"] and not _has_to_count_from_1(values):
        yield Reading({task: got + 1}, [FROM_0])
        yield Reading({task: got % K + 1}, [FIRST_AS_LAST])


def _as_outputs_or_accuracy(got: np.ndarray, probe: Probe, task: str) -> Iterator[Reading]:
    m, K = len(probe.X), len(probe.thetas[-1])
    if got.shape in ((m, K), (K, m)) and got.any():
        yield Reading({task: got.argmax(axis=got.shape.index(K)) + 1.0}, [OUTPUTS])
    elif got.size == 1:
        forms = [SHARE_RIGHT, 100 * SHARE_RIGHT, m * SHARE_RIGHT, 1 - SHARE_RIGHT]
        is_right = np.isclose(forms, got.item()).any()
        yield Reading({task: labels(probe)} if is_right else {}, [ACCURACY])


def _describe(tried: Attempt, term: Term) -> tuple[str, str]:
    binding = tried.way.binding
    k = next(k for k in range(len(tried.probes)) if not tried.agrees(term, k))
    got, right = tried.results(term.name)[k], expected(term, tried.probes[k])
    is_from_0 = got.min() == 0 and not binding.program.octave
    wrong = np.count_nonzero(got + is_from_0 != right)
    evidence = f"{probes.describe(tried.probes[k])}, it differs on {wrong}."
    return f"{binding.function.name} gives wrong labels.", evidence


def _steps(probe: Probe) -> Sequence[Step]:
    whole_pass = reference.steps(replace(probe, lambda_=1.0))
    right, H = labels(probe), objective.outputs(probe.thetas, probe.X)
    return [
        *(step for step in whole_pass if re.match(r"[Θzah]\d?$", step.name)),
        Step("the labels", right, right[:, None]),
        Step("the labels - 1", right - 1, right[:, None] - 1, minor=True),
        Step("the largest outputs", H.max(axis=0), H.max(axis=0)[:, None], minor=True),
    ]


def _conventions(hidden: bool) -> list[Convention]:
    of_y = [
        convention._replace(change="", when=lambda values: "y" in values["roles"])
        for convention in conventions.LABELS[:4] + conventions.Y_SHAPES
    ]
    return [
        *(conventions.UNROLLING if hidden else []),
        conventions.WITHOUT_ONES,
        conventions.WITH_ONES,
        *of_y,
        conventions.TRANSPOSED._replace(when=_may_be_transposed),
        *(conventions.PARAMS_SHAPES if hidden else [AS_LIST]),
        *conventions.EXAMPLES,
        ONE_AT_A_TIME,
    ]


def _predictor(name: str, hidden: bool, **details: Any) -> Task:
    term = Term(
        name,
        lambda probe, slips: labels(probe) + sum(shift() for _, shift in slips),
        _describe,
        HINTS[name],
        (UNWRITTEN, HINTS[name]),
        needs=["sigmoid"],
        agrees=lambda got, right, noise: np.array_equal(got, right),
    )
    shifts = [{"labels": lambda: 1}, {"labels": lambda: -1}]
    return Task(
        name,
        roles={k: role for k, role in probes.ROLES.items() if k not in ("lambda", "outputs")},
        needs=[["params", "theta1"], ["X"]],
        telltale=PICKS.pattern,
        probes=partial(_prediction_probes, hidden=hidden),
        sizes=probes.likely_sizes,
        values=probes.values,
        conventions=_conventions(hidden),
        read=partial(_read, task=name),
        terms=[term],
        mistakes=[MISMATCH._replace(terms=[name], ways=shifts)],
        steps=_steps,
        **details,
    )


PREDICT = _predictor(
    "predict",
    hidden=True,
    aliases=[r"(nn|neuralnet(work)?)?predict(ion|or)?(nn|neural.*)?", r".*predict.*"],
    not_names="vs|ova|all$",
    order=["theta1", "theta2", "X"],
    marks=["theta1", "hidden", "sizes", "shapes"],
)
PREDICT_ONE_VS_ALL = _predictor(
    "predictOneVsAll",
    hidden=False,
    aliases=[r"pred.*(all|ova|multi.*)|(onevs?all|ova)pred.*", r".*predict.*"],
    not_names="nn|neural",
    order=["params", "X"],
    marks=["params"],
)


def mixed_counting(found: Mapping[str, str]) -> Iterator[str]:
    """A note for a cost and a predictor that count the labels differently."""
    predictor_from_0 = "0-based" in found.get("predict", "")
    if found.get("labels") == "1-based" and predictor_from_0:
        yield (
            "Your cost and your predict count the labels differently, one from 0 and one from 1. "
            "Unless your script allows for that, `pred == y` will hardly ever hold."
        )
