"""What the list pane shows: an answer that streams in, and can be narrowed and asked again."""

import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from xnav.model import Location, Role, Row, Symbol, XnavError
from xnav.queries.rows import (
    DECLARING_ROLES,
    FUNCTION_KINDS,
    by_line,
    hit_span,
    is_test_path,
    last_name,
    line_note,
    split_name,
)
from xnav.tui.document import TextLine
from xnav.tui.nodes import Node, NodeList
from xnav.tui.spans import Line, between, plural, tail
from xnav.tui.worker import Producer

if TYPE_CHECKING:
    from xnav.queries.navigator import Navigator

POSSIBLE = "Possible references"
_is_test_path = lru_cache(maxsize=4096)(is_test_path)


class Narrowing(NamedTuple):
    role: Role | None = None
    exact_only: bool = False
    no_tests: bool = False
    path: str = ""
    """Text that the path must hold, or after `!` must not."""

    def admits(self, row: Row) -> bool:
        return (
            self.role in (None, row.role)
            and (row.exact or not self.exact_only)
            and not (self.no_tests and _is_test_path(row.path))
            and (self.path in ("", "!") or (self.path.removeprefix("!") in row.path) != self.path.startswith("!"))
        )

    def describe(self) -> list[str]:
        words = (f"only {self.role}s", "no possible rows", "no tests", f"path:{self.path}")
        return [word for word, setting in zip(words, self, strict=True) if setting]


class Subject:
    """The symbol that a list is about. A Symbol holds only until a file changes, so this finds it again."""

    def __init__(self, navigator: "Navigator", symbol: Symbol) -> None:
        self.symbol = symbol
        self._text = _text_at(navigator, symbol.location)

    def find_again(self, navigator: "Navigator") -> None:
        old = self.symbol
        path = old.location.path
        candidates = navigator.find(old.qualified) if old.kind not in ("local", "parameter", "label") else []
        if not candidates and path in navigator.index.paths():
            rows = navigator.rows_in(path, names=[old.name])
            declaring = [row.location for row in rows if row.role in DECLARING_ROLES]
            candidates = [symbol for location in declaring for symbol in navigator.symbols_at(location)]
        candidates = [symbol for symbol in candidates if symbol.qualified == old.qualified]
        if not candidates:
            raise XnavError(f"{old.qualified} is no longer there")
        self.symbol = min(
            candidates,
            key=lambda symbol: (
                _text_at(navigator, symbol.location) != self._text,
                symbol.location.path != path,
                abs(symbol.location.line - old.location.line),
            ),
        )
        self._text = _text_at(navigator, self.symbol.location)


class Stream(NamedTuple):
    produce: Producer
    accept: Callable[[list[Row]], None]


class Results(NodeList):
    def __init__(self, title: str, detail: str, empty: str, subjects: Sequence[Subject]) -> None:
        super().__init__()
        self.title = title
        self.detail = detail
        self.empty = empty
        """What to say if nothing is found."""
        self.subjects = subjects
        self.narrowing = Narrowing()
        self.streams: list[Stream] = []
        self.stopped = ""
        """Why the answer is not whole."""
        self.hidden = 0
        self.counts: list[str] = []
        self.epoch = -1
        """The state of the files that the rows are true for."""
        self.shown_at = math.inf
        """When the first rows appeared."""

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
        raise NotImplementedError

    def set_open(self, node: Node, opened: bool) -> None:
        raise NotImplementedError

    def set_all_open(self, opened: bool) -> None:
        raise NotImplementedError

    def narrow(self, narrowing: Narrowing) -> None:
        self.narrowing = narrowing
        self.rebuild()

    def is_settled_at(self, index: int) -> bool:
        """Whether the item at this index will stay what it is."""
        return not self.streams

    def set_items(self, items: list[Node]) -> None:
        super().set_items(items)
        self.counts = self.count()
        if items or not self.streams:
            self.shown_at = min(self.shown_at, time.monotonic())


class Part(NamedTuple):
    produce: Producer
    section: Callable[[Row], str | None] = lambda row: "" if row.exact else POSSIBLE
    """The heading that a row goes under; None leaves it out."""


