"""A `Language` made from the reader of a foreign file. The C in the file goes to the reader of C."""

import re
from typing import TYPE_CHECKING

from xnav.languages.cpp.language import Cpp
from xnav.languages.cpp.lexical import to_text
from xnav.languages.cpp.scan import scan
from xnav.languages.foreign.file import DIRECTIVE, ForeignFile
from xnav.languages.interface import Highlighter, Language, Scan
from xnav.languages.surroundings import Extraction, Surroundings
from xnav.languages.words import file_words, is_mark
from xnav.model import Kind

if TYPE_CHECKING:
    from xnav.languages.cpp.ir.facts import Facts
    from xnav.languages.cpp.source import Source


class ForeignLanguage(Language):
    def __init__(self, reader: type[ForeignFile]) -> None:
        self._reader = reader
        self.name_pattern = reader.NAME_PATTERN or self.name_pattern

    def recognises(self, text: bytes) -> bool:
        return self._reader.recognises(text)

    def scan(self, text: bytes) -> Scan:
        found = scan(text) if self._reader.HAS_DIRECTIVES else Scan(b"", [], {})
        includes = list(found.includes)
        line, counted = 1, 0
        for include in self._reader.includes(text):
            spelled, offset = to_text(include[1]), include.start(1)
            line, counted = line + text.count(b"\n", counted, offset), offset
            includes.append((spelled, line, offset - text.rfind(b"\n", 0, offset)))
        words = file_words(b" ".join([text, *self._reader.implied_names(text)]))
        macros = {name: texts for name, texts in found.macros.items() if not is_mark(name)}
        return Scan(words, sorted(includes, key=lambda include: include[1]), macros)

    def declarations(self, path: str, text: bytes, surroundings: Surroundings) -> Extraction:
        from xnav.languages.foreign.extract import extract

        return extract(path, self._reader(text, surroundings))

    def occurrences(self, facts: "Facts", text: bytes, surroundings: Surroundings) -> "Source":
        from xnav.languages.foreign.source import ForeignSource

        return ForeignSource(facts, self._reader(text, surroundings))

    def highlighter(self, path: str, text: str) -> Highlighter:
        from xnav.languages.lexers import lexer_highlighter

        as_c = Cpp().highlighter(path, text)
        lexer_name = self._reader.lexer_name(path)
        by_lexer = lexer_highlighter(path, text, lexer_name) if lexer_name else None
        if by_lexer is None or not self._reader.HAS_DIRECTIVES:
            return by_lexer or as_c
        # Pygments takes a directive for one comment, and the cursor could not stop on its names.
        directive = re.compile(DIRECTIVE.decode() + r"|[ \t]*+#[ \t]*+import\b")
        return lambda number, line: (as_c if directive.match(line) else by_lexer)(number, line)

    def spellings(self, name: str) -> tuple[str, ...]:
        return self._reader.spellings(name)

    def offsets_of(self, name: str, text: bytes, start: int, end: int) -> list[int]:
        """Assemblers write `$` directly before a name, where C would take it for a letter."""
        return super().offsets_of(name, text.replace(b"$", b" ") if self._reader.NAME_PATTERN else text, start, end)

    def shows_uses(self, kind: Kind, name: str) -> bool:
        return self._reader.shows_uses(kind, name)
