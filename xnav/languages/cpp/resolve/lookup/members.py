"""Lookup in a class or an enum, and in a class's bases."""

from collections.abc import Sequence

from xnav.languages.cpp.ir.declarations import DEFINITION, EXPLICIT, FRIEND, OPEN, QUALIFIED, SPECIALISED, Decl
from xnav.languages.cpp.ir.written import UNKNOWN, last_word
from xnav.languages.cpp.resolve import guesses
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import classes, templates, written_types
from xnav.languages.cpp.resolve.lookup import names
from xnav.languages.cpp.resolve.memo import cached, memoized
from xnav.languages.cpp.resolve.results import (
    CIRCULAR,
    DEPENDENT_SCOPE,
    NO_SUCH_MEMBER,
    NOTHING,
    UNDEFINED_CLASS,
    UNKNOWN_BASE,
    Found,
    Hit,
    Sort,
)
from xnav.languages.cpp.resolve.types import (
    Builtin,
    ClassType,
    Declared,
    Dependent,
    EnumType,
    Environment,
    Outside,
    Pointer,
    Type,
    Unknown,
    is_dependent,
    is_ill_formed,
    is_known,
    plain,
)
from xnav.languages.prelude import PRELUDE

CONSTRUCTORS = ""
"""The key of the constructors in a table of members."""
_OPENED_ENUMS = "#"
"""The key of `using enum` declarations, and of plain enums that are defined elsewhere."""


def member(context: Context, of: Declared, name: str, sort: Sort = "name") -> Found:
    """Look a name up in a complete class, then in its bases."""
    return _member(context, plain(of), name, sort)


def expected(context: Context, of: Declared, name: str, sort: Sort) -> Found:
    """A member that the code says is there. If it is not, the class may have been worked out wrongly."""
    found = member(context, of, name, sort)
    if not found.hits:
        return found if found.doubt or of.decl.path == PRELUDE else Found((), NO_SUCH_MEMBER)
    owner = found.hits[0].owner
    if isinstance(owner, ClassType) and owner.arguments and owner.decl.path != PRELUDE:
        rivals = templates.select(context, owner, owner.decl.path).rivals
        if any(_declared_by(context, rival, name) for rival in rivals):
            return (
                Found((), DEPENDENT_SCOPE, found.hits)
                if is_dependent(owner)
                else guesses.member_of_primary_template(context, found)
            )
    return found


def surely_lacks(context: Context, of: Type, found: Found, path: str) -> bool:
    """Whether a lookup that found nothing shows that a type has no such member, which makes a substitution fail."""
    if isinstance(of, EnumType):
        return found.doubt in ("", NO_SUCH_MEMBER)
    if not isinstance(of, ClassType):
        return isinstance(of, (Builtin, Pointer)) or is_ill_formed(of)
    if found.doubt == UNDEFINED_CLASS and of.arguments and is_known(of):
        # A trait that is only declared has no members for the types that it is not specialised for.
        selected, rivals = templates.select(context, of, path)
        return not rivals and not selected.decl.flags & DEFINITION and selected.decl.path != PRELUDE
    if found.doubt not in ("", NO_SUCH_MEMBER) or not is_known(of):
        return False
    # The prelude leaves out most members, so only its specialisations and marked classes say what is not there.
    return all(
        isinstance(each, ClassType)
        and (each.decl.path != PRELUDE or each.decl.flags & SPECIALISED or own(context, each, "__lacks_no_type"))
        for each, _ in classes.ancestors(context, classes.complete(context, of, path))
    )


def visible(context: Context, path: str, name: str) -> list[Decl]:
    """The members of a name in all the classes that a file sees."""
    decls = context.visible_members(path, name)
    return [decl for decl in decls if not decl.flags & QUALIFIED and decl.kind != "using"]


@cached
def table(context: Context, holder: Decl) -> dict[str, list[Decl]]:
    """A class's own members by name, with those of its anonymous unions and plain enums."""
    found: dict[str, list[Decl]] = {}
    for child in holder.children:
        if child.kind == "directive" or (child.kind == "enum" and child.flags & (OPEN | DEFINITION) == OPEN):
            found.setdefault(_OPENED_ENUMS, []).append(child)
        if child.flags & OPEN:
            for name, inner in table(context, child).items():
                found.setdefault(name, []).extend(inner if name != CONSTRUCTORS else ())
        if (
            child.name
            and not child.flags & (FRIEND | QUALIFIED)
            and child.kind != "parameter"
            and not _inherits_constructors(child)
        ):
            found.setdefault(CONSTRUCTORS if child.kind == "constructor" else child.name, []).append(child)
    return found


