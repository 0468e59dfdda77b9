"""Which declarations are of one entity."""

from collections.abc import Sequence

from xnav.languages.cpp.ir.declarations import (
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
    is_member,
)
from xnav.languages.cpp.prelude import PRELUDE
from xnav.languages.cpp.resolve.expressions import Expressions
from xnav.languages.cpp.resolve.lookup import is_template_parameter
from xnav.languages.cpp.resolve.program import closeness, is_unusual
from xnav.languages.cpp.resolve.types import Context
from xnav.workspace.file_kinds import is_c_source, is_source


class Identity(Expressions):
    def qualified_name(self, decl: Decl) -> str:
        if decl.kind in ("macro", "parameter", "local", "label"):
            return decl.name
        return "::".join((*self.home_of(decl), decl.name) if decl.name else self.home_of(decl))

    def is_definition(self, decl: Decl) -> bool:
        if decl.flags & DEFINITION:
            return not self._is_typed_function(decl)
        return self._is_initialised_variable(decl)

    def kind_of(self, decl: Decl) -> str:
        if self._is_typed_function(decl):
            return "function"
        if self._is_initialised_variable(decl):
            return "variable"
        owner = self.owner(decl) if decl.kind == "function" and decl.flags & QUALIFIED else None
        return "method" if owner is not None and owner.kind != "namespace" else decl.kind

    def declared_in_class(self, decl: Decl) -> list[Decl]:
        """For a member that is defined out of line, its declaration in the class."""
        owner = self.owner(decl) if decl.flags & QUALIFIED else None
        if (
            owner is None
            or owner.kind != "class"
            or (decl.flags & SPECIALISED and (decl.kind in TAGS or decl.detail.specialises is not None))
        ):
            return []
        name = "" if decl.kind == "constructor" else decl.name
        members = [each for holder in owner.what for each in self.table(holder).get(name, ())]
        if decl.name.startswith("operator ") and not members:
            members = [each for holder in owner.what for each in holder.children if each.name.startswith("operator ")]
        members = [each for each in members if _family(each) == _family(decl)]
        if decl.kind not in FUNCTIONS or len(members) < 2:
            return members
        count = len(decl.detail.parameters)
        members = [
            each for each in members if len(each.detail.parameters) == count and not (each.flags ^ decl.flags) & CONST
        ]
        if len(members) < 2:
            return members
        spelled = [written for written, _ in decl.detail.parameters]
        same = [each for each in members if [written for written, _ in each.detail.parameters] == spelled]
        same = same or [each for each in members if self.same_parameters(each, decl)]
        return [each for each in same if not each.flags & DEFINITION] or same

    def entity(self, seeds: Sequence[Decl]) -> list[Decl]:
        """Every declaration in the tree of what the seeds declare."""
        found = dict.fromkeys(seeds)
        for seed in seeds:
            found.update(dict.fromkeys(self.declared_in_class(seed)))
        first = next(reversed(found))
        if first.flags & LOCAL and first.kind in ("function", "variable") and not first.flags & DEFINITION:
            outer = self.program.everywhere(first.name, member=False)
            found.update(
                dict.fromkeys(
                    each for each in outer if each.kind == first.kind and self.space_of(each) == self.space_of(first)
                )
            )
        if first.flags & LOCAL or is_template_parameter(first):
            return list(found)
        if first.kind == "macro":
            return list(dict.fromkeys(each for seed in seeds for each in self._macro_variants(seed)))
        owner = self.owner(first)
        if owner is not None and owner.kind in ("class", "enum"):
            others = self._member_declarations(first, list(found), owner.what[0])
        else:
            others = self._namespace_declarations(first, list(found))
        return [decl for decl in {**found, **dict.fromkeys(others)} if decl.path != PRELUDE]

    def ranked(self, decls: Sequence[Decl], path: str) -> list[Decl]:
        """Definitions first; of those, the ones that a use in `path` most likely reaches."""
        if len(decls) < 2 or decls[0].kind == "macro":
            return list(decls)
        defining = {decl.path for decl in decls if decl.flags & DEFINITION}
        index = self.program.index
        visible = index.visible(path) if len(defining) > 1 else ()
        headers = [decl.path for decl in decls if decl.path in visible and not is_source(decl.path)]

        def distance(decl: Decl) -> tuple[object, ...]:
            shares_header = any(header in index.visible(decl.path) for header in headers[:3])
            near = max(closeness(decl.path, other) for other in [path, *headers[:3]])
            return (
                not self.is_definition(decl),
                decl.path != path,
                decl.path not in visible,
                not shares_header,
                -near,
                is_unusual(decl),
                decl.path,
                decl.offset,
            )

        return sorted(decls, key=distance)

    def _is_typed_function(self, decl: Decl) -> bool:
        """`Handler on_read;` declares a function if `Handler` is a function type."""
        if decl.kind != "variable" or decl.detail.type[0] != "name":
            return False
        return self.declared_type(decl, None, None, Context(None, decl.path, {})).kind == "fn"

    def _is_initialised_variable(self, decl: Decl) -> bool:
        """`Pool pool(size);` defines a variable if `size` is no type."""
        if decl.kind != "function" or decl.flags & DEFINITION or not decl.detail.parameters or self.is_c(decl.path):
            return False
        first = decl.detail.parameters[0][0]
        hits = self.find(first[1], Context(decl, decl.path, {}), "name").hits if first[0] == "name" else ()
        return bool(hits) and hits[0][0].kind in ("variable", "enumerator")

    def _macro_variants(self, macro: Decl) -> list[Decl]:
        """The `#define`s of a name in one file that no `#undef` separates, or that stand under different conditions."""
        stored = macro.facts
        if stored is None:
            return [macro]
        undefs = stored.undefs.get(macro.name, ())
        return [
            other
            for other in stored.named(macro.name)
            if other.kind == "macro"
            and not any(min(macro.offset, other.offset) < at < max(macro.offset, other.offset) for at in undefs)
        ]

    def _member_declarations(self, first: Decl, known: list[Decl], holder: Decl) -> list[Decl]:
        # `#if` arms may declare a member, or its whole class, more than once in a file.
        home = self.home_of(first)
        twins = [
            other
            for other in self.program.named(first.path, first.name)
            if other.kind == first.kind
            and other not in known
            and not other.flags & (QUALIFIED | FRIEND | SPECIALISED)
            and other.parent is not None
            and (other.parent is holder or self._are_variants(other.parent, holder))
            and self.home_of(other) == home
            and (
                first.kind not in FUNCTIONS
                or (
                    other.detail[1:3] == first.detail[1:3]
                    and not (other.flags ^ first.flags) & (CONST | RVALUE_ONLY)
                    and self._are_variants(other, first)
                )
            )
        ]
        known = known + twins
        if first.kind in ("field", "enumerator", "typedef") or not holder.name:
            return twins
        written = self.program.everywhere(first.name, member=True, beside=holder.name)
        named_so = [each for each in written if each.flags & QUALIFIED and each.detail.qualifier[-1][0] == holder.name]
        return twins + [each for each in named_so if any(member in known for member in self.declared_in_class(each))]

    def _are_variants(self, one: Decl, other: Decl) -> bool:
        """Whether two declarations in a file stand in different `#if` arms."""
        differ = one.facts is not None and one.facts.arms_at(one.offset) != one.facts.arms_at(other.offset)
        return differ and one.detail.specialises == other.detail.specialises

    def _namespace_declarations(self, first: Decl, known: list[Decl]) -> list[Decl]:
        home, program = self.home_of(first), self.program
        others = program.everywhere(first.name, member=False)
        if home and first.kind not in ("namespace", "typedef", "enumerator"):
            qualified = program.everywhere(first.name, member=True, beside=home[-1])
            others = others + [
                each for each in qualified if each.flags & QUALIFIED and each.detail.qualifier[-1][0] == home[-1]
            ]
        others = [
            each
            for each in dict.fromkeys(others + program.named(first.path, first.name))
            if (_family(each) == _family(first) or self.kind_of(each) == self.kind_of(first)) and each not in known
        ]
        others = [
            each
            for each in others
            if each.detail.specialises == first.detail.specialises
            and not (each.flags ^ first.flags) & SPECIALISED
            and (each.flags & QUALIFIED or not is_member(each))
            and self.home_of(each) == home
        ]
        files = {decl.path for decl in known}
        if first.kind == "namespace":
            return others
        if first.kind in TAGS:
            return self._class_declarations(known, others)
        if first.kind in ("typedef", "enumerator", "concept"):
            is_repeated = first.kind == "typedef" and first.detail.type[0] != "in_place"
            return [
                each
                for each in others
                if each.path in files
                or (
                    is_repeated and each.detail.type == first.detail.type and (bool(home) or self._related(each, first))
                )
            ]
        others = [
            each for each in others if not each.kind == first.kind == "function" or self._same_function(first, each)
        ]
        own_files = [each for each in others if each.path in files]
        if any(map(is_internal, known + own_files)):
            return [each for each in others if self._related(each, first)]
        private = {each.path for each in others if is_internal(each)}
        others = [each for each in others if each.path not in private]
        if len({each.path for each in known + others if each.flags & DEFINITION}) < 2:
            return others
        return self._one_program(known + own_files, others)

    def _one_program(self, known: list[Decl], others: list[Decl]) -> list[Decl]:
        """Several files define the name. Those that share a declaration are variants; the rest are other programs."""
        if not any(decl.flags & DEFINITION or not is_source(decl.path) for decl in known):
            return others
        declarations = [each for each in known + others if not each.flags & DEFINITION]
        shared = [each for each in declarations if any(self._related(each, seed) for seed in known)]
        definitions = [each for each in others if each.flags & DEFINITION]
        kept = [each for each in definitions if any(self._related(each, seed) for seed in known + shared)]
        if not kept and not any(decl.flags & DEFINITION for decl in known):
            return others
        elsewhere = [each for each in definitions if each not in kept]
        return kept + [
            each
            for each in declarations
            if each in shared or not any(self._related(each, other) for other in elsewhere)
        ]

    def _class_declarations(self, known: list[Decl], others: list[Decl]) -> list[Decl]:
        if len({each.path for each in known + others if each.flags & DEFINITION}) < 2 and not any(
            map(is_internal, known + others)
        ):
            return others
        definitions = [each for each in known if each.flags & DEFINITION] or list(
            self.definitions_of(known[0], known[0].path)
        )
        files = {each.path for each in definitions}
        return [
            each
            for each in others
            if each.path in files
            or (
                not each.flags & DEFINITION
                and any(found.path in files for found in self.definitions_of(each, each.path))
            )
        ]

    def _related(self, one: Decl, other: Decl) -> bool:
        index = self.program.index
        return one.path == other.path or one.path in index.visible(other.path) or other.path in index.visible(one.path)

    def _same_function(self, one: Decl, other: Decl) -> bool:
        if is_c_source(one.path) or is_c_source(other.path):
            cpp = other if is_c_source(one.path) else one
            return not is_source(cpp.path) or is_c_source(cpp.path) or self.same_parameters(one, other)
        if (
            one.facts
            and other.facts
            and one.facts.is_c
            and other.facts.is_c
            and (one.path != other.path or self._are_variants(one, other))
        ):
            return True
        if len(one.detail.template) != len(other.detail.template) or not self.same_parameters(one, other):
            return False
        is_constrained = one.detail.template and one.flags & other.flags & DEFINITION and one.path == other.path
        return not is_constrained or self._are_variants(one, other)


def _family(decl: Decl) -> str:
    return "function" if decl.kind in FUNCTIONS else "tag" if decl.kind in TAGS else decl.kind


def is_internal(decl: Decl) -> bool:
    if decl.flags & STATIC or (decl.kind == "variable" and decl.flags & CONST and not is_source(decl.path)):
        return True
    scope = decl.parent
    while scope is not None and (scope.name or scope.kind != "namespace"):
        scope = scope.parent
    return scope is not None
