"""Every occurrence of one symbol: found by its spelling, then kept or dropped by its meaning."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property

from xnav.languages.cpp.ir.declarations import CLASSES, DEFINITION, FUNCTIONS, LOCAL, MADE, SPECIALISED, TAGS, Decl
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.terms import MEMBER, term
from xnav.languages.cpp.ir.written import WrittenType, last_word
from xnav.languages.cpp.lexical import WORD, to_bytes, to_text, word_offsets
from xnav.languages.cpp.resolve.context import word_of
from xnav.languages.cpp.resolve.resolver import Resolver
from xnav.languages.cpp.resolve.results import Meaning
from xnav.languages.registry import language_of
from xnav.model import Role, Row, Symbol
from xnav.queries.references.made_names import MadeNames, implicit_row
from xnav.queries.symbols.places import Places
from xnav.workspace.file_kinds import is_c_source, is_source

RECENT_FILES = 16
BYTES_PER_STEP = 60_000
"""How much of a file is read between two chances to cancel."""

Meanings = dict[int, tuple[Occurrence, Meaning] | None]

_AFTER_TYPE = re.compile(rb"[ \t]*+(?:[*&]++[ \t]*+[\w>)]|::|<\w|\{|\w++[ \t]*+[;=({,)])|>")


class Recent:
    """What the names in the last files searched mean. All the symbols of one name are searched for in step."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._context = resolver, resolver.context
        self._files: dict[str, Meanings] = {}
        self.made_names = MadeNames(self._context)

    def of(self, path: str) -> Meanings:
        known = self._files[path] = self._files.pop(path, {})
        if len(self._files) > RECENT_FILES:
            del self._files[next(iter(self._files))]
        return known

    def read(self, path: str, offsets: list[int], known: Meanings) -> Iterator[None]:
        """Add the words at sorted offsets to `known`, with a pause between steps."""
        unknown = [offset for offset in offsets if offset not in known]
        for step, some in enumerate(_steps(unknown, self._context.facts(path) if unknown else None)):
            if step:
                yield
            source = self._context.source(path)
            read = (each for each in (source.occurrences(some) if source else ()) if each.declares is None)
            meanings = {each.offset: (each, self._resolver.meaning(path, each)) for each in read}
            known.update((offset, meanings.get(offset)) for offset in some)

    def read_names(self, path: str, names: Iterable[str]) -> Iterator[None]:
        """Before a search for each of many names, so that a function which uses them all is parsed once."""
        wanted = set(map(to_bytes, names))
        offsets = [word.start() for word in WORD.finditer(self._context.text(path)) if word[0] in wanted]
        return self.read(path, offsets, self.of(path))


