"""The functions that `ex4py run` does the exercise with: ours, or with --with the learner's."""

import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import ex4py
from ex4py.cli.console import show
from ex4py.core import parameters
from ex4py.core.parameters import COURSE_SIZES
from ex4py.display.document import Text
from ex4py.model.progress import progress_bar

Functions = Any  # the ex4py module, or `OwnFunctions`: nnCostFunction, sigmoidGradient and predict


@contextmanager
def functions(path: Path | None) -> Iterator[Functions]:
    if path is None:
        yield ex4py
        return
    from ex4py.checker.checking import graded_files
    from ex4py.checker.loading.program import Unusable
    from ex4py.checker.options import Options
    from ex4py.crosscheck.own_exercise import OwnFunctions

    if not path.exists():
        raise ValueError(f"There is no file or folder {path}. Check the name.")
    path = path.resolve()
    try:  # whatever the code writes goes to a scratch folder
        with (
            tempfile.TemporaryDirectory() as scratch,
            chdir(scratch),
            graded_files(path, Options(exercise=4)) as grading,
        ):
            own, report = OwnFunctions(grading), grading.report
            grading.program.seconds = float("inf")
            show([Text(f"With {report.subject}. `ex4py check` says: {report.headline}", "title")])
            print("Training starts from Octave's random weights, so the numbers can be compared.\n")
            yield own
    except Unusable as error:
        raise ValueError(str(error)) from None


def trained(
    used: Functions, X: np.ndarray, y: np.ndarray, lambda_: float, iterations: int, seed: int
) -> ex4py.Network:
    if used is ex4py:
        return ex4py.train(
            X, y, lambda_=lambda_, max_iter=iterations, rng=seed, scale=False, progress=True
        )
    from scipy.optimize import OptimizeResult, minimize

    start = parameters.flatten(parameters.random_thetas(COURSE_SIZES, ex4py.octave_rng(seed)))
    with progress_bar(iterations, True) as draw:

        def advance(intermediate_result: OptimizeResult) -> None:
            draw(intermediate_result.nit, intermediate_result.fun)

        result = minimize(
            used.nnCostFunction,
            start,
            (*COURSE_SIZES, X, y, lambda_),
            ex4py.minimize_fmincg,
            jac=True,
            callback=advance,
            options={"maxiter": iterations},
        )
    return ex4py.Network(parameters.split(result.x, COURSE_SIZES), history=result.history)
