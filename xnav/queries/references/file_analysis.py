"""The analysis of a file: what each name and each implicit call in it resolves to, filed under its targets.

A first list needs little of each file, so an analysis may cover one word, or the implicit calls of some declarations.
Once such parts have cost as much as the whole file would, the whole is analysed, with one parse for both.
"""

import marshal
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from hashlib import blake2b
from typing import Literal, NamedTuple

from xnav.indexing.results.stored import Results
from xnav.languages.cpp.ir.declarations import CLASSES, FUNCTIONS, LOCAL, MADE, SPECIALISED, TAGS, Decl
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.fingerprints import distinct, opening
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.operations import Operation
from xnav.languages.cpp.lexical import C_KEYWORDS, CPP_KEYWORDS, to_bytes, to_text, word_offsets
from xnav.languages.cpp.resolve.context import word_of
from xnav.languages.cpp.resolve.results import Meaning
from xnav.languages.dependencies import flattened
from xnav.languages.registry import language_of
from xnav.model import Effect, Location, Role
from xnav.patterns import lazy_pattern
from xnav.queries.references.implicit_candidates import units_of
from xnav.queries.references.made_names import doubt_and_scope_of_made, runs_of_parts
from xnav.queries.symbols.implicit_calls import token_at
from xnav.queries.symbols.places import Places, Scope
from xnav.store.results import Result
from xnav.workspace.file_kinds import is_c_source

WHOLE = "whole file"
MADE_NAMES = "made names"
"""The key of the analyses of the names that macros make. The extent is the words that they are made from."""
UNCOVERED_WORDS = C_KEYWORDS & CPP_KEYWORDS
"""A macro may have a keyword's name, which is too rare to resolve every keyword for."""

BYTES_PER_STEP = 6_000
"""Between steps, a long analysis gives way to other questions."""
# A file costs about as much as this many bytes of a whole analysis to open, and a name as much as this many to resolve.
_COST_OF_A_FILE, _COST_OF_A_NAME = 300, 100
_NO_OBJECT = lazy_pattern(rb"\s*+(?:[&*]\s*+[\w>)]|::)")
"""What follows a class's name where it makes no object."""

Origin = Literal["spelled", "constructed", "implicit", "made"]
"""A name, a constructor that the name of its class calls, a call that spells no name, or a name that a macro makes."""


class Resolution(NamedTuple):
    """What many uses of a target have in common."""

    origin: Origin
    role: Role
    doubt: str
    effect: Effect = ""
    may_be_member: bool = True
    is_unresolved: bool = False
    """Whether it is filed under its name, as it may mean other declarations of the name than its targets."""
    reach: Literal["", "any", "member"] = ""
    specialised_in: tuple[str, ...] | None = None
    """The home of the class template of which it names a specialisation."""
    has_targets: bool = True


class ResolvedUse(NamedTuple):
    offset: int
    resolution: Resolution
    scope: Scope


def key_of_word(name: str, *, is_constructor: bool = False, only_members: bool = False) -> str:
    return f"{'constructions' if is_constructor else 'members' if only_members else 'word'} {word_of(name)}"


def key_of_calls(name: str) -> str:
    """Most of a declaration's operations are ruled out for an operator by their form. Nearly none are for the rest."""
    return f"implicit {name if word_of(name) == 'operator' and ' ' not in name else ''}".strip()


def id_of_name(name: str) -> int:
    """The target under which the unresolved uses of a name are filed."""
    return _target_id("", name, 0)


def unpacked(value: bytes, packed: bytes) -> list[ResolvedUse]:
    """One target's uses, from them and the value of their analysis."""
    (resolutions, scopes), numbers = _tables(value), array("I", packed)
    made = {each: Resolution._make(resolutions[each]) for each in set(numbers[1::3])}
    around = {}
    for each in set(numbers[2::3]):
        qualified, function, is_conditional = scopes[each]
        around[each] = Scope(qualified, function and Location(*function), is_conditional)
    triples = zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True)
    return [ResolvedUse(offset, made[resolution], around[scope]) for offset, resolution, scope in triples]


