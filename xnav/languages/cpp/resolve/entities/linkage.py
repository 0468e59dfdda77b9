"""Which declarations in different files are of one entity, in a tree that may hold several programs."""

from itertools import chain
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import (
    C_LINKAGE,
    DEFINITION,
    QUALIFIED,
    SPECIALISED,
    STATIC,
    TAGS,
    UNTYPED,
    Decl,
    is_member,
)
from xnav.languages.cpp.ir.written import last_word
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import identity
from xnav.languages.cpp.resolve.inference import classes, signatures
from xnav.languages.cpp.resolve.lookup import scopes
from xnav.languages.cpp.resolve.memo import cached, memoized
from xnav.languages.cpp.resolve.results import Hit
from xnav.workspace.build.platforms import board_folder, is_of_another_program
from xnav.workspace.file_kinds import is_c_source, is_source

_FEW_NAMESAKES = 8


def linked_declarations(context: Context, known: list[Decl]) -> list[Decl]:
    """The other declarations of what the `known` ones declare outside any class, in any language."""
    typed = [decl for decl in known if not decl.flags & UNTYPED]
    name = known[-1].name
    if not typed and known[-1].flags & STATIC:
        return [decl for decl in context.named(known[-1].path, name) if decl.flags & UNTYPED]
    if typed:
        others = _namespace_declarations(context, typed[-1], typed)
        if not _may_be_defined_elsewhere(context, typed + others):
            return others
    else:
        others = _declaring_a_plain_symbol(context, name)
    return others + _untyped(context, name)


@cached
def _untyped(context: Context, name: str) -> list[Decl]:
    return [decl for decl in context.everywhere(name, member=False) if decl.flags & (UNTYPED | STATIC) == UNTYPED]


def _may_be_defined_elsewhere(context: Context, entity: list[Decl]) -> bool:
    """Whether assembly or a linker script may define an entity: it is declared, and the linker knows it by its name."""
    first = entity[0]
    if first.kind not in ("function", "variable") or scopes.home_of(context, first):
        return any(decl.flags & C_LINKAGE and not decl.flags & DEFINITION for decl in entity)
    if all(decl.flags & DEFINITION for decl in entity) or any(map(identity.is_internal, entity)):
        return False
    is_defined_in_cpp = any(decl.flags & DEFINITION and not context.is_c(decl.path) for decl in entity)
    return not is_defined_in_cpp or any(decl.flags & C_LINKAGE for decl in entity)


def _declaring_a_plain_symbol(context: Context, name: str) -> list[Decl]:
    """The declarations in C and C++ of what assembly or a linker script defines, with their other definitions."""
    found: dict[Decl, None] = {}
    seen: set[Decl] = set()
    for decl in context.everywhere(name, member=False):
        if decl.kind in ("function", "variable") and not decl.flags & DEFINITION and decl not in seen:
            entity = [decl, *_namespace_declarations(context, decl, [decl])]
            seen.update(entity)
            if _may_be_defined_elsewhere(context, entity):
                found.update(dict.fromkeys(entity))
    return list(found)


def _namespace_declarations(context: Context, first: Decl, known: list[Decl]) -> list[Decl]:
    """The other declarations of what `first`, which is among the `known` ones, declares outside any class."""
    namesakes, has_rivals = _namesakes(context, first, known)
    others = [each for each in namesakes if each not in known]
    if first.kind == "namespace":
        return others
    if first.kind in TAGS:
        return _class_declarations(context, known, others)
    files = {decl.path for decl in known}
    if first.kind in ("typedef", "enumerator", "concept"):
        return [each for each in others if each.path in files or _repeats_typedef(context, each, first)]
    others = [
        each for each in others if not each.kind == first.kind == "function" or _is_same_function(context, first, each)
    ]
    own = known + [each for each in others if each.path in files]
    if any(map(identity.is_internal, own)):
        return [each for each in others if _are_related(context, each, first)]
    private = {each.path for each in others if identity.is_internal(each)}
    others = [each for each in others if each.path not in private]
    if not has_rivals and len({each.path for each in known + others if each.flags & DEFINITION}) < 2:
        return others
    return _of_one_program(context, own, others)