class Search:
    """The search for one symbol's references."""

    def __init__(self, places: Places, symbol: Symbol, decls: Sequence[Decl], recent: Recent) -> None:
        self._recent = recent
        self.places, self.resolver, self.context = places, places.resolver, places.context
        self.symbol, self.decls, self.sites = symbol, decls, set(symbol.sites)
        self.first = decls[0]
        self._declared: dict[str, list[Decl]] = {}
        for decl in decls:
            self._declared.setdefault(decl.written_at[0], []).append(decl)
        self._is_local = all(decl.flags & LOCAL for decl in decls)
        holder = self.resolver.class_of(self.first) if self.first.kind in ("field", "method", "function") else None
        self._holder = to_bytes(holder.name) if holder and holder.name else None
        self._other_words: dict[str, set[str]] | None = None

    def paths(self) -> list[str]:
        """The files that may hold a reference."""
        first = self.first
        if self._is_local:
            return [first.path]
        found = set() if word_of(first.name) == "operator" else self.context.spelling(first.name)
        return sorted(self._reachable(found).union(self._declared, self.other_words(), self._making_words))

    def _reachable(self, paths: set[str]) -> set[str]:
        """Only what is compiled together with a source file can name what is private to it."""
        if self._compiled_together is None:
            return paths
        seen, is_included = self._compiled_together
        return {path for path in paths if any(path in each for each in seen) or (is_included and is_source(path))}

    @cached_property
    def _compiled_together(self) -> tuple[list[Container[str]], bool] | None:
        """For a symbol that is private to source files: what they and their includers see, and if they have any."""
        homes = {decl.path for decl in self.decls}
        is_private = self.first.kind == "macro" or all(map(self.resolver.is_internal, self.decls))
        if not is_private or not all(map(is_source, homes)):
            return None
        includers = {path for home in homes for path in self.context.includers(home)}
        return [self.context.visible(home) for home in homes | includers], bool(includers)

    @cached_property
    def _making_words(self) -> dict[str, set[str]]:
        """By file, the words from which a macro may make the symbol's name."""
        first = self.first
        if self._is_local or first.kind in ("constructor", "namespace") or not first.name.isidentifier():
            return {}
        return self._recent.made_names.candidates(
            first.name, set(self._declared), self._reachable, is_macro=first.kind == "macro"
        )

    def _made_by_macros(self, path: str) -> Iterator[Row]:
        """The uses in which a macro pastes the name, or is its alias."""
        words = self._making_words.get(path, ())
        data = self.context.text(path) if words else b""
        offsets = sorted(offset for word in words for offset in word_offsets(data, to_bytes(word)))
        source = self.context.source(path) if offsets else None
        for occurrence in source.implicit_occurrences(offsets) if source else ():
            is_same_name = occurrence.name == self.first.name
            if is_same_name and (row := self._row(path, occurrence, self.resolver.meaning(path, occurrence))):
                yield implicit_row(self.places, row, occurrence)

    def other_words(self) -> dict[str, set[str]]:
        """For a constructor: by file, the aliases of its class and the members whose initialisers call it."""
        if self._other_words is None:
            self._other_words = {}
            name = self.first.name
            holders = self.context.spelling(name) if self.first.kind == "constructor" else set()
            self.context.extract(holders)
            for stored in filter(None, map(self.context.facts, sorted(holders))):
                for decl in stored.of_kind("field", "typedef"):
                    if _class_word(decl.detail.type) == name:
                        beside = decl.parent.name if decl.parent and decl.parent.kind in CLASSES else ""
                        for path in self.context.spelling(decl.name, beside):
                            self._other_words.setdefault(path, set()).add(decl.name)
        return self._other_words

    def rows(self, path: str) -> Iterator[list[Row]]:
        """A file's rows in order, in one batch that may follow empty ones."""
        found = {decl.written_at[1]: self.places.declaration_row(decl) for decl in self._declared.get(path, ())}
        offsets = [] if self._cannot_reach(path) else self._offsets(path)
        declared = (
            {
                decl.offset
                for decl in self.context.named(path, self.first.name)
                if decl.kind != "using" and not decl.flags & MADE
            }
            if offsets
            else ()
        )
        offsets = [offset for offset in offsets if offset not in found and offset not in declared]
        known = self._recent.of(path)
        for _ in self._recent.read(path, offsets, known):
            yield []
        for offset in offsets:
            if (resolved := known[offset]) and (row := self._row(path, *resolved)):
                found[offset] = row
        rows = [found[offset] for offset in sorted(found)]
        taken = {row.location for row in rows}
        if implicit := [row for row in self._made_by_macros(path) if row.location not in taken]:
            rows = sorted(rows + implicit, key=lambda row: row.location)
        yield rows

    def _cannot_reach(self, path: str) -> bool:
        """Code that compiles sees a class whose member it names.

        An include may be missing, so this also asks that the file has another member to mean, and does not
        itself speak of the class.
        """
        if self._holder is None or not is_source(path) or path in self._declared:
            return False
        visible = self.context.visible(path)
        if any(decl.path in visible for decl in self.decls) or not self.context.stands_alone(path):
            return False
        if not self.context.visible_declaring(path, MEMBER + term(self.first.name)):
            return False
        name, space_of = to_text(self._holder), self.resolver.space_of
        if path not in self._spelling_holder or any(
            decl.kind in CLASSES and decl.flags & DEFINITION and space_of(decl) == space_of(self.first)
            for decl in self.resolver.visible(path, name)
        ):
            return True
        data = self.context.text(path)
        return not any(_AFTER_TYPE.match(data, at + len(self._holder)) for at in word_offsets(data, self._holder))

    @cached_property
    def _spelling_holder(self) -> set[str]:
        return self.context.spelling(to_text(self._holder or b""))

    def _offsets(self, path: str) -> list[int]:
        first, data = self.first, self.context.text(path)
        start, end = 0, len(data)
        if self._is_local and (stored := self.context.facts(path)):
            in_macro = first.parent if first.parent and first.parent.kind == "macro" else None
            if around := in_macro or stored.around(first.offset):
                start, end = around.start, around.end
        words = {word_of(first.name)} - {"operator"} | self.other_words().get(path, set())
        offsets = sorted(offset for word in words for offset in language_of(path).offsets_of(word, data, start, end))
        if first.kind == "field" and is_c_source(path) and (source := self.context.source(path)):
            return [offset for offset in offsets if source.may_be_member(offset)]
        return offsets

    def _row(self, path: str, occurrence: Occurrence, meaning: Meaning) -> Row | None:
        first, symbol = self.first, self.symbol
        if first.kind == "constructor":
            meaning = self.resolver.constructors_called(path, occurrence, meaning)
        elif occurrence.name != first.name:
            return None
        is_named = any(decl.site in self.sites for group in meaning.groups for decl in group)
        if not is_named and meaning.first and self._is_specialised_by(meaning.first):
            meaning, is_named = Meaning((), "it names a specialisation of this template"), True
        if not is_named and not self.resolver.could_be(meaning, first):
            return None
        offset = occurrence.offset - (first.kind == "destructor")
        role: Role = "call" if first.kind == "constructor" else role_of(occurrence, first)
        return self.places.row(path, offset, occurrence.name, symbol.qualified, symbol.kind, role, meaning.doubt)

    def _is_specialised_by(self, decl: Decl) -> bool:
        first, home_of = self.first, self.resolver.home_of
        is_instance = decl.flags & ~first.flags & SPECIALISED and decl.kind in CLASSES and first.kind in CLASSES
        return bool(is_instance) and home_of(decl) == home_of(first)


