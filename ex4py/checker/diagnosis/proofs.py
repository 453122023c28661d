"""Find the statements that spoil a function's numbers, and prove it on a copy.

A proof is a change to that statement alone which mends some piece of the results on every probe,
and spoils no other. The change is a small edit, or a right step in place of the statement's value.
"""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from difflib import SequenceMatcher
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ex4py.checker.calling.attempts import Attempt, Way
from ex4py.checker.diagnosis.edits import Context, edits
from ex4py.checker.diagnosis.recognition import MINOR, PLAIN, RIGHT, UNKNOWN, Recording, leaves
from ex4py.checker.loading.program import Place, Source, Span
from ex4py.checker.loading.statements import RESULT, Statement, followed_by, rewritten, statements
from ex4py.checker.task import Probe

Piece = tuple[str, int]  # a term, and which of its pieces
MOST_WAYS = 6


class Blame(NamedTuple):
    """`kind` is edit, step or missing, which are proved, or else unproved. `right` names the
    learner's variables that are right up to there, and `mended` the terms that it accounts for."""

    kind: str
    place: Place
    variable: str
    right: list[str]
    mended: set[str]
    is_all: bool = False  # whether everything is right after it
    hint: str = ""
    diff: str = ""


class Prover:
    def __init__(self, tried: Attempt, spans: Sequence[Span], deadline: float) -> None:
        self.tried, self.spans, self.deadline = tried, spans, deadline
        self.binding, self.probes = tried.way.binding, tried.way.probes
        self.program, self.task = self.binding.program, self.binding.task
        terms = [
            term
            for term in self.task.terms
            if tried.crash or term.name in tried.matches or (term.base or term.name) in tried.faults
        ]
        self.pieces = {(t.name, k) for t in terms for k in range(len(t.pieces(self.probes[0])))}
        self.ways = [tried.way]
        self.edited: set[object] = set()  # the statements whose edits have been tried

    def blames(self) -> Iterator[Blame]:
        """Each edit stays made while we look for the next fault."""
        self._record()
        self._choose_ways()
        self._record()
        self.right = set.intersection(
            *(self._right(self.ways[0], probe) or set() for probe in self.probes)
        )
        self.wanted = self.pieces - self.right
        with ExitStack() as self.made:
            while self.wanted and not self.is_late and (blame := self._next()):
                yield blame
                if blame.kind == "unproved" or self.tried.crash:
                    return
                self._record()

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def _record(self) -> None:
        self.statements = statements(self.spans, self.program.octave)
        self.recording = cache(lambda way, probe: Recording(way, self.statements, probe))
        # The probe to study is the one that crashes, or else the first that is wrong.
        wrong = (
            probe
            for probe in self.probes
            if not self.pieces <= (self._right(self.ways[0], probe) or set())
        )
        self.probe = next(wrong, self.probes[0])
        self.before = self.terms

    @property
    def seen(self) -> Recording:
        return self.recording(self.ways[0], self.probe)

    def _choose_ways(self) -> None:
        """Wrong results leave the conventions open. The values on the way to them do not."""
        scores: dict[Way, tuple[int, bool]] = {}
        first = self.tried.way
        rivals = [] if self.program.octave else self.tried.rivals[:47]
        for way in dict.fromkeys([first, *rivals]):
            if scores and self.is_late:
                break
            if way.fixed == first.fixed and way.binding is self.binding:
                seen = self.recording(way, self.probe)
                steps = {step.name for found in seen.found.values() for _, step in found if step}
                scores[way] = len(steps), not seen.outcome.crash
        best, most = max(scores.values()), 4 * MOST_WAYS if self.tried.crash else MOST_WAYS
        self.ways = [way for way in scores if scores[way] == best][:most]

    def _right(
        self, way: Way, probe: Probe, answers: Callable[[Probe], Sequence[Any]] | None = None
    ) -> set[Piece] | None:
        """The pieces that are right on one probe, or None after a crash."""
        outcomes, readings = way.run(probe, answers)
        self.crash = outcomes[-1].crash
        options = []
        for reading in readings:
            result = Attempt(way, [probe], outcomes, [reading])
            terms = [
                term for term in self.task.terms if (term.base or term.name) not in reading.faults
            ]
            options.append(
                {
                    (t.name, k)
                    for t in terms
                    for k, piece in enumerate(t.pieces(probe))
                    if result.agrees(t, 0, piece)
                }
            )
        self.terms = readings[0].terms if readings else {}
        return max(options, key=len, default=None)

    def _mends(
        self, texts: Mapping[Source, str], answers: Callable[..., Sequence[Any]] | None = None
    ) -> set[Piece]:
        """The wanted pieces that these texts put right, if they spoil no other."""
        try:
            with self.program.edited(texts):
                for way in self.ways[: 1 if answers else None]:
                    gained = set(self.wanted)
                    for probe in sorted(self.probes, key=lambda probe: probe is not self.probe):
                        right = self._right(way, probe, answers and partial(answers, probe))
                        gained &= right if right is not None and right >= self.right else set()
                        if probe is self.probe and not answers:
                            gained -= self._by_accident(gained)
                        if not gained:
                            break
                    # A crash hides what was right, so there only a whole result counts.
                    if gained and (not self.tried.crash or self._is_whole(way, gained)):
                        self.ways = self.ways if answers else [way]
                        return gained
                    if self.crash and (
                        not self.tried.crash or self.crash.progress <= self.tried.crash.progress
                    ):
                        break  # no other convention will help
        except SyntaxError:
            pass
        return set()

    def _by_accident(self, gained: set[Piece]) -> set[Piece]:
        """A penalty that comes right while the term under it just turns otherwise wrong."""
        found = set()
        for term in (
            term for term in self.task.terms if term.base in self.before.keys() & self.terms.keys()
        ):
            for k, piece in enumerate(term.pieces(self.probe)):
                is_same = np.allclose(
                    self.terms[term.base][piece], self.before[term.base][piece], equal_nan=True
                )
                if not is_same and (term.base, k) not in gained:
                    found.add((term.name, k))
        return found

    def _is_whole(self, way: Way, gained: set[Piece]) -> bool:
        readings = way.run(self.probe)[1]
        return not readings[0].faults and gained >= {
            piece for piece in self.pieces if piece[0] in readings[0].terms
        }

    def _next(self) -> Blame | None:
        """The likeliest places first: the first wrong value, then loops, and then all the rest."""
        seen = self.seen
        suspects = [s for s in seen.order if seen.is_suspect(s)]
        suspects.sort(key=lambda statement: not seen.is_given_right(statement))
        headers = [s for s in self.statements if s.kind == "header"]
        if seen.outcome.crash:
            return self._cause_of_crash(seen.outcome.crash.progress, suspects, headers)
        for statement in filter(seen.has_right_inputs, suspects):
            if gained := self._replace(statement):
                return self._near(statement, gained, headers)
        idle = [s for s in self.statements if s.kind == "expression"]
        if blame := self._edit([*headers, *idle, *suspects]):
            return blame
        for statement in suspects:
            if gained := self._replace(statement):
                upstream = seen.upstream(statement)
                first = next(s for s in suspects if s in (statement, *upstream))
                return self._edit(upstream) or self._blame("unproved", first, gained)
        backwards, ranks = seen.order[::-1], [MINOR, RIGHT, PLAIN, UNKNOWN]
        rest = sorted(backwards, key=lambda s: ranks.index(seen.grades[s]))
        if blame := self._missing_step(backwards) or self._edit(rest):
            return blame
        used = [s for s in suspects if any(s in seen.producers(other) for other in seen.order)]
        last = [s for s in seen.order if s.kind != "return"][-1:]
        return self._unproved(used + suspects + last)

    def _unproved(self, candidates: Sequence[Statement]) -> Blame | None:
        return self._blame("unproved", candidates[0], self.wanted) if candidates else None

    def _cause_of_crash(
        self, lines: Sequence[int], suspects: list[Statement], headers: list[Statement]
    ) -> Blame | None:
        seen = self.seen
        failed = [
            s
            for s in self.statements
            if (s not in seen.raw or len(seen.raw[s]) > 1)
            and any(0 <= line - s.place.line <= s.text.count("\n") for line in lines)
        ]
        before = [s for statement in failed for s in seen.upstream(statement)]
        causes = [s for s in suspects if s in before and s not in failed]
        turned = [s for s in before if seen.is_turned(s) or seen.is_misnamed(s)]
        return (
            self._edit([*causes, *turned, *reversed(failed), *headers])
            or self._edit([*before, *reversed(seen.order)])
            or self._unproved(causes)
        )

    def _missing_step(self, backwards: list[Statement]) -> Blame | None:
        """All that is worked out is right, so a step is missing, or its result is not used."""
        seen = self.seen
        for statement in sorted(
            backwards, key=lambda s: (s.kind == "return", seen.grades[s] != RIGHT)
        ):
            if seen.grades[statement] != UNKNOWN and (gained := self._replace(statement)):
                at = seen.order.index(statement)
                sizes = [s for s in seen.upstream(statement) if seen.grades[s] == PLAIN]
                near = [*seen.order[at:], *reversed(seen.order[max(at - 4, 0) : at]), *sizes]
                return self._edit(near) or self._blame("missing", statement, gained)
        return None

    def _near(self, statement: Statement, gained: set[Piece], headers: list[Statement]) -> Blame:
        """The first wrong value is here. But its inputs may only look right: a sum that should
        have been a mean, or z2 in place of a2."""
        seen = self.seen
        own = [s for s in seen.upstream(statement) if s.function == statement.function]
        lesser = [*filter(seen.is_misnamed, own), *(s for s in own if seen.grades[s] != RIGHT)]
        later = [s for s in seen.order[seen.order.index(statement) + 1 :] if seen.is_suspect(s)]
        if gained != self.wanted and (
            blame := self._edit([*lesser, *seen.producers(statement), *later[:1]], beyond=gained)
        ):
            return blame
        if blame := self._edit([*headers, statement, *lesser], [False]):
            return blame
        for producer in (
            s
            for s in seen.producers(statement)
            if s.function == statement.function or s.kind == "return"
        ):
            is_copy = not re.search(r"[-+*/@]", producer.text) and len(producer.reads) < 3
            if (
                seen.grades[producer] != PLAIN
                and (more := self._replace(producer, not is_copy)) >= gained
            ):
                for earlier in (
                    s for s in seen.inputs(producer).values() if s.targets == producer.targets
                ):
                    if (
                        not re.search(r"[-+*/@]", producer.text)
                        and self._replace(earlier, True) >= more
                    ):
                        producer = earlier  # that line only reshapes what this one made
                return self._edit([producer]) or self._blame("step", producer, more)
        sizes = [s for s in lesser if seen.grades[s] == PLAIN]
        return self._edit([*headers, statement, *sizes]) or self._blame("step", statement, gained)

    def _replace(self, statement: Statement, only_landmarks: bool = False) -> set[Piece]:
        """What comes right when a right step takes the place of the statement's value."""
        setting = "; ".join(f"{target} = ex4py_answer()" for target in statement.targets)
        text = followed_by(statement, setting + ";" * self.program.octave)
        original = {statement.source: statement.source.text}
        for choice in self.seen.replacements(statement):
            if self.is_late or (
                only_landmarks and any(c and self.seen.steps[c[0]].minor for c in choice)
            ):
                break

            def answers(probe: Probe, variant: Probe, choice: Any = choice) -> Sequence[Any]:
                with self.program.edited(original):
                    return self.recording(self.ways[0], probe).answers(statement, choice, variant)

            if gained := self._mends(rewritten({statement: text}), answers):
                return gained
        return set()

    def _edit(
        self,
        candidates: Iterable[Statement],
        kinds: Sequence[bool] = (False, True),
        beyond: set[Piece] | None = None,
    ) -> Blame | None:
        """The first edit that mends something, or more than the pieces `beyond`."""
        for adding, statement in product(kinds, candidates):
            source, text = statement.source, statement.source.text
            goal = frozenset(self.wanted), frozenset(beyond or ())
            key = source, statement.start, text, adding, goal
            if key in self.edited:
                continue
            self.edited.add(key)
            for edit in edits(statement, self._context(statement), adding):
                if self.is_late:
                    return None
                new = text[: edit.start] + edit.text + text[edit.end :]
                if (gained := self._mends({source: new})) > (beyond or set()):
                    if gained != self.wanted and (better := self._edit([statement], beyond=gained)):
                        return better
                    pairs = [
                        pair
                        for pair in zip(text.split("\n"), new.split("\n"), strict=False)
                        if pair[0] != pair[1]
                    ]
                    diff = "\n".join(f"- {old.strip()}\n+ {line.strip()}" for old, line in pairs)
                    blame = self._blame("edit", statement, gained)._replace(
                        hint=edit.hint, diff=diff
                    )
                    first = next(
                        k
                        for k, pair in enumerate(
                            zip(text.split("\n"), new.split("\n"), strict=False), 1
                        )
                        if pair[0] != pair[1]
                    )
                    self.made.enter_context(self.program.edited({source: new}))
                    self.right |= gained
                    return blame._replace(place=source.place(first))
        return None

    def _blame(self, kind: str, statement: Statement, gained: set[Piece]) -> Blame:
        seen = self.seen
        before = seen.order[: seen.order.index(statement)] if statement in seen.raw else []
        latest = {name: s for s in before for name in s.targets}
        right = [
            name
            for name, s in latest.items()
            if seen.grades[s] == RIGHT and name not in (RESULT, *statement.targets)
        ]
        is_wrong = seen.grades.get(statement) == UNKNOWN and statement.kind != "return"
        mended, self.wanted = {term for term, _ in gained}, self.wanted - gained
        variable = " and ".join(statement.targets) * (
            is_wrong or kind == "missing" and statement.kind != "return"
        )
        return Blame(
            kind,
            statement.place,
            variable,
            right,
            mended,
            self.right | gained >= self.pieces or bool(self.tried.crash),
        )

    def _context(self, statement: Statement) -> Context:
        """A variable may be meant for one of its own size, or for any in a line that crashes."""
        seen, function = self.seen, self.binding.function
        sizes: dict[str, int] = {}
        for other, hits in seen.raw.items():
            if other.function == statement.function:
                names = zip(other.targets + other.given, hits[-1], strict=False)
                sizes |= {
                    name: sum(leaf.size for leaf in leaves(value))
                    for name, value in names
                    if name != RESULT
                }
        loops = re.findall(r"\bfor\W+(\w+)", "\n".join(span.source.text for span in self.spans))
        sizes |= dict.fromkeys(loops, 1)
        failed = bool(seen.outcome.crash)

        def others(name: str) -> Sequence[str]:
            is_undefined = failed and f"'{name}'" in seen.outcome.crash.error  # type: ignore[union-attr]
            found = [other for other in sizes if other != name and (name in sizes or is_undefined)]
            likeness = {other: SequenceMatcher(None, name, other).ratio() for other in found}
            alike = [
                other
                for other in found
                if failed or sizes[other] == sizes[name] or likeness[other] > 0.45
            ]
            return sorted(alike, key=likeness.__getitem__, reverse=True)[:12]

        words = function.words
        functions = sorted(
            word
            for word in words
            if re.match(r"(?i)sigmoid\w*$|g$|expit$", word) and word not in sizes
        )
        m = next(
            (
                name
                for name in ("m", *sizes)
                if name in sizes and re.fullmatch(r"(?i)[mn]|.*(examples|samples)", name)
            ),
            "m",
        )
        return Context(
            self.program.octave,
            functions,
            sizes,
            m,
            "np." if "np" in words else "numpy." * ("numpy" in words),
            others,
        )
