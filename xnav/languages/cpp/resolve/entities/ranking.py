"""Which of several declarations a use most likely reaches, under the build in force.

A build only orders declarations. None is dropped here for being left out of it.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from xnav.languages.cpp.ir.declarations import CONFIGURED, FUNCTIONS, LOCAL, TAGS, UNTYPED, WEAK, Decl
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import identity
from xnav.languages.directives.truth import Truth
from xnav.languages.prelude import PRELUDE
from xnav.workspace.build.platforms import Fit
from xnav.workspace.file_kinds import is_source
from xnav.workspace.file_sets import closeness

if TYPE_CHECKING:
    from xnav.languages.directives.point_of_use import PointOfUse


_MOST_COMPARED = 64
"""An entity is judged by its best declarations, which come first. A struct can have thousands of others."""


class Use(NamedTuple):
    """The place that a question is asked from."""

    path: str
    offset: int | None
    """None where only the file is known. Its preprocessing is then not looked into."""


class Prospect(IntEnum):
    """How likely a declaration is to be the one that a use reaches. The least is the best."""

    COMPILED_WITH_IT = 0
    LINKED_WITH_IT = 1
    WEAK = 2
    UNLIKELY = 3
    LEFT_OUT = 4
    OTHER_PLATFORM = 5
    OTHER_PROGRAM = 6


def ranked(context: Context, decls: Sequence[Decl], use: Use) -> list[Decl]:
    """Definitions first; of those, the ones that the use most likely reaches."""
    if len(decls) < 2:
        return list(decls)
    definitions = [decl for decl in decls if identity.is_definition(context, decl)]
    defining = set(definitions)
    others = [decl for decl in decls if decl not in defining]
    # Running the preprocessor is worth it only for the answer's first rows.
    first, rest = (definitions, others) if definitions else (others, [])
    asked_at = [decl for decl in first if decl.written_at == use]
    first = [decl for decl in first if decl.written_at != use]
    point = _point(context, use) if not asked_at and _may_differ(first) else None
    return asked_at + _by_prospect(context, first, decls, use, point) + _by_nearness(context, rest, decls, use.path)


def rivals_in_order(context: Context, entities: Sequence[Sequence[Decl]], use: Use) -> list[int]:
    """The positions of entities that one name may mean, the likeliest first. Those that tie keep their order."""
    point = _point(context, use) if _may_differ([decl for decls in entities for decl in decls]) else None

    def unlikeliness(position: int) -> tuple[Prospect, bool, tuple[bool, ...]]:
        decls = entities[position]
        best = min(decls[:_MOST_COMPARED], key=lambda decl: prospect(context, decl, use, point))
        found = prospect(context, best, use, point)
        distance = context.viewpoint(use.path).distance(best.path) if found > Prospect.COMPILED_WITH_IT else ()
        return found, best.kind != "macro" or _only_repeats_its_name(context, best), distance

    return sorted(range(len(entities)), key=unlikeliness)


def typical_use(context: Context, decls: Sequence[Decl]) -> Use:
    """The end of a file of the main program that spells the name of some declarations."""
    definitions = [decl for decl in decls if identity.is_definition(context, decl)]
    if len(definitions) < 2:
        return Use(decls[0].path, None)
    user = context.preprocessor.typical_user(context.spelling(decls[0].name), [each.path for each in definitions]) or ""
    return Use(user, len(context.text(user)) if user and _may_differ(definitions) else None)


def sole_choice(context: Context, decls: Sequence[Decl], use: Use, among_all: bool) -> Decl | None:
    """The one definition that the build uses, if it surely reaches none of the others.

    Unless it is chosen `among_all` the declarations of its entity, it has to be compiled together with the use.
    """
    definitions = [decl for decl in dict.fromkeys(decls) if identity.is_definition(context, decl)]
    if not definitions or definitions[0].kind == "namespace" or any(decl.path == PRELUDE for decl in decls):
        return None
    # Wherever a class is only declared, its definition is still the one that is meant.
    decls = [decl for decl in decls if decl.kind not in TAGS or decl in definitions]
    is_alone = len(decls) == 1 or (
        len(definitions) == 1 and not any(context.is_conditional(decl.path, decl.offset) for decl in decls)
    )
    if is_alone and not definitions[0].flags & WEAK and definitions[0].path in context.visible(use.path):
        return definitions[0]
    if among_all and len(definitions) == 1 and _is_compiled_apart(context, definitions[0], use):
        is_linked = _prospect_elsewhere(context, definitions[0], use, is_known_to_be_unread=True) <= Prospect.WEAK
        return definitions[0] if is_linked else None
    point = _point(context, use)
    first, *others = _by_prospect(context, definitions, decls, use, point)
    best = prospect(context, first, use, point)
    if best > (Prospect.WEAK if among_all else Prospect.COMPILED_WITH_IT):
        return None
    # A prototype in another arm has a definition of its own somewhere.
    rivals = (
        others if among_all else [decl for decl in decls if decl is not first and _arms(decl) != _arms(first)] + others
    )
    for rival in rivals:
        chance = prospect(context, rival, use, point)
        is_overridden = chance is Prospect.WEAK and best < Prospect.WEAK
        if chance < Prospect.LEFT_OUT and not is_overridden and not _shuts_out(first, rival, chance, point):
            return None
    return first


def prospect(context: Context, decl: Decl, use: Use, point: "PointOfUse | None") -> Prospect:
    if decl.flags & LOCAL and point is None:
        return Prospect.COMPILED_WITH_IT
    reading = point.reading(*decl.written_at) if point else None
    if point is None or reading is None:
        return _prospect_elsewhere(context, decl, use, is_known_to_be_unread=point is not None)
    if reading.truth < Truth.LIKELY:
        return Prospect.LEFT_OUT if reading.truth is Truth.FALSE else Prospect.UNLIKELY
    if decl.kind == "macro" and not point.is_in_force(decl.name, reading):
        return Prospect.LINKED_WITH_IT
    return Prospect.WEAK if decl.flags & WEAK else Prospect.COMPILED_WITH_IT


def nearest(context: Context, decls: Iterable[Decl], path: str) -> list[Decl]:
    """Of declarations that a file does not include, those that it may count on."""
    decls = list(decls)
    if len({decl.path for decl in decls}) < 2:
        return decls
    seen_from = context.viewpoint(path)

    def distance(decl: Decl) -> tuple[bool, int]:
        # Every platform has its turn, so none is nearer than another to common code.
        is_far = seen_from.is_apart(decl.path, path)
        return is_far, -closeness(decl.path, path) if seen_from.fit(decl.path) is not Fit.FOREIGN else 0

    least = min(map(distance, decls))
    entered = context.preprocessor.entered_files(path) if context.has_computed_includes(path) else ()
    return [decl for decl in decls if distance(decl) == least or decl.written_at[0] in entered]


def unusualness(context: Context, decl: Decl, path: str) -> tuple[bool, Truth, tuple[bool, ...]]:
    """A key that puts first what a file's build would use, judged without running through its includes."""
    seen_from = context.viewpoint(path)
    return seen_from.fit(decl.path) is Fit.FOREIGN, _own_truth(context, decl).negated, seen_from.distance(decl.path)


