"""Replay the real calls of some Octave functions on their Python translations."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ex4py.checker.loading import finder
from ex4py.checker.loading.octave_program import OctaveProgram
from ex4py.checker.loading.program import Function, Outcome, Program, Unusable
from ex4py.checker.loading.python_program import PythonProgram
from ex4py.checker.task import plain
from ex4py.crosscheck import passing, real_calls
from ex4py.crosscheck.comparison import Comparison, Parting, Row
from ex4py.crosscheck.differences import difference
from ex4py.crosscheck.functions import Result, agree, crash, results
from ex4py.crosscheck.variables import Side, first_difference

FROM_0 = "its indices count from 0"
CUT_SHORT = Row("the rest", "crashes", "the code hung, or ended its process")
RANDOM = {"rand", "randn", "randi", "randperm"}
INDEXING = {"max", "min", "find", "sort"}
OPTIMISERS = {"fmincg", "fminunc"}


class Request(NamedTuple):
    python: Path
    octave: Path
    script: Path | None
    data: Path | None
    strict: bool
    timeout: float


def job(request: Request, publish: Callable[[Comparison | str], None]) -> None:
    """Publish the comparison as it grows, or else why there is none."""
    folder = request.octave if request.octave.is_dir() else request.octave.parent
    try:
        with closing(OctaveProgram(folder.glob("*.m"), folder, request.timeout)) as octave:
            calls, remarks = _real_calls(request, octave, folder)
            python = _open_python(request, calls, folder.name)
            comparison = Comparison([], remarks)
            for name, arguments in calls.items():
                row, partings = _compare(octave, python, name, arguments, request.strict)
                comparison.rows.append(row)
                comparison.partings += partings
                publish(replace(comparison, rows=[*comparison.rows, CUT_SHORT]))
            if comparison.is_empty:
                comparison.remarks.append(
                    "Nothing was compared. Give each Python function the name of its original."
                )
            publish(comparison)
    except (Unusable, OSError, ValueError) as error:
        publish(str(error))


def _real_calls(
    request: Request, octave: OctaveProgram, folder: Path
) -> tuple[real_calls.Calls, list[str]]:
    if request.script:
        calls, remarks = real_calls.from_script(octave, folder, request.script, request.timeout)
    else:
        calls, remarks = real_calls.from_workspace(octave, request.data or Path())
    if not calls:
        raise Unusable(" ".join(["None of the Octave functions got its arguments.", *remarks]))
    return calls, remarks


def _open_python(request: Request, names: Iterable[str], exercise: str) -> Program:
    """The Python that has most of the names. A tie goes to a folder named like the exercise."""
    wanted = set(map(plain, names))

    def fit(bundle: finder.Bundle) -> tuple[int, bool]:
        return len(wanted & set(map(plain, bundle.names))), bundle.files[0].parent.name == exercise

    bundles = [b for b in finder.bundles(request.python) if b.files[0].suffix.lower() != ".m"]
    if not bundles:
        raise Unusable(f"{request.python.name} holds no Python code.")
    python = max(bundles, key=fit).open(request.timeout)
    if isinstance(python, PythonProgram):
        python.typed = "\n" * 1000  # Enter, at every pause
    return python


def _compare(
    octave: OctaveProgram, python: Program, name: str, calls: list[list[Any]], strict: bool
) -> tuple[Row, list[Parting]]:
    original = octave.function(name)
    draws = re.match("plot|display", name) and original.words & {"imagesc", "plot"}
    if draws or not octave.files[name][1].outputs:
        return Row(name, "not compared", "it only draws or prints"), []
    translation = _namesake(python, name)
    if translation is None and python.syntax_errors:  # so it may be there, and unreadable
        error = python.syntax_errors[0]
        if any(plain(name) in plain(source.text) for source in python.sources.values()):
            side = Side("Python", python, original, ())
            return Row(name, "crashes", "in Python"), [crash(side, error)]
    if translation is None:
        return Row(name, "not translated"), []
    if original.words & RANDOM:
        return Row(name, "random", "it draws random numbers"), []
    if any(argument is None for call in calls for argument in call):
        return Row(name, "not compared", "it takes a function handle"), []

    originals = [Side("Octave", octave, original, call) for call in calls]
    outcomes = [side.run() for side in originals]
    for side, outcome in zip(originals, outcomes, strict=True):
        if outcome.crash:
            return Row(name, "crashes", "in Octave"), [crash(side, outcome.crash)]
    replay = Replay(
        Side("Python", python, translation, ()),
        originals,
        outcomes,
        optimises=bool((original.words & OPTIMISERS) - translation.words),
    )
    return replay.verdict(strict)


def _namesake(python: Program, name: str) -> Function | None:
    """The function of that name, or else of one that differs only in case and underscores."""
    alike = [found for found in python.definitions if plain(found.name) == plain(name)]
    alike.sort(key=lambda found: found.name != name)
    return next(filter(None, (found.load() for found in alike)), None)


class Trial(NamedTuple):
    """How far the calls got with one way of passing the arguments, and the last that was made."""

    agreed: int
    side: Side
    outcome: Outcome
    notes: Sequence[str] = ()  # what had to be allowed for
    fault: str = ""
    right: int = 0  # in the last call, a point for each result's shape and one for its values

    @property
    def fit(self) -> tuple[int, bool, int, tuple[int, ...]]:
        error = self.outcome.crash
        return self.agreed, not error, self.right, error.progress if error else ()


@dataclass
class Replay:
    """A translation, and the calls of its original with what they gave."""

    translation: Side
    originals: list[Side]
    expected: list[Outcome]
    optimises: bool  # whether each side has an optimiser of its own

    @property
    def calls(self) -> list[Sequence[object]]:
        return [side.arguments for side in self.originals]

    def verdict(self, strict: bool) -> tuple[Row, list[Parting]]:
        name, count, best = self.originals[0].function.name, len(self.calls), self._best_trial()
        if best.outcome.crash:
            return Row(name, "crashes", "in Python"), [crash(best.side, best.outcome.crash)]
        if best.fault and self.optimises:
            return Row(name, "not compared", "it runs, but each side has its own optimiser"), []
        if best.fault:
            partings = first_difference(best.side, self.originals[best.agreed])
            return Row(name, "differ", best.fault), partings
        detail = "on 1 call" if count == 1 else f"on {count} calls"
        if notes := "; ".join(dict.fromkeys(filter(None, best.notes))):
            detail += f", but {notes}"
        return Row(name, "differ" if strict and FROM_0 in notes else "agree", detail), []

    def _best_trial(self) -> Trial:
        trials = []
        for ways in passing.ways(self.calls):
            trials.append(trial := self._trial(ways))
            timed_out = trial.outcome.crash and "Timeout" in trial.outcome.crash.error
            # An optimiser is too slow to try again, once its result has the right shape.
            if trial.agreed == len(self.calls) or timed_out or (self.optimises and trial.right):
                break
        return max(trials, key=lambda trial: trial.fit)

    def _trial(self, ways: Sequence[passing.Way]) -> Trial:
        notes = [FROM_0] if any(way.from_0 for way in ways) else []
        for k, (original, wanted) in enumerate(zip(self.originals, self.expected, strict=True)):
            side, outcome = self._call(original, ways)
            if outcome.crash:
                return Trial(k, side, outcome)
            given, expected = results(outcome, wanted)
            pairs = list(zip(given, expected, strict=False))
            if expected and not pairs:
                return Trial(k, side, outcome, fault="the Python gives no result")
            allowances = [self._allowance(*pair) for pair in pairs]
            if None in allowances:
                at = allowances.index(None)
                fault = f"result {at + 1}: {difference(*pairs[at], 'Python', 'Octave')}"
                shapes = sum(np.shape(ours) == np.shape(theirs) for ours, theirs in pairs)
                values = len(pairs) - allowances.count(None)
                return Trial(k, side, outcome, fault=fault, right=shapes + values)
            notes += filter(None, allowances)
            if len(pairs) < len(expected):
                notes.append("it gives fewer results")
        return Trial(len(self.originals), side, outcome, notes)

    def _call(self, original: Side, ways: Sequence[passing.Way]) -> tuple[Side, Outcome]:
        def run(arguments: list[Any]) -> tuple[Side, Outcome]:
            ordered = passing.in_order(arguments, original.function, self.translation.function)
            side = self.translation._replace(arguments=ordered)
            return side, side.run()

        arguments = list(map(passing.passed, original.arguments, ways))
        side, outcome = run(arguments)
        if outcome.crash and "Timeout" not in outcome.crash.error:
            other_side, other = run(passing.as_arrays(arguments, self.calls))
            if not other.crash:
                return other_side, other
        return side, outcome

    def _allowance(self, ours: Result, theirs: Result) -> str | None:
        """Nothing if the results agree, None if they do not, or what has to be allowed for."""
        if agree(ours, theirs):
            return ""
        if isinstance(ours, str) or isinstance(theirs, str):
            return None
        # A lone number that is less by one is more likely a wrong count than an index.
        may_index = theirs.size > 1 or self.originals[0].function.words & INDEXING
        if may_index and passing.could_be_indices(theirs) and agree(ours + 1, theirs):
            return FROM_0
        if theirs.shape == ours.shape * 2 and agree(np.diag(ours), theirs):
            return "it gives a diagonal matrix as a vector"
        if self.optimises and ours.shape == theirs.shape:
            is_near = abs(ours - theirs).max() <= 0.02 * abs(theirs).max()
            return "only to 2%, as the optimisers differ" if is_near else None
        return None
