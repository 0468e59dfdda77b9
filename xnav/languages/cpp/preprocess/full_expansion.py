"""Expanding a macro's use in full, as a compiler would, for people to read."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from xnav.languages.cpp.lexical import blank_directive_noise, to_text
from xnav.languages.cpp.preprocess.expansion import Expansion, Token, TooLong, kept_by_va_opt
from xnav.languages.cpp.preprocess.macro_definitions import OPERATOR, Macro, is_word, parse_parameters
from xnav.model import XnavError
from xnav.patterns import lazy_pattern

TOKEN_BUDGET = 500_000
"""For the result and all the steps on the way to it."""

LINE_WIDTH = 100
INDENT = b"    "

# The bits of a token's number.
_AFTER_SPACE = 1
_NEVER_EXPANDED = 2

_TOKEN = lazy_pattern(
    rb"""(?P<space>(?>\s|\\\n|//(?>[^\n\\]|\\.)*+|/\*.*?(?:\*/|\Z))*+)"""
    rb"""(?P<spelling>[LuU8]{0,2}R"(?P<delimiter>[^\s()\\"]{0,16})\(.*?\)(?P=delimiter)"\w*+"""
    rb"""|[LuU8]{0,2}(?:"(?>[^"\\\n]|\\.)*+"|'(?>[^'\\\n]|\\.)++')"""
    rb"""|\.?\d(?>[eEpP][-+]|'\w|[\w.])*+|[\w$\x80-\xff]++|""" + OPERATOR + rb")",
    re.DOTALL,
)


def expand_in_full(data: bytes, offset: int, definition_of: Callable[[bytes], bytes | None]) -> str | None:
    """What the macro whose name starts at `offset` expands to, or None if that is no use of a macro.

    `definition_of` gives what follows a name in its `#define`.
    """
    expansion = _FullExpansion(data, offset, definition_of)
    use = expansion.next_token()
    try:
        tokens = expansion.run([use], is_whole=True) if use else []
    except TooLong:
        raise XnavError(f"the expansion takes more than {TOKEN_BUDGET:,} tokens") from None
    return to_text(b"\n".join(_lines(tokens))) if expansion.has_expanded else None


def _tokens(text: bytes, start: int) -> Iterator[tuple[Token, int]]:
    """Each token, and where it ends."""
    while match := _TOKEN.match(text, start):
        start = match.end()
        yield (match["spelling"], _AFTER_SPACE if match["space"] else 0), start


class _FullExpansion(Expansion):
    def __init__(self, data: bytes, offset: int, definition_of: Callable[[bytes], bytes | None]) -> None:
        super().__init__(is_word, TOKEN_BUDGET)
        self._data, self._offset = data, offset
        self._definition_of = definition_of
        self._definition = cache(self._read_definition)
        self.has_expanded = False

    def next_token(self) -> Token | None:
        token, self._offset = next(_tokens(self._data, self._offset), (None, self._offset))
        return token

    def find(self, token: Token) -> Macro | None:
        name, bits = token
        return None if bits & _NEVER_EXPANDED else self._definition(name)[0]

    def following_arguments(self) -> list[Token]:
        found: list[Token] = []
        depth = 0
        for token, end in _tokens(self._data, self._offset):
            found.append(token)
            depth += (token[0] == b"(") - (token[0] == b")")
            if depth <= 0 or len(found) > TOKEN_BUDGET:
                if depth or len(found) == 1:
                    break
                self._offset = end
                return found
        return []

    def should_expand(self, token: Token, macro: Macro, pending: list[Token], end: int) -> bool:
        return True

    def inside_itself(self, token: Token) -> Token:
        name, bits = token
        return name, bits | _NEVER_EXPANDED

    def substitute(
        self, token: Token, macro: Macro, arguments: list[list[Token]], expand: Callable[[list[Token]], list[Token]]
    ) -> list[Token]:
        self.has_expanded = True
        _, whole_body = self._definition(token[0])
        body = [whole_body[index] for index in kept_by_va_opt(macro.body, bool(arguments[-1]))]
        spellings = [b"", *(spelling for spelling, _ in body), b""]
        written = dict(zip(macro.parameters or (), arguments, strict=False))
        expanded = cache(lambda parameter: expand(written[parameter]))
        made: list[Token] = []
        left_is_empty = False
        for index, (spelling, bits) in enumerate(body):
            before, after = spellings[index], spellings[index + 2]
            if spelling == b"##" or (spelling == b"#" and after in written):
                continue
            if spelling not in written:
                piece = [(spelling, bits)]
            elif before == b"#":
                piece = _spaced_like([(_quoted(written[spelling]), 0)], body[index - 1])
            else:
                piece = written[spelling] if b"##" in (before, after) else expanded(spelling)
                piece = _spaced_like(piece, body[index])
            if before == b"##" and made and not left_is_empty:
                _paste(made, piece)
            else:
                made += piece
                left_is_empty = not piece
        return _spaced_like(made, token)

    def _read_definition(self, name: bytes) -> tuple[Macro | None, list[Token]]:
        text = self._definition_of(name)
        if text is None:
            return None, []
        parameters, variadic, body_start = parse_parameters(blank_directive_noise(text))
        body = [token for token, _ in _tokens(text, body_start)]
        return Macro(parameters, variadic, tuple(spelling for spelling, _ in body)), body


def _spaced_like(tokens: list[Token], replaced: Token) -> list[Token]:
    """Tokens with the space before them that the one had whose place they take."""
    if not tokens:
        return tokens
    spelling, bits = tokens[0]
    return [(spelling, bits & ~_AFTER_SPACE | replaced[1] & _AFTER_SPACE), *tokens[1:]]


def _paste(made: list[Token], piece: list[Token]) -> None:
    left, bits = made[-1]
    if left == b",":
        # GNU's `, ## __VA_ARGS__` drops the comma when there are no arguments.
        made[-1:] = [made[-1], *_spaced_like(piece, (b"", _AFTER_SPACE))] if piece else []
    elif piece:
        right, _ = piece[0]
        made[-1:] = [(left + right, bits & _AFTER_SPACE), *piece[1:]]


def _quoted(tokens: list[Token]) -> bytes:
    text = b"".join(b" " * (bits & _AFTER_SPACE) + spelling for spelling, bits in tokens).lstrip()
    return b'"' + text.replace(b"\\", b"\\\\").replace(b'"', b'\\"') + b'"'


def _lines(tokens: list[Token]) -> Iterator[bytes]:
    """A line for each statement, indented by its block, with the spaces that the macros' authors wrote."""
    spread = _spread_braces(tokens)
    brackets: list[bytes] = []
    line = previous = b""
    for index, (spelling, bits) in enumerate(tokens):
        following = tokens[index + 1][0] if index + 1 < len(tokens) else b""
        if spelling in (b")", b"]", b"}"):
            del brackets[-1:]
        if line and spelling == b"}" and index in spread:
            yield line
            line = b""
        indent = INDENT * (brackets.count(_BLOCK) + brackets.count(_ROWS))
        is_spaced = bits & _AFTER_SPACE or _would_fuse(previous, spelling)
        if not line:
            line = indent + spelling
        elif is_spaced and len(line) + len(spelling) >= LINE_WIDTH and len(line) > len(indent) + LINE_WIDTH // 4:
            yield line
            line = indent + INDENT * 2 + spelling
        else:
            line += (b" " if is_spaced and spelling != b";" else b"") + spelling
        if spelling in (b"(", b"[", b"{"):
            brackets.append(spread.get(index, spelling))
        if _ends_line(spelling, following, index in spread, brackets[-1] if brackets else _BLOCK):
            yield line
            line = b""
        previous = spelling
    if line:
        yield line


_BLOCK, _ROWS = b"block", b"rows"


def _would_fuse(left: bytes, right: bytes) -> bool:
    joined = _TOKEN.match(left + right)
    return bool(left) and (joined is None or joined.span("spelling") != (0, len(left)))


def _ends_line(spelling: bytes, following: bytes, is_spread_brace: bool, innermost: bytes) -> bool:
    if is_spread_brace:
        return spelling == b"{" or following not in (b";", b",", b")", b"else", b"while", b"catch")
    return (spelling, innermost) in ((b";", _BLOCK), (b",", _ROWS))


def _spread_braces(tokens: list[Token]) -> dict[int, bytes]:
    """The braces whose contents get lines of their own: blocks of statements, and initialisers too long for one."""
    found = {}
    openings: list[tuple[int, int, int]] = []
    semicolons = width = 0
    for index, (spelling, bits) in enumerate(tokens):
        semicolons += spelling == b";"
        width += len(spelling) + (bits & _AFTER_SPACE)
        if spelling == b"{":
            openings.append((index, semicolons, width))
        elif spelling == b"}" and openings:
            opening, semicolons_before, width_before = openings.pop()
            if semicolons > semicolons_before or width - width_before > LINE_WIDTH * 0.6:
                found[opening] = found[index] = _BLOCK if semicolons > semicolons_before else _ROWS
    return found
