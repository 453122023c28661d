"""The folder of results: marks.csv, index.html, and a page for each student in feedback/."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from ex4py.checker.report import Report
from ex4py.classroom.entries import is_code, is_zip
from ex4py.classroom.marks import Mark, as_csv, summarise
from ex4py.classroom.pages import OPENING, class_page, student_page
from ex4py.classroom.roster import Submission, natural, unused
from ex4py.files.writing import replacing, require_folder

MARKS, INDEX, FEEDBACK = "marks.csv", "index.html", "feedback"
WINDOWS_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")


class Gradebook:
    """Each student's page is written at once, so that only a row stays in memory."""

    def __init__(self, out: Path, title: str, submissions: Sequence[Submission]) -> None:
        self.out, self.title = out, title
        self.marks: list[Mark] = []
        taken: set[str] = set()
        self.pages = {s.student: f"{unused(_slug(s.student), taken)}.html" for s in submissions}
        (out / FEEDBACK).mkdir(parents=True, exist_ok=True)
        for name in (MARKS, INDEX):
            require_folder(out / name)

    def add(self, submission: Submission, report: Report) -> None:
        page = self.out / FEEDBACK / self.pages[submission.student]
        _write(page, student_page(submission, report))
        self.marks.append(summarise(submission.student, report))

    def save(self) -> None:
        """This also removes an earlier run's other pages, lest they be handed back."""
        self.marks.sort(key=lambda mark: natural(mark.student))
        links = {student: f"{FEEDBACK}/{quote(page)}" for student, page in self.pages.items()}
        _write(self.out / MARKS, as_csv(self.marks))
        _write(self.out / INDEX, class_page(self.title, self.marks, len(self.pages), links))
        current = {(self.out / FEEDBACK / self.pages[m.student]).stat().st_ino for m in self.marks}
        for page in (self.out / FEEDBACK).glob("*.html"):
            if _is_ours(page) and page.stat().st_ino not in current:  # names may differ in case
                page.unlink()


def require_free(out: Path, force: bool) -> None:
    if out.exists() and not out.is_dir():
        raise ValueError(f"{out} is a file. Give --out a folder.")
    for path in () if force else (out / MARKS, out / INDEX, *out.glob(f"{FEEDBACK}/*.html")):
        if path.exists():
            raise ValueError(f"{path} exists. Use --force to replace it, or another --out.")


def results_within(folder: Path, out: Path) -> set[str]:
    """The entries of a class's folder that hold this run's results, or an earlier one's."""
    home, target = folder.resolve(), out.resolve()
    if home in (target, target / FEEDBACK):
        raise ValueError("The marks would lie among the submissions. Give --out another folder.")
    names = {page.parent.name for page in home.glob(f"*/{INDEX}") if _is_ours(page)}
    names = {name for name in names if not _holds_work(home / name)}
    if target.is_relative_to(home):
        name = target.relative_to(home).parts[0]
        if _holds_work(home / name):
            raise ValueError(f"{folder / name} is a student's work. Give --out another folder.")
        names.add(name)
    return names


def _holds_work(folder: Path) -> bool:
    return any(is_code(path.name) or is_zip(path.name) for path in folder.rglob("*"))


def _is_ours(page: Path) -> bool:
    try:
        with page.open("rb") as file:
            return file.read(len(OPENING)) == OPENING.encode()
    except OSError:
        return False


def _slug(student: str) -> str:
    """A file name that every system takes."""
    name = re.sub(r"[^\w-]+", "_", student)[:50].strip("_-") or "student"
    return name + "_" * bool(WINDOWS_DEVICE.fullmatch(name))


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
