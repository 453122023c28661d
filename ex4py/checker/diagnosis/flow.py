"""Which statements feed which, in one run of a learner's code."""

from collections.abc import Sequence
from functools import cache

from ex4py.checker.loading.statements import RESULT, Statement


class Flow:
    """`order` has those of the `statements` that set something, as they first ran."""

    def __init__(self, statements: Sequence[Statement], order: list[Statement]) -> None:
        self.statements, self.order = statements, order
        self.inputs = cache(self._inputs)  # nearly every question below comes down to this one

    def before(self, statement: Statement) -> list[Statement]:
        return self.order[: self.order.index(statement)] if statement in self.order else self.order

    def _inputs(self, statement: Statement) -> dict[str, Statement]:
        """For each variable that a statement reads, the one that last set it."""
        own = (s for s in self.before(statement) if s.function == statement.function)
        latest = {name: s for s in own for name in s.targets}
        return {name: latest[name] for name in sorted(statement.reads) if name in latest}

    def helpers(self, statement: Statement) -> list[Statement]:
        """The statements of the functions that it calls."""
        called = statement.reads - {statement.function}
        return [s for s in self.before(statement) if s.function in called]

    def producers(self, statement: Statement) -> list[Statement]:
        return [*dict.fromkeys(self.inputs(statement).values()), *self.helpers(statement)]

    def consumers(self, statement: Statement) -> list[Statement]:
        return [s for s in self.order if statement in self.producers(s)]

    def upstream(self, statement: Statement) -> list[Statement]:
        """All that a statement depends on, the nearest first."""
        found = [statement]
        for each in found:
            found += [producer for producer in self.producers(each) if producer not in found]
        return found[1:]

    def setters(self, statement: Statement) -> list[Statement]:
        """All that set a variable which it reads. In a loop, they may come after it."""
        own = (s for s in self.order if s.function == statement.function)
        return [s for s in own if statement.reads.intersection(s.targets)]

    def is_only_reader(self, statement: Statement, name: str) -> bool:
        """Whether no other statement reads the value that this variable has here."""
        producer = self.inputs(statement)[name]
        return all(self.inputs(s).get(name) != producer for s in self.order if s != statement)

    def unused(self, function: str) -> list[str]:
        """The variables that a function sets and never reads."""
        own = [s for s in self.statements if s.function == function]
        read = {name for s in own for name in s.reads - set(s.targets)}
        return sorted({name for s in own for name in s.targets} - read - {RESULT})

    def is_idle(self, statement: Statement) -> bool:
        """Whether it works something out, or updates something, to no purpose."""
        is_update = statement.reads.intersection(statement.targets) and statement in self.order
        return statement.kind == "expression" or bool(is_update and not self.consumers(statement))
