"""The occurrences at given offsets of a foreign file."""

import re
from collections.abc import Iterator, Sequence

from xnav.languages.cpp.ir.declarations import DEFINITION, FOREIGN, LOCAL, MADE, Decl
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.written import UNKNOWN, plain_name
from xnav.languages.cpp.lexical import NAME, to_bytes
from xnav.languages.cpp.source import Findings, Source, Whole
from xnav.languages.foreign.file import ForeignFile, Mention


class ForeignSource(Source):
    def __init__(self, stored: Facts, file: ForeignFile) -> None:
        super().__init__(stored, file.c_text, file.surroundings)
        self._file = file
        self._namespace = next(iter(stored.named(file.NAMESPACE)), None) if file.NAMESPACE else None

    def names(self) -> Iterator[re.Match[bytes]]:
        return (self._file.NAME_PATTERN or NAME).finditer(self._file.text)

    def read(self, offsets: Sequence[int], whole: Whole | None = None) -> Findings:
        found, in_c = [], []
        for offset in offsets:
            if decl := self._declared_at(offset):
                found.append(Occurrence(offset, decl.name, "definition", decl.parent, declares=decl))
            elif mention := self._file.mention_at(offset):
                found.append(self._mentioned(offset, mention))
            elif self._is_in_c(offset):
                in_c.append(offset)
        of_c = super().read(in_c, whole)
        return of_c._replace(spelled=sorted(found + of_c.spelled, key=lambda occurrence: occurrence.offset))

    def may_be_member(self, offset: int) -> bool:
        return self._file.mention_at(offset) is not None or super().may_be_member(offset)

    def _is_in_c(self, offset: int) -> bool:
        word = to_bytes(self._file.word_at(offset))
        return bool(word) and self.data.startswith(word, offset)

    def _declared_at(self, offset: int) -> Decl | None:
        found = (decl for decl in self.facts.at(offset) if decl.flags & FOREIGN or decl.kind == "method")
        return next((decl for decl in found if not decl.flags & MADE), None)

    def _mentioned(self, offset: int, mention: Mention) -> Occurrence:
        name, role = mention.name, mention.role
        if mention.label is not None:
            function = self.facts.around(mention.label)
            label = Decl(self.facts.path, name, "label", mention.label, LOCAL | DEFINITION, function)
            if offset == mention.label:
                return Occurrence(offset, name, role, None, declares=label)
            return Occurrence(offset, name, role, None, plain_name(label))
        match mention.lookup:
            case "name":
                return Occurrence(offset, name, role, self._namespace, plain_name(name))
            case "macro":
                return Occurrence(offset, name, role, None, ("macro", name))
            case "member":
                return Occurrence(offset, name, role, None, ("member", UNKNOWN, True, ((name, None),)))
            case "unparsed":
                return Occurrence(offset, name, role, None, setting="unparsed")
