"""What the list pane shows: an answer that streams in, and can be narrowed and asked again."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from xnav.fuzzy import has_capital
from xnav.model import Role, Row
from xnav.model.rows import as_mutation, hit_span, is_test_path
from xnav.presentation.highlighting import excerpt_tokens
from xnav.tui.panes.document import TextLine
from xnav.tui.panes.nodes import Node, NodeList
from xnav.tui.panes.spans import Line
from xnav.tui.panes.tracked_symbol import TrackedSymbol
from xnav.tui.panes.views import DISK, Navigator

Producer = Callable[[Navigator], Iterable[list[Row]]]
"""A question whose answer comes in batches of rows."""
_is_test_path = lru_cache(maxsize=4096)(is_test_path)


class Narrowing(NamedTuple):
    role: Role | None = None
    exact_only: bool = False
    no_tests: bool = False
    path: str = ""
    """Text that the path must hold, or after `!` must not."""
    text: str = ""
    """The same for the row's line. Case counts only if this has a capital."""

    def shown(self, row: Row) -> Row:
        return as_mutation(row) if self.role == "write" else row

    def admits(self, row: Row) -> bool:
        return (
            self.role in (None, row.role, "write" if row.role == "mutate" else None)
            and (row.exact or not self.exact_only)
            and not (self.no_tests and _is_test_path(row.path))
            and self.admits_paths([row.path])
            and (not self.text or self._admits_text(f"{row.text} {row.continuation}"))
        )

    def _admits_text(self, line: str) -> bool:
        wanted = self.text.removeprefix("!")
        is_held = wanted in (line if has_capital(wanted) else line.lower())
        return not wanted or is_held != self.text.startswith("!")

    def admits_paths(self, paths: Iterable[str]) -> bool:
        """Whether the path filter keeps something that has to do with all these files."""
        text = self.path.removeprefix("!")
        return not text or any(text in path for path in paths) != self.path.startswith("!")

    def describe(self) -> list[str]:
        words = (f"only {self.role}s", "no possible rows", "no tests", f"path:{self.path}", f"text:{self.text}")
        return [word for word, setting in zip(words, self, strict=True) if setting]


class Stream(NamedTuple):
    produce: Producer
    accept: Callable[[list[Row]], None]


class Results(NodeList):
    context = "list"
    """Which keys apply while it has the focus."""
    share_of_height = 0.4

    def __init__(self, title: str, detail: str, empty: str, subjects: Sequence[TrackedSymbol]) -> None:
        super().__init__()
        self.title = title
        self.detail = detail
        self.empty = empty
        """What to say if nothing is found."""
        self.explain_empty: Callable[[Navigator], str] | None = None
        """Gives a better `empty`, which is worth working out only when nothing is found."""
        self.subjects = subjects
        self.side = DISK
        """The state of the tree that its questions are put to."""
        self.narrowing = Narrowing()
        self.streams: list[Stream] = []
        self.stopped = ""
        """Why the answer is not whole."""
        self.footnote = ""
        """What the list leaves out, and how to see that."""
        self.hidden = 0
        self.counts: list[str] = []
        self.generation = -1
        """The state of the files that the rows are true for."""
        self.shown_at = math.inf
        """When the first rows appeared."""

    @property
    def rows_wanted(self) -> int:
        """How tall the pane should be, where its usual share of the screen would not do."""
        return 0

    def restart(self) -> None:
        """Forget the rows, and queue the streams that bring them."""
        raise NotImplementedError

    def rebuild(self) -> None:
        """Bring the items up to date with the rows and the folds."""
        raise NotImplementedError

    def count(self) -> list[str]:
        raise NotImplementedError

    def rows(self) -> Iterator[Row]:
        """Every row that is not hidden, folded or not."""
        return (node.rows[0] for node in self.items)

    def set_open(self, node: Node, opened: bool) -> None:
        """Fold or unfold, if the list has folds."""

    def set_all_open(self, opened: bool) -> None:
        """The same for every fold."""

    def narrow(self, narrowing: Narrowing) -> None:
        self.narrowing = narrowing
        self.rebuild()

    def show_context(self, lines: int) -> None:
        """Show this many lines of source around each row, if the rows are lines of source."""

    def is_settled_at(self, index: int) -> bool:
        """Whether the item at this index will stay what it is."""
        return True

    def set_items(self, items: list[Node]) -> None:
        super().set_items(items)
        self.counts = self.count()
        if items or not self.streams:
            self.shown_at = min(self.shown_at, time.monotonic())


def excerpt(rows: Sequence[Row], width: int) -> Line:
    """The rows' line without its indentation, with the hits marked, and cut so that the first one shows."""
    rest = next((row.continuation for row in rows if row.continuation), "")
    text = f"{rows[0].text.rstrip()} {rest}" if rest else rows[0].text
    first, last = hit_span(rows[0])
    indent = min(len(text) - len(text.lstrip()), first)
    if rest and len(text) - indent > width:
        # A call's arguments say more than what stands before it.
        start = first
    else:
        start = max(first - width // 3, indent) if last - indent > width - 2 else indent
    cut = start > indent
    line = TextLine(text[start : start + 2 * max(width, 1)].replace("\t", " "))
    ranges: list[tuple[int, int, str]] = [] if cut else [*excerpt_tokens(rows[0].path, line.text)]
    ranges += [(begin - start, end - start, "hit") for begin, end in map(hit_span, rows[:40])]
    return [("…" * cut, "faint"), *line.painted(0, len(line.text), ranges)]
