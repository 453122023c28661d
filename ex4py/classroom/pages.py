"""The class's page and each student's, as HTML that needs no other file."""

import html
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import mean, median

from ex4py.checker.report import Report
from ex4py.classroom.marks import Mark, part_names
from ex4py.classroom.roster import Submission
from ex4py.display.document import STYLE, Block, Link, Table, Text, as_html
from ex4py.display.escaping import printable

OPENING = '<!doctype html>\n<html lang="en">\n<meta name="generator" content="ex4py grade">\n'
PAGE_STYLE = """
:root { color-scheme: light dark; font-family: system-ui, sans-serif; }
body { margin: 2em auto; padding: 0 1em; max-width: 72em; }
body .ex4py { max-width: none; } h1 { font-size: 1.5em; margin: 0 0 .4em; overflow-wrap: anywhere; }
body .ex4py .heading { margin-top: 1.6em; } .ex4py p { max-width: 60em; }
.ex4py .title { white-space: pre-wrap; } .ex4py a { white-space: nowrap; } th { font-size: .85em; }
"""
VERDICTS = ("correct", "wrong", "unfinished", "error")
MOST_MISTAKES = 10
LONGEST_BAR = 30


def student_page(submission: Submission, report: Report) -> bytes:
    """It names no other student and links to nothing, so it can be handed back."""
    names = ", ".join(sorted(entry.name for entry in submission.entries.values()))
    return _page(submission.student, [*report.blocks(), Text(f"Handed in: {names}")])


def class_page(title: str, marks: Sequence[Mark], total: int, links: Mapping[str, str]) -> bytes:
    blocks = [*overview(marks, total), *_spread(marks), *_commonest(marks)]
    return _page(f"Marks for {title}", [*blocks, *_students(marks, links)])


def overview(marks: Sequence[Mark], total: int) -> Iterator[Block]:
    if len(marks) < total:
        yield Text(f"Stopped early: {len(marks)} of {total} students are marked.", "title", "bad")
    verdicts, scores = Counter(mark.verdict for mark in marks), [mark.score for mark in marks]
    counts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in VERDICTS)
    yield Text(
        f"{len(marks)} student{'s' * (len(marks) != 1)}: {counts}. "
        f"Mean score {mean(scores):.1f}, median {median(scores):g}."
    )
    exercises = Counter(mark.exercise for mark in marks if mark.exercise).most_common()
    for number, count in exercises[1:]:
        usual, names = exercises[0][0], [m.student for m in marks if m.exercise == number]
        yield Text(
            f"Marked on exercise {number}, not {usual}: {', '.join(names[:5])}"
            f"{f' and {count - 5} more' * (count > 5)}. "
            f"To mark everyone on the same one, use --exercise {usual}.",
            tone="half",
        )


def _students(marks: Sequence[Mark], links: Mapping[str, str]) -> Iterator[Block]:
    """A table for each exercise. Work that could not be read goes with the commonest."""
    numbers = [n for n, _ in Counter(m.exercise for m in marks if m.exercise).most_common()] or [4]
    for number in numbers:
        own = [mark for mark in marks if (mark.exercise or numbers[0]) == number]
        parts = part_names(own, only_scored=True)
        rows: list[list[str | Link]] = []
        for mark in own:
            link = Link(mark.student, links[mark.student])
            points = [mark.parts.get(name, "") for name in parts]
            rows.append([link, mark.verdict, str(mark.score), *points, ", ".join(mark.mistakes)])
        yield Text("Students" + f" marked on exercise {number}" * (len(numbers) > 1), "heading")
        yield Table(rows, ["Student", "Verdict", "Score", *parts, "Mistakes"])


def _spread(marks: Sequence[Mark]) -> Iterator[Block]:
    counts = Counter(mark.score // 10 * 10 for mark in marks)
    scale = min(LONGEST_BAR / max(counts.values()), 2)
    rows = [
        (
            f"{low}–{low + 9}" if low < 100 else "100",
            str(counts[low]),
            "▇" * max(round(counts[low] * scale), counts[low] > 0),
        )
        for low in range(100, -1, -10)
    ]
    yield Text("Spread of scores", "heading")
    yield Table(rows, ["Score", "Students", ""])


def _commonest(marks: Sequence[Mark]) -> Iterator[Block]:
    wordings: dict[str, Counter[str]] = defaultdict(Counter)
    for mark in marks:
        for id_, words in mark.mistakes.items():
            wordings[id_][words] += 1
    ranked = sorted(wordings.items(), key=lambda pair: (-pair[1].total(), pair[0]))
    rows = [
        (str(said.total()), id_, "For example: " * (len(said) > 1) + said.most_common(1)[0][0])
        for id_, said in ranked[:MOST_MISTAKES]
    ]
    yield Text("Commonest mistakes", "heading")
    yield Table(rows, ["Students", "Mistake", ""]) if rows else Text("None.", "detail")


def _page(title: str, blocks: Iterable[Block]) -> bytes:
    title = html.escape(printable(title))
    return (
        f'{OPENING}<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>{STYLE}{PAGE_STYLE}</style>\n"
        f"<h1>{title}</h1>\n{as_html(blocks)}\n</html>\n"
    ).encode()
