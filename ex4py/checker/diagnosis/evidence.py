"""Reasons why a change that mends the code may still not be where the slip was made."""

import re

from ex4py.checker.diagnosis.edit_rules import FACTOR, SIGN, TRANSPOSE
from ex4py.checker.diagnosis.recording import PLAIN, Recording
from ex4py.checker.diagnosis.trials import Mend
from ex4py.checker.loading.statements import Statement

COMPENSABLE = SIGN, FACTOR, TRANSPOSE  # kinds of edit that can be made as well in the next line


def orphans(seen: Recording, mend: Mend) -> bool:
    """Whether an edit drops a variable's only use. The learner meant to use it, so the fault
    may be where it is set."""
    statement = mend.statement

    def reads(text: str, name: str) -> bool:
        return len(re.findall(rf"\b{re.escape(name)}\b", text)) > (name in statement.targets)

    return any(
        reads(statement.text, name)
        and not reads((mend.edit or statement).text, name)
        and seen.is_only_reader(statement, name)
        for name in seen.inputs(statement)
    )


def compensates(seen: Recording, mend: Mend, start: Statement) -> bool:
    """Whether an edit turns a right value to suit a wrong one after it, or a crashing line to
    suit a wrong value before it."""
    is_turned = seen.is_known(mend.statement) and seen.is_suspect(start)
    return mend.hint in COMPENSABLE and (is_turned or seen.has_failed(mend.statement))


def companions(seen: Recording, statement: Statement) -> list[Statement]:
    """The other lines that fill in its variables, or were meant to, and that no step checks."""
    names = statement.reads.union(statement.targets)
    variables = {*seen.inputs(statement), *statement.given}

    def is_companion(other: Statement) -> bool:
        if other.kind == "expression":  # such as `theta(1) == 0`
            return bool(other.reads & variables)
        if other.is_partial and (other.targets == statement.targets or not seen.is_known(other)):
            return names.issuperset(other.targets)
        has_not_run = other.targets and other not in seen.raw
        return bool(has_not_run) and statement.reads.issuperset(other.targets)

    own = (s for s in seen.statements if s.function == statement.function and s != statement)
    return list(filter(is_companion, own))


def sound_steps(seen: Recording, mends: list[Mend]) -> list[Mend]:
    """A right step makes up for all that went before. So it shows the fault only in the first
    wrong value, and only if all that this is made from is right."""
    steps = [mend for mend in mends if not mend.edit]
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


def turns_targets(mend: Mend) -> bool:
    """Whether `a, b = ...` became `b, a = ...`. A later line may read the wrong one instead."""
    targets = mend.statement.targets
    words = re.findall(r"[\w.]+", (mend.edit or mend.statement).text.partition("=")[0])
    return len(targets) > 1 and tuple(word for word in words if word in targets) != targets
