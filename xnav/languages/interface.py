"""What any language offers: a scan, declarations, occurrences and highlighting.

Every language describes its files with the records of C and C++, and so its symbols link with theirs.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from xnav.languages.cpp.lexical import NAME, to_bytes, word_offsets
from xnav.languages.surroundings import Extraction, Surroundings
from xnav.model import Kind

if TYPE_CHECKING:
    from xnav.languages.cpp.ir.facts import Facts
    from xnav.languages.cpp.source import Source


class Scan(NamedTuple):
    """What can be learnt from a file without parsing it."""

    words: bytes | None
    """Its distinct words in lower case, separated by spaces. None if they are its text's, and are not found yet."""
    includes: list[tuple[str, int, int]]
    """The path that each `#include` spells, with the line and column where that starts."""
    macros: dict[bytes, list[bytes]]
    """What follows `#define NAME`, for the macros that can change how another file is parsed; and the file's marks."""


TokenKind = Literal["name", "keyword", "type", "number", "string", "comment", "directive", "header"]


class Token(NamedTuple):
    """A piece of one line, in characters counted from 0."""

    start: int
    end: int
    kind: TokenKind


Highlighter = Callable[[int, str], list[Token]]
"""Gives the tokens of one line of a file, from the line's number (counted from 1) and its text."""


class Language(ABC):
    """A method imports what it needs when it is called, since a warm query has no time for parsers and lexers."""

    name_pattern = NAME
    """What a name looks like. Whether a match is one, and not a keyword or part of a comment, is for `occurrences`."""

    def recognises(self, text: bytes) -> bool:
        """Whether a file that is named like one of this language is one. If not, it is plain text."""
        return True

    @abstractmethod
    def scan(self, text: bytes) -> Scan:
        """Runs on every changed file before any answer, so it must not parse."""

    @abstractmethod
    def declarations(self, path: str, text: bytes, surroundings: Surroundings) -> Extraction:
        """What the index stores of a file. Raises XnavError if the file cannot be read."""

    @abstractmethod
    def occurrences(self, facts: "Facts", text: bytes, surroundings: Surroundings) -> "Source":
        """A reader of the names at given offsets of a file, whose declarations are `facts`."""

    @abstractmethod
    def highlighter(self, path: str, text: str) -> Highlighter:
        """It reads nothing but its arguments, so a file can be shown before the tree is scanned."""

    def spellings(self, name: str) -> tuple[str, ...]:
        """The words that may stand for a symbol's name: Kconfig writes `CONFIG_X` as `X`."""
        return (name,)

    def offsets_of(self, name: str, text: bytes, start: int, end: int) -> list[int]:
        """Where a part of a file may spell a symbol's name, in no particular order."""
        return [at for word in self.spellings(name) for at in word_offsets(text, to_bytes(word), start, end)]

    def shows_uses(self, kind: Kind, name: str) -> bool:
        """Whether a symbol that is defined in this language is unused if nothing in the tree names it."""
        return True
