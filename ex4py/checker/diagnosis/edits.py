"""Small edits to one statement, each of which would undo a slip, the likeliest first."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from ex4py.checker.diagnosis import edit_rules as rules
from ex4py.checker.diagnosis.expressions import Code
from ex4py.checker.diagnosis.vocabulary import Vocabulary
from ex4py.checker.loading.program import Source
from ex4py.checker.loading.statements import Statement


class Edit(NamedTuple):
    """Text for the source from `start` to `end`."""

    start: int
    end: int
    text: str
    hint: str

    def applied(self, source: Source) -> dict[Source, str]:
        return {source: source.text[: self.start] + self.text + source.text[self.end :]}


class Change(NamedTuple):
    """Text for a stretch of the statement. Changes with one `rule` are also made together."""

    start: int
    end: int
    text: str
    hint: str
    rule: str = ""


def edits(statement: Statement, words: Vocabulary, adding: bool) -> Iterator[Edit]:
    """Those that swap or remove something, or else those `adding` something. The second kind is the
    weaker evidence, as it can make up for a slip in another line."""
    if not adding:
        yield from _moved_out_of_loop(statement, words.octave)
    code, seen = Code(statement.text, words.octave), {statement.text}
    for make in ADDITIONS if adding else CHANGES:
        changes = list(make(code, statement, words))
        alike = defaultdict(list)  # one slip is often made twice in a line, once for each Theta
        for change in (change for change in changes if change.rule):
            old = re.sub(r"\d", "", code.text[change.start : change.end])
            alike[old, change.hint, change.rule].append(change)
        for group in [*([change] for change in changes), *alike.values()]:
            text = code.text
            for change in sorted(group, reverse=True):
                text = text[: change.start] + change.text + text[change.end :]
            lost = code.text.count("\n") - text.count("\n")  # each line has to keep its number
            if text not in seen and lost >= 0:
                seen.add(text)
                text += (" ...\n" if words.octave else " \\\n") * lost
                yield Edit(statement.start, statement.end, text, group[0].hint)


def _other_tokens(code: Code, statement: Statement, words: Vocabulary) -> Iterator[Change]:
    for hint, both, *own in rules.SWAPS:
        table = both | own[code.octave]
        for token in code.tokens:
            for new in table.get(token.text, "").split():
                yield Change(token.start, token.end, new, hint, new)


def _other_numbers(code: Code, statement: Statement, words: Vocabulary) -> Iterator[Change]:
    for token in code.tokens:
        if token.kind == "number" and float(token.text) % 1 == 0:
            number = int(float(token.text))
            for rule, new in {"less": number - 1, "more": number + 1, "minus": -number}.items():
                yield Change(token.start, token.end, str(new), rules.INDEX, rule)


def _other_patterns(code: Code, statement: Statement, words: Vocabulary) -> Iterator[Change]:
    for hint, pattern, *templates in rules.PATTERNS:
        for template in templates[code.octave]:
            for match in re.finditer(pattern, code.text):
                yield Change(*match.span(), match.expand(template), hint, pattern + template)


def _other_variables(code: Code, statement: Statement, words: Vocabulary) -> Iterator[Change]:
    """In place of one that the statement reads or sets, or to keep a result that it drops."""
    for token in code.names():
        for new in words.others(token.text):
            yield Change(token.start, token.end, new, rules.NAME, re.sub(r"\d", "", new))
    for name in words.variables if statement.kind == "expression" else ():
        yield Change(0, 0, f"{name} = " + f"{name} + " * (code.text[0] in "+-"), rules.KEPT)


def _other_calls(code: Code, statement: Statement, words: Vocabulary) -> Iterator[Change]:
    """No function, another function, or another order of unrolling."""
    for a, b in code.operands:
        call = re.fullmatch(r"(?s)([\w.]+)(\(.*\))", code.text[a:b])
        if call and call[1] not in words.variables:
            for function in ["", *(words.functions if call[1] in words.functions else ())]:
                yield Change(a, b, function + call[2], rules.FUNCTION, f"{function}()")
        if not code.octave and re.search(r"(?s)(reshape|ravel)\(.*\)$", code.text[a:b]):
            yield Change(b - 1, b - 1, ", order='F'", rules.ORDER, "F")


def _exchanges(code: Code, statement: Statement, words: Vocabulary) -> Iterator[Change]:
    """Two neighbours in each other's place, or two counters throughout."""
    text = code.text
    for a, b, c, d in code.neighbours(r"\s*[-,;@*/]\s*| +"):
        yield Change(a, d, text[c:d] + text[b:c] + text[a:b], rules.TRANSPOSE, "turn")
    counters = {token.text for token in code.names() if words.variables.get(token.text) == 1}
    for pair in combinations(sorted(counters), 2):
        turned = text
        for token in reversed([token for token in code.names() if token.text in pair]):
            turned = turned[: token.start] + pair[token.text == pair[0]] + turned[token.end :]
        yield Change(0, len(text), turned, rules.NAME)


