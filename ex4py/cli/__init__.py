"""The `ex4py` command. Each subcommand's module is imported only when it runs."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from ex4py.cli.parser import build_parser
from ex4py.display.escaping import printable


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = build_parser()
    options = parser.parse_args(argv)
    if options.command is None:
        parser.print_help()
        return 0
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(message)
            status = import_module(f"ex4py.cli.{options.command}_command").main(options)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        _say("interrupted.")
        return 130
    except MemoryError:
        _say("error: there is not enough memory. Use fewer examples or smaller layers.")
    except (ValueError, OSError, UserWarning) as error:
        _say(f"error: {error}")
    return 2


def _say(message: object) -> None:
    print(printable(f"ex4py: {message}"), file=sys.stderr)
