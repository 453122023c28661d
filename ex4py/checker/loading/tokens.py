"""Python and Octave code as tokens, without its comments."""

import re
from functools import lru_cache
from typing import NamedTuple

COMMON = r"""(?P<number>(?:\d+\.(?![*/^'])\d*|\.?\d+)(?:[eE][-+]?\d+)?)|(?P<name>[^\W\d]\w*)
    |(?P<sign>\*\*=?|//|\.[*/^']|[-+*/=<>!~]=|&&|\|\||\n|\S)"""
PYTHON = r"""(?P<skip>\#[^\n]*|\\\n)
    |(?P<string>[rbfu]{0,2}(?:'''.*?'''|\"\"\".*?\"\"\"|'(?:\\.|[^'\n])*'|"(?:\\.|[^"\n])*"))|"""
# In Octave, a quote straight after a value is a transpose.
OCTAVE = r"""(?P<skip>^[ \t]*[%\#]\{[ \t]*$.*?^[ \t]*[%\#]\}[ \t]*$|[%\#][^\n]*|\.\.\.[^\n]*\n)
    |(?P<string>(?<![\w)\]}'.])'(?:[^'\n]|'')*'|"(?:\\.|[^"\n])*")|"""
PATTERNS = [
    re.compile(start + COMMON, re.VERBOSE | re.DOTALL | re.MULTILINE) for start in (PYTHON, OCTAVE)
]


class Token(NamedTuple):
    kind: str  # name, number, string or sign
    text: str
    start: int
    end: int


@lru_cache(maxsize=128)
def tokenise(text: str, octave: bool) -> list[Token]:
    found = PATTERNS[octave].finditer(text)
    return [Token(m.lastgroup or "", m[0], *m.span()) for m in found if m.lastgroup != "skip"]
