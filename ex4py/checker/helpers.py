"""Check the exercise's small functions: the sigmoid and its gradient, the weights, `predict`."""

import re
from typing import NamedTuple

import numpy as np

from ex4py.checker import conventions, crashes, signatures
from ex4py.checker.calling import Bound, arrays
from ex4py.checker.diagnosis import LAYERS
from ex4py.checker.matching import close
from ex4py.checker.probes import Probe, probes
from ex4py.checker.report import Finding
from ex4py.checker.solution import Call, Crash, Function
from ex4py.core import backprop, objective
from ex4py.course.cost import sigmoid, sigmoidGradient

Z = np.linspace(-4.2, 3.5, 12).reshape(3, 4)
ELEMENTWISE = {
    "sigmoid": (sigmoid, "It should rise from 0 to 1, through 0.5 at z = 0."),
    "sigmoidGradient": (sigmoidGradient, "It takes z, not g(z), and peaks at 0.25 for z = 0."),
}
# The conventions that these functions may have, and what to change for Octave's.
CHANGES = {
    "takes the activation": "Octave's {} takes z, not g(z). Apply the sigmoid inside yours.",
    "takes one number at a time": "Octave's {} takes a whole matrix. Work element by element.",
    "0-based": "Your {} counts the labels from 0, and Octave's from 1. Add 1.",
    "the last label as 0": "Your {} gives 0 where Octave's gives 10. Leave out that step.",
}


class Result(NamedTuple):
    """A status for the report, and the values that `compare` sets side by side."""

    status: str
    finding: Finding | None = None
    values: np.ndarray | None = None
    convention: str = ""


def check_elementwise(function: Function, name: str, serves_its_caller: bool) -> Result:
    """One that `serves_its_caller` well may have a convention of its own."""
    right, hint = ELEMENTWISE[name]
    outcome = function(Z)
    got = next(arrays(outcome.value), np.zeros(1))
    if outcome.crash:
        single = next(arrays(function(1.0).value), np.zeros(1))
        if not close(single, np.array(right(1.0))):
            return _crashed(function, outcome.crash)
        if serves_its_caller:
            return Result("right", convention="takes one number at a time")
        what = f"{function.name} works on one number, but not on a matrix."
        return _wrong(name, what, outcome.crash.error, "Use element-by-element operations.")
    if not got.any():
        return _unwritten(function, hint)
    if got.shape != Z.shape:
        evidence = f"For z of shape {Z.shape} it gives shape {got.shape}."
        return _wrong(name, f"{function.name} changes the shape of z.", evidence, hint)
    if outcome.overwritten:
        what = f"{function.name} overwrites its argument."
        return Result("wrong", Finding("mutates-input", what, "", "Build a new array."), got)
    if close(got, right(Z)):
        return Result("right", values=got)
    if serves_its_caller and name == "sigmoidGradient" and close(got, Z * (1 - Z)):
        return Result("right", values=right(Z), convention="takes the activation")
    k = np.argmax(abs(got - right(Z)))
    evidence = f"At z = {Z.flat[k]:.3g} it gives {got.flat[k]:.6g}, not {right(Z.flat[k]):.6g}."
    return _wrong(name, f"{function.name} gives wrong values.", evidence, hint)._replace(values=got)


def check_weights(function: Function) -> Result:
    """Random weights have no right value, but a right shape, range and centre."""
    name, names = "randInitializeWeights", list(function.parameters)
    extra = function.required[2:]
    if len(names) < 2 or any("eps" not in parameter.lower() for parameter in extra):
        return Result("not checked")
    out_first = "out" in names[0].lower() or "row" in names[0].lower()
    sizes = dict(zip(names, (25, 400) if out_first else (400, 25), strict=False))
    [outcome] = function.run([Call(sizes | dict.fromkeys(extra, 0.12), {})])
    if outcome.crash:
        return _crashed(function, outcome.crash)
    W = next(arrays(outcome.value), np.zeros(1))
    hint = "Draw each weight by itself, evenly between -ε and ε, with ε about 0.12."
    if not W.any():
        return _unwritten(function, f"Equal weights stay equal in training. {hint}")
    if W.shape != (25, 401):
        if signatures.plain(function.name) != name.lower():
            return Result("not checked")  # under another name, it may be meant for another job
        evidence = f"For 400 inputs and 25 outputs it gives {W.shape}, not (25, 401)."
        what = f"{function.name} gives the wrong shape."
        return _wrong(name, what, evidence, "A row for each unit, and a column for the bias.")
    faults = {
        "are the same for every unit": (W[0] == W).all(),
        "are not centred on zero": not abs(W.mean()) < 0.1 * W.std(),
        "are so large that they saturate the sigmoid": W.std() > 0.5,
    }
    for fault in (fault for fault, found in faults.items() if found):
        evidence = f"They run from {W.min():.3g} to {W.max():.3g}, with mean {W.mean():.3g}."
        return _wrong(name, f"The weights from {function.name} {fault}.", evidence, hint)
    return Result("right")


