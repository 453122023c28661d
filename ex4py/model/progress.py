"""Progress as one line that updates, on a terminal or in a notebook."""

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


@contextmanager
def updating_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows its text in place of the last."""
    # While the checker runs a function, what it prints is caught and does not go to the cell.
    if not (_in_notebook() and hasattr(sys.stdout, "parent_header")):
        yield lambda text: print(text, end="\r", flush=True)
        print()
        return

    # A notebook's file would keep every carriage return, but keeps only a display's last state.
    handle = sys.modules["IPython"].display.DisplayHandle()
    send, due, latest = handle.display, 0.0, ""

    def write(text: str) -> None:
        nonlocal send, due, latest
        latest = text
        if time.monotonic() >= due:
            send({"text/plain": text}, raw=True)
            send, due = handle.update, time.monotonic() + REDRAW

    try:
        yield write
    finally:
        if latest:
            send({"text/plain": latest}, raw=True)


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
    """rich's bar would need ipywidgets in a notebook."""

    def draw(done: int, cost: float) -> None:
        filled = "━" * (30 * done // total)
        write(f"Training {filled:<30} {done}/{total} cost {cost:.6f}")

    with updating_line() as write:
        yield draw
