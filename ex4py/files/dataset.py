"""Examples and their labels, from a MAT file with X and y or from a table."""

import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ex4py.core import arguments
from ex4py.files import BARE, columns
from ex4py.files.columns import FEATURE, LABEL
from ex4py.files.table import Table

# How R, pandas, spreadsheets and databases write that there is no label.
MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"}


@dataclass
class Dataset:
    """X (m, n), and the m labels as text if there are any. A table adds the names of X's columns,
    the role of each of its own, and a line that tells the user of those roles."""

    X: np.ndarray
    labels: list[str] | None
    features: list[str] | None = None
    roles: str | None = None
    summary: str = ""


@lru_cache(maxsize=4096)
def label_key(label: str) -> tuple[float, str]:
    """Labels with one key are one class: 1 and 1.0, Cat and cat. Numbers sort by their value."""
    try:
        if np.isfinite(number := float(label.replace(",", "."))):
            return number, ""
    except ValueError:
        pass
    label = unicodedata.normalize("NFKC", label)
    return np.inf, label.casefold() if len(label) > 1 else label


def label_text(label: object) -> str:
    return str(int(label)) if isinstance(label, float) and label % 1 == 0 else str(label)


def from_variables(
    variables: dict[str, Any], path: Path, label: str, inputs: int | None
) -> Dataset:
    """Take X, and the labels from the variable `label` if it is there."""
    names = {name.lower(): name for name in variables}
    X, y = (variables.get(n, variables.get(names.get(n.lower(), n))) for n in ("X", label))
    X = variables.get(BARE, X)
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
        if any(label.lower() in MISSING for label in set(labels)):
            raise ValueError(f"{label} has missing labels. Fill them in, or remove those rows.")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return Dataset(X, labels)


def for_training(
    table: Table, label: str | None, ignore: Sequence[str] = (), keep: Sequence[str] = ()
) -> Dataset:
    """The class is in the column `label`, or in one that is headed like it, or else in the last."""
    column = columns.label_column(table, label)
    column = table.width - 1 if column is None else column
    _settle_first_row(table, column)
    roles = columns.for_training(table, column, ignore, keep)
    features = columns.having(FEATURE, roles)
    data = _dataset(table, features, column)
    if data.labels and "" in data.labels:
        cure = (
            "stands for a missing label. Fill it in or remove the row; if it is a class, rename it"
        )
        raise table.fault(data.labels.index(""), column, cure)
    names = [table.header[k] for k in features] if table.header else []
    if all(names) and len(set(map(columns.plain, names))) == len(features):
        data.features = names
    data.roles = "".join(roles)
    return data


def for_predicting(
    table: Table,
    label: str | None,
    inputs: int,
    names: Sequence[str] | None,
    trained: str | None,
    classes: Sequence[str],
) -> Dataset:
    """Find a model's inputs, by their `names` or by the roles that it was `trained` with, and the
    labels if they are there."""
    known = set(map(label_key, classes))
    column = None if label is None else columns.find(table, label)
    roles = columns.as_trained(table, trained or "")
    if roles and column is not None and roles[column] != LABEL:
        roles = None
    if table.header is None and table.width > inputs:
        recorded = roles.index(LABEL) if roles and LABEL in roles else table.width - 1
        _settle_first_row(table, recorded if column is None else column, known)

    if by_name := bool(names and table.header):
        features = [columns.named(table, name) for name in names or ()]
    elif roles:
        features = columns.having(FEATURE, roles)
    else:
        last = columns.label_column(table, label)
        features = [k for k in range(table.width) if k != last]
        if len(features) > inputs:
            features = [k for k in features if not columns.is_useless(table, k)]
        if len(features) not in (inputs, inputs + (last is None)):
            raise ValueError(
                f"{table.path} has {table.width} columns, but the model takes {inputs} features. "
                "Give those in order, and after them at most the class."
            )
        features = features[:inputs]

    spare = [k for k in range(table.width) if k not in features]
    if roles and not by_name:
        spare = columns.having(LABEL, roles)
    spare = [k for k in spare if any(row[k].lower() not in MISSING for row in table.rows)]
    for k in spare if column is None else ():
        # The labels are the column that mostly holds the model's classes.
        given = Counter(cell for cell in table.column(k) if cell.lower() not in MISSING)
        if 2 * sum(n for cell, n in given.items() if label_key(cell) in known) > given.total():
            column = k
    if column is None and not by_name and not all(columns.is_useless(table, k) for k in spare):
        raise ValueError(
            f"{table.path} has more columns than the model's {inputs} features, but "
            f"{columns.describe(table, spare[-1:])} does not hold its classes. "
            "Remove the extra column, or name it with --label."
        )
    data = _dataset(table, features, column)
    return replace(data, summary="") if by_name or roles else data  # only a guess needs telling


def _dataset(table: Table, features: list[int], label: int | None) -> Dataset:
    """A label that is missing comes back empty."""
    X = table.numbers(features)
    if not np.isfinite(X).all():
        row, k = np.argwhere(~np.isfinite(X))[0]
        raise table.fault(row, features[k], "is not a finite number. Fill it in, or remove the row")
    left_out = sorted(set(range(table.width)) - {*features, label})
    summary = (
        f"Label: {columns.describe(table, [] if label is None else [label])}. "
        f"Left out: {columns.describe(table, left_out)}."
    )
    if label is None:
        return Dataset(X, None, summary=summary * bool(left_out))
    labels = ["" if cell.lower() in MISSING else cell for cell in table.column(label)]
    return Dataset(X, labels, summary=summary)


def _settle_first_row(table: Table, column: int, known: Container[tuple[float, str]] = ()) -> None:
    """A header can be numbers too. It shows in a first row whose class is on no other row."""
    first = list(table.rows[0])
    key = label_key(first[column])
    if table.header or key in known or len(table.rows) < 2:
        return
    counts = Counter(map(label_key, table.column(column)))
    others = [cell for k, cell in enumerate(first) if k != column and cell]
    counting = len(others) > 1 and any(
        others == [str(k) for k in range(start, start + len(others))] for start in (0, 1)
    )
    alone = [label for label, count in counts.items() if count == 1]
    if counting and key in alone:
        table.header = first
        del table.rows[0], table.lines[0]
    elif alone == [key] and len(table.rows) >= 10:
        problem = "is on no other row, so this row may be a header. Put one row of words first"
        raise table.fault(0, column, problem)
