"""Objective-C's messages, literals, blocks and statements, rewritten in place as C that names the same things."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from xnav.languages.cpp.lexical import closing
from xnav.languages.foreign.file import overwrite
from xnav.patterns import lazy_pattern

_TOKEN = lazy_pattern(rb"@?[\w$]++|@[\[{(]|::|[^\s\w]")
_BLOCK_HEAD = lazy_pattern(rb"\^[\w\s*]*+(\((?>[^()]++|\([^()]*+\))*+\))?\s*+\{")
_LOOP_OVER = lazy_pattern(rb"\bfor\s*+(\()[^();]*?\b(in)\b")
_BLOCK_POINTER = lazy_pattern(rb"(?<=\()\^(?=\s*+\w*+\s*+\)\s*+\()")
_OWNERSHIP = lazy_pattern(rb"\b__(?:block|weak|strong|unsafe_unretained|autoreleasing|kindof|bridge\w*+)\b")
_BEFORE_AN_OPERAND = frozenset(b"return else do case sizeof in @throw".split())
_KEYWORDS = {b"@try": b"", b"@finally": b"", b"@autoreleasepool": b"", b"@synchronized": b"if", b"@throw": b"return"}
_CONSTANTS = frozenset({b"@selector", b"@protocol", b"@available"})


@dataclass
class _Bracket:
    """One that is still open."""

    start: int
    is_literal: bool = False
    may_be_message: bool = False
    open_conditionals: int = 0
    """How many `?` inside it still wait for their `:`."""
    selector: list[tuple[int, int]] = field(default_factory=list)


def rewrite_expressions(code: bytearray) -> list[tuple[int, bytes]]:
    """`code` has no comments or directives. Returns the first word of each message's selector, with its offset."""
    for word in list(_OWNERSHIP.finditer(code)):
        overwrite(code, *word.span())
    code[:] = _BLOCK_POINTER.sub(b"*", code)
    selectors = list(_rewrite_messages(code))
    _rewrite_loops(code)
    _rewrite_blocks(code)
    return selectors


def _rewrite_messages(code: bytearray) -> Iterator[tuple[int, bytes]]:
    """`[a add:b to:c]` becomes `(a, b, c)`, and so do `@[a, b, c]` and `@{a: b, c}`."""
    original = bytes(code)
    tokens = list(_TOKEN.finditer(original))
    brackets = [_Bracket(0)]
    for number, token in enumerate(tokens):
        word, (start, end) = token[0], token.span()
        before = tokens[number - 1][0] if number else b""
        after = tokens[number + 1][0] if number + 1 < len(tokens) else b""
        inside = brackets[-1]
        if word in (b"(", b"{", b"[", b"@(", b"@{", b"@["):
            may_be_message = word == b"[" and not _is_name(before)
            brackets.append(_Bracket(start, len(word) > 1, may_be_message))
        elif word in (b")", b"}", b"]") and len(brackets) > 1:
            brackets.pop()
            if inside.is_literal or inside.selector:
                overwrite(code, inside.start, inside.start + 1 + inside.is_literal, b"(")
                code[start:end] = b")"
            for first, last in inside.selector[:1]:
                yield first, original[first:last]
        elif word == b"?":
            inside.open_conditionals += 1
        elif word == b":" and inside.open_conditionals:
            inside.open_conditionals -= 1
        elif word == b":" and (inside.selector or inside.is_literal):
            code[start:end] = b","
        elif word.startswith(b"@"):
            _rewrite_keyword(code, token, tokens[number + 1].start() if after == b"(" else -1)
        elif inside.may_be_message and not inside.open_conditionals and _is_selector(before, word, after, inside):
            inside.selector.append((start, end))
            # A name alone in brackets could be read as a cast.
            overwrite(code, start, end, b",0" if after == b"]" and len(word) > 1 else b"")


def _is_selector(before: bytes, word: bytes, after: bytes, inside: _Bracket) -> bool:
    """Only in a message does a name directly follow a whole operand."""
    ends_operand = _is_name(before) or before in (b"]", b")", b"}", b'"', b"'") or before[:1] == b"@"
    is_last = after == b"]" and not inside.selector
    return ends_operand and (word[:1].isalpha() or word[:1] == b"_") and (after == b":" or is_last)


def _is_name(word: bytes) -> bool:
    return (word[:1].isalnum() or word[:1] == b"_") and word not in _BEFORE_AN_OPERAND


def _rewrite_keyword(code: bytearray, token: re.Match[bytes], bracket: int) -> None:
    """`bracket` is where a `(` follows the keyword, or -1."""
    word, (start, end) = token[0], token.span()
    bracket_end = closing(code, bracket) if bracket >= 0 else -1
    if word in _KEYWORDS:
        overwrite(code, start, end, _KEYWORDS[word])
    elif word == b"@encode":
        overwrite(code, start, end, b"sizeof")
    elif word in _CONSTANTS and bracket_end > 0:
        overwrite(code, start, bracket_end - 1, b"(0")
    elif word == b"@catch" and bracket_end > 0:
        code[bracket:bracket_end] = code[bracket:bracket_end].replace(b"...", b"   ")
        overwrite(code, start, bracket + 1)
        code[bracket_end - 1 : bracket_end] = b";"
    else:
        overwrite(code, start, start + 1)


def _rewrite_loops(code: bytearray) -> None:
    """`for (T *a in b)` becomes `T *a = b;`."""
    for loop in list(_LOOP_OVER.finditer(bytes(code))):
        end = closing(code, loop.start(1))
        if end > 0 and b";" not in code[loop.end() : end]:
            overwrite(code, loop.start(), loop.end(1))
            overwrite(code, *loop.span(2), b"=")
            code[end - 1 : end] = b";"


def _rewrite_blocks(code: bytearray) -> None:
    """`^(T a, U b) { ... }` becomes the statement expression `({T a; U b; ...})`, if there is room for that."""
    for head in reversed(list(_BLOCK_HEAD.finditer(bytes(code)))):
        start, body = head.span()
        end = closing(code, body - 1)
        if end < 0 or not code[end - 2 : end - 1].isspace():
            continue
        overwrite(code, start, body, b"({")
        if head[1] and head[1][1:-1].strip() not in (b"", b"void"):
            code[head.start(1) + 1 : head.end(1)] = head[1][1:-1].replace(b",", b";") + b";"
        code[end - 2 : end] = b"})"
