"""Where a function may be called without its name: in the declarations that can hold a value of its class.

Such a declaration spells the class, or something that leads to it: an alias, a derived class, or a variable, field or
function whose type does. Finding those takes only the stored facts, and spares parsing all the rest.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import (
    CLASSES,
    DEFINITION,
    FUNCTIONS,
    TAGS,
    Decl,
    DeclKind,
    outermost_declaration,
)
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.written import is_deduced, words_in
from xnav.languages.cpp.lexical import chosen_words, to_bytes, word_offsets
from xnav.languages.cpp.resolve.resolver import Resolver
from xnav.patterns import lazy_pattern

MOST_TYPES = 150
"""If more types than this lead to the class, nearly every declaration would be read anyway."""
FEW_WORDS = 12
"""Looking for this many words one by one is quicker than going through all the words of a file."""

_FILES_KEPT = 200
_MAKE_ARGUMENTS = ("constructor", "destructor", "field")
_UNITS = (*FUNCTIONS, "variable", "field", "statement")
_SIGNS = {
    "==": rb"[=!]=|not_eq|\bfor\b", "!=": rb"!=|not_eq|\bfor\b", "<=>": rb"[<>]", "[]": rb"\[", "()": rb"\(",
    "!": rb"!|not", "&&": rb"&&|and", "||": rb"\|\||or", "*": rb"\*|\bfor\b", "++": rb"\+\+|\bfor\b",
}  # fmt: skip
_VALUES_IN_BRACES = rb"\{\s*+[^\s;{}.][^;{}]*+\}"
_INITIALISER = lazy_pattern(rb"[={]")


class Callee(NamedTuple):
    """A constructor, destructor or operator, or a field that braces may set. Most overloads are equal as these."""

    name: str
    kind: DeclKind
    paths: frozenset[str]
    classes: tuple[str, ...]
    is_part_of_lifetimes: bool
    """Whether it also runs for an object that has one of its class as a field."""

    @staticmethod
    def of(resolver: Resolver, decls: Sequence[Decl]) -> "Callee":
        first, paths = decls[0], frozenset(decl.path for decl in decls)
        is_part = first.kind == "field" or (first.kind in _MAKE_ARGUMENTS and resolver.accepts(decls, 0))
        return Callee(first.name, first.kind, paths, tuple(resolver.operand_classes(first)), is_part)


class ImplicitCallCandidates:
    def __init__(self, resolver: Resolver, checkpoint: Callable[[], None], callee: Callee) -> None:
        self._checkpoint = checkpoint
        self._resolver, self._context, self._callee = resolver, resolver.context, callee
        self.classes = callee.classes
        """The names of the classes and enums that it is for. None are known of an operator that takes any type."""
        self.units: Callable[[str], dict[int, Decl]] = self._context.recorder.cache(self._units, _FILES_KEPT)
        self._types = dict.fromkeys(self.classes)
        self._values: set[str] = set()
        self._is_field = callee.kind == "field"
        self._sign = re.compile(_VALUES_IN_BRACES) if self._is_field else _sign_of(callee.name)
        self._in_sight = self._files_in_sight()
        pending = list(self._types)
        while pending and len(self._types) <= MOST_TYPES:
            known = len(self._types)
            if word := pending.pop():
                self._follow(word)
            pending += list(self._types)[known:]
        self._reads_all = bool(pending) or not self._types
        self._words = {to_bytes(word) for word in (*self._types, *self._values) if word.isidentifier()}

    def paths(self) -> set[str]:
        if self._reads_all or len(self._words) > len(self._in_sight):
            return self._in_sight
        spelling = self._context.spelling
        return self._in_sight & {path for word in (*self._types, *self._values) for path in spelling(word)}

    def _units(self, path: str) -> dict[int, Decl]:
        """The declarations of a file that are worth reading, by their positions among `units_of`."""
        if path not in self._in_sight:
            return {}
        text = self._context.text(path)
        found = list(enumerate(units_of(self._context.facts(path), text, self._is_field)))
        if found and not self._reads_all:
            offsets = self._offsets(text)
            found = [
                (number, unit)
                for number, unit in found
                if bisect_left(offsets, unit.start) < bisect_left(offsets, unit.end)
                or (unit.parent and unit.parent.name in self._types)
            ]
        return {
            number: unit for number, unit in found if not self._sign or self._sign.search(text, unit.start, unit.end)
        }

    def names_class(self, unit: Decl) -> bool:
        """Whether a declaration spells one of the classes themselves, or is a member of one."""
        text = self._context.text(unit.path)
        if unit.parent and unit.parent.name in self.classes:
            return True
        return any(any(word_offsets(text, to_bytes(name), unit.start, unit.end)) for name in self.classes)

    def _files_in_sight(self) -> set[str]:
        """The files that include a declaration of the function, or that spell its class and may lack an include."""
        found = set(self._callee.paths)
        pending = list(found)
        while pending:
            more = set(self._context.includers(pending.pop())) - found
            found |= more
            pending += more
        return found.union(*map(self._context.included_spelling, self.classes))

    def _offsets(self, text: bytes) -> list[int]:
        if len(self._words) <= FEW_WORDS:
            return sorted(offset for word in self._words for offset in word_offsets(text, word))
        return [offset for _, offset in chosen_words(text, 0, len(text), self._words.__contains__)]

    def _follow(self, word: str) -> None:
        paths = sorted(self._context.spelling(word) & self._in_sight)
        self._context.extract(paths)
        spelled = to_bytes(word)
        for facts in filter(None, map(self._context.facts, paths)):
            self._checkpoint()
            for decl in facts.mentioning(word):
                self._take(decl, word)
            text = self._context.text(facts.path)
            for decl in facts.mentioning("auto"):
                if is_deduced(decl.detail.type) and any(word_offsets(text, spelled, decl.start, decl.end)):
                    self._take_value(decl)
            for name, start, end in facts.macro_spans():
                if any(word_offsets(text, spelled, start, end)):
                    self._types[name] = None

    def _take(self, decl: Decl, word: str) -> None:
        detail = decl.detail
        has_type = word in words_in(detail.type)
        converting = detail.parameters if self._callee.kind in _MAKE_ARGUMENTS else ()
        if decl.kind in ("typedef", "using") and has_type:
            self._types[decl.name] = None
        elif decl.kind in CLASSES:
            written = (*detail.bases, *(each.default for each in detail.template if each.default))
            if any(word in words_in(each) for each in written):
                self._types[decl.name] = None
        elif has_type or any(word in words_in(each.type) for each in converting):
            self._take_value(decl)

    def _take_value(self, decl: Decl) -> None:
        owner = decl.parent if decl.parent and decl.parent.kind in TAGS else None
        if decl.name.isidentifier() and decl.name != "begin":
            self._values.add(decl.name)
        elif decl.kind in FUNCTIONS:
            # An operator or a loop gives the value wherever its own operands are.
            self._types.update(dict.fromkeys(self._resolver.operand_classes(decl)))
        is_held = decl.kind == "field" and decl.detail.type[0] not in ("ptr", "ref")
        if owner and is_held and self._callee.is_part_of_lifetimes:
            if any(each.kind == self._callee.kind for each in owner.children):
                self._values.add(owner.name)
            else:
                self._types[owner.name] = None


def unit_at(units: Sequence[Decl], offset: int) -> Decl | None:
    """Of declarations in order, the one that holds an offset."""
    before = bisect_right(units, offset, key=lambda unit: unit.start)
    return units[before - 1] if before and offset < units[before - 1].end else None


def units_of(facts: Facts | None, text: bytes, also_in_c: bool = False) -> list[Decl]:
    """The declarations of a file that may hold implicit calls, in order."""
    if facts is None or (facts.is_c and not also_in_c):
        return []
    decls = (
        decl
        for decl in facts.of_kind(*_UNITS)
        if decl.end <= len(text)
        and (
            (decl.flags & DEFINITION and decl.kind != "field")
            or decl.kind == "statement"
            or _INITIALISER.search(text, decl.offset, decl.end)
        )
    )
    by_span = {(unit.start, unit.end): unit for unit in map(outermost_declaration, decls)}
    return [by_span[span] for span in sorted(by_span)]


def _sign_of(name: str) -> re.Pattern[bytes] | None:
    """What the text must hold to call an operator. None for any other function."""
    sign = name.removeprefix("operator")
    if sign == name or name.isidentifier():
        return None
    if sign.startswith(" "):
        word = sign.split()[0].removesuffix("[]")
        return re.compile(to_bytes(word)) if word in ("new", "delete") else None
    return re.compile(_SIGNS.get(sign) or re.escape(to_bytes(sign.removeprefix('""'))))
