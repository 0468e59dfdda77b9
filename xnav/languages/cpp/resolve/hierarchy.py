"""Bases and derived classes, and the methods that override one another."""

from collections.abc import Iterator, Sequence

from xnav.languages.cpp.ir.declarations import CLASSES, CONST, DEFINITION, SPECIALISED, STATIC, VIRTUAL, Decl
from xnav.languages.cpp.ir.terms import BASE, base_terms, default_base_terms, term
from xnav.languages.cpp.prelude import PRELUDE
from xnav.languages.cpp.resolve.identity import Identity
from xnav.languages.cpp.resolve.matching import is_dependent
from xnav.languages.cpp.resolve.program import Program
from xnav.languages.cpp.resolve.types import Context, Type


class Hierarchy(Identity):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._local_classes: dict[tuple[str, int], list[Decl]] = {}

    def base_classes(self, classes: Sequence[Decl], direct: bool) -> list[Decl]:
        found: dict[Decl, None] = {}
        for decl in classes:
            for base, distance in self.ancestors(self.own_type(decl, {})):
                if distance and base.kind == "class" and (distance == 1 or not direct):
                    found[base.what[0]] = None
        return [decl for decl in found if decl.path != PRELUDE and decl not in classes]

    def derived_classes(self, classes: Sequence[Decl], direct: bool, mixins: bool = False) -> list[Decl]:
        """With `mixins`, also those that inherit through a template whose base is its own parameter."""
        found = dict.fromkeys(classes)
        layer = list(classes)
        while layer:
            self.program.index.ensure({path for decl in layer for path in self.program.spelling(decl.name)})
            layer = list(
                dict.fromkeys(child for decl in layer for child in self._children(decl, mixins) if child not in found)
            )
            found.update(dict.fromkeys(layer))
            if direct:
                break
        return list(found)[len(classes) :]

    def overridden(self, method: Decl) -> list[Decl]:
        """The virtual methods of its bases that a method overrides, nearest first."""
        if method.parent is None or method.parent.kind not in CLASSES or method.flags & STATIC:
            return []
        family = [
            base
            for base, distance in self.ancestors(self.own_type(method.parent, {}))
            if distance and base.kind == "class"
        ]
        found = [each for base in family for each in self._matching(method, base)]
        # A method is virtual if it says so, or overrides one that does.
        while found and not found[-1].flags & VIRTUAL:
            found.pop()
        return found

    def overriders(self, method: Decl) -> list[Decl]:
        if method.parent is None or method.parent.kind not in CLASSES:
            return []
        if not method.flags & VIRTUAL and not self.overridden(method):
            return []
        classes = self.derived_classes([method.parent], direct=False, mixins=True)
        return [
            each
            for decl in classes
            for each in self._named_like(method, decl)
            if any(other.site == method.site for other in self.overridden(each))
        ]

    def _named_like(self, method: Decl, holder: Decl) -> list[Decl]:
        name = "~" + holder.name if method.kind == "destructor" else method.name
        return [each for each in self.table(holder).get(name, ()) if each.kind == method.kind]

    def _matching(self, method: Decl, base: Type) -> list[Decl]:
        count = len(method.detail.parameters)
        alike = [
            each
            for holder in base.what
            for each in self._named_like(method, holder)
            if len(each.detail.parameters) == count and not (each.flags ^ method.flags) & CONST
        ]
        return [each for each in alike if self.same_parameters(each, method, base)]

    def _children(self, parent: Decl, mixins: bool) -> Iterator[Decl]:
        names = [parent.name or self.home_of(parent.children[0])[-1]] if parent.name or parent.children else []
        for name in names:
            for decl in self._mentioning(name):
                if decl.kind == "typedef":
                    named = self.declared_type(decl, None, None, Context(None, decl.path, {}))
                    if decl.name not in names and named.kind == "class" and named.what[0].name == parent.name:
                        names.append(decl.name)
                elif self._inherits(decl, parent, mixins):
                    yield decl
                elif mixins and decl.name not in names and name in default_base_terms(decl):
                    names.append(decl.name)

    def _inherits(self, child: Decl, parent: Decl, at_any_depth: bool) -> bool:
        if parent.kind == "typedef":
            context = Context(self.head_of(child, qualified=True), child.path, {})
            named = (self.find(base[1], context, "qualifier") for base in child.detail.bases if base[0] == "name")
            return any(decl.site == parent.site for found in named for decl, _ in found.hits)
        for base, distance in self.ancestors(self.own_type(child, {})):
            if distance > 1 and not at_any_depth:
                break
            if distance and base.kind == "class" and self._is_or_may_be(base, parent):
                return True
        return False

    def _is_or_may_be(self, base: Type, parent: Decl) -> bool:
        """Arguments that depend on the derived template's own may select a specialisation or not."""
        chosen: Decl = base.what[0]
        if any(each.site == parent.site for each in base.what):
            return True
        is_open = chosen.flags & ~parent.flags & SPECIALISED and is_dependent(base)
        return bool(is_open) and chosen.name == parent.name and self.home_of(chosen) == self.home_of(parent)

    def _mentioning(self, name: str) -> Iterator[Decl]:
        spelling = self.program.spelling(name)
        self.program.index.ensure(spelling)
        word = term(name)
        for path in self.program.declaring(BASE + word):
            stored = self.program.facts(path) if path in spelling else None
            for decl in stored.of_kind(*CLASSES, "typedef") if stored else ():
                written = decl.detail.bases if decl.kind in CLASSES else (decl.detail.type,)
                if decl.flags & DEFINITION and (
                    any(word in base_terms(each) for each in written) or word in default_base_terms(decl)
                ):
                    yield decl
            for offset, words in stored.local_classes if stored else ():
                if name in words:
                    yield from self._local_class(path, offset)

    def _local_class(self, path: str, offset: int) -> list[Decl]:
        if (path, offset) not in self._local_classes:
            source = self.program.source(path)
            declared = [each.declares for each in source.occurrences([offset])] if source else []
            self._local_classes[path, offset] = [decl for decl in declared if decl and decl.kind in CLASSES]
        return self._local_classes[path, offset]
