"""Macro definitions, and which of them must be expanded before a parser can read their uses."""

import os
import re
from bisect import bisect_left
from collections.abc import Container
from functools import cache, lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from xnav.languages.cpp.lexical import C_KEYWORDS, CPP_KEYWORDS, WORD, WORD_BYTES, blank_directive_noise, blank_noise
from xnav.languages.surroundings import Surroundings
from xnav.workspace.file_kinds import is_fragment

TOKEN = re.compile(
    rb"""\d[\w.']*|[LuU8]*"[^"]*"|[\w$\x80-\xff]+|'x'|\#\#|->|::|\.\.\.|\+\+|--|&&|\|\||<<=?|>>=?|[-+*/%&|^<>=!]=|\S"""
)

Defines = dict[bytes, list[tuple[int, int]]]
"""For each name, in file order: the span of what follows it in a `#define`, or `(offset, -1)` for an `#undef`."""


class Macro(NamedTuple):
    parameters: tuple[bytes, ...] | None
    variadic: bool
    body: tuple[bytes, ...]
    is_expression: bool
    """A use reads as a name or a call, unless a macro in `outer_names` makes it otherwise."""
    outer_names: tuple[bytes, ...]
    names_member: bool
    """An argument is the name of a member, a tag or a label, and not a value."""
    acts_on_argument: bool
    """An argument is assigned or called."""
    receivers: tuple[bytes, ...]
    """The functions and macros that it passes arguments on to."""


class _Definable(dict[bytes, bool]):
    """Whether a word can be a macro's name. Every token is looked up, so a known one must cost no Python call."""

    def __init__(self, outside: Container[bytes], own: Defines) -> None:
        self._outside, self._own = outside, own

    def __missing__(self, name: bytes) -> bool:
        found = self[name] = name in self._outside or name in self._own or name in _fallback_macros()
        return found


class MacroTable:
    """The macros in force at each place of one file."""

    def __init__(self, path: str, data: bytes, defines: Defines, surroundings: Surroundings) -> None:
        self.is_list = is_fragment(path) and b") {" not in data
        self.data, self.defines, self.surroundings = data, defines, surroundings
        self.overrides: dict[bytes, Macro | None] = {}
        """Set while an included fragment is read."""
        self._outside: dict[bytes, Macro | None] = {}
        self._verdicts: dict[tuple[int, bool], tuple[Macro, bool]] = {}
        self._surpluses: dict[Macro, int] = {}
        self._outside_names = surroundings.macro_names
        self._fallbacks = _fallback_macros()
        self._definable = _Definable(self._outside_names, defines)
        self.may_define = self._definable.__getitem__

    def override(self, name: bytes, macro: Macro | None) -> None:
        self.overrides[name] = macro
        self._definable[name] = True

    def find(self, name: bytes, at: int) -> Macro | None:
        if name in self.overrides:
            return self.overrides[name]
        if name in self.defines and name not in _RESERVED and self._events_before(name, at):
            return self.own(name, at)
        if name not in self._outside:
            self._outside[name] = self._find_outside(name)
        return self._outside[name]

    def own(self, name: bytes, at: int) -> Macro | None:
        """The macro as this file's own directives leave it. Definitions with no `#undef` between are variants."""
        count = self._events_before(name, at)
        latest = reversed(self.defines[name][max(0, count - _MOST_VARIANTS - 1) : count]) if count else ()
        live = takewhile(lambda event: event[1] >= 0, latest)
        return _most_telling(*[self.data[start:end] for start, end in live])

    def _events_before(self, name: bytes, at: int) -> int:
        """How many times the file has defined or undefined a name by an offset."""
        return bisect_left(self.defines.get(name, ()), (at + 1,))

    def is_structural(self, macro: Macro, at: int) -> bool:
        """Whether a use would be misread if it were left as it is written."""
        # A macro that only hands back its argument may stand where a name is declared.
        is_identity = len(macro.body) == 1 and macro.body[0] in (macro.parameters or ())
        return (
            is_identity
            or macro.acts_on_argument
            or self._judge(macro, at, arguments=False)
            or self._judge(macro, at, arguments=True)
        )

    def brace_surplus(self, name: bytes, at: int, depth: int = 0) -> int:
        """How many more braces a use of a macro opens than it closes."""
        macro = self.find(name, at)
        if macro is None or depth > _DEEPEST_JUDGEMENT:
            return 0
        if macro not in self._surpluses:
            self._surpluses[macro] = 0
            inner = sum(self.brace_surplus(each, at, depth + 1) for each in macro.body if self.may_define(each))
            self._surpluses[macro] = inner + macro.body.count(b"{") - macro.body.count(b"}")
        return self._surpluses[macro]

    def _judge(self, macro: Macro, at: int, *, arguments: bool, depth: int = 0) -> bool:
        if macro.names_member if arguments else not macro.is_expression:
            return True
        if (arguments and not macro.parameters) or depth > _DEEPEST_JUDGEMENT:
            return False
        key = (id(macro), arguments)
        if key not in self._verdicts:
            self._verdicts[key] = (macro, False)
            names = macro.receivers if arguments else macro.outer_names
            inner = (self.find(name, at) for name in names if self.may_define(name))
            verdict = any(each and self._judge(each, at, arguments=arguments, depth=depth + 1) for each in inner)
            self._verdicts[key] = (macro, verdict)
        return self._verdicts[key][1]

    def _find_outside(self, name: bytes) -> Macro | None:
        # The macros of a fragment that is only a list of their uses are its includer's to choose.
        if name not in _RESERVED and not self.is_list and name in self._outside_names:
            texts = self.surroundings.macro_texts(name)[:_MOST_VARIANTS]
            if texts:
                return _most_telling(*texts)
        fallback = self._fallbacks.get(name)
        if fallback and name in _QT_WORDS and not _USES_QT.search(self.data):
            return None
        return fallback


