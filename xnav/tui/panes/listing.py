"""A list of source lines, under sections and files."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from xnav.model import DECLARING_ROLES, FUNCTION_KINDS, Role, Row
from xnav.model.rows import by_line, last_name, split_name
from xnav.presentation.wording import line_note, marks
from xnav.tui.panes.nodes import Node
from xnav.tui.panes.results import Narrowing, Producer, Results, Stream, excerpt
from xnav.tui.panes.spans import Line, between, plural, tail, width_of
from xnav.tui.panes.tracked_symbol import TrackedSymbol

POSSIBLE = "Possible references"
ROWS_WITH_CONTEXT = 24
TEXTS_KEPT = 16


class _LineNode(Node):
    """Its `rows` are the hits that the narrowing admits."""

    __slots__ = ("hits",)

    def __init__(self, file: Node, hits: list[Row]) -> None:
        super().__init__((file.key, hits[0].line), kind="line", parent=file)
        self.hits = hits


class _FileNode(Node):
    """Its `children` are the lines that the narrowing admits."""

    __slots__ = ("lines", "with_context")

    def __init__(self, section: Node, path: str, rows: list[Row]) -> None:
        super().__init__((section.name, path), path, kind="file", parent=section)
        self.lines = [_LineNode(self, hits) for hits in by_line(rows)]
        self.with_context: list[Node] | None = None
        """The children and the lines around them, once they have been asked for."""


class _ContextNode(Node):
    """A line near a row. Its text is read only when it comes on screen."""

    __slots__ = ("number",)

    def __init__(self, file: Node, number: int) -> None:
        super().__init__((file.key, -number), kind="context", parent=file)
        self.number = number


class RowSource(NamedTuple):
    produce: Producer
    section: Callable[[Row], str | None] = lambda row: "" if row.exact else POSSIBLE
    """The heading that a row goes under; None leaves it out."""
    role: Role | None = None
    """If it has one, it is asked only once the list is narrowed to that role."""


class Footnote(NamedTuple):
    """Rows that are counted under the list, and not shown in it."""

    produce: Producer
    wording: Callable[[int], str]


class Listing(Results):
    """Rows under sections and files. A file's line is skipped by the cursor unless it is folded."""

    def __init__(
        self,
        title: str,
        sources: Sequence[RowSource],
        empty: str,
        *,
        detail: str = "",
        headings: Sequence[str] = ("", POSSIBLE),
        subjects: Sequence[TrackedSymbol] = (),
        footnote: Footnote | None = None,
        remark: Callable[[Sequence[Row]], str] | None = None,
    ) -> None:
        super().__init__(title, detail, empty, subjects)
        self._sources, self._unasked = sources, list(sources)
        self._footnote = footnote
        self._remark = remark or _remark
        self._sections = {heading: Node(heading, heading, kind="section") for heading in headings}
        self._folded: set[str] = set()
        self._fold_new = False
        self._context_lines = 0
        self._texts: dict[str, list[str]] = {}
        """The lines of the files whose context was shown lately."""
        self._resume: tuple[Node, int] | None = None

    @property
    def rows_wanted(self) -> int:
        return ROWS_WITH_CONTEXT if self._context_lines else 0

    def restart(self) -> None:
        if self.moved and self.current:
            self._resume = self.current, self.cursor
        self.moved = False
        for section in self._sections.values():
            section.children = []
        self.hidden = 0
        self._texts = {}
        self._unasked = list(self._sources)
        self.streams = []
        self._ask_sources()
        self.footnote = ""
        if self._footnote:
            self.streams.append(self._counting_stream(self._footnote))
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
                    items += self._lines_of(file)
        self.set_items(items)
        if self._resume and not self.streams:
            self._return_to(*self._resume)

    def narrow(self, narrowing: Narrowing) -> None:
        self.narrowing = narrowing
        self._ask_sources()
        self.hidden = 0
        for file in self._files():
            self._apply_narrowing(file)
        self.rebuild()

    def show_context(self, lines: int) -> None:
        if lines != self._context_lines:
            self._context_lines = self.least_margin = lines
            for file in self._files():
                file.with_context = None
            self.rebuild()

    def files_without_context(self) -> list[str]:
        """The files that must be read to show the context of the rows within a pane's height of the cursor."""
        near = self.items[max(self.cursor - self.height, 0) : self.cursor + self.height + 1]
        paths = dict.fromkeys(node.parent.name for node in near if node.kind == "context" and node.parent)
        return [path for path in paths if path not in self._texts]

    def keep_text(self, path: str, lines: list[str]) -> None:
        self._texts[path] = lines
        if len(self._texts) > max(self.height, TEXTS_KEPT):
            del self._texts[next(iter(self._texts))]

    def count(self) -> list[str]:
        files = [file for file in self._files() if file.children]
        lines = plural(sum(len(file.children or ()) for file in files), "line")
        counts = [f"{lines} in {plural(len({file.name for file in files}), 'file')}"]
        doubtful = files if self.narrowing.role == "write" else self._sections.get(POSSIBLE, Node("")).children or ()
        if possible := sum(not line.rows[0].exact for file in doubtful for line in file.children or ()):
            counts.append(f"{possible:,} possible")
        return counts

    def rows(self) -> Iterator[Row]:
        return (row for file in self._files() for line in file.children or () for row in line.rows)

    def can_select(self, node: Node) -> bool:
        return node.kind == "line" or (node.kind == "file" and not node.open)

    def is_settled_at(self, index: int) -> bool:
        if not self.streams or index + 3 * self._context_lines >= len(self.items) - 1:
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
        if (
            height > 5
            and self.cursor > self.top
            and (first := self.items[self.top]).kind in ("line", "context")
            and first.parent
        ):
            lines[0] = self.label(first.parent, width)
        return lines

    def label(self, node: Node, width: int) -> Line:
        if node.kind == "section":
            return [(" ", ""), (node.name, "heading"), (f" {node.detail}", "faint")]
        if node.kind == "file":
            count = f" {len(node.children or ()):,}"
            return [(" ", ""), (f"{node.marker} ", "faint"), (tail(node.name, width - 10), "path"), (count, "faint")]
        if isinstance(node, _ContextNode):
            return self._context_label(node, width)
        if node.kind == "context":
            return [(" ", ""), (f"{'···':>7}", "faint")]
        row = node.rows[0]
        remark = self._remark(node.rows)
        if len(remark) > width // 2 or len(remark) + len(row.text.strip()) + 11 > width:
            # The line itself shows that it declares something.
            remark = re.sub(r"\w+::|^(?:definition|declaration) (?=in )", "", remark)
        right: Line = [(f" {tail(remark, width // 2)} ", "note")] if remark else []
        left: Line = [(" ", ""), (" " if row.exact else "?", "warning"), (f"{row.line:>6} ", "faint")]
        if self._context_lines:
            left.append((" " * _indent(row.text, width), ""))
        return between(left + excerpt(node.rows, width - width_of(left + right)), right, width)

    def _context_label(self, node: _ContextNode, width: int) -> Line:
        texts = self._texts.get(node.lineage()[1].name, [])[node.number - 1 : node.number]
        if not texts:
            return [(" ", "")]
        indent = " " * _indent(texts[0], width)
        return [(" ", ""), (f" {node.number:>6} {indent}{texts[0].strip()[: 2 * width]}", "faint")]

    def _lines_of(self, file: Node) -> list[Node]:
        if not (self._context_lines and isinstance(file, _FileNode)):
            return file.children or []
        if file.with_context is None:
            rows = {line.rows[0].line: line for line in file.children or ()}
            around = range(-self._context_lines, self._context_lines + 1)
            numbers = dict.fromkeys(row + step for row in rows for step in around if row + step > 0)
            file.with_context = []
            for number in numbers:
                if file.with_context and number - 1 not in numbers:
                    file.with_context.append(Node((file.key, "gap", number), kind="context", parent=file))
                file.with_context.append(rows.get(number) or _ContextNode(file, number))
        return file.with_context

    def _files(self) -> Iterator[_FileNode]:
        children = (child for section in self._sections.values() for child in section.children or ())
        return (child for child in children if isinstance(child, _FileNode))

    def _ask_sources(self) -> None:
        due = [source for source in self._unasked if source.role in (None, self.narrowing.role)]
        self._unasked = [source for source in self._unasked if source not in due]
        self.streams += map(self._stream, due)

    def _stream(self, source: RowSource) -> Stream:
        def accept(batch: list[Row]) -> None:
            groups: dict[tuple[str, str], list[Row]] = {}
            for row in batch:
                if (heading := source.section(row)) is not None:
                    groups.setdefault((heading, row.path), []).append(row)
            for (heading, path), rows in groups.items():
                self._add_file(self._sections[heading], path, rows)

        return Stream(source.produce, accept)

    def _counting_stream(self, footnote: Footnote) -> Stream:
        count = 0

        def accept(batch: list[Row]) -> None:
            nonlocal count
            count += len(batch)
            self.footnote = footnote.wording(count)

        return Stream(footnote.produce, accept)

    def _add_file(self, section: Node, path: str, rows: list[Row]) -> None:
        file = _FileNode(section, path, rows)
        file.open = not self._fold_new and path not in self._folded
        self._apply_narrowing(file)
        if section.children is not None:
            section.children.append(file)

    def _apply_narrowing(self, file: _FileNode) -> None:
        everything = not any(self.narrowing)
        for line in file.lines:
            line.rows = (
                line.hits if everything else list(filter(self.narrowing.admits, map(self.narrowing.shown, line.hits)))
            )
        file.children = [line for line in file.lines if line.rows]
        file.with_context = None
        file.rows = file.children[0].rows if file.children else []
        self.hidden += len(file.lines) - len(file.children)

    def _return_to(self, old: Node, index: int) -> None:
        """After the files changed, find the row that the cursor was on, by its text."""
        self._resume = None
        if not self.moved and old.rows:
            wanted = old.rows[0].path, old.rows[0].text
            rows = ((at, node.rows[0]) for at, node in enumerate(self.items) if self.can_select(node))
            same = (at for at, row in rows if (row.path, row.text) == wanted)
            self.move_to(min(same, key=lambda at: abs(at - index), default=index))


def _remark(rows: Sequence[Row]) -> str:
    row = rows[0]
    remark = line_note(rows)
    if row.kind in FUNCTION_KINDS and row.role in DECLARING_ROLES and not row.function:
        owner = last_name(split_name(row.symbol)[0])
        remark = f"{row.role} in {owner}" if owner else row.role
    changes = [role for role in ("write", "mutate") if any(hit.role == role for hit in rows)]
    # A line is implicit or inactive only if none of its hits is an ordinary one.
    unusual = [mark for mark in marks(row) if all(mark in marks(hit) for hit in rows)]
    return " · ".join(filter(None, [remark, *changes, *unusual, row.condition and f"#if {row.condition}"]))


def _indent(text: str, width: int) -> int:
    """Among their context, lines keep their indentation, but with narrow tabs so that deep code still shows."""
    return min(len(text[: len(text) - len(text.lstrip())].expandtabs(2)), width // 4)
