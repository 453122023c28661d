"""Ways to pass weights, labels and examples that differ from Octave's without being wrong."""

import re
import sys
from collections.abc import Callable

import numpy as np

from ex4py.checker.task import Convention, Values

LOADS = r"ex[34]data1"
# Signs that a script changes its labels. They are wide, as a miss would accuse right code.
LESS_ONE = r"(\b[yYp]\w*|\]|\b[yY]\w*\b.*\)) *-=? *1\b(?![.\d])|subtract\([yY]"
RELABELS = (
    r"(==|%=?|!=|[<>]=?|(mod|remainder)\(.*,) *(10|num_?labels)\b|> *9\b|\by\w*\[.*\] *= *0\b"
    r"|\by\w*\.(replace|map)\(|replace\(\W*10|LabelEncoder|return_inverse"
)


def in_python(values: Values) -> bool:
    return not values["octave"]


def mentions(pattern: str) -> Callable[[Values], object]:
    return lambda values: in_python(values) and re.search(pattern, values["text"])


def _may_count_from_0(values: Values) -> bool:
    """The course's labels run to 10. A script that loads them has to change that somewhere."""
    # A line with a range only makes up labels, for a gradient check.
    script = re.sub(r"(?m)^[ \t]*\w+ *=(?!.* for ).*range\(.*", "", values["text"])
    loads = re.search(LOADS, script) and values["callers"]
    return not loads or bool(re.search(f"{RELABELS}|{LESS_ONE}", script))


def _row_major(values: Values) -> Values:
    return {"params": np.concatenate([theta.ravel() for theta in values["thetas"]]), "order": "C"}


def _keys(values: Values) -> list[str]:
    return sorted(w for w in values["words"] if re.fullmatch(r"(?i)(w|theta|weights?|t)_?\d", w))


def _as_dict(values: Values) -> Values:
    """Under every pair of keys that the code has, such as W1 and W2."""
    first = min(int(key[-1]) for key in _keys(values))
    return {"params": {key: values["thetas"][int(key[-1]) > first] for key in _keys(values)}}


def _transposed(values: Values) -> Values:
    turned = {role: values[role].T for role in ("theta1", "theta2")}
    params = values["params"]
    if isinstance(params, dict):
        return {"params": {key: theta.T for key, theta in params.items()}}
    return turned | {
        "params": [theta.T for theta in params] if isinstance(params, list) else params.T
    }


def _zero_first(values: Values) -> Values:
    """The first output stands for the digit 0, which still has the last label."""
    y = (values["y"] - 2) % values["labels"] + 1
    return {"y": y, "data": values["data"] | {"y": y[:, None]}}


def _rolled(y: np.ndarray) -> np.ndarray:
    return np.roll(y, 1, axis=-1) if y.size > len(y) else y


def _shaped(*shape: int) -> Callable[[Values], Values]:
    return lambda v: (
        {} if isinstance(v["params"], list | dict) else {"params": v["params"].reshape(shape)}
    )


def _as_matrices(values: Values) -> Values:
    roles = [role for role in ("X", "y", "theta1", "theta2") if role in values]
    return {role: np.atleast_2d(values[role]).view(np.matrix) for role in roles}


def _as_frames(values: Values) -> Values:
    pandas = sys.modules.get("pandas")  # if the learner's code needs it, that has imported it
    return {role: pandas.DataFrame(values[role]) for role in ("X", "y")} if pandas else {}


FROM_MATRICES = (
    "You take Theta1 and Theta2 as matrices, while fmincg and Octave pass one unrolled vector. "
    "Take nn_params, and reshape it with order='F'."
)
ONE_HOT = (
    "Your y is already one-hot, while Octave's holds labels from 1. "
    "Build the one-hot matrix inside your function."
)

