"""The names that an edit may bring into a statement: the learner's own."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ex4py.checker.diagnosis.arrays import leaves
from ex4py.checker.diagnosis.recording import Recording
from ex4py.checker.loading.statements import RESULT, Statement

MOST_OTHERS = 12


class Vocabulary(NamedTuple):
    octave: bool
    functions: Sequence[str]  # the sigmoid and its like
    variables: Mapping[str, int]  # with the size of each
    m: str  # the name for the number of examples
    numpy: str  # the prefix for NumPy's names
    error: str  # that the code raises, if any

    def others(self, name: str) -> list[str]:
        """The variables that could be meant by one: of its size, or with a like name. After a
        crash, any could."""
        sizes = self.variables
        if name not in sizes and f"'{name}'" not in self.error:
            return []
        likeness = {other: SequenceMatcher(None, name, other).ratio() for other in sizes}
        alike = (
            other
            for other in sizes
            if other != name
            and (self.error or sizes[other] == sizes[name] or likeness[other] > 0.45)
        )
        return sorted(alike, key=likeness.__getitem__, reverse=True)[:MOST_OTHERS]


def vocabulary(seen: Recording, statement: Statement) -> Vocabulary:
    binding = seen.way.binding
    own = [other for other in seen.statements if other.function == statement.function]
    sizes = dict.fromkeys(re.findall(r"\bfor\W+(\w+)", statement.source.text), 1)
    values = dict(seen.arguments) if statement.function == binding.function.name else {}
    for other in own:
        values |= zip(other.targets + other.given, seen.raw.get(other, [[]])[-1], strict=False)
    values.pop(RESULT, None)
    sizes |= {name: sum(leaf.size for leaf in leaves(value)) for name, value in values.items()}

    words, crash = binding.function.words, seen.outcome.crash
    functions = (w for w in words - sizes.keys() if re.fullmatch(r"(?i)sigmoid\w*|g|expit", w))
    counts = (name for name in sizes if re.fullmatch(r"(?i)[mn]|.*(examples|samples)", name))
    return Vocabulary(
        binding.program.octave,
        sorted(functions),
        sizes,
        "m" if "m" in sizes else next(counts, "m"),
        "np." if "np" in words else "numpy." * ("numpy" in words),
        crash.error if crash else "",
    )
