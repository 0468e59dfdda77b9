"""Namespaces, classes, enums, templates and `using`: the declarations that open or join scopes."""

import sys
from typing import Literal

from tree_sitter import Node

from xnav.languages.cpp.ir.declarations import (
    C_LINKAGE,
    CLASSES,
    DEFINITION,
    FRIEND,
    HOISTED,
    LOCAL,
    OPEN,
    QUALIFIED,
    SPECIALISED,
    Decl,
    DeclKind,
    Detail,
    TemplateParameter,
)
from xnav.languages.cpp.ir.written import (
    UNKNOWN,
    QualifiedName,
    Qualifier,
    WrittenType,
    last_word,
    plain_name,
    template_arguments,
    words_of,
)
from xnav.languages.cpp.parse.declarators import DeclaratorReader, is_local
from xnav.languages.cpp.parse.names import NAMES, SPECIFIERS, Scope, unwind
from xnav.languages.cpp.parse.parser import parse
from xnav.languages.cpp.parse.reading import DEEPEST_NESTING
from xnav.patterns import lazy_pattern

_BRACKETED_NAME = lazy_pattern(rb"\w++\s*+\([\s*]*+\w++\s*+\)\s*+[(\[]")
_BLANKED_SIGN = lazy_pattern(rb"\s*+([*&])")
_VOLATILE = lazy_pattern(rb"\bvolatile\b")
_GENERATED = "__xnav_generated"
"""The fallback macros take `Super` and `ThisClass` from this namespace, in a class that Unreal's tools complete."""
_TAG_KINDS: dict[str, DeclKind] = {
    "class_specifier": "class", "struct_specifier": "struct", "union_specifier": "union", "enum_specifier": "enum",
}  # fmt: skip

DECLARATIONS = frozenset({"declaration", "field_declaration", "function_definition", "type_definition"})
SCOPE_DECLARATIONS = SPECIFIERS | {
    "alias_declaration", "using_declaration", "namespace_alias_definition", "template_declaration",
}  # fmt: skip


