"""A result as a list of blocks, from which both its text and its HTML are made.

The blocks hold plain text. Nothing in them is ever read as markup.
"""

import html
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ex4py.display.escaping import encodable, printable

TONES = {
    **dict.fromkeys(["correct", "right", "agree", "ok"], "good"),
    **dict.fromkeys(["wrong", "error", "differ", "differs", "crashes"], "bad"),
    **dict.fromkeys(["unfinished", "partly right"], "half"),
}
ANSI = {"good": "32", "bad": "31", "half": "33", "bold": "1"}
# Text keeps the page's own colour, and the three tones show on both light and dark.
STYLE = """
.ex4py { line-height: 1.45; max-width: 60em; }
.ex4py p { margin: .25em 0; } .ex4py .detail { margin-left: 1.2em; white-space: pre-wrap; }
.ex4py .title { font-size: 1.15em; white-space: pre-wrap; }
.ex4py .heading, .ex4py .plain { margin-top: 1em; }
.ex4py .title, .ex4py .heading { font-weight: 600; }
.ex4py table { border-collapse: collapse; margin: .6em 0 !important; font-size: inherit;
  table-layout: auto; }
.ex4py td, .ex4py th { text-align: left !important; padding: .15em 1.2em .15em .4em;
  vertical-align: top; }
.ex4py tr { border-bottom: 1px solid #8883; background: none !important; }
.ex4py pre { margin: .3em 0 .3em 1.2em !important; padding: .4em .7em !important;
  overflow-x: auto; background: #8882 !important; border-left: 3px solid #888; color: inherit; }
.ex4py td pre { margin: 0 !important; border: 0; background: none !important;
  padding: 0 !important; white-space: pre !important; }
.ex4py td:first-child, .ex4py tr:has(pre) td { white-space: nowrap; }
.ex4py > :first-child { margin-top: .25em; }
.ex4py .good { color: #24953f; } .ex4py .bad { color: #e5484d; } .ex4py .half { color: #b07d00; }
"""


class Text(NamedTuple):
    """`kind` is title, heading, plain, detail (indented under a heading) or code."""

    words: str
    kind: str = "plain"
    tone: str = ""


class Link(NamedTuple):
    words: str
    address: str

    def __str__(self) -> str:
        return self.words


class Table(NamedTuple):
    rows: Sequence[Sequence[str | Link]]
    header: Sequence[str] = ()


Block = Text | Table


class Displayed:
    """Something that shows its `blocks` when it is printed, and in a notebook."""

    def blocks(self) -> Iterable[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return encodable(as_text(self.blocks()), getattr(sys.stdout, "encoding", None))

    def _repr_html_(self) -> str:
        return f"<style>{STYLE}</style>{as_html(self.blocks())}"


def as_text(blocks: Iterable[Block], width: int = 88, colour: bool = False) -> str:
    def paint(words: str, tone: str) -> str:
        return f"\x1b[{ANSI[tone]}m{words}\x1b[0m" if colour and tone else words

    def lines(block: Block) -> Iterator[str]:
        if isinstance(block, Table):
            rows = [
                [printable(str(cell)) for cell in row] for row in (block.header, *block.rows) if row
            ]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            yield ""
            for *cells, last in rows:
                padded = [f"  {cell:<{n}}" for cell, n in zip(cells, widths, strict=False)]
                painted = map(paint, padded, (TONES.get(cell, "") for cell in cells))
                under = "\n" + " " * (sum(map(len, padded)) + 2)  # where the last cell begins
                last = paint(last.replace("\n", under), TONES.get(last, ""))
                yield f"{''.join(painted)}  {last}".rstrip()
            return
        indent = "  " * (block.kind in ("detail", "code"))
        tone = block.tone or "bold" * (block.kind in ("title", "heading"))
        yield from [] if indent else [""]
        for line in printable(block.words).split("\n"):
            unwrapped = block.kind in ("code", "title")
            wrapped = (
                [line]
                if unwrapped
                else textwrap.wrap(
                    line, width - len(indent), break_on_hyphens=False, break_long_words=False
                )
            )
            yield from (indent + paint(piece, tone) for piece in wrapped)

    return "\n".join(line for block in blocks for line in lines(block)).strip("\n")


def as_html(blocks: Iterable[Block]) -> str:
    def escaped(words: object) -> str:
        return html.escape(printable(str(words)))

    def cell(value: str | Link) -> str:
        if isinstance(value, Link):
            return f'<td><a href="{escaped(value.address)}">{escaped(value)}</a></td>'
        if re.search(r"\n|^\[\[", value):
            return f"<td><pre>{escaped(value)}</pre></td>"
        return f'<td class="{TONES.get(value, "")}">{escaped(value)}</td>'

    def element(block: Block) -> str:
        if isinstance(block, Table):
            header = "".join(f"<th>{escaped(name)}</th>" for name in block.header)
            rows = filter(None, [header, *("".join(map(cell, row)) for row in block.rows)])
            return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
        tag = "pre" if block.kind == "code" else "p"
        return f'<{tag} class="{block.kind} {block.tone}">{escaped(block.words)}</{tag}>'

    # The other two classes keep a notebook from reading dollar signs as mathematics.
    return f'<div class="ex4py tex2jax_ignore mathjax_ignore">{"".join(map(element, blocks))}</div>'
