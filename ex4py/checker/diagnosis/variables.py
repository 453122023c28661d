"""The table that `--steps` prints: a learner's variables beside the lectures' steps."""

from collections.abc import Iterator, Sequence

from ex4py.checker.calling.attempts import Attempt
from ex4py.checker.diagnosis.recording import PLAIN, Recording
from ex4py.checker.loading.program import Span
from ex4py.checker.loading.statements import RESULT, statements
from ex4py.checker.report import Variable


def variables(tried: Attempt, spans: Sequence[Span]) -> Iterator[Variable]:
    way = tried.way
    seen = Recording(way, statements(spans, way.binding.program.octave), way.probes[0])
    for statement in seen.order:
        file = f"{statement.source.label}:" * (statement.source is not spans[0].source)
        line = f"{file}{statement.place.line}"
        arrays = zip(seen.variables(statement), seen.series(statement), strict=False)
        for (target, grade, step), series in arrays:
            name, shape = "(result)" if target == RESULT else target, str(series[-1].shape)
            if step:
                yield Variable(name, line, shape, step.name, "right")
            elif (statement, target) in seen.suspects and not tried.is_perfect:
                yield Variable(name, line, shape, seen.nearest(series[-1]), "wrong")
            elif grade != PLAIN:
                yield Variable(name, line, shape, "", "on the way")
