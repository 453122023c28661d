"""Run two solutions on the same inputs, and say where they part and why."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from ex4py.checker import location
from ex4py.checker.matching import close
from ex4py.checker.probes import probes
from ex4py.checker.process import check_path
from ex4py.checker.recipe import COST, COST_PENALTY, GRADIENT, GRADIENT_PENALTY, TERMS
from ex4py.checker.report import Report
from ex4py.checker.workspaces import Row, difference
from ex4py.octave import program

# In the order in which each builds on those before.
STEPS = {
    "sigmoid": "sigmoid",
    COST: "nnCostFunction: cost",
    COST_PENALTY: "nnCostFunction: cost's penalty",
    "sigmoidGradient": "sigmoidGradient",
    GRADIENT: "nnCostFunction: gradient",
    GRADIENT_PENALTY: "nnCostFunction: gradient's penalty",
    "debugInitializeWeights": "debugInitializeWeights",
    "predict": "predict",
}


def compare_code(
    a: Path, b: Path, cost: str | None, gradient: str | None, timeout: float
) -> tuple[list[Row], list[str]]:
    """A row for each step, and remarks. `cost` and `gradient` name A's functions."""

    def both(fixed: list[str]) -> list[tuple[Report, dict[str, Any]]]:
        with ThreadPoolExecutor() as pool:
            jobs = [
                pool.submit(check_path, path, *names, False, timeout, fixed)
                for path, names in ((a, (cost, gradient)), (b, (None, None)))
            ]
        for path, job in zip((a, b), jobs, strict=True):
            if (report := job.result()[0]).verdict == "error":
                where = "" if path == program.REFERENCE else f"{path} cannot be run. "
                raise ValueError(where + " ".join(f.message for f in report.findings))
        return [job.result() for job in jobs]

    (report_a, A), (report_b, B) = both([])
    if A["fixed"] != B["fixed"]:  # one of them works only at the course's sizes
        (report_a, A), (report_b, B) = both(A["fixed"] + B["fixed"])
    rows = list(_rows(A, B))
    weights = [
        next(p.status for p in r.parts if p.name == "randInitializeWeights")
        for r in (report_a, report_b)
    ]
    if {"not found", "not checked"}.isdisjoint(weights):
        detail = "random, so judged by shape and range: A is {}, B is {}".format(*weights)
        rows.append(("randInitializeWeights", weights[0] == weights[1], detail))
    if all(agree is None for _, agree, _ in rows):
        raise ValueError("A and B have no function in common. Try `ex4py check` on each.")

    first = next((name for name, agree, _ in rows if agree is False), None)
    remarks = [
        f"They first differ in {first}."
        if first
        else "Wherever both have a result, they give the same numbers."
    ]
    for side, report, other in (("A", report_a, report_b), ("B", report_b, report_a)):
        remarks += [f"{side}: {f.what} [{f.id}] {f.hint}" for f in report.findings]
        remarks += [
            f"{side} was called in its own convention. {change}"
            for change in report.changes
            if change not in other.changes
        ]
    return rows, remarks


def _rows(A: dict[str, Any], B: dict[str, Any]) -> Iterator[Row]:
    probe = probes(frozenset(A["fixed"]))[0]
    for key, name in STEPS.items():
        have = [side for side, sample in (("A", A), ("B", B)) if key in sample["values"]]
        if len(have) == 1:
            yield name, None, f"only in {have[0]}"
        elif have:
            a, b = np.array(A["values"][key]), np.array(B["values"][key])
            if a.shape == b.shape and close(a, b, 1e-6):
                yield name, True, ""
            elif key in TERMS:
                entry, in_a, in_b = location.worst_entry(key, probe, a, b)
                yield name, False, f"{entry} is {in_a:.6g} in A and {in_b:.6g} in B"
            else:
                yield name, False, difference(a, b)
