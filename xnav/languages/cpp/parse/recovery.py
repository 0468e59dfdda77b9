"""Parsing declarations so that one which the grammar cannot read costs no other."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node

from xnav.languages.cpp.ir.declarations import CLASSES
from xnav.languages.cpp.lexical import closing
from xnav.languages.cpp.parse.declarators import is_local
from xnav.languages.cpp.parse.dialect import repairs, smooth
from xnav.languages.cpp.parse.names import Scope
from xnav.languages.cpp.parse.parser import Statement, parse, statements
from xnav.languages.cpp.parse.reading import Reading
from xnav.languages.cpp.parse.statements import Reader
from xnav.languages.cpp.preprocess.rewriting import opens_scope

LONGEST_REPAIRED = 100
"""Words in a statement. Each guess parses it again, and long ones are rarely mended by any."""

_UNTYPED = re.compile(
    rb"\s*+(?:(?:static|extern)\s++\w++\s*+[;,=(]|\w++\s*+\([^(){};]*+\)\s*+(?>\w[^;{}()=]*+;\s*+)*+\{)"
)
_LEADING_WORD = re.compile(rb"\s*+(?!(?:if|for|while|switch|return|else|case)\b)\w++\s*+(?=[(\w])")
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
    text = smooth(reading.rewritten.text, reading.is_c) + b";"
    _read_block(reading, text, 0, len(text), scope)


def _read_block(reading: Reading, text: bytes, start: int, end: int, scope: Scope) -> None:
    """Read a block a statement at a time. The blocks inside one that does not parse are read apart from it."""
    for first, last, _ in statements(text, start, end):
        if not reading.wants(first, end):
            break
        source = text[first:last]
        reader = Reader(reading, _IN_FUNCTION + source + b"\n;}", first - len(_IN_FUNCTION))
        root = parse(reader.source, reading.is_c)
        if root.has_error:
            shell, hollows = _hollowed(reading, text, first, source)
            reader.source, reader.hollows = _IN_FUNCTION + shell + b"\n;}", hollows
            root = parse(reader.source, reading.is_c) if hollows else root
            for guess in _guesses(shell) if root.has_error and len(shell.split()) < LONGEST_REPAIRED else ():
                if not (mended := parse(_IN_FUNCTION + guess + b"\n;}", reading.is_c)).has_error:
                    reader.source, root = _IN_FUNCTION + guess + b"\n;}", mended
                    break
        if root.has_error:
            reading.unparsed.append((first, last))
        reader.limit = end
        for node in _inside(root, _IN_FUNCTION).named_children:
            scope = reader.statement(node, scope)
        _fill_the_rest(reader, scope)


def _guesses(statement: bytes) -> Iterator[bytes]:
    """A statement that starts with a macro from outside the tree, which loops or stands for an attribute."""
    if head := _LEADING_WORD.match(statement):
        end = closing(statement, head.end()) if statement.startswith(b"(", head.end()) else -1
        if end > 0 and statement[end : end + 1].isspace():
            yield statement[:end] + b";" + statement[end + 1 :]
        elif end < 0:
            yield b" " * head.end() + statement[head.end() :]


def _hollowed(
    reading: Reading, text: bytes, start: int, source: bytes
) -> tuple[bytes, dict[int, Callable[[Scope], None]]]:
    """A statement with its blocks emptied, and what reads each of them."""
    shell = bytearray(source)
    hollows: dict[int, Callable[[Scope], None]] = {}
    end = 0
    while (opening := source.find(b"{", end)) >= 0:
        end = closing(source, opening)
        end = end if end > 0 else len(source) + 1
        if source.find(b";", opening, end) >= 0 and not opens_scope(source[:opening][-200:].rpartition(b"}")[2]):
            shell[opening + 1 : end] = b" " * (end - opening - 2) + b"}"
            hollows[start + opening] = partial(_read_block, reading, text, start + opening + 1, start + end - 1)
    return bytes(shell), hollows


def _fill_the_rest(reader: Reader, scope: Scope) -> None:
    for place, read in sorted(reader.hollows.items()):
        read(scope if is_local(scope) else reader.reading.function_at(place) or scope)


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
        shell, hollows = _hollowed(reading, text, statement.start, source)
        # Old C leaves `int` out. The reader takes `_` for a type that is not written.
        implied = b"_ " if reading.is_c and scope is None and _UNTYPED.match(shell) else b""
        reader, root = _parse(
            reading, _repaired(reading, implied + shell, scope), statement.start - len(implied), scope
        )
        reader.hollows, reader.first_place = hollows, statement.start
        _walk(reader, root, scope)
        _fill_the_rest(reader, scope)
        return
    first, last = statement.scope
    ending = text[last : statement.end] or b"};"
    shell = _repaired(reading, source[:opening] + b" " * (last - first) + ending, scope)
    reader, root = _parse(reading, shell, statement.start, scope)
    reader.hollows[first - 1] = partial(_read_apart, reading, text, first, last)
    _walk(reader, root, scope)
    _fill_the_rest(reader, scope)


def _repaired(reading: Reading, source: bytes, scope: Scope) -> bytes:
    """The statement with its head mended, if a guess mends it. What its body holds must not sway the guess."""
    has_body = source.endswith(b"}") or source.partition(b"{")[0].rstrip().endswith(b"=")
    head, brace, body = source.partition(b"{") if has_body else (source, b"", b"")
    ending = b"{}" if brace else b""
    if len(head.split()) < LONGEST_REPAIRED and _parse(reading, head + ending, 0, scope)[1].has_error:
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
    if root.has_error:
        reader.reading.unparsed.append((reader.delta, reader.delta + len(reader.source)))
    reader.members(_inside(root, _IN_CLASS) if scope is not None and scope.kind in CLASSES else root, scope)


def _inside(root: Node, wrapper: bytes) -> Node:
    opening = root.descendant_for_byte_range(len(wrapper) - 1, len(wrapper))
    return (opening and opening.parent) or root
