"""Compare two saved workspaces, variable by variable."""

from collections.abc import Iterator
from typing import Any

from ex4py.crosscheck.comparison import Comparison, Row
from ex4py.crosscheck.differences import difference


def compare_workspaces(a: object, b: object) -> Comparison:
    """A row for each variable. `a` and `b` are what `load` returns."""
    A, B = _variables(a), _variables(b)
    if ("lambda" in A and "lambda_" in B) or ("lambda_" in A and "lambda" in B):
        A, B = ({"lambda" if k == "lambda_" else k: v for k, v in side.items()} for side in (A, B))
    if not A.keys() & B.keys():
        if len(A) != 1 or len(B) != 1:
            raise ValueError(
                f"No variable is in both. A has {', '.join(A) or 'none'}, and B has "
                f"{', '.join(B) or 'none'}. Save them under the same names."
            )
        B = dict(zip(A, B.values(), strict=True))
    rows: list[Row] = []
    for name in A | B:
        if name in A and name in B:
            detail = difference(A[name], B[name])
            rows.append(Row(name, "differ" if detail else "agree", detail))
        else:
            rows.append(Row(name, "-", f"only in {'A' if name in A else 'B'}"))
    shared = [row.status == "agree" for row in rows if row.status != "-"]
    return Comparison(rows, [f"{sum(shared)} of the {len(shared)} variables in both agree."])


def _variables(saved: object) -> dict[str, Any]:
    return dict(_leaves(saved, "")) if isinstance(saved, dict) else {"table": saved}


def _leaves(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{name}.{key}" if name else key)
    elif isinstance(value, list) and not all(isinstance(item, str) for item in value):
        for k, item in enumerate(value, 1):
            yield from _leaves(item, f"{name}{{{k}}}")
    else:
        yield name, value