def role_of(occurrence: Occurrence, decl: Decl | None) -> Role:
    """The parser cannot always tell a type from a value; what the name resolved to can."""
    role = occurrence.role
    if decl is None or role in ("use", "definition", "declaration"):
        return role
    if decl.kind in ("macro", "namespace", "concept"):
        return "use"
    is_type_parameter = (
        decl.kind == "parameter"
        and decl.index >= 0
        and decl.parent is not None
        and decl.parent.detail.template[decl.index].sort != "value"
    )
    if decl.kind in TAGS or decl.kind == "typedef" or is_type_parameter:
        return "type"
    if role == "type":
        return "read"
    return "address" if role == "read" and decl.kind in FUNCTIONS and not decl.flags & LOCAL else role


def _class_word(written: WrittenType) -> str:
    """The class that a declaration holds by value, as it is written."""
    match written:
        case ("name", name) | ("const", ("name", name)):
            return last_word(name)
    return ""


def _steps(offsets: Iterable[int], stored: Facts | None) -> Iterator[list[int]]:
    """A declaration is never split between steps, as each would parse it again."""
    step: list[int] = []
    for offset in offsets:
        if len(step) >= 20 and offset - step[0] > BYTES_PER_STEP and not _share_a_declaration(stored, step[-1], offset):
            yield step
            step = []
        step.append(offset)
    if step:
        yield step


def _share_a_declaration(stored: Facts | None, earlier: int, later: int) -> bool:
    around = stored.around(later) if stored else None
    around = around.parent if around and around.kind == "enumerator" else around
    return around is not None and around.kind not in (*CLASSES, "namespace") and around.start <= earlier
