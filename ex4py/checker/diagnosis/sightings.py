"""Lines that are found by reading the code, for the mistakes that no trial can place."""

from collections.abc import Iterable

from ex4py.checker.calling.attempts import Attempt
from ex4py.checker.diagnosis.findings import ignored_sizes
from ex4py.checker.loading.statements import Statement, statements
from ex4py.checker.loading.tokens import tokenise
from ex4py.checker.report import Finding


def with_sightings(finding: Finding, tried: Attempt, attempts: Iterable[Attempt]) -> Finding:
    """`tried` is behind the finding, and is one of the `attempts`."""
    if finding.id == "hard-coded-size":
        sizes = ignored_sizes(tried).values() or [5000]
        for statement in _having(tried, {str(size + by) for size in sizes for by in (0, 1)}):
            return finding._replace(place=statement.place, about="This line has such a number.")
    if finding.id == "mutates-input" and finding.place:
        own = _having(tried, {"=", "+=", "-=", "*=", "/="})
        for k, writer in ((k, s) for k, s in enumerate(own) if finding.place in s.places):
            names = set(writer.targets)
            for alias in (s for s in own[:k][::-1] if names & (set(s.targets) - s.reads)):
                about = "The first of these lines writes to it, as the second has made no copy."
                return finding._replace(others=(alias.place,), about=about)
    if finding.id == "labels-mismatch" and finding.place and "oneVsAll" not in tried.matches:
        # The predictions are held to the labels of what was trained: oneVsAll, or else the cost.
        trained = [a for a in attempts if a.matches.keys() & {"oneVsAll", "cost"}][-1:]
        uses = (s for other in trained for s in _having(other, {"==", "-"}))
        for statement in (s for s in uses if "y" in s.reads):
            place = max(statement.places, key=lambda place: "==" in place.source)
            about = "These lines count the labels differently. Any of them may be the one to mend."
            return finding._replace(others=(*finding.others, place), about=about, proved=False)
    return finding


def _having(tried: Attempt, tokens: set[str]) -> list[Statement]:
    binding = tried.way.binding
    return [
        statement
        for statement in statements(binding.spans, binding.program.octave)
        if any(token.text in tokens for token in tokenise(statement.text, binding.program.octave))
    ]
