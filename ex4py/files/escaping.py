"""Keep users' text from acting on the terminal."""

import re


def printable(text: str) -> str:
    """Spell out control characters, other than line breaks and tabs."""
    return re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda m: ascii(m[0])[1:-1], text)
