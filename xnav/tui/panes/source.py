"""The source pane: a cursor that steps from name to name, and the lines around it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from xnav.model import Location, Symbol
from xnav.model.rows import character_index
from xnav.presentation.highlighting import Token
from xnav.tui.panes.document import Document, TextLine
from xnav.tui.panes.page import Page
from xnav.tui.panes.relocation import Excerpt, excerpt_at, relocate
from xnav.tui.panes.tracked_symbol import TrackedSymbol
from xnav.tui.panes.viewport import ScreenRow, Viewport
from xnav.tui.panes.views import DISK, Side

BLAME_WIDTH = 32
PINS = 5
HUNK_CONTEXT = 6
"""At most this many lines show above a hunk that is jumped to."""


class Place(NamedTuple):
    """Enough to put the pane back as it was, even after the file is edited."""

    location: Location
    excerpt: Excerpt
    row: int
    """How far down the pane the cursor was."""
    side: Side = DISK


class SourcePane:
    def __init__(self) -> None:
        self.page: Page | None = None
        self.position = 1
        """The cursor's line on the page. In a diff, moving onto a removed line also changes `document`."""
        self.index = 0
        self.viewport = Viewport()
        self.width = 80
        """With the gutter."""
        self.pattern: re.Pattern[str] | None = None
        """What `find` last looked for."""
        self.show_pattern = False
        self.show_blame = False
        self.pins: dict[int, TrackedSymbol] = {}
        """By the number of their colour."""
        self.bookmarked_lines: set[int] = set()
        self.decorations_are_stale = False
        """Whether the view has changed since the styles of its names were last worked out."""
        self._goal = 0
        """The cell that moving up and down aims for."""

    @property
    def document(self) -> Document | None:
        return self.page.origin(self.position)[0] if self.page else None

    @property
    def line(self) -> int:
        """The number of the cursor's line in `document`."""
        return self.page.origin(self.position)[1] if self.page else 1

    @property
    def text_line(self) -> TextLine:
        return self.page.line(self.position) if self.page else TextLine("")

    @property
    def token(self) -> Token | None:
        stops = self.document.cursor_stops(self.line) if self.document else ()
        before = bisect_right(stops, self.index, key=lambda token: token.start) - 1
        return stops[before] if before >= 0 and self.index < stops[before].end else None

    @property
    def name(self) -> str:
        return self.text_line.spelling(token) if (token := self.token) else ""

    @property
    def path(self) -> str:
        """Empty if no file is open."""
        return self.document.path if self.document else ""

    @property
    def location(self) -> Location | None:
        return self.document.location(self.line, self.index) if self.document else None

    @property
    def place(self) -> Place | None:
        document, location = self.document, self.location
        if not (document and location):
            return None
        return Place(location, excerpt_at(document.lines, self.line), self.cursor_row, document.side)

    @property
    def symbol(self) -> Symbol | None:
        """The symbol under the cursor, once it is known."""
        token = self.token
        symbols = self.document.symbols.get((self.line, token.start)) if self.document and token else None
        return symbols[0] if symbols else None

    @property
    def scope(self) -> str:
        """The qualified name of the function, class or namespace around the cursor, once the outline is known."""
        node = self.document.outline.scope_at(self.line) if self.document and self.document.outline else None
        return node.rows[0].symbol if node else ""

    @property
    def height(self) -> int:
        return self.viewport.height

    @property
    def blame_width(self) -> int:
        return min(BLAME_WIDTH, self.width // 3) if self.show_blame else 0

    @property
    def gutter_width(self) -> int:
        digits = max(len(str(len(self.page.lines))), 3) if self.page else 0
        return self.blame_width + digits + 2

    @property
    def code_width(self) -> int:
        return max(self.width - self.gutter_width, 1)

    @property
    def screen_rows(self) -> list[ScreenRow]:
        if not self.page:
            return []
        start, end, _ = self.token or (self.index, self.index + 1, "")
        self.viewport.width = self.code_width
        return self.viewport.rows(self.page, self.position, start, end)

    @property
    def visible_positions(self) -> range:
        rows = self.screen_rows
        return range(rows[0].line, rows[-1].line + 1) if rows else range(0)

    def visible_lines_by_document(self) -> list[tuple[Document, range]]:
        """A diff shows lines of two documents."""
        spans: dict[Document, range] = {}
        for document, line in map(self.page.origin, self.visible_positions) if self.page else ():
            spans[document] = range(spans[document].start if document in spans else line, line + 1)
        return list(spans.items())

    @property
    def cursor_row(self) -> int:
        """How far down the pane the cursor is."""
        rows = enumerate(self.screen_rows)
        return max((at for at, row in rows if (row.line, row.start) <= (self.position, self.index)), default=0)

    def resize(self, width: int, height: int) -> None:
        self.width, self.viewport.height = width, height

    def show(self, document: Document, line: int, column: int, row: int | None = None) -> None:
        """Put the cursor somewhere. The view stays still if that is already on screen."""
        position = document.page.position(document, line)
        stay = document.page is self.page and position in self.visible_positions
        self.page, self.position = document.page, position
        if row is not None or not stay:
            self.viewport.width = self.code_width
            self.viewport.put_on_row(self.page, position, self.height // 3 if row is None else row)
        text = self.text_line.text
        self._put(position, min(character_index(text, max(column, 1)), max(len(text) - 1, 0)))
        # The name of a destructor starts at its tilde, and column 1 is what a line number alone gives.
        if self.token is None and (column <= 1 or text[self.index : self.index + 1] in ("~", " ", "\t", "")):
            self._snap(self._goal)

    def show_hunk_at(self, position: int) -> None:
        """Put the cursor on a changed line, at its first changed name, with room below for the rest of the hunk."""
        if not self.page:
            return
        shown = self.visible_positions
        self.position = position
        if position not in shown[: len(shown) // 2]:
            self.viewport.put_on_row(self.page, position, min(self.height // 4, HUNK_CONTEXT))
        words = self.page.changed_words(position)
        self.move_to_cell(self.text_line.cell(words[0][0]) if words else 0)

    def show_first_hunk(self) -> None:
        if self.page and self.page.hunk_starts:
            self.show_hunk_at(self.page.hunk_starts[0])

    def step_to_hunk(self, direction: int) -> bool:
        starts = self.page.hunk_starts[::direction] if self.page else []
        start = next((start for start in starts if (start - self.position) * direction > 0), None)
        if start is not None:
            self.show_hunk_at(start)
        return start is not None

    def seek_change(self, last_line: int) -> None:
        """Unless the cursor's line is a changed one, move down to the first that is, but not past a line."""
        page, document = self.page, self.document
        if not (page and document):
            return
        if page.mark(self.position):
            if self.position not in self.visible_positions[: self.height // 2]:
                self.viewport.put_on_row(page, self.position, min(self.height // 4, HUNK_CONTEXT))
            return
        start = next((start for start in page.hunk_starts if start > self.position), None)
        if start is not None and start <= page.position(document, last_line):
            self.show_hunk_at(start)

    def show_new_version(self, document: Document) -> None:
        """Swap in the edited file, and keep the cursor on the same name of the same line of code."""
        place, name = self.place, self.name
        if not place:
            return
        number = relocate(place.excerpt, self.line, document.lines)
        line = document.line(number)
        namesakes = [token for token in line.names if line.spelling(token) == name]
        token = min(namesakes, key=lambda token: abs(token.start - self.index), default=None)
        self.show(
            document,
            number,
            document.location(number, token.start).column if token else place.location.column,
            place.row,
        )

    def put(self, line: int, index: int) -> None:
        """To a place in `document`."""
        if self.page and self.document:
            self._put(self.page.position(self.document, line), index)

    def move_lines(self, count: int, *, scroll: bool = False) -> None:
        if self.page:
            self.position = max(1, min(self.position + count, len(self.page.lines)))
            self.viewport.top += count if scroll else 0
            self._snap(self._goal)

    def move_to_cell(self, cell: int) -> None:
        self._snap(cell)
        self.put(self.line, self.index)

    def move_to_screen_cell(self, row: ScreenRow, x: int) -> None:
        """To the name or operator at a cell of the pane, or else to the line's nearest name."""
        self.position = row.line
        cell = max(self.text_line.cell(row.start) - row.indent + x - self.gutter_width, 0)
        self.index = self.text_line.index(cell)
        if token := self.token:
            self.put(self.line, token.start)
        else:
            self.move_to_cell(cell)

    def move_sideways(self, direction: int) -> None:
        """By half a screen, name or no name: the way to the end of a long comment or string."""
        line = self.text_line
        index = line.index(max(line.cell(self.index) + direction * self.width // 2, 0))
        self.put(self.line, min(index, max(len(line.text) - 1, 0)))

    def step(self, direction: int) -> None:
        """To the next or previous name, on whichever line."""
        for position, token in self.names_beyond(direction):
            return self._put(position, token.start)

    def names_beyond(self, direction: int) -> Iterator[tuple[int, Token]]:
        """Each with its position on the page."""
        if not self.page:
            return
        here = self.token.start if self.token else self.index
        for position in range(self.position, len(self.page.lines) + 1 if direction > 0 else 0, direction):
            document, line = self.page.origin(position)
            for token in document.cursor_stops(line)[::direction]:
                if position != self.position or (token.start - here) * direction > 0:
                    yield position, token

    def find(self, direction: int, *, inclusive: bool = False) -> bool:
        """To the next match of the pattern, around the end of the file if need be."""
        if not (self.page and self.pattern):
            return False
        lines = self.page.lines
        for distance in range(len(lines) + 1):
            number = (self.position - 1 + distance * direction) % len(lines)
            if self.pattern.search(lines[number]):
                for start in [match.start() for match in self.pattern.finditer(lines[number])][::direction]:
                    if distance or (start - self.index) * direction >= (0 if inclusive else 1):
                        self._put(number + 1, start)
                        return True
        return False

    def lit_spellings(self) -> set[str]:
        """Only names spelled like these can be the symbol under the cursor, or a pinned one."""
        return {self.name, *(pin.symbol.name.lstrip("~") for pin in self.pins.values())}

    def visible_names(self) -> Iterator[tuple[int, int, str]]:
        """Those of `document`, each with its line and index."""
        if not self.page:
            return
        for row in self.screen_rows:
            document, number = self.page.origin(row.line)
            line = document.line(number)
            for token in (*line.tokens_within(row.start, row.end), *document.operators.get(number, ())):
                if token.kind == "name" and document is self.document:
                    yield number, token.start, line.spelling(token)

    def _put(self, position: int, index: int) -> None:
        self.position, self.index = position, index
        self._goal = self.text_line.cell(index)

    def _snap(self, cell: int) -> None:
        line = self.text_line
        index = line.index(cell)
        nearest = min(line.names, key=lambda name: max(name.start - index, index - name.end + 1), default=None)
        self.index = nearest.start if nearest else min(line.indentation, max(len(line.text) - 1, 0))


def identity(symbol: Symbol) -> tuple[str, Location | None]:
    return symbol.qualified, None if symbol.kind == "namespace" or not symbol.sites else symbol.location
