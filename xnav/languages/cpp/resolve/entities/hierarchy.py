"""Bases and derived classes, and the methods that override one another."""

from collections.abc import Iterator, Sequence

from xnav.languages.cpp.ir.declarations import CLASSES, DEFINITION, SPECIALISED, STATIC, VIRTUAL, Decl
from xnav.languages.cpp.ir.terms import BASE, base_terms, default_base_terms, term
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.inference import classes, signatures, written_types
from xnav.languages.cpp.resolve.lookup import members, names, scopes
from xnav.languages.cpp.resolve.memo import cached, memoized
from xnav.languages.cpp.resolve.results import Hit
from xnav.languages.cpp.resolve.types import ClassType, Environment, is_known
from xnav.languages.prelude import PRELUDE


def classes_named(context: Context, decls: Sequence[Decl]) -> list[Decl]:
    """The definitions of a class, or of the class that an alias names."""
    if decls and decls[0].kind == "typedef":
        named = classes.complete(context, written_types.declared_type(context, decls[0]), decls[0].path)
        decls = named.decls if isinstance(named, ClassType) else ()
    return [decl for decl in decls if decl.kind in CLASSES and decl.flags & DEFINITION]


def base_classes(context: Context, derived: Sequence[Decl], direct: bool) -> list[Decl]:
    found = dict.fromkeys(
        base.decl for decl in derived for base, distance in _bases(context, decl) if distance == 1 or not direct
    )
    return [decl for decl in found if decl.path != PRELUDE and decl not in derived]


def derived_classes(context: Context, bases: Sequence[Decl], direct: bool, mixins: bool = False) -> list[Decl]:
    """With `mixins`, also those that inherit through a template whose base is its own parameter."""
    found = dict.fromkeys(bases)
    layer = list(bases)
    while layer:
        context.extract({path for decl in layer for path in context.spelling(decl.name)})
        children = dict.fromkeys(child for decl in layer for child in _children(context, decl, mixins))
        layer = [child for child in children if child not in found]
        found.update(children)
        if direct:
            break
    return list(found)[len(bases) :]


@memoized([])
def overridden(context: Context, method: Decl) -> list[Decl]:
    """The virtual methods of its bases that a method overrides, nearest first."""
    if method.parent is None or method.parent.kind not in CLASSES or method.flags & STATIC:
        return []
    found = [each for base, _ in _bases(context, method.parent) for each in _matching(context, method, base)]
    # A method is virtual if it says so, or overrides one that does.
    while found and not found[-1].flags & VIRTUAL:
        found.pop()
    return list(dict.fromkeys(found))


def overriders(context: Context, method: Decl) -> list[Decl]:
    if method.parent is None or method.parent.kind not in CLASSES:
        return []
    if not method.flags & VIRTUAL and not overridden(context, method):
        return []
    return [
        each
        for decl in derived_classes(context, [method.parent], direct=False, mixins=True)
        for each in _named_like(context, method, decl)
        if any(other.site == method.site for other in overridden(context, each))
    ]


def _bases(context: Context, decl: Decl) -> Iterator[tuple[ClassType, int]]:
    for base, distance in classes.ancestors(context, scopes.own_class(context, decl, {})):
        if distance and isinstance(base, ClassType):
            yield base, distance


def _named_like(context: Context, method: Decl, holder: Decl) -> list[Decl]:
    name = "~" + holder.name if method.kind == "destructor" else method.name
    context.note_name(holder.path, name)
    return [each for each in members.table(context, holder).get(name, ()) if each.kind == method.kind]


def _matching(context: Context, method: Decl, base: ClassType) -> list[Decl]:
    alike = (each for holder in base.decls for each in _named_like(context, method, holder))
    return [each for each in alike if signatures.are_same(context, Hit(each, base), Hit(method))]


def _children(context: Context, parent: Decl, mixins: bool) -> Iterator[Decl]:
    if not parent.name and not parent.children:
        return
    known_as = [parent.name or scopes.home_of(context, parent.children[0])[-1]]
    for name in known_as:
        for decl in mentioning(context, name):
            if decl.kind == "typedef":
                named = written_types.declared_type(context, decl)
                if decl.name not in known_as and isinstance(named, ClassType) and named.decl.name == parent.name:
                    known_as.append(decl.name)
            elif _inherits(context, decl, parent, mixins):
                yield decl
            elif mixins and decl.name not in known_as and name in default_base_terms(decl):
                known_as.append(decl.name)


def _inherits(context: Context, child: Decl, parent: Decl, at_any_depth: bool) -> bool:
    if parent.kind == "typedef":
        env = Environment(scopes.scope_of_bases(context, child), child.path, {})
        named = (names.find(context, base[1], env, "qualifier") for base in child.detail.bases if base[0] == "name")
        return any(hit.decl.site == parent.site for found in named for hit in found.hits)
    for base, distance in _bases(context, child):
        if distance > 1 and not at_any_depth:
            break
        if _is_or_may_be(context, base, parent):
            return True
    return False


def _is_or_may_be(context: Context, base: ClassType, parent: Decl) -> bool:
    """Arguments that depend on the derived template's own may select a specialisation or not."""
    if any(each.site == parent.site for each in base.decls):
        return True
    is_open = base.decl.flags & ~parent.flags & SPECIALISED and not is_known(base) and base.decl.name == parent.name
    return bool(is_open) and scopes.home_of(context, base.decl) == scopes.home_of(context, parent)


def mentioning(context: Context, name: str) -> Iterator[Decl]:
    """The classes and aliases that have a name in their base lists or in what they stand for."""
    word = term(name)
    for path in context.declaring_among(context.spelling(name), BASE + word):
        stored = context.facts(path)
        if stored is None:
            continue
        for decl in stored.of_kind(*CLASSES, "typedef"):
            written = decl.detail.bases if decl.kind in CLASSES else (decl.detail.type,)
            if decl.flags & DEFINITION and (
                any(word in base_terms(each) for each in written) or word in default_base_terms(decl)
            ):
                yield decl
        for offset, words in stored.local_classes:
            if name in words:
                yield from _local_class(context, path, offset)


@cached
def _local_class(context: Context, path: str, offset: int) -> list[Decl]:
    source = context.source(path)
    declared = [each.declares for each in source.occurrences([offset])] if source else []
    return [decl for decl in declared if decl and decl.kind in CLASSES]
