"""The commands and their options."""

import argparse
import csv
from collections.abc import Callable
from pathlib import Path

AddOption = Callable[..., object]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ex4py",
        description="Exercise 4 of Andrew Ng's Machine Learning course, with Octave's numbers.",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str, more: str = "") -> AddOption:
        description = f"{summary[0].upper()}{summary[1:]}. {more}"
        return commands.add_parser(name, help=summary, description=description).add_argument

    add = command("run", "do every step of the exercise", "It needs no input files.")
    add("--seed", type=int, default=42, metavar="N", help="as rand('state', N) (default: 42)")
    add(
        "--lambda",
        dest="lambdas",
        type=_numbers,
        default=[1],
        metavar="L",
        help="λ, or several to compare, as 0,1,3,10 (default: 1)",
    )
    add(
        "--with",
        dest="own",
        type=Path,
        metavar="PATH",
        help="use your own functions, as for `check`",
    )
    add("--iterations", type=int, default=50, metavar="N", help="of fmincg (default: 50)")
    add("--weights", type=Path, metavar="FILE", help="the course's (default: ./ex4weights.mat)")
    add("--out", type=Path, default="ex4_output", metavar="DIR", help="(default: ex4_output)")
    add("--show", action="store_true", help="open the pictures as well as saving them in DIR")

    add = command(
        "check",
        "grade your code, and show the faulty line",
        "This runs your functions, and is no sandbox. "
        "Exit status: 0 correct, 1 wrong or unfinished, 2 error.",
    )
    add("path", type=Path, metavar="PATH", help="a .py file, a notebook, a .m file or a folder")
    add("--strict", action="store_true", help="demand Octave's conventions")
    add("--json", action="store_true", help="print the report as JSON")
    add("--fix", action="store_true", help="also print the edit that mends each faulty line")
    add("--steps", action="store_true", help="print your variables beside the lectures' steps")
    add("--timeout", type=float, default=10, metavar="SECONDS", help="(default: 10)")
    _add_solution_options(add)

    add = command(
        "compare",
        "show where two implementations, or two saved workspaces, differ",
        "Exit status: 0 they agree, 1 they differ, 2 error.",
    )
    add("a", type=Path, metavar="A", help="code, as for `check`, or a saved workspace")
    add("b", type=Path, metavar="B", nargs="?", help="the same (default: our Octave code, live)")
    add(
        "--script",
        type=Path,
        metavar="FILE.m",
        help="run this Octave script of B's, and replay its calls on A",
    )
    add("--data", type=Path, metavar="FILE", help="take the arguments from this workspace, by name")
    add("--strict", action="store_true", help="fail labels and indices that are off by one")
    add(
        "--timeout", type=float, metavar="SECONDS", help="(default: 10; 60 with --script or --data)"
    )
    _add_solution_options(add)

    add = command(
        "grade",
        "mark a whole class",
        "This runs the students' code, and is no sandbox.",
    )
    add("folder", type=Path, metavar="DIR", help="a folder or zip, with an entry for each student")
    add("--out", type=Path, required=True, metavar="OUT", help="where to write marks and feedback")
    add("--force", action="store_true", help="replace the marks that are in OUT")
    add("--strict", action="store_true", help="demand Octave's conventions")
    add("--timeout", type=float, default=10, metavar="SECONDS", help="for each (default: 10)")
    _add_solution_options(add)

    add = command("start", "write a starter with empty functions", "It overwrites nothing.")
    add("folder", type=Path, metavar="DIR", help="where to write it")
    add("--exercise", type=int, choices=(3, 4), default=4, help="(default: 4)")
    add("--octave", action="store_true", help="write .m files")
    add("--notebook", action="store_true", help="write a notebook, not with --octave")

    add = command("data", "write the digits as ex4data1.mat, for Octave")
    add("folder", type=Path, metavar="DIR", help="where to write it")
    add("--force", action="store_true", help="replace an existing ex4data1.mat")

    add = command("train", "train a network on your own data", "Features may be on any scale.")
    add("data", type=Path, metavar="DATA", help="a CSV or TSV, a MAT with X and y, or `digits`")
    add("--out", type=Path, required=True, metavar="MODEL.mat", help="where to save the model")
    add(
        "--label",
        metavar="COLUMN",
        help="name, or number from 1 (default: `label` and the like, else the last)",
    )
    columns = {"type": _names, "action": "extend", "default": [], "metavar": "COLUMNS"}
    add("--ignore", **columns, help="to leave out: names or numbers, with commas between")
    add("--keep", **columns, help="to use as features, although they look like row numbers")
    add("--hidden", "--layers", type=_sizes, default=[25], metavar="N,N", help="(default: 25)")
    add("--lambda", dest="lambda_", type=float, metavar="L", help="(default: min(1, rows/1000))")
    add("--iterations", type=int, metavar="N", help="(default: 200, except for sgd and adam)")
    add("--method", default="fmincg", help="fmincg (default), L-BFGS-B, CG, TNC, sgd, adam, ...")
    add("--learning-rate", type=float, metavar="R", help="for sgd and adam")
    add("--seed", type=int, default=42, metavar="N", help="for weights and split (default: 42)")
    add("--holdout", type=float, default=0, metavar="SHARE", help="to test on, such as 0.2")
    add("--curve", type=Path, metavar="FILE.png", help="draw the cost curve")
    add("--confusion", type=Path, metavar="FILE.png", help="draw a confusion matrix")
    add("--force", action="store_true", help="replace MODEL.mat even if it is not an ex4py model")

    add = command("predict", "print a model's label for each example, or read a pictured digit")
    add(
        "model",
        type=Path,
        metavar="MODEL",
        help="from `ex4py train`, or ex4weights.mat, or a file for each Theta",
    )
    add("data", type=Path, nargs="+", metavar="DATA", help="a table, a MAT with X, or pictures")
    add("--label", metavar="COLUMN", help="where the true classes are, if not found unaided")
    return parser


def _add_solution_options(add: AddOption) -> None:
    add("--exercise", type=int, choices=(3, 4), help="(default: whichever is there; 4 if both)")
    add("--cost", metavar="NAME", help="the cost function, if it has an unusual name")
    add("--gradient", metavar="NAME", help="the gradient function, if it is a separate one")


def _numbers(text: str) -> list[float]:
    try:
        return [float(number) for number in text.split(",", 19)]
    except ValueError:
        raise argparse.ArgumentTypeError("give a number, or up to 20 such as 0,1,3,10") from None


def _names(text: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([text])) if name.strip()]


def _sizes(text: str) -> list[int]:
    sizes = text.replace(",", " ").split()
    if not all(size.isdecimal() for size in sizes):
        raise argparse.ArgumentTypeError("give the hidden layers' sizes, such as 25 or 30,30")
    return [] if sizes == ["0"] else [int(size) for size in sizes]
