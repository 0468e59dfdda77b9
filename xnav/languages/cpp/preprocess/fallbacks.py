"""Reading `fallback_macros.h`, which says what its pragmas mean."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from xnav.languages.cpp.lexical import find_directives, to_text


class Fallback(NamedTuple):
    text: bytes
    """What follows the name."""
    preferred: bytes
    only_with: bytes


@cache
def fallback_macros() -> dict[bytes, Fallback]:
    found: dict[bytes, Fallback] = {}
    text = preferred = only_with = b""
    for word, name, rest in (each.group("word", "name", "rest") for each in _directives()):
        if word == b"define":
            found[name] = Fallback(text := rest, preferred, only_with)
        elif name == b"also":
            found |= dict.fromkeys(_names(rest), Fallback(text, preferred, only_with))
        elif name == b"preferred":
            preferred = rest.strip()
        elif name == b"only_with":
            only_with = rest.strip()
        elif name == b"section":
            preferred = only_with = b""
    return found


def linking_macros(name: str) -> Iterator[tuple[str, str, str, list[str]]]:
    """The macros that may declare a name without spelling it, with its start, its end and their argument."""
    for (first, last), macros in linked_pieces().items():
        if name.startswith(first) and name.endswith(last) and (argument := name[len(first) : len(name) - len(last)]):
            yield first, last, argument, macros


@cache
def linked_pieces() -> dict[tuple[str, str], list[str]]:
    """What goes before and after an argument to make a name that other files use, and the macros that define it."""
    return {
        (to_text(first), to_text(last)): [to_text(name) for name in _names(names)]
        for each in _directives()
        if each["name"] == b"links"
        for made, names in [each["rest"].split(None, 1)]
        for first, last in [made.split(b"*")]
    }


@cache
def _directives() -> list[re.Match[bytes]]:
    with open(os.path.join(os.path.dirname(__file__), "fallback_macros.h"), "rb") as file:
        return list(find_directives(b"\n" + file.read()))


def _names(patterns: bytes) -> list[bytes]:
    words = patterns.replace(b"\\", b"").replace(b"}", b"{").split()
    choices = ([part.split(b",") for part in word.split(b"{")] for word in words)
    return [b"".join(parts) for each in choices for parts in product(*each)]
