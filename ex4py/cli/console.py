"""The terminal that commands print to."""

import sys

from rich.console import Console


def new_console() -> Console:
    """It never reads text as markup, and it wraps lines only for a terminal."""
    width = None if sys.stdout.isatty() else 1000
    return Console(markup=False, highlight=False, emoji=False, width=width)
