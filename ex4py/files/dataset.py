"""Examples and their labels, from a MAT file with X and y or from a table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ex4py.core import arguments
from ex4py.files.table import Table

ROW_NUMBERS = ("", "id", "index", "unnamed: 0")  # headers of a column that only numbers the rows


@dataclass
class Dataset:
    """X (m, n); the m labels as text, if there are any; and the names of X's columns, if any."""

    X: np.ndarray
    labels: list[str] | None
    features: list[str] | None = None


def label_key(label: str) -> tuple[float, str]:
    """Labels with one key are one class: 1 and 1.0, Cat and cat. Numbers sort by their value."""
    try:
        if np.isfinite(number := float(label.replace(",", "."))):
            return number, ""
    except ValueError:
        pass
    return np.inf, label.casefold() if len(label) > 1 else label


def label_text(label: Any) -> str:
    return str(int(label)) if isinstance(label, float) and label % 1 == 0 else str(label)


def from_variables(
    variables: dict[str, Any], path: Path, label: str, inputs: int | None
) -> Dataset:
    """Take X, and the labels from the variable `label` if it is there."""
    names = {name.lower(): name for name in variables}
    X, y = (variables.get(n, variables.get(names.get(n.lower(), ""))) for n in ("X", label))
    try:
        if X is None:
            raise ValueError(f"there is no X among its variables ({', '.join(variables)}).")
        X = arguments.examples(X.toarray() if hasattr(X, "toarray") else X, inputs)
        arguments.require_finite(X)
        if y is None:
            return Dataset(X, None)
        if np.ndim(y) == 2 and len(y) == len(X):
            y = arguments.targets(y, *np.shape(y)).argmax(axis=0) + 1
        if np.size(y) != len(X):
            raise ValueError(
                f"X has {len(X)} rows but {label} has shape {np.shape(y)}. "
                "Save a row of X for each label, transposing X if need be."
            )
        labels = [label_text(item).strip() for item in np.ravel(y).tolist()]
        if {"", "nan"} & set(labels):
            raise ValueError(f"{label} has missing labels. Fill them in, or remove those rows.")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return Dataset(X, labels)


def for_training(table: Table, label: str | None) -> Dataset:
    """The class is in the column `label`, or else the last. The other columns are features."""
    column = table.width - 1 if label is None else _column(table, label)
    _settle_first_row(table, column)
    features = [k for k in _useful_columns(table, column) if k != column]
    if not features:
        raise ValueError(f"{table.path} has no features beside the class. Check its separator.")
    names = [table.header[k] for k in features] if table.header else []
    usable = all(names) and len(set(map(_plain, names))) == len(features)
    return _dataset(table, features, column, names if usable else None)


def for_predicting(
    table: Table, label: str | None, inputs: int, names: Sequence[str] | None, classes: list[str]
) -> Dataset:
    """Find a model's inputs, by name if both have names, and the labels if they are there."""
    column = None if label is None else _column(table, label)
    known = set(map(label_key, classes))
    if table.header is None and table.width > inputs:
        _settle_first_row(table, table.width - 1 if column is None else column, known)
    columns = [k for k in _useful_columns(table, column) if k != column]
    if names and table.header:
        features = [_named(table, name) for name in names]
    elif len(columns) == inputs or (len(columns) == inputs + 1 and column is None):
        features = columns[:inputs]
    else:
        raise ValueError(
            f"{table.path} has {table.width} columns, but the model takes {inputs} features. "
            "Give those in order, and after them at most the class."
        )
    if column is None:
        # Of the columns left over, the labels are the one that mostly holds the model's classes.
        spare = [k for k in columns if k not in features and any(row[k] for row in table.rows)]
        for k in spare:
            if 2 * sum(label_key(row[k]) in known for row in table.rows) > len(table.rows):
                column = k
        if spare and column is None and not (names and table.header):
            raise ValueError(
                f"{table.path} has a column more than the model's {inputs} features, but the last "
                "does not hold its classes. Remove the extra column, or name it with --label."
            )
    return _dataset(table, features, column, None, blanks=True)


def _dataset(
    table: Table, features: list[int], column: int | None, names: Any, blanks: bool = False
) -> Dataset:
    X = table.numbers(features)
    if not np.isfinite(X).all():
        row, k = np.argwhere(~np.isfinite(X))[0]
        raise table.fault(row, features[k], "is not a finite number. Fill it in, or remove the row")
    if column is None:
        return Dataset(X, None)
    labels = [row[column] for row in table.rows]
    if "" in labels and not blanks:
        raise table.fault(labels.index(""), column, "")
    return Dataset(X, labels, names)


def _settle_first_row(table: Table, column: int, known: Any = ()) -> None:
    """A header can be numbers too. It shows in a first row whose class is on no other row."""
    first, counts = table.rows[0], Counter(label_key(row[column]) for row in table.rows)
    key = label_key(first[column])
    if table.header or key in known or len(table.rows) < 2:
        return
    others = [cell for k, cell in enumerate(first) if k != column and cell]
    counting = len(others) > 1 and any(
        others == [str(k) for k in range(start, start + len(others))] for start in (0, 1)
    )
    alone = [label for label, count in counts.items() if count == 1]
    if counting and key in alone:
        table.header = table.rows.pop(0)
        table.lines.pop(0)
    elif alone == [key] and len(table.rows) >= 10:
        problem = "is on no other row, so this row may be a header. Put one row of words first"
        raise table.fault(0, column, problem)


def _useful_columns(table: Table, label: int | None) -> list[int]:
    """All but empty columns, and row numbers, which give away the class in a sorted table."""

    def useless(k: int) -> bool:
        name = _plain(table.header[k]) if table.header else ""
        if not name and not any(row[k] for row in table.rows):
            return True
        numbering = table.header and k == 0 and name in ROW_NUMBERS and label != 0
        return bool(numbering) and len({row[k] for row in table.rows}) == len(table.rows)

    return [k for k in range(table.width) if not useless(k)]


def _column(table: Table, label: str) -> int:
    """The column with this name or, failing that, this number counting from 1."""
    if label.isdecimal() and label not in (table.header or ()) and 1 <= int(label) <= table.width:
        return int(label) - 1
    return _named(table, label)


def _named(table: Table, name: str) -> int:
    found = [k for k, other in enumerate(table.header or ()) if _plain(other) == _plain(name)]
    if len(found) != 1:
        known = ", ".join(table.header) if table.header else f"numbered 1 to {table.width}"
        raise ValueError(
            f"{table.path} needs one column named {name!r}, and has {len(found)}. "
            f"Its columns are {known[:300]}."
        )
    return found[0]


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())
