"""`ex4py check`: the report on a learner's files."""

import json
from argparse import Namespace

from ex4py.checker.process import check_path

STATUS = {"correct": 0, "wrong": 1, "unfinished": 1, "error": 2}


def main(options: Namespace) -> int:
    report, _ = check_path(
        options.path, options.cost, options.gradient, options.strict, options.timeout
    )
    if options.json:
        print(json.dumps(report.to_dict(), indent=2))
    else:
        from ex4py.cli.console import new_console

        new_console().print(report)
    return STATUS[report.verdict]
