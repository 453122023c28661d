"""The process in which a learner's files run. isolation.py starts it, in a scratch folder."""

import faulthandler
import os
import pickle
import socket
import sys
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

MAX_MEMORY = 8 * 2**30


def _refuse(*arguments: object) -> None:
    raise OSError("ex4py checks offline, so that nothing is ever submitted")


def main() -> None:
    scratch = Path.cwd().parent
    os.dup(1)  # our parent waits for this to close, and nothing else may write to it
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))

    socket.socket.connect = _refuse  # type: ignore[method-assign]

    def publish(result: object) -> None:
        (scratch / "draft").write_bytes(pickle.dumps(result))
        (scratch / "draft").replace(scratch / "result")

    job, arguments, seconds = pickle.loads((scratch / "request").read_bytes())
    with (scratch / "stuck").open("w") as stuck:
        # This ends even a loop inside C, and even if our parent is gone. It also says where.
        faulthandler.dump_traceback_later(seconds, file=stuck, exit=True)
        resolve_name(job)(*arguments, publish)
    os._exit(0)  # without waiting for any thread that the learner started


if __name__ == "__main__":
    main()
