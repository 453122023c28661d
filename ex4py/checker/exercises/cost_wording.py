"""Say in words how a cost or a gradient is off."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ex4py.checker.calling.attempts import Attempt, attempt
from ex4py.checker.calling.matching import expected, fit_factor
from ex4py.checker.exercises import probes
from ex4py.checker.exercises.mistakes import COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY
from ex4py.checker.task import TOLERANCE, Probe, Term, close
from ex4py.core import parameters

SUBJECTS = {
    COST: "The cost's data term (J at λ = 0)",
    COST_PENALTY: "The cost's penalty (what λ adds to J)",
    GRADIENT: "The gradient's data term (at λ = 0)",
    GRADIENT_PENALTY: "The gradient's penalty (what λ adds to it)",
}


def describe(tried: Attempt, term: Term) -> tuple[str, str]:
    """What is off, unless something else accounts for it, and the worst entry as evidence."""
    results, octave = tried.results(term.name), tried.way.binding.program.octave
    k = next((k for k in range(len(results)) if not tried.agrees(term, k)), 0)
    probe = tried.probes[k]
    name, yours, right = worst_entry(term, probe, results[k], expected(term, probe), octave)
    evidence = f"{probes.describe(probe)}, {name} is {yours:.6g} and should be {right:.6g}."
    if tried.matches[term.name] or not _are_finite(tried.results(term.base)):
        return "", evidence
    if not _are_finite(results):
        return (
            f"{SUBJECTS[term.name]} is NaN or infinite. Look for a log of zero or less.",
            evidence,
        )
    return f"{SUBJECTS[term.name]} is wrong{_where_and_how(tried, term, k)}.", evidence


def _are_finite(results: list[np.ndarray]) -> bool:
    return all(np.isfinite(result).all() for result in results)


def _where_and_how(tried: Attempt, term: Term, k: int) -> str:
    """Which blocks of the weights are off on probe k, and whether just by a factor."""
    results, rights = tried.results(term.name), [expected(term, probe) for probe in tried.probes]
    blocks, wrong = [dict(_blocks(probe)) for probe in tried.probes], []
    if term.name == COST_PENALTY:
        wrong = [name for name, at in blocks[k].items() if not _is_penalised(tried, k, at)]
    elif term.name != COST:
        got, right, noise = results[k], rights[k], TOLERANCE * abs(rights[k]).max()
        wrong = [name for name, at in blocks[k].items() if not close(got[at], right[at], noise)]
        chosen = [np.concatenate([block[name] for name in wrong or block]) for block in blocks]
        results = [result[at] for result, at in zip(results, chosen, strict=True)]
        rights = [right[at] for right, at in zip(rights, chosen, strict=True)]
    elsewhere = ", and right elsewhere" if len(wrong) < len(blocks[k]) else ""
    where = f" in {_listed(wrong)}{elsewhere}" if wrong else ""
    if not any(result.any() for result in results):
        return f"{where}: it is zero"
    factor = fit_factor(tried.probes, results, rights)
    return f"{where}: it is {factor} times the right value" if factor else where


@np.errstate(all="ignore")
def worst_entry(
    term: Term, probe: Probe, got: np.ndarray, right: np.ndarray, octave: bool
) -> tuple[str, float, float]:
    """Name the entry that is furthest off, in the learner's own indexing, with both values."""
    k, name = int(np.argmax(np.nan_to_num(abs(got - right), nan=np.inf))), "J"
    for layer, places in enumerate(_places(probe), 1) if len(got) > 1 else ():
        for at in np.argwhere(places == k):
            matrix, at = (f"Theta{layer}_grad", at) if len(probe.thetas) > 1 else ("grad", at[1:])
            name = matrix + ("({})" if octave else "[{}]").format(", ".join(map(str, at + octave)))
    name = f"what λ = {probe.lambda_:g} adds to {name}" if term.base else f"{name} at λ = 0"
    return name, got[k], right[k]


def _places(probe: Probe) -> list[np.ndarray]:
    """Where each Theta's entries are in the unrolled vector."""
    sizes = parameters.layer_sizes(probe.thetas)
    return parameters.split(np.arange(parameters.count(sizes)), sizes)


def _blocks(probe: Probe) -> Iterator[tuple[str, np.ndarray]]:
    for layer, places in enumerate(_places(probe), 1):
        theta = f"Theta{layer}" if len(probe.thetas) > 1 else "theta"
        yield f"{theta}'s bias column", places[:, 0]
        yield f"{theta}'s non-bias columns", places[:, 1:].ravel()


def _is_penalised(tried: Attempt, k: int, block: np.ndarray) -> bool:
    """Rightly, that is. The cost is one number, so try the block with all other weights at zero."""
    probe = tried.probes[k]
    pairs = zip(probe.thetas, _places(probe), strict=True)
    alone = replace(probe, thetas=[theta * np.isin(at, block) for theta, at in pairs])
    return attempt(tried.way, [alone]).is_right(COST_PENALTY)


def _listed(blocks: list[str]) -> str:
    text = " and ".join(blocks)
    for theta in ("Theta1", "Theta2", "theta"):
        both = f"{theta}'s bias column and {theta}'s non-bias columns"
        text = text.replace(both, f"all of {theta}")
    return text
