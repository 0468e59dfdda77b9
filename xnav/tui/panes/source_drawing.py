"""Drawing the source pane: the gutter, the code with its highlights, and the head of the enclosing declaration."""

import re

from xnav.model import Symbol
from xnav.presentation.highlighting import excerpt_tokens
from xnav.tui.panes.document import Document, TextLine
from xnav.tui.panes.page import DiffPage, Mark, Page
from xnav.tui.panes.source import BLAME_WIDTH, SourcePane, identity
from xnav.tui.panes.spans import Line, Span, crop, fit, restyled, width_of
from xnav.tui.panes.viewport import ScreenRow

HEAD_LINES = 6
"""A declaration's head is joined from at most this many lines."""
FIND_OVERLAP = 80
"""A match that starts this far beyond the edge of a row is still marked on it."""

_SIGNS: dict[Mark, Span] = {
    "": (" ", ""),
    "added": ("+", "added"),
    "removed": ("-", "removed"),
    "modified": ("~", "modified"),
    "removed below": ("_", "removed"),
}
_HIGHLIGHT = re.compile("cursor|found|occurrence|pin|_word")

_StyledRange = tuple[int, int, str]


def draw(source: SourcePane, focused: bool) -> list[Line]:
    if not (page := source.page):
        return []
    rows, lit = source.screen_rows, source.lit_spellings()
    lines = [_gutter(source, page, row) + _code(source, page, row, lit, focused) for row in rows]
    if head := _enclosing_head(source, page, rows):
        lines[0] = head
    return lines


def _gutter(source: SourcePane, page: Page, row: ScreenRow) -> Line:
    sign, style = _SIGNS[page.mark(row.line)]
    blame = source.blame_width
    if row.continues:
        return [(" " * blame, ""), (sign, style), (" " * (source.gutter_width - blame - 1), "")]
    document, number = page.origin(row.line)
    line: Line = []
    if blame:
        line += [*crop(fit([(_who(document, number, blame - 1), "note")], BLAME_WIDTH), 0, blame - 1), (" ", "")]
    number_style = "key" if row.line == source.position else style or "faint"
    line.append((sign, style or number_style))
    line.append((f"{number:>{source.gutter_width - blame - 2}}", number_style))
    is_bookmarked = number in source.bookmarked_lines and not document.side.is_old
    line.append(("●", "warning") if is_bookmarked else (" ", ""))
    return line


def _who(document: Document, number: int, width: int) -> str:
    """A narrow gutter loses the end. A hash that was cut could mean another commit, so it is whole or absent."""
    if not document.blame or number > len(document.blame):
        return ""
    commit = document.blame[number - 1].commit
    if commit is None:
        return "not committed"
    return f"{commit.short_hash * (len(commit.short_hash) <= width)} {commit.date[:10]} {commit.author}".lstrip()


def _code(source: SourcePane, page: Page, row: ScreenRow, lit: set[str], focused: bool) -> Line:
    document, number = page.origin(row.line)
    line = document.line(number)
    ranges = _token_styles(source, document, number, row, lit)
    mark = page.mark(row.line) if isinstance(page, DiffPage) else ""
    ranges += [(start, end, f"{mark}_word") for start, end in page.changed_words(row.line)]
    if source.pattern and source.show_pattern:
        matches = source.pattern.finditer(line.text, max(row.start - FIND_OVERLAP, 0), row.end + FIND_OVERLAP)
        ranges += [(*match.span(), "found") for match in matches]
    if row.line == source.position:
        if not line.text:
            return [(" ", "cursor" if focused else "")]
        first, last, _ = source.token or (source.index, source.index + 1, "")
        ranges.append((first, last, f"{document.name_styles.get(number, {}).get(first, '')} cursor"))
    painted = line.painted(row.start, row.end, ranges)
    if row.indent > 0:
        painted = [(" " * row.indent, ""), *painted]
    elif painted and row.indent < 0:
        painted[0] = (painted[0][0][-row.indent :], painted[0][1])
    return _tinted(painted, f"{mark}_line", source.code_width) if mark else painted


def _tinted(line: Line, tint: str, width: int) -> Line:
    """The tint of a changed line covers the colours of syntax. A highlight has colours of its own."""
    padded = [*line, (" " * max(width - width_of(line), 0), "")]
    return [(text, style if _HIGHLIGHT.search(style) else f"{style} {tint}") for text, style in padded]


def _token_styles(
    source: SourcePane, document: Document, number: int, row: ScreenRow, lit: set[str]
) -> list[_StyledRange]:
    line = document.line(number)
    name_styles = document.name_styles.get(number, {})
    ranges: list[_StyledRange] = []
    if is_inactive := document.is_inactive(number):
        ranges.append((row.start, row.end, "inactive"))
    for token in (*line.tokens_within(row.start, row.end), *document.operators.get(number, ())):
        style: str = "inactive" if is_inactive else token.kind
        if token.kind == "name":
            style = style if is_inactive else name_styles.get(token.start, style)
            if line.spelling(token) in lit and document is source.document:
                style += _highlight(source, document.symbols.get((number, token.start), []))
        ranges.append((token.start, token.end, style))
    return ranges


def _highlight(source: SourcePane, symbols: list[Symbol]) -> str:
    """The further style of a name that means a pinned symbol, or the one under the cursor."""
    meanings = {identity(symbol) for symbol in symbols[:1] + [other for other in symbols if not other.doubt]}
    for colour, pin in source.pins.items():
        if identity(pin.symbol) in meanings:
            return f" pin{colour}"
    return " occurrence" if (symbol := source.symbol) and identity(symbol) in meanings else ""


def _enclosing_head(source: SourcePane, page: Page, rows: list[ScreenRow]) -> Line | None:
    """The row that covers the pane's first, once the head of the function or type around the cursor is out of view."""
    document, line = page.origin(source.position)
    around = document.outline.around(line) if document.outline else []
    heads = (node.rows[0].line for node in around if node.kind != "namespace")
    number = next((head for head in heads if page.position(document, head) < rows[0].line), None)
    if number is None or rows[0].line == source.position:
        return None
    parts = []
    for text in document.lines[number - 1 : number - 1 + HEAD_LINES]:
        parts.append(text[: 4 * source.width])
        if not text.rstrip().endswith((",", "(")):
            break
    head = TextLine(" ".join(" ".join(parts).split()).replace("( ", "("))
    code = head.painted(0, len(head.text), excerpt_tokens(document.path, head.text))
    return restyled(fit([(f"{number:>{source.gutter_width - 1}} ", "faint"), *code], source.width), "enclosing")