def _other_brackets(code: Code, statement: Statement, words: Vocabulary) -> Iterator[Change]:
    """A pair of round brackets taken out, or closed after another operand."""
    text, tokens = code.text, code.tokens
    for first, last in code.closers.items():
        start, close = tokens[first].start, tokens[last].start
        if text[start] != "(":
            continue
        if (start, close + 1) in code.operands:
            yield Change(start, close + 1, text[start + 1 : close], rules.FACTOR, "()")
        for end in sorted({end for _, end in code.operands if end > start}):
            crossed = text[end:close] if end < close else text[close + 1 : end]
            if re.match(r"\s*\.?[-+*/@^]", crossed) and crossed.count("(") == crossed.count(")"):
                new = ")" + crossed if end < close else crossed + ")"
                yield Change(min(end, close), max(end, close + 1), new, rules.FACTOR)


def _whole_values(code: Code, statement: Statement, words: Vocabulary) -> Iterator[Change]:
    """Something more done to the whole value, or else the statement left out."""
    if statement.kind not in ("assignment", "return") or not code.equals.text:
        return
    start, end = code.equals.end, len(code.text)
    value = code.text[start:].strip()
    for hint, *templates in rules.WHOLES:
        for template in templates[code.octave]:
            new = template.format(value=value, m=words.m, numpy=words.numpy)
            yield Change(start, end, f" {new}", hint)
    if statement.kind == "assignment":
        for target in statement.targets:
            yield Change(start, end, f" {target} + {value}", rules.KEPT)
        yield Change(0, end, "0" if code.octave else "pass", rules.KEPT)


def _wrapped_operands(code: Code, statement: Statement, words: Vocabulary) -> Iterator[Change]:
    operands = [(a, b) for a, b in code.operands if a and not code.text[a].isdigit()]
    for hint, *templates in rules.WRAPS:
        for a, b in operands if statement.kind != "header" or hint == rules.INDEX else ():
            size = words.variables.get(code.text[a:b])
            if size and hint in ((rules.TRANSPOSE, rules.BIAS) if size == 1 else (rules.INDEX,)):
                continue  # a number has no transpose, and an array is no index
            for template in templates[code.octave]:
                yield Change(a, b, template.format(code.text[a:b]), hint, template)
    for a, _, _, d in code.neighbours(r"\s*[-+]\s*"):
        yield Change(a, d, f"({code.text[a:d]})", rules.FACTOR, "()")
    for a, b in [*operands, (code.equals.end, len(code.text)), *code.last_arguments()]:
        for function in words.functions:
            yield Change(a, b, f"{function}({code.text[a:b].strip()})", rules.FUNCTION, function)


def _unused_variables(code: Code, statement: Statement, words: Vocabulary) -> Iterator[Change]:
    """Add on, or multiply by, something that was worked out and then forgotten."""
    ends = {end for start, end in code.operands if start >= code.equals.end}
    for name in words.unused:
        for end, sign in product(sorted(ends)[::-1], ["+", ".*" if code.octave else "*"]):
            yield Change(end, end, f" {sign} {name}", rules.UNUSED)


def _numbers_named(code: Code, statement: Statement, words: Vocabulary) -> Iterator[Change]:
    """A variable in place of a number, or the other way round."""
    counts = [name for name, size in words.variables.items() if size == 1]
    for token in code.tokens:
        for new in counts if token.kind == "number" else ["0", "1"] * (token.text in counts):
            yield Change(token.start, token.end, new, rules.NAME, new)


CHANGES = [
    _other_tokens,
    _other_patterns,
    _other_numbers,
    _other_variables,
    _other_calls,
    _exchanges,
    _other_brackets,
]
ADDITIONS = [_whole_values, _unused_variables, _wrapped_operands, _numbers_named]


def _moved_out_of_loop(statement: Statement, octave: bool) -> Iterator[Edit]:
    text = statement.source.text
    start = text.rfind("\n", 0, statement.start) + 1
    indent = text[start : statement.start]
    if statement.kind != "assignment" or indent.strip() or "\n" in statement.text:
        return
    if octave:
        if end := re.compile(r"(?m)^\s*end(for)?\b(?=[\s\S]*\bend)").search(text, statement.end):
            moved = f"0{text[statement.end : end.end()]}; {statement.text};"
            yield Edit(statement.start, end.end(), moved, rules.LOOP)
        return
    loops = re.findall(r"(?m)^([ \t]*)for\b", text[:start])
    if outer := [loop for loop in loops if len(loop) < len(indent)]:
        yield Edit(start, statement.end, outer[-1] + statement.text, rules.LOOP)