class _Namesakes(NamedTuple):
    shared: list[Decl]
    """Those that other files can see or link to."""
    by_program: dict[str, list[Decl]]
    """By source file, those of the files that define the name and that nothing includes."""


def _namesakes(context: Context, first: Decl, known: list[Decl]) -> tuple[list[Decl], bool]:
    """The declarations with the same qualified name and of the same family, but for those that surely are another's.

    Also returns whether any definition was left out as that of another program.
    """
    home, kind = scopes.home_of(context, first), identity.kind_of(context, first)
    is_unlinked = first.kind in ("typedef", "enumerator") or (
        first.kind not in TAGS and any(decl.flags & DEFINITION and decl.flags & STATIC for decl in known)
    )
    decls, has_rivals = _at_home(context, context.named(first.path, first.name), home), False
    if not is_unlinked and kind in ("function", "variable"):
        decls += _at_home(context, context.in_unindexed_headers(first.path, first.name), home)
    if is_unlinked and not home:
        decls += _at_home(context, context.in_reach(first.path, first.name), home)
    else:
        is_qualified = bool(home) and first.kind not in ("namespace", "typedef", "enumerator")
        table = _by_parameters(context, first.name, home, is_qualified)
        own = _parameters_key(context, first) if len(table) > 1 else None
        for shared, by_program in (
            table.values() if own is None else (table[key] for key in (own, None) if key in table)
        ):
            is_alone = first.flags & DEFINITION and first.path in by_program and first.kind in ("function", "variable")
            if is_alone and (_is_main(first) or all(each.flags & DEFINITION for each in shared)):
                has_rivals |= len(by_program) > 1
                decls = shared + decls
            else:
                decls = [*shared, *chain.from_iterable(by_program.values()), *decls]
    found = [
        each
        for each in sorted(set(decls), key=lambda decl: (bool(decl.flags & QUALIFIED), decl.path, decl.index))
        if not each.flags & UNTYPED
        and (identity.family(each) == identity.family(first) or identity.kind_of(context, each) == kind)
        and each.detail.specialises == first.detail.specialises
        and not (each.flags ^ first.flags) & SPECIALISED
    ]
    return found, has_rivals


def _at_home(context: Context, decls: list[Decl], home: tuple[str, ...]) -> list[Decl]:
    outside_classes = (each for each in decls if each.flags & QUALIFIED or not is_member(each))
    return [each for each in outside_classes if scopes.home_of(context, each) == home]


@memoized({})
def _by_parameters(
    context: Context, name: str, home: tuple[str, ...], may_be_qualified: bool
) -> dict[tuple[str, ...] | None, _Namesakes]:
    """A namespace's declarations of a name, so arranged that each of hundreds need not meet all the others."""
    decls = context.everywhere(name, member=False)
    if not home and any(each.kind == "function" and not each.flags & DEFINITION for each in decls):
        decls = [*dict.fromkeys(decls + context.pasted_in_sources(name))]
    if may_be_qualified:
        beside = (each for each in context.everywhere(name, member=True, beside=home[-1]) if each.flags & QUALIFIED)
        decls = decls + [each for each in beside if last_word(each.detail.qualifier) == home[-1]]
    decls = _at_home(context, decls, home)
    if len(decls) <= _FEW_NAMESAKES:
        return {None: _Namesakes(decls, {})}
    defining = {each.path for each in decls if each.flags & DEFINITION and is_source(each.path)}
    programs = {path for path in defining if not context.includers(path)}
    table: dict[tuple[str, ...] | None, _Namesakes] = {}
    for decl in decls:
        shared, by_program = table.setdefault(_parameters_key(context, decl), _Namesakes([], {}))
        (by_program.setdefault(decl.path, []) if decl.path in programs else shared).append(decl)
    return table


