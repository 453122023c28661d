"""A progress bar for runs that turn out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

Draw = Callable[[int, float], None]

PATIENCE = 0.5  # seconds before a bar appears unasked
REDRAW = 0.1


@contextmanager
def progress_bar(total: int, show: bool | None) -> Iterator[Draw]:
    """Yield a function to call with each iteration's number and cost.

    With `show=None` the bar appears only on a terminal or in a notebook, once the run proves long.
    """
    in_notebook = _in_notebook()
    wanted = (in_notebook or sys.stderr.isatty()) if show is None else show
    due = time.monotonic() + (0 if show else PATIENCE)
    draw: Draw | None = None
    latest = (0, 0.0)

    def update(done: int, cost: float) -> None:
        nonlocal draw, due, latest
        latest = (done, cost)
        if wanted and time.monotonic() >= due:
            draw = draw or stack.enter_context((_line if in_notebook else _bar)(total))
            draw(*latest)
            due = time.monotonic() + REDRAW

    with ExitStack() as stack:
        yield update
        if draw:
            draw(*latest)


def _in_notebook() -> bool:
    """Whether a Jupyter kernel runs this code. Importing one, as oct2py does, is not enough."""
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


@contextmanager
def _bar(total: int) -> Iterator[Draw]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(30), MofNCompleteColumn(), "{task.description}", TimeRemainingColumn()
    with Progress("Training", *columns, console=Console(stderr=True), auto_refresh=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda done, cost: bar.update(
            task, completed=done, description=f"cost {cost:.6f}", refresh=True
        )


@contextmanager
def _line(total: int) -> Iterator[Draw]:
    """rich's bar needs ipywidgets in a notebook, while a carriage return works in all of them."""

    def draw(done: int, cost: float) -> None:
        filled = "━" * (30 * done // total)
        print(f"\rTraining {filled:<30} {done}/{total} cost {cost:.6f}", end="", flush=True)

    yield draw
    print()
