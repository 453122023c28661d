"""Decide which statement is at fault, from the trials that mend the code.

First find a lead: any statement where a change helps. A slip can often be made up for in the lines
around it, as a lost 1/m can, so then try those too. A line is proved only if it has no rival.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ex4py.checker.diagnosis.edit_rules import FACTOR, ORDER, SIGN, TRANSPOSE
from ex4py.checker.diagnosis.edits import Edit
from ex4py.checker.diagnosis.recording import MINOR, PLAIN, RIGHT, UNKNOWN
from ex4py.checker.diagnosis.trials import Mend, Trials
from ex4py.checker.loading.program import Place
from ex4py.checker.loading.statements import RESULT, Statement

MOST_RIVALS = 3  # statements that are shown for one fault
COMPENSABLE = SIGN, FACTOR, TRANSPOSE  # kinds of edit that can be made as well in the next line


class Blame(NamedTuple):
    """`kind` is mended, rivals, missing, unproved, or doubtful for an unproved line whose value is
    right. Several `places` are rivals, or else the lines
    of one statement. `mended` are the terms that it accounts for."""

    kind: str
    places: list[Place]
    variable: str  # the first that is wrong
    right: list[str]  # the variables that are right up to there
    mended: set[str]
    is_all: bool  # whether everything is right after it
    hint: str = ""
    diff: str = ""


def blames(trials: Trials) -> Iterator[Blame]:
    """One for each fault, until one has no proof."""
    while trials.wanted and not trials.is_late:
        inquiry = Inquiry(trials)
        lead = inquiry.lead()
        mends = inquiry.rivals(lead) if lead else []
        if not mends or not inquiry.is_proof(mends):
            if doubts := [
                Mend(s, trials.wanted, trials.ways[0]) for s in inquiry.doubts(lead, mends)
            ]:
                yield _blame(trials, "unproved", doubts)
            return
        is_missing = not mends[0].edit and trials.seen.is_known(mends[0].statement)
        yield _blame(
            trials, "rivals" if mends[1:] else "missing" if is_missing else "mended", mends
        )
        if trials.tried.crash:
            return
        trials.accept(mends[0])


class Inquiry:
    """The search for one fault."""

    def __init__(self, trials: Trials) -> None:
        self.trials, self.seen = trials, trials.seen
        seen, statements = trials.seen, trials.statements
        self.suspects = [s for s in seen.order if seen.is_suspect(s)]
        self.suspects.sort(key=lambda statement: not seen.is_given_right(statement))
        self.headers = [s for s in statements if s.kind == "header"]
        self.idle = [s for s in statements if seen.is_idle(s)]
        self.failed = [s for s in statements if seen.has_failed(s)]
        self.goal = trials.wanted  # all that is known to come from this one fault
        self._is_thorough = False  # whether there was time to try all the lines around a lead

    def lead(self) -> Mend | None:
        """The likeliest places first: the first wrong value, then loops, and then all the rest."""
        seen, backwards = self.seen, self.seen.order[::-1]
        if seen.outcome.crash:
            before = [s for statement in self.failed for s in seen.upstream(statement)]
            odd = [s for s in before if seen.is_turned(s) or seen.is_misnamed(s)]
            inputs = [s for last in self.failed[::-1] for s in seen.inputs(last).values()]
            likely = [*self._causes(), *odd, *self.failed[::-1], *inputs, *self.headers]
            return self._first_edit(likely) or self._first_edit([*before, *backwards])
        known = [s for s in backwards if seen.grades[s] != UNKNOWN]
        known.sort(key=lambda s: (s.kind == "return", seen.grades[s] != RIGHT))
        rest = sorted(backwards, key=lambda s: [MINOR, RIGHT, PLAIN, UNKNOWN].index(seen.grades[s]))
        feeding = [s for first in self.suspects[:1] for s in seen.producers(first)]
        return (
            self._first_step(filter(seen.has_right_inputs, self.suspects))
            or self._first_edit([*self.headers, *self.idle, *self.suspects[:1], *feeding])
            or self._first_edit(self.suspects)
            or self._first_step(self.suspects)
            or self._first_step(known)  # all that is worked out is right, so a step is missing
            or self._first_edit(rest)
        )

    def rivals(self, lead: Mend) -> list[Mend]:
        """The best mends of the lead's fault, one for each statement. None, if that is in doubt."""
        seen, start = self.seen, lead.statement
        if self._is_unwritten(lead):
            self._is_thorough = True
            return [lead]
        found = self._at_once(lead) or self._around(lead)
        if found and found[0].edit:
            found = _largest([*found, *self._edits(self._partners(found[0]), False, found[0])])
        edits = sorted((mend for mend in found if mend.edit), key=self._orphans)
        if all(start in seen.upstream(mend.statement) for mend in edits):
            # An edit further on may only make up for the lead's slip, which no edit undoes.
            return [*self._sound_steps(found), *edits]
        if all(self._compensates(mend, start) for mend in edits) and not start.is_partial:
            return edits + [step for step in found if step.statement == start]
        return edits

    def _is_unwritten(self, lead: Mend) -> bool:
        """Whether a penalty is missing, and no line that has λ gives a value of its kind."""
        seen, binding = self.seen, self.trials.binding
        roles = binding.roles | binding.variables[0]
        names = {name for name, role in roles.items() if role == "lambda"}
        with_lambda = [s for s in seen.order if names & s.reads]
        with_lambda += [later for s in with_lambda for later in seen.consumers(s)]
        is_alike = (seen.is_number(s) == seen.is_number(lead.statement) for s in with_lambda)
        is_missing = not lead.edit and seen.is_known(lead.statement)
        return is_missing and self.trials.are_penalties(lead.gained) and not any(is_alike)

    def _at_once(self, lead: Mend) -> list[Mend]:
        """Most slips are undone by a plain change to the lead, or to the loop around it."""
        loops = self.headers * (len(self.seen.raw.get(lead.statement, ())) > 1)
        changes = (self._edits([s], False, lead) for s in [*loops, lead.statement])
        return next((found for found in changes if self._settles(found, lead)), [])

    def _around(self, lead: Mend) -> list[Mend]:
        """Edits in ever wider circles until some mend it all, and the steps that do as well."""
        seen, start = self.seen, lead.statement
        steps, upstream = self._steps(lead), seen.upstream(start)
        self.goal = max((step.gained for step in steps), key=len, default=self.goal)
        near = [start, *(step.statement for step in steps), *self.idle, *self.failed]
        near += [s for s in seen.setters(start) if seen.outcome.crash or not seen.is_known(s)]
        near += [s for s in upstream if seen.is_suspect(s) or seen.is_misnamed(s)]
        near += [*self._companions(start), *seen.consumers(start)]
        far = [s for s in upstream if not seen.is_known(s)]
        if start in seen.raw and not seen.is_suspect(start):
            far += seen.order[seen.order.index(start) :]

        found = _largest(self._edits([*near, *self.headers], False, lead))
        if self._settles(found, lead):
            return found
        found = _largest([*found, *self._edits(near, True, lead)])
        for candidates, adding in [(far, False), ([*self.headers, *far], True)]:
            # With no step to show where the fault is, the far lines always get their turn.
            if not self._is_whole(found) or not (steps or adding):
                found = _largest([*found, *self._edits(candidates, adding, lead)])
        self._is_thorough = not self.trials.is_late
        if not self._is_whole(found):
            found += self._edits(upstream, False, lead)
        return _largest([*found, *steps])

    def is_proof(self, mends: Sequence[Mend]) -> bool:
        """A right step takes the place of a whole variable, so it may mend more than one line."""
        if mends[0].edit:
            return self._is_thorough or self._is_whole(mends)
        wrong = (mend.statement for mend in mends if not self.seen.is_known(mend.statement))
        is_shared = any(map(self._companions, wrong))
        return self._is_thorough and not is_shared and not self.seen.outcome.overwritten

    def doubts(self, lead: Mend | None, steps: Sequence[Mend]) -> list[Statement]:
        """Where to look when nothing is proved: the first wrong value, and any on from there up to
        a lead."""
        seen = self.seen
        if seen.outcome.crash:
            inputs = [s for last in self.failed[-1:] for s in seen.inputs(last).values()]
            odd = [s for s in inputs if seen.grades[s] in (MINOR, UNKNOWN)]
            return self._causes()[:1] or [*self.failed[-1:], *odd] * bool(odd)
        if steps:
            return [
                s for step in steps for s in (step.statement, *self._companions(step.statement))
            ]
        if lead:
            behind = [s for s in self.suspects if s in seen.upstream(lead.statement)]
            return [*behind[: MOST_RIVALS - 1], lead.statement]
        used = [s for s in self.suspects if seen.consumers(s)]
        last = [s for s in seen.order if s.kind != "return"][-1:]
        return [
            s
            for first in (used + self.suspects + last)[:1]
            for s in (first, *self._companions(first))
        ]

    def _causes(self) -> list[Statement]:
        """The wrong values that the crashing line depends on."""
        before = {s for statement in self.failed for s in self.seen.upstream(statement)}
        return [s for s in self.suspects if s in before and s not in self.failed]

    def _first_step(self, candidates: Iterable[Statement]) -> Mend | None:
        return next(filter(None, map(self.trials.step, candidates)), None)

    def _first_edit(self, candidates: Sequence[Statement]) -> Mend | None:
        mends = (self.trials.edit(s, adding) for adding in (False, True) for s in candidates)
        return next(filter(None, mends), None)

    def _edits(self, candidates: Iterable[Statement], adding: bool, lead: Mend) -> list[Mend]:
        return _covering((self.trials.edit(s, adding) for s in candidates), lead)

    def _steps(self, lead: Mend) -> list[Mend]:
        """Where a right step helps, going back from the lead. The value there may be right, but for
        another step: Δ in place of Δ/m, or z in place of a."""
        queue, steps = [lead.statement] * (not self.seen.outcome.crash), []
        for statement in queue:
            steps += (found := _covering([self.trials.step(statement)], lead))
            if found or statement is lead.statement or not self.seen.is_known(statement):
                queue += [s for s in self.seen.producers(statement) if s not in queue]
        return steps

    def _companions(self, statement: Statement) -> list[Statement]:
        """The other lines that fill in its variables, or were meant to, and that no step checks."""
        seen, names = self.seen, statement.reads.union(statement.targets)
        own = (s for s in seen.statements if s.function == statement.function and s != statement)
        return [
            s
            for s in own
            if (s.is_partial and s.targets == statement.targets)
            or (s.is_partial and not seen.is_known(s) and names.issuperset(s.targets))
            or (
                s.kind == "expression"
                and s.reads.intersection([*seen.inputs(statement), *statement.given])
            )
            or (s.targets and s not in seen.raw and statement.reads.issuperset(s.targets))
        ]

    def _compensates(self, mend: Mend, start: Statement) -> bool:
        """Whether an edit turns a right value to suit the wrong one after it."""
        is_scaled = mend.edit and mend.edit.hint in COMPENSABLE
        return bool(
            is_scaled and self.seen.is_known(mend.statement) and self.seen.is_suspect(start)
        )

    def _partners(self, mend: Mend) -> list[Statement]:
        """Statements whose slip an edit may only have matched."""
        if mend.edit and mend.edit.hint == ORDER:
            return [s for s in self.seen.order if re.search("reshape|ravel|flatten", s.text)]
        if mend.edit and mend.edit.hint in COMPENSABLE and not self.trials.step(mend.statement):
            return [*self.idle, *self.seen.consumers(mend.statement)]
        return self.idle

    def _is_whole(self, mends: Sequence[Mend]) -> bool:
        return any(mend.gained >= self.goal for mend in mends)

    def _settles(self, changes: Sequence[Mend], lead: Mend) -> bool:
        """A swap or a removal that mends all, where the value is wrong, needs no second opinion."""
        plain = (
            mend.statement
            for mend in changes
            if not (self._orphans(mend) or self._compensates(mend, lead.statement))
            and not _turns_targets(mend)
        )
        return self._is_whole(changes) and any(
            s.kind == "header" or self.seen.is_suspect(s) or self.trials.step(s) for s in plain
        )

    def _orphans(self, mend: Mend) -> bool:
        """Whether an edit drops a variable's only use. The learner meant to use it, so the fault
        may be where it is set."""
        statement = mend.statement

        def reads(text: str, name: str) -> bool:
            return len(re.findall(rf"\b{re.escape(name)}\b", text)) > (name in statement.targets)

        return any(
            reads(statement.text, name)
            and not reads((mend.edit or statement).text, name)
            and self.seen.is_only_reader(statement, name)
            for name in self.seen.inputs(statement)
        )

    def _sound_steps(self, mends: list[Mend]) -> list[Mend]:
        """A right step makes up for all that went before. So it shows the fault only in the first
        wrong value, and only if all that this is made from is right."""
        seen, steps = self.seen, [mend for mend in mends if not mend.edit]
        wrong = [step.statement for step in steps if not seen.is_known(step.statement)]
        # A constant may be as it should be, and only be used in the wrong place.
        causes = {s for s in wrong if seen.grades[s] != PLAIN or s.reads.intersection(s.targets)}
        sound = [
            step
            for step in steps
            if not causes.intersection(seen.upstream(step.statement))
            and seen.has_right_inputs(step.statement)
        ]
        if not wrong:
            return sound[:1]  # a step is missing, and the lead is the latest place for it
        is_found = any(step.statement in wrong for step in sound)
        return sound[::-1] if is_found else []


