"""The methods that `train` offers, and the record of a run that they all write to."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from ex4py.core import arguments, backprop, objective, parameters
from ex4py.core.threads import one_blas_thread
from ex4py.model.progress import Draw, progress_bar
from ex4py.optimize import descent
from ex4py.optimize.conjugate_gradient import minimize_fmincg

if TYPE_CHECKING:
    from scipy.optimize import OptimizeResult

MAX_CURVATURES = 15  # that Newton-CG may ask for in one iteration
MAX_DENSE_WEIGHTS = 2000  # BFGS and SLSQP keep a square matrix of this side


class Run:
    """One training run: its objective, its latest and its best parameters, and its costs."""

    def __init__(
        self,
        thetas: Sequence[np.ndarray],
        X: np.ndarray,
        Y: np.ndarray,
        lambda_: float,
        loss: backprop.Loss,
        progress: bool | None,
    ) -> None:
        self.X, self.Y, self.lambda_, self.loss, self.progress = X, Y, lambda_, loss, progress
        self.sizes = parameters.layer_sizes(thetas)
        self.params = self.best = parameters.flatten(thetas)
        self.first_cost = self.best_cost = self.cost(self.params)
        self.history: list[float] = []

    def cost(self, params: np.ndarray) -> float:
        thetas = parameters.split(params, self.sizes)
        return objective.cost(thetas, self.X, self.Y, self.lambda_, self.loss)

    def objective(
        self, params: np.ndarray, rows: descent.Rows = slice(None)
    ) -> tuple[float, np.ndarray]:
        """The cost and gradient on some rows, which bear their share of the penalty."""
        X = self.X[rows]
        share = self.lambda_ * (len(X) / len(self.X))
        return objective.cost_and_gradient(params, self.sizes, X, self.Y[:, rows], share, self.loss)

    def record(self, params: np.ndarray, cost: float, show: Draw) -> None:
        self.params = params.copy()
        if cost < self.best_cost:
            self.best, self.best_cost = self.params, cost
        self.history.append(cost)
        show(len(self.history), cost)

    @property
    def last_cost(self) -> float:
        return self.history[-1] if self.history else self.first_cost

    def diverged(self) -> bool:
        """Did the run end worse than both its start and a blind guess, or jam at wrong outputs?"""
        # The best guess that ignores X gives each output its class's share of the examples.
        h = self.Y.mean(axis=1).clip(1e-9, 1 - 1e-9)
        z = np.log(h / (1 - h))
        guess = self.loss(z[:, None], h[:, None], self.Y)[0] / len(self.X)
        if self.last_cost <= guess:
            return False
        if not self.last_cost <= self.first_cost * (1 + 1e-12):
            return True
        # The quadratic cost is bounded, so only outputs that are stuck at 0 and 1 give it away.
        H = objective.outputs(parameters.split(self.params, self.sizes), self.X)
        return self.loss is backprop.quadratic and bool(backprop.sigmoid_slope(H).mean() < 1e-3)


def minimize(run: Run, name: str, iterations: int) -> None:
    """Let `scipy.optimize.minimize` work on all the examples at once."""
    from scipy import optimize

    method, curvatures = MINIMIZERS[name], 0
    if method in ("BFGS", "SLSQP") and run.params.size > MAX_DENSE_WEIGHTS:
        raise ValueError(
            f"{method} is too slow past {MAX_DENSE_WEIGHTS} weights, and this network has "
            f"{run.params.size}. Use the method L-BFGS-B."
        )

    def record(intermediate_result: OptimizeResult | np.ndarray) -> None:
        nonlocal curvatures
        curvatures = 0
        if isinstance(intermediate_result, np.ndarray):  # TNC passes x alone
            run.record(intermediate_result, run.cost(intermediate_result), show)
        else:
            run.record(intermediate_result.x, float(intermediate_result.fun), show)
        if len(run.history) >= iterations:
            raise StopIteration

    def curvature(params: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """The Hessian times a direction. Newton-CG has no option to cut its inner loop short, but
        it settles for the direction that it has when it meets a curvature of zero."""
        nonlocal curvatures
        if (curvatures := curvatures + 1) > MAX_CURVATURES:
            return np.zeros_like(params)
        step = 1e-5 / (np.linalg.norm(direction) or 1)
        ahead, behind = (run.objective(params + t * direction)[1] for t in (step, -step))
        return (ahead - behind) / (2 * step)

    # SciPy's methods use its own BLAS, whose threads would spin while ours work.
    with progress_bar(iterations, run.progress) as show, one_blas_thread(), suppress(StopIteration):
        optimize.minimize(
            run.objective,
            run.params,
            method=method,
            jac=True,
            hessp=curvature if method == "Newton-CG" else None,
            callback=record,
            tol=1e-9 if method == "Newton-CG" else None,  # its own would end it on a plateau
            # TNC has no limit on iterations, so `record` ends it.
            options={"maxfun": 100 * iterations} if method == "TNC" else {"maxiter": iterations},
        )


@np.errstate(all="ignore")
def descend(
    run: Run,
    method: str,
    max_iter: int | None,
    rate: float | None,
    batch_size: int | None,
    rng: parameters.Generator,
) -> None:
    """Take a step after each batch of examples."""
    rule, usual_batch, fewest_passes, fewest_steps = DESCENTS[method]
    batch_size = arguments.whole(usual_batch if batch_size is None else batch_size, "batch_size")
    batches = math.ceil(len(run.X) / batch_size)
    iterations = max_iter or max(fewest_passes, math.ceil(fewest_steps / batches))
    steps = iterations * batches
    if rate is None:
        rate = _usual_rate(run, method, steps)

    def gradient(params: np.ndarray, rows: descent.Rows) -> np.ndarray:
        return run.objective(params, rows)[1]

    step = rule(arguments.scalar(rate, "learning_rate"), steps)
    passes = descent.passes(gradient, run.params, step, len(run.X), batch_size, rng)
    with progress_bar(iterations, run.progress) as show, one_blas_thread():
        for params in islice(passes, iterations):
            run.record(params, run.cost(params), show)
            if not math.isfinite(run.history[-1]):
                break


def _usual_rate(run: Run, method: str, steps: int) -> float:
    narrowness = min(1, 25 / max(run.sizes[1:]))  # the steps of a wide layer's weights add up
    if method == "adam":
        return 0.22 * math.sqrt(narrowness * min(1, 180 / steps))
    return narrowness * (3.0 if run.loss is backprop.quadratic else 1.0)  # its δ is the smaller


MINIMIZERS = {
    "fmincg": minimize_fmincg,
    **{name.lower(): name for name in ("CG", "L-BFGS-B", "TNC", "Newton-CG", "BFGS", "SLSQP")},
}
# The rule; then the default batch size, and the fewest passes and steps that a default run takes.
DESCENTS = {"sgd": (descent.sgd, 32, 30, 3000), "adam": (descent.adam, 170, 6, 180)}