UNROLLING = [
    Convention("unrolling", "column-major"),
    Convention(
        "unrolling",
        "row-major",
        _row_major,
        "Your vectors list each Theta row by row, and Octave's column by column. Mixing the two "
        "gives wrong numbers with no error. Pass order='F' to every reshape, ravel and flatten.",
        keyword="order='C'",
    ),
    Convention("unrolling", "matrices", lambda v: {"params": v["thetas"]}, FROM_MATRICES),
    Convention("unrolling", "a dict of matrices", _as_dict, FROM_MATRICES, rare=True, when=_keys),
]
TRANSPOSED = Convention(
    "weights",
    "transposed",
    _transposed,
    "Your weights have a column for each unit, and Octave's a row.",
    rare=True,
)
PARAMS_SHAPES = [
    Convention("nn_params", "a column", _shaped(-1, 1), rare=True, when=in_python),
    Convention("nn_params", "a row", _shaped(1, -1), rare=True),
]
FROM_1 = Convention("labels", "1-based")
FROM_0 = Convention(
    "labels",
    "0-based",
    lambda v: {"y": v["y"] - 1, "classes": v["classes"] - 1},
    "Your labels run from 0, and Octave's from 1 with the digit 0 as 10. Pass y - 1 "
    "(not y % 10) to use the course's weights, or subtract the 1 inside your function.",
    when=_may_count_from_0,
    keyword="first_label=0",
)
ZERO_FIRST = Convention(
    "labels",
    "the last one first",
    _zero_first,
    "Your first output is for the digit 0, and Octave's last. The course's weights will not fit.",
)
LABELS = [
    FROM_1,
    FROM_0,
    Convention("labels", "one-hot", lambda v: {"y": np.eye(v["labels"])[v["y"] - 1]}, ONE_HOT),
    ZERO_FIRST,
    Convention(
        "tenth label",
        "0",
        lambda v: {"y": v["y"] % v["labels"]},
        "Your y has 0 where Octave's has 10.",
        rare=True,
        when=_may_count_from_0,
    ),
    Convention(
        "one-hot", "a column for each example", lambda v: {"y": v["y"].T}, ONE_HOT, rare=True
    ),
    Convention(
        "one-hot", "the digit 0 first", lambda v: {"y": _rolled(v["y"])}, ONE_HOT, rare=True
    ),
    Convention(
        "one-hot", "in columns, 0 first", lambda v: {"y": _rolled(v["y"]).T}, ONE_HOT, rare=True
    ),
]
Y_SHAPES = [
    Convention("y", "(m,)", when=in_python),
    Convention("y", "(m,1)", lambda v: {"y": v["y"].reshape(len(v["y"]), -1)}, when=in_python),
]
WITH_ONES = Convention(
    "X",
    "with its ones column",
    lambda v: {"X": np.insert(v["X"], 0, 1.0, axis=1)},
    "Your X must already hold its column of ones, and Octave's does not. Add the column inside "
    "your function.",
)
WITHOUT_ONES = Convention("X", "without ones")
EXAMPLES = [
    Convention(
        "examples",
        "in columns",
        lambda v: {"X": v["X"].T, "y": v["y"].T},
        "Your X has a column for each example, and Octave's a row. Transpose it inside.",
        rare=True,
    ),
    Convention(
        "examples",
        "unrolled",
        lambda v: {"X": v["X"].reshape(-1, 1)},
        rare=True,
        when=mentions(r"(?i)flatten_?x|roll_?x"),
    ),
    Convention(
        "arrays", "np.matrix", _as_matrices, rare=True, when=mentions(r"\b(as)?mat(rix)?\(")
    ),
    Convention("arrays", "DataFrames", _as_frames, rare=True, when=mentions("pandas")),
]
SIZES = [
    Convention(
        "hidden layers", "a list", lambda v: {"hidden": [v["hidden"]]}, rare=True, when=in_python
    ),
    Convention(
        "input size",
        "with the bias",
        lambda v: {"inputs": v["inputs"] + 1, "sizes": [v["inputs"] + 1, *v["sizes"][1:]]},
        "Your input size counts the bias unit, and Octave's does not.",
        rare=True,
        when=mentions(r"401|\.shape|\+ *1 *(#.*)?\n"),
    ),
    Convention(
        "layer sizes",
        "with the bias",
        lambda v: {"inputs": v["inputs"] + 1, "hidden": v["hidden"] + 1},
        "Your layer sizes count the bias units, and Octave's do not.",
        rare=True,
        when=mentions(r"\b26\b"),
    ),
]
