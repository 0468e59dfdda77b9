"""Every occurrence of one symbol: found by its spelling, then kept or dropped by its meaning."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cached_property

from xnav.indexing.index import Index
from xnav.languages.cpp.ir.declarations import CLASSES, DEFINITION, FUNCTIONS, LOCAL, MADE, SPECIALISED, TAGS, Decl
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.terms import MEMBER, term
from xnav.languages.cpp.lexical import to_bytes, to_text, word_offsets
from xnav.languages.cpp.resolve.context import word_of
from xnav.languages.cpp.resolve.resolver import Resolver
from xnav.languages.cpp.resolve.results import Meaning
from xnav.languages.registry import language_of
from xnav.model import Role, Row, Symbol
from xnav.queries.references.holders import Holders
from xnav.queries.references.made_names import MadeNames, implicit_row
from xnav.queries.references.uses import Sense, Target, Uses, steps, unit_at
from xnav.queries.symbols.implicit_calls import row_of_call
from xnav.queries.symbols.places import Places
from xnav.workspace.file_kinds import is_c_source, is_source

RECENT_FILES = 16

Meanings = dict[int, tuple[Occurrence, Meaning] | None]

_AFTER_TYPE = re.compile(rb"[ \t]*+(?:[*&]++[ \t]*+[\w>)]|::|<\w|\{|\w++[ \t]*+[;=({,)])|>")


class Recent:
    """What the names in the last files searched mean. All the symbols of one name are searched for in step."""

    def __init__(self, index: Index, resolver: Resolver) -> None:
        self.uses = Uses(index, resolver)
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
        for step, some in enumerate(steps(unknown, self._context.facts(path) if unknown else None)):
            if step:
                yield
            source = self._context.source(path)
            read = (each for each in (source.occurrences(some) if source else ()) if each.declares is None)
            meanings = {each.offset: (each, self._resolver.meaning(path, each)) for each in read}
            known.update((offset, meanings.get(offset)) for offset in some)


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
        self._is_stored = not self._is_local and is_named_by_its_uses(self.first)

    def paths(self) -> list[str]:
        """The files that may hold a reference."""
        first = self.first
        if self._is_local:
            return [first.path]
        found = set() if word_of(first.name) == "operator" else self.context.spelling(first.name)
        return sorted(self._reachable(found).union(self._declared, self._making_words, self._paths_of_holders))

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

    @cached_property
    def holders(self) -> Holders | None:
        """For a function that C++ calls without its name."""
        is_unnamed = not is_named_by_its_uses(self.first) or self.first.name in ("begin", "end")
        return Holders(self.resolver, self.decls) if is_unnamed and self.first.kind in FUNCTIONS else None

    @cached_property
    def _paths_of_holders(self) -> set[str]:
        return self._reachable(self.holders.paths()) if self.holders else set()

    def _add_implicit_calls(self, path: str, found: dict[int, Row]) -> Iterator[list[Row]]:
        holders, name, symbol = self.holders, self.first.name, self.symbol
        units = holders.units(path) if holders and path in self._paths_of_holders else []
        if not holders or not units:
            return
        for offset, sense, scope in (yield from self._recent.uses.implicit(path, name, units)):
            doubt = self._doubt(sense)
            if doubt is None or (offset in found and (found[offset].exact or doubt)):
                continue
            # Operands of unknown type are everywhere, and worth a row only beside the class's name.
            if sense.targets or ((unit := unit_at(units, offset)) and holders.names_class(unit)):
                found[offset] = row_of_call(
                    self.places, scope, path, offset, name, symbol.qualified, symbol.kind, doubt
                )

    def rows(self, path: str) -> Iterator[list[Row]]:
        """A file's rows in order, in one batch that may follow empty ones."""
        found = {decl.written_at[1]: self.places.declaration_row(decl) for decl in self._declared.get(path, ())}
        yield from self._add_stored_uses(path, found) if self._is_stored else self._add_other_uses(path, found)
        yield from self._add_implicit_calls(path, found)
        rows = [found[offset] for offset in sorted(found)]
        taken = {row.location for row in rows}
        if implicit := [row for row in self._made_by_macros(path) if row.location not in taken]:
            rows = sorted(rows + implicit, key=lambda row: row.location)
        yield rows

    def is_known_to_be_used(self) -> bool:
        """A quick test that may miss a use."""
        return self._is_stored and any(map(self._recent.uses.is_known_to_be_used, self.decls))

    def is_quick(self, path: str) -> bool:
        """Whether a file's rows need next to no resolving."""
        if not self._is_stored:
            return self._recent.uses.is_deep(path)
        return self._recent.uses.are_known(path, self.first.name, is_field=self._is_field)

    def _add_stored_uses(self, path: str, found: dict[int, Row]) -> Iterator[list[Row]]:
        is_quick = self.is_quick(path)
        if not is_quick and self._cannot_reach(path):
            return
        name, symbol = self.first.name, self.symbol
        uses = yield from self._recent.uses.of_name(path, name, is_field=self._is_field)
        meant = [(use, doubt) for use in uses if (doubt := self._doubt(use.sense)) is not None]
        if meant and is_quick and self._cannot_reach(path):
            return
        for (offset, sense, scope), doubt in meant:
            if offset not in found:
                role = role_of(sense.role, self.first)
                found[offset] = self.places.row_in(
                    scope, path, offset, name, symbol.qualified, symbol.kind, role, doubt
                )

    def _add_other_uses(self, path: str, found: dict[int, Row]) -> Iterator[list[Row]]:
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
        offsets = sorted(language_of(path).offsets_of(word_of(first.name), data, start, end))
        if word_of(first.name) == "operator":
            sign = to_bytes(first.name.removeprefix("operator").strip()[:1])
            return [at for at in offsets if data[at + len("operator") : at + 40].lstrip().startswith(sign)]
        if first.kind == "field" and is_c_source(path) and (source := self.context.source(path)):
            return [offset for offset in offsets if source.may_be_member(offset)]
        return offsets

    def _row(self, path: str, occurrence: Occurrence, meaning: Meaning) -> Row | None:
        first, symbol = self.first, self.symbol
        if first.kind == "constructor":
            meaning = self.resolver.constructors_called(path, occurrence, meaning)
        elif occurrence.name != first.name:
            return None
        sense = self._recent.uses.sense_of(self.resolver.role(path, occurrence, meaning), meaning)
        if (doubt := self._doubt(sense)) is None:
            return None
        offset = occurrence.offset - (first.kind == "destructor")
        role: Role = "call" if first.kind == "constructor" else role_of(sense.role, first)
        return self.places.row(path, offset, occurrence.name, symbol.qualified, symbol.kind, role, doubt)

    def _doubt(self, sense: Sense) -> str | None:
        """Why a use may mean something else: empty if it surely means this symbol, and None if it surely does not."""
        if not self._targets.isdisjoint(sense.targets):
            return sense.doubt
        first = self.first
        is_template = first.kind in CLASSES and not first.flags & SPECIALISED
        if is_template and sense.specialised_in is not None and sense.specialised_in == self.resolver.home_of(first):
            return "it names a specialisation of this template"
        is_possible = sense.reach and self.resolver.could_be(Meaning((), sense.doubt, sense.reach), first)
        return sense.doubt if is_possible else None

    @cached_property
    def _targets(self) -> set[Target]:
        return self._recent.uses.targets_at(self.sites)

    @property
    def _is_field(self) -> bool:
        return self.first.kind == "field"


def is_named_by_its_uses(decl: Decl) -> bool:
    """Whether a symbol is found among the uses of its own name. An operator or a constructor is not."""
    return decl.kind not in ("constructor", "destructor") and word_of(decl.name) == decl.name != "operator"


def role_of(role: Role, decl: Decl | None) -> Role:
    """The parser cannot always tell a type from a value; what the name resolved to can."""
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
