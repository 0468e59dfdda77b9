"""Which part of a file the source pane shows, with long lines either scrolled sideways or wrapped."""

from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

from xnav.tui.panes.nodes import scroll_margin, scrolled
from xnav.tui.panes.page import Page


class ScreenRow(NamedTuple):
    """The characters of a line that one row shows."""

    line: int
    """Its position on the page."""
    start: int
    end: int
    indent: int = 0
    """The blank cells before them. It is negative where the left edge cuts through a tab or a wide character."""
    continues: bool = False
    """Whether the line began on an earlier row."""


class Viewport:
    def __init__(self) -> None:
        self.height = 20
        self.width = 80
        """The cells for code, without the gutter."""
        self.wraps = False
        self.top = 0
        """How many lines lie above the pane."""
        self._left = 0

    def put_on_row(self, page: Page, line: int, row: int) -> None:
        """Scroll so that the line starts that far down the pane, as nearly as whole lines allow."""
        while line > 1 and (row := row - self._row_count(page, line - 1)) >= 0:
            line -= 1
        self.top = line - 1

    def rows(self, page: Page, line: int, start: int, end: int) -> list[ScreenRow]:
        """What is on show, once it has scrolled to the cursor, which covers `start` to `end` of the line."""
        if self.wraps:
            return self._wrapped_rows(page, line, start)
        self.top = scrolled(self.top, line - 1, self.height, len(page.lines))
        self._scroll_sideways(page.line(line).cell(start), page.line(line).cell(end))
        rows = []
        for number in range(self.top + 1, min(self.top + self.height, len(page.lines)) + 1):
            text = page.line(number)
            first = text.index(self._left)
            indent = text.cell(first) - self._left if first < len(text.text) else 0
            rows.append(ScreenRow(number, first, text.index(self._left + self.width) + 1, indent))
        return rows

    def _scroll_sideways(self, first_cell: int, last_cell: int) -> None:
        if last_cell < self.width:
            self._left = 0
        elif first_cell < self._left or last_cell >= self._left + self.width:
            self._left = min(first_cell, last_cell - self.width * 2 // 3)

    def _wrapped_rows(self, page: Page, line: int, index: int) -> list[ScreenRow]:
        starts = page.line(line).row_starts(self.width)
        row_in_line = bisect_right(starts, index) - 1
        self.top = max(0, min(self.top, len(page.lines) - 1))
        if not self._is_clear_of_edges(page, line, row_in_line):
            self.put_on_row(page, line, self.height // 2 - row_in_line)
        # A line that is taller than the pane is shown half a pane at a time.
        step = max(self.height // 2, 1)
        skipped = row_in_line // step * step - self.height // 4 if row_in_line >= self.height else 0
        rows: list[ScreenRow] = []
        for number in range(self.top + 1, min(self.top + self.height, len(page.lines)) + 1):
            text = page.line(number)
            edges = [*text.row_starts(self.width)[skipped : skipped + self.height + 1], len(text.text)]
            for start, end in pairwise(edges):
                rows.append(ScreenRow(number, start, end, text.hanging_indent(self.width) if start else 0, start > 0))
            skipped = 0
            if len(rows) >= self.height:
                break
        return rows[: self.height]

    def _is_clear_of_edges(self, page: Page, line: int, row_in_line: int) -> bool:
        if not self.top < line <= self.top + self.height:
            return False
        row = row_in_line + sum(self._row_count(page, above) for above in range(self.top + 1, line))
        margin = scroll_margin(self.height)
        return (row >= margin or self.top == 0) and row < self.height - min(margin, len(page.lines) - line)

    def _row_count(self, page: Page, line: int) -> int:
        return len(page.line(line).row_starts(self.width)) if self.wraps else 1
