"""The uses of names in a file, resolved once for all the symbols that may be asked about, and kept in the index."""

import marshal
from array import array
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

from xnav.indexing.index import Index
from xnav.languages.cpp.ir.declarations import CLASSES, LOCAL, MADE, SPECIALISED, Decl
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.fingerprints import distinct, fingerprints, opening
from xnav.languages.cpp.lexical import C_KEYWORDS, CPP_KEYWORDS, to_text
from xnav.languages.cpp.resolve.resolver import Resolver
from xnav.languages.cpp.resolve.results import Meaning
from xnav.languages.reads import Reads, digest, whole_file
from xnav.languages.registry import language_of
from xnav.model import Location, Role, Row, Site
from xnav.queries.references.holders import units_of
from xnav.queries.symbols.implicit_calls import calls_in
from xnav.queries.symbols.places import Places, Scope
from xnav.workspace.file_kinds import is_c_source

BYTES_PER_STEP = 60_000
"""How much of a file is read between two chances to cancel."""
TABLES_HELD = 400
"""That of a whole source file of LLVM takes about 100 kB."""

EVERY_NAME = ""
"""The topic under which all of a file's uses are stored. Other topics are a name, or a dot and a member's name."""
IMPLICIT = "("
"""The topic of all of a file's implicit calls. Those of one function in some declarations have more after it."""

_KEYWORDS = frozenset(C_KEYWORDS & CPP_KEYWORDS)

Target: TypeAlias = tuple[str, str, int]
"""A declaration: its path, its name, and its position among that file's declarations of the name.

Unlike a site, it outlasts an edit above it. A local has no position, and goes by its offset, made negative.
"""


class Sense(NamedTuple):
    """What a use means, in plain data."""

    role: Role
    targets: tuple[Target, ...]
    doubt: str
    reach: Literal["", "any", "member"]
    """Which other declarations of the name it may still mean."""
    specialised_in: tuple[str, ...] | None
    """The home of the class template of which it names a specialisation."""
    may_be_member: bool


class Use(NamedTuple):
    offset: int
    sense: Sense
    scope: Scope


_Step: TypeAlias = Callable[[Places], Iterator[tuple[str, Use]]]


class _Table(NamedTuple):
    """Uses in a form that loads quickly, however few of its names are wanted."""

    senses: list[tuple[object, ...]]
    scopes: list[tuple[str, tuple[str, int, int] | None, bool]]
    by_name: dict[str, bytes]
    """For each use, three numbers: its offset, and its positions in the two lists."""

    def uses(self, name: str) -> list[Use]:
        numbers = array("I", self.by_name.get(name, b""))
        senses = {each: Sense._make(self.senses[each]) for each in set(numbers[1::3])}
        scopes = {each: self._scope(each) for each in set(numbers[2::3])}
        triples = zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True)
        return [Use(offset, senses[sense], scopes[scope]) for offset, sense, scope in triples]

    def _scope(self, position: int) -> Scope:
        qualified, function, is_conditional = self.scopes[position]
        return Scope(qualified, function and Location(*function), is_conditional)


