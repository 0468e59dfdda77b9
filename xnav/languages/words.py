"""The words by which the index finds a file, which are the same in every language.

A *mark* says something of a file that its words do not. It is stored as a macro, under a name that no macro can have.
"""

import re

MODULE_MARK = "module "
"""In a scan, it starts a C++20 module's name: among the macros if provided, among the includes if imported."""

SET_UP = "0setup_"
"""With a macro's name, the mark of a file that defines the macro before an `#include`."""

COMPUTED_INCLUDE = "#computed include"
"""The mark of a file in which a macro names a header."""

NON_ASCII = "\x80"
"""A word that every file with a byte outside ASCII is taken to hold."""

_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789_"
_FOLD = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in bytes(range(256)).lower())


def file_words(data: bytes) -> bytes:
    """The distinct words of a file in lower case, separated by spaces."""
    words = ascii_words(data)
    if not data.isascii():
        # The ASCII parts are what finds the file, whatever its encoding. Whole words are for completion.
        words.add(NON_ASCII.encode())
        for line in data.split(b"\n"):
            if not line.isascii():
                words.update(word.encode() for word in re.findall(r"\w+", line.decode("utf-8", "replace").lower()))
    return b" ".join(words)


def ascii_words(data: bytes) -> set[bytes]:
    """The distinct runs of ASCII letters, digits and underscores, in lower case."""
    return set(data.translate(_FOLD).split())


def held_words(wanted: dict[str, list[str]], data: bytes) -> list[str]:
    """Of some words, each with its `search_words`, those of which `file_words` would have them all."""
    lowered = data.lower()
    return [word for word, parts in wanted.items() if all(_holds(lowered, part) for part in parts)]


def _holds(data: bytes, part: str) -> bool:
    if part == NON_ASCII:
        return not data.isascii()
    word = part.encode()
    return word in data and re.search(rb"%b(?<!\w%b)(?!\w)" % (word, word), data) is not None


def mark_of(prefix: str, name: bytes) -> bytes:
    """It is one word, in lower case."""
    return prefix.encode() + folded(name).replace(b" ", b"_")


def is_mark(name: bytes) -> bool:
    """Whether a name among a scan's macros is one that `mark_of` made."""
    return name[:1].isdigit()


def folded(name: bytes) -> bytes:
    """A name as `ascii_words` has it, if it is one word."""
    return name.translate(_FOLD)


def search_words(word: str) -> list[str]:
    """Words that the scan of a file lists whenever the file holds `word`."""
    data = word.encode("utf-8", "surrogateescape")
    parts = data.translate(_FOLD).decode().split()
    return parts if data.isascii() else [*parts, NON_ASCII]
