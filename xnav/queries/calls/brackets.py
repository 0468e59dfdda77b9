"""A file's code as brackets and commas: enough to tell where a value is written, without a parser."""

import re
from bisect import bisect_right
from itertools import accumulate

from xnav.languages.cpp.lexical import WORD_BYTES, blank_directive_noise, blank_noise, closing
from xnav.model import Location, Row

_OPENERS = {ord(")"): ord("("), ord("]"): ord("["), ord("}"): ord("{")}
_MARKS = re.compile(rb"[(\[{,;)\]}]")
_SPACES = re.compile(rb"\s*")


class Code:
    """Offsets are bytes into the file. Comments, directives and the insides of literals are blank."""

    def __init__(self, path: str, data: bytes, *, macro_bodies: bool = False) -> None:
        self.path = path
        self.text = blank_directive_noise(data) if macro_bodies else bytes(blank_noise(data)[0])
        self._starts = [0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]
        self._enclosing: dict[int, int] | None = None

    def offset(self, place: Row | Location) -> int:
        return self._starts[min(place.line, len(self._starts)) - 1] + place.column - 1

    def location(self, offset: int) -> Location:
        line = bisect_right(self._starts, offset)
        return Location(self.path, line, offset - self._starts[line - 1] + 1)

    def at(self, offset: int) -> bytes:
        return self.text[offset : offset + 1] if offset >= 0 else b""

    def before(self, offset: int) -> int:
        """The last byte before an offset that is not blank, or -1."""
        offset -= 1
        while self.at(offset).isspace():
            offset -= 1
        return offset

    def after(self, offset: int) -> int:
        """The first byte from an offset on that is not blank."""
        spaces = _SPACES.match(self.text, offset)
        return spaces.end() if spaces else offset

    def word_start(self, last: int) -> int:
        """Where the word that ends with the byte at `last` starts; -1 if that is no word's byte."""
        start = last + 1
        while start > 0 and self.text[start - 1] in WORD_BYTES:
            start -= 1
        return start if start <= last else -1

    def word_end(self, start: int) -> int:
        while start < len(self.text) and self.text[start] in WORD_BYTES:
            start += 1
        return start

    def past_name(self, start: int) -> int:
        """The first byte that is not blank after a name and its subscripts."""
        at = self.after(self.word_end(start))
        while self.at(at) == b"[":
            at = self.after(self.closed(at))
        return at

    def closed(self, opening: int) -> int:
        """The offset just past the matching bracket; the end of the file if there is none."""
        end = closing(self.text, opening)
        return end if end >= 0 else len(self.text)

    def opener(self, mark: int) -> int:
        """The bracket that a closing bracket closes, or that holds a comma or `;`. -1 if there is none."""
        if self._enclosing is None:
            self._enclosing = {}
            stack = [-1]
            for found in _MARKS.finditer(self.text):
                at = found.start()
                if found[0] in b"([{":
                    stack.append(at)
                    continue
                self._enclosing[at] = stack[-1]
                if len(stack) > 1 and self.text[at] in _OPENERS:
                    stack.pop()
        return self._enclosing.get(mark, -1)

    def items(self, opening: int) -> list[int]:
        """Where each comma-separated item in a pair of brackets starts, and lastly the closing bracket."""
        starts, at = [opening + 1], opening + 1
        while found := _MARKS.search(self.text, at):
            at = found.end()
            if found[0] in b"([{":
                at = self.closed(found.start())
            elif found[0] == b",":
                starts.append(at)
            elif found[0] != b";":
                return [*starts, found.start()]
        return [*starts, len(self.text)]

    def item_end(self, start: int, stops: bytes = b",;") -> int:
        """The first of `stops` outside brackets from `start` on, or the bracket that closes around it."""
        while found := _MARKS.search(self.text, start):
            if found[0] in stops or found[0] in b")]}":
                return found.start()
            start = self.closed(found.start()) if found[0] in b"([{" else found.end()
        return len(self.text)

    def introducer(self, start: int) -> int:
        """The `=`, comma, `;` or open bracket after which the expression that holds `start` begins."""
        at = start - 1
        while at >= 0:
            mark = self.at(at)
            if mark in b")]":
                at = self.opener(at)
            elif mark in b",;([{}" or (mark == b"=" and self._assigns(at)):
                return at
            at -= 1
        return -1

    def _assigns(self, equals: int) -> bool:
        return self.at(equals + 1) != b"=" and self.at(equals - 1) not in b"=!<>+-*/%&|^"
