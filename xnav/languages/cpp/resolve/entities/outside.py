"""Names that the tree uses and does not declare. Each is known by its qualified spelling."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import CLASSES, Decl
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.written import QualifiedName, last_word, words_of
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import hierarchy, identity
from xnav.languages.cpp.resolve.inference import classes, expressions, standard_library, templates, written_types
from xnav.languages.cpp.resolve.lookup import scopes
from xnav.languages.cpp.resolve.results import Meaning, OutsideName
from xnav.languages.cpp.resolve.types import ClassType, Environment, Namespace, Outside, Type
from xnav.languages.prelude import PRELUDE


class OutsideBase(NamedTuple):
    derived: Decl
    word: str
    """The last word of the base as the derived class writes it, which may be an alias."""
    qualified: str


def name_of(context: Context, path: str, occurrence: Occurrence, meaning: Meaning) -> OutsideName | None:
    """What an occurrence is called if it is from outside the tree. None if it is known to be the tree's own."""
    is_member = occurrence.reference[0] == "member"
    is_standard = meaning.first is not None and meaning.first.path == PRELUDE
    if meaning.first is not None and is_standard and not is_member:
        return OutsideName(identity.qualified_name(context, meaning.first), is_member)
    if occurrence.declares is not None or (meaning.groups and not meaning.is_guess and not is_standard):
        return None
    env = Environment(occurrence.scope, path, {})
    match occurrence.reference:
        case ("member", receiver, is_arrow, name):
            holder = expressions.accessed(context, receiver, is_arrow, name, env).receiver
            scope = "::".join(words_of(name[:-1])) or (_holder_name(context, holder) if holder else "")
        case ("name" | "tag" | "qualifier" | "imported" | "initialised", name):
            scope = _scope_name(context, name, env)
        case _:
            scope = ""
    return OutsideName(f"{scope}::{occurrence.name}" if scope else occurrence.name, is_member)


def bases_of(context: Context, derived: Sequence[Decl], direct: bool) -> list[OutsideBase]:
    """The bases that are outside the tree, each where a class of the tree names it."""
    found: list[OutsideBase] = []
    for decl in derived:
        for each, distance in classes.ancestors(context, scopes.own_class(context, decl, {})):
            if isinstance(each, ClassType) and each.decl.path != PRELUDE and not (direct and distance):
                found += _direct_bases(context, each)
    return list(dict.fromkeys(found))


def derived_from(context: Context, qualified: str, direct: bool) -> list[Decl]:
    known_as = [qualified.rpartition("::")[2]]
    children: dict[Decl, None] = {}
    for name in known_as:
        for decl in hierarchy.mentioning(context, name):
            if decl.kind in CLASSES:
                bases = _direct_bases(context, scopes.own_class(context, decl, {}))
                children.update((decl, None) for base in bases if base.qualified == qualified)
            elif (
                decl.name not in known_as
                and _type_name(context, written_types.declared_type(context, decl)) == qualified
            ):
                known_as.append(decl.name)
    return [*children, *([] if direct else hierarchy.derived_classes(context, list(children), direct=False))]


def _direct_bases(context: Context, of: ClassType) -> Iterator[OutsideBase]:
    for decl in of.decls:
        env = Environment(scopes.scope_of_bases(context, decl), decl.path, templates.bindings_of(of))
        for written in decl.detail.bases:
            if written[0] == "name" and (name := _type_name(context, written_types.evaluate(context, written, env))):
                yield OutsideBase(decl, last_word(written[1]), name)


def _type_name(context: Context, of: Type) -> str:
    """Empty unless the type is from outside the tree."""
    if isinstance(of, ClassType) and of.decl.path == PRELUDE:
        return standard_library.short_name(of) or identity.qualified_name(context, of.decl)
    return of.name if isinstance(of, Outside) else ""


def _holder_name(context: Context, holder: Type) -> str:
    """A member that a class of the tree lacks comes from its base outside the tree, if it has just one."""
    if not isinstance(holder, ClassType) or holder.decl.path == PRELUDE:
        return _type_name(context, holder)
    bases = {base.qualified for base in bases_of(context, holder.decls, direct=False)}
    return bases.pop() if len(bases) == 1 else ""


def _scope_name(context: Context, name: QualifiedName, env: Environment) -> str:
    """What stands before the last `::`, with aliases of namespaces and classes seen through."""
    if len(name) == 1:
        return ""
    scope = written_types.evaluate(context, ("qualifier", name[:-1]), env)
    if isinstance(scope, Namespace):
        return "::".join(scope.space)
    return _holder_name(context, classes.complete(context, scope, env.path)) or "::".join(words_of(name[:-1]))
