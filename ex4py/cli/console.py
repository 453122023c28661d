"""What the commands share: printing to the terminal, and the checker's options."""

import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields

from ex4py.checker.options import Options
from ex4py.display.document import Block, as_text


def show(blocks: Iterable[Block]) -> None:
    """Lines are wrapped and coloured only for a terminal."""
    if not sys.stdout.isatty():
        print(as_text(blocks, width=1000), flush=True)
        return
    has_colour = not os.environ.get("NO_COLOR") and (os.name != "nt" or "WT_SESSION" in os.environ)
    print(as_text(blocks, min(shutil.get_terminal_size().columns, 100), has_colour))


def checker_options(given: Namespace) -> Options:
    names = [field.name for field in fields(Options) if field.name in given]
    return Options(**{name: getattr(given, name) for name in names}, inputs=False)