def _by_prospect(
    context: Context, chosen: list[Decl], decls: Sequence[Decl], use: Use, point: "PointOfUse | None"
) -> list[Decl]:
    if len(chosen) < 2:
        return chosen

    def unlikeliness(decl: Decl) -> tuple[Prospect, bool, tuple[int, ...]]:
        found = prospect(context, decl, use, point)
        reading = point.reading(*decl.written_at) if point else None
        if reading and decl.kind == "macro" and found is Prospect.COMPILED_WITH_IT:
            # Of several that are passed, the last has replaced the others.
            return found, False, tuple(-offset for offset in reading.moment)
        is_unread_macro = reading is None and decl.kind == "macro"
        return found, reading is None, context.viewpoint(use.path).distance(decl.path) if is_unread_macro else ()

    by_nearness = chosen if chosen[0].kind == "macro" else _by_nearness(context, chosen, decls, use.path)
    return sorted(by_nearness, key=unlikeliness)


def _by_nearness(context: Context, chosen: list[Decl], decls: Sequence[Decl], path: str) -> list[Decl]:
    if len(chosen) < 2:
        return chosen
    visible = context.visible(path) if path and len({decl.path for decl in chosen}) > 1 else ()
    headers = [decl.path for decl in decls if decl.path in visible and not is_source(decl.path)][:3]
    seen_from = context.viewpoint(path)

    def distance(decl: Decl) -> tuple[bool, bool, tuple[bool, ...], bool, bool, Fit, int, str, int]:
        is_seen = decl.path in visible
        shares_header = (
            is_seen or bool(decl.flags & UNTYPED) or any(header in context.visible(decl.path) for header in headers)
        )
        near = max(closeness(decl.path, other) for other in [path, *headers])
        fit, board = seen_from.fit(decl.path), seen_from.distance(decl.path)
        is_far = fit is Fit.FOREIGN or seen_from.is_apart(decl.path, path)
        return decl.path != path, is_far, board, not is_seen, not shares_header, fit, -near, decl.path, decl.offset

    return sorted(chosen, key=distance)


