"""What one occurrence of a name means."""

from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import (
    DEFINITION,
    FUNCTIONS,
    LOCAL,
    QUALIFIED,
    SPECIALISED,
    TAGS,
    TAKES_ARGUMENTS,
    Decl,
    is_member,
)
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.terms import MEMBER, term
from xnav.languages.cpp.prelude import PRELUDE
from xnav.languages.cpp.resolve.conversions import accepts
from xnav.languages.cpp.resolve.expressions import UNKNOWN_RECEIVER
from xnav.languages.cpp.resolve.hierarchy import Hierarchy
from xnav.languages.cpp.resolve.lookup import DEPENDENT_SCOPE, NO_SUCH_MEMBER, UNKNOWN_BASE, is_template_parameter
from xnav.languages.cpp.resolve.matching import is_dependent, same_class
from xnav.languages.cpp.resolve.namespaces import MACROS, NOT_INCLUDED
from xnav.languages.cpp.resolve.overloads import Function
from xnav.languages.cpp.resolve.program import Program, nearest
from xnav.languages.cpp.resolve.types import Context, Found, Type
from xnav.workspace.file_kinds import is_fragment, is_source

OVERLOADED = "the arguments do not single out one overload"
UNPARSED = "the code around it could not be parsed"
IN_MACRO = "it is in a macro, and depends on where that is used"
UNDECLARED = "no declaration of it is in scope"

MOST_INCLUDERS = 12
"""How many of a fragment's includers are asked what a name in it means."""

Group = tuple[Decl, ...]
"""Declarations of one entity, as far as the file that uses it sees them."""


class Meaning(NamedTuple):
    groups: tuple[Group, ...] = ()
    doubt: str = ""
    """With groups, why none is certain. With none, why it may be any declaration of the name within `reach`."""
    reach: str = "any"
    """`member` or `any`."""


