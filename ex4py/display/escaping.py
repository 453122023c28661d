"""Keep users' text from acting on the terminal."""

import re

SPELLINGS = {"δ": "delta", "Δ": "Delta", "λ": "lambda", "Θ": "Theta", "ε": "epsilon", "′": "'"}
SPELLINGS |= {"ᵀ": "'", "Σ": "sum", "×": "x", "·": "*", "²": "^2", "−": "-"}


def printable(text: str) -> str:
    """Spell out control characters, other than line breaks and tabs."""
    return re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda m: ascii(m[0])[1:-1], text)


def encodable(text: str, encoding: str | None) -> str:
    """Spell out the symbols that an output's encoding lacks, such as Greek letters in cp1252."""

    def spelt(symbol: str) -> str:
        try:
            symbol.encode(encoding or "utf-8")
        except UnicodeError:
            return SPELLINGS.get(symbol, ascii(symbol)[1:-1])
        return symbol

    return "".join(map(spelt, text))
