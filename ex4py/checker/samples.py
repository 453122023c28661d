"""One solution's answers to fixed questions, in Octave's conventions, for `ex4py compare`."""

from typing import Any

from ex4py.checker import selection
from ex4py.checker.calling import arrays
from ex4py.checker.grading import Graded
from ex4py.checker.probes import probes
from ex4py.checker.solution import Solution


def sample(solution: Solution, graded: Graded, fixed: frozenset[str]) -> dict[str, Any]:
    """`fixed` names the sizes that the other side needs. Those that this side needs are added."""
    values = {name: result.values for name, result in graded.helpers.items()}
    if function := selection.helper(solution, "debugInitializeWeights"):
        values["debugInitializeWeights"] = next(arrays(function(3, 4).value), None)
    if diagnosis := graded.diagnosis:
        fixed |= diagnosis.fixed
        values |= diagnosis.read(probes(fixed)[0])[0].terms
        if fixed != diagnosis.fixed:
            values["predict"] = None  # it was tried on other sizes
    return {
        "fixed": sorted(fixed),
        "values": {name: array.tolist() for name, array in values.items() if array is not None},
    }
