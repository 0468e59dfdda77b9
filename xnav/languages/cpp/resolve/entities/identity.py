"""What a declaration declares, and which other declarations are of the same entity."""

from collections.abc import Sequence

from xnav.languages.cpp.ir.declarations import (
    ALIAS,
    CONST,
    DEFINITION,
    FRIEND,
    FUNCTIONS,
    LOCAL,
    QUALIFIED,
    RVALUE_ONLY,
    SPECIALISED,
    STATIC,
    TAGS,
    Decl,
)
from xnav.languages.cpp.ir.written import last_word
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import linkage
from xnav.languages.cpp.resolve.inference import signatures, written_types
from xnav.languages.cpp.resolve.lookup import macros, members, names, other_languages, scopes
from xnav.languages.cpp.resolve.results import Hit
from xnav.languages.cpp.resolve.types import ClassType, EnumType, Environment, FunctionType, Namespace
from xnav.languages.prelude import PRELUDE
from xnav.model import Kind
from xnav.workspace.file_kinds import is_source


def qualified_name(context: Context, decl: Decl) -> str:
    if decl.kind in ("macro", "parameter", "local", "label"):
        return decl.name
    home = scopes.home_of(context, decl)
    return "::".join((*home, decl.name) if decl.name else home)


def is_definition(context: Context, decl: Decl) -> bool:
    if decl.flags & DEFINITION:
        return bool(decl.flags & ALIAS) or not _is_typed_function(context, decl)
    return _is_initialised_variable(context, decl)


def kind_of(context: Context, decl: Decl) -> Kind:
    match decl.kind:
        case "variable" if _is_typed_function(context, decl):
            return "function"
        case "function" if _is_initialised_variable(context, decl):
            return "variable"
        case "function" if decl.flags & QUALIFIED:
            return "function" if isinstance(scopes.owner(context, decl), Namespace) else "method"
        case "using" | "directive" | "guide" | "statement" | "template_head" | "lambda":
            return "unknown"
        case kind:
            return kind


def is_internal(decl: Decl) -> bool:
    """Whether other translation units cannot link to a declaration."""
    if decl.flags & STATIC or (decl.kind == "variable" and decl.flags & CONST and not is_source(decl.path)):
        return True
    scope = decl.parent
    while scope is not None and (scope.name or scope.kind != "namespace"):
        scope = scope.parent
    return scope is not None


def declared_in_class(context: Context, decl: Decl) -> list[Decl]:
    """For a member that is defined out of line, its declaration in the class."""
    owner = scopes.owner(context, decl) if decl.flags & QUALIFIED else None
    if not isinstance(owner, ClassType):
        return []
    if decl.flags & SPECIALISED and (decl.kind in TAGS or decl.detail.specialises is not None):
        return []
    found = members.own(context, owner, members.CONSTRUCTORS if decl.kind == "constructor" else decl.name)
    if decl.name.startswith("operator ") and not found:
        found = [each for holder in owner.decls for each in holder.children if each.name.startswith("operator ")]
    found = [each for each in found if family(each) == family(decl)]
    return _with_same_parameters(context, found, decl) if decl.kind in FUNCTIONS and len(found) > 1 else found


def entity(context: Context, seeds: Sequence[Decl]) -> list[Decl]:
    """Every declaration in the tree of what the seeds declare."""
    found = list(dict.fromkeys([*seeds, *(each for seed in seeds for each in declared_in_class(context, seed))]))
    first = found[-1]
    if first.flags & LOCAL:
        if first.kind in ("function", "variable") and not first.flags & DEFINITION:
            outer = (each for each in context.everywhere(first.name, member=False) if each.kind == first.kind)
            found += [each for each in outer if scopes.space_of(each) == scopes.space_of(first)]
        return list(dict.fromkeys(found))
    if first.kind == "macro":
        variants = [each for seed in seeds for each in macros.variants(seed)]
        return list(dict.fromkeys(variants + other_languages.options(context, first.name)))
    owner = scopes.owner(context, first)
    if isinstance(owner, (ClassType, EnumType)):
        others = _member_declarations(context, first, found, owner.decl)
    else:
        others = linkage.linked_declarations(context, found)
    return [decl for decl in dict.fromkeys(found + others) if decl.path != PRELUDE]


