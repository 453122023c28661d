"""The faults of one function, one after another, each with its lines and how sure they are."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ex4py.checker.diagnosis.edits import Edit
from ex4py.checker.diagnosis.proofs import MOST_RIVALS, Inquiry
from ex4py.checker.diagnosis.recording import RIGHT, UNKNOWN
from ex4py.checker.diagnosis.trials import Mend, Trials
from ex4py.checker.loading.program import Place
from ex4py.checker.loading.statements import RESULT, Statement


class Blame(NamedTuple):
    """`kind` is mended, rivals or missing. With no proof it is unproved or, for a line whose value
    is right, doubtful. Several `places` are rivals, or else the lines of one statement. `mended`
    are the terms that it accounts for."""

    kind: str
    places: list[Place]
    variable: str  # the first that is wrong
    right: list[str]  # the variables that are right up to there
    mended: set[str]
    is_all: bool  # whether everything is right after it
    hint: str = ""
    diff: str = ""


def blames(trials: Trials) -> Iterator[Blame]:
    """One for each fault, until one has no proof."""
    while trials.wanted and not trials.is_late:
        inquiry = Inquiry(trials)
        lead = inquiry.lead()
        mends = inquiry.rivals(lead) if lead else []
        if not mends or not inquiry.is_proof(mends):
            doubts = inquiry.doubts(lead, mends)
            if doubts:
                kind = "doubtful" if trials.seen.is_known(doubts[0]) else "unproved"
                yield _blame(trials, kind, [Mend(s, trials.wanted, trials.ways[0]) for s in doubts])
            return
        is_missing = not mends[0].edit and trials.seen.is_known(mends[0].statement)
        kind = "rivals" if mends[1:] else "missing" if is_missing else "mended"
        yield _blame(trials, kind, mends)
        if trials.tried.crash:
            return
        trials.accept(mends[0])


def _blame(trials: Trials, kind: str, mends: Sequence[Mend]) -> Blame:
    seen, (statement, gained, _, edit) = trials.seen, mends[0]
    latest = {name: s for s in seen.before(statement) for name in s.targets}
    right = [name for name, s in latest.items() if seen.grades[s] == RIGHT]
    is_wrong = seen.grades.get(statement) == UNKNOWN and statement.kind != "return"
    places = [place for mend in mends[:MOST_RIVALS] for place in _places(mend)]
    return Blame(
        kind,
        list(dict.fromkeys(places)),
        " and ".join(statement.targets) * is_wrong,
        [n for n in right if n not in (RESULT, *statement.targets)] * (statement in seen.raw),
        {term for term, _ in gained},
        trials.right | gained >= trials.pieces or bool(trials.tried.crash),
        mends[0].hint,
        _diff(statement, edit) if edit else "",
    )


def _changed_lines(statement: Statement, edit: Edit) -> list[tuple[int, str, str]]:
    source = statement.source
    pairs = zip(source.text.split("\n"), edit.applied(source)[source].split("\n"), strict=False)
    return [(line, old, new) for line, (old, new) in enumerate(pairs, 1) if old != new]


def _places(mend: Mend) -> list[Place]:
    """An edit shows one line. A step shows only the statement, which may have several."""
    if mend.edit:
        return [mend.statement.source.place(_changed_lines(mend.statement, mend.edit)[0][0])]
    return mend.statement.places


def _diff(statement: Statement, edit: Edit) -> str:
    changed = _changed_lines(statement, edit)
    return "\n".join(f"- {old.strip()}\n+ {new.strip()}" for _, old, new in changed)
