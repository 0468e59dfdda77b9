"""What lasts from one run to the next: bookmarks, the last place, and what was typed into prompts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from xnav.model import Location
from xnav.tui.panes.document import Document
from xnav.tui.panes.relocation import Excerpt, excerpt_at, relocate
from xnav.workspace.userdata import HISTORY_LENGTH, Mark, UserData


class FoundMark(NamedTuple):
    line: int
    is_sure: bool
    """False if the mark's scope is not in the outline, and the line may be another function's."""


class SavedState:
    """The user's data as it was last read. Reading and writing raise XnavError if the file cannot be used."""

    def __init__(self, root: str) -> None:
        self._file = UserData(root)
        self.save_place = self._file.save_place
        self.bookmarks: list[Mark] = []
        self.last_place: Mark | None = None
        self._history: dict[str, list[str]] = {}

    def load(self) -> None:
        self.bookmarks, self.last_place, self._history = self._file.load()

    def bookmarks_in(self, document: Document) -> list[tuple[int, Mark]]:
        """Those that are found for sure, each with the line that it has moved to."""
        found = ((find_mark(mark, document), mark) for mark in self.bookmarks if mark.path == document.path)
        return [(line, mark) for (line, is_sure), mark in found if is_sure]

    def add_bookmark(self, mark: Mark) -> None:
        self._file.add_bookmark(mark)
        self.load()

    def remove_bookmark(self, mark: Mark) -> None:
        self._file.remove_bookmark(mark)
        self.load()

    def prompt_history(self, prompt: str) -> Sequence[str]:
        return self._history.get(prompt, ())

    def add_to_prompt_history(self, prompt: str, text: str) -> None:
        """It is kept for this run even if it cannot be written."""
        if text.strip():
            earlier = [old for old in self.prompt_history(prompt) if old != text]
            self._history[prompt] = [*earlier, text][-HISTORY_LENGTH:]
            self._file.add_history(prompt, text)


def mark_at(document: Document, location: Location) -> Mark:
    text, above, below = excerpt_at(document.lines, location.line)
    node = document.outline.scope_at(location.line) if document.outline else None
    scope, detail = (node.rows[0].symbol, node.detail) if node else ("", "")
    return Mark(*location, text, scope, detail, above, below)


def find_mark(mark: Mark, document: Document) -> FoundMark:
    """Within its function or class, if the outline is known and still has that."""
    spans = document.outline.spans_of(mark.scope, mark.scope_detail) if document.outline else []
    line = relocate(Excerpt(mark.text, mark.above, mark.below), mark.line, document.lines, spans)
    return FoundMark(line, bool(spans) or not mark.scope or _is_only_renamed(mark, excerpt_at(document.lines, line)))


def _is_only_renamed(mark: Mark, found: Excerpt) -> bool:
    """Whether the lines are as they were, but for those that spelled the scope's name."""
    names = set(re.findall(r"\w+", mark.scope))
    pairs = [
        (mark.text, found.text),
        *zip(mark.above, found.above, strict=False),
        *zip(mark.below, found.below, strict=False),
    ]
    return all(old == new or not names.isdisjoint(re.findall(r"\w+", old)) for old, new in pairs)
