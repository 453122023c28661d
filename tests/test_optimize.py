"""`fmincg`, and its part in `scipy.optimize.minimize`."""

import numpy as np
import pytest
from implementations import rosenbrock
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import OptimizeResult, minimize, rosen, rosen_der

from ex4py import fmincg, minimize_fmincg, nnCostFunction, optimset

X0 = np.array([1.16, 1.17, 0.06])


def run(**options):
    return minimize(rosenbrock, X0, jac=True, method=minimize_fmincg, **options)


def test_progress_is_the_courses_and_can_be_silenced(capsys):
    fmincg(rosenbrock, X0, optimset("MaxIter", 1))
    assert capsys.readouterr().out == "Iteration    1 | Cost: 3.863187e+01\r\n"
    fmincg(rosenbrock, X0, {"maxiter": 1, "Display": "off"})
    assert capsys.readouterr().out == ""


def test_a_column_stays_a_column_and_extra_arguments_arrive():
    def f(x, centre):
        assert x.shape == (3, 1)
        return (x - centre).T @ (x - centre), 2 * (x - centre)

    assert_allclose(fmincg(f, X0[:, None], None, 4)[0], np.full((3, 1), 4))


def test_a_function_that_reuses_or_spoils_its_arrays_does_no_harm():
    buffer = np.empty(3)

    def untidy(x):
        value, buffer[:] = rosenbrock(x)
        x[:] = 0
        return value, buffer

    assert_array_equal(fmincg(untidy, X0)[1], fmincg(rosenbrock, X0)[1])


@pytest.mark.parametrize(
    ("f", "options", "message"),
    [
        (rosenbrock, {"max_iter": 5}, "Unknown option"),
        (rosenbrock, 50, "optimset"),
        (rosenbrock, {"MaxIter": 2.5}, "whole number"),
        (rosen, None, "return J, grad"),
        (lambda x: (1, [1, 2]), None, r"shape \(3,\)"),
    ],
)
def test_bad_input(f, options, message):
    with pytest.raises(ValueError, match=message):
        fmincg(f, X0, options)


def test_as_a_scipy_method():
    result = minimize(
        lambda x, k: k * rosen(x),
        X0,
        args=(1,),
        jac=lambda x, k: k * rosen_der(x),
        method=minimize_fmincg,
        options={"maxiter": 4},
    )
    assert isinstance(result, OptimizeResult)
    assert (result.nit, result.nfev, result.success) == (4, 13, False)
    assert_allclose(result.history, fmincg(rosenbrock, X0, {"MaxIter": 4})[1])
    assert_allclose(result.jac, rosen_der(result.x))


def test_tolerance():
    loose, tight = run(tol=1e-2), run(tol=1e-5)
    assert loose.success
    assert loose.nit < tight.nit
    assert abs(tight.jac).max() <= 1e-5


def test_both_callback_styles_and_stopping():
    points, values = [], []

    def stop_at_two(intermediate_result):
        values.append(intermediate_result.fun)
        if len(values) == 2:
            raise StopIteration

    whole, stopped = run(callback=points.append, options={"maxiter": 3}), run(callback=stop_at_two)
    assert_array_equal(points[-1], whole.x)
    assert (stopped.nit, stopped.status, values) == (2, 99, list(whole.history[:2]))


def test_unknown_options_are_accepted_as_scipy_requires():
    assert run(options={"maxiter": 2, "gtol": 1e-3, "workers": None}).nit == 2


@pytest.mark.parametrize(
    ("f", "words"),
    [
        (lambda x: (x @ x, 0 * x), "gradient is zero"),
        (lambda x: (x @ x, -2 * x), "gradient is wrong"),
        (lambda x: (np.nan, np.nan * x), "NaN"),
    ],
)
def test_fmincg_says_why_it_took_no_step(f, words):
    with pytest.warns(UserWarning, match=words):
        fmincg(f, X0, optimset("Display", "off"))


def test_refusals():
    with pytest.raises(ValueError, match="bounds"):
        run(bounds=[(0, 1)] * 3)
    with pytest.raises(ValueError, match="jac"):
        minimize(rosen, X0, method=minimize_fmincg)


@pytest.mark.parametrize("method", ["CG", "L-BFGS-B", "TNC"])
def test_scipys_own_methods_reach_the_same_minimum(method):
    X = np.random.default_rng(0).normal(size=(40, 2))
    arguments = 2, [], 2, X, 1 + (X[:, 0] > 0), 1
    result = minimize(nnCostFunction, np.zeros(6), arguments, method, jac=True)
    assert result.fun == pytest.approx(fmincg(nnCostFunction, np.zeros(6), None, *arguments)[1][-1])
