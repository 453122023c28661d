"""Small edits to one statement, each of which would undo a slip, the likeliest first."""

import keyword
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ex4py.checker.loading.statements import Statement
from ex4py.checker.loading.tokens import Token, tokenise

INDEX = "Check the numbers and the ends of the ranges here. One is off."
SIGN = "Check the signs here."
OPERATOR = "One operator here is not the one in the formula."
PRODUCT = "Is each product here meant as a matrix product, or element by element?"
TRANSPOSE = "Something here is the wrong way round: look at the transposes and the order."
BIAS = "Which entries belong to the bias unit? Check what this line keeps, drops or adds."
FACTOR = "Check what this line divides or multiplies by, and its brackets."
NAME = "This line uses one variable where another belongs."
FUNCTION = "This line applies a function that the formula does not have, or lacks one that it has."
ORDER = "Every reshape and every unrolling has to go in the same order."
KEPT = "Should this line add to the earlier value, replace it, or keep its result at all?"
SHARED = "Several names or rows here are one and the same array. Make a copy."
LOOP = "Should this line be inside the loop, or after it?"
CONSTANT = "Should these be ones or zeros?"

# Rules for one token: what it may become in both languages, in Python, and in Octave.
SWAPS: list[tuple[str, dict[str, str], dict[str, str], dict[str, str]]] = [
    (SIGN, {"+": "-", "-": "+", "+=": "-=", "-=": "+="}, {}, {}),
    (PRODUCT, {},
     {"*": "@", "@": "*", "dot": "multiply", "matmul": "multiply", "multiply": "dot outer"},
     {"*": ".*", ".*": "*", "^": ".^", "/": "./"}),
    (KEPT, {"=": "+=", "+=": "=", "-=": "="}, {}, {}),
    ("// rounds down to a whole number.", {}, {"//": "/"}, {}),
    ("The logarithm in the cost is the natural one.",
     {"log10": "log", "log2": "log", "log1p": "log"}, {}, {}),
    (CONSTANT, {"zeros": "ones", "ones": "zeros"},
     {"zeros_like": "ones_like", "ones_like": "zeros_like", "empty": "zeros"}, {}),
    (FUNCTION,
     {"mean": "sum", "sum": "mean", "min": "max", "max": "min", "randn": "rand", "exp": "log",
      "log": "exp", "abs": "square", "sqrt": "square"},
     {"argmin": "argmax", "max": "argmax", "hstack": "vstack", "vstack": "hstack", "c_": "r_",
      "r_": "c_"},
     {"numel": "length", "length": "rows numel"}),
    (OPERATOR,
     {"*": "/ + -", "/": "*", "+": "*", "-": "*", "*=": "/=", "/=": "*=", "<": "<= >",
      ">": ">= <", "<=": "< ==", ">=": "> =="},
     {"*": "** / + -", "**": "*", "^": "**", "!=": "==", "==": "!=", ",": "@"},
     {"*": "^ / + -", ".*": ".^ ./ + -", "./": ".*", "+": ".* *", ".^": ".*", "^": "*",
      "~=": "==", "!=": "==", "==": "~=", ",": ";", ";": ","}),
]  # fmt: skip
# Rules for a stretch of text, as patterns and what each may become.
PATTERNS = [
    (INDEX, r" *[-+] *1\b(?!\.\d)", [""], ["", ""]),
    (ORDER, r""",? *(order *= *)?['"][FCfc]['"]""", [""], []),
    (ORDER, r"""(?<=['"])[CKA](?=['"])""", ["F"], []),
    (ORDER, r"\.(ravel|flatten)\(\)", [r".\1('F')"], []),
    (BIAS, r"(?<=\w)\[[-\d:, ]*:[-\d:, ]*\]",
     ["[:, 1:]", "[1:]", "[:, 0]", "[:, :1]", "[:, :-1]", "[0]", ""], []),
    (BIAS, r"(?<=\w)\((?:[-\d:, ]|end)*:(?:[-\d:, ]|end)*\)",
     [], ["(:, 2:end)", "(2:end)", "(2:end, :)", "(:, 1)", "(:)", ""]),
    (BIAS, r"(?<=[\[ ,]):(?=[\],])", ["1:"], []),
    (BIAS, r":-1\b", ["1:", ":"], []),
    (INDEX, r"\b0 *:(.*)- *1\b", [], [r"1:\1"]),
    (INDEX, r"range\(1, *(.*)\+ *1\)", [r"range(\1)"], []),
    (INDEX, r"range\(([^,]*)\)", [r"range(1, \1 + 1)"], []),
    (INDEX, r"\.size\b", [".shape[0]"], []),
    (INDEX, r"^(\(? *\w+ *= *)([^:]*)$", [], [r"\g<1>1:\2"]),
    (KEPT, r"=([-+])", [r"\1="], [r"\1="]),
    (INDEX, r"range\(1, *", ["range("], []),
    (INDEX, r"(?<=\w)\((\w+)\)", [], [r"(\1, :)", r"(:, \1)"]),
    (FACTOR, r"/ *([\w.]+ *\* *[\w.]+)", [r"/ (\1)"], [r"/ (\1)"]),
    (FACTOR, r" *\.?[*/] *(?:\d+\.?\d*|m)\b", [""], [""]),
    (FACTOR, r"\b(?:\d+\.?\d*|m) *\.?\*(?!\*) *", [""], [""]),
    (FACTOR, r" *(?:\*\*|\.?\^) *2\b", [""], [""]),
    (FUNCTION, r", *axis *= *-?\d|(?<=\()axis *= *-?\d", [""], []),
    (SIGN, r"\b1\.?0? *- *", [""], [""]),
]  # fmt: skip
# Rules for an operand, which stands at {}.
WRAPS = [
    (TRANSPOSE, ["{}.T"], ["{}'"]),
    (INDEX, ["{}+1", "{}-1", "({}+1)"], ["{}+1", "{}-1", "({}+1)"]),
    (SIGN, ["-{}", "(1-{})"], ["-{}", "(1-{})"]),
    (BIAS, ["{}[:, 1:]", "{}[1:]"], ["{}(:,2:end)", "{}(2:end)"]),
    (FUNCTION, ["{}**2"], ["{}.^2"]),
    (FACTOR, ["(2*{})"], ["(2*{})"]),
]