class Resolver(Hierarchy):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._set_up: dict[tuple[str, str], Group] = {}

    def meaning(self, path: str, occurrence: Occurrence) -> Meaning:
        if (declared := occurrence.declares) is not None:
            others = declared.children if declared.kind == "parameter" else self.declared_in_class(declared)
            return Meaning(((declared, *others),))
        macros = self._macros(path, occurrence)
        if is_fragment(path):
            macros = self._macros_of_includers(path, occurrence.name) + macros
            if not macros and (included := self._as_included(path, occurrence)):
                return included
        if occurrence.reference[0] == "macro":
            return Meaning((macros,)) if macros else self._distant_macro(path, occurrence)
        is_sure_macro = bool(macros) and not any(map(_is_conditional, macros))
        try:
            found = self._ordinary(path, occurrence)
        except RecursionError:
            found = Meaning((), UNPARSED)
        if macros:
            is_near = any(
                group[0].flags & LOCAL or group[0].path == macros[0].path or is_member(group[0])
                for group in found.groups
            )
            if found.doubt or not found.groups or (is_sure_macro and not is_near):
                return Meaning((macros,))
            return found._replace(groups=(macros, *found.groups) if is_sure_macro else (*found.groups, macros))
        if found.groups:
            is_guess = occurrence.setting == "unparsed" and found.groups[0][0].kind not in _TYPES
            return found._replace(doubt=UNPARSED) if is_guess else found
        if occurrence.reference[0] == "name" and len(occurrence.reference[1]) == 1:
            distant = self._distant_macro(path, occurrence)
            if distant.groups and occurrence.setting != "macro":
                return distant
            if not found.doubt and (occurrence.setting or not self.program.stands_alone(path)):
                return Meaning((), IN_MACRO if occurrence.setting == "macro" else UNDECLARED)
        return found

    def could_be(self, meaning: Meaning, decl: Decl) -> bool:
        """Whether an occurrence that resolved to nothing may still refer to a declaration."""
        if meaning.groups or not meaning.doubt or decl.kind in ("constructor", "destructor", "label"):
            return False
        if meaning.reach == "member":
            return decl.kind != "macro" and is_member(decl)
        return not decl.flags & LOCAL

    def seen_members(self, path: str, name: str) -> list[Decl]:
        paths = self.program.seen_declaring(path, MEMBER + term(name))
        decls = (decl for other in paths for decl in self.program.named(other, name))
        return [decl for decl in decls if is_member(decl) and not decl.flags & QUALIFIED and decl.kind != "using"]

    def _as_included(self, path: str, occurrence: Occurrence) -> Meaning | None:
        """What a name outside any scope of a fragment's own means where the fragment is included."""
        if (
            occurrence.scope is not None
            or occurrence.reference[0] not in ("name", "qualifier", "tag")
            or self.seen(path, occurrence.name)
        ):
            return None
        for includer, offset in self.program.inclusions(path)[:MOST_INCLUDERS]:
            stored = self.program.facts(includer)
            scope = stored.around(offset) if stored else None
            found = self._ordinary(includer, occurrence._replace(scope=scope))
            if found.groups and not found.doubt and found.groups[0][0].path in self.program.visible(includer):
                return found
        return None

    def _ordinary(self, path: str, occurrence: Occurrence) -> Meaning:
        expr, context = occurrence.reference, Context(occurrence.scope, path, {})
        receiver = None
        if expr[0] in ("tag", "qualifier"):
            found = self.find(expr[1], context, expr[0])
            if not found.hits and expr[0] == "tag" and not self.is_c(path):
                found = self.find(expr[1], context, "qualifier")
        elif expr[0] == "imported":
            found = self.find(expr[1], context, "name")
            return Meaning(_groups(self.functions(found.hits)), found.doubt)
        elif expr[0] in ("name", "member", "initialised"):
            found, receiver = self.referent(expr, context)
            if expr[0] == "name" and len(expr[1]) == 1:
                found = self._declared_by_now(found, path, occurrence)
            if (
                occurrence.role == "type"
                and found.hits
                and _cannot_be_meant_as_type(found.hits[0][0], path, occurrence)
            ):
                as_type = self.find(expr[1], context, "qualifier")
                found = as_type if as_type.hits else found
        else:
            return Meaning((), UNPARSED)
        is_call = expr[0] in ("name", "member") and occurrence.role == "call"
        if is_call and occurrence.arguments is not None and (not found.hits or found.hits[0][0].kind in FUNCTIONS):
            call = self.call(expr, occurrence.arguments, receiver, context)
            if functions := self.candidates(expr, found, call):
                if len(functions) > 1:
                    functions = [
                        each for each in functions if not all(_comes_later(decl, path, occurrence) for decl, _ in each)
                    ] or functions
                groups = _groups(self.choose(functions, call))
                return Meaning(groups, OVERLOADED if len(groups) > 1 else found.doubt if found.hits else "")
        if not found.hits:
            return self._unresolved(found, path, occurrence)
        if expr[0] == "name" and found.hits[0][0].kind in TAGS and self.is_c(path):
            # In C a tag is no type name, so the header counts on a typedef from its includer.
            typedefs = nearest(
                (decl for decl in self.program.in_headers(occurrence.name) if decl.kind == "typedef"), path
            )
            found = Found(tuple((decl, None) for decl in typedefs)) if typedefs else found
        first = found.hits[0][0]
        if first.kind in FUNCTIONS:
            functions = [list(found.hits)] if path.endswith(".c") else self.functions(found.hits)
            if len(functions) > 1 and occurrence.sink:
                functions = self.fitting(functions, self.type_of(occurrence.sink, context))
            groups = _groups(functions)
            return Meaning(groups, OVERLOADED if len(groups) > 1 else found.doubt)
        decls = tuple(decl for decl, _ in found.hits)
        if first.kind in TAGS:
            decls = tuple(decl for decl in decls if decl.flags & DEFINITION) or decls
            written = expr[-1][-1][1]
            if written is not None:
                named = self.named_type(found.hits, self.arguments_of(written, context), context)
                decls = self._specialisation(named, path) or self._primary(decls)
        return Meaning((decls,), found.doubt)

    def constructors_called(self, path: str, occurrence: Occurrence, meaning: Meaning) -> list[Group]:
        """The constructors that an occurrence may call: in `Foo(1)`, `new Foo`, `Foo x(1)` or `member(1)`."""
        if (
            occurrence.arguments is None
            or not meaning.groups
            or meaning.doubt
            or occurrence.reference[0] not in ("name", "initialised")
        ):
            return []
        first = meaning.groups[0][0]
        if first.kind not in _TYPES and occurrence.reference[0] != "initialised":
            return []
        context = Context(occurrence.scope, path, {})
        made = self.complete(self.type_of(occurrence.reference, context), path)
        hits = self.constructors(made) if made.kind == "class" else []
        call = self.call(None, occurrence.arguments, None, context)
        functions = [
            each
            for each in self.viable(self.functions(hits), call)
            if call.arity is None or accepts([decl for decl, _ in each], call.arity)
        ]
        if call.arity == 1 and call.types()[0].kind == "class" and same_class(call.types()[0], made):
            functions = [
                each
                for each in functions
                if (taken := self.parameter_types(*each[0])) and taken[0].kind == "class" and same_class(taken[0], made)
            ]
        return [tuple(decl for decl, _ in each) for each in self.choose(functions, call)] if functions else []

    def _declared_by_now(self, found: Found, path: str, occurrence: Occurrence) -> Found:
        """A name that its namespace declares only further down hides nothing yet."""
        if found.hits and all(
            not decl.flags & LOCAL and _comes_later(decl, path, occurrence) for decl, _ in found.hits
        ):
            space = self.space_of(found.hits[0][0].parent)
            outer = self.from_namespace(space[:-1], occurrence.name, path, "name") if space else found
            if outer.hits and outer.hits[0][0].path in self.program.visible(path):
                return outer
        return found

    def _specialisation(self, named: Type, path: str) -> Group:
        """The specialisation that a template's arguments select, unless they depend on others."""
        if named.kind != "class" or not self.has_specialisations(named.what[0], path) or is_dependent(named):
            return ()
        chosen: Group = self.complete(named, path).what
        return chosen if chosen[0].flags & SPECIALISED else ()

    def _primary(self, decls: Group) -> Group:
        """Inside a specialisation, its name with arguments is the template again."""
        if not decls[0].flags & SPECIALISED:
            return decls
        return tuple(self.primary_of(decls[0])) or decls

    def _unresolved(self, found: Found, path: str, occurrence: Occurrence) -> Meaning:
        is_member = occurrence.reference[0] in ("member", "initialised") or found.doubt in (
            UNKNOWN_BASE,
            DEPENDENT_SCOPE,
            NO_SUCH_MEMBER,
        )
        if found.doubt in (UNKNOWN_RECEIVER, UNKNOWN_BASE) and occurrence.setting != "macro":
            # Code that compiles names a member of a class that it can see. If only one has the name, that is it.
            members = self.seen_members(path, occurrence.name)
            if members and len({decl.parent for decl in members}) == 1 and members[0].path != PRELUDE:
                owner = self.owner(members[0])
                functions = self.functions([(decl, owner) for decl in members])
                if occurrence.arguments is not None and members[0].kind in FUNCTIONS:
                    call = self.call(None, occurrence.arguments, None, Context(occurrence.scope, path, {}))
                    functions = self.viable(functions, call)
                if len(functions) == 1:
                    return Meaning((tuple(decl for decl, _ in functions[0]),))
        if occurrence.role == "call" and occurrence.reference[0] == "name" and len(occurrence.reference[1]) == 1:
            # An argument of unknown type may lead lookup to any namespace.
            seen = (decl for decls in self.seen(path, occurrence.name).values() for decl in decls)
            functions = self.functions([(decl, None) for decl in seen if decl.kind == "function"])
            if functions and not found.doubt and not self.is_c(path):
                return Meaning(_groups(functions), UNDECLARED)
        doubt = found.doubt or (UNPARSED if occurrence.setting == "unparsed" else "")
        return Meaning((), doubt, "member" if is_member else "any")

    def _macros(self, path: str, occurrence: Occurrence) -> Group:
        """The `#define`s that are in force where a name stands."""
        seen = self.seen(path, occurrence.name).get(MACROS)
        if not seen:
            return ()
        is_directive = occurrence.reference[0] == "macro"
        stored = self.program.facts(path)
        undefs = stored.undefs.get(occurrence.name, ()) if stored else ()
        at = occurrence.offset
        ended = max((each for each in undefs if each < at), default=-1)
        own = [decl for decl in seen if decl.path == path and ended < decl.offset < at]
        outer = (
            [decl for decl in seen if decl.path != path and not _is_undefined(decl)]
            if ended < 0 or not (own or _is_unconditional_at(stored, ended))
            else []
        )
        # A header that undefines the name first means to replace the includer's own definition.
        live = sorted(
            own + outer,
            key=lambda decl: (_is_replaced(decl, path), decl.path == path or not _replaces(decl), decl.path != path),
        )
        if not live and (is_directive or occurrence.setting == "macro"):
            later = [decl for decl in seen if decl.path == path and decl.offset > at]
            live = self._macro_variants(later[0]) if later else seen
        text = self.program.text(path)
        end = at + len(occurrence.name.encode("utf-8", "surrogateescape"))
        if not is_directive and not text[end : end + 80].lstrip(b" \t\n\\").startswith(b"("):
            plain = [decl for decl in live if not decl.flags & TAKES_ARGUMENTS]
            live = (
                plain if plain or len(self.seen(path, occurrence.name)) > 1 or not occurrence.name.isupper() else live
            )
        return tuple(live)

    def _macros_of_includers(self, path: str, name: str) -> Group:
        """The `#define`s that files set up for a fragment just before they include it."""
        if (path, name) not in self._set_up:
            found: list[Decl] = []
            for includer, offset in self.program.inclusions(path):
                earlier = [
                    decl for decl in self.program.named(includer, name) if decl.kind == "macro" and decl.offset < offset
                ]
                found += [decl for decl in earlier[-1:] if not any(decl.offset < at < offset for at in _undefs(decl))]
            self._set_up[path, name] = tuple(dict.fromkeys(found))
        return self._set_up[path, name]

    def _distant_macro(self, path: str, occurrence: Occurrence) -> Meaning:
        """A macro that this file does not include. A header or fragment may get it from its includer."""
        if is_source(path):
            decls = self.program.in_headers(occurrence.name)
        else:
            decls = self.program.everywhere(occurrence.name, member=False)
        macros = tuple(nearest((decl for decl in decls if decl.kind == "macro"), path))
        return Meaning((macros,), NOT_INCLUDED if self.program.stands_alone(path) else "") if macros else Meaning()


