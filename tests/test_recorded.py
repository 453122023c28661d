"""The numbers that the course's own code gave, in Python and then live in Octave."""

import numpy as np
import pytest
from conftest import RECORDED
from implementations import Octave, Python
from numpy.testing import assert_allclose, assert_array_equal

import ex4py


def exact(got, expected):
    assert_allclose(got, expected, rtol=1e-12, atol=1e-14)


class Cases:
    @pytest.mark.parametrize("case", RECORDED["nnCostFunction"], ids=lambda case: case["name"])
    def test_cost(self, f, case):
        J, grad = f.nnCostFunction(
            case["nn_params"], *case["sizes"], case["X"], case["y"], case["lambda_"]
        )
        exact(J, case["J"])
        exact(grad, case["grad"])

    def test_sigmoid_gradient(self, f):
        case = RECORDED["sigmoidGradient"]
        exact(f.sigmoidGradient(case["z"]), case["g"])

    def test_debug_weights(self, f):
        case = RECORDED["debugInitializeWeights"]
        exact(f.debugInitializeWeights(case["fan_out"], case["fan_in"]), case["W"])

    @pytest.mark.parametrize("case", RECORDED["randInitializeWeights"])
    def test_random_weights(self, f, case):
        for got, expected in zip(f.weights(case["seed"], case["calls"]), case["W"], strict=True):
            exact(got, expected)

    def test_predict(self, f):
        case = RECORDED["predict"]
        assert_array_equal(f.predict(case["Theta1"], case["Theta2"], case["X"]), case["p"])

    def test_display(self, f):
        case = RECORDED["displayData"]
        exact(f.tiles(case["X"], case["example_width"]), case["display_array"])

    def test_logistic_cost(self, f):
        case = RECORDED["lrCostFunction"]
        J, grad = f.lrCostFunction(case["theta"], case["X"], case["y"], case["lambda_"])
        exact(J, case["J"])
        exact(grad, case["grad"])

    def test_one_vs_all(self, f):
        case = RECORDED["oneVsAll"]
        got = f.oneVsAll(case["X"], case["y"], case["num_labels"], case["lambda_"])
        assert_allclose(got, case["all_theta"], atol=case["atol"])

    @pytest.mark.filterwarnings("ignore:fmincg could not take a step")  # some cases are hopeless
    @pytest.mark.parametrize("case", RECORDED["fmincg"], ids=lambda case: case["objective"])
    def test_fmincg(self, f, case):
        x, fX, i, evaluations = f.run(case["objective"], case["x0"], case["MaxIter"])
        assert (i, evaluations) == (case["i"], case["evaluations"])
        assert_allclose(x, case["x"], rtol=1e-8, atol=1e-8)
        assert_allclose(fX, case["fX"], rtol=1e-8)

    def test_training(self, f, digits):
        case, (X, y) = RECORDED["training"], digits
        params, fX = f.training(case["seed"], X, y)
        assert_allclose(fX[:10], case["fX"][:10], rtol=0, atol=1e-10)
        assert_allclose(fX, case["fX"], rtol=0, atol=1e-5)
        assert np.mean(f.predict(*ex4py.reroll(params, [400, 25, 10]), X) == y) == case["accuracy"]

    def test_course_weights(self, f, digits, course_weights):
        case, (X, y) = RECORDED["digits"], digits
        thetas = ex4py.Network.load(course_weights).thetas
        for lambda_, cost in case["cost_with_course_weights"].items():
            exact(
                f.nnCostFunction(ex4py.unroll(*thetas), 400, 25, 10, X, y, float(lambda_))[0], cost
            )
        assert np.mean(f.predict(*thetas, X) == y) == case["accuracy_with_course_weights"]


class TestPython(Cases):
    @pytest.fixture
    def f(self):
        return Python()


class TestOctave(Cases):
    @pytest.fixture
    def f(self, live):
        return Octave(live)


def test_digits(digits):
    case, (X, y) = RECORDED["digits"], digits
    assert list(X.shape) == case["shape"]
    exact(
        [X.min(), X.max(), X.sum(), (X**2).sum()],
        [case[k] for k in ("min", "max", "sum", "sum_of_squares")],
    )
    exact(X[0, 67:79], case["row_0_columns_67_to_78"])
    assert_array_equal(y, np.repeat([10, *range(1, 10)], 500))


def test_unshrunk_digits():
    X, _ = ex4py.load_digits(size=28)
    assert (X.shape, X.min(), X.max()) == ((5000, 784), 0, 1)
    ones = X[500:1000].mean(axis=0).reshape(28, 28, order="F")
    assert ones[:, 14].sum() > 2 * ones[14].sum()  # upright, so unrolled by columns
