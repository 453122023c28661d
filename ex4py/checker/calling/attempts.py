"""Call a function in one way, read what comes back, and see how well it fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ex4py.checker.calling.bindings import Binding
from ex4py.checker.calling.matching import Match, expected, explain
from ex4py.checker.loading.program import Crash, Outcome
from ex4py.checker.task import Convention, Fixed, Probe, Reading, Term, Values

Form = tuple[Convention, ...]  # a choice for each topic


class Way(NamedTuple):
    """All that there is to choose about how to call a function."""

    binding: Binding
    form: Form
    fixed: Fixed = frozenset()

    @property
    def probes(self) -> Sequence[Probe]:
        return self.binding.task.probes(self.fixed)

    def values(self, probe: Probe) -> Values:
        values = self.binding.facts | self.binding.task.values(probe, self.binding.facts)
        for convention in self.form:
            values |= convention.adapt(values)
        return values

    def choice(self, topic: str) -> str:
        return next((c.name for c in reversed(self.form) if c.topic == topic), "")

    def run(
        self,
        probe: Probe,
        answers: Callable[[Probe], Sequence[Any]] | None = None,
        brief: bool = False,
    ) -> tuple[list[Outcome], list[Reading]]:
        """The outcome of each call, up to any crash, and the ways to read them.

        In a `brief` run the first call stands for all, so that no penalty shows.
        """
        task = self.binding.task
        outcomes: list[Outcome] = []
        for variant in task.calls(probe):
            values = self.values(variant)
            if brief and outcomes:
                outcomes.append(outcomes[0])
                continue
            outcomes.append(self.binding.run(values, answers=answers(variant) if answers else ()))
            if outcomes[-1].crash:
                return outcomes, []
        arguments = self.binding.call(values).arguments.values()
        results = [None if _is_among(o.value, arguments) else o.value for o in outcomes]  # a stub
        with np.errstate(all="ignore"):
            return outcomes, list(task.read(results, probe, values)) or [Reading({})]


def _is_among(value: object, arguments: Any) -> bool:
    arrays = (a for a in arguments if isinstance(a, np.ndarray) and isinstance(value, np.ndarray))
    return any(np.array_equal(value, array) for array in arrays)  # type: ignore[arg-type]


@dataclass(eq=False)
class Attempt:
    """A function's readings on some probes, and what explains each term.

    `matches` has None for a term that nothing explains, and lacks one that is not written yet.
    """

    way: Way
    probes: Sequence[Probe]
    outcomes: list[Outcome] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    matches: dict[str, Match | None] = field(default_factory=dict)
    chosen: int = 0  # which of the ways to read the results fits
    rivals: list[Way] = field(default_factory=list)  # other ways that fit as well, or as badly
    foreign: Sequence[Convention] = ()  # that would make it right, but that it may not have

    @property
    def crash(self) -> Crash | None:
        return self.outcomes[-1].crash

    @property
    def faults(self) -> dict[str, tuple[str, str]]:
        return {
            term: fault for reading in self.readings[::-1] for term, fault in reading.faults.items()
        }

    def results(self, term: str) -> list[np.ndarray]:
        return [reading.terms[term] for reading in self.readings if term in reading.terms]

    def noise(self, term: Term) -> float:
        """A penalty is the difference of two results, and inherits their rounding."""
        largest = (
            abs(result[np.isfinite(result)]).max(initial=0) for result in self.results(term.base)
        )
        return 1e-12 + 3e-7 * min(max(largest, default=0), 1e4)

    def is_right(self, term: str) -> bool:
        return self.matches.get(term) == Match()

    def agrees(self, term: Term, k: int, piece: slice = slice(None)) -> bool:
        """Whether a piece of a term is right on probe k."""
        got, right = self.readings[k].terms.get(term.name), expected(term, self.probes[k])
        return got is not None and term.agrees(got[piece], right[piece], self.noise(term))

    def judge(self, most: int) -> "Attempt":
        """Explain each term that is written, by at `most` so many mistakes."""
        task, self.matches = self.way.binding.task, {}
        is_begun = len(task.results) == 1 and self.way.binding.has(
            task.telltale
        )  # so zeros are its answer
        for term in task.terms if not self.crash else ():
            base = self.results(term.base or term.name)
            added = [self.results(t.name) for t in task.terms if t.base == (term.base or term.name)]
            if len(base) == len(self.probes) and (
                is_begun or any(result.any() for result in sum(added, base))
            ):
                results = self.results(term.name)
                self.matches[term.name] = explain(
                    task, term, self.probes, results, self.noise(term), most
                )
        return self

    @property
    def is_perfect(self) -> bool:
        written = self.matches and all(map(self.is_right, self.matches))
        return bool(written) and not self.faults and not self.outcomes[-1].outdated[1:]

    @property
    def is_anchored(self) -> bool:
        """A right result shows that this is how the function is meant to be called."""
        return any(self.is_right(term.name) for term in self.way.binding.task.results)

    @property
    def fit(self) -> tuple[float, ...]:
        """Larger is better: more terms right, more explained, by fewer mistakes and allowances."""
        # Any wrong guess at the arguments can give zeros, so to explain those is no merit.
        given = [term for term in self.matches if self.results(term)[0].any()]
        found = [match for term in given if (match := self.matches[term])]
        return (
            not self.crash,
            found.count(Match()),
            len(found),
            len(given),
            -sum(len(match.mistakes) for match in found),
            bool(self.matches or self.faults),
            -len(self.faults),
            -len(self.outcomes[-1].outdated),
        )


def attempt(way: Way, probes: Sequence[Probe], most: int = 0) -> Attempt:
    """Of several ways to read the results, the one that fits the first probe is used on all."""
    made = Attempt(way, probes)
    for probe in probes:
        outcomes, readings = way.run(probe)
        made.outcomes += outcomes
        if made.crash:
            break
        if not made.readings and len(readings) > 1:
            fits = [Attempt(way, [probe], outcomes, [reading]).judge(0).fit for reading in readings]
            made.chosen = fits.index(max(fits))
        made.readings.append(readings[min(made.chosen, len(readings) - 1)])
    return made.judge(most)
