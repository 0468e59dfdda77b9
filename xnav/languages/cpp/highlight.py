"""Colours and name positions for single lines of C and C++.

This is a lexer and not a parse: tree-sitter needs over 300 ms for a 2.4 MB file, and a screen needs forty lines.
Every function is pure, so any thread may call it.
"""

import re

from xnav.languages.cpp.lexical import blank_noise, to_bytes
from xnav.languages.cpp.sniffing import is_surely_cpp
from xnav.languages.interface import Token, TokenKind
from xnav.patterns import lazy_pattern


def continuations(text: str) -> dict[int, str]:
    """For each line (from 1) that starts inside a comment or a literal, what closes that."""
    closers: dict[int, str] = {}
    line, counted = 1, 0
    for match in _MAY_SPAN_LINES.finditer(text):
        start, end = match.span()
        breaks = text.count("\n", start, end)
        if not breaks:
            continue
        line += text.count("\n", counted, start)
        closers.update(dict.fromkeys(range(line + 1, line + breaks + 1), _closer(match)))
        line, counted = line + breaks, end
    return closers


def tokens(line: str, closer: str = "", *, cxx: bool = True) -> list[Token]:
    """The tokens of a line that starts inside whatever `closer` closes. Punctuation has none."""
    found: list[Token] = []
    position = 0
    if closer:
        position = _end_of_continuation(line, closer)
        found.append(Token(0, position, "comment" if closer in ("*/", "\n") else "string"))
    elif directive := _DIRECTIVE.match(line):
        found.append(Token(*directive.span("word"), "directive"))
        position = directive.end("word")
        if directive["header"] and directive["word"].endswith(("include", "include_next", "import", "embed")):
            found.append(Token(*directive.span("header"), "header"))
            position = directive.end()
    words = _CXX_WORDS if cxx else _C_WORDS
    for match in _TOKEN.finditer(line, position):
        group = match.lastgroup or ""
        found.append(Token(*match.span(), _GROUPS.get(group) or words.get(match[0], "name")))
    return found


def looks_like_cxx(path: str, text: str) -> bool:
    """Whether words such as `new` and `class` are keywords here. C may use them as names."""
    return is_surely_cpp(path, blank_noise(to_bytes(text[:_SNIFFED_CHARACTERS]))[0])


def _closer(match: re.Match[str]) -> str:
    if match["tag"] is not None:
        return f'){match["tag"]}"'
    return {"/*": "*/", "//": "\n"}.get(match[0][:2], '"')


def _end_of_continuation(line: str, closer: str) -> int:
    if closer == '"':
        rest = _REST_OF_STRING.match(line)
        return rest.end() if rest else len(line)
    found = line.find(closer)
    return len(line) if found < 0 else found + len(closer)


def _kinds(words: str, kind: TokenKind) -> dict[str, TokenKind]:
    return dict.fromkeys(words.split(), kind)


# Every alternative starts with a literal character, which lets the regex engine skip the rest of the text quickly.
_MAY_SPAN_LINES = lazy_pattern(
    r"""/\*.*?(?:\*/|\Z)
      | //(?>[^\\\n]+|\\.?)*+
      | "(?<=R")(?:(?<!\w..)|(?<=[8uUL]..))(?P<tag>[^\s()\\"]{0,16})\(.*?(?:\)(?P=tag)"|\Z)
      | "(?>[^"\\\n]+|\\.)*+"?
      | '(?:(?<![0-9a-fA-F]')|(?<=u8'))(?>[^'\\\n]|\\[^\n]){1,12}+'""",
    re.DOTALL | re.VERBOSE,
)
_TOKEN = lazy_pattern(
    r"""(?P<comment>//.*|/\*.*?(?:\*/|$))
      | (?P<raw>(?:u8|[uUL])?R"(?P<tag>[^\s()\\"]{0,16})\(.*?(?:\)(?P=tag)"|$))
      | (?P<string>(?:u8|[uUL])?(?:"(?>[^"\\]+|\\.?)*+"?|'(?>[^'\\]|\\.){1,12}+'))
      | (?P<number>\.?\d(?>[eEpP][+-]|'\w|[\w.])*+)
      | [\w$]+""",
    re.VERBOSE,
)
_GROUPS: dict[str, TokenKind] = {"comment": "comment", "raw": "string", "string": "string", "number": "number"}
_DIRECTIVE = lazy_pattern(r"""\s*+(?P<word>\#\s*+\w*+)\s*+(?P<header><[^>]*>|"[^"]*")?""")
_REST_OF_STRING = lazy_pattern(r'(?>[^"\\]+|\\.)*+"')
# A generated header may have megabytes, and the first paint cannot wait for all of it.
_SNIFFED_CHARACTERS = 64_000

_C_WORDS = {
    **_kinds(
        """alignas alignof asm auto break case const constexpr continue default defined do else enum extern for goto if
        inline register restrict return sizeof static static_assert struct switch thread_local typedef typeof union
        volatile while _Alignas _Alignof _Atomic _Generic _Noreturn _Static_assert _Thread_local __asm__
        __attribute__ __typeof__""",
        "keyword",
    ),
    **_kinds("bool char double float int long short signed unsigned void _Bool _Complex", "type"),
    **_kinds("false nullptr true", "number"),
}
# `operator` is missing on purpose: it starts a function's name, and the cursor stops on names.
_CXX_WORDS = {
    **_C_WORDS,
    **_kinds(
        """and catch class co_await co_return co_yield concept const_cast consteval constinit decltype delete
        dynamic_cast explicit export final friend mutable namespace new noexcept not or override private protected
        public reinterpret_cast requires static_cast template this throw try typeid typename using virtual""",
        "keyword",
    ),
    **_kinds("char8_t char16_t char32_t wchar_t", "type"),
}
