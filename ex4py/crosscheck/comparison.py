"""The result of any comparison."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ex4py.checker.loading.program import Place
from ex4py.display.document import Block, Displayed, Table, Text


class Row(NamedTuple):
    """`status` is agree, differ or crashes, or else says why there is no verdict."""

    name: str
    status: str
    detail: str = ""


class Parting(NamedTuple):
    """Where two runs part, or where one of them fails. `places` are by side."""

    what: str
    places: Sequence[tuple[str, Place]] = ()
    detail: str = ""


@dataclass(repr=False)
class Comparison(Displayed):
    rows: list[Row]
    remarks: list[str] = field(default_factory=list)
    partings: list[Parting] = field(default_factory=list)

    @property
    def agree(self) -> bool:
        return all(row.status not in ("differ", "crashes") for row in self.rows)

    @property
    def is_empty(self) -> bool:
        """Whether no row has a verdict."""
        return all(row.status not in ("agree", "differ", "crashes") for row in self.rows)

    def blocks(self) -> Iterator[Block]:
        yield Table(self.rows)
        for what, places, detail in self.partings:
            yield Text(what, "heading")
            yield from (Text(f"{side}: {place}:  {place.source}", "code") for side, place in places)
            if detail:
                yield Text(detail, "detail")
        yield from map(Text, self.remarks)
