"""TableGen's records and classes. Its back ends turn the records into names of C++."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from xnav.languages.cpp.ir.declarations import GENERATED
from xnav.languages.cpp.lexical import to_text
from xnav.languages.foreign.file import BLOCK_COMMENT, NAME, STRING, Declared, ForeignFile, Mention, blanked
from xnav.model import Kind
from xnav.patterns import lazy_pattern

_INCLUDE = lazy_pattern(rb'include[ \t]++"([^"\n]++)"')
_NOISE = lazy_pattern(rb"//.*|%b|%b|\[\{(?s:.*?)(?:\}\]|\Z)" % (BLOCK_COMMENT, STRING))
_HEAD = lazy_pattern(rb"(?<![\w$!])(defm?|class|multiclass)\s++(%b)(?!\s*+#)" % NAME)
_BODY_OR_END = lazy_pattern(rb"[;{]")
_BIT_RANGE = lazy_pattern(rb"\{[\d\s,.-]*+\}")
_FIELD = lazy_pattern(rb"(?:\w\s|>)\s*+(%b)\s*+[,;=>]" % NAME)
_NOT_A_RECORD = lazy_pattern(rb"(?:[$!.]|\b(?:let|defm?|defvar|foreach)\s++)\Z")
_CALL = lazy_pattern(NAME + rb"\s*+\(")
_KEYWORDS = frozenset(
    """assert bit bits class code dag def defm defset deftype defvar dump else false field foreach if in include int
    let list multiclass string then true NAME""".split()  # noqa: SIM905
)


class TableGen(ForeignFile):
    NAMESPACE = "TableGen"
    HAS_DIRECTIVES = False

    @classmethod
    def includes(cls, text: bytes) -> Iterable[re.Match[bytes]]:
        for match in _INCLUDE.finditer(text):
            if not text[text.rfind(b"\n", 0, match.start()) + 1 : match.start()].strip():
                yield match

    @staticmethod
    def shows_uses(kind: Kind, name: str) -> bool:
        """A back end reads every record, whether or not anything names it."""
        return False

    @staticmethod
    def lexer_name(path: str) -> str:
        return "tablegen"

    def declarations(self) -> Sequence[Declared]:
        return list(self._records())

    def mention_at(self, offset: int) -> Mention | None:
        code, embedded = self._parts
        name = self.word_at(offset)
        if _CALL.match(embedded, offset):
            return Mention(name, "call", "unparsed")
        if code[offset : offset + 1].isspace() or name in _KEYWORDS or name in self._fields:
            return None
        return None if _NOT_A_RECORD.search(code, max(0, offset - 20), offset) else Mention(name)

    def _records(self) -> Iterator[Declared]:
        code, end = self._parts[0], 0
        closers = _closing_braces(code)
        # A `def` inside a multiclass gives only the end of a name, so bodies are passed over.
        while head := _HEAD.search(code, end):
            end = _end_of_statement(code, head.end(), closers)
            is_record = head[1].startswith(b"def")
            kind: Kind = "variable" if is_record else "class"
            yield Declared(head.start(2), to_text(head[2]), kind, head.start(), end, GENERATED if is_record else 0)

    @cached_property
    def _parts(self) -> tuple[bytes, bytes]:
        """The TableGen, and the C++ in its `[{ ... }]` blocks. Each has the other blanked."""
        code, embedded = bytearray(self.text), blanked(self.text)
        for noise in _NOISE.finditer(self.text):
            start, end = noise.span()
            code[start:end] = b" " * (end - start)
            if noise[0].startswith(b"[{"):
                embedded[start:end] = _NOISE.sub(lambda inner: b" " * len(inner[0]), b"  " + noise[0][2:])
        return bytes(code), bytes(embedded)

    @cached_property
    def _fields(self) -> set[str]:
        """The names of fields and template arguments, which hide records."""
        declared = _FIELD.findall(_HEAD.sub(b";", self._parts[0]))
        return set(map(to_text, declared))


def _closing_braces(code: bytes) -> dict[int, int]:
    """For each `{` that is closed, the offset after its `}`."""
    closers, still_open = {}, []
    for brace in re.finditer(rb"[{}]", code):
        if brace[0] == b"{":
            still_open.append(brace.start())
        elif still_open:
            closers[still_open.pop()] = brace.end()
    return closers


def _end_of_statement(code: bytes, start: int, closers: dict[int, int]) -> int:
    while stop := _BODY_OR_END.search(code, start):
        end = closers.get(stop.start(), stop.end())
        is_in_arguments = code[end : end + 80].lstrip().startswith((b",", b">", b")", b"]"))
        if stop[0] == b";" or not (
            is_in_arguments or (_BIT_RANGE.fullmatch(code, stop.start(), end) and end > stop.end() + 1)
        ):
            return end
        start = end
    return len(code)
