"""`ex4py compare`: two implementations, or two saved workspaces, side by side."""

from argparse import Namespace
from pathlib import Path

from rich.table import Table
from rich.text import Text

from ex4py import load
from ex4py.cli.console import new_console
from ex4py.files.escaping import printable
from ex4py.octave import program


def main(options: Namespace) -> int:
    a, b = options.a, options.b or program.REFERENCE
    for path in (a, b):
        if not path.exists():
            raise ValueError(f"There is no file or folder {path}. Check the name.")
    if _is_code(a) != _is_code(b):
        raise ValueError("Give two saved workspaces, or one or two solutions, but not a mix.")
    if _is_code(a):
        from ex4py.checker.comparison import compare_code

        rows, remarks = compare_code(a, b, options.cost, options.gradient, options.timeout)
    else:
        from ex4py.checker.workspaces import compare_workspaces

        rows, remarks = compare_workspaces(load(a), load(b))

    console = new_console()
    console.print(printable(f"A: {a}\nB: {options.b or 'the Octave reference'}\n"), soft_wrap=True)
    table = Table(box=None, show_header=False)
    marks = {True: Text("agree", "green"), False: Text("differ", "red"), None: Text("-")}
    for name, agree, detail in rows:
        table.add_row(Text(printable(name)), marks[agree], Text(printable(detail)))
    console.print(table)
    for remark in remarks:
        console.print(printable(f"\n{remark}"))
    return int(any(agree is False for _, agree, _ in rows))


def _is_code(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (".py", ".ipynb", ".m")