class Edit(NamedTuple):
    """Text for the source from `start` to `end`."""

    start: int
    end: int
    text: str
    hint: str


class Context(NamedTuple):
    """What edits may bring in: `functions` of one argument, the name for `m`, and the prefix for
    NumPy's names. `others` gives the variables that could be meant by one."""

    octave: bool
    functions: Sequence[str]
    variables: Mapping[str, int]  # with the size of each
    m: str
    numpy: str
    others: Callable[[str], Sequence[str]]


Change = tuple[int, int, str, str]  # within the statement's text, and the rule's own template
Rules = Iterator[tuple[str, Sequence[Change]]]  # each with its hint


def edits(statement: Statement, context: Context, adding: bool) -> Iterator[Edit]:
    """Those that swap or remove something, or else those `adding` something. The second kind is the
    weaker evidence, as it can make up for a slip in another line."""
    if not adding:
        yield from _moved_out_of_loop(statement, context.octave)
    code = statement.text
    tokens = [token for token in tokenise(code, context.octave) if token.text != "\n"]
    seen = {code}
    for hint, changes in (_additions if adding else _changes)(code, tokens, statement, context):
        alike = defaultdict(list)  # one slip is often made twice in a line, once for each Theta
        for change in changes:
            alike[re.sub(r"\d", "", code[change[0] : change[1]]), change[3]].append(change)
        singles = [[change] for group in alike.values() for change in group]
        for group in singles + [group for group in alike.values() if len(group) > 1]:
            text = code
            for start, end, new, _ in sorted(group, reverse=True):
                text = text[:start] + new + text[end:]
            if text not in seen and text.count("\n") <= code.count("\n"):
                seen.add(text)
                lost = code.count("\n") - text.count("\n")
                yield Edit(
                    statement.start,
                    statement.end,
                    text + (" ...\n" if context.octave else " \\\n") * lost,
                    hint,
                )


