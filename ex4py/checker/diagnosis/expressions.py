"""The parts of one statement's text, in either language: its operands, brackets and arguments."""

import keyword
import re
from collections.abc import Iterator

from ex4py.checker.loading.tokens import Token, tokenise

Stretch = tuple[int, int]  # of the text


class Code:
    """`closers` has, for the index of each opening bracket among the `tokens`, its partner's."""

    def __init__(self, text: str, octave: bool) -> None:
        self.text, self.octave = text, octave
        self.tokens = [token for token in tokenise(text, octave) if token.text != "\n"]
        self.closers, stack = {}, []
        for k, token in enumerate(self.tokens):
            if token.text in ("(", "[", "{"):
                stack.append(k)
            elif token.text in (")", "]", "}") and stack:
                self.closers[stack.pop()] = k
        self.operands = list(self._operands())
        signs = (t for t in self.tokens if re.fullmatch(r"[-+*/]?=|return", t.text))
        self.equals = next(signs, Token("sign", "", 0, 0))  # the value comes after it

    def _operands(self) -> Iterator[Stretch]:
        """Each name, number or bracket, with the calls, indices and transposes that follow it."""
        tokens, trailers = self.tokens, set()
        for k, token in enumerate(tokens):
            is_keyword = token.text == "end" if self.octave else keyword.iskeyword(token.text)
            is_word = token.kind in ("name", "number") and not is_keyword
            if k in trailers or not (is_word or k in self.closers):
                continue
            last = self.closers.get(k, k)
            while last + 1 < len(tokens):
                after = tokens[last + 1]
                is_apart = self.octave and after.start > tokens[last].end and after.text != "("
                if after.text == "." and last + 2 < len(tokens):
                    if tokens[last + 2].text == "dot" and token.text not in ("np", "numpy"):
                        yield token.start, tokens[last].end
                    trailers.add(last := last + 2)
                elif last + 1 in self.closers and not is_apart:
                    trailers.add(last + 1)
                    last = self.closers[last + 1]
                elif after.text in ("'", ".'"):
                    last += 1
                else:
                    break
            yield token.start, tokens[last].end

    def names(self) -> list[Token]:
        """Its variables and functions, without their attributes."""
        pairs = zip(self.tokens, [self.equals, *self.tokens], strict=False)
        return [token for token, before in pairs if token.kind == "name" and before.text != "."]

    def neighbours(self, between: str) -> Iterator[tuple[int, int, int, int]]:
        """The stretches of each two operands that have only this pattern between them."""
        for a, b in self.operands:
            for c, d in self.operands:
                if b < c and re.fullmatch(between, self.text[b:c]):
                    yield a, b, c, d

    def last_arguments(self) -> Iterator[Stretch]:
        """What follows the last comma in each pair of brackets, as in `[ones, a1 @ Theta1.T]`."""
        for first, last in self.closers.items():
            inner = [(a, b) for a, b in self.closers.items() if first < a < last]
            for k in range(last - 1, first, -1):
                if self.tokens[k].text in (",", ";") and not any(a < k < b for a, b in inner):
                    if k + 2 < last:
                        yield self.tokens[k + 1].start, self.tokens[last - 1].end
                    break
