"""The source pane: a cursor that steps from name to name, and the lines around it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from xnav.model import Location, Symbol
from xnav.model.rows import character_index
from xnav.presentation.highlighting import Token
from xnav.tui.panes.document import Document, TextLine, relocate
from xnav.tui.panes.tracked_symbol import TrackedSymbol
from xnav.tui.panes.viewport import ScreenRow, Viewport

BLAME_WIDTH = 32
PINS = 5


class Place(NamedTuple):
    """Enough to put the pane back as it was, even after the file is edited."""

    location: Location
    text: str
    row: int
    """How far down the pane the cursor was."""


class SourcePane:
    def __init__(self) -> None:
        self.document: Document | None = None
        self.line = 1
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
    def text_line(self) -> TextLine:
        return self.document.line(self.line) if self.document else TextLine("")

    @property
    def token(self) -> Token | None:
        stops = self.document.cursor_stops(self.line) if self.document else ()
        before = bisect_right(stops, self.index, key=lambda token: token.start) - 1
        return stops[before] if before >= 0 and self.index < stops[before].end else None

    @property
    def name(self) -> str:
        return self.text_line.spelling(token) if (token := self.token) else ""

    @property
    def location(self) -> Location | None:
        return self.document.location(self.line, self.index) if self.document else None

    @property
    def place(self) -> Place | None:
        location = self.location
        return Place(location, self.text_line.text, self.cursor_row) if location else None

    @property
    def symbol(self) -> Symbol | None:
        """The symbol under the cursor, once it is known."""
        token = self.token
        symbols = self.document.symbols.get((self.line, token.start)) if self.document and token else None
        return symbols[0] if symbols else None

    @property
    def scope(self) -> str:
        """The qualified name of the function, class or namespace around the cursor, once the outline is known."""
        around = self.document.outline.around(self.line) if self.document and self.document.outline else []
        scopes = (node for node in around if node.kind not in ("field", "variable", "enumerator", "typedef"))
        return next((node.rows[0].symbol for node in scopes), "")

    @property
    def height(self) -> int:
        return self.viewport.height

    @property
    def blame_width(self) -> int:
        return min(BLAME_WIDTH, self.width // 3) if self.show_blame else 0

    @property
    def gutter_width(self) -> int:
        digits = max(len(str(len(self.document.lines))), 3) if self.document else 0
        return self.blame_width + digits + 2

    @property
    def code_width(self) -> int:
        return max(self.width - self.gutter_width, 1)

    @property
    def screen_rows(self) -> list[ScreenRow]:
        if not self.document:
            return []
        start, end, _ = self.token or (self.index, self.index + 1, "")
        self.viewport.width = self.code_width
        return self.viewport.rows(self.document, self.line, start, end)

    @property
    def visible_lines(self) -> range:
        rows = self.screen_rows
        return range(rows[0].line, rows[-1].line + 1) if rows else range(0)

    @property
    def cursor_row(self) -> int:
        """How far down the pane the cursor is."""
        rows = enumerate(self.screen_rows)
        return max((at for at, row in rows if (row.line, row.start) <= (self.line, self.index)), default=0)

    def resize(self, width: int, height: int) -> None:
        self.width, self.viewport.height = width, height

    def show(self, document: Document, line: int, column: int, row: int | None = None) -> None:
        """Put the cursor somewhere. The view stays still if that is already on screen."""
        stay = document is self.document and line in self.visible_lines
        self.document = document
        self.line = max(1, min(line, len(document.lines)))
        if row is not None or not stay:
            self.viewport.width = self.code_width
            self.viewport.put_on_row(document, self.line, self.height // 3 if row is None else row)
        text = self.text_line.text
        self.put(self.line, min(character_index(text, max(column, 1)), max(len(text) - 1, 0)))
        # The name of a destructor starts at its tilde, and column 1 is what a line number alone gives.
        if self.token is None and (column <= 1 or text[self.index : self.index + 1] in ("~", " ", "\t", "")):
            self._snap(self._goal)

    def show_new_version(self, document: Document) -> None:
        """Swap in the edited file, and keep the cursor on the same name of the same line of code."""
        place, name = self.place, self.name
        if not (place and self.document):
            return
        number = relocate(self.line, self.document.lines, document.lines)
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
        self.line, self.index = line, index
        self._goal = self.text_line.cell(index)

    def move_lines(self, count: int, *, scroll: bool = False) -> None:
        if self.document:
            self.line = max(1, min(self.line + count, len(self.document.lines)))
            self.viewport.top += count if scroll else 0
            self._snap(self._goal)

    def move_to_cell(self, cell: int) -> None:
        self._snap(cell)
        self.put(self.line, self.index)

    def move_to_screen_cell(self, row: ScreenRow, x: int) -> None:
        """To the name or operator at a cell of the pane, or else to the line's nearest name."""
        self.line = row.line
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
        for line, token in self.names_beyond(direction):
            return self.put(line, token.start)

    def names_beyond(self, direction: int) -> Iterator[tuple[int, Token]]:
        if not self.document:
            return
        here = self.token.start if self.token else self.index
        for line in range(self.line, len(self.document.lines) + 1 if direction > 0 else 0, direction):
            for token in self.document.cursor_stops(line)[::direction]:
                if line != self.line or (token.start - here) * direction > 0:
                    yield line, token

    def find(self, direction: int, *, inclusive: bool = False) -> bool:
        """To the next match of the pattern, around the end of the file if need be."""
        if not (self.document and self.pattern):
            return False
        lines = self.document.lines
        for distance in range(len(lines) + 1):
            number = (self.line - 1 + distance * direction) % len(lines)
            if self.pattern.search(lines[number]):
                for start in [match.start() for match in self.pattern.finditer(lines[number])][::direction]:
                    if distance or (start - self.index) * direction >= (0 if inclusive else 1):
                        self.put(number + 1, start)
                        return True
        return False

    def lit_spellings(self) -> set[str]:
        """Only names spelled like these can be the symbol under the cursor, or a pinned one."""
        return {self.name, *(pin.symbol.name.lstrip("~") for pin in self.pins.values())}

    def visible_names(self) -> Iterator[tuple[int, int, str]]:
        """Each with its line and index."""
        if not self.document:
            return
        for row in self.screen_rows:
            line = self.document.line(row.line)
            for token in (*line.tokens_within(row.start, row.end), *self.document.operators.get(row.line, ())):
                if token.kind == "name":
                    yield row.line, token.start, line.spelling(token)

    def _snap(self, cell: int) -> None:
        line = self.text_line
        index = line.index(cell)
        nearest = min(line.names, key=lambda name: max(name.start - index, index - name.end + 1), default=None)
        self.index = nearest.start if nearest else min(line.indentation, max(len(line.text) - 1, 0))


def identity(symbol: Symbol) -> tuple[str, Location | None]:
    return symbol.qualified, None if symbol.kind == "namespace" else symbol.location
