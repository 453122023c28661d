"""What is kept of each report, and the spreadsheet made of that."""

import csv
import io
from collections.abc import Sequence
from typing import NamedTuple

from ex4py.checker.exercises import EXERCISES
from ex4py.checker.report import Report
from ex4py.display.escaping import printable

LONGEST_MISTAKE = 200  # characters


class Mark(NamedTuple):
    """`parts` has the points of each scored part, and the status of any other.
    `mistakes` has each finding's words, by its id."""

    student: str
    verdict: str
    score: int
    exercise: int | None
    parts: dict[str, str]
    mistakes: dict[str, str]
    file: str


def summarise(student: str, report: Report) -> Mark:
    parts = {part.name: str(part.points) if part.out_of else part.status for part in report.parts}
    mistakes = {
        finding.id: finding.what[:LONGEST_MISTAKE] + "…" * (len(finding.what) > LONGEST_MISTAKE)
        for finding in report.findings
    }
    file = report.file or ""
    return Mark(student, report.verdict, report.score, report.exercise, parts, mistakes, file)


def part_names(marks: Sequence[Mark], only_scored: bool = False) -> list[str]:
    """The parts of each exercise that anyone was graded on."""
    numbers = sorted({mark.exercise for mark in marks if mark.exercise}, reverse=True) or [4]
    parts = (part for number in numbers for part in EXERCISES[number].parts.items())
    return list(dict.fromkeys(name for name, (points, _) in parts if points or not only_scored))


def as_csv(marks: Sequence[Mark]) -> bytes:
    """Excel needs the byte order mark to read UTF-8."""
    parts, text = part_names(marks), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student", "verdict", "score", *parts, "mistakes", "file"])
    for mark in marks:
        cells = [mark.student, mark.verdict, str(mark.score)]
        cells += [mark.parts.get(name, "") for name in parts]
        writer.writerow(map(_inert, [*cells, ", ".join(mark.mistakes), mark.file]))
    return text.getvalue().encode("utf-8-sig")


def _inert(cell: str) -> str:
    """Put an apostrophe before whatever a spreadsheet could run as a formula.

    Where the decimal mark is a comma, Excel begins a new cell at each semicolon instead.
    """
    pieces = printable(cell).replace("\n", " ").replace("\t", " ").split(";")
    return ";".join("'" * p.lstrip(' "').startswith(tuple("=+-@")) + p for p in pieces)
