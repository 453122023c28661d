"""`ex4py check`: the report on a learner's files."""

import json
from argparse import Namespace
from pathlib import Path

from ex4py.checker import check_path
from ex4py.checker.report import Report, failure
from ex4py.classroom.recognition import several_students
from ex4py.cli.console import checker_options, show

STATUS = {"correct": 0, "wrong": 1, "unfinished": 1, "error": 2}


def main(options: Namespace) -> int:
    settings = checker_options(options)
    report = _refuse_class(options.path) or check_path(options.path, settings)
    if options.json:
        print(json.dumps(report.to_dict(), indent=2))
    else:
        show(report.blocks())
    return STATUS[report.verdict]


def _refuse_class(path: Path) -> Report | None:
    if not (students := several_students(path)):
        return None
    names = ", ".join(students[:3]) + ", ..." * (len(students) > 3)
    quoted = f'"{path}"' if " " in str(path) else path
    return failure(
        "several-students",
        f"{path} seems to hold the work of several students: {names}",
        f"Mark them all with `ex4py grade {quoted} --out marks`, or name one folder or file in it.",
    )
