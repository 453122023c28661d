"""Decide which statement is at fault, from the trials that mend the code.

First find a lead: any statement where a change helps. A slip can often be made up for in the lines
around it, as a lost 1/m can, so then try those too. A line is proved only if it has no rival.
"""

import re
from collections.abc import Iterable, Sequence
from functools import partial

from ex4py.checker.diagnosis import evidence
from ex4py.checker.diagnosis.edit_rules import NAME, ORDER
from ex4py.checker.diagnosis.recording import MINOR, PLAIN, RIGHT, UNKNOWN
from ex4py.checker.diagnosis.trials import Mend, Trials
from ex4py.checker.loading.statements import Statement

MOST_RIVALS = 3  # statements that are shown for one fault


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
        edits = sorted((mend for mend in found if mend.edit), key=partial(evidence.orphans, seen))
        if all(start in seen.upstream(mend.statement) for mend in edits):
            # An edit further on may only make up for the lead's slip, which no edit undoes.
            return [*evidence.sound_steps(seen, found), *edits]
        if all(evidence.compensates(seen, mend, start) for mend in edits) and not start.is_partial:
            return edits + [step for step in found if step.statement == start and not step.edit]
        return edits

    def _is_unwritten(self, lead: Mend) -> bool:
        """Whether a penalty is missing, and no line that has λ gives a value of its kind."""
        seen, binding = self.seen, self.trials.binding
        roles = binding.roles | binding.variables[0]
        names = {name for name, role in roles.items() if role == "lambda"}
        with_lambda = [s for s in seen.order if names & s.reads]
        with_lambda += [later for s in with_lambda for later in seen.consumers(s)]
        is_alike = (seen.is_number(s) == seen.is_number(lead.statement) for s in with_lambda)
        is_missing = bool(names) and not lead.edit and seen.is_known(lead.statement)
        return is_missing and self.trials.are_penalties(lead.gained) and not any(is_alike)

    def _at_once(self, lead: Mend) -> list[Mend]:
        """Most slips are undone by a plain change to the lead, or to the loop around it."""
        loops = self.headers * (len(self.seen.raw.get(lead.statement, ())) > 1)
        changes = (self._edits([s], False, lead) for s in [*loops, lead.statement])
        if found := next((found for found in changes if self._settles(found, lead)), []):
            return found
        added = self._edits([lead.statement], True, lead)
        named = [mend for mend in added if mend.hint == NAME]
        return named if self._settles(named, lead) else []

    def _around(self, lead: Mend) -> list[Mend]:
        """Edits in ever wider circles until some mend it all, and the steps that do as well."""
        seen, start = self.seen, lead.statement
        steps, upstream = self._steps(lead), seen.upstream(start)
        self.goal = max((step.gained for step in steps), key=len, default=self.goal)
        near = [start, *(step.statement for step in steps), *self.idle, *self.failed]
        near += [s for s in seen.setters(start) if seen.outcome.crash or not seen.is_known(s)]
        near += [s for s in upstream if seen.is_suspect(s) or seen.is_misnamed(s)]
        near += [*evidence.companions(self.seen, start), *seen.consumers(start)]
        far = [s for s in upstream if not seen.is_known(s)]
        if start in seen.raw and not seen.is_suspect(start):
            far += seen.order[seen.order.index(start) :]

        found = _largest(self._edits([*near, *self.headers], False, lead))
        if self._settles(found, lead):
            return found
        found = _largest([*found, *self._edits(near, True, lead)])
        for candidates, adding in [(far, False), ([*self.headers, *far], True)]:
            # With no step or crash to show where the fault is, the far lines always get their turn.
            if not self._is_whole(found) or not (steps or adding or self.failed):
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
        is_shared = any(evidence.companions(self.seen, statement) for statement in wrong)
        return self._is_thorough and not is_shared and not self.seen.outcome.overwritten

    def doubts(self, lead: Mend | None, steps: Sequence[Mend]) -> list[Statement]:
        """Where to look when nothing is proved: the first wrong value, and any on from there up to
        a lead."""
        seen = self.seen
        if seen.outcome.crash:
            inputs = [s for last in self.failed[-1:] for s in seen.inputs(last).values()]
            odd = [s for s in inputs if seen.grades[s] in (MINOR, UNKNOWN)]
            return self._causes()[:1] or [*self.failed[-1:], *odd] * bool(odd)
        if lead and not steps:
            upstream = seen.upstream(lead.statement)
            behind = [s for s in self.suspects if s in upstream]
            return [*behind[: MOST_RIVALS - 1], lead.statement]
        used = [s for s in self.suspects if seen.consumers(s)]
        last = [s for s in seen.order if s.kind != "return"][-1:]
        firsts = [step.statement for step in steps] or (used + self.suspects + last)[:1]
        return [s for first in firsts for s in (first, *evidence.companions(seen, first))]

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

    def _partners(self, mend: Mend) -> list[Statement]:
        """Statements whose slip an edit may only have matched."""
        if mend.hint == ORDER:
            return [s for s in self.seen.order if re.search("reshape|ravel|flatten", s.text)]
        if mend.hint in evidence.COMPENSABLE and not self.trials.step(mend.statement):
            return [*self.idle, *self.seen.consumers(mend.statement)]
        return self.idle

    def _is_whole(self, mends: Sequence[Mend]) -> bool:
        return any(mend.gained >= self.goal for mend in mends)

    def _settles(self, changes: Sequence[Mend], lead: Mend) -> bool:
        """A swap or a removal that mends all, where the value is wrong, needs no second opinion."""
        seen = self.seen

        def is_plain(mend: Mend) -> bool:
            statement = mend.statement
            if evidence.orphans(seen, mend) or evidence.turns_targets(mend):
                return False
            if evidence.compensates(seen, mend, lead.statement):
                return False
            is_wrong = statement in (*self.headers, *self.failed, *self.suspects)
            return is_wrong or bool(self.trials.step(statement))

        return self._is_whole(changes) and any(map(is_plain, changes))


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
