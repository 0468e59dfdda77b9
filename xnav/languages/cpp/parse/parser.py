"""tree-sitter's parsers, and cutting text that they stumble on into statements."""

import threading
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import tree_sitter
import tree_sitter_c
import tree_sitter_cpp

from xnav.languages.cpp.lexical import closing
from xnav.languages.cpp.preprocess.rewriting import opens_scope
from xnav.patterns import lazy_pattern


class Statement(NamedTuple):
    start: int
    end: int
    scope: tuple[int, int] | None
    """What lies between the braces of a namespace or class."""


@lru_cache(maxsize=2)
def parse(text: bytes, is_c: bool) -> tree_sitter.Node:
    """Recovery often reads the very text that it has just tested, so the last trees are kept."""
    parsers: dict[bool, tree_sitter.Parser] = _local.__dict__.setdefault("parsers", {})
    if is_c not in parsers:
        parsers[is_c] = tree_sitter.Parser(
            tree_sitter.Language((tree_sitter_c if is_c else tree_sitter_cpp).language())
        )
    return parsers[is_c].parse(text).root_node


def statements(text: bytes, start: int, end: int) -> Iterator[Statement]:
    """Cut declarations apart by their semicolons and braces alone."""
    at, scope = start, None
    while match := _MARK.search(text, at, end):
        mark, at = match[0], match.end()
        if mark in b"({":
            opening = match.start()
            at = closing(text, opening)
            if not 0 < at <= end:
                at = end
                if mark == b"(":
                    at = text.find(b";", opening, end) + 1 or end
                    yield Statement(start, at, None)
                    start, scope = at, None
            if mark == b"(":
                continue
            head = text[start:opening]
            if scope is None and opens_scope(head):
                scope = (opening + 1, at - (text[at - 1 : at] == b"}" and at - 1 > opening))
                if not _BLOCK_HEAD.search(head) and not _NEXT_DECLARATION.match(text, at, end):
                    continue
            elif _GOES_ON.match(text, at, end) or head.strip() == b"do" or _REQUIREMENTS.search(head):
                continue
        elif mark == b";" and (_ELSE.match(text, at, end) or _is_old_style(text, start, at, end)):
            continue
        if mark != b"}" and text[start:at].strip(b"; \t\n"):
            yield Statement(start, at, scope)
        start, scope = at, None
    if text[start:end].strip():
        yield Statement(start, end, scope)


def unindented_lines(source: bytes) -> Iterator[int]:
    """Where a statement may hold the start of the next, because what comes before lacks its end.

    Those are the lines before any `{` that are no deeper than the first, and follow a blank line or a `(`.
    """
    lines = list(_LINE_START.finditer(b"\n" + source.partition(b"{")[0]))
    for line in lines[1:]:
        before = source[: line.end() - 1]
        follows_head = b"(" in before and not before.lstrip().startswith(b"template")
        if len(line["indent"]) <= len(lines[0]["indent"]) and (line["blank"] or follows_head):
            yield len(before)


def _is_old_style(text: bytes, start: int, at: int, end: int) -> bool:
    """Whether a semicolon only ends the declaration of a K&R function's parameter."""
    return bool(_OLD_STYLE_HEAD.match(text, start, at) and _OLD_STYLE_REST.match(text, at, end))


_local = threading.local()
_LINE_START = lazy_pattern(rb"\n(?P<blank>(?>[ \t]*+\n)*+)(?P<indent>[ \t]*+)(?=[\w~])")
_MARK = lazy_pattern(rb"[;{}(]")
_BLOCK_HEAD = lazy_pattern(rb'\bnamespace\b|"\s*\Z')
_NEXT_DECLARATION = lazy_pattern(rb"\s*+(?:struct|class|enum|namespace|template|typedef|void|int|static)\b")
_GOES_ON = lazy_pattern(rb"\s*+(?:[,;{().]|catch\b|else\b)")
_REQUIREMENTS = lazy_pattern(rb"requires\b[^{};]*?\brequires\s*+(?:\([^{};]*\)\s*+)?\Z")
_ELSE = lazy_pattern(rb"\s*+else\b")
_OLD_STYLE_HEAD = lazy_pattern(rb"[\w\s*]*+\([\w\s,]*+\)\s*+\w")
_OLD_STYLE_REST = lazy_pattern(rb"\s*+(?:\w[^;{}()=]*+;\s*+){0,30}\{")
