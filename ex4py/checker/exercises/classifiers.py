"""The functions that give labels, and exercise 3's trainer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ex4py.checker.calling.attempts import Attempt
from ex4py.checker.calling.matching import expected
from ex4py.checker.exercises import conventions, probes, reference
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
SHARE_RIGHT = 0.7  # of the labels that a predictor is given, for any that returns an accuracy


MISMATCH = Mistake(
    "labels-mismatch",
    [],
    [],
    "The labels are off by one between y, the classifiers and the predictions.",
    "Follow one digit through: its label in y, its row in the weights, and what is predicted for it.",
)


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


def _may_be_transposed(values: Values) -> bool:
    """Unless the learner's trainer gives a row for each class, and their calls pass that on."""
    trained = [
        convention.name
        for convention in values.get("others", {}).get(TRAINER, [conventions.TRANSPOSED])
    ]
    return "transposed" in trained or bool(re.search(r"\.T\b|transpose", str(values["callers"])))


def _may_take_a_row(values: Values) -> bool:
    return bool(
        re.search(
            r"\w\[|row|'x\w?'|single|one\b",
            str([values["callers"], values["parameters"], values["name"]]),
        )
    )


def _predictor(name: str, hidden: bool, hint: str, **details: object) -> Task:
    def read(results: list[object], probe: Probe, values: Values) -> Iterator[Reading]:
        found, m, K = list(arrays(results[0])), len(probe.X), len(probe.thetas[-1])
        given = [array for array in found if array.size == m][::-1]
        if (
            found
            and np.ptp(found[0]) == 0
            and not any(re.search("max|min", word) for word in values["words"])
        ):
            return  # the template's zeros, perhaps with 1 added
        for got in given:
            is_row = values["octave"] and got.shape == (1, m) and got.any()
            fault = (
                f"{name} gives a row, so the exercise's `pred == y` compares every pair.",
                "Return a column.",
            )
            got = got.ravel()
            if got.any() and _has_to_count_from_0(values) and not hidden:
                yield Reading({name: got + 1}, [FROM_0])
                return
            yield Reading({name: got}, faults={name: fault} if is_row else {})
            if not values["octave"]:
                yield Reading({name: got + 1}, [FROM_0])
                yield Reading({name: np.where(got == 0, K, got)}, [LAST_AS_0])
                yield Reading({name: got % K + 1}, [FIRST_AS_LAST])
        is_accuracy = (
            bool(found)
            and found[0].size == 1
            and ("y" in values["roles"] or "y" in {word[:1].lower() for word in values["words"]})
        )
        for array in found if not values["octave"] else ():
            if array.shape in ((m, K), (K, m)) and array.any():
                yield Reading({name: array.argmax(axis=array.shape.index(K)) + 1.0}, [OUTPUTS])
            elif array.size == 1 and not given:
                share, count = array.item(), SHARE_RIGHT * m
                is_right = np.isclose(
                    [SHARE_RIGHT, 100 * SHARE_RIGHT, count, 1 - SHARE_RIGHT], share
                ).any()
                yield Reading({name: labels(probe)} if is_right else {}, [ACCURACY])
        if found and not given and found[0].any() and not is_accuracy:
            what = f"For {m} examples, {values['name']} gives shape {found[0].shape}, not a label for each."
            yield Reading({}, faults={name: (what, hint)})

    def describe(tried: Attempt, term: Term) -> tuple[str, str]:
        k = next(k for k in range(len(tried.probes)) if not tried.agrees(term, k))
        got, right = tried.results(name)[k], expected(term, tried.probes[k])
        wrong = np.count_nonzero(
            got + (got.min() == 0 and not tried.way.binding.program.octave) != right
        )
        evidence = f"{probes.describe(tried.probes[k])}, it differs on {wrong}."
        return f"{tried.way.binding.function.name} gives wrong labels.", evidence

    def steps(probe: Probe) -> Sequence[Step]:
        forward = [
            step
            for step in reference.steps(replace(probe, lambda_=1.0))
            if re.match(r"[Θzah]\d?$", step.name)
        ]
        right, H = labels(probe), objective.outputs(probe.thetas, probe.X)
        more = {
            "the labels": right,
            "the labels - 1": right - 1,
            "the largest outputs": H.max(axis=0),
        }
        return forward + [
            Step(step, value, value[:, None], step != "the labels") for step, value in more.items()
        ]

    task = Task(
        name,
        aliases=[],
        order=[],
        roles={role: names for role, names in probes.ROLES.items() if role not in ("lambda", "outputs")},
        needs=[["params", "theta1"], ["X"]],
        telltale="(arg)?(max|min|sort)|idxmax|amax",
        probes=partial(_prediction_probes, hidden=hidden),
        sizes=probes.likely_sizes,
        values=probes.values,
        conventions=[
            *conventions.UNROLLING * hidden,
            conventions.WITHOUT_ONES,
            conventions.WITH_ONES,
            *(c._replace(change="", when=lambda v: "y" in v["roles"]) for c in conventions.LABELS[:4] + conventions.Y_SHAPES),
            conventions.TRANSPOSED._replace(when=_may_be_transposed),
            *conventions.PARAMS_SHAPES * hidden,
            *[Convention("weights", "a list", lambda v: {"params": list(v["params"])}, rare=True)] * (not hidden),
            *conventions.EXAMPLES,
            Convention("examples", "one at a time", lambda v: {"each": "X"}, "Octave's takes all of X.", True, _may_take_a_row),
        ],
        read=read,
        terms=[
            Term(
                name, lambda probe, slips: labels(probe) + sum(shift() for _, shift in slips), describe, hint, (UNWRITTEN, hint),
                needs=["sigmoid"], agrees=lambda got, right, noise: np.array_equal(got, right),
            )
        ],
        mistakes=[MISMATCH._replace(terms=[name], ways=[{"labels": lambda: 1}, {"labels": lambda: -1}])],
        steps=steps,
    )  # fmt: skip
    return replace(task, **details)  # type: ignore[arg-type]


