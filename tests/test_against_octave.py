"""Python and live Octave, on the same random inputs."""

import re

import numpy as np
import pytest
from implementations import Octave, Python
from numpy.testing import assert_allclose, assert_array_equal

import ex4py
from ex4py.core import parameters
from ex4py.octave import program

seeds = pytest.mark.parametrize("seed", range(5))


@pytest.fixture
def agree(live):
    def both(name, *arguments, tolerance=1e-12):
        ours, theirs = (getattr(f, name)(*arguments) for f in (Python(), Octave(live)))
        pairs = (
            zip(ours, theirs, strict=True) if isinstance(ours, tuple | list) else [(ours, theirs)]
        )
        for a, b in pairs:
            assert_allclose(np.squeeze(a), np.squeeze(b), rtol=tolerance, atol=tolerance)

    return both


def network(seed, layers=3):
    rng = np.random.default_rng(seed)
    sizes, m = rng.integers(2, 9, layers).tolist(), rng.integers(9, 30)
    params = rng.normal(size=parameters.count(sizes))
    y = rng.permutation(np.arange(m) % sizes[-1] + 1)
    return params, sizes, rng.normal(size=(m, sizes[0])), y, rng.uniform(0, 3)


@seeds
def test_elementwise(agree, seed):
    z = 5 * network(seed)[2]
    agree("sigmoid", z)
    agree("sigmoidGradient", z)


@seeds
def test_weights(agree, seed):
    sizes = network(seed)[1]
    agree("debugInitializeWeights", *sizes[:2])
    agree("weights", 1000 * seed, [sizes[:2], sizes[1:]])


@seeds
def test_cost_and_predict(agree, seed):
    params, sizes, X, y, lambda_ = network(seed)
    agree("nnCostFunction", params, *sizes, X, y, lambda_)
    agree("predict", *ex4py.reroll(params, sizes), X)


@pytest.mark.parametrize("layers", [2, 4, 6])
def test_any_depth(live, agree, layers):
    if live.is_course:
        pytest.skip("The course's functions take one hidden layer.")
    params, sizes, X, y, lambda_ = network(layers, layers)
    agree("nnCostFunction", params, sizes[0], sizes[1:-1], sizes[-1], X, y, lambda_)
    agree("predict", *ex4py.reroll(params, sizes), X)


def test_saturated_outputs_tie_as_in_octave(live):
    arguments = np.zeros((1, 2)), [[40, 0], [50, 0]], [[1.0], [2.0]]
    assert_array_equal(ex4py.predict(*arguments), Octave(live).predict(*arguments))


@seeds
def test_display(agree, seed):
    rng = np.random.default_rng(seed)
    m, height, width = rng.integers(2, 12, 3)
    agree("tiles", rng.normal(size=(m, height * width)), width)
    agree("tiles", rng.normal(size=(m, width * width)))


@seeds
def test_logistic_regression(agree, seed):
    params, sizes, X, y, lambda_ = network(seed, 2)
    agree("lrCostFunction", params[: sizes[0]], X, y == 1, lambda_)
    agree("predictOneVsAll", *ex4py.reroll(params, sizes), X)
    agree("oneVsAll", X, y, sizes[1], 1 + lambda_, tolerance=1e-6)


@seeds
def test_numerical_gradient(live, seed):
    theta = network(seed)[2]
    J = live.get_pointer("@(t) sum(sin(t(:)) .^ 3) / 1e3", expr=True)
    ours = ex4py.computeNumericalGradient(lambda t: np.sum(np.sin(t) ** 3) / 1e3, theta)
    assert_allclose(ours, live.feval("computeNumericalGradient", J, theta), rtol=0, atol=1e-12)


@pytest.mark.parametrize("lambda_", [0, 3])
def test_gradient_check_prints_the_same_columns(live, capsys, lambda_):
    assert ex4py.checkNNGradients(lambda_) < 1e-9
    printed = capsys.readouterr().out, live.feval("evalc", f"checkNNGradients({lambda_});")
    ours, theirs = (
        np.array(re.findall(r"-?\d\.\d+(?:e[-+]\d+)?", text)[:76], float) for text in printed
    )
    assert_allclose(ours, theirs, atol=1e-4 if live.is_course else 1e-7)


@seeds
@pytest.mark.parametrize("objective", ["rosenbrock", "ripple", "wall"])
def test_fmincg_iterates(agree, objective, seed):
    x0 = np.random.default_rng(seed).uniform(-1.9, 1.9, 4)
    for budget in (1, 2, 4, -9):
        agree("run", objective, x0, budget, tolerance=1e-8)


def test_training_from_a_seed(live, digits):
    ours, theirs = (f.training(7, *digits)[1] for f in (Python(), Octave(live)))
    assert_allclose(ours[:10], theirs[:10], rtol=0, atol=1e-10)
    assert_allclose(ours, theirs, rtol=0, atol=1e-5)


def test_the_octave_exercise_runs_on_our_data_file(needs_octave, cli, tmp_path):
    assert cli("data", ".")[0] == 0
    for file in program.REFERENCE.glob("*.m"):
        (tmp_path / file.name).write_bytes(file.read_bytes())
    printed = program.run("ex4; disp(class(y)); disp(size(y))", tmp_path, 120).stdout
    assert re.search(r"Final cost: 0.48186\nTraining accuracy: 95.06%\ndouble\n +5000 +1", printed)
