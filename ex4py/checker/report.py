"""The checker's verdict, and how it looks in a terminal, a notebook and JSON."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ex4py.files.escaping import printable

COLOURS = {"correct": "green", "right": "green", "wrong": "red", "error": "red"}


class Finding(NamedTuple):
    id: str
    what: str
    evidence: str = ""
    hint: str = ""

    @property
    def message(self) -> str:
        return " ".join(filter(None, [self.what, self.evidence, self.hint]))


class Part(NamedTuple):
    """`status` is right, partly right, wrong, unfinished, error, not found or not checked."""

    name: str
    status: str
    points: int = 0
    out_of: int = 0


@dataclass(repr=False)
class Report:
    """`verdict` is correct, wrong, unfinished or error. `changes` lead to Octave's conventions."""

    verdict: str
    subject: str = ""
    parts: list[Part] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    conventions: dict[str, str] = field(default_factory=dict)
    changes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:  # JSON turns these into lists
        self.parts = [Part(*part) for part in self.parts]
        self.findings = [Finding(*finding) for finding in self.findings]

    @property
    def score(self) -> int:
        return sum(part.points for part in self.parts)

    def to_dict(self) -> dict[str, Any]:
        """What `ex4py check --json` prints."""
        return {
            "verdict": self.verdict,
            "score": self.score,
            "parts": [part._asdict() for part in self.parts],
            "conventions": self.conventions,
            "findings": [{"id": f.id, "message": f.message} for f in self.findings],
        }

    def __rich_console__(self, console: Any, options: Any) -> Iterator[Any]:
        from rich.padding import Padding
        from rich.text import Text

        def text(words: str, style: str = "", indent: int = 0) -> Padding:
            return Padding(Text(printable(words), style), (0, 0, 0, indent), expand=False)

        heading = f"{self.verdict.capitalize()}: {self.score}/100"
        colour = COLOURS.get(self.verdict, "yellow")
        yield Text.assemble((heading, f"bold {colour}"), "   ", printable(self.subject))
        if self.parts:
            yield Text()
        for name, status, points, out_of in self.parts:
            marks = f"{points:>2}/{out_of}" if out_of else ""
            yield Text.assemble(f"  {name:<24}{marks:<8}", (status, COLOURS.get(status, "yellow")))
        for finding in self.findings:
            yield from (Text(), text(f"{finding.what} [{finding.id}]", "bold"))
            if finding.evidence:
                yield text(finding.evidence, indent=2)
            if finding.hint:
                yield text(f"Hint: {finding.hint}", indent=2)
        if self.conventions:
            listed = "; ".join(f"{topic}: {name}" for topic, name in self.conventions.items())
            yield from (Text(), text("Conventions", "bold"), text(listed, indent=2))
        if self.changes:
            yield from (Text(), text("To exchange vectors with Octave", "bold"))
            yield from (text(change, indent=2) for change in self.changes)
        for note in self.notes:
            yield from (Text(), text(note))

    def _recorded(self) -> Any:
        from rich.console import Console

        console = Console(file=io.StringIO(), width=88, record=True, force_jupyter=False)
        console.print(self)
        return console

    def __repr__(self) -> str:
        return "\n".join(map(str.rstrip, self._recorded().export_text().splitlines()))

    def _repr_html_(self) -> str:
        return self._recorded().export_html(inline_styles=True, code_format="<pre>{code}</pre>")


def failure(id_: str, what: str, hint: str = "") -> Report:
    """The report on a solution that could not be graded."""
    return Report("error", findings=[Finding(id_, what, "", hint)])
