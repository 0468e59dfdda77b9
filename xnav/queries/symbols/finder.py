"""From a name or a position to symbols, and from a symbol back to its declarations."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import takewhile

from xnav.indexing.index import Index
from xnav.languages import dependencies
from xnav.languages.cpp.ir.declarations import (
    CLASSES,
    DEFINITION,
    FRIEND,
    FUNCTIONS,
    GENERATED,
    HOISTED,
    LOCAL,
    MADE,
    OPEN,
    PUBLIC_KINDS,
    QUALIFIED,
    Decl,
)
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.written import UNKNOWN, last_word
from xnav.languages.cpp.lexical import to_bytes
from xnav.languages.cpp.resolve.resolver import Resolver
from xnav.languages.cpp.resolve.results import GENERATED_NAME, Meaning
from xnav.languages.prelude import PRELUDE
from xnav.model import LAMBDA, Site, Symbol
from xnav.queries.references.file_analysis import TargetIds
from xnav.queries.references.implicit_candidates import Callee, ImplicitCallCandidates
from xnav.queries.references.made_names import MadeNames
from xnav.queries.symbols.implicit_calls import calls_at
from xnav.queries.symbols.places import Places
from xnav.queries.symbols.words import is_no_name, name_after_auto, name_start
from xnav.workspace.file_kinds import file_kind, is_fragment
from xnav.workspace.file_sets import closeness

SAMPLED_USERS = 12


class SymbolFinder:
    """Holds until a file changes."""

    def __init__(
        self, index: Index, on_fault: Callable[[str, str], None], checkpoint: Callable[[], None], marks_inactive: bool
    ) -> None:
        self.index, self.checkpoint = index, checkpoint
        self.resolver = Resolver(index, on_fault)
        self.context = self.resolver.context
        self.places = Places(self.resolver, marks_inactive)
        self.id_of = TargetIds()
        self.made_names = MadeNames(self.context)
        self._implicit_candidates = index.recorder.cache(partial(ImplicitCallCandidates, self.resolver, checkpoint), 64)
        self.searched_namesakes: dict[str, set[str]] = {}
        """For each name, the symbols whose references have been looked for."""
        self._entity = index.recorder.cache(self._gather)
        self._first_opening: dict[str, Decl] = {}
        self._declarations: dict[Site, Decl] = {}
        """Those that no file stores, as locals, and that would have to be read again."""

    def named(self, target: str) -> list[Symbol]:
        """Every symbol whose qualified name ends in `target`. Locals have no such name."""
        scope, name = _split(target)
        if not name:
            return []
        context, beside = self.context, scope[-1] if scope and scope[-1].isidentifier() else ""
        decls = context.everywhere(name, member=True, beside=beside) + context.everywhere(
            name, member=False, beside=beside
        )
        if beside and not any(self._fits(decl, scope, False) for decl in decls):
            # A macro may open the namespace, so that the file does not spell it.
            decls = decls + context.everywhere(name, member=False)
        if not decls:
            decls = self._made_nearby(name)
        decls = [decl for decl in decls if decl.kind in PUBLIC_KINDS]
        fitting = [decl for decl in decls if self._fits(decl, scope, target.startswith("::"))]
        fitting = (
            fitting
            or (self._inherited(scope, name) if name != beside else [])
            or [decl for decl in decls if _is_within(scope, self.resolver.home_of(decl))]
        )
        if not fitting:
            # The namespace in which a generated name lands is not to be seen in the generator's input.
            return self.of(([decl] for decl in decls if decl.flags & GENERATED), "", GENERATED_NAME)
        fitting.sort(key=lambda decl: (decl.kind == "constructor", not decl.flags & DEFINITION))
        return self._likeliest_first(self.of(([decl] for decl in fitting), "", ""), target)

    def at(self, path: str, offset: int) -> list[Symbol]:
        if decls := self._declared_at(path, offset):
            return self.of([decls[:1]], path, "", decls[0].written_at[1])
        if name_after_auto(self.context.text(path), offset):
            return self.types_at(path, offset)[:1]
        occurrence = self.occurrence_at(path, offset)
        if occurrence is None:
            return self.called_at(path, offset) or self.of([self._lambda_at(path, offset)], path, "")
        meaning = self.resolver.meaning(path, occurrence)
        if not meaning.groups:
            if is_no_name(self.context.text(path), occurrence) and (called := self.called_at(path, offset)):
                return called
            if by_macro := self.made_at(path, occurrence.offset):
                return by_macro
            return self.of(([decl] for decl in self._candidates(path, occurrence, meaning)), path, meaning.doubt)
        found = self.of(meaning.groups, path, meaning.doubt, occurrence.offset)
        found = self._built_first(found, path, occurrence.offset)
        constructors = self.constructors_at(path, occurrence, meaning)
        made = self.of(constructors.groups, path, constructors.doubt, occurrence.offset)
        return found + made if constructors.doubt else made + found

    def types_at(self, path: str, offset: int) -> list[Symbol]:
        """The types of the name at an offset, or those that the `auto` there stands for."""
        offset = name_after_auto(self.context.text(path), offset) or offset
        use = self.occurrence_at(path, offset)
        use = use if use and use.declares is None else None
        named = self.at(path, offset)
        decls = [decl for symbol in named[:1] for decl in self.declarations(symbol)[:1]]
        # The prelude's functions are no symbols, but what `box.front()` gives may be a class of the tree.
        if not decls and use and (first := self.resolver.meaning(path, use).first):
            decls = [first]
        groups = [group for decl in decls for group in self.resolver.type_definitions(decl, path, use)]
        return self.of(groups, path, named[0].doubt if named else "")

    def called_at(self, path: str, offset: int) -> list[Symbol]:
        """The functions that the token at an offset calls without naming them."""
        calls = calls_at(self.resolver, path, offset)
        return [each for _, _, (groups, doubt, *_) in calls for each in self.of(groups, path, doubt, offset)]

    def constructors_at(self, path: str, occurrence: Occurrence, meaning: Meaning) -> Meaning:
        """The constructors that a name calls, besides what it means itself."""
        is_base = occurrence.reference[0] == "initialised" and meaning.first and meaning.first.kind != "field"
        if occurrence.role == "call" or is_base or self._follows_new(path, occurrence):
            return self.resolver.constructors_called(path, occurrence, meaning)
        return Meaning()

    def occurrence_at(self, path: str, offset: int) -> Occurrence | None:
        source = self.context.source(path)
        start = name_start(path, self.context.text(path), offset)
        return next(iter(source.occurrences([start])), None) if source and start is not None else None

    def declarations(self, symbol: Symbol) -> list[Decl]:
        """Best first."""
        self.context.recorder.note([dependencies.text_of(path) for path, _, _ in symbol.sites])
        found = (self._declarations.get(site) or self._declaration(site) for site in symbol.sites)
        return [decl for decl in found if decl is not None]

    def defining(self, symbol: Symbol) -> list[Decl]:
        """Its definitions, or else its declarations. For a name from outside, those in the system's headers."""
        if not symbol.sites:
            from xnav.queries.system_headers import system_declarations

            return system_declarations(self.places, symbol)
        decls = self.declarations(symbol)
        return list(filter(self.resolver.is_definition, decls)) or decls

    def ids_at(self, sites: Iterable[Site]) -> set[int]:
        """One use of a macro may make several declarations of a name."""
        found: set[int] = set()
        for path, offset, name in sites:
            here = [decl for decl in self.context.named(path, name) if decl.offset == offset]
            found.update(map(self.id_of, here or [Decl(path, name, "local", offset, LOCAL, None)]))
        return found

    def surely_used(self, decls: Iterable[Decl]) -> set[Decl]:
        """Those that an analysis has an exact use of. This resolves nothing, and so may miss a use."""
        by_id = {self.id_of(decl): decl for decl in decls}
        found: set[Decl] = set()
        for target, path in self.index.results.exact_users(by_id) if self.index.results.open() else ():
            decl = by_id[target]
            if decl not in found and (path == decl.path or decl.path in self.context.visible(path)):
                self.context.recorder.note(dependencies.analyses_of(path))
                found.add(decl)
        return found

    def implicit_candidates(self, decls: Sequence[Decl]) -> ImplicitCallCandidates:
        return self._implicit_candidates(Callee.of(self.resolver, decls))

    def declared_by(self, decls: Sequence[Decl], path: str) -> Symbol | None:
        """The symbol of some declarations of one entity, as a use in `path` sees it."""
        return next(iter(self.of([decls], path, "")), None)

    def entity(self, seeds: Sequence[Decl]) -> list[Decl]:
        if seeds[0].kind == "namespace" and not seeds[0].flags & LOCAL and seeds[0].detail.type == UNKNOWN:
            # Every opening of a namespace leads to the same thousands of others.
            seeds = [self._first_opening.setdefault(self.resolver.qualified_name(seeds[0]), seeds[0])]
        return self._entity(*seeds)

    def _gather(self, *seeds: Decl) -> list[Decl]:
        return [decl for decl in self.resolver.entity(seeds) if decl.path != PRELUDE]

    def of(self, groups: Iterable[Sequence[Decl]], path: str, doubt: str, offset: int | None = None) -> list[Symbol]:
        """A symbol for each entity, ranked for a use at an offset of `path`, or with no path for a typical use."""
        symbols = []
        covered: set[Site] = set()
        for group in groups:
            if not group or group[0].site in covered or not (decls := self.entity(group)):
                continue
            if group[0].kind == "namespace":
                found = group[0]
                decls = sorted(decls, key=lambda d: (d.path != found.path, d is not found, d.path != path, d.path))
            else:
                decls = self.resolver.ranked(decls, *((path, offset) if path else self.resolver.typical_use(decls)))
            best, sites = decls[0], tuple(dict.fromkeys(decl.site for decl in decls))
            covered.update(sites)
            self._declarations.update((decl.site, decl) for decl in decls if decl.facts is None)
            kind = self.resolver.kind_of(best)
            location = self.places.location(*best.written_at)
            self.context.recorder.note([dependencies.text_of(path) for path, _, _ in sites])
            symbol_id = self.id_of(min(decls, key=lambda decl: decl.site))
            symbols.append(
                Symbol(best.name, self.resolver.qualified_name(best), kind, location, sites, doubt, symbol_id)
            )
        return symbols

    def _likeliest_first(self, symbols: list[Symbol], target: str) -> list[Symbol]:
        """What has just that name comes before members of it, and what most of its users can see before the rest."""
        if len(symbols) < 2:
            return symbols
        users = sorted(self.context.spelling(symbols[0].name))
        sample = [self.context.visible(path) for path in users[:: len(users) // SAMPLED_USERS + 1]]

        def unlikeliness(symbol: Symbol) -> tuple[bool, bool, bool, int]:
            homes = {path for path, _, _ in symbol.sites[:SAMPLED_USERS]}
            seen_by = sum(any(home in visible for home in homes) for visible in sample)
            return symbol.kind == "constructor", symbol.qualified != target, symbol.kind == "field", -seen_by

        symbols = sorted(symbols, key=unlikeliness)
        rivals = list(
            takewhile(lambda each: each.qualified == symbols[0].qualified and each.kind != "constructor", symbols)
        )
        if len(rivals) < 2:
            return symbols
        use = self.resolver.typical_use([decl for each in rivals for decl in self.declarations(each)[:1]])
        return self._built_first(rivals, *use) + symbols[len(rivals) :]

    def _built_first(self, symbols: list[Symbol], path: str, offset: int | None) -> list[Symbol]:
        entities = [self.declarations(symbol) for symbol in symbols] if len(symbols) > 1 else []
        if not entities or not all(entities):
            return symbols
        return [symbols[position] for position in self.resolver.rivals_in_order(entities, path, offset)]

    def lambdas(self, path: str, offset: int) -> list[Occurrence]:
        """Those of the declaration that holds an offset, outer ones first."""
        source = self.context.source(path) if file_kind(path) in ("c", "bare", "text") else None
        return source.lambdas(offset) if source else []

    def _lambda_at(self, path: str, offset: int) -> list[Decl]:
        some = self.lambdas(path, offset) if self.context.text(path).startswith(b"[", offset) else []
        return [each.declares for each in some if each.offset == offset and each.declares]

    def _declaration(self, site: Site) -> Decl | None:
        path, offset, name = site
        if not self.index.has_facts_for(path):
            return None
        if name == LAMBDA:
            return next(iter(self._lambda_at(path, offset)), None)
        # One use of a macro may both declare and define a name.
        here = (decl for decl in self.context.named(path, name) if decl.offset == offset)
        stored = max(here, key=lambda decl: decl.flags & DEFINITION, default=None)
        occurrence = None if stored else self.occurrence_at(path, offset)
        groups = self.resolver.meaning(path, occurrence).groups if occurrence else ()
        return stored or (groups[0][0] if groups else None)

    def _declared_at(self, path: str, offset: int) -> list[Decl]:
        """Declarations found without parsing: those that the file stores, or that its includers make of it."""
        stored, data = self.context.facts(path), self.context.text(path)
        if stored is None:
            return []
        around = stored.around(offset)
        if around and around.kind in FUNCTIONS and not around.flags & MADE:
            is_operator = around.name.startswith("operator ")
            if (
                around.offset
                <= offset
                < around.offset + (len("operator") if is_operator else len(to_bytes(around.name)))
            ):
                return [around]
        start = name_start(path, data, offset)
        if start is None:
            return []
        found = [
            decl
            for decl in stored.at(start)
            if decl.name and decl.kind in PUBLIC_KINDS and (not decl.flags & MADE or decl.offset != start)
        ]
        return found or [decl for decl in self._made_by_includers(path, start) if not decl.flags & MADE]

    def made_at(self, path: str, offset: int) -> list[Symbol]:
        """What a macro declares with a name that it makes from the word at an offset."""
        stored = self.context.facts(path)
        own = [decl for decl in stored.at(offset) if decl.name and decl.kind in PUBLIC_KINDS] if stored else []
        return self.of(([decl] for decl in own or self._made_by_includers(path, offset)), path, "")

    def _made_by_includers(self, path: str, offset: int) -> list[Decl]:
        includers = self.context.includers(path) if is_fragment(path) else []
        self.context.extract(includers)
        self.context.recorder.note([*map(dependencies.text_of, includers)])
        every = filter(None, map(self.context.facts, includers))
        return [
            decl
            for each in every
            for base, other in each.fragments
            if other == path
            for decl in each.at(base + offset)
            if decl.name
        ]

    def _made_nearby(self, name: str) -> list[Decl]:
        """A name that macros make is declared in something that its users include, if it has any."""
        context = self.context
        users = sorted(context.spelling(name))
        for path in users[:20]:
            seen = self.resolver.visible(path, name)
            if found := [decl for decl in seen + self.resolver.visible_members(path, name) if decl.path != PRELUDE]:
                return found
        return [] if users else context.made_by_macros(name)

    def _fits(self, decl: Decl, scope: tuple[str, ...], is_rooted: bool) -> bool:
        if not scope and not is_rooted:
            return True
        parent = None if decl.flags & (FRIEND | HOISTED) else decl.parent
        written = (
            last_word(decl.detail.qualifier)
            if decl.flags & QUALIFIED
            else parent and not parent.flags & OPEN and parent.name
        )
        if scope and written and written != scope[-1]:
            return False
        homes = [() if decl.kind == "macro" else self.resolver.home_of(decl)]
        if decl.kind == "enumerator" and decl.parent and decl.parent.flags & OPEN:
            homes.append((*homes[0], decl.parent.name))
        return any(home == scope if is_rooted else home[-len(scope) :] == scope for home in homes)

    def _inherited(self, scope: tuple[str, ...], name: str) -> list[Decl]:
        holders = (
            [decl for symbol in self.named("::".join(scope)) for decl in self.declarations(symbol)] if scope else []
        )
        classes = (decl for decl in holders if decl.kind in CLASSES and decl.flags & DEFINITION)
        return [member for decl in classes for member in self.resolver.members_named(decl, name)]

    def _candidates(self, path: str, occurrence: Occurrence, meaning: Meaning) -> list[Decl]:
        """What a name that could not be resolved may be, likeliest first."""
        if not meaning.doubt:
            return []
        name, context = occurrence.name, self.context
        decls = [decl for decl in self.resolver.visible_members(path, name) if decl.path != PRELUDE]
        decls = decls or context.everywhere(name, member=True)
        if meaning.reach != "member":
            decls = context.everywhere(name, member=False) + decls
        arguments = occurrence.arguments if occurrence.role == "call" else None

        def unlikeliness(decl: Decl) -> tuple[bool, bool, int]:
            is_function = decl.kind in FUNCTIONS
            misfits = is_function and arguments is not None and not self.resolver.accepts([decl], len(arguments))
            return is_function != (arguments is not None), misfits, -closeness(decl.path, path)

        possible = (
            decl
            for decl in decls
            if decl.kind in PUBLIC_KINDS and self.resolver.could_be(meaning, occurrence.role, decl)
        )
        return sorted(possible, key=unlikeliness)

    def _follows_new(self, path: str, occurrence: Occurrence) -> bool:
        """Whether a type's name stands for a temporary, and not at the head of a declaration."""
        if occurrence.arguments is None:
            return False
        data = self.context.text(path)
        after = data[occurrence.offset + len(to_bytes(occurrence.name)) :][:80].lstrip()
        before = data[max(0, occurrence.offset - 80) : occurrence.offset].rstrip(b":").split()
        return after[:1] in (b"(", b"{", b">") or b"new" in (word.rpartition(b"(")[2] for word in before[-2:])


def _split(target: str) -> tuple[tuple[str, ...], str]:
    head, word, operator = target.strip().partition("operator")
    if word and (not head or head.endswith("::")) and not (operator[:1].isalnum() or operator[:1] == "_"):
        name = (
            " ".join((word, *operator.split())) if operator.lstrip()[:1].isalpha() else word + "".join(operator.split())
        )
        return tuple(filter(None, head.split("::"))), name
    *scope, name = target.strip().split("::")
    return tuple(filter(None, scope)), name


def _is_within(scope: tuple[str, ...], home: tuple[str, ...]) -> bool:
    """Whether a scope is a home with inline namespaces left out."""
    rest = iter(home)
    return bool(scope) and len(scope) == len(home) - 1 and scope[0] == home[0] and all(name in rest for name in scope)
