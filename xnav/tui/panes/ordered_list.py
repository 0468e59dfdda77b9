"""A list whose order means something, and which is therefore not grouped by file: a log's frames, a type's members."""

import textwrap
from collections.abc import Callable, Iterator, Sequence

from xnav.model import Row
from xnav.tui.panes.nodes import Node
from xnav.tui.panes.results import Producer, Results, Stream, excerpt
from xnav.tui.panes.spans import Line, between, fit, plural, shown, tail, width_of
from xnav.tui.panes.tracked_symbol import TrackedSymbol

CAPTION_ROWS = 2
"""The rows under the list that show the selected caption whole, if some are too long for their own rows."""


class OrderedList(Results):
    def __init__(
        self,
        title: str,
        produce: Producer,
        empty: str,
        *,
        noun: str,
        heading: Callable[[Row], str],
        caption: Callable[[Row], str] = lambda _: "",
        subjects: Sequence[TrackedSymbol] = (),
    ) -> None:
        """Rows that follow one another under one `heading` make a section. A `caption` stands before the code."""
        super().__init__(title, "", empty, subjects)
        self._produce = produce
        self._noun = noun
        self._heading = heading
        self._caption = caption
        self._sections: list[Node] = []
        self._longest_caption = 0
        self._resume_at: int | None = None

    def restart(self) -> None:
        if self.moved and self.items:
            self._resume_at = self.cursor
        self.moved = False
        self._sections = []
        self.streams = [Stream(self._produce, self._accept)]
        self.rebuild()

    def rebuild(self) -> None:
        items: list[Node] = []
        self.hidden = 0
        for section in self._sections:
            admitted = self._admitted(section)
            self.hidden += len(section.children or ()) - len(admitted)
            if admitted and section.name:
                items.append(section)
            if section.open:
                items += admitted
        self.set_items(items)
        if self._resume_at is not None and not self.streams:
            if not self.moved:
                self.move_to(self._resume_at)
            self._resume_at = None

    def count(self) -> list[str]:
        rows = list(self.rows())
        possible = sum(not row.exact for row in rows)
        return [plural(len(rows), self._noun)] + [f"{possible:,} possible"] * bool(possible)

    def rows(self) -> Iterator[Row]:
        return (node.rows[0] for section in self._sections for node in self._admitted(section))

    def can_select(self, node: Node) -> bool:
        return node.kind == "line" or not node.open

    def is_settled_at(self, index: int) -> bool:
        return not self.streams or index < len(self.items) - 1

    def set_open(self, node: Node, opened: bool) -> None:
        section = node.parent or node
        if section.name and section.open != opened:
            section.open = opened
            self.rebuild()
            self.select(self._admitted(section)[0] if opened else section)

    def set_all_open(self, opened: bool) -> None:
        current = self.current
        for section in self._sections:
            section.open = opened or not section.name
        self.rebuild()
        if current and current.parent and not current.parent.open:
            self.select(current.parent)

    def draw(self, width: int, height: int, focused: bool) -> list[Line]:
        shows_caption = self._longest_caption > width * 2 // 3 and height >= 3 * CAPTION_ROWS
        room = height - CAPTION_ROWS * shows_caption
        lines = super().draw(width, room, focused)
        if room > 5 and self.cursor > self.top and (section := self.items[self.top].parent) and section.name:
            lines[0] = self.label(section, width)
        if shows_caption and self.current and len(self.current.detail) > width * 2 // 3:
            parts = textwrap.wrap(
                shown(self.current.detail), max(width - 4, 2), max_lines=CAPTION_ROWS, placeholder="…"
            )
            lines += [[(f"   {part}", "strong")] for part in parts]
        return lines

    def label(self, node: Node, width: int) -> Line:
        if node.kind == "section":
            return [(" ", ""), (f"{node.marker} ", "faint"), (node.name, "heading")]
        row = node.rows[0]
        where: Line = [(tail(f" {row.path.rpartition('/')[2]}:{row.line} ", width // 3), "note")]
        left: Line = [(" ", ""), (" " if row.exact else "?", "warning"), (" ", "")]
        if node.detail:
            left.append((f"{node.detail}  ", ""))
            left = fit(left, max(width_of(left), min(self._longest_caption + 5, width // 3)))
        room = width - width_of(left + where)
        return between(left + (excerpt([row], room) if room >= width // 4 else []), where, width)

    def _admitted(self, section: Node) -> list[Node]:
        return [node for node in section.children or () if self.narrowing.admits(node.rows[0])]

    def _accept(self, batch: list[Row]) -> None:
        for row in batch:
            heading, caption = self._heading(row), self._caption(row)
            if not self._sections or self._sections[-1].name != heading:
                self._sections.append(Node(len(self._sections), heading, kind="section", rows=[row]))
                self._sections[-1].open = True
            section = self._sections[-1]
            children = section.children if section.children is not None else []
            children.append(Node((section.key, len(children)), kind="line", detail=caption, rows=[row], parent=section))
            self._longest_caption = max(self._longest_caption, len(caption))
