"""From a value to the declarations of its type."""

from collections.abc import Iterator

from xnav.languages.cpp.ir.declarations import FUNCTIONS, TAGS, Decl
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.written import Expr, WrittenType
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import classes, expressions, written_types
from xnav.languages.cpp.resolve.lookup import names, scopes
from xnav.languages.cpp.resolve.results import Group
from xnav.languages.cpp.resolve.types import ClassType, Closure, EnumType, Environment, FunctionType, Type, components
from xnav.languages.prelude import PRELUDE


def type_definitions(context: Context, decl: Decl, path: str, use: Occurrence | None) -> list[Group]:
    """The class or enum behind any pointers, those among its template arguments, and then the alias that is written.

    A function stands for its result. A `use` tells what a template's parameters are at that place.
    """
    if decl.kind in TAGS:
        return [(decl,)]
    if decl.kind == "enumerator":
        return [(decl.parent,)] if decl.parent and decl.parent.name else []
    if decl.kind in ("constructor", "destructor"):
        owner = scopes.owner(context, decl)
        return list(_declared_in(context, owner, path)) if owner else []
    found = []
    if use and decl.kind != "typedef" and (value := _expression(use)):
        found = list(_declared_in(context, expressions.type_of(context, value, Environment(use.scope, path, {})), path))
    found = found or list(_declared_in(context, written_types.declared_type(context, decl), decl.path))
    found += _aliases(context, decl, decl.detail.type)
    return list(dict.fromkeys(found)) or ([(decl,)] if decl.kind == "typedef" else [])


def _expression(use: Occurrence) -> Expr | None:
    if use.reference[0] != "name" and use.reference[0] != "member":
        return None
    return ("call", use.reference, use.arguments) if use.role == "call" and use.arguments is not None else use.reference


def _declared_in(context: Context, of: Type, path: str) -> Iterator[Group]:
    if isinstance(of, (FunctionType, Closure)):
        yield from _declared_in(context, of.result, path)
        return
    if isinstance(of, (ClassType, EnumType)) and of.decl.path != PRELUDE and of.decl.name:
        yield classes.complete(context, of, path).decls
    for part in components(of):
        yield from _declared_in(context, part, path)


def _aliases(context: Context, decl: Decl, written: WrittenType) -> Iterator[Group]:
    match written:
        case ("ptr" | "ref" | "rref" | "array" | "const", inner):
            yield from _aliases(context, decl, inner)
        case ("name", name):
            scope = decl if decl.kind in FUNCTIONS else scopes.head_of(decl)
            hits = names.find(context, name, Environment(scope, decl.path, {}), "qualifier").hits
            if hits and hits[0].decl.kind == "typedef" and hits[0].decl.path != PRELUDE:
                yield tuple(hit.decl for hit in hits)
