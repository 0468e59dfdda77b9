"""Using-directives and inline namespaces: which other namespaces a lookup in one must also search."""

from collections.abc import Iterable, Sequence

from xnav.languages.cpp.ir.declarations import OPEN, Decl
from xnav.languages.cpp.ir.terms import USING
from xnav.languages.cpp.ir.written import last_word
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.lookup import namespaces, scopes
from xnav.languages.cpp.resolve.memo import cached, depth_limited, memoized
from xnav.languages.cpp.resolve.types import Space

Nominations = dict[Space, list[Space]]
"""For each namespace, those whose names its using-directives and inline namespaces bring in."""
Levels = list[list[Space]]
"""The namespaces to search. The first level that has the name ends the search."""
_Nomination = tuple[Space, Space]


@memoized({})
def in_force(context: Context, path: str) -> Nominations:
    paths = context.visible_declaring(path, USING)
    return _table(each for other in paths for each in (*_inline(context, other), *_directives(context, other)))


def unqualified_levels(nominations: Nominations, space: Space, in_blocks: Sequence[Space] = ()) -> Levels:
    """Innermost first. A nominated namespace counts where its path and the directive's meet."""
    levels = [[space[:length]] for length in range(len(space) + 1)]
    for length in range(len(space), -1, -1):
        extra = list(in_blocks) if length == len(space) else []
        for other in extra + _nominated(nominations, [space[:length], *extra]):
            shared = next((n for n in range(min(length, len(other)), 0, -1) if other[:n] == space[:n]), 0)
            if other not in levels[shared]:
                levels[shared].append(other)
    return levels[::-1]


def qualified_levels(nominations: Nominations, space: Space) -> Levels:
    """The namespace itself with its inline ones, then those that it nominates."""
    inline = [other for other in nominations.get(space, ()) if other[:-1] == space]
    return [[space, *inline], _nominated(nominations, [space])]


def _nominated(nominations: Nominations, spaces: list[Space]) -> list[Space]:
    found = list(spaces)
    for space in found:
        found += [other for other in nominations.get(space, ()) if other not in found]
    return found[len(spaces) :]


def _table(nominations: Iterable[_Nomination]) -> Nominations:
    table: Nominations = {}
    for space, target in dict.fromkeys(nominations):
        table.setdefault(space, []).append(target)
    return table


@cached
def _inline(context: Context, path: str) -> list[_Nomination]:
    stored = context.facts(path)
    opened = stored.of_kind("namespace") if stored else ()
    return [(scopes.space_of(decl.parent), scopes.space_of(decl)) for decl in opened if decl.flags & OPEN]


@memoized(())
def _directives(context: Context, path: str) -> Sequence[_Nomination]:
    """Each directive is resolved with only the earlier ones in force, so ordinary lookup cannot serve."""
    stored = context.facts(path)
    found: list[_Nomination] = []
    for decl in stored.of_kind("directive") if stored else ():
        if (target := _namespace_named(context, decl, found)) is not None:
            found.append((scopes.space_of(decl), target))
    return found


@depth_limited(None)
def _namespace_named(context: Context, decl: Decl, earlier: Sequence[_Nomination]) -> Space | None:
    """The namespace that a using-directive or a namespace alias names."""
    written = decl.detail.type
    if written[0] != "qualifier":
        return None
    space = scopes.space_of(decl.parent)
    for position, part in enumerate(written[1]):
        word = last_word((part,))
        if not word:
            space = ()
            continue
        found = _namespace_in(context, decl, word, space, bool(position), earlier)
        if found is None:
            return None
        if found.detail.type[0] != "qualifier":
            space = scopes.space_of(found)
        elif (aliased := _namespace_named(context, found, earlier)) is not None:
            space = aliased
        else:
            return None
    return space


def _namespace_in(
    context: Context, user: Decl, word: str, space: Space, is_qualified: bool, earlier: Sequence[_Nomination]
) -> Decl | None:
    path = user.path
    visible = [decl for decls in namespaces.visible(context, path, word).values() for decl in decls]
    for is_visible in (True, False):
        decls = visible if is_visible else context.in_headers(word)
        table = {scopes.space_of(decl.parent): decl for decl in decls if decl.kind == "namespace" and decl is not user}
        if len(table) == 1 and (home := next(iter(table))) == (space if is_qualified else space[: len(home)]):
            return table[home]
        nominations = _table([*_before(context, path), *earlier]) if table else {}
        levels = qualified_levels(nominations, space) if is_qualified else unqualified_levels(nominations, space)
        if found := next((table[each] for level in levels for each in level if each in table), None):
            return found
    return None


def _before(context: Context, path: str) -> Iterable[_Nomination]:
    """What is in force before a file's own directives. Files that include one another come in no known order."""
    for other in context.visible_declaring(path, USING):
        yield from _inline(context, other)
        if path not in context.visible(other):
            yield from _directives(context, other)