def _changes(code: str, tokens: list[Token], statement: Statement, context: Context) -> Rules:
    octave = context.octave
    operands = list(_operands(tokens, octave))
    for hint, both, *own in SWAPS[:-1]:
        yield hint, _swapped(tokens, both | own[octave])
    numbers = [token for token in tokens if token.kind == "number" and float(token.text) % 1 == 0]
    yield (
        INDEX,
        [
            (t.start, t.end, str(int(float(t.text)) + by), str(by))
            for by in (-1, 1)
            for t in numbers
        ],
    )
    minus = [
        t
        for k, t in enumerate(tokens)
        if t.text == "-" and (k == 0 or tokens[k - 1].kind == "sign")
    ]
    yield SIGN, [(token.start, token.end, "", "") for token in minus]
    yield (
        TRANSPOSE,
        [
            (*m.span(), "", "")
            for m in re.finditer(r"\.?'" if octave else r"\.T\b|\.transpose\(\)", code)
        ],
    )
    for hint, pattern, *templates in PATTERNS:
        yield (
            hint,
            [
                (*m.span(), m.expand(new), new)
                for new in templates[octave]
                for m in re.finditer(pattern, code)
            ],
        )

    yield NAME, _renamed(tokens, statement, context, targets=False)
    if statement.kind == "expression":
        yield (
            KEPT,
            [
                (0, 0, f"{name} = {name} + " if code[0] in "+-" else f"{name} = ", name)
                for name in context.variables
            ],
        )

    calls = [
        (a, b, m) for a, b in operands if (m := re.fullmatch(r"(?s)([\w.]+)\((.*)\)", code[a:b]))
    ]
    yield FUNCTION, [(a, b, f"({m[2]})", "") for a, b, m in calls if m[1] not in context.variables]
    yield (
        FUNCTION,
        [
            (a, b, f"{f}({m[2]})", f)
            for a, b, m in calls
            if m[1] in context.functions
            for f in context.functions
        ],
    )
    yield (
        ORDER,
        [
            (b - 1, b - 1, ", order='F'", "")
            for a, b in operands
            if re.search(r"(?s)(reshape|ravel)\(.*\)$", code[a:b]) and not octave
        ],
    )
    yield (
        TRANSPOSE,
        [
            swap
            for swap in _exchanged(code, operands)
            if not (code[0] == "[" and swap[0] < code.find("="))
        ],
    )
    hint, both, *own = SWAPS[-1]
    yield hint, _swapped(tokens, both | own[octave])
    yield (
        FACTOR,
        [
            (a, b, code[a + 1 : b - 1], "")
            for a, b in operands
            if code[a] == "(" and code[b - 1] == ")"
        ],
    )
    if statement.kind == "assignment":
        yield KEPT, [(0, len(code), "0" if octave else "pass", "")]


def _additions(code: str, tokens: list[Token], statement: Statement, context: Context) -> Rules:
    octave = context.octave
    equals = next((t for t in tokens if re.fullmatch(r"[-+*/]?=|return", t.text)), None)
    begin = equals.end if equals and statement.kind in ("assignment", "return") else 0
    operands = [
        (a, b) for a, b in _operands(tokens, octave) if a and not re.fullmatch(r"[\d.]+", code[a:b])
    ]
    if begin:
        value = code[begin:].strip()
        wholes = [
            (FACTOR, f"({value}) {by}") for by in (f"/ {context.m}", f"* {context.m}", "/ 2", "* 2")
        ]
        wholes += [
            (SIGN, f"-({value})"),
            *[(SHARED, f"{context.numpy}array({value})")] * (not octave),
        ]
        wholes += [
            (KEPT, f"{target} + {value}")
            for target in statement.targets
            if statement.kind != "return"
        ]
        yield from ((hint, [(begin, len(code), f" {new}", "")]) for hint, new in wholes)
    for hint, *templates in WRAPS:
        unsuited = {
            INDEX: lambda size: size != 1,
            TRANSPOSE: lambda size: size == 1,
            BIAS: lambda size: size == 1,
        }.get(hint)
        wanted = [
            (a, b)
            for a, b in operands
            if not (
                unsuited
                and code[a:b] in context.variables
                and unsuited(context.variables[code[a:b]])
            )
        ]
        wanted = wanted if statement.kind != "header" or hint == INDEX else []
        yield (
            hint,
            [(a, b, new.format(code[a:b]), new) for new in templates[octave] for a, b in wanted],
        )
    every = list(_operands(tokens, octave))
    sums = [
        (a, d) for a, b in every for c, d in every if a and re.fullmatch(r"\s*[-+]\s*", code[b:c])
    ]
    yield FACTOR, [(a, d, f"({code[a:d]})", "") for a, d in sums]
    yield NAME, _renamed(tokens, statement, context, targets=True)
    counts = [name for name, size in context.variables.items() if size == 1]
    yield (
        NAME,
        [(t.start, t.end, name, name) for t in tokens if t.kind == "number" for name in counts],
    )
    pieces = [*operands, (begin, len(code)), *_last_arguments(tokens)]
    yield (
        FUNCTION,
        [(a, b, f"{f}({code[a:b].strip()})", f) for f in context.functions for a, b in pieces],
    )


