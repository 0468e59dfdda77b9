"""Parsing declarations so that one which the grammar cannot read costs no other."""

from functools import partial
from itertools import islice

from tree_sitter import Node

from xnav.languages.cpp.ir.declarations import CLASSES
from xnav.languages.cpp.lexical import closing
from xnav.languages.cpp.parse.declarators import is_local
from xnav.languages.cpp.parse.dialect import (
    smooth,
    smooth_further,
    statement_without_unknown_macro,
    with_entries_ended,
    without_unknown_macros,
)
from xnav.languages.cpp.parse.names import DeferredBlocks, Scope
from xnav.languages.cpp.parse.parser import Statement, parse, statements, unindented_lines
from xnav.languages.cpp.parse.reading import Reading
from xnav.languages.cpp.parse.statements import Reader
from xnav.languages.cpp.preprocess.rewriting import opens_scope
from xnav.patterns import lazy_pattern

LONGEST_REPAIRED = 100
"""Words in a statement. Each guess parses it again, and long ones are rarely mended by any."""

MOST_CUTS = 4
"""How many of a statement's lines are tried as the start of the next statement."""

_IMPLICIT_INT = lazy_pattern(
    rb"\s*+(?!\w++\s++\w++\([^()]*+\)[\s*]*+\w++\s*+[;,=(\[])"
    rb"(?:(?:static|extern)\s++\w++\s*+[;,=(]|\w++\s*+\([^(){};]*+\)\s*+(?>\w[^;{}()=]*+;\s*+)*+\{)"
)
_IN_CLASS = b"struct _{"
_IN_FUNCTION = b"void _(){"


def read_declarations(reading: Reading, scope: Scope) -> None:
    """Read all of `reading`'s text as members of `scope`."""
    text = smooth(reading.rewritten.text, reading.is_c)
    reader, root = _parse(reading, text, 0, scope)
    if root.has_error:
        _read_one_at_a_time(reading, smooth_further(text, reading.is_c), 0, len(text), scope)
    else:
        _walk(reader, root, scope)


def read_statements(reading: Reading, scope: Scope) -> None:
    """Read all of `reading`'s text as the inside of a function."""
    text = smooth(reading.rewritten.text, reading.is_c) + b";"
    _read_block(reading, text, 0, len(text), scope)


def _read_block(reading: Reading, text: bytes, start: int, end: int, scope: Scope) -> None:
    """Read a block a statement at a time. The blocks inside one that does not parse are read apart from it."""
    with reading.nested(start, end) as has_room:
        for first, last, _ in statements(text, start, end) if has_room else ():
            if not reading.wants(first, end):
                break
            reader, root = _parse_statement(reading, text, first, last)
            if root.has_error:
                reading.unparsed.append((first, last))
            reader.limit = end
            for node in _inside(root, _IN_FUNCTION).named_children:
                scope = reader.statement(node, scope)
            _read_remaining_blocks(reader, scope)


def _parse_statement(reading: Reading, text: bytes, start: int, end: int) -> tuple[Reader, Node]:
    def parse_as(source: bytes) -> tuple[Reader, Node]:
        reader = Reader(reading, _IN_FUNCTION + source + b"\n;}", start - len(_IN_FUNCTION))
        return reader, parse(reader.source, reading.is_c)

    reader, root = parse_as(text[start:end])
    if not root.has_error:
        return reader, root
    outline, deferred = _without_blocks(reading, text, start, text[start:end])
    if deferred:
        reader, root = parse_as(outline)
    if root.has_error and (ended := with_entries_ended(outline)) != outline and not parse_as(ended)[1].has_error:
        reader, root = parse_as(ended)
    if root.has_error and len(outline.split()) < LONGEST_REPAIRED:
        guesses = map(parse_as, statement_without_unknown_macro(outline))
        reader, root = next(((each, tree) for each, tree in guesses if not tree.has_error), (reader, root))
    reader.deferred_blocks = deferred
    return reader, root


def _without_blocks(reading: Reading, text: bytes, start: int, source: bytes) -> tuple[bytes, DeferredBlocks]:
    """A statement with its blocks emptied, and what reads each of them."""
    outline = bytearray(source)
    deferred: DeferredBlocks = {}
    end = 0
    while (opening := source.find(b"{", end)) >= 0:
        end = closing(source, opening)
        end = end if end > 0 else len(source) + 1
        if source.find(b";", opening, end) >= 0 and not opens_scope(source[:opening][-200:].rpartition(b"}")[2]):
            outline[opening + 1 : end] = b" " * (end - opening - 2) + b"}"
            deferred[start + opening] = partial(_read_block, reading, text, start + opening + 1, start + end - 1)
    return bytes(outline), deferred


