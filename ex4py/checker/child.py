"""The process in which a learner's files run. `process.py` starts it, in a scratch folder."""

import faulthandler
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from ex4py.checker.finder import find
from ex4py.checker.grading import grade
from ex4py.checker.report import failure
from ex4py.checker.samples import sample
from ex4py.checker.solution import Unusable


def work(request: dict[str, Any]) -> dict[str, Any]:
    try:
        with find(Path(request["path"]), request["cost"]) as solution:
            graded = grade(solution, request["cost"], request["gradient"], request["strict"])
            wanted = request["sample"]
            samples = {} if wanted is None else sample(solution, graded, frozenset(wanted))
            return {"report": vars(graded.report), **samples}
    except (Unusable, OSError) as error:
        return {"report": vars(failure("load-error", str(error)))}


if __name__ == "__main__":
    request, scratch = json.loads(sys.argv[1]), Path.cwd().parent
    with (scratch / "stuck.txt").open("w") as stuck:
        # This ends even a loop inside C, and even if our parent is gone. It also says where.
        seconds = max(request["deadline"] - time.time(), 0.001)
        faulthandler.dump_traceback_later(seconds, file=stuck, exit=True)
        (scratch / "result.json").write_text(json.dumps(work(request)))
    os._exit(0)  # without waiting for any thread that the learner started
