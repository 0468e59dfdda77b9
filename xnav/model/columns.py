"""The column in a compiler's message. Clang counts bytes, and GCC since version 11 counts cells of a screen."""

import re
from collections.abc import Sequence

from xnav.model import Location
from xnav.model.rows import byte_column, character_index
from xnav.model.targets import Target

_TAB_STOP = 8
_QUOTED = "['`\u2018]([^'\u2019]*)['\u2019]"


def location_of(target: Target, lines: Sequence[str]) -> Location:
    """A target's place, with its column in bytes. The file's `lines` matter only for a compiler's message."""
    line, column = target.line or 1, target.column or 1
    if target.message and line <= len(lines):
        column = compiler_column(lines[line - 1], column, target.message)
    return Location(target.path, line, column)


def compiler_column(text: str, column: int, message: str, *, is_from_gcc: bool = False) -> int:
    """The byte column that a message means in a line's `text`.

    The two compilers write messages alike. So the reading wins that lands on a name which the message quotes, or else
    on the start of a token. Failing that, curly quotes are GCC's, and a name is likelier than a sign.
    """
    on_screen = column_at_cell(text, column)
    if on_screen is None or on_screen == column:
        return column
    quoted_names = set(re.findall(r"[\w$]+", " ".join(re.findall(_QUOTED, message))))
    is_from_gcc = is_from_gcc or "\u2018" in message

    def fit(candidate: int) -> tuple[bool, ...]:
        index = character_index(text, candidate)
        token = re.compile(r"(?<![\w$])([\w$]+)|[^\w$\s]").match(text, index)
        name = token[1] if token else None
        return name in quoted_names, token is not None, is_from_gcc and candidate == on_screen, name is not None

    return max(column, on_screen, key=fit)


def column_at_cell(text: str, cell: int) -> int | None:
    """The byte column of the character that starts in a cell of the screen, counted from 1, or of the line's end."""
    if text.isascii() and "\t" not in text:
        return cell
    used = 0
    for index, character in enumerate(text):
        width = _TAB_STOP - used % _TAB_STOP if character == "\t" else _width(character)
        if used + 1 >= cell and width:
            return byte_column(text, index) if used + 1 == cell else None
        used += width
    return byte_column(text, len(text)) if used + 1 == cell else None


def _width(character: str) -> int:
    if character.isascii() or "\udc80" <= character <= "\udcff":
        return 1
    from rich.cells import cell_len

    return cell_len(character)
