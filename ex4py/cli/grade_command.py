"""`ex4py grade`: marks and feedback for a whole class."""

import sys
from argparse import Namespace
from pathlib import Path

from ex4py.classroom.entries import is_zip, opened
from ex4py.classroom.gradebook import INDEX, MARKS, Gradebook, require_free, results_within
from ex4py.classroom.marking import marking
from ex4py.classroom.pages import overview
from ex4py.classroom.roster import roster
from ex4py.cli.console import checker_options, show
from ex4py.display.document import Text
from ex4py.display.escaping import printable


def main(options: Namespace) -> int:
    folder, out, settings = options.folder, options.out, checker_options(options)
    _require_class(folder)
    results = results_within(folder, out) if folder.is_dir() else set()
    require_free(out, options.force)
    title = (folder.resolve().name if folder.is_dir() else folder.stem).strip(".") or "class"
    with opened(folder) as entries:
        submissions = roster(entry for entry in entries if entry.name not in results)
        if not submissions:
            raise ValueError(f"{folder} is empty. Put in a folder, zip or file for each student.")
        book, total = Gradebook(out, title, submissions), len(submissions)
        with marking(submissions, title, settings) as reports:
            try:
                for done, (submission, report) in enumerate(reports, 1):
                    book.add(submission, report)
                    count = f"{done:>{len(str(total))}}/{total}"
                    line = f"{count}  {submission.student}  {report.headline}"
                    print(printable(line), file=sys.stderr, flush=True)
            finally:  # after Ctrl-C too, and before the wait for the checks that are running
                if book.marks:
                    book.save()
                    written = Text(f"Wrote {out / MARKS} and {out / INDEX}.")
                    show([*overview(book.marks, total), written])
    return 0


def _require_class(path: Path) -> None:
    if not path.exists():
        raise ValueError(f"There is no folder or zip {path}. Check the name.")
    if not path.is_dir() and not (path.is_file() and is_zip(path.name)):
        raise ValueError(
            f"{path} is not a folder or a zip. Name the class's, or use `ex4py check` on one file."
        )
