"""Which entries are one student's, and what that student is called."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from ex4py.classroom.entries import Entry

MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
# In a name such as hw4_2025_1234_name.py, the first two words are the whole class's.
CANVAS = re.compile(
    r"(?!(?i:ex|exercise|hw|homework|assignment|lab|submission|student|ml|cs)\d*_)"
    r"(?P<name>[^_]+)_(?:(?i:late)_)?(?P<id>[1-9]\d*)_"
    r"(?:[1-9]\d*_(?P<file>.+)|(?:text|link)\.html)"
)
RESUBMITTED = re.compile(r"-\d+(?=\.\w+$)")  # Canvas's mark on a name that it has seen before


class Submission(NamedTuple):
    """`entries` are by the name that each had before a course's site renamed it."""

    student: str
    entries: dict[str, Entry]


def exported(entry: Entry) -> re.Match[str] | None:
    """The parts of the name that Moodle or Canvas gave an entry, if one of them did."""
    return MOODLE.fullmatch(entry.name) or (
        None if entry.is_folder else CANVAS.fullmatch(entry.name)
    )


def stem(entry: Entry) -> str:
    return entry.name if entry.is_folder else PurePosixPath(entry.name).stem


def roster(entries: Iterable[Entry]) -> list[Submission]:
    """The students in order. Namesakes are told apart by their number, or their entry's suffix."""
    groups: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.name):
        if match := exported(entry):
            groups[match["name"], f"{match['name']} ({match['id']})"].append(entry)
        else:
            groups[stem(entry), entry.name].append(entry)
    namesakes = Counter(_folded(short) for short, _ in groups)
    taken: set[str] = set()
    found = []
    for (short, long), own in groups.items():
        name = unused(short if namesakes[_folded(short)] == 1 else long, taken)
        found.append(Submission(unicodedata.normalize("NFC", name), _by_own_name(own)))
    return sorted(found, key=lambda submission: natural(submission.student))


def unused(name: str, taken: set[str]) -> str:
    """Take `name`, or name-2, and so on. Case does not count, as on Windows and macOS."""
    free, number = name, 1
    while _folded(free) in taken:
        free = f"{name}-{(number := number + 1)}"
    taken.add(_folded(free))
    return free


def natural(name: str) -> list[str | int]:
    """A key that sorts student-2 before student-10."""
    return [int(p) if k % 2 else p for k, p in enumerate(re.split(r"(\d{1,99})", _folded(name)))]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKD", name).casefold()


def _by_own_name(entries: list[Entry]) -> dict[str, Entry]:
    """Octave and `import` find a file by its name, so it gets that back unless another has it."""
    found: dict[str, Entry] = {}
    for entry in reversed(entries):
        match = exported(entry)
        given = match and match["file"] or ""
        first = RESUBMITTED.sub("", given) if match and match.re is CANVAS else given
        names = (name for name in (first, given) if name.strip(".") and name not in found)
        found[next(names, entry.name)] = entry
    return found