@lru_cache(maxsize=20_000)
def parse_macro(text: bytes) -> Macro:
    """Read what follows the name in a `#define`."""
    code = blank_directive_noise(text)
    parameters, variadic = None, False
    if code[:1] == b"(":
        head, _, code = code[1:].partition(b")")
        variadic = b"..." in head
        names = [part.replace(b"...", b"").strip() for part in head.split(b",")] if head.strip() else []
        parameters = tuple(name or b"__VA_ARGS__" for name in names)
    body = tuple(TOKEN.findall(code))
    outer = _outer_tokens(body)
    return Macro(
        parameters,
        variadic,
        body,
        outer is not None and _reads_as_expression(outer),
        tuple(token for token in outer or () if is_word(token) and token not in (parameters or ())),
        *(_argument_uses(body, parameters) if parameters else (False, False, ())),
    )


def is_word(token: bytes) -> bool:
    return bool(token) and token[0] in WORD_BYTES and not token[:1].isdigit() and token[-1:] != b'"'


_MOST_VARIANTS = 4
_DEEPEST_JUDGEMENT = 30
_KEYWORDS = frozenset(word.encode() for word in CPP_KEYWORDS)
# A tree may define these away for old compilers; the parser is better served by their standard meaning.
_RESERVED = frozenset(word.encode() for word in C_KEYWORDS) | _KEYWORDS | {b"offsetof", b"NULL", b"override", b"final"}
_VALUE_KEYWORDS = frozenset(
    b"""sizeof alignof _Alignof _Generic true false nullptr this new delete not and or static_cast const_cast
    reinterpret_cast dynamic_cast""".split()
)
_ASSIGNING = frozenset(b"= += -= *= /= %= &= |= ^= <<= >>= ++ --".split())
_QT_WORDS = (b"signals", b"slots", b"emit", b"foreach", b"forever")
_USES_QT = re.compile(rb"\bQ(?:_OBJECT|[A-Z][a-z]\w+)\b")


@lru_cache(maxsize=20_000)
def _most_telling(*texts: bytes) -> Macro | None:
    """Of one macro's `#if` variants, the one that shows the most of its arguments, else the first."""
    return max(
        map(parse_macro, texts),
        default=None,
        key=lambda macro: (
            not _is_assembly(macro.body),
            len(set(macro.parameters or ()).intersection(macro.body)),
            b"static" not in macro.body,
            bool(macro.body),
            b"##" not in macro.body,
        ),
    )


def _is_assembly(body: tuple[bytes, ...]) -> bool:
    """Headers that assembler files share define their macros for both languages."""
    if body[:1] == (b".",):
        return b"=" not in body
    return (
        len(body) > 3
        and all(map(is_word, body[:2]))
        and body[2] == b","
        and body[0] not in _KEYWORDS
        and b";" not in body
    )


def _outer_tokens(body: tuple[bytes, ...]) -> list[bytes] | None:
    """The tokens outside all brackets, each bracketed run shown by its opening; None if they do not balance."""
    outer, depth = [], 0
    for token in body:
        if token in b")]}":
            depth -= 1
            if depth < 0:
                return None
        elif not depth:
            outer.append(token)
        if token in b"([{":
            depth += 1
    return None if depth else outer


def _reads_as_expression(outer: list[bytes]) -> bool:
    if outer == [b"do", b"{", b"while", b"("]:
        return True
    if not outer or outer[0] in b".,=:[<" or outer[-1] in (b",", b":", b"::", b"*", b"&", b"=", b"<<", b">", b"."):
        return False
    if any(
        token in (b";", b"{", b",", b"##", b"=") or (token in _KEYWORDS and token not in _VALUE_KEYWORDS)
        for token in outer
    ):
        return False
    for index, (left, right) in enumerate(pairwise(outer)):
        is_call = left == b"(" and index and is_word(outer[index - 1])
        if is_word(right) and (is_call or (is_word(left) and left not in _VALUE_KEYWORDS)):
            return False
    return True


def _argument_uses(body: tuple[bytes, ...], parameters: tuple[bytes, ...]) -> tuple[bool, bool, tuple[bytes, ...]]:
    """A macro's `names_member`, `acts_on_argument` and `receivers`."""
    padded = (b"", b"", *body, b"", b"")
    names_member = is_acted_on = False
    calls: list[bytes] = []
    receivers: dict[bytes, None] = {}
    for index, token in enumerate(body):
        earlier, before, _, after, later = padded[index : index + 5]
        if token == b"(":
            calls.append(before)
        elif token == b")":
            del calls[-1:]
        elif token in parameters:
            receivers.update(dict.fromkeys(filter(is_word, calls[-3:])))
            names_member |= before in (b".", b"->", b"::", b"struct", b"union", b"enum", b"goto")
            if before == b"(" and after == b")" and not is_word(earlier):
                before, after = earlier, later if later != b"(" else b""
            is_acted_on |= before in (b"++", b"--") or (before != b"*" and after in _ASSIGNING) or after == b"("
    return names_member, is_acted_on, tuple(receivers)


@cache
def _fallback_macros() -> dict[bytes, Macro]:
    with open(os.path.join(os.path.dirname(__file__), "fallback_macros.h"), "rb") as file:
        data = file.read()
    names = (WORD.search(data, directive.rest, directive.end) for directive in blank_noise(data)[1])
    return {name[0]: parse_macro(data[name.end() : name.endpos]) for name in names if name}
