"""Ways of writing the exercise that differ from Octave's without being wrong.

A convention either has `adapt`, which rewrites the arguments for it, or `seen`, which recognises
it in a finished `Diagnosis`. Only matching numbers tell the first kind apart, so every mix of them
is tried. Within a topic, Octave's way comes first.
"""

import sys
from collections.abc import Callable
from itertools import groupby, product
from typing import Any, NamedTuple

import numpy as np

from ex4py.checker.probes import Probe

Values = dict[str, Any]  # arguments by role; see signatures.py


class Convention(NamedTuple):
    topic: str
    name: str
    adapt: Callable[[Values], Values] | None = None
    seen: Callable[[Any], Any] | None = None
    change: str = ""  # what stops it from working with Octave, and what to change
    rare: bool = False  # tried only if nothing else is right
    python_only: bool = False


def _unrolled(order: Any) -> Callable[[Values], Values]:
    return lambda v: {
        "params": np.concatenate([v["theta1"].ravel(order), v["theta2"].ravel(order)])
    }


def _same(values: Values) -> Values:
    return {}


def _as_column(values: Values) -> Values:
    return {} if isinstance(values["params"], list) else {"params": values["params"][:, None]}


def _as_frames(values: Values) -> Values:
    pandas = sys.modules.get("pandas")  # if the learner's code needs it, that has imported it
    return {role: pandas.DataFrame(values[role]) for role in ("X", "y")} if pandas else {}


FROM_MATRICES = (
    "You take Theta1 and Theta2 as matrices, while fmincg and Octave pass one unrolled vector. "
    "Take nn_params, and reshape it with order='F'."
)
CONVENTIONS = [
    Convention("unrolling", "column-major", _unrolled("F")),
    Convention(
        "unrolling", "row-major", _unrolled("C"),
        change="Your vectors list each Theta row by row, and Octave's column by column. Mixing "
        "the two gives wrong numbers with no error. Pass order='F' to every reshape, ravel and "
        "flatten.",
    ),
    Convention(
        "unrolling", "matrices", lambda v: {"params": [v["theta1"], v["theta2"]]},
        python_only=True, change=FROM_MATRICES,
    ),
    Convention("labels", "1-based", _same),
    Convention(
        "labels", "0-based", lambda v: {"y": v["y"] - 1},
        change="Your labels run from 0, and Octave's from 1 with the digit 0 as 10. Pass y - 1 "
        "(not y % 10) to use the course's weights, or subtract the 1 inside your function.",
    ),
    Convention(
        "labels", "one-hot", lambda v: {"y": np.eye(v["labels"])[v["y"] - 1]},
        change="Your y is already one-hot, while Octave's holds labels from 1. Build the one-hot "
        "matrix inside your function.",
    ),
    Convention("y", "(m,)", _same),
    Convention("y", "(m,1)", lambda v: {"y": v["y"].reshape(len(v["y"]), -1)}, python_only=True),
    Convention("X", "without ones", _same),
    Convention(
        "X", "with its ones column", lambda v: {"X": np.insert(v["X"], 0, 1.0, axis=1)},
        change="Your X must already hold its column of ones, and Octave's does not. Add the column "
        "inside your function.",
    ),
    Convention(
        "examples", "in columns", lambda v: {"X": v["X"].T, "y": v["y"].T}, rare=True,
        change="Your X has a column for each example, and Octave's a row. Transpose it inside.",
    ),
    Convention(
        "nn_params", "a column", _as_column,
        rare=True, python_only=True,
    ),
    Convention("arrays", "DataFrames", _as_frames, rare=True, python_only=True),
    Convention(
        "hidden layers", "a list", lambda v: {"hidden": [v["hidden"]]}, rare=True, python_only=True
    ),
    Convention(
        "arrays", "np.matrix",
        lambda v: {k: np.atleast_2d(v[k]).view(np.matrix) for k in ("X", "y", "theta1", "theta2")},
        rare=True, python_only=True,
    ),
    Convention("unrolling", "matrices", seen=lambda d: "theta1" in d.roles, change=FROM_MATRICES),
    Convention(
        "arguments", "another list", seen=lambda d: not d.has_course_signature,
        change="Octave's arguments are (nn_params, input_layer_size, hidden_layer_size, "
        "num_labels, X, y, lambda). Take those, in that order.",
    ),
    Convention(
        "functions", "cost and gradient apart", seen=lambda d: len(d.functions) > 1,
        change="fmincg and Octave expect one function that returns (J, grad). Wrap your two.",
    ),
    Convention(
        "returns", "other than (J, grad)", seen=lambda d: d.reading.unusual,
        change="fmincg and Octave expect just the regularised cost and then one unrolled gradient. "
        "Return those two.",
    ),
    Convention("cost", "a 1×1 array", seen=lambda d: d.reading.cost_shape == (1, 1)),
    Convention("gradient", "2-D", seen=lambda d: len(d.reading.gradient_shape) == 2),
    Convention("prints", "on every call", seen=lambda d: d.reading.printed),
    Convention("classes", "counted from y, so all needed", seen=lambda d: d.needs_every_class()),
    Convention("sizes", "fixed, not passed", seen=lambda d: d.fixed - d.ignored_sizes),
    Convention("globals", "read for sizes, λ or data", seen=lambda d: d.reads_globals),
]  # fmt: skip

Form = tuple[Convention, ...]  # a choice for each topic, which makes one way to call a function


def forms(octave: bool, rare: bool = False) -> list[Form]:
    """Every mix of the usual conventions, Octave's first; or those with one rare one added."""
    usable = [c for c in CONVENTIONS if c.adapt and not (octave and c.python_only)]
    topics = groupby((c for c in usable if not c.rare), lambda c: c.topic)
    usual = list(product(*(list(choices) for _, choices in topics)))
    return [(*form, c) for c in usable if c.rare for form in usual] if rare else usual


def choice(form: Form, topic: str) -> str:
    return next((c.name for c in form if c.topic == topic), "")


def arguments(probe: Probe, form: Form) -> Values:
    """A value for every role, as code with these conventions expects it."""
    inputs, hidden, labels = probe.sizes
    values: Values = {
        "theta1": probe.thetas[0],
        "theta2": probe.thetas[1],
        "inputs": inputs,
        "hidden": hidden,
        "labels": labels,
        "sizes": [inputs, hidden, labels],
        "shapes": [theta.shape for theta in probe.thetas],
        "examples": probe.m,
        "X": probe.X,
        "y": probe.y,
        "lambda": probe.lambda_,
        "flag": True,
    }
    for convention in form:
        values |= convention.adapt(values) if convention.adapt else {}
    return values
