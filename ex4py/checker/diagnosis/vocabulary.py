"""The names that an edit may bring into a statement: the learner's own."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ex4py.checker.diagnosis.arrays import leaves
from ex4py.checker.diagnosis.recording import PLAIN, Recording
from ex4py.checker.loading.statements import RESULT, Statement

MOST_OTHERS = 12


class Vocabulary(NamedTuple):
    octave: bool
    functions: Sequence[str]  # the sigmoid and its like
    variables: Mapping[str, int]  # with the size of each
    unused: Sequence[str]  # of those
    m: str  # the name for the number of examples
    numpy: str  # the prefix for NumPy's names
    error: str  # that the code raises, if any
    is_open: bool  # whether a variable of any size may be meant

    def others(self, name: str) -> list[str]:
        """The variables that could be meant by one, the most alike in name and size first."""
        sizes = self.variables
        if name not in sizes and f"'{name}'" not in self.error:
            return []
        likeness = {}
        for other in sizes.keys() - {name}:
            by_name = SequenceMatcher(None, name, other).ratio()
            small, large = sorted((sizes[other], sizes.get(name, 0)))
            if self.is_open or small == large or by_name > 0.45:
                likeness[other] = by_name + small / (large or 1) / 2
        return sorted(sorted(likeness), key=lambda other: -likeness[other])[:MOST_OTHERS]


def vocabulary(seen: Recording, statement: Statement) -> Vocabulary:
    binding = seen.way.binding
    own = [other for other in seen.statements if other.function == statement.function]
    sizes = dict.fromkeys(re.findall(r"\bfor\W+(\w+)", statement.source.text), 1)
    values = dict(seen.arguments) if statement.function == binding.function.name else {}
    for other in own:
        values |= zip(other.targets + other.given, seen.raw.get(other, [[]])[-1], strict=False)
    values = {name: value for name, value in values.items() if name not in (RESULT, "_")}
    sizes |= {name: sum(leaf.size for leaf in leaves(value)) for name, value in values.items()}

    words, crash = binding.function.words, seen.outcome.crash
    functions = {w for w in words - sizes.keys() if re.fullmatch(r"(?i)sigmoid\w*|g|expit", w)}
    called = (name for other in own for name in other.reads)  # perhaps as utils.sigmoid
    functions |= {name for name in called if name.rpartition(".")[2] in functions}
    counts = (name for name in sizes if re.fullmatch(r"(?i)[mn]|.*(examples|samples)", name))
    return Vocabulary(
        binding.program.octave,
        sorted(functions),
        sizes,
        [name for name in seen.unused(statement.function) if name in sizes],
        "m" if "m" in sizes else next(counts, "m"),
        "np." if "np" in words else "numpy." * ("numpy" in words),
        crash.error if crash else "",
        bool(crash) or seen.grades.get(statement) == PLAIN,
    )
