"""Change one statement in a copy of a learner's code, and see what comes right.

A change mends the code if some piece of the results comes right on every probe, and no other is
spoilt. It is a small edit, or else a right step in place of the statement's value.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ex4py.checker.calling.attempts import Attempt, Way
from ex4py.checker.diagnosis.edits import Edit, edits
from ex4py.checker.diagnosis.recording import Choice, Recording
from ex4py.checker.diagnosis.vocabulary import vocabulary
from ex4py.checker.loading.program import Crash, Source, Span
from ex4py.checker.loading.statements import Statement, followed_by, rewritten, statements
from ex4py.checker.task import Probe

Piece = tuple[str, int]  # a term, and which of its pieces
Answers = Callable[[Probe, Probe], Sequence[Any]]  # for `ex4py_answer()`, by probe and variant
MOST_RECORDED = 47  # of the other ways to call the function
MOST_WAYS = 6  # that each edit is tried in


class Mend(NamedTuple):
    """With no `edit`, it was a right step that `gained` these pieces."""

    statement: Statement
    gained: set[Piece]
    way: Way
    edit: Edit | None = None

    @property
    def hint(self) -> str:
        """This also tells the kind of edit."""
        return self.edit.hint if self.edit else ""


class Score(NamedTuple):
    """Of one probe: the pieces that are right, and the numbers of each term."""

    right: set[Piece]
    terms: dict[str, np.ndarray]
    crash: Crash | None = None
    is_misshapen: bool = False


class Trials(ExitStack):
    """`wanted` are the pieces still to be put right. The edits that are kept end on leaving."""

    def __init__(self, tried: Attempt, spans: Sequence[Span], deadline: float) -> None:
        super().__init__()
        self.tried, self.spans, self.deadline = tried, spans, deadline
        self.binding, self.probes = tried.way.binding, tried.way.probes
        self.program, self.task = self.binding.program, self.binding.task
        self.pieces = {
            (term.name, k)
            for term in self.task.terms
            if tried.crash or term.name in tried.matches or (term.base or term.name) in tried.faults
            for k in range(len(term.pieces(self.probes[0])))
        }
        self.ways = [tried.way]
        self._start()
        self._choose_ways()
        if self.ways[0] != tried.way:
            self._choose_probe()
        self.right = set.intersection(*(self._run(self.ways[0], p).right for p in self.probes))
        self.wanted = self.pieces - self.right

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    @property
    def seen(self) -> Recording:
        return self._recording(self.ways[0], self.probe)

    def are_penalties(self, pieces: set[Piece]) -> bool:
        return all(term.base for term in self.task.terms if term.name in dict(pieces))

    def accept(self, mend: Mend) -> None:
        """Go on to the next fault. An edit stays made."""
        self.wanted -= mend.gained
        if mend.edit:
            self.enter_context(self.program.edited(mend.edit.applied(mend.statement.source)))
            self.ways, self.right = [mend.way], self.right | mend.gained
        if self.wanted and not self.is_late:
            self._start()

    def _start(self) -> None:
        """Forget all trials and recordings."""
        self.statements = statements(self.spans, self.program.octave)
        self._recording = cache(lambda way, probe: Recording(way, self.statements, probe))
        self.step, self.edit = cache(self._step), cache(self._edit)
        self._choose_probe()

    def _choose_probe(self) -> None:
        """The probe to study is the first on which something is wrong."""
        wrong = (p for p in self.probes if not self.pieces <= self._run(self.ways[0], p).right)
        self.probe = next(wrong, self.probes[0])
        self._before = self._run(self.ways[0], self.probe)

    def _choose_ways(self) -> None:
        """Wrong results leave the conventions open. The values on the way to them do not."""
        scores: dict[Way, tuple[int, bool]] = {}
        first = self.tried.way
        rivals = [] if self.program.octave else self.tried.rivals[:MOST_RECORDED]
        for way in dict.fromkeys([first, *rivals]):
            if scores and self.is_late:
                break
            if way.fixed == first.fixed and way.binding is self.binding:
                seen = self._recording(way, self.probe)
                scores[way] = len(seen.step_names), not seen.outcome.crash
        best, most = max(scores.values()), 4 * MOST_WAYS if self.tried.crash else MOST_WAYS
        self.ways = [way for way in scores if scores[way] == best][:most]

    def _step(self, statement: Statement) -> Mend | None:
        """The right step that mends the most, in place of the statement's value."""
        if self.seen.is_blank(statement):
            return None  # it could take any term that is missing later, which would say nothing
        setting = "; ".join(f"{target} = ex4py_answer()" for target in statement.targets)
        texts = rewritten({statement: followed_by(statement, setting + ";" * self.program.octave)})
        original = {statement.source: statement.source.text}

        def answers(choice: Choice, probe: Probe, variant: Probe) -> Sequence[Any]:
            with self.program.edited(original):
                return self._recording(self.ways[0], probe).answers(statement, choice, variant)

        return self._best(
            Mend(statement, *self._try(texts, partial(answers, choice)))
            for choice in self.seen.replacements(statement)
        )

    def _edit(self, statement: Statement, adding: bool) -> Mend | None:
        """The edit that mends the most, of those that are `adding` something, or of the others."""
        words = vocabulary(self.seen, statement)
        return self._best(
            Mend(statement, *self._try(edit.applied(statement.source)), edit)
            for edit in edits(statement, words, adding)
        )

    def _best(self, mends: Iterator[Mend]) -> Mend | None:
        best = None
        while not self.is_late and (mend := next(mends, None)):
            if mend.gained == self.wanted:
                return mend
            if len(mend.gained) > (len(best.gained) if best else 0):
                best = mend
        return best

    def _try(
        self, texts: Mapping[Source, str], answers: Answers | None = None
    ) -> tuple[set[Piece], Way]:
        """The wanted pieces that these texts put right, and in which way of calling them."""
        first_crash = self.tried.crash
        try:
            with self.program.edited(texts):
                for way in self.ways[:1] if answers else self.ways:
                    gained, crash = self._gains(way, answers)
                    if gained:
                        return gained, way
                    if crash and (not first_crash or crash.progress <= first_crash.progress):
                        break  # no other convention will help
        except SyntaxError:
            pass
        return set(), self.ways[0]

    def _gains(self, way: Way, answers: Answers | None) -> tuple[set[Piece], Crash | None]:
        gained = set(self.wanted)
        is_plain = not any(self.are_penalties({piece}) for piece in gained)
        if is_plain and any(term.base for term in self.task.terms):
            # Nearly all trials fail, and the call without λ is enough to show it.
            result = self._run(way, self.probe, answers and partial(answers, self.probe), True)
            if not gained & result.right:
                return set(), result.crash
        for probe in sorted(self.probes, key=lambda probe: probe is not self.probe):
            result = self._run(way, probe, answers and partial(answers, probe))
            gained &= result.right
            if probe is self.probe and not answers:
                gained -= set(self._by_accident(result))
            # A crash hides what was right, so there only a whole result counts.
            written = {piece for piece in self.pieces if piece[0] in result.terms}
            is_short = self.tried.crash and (result.is_misshapen or not gained >= written)
            if not gained or is_short or not result.right >= self.right:
                return set(), result.crash
        return gained, None

    def _by_accident(self, result: Score) -> Iterable[Piece]:
        """A penalty that comes right while the term under it just turns otherwise wrong."""
        before, after = self._before.terms, result.terms
        for term in self.task.terms:
            for k, piece in enumerate(term.pieces(self.probe)):
                if (
                    term.base in before
                    and term.base in after
                    and (term.base, k) not in result.right
                ):
                    old, new = before[term.base][piece], after[term.base][piece]
                    if not np.allclose(new, old, equal_nan=True):
                        yield term.name, k

    def _run(
        self,
        way: Way,
        probe: Probe,
        answers: Callable[[Probe], Sequence[Any]] | None = None,
        brief: bool = False,
    ) -> Score:
        """Of the ways to read what comes back, take the one with the most right."""
        outcomes, readings = way.run(probe, answers, brief)
        best = Score(set(), {}, outcomes[-1].crash)
        for reading in readings:
            attempt = Attempt(way, [probe], outcomes, [reading])
            right = {
                (term.name, k)
                for term in self.task.terms
                if (term.base or term.name) not in reading.faults
                for k, piece in enumerate(term.pieces(probe))
                if attempt.agrees(term, 0, piece)
            }
            if reading is readings[0] or len(right) > len(best.right):
                best = Score(right, reading.terms, None, bool(reading.faults))
        return best
