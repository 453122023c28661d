"""A function's text as simple statements, in either language, and a recording of what they set."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from typing import Any, NamedTuple, TypeVar

from ex4py.checker.loading.program import Place, Program, Source, Span
from ex4py.checker.loading.python_reading import parse
from ex4py.checker.loading.tokens import Token, tokenise

T = TypeVar("T")
RESULT = "ex4py_result"  # the name that a returned value is recorded under
HEADERS = {"for", "parfor", "while", "if", "elseif"}
OCTAVE_WORDS = re.compile(r"end\w*|else|otherwise|do|try|catch|unwind_protect\w*")
NOT_WORK = re.compile(
    r"(print|disp|fprintf|printf|display|size|assert|pause|global|break|continue|return|['\"])\b"
)


class Statement(NamedTuple):
    """`start` and `end` are places in the source's text.

    `kind` is assignment, return, header (of a loop or a condition) or expression. `given` are the
    function's own parameters that it reads.
    """

    source: Source
    start: int
    end: int
    kind: str
    function: str
    targets: tuple[str, ...]
    reads: frozenset[str]
    given: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> Place:
        return self.places[0]

    @property
    def is_partial(self) -> bool:
        """Whether it sets only some entries of a variable."""
        return self.kind == "assignment" and bool(re.match(r"[\w.]+ *[(\[].*=", self.text))

    @property
    def places(self) -> list[Place]:
        first = self.source.text.count("\n", 0, self.start) + 1
        return [self.source.place(first + k) for k in range(self.text.count("\n") + 1)]


Event = tuple[Statement, list[Any]]


def statements(spans: Iterable[Span], octave: bool) -> list[Statement]:
    found: list[Statement] = []
    for span in spans:
        for _, group in groupby((_in_octave if octave else _in_python)(span), lambda s: s.function):
            own = list(group)
            assigned = {target for statement in own for target in statement.targets}
            found += [
                s._replace(given=tuple(sorted(s.reads.intersection(s.given) - assigned)))
                for s in own
            ]
    return list(dict.fromkeys(found))


def _in_python(span: Span) -> Iterator[Statement]:
    lines = span.source.text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def offset(line: int, column: int) -> int:
        return starts[line - 1] + len(lines[line - 1].encode()[:column].decode())

    def visit(node: Any, function: ast.FunctionDef | None) -> Iterator[Statement]:
        if not isinstance(node, ast.stmt | ast.ExceptHandler):
            return
        if (node.end_lineno or 0) < span.first or node.lineno > span.last:
            return
        part, kind, targets = _working_part(node, function is not None)
        if part and not isinstance(node, ast.Assert):
            start = offset(part.lineno, part.col_offset)
            end = offset(part.end_lineno, part.end_col_offset)
            names = (n for n in ast.walk(part) if isinstance(n, ast.Name | ast.Attribute))
            reads = {
                ast.unparse(n)
                for n in names
                if isinstance(n.ctx, ast.Load) or isinstance(node, ast.AugAssign)
            }
            reads |= {name.rpartition(".")[2] for name in reads}
            given = tuple(argument.arg for argument in function.args.args) if function else ()
            made = Statement(
                span.source,
                start,
                end,
                kind,
                getattr(function, "name", ""),
                tuple(dict.fromkeys(targets * bool(function))),
                frozenset(reads),
                given,
            )
            if kind != "expression" or not NOT_WORK.match(made.text):
                yield made
        for child in ast.iter_child_nodes(node):
            yield from visit(child, node if isinstance(node, ast.FunctionDef) else function)

    for top in getattr(parse(span.source.text), "body", ()):
        yield from visit(top, None)


def _working_part(node: ast.AST, in_function: bool) -> tuple[Any, str, list[str]]:
    """The part of a statement that works something out, if any; its kind; and what it sets."""
    if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) and node.value:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        names = [name for target in targets for name in _targets(target)]
        return node, "assignment" if in_function else "expression", names
    if isinstance(node, ast.Return) and node.value:
        return node, "return", [RESULT]
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [_])) if in_function:
            return node, "assignment", [name]
    if isinstance(node, ast.Expr) and not isinstance(node.value, ast.Constant):
        return node, "expression", []
    return getattr(node, "iter", getattr(node, "test", None)), "header", []


def _targets(node: ast.expr) -> list[str]:
    if isinstance(node, ast.Tuple | ast.List):
        return [name for item in node.elts for name in _targets(item)]
    return (
        _targets(node.value)
        if isinstance(node, ast.Subscript | ast.Starred)
        else [ast.unparse(node)]
    )


def _in_octave(span: Span) -> Iterator[Statement]:
    function, given = "", ()
    for tokens in _split(tokenise(span.source.text, octave=True)):
        while tokens and OCTAVE_WORDS.fullmatch(tokens[0].text) and not _equals(tokens[:2]):
            tokens = tokens[1:]
        words = [token.text for token in tokens]
        names = [token.text for token in tokens if token.kind == "name"]
        equals = _equals(tokens)
        if words[:1] == ["function"]:
            function, *rest = [
                token.text for token in tokens[(equals or 0) + 1 :] if token.kind == "name"
            ] or [""]
            given = tuple(rest)  # type: ignore[assignment]
        elif len(tokens) > 1 and (equals or words[0] in HEADERS or not NOT_WORK.match(words[0])):
            kind = "expression"
            targets: list[str] = []
            if words[0] in HEADERS:
                kind, tokens = "header", tokens[1:]
            elif equals:
                left = "".join(token.text + " " for token in tokens[:equals])
                outputs = re.findall(r"[A-Za-z]\w*", re.sub(r"[({].*?[)}]", "", left))
                kind, targets = "assignment", outputs if words[0] == "[" else names[:1]
                if words[equals] == "=" and (equals == 1 or words[0] == "["):
                    names = names[len(targets) :]  # it only sets these, and does not read them
            yield Statement(
                span.source,
                tokens[0].start,
                tokens[-1].end,
                kind,
                function,
                tuple(targets),
                frozenset(names),
                given,
            )


def _depths(tokens: Sequence[Token]) -> Iterator[tuple[Token, int]]:
    steps = ((token.text in ("(", "[", "{")) - (token.text in (")", "]", "}")) for token in tokens)
    return zip(tokens, accumulate(steps), strict=True)


def _split(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    for is_end, group in groupby(
        _depths(tokens), lambda pair: pair[1] <= 0 and pair[0].text in (";", ",", "\n")
    ):
        if not is_end:
            yield [token for token, _ in group]


def _equals(tokens: Sequence[Token]) -> int | None:
    """Where an assignment's sign is."""
    signs = (
        k
        for k, (token, depth) in enumerate(_depths(tokens))
        if not depth and re.fullmatch(r"[-+*/]?=", token.text)
    )
    return next(signs, None)


def rewritten(changes: Mapping[Statement, str]) -> dict[Source, str]:
    """The sources' texts, with other text in place of some statements."""
    texts: dict[Source, str] = {}
    for statement in sorted(changes, key=lambda statement: -statement.start):
        text = texts.get(statement.source, statement.source.text)
        texts[statement.source] = (
            text[: statement.start] + changes[statement] + text[statement.end :]
        )
    return texts


def followed_by(statement: Statement, code: str) -> str:
    """The statement's text with more code after it, on the same line."""
    if statement.kind == "return":
        return f"{RESULT} ={statement.text.removeprefix('return')}; {code}; return {RESULT}"
    return f"{statement.text}; {code}"


def record(
    program: Program, watched: Sequence[Statement], run: Callable[[], T]
) -> tuple[T, list[Event]]:
    """Run, and return each statement as it finished, with the values of its targets and `given`."""
    hooks = {
        statement: followed_by(
            statement, f"ex4py_record({k}, {', '.join(statement.targets + statement.given)})"
        )
        for k, statement in enumerate(watched, 1)
        if statement.targets
    }
    with program.edited(rewritten(hooks)):
        result = run()
    return result, [(watched[k - 1], values) for k, values in program.take_records()]
