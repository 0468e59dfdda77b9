"""The questions that the rest of xnav may put to the resolver's rules."""

from collections.abc import Callable, Container, Iterable, Sequence

from xnav.faults import contain
from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.operations import Operation
from xnav.languages.cpp.lexical import CPP_KEYWORDS
from xnav.languages.cpp.resolve import meaning, spelling
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import hierarchy, identity, outside, ranking, sinks, type_definitions
from xnav.languages.cpp.resolve.implicit import calls as implicit
from xnav.languages.cpp.resolve.implicit import effects
from xnav.languages.cpp.resolve.implicit.lifetimes import ImplicitCall as ImplicitCall
from xnav.languages.cpp.resolve.indexed_tree import IndexedTree
from xnav.languages.cpp.resolve.inference import classes, signatures, written_types
from xnav.languages.cpp.resolve.lookup import macros, members, namespaces, scopes
from xnav.languages.cpp.resolve.results import Group, Meaning, OutsideName
from xnav.languages.cpp.resolve.types import ClassType, Outside, Unknown
from xnav.languages.dependencies import UNREPEATABLE
from xnav.model import Effect, Kind, Role

_ROLE_OF_READ: dict[Effect, Role] = {"changes": "mutate", "may change": "use"}


class Resolver:
    """Holds until a file changes. When a fault in xnav costs a name, `on_fault` is told where and what."""

    def __init__(self, index: IndexedTree, on_fault: Callable[[str, str], None]) -> None:
        self.context = Context(index)
        self._on_fault = on_fault

    # Occurrences.

    def meaning(self, path: str, occurrence: Occurrence) -> Meaning:
        if occurrence.fault:
            return self._lost(path, occurrence, occurrence.fault)
        try:
            return meaning.meaning(self.context, path, occurrence)
        except Exception as error:
            return self._lost(path, occurrence, contain(error))

    def is_no_macro(self, path: str, name: str) -> bool:
        return not macros.may_name(self.context, path, name)

    def keywords(self, path: str, among: Iterable[str]) -> set[str]:
        """Those of some words that can only be keywords in a file. In C, or as a macro's, they would be names."""
        context = self.context
        found = CPP_KEYWORDS.intersection(among) - {"operator"}
        if not found or context.is_c(path):
            return set()
        return {
            each
            for each in found
            if self.is_no_macro(path, each) and not macros.not_included(context, path, each).groups
        }

    def could_be(self, named: Meaning, role: Role, decl: Decl) -> bool:
        """Whether an occurrence that was not resolved, or only guessed at, may still refer to a declaration."""
        return meaning.could_be(named, decl) and not (role == "call" and sinks.is_data(self.context, decl))

    def constructors_called(self, path: str, occurrence: Occurrence, named: Meaning) -> Meaning:
        """The constructors that an occurrence may call: in `Foo(1)`, `new Foo`, `Foo x(1)` or `member(1)`."""
        try:
            return meaning.constructors_called(self.context, path, occurrence, named)
        except Exception as error:
            return self._lost(path, occurrence, contain(error))

    def destination(self, path: str, occurrence: Occurrence, named: Decl) -> sinks.Destination:
        """The pointers or callees that are given the function or pointer `named`, where an occurrence names it."""
        try:
            return sinks.destination(self.context, path, occurrence, named)
        except Exception as error:
            self._lost(path, occurrence, contain(error))
            return sinks.Destination()

    def may_hold_function(self, holder: Decl) -> bool:
        return sinks.may_hold_function(self.context, holder)

    def returns_functions(self, function: Decl) -> bool:
        return sinks.returns_functions(self.context, function)

    def parameter(self, function: Decl, position: int) -> Decl | None:
        return sinks.parameter(self.context, function, position)

    def role(self, path: str, occurrence: Occurrence, named: Meaning) -> tuple[Role, Effect]:
        """What the parser takes for a read is a mutation if it changes the object, and only a use if it may."""
        role = occurrence.role
        if role != "address" and not (role == "read" and (occurrence.enclosing or occurrence.sink)):
            return role, ""
        try:
            effect = effects.effect_of(self.context, path, occurrence, named.first)
        except Exception as error:
            self._lost(path, occurrence, contain(error))
            effect = "may change"
        return _ROLE_OF_READ.get(effect, role) if role == "read" else role, effect

    def outside_name(self, path: str, occurrence: Occurrence, named: Meaning) -> OutsideName | None:
        """What an occurrence is called if it is from outside the tree. None if it is known to be the tree's own."""
        try:
            return outside.name_of(self.context, path, occurrence, named)
        except Exception as error:
            self._lost(path, occurrence, contain(error))
            return None

    # Operations.

    may_call = staticmethod(implicit.may_call)

    def operations(self, unit: Decl, span: tuple[int, int] | None = None) -> list[Operation]:
        """Those of a whole declaration, or of the statements that a span of it touches."""
        try:
            source = self.context.source(unit.path)
            return source.operations(unit, span) if source else []
        except Exception as error:
            self._report(unit.path, unit.offset, "the implicit calls", contain(error))
            return []

    def implicit_calls(self, path: str, operation: Operation) -> list[ImplicitCall]:
        return [call for call in self._implicit_uses(path, operation) if not _sets_field(call)]

    def fields_set(self, path: str, operation: Operation) -> list[ImplicitCall]:
        """The fields to which braces give values by position."""
        return list(filter(_sets_field, self._implicit_uses(path, operation)))

    def _implicit_uses(self, path: str, operation: Operation) -> list[ImplicitCall]:
        try:
            return list(implicit.implicit_calls(self.context, path, operation))
        except Exception as error:
            self._report(path, operation.offset, "an implicit call", contain(error))
            return []

    def operand_classes(self, function: Decl) -> list[str]:
        return implicit.operand_classes(self.context, function)

    def hands_on(self, path: str, operation: Operation, class_names: Container[str]) -> bool:
        """Whether a call gives a value of one of some classes to a template, a macro or code outside the tree."""
        try:
            return implicit.hands_on(self.context, path, operation, class_names)
        except Exception as error:
            self._report(path, operation.offset, "a call", contain(error))
            return True

    # Declarations.

    def qualified_name(self, decl: Decl) -> str:
        return identity.qualified_name(self.context, decl)

    def home_of(self, decl: Decl) -> tuple[str, ...]:
        """The names of the namespaces and classes that a declaration belongs to, wherever it is written."""
        return scopes.home_of(self.context, decl)

    def class_of(self, member: Decl) -> Decl | None:
        owner = scopes.owner(self.context, member)
        return owner.decl if isinstance(owner, ClassType) else None

    def kind_of(self, decl: Decl) -> Kind:
        return identity.kind_of(self.context, decl)

    def is_definition(self, decl: Decl) -> bool:
        return identity.is_definition(self.context, decl)

    def may_be_base(self, field: Decl) -> bool:
        """Whether it is a first field that may be a struct, which C reaches by a cast of the whole."""
        if not field.parent or next((each for each in field.parent.children if each.kind == "field"), None) != field:
            return False
        return isinstance(written_types.declared_type(self.context, field), (ClassType, Outside, Unknown))

    def deduced_type(self, decl: Decl) -> str:
        """The type of an `auto` declaration as text, or "" if it is not known."""
        return spelling.spell(self.context, written_types.declared_type(self.context, decl))

    is_internal = staticmethod(identity.is_internal)
    accepts = staticmethod(signatures.accepts)
    space_of = staticmethod(scopes.space_of)

    # Lookup.

    def visible(self, path: str, name: str) -> list[Decl]:
        """The macros and namespace-level declarations of a name that a file sees."""
        return [decl for decls in namespaces.visible(self.context, path, name).values() for decl in decls]

    def macro_text_at(self, path: str, offset: int, name: str) -> tuple[str | None, bool]:
        """What follows the name of the macro that is in force at a place, and whether the build surely uses that."""
        return macros.text_at(self.context, path, offset, name)

    def macro_text(self, macro: Decl) -> str:
        return macros.text(self.context, macro)

    def visible_members(self, path: str, name: str) -> list[Decl]:
        return members.visible(self.context, path, name)

    def members_named(self, holder: Decl, name: str) -> list[Decl]:
        """What a name finds in a class and its bases."""
        found = members.member(self.context, scopes.own_type(self.context, holder, {}), name)
        return [hit.decl for hit in found.hits]

    # Entities.

    def entity(self, seeds: Sequence[Decl]) -> list[Decl]:
        """Every declaration in the tree of what the seeds declare."""
        return identity.entity(self.context, seeds)

    def ranked(self, decls: Sequence[Decl], path: str, offset: int | None = None) -> list[Decl]:
        """Definitions first; of those, the ones that a use in `path` most likely reaches."""
        return ranking.ranked(self.context, decls, ranking.Use(path, offset))

    def rivals_in_order(self, entities: Sequence[Sequence[Decl]], path: str, offset: int | None) -> list[int]:
        """The positions of the entities that one name may mean, the likeliest under the build first."""
        return ranking.rivals_in_order(self.context, entities, ranking.Use(path, offset))

    def sole_choice(self, decls: Sequence[Decl], path: str, offset: int, among_all: bool = True) -> Decl | None:
        """The one definition that the build uses at a place, if it surely reaches none of the others."""
        return ranking.sole_choice(self.context, decls, ranking.Use(path, offset), among_all)

    def typical_use(self, decls: Sequence[Decl]) -> tuple[str, int | None]:
        """The place from which to rank namesakes for a question that names none."""
        return ranking.typical_use(self.context, decls)

    def unusualness(self, decl: Decl, path: str) -> tuple[bool, int, tuple[bool, ...]]:
        return ranking.unusualness(self.context, decl, path)

    def classes_named(self, decls: Sequence[Decl]) -> list[Decl]:
        """The definitions of a class, or of the class that an alias names."""
        return hierarchy.classes_named(self.context, decls)

    def class_definitions(self, declared: Decl, path: str) -> tuple[Decl, ...]:
        """Those that a file sees of a class that is only declared, or else the nearest."""
        return classes.definitions_of(self.context, declared, path)

    def base_classes(self, derived: Sequence[Decl], direct: bool) -> list[Decl]:
        return hierarchy.base_classes(self.context, derived, direct)

    def derived_classes(self, bases: Sequence[Decl], direct: bool) -> list[Decl]:
        return hierarchy.derived_classes(self.context, bases, direct)

    def overridden(self, method: Decl) -> list[Decl]:
        return hierarchy.overridden(self.context, method)

    def overriders(self, method: Decl) -> list[Decl]:
        return hierarchy.overriders(self.context, method)

    def outside_bases(self, derived: Sequence[Decl], direct: bool) -> list[outside.OutsideBase]:
        return outside.bases_of(self.context, derived, direct)

    def derived_from_outside(self, qualified: str, direct: bool) -> list[Decl]:
        return outside.derived_from(self.context, qualified, direct)

    def type_definitions(self, decl: Decl, path: str, use: Occurrence | None = None) -> list[Group]:
        """The classes, enums and aliases that a declaration's type is made of, the outermost first."""
        return type_definitions.type_definitions(self.context, decl, path, use)

    def _lost(self, path: str, occurrence: Occurrence, fault: str) -> Meaning:
        self._report(path, occurrence.offset, occurrence.name, fault)
        return Meaning((), fault)

    def _report(self, path: str, offset: int, what: str, fault: str) -> None:
        self.context.recorder.note(UNREPEATABLE)
        line = self.context.text(path).count(b"\n", 0, offset) + 1
        self._on_fault(f"{path}:{line}: could not resolve {what}", fault)


def _sets_field(use: ImplicitCall) -> bool:
    return bool(use.meaning.groups) and use.meaning.groups[0][0].kind == "field"
