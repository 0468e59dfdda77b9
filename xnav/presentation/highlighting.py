"""Colours and name positions for the lines of a file. It needs no index, so any thread may use it at any time."""

from xnav.languages.interface import Token
from xnav.languages.registry import highlighter_of
from xnav.workspace.file_kinds import is_c

__all__ = ["Token", "excerpt_tokens", "highlighter_of"]


def excerpt_tokens(path: str, line: str) -> list[Token]:
    """The tokens of one line that is shown without the rest of its file."""
    if not is_c(path):
        return []  # Choosing a lexer takes too long to do for each row of a list.
    # One line cannot tell whether a header is C or C++, and C seldom uses the keywords of C++ as names.
    return highlighter_of(f"{path}pp" if path.endswith(".h") else path, line)(1, line)