def _may_differ(decls: Sequence[Decl]) -> bool:
    """Whether the preprocessor could tell some of the declarations from the others."""
    if all(decl.flags & CONFIGURED for decl in decls) or len(decls) < 2:
        return False
    if all(is_source(decl.path) for decl in decls) and len({decl.path for decl in decls}) == len(decls):
        return False
    return len({(decl.path, *_arms(decl)) for decl in decls}) > 1 or decls[0].kind == "macro"


def _is_compiled_apart(context: Context, decl: Decl, use: Use) -> bool:
    """Whether it is plain, without running the preprocessor, that a use's translation unit lacks a declaration."""
    are_sources = use.offset is not None and is_source(use.path) and decl.path != use.path
    return are_sources and context.stands_alone(decl.path) and context.stands_alone(use.path)


def _point(context: Context, use: Use) -> "PointOfUse | None":
    return None if use.offset is None else context.preprocessor.point_of_use(use.path, use.offset)


def _prospect_elsewhere(context: Context, decl: Decl, use: Use, is_known_to_be_unread: bool) -> Prospect:
    """For a declaration in a file that the use's translation unit does not enter, or may not."""
    path = decl.path
    if path == PRELUDE:
        return Prospect.LINKED_WITH_IT
    is_compiled = context.compiles(path) if is_source(path) and path != use.path else None
    if context.viewpoint(use.path).is_apart(path, use.path):
        return Prospect.OTHER_PROGRAM
    if not is_compiled and context.viewpoint(use.path).fit(path) is Fit.FOREIGN and path != use.path:
        return Prospect.OTHER_PLATFORM
    if decl.flags & CONFIGURED:
        return Prospect.LINKED_WITH_IT
    truth = _own_truth(context, decl)
    if truth is Truth.FALSE or (is_compiled is False and context.lists_its_sources):
        return Prospect.LEFT_OUT
    is_linked = decl.kind in FUNCTIONS or decl.kind == "variable" or bool(decl.flags & UNTYPED)
    is_private = not is_linked or identity.is_internal(decl) or not is_source(path)
    if truth is Truth.UNLIKELY or is_compiled is False or (is_private and is_known_to_be_unread):
        return Prospect.UNLIKELY
    if decl.flags & WEAK:
        return Prospect.WEAK
    return Prospect.COMPILED_WITH_IT if path == use.path else Prospect.LINKED_WITH_IT


def _shuts_out(chosen: Decl, rival: Decl, chance: Prospect, point: "PointOfUse | None") -> bool:
    """What is surely compiled has no rival in a file that is not entered, or in a macro that it replaced."""
    reading = point.reading(*chosen.written_at) if point else None
    if point is None or reading is None or reading.truth is not Truth.TRUE or not reading.is_surely_entered:
        return False
    other = point.reading(*rival.written_at)
    if other is None:
        return chance > Prospect.COMPILED_WITH_IT
    return chosen.kind == "macro" and (other.truth is Truth.TRUE or other.moment < reading.moment)


def _own_truth(context: Context, decl: Decl) -> Truth:
    return context.preprocessor.truth(decl.path, decl.offset) if _arms(decl) else Truth.TRUE


def _arms(decl: Decl) -> list[tuple[int, int, str]]:
    return decl.facts.arms_at(decl.offset) if decl.facts else []


def _only_repeats_its_name(context: Context, macro: Decl) -> bool:
    """`#define read read` only tells other headers that the function is there."""
    words = context.text(macro.path)[macro.offset : macro.end].split()
    return len(words) == 2 and words[0] == words[1]
