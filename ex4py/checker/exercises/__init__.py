"""Exercises 3 and 4, as data: their parts, probes, conventions, steps and mistakes."""

from ex4py.checker.exercises.costs import LR_COST, NN_COST
from ex4py.checker.exercises.mistakes import COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY
from ex4py.checker.exercises.predictors import PREDICT, PREDICT_ONE_VS_ALL, mixed_counting
from ex4py.checker.exercises.small_functions import (
    DEBUG_WEIGHTS,
    RANDOM_WEIGHTS,
    SIGMOID,
    SIGMOID_GRADIENT,
)
from ex4py.checker.exercises.trainer import ONE_VS_ALL
from ex4py.checker.task import NEVER, Exercise

EX4 = Exercise(
    4,
    tasks=[NN_COST, SIGMOID, SIGMOID_GRADIENT, RANDOM_WEIGHTS, PREDICT],
    parts={
        "Cost": (30, [COST]),
        "Regularised cost": (15, [COST_PENALTY]),
        "Sigmoid gradient": (5, ["sigmoidGradient"]),
        "Backpropagation": (40, [GRADIENT]),
        "Regularised gradient": (10, [GRADIENT_PENALTY]),
        **{name: (0, [name]) for name in ("sigmoid", "randInitializeWeights", "predict")},
    },
    signs=[
        r"nncost.*|.*back(ward)?prop.*",
        rf"{SIGMOID_GRADIENT.aliases[0]}|{RANDOM_WEIGHTS.aliases[0]}",
    ],
    text_sign=r"(?is)hidden.*\blog\(",
    required=True,
    notes=mixed_counting,
    compared=[DEBUG_WEIGHTS],
)
EX3 = Exercise(
    3,
    tasks=[LR_COST, SIGMOID, ONE_VS_ALL, PREDICT_ONE_VS_ALL, PREDICT],
    parts={
        "lrCostFunction": (30, [COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY]),
        "oneVsAll": (20, ["oneVsAll"]),
        "predictOneVsAll": (20, ["predictOneVsAll"]),
        "predict": (30, ["predict"]),
        "sigmoid": (0, ["sigmoid"]),
    },
    signs=[NEVER, r"lrcost.*|.*(one|1)(vs?|versus)(all|rest).*"],
)
EXERCISES = {4: EX4, 3: EX3}  # the first wins a tie