_tables = lru_cache(maxsize=64)(marshal.loads)


class TargetIds:
    """The ids of declarations. One follows from the path, the name and the position among the file's declarations of
    that name, so it outlasts an edit above it. A local has no such position, and goes by its offset.
    """

    def __init__(self) -> None:
        self._ids: dict[Decl, int] = {}

    def __call__(self, decl: Decl) -> int:
        if decl.facts is None:
            return _target_id(decl.path, decl.name, -1 - decl.offset)
        if decl not in self._ids:
            namesakes = decl.facts.named(decl.name)
            if len(namesakes) == 1:
                return self._ids.setdefault(decl, _target_id(decl.path, decl.name, 0))
            ids = {opening(each): _target_id(each.path, each.name, n) for n, each in enumerate(distinct(namesakes))}
            self._ids.update((each, ids[opening(each)]) for each in namesakes)
        return self._ids[decl]


class FileAnalysis:
    """One analysis in the making. Each public method works it out, and adds it to the results."""

    def __init__(
        self, places: Places, id_of: TargetIds, results: Results, path: str, checkpoint: Callable[[], None]
    ) -> None:
        self._places, self._id_of, self._results, self._path = places, id_of, results, path
        self._resolver, self._context = places.resolver, places.context
        self._checkpoint = checkpoint
        self._resolutions: dict[Resolution, int] = {}
        self._scopes: dict[Scope, int] = {}
        self._uses: dict[int, array[int]] = {}
        self._filings: dict[tuple[str, Meaning, Resolution], list[tuple[array[int], int]]] = {}
        """For uses that are alike, where they are filed and the number of their resolution."""
        self._exactly_used: set[int] = set()
        self._declared: dict[str, set[int]] = {}
        self._last_scope = 0, 0, Scope("", None)

    def of_whole_file(self) -> Result:
        from xnav.languages.cpp.source import Whole

        def work() -> int:
            path, facts, text = self._path, self._context.facts(self._path), self._context.text(self._path)
            source = self._context.source(path)
            names = list(source.names()) if source else []
            words = set(map(to_text, {name[0] for name in names})) - UNCOVERED_WORDS
            wanted = set(map(to_bytes, words - self._resolver.keywords(path, words)))
            offsets = [name.start() for name in names if name[0] in wanted]
            units = {(unit.start, unit.end): unit for unit in units_of(facts, text)}
            is_no_macro = cache(partial(self._resolver.is_no_macro, path))
            for some in _steps(offsets, facts):
                assert source is not None
                found = source.read(some, Whole(units, is_no_macro))
                self._add_names(found.spelled, with_constructors=not source.facts.is_c)
                self._add_made(found.made)
                self._add_calls(found.operations)
                self._checkpoint()
            self._add_calls_in(units.values(), "")
            return len(text)

        return self._stored(WHOLE, "", work)

    def of_word(self, name: str, *, is_constructor: bool, only_members: bool) -> Result:
        """The uses that spell a name, other than those of locals."""
        path, word, text = self._path, word_of(name), self._context.text(self._path)
        offsets = sorted(language_of(path).offsets_of(word, text, 0, len(text)))
        spent = self._results.cost(path)
        if spent and spent + _COST_OF_A_NAME * len(offsets) > len(text) and word not in UNCOVERED_WORDS:
            return self.of_whole_file()

        def work() -> int:
            self._context.text(path)
            if word not in UNCOVERED_WORDS and self._resolver.keywords(path, [word]):
                return 0
            wanted = [offset for offset in offsets if offset not in self._declarations_of(word)]
            wanted = [at for at in wanted if not (is_constructor and _NO_OBJECT.match(text, at + len(word)))]
            source = self._context.source(path) if wanted else None
            wanted = list(filter(source.may_be_member, wanted)) if source and only_members else wanted
            for some in _steps(wanted, self._context.facts(path) if wanted else None):
                self._add_names(source.occurrences(some) if source else (), with_constructors=is_constructor)
                self._checkpoint()
            return _COST_OF_A_NAME * len(wanted)

        return self._stored(key_of_word(name, is_constructor=is_constructor, only_members=only_members), "", work)

    def of_implicit_calls(self, name: str, units: dict[int, Decl]) -> Result:
        """The calls in some declarations, by their positions, that do not spell a function's name."""
        key = key_of_calls(name)

        def work() -> int:
            self._add_calls_in(units.values(), operator := key.partition(" ")[2])
            # The calls of all other functions are resolved together and once, so a whole analysis would save nothing.
            return sum(unit.end - unit.start for unit in units.values()) // 2 if operator else 0

        return self._stored(key, " ".join(map(str, units)), work)

    def of_made_names(self, words: Sequence[str]) -> Result:
        """The names that macros paste together from some words, or that those words are aliases of."""

        def work() -> int:
            path, text = self._path, self._context.text(self._path)
            offsets = sorted(offset for word in words for offset in word_offsets(text, to_bytes(word)))
            source = self._context.source(path) if offsets else None
            occurrences = source.implicit_occurrences(offsets) if source else []
            self._add_made(occurrences)
            return _COST_OF_A_NAME * len(occurrences)

        return self._stored(MADE_NAMES, " ".join(words), work)

    def _stored(self, key: str, extent: str, work: Callable[[], int]) -> Result:
        with self._results.deriving() as read:
            with self._context.recorder.recording(read):
                cost = _COST_OF_A_FILE + work()
            scopes = [(name, function and tuple(function), in_arm) for name, function, in_arm in self._scopes]
            value = marshal.dumps(([*map(tuple, self._resolutions)], scopes))
            uses = [(target, target in self._exactly_used, each.tobytes()) for target, each in self._uses.items()]
            result = Result(key, self._path, value, flattened(read), cost, extent, uses)
            self._results.add(result)
        return result

    def _add_names(self, occurrences: Iterable[Occurrence], with_constructors: bool) -> None:
        path, resolver = self._path, self._resolver
        source = self._context.source(path) if is_c_source(path) else None
        for occurrence in occurrences:
            name, offset = occurrence.name, occurrence.offset
            if occurrence.declares is not None or offset in self._declarations_of(name):
                continue
            meaning = resolver.meaning(path, occurrence)
            first, is_unresolved = meaning.first, _is_unresolved(meaning)
            if not is_unresolved and (first is None or (first.flags & LOCAL and _is_private_to_a_function(meaning))):
                continue
            may_be_member = source is None or (
                (is_unresolved or any(group[0].kind == "field" for group in meaning.groups))
                and source.may_be_member(offset)
            )
            (role, effect), scope = resolver.role(path, occurrence, meaning), self._scope(offset)
            self._add(offset, name, meaning, Resolution("spelled", role, meaning.doubt, effect, may_be_member), scope)
            if with_constructors and occurrence.arguments is not None and first and first.kind in (*TAGS, "typedef"):
                called = resolver.constructors_called(path, occurrence, meaning)
                self._add(offset, name, called, Resolution("constructed", "call", called.doubt), scope)

    def _add_made(self, occurrences: Iterable[Occurrence]) -> None:
        text = self._context.text(self._path)
        for each in occurrences:
            meaning = self._resolver.meaning(self._path, each)
            doubt, scope = doubt_and_scope_of_made(self._places, self._path, each)
            role, effect = self._resolver.role(self._path, each, meaning)
            self._add(each.offset, each.name, meaning, Resolution("made", role, meaning.doubt or doubt, effect), scope)
            # A search always looks at such a word in the declaration's own file.
            if not (meaning.doubt or doubt) and token_at(text, each.offset) in runs_of_parts(each.name):
                own = (decl for group in meaning.groups for decl in group if decl.written_at[0] == self._path)
                self._exactly_used.update(self._id_of(decl) for decl in own if decl.name == each.name)

    def _add_calls_in(self, units: Iterable[Decl], name: str) -> None:
        for unit in units:
            operations = self._resolver.operations(unit)
            self._add_calls((each for each in operations if not name or self._resolver.may_call(each, name)), name)
            self._checkpoint()

    def _add_calls(self, operations: Iterable[Operation], only_name: str = "") -> None:
        path, calls_of = self._path, self._resolver.implicit_calls
        # A macro's argument may be read twice, and counts once.
        for offset, name, meaning in dict.fromkeys(call for each in operations for call in calls_of(path, each)):
            if name == only_name or not only_name:
                resolution = Resolution("implicit", "call", meaning.doubt)
                self._add(offset, name, meaning, resolution, self._scope(offset))

    def _scope(self, offset: int) -> Scope:
        start, end, scope = self._last_scope
        if not start <= offset < end:
            scope = self._places.scope(self._path, offset)
            self._last_scope = offset, self._places.end_of_scope(self._path, offset), scope
        return scope

    def _add(self, offset: int, name: str, meaning: Meaning, resolution: Resolution, scope: Scope) -> None:
        position, key = self._scopes.setdefault(scope, len(self._scopes)), (name, meaning, resolution)
        if (filings := self._filings.get(key)) is None:
            filings = self._filings[key] = [self._filing(*each) for each in self._targets(*key)]
        for uses, number in filings:
            uses.extend((offset, number, position))

    def _targets(self, name: str, meaning: Meaning, resolution: Resolution) -> Iterator[tuple[int, Resolution]]:
        first = meaning.first
        for group in meaning.groups:
            role = role_of(resolution.role, group[0])
            of_group = resolution if role == resolution.role else resolution._replace(role=role)
            for decl in group:
                if decl.name == name:
                    self._context.note_name(decl.path, name)
                    yield self._id_of(decl), of_group
        home = None
        if first is not None and first.flags & SPECIALISED and first.kind in CLASSES:
            home = self._resolver.home_of(first)
        if home is not None or _is_unresolved(meaning):
            reach = meaning.reach if _is_unresolved(meaning) else ""
            yield id_of_name(name), Resolution(*resolution[:5], True, reach, home, bool(meaning.groups))

    def _filing(self, target: int, resolution: Resolution) -> "tuple[array[int], int]":
        if resolution.origin == "spelled" and not resolution.doubt:
            self._exactly_used.add(target)
        return self._uses.setdefault(target, array("I")), self._resolutions.setdefault(
            resolution, len(self._resolutions)
        )

    def _declarations_of(self, name: str) -> set[int]:
        if name not in self._declared:
            facts = self._context.facts(self._path)
            decls = facts.named(name) if facts else []
            self._declared[name] = {each.offset for each in decls if each.kind != "using" and not each.flags & MADE}
        return self._declared[name]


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


def _target_id(path: str, name: str, position: int) -> int:
    """Its high bits follow from the path alone, so that the uses of one header's declarations lie together on disk."""
    digest = blake2b(to_bytes(f"{position} {name} {path}"), digest_size=6).digest()
    return zlib.crc32(to_bytes(path)) >> 17 << 48 | int.from_bytes(digest)


def _is_unresolved(meaning: Meaning) -> bool:
    return bool(meaning.doubt) and (meaning.is_guess or not meaning.groups)


def _is_private_to_a_function(meaning: Meaning) -> bool:
    """A function or variable that a block declares may be one that is defined outside it."""
    decls = (decl for group in meaning.groups for decl in group)
    return all(decl.flags & LOCAL and decl.kind not in ("function", "variable") for decl in decls)


def _steps(offsets: Sequence[int], stored: Facts | None) -> Iterator[list[int]]:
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
