"""The right cost, gradient and steps, all from core/backprop.py, with a place for each slip.

A slip replaces one value on the way: it gets the right value and the probe's `Steps` so far.
Each column is an example.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from ex4py.checker.exercises.probes import one_hot
from ex4py.checker.task import Probe, Slips, Step
from ex4py.core import arguments, objective, parameters
from ex4py.core.backprop import (
    Layers,
    Steps,
    accumulate,
    backpropagate,
    cross_entropy,
    regularise,
    sigmoid_slope,
)


def _slip(slips: Slips, name: str, value: Any, *context: object) -> Any:
    change = dict(slips).get(name)
    return change(value, *context) if change else value


def data_terms(probe: Probe, slips: Slips) -> tuple[np.ndarray, np.ndarray]:
    """J as (1,), and the unrolled gradient, at λ = 0."""
    Theta = _slip(slips, "Theta", objective.by_layer(_slip(slips, "read", probe.thetas)))
    Y, m = _slip(slips, "Y", one_hot(probe), probe.y), len(probe.X)

    def loss(z: np.ndarray, h: np.ndarray, Y: np.ndarray) -> tuple[float, np.ndarray]:
        cost, delta = cross_entropy(z, h, Y)
        return _slip(slips, "cost", cost, h, Y), _slip(
            slips, "shares", _slip(slips, "δ3", delta, h)
        )

    steps = backpropagate(Theta, probe.X, Y, loss)
    if "δ2" in dict(slips) or "Θ2 back" in dict(slips) or "g′" in dict(slips):
        back = _slip(slips, "Θ2 back", Theta[2])[:, 1:].T @ steps.delta[3]
        delta = back * _slip(slips, "g′", sigmoid_slope(steps.a[2]), steps.a[2])
        steps.Delta[1] = accumulate(_slip(slips, "δ2", delta, Theta[2], steps.delta[3]), steps.a[1])
    J, D = regularise(Theta, steps.cost, _slip(slips, "Δ", steps.Delta), m, 0)
    J, D = _slip(slips, "sign", _slip(slips, "J", J, m)), _slip(slips, "D", D, m)
    return np.array([J]), _unrolled(D, slips)


def penalty_terms(probe: Probe, slips: Slips) -> tuple[np.ndarray, np.ndarray]:
    """What λ adds to each."""
    thetas = _slip(slips, "read", probe.thetas)
    if "penalised" in dict(slips):  # a dummy bias column keeps these whole
        thetas = [np.insert(theta, 0, 0, axis=1) for theta in _slip(slips, "penalised", thetas)]
    J, D = objective.penalty(thetas, len(probe.X), _slip(slips, "λ", probe.lambda_, len(probe.X)))
    D = {l: matrix[:, -probe.thetas[l - 1].shape[1] :] for l, matrix in D.items()}
    return np.array([J]), _unrolled(D, slips)


def _unrolled(D: Layers, slips: Slips) -> np.ndarray:
    return parameters.flatten(_slip(slips, "written", list(D.values())))


@cache
@np.errstate(all="ignore")
def steps(probe: Probe) -> list[Step]:
    """Every value that we can recognise. Those that share a name are forms of one step."""
    Theta, Y = objective.by_layer(probe.thetas), one_hot(probe)
    done = backpropagate(Theta, probe.X, Y, cross_entropy)
    return [*_forward(Theta, done, Y), *_costs(probe, done, Y), *_backward(probe, Theta, done)]


def _each(
    name: str, value: np.ndarray, bias: float | None = None, minor: bool = False
) -> Iterator[Step]:
    """A value with a column for each example, without and with an entry for the bias unit."""
    for form in [value] if bias is None else [value, np.insert(value, 0, bias, axis=0)]:
        yield Step(name, form.T, form.T, minor)


def _weights(name: str, matrices: Layers, minor: bool = False) -> Iterator[Step]:
    for l, matrix in matrices.items():
        yield Step(name.format(l), matrix, None, minor)
        yield Step(name.format(l) + " without bias", matrix[:, 1:], None, True)
        yield Step(name.format(l) + "'s bias", matrix[:, :1], None, True)
    for order in "FC" if len(matrices) > 1 else "":
        unrolled = parameters.flatten(matrices.values(), arguments.order(order))
        yield Step(f"{name.format('').strip()} unrolled ({order})", unrolled, None, True)


def _forward(Theta: Layers, done: Steps, Y: np.ndarray) -> Iterator[Step]:
    L = len(done.a)
    yield from _weights("Θ{}", Theta)
    yield from _each("Y", Y)
    yield from _each("a1", done.a[1], 1)
    for l in done.z:
        yield from _each(f"z{l}" if L > 2 else "z", done.z[l], np.nan if l < L else None)
        yield from _each(f"a{l}" if l < L else "h", done.a[l], 1 if l < L else None)


def _costs(probe: Probe, done: Steps, Y: np.ndarray) -> Iterator[Step]:
    h, m = done.a[len(done.a)], len(probe.X)
    data, penalty = done.cost / m, objective.penalty(probe.thetas, m, probe.lambda_)[0]
    yield Step("J without its penalty", np.array(data))
    yield Step("the penalty", np.array(penalty))
    yield Step("J", np.array(data + penalty))
    yield Step("m × J", np.array(m * (data + penalty)), None, True)
    # The pieces of the lectures' formula, as learners write it.
    one, zero = Y * np.log(h), (1 - Y) * np.log(1 - h)
    for name, piece in {
        "log h": np.log(h),
        "log(1 - h)": np.log(1 - h),
        "1 - h": 1 - h,
        "1 - Y": 1 - Y,
    }.items():
        yield from _each(name, piece, minor=True)
    for name, piece in {
        "the costs": one + zero,
        "Y log h": one,
        "(1 - Y) log(1 - h)": zero,
    }.items():
        for sign, factor in {"-": -1, "": 1, "-mean ": -1 / m, "mean ": 1 / m}.items():
            yield from _each(sign + name, factor * piece, minor=True)
            yield from _each(
                f"{sign}{name} by example", factor * piece.sum(axis=0, keepdims=True), minor=True
            )
            yield Step(f"{sign}{name} by class", factor * piece.sum(axis=1), None, True)
            yield Step(f"{sign}Σ {name}", factor * piece.sum(), None, True)
    squares = {f"Θ{l}²": theta[:, 1:] ** 2 for l, theta in enumerate(probe.thetas, 1)}
    yield from (Step(name, value, None, True) for name, value in squares.items())
    sums = {name: value.sum() for name, value in squares.items()}
    for name, total in (sums | {"Θ²": sum(sums.values())}).items():
        for prefix, factor in {
            "": 1,
            "λ/2m": probe.lambda_ / 2 / m,
            "λ/2": probe.lambda_ / 2,
            "λ": probe.lambda_,
        }.items():
            yield Step(f"{prefix} Σ {name}".strip(), np.array(factor * total), None, True)
    for name, value in {
        "λ/2m": probe.lambda_ / 2 / m,
        "λ/m": probe.lambda_ / m,
        "1/m": 1 / m,
        "-1/m": -1 / m,
    }.items():
        yield Step(name, np.array(value), None, True)


def _backward(probe: Probe, Theta: Layers, done: Steps) -> Iterator[Step]:
    m = len(probe.X)
    for l, delta in done.delta.items():
        is_hidden = l + 1 in done.delta
        yield from _each(
            f"δ{l}" if len(done.a) > 2 else "h - y", delta, np.nan if is_hidden else None
        )
        yield from _each(f"δ{l}/m", delta / m, np.nan if is_hidden else None, True)
        if is_hidden:
            yield from _each(f"g′(z{l})", sigmoid_slope(done.a[l]), np.nan, True)
            yield from _each(f"Θᵀδ{l + 1}", Theta[l][:, 1:].T @ done.delta[l + 1], np.nan, True)
    for l, Delta in done.Delta.items() if m < 100 else ():
        shares = np.einsum("im,jm->mij", done.delta[l + 1], np.insert(done.a[l], 0, 1, axis=0))
        yield Step(f"Δ{l}", Delta)
        yield Step(f"one example's Δ{l}", None, shares, True)
    decay = objective.penalty(probe.thetas, m, probe.lambda_)[1]
    D = regularise(Theta, 0, done.Delta, m, probe.lambda_)[1]
    yield from _weights("Δ{}", done.Delta, True)
    yield from _weights("Δ{}/m", {l: Delta / m for l, Delta in done.Delta.items()})
    yield from _weights("λ/m Θ{}", decay)
    whole = {l: probe.lambda_ / m * theta for l, theta in Theta.items()}
    yield from (Step(f"λ/m Θ{l}, bias and all", value, None, True) for l, value in whole.items())
    yield from _weights("λ Θ{}", {l: m * value for l, value in decay.items()}, True)
    yield from _weights("Θ{} with a zero bias", objective.penalty(probe.thetas, 1, 1)[1], True)
    yield from _weights("m × gradient {}", {l: m * value for l, value in D.items()}, True)
    yield from _weights("gradient {}", D)
