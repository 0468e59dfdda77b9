"""What the reader of a foreign language says about one file."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

from xnav.languages.cpp.lexical import WORD, to_text
from xnav.languages.surroundings import Surroundings
from xnav.model import Kind, Role


class Declared(NamedTuple):
    """A symbol that a file defines outside its C text."""

    offset: int
    name: str
    kind: Kind
    start: int
    end: int
    flags: int = 0


class Mention(NamedTuple):
    """A name outside the C text that does not define a symbol."""

    name: str
    role: Role = "use"
    lookup: Literal["name", "macro", "member", "unparsed"] = "name"
    """Where to look: at file scope, among the macros, among all members, or nowhere for certain."""
    label: int | None = None
    """For a label that is local to its function, where that is defined."""


class StandIn(NamedTuple):
    """What a function or a union of the C text really is. The reader made its name up, to make it valid C."""

    name: str
    owner: str = ""
    """The class, if it is a method."""


class ForeignFile:
    """One file, as C text and the names outside that. A language overrides what it has.

    The static methods that `Language` also has mean what they do there.
    """

    NAMESPACE: ClassVar[str] = ""
    """Keeps the language's symbols out of the sight of C, if the linker does not join the two."""
    HAS_DIRECTIVES: ClassVar[bool] = True
    """Whether `#include` and `#define` at the start of a line mean what they do in C."""
    NAME_PATTERN: ClassVar[re.Pattern[bytes] | None] = None
    """What a name looks like, if not as in C."""
    INCLUDE_PATTERN: ClassVar[re.Pattern[bytes] | None] = None
    """The language's own way to include a file. Its group is the path."""

    def __init__(self, text: bytes, surroundings: Surroundings) -> None:
        self.text, self.surroundings = text, surroundings

    @staticmethod
    def recognises(text: bytes) -> bool:
        return True

    @classmethod
    def includes(cls, text: bytes) -> Iterable[re.Match[bytes]]:
        return cls.INCLUDE_PATTERN.finditer(text) if cls.INCLUDE_PATTERN else ()

    @classmethod
    def implied_names(cls, text: bytes) -> Iterable[bytes]:
        """The names that the file may define or use without spelling them whole."""
        return ()

    @staticmethod
    def spellings(name: str) -> tuple[str, ...]:
        return (name,)

    @staticmethod
    def shows_uses(kind: Kind, name: str) -> bool:
        return True

    @staticmethod
    def lexer_name(path: str) -> str:
        """Pygments' name for the language. If it is empty, the file is highlighted as C."""
        return ""

    @cached_property
    def c_text(self) -> bytes:
        """The file as C, with every name of its C code at the offset where it is written."""
        return b""

    def stand_ins(self) -> dict[int, StandIn]:
        """By the offset of the made-up name."""
        return {}

    def declarations(self) -> Sequence[Declared]:
        return ()

    def mention_at(self, offset: int) -> Mention | None:
        return None

    def word_at(self, offset: int) -> str:
        word = WORD.match(self.text, offset)
        return to_text(word[0]) if word else ""


def blanked(text: bytes | bytearray) -> bytearray:
    """Spaces in place of everything but the line ends."""
    return bytearray(text.translate(_ONLY_LINE_ENDS))


def without(pattern: re.Pattern[bytes], text: bytes) -> bytes:
    """The text with every match blanked."""
    return pattern.sub(lambda match: match[0].translate(_ONLY_LINE_ENDS), text)


def overwrite(text: bytearray, start: int, end: int, replacement: bytes = b"") -> None:
    """Blank a stretch, and write at its start as much of `replacement` as fits."""
    end = min(end, len(text))
    text[start:end] = (replacement + blanked(text[start:end])[len(replacement) :])[: end - start]


DIRECTIVE = (
    rb"^[ \t]*+\#[ \t]*+(?:include|define|undef|if|ifdef|ifndef|elif|else|endif|error|warning|pragma)\b"
    rb"(?>[^\n\\/]++|\\[\s\S]|/\*(?s:.*?)(?:\*/|\Z)|/)*+"
)
"""A line for the C preprocessor, in a language where `#` may also start a comment."""
BLOCK_COMMENT = rb"/\*(?s:.*?)(?:\*/|\Z)"
STRING = rb'"(?>[^"\\\n]++|\\.)*+"'
NAME = rb"[A-Za-z_]\w*+"

_ONLY_LINE_ENDS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
