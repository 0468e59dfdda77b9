"""Looking a name up from where it stands: through blocks and classes, out to the namespaces around them."""

from collections.abc import Sequence

from xnav.languages.cpp.ir.declarations import (
    CLASSES,
    DEFINITION,
    FUNCTIONS,
    LOCAL,
    QUALIFIED,
    SPECIALISED,
    TAGS,
    Decl,
    Detail,
)
from xnav.languages.cpp.ir.written import QualifiedName, last_word
from xnav.languages.cpp.resolve import guesses
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import classes, templates, written_types
from xnav.languages.cpp.resolve.lookup import members, namespaces, scopes
from xnav.languages.cpp.resolve.memo import depth_limited, memoized
from xnav.languages.cpp.resolve.results import (
    CIRCULAR,
    DEPENDENT_SCOPE,
    NOTHING,
    UNKNOWN_BASE,
    UNKNOWN_SCOPE,
    Found,
    Hit,
    Sort,
)
from xnav.languages.cpp.resolve.types import (
    ClassType,
    Declared,
    Dependent,
    EnumType,
    Environment,
    Namespace,
    Outside,
    Space,
    Type,
    Unknown,
    Variable,
    is_dependent,
)

_FUNCTION_SCOPES = FUNCTIONS | {"lambda"}
_SCOPE_KINDS = TAGS | {"typedef", "namespace", "using", "concept"}


def find(context: Context, name: QualifiedName, env: Environment, sort: Sort) -> Found:
    """Look up a name that may be qualified."""
    if len(name) > 1:
        qualifier = written_types.evaluate(context, ("qualifier", name[:-1]), env)
        return find_in(context, qualifier, last_word(name), env.path, sort)
    ((identifier, _),) = name
    if isinstance(identifier, str):
        scope, path, bindings = env
        if bindings:
            return _unqualified(context, identifier, env, sort, ())
        while scope is not None and scope.kind in _FUNCTION_SCOPES and not scope.detail.template:
            if scope.flags & QUALIFIED:
                holder = scopes.owner(context, scope)
                scope = holder.decl if isinstance(holder, ClassType) else scope
                break
            scope = scope.parent
        return _from_scope(context, identifier, scope, path, sort)
    return _local(context, identifier, env, sort) if isinstance(identifier, Decl) else NOTHING


def find_in(context: Context, scope: Type, name: str, path: str, sort: Sort) -> Found:
    """Look a name up after `scope::`."""
    if isinstance(scope, Namespace):
        return namespaces.qualified(context, scope.space, name, path, sort)
    if isinstance(scope, (ClassType, EnumType)):
        return members.expected(context, classes.complete(context, scope, path), name, sort)
    if isinstance(scope, (Dependent, Variable)):
        return Found((), DEPENDENT_SCOPE)
    if isinstance(scope, Unknown) or (isinstance(scope, Outside) and not scope.is_standard):
        return Found((), UNKNOWN_SCOPE)
    return NOTHING


def select(context: Context, decls: Sequence[Decl], sort: Sort, owner: Declared | None = None) -> tuple[Hit, ...]:
    """Of one scope's declarations of a name, those that this sort of lookup sees. Any other name hides a tag."""
    usable = [decl for decl in decls if not decl.flags & SPECIALISED]
    tags = [decl for decl in usable if decl.kind in TAGS]
    if sort == "tag":
        chosen = tags or [decl for decl in usable if decl.kind == "using"]
    else:
        chosen = [decl for decl in usable if decl.kind not in TAGS and (sort == "name" or decl.kind in _SCOPE_KINDS)]
        if tags and all(decl.kind == "using" for decl in chosen):
            chosen = tags + chosen
    return _through_using_declarations(context, chosen, owner, sort)


def _through_using_declarations(
    context: Context, decls: Sequence[Decl], owner: Declared | None, sort: Sort
) -> tuple[Hit, ...]:
    """Replace each using-declaration by what it names, which goes last as it can be hidden."""
    own = [Hit(decl, owner) for decl in decls if decl.kind != "using"]
    if len(own) == len(decls):
        return tuple(own)
    brought = [hit for decl in decls if decl.kind == "using" for hit in _brought_in(context, decl, owner, sort)]
    return tuple(dict.fromkeys(own + brought))


@memoized(())
def _brought_in(context: Context, using: Decl, owner: Declared | None, sort: Sort) -> tuple[Hit, ...]:
    match using.detail.type:
        case ("name", name):
            return find(context, name, Environment(using.parent, using.path, templates.bindings_of(owner)), sort).hits
    return ()