PREDICT = _predictor(
    "predict",
    True,
    "Feed X forward through both layers, then take the place of each row's largest output.",
    aliases=[r"(nn|neuralnet(work)?)?predict(ion|or)?(nn|neural.*)?", r".*predict.*"],
    not_names="vs|ova|all$",
    order=["theta1", "theta2", "X"],
    marks=["theta1", "hidden", "sizes", "shapes"],
)
PREDICT_ONE_VS_ALL = _predictor(
    "predictOneVsAll",
    False,
    "Give each example a score from every classifier, then take the place of the largest.",
    aliases=[r"pred.*(all|ova|multi.*)|(onevs?all|ova)pred.*", r".*predict.*"],
    not_names="nn|neural",
    order=["params", "X"],
    marks=["params"],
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
        what = f"{values['name']} gives shape {found[0].shape}, for {shape[0]} classes and {shape[1] - 1} features."
        yield Reading(
            {}, faults={TRAINER: (what, "It needs a row for each class, with its bias first.")}
        )


def _describe_classifiers(tried: Attempt, term: Term) -> tuple[str, str]:
    probe = tried.probes[0]
    got, right = (a.reshape(10, -1) for a in (tried.results(TRAINER)[0], expected(term, probe)))
    gaps = np.nan_to_num(abs(got - right), nan=np.inf).max(axis=1)
    evidence = (
        f"{probes.describe(probe)} and λ = {probe.lambda_:g}, {np.count_nonzero(gaps > 0.1)} of the 10 "
        f"classifiers are off. The weights of number {gaps.argmax() + 1} are off by up to {gaps.max():.2g}."
    )
    return (
        f"{tried.way.binding.function.name} does not reach the weights with the least cost.",
        evidence,
    )


TRAINER_HINT = (
    "For each label k, minimise lrCostFunction with y == k, and keep the weights as row k."
)
ONE_VS_ALL = Task(
    TRAINER,
    aliases=[r"(train|fit|my|lr)?(one|1)(vs?|versus)(all|rest).*|(train)?ova(train)?", r"(train|fit|build|learn).*(theta|classifier|multi|all).*"],
    not_names="pred|accura|cost|plot",
    order=["X", "y", "labels", "lambda"],
    roles={
        "iterations": Role(r".*(iter|epoch|steps).*"),
        "rate": Role(r"alpha", r"learningrate|lr|eta|rate"),
        **{role: probes.ROLES[role] for role in ("X", "y", "lambda", "labels", "classes", "inputs", "examples", "params")},
    },
    needs=[["X"], ["y"]],
    telltale="minimize|fmin.*|(?i:.*descent)",
    avoid="imshow|savefig",
    probes=_training_probes,
    sizes=lambda words: [frozenset({("inputs", 400)})] * bool(words & {"400", "401"}),
    values=lambda probe, facts: probes.values(probe, facts)
    | {"params": probe.thetas[0][0], "iterations": 200, "rate": 1.0},
    conventions=[
        conventions.FROM_1,
        conventions.FROM_0,
        conventions.ZERO_FIRST,
        *conventions.Y_SHAPES,
        conventions.WITHOUT_ONES,
        conventions.WITH_ONES,
        Convention("labels", "one-hot", lambda v: {"y": np.eye(10)[v["data"]["y"][:, 0] - 1]}, conventions.ONE_HOT, True),
        conventions.SIZES[1],
        *conventions.EXAMPLES[2:],
    ],
    read=_read_classifiers,
    terms=[
        Term(
            TRAINER, _optimum, _describe_classifiers, TRAINER_HINT, (UNWRITTEN, TRAINER_HINT),
            needs=["cost", "cost's penalty", "gradient", "gradient's penalty", "sigmoid"],
            agrees=lambda got, right, noise: got.shape == right.shape and bool(np.nanmax(abs(got - right)[abs(right) < 7]) < 0.1) and not np.isnan(got).any(),
        )
    ],
    steps=lambda probe: [
        Step("X with its ones", np.insert(probe.X, 0, 1, axis=1)),
        Step("y == k", probes.one_hot(probe), probes.one_hot(probe)),
        Step("the best weights", *[expected(ONE_VS_ALL.terms[0], probe).reshape(10, -1)] * 2, tolerance=0.05),
    ],
    mistakes=[
        MISMATCH._replace(
            terms=[TRAINER],
            ways=[{"y": lambda probe: replace(probe, y=probe.y + 1)}, {"y": lambda probe: replace(probe, y=probe.y - 1)}],
        )
    ],
)  # fmt: skip


def mixed_counting(found: Mapping[str, str]) -> Iterator[str]:
    """A note for a cost and a predictor that count the labels differently."""
    predictor_from_0 = "0-based" in found.get("predict", "")
    if found.get("labels") == "1-based" and predictor_from_0:
        yield (
            "Your cost and your predict count the labels differently, one from 0 and one from 1. "
            "Unless your script allows for that, `pred == y` will hardly ever hold."
        )
