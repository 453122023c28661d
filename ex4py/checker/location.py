"""Say where a learner's numbers part from the right ones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ex4py.checker.diagnosis import Diagnosis
from ex4py.checker.matching import TOLERANCE, close, fit_factor
from ex4py.checker.probes import Probe
from ex4py.checker.recipe import COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY, RIGHT
from ex4py.core import parameters

SUBJECTS = {
    COST: "The cost's data term (J at λ = 0)",
    COST_PENALTY: "The cost's penalty (what λ adds to J)",
    GRADIENT: "The gradient's data term (at λ = 0)",
    GRADIENT_PENALTY: "The gradient's penalty (what λ adds to it)",
}


def worst_entry(
    term: str, probe: Probe, got: np.ndarray, expected: np.ndarray, octave: bool = False
) -> tuple[str, float, float]:
    """Name the entry that is furthest off, in the learner's own indexing, with both values."""
    with np.errstate(all="ignore"):
        k = int(np.argmax(np.nan_to_num(abs(got - expected), nan=np.inf)))
    name = "J"
    if len(got) > 1:
        for layer, places in enumerate(parameters.split(np.arange(len(got)), probe.sizes), 1):
            for i, j in np.argwhere(places == k):
                name = f"Theta{layer}_grad" + (f"({i + 1}, {j + 1})" if octave else f"[{i}, {j}]")
    if term in (COST, GRADIENT):
        return f"{name} at λ = 0", got[k], expected[k]
    return f"what λ = {probe.lambda_:g} adds to {name}", got[k], expected[k]


def evidence(diagnosis: Diagnosis, term: str) -> str:
    probe, octave = diagnosis.probes[0], diagnosis.functions[0].function.octave
    got, right = diagnosis.results(term)[0], RIGHT.term(term, probe)
    name, yours, expected = worst_entry(term, probe, got, right, octave)
    network = "-".join(map(str, probe.sizes))
    return (
        f"On a {network} network with {probe.m} examples, {name} is {yours:.6g} "
        f"and should be {expected:.6g}."
    )


def locate(diagnosis: Diagnosis, term: str) -> str:
    """Which blocks of the weights are affected, and whether just a factor is wrong."""
    probes, results = diagnosis.probes, diagnosis.results(term)
    expected = [RIGHT.term(term, probe) for probe in probes]
    if not all(np.isfinite(result).all() for result in results):
        return f"{SUBJECTS[term]} is NaN or infinite. Look for a log of zero or less."
    blocks = [dict(_blocks(probe)) for probe in probes]
    wrong = []
    if term == COST_PENALTY:
        wrong = _wrongly_penalised(diagnosis, blocks[0])
    elif term != COST:
        noise = TOLERANCE * abs(expected[0]).max()
        wrong = [
            n for n, at in blocks[0].items() if not close(results[0][at], expected[0][at], noise)
        ]
        chosen = [np.concatenate([block[name] for name in wrong or block]) for block in blocks]
        results = [result[at] for result, at in zip(results, chosen, strict=True)]
        expected = [right[at] for right, at in zip(expected, chosen, strict=True)]

    sentence = f"{SUBJECTS[term]} is wrong"
    if wrong:
        sentence += f" in {_listed(wrong)}" + ("" if len(wrong) == 4 else ", and right elsewhere")
    if not any(result.any() for result in results):
        return f"{sentence}: it is zero."
    factor = fit_factor(probes, results, expected)
    return f"{sentence}: it is {factor} times the right value." if factor else f"{sentence}."


def _blocks(probe: Probe) -> Iterator[tuple[str, np.ndarray]]:
    """Each Theta's bias column and other columns, as places in the unrolled vector."""
    places = parameters.split(np.arange(parameters.count(probe.sizes)), probe.sizes)
    for layer, matrix in enumerate(places, 1):
        yield f"Theta{layer}'s bias column", matrix[:, 0]
        yield f"Theta{layer}'s non-bias columns", matrix[:, 1:].ravel()


def _wrongly_penalised(diagnosis: Diagnosis, blocks: dict[str, np.ndarray]) -> list[str]:
    """The cost is one number, so try each block with all the other weights at zero."""
    probe, alone = diagnosis.probes[0], []
    for places in blocks.values():
        params = np.zeros(parameters.count(probe.sizes))
        params[places] = parameters.flatten(probe.thetas)[places]
        alone.append(replace(probe, thetas=parameters.split(params, probe.sizes)))
    return [
        name
        for name, trial, reading in zip(blocks, alone, diagnosis.read(*alone), strict=True)
        if COST_PENALTY in reading.terms
        and not close(reading.terms[COST_PENALTY], RIGHT.term(COST_PENALTY, trial), TOLERANCE)
    ]


def _listed(blocks: list[str]) -> str:
    text = " and ".join(blocks)
    for theta in ("Theta1", "Theta2"):
        text = text.replace(
            f"{theta}'s bias column and {theta}'s non-bias columns", f"all of {theta}"
        )
    return text
