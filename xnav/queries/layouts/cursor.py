"""Moving through preprocessed tokens."""

from collections.abc import Iterator
from contextlib import contextmanager

from xnav.languages.cpp.lexical import C_KEYWORDS, CPP_KEYWORDS
from xnav.queries.layouts.preprocessed import Preprocessed
from xnav.queries.layouts.shapes import NO_DOUBTS, Doubts, Unknown

_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Cursor:
    def __init__(self, unit: Preprocessed, is_cpp: bool) -> None:
        self.unit, self.words, self.at = unit, unit.words, 0
        self._keywords = CPP_KEYWORDS - {"bool", "wchar_t", "char8_t", "char16_t", "char32_t"} if is_cpp else C_KEYWORDS
        self._closing: dict[int, int] = {}
        opened: list[int] = []
        for position, word in enumerate(self.words):
            if word in _CLOSERS:
                opened.append(position)
            elif opened and word == _CLOSERS[self.words[opened[-1]]]:
                self._closing[opened.pop()] = position

    def peek(self, ahead: int = 0) -> str:
        return self.words[self.at + ahead] if self.at + ahead < len(self.words) else ""

    def take(self) -> str:
        self.at += 1
        return self.peek(-1)

    def accept(self, *words: str) -> bool:
        is_there = self.peek() in words
        self.at += is_there
        return is_there

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise self.unreadable()

    def unreadable(self) -> Unknown:
        near = " ".join(self.words[max(self.at - 1, 0) : self.at + 1])
        return Unknown(f"the code at `{near}` cannot be read; a macro may be missing")

    def is_name(self, ahead: int = 0) -> bool:
        word = self.peek(ahead)
        return word.replace("$", "_").isidentifier() and word not in self._keywords

    def closing(self) -> int:
        """The position of the bracket that closes the next token, or that token's own if it opens none."""
        return self._closing.get(self.at, len(self.words)) if self.peek() in _CLOSERS else self.at

    def step(self) -> None:
        """Pass one token, or one pair of brackets."""
        self.at = self.closing() + 1

    def position_of(self, *words: str) -> int:
        """Of the next of these tokens that no further brackets enclose."""
        start = self.at
        while self.peek() and self.peek() not in words:
            self.step()
        found, self.at = self.at, start
        return found

    def skip_angles(self) -> None:
        depth = 0
        while (depth := depth + {"<": 1, ">": -1, ">>": -2}.get(self.peek(), 0)) > 0:
            if self.peek() in ("", ";", "}"):
                raise self.unreadable()
            self.step()
        self.at += 1

    @contextmanager
    def inside(self) -> Iterator[int]:
        """Enter the brackets that are next, and give their end. However that goes, leave them afterwards."""
        if self.peek() not in _CLOSERS:
            raise self.unreadable()
        end = self.closing()
        self.at += 1
        try:
            yield end
        finally:
            self.at = end + 1

    def doubts(self, start: int, end: int) -> Doubts:
        """Those of some tokens, and of what may stand between them."""
        gaps = (self.unit.gaps.get(each, NO_DOUBTS) for each in range(start + 1, end))
        return NO_DOUBTS.union(*self.unit.doubts[start:end], *gaps)

    def gap(self) -> Doubts:
        return self.unit.gaps.get(self.at, NO_DOUBTS)
