"""Tell a class's folder from one learner's. In doubt it is one learner's, and gets checked."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ex4py.classroom.entries import Entry, File, is_code, is_zip, opened, zipped
from ex4py.classroom.roster import exported, natural, roster, stem

# What names the exercise. Students put these beside their own names.
TOPIC = re.compile(
    r"ex|exercises?|hw|homeworks?|assignments?|labs?|weeks?|ml|machine|learning|programming|"
    r"coursera|stanford|mlclass|course|nn|neural|net(work)?s?|cost|function|submission"
)
# What one learner calls the parts and versions of their own work.
VERSION = re.compile(
    r"py|python|octave|matlab|m|numpy|np|scipy|(py)?torch|tf|tensorflow|keras|jax|sklearn|"
    r"jupyter|ipynb|notebooks?|nb|colab|scripts?|src|source|code|libs?|app|main|core|utils?|"
    r"helpers?|common|tools?|functions|models?|train\w*|tests?|docs?|examples?|demos?|build|dist|"
    r"sol(ution|ved|n)?s?|answers?|templates?|starter|skeleton|blank|empty|orig(inal)?s?|"
    r"ref(erence)?|given|provided|handout|upstream|my|mine|own|work(ing)?|done|complete\w*|"
    r"old(er)?|new(er)?|backups?|bak|copy|archived?|drafts?|final|latest|fixed|v|version|rev|"
    r"attempt|try|take|first|second|third|scratch|te?mp|wip|untitled|parts?|steps?|tasks?|"
    r"(un|non)?vectori[sz]ed|vec|loops?|fast|slow|naive|simple|clean|debug|alt\w*|extra|bonus|"
    r"optional|(un)?reg(ulari[sz]\w+)?|back(ward)?(prop\w*)?|bp|(feed)?forward|grad(ient)?s?|"
    r"mlp|[cdr]nn|mnist|digits?|logistic|regression|multi\w*|classif\w+|predict\w*|sigmoid|"
    r"chapter|ch|lecture|lesson|notes?|projects?|practice|en|english|zh|cn|chinese|before|after"
)
DEFINITION = r"(?i)(?:\bdef +|\bfunction\b[^\n(]{0,99}?)"
SOLUTIONS = [  # exercise 4's and exercise 3's
    re.compile(DEFINITION + r"(nn_?cost|back(ward)?_?prop)"),
    re.compile(DEFINITION + r"(lr_?cost|one_?vs_?all)"),
]
STUDENT_NUMBER = re.compile(r"(?<!\d)(?!(19|20)\d\d([01]\d[0-3]\d)?(?!\d))\d{4}")  # not a date
LARGEST_ZIP = 50 * 10**6
SAMPLE = 12  # entries to look inside
MOST_FILES, MOST_BYTES = 300, 2 * 10**6  # to read of each entry, and of each file


def several_students(path: Path) -> list[str]:
    """The students' names if this folder or zip is a class's, and otherwise none."""
    if path.is_dir() or (is_zip(path.name) and path.is_file()):
        with suppress(ValueError, OSError), opened(path) as entries:
            return _students(entries, is_repository=(path / ".git").exists())
    return []


def _students(entries: list[Entry], is_repository: bool) -> list[str]:
    from_site = roster(filter(exported, entries))
    work = [e for e in entries if e.is_folder or is_code(e.name) or is_zip(e.name)]
    if len(from_site) > 1 and 2 * sum(len(s.entries) for s in from_site) > len(work):
        return [submission.student for submission in from_site]
    if len(work) < 2:
        return []
    shared = set.intersection(*(_words(stem(entry)) for entry in work))
    named = sorted((e for e in work if _is_personal(e, shared)), key=lambda e: natural(e.name))
    if 2 * len(named) <= len(work):
        return []
    # Two names such as ex4_quick and ex4_tidy are as likely to be one learner's.
    words = set.union(*(_words(stem(entry)) for entry in named))
    is_doubtful = is_repository or any(TOPIC.fullmatch(w) or VERSION.fullmatch(w) for w in words)
    sample = named[:SAMPLE]
    if _most_solutions(sample) < max(2 + is_doubtful, len(sample) / 2):
        return []
    return [submission.student for submission in roster(named)]


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _is_personal(entry: Entry, shared: set[str]) -> bool:
    """Whether a name has a student's number, or a word that is not the course's."""
    words = _words(stem(entry))
    if any(map(VERSION.fullmatch, words - shared)):
        return False
    own = {word for word in words if not TOPIC.fullmatch(word) and not VERSION.fullmatch(word)}
    is_lettered = own != words and all(len(word) == 1 for word in own)  # as ex4a and ex4b are
    return bool(STUDENT_NUMBER.search(entry.name) or (own and not is_lettered))


def _most_solutions(entries: list[Entry]) -> int:
    """How many entries solve the same exercise. One that another imports is a part of that."""
    solved: dict[re.Pattern[str], set[str]] = {sign: set() for sign in SOLUTIONS}
    imported: set[str] = set()
    for entry in entries:
        with suppress(ValueError, OSError, EOFError, zipfile.BadZipFile, zlib.error):
            for text in _code(entry.files()):
                imported |= set(re.findall(r"\b(?:import|from) +\.*(\w+)", text)) - {stem(entry)}
                for sign in (sign for sign in SOLUTIONS if sign.search(text)):
                    solved[sign].add(stem(entry))
    return max(len(names - imported) for names in solved.values())


def _code(files: Iterable[File], opens_zips: bool = True) -> Iterator[str]:
    for file in islice(files, MOST_FILES):
        if is_code(file.path.name):
            with file.open() as source:
                yield source.read(MOST_BYTES).decode(errors="replace")
        elif opens_zips and is_zip(file.path.name) and file.size < LARGEST_ZIP:
            with file.open() as source, zipped(source, file.path.name) as inner:
                yield from _code(inner, opens_zips=False)
