"""The sigmoid, its gradient, and the starting weights."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ex4py.checker.calling.attempts import Attempt
from ex4py.checker.calling.matching import expected
from ex4py.checker.exercises.conventions import in_python
from ex4py.checker.exercises.probes import ROLES
from ex4py.checker.exercises.returned import arrays
from ex4py.checker.task import (
    Convention,
    Probe,
    Reading,
    Role,
    Step,
    Task,
    Term,
    Values,
    close,
    plain,
)
from ex4py.course.cost import sigmoid, sigmoidGradient
from ex4py.course.weights import debugInitializeWeights

Z = np.linspace(-4.2, 3.5, 12).reshape(3, 4)
ONLY_PROBE = (Probe([], Z, Z, 0.0),)
UNWRITTEN = "{} still returns zeros, or nothing."
TAKES_A = Convention(
    "z",
    "takes the activation",
    change="Octave's takes z, not g(z). Apply the sigmoid inside yours.",
)


def _serves(values: Values) -> bool:
    """Whether the learner's own code calls it, with right results."""
    return in_python(values) and values.get("works", False)


def _elementwise(name: str, right: Callable[..., np.ndarray], aliases: str, hint: str) -> Task:
    def read(results: list[object], probe: Probe, values: Values) -> Iterator[Reading]:
        z = np.asarray(values["z"])
        for got in list(arrays(results[0]))[:1]:
            if got.size != z.size or (
                z.shape == Z.shape != got.shape and got.any() and not _serves(values)
            ):
                what = f"For z of shape {z.shape}, {values['name']} gives shape {got.shape}."
                yield Reading(
                    {}, faults={name: (what, "Work element by element.")} if got.any() else {}
                )
                return
            if z.shape != Z.shape and in_python(values) and not _serves(values):
                what = f"{values['name']} works on one number or a vector, but not on a matrix."
                yield Reading({}, faults={name: (what, "Work element by element.")})
                return
            rest = right(Z).ravel()[z.size :] * got.any()  # for one that takes a single number
            yield Reading({name: np.append(got, rest)})
            named_for_a = in_python(values) and values["callers"] and values["parameters"] != ["z"]
            if (
                (_serves(values) or named_for_a)
                and name != "sigmoid"
                and close(got.ravel(), (z * (1 - z)).ravel())
            ):
                yield Reading({name: right(Z).ravel()}, [TAKES_A])

    def describe(tried: Attempt, term: Term) -> tuple[str, str]:
        got, wanted = tried.results(name)[0], expected(term, tried.probes[0])
        k = np.argmax(np.nan_to_num(abs(got - wanted), nan=np.inf))
        evidence = f"At z = {Z.flat[k]:.3g} it gives {got[k]:.6g}, not {wanted[k]:.6g}."
        return f"{tried.way.binding.function.name} gives wrong values.", evidence

    whole = "Octave's takes any matrix. Work element by element."
    return Task(
        name,
        aliases=[aliases],
        order=["z"],
        roles={"z": Role(r"[zxa]\w?", ".*")},
        needs=[["z"]],
        telltale="exp|e|expit|tanh|sigmoid.*|multiply",
        probes=lambda fixed: ONLY_PROBE,
        values=lambda probe, facts: {"z": Z},
        conventions=[
            Convention("z", "a matrix"),
            Convention("z", "takes a vector", lambda v: {"z": Z.ravel()}, whole),
            Convention("z", "takes one number at a time", lambda v: {"z": Z[0, 0]}, whole),
        ],
        read=read,
        terms=[
            Term(
                name,
                lambda probe, slips: right(Z).ravel(),
                describe,
                hint,
                (UNWRITTEN, hint),
                needs=["sigmoid"] * (name != "sigmoid"),
            )
        ],
        steps=lambda probe: [
            Step("e^-z", np.exp(-Z), minor=True),
            Step("1 + e^-z", 1 + np.exp(-Z), minor=True),
            Step("1 - g(z)", 1 - sigmoid(Z), minor=True),
            Step("g(z)", sigmoid(Z)),
            Step("g′(z)", sigmoidGradient(Z)),
        ],
    )


