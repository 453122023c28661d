"""A Python file's top-level statements: what each sets and reads, and whether it may be run.

Top-level code loads data, draws, trains and submits. We run only what a function needs, and only
if that does nothing but work out values.
"""

import ast
import copy
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field

from ex4py.checker.loading.program import Source
from ex4py.checker.loading.python_source import Parsed

LOADMAT = "__loadmat__"  # stands in for SciPy's, and gives our test data
CALM_LIBRARIES = {
    *("numpy", "scipy", "pandas", "sklearn", "math", "random", "time", "copy", "logging"),
    *("functools", "itertools", "collections", "operator", "typing", "dataclasses", "abc"),
}
RISKY_CALL = re.compile(
    r"(?i)open|(raw_)?input|exec|eval|exit|quit|sleep|__import__|(load|read|fetch).*|.*save.*|write.*"
    r"|dump|to_(csv|pickle|excel|hdf|json|sql)|tofile|.*(from)(file|txt)|memmap|basicConfig|.*Handler"
    r"|minimize|fmin.*|.*(cost|grad|backprop|train|descent|vs_?all|submit|plot|display|show).*"
)


@dataclass(eq=False)
class TopLevel:
    """One statement. Without a `node`, it is a piece that does not parse."""

    source: Source
    node: ast.stmt | None
    binds: list[str]
    changes: list[str] = field(default_factory=list)  # in place, as in `table[k] = 1`
    conditions: Sequence[ast.expr] = ()
    error: SyntaxError | None = None

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def statements(pieces: Sequence[Parsed], is_main: bool) -> Iterator[TopLevel]:
    for source, body, error, _ in pieces:
        if error:
            names = re.findall(
                r"^(?:def|class)\s+(\w+)", source.text.replace("\0", ""), re.MULTILINE
            )
            yield TopLevel(source, None, names, error=error)
        yield from _flatten([_FakeData().visit(node) for node in body], source, is_main, ())


def _flatten(
    body: list[ast.stmt], source: Source, is_main: bool, conditions: Sequence[ast.expr]
) -> Iterator[TopLevel]:
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:  # one at a time, so that an unneeded name cannot fail
                alone = copy.copy(node)
                alone.names = [alias]
                name = alias.asname or alias.name.partition(".")[0]
                yield TopLevel(source, alone, [name], [], conditions)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield TopLevel(source, node, [node.name], [], conditions)
        elif isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
            yield from _flatten(node.body if is_main else node.orelse, source, is_main, conditions)
        elif isinstance(node, ast.If):
            otherwise = ast.copy_location(ast.UnaryOp(ast.Not(), node.test), node.test)
            yield from _flatten(node.body, source, is_main, [*conditions, node.test])
            yield from _flatten(node.orelse, source, is_main, [*conditions, otherwise])
        elif isinstance(node, ast.Try | ast.With):
            # Later bindings win, so a fallback goes before what it stands in for.
            fallbacks = [n for handler in getattr(node, "handlers", ()) for n in handler.body]
            rest = [*node.body, *getattr(node, "orelse", ())]
            yield from _flatten([*fallbacks, *rest], source, is_main, conditions)
        else:
            yield TopLevel(source, node, *_written(node), conditions)


def _written(statement: ast.stmt) -> tuple[list[str], list[str]]:
    binds, changes = [], []
    for node in ast.walk(statement):
        stored = isinstance(getattr(node, "ctx", None), ast.Store)
        if isinstance(node, ast.Name) and stored:
            binds.append(node.id)
        elif stored or getattr(node, "attr", "") in ("append", "extend", "update", "fill", "fit"):
            changes += [name.id for name in [_root(node)] if isinstance(name, ast.Name)]
    return binds, changes


def _root(node: ast.AST) -> ast.AST:
    return _root(node.value) if isinstance(node, ast.Subscript | ast.Attribute) else node


def may_run(statement: TopLevel, file: Sequence[TopLevel]) -> bool:
    """A definition may: its defaults and a class's body are judged as it is run."""
    assert statement.node
    return statement.is_definition or is_calm(run_at_once(statement.node), file)


def is_calm(
    nodes: Iterable[ast.AST], file: Sequence[TopLevel], seen: Set[str] = frozenset()
) -> bool:
    """Whether code only works out values, and so do the functions of its `file` that it calls."""
    for node in nodes:
        if isinstance(node, ast.While | ast.Import | ast.ImportFrom):
            return False
        if not isinstance(node, ast.Call):
            continue
        root, name = ast.unparse(node.func).partition(".")[0], called_name(node)
        origins = [s.node for s in file if root in s.binds and s.is_definition]
        origin = origins[-1] if origins else None
        is_own_reader = isinstance(origin, ast.FunctionDef) and re.match("(?i)load|read", name)
        if RISKY_CALL.fullmatch(name) and not is_own_reader:
            return False
        if isinstance(origin, ast.Import | ast.ImportFrom):
            library = getattr(origin, "module", None) or origin.names[0].name
            if library.partition(".")[0] not in CALM_LIBRARIES:
                return False
        elif origin and root not in seen and not is_calm(ast.walk(origin), file, seen | {root}):
            return False
    return True


def called_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def names_read(node: ast.AST) -> set[str]:
    """The top-level names that some code may read. That leaves out functions' own variables."""
    if isinstance(node, ast.Name):
        return {node.id}
    names = set().union(*map(names_read, ast.iter_child_nodes(node)))
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        inside = list(ast.walk(node))
        own = {n.arg for n in inside if isinstance(n, ast.arg)}
        own |= {n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        shared = {name for n in inside if isinstance(n, ast.Global) for name in n.names}
        return names - (own - shared) | names_read(node.args)
    return names


def run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    """The parts of a statement that run with it, which leaves out the bodies of functions."""
    yield node
    for child in ast.iter_child_nodes(node):
        body = getattr(node, "body", None) if isinstance(node, ast.FunctionDef | ast.Lambda) else []
        if child is not body and not (isinstance(body, list) and child in body):
            yield from run_at_once(child)


class _FakeData(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        if called_name(node) != "loadmat":
            return self.generic_visit(node)
        fake = ast.Call(ast.Name(LOADMAT, ast.Load()), [], [])
        return ast.fix_missing_locations(ast.copy_location(fake, node))