class ScopeReader(DeclaratorReader):
    first_place = 0
    """Where the text being read starts, after anything that was put in front of it."""
    last_place = sys.maxsize
    """Where it ends, before anything that was put after it."""

    def members(self, body: Node | None, scope: Scope) -> None:
        if body is None:
            return
        if body.type != "translation_unit" and self.read_deferred(body, scope):
            return
        outer = self.statement_span
        for node in body.named_children:
            start, end = self.span(node)
            self.statement_span = (max(start, self.first_place), min(end, self.last_place))
            self.member(node, scope)
        self.statement_span = outer

    def member(self, node: Node, scope: Scope) -> Scope:
        """Read one declaration. Returns the scope for what follows it in a block."""
        if not self.descend(node):
            self.mark_statement(node, scope)
            return scope
        try:
            return self._member_declaration(node, scope)
        except Exception as error:
            self.reading.contain(error, *self.span(node))
            self.mark_statement(node, scope)
            return scope
        finally:
            self.reading.depth -= 1

    def _member_declaration(self, node: Node, scope: Scope) -> Scope:
        kind = node.type
        field = node.child_by_field_name
        if kind == "function_definition" and scope is None and self.reading.is_c and _lacks_a_type(node):
            self.reread(node, scope, b"_ ")
        elif kind == "function_declarator" and node.named_children[-1].type == "trailing_return_type":
            # The grammar knows a deduction guide only after `template`.
            self.reread(node, scope, b"_ ")
        elif kind in DECLARATIONS:
            self.declaration(node, scope)
        elif kind in SPECIFIERS:
            self.specifier(node, scope, True)
        elif kind == "template_declaration":
            self._template(node, scope)
        elif kind == "namespace_definition":
            self._namespace(node, scope)
        elif kind == "using_declaration":
            return self._using(node, scope)
        elif kind == "alias_declaration" and (name := field("name")):
            detail = Detail(self.type(field("type"), scope), (), self.template_of(scope))
            self.declare(name, self.text(name), "typedef", DEFINITION, scope).describe(detail)
        elif kind == "namespace_alias_definition" and (name := field("name")):
            detail = Detail(self._namespace_name(node.named_children[-1], scope))
            self.declare(name, self.text(name), "namespace", DEFINITION, scope).describe(detail)
        elif kind == "concept_definition" and (name := field("name")):
            concept = self.declare(name, self.text(name), "concept", DEFINITION, scope)
            condition = self.expression(node.named_children[-1], scope)
            concept.describe(Detail(template=self.template_of(scope), value=condition))
        elif kind in ("linkage_specification", "friend_declaration"):
            self._marked(node, scope)
        elif kind == "ERROR":
            self.members(node, scope)
        elif kind == "expression_statement" and _BRACKETED_NAME.match(self.source, node.start_byte):
            # Outside a function, `T (*name)(void) = 0;` is no statement.
            self.reread(node, scope, b"volatile ")
        elif kind != "access_specifier" and node.named_child_count:
            self.mark_statement(node, scope)
            if self.reading.wanted:
                self.expression(node, scope)
        return scope

    def specifier(self, node: Node, scope: Scope, alone: bool = False) -> WrittenType:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if body is None and not (alone and name):
            return self.tag(name, scope) if name else UNKNOWN
        kind = _TAG_KINDS[node.type]
        parts, last = self.parts(name, scope, None) if name else ((("", None),), node)
        text, specialises = last_word(parts), template_arguments(parts)
        if specialises and name and _VOLATILE.search(self.source, name.start_byte, name.end_byte):
            # The reader drops `volatile`. A specialisation for it must not be taken for one that every type fits.
            specialises = (("builtin", "volatile"),) * len(specialises)
        flags = DEFINITION * bool(body) | QUALIFIED * (len(parts) > 1) | SPECIALISED * (specialises is not None)
        if kind == "enum":
            flags |= OPEN * all(each.type not in ("class", "struct") for each in node.children[:2])
        elif alone and not name:
            flags |= OPEN
        if self.reading.is_c and scope is not None and scope.kind in CLASSES and (name or kind == "enum"):
            flags |= HOISTED
        decl = self.declare(last, text, kind, flags, scope)
        written = [
            each
            for clause in node.named_children
            if clause.type == "base_class_clause"
            for each in clause.named_children
        ]
        outside = scope
        if len(parts) > 1:
            outside = Decl(decl.path, "", "template_head", decl.offset, QUALIFIED, decl.parent)
            outside.describe(Detail(template=self.template_of(scope), qualifier=parts[:-1]))
        bases = tuple(self.type(each, outside) for each in written if each.type in NAMES)
        underlying = self.type(node.child_by_field_name("base"), scope)
        template, constraint = self.template_of(scope), self.constraint_of(scope)
        decl.describe(Detail(underlying, (), template, parts[:-1], bases, None, specialises, constraint))
        if kind == "enum":
            self._enumerators(body, decl)
        else:
            inherited, self.inherited = self.inherited, 0
            self.members(body, decl)
            self.inherited = inherited
        if decl.flags & LOCAL and flags & OPEN and kind != "enum" and not (scope and scope.kind in CLASSES):
            for field in decl.children:
                self.reading.add_local(field, node.start_byte + self.delta, self.limit)
        return ("in_place", decl.index) if self.reading.stored is None else plain_name(decl)

    def template_head(self, node: Node | None, scope: Scope) -> Decl:
        """A scope that holds only template parameters, and is no declaration's parent."""
        found = list(self.template_of(scope))
        head = Decl(
            self.reading.path,
            "",
            "template_head",
            0,
            0,
            scope.parent if scope and scope.kind == "template_head" else scope,
        )
        names = []
        sort: Literal["type", "value", "pack"]
        for each in node.named_children if node else ():
            if each.type == "template_template_parameter_declaration":
                each = each.named_children[-1]
            if "type_parameter" in each.type:
                name = each.child_by_field_name("name") or next(iter(each.named_children), None)
                default, sort = each.child_by_field_name("default_type"), "type"
                name, own_type = None if name == default else name, None
            else:
                name = unwind(each.child_by_field_name("declarator"))[1]
                default, sort = each.child_by_field_name("default_value"), "value"
                own_type = self.type(each.child_by_field_name("type"), head)
            offset = self.reading.rewritten.offset((name or each).start_byte + self.delta)
            sort = "pack" if each.type.startswith("variadic") else sort
            written = self.type(default, head) if default else None
            if (
                default
                and written
                and (sign := _BLANKED_SIGN.match(self.reading.rewritten.text, self.span(default)[1]))
            ):
                written = ("ptr" if sign[1] == b"*" else "ref", written)
            found.append(TemplateParameter(self.text(name) if name else "", offset, sort, written, own_type))
            names += [name] if name else []
        head.describe(Detail(template=tuple(found)))
        for name in names:
            self.note(name, "definition", head, plain_name(self.text(name)))
        return head

    def reread(self, node: Node, scope: Scope, prefix: bytes) -> None:
        """Read a declaration that the grammar mistook, with a word in front that makes it plain."""
        source = prefix + self.source[node.start_byte : node.end_byte]
        reader = type(self)(self.reading, source, self.delta + node.start_byte - len(prefix))
        reader.statement_span, reader.limit, reader.deferred_blocks = (
            self.statement_span,
            self.limit,
            self.deferred_blocks,
        )
        for each in parse(source, self.reading.is_c).named_children[:1]:
            if each.type in DECLARATIONS:
                reader.declaration(each, scope)

    def _template(self, node: Node, scope: Scope) -> None:
        head = self.template_head(node.child_by_field_name("parameters"), scope)
        for each in node.named_children[1:]:
            if each.type == "requires_clause":
                head.describe(head.detail._replace(constraint=self.expression(each, head)))
            else:
                self.member(each, head)

    def _enumerators(self, body: Node | None, enum: Decl) -> None:
        outer = self.statement_span
        # Older code computes with templates through enumerators. The values of others are not worth storing.
        is_trait = enum.parent is not None and bool(enum.parent.detail.template or enum.parent.flags & SPECIALISED)
        for each in body.named_children if body else ():
            if name := each.child_by_field_name("name"):
                self.statement_span = (each.start_byte + self.delta, each.end_byte + self.delta)
                enumerator = self.declare(name, self.text(name), "enumerator", DEFINITION, enum)
                if (value := each.child_by_field_name("value")) and (is_trait or self.reading.wanted):
                    enumerator.describe(Detail(value=self.expression(value, enum)))
        self.statement_span = outer

    def _namespace(self, node: Node, scope: Scope) -> None:
        written = node.child_by_field_name("name")
        previous = node.start_byte
        for name in _namespace_words(written) if written else [node]:
            is_inline = b"inline" in self.source[previous : name.start_byte]
            scope = self.declare(
                name, self.text(name) if written else "", "namespace", DEFINITION | OPEN * is_inline, scope
            )
            previous = name.end_byte
        self.members(node.child_by_field_name("body"), scope)

    def _namespace_name(self, node: Node, scope: Scope) -> Qualifier:
        parts: QualifiedName = (("", None),) if self.source.startswith(b"::", node.start_byte) else ()
        for word in _namespace_words(node):
            parts += ((self.text(word), None),)
            self.note(word, "use", scope, ("qualifier", parts))
        return ("qualifier", parts)

    def _using(self, node: Node, scope: Scope) -> Scope:
        if not node.named_child_count:
            return scope
        written = node.named_children[-1]
        if node.children[1].type in ("namespace", "enum"):
            detail = Detail(self.qualifier(written, scope))
            directive = self.declare(node, "", "directive", 0, scope)
            directive.describe(detail)
            return directive if is_local(scope) else scope
        self._using_declarator(written, scope)
        if further := self.reading.rewritten.text[written.end_byte + self.delta : node.end_byte + self.delta].strip(
            b"; "
        ):
            start = self.reading.rewritten.text.find(b",", written.end_byte + self.delta) + 1 - self.delta
            reader, names = self.parse_arguments(start, 0, bytes(further.partition(b",")[2]))
            reader.statement_span = self.statement_span
            for name in names:
                reader._using_declarator(name, scope)
        return scope

    def _using_declarator(self, written: Node, scope: Scope) -> None:
        parts, last = self.parts(written, scope, None)
        self.note(last, "use", scope, ("imported", parts))
        target = _generated_alias(last_word(parts), scope) if words_of(parts)[:1] == [_GENERATED] else ("name", parts)
        wanted, self.reading.wanted = self.reading.wanted, {}
        self.declare(last, last_word(parts), "using", 0, scope).describe(Detail(target))
        self.reading.wanted = wanted

    def _marked(self, node: Node, scope: Scope) -> None:
        inner = node.named_children[-1] if node.named_child_count else node
        if inner.type in NAMES:
            self.mark_statement(node, scope)
            if any(each.type in ("class", "struct", "union") for each in node.children):
                self.tag(inner, scope)
            else:
                self.name(inner, scope, "type")
            return
        outer = self.inherited
        self.inherited |= FRIEND if node.type == "friend_declaration" else C_LINKAGE
        if inner.type == "declaration_list":
            self.members(inner, scope)
        elif inner is not node:
            self.member(inner, scope)
        self.inherited = outer


def _generated_alias(name: str, holder: Scope) -> WrittenType:
    if holder is None:
        return UNKNOWN
    return plain_name(holder.name) if name == "ThisClass" else next(iter(holder.detail.bases), UNKNOWN)


def _lacks_a_type(function: Node) -> bool:
    """The grammar takes the name in old C's `twice(n) {` for the result's type."""
    declarator = function.child_by_field_name("declarator")
    inner = declarator.named_child(0) if declarator and declarator.type == "parenthesized_declarator" else None
    return inner is not None and inner.type == "identifier"


def _namespace_words(node: Node) -> list[Node]:
    words, pending = [], [node]
    while pending:
        node = pending.pop()
        if node.type == "nested_namespace_specifier":
            pending += reversed(node.named_children)
        else:
            words.append(node)
    return words[:DEEPEST_NESTING]