def _parameters_key(context: Context, decl: Decl) -> tuple[str, ...] | None:
    """Two declarations of one entity have the same key, unless one has None."""
    if decl.kind != "function" or context.is_c(decl.path) or _is_main(decl):
        return None
    return signatures.outline(context, Hit(decl))


def _is_main(decl: Decl) -> bool:
    return decl.name == "main" and decl.parent is None


def _repeats_typedef(context: Context, other: Decl, first: Decl) -> bool:
    if first.kind != "typedef" or first.detail.type[0] == "in_place" or other.detail.type != first.detail.type:
        return False
    return bool(scopes.home_of(context, first)) or _are_related(context, other, first)


def _of_one_program(context: Context, known: list[Decl], others: list[Decl]) -> list[Decl]:
    """Several files define the name. Those that share a declaration are variants; the rest are other programs."""
    declarations = [each for each in known + others if not each.flags & DEFINITION]

    def supplies(definition: Decl, declaration: Decl) -> bool:
        """The linker takes any definition of a name of C, whatever its file includes. A tree's tools and tests may
        have a name of their own that is spelled alike."""
        if not definition.flags & DEFINITION or declaration.flags & DEFINITION or is_source(declaration.path):
            return False
        if _is_main(definition) or is_of_another_program(declaration.path, definition.path):
            return False
        is_c = context.is_c(definition.path) or definition.flags & C_LINKAGE
        if is_c and not is_of_another_program(definition.path, declaration.path):
            return True
        has_own = any(_are_related(context, definition, each) for each in declarations)
        return bool(is_c or board_folder(definition.path)) and not has_own

    def is_related_to_any(decl: Decl, decls: list[Decl]) -> bool:
        return any(_are_related(context, decl, each) or supplies(decl, each) or supplies(each, decl) for each in decls)

    if not any(decl.flags & DEFINITION or not is_source(decl.path) for decl in known):
        return others
    shared = [each for each in declarations if is_related_to_any(each, known)]
    definitions = [each for each in others if each.flags & DEFINITION]
    is_main = any(_is_main(decl) and decl.flags & DEFINITION for decl in known)
    kept = [each for each in definitions if is_related_to_any(each, [] if is_main else known + shared)]
    if not kept and not any(decl.flags & DEFINITION for decl in known):
        return others
    elsewhere = [each for each in definitions if each not in kept]
    return kept + [each for each in declarations if each in shared or not is_related_to_any(each, elsewhere)]


def _class_declarations(context: Context, known: list[Decl], others: list[Decl]) -> list[Decl]:
    defining_files = {each.path for each in known + others if each.flags & DEFINITION}
    if len(defining_files) < 2 and not any(map(identity.is_internal, known + others)):
        return others
    definitions = [each for each in known if each.flags & DEFINITION]
    files = {each.path for each in definitions or classes.definitions_of(context, known[0], known[0].path)}

    def is_defined_there(forward: Decl) -> bool:
        return any(found.path in files for found in classes.definitions_of(context, forward, forward.path))

    return [each for each in others if each.path in files or (not each.flags & DEFINITION and is_defined_there(each))]


def _are_related(context: Context, one: Decl, other: Decl) -> bool:
    """Whether the file of one declaration sees that of the other."""
    return one.path == other.path or one.path in context.visible(other.path) or other.path in context.visible(one.path)


def _is_same_function(context: Context, one: Decl, other: Decl) -> bool:
    if is_c_source(one.path) or is_c_source(other.path):
        cpp = other if is_c_source(one.path) else one
        return not is_source(cpp.path) or is_c_source(cpp.path) or signatures.are_same(context, Hit(one), Hit(other))
    is_elsewhere = one.path != other.path or identity.are_variants(one, other)
    if context.is_c(one.path) and context.is_c(other.path) and is_elsewhere:
        return True
    if len(one.detail.template) != len(other.detail.template) or not signatures.are_same(context, Hit(one), Hit(other)):
        return False
    # Two definitions of a template in one file differ in their constraints.
    return is_elsewhere or not (one.detail.template and one.flags & other.flags & DEFINITION)