class Listing(Results):
    """Rows under sections and files. A file's line is skipped by the cursor unless it is folded."""

    def __init__(
        self,
        title: str,
        parts: Sequence[Part],
        empty: str,
        *,
        detail: str = "",
        headings: Sequence[str] = ("", POSSIBLE),
        subjects: Sequence[Subject] = (),
    ) -> None:
        super().__init__(title, detail, empty, subjects)
        self._parts = parts
        self._sections = {heading: Node(heading, heading, kind="section") for heading in headings}
        self._folded: set[str] = set()
        self._fold_new = False
        self._resume: tuple[Node, int] | None = None

    def restart(self) -> None:
        if self.moved and self.current:
            self._resume = self.current, self.cursor
        self.moved = False
        for section in self._sections.values():
            section.children = []
        self.hidden = 0
        self.streams = [self._stream(part) for part in self._parts]
        self.rebuild()

    def rebuild(self) -> None:
        items: list[Node] = []
        for section in self._sections.values():
            files = [file for file in section.children or () if file.children]
            if files and section.name:
                section.detail = f"{sum(len(file.children or ()) for file in files):,}"
                items.append(section)
            for file in files:
                items.append(file)
                if file.open:
                    items += file.children or ()
        self.set_items(items)
        if self._resume and not self.streams:
            self._return_to(*self._resume)

    def narrow(self, narrowing: Narrowing) -> None:
        self.narrowing = narrowing
        self.hidden = 0
        for file in self._files():
            self._sift(file)
        self.rebuild()

    def count(self) -> list[str]:
        files = [file for file in self._files() if file.children]
        lines = plural(sum(len(file.children or ()) for file in files), "line")
        counts = [f"{lines} in {plural(len({file.name for file in files}), 'file')}"]
        doubtful = self._sections.get(POSSIBLE)
        if doubtful and (possible := sum(len(file.children or ()) for file in doubtful.children or ())):
            counts.append(f"{possible:,} possible")
        return counts

    def rows(self) -> Iterator[Row]:
        return (row for file in self._files() for line in file.children or () for row in line.rows)

    def can_select(self, node: Node) -> bool:
        return node.kind == "line" or (node.kind == "file" and not node.open)

    def is_settled_at(self, index: int) -> bool:
        if not self.streams or index >= len(self.items) - 1:
            return not self.streams
        return self.items[index].lineage()[-1].name != POSSIBLE

    def set_open(self, node: Node, opened: bool) -> None:
        file = node.parent if node.kind == "line" else node
        if file and file.open != opened:
            file.open = opened
            (self._folded.discard if opened else self._folded.add)(file.name)
            self.rebuild()
            self.select(file.children[0] if opened and file.children else file)

    def set_all_open(self, opened: bool) -> None:
        current = self.current
        self._fold_new = not opened
        self._folded.clear()
        for file in self._files():
            file.open = opened
        self.rebuild()
        if current and current.kind == "line" and current.parent and not opened:
            self.select(current.parent)

    def draw(self, width: int, height: int, focused: bool) -> list[Line]:
        lines = super().draw(width, height, focused)
        if height > 5 and self.cursor > self.top and (first := self.items[self.top]).kind == "line" and first.parent:
            lines[0] = self.label(first.parent, width)
        return lines

    def label(self, node: Node, width: int) -> Line:
        if node.kind == "section":
            return [(" ", ""), (node.name, "heading"), (f" {node.detail}", "faint")]
        if node.kind == "file":
            count = f" {len(node.children or ()):,}"
            return [(" ", ""), (f"{node.marker} ", "faint"), (tail(node.name, width - 10), "path"), (count, "faint")]
        row = node.rows[0]
        remark = _remark(node.rows)
        if len(remark) > width // 2:
            remark = re.sub(r"\w+::", "", remark)
        right: Line = [(f" {tail(remark, width // 2)} ", "note")] if remark else []
        left: Line = [(" ", ""), (" " if row.exact else "?", "warning"), (f"{row.line:>6} ", "faint")]
        return between(left + excerpt(node.rows, width - 9 - sum(len(text) for text, _ in right)), right, width)

    def _files(self) -> Iterator[Node]:
        return (file for section in self._sections.values() for file in section.children or ())

    def _stream(self, part: Part) -> Stream:
        def accept(batch: list[Row]) -> None:
            groups: dict[tuple[str, str], list[Row]] = {}
            for row in batch:
                if (heading := part.section(row)) is not None:
                    groups.setdefault((heading, row.path), []).append(row)
            for (heading, path), rows in groups.items():
                self._add_file(self._sections[heading], path, rows)

        return Stream(part.produce, accept)

    def _add_file(self, section: Node, path: str, rows: list[Row]) -> None:
        file = Node((section.name, path), path, kind="file", parent=section)
        file.open = not self._fold_new and path not in self._folded
        file.value = [
            Node((section.name, path, hits[0].line), kind="line", value=hits, parent=file) for hits in by_line(rows)
        ]
        self._sift(file)
        if section.children is not None:
            section.children.append(file)

    def _sift(self, file: Node) -> None:
        everything = not any(self.narrowing)
        for line in file.value:
            line.rows = line.value if everything else list(filter(self.narrowing.admits, line.value))
        file.children = [line for line in file.value if line.rows]
        file.rows = file.children[0].rows if file.children else []
        self.hidden += len(file.value) - len(file.children)

    def _return_to(self, old: Node, index: int) -> None:
        """After the files changed, find the row that the cursor was on, by its text."""
        self._resume = None
        if not self.moved and old.rows:
            wanted = old.rows[0].path, old.rows[0].text
            rows = ((at, node.rows[0]) for at, node in enumerate(self.items) if self.can_select(node))
            same = (at for at, row in rows if (row.path, row.text) == wanted)
            self.move_to(min(same, key=lambda at: abs(at - index), default=index))


def excerpt(rows: Sequence[Row], width: int) -> Line:
    """The rows' line without its indentation, with the hits marked, and cut so that the first one shows."""
    text = rows[0].text
    first, last = hit_span(rows[0])
    start = min(len(text) - len(text.lstrip()), first)
    cut = last - start > width - 2
    if cut:
        start = max(first - width // 3, start)
    line = TextLine(text[start : start + 2 * max(width, 1)].replace("\t", " "), cxx=not rows[0].path.endswith(".c"))
    ranges: list[tuple[int, int, str]] = [] if cut else list(line.tokens)
    ranges += [(begin - start, end - start, "hit") for begin, end in map(hit_span, rows[:40])]
    return [("…" * cut, "faint"), *line.painted(0, len(line.text), ranges)]


def _remark(rows: Sequence[Row]) -> str:
    row = rows[0]
    remark = line_note(rows)
    if row.kind in FUNCTION_KINDS and row.role in DECLARING_ROLES and not row.function:
        owner = last_name(split_name(row.symbol)[0])
        remark = f"{row.role} in {owner}" if owner else row.role
    written = any(hit.role == "write" for hit in rows)
    return " · ".join(filter(None, [remark, "write" * written, row.condition and f"#if {row.condition}"]))


def _text_at(navigator: "Navigator", location: Location) -> str:
    return "".join(navigator.lines(location.path)[location.line - 1 : location.line])
