"""A class's definition and its bases."""

from collections.abc import Iterable, Iterator, Sequence
from typing import overload

from xnav.languages.cpp.ir.declarations import DEFINITION, LOCAL, OPEN, SPECIALISED, TAGS, Decl, is_member
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import ranking
from xnav.languages.cpp.resolve.inference import templates, written_types
from xnav.languages.cpp.resolve.lookup import namespaces, scopes
from xnav.languages.cpp.resolve.memo import memoized
from xnav.languages.cpp.resolve.results import Hit
from xnav.languages.cpp.resolve.types import (
    UNKNOWN_TYPE,
    ClassType,
    Declared,
    EnumType,
    Environment,
    Type,
    flattened,
    plain,
)
from xnav.languages.prelude import PRELUDE

MOST_ANCESTORS = 300
"""A template can derive from ever new instances of itself."""


@overload
def complete(context: Context, of: ClassType, path: str) -> ClassType: ...
@overload
def complete(context: Context, of: Declared, path: str) -> Declared: ...
@overload
def complete(context: Context, of: Type, path: str) -> Type: ...
def complete(context: Context, of: Type, path: str) -> Type:
    """A class with its definition found, and the specialisation that its arguments select."""
    if isinstance(of, ClassType):
        of = with_definition(context, of, path)
        if not of.arguments:
            return of
        chosen = templates.select(context, of, path).chosen
        if chosen.decl.flags & DEFINITION or not context.is_included(path):
            return chosen
        # A header may count on its includer for the specialisations of a template that is only declared.
        includer = context.preprocessor.including_source(path) or min(context.includers(path))
        return templates.select(context, of, includer).chosen
    if isinstance(of, EnumType) and not of.decl.flags & DEFINITION:
        return of._replace(decls=definitions_of(context, of.decl, path) or of.decls)
    return of


def with_definition(context: Context, of: ClassType, path: str) -> ClassType:
    if of.decl.flags & (DEFINITION | SPECIALISED) or not (found := definitions_of(context, of.decl, path)):
        return of
    arguments = of.arguments and templates.with_defaults(context, found[0], _given(of.arguments), {})
    return of._replace(decls=found, arguments=arguments)


@memoized(())
def definitions_of(context: Context, forward: Decl, path: str) -> tuple[Decl, ...]:
    """The definitions of a class that is only declared: those that `path` sees, else the nearest."""
    home, name = scopes.home_of(context, forward), forward.name

    def defining(decls: Iterable[Decl]) -> list[Decl]:
        tags = (decl for decl in decls if decl.kind in TAGS and decl.flags & (DEFINITION | SPECIALISED) == DEFINITION)
        return [decl for decl in tags if scopes.home_of(context, decl) == home]

    is_nested = is_member(forward)
    found = [] if is_nested else defining(namespaces.visible(context, path, name).get(scopes.space_of(forward), ()))
    found = found or defining(context.visible_members(path, name))
    if found or forward.flags & LOCAL or forward.path == PRELUDE:
        return tuple(found)
    if forward.detail.template and any(decl.flags & SPECIALISED for decl in context.named(forward.path, name)):
        return ()  # Such a template is only ever defined by its specialisations.
    found = [] if is_nested else defining(context.in_headers(name))
    found = found or defining(context.everywhere(name, member=False) + context.everywhere(name, member=True))
    return tuple(ranking.nearest(context, found, forward.path))


def bases(context: Context, of: ClassType) -> tuple[Type, ...]:
    """A complete class's direct bases, each complete."""
    for decl in of.decls:
        if decl.detail.bases:
            return _bases(context, plain(of))
    return ()


def ancestors(context: Context, of: Type) -> Iterator[tuple[Type, int]]:
    """A complete class and all its bases, nearest first, each with its distance."""
    queue, seen = [(of, 0)], {plain(of)}
    for each, distance in queue:
        yield each, distance
        if isinstance(each, ClassType) and len(queue) < MOST_ANCESTORS:
            for base in bases(context, each):
                if base not in seen:
                    seen.add(base)
                    queue.append((base, distance + 1))


def derives_from(context: Context, derived: ClassType, base: ClassType) -> bool:
    """Whether a complete class has another among its bases, with whatever template arguments."""
    family = ancestors(context, derived)
    return any(distance and isinstance(each, ClassType) and is_same(each, base) for each, distance in family)


def is_same(one: Declared, other: Declared) -> bool:
    """Two files can know one class through different declarations, so this compares where they are declared."""
    a, b = one.decl, other.decl
    return a is b or (a.name == b.name and bool(a.name) and scopes.written_path(a) == scopes.written_path(b))


def fields(context: Context, of: ClassType) -> list[Hit]:
    """The parts of a complete aggregate, in the order of its initialisers."""
    for holder, _ in ancestors(context, of):
        if isinstance(holder, ClassType) and (own := [each for each in context.parts(holder.decl) if _is_part(each)]):
            return [Hit(each, holder) for each in own]
    return []


@memoized((UNKNOWN_TYPE,))
def _bases(context: Context, of: ClassType) -> tuple[Type, ...]:
    found: list[Type] = []
    for decl in of.decls:
        env = Environment(scopes.scope_of_bases(context, decl), decl.path, templates.bindings_of(of))
        written = flattened([written_types.evaluate(context, each, env) for each in decl.detail.bases])
        found += [plain(complete(context, base, decl.path)) for base in written]
    return tuple(found)


def _is_part(member: Decl) -> bool:
    return member.kind == "field" or bool(member.flags & OPEN and member.kind != "enum")


def _given(arguments: Sequence[Type]) -> list[Type]:
    """Template arguments without the trailing ones that a forward declaration had no default for."""
    given = list(flattened(tuple(arguments)))
    while given and given[-1] == UNKNOWN_TYPE:
        given.pop()
    return given
