"""The one widget. It shows the frame, and repaints only the cells of the rows that differ."""

import asyncio
from itertools import groupby, takewhile

from rich.cells import cell_len
from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from xnav.tui.panes.spans import Line
from xnav.tui.terminal.themes import Theme, to_ascii


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, theme: Theme, ascii_only: bool) -> None:
        super().__init__()
        self._theme = theme
        self._ascii_only = ascii_only
        self._lines: list[Line] = []
        self._strips: list[Strip] = []
        self.painted = asyncio.Event()

    def show(self, lines: list[Line], width: int) -> None:
        if len(lines) != len(self._lines) or self._strips[0].cell_length != width:
            self._lines, self._strips = lines, [self._strip(line, width) for line in lines]
            self.refresh()
            return
        changed = []
        for y, (old, new) in enumerate(zip(self._lines, lines, strict=True)):
            if old != new:
                self._strips[y] = self._strip(new, width)
                start = _same_at_start(old, new)
                changed.append(Region(start, y, max(width - _same_at_end(old, new) - start, 1), 1))
        self._lines = lines
        if changed:
            self.painted.clear()
            self.refresh(*changed)

    def render_lines(self, crop: Region) -> list[Strip]:
        self.painted.set()
        strips = self._strips[crop.y : crop.bottom]
        strips += [Strip.blank(crop.right)] * (crop.height - len(strips))
        return [strip.crop_extend(crop.x, crop.right, None) for strip in strips]

    def _strip(self, line: Line, width: int) -> Strip:
        runs = groupby((span for span in line if span[0]), key=lambda span: self._theme.style(span[1]))
        segments = [Segment("".join(text for text, _ in run), style) for style, run in runs]
        if self._ascii_only:
            segments = [Segment(to_ascii(segment.text), segment.style) for segment in segments]
        return Strip(segments, width)


class ColumnBreak(Widget):
    """Lies unseen behind the canvas, as wide as the tree.

    Textual sends a changed row from the nearest edge of a widget, so this spares the tree's part of the rows in which
    only the source has changed.
    """


def _same_at_start(old: Line, new: Line) -> int:
    same = takewhile(lambda pair: pair[0] == pair[1], zip(old, new[:-1], strict=False))
    return sum(cell_len(text) for (text, _), _ in same)


def _same_at_end(old: Line, new: Line) -> int:
    """How many cells at the end of a row need not be sent again."""
    cells = 0
    for (old_text, old_style), (text, style) in zip(reversed(old), reversed(new), strict=False):
        if (old_text, old_style) != (text, style):
            blank = min(len(text) - len(text.rstrip(" ")), len(old_text) - len(old_text.rstrip(" ")))
            return cells + blank * (old_style == style)
        cells += cell_len(text)
    return min(cells, sum(cell_len(text) for text, _ in new) - 1)