def _read_remaining_blocks(reader: Reader, scope: Scope) -> None:
    """Read the deferred blocks that the parse did not take for blocks."""
    for place, read in sorted(reader.deferred_blocks.items()):
        read(scope if is_local(scope) else reader.reading.function_at(place) or scope)


def _read_one_at_a_time(reading: Reading, text: bytes, start: int, end: int, scope: Scope) -> None:
    with reading.nested(start, end) as has_room:
        for statement in statements(text, start, end) if has_room else ():
            if reading.stored is None or reading.wants(statement.start, statement.end) or statement.scope:
                _read_declaration(reading, text, statement, scope)


def _read_declaration(reading: Reading, text: bytes, statement: Statement, scope: Scope) -> None:
    source = text[statement.start : statement.end]
    head = source[: statement.scope[0] - statement.start] if statement.scope else b""
    if b"namespace" not in head:
        reader, root = _parse(reading, source, statement.start, scope)
        if not root.has_error:
            _walk(reader, root, scope)
            return
    start = statement.start
    if statement.scope is None or b"enum" in head.split():
        outline, deferred = _without_blocks(reading, text, start, source)
        # Old C leaves `int` out. The reader takes `_` for a type that is not written.
        if reading.is_c and scope is None and _IMPLICIT_INT.match(outline):
            outline, start = b"_ " + outline, start - 2
    else:
        first, last = statement.scope
        outline = head + b" " * (last - first) + (text[last : statement.end] or b"};")
        deferred = {first - 1: partial(_read_one_at_a_time, reading, text, first, last)}
    reader, root = _parse(reading, _with_head_repaired(reading, outline, scope), start, scope)
    if root.has_error and (cut := _start_of_next_declaration(reading, outline, scope)):
        _read_declaration(reading, text, Statement(statement.start, start + cut, None), scope)
        _read_declaration(reading, text, statement._replace(start=start + cut), scope)
        return
    reader.deferred_blocks, reader.first_place = deferred, statement.start
    _walk(reader, root, scope)
    _read_remaining_blocks(reader, scope)


def _start_of_next_declaration(reading: Reading, source: bytes, scope: Scope) -> int | None:
    """Where a whole declaration starts, in a statement that begins with a half-typed one."""
    is_list = source.count(b"(", 0, len(source.partition(b"{")[0])) > LONGEST_REPAIRED
    for cut in () if is_list else islice(unindented_lines(source), MOST_CUTS):
        if not _parse(reading, _with_head_repaired(reading, source[cut:], scope), 0, scope)[1].has_error:
            return cut
    return None


def _with_head_repaired(reading: Reading, source: bytes, scope: Scope) -> bytes:
    """The statement with its head mended, if a guess mends it. What its body holds must not sway the guess."""
    has_body = source.endswith(b"}") or source.partition(b"{")[0].rstrip().endswith(b"=")
    head, brace, body = source.partition(b"{") if has_body else (source, b"", b"")

    def parses(guess: bytes) -> bool:
        _, root = _parse(reading, guess + (b"{}" if brace else b""), 0, scope)
        return not root.has_error

    if len(head.split()) < LONGEST_REPAIRED and not parses(head):
        head = next(filter(parses, without_unknown_macros(head)), head)
    return head + brace + body


def _parse(reading: Reading, source: bytes, start: int, scope: Scope) -> tuple[Reader, Node]:
    end = start + len(source)
    if scope is not None and scope.kind in CLASSES:
        source, start = _IN_CLASS + source + b"\n};", start - len(_IN_CLASS)
    else:
        # A class's statement may have been cut off before its semicolon.
        source += b"\n;"
    reader = Reader(reading, source, start)
    reader.last_place = end
    return reader, parse(source, reading.is_c)


def _walk(reader: Reader, root: Node, scope: Scope) -> None:
    if root.has_error:
        reader.reading.unparsed.append((reader.delta, reader.delta + len(reader.source)))
        reader.reading.rejected.append(reader.source)
    reader.members(_inside(root, _IN_CLASS) if scope is not None and scope.kind in CLASSES else root, scope)


def _inside(root: Node, wrapper: bytes) -> Node:
    opening = root.descendant_for_byte_range(len(wrapper) - 1, len(wrapper))
    return (opening and opening.parent) or root
