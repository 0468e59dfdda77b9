"""The C in a grammar for yacc or Bison. All its actions are read as the body of `yyparse`, as they are compiled."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from xnav.languages.cpp.ir.declarations import GENERATED
from xnav.languages.cpp.lexical import blank_noise, closing, to_text
from xnav.languages.foreign.file import NAME, Declared, ForeignFile, Mention, StandIn, blanked, overwrite
from xnav.model import Kind
from xnav.patterns import lazy_pattern

_SECTION_MARK = lazy_pattern(rb"^%%", re.MULTILINE)

_PREFIX = lazy_pattern(rb'^%(?:name[-_]prefix[ \t=]*+"|define[ \t]++api\.prefix[ \t]++["{])(\w++)', re.MULTILINE)
_CODE_START = lazy_pattern(rb"%\{|\{")
_UNNAMED_UNION = lazy_pattern(rb"%union\s++\{")
_KEYWORD = lazy_pattern(rb"%[\w-]++")
_TOKEN_LIST = lazy_pattern(rb"%(token|left|right|nonassoc|precedence)\b([^%]*+)")
_TOKEN_NAME = lazy_pattern(rb"<[^<>]*+>|_\(|(?<![\w.-])(%b)(?![.-])" % NAME)
_VALUE = lazy_pattern(rb"\$<[^<>]*+>|@(?=[\w$])")


class GeneratorInput(ForeignFile):
    """What yacc and lex share: the rules stand between two `%%`, and become one function."""

    PREFIX: ClassVar[re.Pattern[bytes]]
    """Finds what the file puts in place of `yy`."""
    FUNCTION: ClassVar[bytes]
    """The function's name after that prefix."""

    @staticmethod
    def recognises(text: bytes) -> bool:
        return _SECTION_MARK.search(text) is not None

    @classmethod
    def implied_names(cls, text: bytes) -> list[bytes]:
        prefix = cls.PREFIX.search(text)
        return [(prefix[1] if prefix else b"yy") + cls.FUNCTION]

    @staticmethod
    def shows_uses(kind: Kind, name: str) -> bool:
        """The generated code may use a name such as `YYDEBUG`, or `calcerror` under the prefix `calc`."""
        return not (name.startswith(("yy", "YY")) or name.endswith(("lex", "error", "wrap")))

    def stand_ins(self) -> dict[int, StandIn]:
        return {self._rules[0]: StandIn(to_text(self.implied_names(self.text)[0]))}

    @cached_property
    def _rules(self) -> tuple[int, int]:
        """Where the first and the second `%%` stand. The second may be missing."""
        marks = _SECTION_MARK.finditer(self.text)
        start, end = (mark.start() if (mark := next(marks, None)) else len(self.text) for _ in range(2))
        return start, end


class Yacc(GeneratorInput):
    PREFIX, FUNCTION = _PREFIX, b"parse"

    @cached_property
    def c_text(self) -> bytes:
        return self._parts[0]

    def stand_ins(self) -> dict[int, StandIn]:
        unions = {union.start() + len("union "): StandIn("YYSTYPE") for union in _UNNAMED_UNION.finditer(self.text)}
        return unions | super().stand_ins()

    def declarations(self) -> Sequence[Declared]:
        return list(self._tokens.values())

    def mention_at(self, offset: int) -> Mention | None:
        name = self.word_at(offset)
        is_in_grammar = not self._parts[1][offset : offset + 1].isspace()
        if is_in_grammar and self.text.startswith(f"<{name}>".encode(errors="replace"), max(offset - 1, 0)):
            return Mention(name, lookup="member")  # of the `%union`
        return Mention(name) if is_in_grammar and name in self._tokens else None

    @cached_property
    def _tokens(self) -> dict[str, Declared]:
        """A token is defined by its `%token`, or else by the line that gives its precedence."""
        grammar = self._parts[1]
        lists = sorted(_TOKEN_LIST.finditer(grammar, 0, self._rules[0]), key=lambda each: each[1] != b"token")
        found: dict[str, Declared] = {}
        for word in (word for each in lists for word in _TOKEN_NAME.finditer(grammar, *each.span(2)) if word[1]):
            name = to_text(word[1])
            found.setdefault(name, Declared(word.start(), name, "enumerator", *word.span(), GENERATED))
        return found

    @cached_property
    def _parts(self) -> tuple[bytes, bytes]:
        """The C, and the grammar without it."""
        rules_start, rules_end = self._rules
        code = blank_noise(self.text[:rules_end])[0]
        grammar = bytearray(code)
        c_text = blanked(code) + self.text[rules_end:]
        first_action = rules_end
        end = 0
        while opening := _CODE_START.search(code, end):
            start, head_start = opening.start(), end
            end = _end_of_code(code, opening)
            overwrite(grammar, start, end)
            if start > rules_start or opening[0] == b"%{":
                c_text[start:end] = _VALUE.sub(lambda value: b"$" * len(value[0]), self.text[start:end])
                if opening[0] == b"%{":
                    c_text[start : start + 2] = c_text[end - 2 : end] = b"  "
                first_action = min(first_action, start) if start > rules_start else first_action
            else:
                self._keep_declared_code(c_text, list(_KEYWORD.finditer(code, head_start, start))[-1:], start, end)
        enclose_rules(c_text, rules_start, first_action, rules_end)
        return bytes(c_text), bytes(grammar)

    def _keep_declared_code(self, c_text: bytearray, keywords: list[re.Match[bytes]], start: int, end: int) -> None:
        """Turn `%keyword { code }`, which stands before the rules, into declarations."""
        for keyword in keywords:
            head, body = keyword.start(), self.text[start:end]
            if keyword[0] == b"%union":
                c_text[head : end + 1] = b" " + self.text[head + 1 : end] + b";"
                if _UNNAMED_UNION.match(self.text, head):
                    c_text[head : head + 7] = b"union _"
            elif keyword[0] == b"%code":
                c_text[start + 1 : end - 1] = body[1:-1]
            elif keyword[0] in (b"%parse-param", b"%param"):
                c_text[head : head + 6] = b"static"
                c_text[start + 1 : end] = body[1:-1] + b";"
            elif keyword[0] in (b"%destructor", b"%printer", b"%initial-action"):
                c_text[head : head + 7] = b"int _()"
                c_text[start:end] = _VALUE.sub(lambda value: b"$" * len(value[0]), body)


def enclose_rules(c_text: bytearray, start: int, first_code: int, end: int) -> None:
    """Make a function of the code between the two `%%`. Its name stands on the first of them."""
    if first_code - start < len(b"_(){"):
        overwrite(c_text, start, start + 2)
        overwrite(c_text, end, end + 2)
        return
    if start >= 2 and c_text[start - 2 : start].isspace():
        c_text[start - 2 : start] = b"T "
    c_text[start : start + 4] = b"_(){"
    c_text[end : end + 2] = b"} "


def _end_of_code(code: bytearray, opening: re.Match[bytes]) -> int:
    end = code.find(b"%}", opening.end()) + 2 if opening[0] == b"%{" else closing(code, opening.start())
    return end if end > opening.start() + 1 else len(code)
