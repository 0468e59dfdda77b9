"""An enumerator's value, worked out as the preprocessor works out a condition. It is certain, or it is not given."""

import re
from functools import partial

from xnav.languages.cpp.ir.declarations import MADE, Decl
from xnav.languages.cpp.ir.written import unmodified
from xnav.languages.cpp.lexical import blank_directive_noise, blank_noise, to_bytes, to_text
from xnav.languages.directives.conditions import integer_value
from xnav.languages.directives.macro_values import KnownMacros
from xnav.patterns import lazy_pattern
from xnav.queries.symbols.finder import SymbolFinder

_DEEPEST_REFERENCE = 40
_QUALIFIED_NAME = lazy_pattern(rb"(?<![\w'])(?:::)?(?:\w+::)*([A-Za-z_]\w*)")
_HARMLESS_CAST = lazy_pattern(r"\(\s*(?:int|long|long long)\s*\)|static_cast\s*<\s*(?:int|long|long long)\s*>")


def enumerator_value(symbols: SymbolFinder, enumerator: Decl) -> int | None:
    return _Values(symbols).of(enumerator)


class _Values:
    def __init__(self, symbols: SymbolFinder) -> None:
        self._symbols = symbols
        self._known: dict[Decl, int | None] = {}
        self._depth = 0

    def of(self, decl: Decl) -> int | None:
        if decl not in self._known and self._depth < _DEEPEST_REFERENCE:
            self._known[decl] = None
            self._depth += 1
            self._known[decl] = self._counted(decl) if decl.kind == "enumerator" else self._initial(decl)
            self._depth -= 1
        return self._known.get(decl)

    def _text_of(self, user: Decl, name: str) -> str | None:
        """What a name stands for that is met while macros are expanded."""
        resolver = self._symbols.resolver
        text, is_certain = resolver.macro_text_at(user.path, user.offset, name)
        if text is not None:
            return _HARMLESS_CAST.sub("", text) if is_certain else None
        decls = resolver.visible(user.path, name)
        number = self.of(decls[0]) if len(decls) == 1 else None
        return None if number is None else f" ({number})"

    def _counted(self, enumerator: Decl) -> int | None:
        """Counting goes on from the last enumerator with a value of its own."""
        siblings = (
            [each for each in enumerator.parent.children if each.kind == "enumerator"] if enumerator.parent else []
        )
        if enumerator not in siblings:
            return None
        text, position = self._symbols.context.text(enumerator.path), siblings.index(enumerator)
        for steps, each in enumerate(reversed(siblings[: position + 1])):
            if each.flags & MADE or each.written_at != (each.path, each.offset):
                return None
            if "=" in self._after_name(each):
                start = self._initial(each)
                return None if start is None else start + steps
            is_first = steps == position
            before = text.rfind(b"{", 0, each.offset) + 1 if is_first else siblings[position - steps - 1].end
            if not _is_plain_gap(text[before : each.offset]):
                return None
        return position

    def _initial(self, decl: Decl) -> int | None:
        """The value after the `=` of an enumerator or a constant."""
        text = self._symbols.context.text(decl.path)
        if decl.kind != "enumerator" and not (decl.kind == "variable" and _is_constant(decl, text)):
            return None
        equals = text.find(b"=", decl.offset, decl.end)
        if equals < 0:
            return None

        def resolved(name: re.Match[bytes]) -> bytes:
            found = self._symbols.at(decl.path, equals + 1 + name.start(1))
            named = self._symbols.declarations(found[0]) if len(found) == 1 and not found[0].doubt else []
            number = self.of(named[0]) if named and named[0].kind != "macro" else None
            return name[0] if number is None else b"(%d)" % number

        written = _QUALIFIED_NAME.sub(resolved, text[equals + 1 : decl.end].removesuffix(b";"))
        return integer_value(_HARMLESS_CAST.sub("", to_text(written)), KnownMacros(partial(self._text_of, decl)))

    def _after_name(self, decl: Decl) -> str:
        rest = self._symbols.context.text(decl.path)[decl.offset + len(to_bytes(decl.name)) : decl.end]
        return to_text(rest if b"'" in rest else blank_directive_noise(rest))


def _is_constant(variable: Decl, text: bytes) -> bool:
    is_declared_so = re.search(rb"\bconst(?:expr)?\b", text[variable.start : variable.offset]) is not None
    return is_declared_so and unmodified(variable.detail.type)[0] in ("builtin", "name", "auto")


def _is_plain_gap(between: bytes) -> bool:
    """Whether the text between two enumerators can hide no other, as an `#if`, an `#include` or a macro could."""
    code, directives = blank_noise(between)
    return not code.strip(b", \t\r\n") and all(each.word in (b"define", b"undef") for each in directives)