_TYPES = TAGS | {"typedef", "namespace"}


def _groups(functions: list[Function]) -> tuple[Group, ...]:
    return tuple(tuple(decl for decl, _ in each) for each in functions)


def _comes_later(decl: Decl, path: str, occurrence: Occurrence) -> bool:
    """A class's members are in scope throughout it; a namespace's only after they are declared."""
    return decl.path == path and decl.offset > occurrence.offset and not is_member(decl) and not occurrence.setting


def _cannot_be_meant_as_type(decl: Decl, path: str, occurrence: Occurrence) -> bool:
    """In `Module *Module;` and `Type *Type();` the first name is the type, though a member hides it."""
    if decl.kind in _TYPES or is_template_parameter(decl) or decl.flags & LOCAL:
        return False
    return decl.kind in FUNCTIONS or decl.kind == "field" or (decl.path == path and decl.offset > occurrence.offset)


def _is_replaced(macro: Decl, user: str) -> bool:
    return macro.path != user and any(at > macro.offset for at in _undefs(macro))


def _replaces(macro: Decl) -> bool:
    return any(at < macro.offset for at in _undefs(macro))


def _undefs(macro: Decl) -> list[int]:
    return macro.facts.undefs.get(macro.name, []) if macro.facts else []


def _is_undefined(macro: Decl) -> bool:
    return any(at > macro.offset and _is_unconditional_at(macro.facts, at) for at in _undefs(macro))


def _is_unconditional_at(stored: Facts | None, offset: int) -> bool:
    return stored is None or not stored.arms_at(offset)


def _is_conditional(macro: Decl) -> bool:
    return not _is_unconditional_at(macro.facts, macro.offset)
