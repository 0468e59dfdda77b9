"""Which `#define`s can be in force at a place. Types, `def`, `refs`, `expand` and `info` all take this one answer.

The candidates follow from the files that a place sees or is included by, whatever the build. The build orders them.
"""

import sys
from operator import attrgetter

from xnav.languages.cpp.ir import macro_history
from xnav.languages.cpp.ir.declarations import CONFIGURED, TAKES_ARGUMENTS, Decl
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.lexical import WORD, to_bytes, to_text
from xnav.languages.cpp.preprocess.macro_lists import listed_macros
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import ranking
from xnav.languages.cpp.resolve.lookup import namespaces, other_languages
from xnav.languages.cpp.resolve.memo import cached
from xnav.languages.cpp.resolve.results import NOT_INCLUDED, Group, Meaning
from xnav.languages.words import SET_UP
from xnav.workspace.build.platforms import Fit
from xnav.workspace.file_kinds import is_fragment, is_source
from xnav.workspace.file_sets import closeness, outwards

_OFFSET = attrgetter("offset")
_INCLUDERS_SAMPLED = 8


def visible(context: Context, path: str, name: str) -> list[Decl]:
    """Every `#define` of a name in the files that `path` sees."""
    found = _by_text(context, path, name) if context.may_lack_facts else None
    return namespaces.visible(context, path, name).get(namespaces.MACROS, []) if found is None else found


@cached
def _by_text(context: Context, path: str, name: str) -> list[Decl] | None:
    """Every name may be a macro's, so this spares a jump to a local the facts of thousands of headers."""
    paths = context.visible_defining(path, name)
    return None if paths is None else [d for each in paths for d in context.named(each, name) if d.kind == "macro"]


@cached
def may_name(context: Context, path: str, name: str) -> bool:
    """False if no macro of a name can be in force anywhere in a file."""
    return bool(
        visible(context, path, name)
        or (context.is_included(path) and set_up_by_includers(context, path, name))
        or other_languages.options(context, name)
    )


def candidates(context: Context, path: str, name: str, offset: int) -> list[Decl]:
    """The `#define`s that can be in force at an offset, the likeliest first as far as that is known without a build."""
    own, others = _own_and_others(context, path, name)
    stored = context.facts(path)
    if len(others) < 2 and not own and not (stored and name in stored.undefs):
        return [*set_up_by_includers(context, path, name), *others]
    live, undefined_at = macro_history.in_force(own, _OFFSET, stored.undefs.get(name, ()) if stored else (), offset)
    found = list(live)[::-1]
    while stored and found and undefined_at >= 0 and _is_redefined_in_an_arm(stored, undefined_at, found[0], offset):
        live, undefined_at = macro_history.in_force(own, _OFFSET, stored.undefs[name], undefined_at)
        found[:0] = list(live)[::-1]
    set_up = set_up_by_includers(context, path, name)
    if undefined_at >= 0 and (found or _is_unconditional_at(stored, undefined_at)):
        leading = ((decl, context.includes_leading_to(path, decl.path)) for decl in others)
        set_up, others = (), [decl for decl, offsets in leading if any(undefined_at < at < offset for at in offsets)]
    # A header that undefines the name first means to replace the includer's own definition.
    replacing = [decl for decl in others if _replaces(decl)]
    return [*set_up, *replacing, *found, *(decl for decl in others if decl not in replacing)]


def text_at(context: Context, path: str, offset: int, name: str) -> tuple[str | None, bool]:
    """What follows a macro's name in the definition that `def` gives first, and whether the build surely uses that."""
    found = [decl for decl in candidates(context, path, name, offset) if not decl.flags & CONFIGURED]
    if not found or is_undefined(context, found, path, offset):
        return None, False
    use = ranking.Use(path, offset)
    texts = dict.fromkeys(text(context, decl) for decl in ranking.ranked(context, found, use))
    return next(iter(texts)), len(texts) == 1 or ranking.sole_choice(context, found, use, among_all=False) is not None