SIGMOID = _elementwise(
    "sigmoid",
    sigmoid,
    r"(my)?sigmoid(func(tion)?)?",
    "It should rise from 0 to 1, through 0.5 at z = 0.",
)
SIGMOID_GRADIENT = _elementwise(
    "sigmoidGradient",
    sigmoidGradient,
    r"(sigmoid|sigm?)(grad(ient)?|deri?v(ative|ate)?|prime).*|(d|grad(ient)?|deriv(ative)?)(of)?sigmoid",
    "It takes z, not g(z), and peaks at 0.25 for z = 0.",
)

WEIGHTS = "randInitializeWeights"
WEIGHTS_HINT = "Draw each weight by itself, evenly between -ε and ε, with ε about 0.12."


def _read_weights(results: list[object], probe: Probe, values: Values) -> Iterator[Reading]:
    """The shape has to suit the learner's own calls, which may count the bias themselves."""
    for W in list(arrays(results[0]))[:1]:
        by_course = len(values["roles"] - {"epsilon"}) == 2 and len(list(arrays(results[0]))) == 1
        passed = " ".join(argument for call in values["callers"] for argument in call)
        counts_bias = re.search(r"\+|401|26|shape", passed) or (
            passed and re.search(r"= *401\b", values["text"])
        )
        by_name = plain(values["name"]) == WEIGHTS.lower()
        fits = W.shape == (25, 401) or (in_python(values) and (W.size == 25 * 401 or counts_bias))
        if by_course and by_name and W.any() and not fits:
            what = (
                f"{values['name']} gives the wrong shape: {W.shape} for 400 inputs and 25 outputs."
            )
            yield Reading(
                {},
                faults={
                    WEIGHTS: (what, "It needs a row for each unit, and a column for the bias.")
                },
            )
        elif W.size > 200:
            yield Reading({WEIGHTS: W.ravel()})


def _flaw(W: np.ndarray) -> str:
    """Random weights have no right value, but a right range and centre."""
    flaws = {
        "are the same for every unit": len(np.unique(W)) < W.size / 10,
        "are not centred on zero": not abs(W.mean()) < 0.2 * W.std(),
        "are so large that they saturate the sigmoid": W.std() > 0.75,
    }
    return next((flaw for flaw, found in flaws.items() if found), "")


def _describe_weights(tried: Attempt, term: Term) -> tuple[str, str]:
    W = tried.results(WEIGHTS)[0]
    evidence = f"They run from {W.min():.3g} to {W.max():.3g}, with mean {W.mean():.3g}."
    return f"The weights from {tried.way.binding.function.name} {_flaw(W)}.", evidence


RANDOM_WEIGHTS = Task(
    WEIGHTS,
    aliases=[r"rand(om)?(ly)?init.*|init(iali[sz]e)?(rand(om)?)?(weights?|thetas?)|(gen)?rand(om)?(weights?|thetas?)"],
    order=["fan in", "fan out"],
    roles={
        "epsilon": Role(r".*eps.*|e"),
        "fan in": Role(r".*in(put)?(size|layer.*)?|cols?|columns"),
        "fan out": Role(r".*out(put)?(size|layer.*)?|rows?"),
        "count": Role(r"size|n|length|shape"),
        **{role: ROLES[role] for role in ("hidden", "labels", "sizes")},
    },
    needs=[],
    telltale="rand.*|uniform|normal",
    probes=lambda fixed: ONLY_PROBE,
    values=lambda probe, facts: {
        "epsilon": 0.12, "fan in": 400, "fan out": 25, "count": 10285,
        "hidden": 25, "labels": 10, "sizes": [400, 25, 10],
    },
    read=_read_weights,
    terms=[
        Term(
            WEIGHTS, lambda probe, slips: np.zeros(1), _describe_weights, WEIGHTS_HINT,
            (UNWRITTEN, f"Equal weights stay equal in training. {WEIGHTS_HINT}"),
            agrees=lambda W, right, noise: not _flaw(W),
        )
    ],
    marks=["fan in", "count"],
)  # fmt: skip

DEBUG_WEIGHTS = replace(
    RANDOM_WEIGHTS,
    name="debugInitializeWeights",
    aliases=[r"debuginit.*"],
    order=["fan out", "fan in"],
    telltale="sin",
    values=lambda probe, facts: {"fan in": 4, "fan out": 3},
    read=lambda results, probe, values: [
        Reading({"debugInitializeWeights": W.ravel()}) for W in arrays(results[0])
    ],
    terms=[
        Term(
            "debugInitializeWeights",
            lambda probe, slips: debugInitializeWeights(3, 4).ravel(),
            _describe_weights,
        )
    ],
)
