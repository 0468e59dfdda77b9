"""The C in a scanner for lex or Flex. All its actions are read as the body of `yylex`, as they are compiled."""

import re
from collections.abc import Iterator
from functools import cached_property

from xnav.languages.foreign.file import BLOCK_COMMENT, STRING, blanked
from xnav.languages.foreign.yacc import GeneratorInput, enclose_rules
from xnav.patterns import lazy_pattern

Span = tuple[int, int]

_PREFIX = lazy_pattern(rb'^%option\b.*?\bprefix[ \t]*+=[ \t]*+"(\w++)', re.MULTILINE)
_CODE_BLOCK = lazy_pattern(rb"[ \t]*+%\{(?P<code>(?s:.*?))(?:%\}|\Z)|%top[ \t]*+\{(?P<top>(?s:.*?))(?:\n\}|\Z)")
_COMMENT = lazy_pattern(rb"[ \t]*+" + BLOCK_COMMENT)
_SCOPE_START = lazy_pattern(rb"[ \t]*+<[\w*, ]++>[ \t]*+\{[ \t]*+(?=\n|/\*)")
_SCOPE_END = lazy_pattern(rb"[ \t]*+\}")
_PATTERN = lazy_pattern(
    rb"[ \t]*+(?>\\.|%b|\[\^?\]?(?>\[:\^?\w++:\]|\\.|[^\]\n]){0,300}+\]|\S)++(?:[ \t]++\|)?" % STRING
)
_ACTION_TOKEN = lazy_pattern(rb"%b|//.*|%b|'(?>[^'\\\n]|\\.){1,4}'|\\\n|[{}\n]" % (BLOCK_COMMENT, STRING))


class Lex(GeneratorInput):
    PREFIX, FUNCTION = _PREFIX, b"lex"

    @cached_property
    def c_text(self) -> bytes:
        rules_start, rules_end = self._rules
        c_text = blanked(self.text[:rules_end]) + self.text[rules_end:]
        actions = list(self._code_between(self._next_line(rules_start), rules_end, has_rules=True))
        for start, end in [*self._code_between(0, rules_start, has_rules=False), *actions]:
            c_text[start:end] = self.text[start:end].replace(b"%{", b" {").replace(b"%}", b" }")
        first_code = next(
            (end - len(code) for start, end in actions if (code := c_text[start:end].lstrip())), rules_end
        )
        enclose_rules(c_text, rules_start, first_code, rules_end)
        return bytes(c_text)

    def _code_between(self, at: int, end: int, *, has_rules: bool) -> Iterator[Span]:
        """Indented lines are code, except inside `<STATE>{ ... }`, where rules may be indented."""
        text, open_scopes = self.text, 0
        while at < end:
            if block := _CODE_BLOCK.match(text, at, end):
                yield block.span("code" if block["top"] is None else "top")
                at = block.end()
            elif comment := _COMMENT.match(text, at, end):
                at = comment.end()
            elif has_rules and _SCOPE_START.match(text, at):
                open_scopes += 1
            elif open_scopes and _SCOPE_END.match(text, at):
                open_scopes -= 1
            elif text[at] in b" \t" and not open_scopes:
                start, at = at, self._end_of_action(at, end) if has_rules else self._next_line(at) - 1
                yield start, at
            elif has_rules and (pattern := _PATTERN.match(text, at, end)):
                at = self._end_of_action(pattern.end(), end)
                yield pattern.end(), at
            at = self._next_line(at)

    def _end_of_action(self, start: int, end: int) -> int:
        """An action ends with the first line after which no brace is open."""
        depth = 0
        for token in _ACTION_TOKEN.finditer(self.text, start, end):
            depth += (token[0] == b"{") - (token[0] == b"}")
            if token[0] == b"\n" and depth <= 0:
                return token.start()
        return end

    def _next_line(self, at: int) -> int:
        return self.text.find(b"\n", at) + 1 or len(self.text) + 1
