"""Name lookup through blocks, classes and their bases, and the namespaces around them."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

from xnav.languages.cpp.ir.declarations import (
    CLASSES,
    CONST,
    DEFINITION,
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
from xnav.languages.cpp.ir.written import Expr
from xnav.languages.cpp.prelude import PRELUDE
from xnav.languages.cpp.resolve.matching import is_dependent
from xnav.languages.cpp.resolve.namespaces import NamespaceLookup, Space, select
from xnav.languages.cpp.resolve.program import Program
from xnav.languages.cpp.resolve.types import NOTHING, VAGUE, Bindings, Context, Found, Hit, Type

UNKNOWN_BASE = "a base class could not be found"
UNKNOWN_SCOPE = "the name before `::` could not be resolved"
NO_SUCH_MEMBER = "the class that it was taken to belong to has no such member"
DEPENDENT_SCOPE = "it depends on a template argument"

Part = tuple[Any, tuple[Expr, ...] | None]


class Lookup(NamespaceLookup):
    """A lookup's sort is `name`, `tag` after `struct` and its kin, or `qualifier` where only a scope can stand."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._tables: dict[Decl, dict[str, list[Decl]]] = {}
        self._members: dict[tuple[Any, ...], Found] = {}
        self._owners: dict[Decl, Type] = {}
        self._importing: set[Decl] = set()

    @abstractmethod
    def complete(self, of: Type, path: str) -> Type: ...

    @abstractmethod
    def bases(self, of: Type) -> tuple[Type, ...]: ...

    @abstractmethod
    def ancestors(self, of: Type) -> Iterator[tuple[Type, int]]: ...

    @abstractmethod
    def bindings_of(self, of: Type | None) -> Bindings: ...

    def find(self, parts: tuple[Part, ...], context: Context, sort: str) -> Found:
        """Look up a name that may be qualified."""
        name = parts[-1][0]
        if len(parts) > 1:
            return self.find_in(self.scope_type(("qualifier", parts[:-1]), context), name, context.path, sort)
        if isinstance(name, Decl):
            scope = context.scope
            while scope is not None and scope is not name.parent and scope.flags & LOCAL:
                # A local class's members hide the locals of the function around it.
                if scope.kind in CLASSES and (found := self.member(self.own_type(scope, {}), name.name, sort)).hits:
                    return found
                scope = scope.parent
            variants = name.children if name.kind in ("local", "parameter") else ()
            return Found(self.imported([(each, None) for each in (name, *variants)], sort))
        return self._unqualified_name(name, context, sort) if isinstance(name, str) else NOTHING

    def find_in(self, scope: Type, name: str, path: str, sort: str) -> Found:
        if scope.kind == "namespace":
            return self.in_namespace(scope.what, name, path, sort)
        if scope.kind in ("class", "enum"):
            return self.named_member(self.complete(scope, path), name, sort)
        if scope.kind == "dependent" or scope.kind == "variable":
            return Found((), DEPENDENT_SCOPE)
        is_standard = scope.kind == "outside" and scope.what.startswith("std::")
        return Found((), UNKNOWN_SCOPE) if scope.kind in ("unknown", "outside") and not is_standard else NOTHING

    def member(self, of: Type, name: str, sort: str) -> Found:
        """Look a name up in a complete class, then in its bases."""
        key = (of[:4], name, sort)
        found = self._members.get(key)
        if found is None:
            self._members[key] = NOTHING
            try:
                found = self._members[key] = self._member(of.plain, name, sort)
            except BaseException:
                del self._members[key]
                raise
        return found

    def named_member(self, of: Type, name: str, sort: str) -> Found:
        """A member that the code says is there. If it is not, the class may have been worked out wrongly."""
        found = self.member(of, name, sort)
        return found if found.hits or found.doubt or of.what[0].path == PRELUDE else Found((), NO_SUCH_MEMBER)

    def table(self, decl: Decl) -> dict[str, list[Decl]]:
        """A class's members by name, with those of its anonymous unions and plain enums.

        Constructors are under "", and `using enum` declarations under "#", with plain enums that are defined elsewhere.
        """
        found = self._tables.get(decl)
        if found is None:
            found = {}
            for child in decl.children:
                if child.kind == "directive" or (child.kind == "enum" and child.flags & (OPEN | DEFINITION) == OPEN):
                    found.setdefault("#", []).append(child)
                if child.flags & OPEN:
                    for name, members in self.table(child).items():
                        found.setdefault(name, []).extend(members if name else ())
                if child.name and not child.flags & (FRIEND | QUALIFIED) and child.kind != "parameter":
                    found.setdefault("" if child.kind == "constructor" else child.name, []).append(child)
            if not decl.flags & LOCAL:
                self._tables[decl] = found
        return found

    def imported(self, hits: Iterable[Hit], sort: str) -> tuple[Hit, ...]:
        """Replace each using-declaration by what it names, which goes last as it can be hidden."""
        own: list[Hit] = []
        brought: list[Hit] = []
        for decl, owner in hits:
            if decl.kind != "using":
                own.append((decl, owner))
            elif decl not in self._importing:
                self._importing.add(decl)
                try:
                    context = Context(decl.parent, decl.path, self.bindings_of(owner))
                    brought += self.find(decl.detail.type[1], context, sort).hits
                finally:
                    self._importing.discard(decl)
        return tuple(dict.fromkeys(own + brought)) if brought else tuple(own)

    def own_type(self, decl: Decl, bindings: Bindings) -> Type:
        """A class or enum as it is seen from inside."""
        outer = self.owner(decl)
        holder = self.own_type(outer.what[0], bindings) if outer and outer.kind == "class" else None
        return Type("enum" if decl.kind == "enum" else "class", (decl,), bindings.get(decl), holder)

    def owner(self, decl: Decl) -> Type | None:
        """The class or namespace that a qualified declaration names, or the class that holds another."""
        if not decl.flags & QUALIFIED:
            parent = decl.parent
            if parent is None or parent.kind not in TAGS or decl.flags & (FRIEND | HOISTED):
                return None
            return Type("enum" if parent.kind == "enum" else "class", (parent,))
        if decl not in self._owners:
            self._owners[decl] = Type("unknown")
            context = Context(self.head_of(decl, qualified=False), decl.path, {})
            self._owners[decl] = self.complete(
                self.scope_type(("qualifier", decl.detail.qualifier), context), decl.path
            )
        return self._owners[decl]

    def head_of(self, decl: Decl, qualified: bool = False) -> Decl | None:
        """The scope of what is written before a declaration's name, or with `qualified`, of a class's base list."""
        parent = decl.parent
        if qualified and decl.flags & QUALIFIED and (owner := self.owner(decl)) and owner.kind == "class":
            parent = owner.what[0]
        if decl.kind == "parameter" or not decl.detail.template:
            return parent
        head = Decl(decl.path, "", "template_head", decl.offset, 0, parent)
        head.describe(Detail(template=decl.detail.template))
        head.template = decl
        return head

    def enclosing_class(self, context: Context) -> Type | None:
        """The type of `*this`."""
        const = None
        scope = context.scope
        while scope is not None and scope.kind != "namespace":
            if scope.kind in CLASSES:
                return self.own_type(scope, context.bindings).qualified(bool(const), 1)
            if const is None and scope.kind in FUNCTIONS:
                const = bool(scope.flags & CONST)
            if scope.flags & QUALIFIED and (owner := self.owner(scope)):
                if owner.kind != "class":
                    return None if owner.kind == "namespace" else Type("unknown")
                scope = owner.what[0]
            else:
                scope = scope.parent
        return None

    def _unqualified_name(self, name: str, context: Context, sort: str) -> Found:
        scope, path, bindings = context
        stored = self.program.facts(path)
        is_c = stored is not None and stored.is_c
        directives: list[Space] = []
        doubt, inherited = "", NOTHING
        space: Space | None = None
        while scope is not None and scope.kind != "namespace":
            if scope.kind == "directive":
                target = self.scope_type(scope.detail.type, Context(scope.parent, path, bindings))
                if target.kind == "namespace":
                    directives.append(target.what)
                elif target.kind == "enum" and (found := self.member(target, name, sort)).hits:
                    return found
            elif scope.kind != "macro":
                if scope.kind in TAGS and (not is_c or scope.kind == "enum" or scope.flags & LOCAL):
                    found = self.member(self.own_type(scope, bindings), name, sort)
                    holder = found.hits[0][1] if found.hits else None
                    if (
                        holder
                        and holder.args
                        and is_dependent(holder)
                        and found.hits[0][0].name not in self.table(scope)
                    ):
                        # A dependent base is not searched, though some compilers do so when nothing else has the name.
                        inherited = inherited if inherited.hits else found
                    elif found.hits and not (is_c and found.hits[0][0].kind == "field"):
                        return found
                    doubt = doubt or (found.doubt if found.doubt == UNKNOWN_BASE else "")
                if scope.detail.template and (parameter := _template_parameter(scope, name)):
                    return Found(((parameter, None),))
                if scope.flags & QUALIFIED and (owner := self.owner(scope)):
                    if owner.kind == "class":
                        scope = owner.what[0]
                        continue
                    if owner.kind == "namespace":
                        space = owner.what
                        break
                    doubt = UNKNOWN_SCOPE
            scope = scope.parent
        found = self.from_namespace(self.space_of(scope) if space is None else space, name, path, sort, directives)
        return found if found.hits else inherited if inherited.hits else Found((), doubt)

    def _member(self, of: Type, name: str, sort: str) -> Found:
        decls = [member for decl in of.what for member in self.table(decl).get(name, ())]
        if hits := self.imported(select(decls, sort, of), sort):
            return Found(hits)
        if name == of.what[0].name and of.kind == "class":
            return Found(tuple((decl, of) for decl in of.what))
        doubt = "" if of.what[0].flags & DEFINITION else "its class has no definition in the tree"
        for each in self.table(of.what[0]).get("#", ()):
            if each.kind == "enum":
                enum = self.complete(Type("enum", (each,)), each.path)
            else:
                enum = self.scope_type(each.detail.type, Context(each.parent, each.path, {}))
            if enum.kind == "enum" and (found := self.member(enum, name, sort)).hits:
                return found
        best = NOTHING
        for base in self.bases(of):
            if base.kind == "class":
                found = self.member(base, name, sort)
                if found.hits and (not best.hits or self._dominates(found.hits[0][1], best.hits[0][1])):
                    best = found
                doubt = doubt or found.doubt
            elif base.kind == "dependent":
                doubt = doubt or DEPENDENT_SCOPE
            elif base.kind in VAGUE or (base.kind == "outside" and not base.what.startswith("std::")):
                doubt = UNKNOWN_BASE
        return best if best.hits else Found((), doubt)

    def _dominates(self, one: Type | None, other: Type | None) -> bool:
        """Through a shared virtual base, a member hides the one that its class inherits."""
        if one is None or other is None:
            return False
        return any(distance and base[:2] == other[:2] for base, distance in self.ancestors(one))


def _template_parameter(scope: Decl, name: str) -> Decl | None:
    """A template parameter as a declaration whose parent is the template, and whose index is its position."""
    for position, (own_name, offset, _, _) in enumerate(scope.detail.template):
        if own_name == name:
            template = scope.template if scope.kind == "template_head" and scope.template else scope
            parameter = Decl(scope.path, name, "parameter", offset, LOCAL | DEFINITION, template)
            parameter.index = position
            return parameter
    return None


def is_template_parameter(decl: Decl) -> bool:
    return decl.kind == "parameter" and decl.index >= 0
