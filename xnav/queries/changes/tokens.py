"""Code as a list of tokens, in which comments and layout leave no trace."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from xnav.languages.cpp import lexical

_OPENING, _CLOSING = (b"(", b"[", b"{"), (b")", b"]", b"}")


class Token(NamedTuple):
    offset: int
    text: bytes


def tokens_between(text: bytes, start: int, end: int) -> list[Token]:
    tokens: list[Token] = []
    for spelled, offset, _ in lexical.tokens(text, start, end):
        if spelled == b">>":
            # Closing two templates with or without a space is a matter of layout.
            tokens += [Token(offset, b">"), Token(offset + 1, b">")]
        elif tokens and _is_string(spelled) and _is_string(tokens[-1].text):
            # Formatters split a long string into several, which the compiler joins again.
            tokens[-1] = Token(tokens[-1].offset, tokens[-1].text[:-1] + spelled[1:])
        else:
            tokens.append(Token(offset, spelled))
    return tokens


def outside_brackets(tokens: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """The tokens that no bracket encloses, with their positions. The outermost brackets are among them."""
    depth = 0
    for position, token in enumerate(tokens):
        if token.text in _CLOSING:
            depth = max(depth - 1, 0)
        if not depth:
            yield position, token
        if token.text in _OPENING:
            depth += 1


def spellings(tokens: Iterable[Token]) -> tuple[bytes, ...]:
    return tuple(token.text for token in tokens)


def similarity(one: Sequence[bytes], other: Sequence[bytes]) -> float:
    """From 0 to 1: the share of pairs of neighbouring tokens that the two have in common."""
    ours, theirs = Counter(pairwise(one)), Counter(pairwise(other))
    total = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / total if total else float(one == other)


def _is_string(spelled: bytes) -> bool:
    return len(spelled) > 1 and spelled.startswith(b'"')
