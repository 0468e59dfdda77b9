"""An open file: its lines, and what has been learnt about the names in it."""

import math
import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

from rich.cells import cell_len

from xnav.model import Location, Name, Symbol
from xnav.model.changes import BlameLine, Hunk
from xnav.model.rows import byte_column, character_index
from xnav.presentation.highlighting import Token, highlighter_of
from xnav.tui.panes.nodes import Node
from xnav.tui.panes.page import Page
from xnav.tui.panes.spans import Line, shown_character
from xnav.tui.panes.views import DISK, Side

TAB_WIDTH = 8
_OPERATOR = re.compile(r"<=>|->\*?|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%^&|<>=!])=?|[][(),~]")
_NO_SCOPES = ("field", "variable", "enumerator", "typedef")
Stamp = tuple[int, ...] | None


class TextLine:
    """One line, and the screen cells that its characters take."""

    def __init__(self, text: str, tokens: Sequence[Token] = ()) -> None:
        self.text = text
        self.tokens = tokens
        self.names = [token for token in self.tokens if token.kind in ("name", "header")]
        self.indentation = len(text) - len(text.lstrip())
        self._wrapped = (0, [0])
        self._glyphs: list[str] = []
        self._cells: Sequence[int] = range(len(text) + 1)
        if not (text.isascii() and text.isprintable()):
            self._lay_out()

    def cell(self, index: int) -> int:
        return self._cells[min(index, len(self.text))]

    def index(self, cell: int) -> int:
        return bisect_right(self._cells, cell) - 1

    def spelling(self, token: Token) -> str:
        return self.text[token.start : token.end]

    def tokens_within(self, start: int, end: int) -> Sequence[Token]:
        first = bisect_right(self.tokens, start, key=lambda token: token.end)
        return self.tokens[first : bisect_right(self.tokens, end, key=lambda token: token.start)]

    def painted(self, start: int, end: int, ranges: Sequence[tuple[int, int, str]]) -> Line:
        """The characters from `start` to `end`, in the style of the last range that covers each."""
        end = min(end, len(self.text))
        edges = sorted({start, end, *(edge for item in ranges for edge in item[:2] if start < edge < end)})
        if start >= end:
            return []
        styles = [""] * len(edges)
        order = {edge: number for number, edge in enumerate(edges)}
        for first, last, style in ranges:
            if first < end and last > start:
                for number in range(order[max(first, start)], order[min(last, end)]):
                    styles[number] = style
        return [(self._slice(edges[n], edges[n + 1]), styles[n]) for n in range(len(edges) - 1)]

    def hanging_indent(self, width: int) -> int:
        """Where the second and later rows start, when the line is wrapped to this width."""
        return min(self.cell(self.indentation) + 2, width // 3)

    def row_starts(self, width: int) -> list[int]:
        """The index at which each row starts when the line is wrapped, after a space or a comma if one is near."""
        if self._wrapped[0] != width:
            starts, room = [0], width
            later_room = width - self.hanging_indent(width)
            while (limit := max(self.index(self.cell(starts[-1]) + room), starts[-1] + 1)) < len(self.text):
                earliest = max((starts[-1] + limit) // 2, self.indentation)
                gap = max(self.text.rfind(char, earliest, limit) for char in " \t,(")
                starts.append(gap + 1 if gap >= 0 else limit)
                room = later_room
            self._wrapped = width, starts
        return self._wrapped[1]

    def _slice(self, start: int, end: int) -> str:
        return "".join(self._glyphs[start:end]) if self._glyphs else self.text[start:end]

    def _lay_out(self) -> None:
        cell = 0
        widths = []
        for char in self.text:
            glyph = " " * (TAB_WIDTH - cell % TAB_WIDTH) if char == "\t" else shown_character(char)
            self._glyphs.append(glyph)
            widths.append(len(glyph) if glyph.isascii() else cell_len(glyph))
            cell += widths[-1]
        self._cells = list(accumulate(widths, initial=0))


class Outline:
    """A file's declarations as a tree, and which of them holds a line."""

    def __init__(self, roots: list[Node], spans: list[tuple[int, int, Node]]) -> None:
        self.roots = roots
        self._spans = sorted(spans, key=lambda span: span[0])
        self._last_lines = {node: last for _, last, node in spans}
        self.nodes = [node for _, _, node in self._spans]

    def around(self, line: int) -> list[Node]:
        """The declarations that hold the line, innermost first."""
        before = bisect_right(self._spans, line, key=lambda span: span[0])
        lineage = self.nodes[before - 1].lineage() if before else []
        return [node for node in lineage if self._last_lines[node] >= line]

    def scope_at(self, line: int) -> Node | None:
        """The function, class or namespace around a line."""
        return next((node for node in self.around(line) if node.kind not in _NO_SCOPES), None)

    def spans_of(self, qualified: str, detail: str) -> list[range]:
        """The lines of the scopes of a name. Of overloads, only those with this detail, if one is still defined."""
        named = [
            (range(first, last + 1), node)
            for first, last, node in self._spans
            if node.rows[0].symbol == qualified and node.kind not in _NO_SCOPES
        ]
        is_defined = any(node.detail == detail and node.rows[0].role == "definition" for _, node in named)
        return [span for span, node in named if node.detail == detail or not is_defined]


class Document:
    def __init__(self, path: str, text: str, stamp: Stamp, side: Side = DISK) -> None:
        self.path = path
        self.stamp = stamp
        self.size = len(text)
        self.lines = lines = text.removesuffix("\n").split("\n")
        tokens_of = highlighter_of(path, text)
        self.line = lru_cache(maxsize=512)(
            lambda number: TextLine(lines[number - 1], tokens_of(number, lines[number - 1]))
        )
        self.side = side
        self.page = Page(self)
        self.blame: list[BlameLine] | None = None
        self.uncommitted: list[Hunk] = []
        """Where it differs from HEAD, as of `marked_at`."""
        self.marked_at = -math.inf
        self.forget()

    def forget(self) -> None:
        """Drop what depends on other files."""
        self.outline: Outline | None = None
        self.name_styles: dict[int, dict[int, str]] = {}
        """For each line that was asked about, the style of the name at each index."""
        self.operators: dict[int, list[Token]] = {}
        """By line, the signs that call an overloaded operator. The cursor stops on them as on names."""
        self.inactive: list[tuple[int, int]] | None = None
        """The first and last line of each `#if` arm that the build leaves out, once that is known."""
        self.symbols: dict[tuple[int, int], list[Symbol]] = {}
        """By line and index."""
        self.looked_ahead: set[Symbol] = set()
        self.checked_for_use: set[tuple[int, int]] = set()
        """The line and index of each definition of which it was asked whether anything uses it."""

    def learn_names(self, lines: range, names: Iterable[Name]) -> None:
        """Take in what the Navigator says of the names on some lines."""
        self.name_styles.update({line: {} for line in lines})
        for line in lines:
            self.operators.pop(line, None)
        for name in (name for name in names if name.line in lines):
            text = self.line(name.line)
            index = character_index(text.text, name.column)
            # The cursor stops on a destructor's name after its tilde.
            index += name.name.startswith("~") and text.text.startswith("~", index)
            self.name_styles[name.line][index] = "name" if name.look == "unknown" else name.look
            is_a_word = any(token.start <= index < token.end for token in text.tokens_within(index, index))
            if not is_a_word and (sign := _OPERATOR.match(text.text, index)):
                self.operators.setdefault(name.line, []).append(Token(*sign.span(), "name"))

    def is_inactive(self, line: int) -> bool:
        return any(first <= line <= last for first, last in self.inactive or ())

    def cursor_stops(self, line: int) -> Sequence[Token]:
        """The names of a line and its overloaded operators, in order."""
        names = self.line(line).names
        return sorted([*names, *self.operators[line]]) if line in self.operators else names

    def location(self, line: int, index: int) -> Location:
        return Location(self.path, line, byte_column(self.lines[line - 1], index))


def stamp_of(root: str, path: str) -> Stamp:
    try:
        status = os.stat(os.path.join(root, path))
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