def _turns_targets(mend: Mend) -> bool:
    """Whether `a, b = ...` became `b, a = ...`. A later line may read the wrong one instead."""
    targets = mend.statement.targets
    words = re.findall(r"[\w.]+", (mend.edit or mend.statement).text.partition("=")[0])
    return len(targets) > 1 and tuple(word for word in words if word in targets) != targets


def _covering(mends: Iterable[Mend | None], lead: Mend) -> list[Mend]:
    return [mend for mend in mends if mend and mend.gained >= lead.gained]


def _largest(mends: Sequence[Mend]) -> list[Mend]:
    """Those that gain the most, and of those the first for each statement."""
    most = max((len(mend.gained) for mend in mends), default=0)
    first: dict[Statement, Mend] = {}
    for mend in mends:
        if len(mend.gained) == most:
            first.setdefault(mend.statement, mend)
    return list(first.values())


def _blame(trials: Trials, kind: str, mends: Sequence[Mend]) -> Blame:
    seen, (statement, gained, _, edit) = trials.seen, mends[0]
    latest = {name: s for s in seen.before(statement) for name in s.targets}
    right = [name for name, s in latest.items() if seen.grades[s] == RIGHT]
    is_wrong = seen.grades.get(statement) == UNKNOWN and statement.kind != "return"
    places = [place for mend in mends[:MOST_RIVALS] for place in _places(mend)]
    return Blame(
        "doubtful" if kind == "unproved" and seen.is_known(statement) else kind,
        list(dict.fromkeys(places)),
        " and ".join(statement.targets) * is_wrong,
        [n for n in right if n not in (RESULT, *statement.targets)] * (statement in seen.raw),
        {term for term, _ in gained},
        trials.right | gained >= trials.pieces or bool(trials.tried.crash),
        edit.hint if edit else "",
        _diff(statement, edit) if edit else "",
    )


def _changed_lines(statement: Statement, edit: Edit) -> list[tuple[int, str, str]]:
    source = statement.source
    pairs = zip(source.text.split("\n"), edit.applied(source)[source].split("\n"), strict=False)
    return [(line, old, new) for line, (old, new) in enumerate(pairs, 1) if old != new]


def _places(mend: Mend) -> list[Place]:
    """An edit shows one line. A step shows only the statement, which may have several."""
    if mend.edit:
        return [mend.statement.source.place(_changed_lines(mend.statement, mend.edit)[0][0])]
    return mend.statement.places


def _diff(statement: Statement, edit: Edit) -> str:
    changed = _changed_lines(statement, edit)
    return "\n".join(f"- {old.strip()}\n+ {new.strip()}" for _, old, new in changed)
