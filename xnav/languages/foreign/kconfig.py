"""Kconfig's options, which C and Makefiles know as `CONFIG_X`."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from xnav.languages.cpp.ir.declarations import CONFIGURED
from xnav.languages.cpp.lexical import to_bytes, to_text
from xnav.languages.foreign.file import STRING, Declared, ForeignFile, Mention, blanked, without
from xnav.patterns import lazy_pattern

_PREFIX = "CONFIG_"
_ENTRY = lazy_pattern(rb"^[ \t]*+(?:menu)?config[ \t]++(\w++)[ \t]*+(?:#|$)", re.MULTILINE)
_SOURCE = lazy_pattern(rb'^[ \t]*+o?r?source[ \t]++"?([^\s"$]++)(?!\$)', re.MULTILINE)
_BLOCK = lazy_pattern(rb"^[ \t]*+(?:(?:menu)?config|(?:end)?(?:menu|choice|if)|comment|o?r?source)\b", re.MULTILINE)
_HELP = lazy_pattern(rb"^[ \t]*+-*+help-*+[ \t]*+\n(?>[ \t]*+\n)*+", re.MULTILINE)
_NOISE = lazy_pattern(
    STRING + rb"|'[^'\n]*+'|#.*|\$\([^\n]*\)|^[ \t]*+o?r?source\b.*|^\S++[ \t]*+[:+]?=.*", re.MULTILINE
)
# Keywords are in lower case, as are the values `y`, `m` and `n`.
_OPTION = lazy_pattern(rb"\b(?!0[xX])[0-9a-z_]*+[A-Z]\w*+")
_LINE = lazy_pattern(rb"([ \t]*+)(.*+)\n?")
_MAKE_COMMENT = lazy_pattern(rb"(?<![\\$])#.*")


class Kconfig(ForeignFile):
    NAME_PATTERN = _OPTION
    INCLUDE_PATTERN = _SOURCE
    HAS_DIRECTIVES = False

    @staticmethod
    def recognises(text: bytes) -> bool:
        return bool(_ENTRY.search(text) or re.search(rb'(?m)^(?:o?r?source|menu|mainmenu)[ \t]++"', text))

    @classmethod
    def implied_names(cls, text: bytes) -> Iterable[bytes]:
        return (to_bytes(_PREFIX) + word for word in set(_OPTION.findall(text)))

    @staticmethod
    def spellings(name: str) -> tuple[str, ...]:
        return (name.removeprefix(_PREFIX),)

    @staticmethod
    def lexer_name(path: str) -> str:
        return "kconfig"

    def declarations(self) -> Sequence[Declared]:
        found = []
        for entry in _ENTRY.finditer(self._code):
            following = _BLOCK.search(self._code, entry.end())
            end = entry.start() + len(self.text[entry.start() : following.start() if following else None].rstrip())
            found.append(Declared(entry.start(1), _PREFIX + to_text(entry[1]), "macro", entry.start(), end, CONFIGURED))
        return found

    def mention_at(self, offset: int) -> Mention | None:
        option = _OPTION.match(self._code, offset)
        return Mention(_PREFIX + to_text(option[0]), lookup="macro") if option else None

    @cached_property
    def _code(self) -> bytes:
        """The text without help, comments, strings and calls of Kconfig's own macros."""
        code = bytearray(self.text)
        end = 0
        while help_line := _HELP.search(self.text, end):
            end = _end_of_help(self.text, help_line.end())
            code[help_line.start() : end] = blanked(self.text[help_line.start() : end])
        return without(_NOISE, bytes(code))


class BuildScript(ForeignFile):
    """A Makefile or a CMake script, of which only the Kconfig options are read."""

    HAS_DIRECTIVES = False

    @staticmethod
    def recognises(text: bytes) -> bool:
        """The exceptions are Autoconf's own variables."""
        return re.search(rb"CONFIG_(?<!\wCONFIG_)(?!SHELL|HEADER|CLEAN|STATUS|FILES)[A-Z0-9]", text) is not None

    @staticmethod
    def lexer_name(path: str) -> str:
        return "cmake" if path.lower().endswith((".txt", ".cmake")) else "make"

    def mention_at(self, offset: int) -> Mention | None:
        is_option = self._code.startswith(to_bytes(_PREFIX), offset)
        return Mention(self.word_at(offset), lookup="macro") if is_option else None

    @cached_property
    def _code(self) -> bytes:
        return without(_MAKE_COMMENT, self.text)


def _end_of_help(text: bytes, start: int) -> int:
    """Help ends at the first line that is indented less than its own first line."""
    least = None
    for line in _LINE.finditer(text, start):
        if not line[2].strip():
            continue
        indent = len(line[1].expandtabs())
        least = indent if least is None else least
        if indent < least or not indent:
            return line.start()
    return len(text)
