"""Written types resolved: aliases followed, template arguments substituted, specialisations chosen."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from xnav.languages.cpp.ir.declarations import (
    DEFINITION,
    LOCAL,
    OPEN,
    QUALIFIED,
    SPECIALISED,
    TAGS,
    TRAILING,
    Decl,
    is_member,
)
from xnav.languages.cpp.ir.terms import MEMBER
from xnav.languages.cpp.ir.written import UNKNOWN, Expr, is_deduced, words_of
from xnav.languages.cpp.prelude import PRELUDE
from xnav.languages.cpp.resolve.lookup import Lookup, Part, is_template_parameter
from xnav.languages.cpp.resolve.matching import Deduced, flatten, unify_all, variables_of, weight
from xnav.languages.cpp.resolve.namespaces import MACROS
from xnav.languages.cpp.resolve.program import Program, is_unusual, nearest
from xnav.languages.cpp.resolve.types import (
    DEPENDENT,
    INT,
    LVALUE,
    RVALUE,
    UNKNOWN_TYPE,
    Bindings,
    Context,
    Hit,
    Type,
    depth_of,
    pointer_to,
)

DEEPEST_EVALUATION = 60
"""Aliases, bases and calls inside one another. Past it a type is unknown, so that cycles and runaway templates end."""
DEEPEST_TYPE = 12


class Instances(Lookup):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.depth = 0
        self._declared: dict[tuple[Any, ...], Type] = {}
        self._bases: dict[tuple[Any, ...], tuple[Type, ...]] = {}
        self._definitions: dict[tuple[Decl, str], tuple[Decl, ...]] = {}
        self._specialised: dict[tuple[Any, ...], Type] = {}
        self._specialisations: dict[tuple[Decl, str], tuple[Decl, ...]] = {}
        self._patterns: dict[Decl, tuple[Type, ...]] = {}

    @abstractmethod
    def type_of(self, expr: Expr, context: Context) -> Type: ...

    @abstractmethod
    def truth(self, expr: Expr, context: Context) -> bool | None: ...

    @abstractmethod
    def standard_trait(self, trait: Type) -> bool | None: ...

    @abstractmethod
    def macro_type(self, macro: Decl, context: Context) -> Type: ...

    def evaluate(self, written: Expr, context: Context, sort: str = "qualifier") -> Type:
        tag = written[0]
        if tag in ("name", "tag", "qualifier"):
            return self._named(written[1], context, "tag" if tag == "tag" else sort)
        if tag == "builtin":
            return Type("builtin", written[1])
        if tag in ("ptr", "array"):
            return pointer_to(self.evaluate(written[1], context))
        if tag in ("const", "ref", "rref"):
            inner = self.evaluate(written[1], context)
            if tag == "const":
                return inner.qualified(True, inner.ref)
            return inner.qualified(inner.const, LVALUE if tag == "ref" else inner.ref or RVALUE)
        if tag == "pack":
            return self.evaluate(written[1], context, sort)
        if tag == "fn":
            return Type(
                "fn", None, tuple(flatten([self.evaluate(each, context) for each in (written[1], *written[2])]))
            )
        if tag == "value":
            return Type("value", written[1]) if written[1].isalnum() else UNKNOWN_TYPE
        if tag == "constant":
            truth = self.truth(written[1], context)
            return UNKNOWN_TYPE if truth is None else Type("value", str(truth).lower())
        if tag == "decltype":
            return self.type_of(written[1], context)
        if tag == "in_place" and (stored := self.program.facts(context.path)):
            return self.own_type(stored.decl(written[1]), context.bindings)
        return UNKNOWN_TYPE

    def scope_type(self, written: Expr, context: Context) -> Type:
        return self.evaluate(written, context)

    def arguments_of(self, written: Sequence[Expr] | None, context: Context) -> tuple[Type, ...] | None:
        if written is None:
            return None
        found = flatten([self.evaluate(each, context, "name") for each in written])
        return tuple(each if depth_of(each) < DEEPEST_TYPE else UNKNOWN_TYPE for each in found)

    def named_type(self, hits: Sequence[Hit], arguments: tuple[Type, ...] | None, context: Context) -> Type:
        """The type, namespace or constant that a lookup found."""
        decl, owner = hits[0]
        if len(hits) > 1 and decl.kind == "typedef":
            decl, owner = min(hits, key=lambda hit: (hit[0].path != PRELUDE, is_unusual(hit[0])))
        if decl.kind in TAGS:
            return self._class_type([each for each, _ in hits if each.kind in TAGS], owner, arguments, context)
        if decl.kind == "typedef":
            found = (
                self.declared_type(each, holder, arguments, context) for each, holder in [(decl, owner), *hits[:4]]
            )
            return next(
                (each for each in found if each.kind not in ("unknown", "outside")), None
            ) or self.declared_type(decl, owner, arguments, context)
        if decl.kind == "namespace":
            if decl.detail.type != UNKNOWN:
                return self.declared_type(decl, None, None, context)
            return Type("namespace", self.space_of(decl))
        if is_template_parameter(decl) and decl.parent:
            bound = context.bindings.get(decl.parent)
            value = bound[decl.index] if bound and decl.index < len(bound) else DEPENDENT
            if arguments is not None and value.kind == "class" and value.args is None:
                return self._class_type(list(value.what), None, arguments, context)
            return value
        if decl.kind == "variable" and decl.detail.value is not None:
            bindings = self.bindings_of(owner)
            if arguments is not None:
                bindings[decl] = self.with_defaults(decl, arguments, bindings)
            truth = self.standard_trait(owner) if owner and decl.path == PRELUDE else None
            truth = (
                self.truth(decl.detail.value, Context(self.head_of(decl), decl.path, bindings))
                if truth is None
                else truth
            )
            return UNKNOWN_TYPE if truth is None else Type("value", str(truth).lower())
        return Type("value", decl.name) if decl.kind == "enumerator" else UNKNOWN_TYPE

    def declared_type(
        self, decl: Decl, owner: Type | None, arguments: tuple[Type, ...] | None, context: Context
    ) -> Type:
        """The type written in a declaration, as a member of `owner` and with its own template's `arguments`."""
        bindings = context.bindings if decl.flags & LOCAL and owner is None else self.bindings_of(owner)
        if arguments is not None and decl.detail.template:
            bindings = {**bindings, decl: self.with_defaults(decl, arguments, bindings)}
        if not bindings:
            if decl.conclusions is None:
                decl.conclusions = UNKNOWN_TYPE
                decl.conclusions = self._written_type(decl, bindings)
            return decl.conclusions  # type: ignore[no-any-return]
        if decl.flags & LOCAL:
            return self._written_type(decl, bindings)
        key = (decl, owner and owner[:4], arguments)
        if key not in self._declared:
            self._declared[key] = UNKNOWN_TYPE
            self._declared[key] = self._written_type(decl, bindings)
        return self._declared[key]

    def bindings_of(self, of: Type | None) -> Bindings:
        found: Bindings = {}
        while of is not None:
            if of.args is not None and of.kind == "class":
                for decl in of.what:
                    found[decl] = of.args
            elif of.kind == "class" and of.what[0].flags & QUALIFIED and of.outer and of.outer.args:
                # A member class defined outside its template repeats that template's parameters.
                found[of.what[0]] = of.outer.args
            of = of.outer
        return found

    def with_defaults(
        self, template: Decl, arguments: Sequence[Type], outer: Bindings, also: Sequence[Decl] = ()
    ) -> tuple[Type, ...]:
        """One argument for each of a template's parameters. Defaults may come from the declarations in `also`."""
        bound: list[Type] = []
        for position, (_, _, sort, _) in enumerate(template.detail.template):
            if sort == "pack":
                is_packed = position < len(arguments) and arguments[position].kind == "pack"
                bound.append(arguments[position] if is_packed else Type("pack", None, tuple(arguments[position:])))
            elif position < len(arguments):
                bound.append(arguments[position])
            else:
                bound.append(self.default_argument((template, *also), position, bound, outer))
        return tuple(bound)

    def default_argument(self, decls: Sequence[Decl], position: int, earlier: Sequence[Type], outer: Bindings) -> Type:
        for decl in decls:
            parameters = decl.detail.template
            if position < len(parameters) and (default := parameters[position][3]) and self.depth < DEEPEST_EVALUATION:
                self.depth += 1
                try:
                    return self.evaluate(
                        default, Context(self.head_of(decl), decl.path, {**outer, decl: tuple(earlier)}), "name"
                    )
                finally:
                    self.depth -= 1
        return UNKNOWN_TYPE

    def complete(self, of: Type, path: str) -> Type:
        """A class with its definition found, and the specialisation that its arguments select."""
        if of.kind not in ("class", "enum") or of.what[0].flags & SPECIALISED:
            return of
        if not of.what[0].flags & DEFINITION and (found := self.definitions_of(of.what[0], path)):
            arguments = of.args and self.with_defaults(found[0], _given(of.args), {})
            of = Type(of.kind, found, arguments, of.outer, of.const, of.ref)
        if not of.args:
            return of
        key = (of[:4], self._specialisations_seen(of.what[0], path))
        chosen = self._specialised.get(key)
        if chosen is None:
            self._specialised[key] = of
            chosen = self._specialised[key] = self._specialise(of, path)
        return chosen.qualified(of.const, of.ref)

    def primary_of(self, specialisation: Decl) -> list[Decl]:
        parts = (*specialisation.detail.qualifier, (specialisation.name, None))
        found = self.find(parts, Context(specialisation.parent, specialisation.path, {}), "tag")
        return [decl for decl, _ in found.hits if decl.kind in TAGS and not decl.flags & SPECIALISED]

    def has_specialisations(self, primary: Decl, path: str) -> bool:
        return bool(self._specialisations_seen(primary, path))

    def definitions_of(self, forward: Decl, path: str) -> tuple[Decl, ...]:
        """The definitions of a class that is only declared: those that `path` sees, else the nearest."""
        key = (forward, path)
        if key not in self._definitions:
            self._definitions[key] = ()
            home, name, program = self.home_of(forward), forward.name, self.program

            def defining(decls: Sequence[Decl]) -> list[Decl]:
                return [
                    decl
                    for decl in decls
                    if decl.kind in TAGS
                    and decl.flags & (DEFINITION | SPECIALISED) == DEFINITION
                    and self.home_of(decl) == home
                ]

            is_nested = is_member(forward)
            found = [] if is_nested else defining(self.seen(path, name).get(self.space_of(forward), ()))
            found = found or defining(
                [decl for other in program.seen_declaring(path, MEMBER + name) for decl in program.named(other, name)]
            )
            if not found and not forward.flags & LOCAL and forward.path != PRELUDE:
                found = [] if is_nested else defining(program.in_headers(name))
                found = found or defining(
                    program.everywhere(name, member=False) + program.everywhere(name, member=True)
                )
                found = nearest(found, forward.path)
            self._definitions[key] = tuple(found)
        return self._definitions[key]

    def home_of(self, decl: Decl) -> tuple[str, ...]:
        """The names of the namespaces and classes that a declaration belongs to, wherever it is written."""
        owner = self.owner(decl)
        if owner is None:
            scope = decl.parent
            if decl.flags & LOCAL and scope is not None:
                return self.home_of(scope) + (scope.name,) * (bool(scope.name))
            return self.space_of(scope)
        if owner.kind == "namespace":
            return tuple(owner.what)
        if owner.kind not in ("class", "enum"):
            return self.space_of(decl.parent) + tuple("::".join(words_of(decl.detail.qualifier)).split("::"))
        holder: Decl = owner.what[0]
        return self.home_of(holder) + (() if holder.flags & OPEN else (holder.name or _alias_name(holder),))

    def bases(self, of: Type) -> tuple[Type, ...]:
        key = of[:4]
        if key not in self._bases:
            self._bases[key] = ()
            if self.depth < DEEPEST_EVALUATION:
                self.depth += 1
                try:
                    self._bases[key] = tuple(self._evaluate_bases(of))
                finally:
                    self.depth -= 1
        return self._bases[key]

    def ancestors(self, of: Type) -> Iterator[tuple[Type, int]]:
        """A complete class and all its bases, nearest first, each with its distance."""
        queue, seen = [(of, 0)], {of[:4]}
        for each, distance in queue:
            yield each, distance
            for base in self.bases(each) if each.kind == "class" and distance < DEEPEST_EVALUATION else ():
                if base[:4] not in seen:
                    seen.add(base[:4])
                    queue.append((base, distance + 1))

    def _evaluate_bases(self, of: Type) -> Iterator[Type]:
        for decl in of.what:
            if decl.detail.bases:
                context = Context(self.head_of(decl, qualified=True), decl.path, self.bindings_of(of))
                for base in flatten([self.evaluate(each, context) for each in decl.detail.bases]):
                    yield self.complete(base, decl.path).plain

    def _written_type(self, decl: Decl, bindings: Bindings) -> Type:
        if self.depth >= DEEPEST_EVALUATION:
            return UNKNOWN_TYPE
        self.depth += 1
        try:
            detail = decl.detail
            context = Context(decl if decl.flags & TRAILING else self.head_of(decl), decl.path, bindings)
            if detail.value is not None and is_deduced(detail.type):
                return _deduce(detail.type, self.type_of(detail.value, context))
            found = self.evaluate(detail.type, context)
            if (
                detail.value is not None
                and found.kind == "class"
                and found.args is None
                and found.what[0].detail.template
            ):
                return self._guess_class_arguments(found, self.type_of(detail.value, context))
            return found
        finally:
            self.depth -= 1

    def _guess_class_arguments(self, template: Type, value: Type) -> Type:
        is_copy = value.kind == "class" and value.what[0].name == template.what[0].name
        return (
            value.qualified(template.const, template.ref)
            if is_copy
            else template._replace(args=self.with_defaults(template.what[0], (), {}))
        )

    def _named(self, parts: tuple[Part, ...], context: Context, sort: str) -> Type:
        name, written = parts[-1]
        if name == "" and len(parts) == 1:
            return Type("namespace", ())
        if isinstance(name, tuple):
            return self.evaluate(name, context).plain
        scope = self._named(parts[:-1], context, "qualifier") if len(parts) > 1 else None
        found = self.find(parts, context, sort) if scope is None else self.find_in(scope, name, context.path, sort)
        if found.hits:
            return self.named_type(found.hits, self.arguments_of(written, context), context)
        if scope is None and isinstance(name, str):
            if macros := self.seen(context.path, name).get(MACROS):
                return self.macro_type(macros[-1], context)
            return Type("outside", name, self.arguments_of(written, context))
        if scope is not None and scope.kind in ("namespace", "outside"):
            outer = "::".join(scope.what) if scope.kind == "namespace" else scope.what
            return Type("outside", f"{outer}::{name}", self.arguments_of(written, context))
        return DEPENDENT if scope is not None and scope.kind == "dependent" else UNKNOWN_TYPE

    def _class_type(
        self, decls: list[Decl], owner: Type | None, arguments: tuple[Type, ...] | None, context: Context
    ) -> Type:
        if owner is not None and decls[0] in owner.what:
            if arguments is None:
                return owner
            if decls[0].flags & SPECIALISED:
                primary = self.primary_of(decls[0])
                return self._class_type(primary, owner.outer, arguments, context) if primary else UNKNOWN_TYPE
            owner = owner.outer
        defined = tuple(decl for decl in decls if decl.flags & DEFINITION) or (decls[0],)
        if arguments is not None:
            arguments = self.with_defaults(defined[0], arguments, self.bindings_of(owner), decls) or None
        return Type("enum" if defined[0].kind == "enum" else "class", defined, arguments, owner)

    def _specialise(self, of: Type, user: str) -> Type:
        primary: Decl = of.what[0]
        best, best_score = of, -1 if primary.flags & DEFINITION else -1000
        paths = dict.fromkeys([user, primary.path, *self._homes_of_arguments(of.args or (), primary.path)])
        for decl in dict.fromkeys(each for path in paths for each in self._specialisations_seen(primary, path)):
            deduced: Deduced = {}
            pattern = self._pattern(decl, primary)
            fits = unify_all(pattern, of.args or (), deduced)
            score = sum(map(weight, pattern)) - (500 if fits is None else 0)
            if fits is not False and score > best_score:
                arguments = tuple(deduced.get(position, UNKNOWN_TYPE) for position in range(len(decl.detail.template)))
                best, best_score = Type("class", (decl,), arguments, of.outer), score
        return best

    def _homes_of_arguments(self, arguments: Sequence[Type], path: str) -> Iterator[str]:
        """A specialisation for a class is written where that class, or its template, is."""
        for argument in arguments:
            if argument.kind in ("class", "enum"):
                yield argument.what[0].path
            yield from self._homes_of_arguments(argument.args or (), path)

    def _specialisations_seen(self, primary: Decl, path: str) -> tuple[Decl, ...]:
        key = (primary, path)
        if key not in self._specialisations:
            program, name = self.program, primary.name
            paths = program.seen_declaring(path, name) + program.seen_declaring(path, MEMBER + name)
            decls = [decl for other in dict.fromkeys(paths) for decl in program.named(other, name)]
            wanted = SPECIALISED | DEFINITION
            self._specialisations[key] = ()
            self._specialisations[key] = tuple(
                decl for decl in decls if decl.flags & wanted == wanted and self.home_of(decl) == self.home_of(primary)
            )
        return self._specialisations[key]

    def _pattern(self, decl: Decl, primary: Decl) -> tuple[Type, ...]:
        if decl not in self._patterns:
            self._patterns[decl] = (Type("builtin", ""),)
            context = Context(self.head_of(decl), decl.path, {decl: variables_of(decl)})
            written = self.arguments_of(decl.detail.specialises, context) or ()
            self._patterns[decl] = self.with_defaults(primary, written, {})
        return self._patterns[decl]


def _deduce(written: Expr, value: Type, keeps_const: bool = False) -> Type:
    """The type of an `auto` declaration that is given a value."""
    tag = written[0]
    if tag == "auto":
        return INT if value.kind == "zero" else value.qualified(value.const and keeps_const, 0)
    if tag == "const":
        return _deduce(written[1], value).qualified(True, 0)
    if tag == "ptr":
        return pointer_to(_deduce(written[1], value.inner if value.kind == "ptr" else value, True))
    return _deduce(written[1], value, True)


def _alias_name(anonymous: Decl) -> str:
    """The typedef or variable that an unnamed class is known by."""
    stored = anonymous.facts
    later = (stored.decl(index) for index in range(anonymous.index + 1, stored.count)) if stored else ()
    sibling = next((decl for decl in later if decl.parent is anonymous.parent), None)
    return sibling.name if sibling and sibling.start == anonymous.start else "(unnamed)"


def _given(arguments: Sequence[Type]) -> list[Type]:
    """Template arguments without the trailing ones that a forward declaration had no default for."""
    given = flatten(arguments)
    while given and given[-1] is UNKNOWN_TYPE:
        given.pop()
    return given
