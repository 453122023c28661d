"""The empty functions of each exercise, and the script, notebook or .m files that hold them."""

import json
import re
import textwrap
from importlib.resources import files
from typing import Any, NamedTuple


class Stub(NamedTuple):
    """A function to fill in. `outputs` has what each result is until then."""

    name: str
    inputs: str
    task: str
    outputs: dict[str, str]

    def python(self) -> str:
        docstring = f'"""{self.task}' + "\n" * ("\n" in self.task) + '"""'
        lines = [
            docstring,
            *(f"{name} = {value}" for name, value in self.outputs.items()),
            f"return {', '.join(self.outputs)}\n",
        ]
        return f"def {self.name}({self.inputs}):\n" + textwrap.indent("\n".join(lines), "    ")

    def octave(self) -> str:
        names = ", ".join(self.outputs)
        returned = f"[{names}]" if len(self.outputs) > 1 else names
        lines = [
            f"function {returned} = {self.name}({self.inputs.replace('lambda_', 'lambda')})",
            *(f"  % {line}".rstrip() for line in self.task.splitlines()),
            *(f"  {name} = {value};" for name, value in self.outputs.items()),
            "end\n",
        ]
        return "\n".join(lines)


SIGMOID = Stub("sigmoid", "z", "1 / (1 + exp(-z)), element by element.", {"g": "0 * z"})
PREDICT = Stub(
    "predict",
    "Theta1, Theta2, X",
    "The label, from 1, that the network gives each row of X.\n\n"
    "Theta1 is hidden x (1 + inputs), and Theta2 is labels x (1 + hidden).\n"
    "X has no column of ones.",
    {"p": "[]"},
)
STUBS = {
    3: [
        SIGMOID,
        Stub(
            "lrCostFunction",
            "theta, X, y, lambda_",
            "The regularised cost of logistic regression, and its gradient, shaped like theta.\n\n"
            "X has a row for each example, and already starts with a column of ones.\n"
            "y holds 0 and 1. The first weight is the bias, and has no penalty.",
            {"J": "0", "grad": "0 * theta"},
        ),
        Stub(
            "oneVsAll",
            "X, y, num_labels, lambda_",
            "A row of weights for each label, trained to tell that label from the rest.\n\n"
            "X has no column of ones. y holds labels from 1. The result is labels x (1 + inputs).\n"
            "Minimise lrCostFunction from zeros, for example by 50 iterations of {minimiser}.",
            {"all_theta": "[]"},
        ),
        Stub(
            "predictOneVsAll",
            "all_theta, X",
            "For each row of X, the label, from 1, whose row of all_theta scores it highest.\n\n"
            "X has no column of ones.",
            {"p": "[]"},
        ),
        PREDICT,
    ],
    4: [
        SIGMOID,
        Stub(
            "sigmoidGradient",
            "z",
            "The sigmoid's derivative at z, element by element.",
            {"g": "0 * z"},
        ),
        Stub(
            "nnCostFunction",
            "nn_params, input_layer_size, hidden_layer_size, num_labels, X, y, lambda_",
            "The regularised cost, and its gradient unrolled like nn_params.\n\n"
            "nn_params holds Theta1, hidden x (1 + inputs), and then Theta2, labels x (1 + hidden),"
            "\neach column by column. X has a row for each example. y holds labels from 1.",
            {"J": "0", "grad": "0 * nn_params"},
        ),
        Stub(
            "randInitializeWeights",
            "L_in, L_out",
            "Small random weights around zero, L_out x (1 + L_in).",
            {"W": "[]"},
        ),
        PREDICT,
    ],
}
PREAMBLE = '''\
"""Fill in the functions from the top, and run `ex4py check ex{exercise}.py` as you go."""

import numpy as np

from ex4py import {imports}
'''
SCRIPT = """if __name__ == "__main__":
    data = load("ex{exercise}data1.mat")
    X, y = data["X"], data["y"].astype(int)
    print("Examples:", X.shape, "Labels:", np.unique(y))
"""


def script(exercise: int) -> str:
    imports = "fmincg, load, optimset" if exercise == 3 else "load"
    pieces = [PREAMBLE, *(stub.python() for stub in STUBS[exercise]), SCRIPT]
    return "\n\n".join(pieces).format(exercise=exercise, imports=imports, minimiser="fmincg")


def octave_files(exercise: int) -> dict[str, str]:
    """Octave has no fmincg of its own, so these name fminunc."""
    return {f"{s.name}.m": s.octave().format(minimiser="fminunc") for s in STUBS[exercise]}


def notebook(exercise: int) -> str:
    """Each fenced block of the lesson is a code cell. One with only a stub's name is that stub."""
    lesson = files("ex4py.cli").joinpath(f"lesson{exercise}.md").read_text("utf-8")
    stubs = {s.name: s.python().format(minimiser="fmincg").strip() for s in STUBS[exercise]}
    code: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}
    cells: list[dict[str, Any]] = []
    for k, text in enumerate(map(str.strip, re.split(r"(?m)^```(?:python)?$", lesson))):
        kind = code if k % 2 else {"cell_type": "markdown"}
        if source := stubs.get(text, text).splitlines(keepends=True):
            cells.append({**kind, "id": f"cell-{len(cells) + 1}", "metadata": {}, "source": source})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    whole = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1) + "\n"