class Uses:
    """Holds until a file changes. Its generators pause between steps with an empty batch, and return their answer."""

    def __init__(self, index: Index, resolver: Resolver) -> None:
        self._resolver, self._context = resolver, resolver.context
        self.stored = index.stored_results(lambda path, packed, digest: fingerprints(Facts(path, packed), digest))
        self._held: dict[tuple[str, str], _Table] = {}
        self._targets: dict[Decl, Target] = {}
        self._exact_targets = lru_cache(maxsize=TABLES_HELD * 4)(self._read_exact_targets)

    def of_name(self, path: str, name: str, *, is_field: bool = False) -> Generator[list[Row], None, list[Use]]:
        """Every use that spells a name, other than those of locals."""
        only_members = is_field and is_c_source(path)
        table = self._known(path, name, only_members)
        if table is None:
            topic = f".{name}" if only_members else name
            read: Reads = []
            with self._context.noting_in(read):
                offsets = self._offsets_of(path, name, only_members)
            table = yield from self._resolve(path, offsets, read)
            self.stored.keep(path, topic, marshal.dumps(tuple(table)), read)
            self._hold(path, topic, table)
        return [use for use in table.uses(name) if use.sense.may_be_member or not only_members]

    def implicit(self, path: str, name: str, units: list[Decl]) -> Generator[list[Row], None, list[Use]]:
        """The calls in some declarations that may be of a function of a name, and do not spell it."""
        topic = f"{IMPLICIT}{name} {digest([unit.start for unit in units])}"
        table = self._table(path, IMPLICIT) or self._table(path, topic)
        if table is None:
            read: Reads = []
            table = yield from self._resolve_implicit(path, units, name, read)
            self.stored.keep(path, topic, marshal.dumps(tuple(table)), read)
            self._hold(path, topic, table)
        return [use for use in table.uses(name) if unit_at(units, use.offset)]

    def of_file(self, path: str) -> list[Use]:
        """The uses of every name and the implicit calls, in order. This does not pause."""
        for _ in chain(self.resolve_file(path), self.resolve_implicit_calls(path)):
            continue
        tables = filter(None, (self._table(path, topic) for topic in (EVERY_NAME, IMPLICIT)))
        found = (use for table in tables for name in table.by_name for use in table.uses(name))
        return sorted(found, key=lambda use: use.offset)

    def resolve_implicit_calls(self, path: str, *, is_ahead: bool = False) -> Iterator[list[Row]]:
        """The same as `resolve_file`, for the calls that spell no name."""
        facts = self._context.facts(path)
        if is_c_source(path) or self._table(path, IMPLICIT) is not None:
            return
        read: Reads = []
        units = units_of(facts, self._context.text(path)) if facts and not facts.is_c else []
        table = yield from self._resolve_implicit(path, units, "", read)
        self.stored.keep(path, IMPLICIT, marshal.dumps(tuple(table)), read, patiently=is_ahead)
        if not is_ahead:
            self._hold(path, IMPLICIT, table)

    def is_deep(self, path: str) -> bool:
        """Whether all that a file uses is stored."""
        return self.stored.has(path, EVERY_NAME) and (is_c_source(path) or self.stored.has(path, IMPLICIT))

    def resolve_file(self, path: str, *, is_ahead: bool = False) -> Iterator[list[Row]]:
        """Have the uses of every name at hand, or only in the index if this `is_ahead` of any question."""
        if self._table(path, EVERY_NAME) is not None:
            return
        read: Reads = []
        with self._context.noting_in(read):
            words = language_of(path).name_pattern.finditer(self._context.text(path))
        offsets = [word.start() for word in words if to_text(word[0]) not in _KEYWORDS]
        table = yield from self._resolve(path, offsets, read)
        self.stored.keep(path, EVERY_NAME, marshal.dumps(tuple(table)), read, patiently=is_ahead)
        if not is_ahead:
            self._hold(path, EVERY_NAME, table)

    def are_known(self, path: str, name: str, *, is_field: bool = False) -> bool:
        """Whether `of_name` has nothing to work out."""
        return self._known(path, name, is_field and is_c_source(path)) is not None

    def is_known_to_be_used(self, decl: Decl) -> bool:
        """Whether a stored use surely means this very declaration. It resolves nothing, and so may miss a use."""
        target = self.target(decl)
        if target in self._exact_targets(decl.path):
            return True
        return any(
            target in self._exact_targets(path) and decl.path in self._context.visible(path)
            for path in self._context.spelling(decl.name)
        )

    def _read_exact_targets(self, path: str) -> frozenset[Target]:
        table = self._table(path, EVERY_NAME)
        senses = map(Sense._make, table.senses) if table else ()
        return frozenset(target for sense in senses if not sense.doubt for target in sense.targets)

    def sense_of(self, role: Role, meaning: Meaning, may_be_member: bool = True) -> Sense:
        first = meaning.first
        is_open = meaning.doubt and (meaning.is_guess or not meaning.groups)
        is_specialisation = first is not None and first.flags & SPECIALISED and first.kind in CLASSES
        return Sense(
            role,
            tuple(self._noted_target(decl) for group in meaning.groups for decl in group),
            meaning.doubt,
            meaning.reach if is_open else "",
            self._resolver.home_of(first) if first and is_specialisation else None,
            may_be_member,
        )

    def target(self, decl: Decl) -> Target:
        if decl.facts is None:
            return decl.path, decl.name, -1 - decl.offset
        if decl not in self._targets:
            namesakes = decl.facts.named(decl.name)
            positions = {opening(each): position for position, each in enumerate(distinct(namesakes))}
            self._targets.update((each, (each.path, each.name, positions[opening(each)])) for each in namesakes)
        return self._targets[decl]

    def targets_at(self, sites: Iterable[Site]) -> set[Target]:
        found: set[Target] = set()
        for path, offset, name in sites:
            found.add((path, name, -1 - offset))
            found.update(self.target(decl) for decl in self._context.named(path, name) if decl.offset == offset)
        return found

    def declaration(self, target: Target) -> Decl | None:
        """None for a local."""
        path, name, position = target
        return distinct(self._context.named(path, name))[position] if position >= 0 else None

    def _known(self, path: str, name: str, only_members: bool) -> _Table | None:
        # A macro may have a keyword's name, which is too rare to resolve every keyword for.
        table = None if name in _KEYWORDS else self._table(path, EVERY_NAME)
        return table or self._table(path, f".{name}" if only_members else name)

    def _table(self, path: str, topic: str) -> _Table | None:
        table = self._held.pop((path, topic), None)
        if table is None and (packed := self.stored.find(path, topic)) is not None:
            table = _Table._make(marshal.loads(packed))
        if table is not None:
            self._hold(path, topic, table)
        return table

    def _hold(self, path: str, topic: str, table: _Table) -> None:
        self._held[path, topic] = table
        if len(self._held) > TABLES_HELD:
            del self._held[next(iter(self._held))]

    def _offsets_of(self, path: str, name: str, only_members: bool) -> list[int]:
        data = self._context.text(path)
        declared = self._declared(path, name)
        offsets = [at for at in language_of(path).offsets_of(name, data, 0, len(data)) if at not in declared]
        source = self._context.source(path) if only_members and offsets else None
        return [offset for offset in offsets if source.may_be_member(offset)] if source else offsets

    def _declared(self, path: str, name: str) -> set[int]:
        facts = self._context.facts(path)
        decls = facts.named(name) if facts else []
        return {decl.offset for decl in decls if decl.kind != "using" and not decl.flags & MADE}

    def _resolve(self, path: str, offsets: list[int], read: Reads) -> Generator[list[Row], None, _Table]:
        some = steps(offsets, self._context.facts(path) if offsets else None)
        return self._tabulate((partial(self._resolve_step, path=path, offsets=each) for each in some), read)

    def _resolve_implicit(
        self, path: str, units: list[Decl], name: str, read: Reads
    ) -> Generator[list[Row], None, _Table]:
        read.append(whole_file(path))
        return self._tabulate((partial(self._implicit_step, path=path, unit=unit, name=name) for unit in units), read)

    def _tabulate(self, work: Iterable[_Step], read: Reads) -> Generator[list[Row], None, _Table]:
        senses: dict[Sense, int] = {}
        scopes: dict[Scope, int] = {}
        numbers: dict[str, array[int]] = {}
        # What another Places has worked out, it would give without the reads that went into it.
        places = Places(self._resolver)
        for done, step in enumerate(work):
            if done:
                yield []
            with self._context.noting_in(read):
                for name, (offset, sense, scope) in step(places):
                    row = offset, senses.setdefault(sense, len(senses)), scopes.setdefault(scope, len(scopes))
                    numbers.setdefault(name, array("I")).extend(row)
        return _Table(
            [tuple(sense) for sense in senses],
            [
                (qualified, function and (function.path, function.line, function.column), is_conditional)
                for qualified, function, is_conditional in scopes
            ],
            {name: each.tobytes() for name, each in numbers.items()},
        )

    def _resolve_step(self, places: Places, path: str, offsets: list[int]) -> Iterator[tuple[str, Use]]:
        source = self._context.source(path)
        is_c = is_c_source(path)
        declared: dict[str, set[int]] = {}
        for occurrence in source.occurrences(offsets) if source else ():
            name, offset = occurrence.name, occurrence.offset
            if occurrence.declares is not None:
                continue
            if name not in declared:
                declared[name] = self._declared(path, name)
            if offset in declared[name]:
                continue
            meaning = self._resolver.meaning(path, occurrence)
            decls = [decl for group in meaning.groups for decl in group]
            is_open = meaning.doubt and (meaning.is_guess or not decls)
            if not is_open and all(map(_is_private_to_a_function, decls)):
                continue
            may_be_field = is_c and source and (is_open or any(decl.kind == "field" for decl in decls))
            may_be_member = bool(source and may_be_field and source.may_be_member(offset))
            sense = self.sense_of(self._resolver.role(path, occurrence, meaning), meaning, may_be_member)
            yield name, Use(offset, sense, places.scope(path, offset))

    def _implicit_step(self, places: Places, path: str, unit: Decl, name: str) -> Iterator[tuple[str, Use]]:
        resolver = self._resolver
        for call in calls_in(resolver, unit, lambda each: not name or resolver.may_call(each, name)):
            if call.name == name or not name:
                yield call.name, Use(call.offset, self.sense_of("call", call.meaning), places.scope(path, call.offset))

    def _noted_target(self, decl: Decl) -> Target:
        if decl.facts is not None:
            self._context.note_name(decl.path, decl.name)
        return self.target(decl)


def _is_private_to_a_function(decl: Decl) -> bool:
    """A function or variable that a block declares may be one that is defined outside it."""
    return bool(decl.flags & LOCAL) and decl.kind not in ("function", "variable")


def unit_at(units: Sequence[Decl], offset: int) -> Decl | None:
    """Of declarations in order, the one that holds an offset."""
    before = bisect_right(units, offset, key=lambda unit: unit.start)
    return units[before - 1] if before and offset < units[before - 1].end else None


def steps(offsets: Sequence[int], stored: Facts | None) -> Iterator[list[int]]:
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
