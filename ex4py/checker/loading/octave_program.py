"""Run a learner's `.m` files, as copies in Octave's scratch folder."""

import math
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ex4py.checker.loading import old_code
from ex4py.checker.loading.program import (
    REQUIRED,
    Call,
    Crash,
    Definition,
    Function,
    Outcome,
    Outdated,
    Program,
    Source,
    Span,
    ran_too_long,
    read_bytes,
)
from ex4py.checker.loading.tokens import tokenise
from ex4py.octave.program import REFERENCE
from ex4py.octave.session import OctaveError, Reply, Session

HEADER = re.compile(r"function\b\s*(?:([^=(\n]*)=)?\s*(\w+)\s*(?:\(([^)]*)\))?")
SUPPLIED = ("sigmoid", "sigmoidGradient", "fmincg")


class Header(NamedTuple):
    name: str
    outputs: list[str]
    parameters: list[str]


def read(path: Path) -> str:
    return read_bytes(path).decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def header(text: str, stem: str) -> Header | None:
    """A function file's first line. None for a script."""
    code = " ".join(token.text for token in tokenise(text, octave=True)).lstrip()
    found = HEADER.match(code)
    if found is None and re.search(rf"(?m)^ *function\b.*\b{re.escape(stem)}\b", code):
        found = HEADER.search(code)  # something stray comes first, and Octave will say what
    if found is None:
        return None
    outputs, parameters = (
        re.findall(r"(?:^|[\s,\[])(?<!= )([A-Za-z_]\w*|~)", found[k] or "") for k in (1, 3)
    )
    return Header(found[2], outputs, parameters)


def _outdated(source: Source) -> Iterator[Outdated]:
    for token in tokenise(source.text, octave=True):
        if token.text == "." and source.text.startswith(("+", "-"), token.end):
            line = source.text.count("\n", 0, token.start) + 1
            yield Outdated(source.place(line), "Octave 9 has dropped .+ and .-. Write + and -.")


class OctaveProgram(Program):
    """The function files among `paths`. Octave knows each by its file's name, but for `main`,
    which may be a download such as "nnCostFunction (2).m"."""

    octave = True

    def __init__(
        self, paths: Iterable[Path], top: Path, timeout: float, main: Path | None = None
    ) -> None:
        super().__init__(timeout)
        self.session = Session()
        self.files: dict[str, tuple[Source, Header]] = {}
        self._stems: dict[Source, str] = {}
        self._unsent: set[Source] = set()  # the texts that Octave does not have yet
        shutil.copy(Path(__file__).with_name("ex4py_record.m"), self.session.folder)
        shutil.copy(Path(__file__).with_name("ex4py_answer.m"), self.session.folder)
        for name in SUPPLIED:
            shutil.copy(REFERENCE / f"{name}.m", self.session.folder)
        for call, body in old_code.MATLAB_FUNCTIONS.items():
            text = f"function varargout = {call}\n{body}\nend\n"
            (self.session.folder / f"{call.partition('(')[0]}.m").write_text(text)
        for path in sorted(paths, key=lambda path: path == main):
            self.add(path, path.relative_to(top).as_posix(), path == main)
        for stem, (source, head) in self.files.items():
            if stem == head.name or head.name not in self.files:  # not a spare copy of another
                self.definitions.append(Definition(stem, partial(self.function, stem), source.text))

    def add(self, path: Path, name: str, is_main: bool = False) -> None:
        text = read(path)
        if head := header(text, path.stem):
            self.add_function(
                head.name if is_main and head.name in path.stem else path.stem,
                Source(name, text),
                head,
            )

    def add_function(self, stem: str, source: Source, head: Header) -> None:
        if stem.isidentifier():
            self.files[stem], self.sources[source.label], self._stems[source] = (
                (source, head),
                source,
                stem,
            )
            self._unsent.add(source)

    def _use(self, texts: Mapping[Source, str]) -> None:
        super()._use(texts)
        self._unsent |= texts.keys()

    def function(self, stem: str) -> Function:
        stems, words = [stem], set()
        for name in stems:
            text = self.files[name][0].text
            found = {token.text for token in tokenise(text, octave=True)}
            if name != "fmincg":  # the course's own, whose constants and lines say nothing
                words |= found
                stems += sorted(found & self.files.keys() - {*stems})
                own = re.findall(r"(?m)^\s*function\b.*?(\w+) *\(", text)
                self.supplied |= found & {*SUPPLIED} - self.files.keys() - {*own}
        sources = [self.files[name][0] for name in stems if name != "fmincg" or name == stem]
        spans = [Span(source, 1, source.text.count("\n") + 1) for source in sources]
        head = self.files[stem][1]
        names = [f"~{k}" if name == "~" else name for k, name in enumerate(head.parameters)]
        parameters = {name: REQUIRED for name in names if name != "varargin"}
        outdated = tuple(old for source in sources for old in _outdated(source))
        run = partial(self._run, stem, max(len(head.outputs), 1), outdated)
        return Function(stem, parameters, run, spans, words, "varargin" in names)

    def call(self, name: str, *inputs: object, outputs: int) -> Reply:
        while self._unsent:
            source = self._unsent.pop()
            if self.files[self._stems[source]][0] is source:  # and not an older version
                self.session.write(self._stems[source], old_code.for_octave(source.text))
        seconds = None if self.seconds == math.inf else self.seconds
        return self.session.call(name, *inputs, outputs=outputs, seconds=seconds)

    def _run(self, stem: str, outputs: int, outdated: tuple[Outdated, ...], call: Call) -> Outcome:
        try:
            if call.answers:
                self.call("ex4py_answer", *call.answers, outputs=0)
            reply = self.call(stem, *call.arguments.values(), outputs=outputs)
            # A result called J that is never set comes back as the imaginary unit.
            values = (None if np.array_equal(value, [[1j]]) else value for value in reply.values)
            return Outcome(tuple(values), printed=bool(reply.printed), outdated=outdated)
        except TimeoutError:
            return Outcome(crash=Crash(ran_too_long(self.seconds)))
        except OctaveError as error:
            frames = [(file[:-2], line) for file, line in error.frames if file != "fmincg.m"]
            place = next((self.files[name][0].place(line) for name, line in frames), None)
            unset = "|".join(self.files[stem][1].outputs)
            if re.search(f"'({unset})' undefined|return list|too many outputs", error.message) and (
                not place or re.match(r"(end|endfunction|function)\b|$", place.source)
            ):  # it ran to its end, and has no such result yet
                return self._run(stem, outputs - 1, outdated, call) if outputs > 1 else Outcome()
            progress = tuple(line for _, line in frames[::-1])
            return Outcome(crash=Crash(error.message.partition("\n")[0][:300], place, "", progress))

    def take_records(self) -> list[tuple[int, list[Any]]]:
        with suppress(OctaveError, TimeoutError):
            return [
                (int(k.item()), values)
                for k, values in self.call("ex4py_record", outputs=1).values[0]
            ]
        return []

    def close(self) -> None:
        self.session.close()