def _local(context: Context, local: Decl, env: Environment, sort: Sort) -> Found:
    scope = env.scope
    while scope is not None and scope is not local.parent and scope.flags & LOCAL:
        # A local class's members hide the locals of the function around it.
        if scope.kind in CLASSES:
            found = members.member(context, scopes.own_class(context, scope, {}), local.name, sort)
            if found.hits:
                return found
        scope = scope.parent
    if local.kind in ("local", "parameter"):
        return Found((Hit(local), *map(Hit, local.children)))
    return Found(_through_using_declarations(context, (local,), None, sort))


@memoized(Found((), CIRCULAR))
def _from_scope(context: Context, name: str, scope: Decl | None, path: str, sort: Sort) -> Found:
    """A function adds no names of its own here, so all those of one class or namespace share the result."""
    return _unqualified(context, name, Environment(scope, path, {}), sort, ())


def _unqualified(context: Context, name: str, env: Environment, sort: Sort, in_blocks: tuple[Space, ...]) -> Found:
    scope, path, bindings = env
    doubt, in_dependent_base = "", NOTHING
    space: Space | None = None
    while scope is not None and scope.kind != "namespace":
        if scope.kind == "directive":
            target = written_types.evaluate(context, scope.detail.type, Environment(scope.parent, path, bindings))
            if isinstance(target, Namespace):
                in_blocks += (target.space,)
            elif isinstance(target, EnumType) and (found := members.member(context, target, name, sort)).hits:
                return found
        elif scope.kind in TAGS:
            found = _in_class(context, scope, name, env, sort)
            if found.hits and not _is_from_dependent_base(context, found, scope):
                return found
            in_dependent_base = in_dependent_base if in_dependent_base.hits else found
            doubt = doubt or (found.doubt if found.doubt in (UNKNOWN_BASE, CIRCULAR) else "")
        if scope.detail.template and (parameter := _template_parameter(scope, name, sort)):
            return Found((Hit(parameter),))
        holder = scopes.owner(context, scope) if scope.flags & QUALIFIED else None
        if isinstance(holder, ClassType):
            found = _from_owner(context, name, Environment(holder.decl, path, bindings), sort, in_blocks)
            return found if found.hits or not doubt else Found((), doubt)
        if isinstance(holder, Namespace):
            space = holder.space
            break
        doubt = doubt if holder is None else UNKNOWN_SCOPE
        scope = scope.parent
    if space is None:
        space = scopes.space_in(context, path, scope)
    found = namespaces.unqualified(context, space, name, path, sort, in_blocks)
    if found.hits or found.doubt == CIRCULAR:
        return found
    return guesses.member_of_dependent_base(context, in_dependent_base) if in_dependent_base.hits else Found((), doubt)


@depth_limited(Found((), CIRCULAR))
def _from_owner(context: Context, name: str, env: Environment, sort: Sort, in_blocks: tuple[Space, ...]) -> Found:
    """Go on from the class that a qualified declaration names."""
    return _unqualified(context, name, env, sort, in_blocks)


def _in_class(context: Context, holder: Decl, name: str, env: Environment, sort: Sort) -> Found:
    """In C a struct is no scope, but for the enumerators and tags of a local one."""
    is_c = context.is_c(env.path)
    if is_c and holder.kind != "enum" and not holder.flags & LOCAL:
        return NOTHING
    guess, assumes = context.memo.guess, context.memo.assumes
    found = members.member(context, scopes.own_type(context, holder, env.bindings), name, sort)
    if not found.hits:
        # However the bases were worked out, the name comes from further out.
        context.memo.guess, context.memo.assumes = guess, assumes
    return NOTHING if is_c and found.hits and found.first.kind == "field" else found


def _is_from_dependent_base(context: Context, found: Found, holder: Decl) -> bool:
    """Unqualified lookup does not search a base that depends on a template's parameters."""
    decl, owner = found.hits[0]
    if not isinstance(owner, ClassType) or not owner.arguments:
        return False
    return is_dependent(owner) and decl.name not in members.table(context, holder)


def _template_parameter(scope: Decl, name: str, sort: Sort) -> Decl | None:
    """A template parameter as a declaration whose parent is the template, and whose index is its position."""
    for position, own in enumerate(scope.detail.template):
        if own.name == name and (own.sort != "value" or sort == "name"):
            parameter = Decl(scope.path, name, "parameter", own.offset, LOCAL | DEFINITION, scope.template or scope)
            parameter.index = position
            if own.sort == "value" and own.type:
                parameter.describe(Detail(own.type))
            return parameter
    return None
