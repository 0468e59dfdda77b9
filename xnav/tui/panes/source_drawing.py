"""Drawing the source pane: the gutter, the code with its highlights, and the head of the enclosing declaration."""

from xnav.model import Symbol
from xnav.presentation.highlighting import excerpt_tokens
from xnav.tui.panes.document import Document, TextLine
from xnav.tui.panes.source import BLAME_WIDTH, SourcePane, identity
from xnav.tui.panes.spans import Line, crop, fit, restyled
from xnav.tui.panes.viewport import ScreenRow

HEAD_LINES = 6
"""A declaration's head is joined from at most this many lines."""
FIND_OVERLAP = 80
"""A match that starts this far beyond the edge of a row is still marked on it."""

_StyledRange = tuple[int, int, str]


def draw(source: SourcePane, focused: bool) -> list[Line]:
    if not (document := source.document):
        return []
    rows, lit = source.screen_rows, source.lit_spellings()
    lines = [_gutter(source, document, row) + _code(source, document, row, lit, focused) for row in rows]
    if head := _enclosing_head(source, document, rows):
        lines[0] = head
    return lines


def _gutter(source: SourcePane, document: Document, row: ScreenRow) -> Line:
    if row.continues:
        return [(" " * source.gutter_width, "")]
    number, blame = row.line, source.blame_width
    line: Line = []
    if blame:
        who = document.blame[number - 1] if document.blame and number <= len(document.blame) else ""
        line += [*crop(fit([(who, "note")], BLAME_WIDTH), 0, blame - 1), (" ", "")]
    line.append((f"{number:>{source.gutter_width - blame - 1}}", "key" if number == source.line else "faint"))
    line.append(("●", "warning") if number in source.bookmarked_lines else (" ", ""))
    return line


def _code(source: SourcePane, document: Document, row: ScreenRow, lit: set[str], focused: bool) -> Line:
    line = document.line(row.line)
    ranges = _token_styles(source, document, row, lit)
    if source.pattern and source.show_pattern:
        matches = source.pattern.finditer(line.text, max(row.start - FIND_OVERLAP, 0), row.end + FIND_OVERLAP)
        ranges += [(*match.span(), "found") for match in matches]
    if row.line == source.line:
        if not line.text:
            return [(" ", "cursor" if focused else "")]
        first, last, _ = source.token or (source.index, source.index + 1, "")
        ranges.append((first, last, f"{document.name_styles.get(row.line, {}).get(first, '')} cursor"))
    painted = line.painted(row.start, row.end, ranges)
    if row.indent > 0:
        return [(" " * row.indent, ""), *painted]
    if painted and row.indent < 0:
        painted[0] = (painted[0][0][-row.indent :], painted[0][1])
    return painted


def _token_styles(source: SourcePane, document: Document, row: ScreenRow, lit: set[str]) -> list[_StyledRange]:
    line = document.line(row.line)
    name_styles = document.name_styles.get(row.line, {})
    ranges = []
    for token in (*line.tokens_within(row.start, row.end), *document.operators.get(row.line, ())):
        style: str = token.kind
        if style == "name":
            style = name_styles.get(token.start, style)
            if line.spelling(token) in lit:
                style += _highlight(source, document.symbols.get((row.line, token.start), []))
        ranges.append((token.start, token.end, style))
    return ranges


def _highlight(source: SourcePane, symbols: list[Symbol]) -> str:
    """The further style of a name that means a pinned symbol, or the one under the cursor."""
    meanings = {identity(symbol) for symbol in symbols[:1] + [other for other in symbols if not other.doubt]}
    for colour, pin in source.pins.items():
        if identity(pin.symbol) in meanings:
            return f" pin{colour}"
    return " occurrence" if (symbol := source.symbol) and identity(symbol) in meanings else ""


def _enclosing_head(source: SourcePane, document: Document, rows: list[ScreenRow]) -> Line | None:
    """The row that covers the pane's first, once the head of the function or type around the cursor is out of view."""
    around = document.outline.around(source.line) if document.outline else []
    heads = (node.rows[0].line for node in around if node.kind != "namespace")
    number = next((head for head in heads if head < rows[0].line), None)
    if number is None or rows[0].line == source.line:
        return None
    parts = []
    for text in document.lines[number - 1 : number - 1 + HEAD_LINES]:
        parts.append(text[: 4 * source.width])
        if not text.rstrip().endswith((",", "(")):
            break
    head = TextLine(" ".join(" ".join(parts).split()).replace("( ", "("))
    code = head.painted(0, len(head.text), excerpt_tokens(document.path, head.text))
    return restyled(fit([(f"{number:>{source.gutter_width - 1}} ", "faint"), *code], source.width), "enclosing")
