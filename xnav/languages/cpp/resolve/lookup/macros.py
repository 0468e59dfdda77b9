"""Which `#define`s a name means where it stands."""

from xnav.languages.cpp.ir.declarations import TAKES_ARGUMENTS, Decl
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.lexical import WORD, to_text
from xnav.languages.cpp.preprocess.macro_lists import listed_macros
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import ranking
from xnav.languages.cpp.resolve.lookup import namespaces, other_languages
from xnav.languages.cpp.resolve.memo import cached
from xnav.languages.cpp.resolve.results import NOT_INCLUDED, Group, Meaning
from xnav.workspace.build.platforms import Fit
from xnav.workspace.file_kinds import is_fragment, is_source
from xnav.workspace.file_sets import closeness


def visible(context: Context, path: str, name: str) -> list[Decl]:
    """Every `#define` of a name in the files that `path` sees."""
    return namespaces.visible(context, path, name).get(namespaces.MACROS, [])


@cached
def may_name(context: Context, path: str, name: str) -> bool:
    """False if no macro of a name is in force anywhere in a file."""
    return bool(
        visible(context, path, name) or other_languages.options(context, name) or is_part_of_includers(context, path)
    )


def in_force(context: Context, path: str, occurrence: Occurrence) -> Group:
    """The `#define`s that are in force where a name stands, the likeliest first."""
    defined = _included_in_force(context, path, occurrence)
    templates = (decl for macro in defined[:1] for decl in other_languages.in_templates(context, macro))
    options = sorted(other_languages.options(context, occurrence.name), key=lambda decl: -closeness(decl.path, path))
    return tuple(dict.fromkeys((*defined, *templates, *options))) if defined or options else ()


def _included_in_force(context: Context, path: str, occurrence: Occurrence) -> Group:
    seen = visible(context, path, occurrence.name)
    if not seen:
        return ()
    if _is_in_own_expansion(context, seen, path, occurrence):
        return ()
    is_directive = occurrence.reference[0] == "macro"
    live = _defined_by(context, seen, path, occurrence)
    if not live and (is_directive or occurrence.setting == "macro"):
        later = [decl for decl in seen if decl.path == path and decl.offset > occurrence.offset]
        live = variants(later[0]) if later else seen
    if is_directive or _is_followed_by_parenthesis(context, path, occurrence):
        return tuple(live)
    object_like = [decl for decl in live if not decl.flags & TAKES_ARGUMENTS]
    # The bare name of a function-like macro is no use of it, unless it is being passed to another macro.
    is_passed = occurrence.name.isupper() and len(namespaces.visible(context, path, occurrence.name)) == 1
    return tuple(live if is_passed and not object_like and not _names_local(occurrence) else object_like)


def _names_local(occurrence: Occurrence) -> bool:
    match occurrence.reference:
        case ("name", ((identifier, _),)):
            return isinstance(identifier, Decl)
    return False


@cached
def is_part_of_includers(context: Context, path: str) -> bool:
    """Whether a file is a fragment, or a header that only lists uses of a macro."""
    return is_fragment(path) or (not is_source(path) and bool(listed_macros(context.text(path))))


@cached
def set_up_by_includers(context: Context, path: str, name: str) -> Group:
    """The `#define`s that files set up for a fragment just before they include it."""
    found: list[Decl] = []
    for includer, offset in context.inclusions(path):
        earlier = [decl for decl in context.named(includer, name) if decl.kind == "macro" and decl.offset < offset]
        found += [decl for decl in earlier[-1:] if not any(decl.offset < at < offset for at in _undefs(decl))]
    return tuple(dict.fromkeys(found))


def not_included(context: Context, path: str, name: str) -> Meaning:
    """A macro that this file does not include. A header or fragment may get it from its includer."""
    if inherited := namespaces.from_includer(context, path, name).get(namespaces.MACROS):
        return Meaning((tuple(inherited),))
    decls = context.in_headers(name) if is_source(path) else context.everywhere(name, member=False)
    macros = tuple(ranking.nearest(context, (decl for decl in decls if decl.kind == "macro"), path))
    return Meaning((macros,), NOT_INCLUDED if context.stands_alone(path) else "") if macros else Meaning()


def variants(macro: Decl) -> list[Decl]:
    """The `#define`s of a name in one file that no `#undef` separates."""
    if macro.facts is None:
        return [macro]
    undefs = _undefs(macro)
    return [
        other
        for other in macro.facts.named(macro.name)
        if other.kind == "macro"
        and not any(min(macro.offset, other.offset) < at < max(macro.offset, other.offset) for at in undefs)
    ]


def may_not_be_built(context: Context, macro: Decl, path: str) -> bool:
    """Whether some build of `path` may lack a macro: it stands under an `#if`, or in the header of one platform."""
    if not _is_unconditional_at(macro.facts, macro.offset):
        return True
    return macro.path != path and (context.viewpoint(path).fit(macro.path) is not Fit.COMMON or "generic" in macro.path)


def _defined_by(context: Context, seen: list[Decl], path: str, occurrence: Occurrence) -> list[Decl]:
    stored, at = context.facts(path), occurrence.offset
    undefs = stored.undefs.get(occurrence.name, ()) if stored else ()
    ended = max((each for each in undefs if each < at), default=-1)
    live = [decl for decl in seen if decl.path == path and ended < decl.offset < at]
    if ended < 0 or not (live or _is_unconditional_at(stored, ended)):
        live += [decl for decl in seen if decl.path != path and not _is_undefined(decl)]

    def unlikeliness(decl: Decl) -> tuple[bool, bool, bool]:
        # A header that undefines the name first means to replace the includer's own definition.
        is_own = decl.path == path
        is_replaced = not is_own and any(at > decl.offset for at in _undefs(decl))
        replaces = not is_own and any(at < decl.offset for at in _undefs(decl))
        return is_replaced, not replaces, not is_own

    return sorted(live, key=unlikeliness)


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
    end = occurrence.offset + len(occurrence.name.encode("utf-8", "surrogateescape"))
    return context.text(path)[end : end + 80].lstrip(b" \t\n\\").startswith(b"(")


def _undefs(macro: Decl) -> list[int]:
    return macro.facts.undefs.get(macro.name, []) if macro.facts else []


def _is_undefined(macro: Decl) -> bool:
    return any(at > macro.offset and _is_unconditional_at(macro.facts, at) for at in _undefs(macro))


def _is_unconditional_at(stored: Facts | None, offset: int) -> bool:
    return stored is None or not stored.arms_at(offset)
