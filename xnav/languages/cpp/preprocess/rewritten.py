"""Text made for the parser, with the way back to the file's own offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence


class Rewritten:
    def __init__(self) -> None:
        self.text = bytearray()
        self.implicit_names: dict[int, int] = {}
        """The place of each name that is pasted or stands for an alias, and the offset of the token that causes it."""
        self.implicit_macros: list[tuple[int, bytes]] = []
        """The offset and spelling of each such name that was a macro's, and so is not in the text."""
        self.cleanups: dict[int, str] = {}
        """By their origins, the functions that `cleanup` attributes name."""
        self.pasted: set[int] = set()
        """The offsets of the tokens that went into pasted names."""
        self.guessed: set[int] = set()
        """The offsets of the arguments of unknown macros before bodies. They may or may not name symbols."""
        self.attributes: list[tuple[int, bytes]] = []
        """The place of each `@weak` and `@alias` attribute, in order."""
        self._starts: list[int] = []
        self._origins: list[int] = []
        self._next_origin: int | None = None
        self._use_starts: list[int] = []
        self._uses: list[tuple[int, int, int]] = []

    def append(self, piece: bytes | bytearray, origin: int) -> None:
        """Add text from `origin` in the file, or, for `~offset`, text that a macro made there."""
        if not piece:
            return
        if origin != self._next_origin:
            self._starts.append(len(self.text))
            self._origins.append(origin)
        self._next_origin = origin + len(piece) if origin >= 0 else origin
        self.text += piece

    def note_use(self, made_from: int, start: int, end: int) -> None:
        """Record that the text from `made_from` on replaces the file's `start` to `end`."""
        while self._use_starts and self._use_starts[-1] >= made_from and self._uses[-1][1] > end:
            self._use_starts.pop()
            self._uses.pop()
        self._use_starts.append(made_from)
        self._uses.append((len(self.text), start, end))

    def origin(self, at: int) -> int:
        index = bisect_right(self._starts, at) - 1
        origin = self._origins[index]
        return origin + at - self._starts[index] if origin >= 0 else origin

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The part of the file that a part of this text comes from, widened to whole macro uses."""
        last = max(start, min(end, len(self.text)) - 1)
        first_use, last_use = self._use_at(start), self._use_at(last)
        return first_use[1] if first_use else self.offset(start), last_use[2] if last_use else self.offset(last) + 1

    def offset(self, at: int) -> int:
        """Where in the file the text at a place is written, or was made."""
        origin = self.origin(at)
        return origin if origin >= 0 else ~origin

    def places(self, offsets: Sequence[int]) -> dict[int, int]:
        """For sorted offsets of the file: every place where one stands in this text, and that offset."""
        found = {}
        for start, end, origin in zip(self._starts, [*self._starts[1:], len(self.text)], self._origins, strict=False):
            if origin >= 0:
                for offset in offsets[bisect_left(offsets, origin) : bisect_left(offsets, origin + end - start)]:
                    found[start + offset - origin] = offset
        return found

    def place_of_use(self, offset: int) -> int | None:
        """Where the macro use that holds an offset of the file was expanded."""
        index = bisect_right(self._uses, offset, key=lambda use: use[1]) - 1
        return self._use_starts[index] if index >= 0 and offset < self._uses[index][2] else None

    def starts_use(self, offset: int) -> bool:
        """Whether the name of a macro that was expanded stands at an offset of the file."""
        index = bisect_right(self._uses, offset, key=lambda use: use[1]) - 1
        return index >= 0 and self._uses[index][1] == offset

    def _use_at(self, at: int) -> tuple[int, int, int] | None:
        index = bisect_right(self._use_starts, at) - 1
        return self._uses[index] if index >= 0 and at < self._uses[index][0] else None
