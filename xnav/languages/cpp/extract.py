"""A file's declarations, read without its function bodies."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import (
    CLASSES,
    DEFINITION,
    FUNCTIONS,
    MADE,
    OPEN,
    TAKES_ARGUMENTS,
    WEAK,
    Decl,
    is_member,
)
from xnav.languages.cpp.ir.facts import Macros, Patch, Repairs, pack
from xnav.languages.cpp.ir.macro_history import Undefinition, restore
from xnav.languages.cpp.ir.terms import BASE, MEMBER, OPENS, USING, base_terms, default_base_terms, term
from xnav.languages.cpp.ir.written import UNKNOWN
from xnav.languages.cpp.lexical import WORD, Directive, blank_directive_noise, blank_noise, to_bytes, to_text
from xnav.languages.cpp.parse.dialect import smooth, smooth_further
from xnav.languages.cpp.parse.parser import parse
from xnav.languages.cpp.parse.reading import Reading
from xnav.languages.cpp.parse.recovery import read_declarations
from xnav.languages.cpp.preprocess.conditionals import Arm, conditions, drop_clashing_arms, groups, lopsided_arms
from xnav.languages.cpp.preprocess.fragments import Fragments
from xnav.languages.cpp.preprocess.macros import MacroTable
from xnav.languages.cpp.preprocess.repairs import balance_brackets, close_runaway_text, patched
from xnav.languages.cpp.preprocess.rewriting import rewrite
from xnav.languages.cpp.preprocess.rewritten import Rewritten
from xnav.languages.cpp.sniffing import is_surely_cpp, looks_like_cpp
from xnav.languages.surroundings import Extraction, Surroundings
from xnav.patterns import lazy_pattern
from xnav.workspace.file_kinds import is_c_source, is_fragment, is_source

MOST_CONFIGURATIONS = 3
"""How many times a file is read, when its `#if` arms cannot all be parsed at once."""


class FileDeclarations(NamedTuple):
    """All that is stored of a file: the arguments of `facts.pack`."""

    is_c: bool
    decls: list[Decl]
    macros: Macros
    conditions: list[tuple[int, int, str]]
    fragments: list[tuple[int, str]]
    local_classes: list[tuple[int, list[str]]]
    listed: dict[int, int]
    repairs: Repairs


def extract(path: str, data: bytes, surroundings: Surroundings) -> Extraction:
    return extraction_of(read_file(path, data, surroundings))


def read_file(path: str, data: bytes, surroundings: Surroundings) -> FileDeclarations:
    text_patches = close_runaway_text(data)
    data = bytes(patched(data, text_patches)) if text_patches else data
    code, directives = blank_noise(data)
    macros = _macros(data, directives)
    table = MacroTable(path, data, macros, surroundings)
    fragments = Fragments(directives, table)
    arms = groups(directives, len(data))
    configurations = _Configurations(code, arms, table)
    reading = _read_configurations(path, configurations, fragments)
    _mark_weak_by_pragma(data, directives, reading.decls)
    return FileDeclarations(
        reading.is_c,
        reading.decls,
        macros,
        conditions(data, directives, arms),
        fragments.placed,
        [] if reading.is_c else _local_classes(code, reading.decls),
        _listed(reading.decls, table),
        Repairs(text_patches, configurations.patches),
    )


def extraction_of(file: FileDeclarations) -> Extraction:
    terms = {term for decl in file.decls for term in _terms(decl)}.union(file.macros.names, file.macros.undefs)
    terms.update(BASE + word for _, words in file.local_classes for word in words)
    terms.update(OPENS + term(name) for name in _only_opened(file.decls, file.macros.names))
    return Extraction(pack(*file), sorted(terms), len(file.decls) + len(file.macros.names))


class _Configurations:
    """A file's repaired code under different choices among the `#if` arms that clash."""

    def __init__(self, code: bytearray, arms: list[list[Arm]], table: MacroTable) -> None:
        self._code, self.arms, self.table = code, arms, table
        self.patches: list[Patch] = []

    def first(self) -> tuple[bytearray, list[tuple[int, int]]]:
        code, dropped = self.choose(())
        # An arm may clash only because it is half-typed, and is not repaired until it is chosen.
        if dropped and (suspects := lopsided_arms(patched(self._code, self.patches), self.arms)):
            self.choose(suspects)
            return self.choose(())
        return code, dropped

    def choose(self, prefer: Sequence[int]) -> tuple[bytearray, list[tuple[int, int]]]:
        """The code with the arms that start at `prefer`, and the spans of the arms that were left out."""
        code = patched(self._code, self.patches)
        dropped = drop_clashing_arms(code, self.table.data, self.arms, prefer)
        if patches := balance_brackets(code, self.table.data, self.table):
            self.patches += patches
            code = patched(self._code, self.patches)
            dropped = drop_clashing_arms(code, self.table.data, self.arms, prefer)
        return code, dropped


