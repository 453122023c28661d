"""The checker's verdict on one solution."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ex4py.checker.loading.program import Place
from ex4py.display.document import TONES, Block, Displayed, Table, Text


class Finding(NamedTuple):
    """`place` is a line to look at, with any `others`, and `about` says why. It is `proved` if it
    is the one line whose change was seen to mend the numbers. `fix` is a small edit, as a diff."""

    id: str
    what: str
    evidence: str = ""
    hint: str = ""
    place: Place | None = None
    about: str = ""
    proved: bool = False
    fix: str = ""
    others: tuple[Place, ...] = ()

    @property
    def places(self) -> list[Place]:
        return [self.place, *self.others] if self.place else []

    @property
    def message(self) -> str:
        where = " ".join(f"{place}: {place.source}" for place in self.places)
        where = where.removeprefix(f"{self.place}: ") if str(self.place) in self.what else where
        return " ".join(filter(None, [self.what, where, self.about, self.evidence, self.hint]))

    def to_dict(self) -> dict[str, Any]:
        found: dict[str, Any] = {"id": self.id, "message": self.message}
        if self.place:
            first, *others = (place.to_dict() for place in self.places)
            extras = {"fix": self.fix, "others": others}
            found |= first | {"proved": self.proved} | {k: v for k, v in extras.items() if v}
        return found


class Part(NamedTuple):
    """`status` is right, partly right, wrong, unfinished, error, not found or not checked."""

    name: str
    status: str
    points: int = 0
    out_of: int = 0


class Variable(NamedTuple):
    """One of the learner's variables, beside the lectures' step that has its value."""

    name: str
    line: str
    shape: str
    step: str
    status: str


@dataclass(repr=False)
class Report(Displayed):
    """`verdict` is correct, wrong, unfinished or error. `changes` lead to Octave's conventions.

    `inputs` are the arguments that the main function got, by name, on the test that is quoted.
    """

    verdict: str
    exercise: int | None = None
    file: str | None = None
    subject: str = ""
    parts: list[Part] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    conventions: dict[str, str] = field(default_factory=dict)
    changes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    steps: list[Variable] = field(default_factory=list)
    inputs: dict[str, Any] = field(default_factory=dict)

    @property
    def score(self) -> int:
        return sum(part.points for part in self.parts)

    @property
    def headline(self) -> str:
        if self.verdict != "correct" and self.score == 100:
            fine = ("right", "not found", "not checked")
            spoilt = (f"{p.name} is {p.status}" for p in self.parts if p.status not in fine)
            but = next(spoilt, "strict checking refuses it").replace("is error", "is failing")
            return f"The scored parts are right (100/100), but {but}"
        headline = f"{self.verdict.capitalize()}: {self.score}/100"
        if self.verdict != "correct":
            return headline
        if any(finding.id == "old-library" for finding in self.findings):
            return f"{headline}, but it needs a change to run here"
        return headline if self.score == 100 else f"{headline}, as far as it goes"

    def to_dict(self) -> dict[str, Any]:
        """What `ex4py check --json` prints."""
        return {
            "verdict": self.verdict,
            "score": self.score,
            "parts": [part._asdict() for part in self.parts],
            "conventions": self.conventions,
            "findings": [finding.to_dict() for finding in self.findings],
            "file": self.file,
            "exercise": self.exercise,
            "notes": self.notes,
        } | ({"steps": [variable._asdict() for variable in self.steps]} if self.steps else {})

    def blocks(self) -> Iterator[Block]:
        yield Text(f"{self.headline}   {self.subject}".strip(), "title", TONES[self.verdict])
        if self.parts:
            yield Table(
                [
                    (p.name, f"{p.points:>2}/{p.out_of}" * bool(p.out_of), p.status)
                    for p in self.parts
                ]
            )
        shown = set()
        for finding in self.findings:
            yield Text(f"{finding.what} [{finding.id}]", "heading")
            yield from (Text(f"{place}:  {place.source}", "code") for place in finding.places)
            is_new = (finding.place, finding.about) not in shown
            shown.add((finding.place, finding.about))
            details = [
                finding.about * is_new,
                finding.evidence,
                finding.hint and f"Hint: {finding.hint}",
            ]
            yield from (Text(words, "detail") for words in details if words)
            if finding.fix and is_new:
                yield Text(finding.fix, "code")
        if self.steps:
            yield Text("Your variables, beside the lectures' steps", "heading")
            yield Table(self.steps, ["Variable", "Line", "Shape", "Step", ""])
        if self.conventions:
            yield Text("Conventions", "heading")
            yield Text(
                "; ".join(f"{topic}: {name}" for topic, name in self.conventions.items()), "detail"
            )
        if self.changes:
            yield Text("To exchange vectors with Octave", "heading")
            yield from (Text(change, "detail") for change in self.changes)
        yield from map(Text, self.notes)


def failure(id_: str, what: str, hint: str = "") -> Report:
    """The report on a solution that could not be graded."""
    return Report("error", findings=[Finding(id_, what, "", hint)])