def _renamed(
    tokens: Sequence[Token], statement: Statement, context: Context, targets: bool
) -> list[Change]:
    """Another variable in place of one that the statement sets, or else of one that it reads."""
    equals = next((t.start for t in tokens if re.fullmatch(r"[-+*/]?=", t.text)), 0)
    names = (
        t
        for k, t in enumerate(tokens)
        if t.kind == "name" and (k == 0 or tokens[k - 1].text != ".")
    )
    chosen = (t for t in names if (t.start < equals and t.text in statement.targets) == targets)
    return [
        (t.start, t.end, new, re.sub(r"\d", "", new))
        for t in chosen
        for new in context.others(t.text)
    ]


def _swapped(tokens: Sequence[Token], table: dict[str, str]) -> list[Change]:
    return [(t.start, t.end, new, new) for t in tokens for new in table.get(t.text, "").split()]


def _closers(tokens: Sequence[Token]) -> dict[int, int]:
    """For each opening bracket's index, that of its partner."""
    found, stack = {}, []
    for k, token in enumerate(tokens):
        if token.text in ("(", "[", "{"):
            stack.append(k)
        elif token.text in (")", "]", "}") and stack:
            found[stack.pop()] = k
    return found


def _operands(tokens: Sequence[Token], octave: bool) -> Iterator[tuple[int, int]]:
    """Each name, number or bracket with all the calls, indices and transposes that follow it."""
    closers, trailers = _closers(tokens), set()
    for k, token in enumerate(tokens):
        is_word = (
            token.kind in ("name", "number")
            and not keyword.iskeyword(token.text)
            or (octave and token.text == "lambda")
        )
        if k in trailers or not (is_word or k in closers) or token.text == "end":
            continue
        last = closers.get(k, k)
        while last + 1 < len(tokens):
            after = tokens[last + 1]
            if after.text == "." and last + 2 < len(tokens):
                if tokens[last + 2].text == "dot" and token.text not in ("np", "numpy"):
                    yield token.start, tokens[last].end
                trailers.add(last := last + 2)
            elif last + 1 in closers and not (
                octave and after.start > tokens[last].end and after.text != "("
            ):
                trailers.add(last + 1)
                last = closers[last + 1]
            elif after.text in ("'", ".'"):
                last += 1
            else:
                break
        yield token.start, tokens[last].end


def _last_arguments(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """What follows the last comma in each pair of brackets, as in `[ones, a1 @ Theta1.T]`."""
    closers = _closers(tokens)
    for first, last in closers.items():
        commas = (
            k
            for k in range(last, first, -1)
            if tokens[k].text in (",", ";")
            and not any(first < a < k < b for a, b in closers.items())
        )
        if (k := next(commas, None)) and k + 2 < last:
            yield tokens[k + 1].start, tokens[last - 1].end


def _exchanged(code: str, operands: Sequence[tuple[int, int]]) -> list[Change]:
    """Two neighbours in each other's place: around a comma, a minus sign or a product."""
    pairs = (
        (a, b, c, d)
        for a, b in operands
        for c, d in operands
        if re.fullmatch(r"\s*[-,;@*/]\s*| +", code[b:c])
    )
    swaps: list[Change] = [(a, d, code[c:d] + code[b:c] + code[a:b], "") for a, b, c, d in pairs]
    inner = re.finditer(r"(?<=[(\[])([^()\[\],]+), *([^()\[\],]+)(?=[)\]])", code)
    return swaps + [(*m.span(), f"{m[2]}, {m[1]}", "") for m in inner]


def _moved_out_of_loop(statement: Statement, octave: bool) -> Iterator[Edit]:
    text = statement.source.text
    start = text.rfind("\n", 0, statement.start) + 1
    indent = text[start : statement.start]
    if statement.kind != "assignment" or indent.strip() or "\n" in statement.text:
        return
    if octave:
        if end := re.compile(r"(?m)^\s*end(for)?\b(?=[\s\S]*\bend)").search(text, statement.end):
            yield Edit(
                statement.start,
                end.end(),
                f"0{text[statement.end : end.end()]}; {statement.text};",
                LOOP,
            )
    elif loops := [
        m[1] for m in re.finditer(r"(?m)^([ \t]*)for\b", text[:start]) if len(m[1]) < len(indent)
    ]:
        yield Edit(start, statement.end, loops[-1] + statement.text, LOOP)
