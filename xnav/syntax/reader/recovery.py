"""Parsing declarations so that one which the grammar cannot read costs no other."""

from tree_sitter import Node

from xnav.syntax.dialect import repairs, smooth
from xnav.syntax.facts import CLASSES
from xnav.syntax.parsing import Statement, parse, statements
from xnav.syntax.reader.names import Scope
from xnav.syntax.reader.state import Reading
from xnav.syntax.reader.statements import Reader

_IN_CLASS = b"struct _{"
_IN_FUNCTION = b"void _(){"


def read_declarations(reading: Reading, scope: Scope) -> None:
    """Read all of `reading`'s text as members of `scope`."""
    text = smooth(reading.rewritten.text, reading.is_c)
    reader, root = _parse(reading, text, 0, scope)
    if root.has_error:
        _read_apart(reading, text, 0, len(text), scope)
    else:
        _walk(reader, root, scope)


def read_statements(reading: Reading, scope: Scope) -> None:
    """Read all of `reading`'s text as the inside of a function."""
    source = _IN_FUNCTION + smooth(reading.rewritten.text, reading.is_c) + b";}"
    root = parse(source, reading.is_c)
    reading.errors += root.has_error
    body = root.named_children[0].child_by_field_name("body") if root.named_child_count else None
    if body is not None:
        reader = Reader(reading, source, -len(_IN_FUNCTION))
        reader.function = body
        reader.block(body, scope)


def _read_apart(reading: Reading, text: bytes, start: int, end: int, scope: Scope) -> None:
    for statement in statements(text, start, end):
        if reading.stored is None or reading.wants(statement.start, statement.end) or statement.scope:
            _read_one(reading, text, statement, scope)


def _read_one(reading: Reading, text: bytes, statement: Statement, scope: Scope) -> None:
    source = text[statement.start : statement.end]
    opening = statement.scope[0] - statement.start if statement.scope else 0
    if b"namespace" not in source[:opening]:
        reader, root = _parse(reading, source, statement.start, scope)
        if not root.has_error:
            _walk(reader, root, scope)
            return
    if statement.scope is None or b"enum" in source[:opening].split():
        _walk(*_parse(reading, _repaired(reading, source, scope), statement.start, scope), scope)
        return
    first, last = statement.scope
    ending = text[last : statement.end] or b"};"
    shell = _repaired(reading, source[:opening] + b" " * (last - first) + ending, scope)
    reader, root = _parse(reading, shell, statement.start, scope)
    reader.hollow = (first - 1, lambda inner: _read_apart(reading, text, first, last, inner))
    _walk(reader, root, scope)
    if reader.hollow:
        _read_apart(reading, text, first, last, scope)


def _repaired(reading: Reading, source: bytes, scope: Scope) -> bytes:
    """The statement with its head mended, if a guess mends it. What its body holds must not sway the guess."""
    head, brace, body = source.partition(b"{") if source.endswith(b"}") else (source, b"", b"")
    ending = b"{}" if brace else b""
    if _parse(reading, head + ending, 0, scope)[1].has_error:
        guesses = (guess for guess in repairs(head) if not _parse(reading, guess + ending, 0, scope)[1].has_error)
        head = next(guesses, head)
    return head + brace + body


def _parse(reading: Reading, source: bytes, start: int, scope: Scope) -> tuple[Reader, Node]:
    if scope is not None and scope.kind in CLASSES:
        source, start = _IN_CLASS + source + b"\n};", start - len(_IN_CLASS)
    else:
        # A class's statement may have been cut off before its semicolon.
        source += b"\n;"
    return Reader(reading, source, start), parse(source, reading.is_c)


def _walk(reader: Reader, root: Node, scope: Scope) -> None:
    reader.reading.errors += root.has_error
    if scope is not None and scope.kind in CLASSES:
        opening = root.descendant_for_byte_range(len(_IN_CLASS) - 1, len(_IN_CLASS))
        root = (opening and opening.parent) or root
    reader.members(root, scope)
