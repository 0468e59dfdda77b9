"""Lines of styled text.

All text reaches the screen through `fit`, which swaps control characters for visible stand-ins. Nothing is ever read
as markup.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import groupby

from rich.cells import cell_len, set_cell_size

from xnav.workspace.terminal import visible

Span = tuple[str, str]
"""Text, and the names of its styles in the theme, joined by spaces."""
Line = list[Span]


def fit(line: Line, width: int, fill: Span = (" ", "")) -> Line:
    """The line made safe, and cut or padded to exactly `width` cells."""
    fitted: Line = []
    room = width
    for text, style in line:
        if text.isascii() and text.isprintable():
            cells = len(text)
        else:
            text = shown(text[: 4 * width])
            cells = cell_len(text)
        if cells > room:
            return [*crop([*fitted, (text[: 4 * width], style)], 0, width - 1), ("…"[:width], "faint")]
        fitted.append((text, style))
        room -= cells
    if room > 0:
        fitted.append((fill[0] * room, fill[1]))
    return fitted


def between(left: Line, right: Line, width: int, fill: Span = (" ", "")) -> Line:
    """Two lines pushed apart. The left one gives way."""
    room = min(width_of(right), width)
    return fit(left, width - room, fill) + fit(right, room)


def crop(line: Line, start: int, end: int) -> Line:
    """The cells from `start` to `end` of a fitted line. Half a wide character becomes a space."""
    cropped: Line = []
    at = 0
    for text, style in line:
        cells = cell_len(text)
        first, last = max(start - at, 0), min(end - at, cells)
        at += cells
        if first >= last:
            continue
        text = text[first:last] if text.isascii() else _without_cells(set_cell_size(text, last), first)
        cropped.append((text, style))
    return cropped


def width_of(line: Line) -> int:
    return sum(cell_len(shown(text)) for text, _ in line)


def restyled(line: Line, style: str) -> Line:
    return [(text, f"{own} {style}") for text, own in line]


def marked(text: str, indexes: Collection[int], style: str) -> Line:
    """The text with the characters at `indexes` marked."""
    return [
        ("".join(char for _, char in run), f"{style} matched" if hit else style)
        for hit, run in groupby(enumerate(text), key=lambda pair: pair[0] in indexes)
    ]


def tail(text: str, width: int) -> str:
    """The end of a path or a qualified name, which tells more than its start."""
    if len(text) <= width:
        return text
    kept = text[len(text) - max(width - 1, 0) :]
    boundary = re.search("::|/", kept[: len(kept) // 2])
    return "…" + kept[boundary.start() if boundary else 0 :]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def shown(text: str) -> str:
    return text if text.isprintable() else "".join(map(shown_character, text))


@lru_cache(maxsize=4096)
def shown_character(char: str) -> str:
    return " " if char == "\t" else visible(char)


def _without_cells(text: str, count: int) -> str:
    dropped = 0
    for index, char in enumerate(text):
        if dropped >= count:
            return " " * (dropped - count) + text[index:]
        dropped += cell_len(char)
    return " " * (dropped - count)