def text(context: Context, macro: Decl) -> str:
    return to_text(context.text(macro.path)[macro.offset + len(to_bytes(macro.name)) : macro.end])


def in_force(context: Context, path: str, occurrence: Occurrence) -> Group:
    """The `#define`s that an occurrence may be a use of."""
    defined = _used_by(context, path, occurrence)
    templates = (decl for macro in defined[:1] for decl in other_languages.in_templates(context, macro))
    options = sorted(other_languages.options(context, occurrence.name), key=lambda decl: -closeness(decl.path, path))
    return tuple(dict.fromkeys((*defined, *templates, *options))) if defined or options else ()


@cached
def is_part_of_includers(context: Context, path: str) -> bool:
    """Whether a file is a fragment, or a header that only lists uses of a macro."""
    return is_fragment(path) or (not is_source(path) and bool(listed_macros(context.text(path))))


@cached
def set_up_by_includers(context: Context, path: str, name: str) -> Group:
    """The `#define`s that are in force in other files where they include this one, at any depth."""
    setting = context.marked(SET_UP, name) if name.isidentifier() and context.is_included(path) else ()
    includers = [other for other in setting if other != path and path in context.visible(other)]
    context.extract(includers)
    found: list[Decl] = []
    for other in outwards(includers, path):
        stored, own = context.facts(other), [decl for decl in context.named(other, name) if decl.kind == "macro"]
        for offset in context.includes_leading_to(other, path) if stored and own else ():
            assert stored is not None
            found += macro_history.in_force(own, _OFFSET, stored.undefs.get(name, ()), offset)[0]
    return tuple(dict.fromkeys(found))


def not_included(context: Context, path: str, name: str) -> Meaning:
    """A macro that this file does not include. A header or fragment may get it from its includer's other headers."""
    if inherited := namespaces.from_includer(context, path, name).get(namespaces.MACROS):
        return Meaning((tuple(inherited),))
    decls = context.in_headers(name) if is_source(path) else context.everywhere(name, member=False)
    macros = tuple(ranking.nearest(context, (decl for decl in decls if decl.kind == "macro"), path))
    return Meaning((macros,), NOT_INCLUDED if context.stands_alone(path) else "") if macros else Meaning()


def variants(macro: Decl) -> list[Decl]:
    """The `#define`s of a name in one file that no `#undef` separates."""
    if macro.facts is None:
        return [macro]
    undefs = macro.facts.undefs.get(macro.name, ())
    end = next((each.at for each in undefs if each.since < macro.offset < each.at), sys.maxsize)
    own = [decl for decl in macro.facts.named(macro.name) if decl.kind == "macro"]
    return list(macro_history.in_force(own, _OFFSET, undefs, end)[0])[::-1]


def may_not_be_built(context: Context, macro: Decl, path: str) -> bool:
    """Whether some build of `path` may lack a macro.

    It may stand under an `#if`, in the header of one platform, or in a file that only sometimes includes `path`.
    """
    if not _is_unconditional_at(macro.facts, macro.offset):
        return True
    if macro.path == path:
        return False
    if macro.path not in context.visible(path):
        return not is_part_of_includers(context, path)
    return context.viewpoint(path).fit(macro.path) is not Fit.COMMON or _stands_in_for_a_platform(context, macro.path)


def is_undefined(context: Context, defined: "Group | list[Decl]", path: str, offset: int) -> bool:
    """Whether none of some definitions is in force at an offset, since one file undefines what another defines."""
    name, homes = defined[0].name, {decl.path for decl in defined}
    others = (context.facts(other) for other in context.visible_naming(path, name) if {other} != homes)
    if not any(stored and name in stored.undefs for stored in others):
        return False
    point = context.preprocessor.point_of_use(path, offset)
    readings = [reading for decl in defined if (reading := point.reading(*decl.written_at))]
    return bool(readings) and all(
        reading.moment > point.moment or point.has_ended(name, reading) for reading in readings
    )