def _read_configurations(path: str, configurations: _Configurations, fragments: Fragments) -> Reading:
    table = configurations.table
    first, dropped = configurations.first()
    reading = _read_in_its_language(path, rewrite(first, 0, table, (), fragments))
    group_starts = {arm.start: group[0].start for group in configurations.arms for arm in group} if dropped else {}
    for _ in range(MOST_CONFIGURATIONS - 1):
        unread = sorted(start for start, _ in dropped if not _is_in_body(group_starts[start], reading.decls, first))
        if not unread:
            break
        other, left_out = configurations.choose(unread)
        dropped = [arm for arm in left_out if arm in dropped]
        reading.begin(rewrite(other, 0, table), ())
        read_declarations(reading, None)
    return reading


def _read_in_its_language(path: str, rewritten: Rewritten) -> Reading:
    """A header is C if nothing in it is only C++, and it parses as C at least as well."""
    if _TABLE_ROW.match(rewritten.text) and b";" not in rewritten.text:
        # The rows of a table that another file includes declare nothing, and are very slow to parse as if they did.
        return Reading(path, not looks_like_cpp(rewritten.text))
    if is_source(path):
        return _read(path, rewritten, is_c_source(path))
    if is_surely_cpp(path, rewritten.text):
        return _read(path, rewritten, False)
    as_c = _read(path, rewritten, True)
    if is_fragment(path) or not any(map(_parses_as_cpp, as_c.rejected)):
        return as_c
    return min(as_c, _read(path, rewritten, False), key=lambda reading: len(reading.unparsed))


def _parses_as_cpp(declaration: bytes) -> bool:
    return not parse(smooth_further(smooth(bytearray(declaration), False), False), False).has_error


def _read(path: str, rewritten: Rewritten, is_c: bool) -> Reading:
    reading = Reading(path, is_c)
    reading.begin(rewritten, ())
    read_declarations(reading, None)
    return reading


def _mark_weak_by_pragma(data: bytes, directives: Sequence[Directive], decls: Sequence[Decl]) -> None:
    pragmas = (_WEAK.match(data, each.rest, each.end) for each in directives if each.word == b"pragma")
    if names := {to_text(pragma[1]) for pragma in pragmas if pragma}:
        for decl in decls:
            decl.flags |= WEAK * (decl.name in names and not is_member(decl))


def _local_classes(code: bytearray, decls: Sequence[Decl]) -> list[tuple[int, list[str]]]:
    heads = [head for pattern in _DERIVING for head in pattern.finditer(code)]
    stored = {decl.offset for decl in decls} if heads else ()
    return [
        (head.start(1), [to_text(word) for word in WORD.findall(head[2])])
        for head in heads
        if head.start(1) not in stored
    ]