def own(context: Context, of: Declared, name: str) -> list[Decl]:
    """The members of a name that a class itself declares."""
    return [each for decl in of.decls for each in _declared_by(context, decl, name)]


def constructors(context: Context, of: ClassType) -> list[Hit]:
    """A complete class's constructors, with those that it inherits by `using Base::Base`."""
    return _constructors(context, plain(of))


def conversion_functions(context: Context, of: ClassType, with_explicit: bool = False) -> list[Hit]:
    """The `operator T` members of a complete class and its bases."""
    return [
        Hit(function, holder)
        for holder, _ in classes.ancestors(context, of)
        if isinstance(holder, ClassType)
        for decl in holder.decls
        for function in _own_conversion_functions(context, decl)
        if with_explicit or not function.flags & EXPLICIT
    ]


def is_conversion_name(name: str) -> bool:
    return name.startswith("operator ") and name.split()[1].removesuffix("[]") not in ("new", "delete")


@memoized(Found((), CIRCULAR))
def _member(context: Context, of: Declared, name: str, sort: Sort) -> Found:
    if (decls := own(context, of, name)) and (hits := names.select(context, decls, sort, of)):
        return Found(hits)
    if name == of.decl.name and isinstance(of, ClassType):
        return Found(tuple(Hit(decl, of) for decl in of.decls))
    for opened in _declared_by(context, of.decl, _OPENED_ENUMS):
        enum = _opened_enum(context, opened)
        if isinstance(enum, EnumType) and (found := member(context, enum, name, sort)).hits:
            return found
    found = _inherited(context, of, name, sort) if isinstance(of, ClassType) else NOTHING
    return found if found.hits or of.decl.flags & DEFINITION else Found((), UNDEFINED_CLASS)


def _declared_by(context: Context, holder: Decl, key: str) -> Sequence[Decl]:
    if key in (CONSTRUCTORS, _OPENED_ENUMS):
        context.note_parts(holder)
    else:
        context.note_name(holder.path, key)
    return table(context, holder).get(key, ())


def _opened_enum(context: Context, decl: Decl) -> Type:
    if decl.kind == "enum":
        return classes.complete(context, EnumType((decl,)), decl.path)
    return written_types.evaluate(context, decl.detail.type, Environment(decl.parent, decl.path, {}))


def _inherited(context: Context, of: ClassType, name: str, sort: Sort) -> Found:
    best, doubt = NOTHING, ""
    for base in classes.bases(context, of):
        if isinstance(base, ClassType):
            found = member(context, base, name, sort)
            if found.hits and (not best.hits or _dominates(context, found.hits[0], best.hits[0])):
                best = found
            doubt = doubt or found.doubt
        elif isinstance(base, Dependent):
            doubt = doubt or DEPENDENT_SCOPE
        elif isinstance(base, Unknown) or (isinstance(base, Outside) and not base.is_standard):
            doubt = UNKNOWN_BASE
    return best if best.hits else Found((), doubt)


def _dominates(context: Context, one: Hit, other: Hit) -> bool:
    """Through a shared virtual base, a member hides the one that its class inherits."""
    if not isinstance(one.owner, ClassType) or not isinstance(other.owner, ClassType):
        return False
    return classes.derives_from(context, one.owner, other.owner)


@memoized([])
def _constructors(context: Context, of: ClassType) -> list[Hit]:
    found = [Hit(each, of) for each in own(context, of, CONSTRUCTORS)]
    if any(_inherits_constructors(each) for decl in of.decls for each in context.parts(decl)):
        for base in classes.bases(context, of):
            found += constructors(context, base) if isinstance(base, ClassType) else ()
    return found


def _inherits_constructors(using: Decl) -> bool:
    match using.detail.type if using.kind == "using" else UNKNOWN:
        case ("name", name) if len(name) > 1:
            return last_word(name[:-1]) == using.name
    return False


@cached
def _own_conversion_functions(context: Context, holder: Decl) -> list[Decl]:
    context.note_parts(holder)
    return [each for name, decls in table(context, holder).items() if is_conversion_name(name) for each in decls]
