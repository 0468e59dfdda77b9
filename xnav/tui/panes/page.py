"""What the source pane scrolls through: one file, or a changed file with its removed lines among the others."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Literal

from xnav.model.changes import Hunk

if TYPE_CHECKING:
    from xnav.tui.panes.document import Document, TextLine

Mark = Literal["", "added", "removed", "modified", "removed below"]

_WORD = re.compile(r"\w+|\S")
_MOST_WORDS_COMPARED = 3000
_LEAST_SHARE_OF_WORDS_KEPT = 0.4
"""Where less than this is left of a line, lighting the rest would only be noise."""


class Page:
    """A *position* counts the page's lines from 1. In a plain file it is the line's number."""

    def __init__(self, document: "Document") -> None:
        self._document = document
        self.lines = document.lines

    @property
    def documents(self) -> list["Document"]:
        return [self._document]

    @property
    def hunk_starts(self) -> list[int]:
        return [max(hunk.new.start + bool(hunk.new), 1) for hunk in self._document.uncommitted]

    def origin(self, position: int) -> tuple["Document", int]:
        """The file that a line of the page belongs to, and its number there."""
        return self._document, position

    def position(self, document: "Document", line: int) -> int:
        return max(1, min(line, len(self.lines)))

    def line(self, position: int) -> "TextLine":
        document, number = self.origin(position)
        return document.line(number)

    def mark(self, position: int) -> Mark:
        """How the line differs from HEAD."""
        hunks = self._document.uncommitted
        before = bisect_right(hunks, position, key=lambda hunk: max(hunk.new.start + bool(hunk.new), 1))
        if not before:
            return ""
        hunk = hunks[before - 1]
        if position - 1 in hunk.new:
            return "modified" if hunk.old else "added"
        return "removed below" if not hunk.new and position == max(hunk.new.start, 1) else ""

    def changed_words(self, position: int) -> Sequence[tuple[int, int]]:
        return ()


class DiffPage(Page):
    """An unchanged line belongs to the new side."""

    def __init__(self, old: "Document", new: "Document", new_length: int, hunks: list[Hunk]) -> None:
        """`new_length` counts the new side's lines: a file that is empty or gone has none, though it shows one."""
        self._old, self._new, self._hunks = old, new, hunks
        self._origins: list[int] = []
        """For each position, the number of a new line, or the negated number of a removed one."""
        self._starts: list[int] = []
        done = 0
        for hunk in hunks:
            self._origins += range(done + 1, hunk.new.start + 1)
            self._starts.append(len(self._origins) + 1)
            self._origins += range(-hunk.old.start - 1, -hunk.old.stop - 1, -1)
            done = hunk.new.start
        self._origins += range(done + 1, new_length + 1)
        self._origins = self._origins or [1]
        self.lines = [new.lines[number - 1] if number > 0 else old.lines[-number - 1] for number in self._origins]
        self._words: dict[int, dict[int, list[tuple[int, int]]]] = {}

    @property
    def documents(self) -> list["Document"]:
        return [self._new, self._old]

    @property
    def hunk_starts(self) -> list[int]:
        return self._starts

    def origin(self, position: int) -> tuple["Document", int]:
        number = self._origins[position - 1]
        return (self._new, number) if number > 0 else (self._old, -number)

    def position(self, document: "Document", line: int) -> int:
        is_old = document is self._old
        before = bisect_right(self._hunks, line - 1, key=lambda hunk: (hunk.old if is_old else hunk.new).start)
        if before:
            hunk, start = self._hunks[before - 1], self._starts[before - 1]
            if not is_old:
                line += start + len(hunk.old) - hunk.new.start - 1
            else:
                line += start - hunk.old.start - 1 + (0 if line - 1 in hunk.old else len(hunk.new))
        return max(1, min(line, len(self.lines)))

    def mark(self, position: int) -> Mark:
        if self._hunk_at(position) is None:
            return ""
        return "added" if self._origins[position - 1] > 0 else "removed"

    def changed_words(self, position: int) -> Sequence[tuple[int, int]]:
        """The spans of a changed line that the other side of its hunk lacks."""
        number = self._hunk_at(position)
        if number is None:
            return ()
        if number not in self._words:
            self._words[number] = self._compare_words(number)
        return self._words[number].get(position, ())

    def _hunk_at(self, position: int) -> int | None:
        number = bisect_right(self._starts, position) - 1
        if number < 0:
            return None
        hunk = self._hunks[number]
        return number if position < self._starts[number] + len(hunk.old) + len(hunk.new) else None

    def _compare_words(self, number: int) -> dict[int, list[tuple[int, int]]]:
        """The whole hunk is compared at once, so that a statement which was wrapped anew is not all lit."""
        hunk, start = self._hunks[number], self._starts[number]
        middle = start + len(hunk.old)
        sides = range(start, middle), range(middle, middle + len(hunk.new))
        if not all(sides) or sum(len(self.lines[at - 1]) for side in sides for at in side) > 20 * _MOST_WORDS_COMPARED:
            return {}
        old, new = ([(at, word) for at in side for word in _WORD.finditer(self.lines[at - 1])] for side in sides)
        if len(old) + len(new) > _MOST_WORDS_COMPARED:
            return {}
        matcher = SequenceMatcher(None, [word[0] for _, word in old], [word[0] for _, word in new], autojunk=False)
        spans: dict[int, list[tuple[int, int]]] = {}
        for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            for run in (old[old_start:old_end], new[new_start:new_end]) if tag != "equal" else ():
                by_line = {at: word.end() for at, word in run}
                for at, word in run:
                    if at in by_line:
                        spans.setdefault(at, []).append((word.start(), by_line.pop(at)))
        return {at: lit for at, lit in spans.items() if not _is_rewritten(self.lines[at - 1], lit)}


def _is_rewritten(text: str, lit: list[tuple[int, int]]) -> bool:
    return sum(end - start for start, end in lit) > (1 - _LEAST_SHARE_OF_WORDS_KEPT) * len(text.strip())