def family(decl: Decl) -> str:
    """Declarations of one entity may differ in kind, as `class` and `struct` do, but not in family."""
    return "function" if decl.kind in FUNCTIONS else "tag" if decl.kind in TAGS else decl.kind


def are_variants(one: Decl, other: Decl) -> bool:
    """Whether two declarations in a file stand in different `#if` arms."""
    differ = one.facts is not None and one.facts.arms_at(one.offset) != one.facts.arms_at(other.offset)
    return differ and one.detail.specialises == other.detail.specialises


def _with_same_parameters(context: Context, declared: list[Decl], definition: Decl) -> list[Decl]:
    count = len(definition.detail.parameters)
    declared = [
        each
        for each in declared
        if len(each.detail.parameters) == count and not (each.flags ^ definition.flags) & CONST
    ]
    if len(declared) < 2:
        return declared
    spelled = signatures.written_parameters(definition)
    same = [each for each in declared if signatures.written_parameters(each) == spelled]
    same = same or [each for each in declared if signatures.are_same(context, Hit(each), Hit(definition))]
    if len(same) > 1:
        same = [each for each in same if not (each.flags ^ definition.flags) & RVALUE_ONLY] or same
    return [each for each in same if not each.flags & DEFINITION] or same


def _is_typed_function(context: Context, decl: Decl) -> bool:
    """`Handler on_read;` declares a function if `Handler` is a function type."""
    if decl.kind != "variable" or decl.detail.type[0] not in ("name", "decltype"):
        return False
    return isinstance(written_types.declared_type(context, decl), FunctionType)


def _is_initialised_variable(context: Context, decl: Decl) -> bool:
    """`Pool pool(size);` defines a variable if `size` is no type."""
    if decl.kind != "function" or decl.flags & DEFINITION or not decl.detail.parameters or context.is_c(decl.path):
        return False
    match decl.detail.parameters[0].type:
        case ("name", name):
            found = names.find(context, name, Environment(decl, decl.path, {}), "name")
            return bool(found.hits) and found.first.kind in ("variable", "enumerator")
    return False


def _member_declarations(context: Context, first: Decl, known: list[Decl], holder: Decl) -> list[Decl]:
    twins = [
        other
        for other in context.named(first.path, first.name)
        if other not in known and _is_twin(context, other, first, holder)
    ]
    if first.kind in ("field", "enumerator", "typedef") or not holder.name:
        return twins
    known = known + twins
    written = context.everywhere(first.name, member=True, beside=holder.name)
    qualified_so = (
        each for each in written if each.flags & QUALIFIED and last_word(each.detail.qualifier) == holder.name
    )
    if first.flags & SPECIALISED and first.flags & QUALIFIED:
        return [each for each in qualified_so if _is_same_specialisation(context, each, first)]
    return twins + [each for each in qualified_so if any(one in known for one in declared_in_class(context, each))]


def _is_same_specialisation(context: Context, one: Decl, other: Decl) -> bool:
    if one.detail.specialises != other.detail.specialises or family(one) != family(other):
        return False
    is_alike = one.kind not in FUNCTIONS or signatures.are_same(context, Hit(one), Hit(other))
    return is_alike and scopes.owner(context, one) == scopes.owner(context, other)


def _is_twin(context: Context, other: Decl, member: Decl, holder: Decl) -> bool:
    """`#if` arms may declare a member, or its whole class, more than once in a file."""
    if other.kind != member.kind or other.flags & (QUALIFIED | FRIEND | SPECIALISED) or other.parent is None:
        return False
    if other.parent is not holder and not are_variants(other.parent, holder):
        return False
    if member.kind in FUNCTIONS and (
        (other.detail.parameters, other.detail.template) != (member.detail.parameters, member.detail.template)
        or (other.flags ^ member.flags) & (CONST | RVALUE_ONLY)
        or not are_variants(other, member)
    ):
        return False
    return scopes.home_of(context, other) == scopes.home_of(context, member)