@cached
def _own_and_others(context: Context, path: str, name: str) -> tuple[list[Decl], list[Decl]]:
    """A file's own definitions, and those of the files that it sees that last to their ends. Those that their files
    may replace come last."""
    seen = visible(context, path, name)
    lasting = [(decl, _ends_of(decl)) for decl in seen if decl.path != path]
    others = [(decl, ends) for decl, ends in lasting if not any(_is_unconditional_at(decl.facts, at) for at in ends)]
    return [decl for decl in seen if decl.path == path], [decl for decl, _ in sorted(others, key=lambda x: bool(x[1]))]


def _ends_of(macro: Decl) -> list[int]:
    undefs = macro.facts.undefs.get(macro.name, ()) if macro.facts else ()
    return [each.at for each in undefs if each.since < macro.offset < each.at and not each.is_restored]


def _is_redefined_in_an_arm(stored: Facts, undefined_at: int, macro: Decl, use: int) -> bool:
    """An `#undef` and a `#define` in an arm that has ended before a use leave the earlier definition a candidate."""
    return any(macro.offset < end < use for _, end, _ in stored.arms_at(undefined_at)[-1:])


def _replaces(macro: Decl) -> bool:
    undefs = macro.facts.undefs.get(macro.name) if macro.facts else None
    return bool(undefs and undefs[0].at < macro.offset and undefs[-1].at < macro.offset)


def _used_by(context: Context, path: str, occurrence: Occurrence) -> Group:
    name, seen = occurrence.name, visible(context, path, occurrence.name)
    if _is_in_own_expansion(context, seen, path, occurrence):
        return ()
    is_directive = occurrence.reference[0] == "macro"
    live = candidates(context, path, name, occurrence.offset)
    if not live and (is_directive or occurrence.setting == "macro"):
        later = [decl for decl in seen if decl.path == path and decl.offset > occurrence.offset]
        live = variants(later[0]) if later else seen
    if is_directive or _is_followed_by_parenthesis(context, path, occurrence):
        return tuple(live)
    object_like = [decl for decl in live if not decl.flags & TAKES_ARGUMENTS]
    # The bare name of a function-like macro is no use of it, unless it is being passed to another macro.
    is_passed = (name.isupper() and len(namespaces.visible(context, path, name)) <= 1) or not seen
    return tuple(live if is_passed and not object_like and not _names_local(occurrence) else object_like)


@cached
def _stands_in_for_a_platform(context: Context, header: str) -> bool:
    """Whether a header is only ever one choice among several, or is included by some platforms' own."""
    includers, fit = sorted(context.includers(header))[:_INCLUDERS_SAMPLED], context.viewpoint(header).fit
    return bool(includers) and all(
        fit(other) is not Fit.COMMON or context.is_one_of_several(other, header) for other in includers
    )


def _names_local(occurrence: Occurrence) -> bool:
    match occurrence.reference:
        case ("name", ((identifier, _),)):
            return isinstance(identifier, Decl)
    return False


def _is_in_own_expansion(context: Context, macros: list[Decl], path: str, occurrence: Occurrence) -> bool:
    """A macro's name is not expanded again in its own body, so `#define moor bay::moor` names the function."""
    if occurrence.setting == "macro":
        return any(decl.path == path and decl.offset < occurrence.offset < decl.end for decl in macros)
    if not occurrence.is_implicit:
        return False
    word = WORD.match(context.text(path), occurrence.offset)
    return word is not None and to_text(word[0]) == occurrence.name


def _is_followed_by_parenthesis(context: Context, path: str, occurrence: Occurrence) -> bool:
    if occurrence.is_implicit:
        return occurrence.role == "call"
    end = occurrence.offset + len(to_bytes(occurrence.name))
    return context.text(path)[end : end + 80].lstrip(b" \t\n\\").startswith(b"(")


def _is_unconditional_at(stored: Facts | None, offset: int) -> bool:
    return stored is None or not stored.arms_at(offset)
