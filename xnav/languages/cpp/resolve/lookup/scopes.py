"""The scopes that a declaration belongs to, which are not always those that hold it in the text."""

from xnav.languages.cpp.ir.declarations import (
    CLASSES,
    CONST,
    FRIEND,
    FUNCTIONS,
    HOISTED,
    LOCAL,
    OPEN,
    QUALIFIED,
    TAGS,
    Decl,
    Detail,
)
from xnav.languages.cpp.ir.written import words_of
from xnav.languages.cpp.lexical import blank_noise
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import classes, written_types
from xnav.languages.cpp.resolve.memo import cached, depth_limited, memoized
from xnav.languages.cpp.resolve.types import (
    UNKNOWN_TYPE,
    Bindings,
    ClassType,
    Declared,
    EnumType,
    Environment,
    Namespace,
    Space,
    Type,
    qualified,
)
from xnav.workspace.file_kinds import is_fragment
from xnav.workspace.file_sets import nearest

DEEPEST_INCLUDE = 3
"""Through how many headers a file may be included for the namespace around the outermost to count."""


def space_of(decl: Decl | None) -> Space:
    """The path of the innermost namespace that holds a declaration in the text, or is it."""
    space: Space = ()
    while decl is not None:
        if decl.kind == "namespace" and decl.name:
            space = (decl.name, *space)
        decl = decl.parent
    return space


@cached
def around_include(context: Context, path: str) -> Space:
    """The namespace in which a file's nearest includer includes it, itself or through other headers."""
    space: Space = ()
    for _ in range(DEEPEST_INCLUDE):
        includer = nearest(context.includers(path), path)
        if includer is None:
            break
        offsets = context.includes_leading_to(includer, path)
        # Most includes stand above all code, which spares extracting their files.
        if offsets and blank_noise(context.text(includer)[: offsets[0]])[0].strip():
            context.extract([includer])
            stored = context.facts(includer)
            if space := space_of(stored.around(offsets[0])) if stored else ():
                break
        path = includer
    return space


def space_in(context: Context, path: str, scope: Decl | None) -> Space:
    """The namespace of a scope in a file, with those around the `#include` if the file is a fragment."""
    return around_include(context, path) + space_of(scope) if is_fragment(path) else space_of(scope)


def owner(context: Context, decl: Decl) -> Type | None:
    """The class or namespace that a qualified declaration names, or the class or enum that holds another."""
    if decl.flags & QUALIFIED:
        return _named_owner(context, decl)
    parent = decl.parent
    if parent is None or parent.kind not in TAGS or decl.flags & (FRIEND | HOISTED):
        return None
    return EnumType((parent,)) if parent.kind == "enum" else ClassType((parent,))


@depth_limited(())
def home_of(context: Context, decl: Decl) -> tuple[str, ...]:
    """The names of the namespaces and classes that a declaration belongs to, wherever it is written."""
    holder = owner(context, decl)
    if holder is None:
        scope = decl.parent
        if decl.flags & LOCAL and scope is not None:
            return home_of(context, scope) + ((scope.name,) if scope.name else ())
        return space_of(scope) if decl.kind == "macro" else space_in(context, decl.path, scope)
    if isinstance(holder, Namespace):
        return holder.space
    if not isinstance(holder, Declared):
        return (*space_of(decl.parent), *words_of(decl.detail.qualifier))
    outer = home_of(context, holder.decl)
    return outer if holder.decl.flags & OPEN else (*outer, holder.decl.name or _alias_name(holder.decl))


def own_type(context: Context, decl: Decl, bindings: Bindings) -> Declared:
    """A class or enum as it is seen from inside."""
    if decl.kind == "enum":
        return EnumType((decl,), _outer_class(context, decl, bindings))
    return own_class(context, decl, bindings)


def own_class(context: Context, decl: Decl, bindings: Bindings) -> ClassType:
    is_nested = decl.flags & QUALIFIED or (decl.parent is not None and decl.parent.kind in CLASSES)
    return ClassType((decl,), bindings.get(decl), _outer_class(context, decl, bindings) if is_nested else None)


def enclosing_class(context: Context, env: Environment) -> Type | None:
    """The type of `*this`."""
    function = None
    scope = env.scope
    while scope is not None and scope.kind != "namespace":
        if scope.kind not in CLASSES:
            function = function or (scope if scope.kind in FUNCTIONS else None)
            holder = owner(context, scope) if scope.flags & QUALIFIED else None
            if holder is None:
                scope = scope.parent
                continue
            if not isinstance(holder, ClassType):
                return None if isinstance(holder, Namespace) else UNKNOWN_TYPE
            scope = holder.decl
        return qualified(own_class(context, scope, env.bindings), bool(function and function.flags & CONST), "&")
    return None


def namespace_around(context: Context, path: str, scope: Decl | None) -> Space:
    """The namespace from which lookup goes outwards once it has left a scope's blocks and classes."""
    while scope is not None and scope.kind != "namespace":
        holder = owner(context, scope) if scope.flags & QUALIFIED else None
        if isinstance(holder, (Namespace, ClassType)):
            return holder.space if isinstance(holder, Namespace) else space_of(holder.decl)
        scope = scope.parent
    return space_in(context, path, scope)


def head_of(decl: Decl) -> Decl | None:
    """The scope of what is written before a declaration's name: its template's parameters, then what is around it."""
    return _with_parameters(decl, decl.parent)


def scope_of_bases(context: Context, decl: Decl) -> Decl | None:
    """The scope of a class's base list. After a qualified name, that is inside the class which it names."""
    holder = owner(context, decl) if decl.flags & QUALIFIED else None
    return _with_parameters(decl, holder.decl if isinstance(holder, ClassType) else decl.parent)


def written_path(decl: Decl) -> tuple[str, ...]:
    """The names of the scopes around a declaration, as far as its own file says."""
    names = words_of(decl.detail.qualifier) if decl.flags & QUALIFIED else []
    while decl.parent is not None and not decl.flags & HOISTED:
        decl = decl.parent
        names[:0] = [*words_of(decl.detail.qualifier), *filter(None, [decl.name])]
    return tuple(names)


def is_template_parameter(decl: Decl) -> bool:
    return decl.kind == "parameter" and decl.index >= 0


@memoized(UNKNOWN_TYPE)
def _named_owner(context: Context, decl: Decl) -> Type:
    env = Environment(head_of(decl), decl.path, {})
    named = written_types.evaluate(context, ("qualifier", decl.detail.qualifier), env)
    return classes.complete(context, named, decl.path)


@depth_limited(None)
def _outer_class(context: Context, decl: Decl, bindings: Bindings) -> ClassType | None:
    holder = owner(context, decl)
    return own_class(context, holder.decl, bindings) if isinstance(holder, ClassType) else None


def _with_parameters(decl: Decl, parent: Decl | None) -> Decl | None:
    if decl.kind == "parameter" or not decl.detail.template:
        return parent
    head = Decl(decl.path, "", "template_head", decl.offset, 0, parent)
    head.describe(Detail(template=decl.detail.template))
    head.template = decl
    return head


def _alias_name(anonymous: Decl) -> str:
    """The typedef or variable that an unnamed class is known by."""
    return declarator.name if (declarator := anonymous.declarator) else "(unnamed)"
