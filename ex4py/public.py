"""All that `import ex4py` offers."""

from ex4py.checker import check
from ex4py.core.parameters import octave_rng
from ex4py.course.cost import nnCostFunction, predict, sigmoid, sigmoidGradient
from ex4py.course.display import displayData
from ex4py.course.gradient_check import checkNNGradients, computeNumericalGradient
from ex4py.course.one_vs_all import lrCostFunction, oneVsAll, predictOneVsAll
from ex4py.course.optimize import fmincg, optimset
from ex4py.course.weights import debugInitializeWeights, randInitializeWeights, reroll, unroll
from ex4py.crosscheck import compare, from_octave
from ex4py.files import load, save
from ex4py.images.digits import load_digits
from ex4py.model.network import Network
from ex4py.model.training import train
from ex4py.optimize.conjugate_gradient import minimize_fmincg

__all__ = [
    "Network",
    "check",
    "checkNNGradients",
    "compare",
    "computeNumericalGradient",
    "debugInitializeWeights",
    "displayData",
    "fmincg",
    "from_octave",
    "load",
    "load_digits",
    "lrCostFunction",
    "minimize_fmincg",
    "nnCostFunction",
    "octave_rng",
    "oneVsAll",
    "optimset",
    "predict",
    "predictOneVsAll",
    "randInitializeWeights",
    "reroll",
    "save",
    "sigmoid",
    "sigmoidGradient",
    "train",
    "unroll",
]