def _listed(decls: Sequence[Decl], table: MacroTable) -> dict[int, int]:
    """Where `#define LIST(X) X(first) X(second)` spells the names that a use of it declares."""
    entries: dict[int, dict[bytes, int]] = {}
    found = {}
    for decl in decls:
        if decl.flags & MADE and decl.name:
            if decl.offset not in entries:
                entries[decl.offset] = _entries(table, decl.offset)
            if (offset := entries[decl.offset].get(to_bytes(decl.name))) is not None:
                found[decl.index] = offset
    return found


def _entries(table: MacroTable, use: int) -> dict[bytes, int]:
    name = WORD.match(table.data, use)
    span = table.own_text(name[0], use) if name else None
    if span is None:
        return {}
    start, end = span
    code = blank_directive_noise(table.data[start:end])
    calls = list(_CALL.finditer(code))
    callee, times = Counter(call[1] for call in calls).most_common(1)[0] if calls else (b"", 0)
    words = (
        word
        for call in reversed(calls)
        if times > 1 and call[1] == callee
        for word in WORD.finditer(code, *call.span(2))
    )
    return {word[0]: start + word.start() for word in words}


def _is_in_body(offset: int, decls: Sequence[Decl], code: bytearray) -> bool:
    return any(
        decl.offset < offset < decl.end and decl.kind in _WITH_BODY and code.find(b"{", decl.offset, offset) >= 0
        for decl in decls
    )


_TABLE_ROW = lazy_pattern(rb"\s*+(?:[-\d\"'{]|[\w:]++\s*+,)")
_PUSH_OR_POP = lazy_pattern(rb'\s++(push|pop)_macro\s*+\(\s*+"(\w++)')
_WEAK = lazy_pattern(rb"\s++weak\s++(\w++)")
_CALL = lazy_pattern(rb"(?<!\w)(\w++)\s*+\(([^()]*+)")
_DERIVING = [re.compile(word + rb"\s++(\w++)\s*+(?:final\s*+)?:([^;{}:][^;{}]*+)\{") for word in (b"class", b"struct")]
_WITH_BODY = FUNCTIONS | {"variable"}


def _macros(data: bytes, directives: Sequence[Directive]) -> Macros:
    macros = Macros([], [], [], [], {})
    pushes: dict[str, list[int]] = {}
    for _, end, word, rest in directives:
        if word == b"pragma" and (pragma := _PUSH_OR_POP.match(data, rest, end)):
            pushed = pushes.setdefault(to_text(pragma[2]), [])
            if pragma[1] == b"push":
                pushed.append(rest)
            elif pushed:
                restore(macros.undefs.setdefault(to_text(pragma[2]), []), pushed.pop(), rest)
        elif word == b"undef" and (name := WORD.search(data, rest, end)):
            macros.undefs.setdefault(to_text(name[0]), []).append(Undefinition(name.start()))
        elif word == b"define" and (name := WORD.search(data, rest, end)):
            macros.names.append(to_text(name[0]))
            macros.offsets.append(name.start())
            macros.ends.append(end)
            macros.flags.append(DEFINITION | TAKES_ARGUMENTS * data.startswith(b"(", name.end()))
    return macros


def _only_opened(decls: Sequence[Decl], macro_names: list[str]) -> set[str]:
    """In lower case, as terms are compared."""
    opened = {decl for decl in decls if decl.kind == "namespace" and not decl.parent and decl.detail.type == UNKNOWN}
    names = {decl.name.lower() for decl in opened if decl.name}
    others = chain((decl.name for decl in decls if decl not in opened), macro_names)
    return names and names.difference(map(str.lower, others))


def _terms(decl: Decl) -> Iterator[str]:
    if decl.kind == "directive" or (decl.kind == "namespace" and decl.flags & OPEN):
        yield USING
    if decl.name:
        yield (MEMBER if is_member(decl) else "") + term(decl.name)
    if decl.kind in CLASSES:
        yield from (BASE + name for name in default_base_terms(decl))
        for base in decl.detail.bases:
            yield from (BASE + name for name in base_terms(base))
    elif decl.kind in ("typedef", "using"):
        yield from (BASE + name for name in base_terms(decl.detail.type))
