"""The names that a translation unit has declared so far."""

from dataclasses import dataclass, field

from xnav.queries.layouts.shapes import Shape


@dataclass(eq=False)
class Entry:
    """A type, a namespace, a variable or a constant."""

    own_shape: Shape
    scope: "Scope | None" = None
    alias_of: "Entry | None" = None
    """A typedef may name a struct that is defined later."""
    is_type: bool = True
    value: int | None = None

    @property
    def shape(self) -> Shape:
        return self.alias_of.shape.resting_on(self.own_shape.doubts) if self.alias_of else self.own_shape


@dataclass(eq=False)
class Scope:
    parent: "Scope | None" = None
    is_class: bool = False
    names: dict[str, Entry] = field(default_factory=dict)
    tags: dict[str, Entry] = field(default_factory=dict)
    opened: "list[Scope]" = field(default_factory=list)
    """Bases, and the namespaces that are inline or are used."""
    has_unknown_base: bool = False

    def member(self, name: str, is_tag: bool = False) -> Entry | None:
        scopes = [self]
        for scope in scopes:
            if entry := (None if is_tag else scope.names.get(name)) or scope.tags.get(name):
                return entry
            scopes += [each for each in scope.opened if each not in scopes]
        return None

    def find(self, name: str, is_tag: bool = False) -> Entry | None:
        """A base that is not known may hide a name, though hardly a global one or a namespace."""
        if (entry := self.member(name, is_tag)) or self.parent is None:
            return entry
        return (self.outermost if self.has_unknown_base else self.parent).find(name, is_tag)

    @property
    def outermost(self) -> "Scope":
        return self.parent.outermost if self.parent else self

    @property
    def outside_classes(self) -> "Scope":
        return self.parent.outside_classes if self.is_class and self.parent else self
