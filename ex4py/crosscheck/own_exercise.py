"""A learner's functions behind the course's signatures, whatever their language and conventions."""

from typing import Any

import numpy as np

from ex4py.checker.calling.attempts import Attempt
from ex4py.checker.exercises.cost_readings import OTHER_RESULTS
from ex4py.checker.exercises.returned import arrays
from ex4py.checker.exercises.small_functions import TAKES_A
from ex4py.checker.grading import Grading
from ex4py.checker.task import Probe
from ex4py.core import parameters
from ex4py.course import cost as ours


class OwnFunctions:
    """Ours stand in for a sigmoid gradient or a `predict` that the learner does not have."""

    def __init__(self, grading: Grading) -> None:
        self.attempts = {
            name: tried for name, tried in grading.attempts.items() if name in tried.matches
        }
        if not self.attempts.keys() >= {"cost", "gradient"}:
            cause = next((finding.what for finding in grading.report.findings), "")
            raise ValueError(
                f"The exercise needs a cost and a gradient that run. {cause} See `ex4py check`."
            )
        counts_classes = "classes" in grading.report.conventions
        self.takes_any_size = not (
            counts_classes or any(self.attempts[name].way.fixed for name in ("cost", "gradient"))
        )

    def nnCostFunction(
        self,
        params: np.ndarray,
        inputs: int,
        hidden: int,
        labels: int,
        X: np.ndarray,
        y: Any,
        lambda_: float,
    ) -> tuple[float, np.ndarray]:
        probe = Probe(parameters.split(params, (inputs, hidden, labels)), X, np.array(y), lambda_)
        costs = self._terms(self.attempts["cost"], probe)
        is_one = self.attempts["gradient"] is self.attempts["cost"]
        gradients = costs if is_one else self._terms(self.attempts["gradient"], probe)
        J = costs["cost"] + costs["cost's penalty"]
        return float(J[0]), gradients["gradient"] + gradients["gradient's penalty"]

    def sigmoidGradient(self, z: float) -> float:
        if not (tried := self.attempts.get("sigmoidGradient")):
            return ours.sigmoidGradient(z)
        values = tried.way.values(tried.probes[0])
        given = ours.sigmoid(z) if TAKES_A in tried.readings[0].conventions else z
        outcome = tried.way.binding.run(values | {"z": values["z"] * 0 + given})
        return next(arrays(outcome.value)).flat[0]

    def predict(self, Theta1: np.ndarray, Theta2: np.ndarray, X: np.ndarray) -> np.ndarray:
        tried = self.attempts.get("predict")
        if tried and "examples" not in dict(tried.way.fixed):
            terms = self._terms(tried, Probe([Theta1, Theta2], X, np.ones(len(X), int), 0))
            if "predict" in terms:
                return terms["predict"]
        return ours.predict(Theta1, Theta2, X)

    def _terms(self, tried: Attempt, probe: Probe) -> dict[str, np.ndarray]:
        """Only a function with further results needs a second call, to find the penalty's."""
        way = tried.way
        if OTHER_RESULTS in tried.readings[0].conventions:
            (*_, outcome), readings = way.run(probe)
        else:
            values = way.values(probe)
            outcome, readings = way.binding.run(values), []
            if not outcome.crash:
                readings = list(way.binding.task.read([outcome.value] * 2, probe, values))
        if outcome.crash:
            where = outcome.crash.place or way.binding.function.name
            raise ValueError(f"{where}: {outcome.crash.error}")
        return readings[min(tried.chosen, len(readings) - 1)].terms
