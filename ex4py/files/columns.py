"""Which of a table's columns are features, which is the label, and which are left out.

The answer is a list of roles, one for each column. A model keeps it as a string, such as "-xxy".
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from ex4py.files.table import Table

FEATURE, LABEL, UNUSED = "x", "y", "-"
LABEL_HEADINGS = ("label", "labels", "target", "class")  # the likeliest first
KEY_HEADING = re.compile(r"|index|unnamed: 0|(.* )?id")


def for_training(table: Table, label: int, ignore: Sequence[str], keep: Sequence[str]) -> list[str]:
    """All but the label are features, unless they are ignored, or useless and not kept."""
    ignored, kept = ({find(table, name) for name in names} for names in (ignore, keep))
    if label in ignored:
        raise ValueError(f"{describe(table, [label])} is the label. Choose another with --label.")
    roles = [
        UNUSED if k in ignored or (k not in kept and is_useless(table, k)) else FEATURE
        for k in range(table.width)
    ]
    roles[label] = LABEL
    if FEATURE not in roles:
        raise ValueError(
            f"{table.path} has no features beside the class. Check its separator. "
            "A column that counts the rows is left out, unless you name it with --keep."
        )
    return roles


def as_trained(table: Table, roles: str) -> list[str] | None:
    """The roles that a model recorded, if the table has those columns, or lacks only spare ones."""
    for dropped in ("", LABEL, UNUSED + LABEL, UNUSED):
        kept = [role for role in roles if role not in dropped]
        if len(kept) == table.width:
            return kept
    return None


def label_column(table: Table, name: str | None) -> int | None:
    """The column that is named, or else one with a label's heading."""
    if name is not None:
        return find(table, name)
    headings = [plain(heading) for heading in table.header or ()]
    return next((headings.index(word) for word in LABEL_HEADINGS if word in headings), None)


def is_useless(table: Table, k: int) -> bool:
    """Is a column empty, or does it number the rows? That gives away a sorted table's classes."""
    heading, m = plain(table.header[k]) if table.header else None, len(table.rows)
    is_key = heading is not None and bool(KEY_HEADING.fullmatch(heading))
    # Row numbers may be shuffled, or have gaps. Measurements that lie so close would repeat.
    widest, low, high = 2 * m if m >= 20 else m, math.inf, -math.inf
    if not heading and not any(row[k] for row in table.rows):
        return True
    seen = set()
    for row in table.rows:
        cell = re.sub(r"[.,]0{1,2}$", "", row[k])
        if cell in seen or "." in cell or "," in cell:
            return False
        seen.add(cell)
        if cell.isdecimal():
            low, high = min(low, int(cell)), max(high, int(cell))
        # Codes such as P017 have no order to know them by, so there the heading has to tell.
        if not is_key and (not cell.isdecimal() or high - low >= widest):
            return False
    return is_key or m >= 10 or (m > 2 and low <= 1)


def find(table: Table, name: str) -> int:
    """The column with this name or, failing that, this number counting from 1."""
    if name.isdecimal() and name not in (table.header or ()) and 1 <= int(name) <= table.width:
        return int(name) - 1
    return named(table, name)


def named(table: Table, name: str) -> int:
    found = [k for k, other in enumerate(table.header or ()) if plain(other) == plain(name)]
    if len(found) != 1:
        known = ", ".join(table.header) if table.header else f"numbered 1 to {table.width}"
        raise ValueError(
            f"{table.path} needs one column named {name!r}, and has {len(found)}. "
            f"Its columns are {known[:300]}."
        )
    return found[0]


def having(role: str, roles: Sequence[str]) -> list[int]:
    return [k for k, other in enumerate(roles) if other == role]


def describe(table: Table, columns: Sequence[int]) -> str:
    """Such as "column 1 (id), column 4"."""
    headings = table.header or [""] * table.width
    named = (f"column {k + 1}" + f" ({headings[k]})" * bool(headings[k]) for k in columns)
    return ", ".join(named) or "none"


@lru_cache(maxsize=2**16)
def plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("_", " ").split())
