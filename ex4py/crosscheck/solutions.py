"""Run two solutions of one exercise on the checker's tests, and say where they part and why."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ex4py.checker.calling.attempts import attempt
from ex4py.checker.calling.selection import choose
from ex4py.checker.checking import add_lines, graded_files
from ex4py.checker.exercises import EXERCISES
from ex4py.checker.exercises.cost_wording import worst_entry
from ex4py.checker.grading import Grading
from ex4py.checker.isolation import Unfinished, isolated
from ex4py.checker.loading.program import Unusable
from ex4py.checker.options import Options
from ex4py.checker.report import Report
from ex4py.checker.task import Fixed, Task, Term, close
from ex4py.crosscheck.comparison import Comparison, Parting, Row
from ex4py.crosscheck.differences import difference


class Sample(NamedTuple):
    """One solution's answers on a probe, by term, in Octave's conventions. None is a crash."""

    report: Report
    fixed: Fixed
    answers: dict[str, np.ndarray | None]


def job(
    path: Path, options: Options, fixed: Fixed, publish: Callable[[Sample | str], None]
) -> None:
    """`fixed` has the sizes that the other side needs. Those that this side needs are added."""

    def sample(grading: Grading) -> None:
        attempts = dict(grading.attempts)
        for task in grading.exercise.compared:
            attempts |= choose(task, grading.program, {}, [])
        sizes = fixed.union(*(tried.way.fixed for tried in attempts.values()))
        answers: dict[str, np.ndarray | None] = {}
        for name, tried in attempts.items():
            way = tried.way._replace(fixed=sizes)
            if grading.statuses.get(name) == "error":
                answers[name] = None
            elif name in tried.matches:
                answers[name] = next(iter(attempt(way, way.probes[:1]).results(name)), None)
        publish(Sample(grading.report, sizes, answers))
        add_lines(grading, options)
        publish(Sample(grading.report, sizes, answers))

    try:
        with graded_files(path, options) as grading:
            sample(grading)
    except (Unusable, OSError) as error:
        publish(str(error))


def compare_solutions(a: Path, b: Path, options: Options) -> Comparison:
    """`options.cost` and `options.gradient` name A's functions."""

    def sample(path: Path, own: Options, fixed: Fixed) -> Sample:
        try:
            found = isolated(
                f"{__name__}:job",
                path.resolve(),
                replace(own, strict=False),
                fixed,
                timeout=own.timeout,
            )
        except Unfinished as error:
            found = " ".join(error.args[1:])
        if isinstance(found, str):
            raise ValueError(f"{path} cannot be run. {found}")
        return found

    def both(fixed: Fixed, exercise: int | None) -> list[Sample]:
        own = replace(options, exercise=exercise)
        unnamed = replace(own, cost=None, gradient=None)
        with ThreadPoolExecutor() as pool:
            return list(pool.map(sample, (a, b), (own, unnamed), (fixed, fixed)))

    A, B = both(frozenset(), options.exercise)
    if (A.fixed, A.report.exercise) != (B.fixed, B.report.exercise):
        A, B = both(A.fixed | B.fixed, A.report.exercise)
    exercise = EXERCISES[A.report.exercise or 4]
    tasks = sorted([*exercise.tasks, *exercise.compared], key=lambda task: task.name != "sigmoid")
    rows = [
        row
        for task in tasks
        for term in task.terms
        for row in _row(task, term, A, B, options.strict)
    ]
    comparison = Comparison(list(rows))
    if comparison.is_empty and "error" not in (A.report.verdict, B.report.verdict):
        raise ValueError(
            "A and B have no function of exercise 3 or 4 in common. For any other code, name the "
            "Octave script that calls it with --script, or its arguments with --data."
        )
    _explain(comparison, "A", A.report, B.report)
    _explain(comparison, "B", B.report, A.report)
    if first := next((row for row in rows if row.status in ("differ", "crashes")), None):
        summary = f"They first differ in {first.name}."
    else:
        summary = "Wherever both have a result, they give the same numbers."
    comparison.remarks.insert(0, summary)
    return comparison


def _explain(comparison: Comparison, side: str, report: Report, other: Report) -> None:
    """Add what the checker found on one side, and the conventions that the other does not share."""
    for finding in report.findings:
        places = [(side, place) for place in finding.places]
        what = f"{side}: {finding.what} [{finding.id}]"
        comparison.partings.append(Parting(what, places, finding.hint))
    if report.verdict == "error" and comparison.agree:
        comparison.rows.append(Row(side, "crashes"))
    for change in report.changes:
        if change not in other.changes:
            comparison.remarks.append(f"{side} was called in its own convention. {change}")


def _counts_from_0(sample: Sample, task: Task) -> bool:
    convention = sample.report.conventions.get("labels" if len(task.terms) > 1 else task.name, "")
    return convention.startswith("0-based") and " or " not in convention


def _row(task: Task, term: Term, A: Sample, B: Sample, strict: bool) -> Iterator[Row]:
    name = f"{task.name}: {term.name}" if len(task.terms) > 1 else task.name
    have = [side for side, sample in (("A", A), ("B", B)) if term.name in sample.answers]
    a, b = A.answers.get(term.name), B.answers.get(term.name)
    if failing := [side for side, value in (("A", a), ("B", b)) if side in have and value is None]:
        yield Row(name, "crashes", f"in {' and '.join(failing)}")
    elif a is None or b is None:
        yield from (Row(name, "-", f"only in {side}") for side in have)
    elif "rand" in task.telltale:
        verdicts = ["right" if term.agrees(value, value, 0) else "wrong" for value in (a, b)]
        detail = "random, so judged by range: A is {}, B is {}".format(*verdicts)
        yield Row(name, "agree" if verdicts[0] == verdicts[1] else "differ", detail)
    elif close(a, b, 1e-6) or (task.name == "oneVsAll" and term.agrees(a, b, 0)):
        if term.base or _counts_from_0(A, task) == _counts_from_0(B, task):
            yield Row(name, "agree")
        else:
            side = "A" if _counts_from_0(A, task) else "B"
            detail = f"labels off by one: {side} counts from 0"
            yield Row(name, "differ" if strict else "agree", detail)
    elif len(task.terms) > 1:
        entry, in_a, in_b = worst_entry(term, task.probes(A.fixed)[0], a, b, octave=False)
        yield Row(name, "differ", f"{entry} is {in_a:.6g} in A and {in_b:.6g} in B")
    else:
        yield Row(name, "differ", difference(a, b))
