"""An expansion laid out for people to read."""

from xnav.languages.cpp.lexical import TOKEN, to_text
from xnav.languages.cpp.preprocess.expansion import Token
from xnav.languages.cpp.preprocess.full_expansion import AFTER_SPACE

LINE_WIDTH = 100
INDENT = b"    "


def laid_out(tokens: list[Token]) -> str:
    """A line for each statement, indented by its block, with the spaces that the macros' authors wrote."""
    spread = _spread_braces(tokens)
    brackets: list[bytes] = []
    lines, previous = [b""], b""
    for index, (spelling, bits) in enumerate(tokens):
        following = tokens[index + 1][0] if index + 1 < len(tokens) else b""
        if spelling in (b")", b"]", b"}"):
            del brackets[-1:]
        if spelling == b"}" and index in spread:
            lines.append(b"")
        indent = INDENT * (brackets.count(_BLOCK) + brackets.count(_ROWS))
        line, is_spaced = lines[-1], bits & AFTER_SPACE or _would_fuse(previous, spelling)
        if not line:
            lines[-1] = indent + spelling
        elif is_spaced and len(line) + len(spelling) >= LINE_WIDTH and len(line) > len(indent) + LINE_WIDTH // 4:
            lines.append(indent + INDENT * 2 + spelling)
        else:
            lines[-1] += (b" " if is_spaced and spelling != b";" else b"") + spelling
        if spelling in (b"(", b"[", b"{"):
            brackets.append(spread.get(index, spelling))
        if _ends_line(spelling, following, index in spread, brackets[-1] if brackets else _BLOCK):
            lines.append(b"")
        previous = spelling
    return to_text(b"\n".join(filter(None, lines)))


_BLOCK, _ROWS = b"block", b"rows"


def _would_fuse(left: bytes, right: bytes) -> bool:
    joined = TOKEN.match(left + right)
    return bool(left) and (joined is None or joined.end() != len(left) or left + right[:1] in (b"//", b"/*"))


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
        width += len(spelling) + (bits & AFTER_SPACE)
        if spelling == b"{":
            openings.append((index, semicolons, width))
        elif spelling == b"}" and openings:
            opening, semicolons_before, width_before = openings.pop()
            if semicolons > semicolons_before or width - width_before > LINE_WIDTH * 0.6:
                found[opening] = found[index] = _BLOCK if semicolons > semicolons_before else _ROWS
    return found
