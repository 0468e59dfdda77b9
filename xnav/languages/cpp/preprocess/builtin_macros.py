"""The macros of `fallback_macros.h` that take their arguments apart, which a `#define` cannot do."""

from collections.abc import Callable

from xnav.languages.cpp.lexical import TOKEN, WORD
from xnav.languages.cpp.preprocess.expansion import Token, arguments_end, split_arguments

LONGEST_NAME = 120


def made_name(tokens: list[Token], data: bytes) -> bytes:
    """One name of all the words in some tokens. Those of a string are read from the file, where it is not blanked."""
    written = (TOKEN.match(data, at) if at >= 0 and spelling.endswith(b'"') else None for spelling, at in tokens)
    text = b" ".join(string[0] if string else spelling for string, (spelling, _) in zip(written, tokens, strict=True))
    return b"_".join(word for word in WORD.findall(text) if word.isascii())[:LONGEST_NAME]


def _bare(tokens: list[Token], anchor: int) -> list[Token]:
    """`(map<K, V>) m, int n` without the brackets that keep a type's commas from a macro."""
    found: list[Token] = []
    for argument in _arguments(tokens):
        stack = argument[::-1]
        end = arguments_end(stack)
        found += [(b",", anchor), *(argument if end < 0 else stack[-2:end:-1] + stack[:end][::-1])]
    return found[1:]


def _method(tokens: list[Token], anchor: int) -> list[Token]:
    """`name, int(char)` as `int name(char)`. The type may also be a typedef's name."""
    name, signature = tokens[:1], tokens[2:]
    stack = signature[::-1]
    for start in range(len(signature)):
        if arguments_end(stack, len(stack) - start) == 0:
            return signature[:start] + name + signature[start:]
    return [(b"auto", anchor), *name, (b"(", anchor), (b"...", anchor), (b")", anchor)]


def _qualifiers(tokens: list[Token], _: int) -> list[Token]:
    """`(override, ref(&), const)` as `const & override`."""
    return [token for word in (b"const", b"&", b"&&", b"override", b"final") for token in tokens if token[0] == word]


def _arguments(tokens: list[Token]) -> list[list[Token]]:
    return split_arguments([(b")", 0), *reversed(tokens), (b"(", 0)])


BUILTINS: dict[bytes, Callable[[list[Token], int], list[Token]]] = {
    b"__XNAV_BARE": _bare,
    b"__XNAV_METHOD": _method,
    b"__XNAV_QUALIFIERS": _qualifiers,
}
"""Each takes its arguments' tokens, and the number for those that it makes."""
