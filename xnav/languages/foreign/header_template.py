"""The templates from which Autoconf, CMake and Meson make headers, such as `config.h.in`."""

import re
from collections.abc import Sequence
from functools import cached_property

from xnav.languages.cpp.lexical import blank_noise, to_text
from xnav.languages.foreign.file import Declared, ForeignFile, overwrite
from xnav.patterns import lazy_pattern

_SETTING = lazy_pattern(rb"#[ \t]*+(?:cmakedefine(?:01)?|mesondefine|undef)[ \t]++(\w++)")
_PLACEHOLDER = lazy_pattern(rb"@\w++@|\$\{\w++\}")


class HeaderTemplate(ForeignFile):
    @cached_property
    def c_text(self) -> bytes:
        text = bytearray(_PLACEHOLDER.sub(lambda match: b"_" * len(match[0]), self.text))
        for setting in self.declarations():
            overwrite(text, setting.start, setting.end)
        return bytes(text)

    def declarations(self) -> Sequence[Declared]:
        """The lines that configuring turns into a `#define` or a comment."""
        directives = blank_noise(self.text)[1]
        defined = {word for each in directives if each.word == b"define" for word in self._name_after(each.rest)}
        found = []
        for directive in directives:
            setting = _SETTING.match(self.text, directive.start)
            # An `#undef` of what the file itself defines is meant for the compiler.
            if setting and not (directive.word == b"undef" and setting[1] in defined):
                name = to_text(setting[1])
                found.append(Declared(setting.start(1), name, "macro", directive.start, directive.end))
        return found

    def _name_after(self, offset: int) -> list[bytes]:
        return re.findall(rb"\w+", self.text[offset : offset + 200])[:1]
