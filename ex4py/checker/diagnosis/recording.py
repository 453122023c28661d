"""Match a learner's variables with the right steps, by their values and not by their names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ex4py.checker.calling.attempts import Way
from ex4py.checker.diagnosis.arrays import fitted, leaves, outline, rebuilt, same
from ex4py.checker.diagnosis.flow import Flow
from ex4py.checker.loading.statements import Statement, record
from ex4py.checker.task import Probe, Step

# What a statement's value is: a landmark of the lectures, a lesser step, a size or a constant, or
# none of those. From the best to the worst.
RIGHT, MINOR, PLAIN, UNKNOWN = "right", "minor", "plain", "unknown"
GRADES = [RIGHT, MINOR, PLAIN, UNKNOWN]
# For each array that a statement sets: a step's index, and whether to take the whole step or one
# example's share. With None, the array stays as it is.
Choice = Sequence[tuple[int, bool] | None]


class Recording(Flow):
    """One run on one probe. `raw` has each statement's values, each time that it ran."""

    def __init__(self, way: Way, statements: Sequence[Statement], probe: Probe) -> None:
        self.way = way
        self.steps = way.binding.task.steps(probe)
        binding, values = way.binding, way.values(probe)
        self.arguments = binding.call(values).arguments
        self.outcome, events = record(binding.program, statements, lambda: binding.run(values))
        self.raw: dict[Statement, list[list[Any]]] = {}
        for statement, hit in events:
            self.raw.setdefault(statement, []).append(hit)
        super().__init__(statements, list(self.raw))
        self._by_shape = defaultdict(list)
        for k, step in enumerate(self.steps):
            for whole, array in ((True, step.value), (False, step.rows)):
                if array is not None:
                    self._by_shape[outline(np.shape(array)[not whole :]), whole].append(k)
        self.found = {
            s: [self._recognise(series, s.text) for series in self.series(s)] for s in self.order
        }
        self.grades = {s: _worst(grade for grade, _ in found) for s, found in self.found.items()}
        # A value that is unknown is still no suspect if something right is made from it.
        self.suspects = {
            (s, name)
            for s in self.order
            for name, grade, _ in self.variables(s)
            if grade == UNKNOWN
        }
        for statement in reversed(self.order):
            if self.grades[statement] != PLAIN and not self.is_suspect(statement):
                self._clear_inputs(statement)
        self.suspects -= {(s, name) for s, name in self.suspects if self._is_spoilt_later(s, name)}

    def _clear_inputs(self, statement: Statement) -> None:
        self.suspects -= {(producer, name) for name, producer in self.inputs(statement).items()}
        self.suspects -= {(s, name) for s in self.helpers(statement) for name in s.targets}

    def _is_spoilt_later(self, statement: Statement, name: str) -> bool:
        """A running sum that starts right, and that a later line in the loop also sets."""
        later = self.order[self.order.index(statement) + 1 :]
        rivals = (
            s
            for s in later
            if name in s.targets and len(self.raw[s]) > 1 and s.function == statement.function
        )
        firsts = [series[0] for series in self.series(statement)]
        return any(rivals) and any(
            same(first, step.rows[0]) for first in firsts for step in self.candidates(first, False)
        )

    def variables(self, statement: Statement) -> Iterator[tuple[str, str, Step | None]]:
        """The name, the grade and the step of each array that a statement sets."""
        values = zip(statement.targets, self.raw[statement][-1], strict=False)
        names = [name for name, value in values for _ in leaves(value)]
        return ((name, *found) for name, found in zip(names, self.found[statement], strict=False))

    def series(self, statement: Statement, given: bool = False) -> list[list[np.ndarray]]:
        """For each array that the statement sets, or is given, its value on each hit."""
        part = slice(len(statement.targets), None) if given else slice(len(statement.targets))
        hits = [
            [leaf for value in values[part] for leaf in leaves(value)]
            for values in self.raw.get(statement, ())
        ]
        return [
            list(arrays)
            for arrays in zip(*(hit for hit in hits if len(hit) == len(hits[-1])), strict=True)
        ]

    def _recognise(self, series: list[np.ndarray], text: str = "") -> tuple[str, Step | None]:
        last = series[-1]
        is_constant = any(all((array == value).all() for array in series) for value in (0, 1))
        is_worked_out = (
            last.size > 1
            and re.search(r"[*@]|dot|multiply", text)
            and not re.search("zeros|ones|0\\]", text)
        )
        if is_constant and not is_worked_out:
            return PLAIN, None
        wholes = (
            step for step in self.candidates(last, True) if same(last, step.value, step.tolerance)
        )
        in_turn = (step for step in self.candidates(last, False) if self._follows(series, step))
        if step := min((*wholes, *in_turn), key=lambda step: step.minor, default=None):
            return MINOR if step.minor else RIGHT, step
        for step in self.steps if len(outline(last.shape)) == 1 else ():
            forms = (
                np.ravel(step.value, order)
                for order in ("F", "C")
                if np.size(step.value) == last.size
            )
            if any(same(last, form, step.tolerance) for form in forms):
                return MINOR, step._replace(name=f"{step.name}, unrolled")
        is_turn = len(series) > 1 and last.size > 1 and self.candidates(last, False)
        is_count = (last % 1 == 0).all() and (
            len(outline(last.shape)) < 2 or len(last) == len(last.T)
        )
        given = (leaf for value in self.arguments.values() for leaf in leaves(value))
        is_plain = is_count and not is_turn and not is_constant
        is_plain = is_plain or any(same(last, argument) for argument in given)
        return PLAIN if is_plain else UNKNOWN, None

    def _follows(self, series: list[np.ndarray], step: Step) -> bool:
        """Whether the values are a step's, turn by turn. An odd loop needs only to end on one."""
        assert step.rows is not None
        if len(series) == len(step.rows) or (self.outcome.crash and len(series) < len(step.rows)):
            return all(same(*pair, step.tolerance) for pair in zip(series, step.rows, strict=False))
        return len(series) > 1 and any(same(series[-1], row, step.tolerance) for row in step.rows)

    def candidates(self, array: np.ndarray, whole: bool) -> list[Step]:
        return [self.steps[k] for k in self._by_shape[outline(array.shape), whole]]

    @np.errstate(all="ignore")
    def nearest(self, array: np.ndarray) -> str:
        """The name of the landmark that a wrong value is most like, if any has its shape."""
        rights = [(step, step.value) for step in self.candidates(array, True)]
        rights += [(step, step.rows[-1]) for step in self.candidates(array, False)]
        gaps = {
            step.name: np.nanmean(abs(array - right) / (abs(array) + abs(right)))
            for step, value in rights
            if not step.minor
            and step.name not in self.step_names
            and (right := fitted(value, array.shape)) is not None
        }
        return min(gaps, key=gaps.__getitem__, default="")

    @cached_property
    def step_names(self) -> set[str]:
        """The steps that the code was seen to work out."""
        return {step.name for found in self.found.values() for _, step in found if step}

    def is_known(self, statement: Statement) -> bool:
        """Whether its value is one of the right steps."""
        return self.grades.get(statement) in (RIGHT, MINOR)

    def is_number(self, statement: Statement) -> bool:
        return all(series[-1].size == 1 for series in self.series(statement))

    def is_blank(self, statement: Statement) -> bool:
        """Whether it is a constant that later lines fill in or add to."""
        updates = (s for s in self.consumers(statement) if s.targets == statement.targets)
        return self.grades.get(statement) == PLAIN and any(updates)

    def has_failed(self, statement: Statement) -> bool:
        """Whether it was under way at the crash."""
        lines = self.outcome.crash.progress if self.outcome.crash else ()
        has_finished = len(self.raw.get(statement, ())) == 1
        return not has_finished and any(place.line in lines for place in statement.places)

    def is_suspect(self, statement: Statement) -> bool:
        return any((statement, name) in self.suspects for name in statement.targets)

    def is_misnamed(self, statement: Statement) -> bool:
        """Whether, say, Theta1's value is in a variable with a 2 in its name."""
        steps = (
            (re.findall(r"[12]", name), step.name)
            for name, _, step in self.variables(statement)
            if step
        )
        return any(digits and re.match(rf"Θ(?!{digits[0]})[12]", step) for digits, step in steps)

    def is_turned(self, statement: Statement) -> bool:
        """Whether it gives the transpose of a step that has the shape of a Theta."""
        pairs = zip(self.series(statement), self.found[statement], strict=True)
        return any(
            step
            and step.rows is None
            and np.shape(step.value)[::-1] == series[-1].shape[-2:]
            and len(outline(series[-1].shape)) == 2
            for series, (_, step) in pairs
        )

    def is_given_right(self, statement: Statement) -> bool:
        return all(
            self._recognise(series)[0] != UNKNOWN for series in self.series(statement, given=True)
        )

    def has_right_inputs(self, statement: Statement) -> bool:
        inputs = self.inputs(statement)
        helpers = filter(self.is_given_right, self.helpers(statement))
        is_fed_wrongly = any((producer, name) in self.suspects for name, producer in inputs.items())
        return (
            self.is_given_right(statement)
            and not is_fed_wrongly
            and not any(map(self.is_suspect, helpers))
        )

    def replacements(self, statement: Statement) -> Iterator[Choice]:
        """Ways to put right steps in place of its arrays, all of one kind, as Δ1 and Δ2."""
        options: dict[str, dict[int, tuple[int, bool]]] = defaultdict(dict)
        all_series = self.series(statement)
        for place, series in enumerate(all_series):
            for whole in (True, False):
                for k in self._by_shape[outline(series[-1].shape), whole]:
                    if not whole and len(series) != len(self.steps[k].rows):
                        continue
                    kind = re.sub(r"\d", "", self.steps[k].name) if len(all_series) > 1 else str(k)
                    options[f"{kind} {whole}"].setdefault(place, (k, whole))
        for choice in sorted(
            options.values(), key=lambda c: any(self.steps[k].minor for k, _ in c.values())
        ):
            yield [choice.get(place) for place in range(len(all_series))]

    def answers(self, statement: Statement, choice: Choice, probe: Probe) -> list[Any]:
        """What `ex4py_answer()` is to give for its targets, with the steps of `probe`."""
        steps, answers = self.way.binding.task.steps(probe), []
        for hit, values in enumerate(self.raw.get(statement, ())):
            arrays = (
                c and (steps[c[0]].value if c[1] else steps[c[0]].rows[hit % len(steps[c[0]].rows)])
                for c in choice
            )
            answers += [rebuilt(value, arrays) for value in values[: len(statement.targets)]]
        if len(self.raw.get(statement, ())) > 63 and not self.way.binding.program.octave:
            answers += answers[-len(statement.targets) :] * 1000  # a long loop is recorded in part
        return answers


def _worst(grades: Iterator[str]) -> str:
    found = set(grades)
    return UNKNOWN if UNKNOWN in found else min(found, key=GRADES.index, default=PLAIN)
