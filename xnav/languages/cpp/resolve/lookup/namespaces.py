"""Lookup in namespaces: what a file sees through its includes, and what it may count on without them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from xnav.languages.cpp.ir.declarations import DEFINITION, STATIC, TAGS, Decl, is_member
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import ranking
from xnav.languages.cpp.resolve.lookup import directives, names, scopes
from xnav.languages.cpp.resolve.memo import cached, memoized
from xnav.languages.cpp.resolve.results import CIRCULAR, NOT_INCLUDED, NOTHING, Found, Hit, Sort
from xnav.languages.cpp.resolve.types import Space
from xnav.languages.prelude import PRELUDE
from xnav.workspace.file_kinds import is_c_source, is_fragment, is_source

MACROS: Space = ("#",)
"""Macros belong to no namespace, and are filed under this one."""

_Table = dict[Space, list[Decl]]
_Levels = Callable[[], list[list[Space]]]


@cached
def visible(context: Context, path: str, name: str) -> _Table:
    """The namespace-level declarations of a name that a file sees, by namespace."""
    found: _Table = {}
    for other in context.visible_naming(path, name):
        is_inlined = other != path and _is_inlined(context, other)
        for space, decls in _in_file(context, other, name).items():
            if space == MACROS or not is_inlined:
                found.setdefault(space, []).extend(decls)
    return found


@cached
def from_includer(context: Context, path: str, name: str) -> _Table:
    """What a file that is included sees of a name through its includer, as in a unity build.

    For a header, what the includer itself declares is left out: each of its other includers would have its own.
    """
    includer = _includer(context, path)
    table = visible(context, includer, name) if includer else {}
    if is_source(path) or not any(is_source(decl.path) for decls in table.values() for decl in decls):
        return table
    return {}


@memoized(Found((), CIRCULAR))
def unqualified(context: Context, space: Space, name: str, path: str, sort: Sort, in_blocks: Sequence[Space]) -> Found:
    """Look a name up from a namespace outwards. `in_blocks` are nominated by directives inside the function."""

    def levels(start: Space = space) -> list[list[Space]]:
        return directives.unqualified_levels(directives.in_force(context, path), start, in_blocks)

    found = _search(context, levels, space, name, path, sort)
    if _may_be_misplaced(context, found, path) and (table := _as_included(context, name, path)):
        start = space if is_fragment(path) else scopes.around_include(context, path) + space
        hits = _first_level(context, table, partial(levels, start), start, sort)
        return Found(hits) if hits else found
    return found


def qualified(context: Context, space: Space, name: str, path: str, sort: Sort) -> Found:
    """Look a name up after `space::`."""

    def levels(start: Space = space) -> list[list[Space]]:
        return directives.qualified_levels(directives.in_force(context, path), start)

    table = visible(context, path, name)
    if len(table) == 1 and space in table and (hits := names.select(context, table[space], sort)):
        return Found(hits)
    found = _search(context, levels, None, name, path, sort)
    if space[:1] == ("std",) or not _may_be_misplaced(context, found, path):
        return found
    table = _as_included(context, name, path)
    for start in (space, scopes.around_include(context, path) + space) if table else ():
        if hits := _first_level(context, table, partial(levels, start), None, sort):
            return Found(hits)
    return found


def _may_be_misplaced(context: Context, found: Found, path: str) -> bool:
    """A header's declarations are filed under the namespaces that it opens itself, but it may be included in another.

    To know that costs its includer's facts, so it is asked only where a lookup finds nothing, or rival definitions.
    """
    if len(found.hits) == 1 or path == PRELUDE or context.is_c(path):
        return False
    # An alias may be repeated, so its definitions are no rivals.
    rivals = {decl.path for decl, _ in found.hits if decl.flags & DEFINITION and decl.kind != "typedef"}
    return not found.hits or len(rivals) > 1


@cached
def _as_included(context: Context, name: str, path: str) -> _Table:
    """The declarations of a name, each under the namespace that it has where its header is included."""
    table = visible(context, path, name) or from_includer(context, path, name)
    if not table and not is_source(path):
        table = _by_space(_not_inlined(context, context.in_headers(name)))
    found: _Table = {}
    for space, decls in table.items():
        for decl in decls if space != MACROS else ():
            is_own = decl.path == PRELUDE or is_source(decl.path) or is_fragment(decl.path)
            found.setdefault(space if is_own else scopes.around_include(context, decl.path) + space, []).append(decl)
    return found


def _search(context: Context, levels: _Levels, start: Space | None, name: str, path: str, sort: Sort) -> Found:
    table = visible(context, path, name)
    if hits := _first_level(context, table, levels, start, sort):
        return Found(hits)
    if path == PRELUDE or MACROS in table:
        return NOTHING
    inherited = from_includer(context, path, name)
    if hits := _first_level(context, inherited, levels, start, sort):
        return Found(hits)
    if start is not None and (table or inherited) and (includer := _includer(context, path)):
        # A using-directive above the `#include` is in force here too.
        theirs = partial(directives.unqualified_levels, directives.in_force(context, includer), start)
        if hits := _first_level(context, inherited or table, theirs, start, sort):
            return Found(hits)
    return NOTHING if MACROS in inherited else _not_included(context, levels, start, name, path, sort)


def _includer(context: Context, path: str) -> str | None:
    return None if path == PRELUDE or context.stands_alone(path) else context.preprocessor.including_source(path)


def _not_included(context: Context, levels: _Levels, start: Space | None, name: str, path: str, sort: Sort) -> Found:
    """Look among the declarations that a file does not include."""
    hits = _first_level(context, _by_space(_not_inlined(context, context.in_headers(name))), levels, start, sort)
    # A struct can be named before any declaration, and a C function called with none.
    if not hits and (
        sort == "tag"
        or is_c_source(path)
        or not is_source(path)
        or (start is not None and sort == "name" and context.says_extern(path, name))
    ):
        decls = context.everywhere(name, member=False)
        if is_source(path):
            decls = [each for each in decls if each.kind in TAGS or _is_linked(each)]
        hits = _first_level(context, _by_space(_not_inlined(context, decls)), levels, start, sort)
    near = ranking.nearest(context, (hit.decl for hit in hits), path)
    # A header may lean on what its includer has included; a source file's global name is likelier the system's.
    is_global = any(not scopes.space_of(each.parent) and not _is_linked(each) for each in near)
    doubt = NOT_INCLUDED if is_global and context.stands_alone(path) else ""
    return Found(tuple(hit for hit in hits if hit.decl in near), doubt)


def _first_level(context: Context, table: _Table, levels: _Levels, start: Space | None, sort: Sort) -> tuple[Hit, ...]:
    if not table or (len(table) == 1 and MACROS in table):
        return ()
    if start is not None and len(table) == 1:
        # Only one namespace has the name. If it encloses the use, no using-directive can matter.
        ((space, decls),) = table.items()
        if space == start[: len(space)]:
            return names.select(context, decls, sort)
    for level in levels():
        decls = [decl for space in level for decl in table.get(space, ())]
        if decls and (hits := names.select(context, decls, sort)):
            return hits
    return ()


@cached
def _in_file(context: Context, path: str, name: str) -> _Table:
    return _by_space(context.named(path, name))


def _by_space(decls: Iterable[Decl]) -> _Table:
    found: _Table = {}
    for decl in decls:
        if not is_member(decl):
            found.setdefault(MACROS if decl.kind == "macro" else scopes.space_of(decl.parent), []).append(decl)
    return found


def _is_inlined(context: Context, path: str) -> bool:
    """Whether a file is a fragment whose declarations its includer has too, and in their true namespace."""
    return is_fragment(path) and bool(scopes.around_include(context, path))


def _not_inlined(context: Context, decls: Iterable[Decl]) -> list[Decl]:
    return [decl for decl in decls if not _is_inlined(context, decl.path)]


def _is_linked(decl: Decl) -> bool:
    return decl.kind in ("function", "variable") and not decl.flags & STATIC
