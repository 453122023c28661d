"""`ex4py check`: the report on a learner's files."""

import json
from argparse import Namespace

from ex4py.checker import check_path
from ex4py.cli.console import checker_options, show

STATUS = {"correct": 0, "wrong": 1, "unfinished": 1, "error": 2}


def main(options: Namespace) -> int:
    report = check_path(options.path, checker_options(options))
    if options.json:
        print(json.dumps(report.to_dict(), indent=2))
    else:
        show(report.blocks())
    return STATUS[report.verdict]