def prediction_probe(fixed: frozenset[str]) -> Probe:
    """A probe on which every class is predicted, and on which each bias matters."""
    first, rng = probes(fixed)[0], np.random.default_rng(0)
    X = rng.normal(0, 3, (first.m if "examples" in fixed else 60, first.sizes[0]))
    Theta1, Theta2 = first.thetas[0], first.thetas[1].copy()
    Theta2[:, 0] -= backprop.forward({1: Theta1, 2: Theta2}, X, backprop.sigmoid)[0][3].mean(axis=1)
    return Probe([Theta1, Theta2], X, np.arange(len(X)) % len(Theta2) + 1, 0.0)


def check_predict(function: Function, fixed: frozenset[str]) -> Result:
    roles = signatures.assign(function.parameters, [["theta1", "theta2", "X"]])
    if roles is None or not set(roles.values()) & {"theta1", "hidden", "sizes", "shapes"}:
        return Result("not checked")  # it may be an earlier exercise's predict(theta, X)
    forms = conventions.forms(function.octave)
    forms += conventions.forms(function.octave, rare=True)
    forms = [form for form in forms if "y" in roles.values() or form[1:3] == forms[0][1:3]]
    failures: list[Result] = []
    for sizes in dict.fromkeys([fixed, fixed | LAYERS]):
        probe = prediction_probe(sizes)
        H = objective.outputs(probe.thetas, probe.X).T
        right = H.argmax(axis=1) + 1
        outcomes = Bound(function, roles).run([(probe, form) for form in forms])
        for outcome in outcomes:
            found = list(arrays(outcome.value))
            # The outputs themselves, or the accuracy, show the right predictions too.
            labels = [a.ravel() for a in found if a.size == probe.m][::-1]
            labels += [a.argmax(axis=1) + 1.0 for a in found if a.shape == H.shape]
            for got in labels:
                for base, convention in ((0, ""), (1, "0-based")):
                    if np.array_equal(got + base, right):
                        return Result("right", None, right if sizes == fixed else None, convention)
                if np.array_equal(got, right % H.shape[1]):
                    return Result("right", convention="the last label as 0")
            if found and not labels and "y" in roles.values():
                return Result("not checked")  # it returns an accuracy
            if not outcome.crash:
                failures.append(_wrong_predictions(function, labels, found, right))
        if not failures and sizes >= LAYERS:
            return _crashed(
                function, max((o.crash for o in outcomes if o.crash), key=lambda c: c.progress)
            )
    return failures[0]


def _wrong_predictions(
    function: Function, labels: list[np.ndarray], found: list[np.ndarray], right: np.ndarray
) -> Result:
    hint = "Feed X forward as in the cost, then take the place of each row's largest output."
    if not any(array.any() for array in found):
        return _unwritten(function, hint)
    if not labels:
        evidence = f"For {len(right)} examples it gives shape {found[0].shape}."
        return _wrong(
            "predict", f"{function.name} gives no label for each example.", evidence, hint
        )
    got = labels[0] + (labels[0].min() == 0)
    evidence = f"It differs on {np.count_nonzero(got != right)} of {len(right)} examples."
    return _wrong("predict", f"{function.name} gives wrong labels.", evidence, hint)._replace(
        values=got
    )


def _wrong(name: str, what: str, evidence: str, hint: str) -> Result:
    return Result("wrong", Finding(f"{name}-differs", what, evidence, hint))


def _unwritten(function: Function, hint: str) -> Result:
    what = f"{function.name} still returns zeros, or nothing."
    return Result("unfinished", Finding("unfinished", what, "", hint))


def _crashed(function: Function, crash: Crash) -> Result:
    if crash.error.startswith("NameError") and re.fullmatch(r"return \w+", crash.source):
        return _unwritten(function, "It returns a variable that nothing has set yet.")
    return Result("error", crashes.finding(crash))
