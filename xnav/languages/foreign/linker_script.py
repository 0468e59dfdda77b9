"""The symbols that a GNU linker script defines and uses."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from xnav.languages.cpp.ir.declarations import UNTYPED
from xnav.languages.cpp.lexical import to_text
from xnav.languages.foreign.file import (
    BLOCK_COMMENT,
    DIRECTIVE,
    NAME,
    STRING,
    Declared,
    ForeignFile,
    Mention,
    blanked,
    without,
)
from xnav.patterns import lazy_pattern

_DIRECTIVE_OR_COMMENT = lazy_pattern(rb"(?P<directive>%b)|%b" % (DIRECTIVE, BLOCK_COMMENT), re.MULTILINE)
# What is left out names files, sections, regions and segments, which are not symbols.
_NOISE = lazy_pattern(
    rb"%b|//.*|^[ \t]*+\#[ \t].*|%b|\b(?:MEMORY|PHDRS)\s*+\{[^{}]*+\}" % (BLOCK_COMMENT, STRING)
    + rb"|(?:\*|\b(?:ADDR|ALIGNOF|LENGTH|LOADADDR|ORIGIN|SIZEOF|OUTPUT\w*+|INPUT|GROUP))[ \t]?\([^()]*+\)"
    + rb"|\}(?>\s*+(?:AT\s*+)?[>:]\s*+[a-z]\w*+)++",
    re.MULTILINE,
)
_ASSIGNMENT = lazy_pattern(
    rb"(?<![\w.#])(?<!\#\#\ )(?:(?:VMLINUX_SYMBOL|SYMBOL_NAME)\()?(%b)\)?[ \t]*+=(?!=)[^;{}\n]*+;?" % NAME
)
_SYMBOL = lazy_pattern(rb"(?<![.*/:-])%b(?![.*/]\w|\*|[ \t]*+:)" % NAME)
_DEFINE = lazy_pattern(rb"\#[ \t]*+define[ \t]++\w++(?:\(([^()]*+)\))?")


class LinkerScript(ForeignFile):
    @cached_property
    def c_text(self) -> bytes:
        """Only the directives, for a script that goes through the C preprocessor."""
        text = blanked(self.text)
        for directive in self._directives:
            text[directive.start() : directive.end()] = directive[0]
        return bytes(text)

    def declarations(self) -> Sequence[Declared]:
        """Assignments in the bodies of macros count, since that is how scripts share them."""
        return [
            Declared(match.start(1), to_text(match[1]), "variable", match.start(), match.end(), UNTYPED)
            for match in _ASSIGNMENT.finditer(self._code)
            if not self._is_parameter(match[1], match.start())
        ]

    def mention_at(self, offset: int) -> Mention | None:
        symbol = _SYMBOL.match(self._code, offset)
        if symbol is None or not self.c_text[offset : offset + 1].isspace():
            return None
        return Mention(to_text(symbol[0]))

    def _is_parameter(self, name: bytes, offset: int) -> bool:
        position = bisect_right(self._directives, offset, key=re.Match.start)
        last = self._directives[position - 1] if position else None
        head = _DEFINE.search(self.text, last.start(), offset) if last and offset < last.end() else None
        return head is not None and name in re.findall(NAME, head[1] or b"")

    @cached_property
    def _directives(self) -> list[re.Match[bytes]]:
        return [match for match in _DIRECTIVE_OR_COMMENT.finditer(self.text) if match["directive"]]

    @cached_property
    def _code(self) -> bytes:
        return without(_NOISE, self.text)
