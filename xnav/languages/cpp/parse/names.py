"""Names and types."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable
from typing import Literal, Self

from tree_sitter import Node

from xnav.languages.cpp.ir.declarations import Decl, Parameter
from xnav.languages.cpp.ir.occurrence import Occurrence, Reference
from xnav.languages.cpp.ir.written import (
    AUTO,
    UNKNOWN,
    Expr,
    Modifier,
    Name,
    NamePart,
    QualifiedName,
    Qualifier,
    Tag,
    WrittenType,
    last_word,
)
from xnav.languages.cpp.lexical import CPP_KEYWORDS, TYPE_KEYWORDS, to_text
from xnav.languages.cpp.parse.dialect import TYPEOF
from xnav.languages.cpp.parse.parser import parse
from xnav.languages.cpp.parse.reading import DEEPEST_NESTING, Reading
from xnav.model import Role
from xnav.patterns import lazy_pattern

Scope = Decl | None
DeferredBlocks = dict[int, Callable[[Scope], None]]
"""The place of each `{` whose contents were left out of a parse, and what reads them."""
Sort = Literal["name", "tag", "qualifier"]
"""Which declarations a name may mean: any, those of a tag, or those of a scope."""

IDENTIFIERS = frozenset({"identifier", "type_identifier", "field_identifier", "namespace_identifier", "primitive_type"})
TEMPLATES = frozenset({"template_type", "template_function", "template_method"})
NAMES = IDENTIFIERS | TEMPLATES | {"qualified_identifier", "dependent_name", "destructor_name", "operator_name"}
SPECIFIERS = frozenset({"struct_specifier", "class_specifier", "union_specifier", "enum_specifier"})

_WRAPPERS: dict[str, Modifier | Literal["fn"]] = {
    "pointer_declarator": "ptr", "abstract_pointer_declarator": "ptr", "pointer_type_declarator": "ptr",
    "reference_declarator": "ref", "abstract_reference_declarator": "ref",
    "array_declarator": "array", "abstract_array_declarator": "array",
    "function_declarator": "fn", "abstract_function_declarator": "fn",
    "variadic_declarator": "pack",
}  # fmt: skip
_VARIABLES = ("local", "parameter")
_CALLED_OPERATOR = lazy_pattern(rb"operator\s*+(?:\(\)|[^\w\s(]++|(?P<conversion>[^(]++))")
_TRANSPARENT = frozenset({"parenthesized_declarator", "abstract_parenthesized_declarator", "attributed_declarator"})


class NameReader(ABC):
    """Reads one parse, whose offsets plus `delta` are places in the rewritten text."""

    def __init__(self, reading: Reading, source: bytes, delta: int) -> None:
        self.reading, self.source, self.delta = reading, source, delta
        self.limit = 0
        """The place where a local that is declared now goes out of scope."""
        self.deferred_blocks: DeferredBlocks = {}

    @abstractmethod
    def expression(self, node: Node | None, scope: Scope, role: Role = "read", sink: Expr | None = None) -> Expr:
        """`sink` is what the value goes into, which gives a braced list its type."""

    @abstractmethod
    def specifier(self, node: Node, scope: Scope, alone: bool = False) -> WrittenType: ...

    @abstractmethod
    def parameters(self, node: Node | None, scope: Scope, limit: int) -> tuple[Parameter, ...]: ...

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "surrogateescape")

    def as_written(self, node: Node) -> str:
        """A node's text before the grammar's gaps were smoothed over."""
        return to_text(self.reading.rewritten.text[node.start_byte + self.delta : node.end_byte + self.delta])

    def span(self, node: Node) -> tuple[int, int]:
        """The places where a node starts and ends."""
        return node.start_byte + self.delta, node.end_byte + self.delta

    def descend(self, node: Node) -> bool:
        """Count one more level of nesting, unless the node lies too deep to be read."""
        if self.reading.depth >= DEEPEST_NESTING:
            self.reading.unparsed.append(self.span(node))
            return False
        self.reading.depth += 1
        return True

    def wants(self, node: Node) -> bool:
        marks = self.reading.marks
        index = bisect_left(marks, node.start_byte + self.delta)
        return index < len(marks) and marks[index] < node.end_byte + self.delta

    def read_deferred(self, braces: Node, scope: Scope) -> bool:
        """Read what was left out of a pair of braces, if anything was."""
        read = self.deferred_blocks.pop(braces.start_byte + self.delta, None)
        if read:
            read(scope)
        return read is not None

    def note(
        self,
        node: Node,
        role: Role,
        scope: Scope,
        reference: Reference,
        arguments: tuple[Expr, ...] | None = None,
        declares: Decl | None = None,
        sink: Expr | None = None,
        is_bracketed: bool = False,
    ) -> None:
        offset = self.reading.wanted.get(node.start_byte + self.delta + (node.type == "destructor_name"))
        if offset is not None:
            name = self.text(node)
            if name.startswith("operator") and (reference[0] == "name" or reference[0] == "member"):
                name = last_word(reference[1] if reference[0] == "name" else reference[3])
            self.reading.record(
                Occurrence(offset, name, role, scope, reference, arguments, declares, "", sink, is_bracketed)
            )

    def name(
        self,
        node: Node,
        scope: Scope,
        role: Role,
        arguments: tuple[Expr, ...] | None = None,
        sink: Expr | None = None,
        is_bracketed: bool = False,
    ) -> Name:
        reading, start = self.reading, node.start_byte
        word = self.source[start : node.end_byte].decode("utf-8", "surrogateescape")
        if word.isidentifier() and word != "operator_":
            # Most names are one word, and are spared the general way.
            place = start + self.delta
            local = reading.local(word, place, "name") if word in reading.locals else None
            name: Name = ("name", ((local or word, None),))
            if (offset := reading.wanted.get(place)) is None:
                return name
            is_own = local is not None and local.parent is scope and local.kind in _VARIABLES
            if is_own and offset >= 0 and reading.is_no_macro and reading.is_no_macro(word):
                reading.left_out.add(offset)
            else:
                reading.record(Occurrence(offset, word, role, scope, name, arguments, None, "", sink, is_bracketed))
            return name
        parts, last = self.parts(node, scope, "name")
        name = ("name", parts)
        if self.reading.wanted:
            self.note(last, role, scope, name, arguments, None, sink, is_bracketed)
        return name

    def tag(self, node: Node, scope: Scope) -> Tag:
        parts, last = self.parts(node, scope, "tag")
        self.note(last, "type", scope, ("tag", parts))
        return ("tag", parts)

    def qualifier(self, node: Node, scope: Scope) -> Qualifier:
        parts, last = self.parts(node, scope, "qualifier")
        self.note(last, "use", scope, ("qualifier", parts))
        return ("qualifier", parts)

    def parts(self, node: Node, scope: Scope, sort: Sort | None) -> tuple[QualifiedName, Node]:
        """A name's parts and its last identifier. With no `sort`, it is not looked for among the locals."""
        parts: list[NamePart] = []
        while node.type == "qualified_identifier":
            outer, inner = node.child_by_field_name("scope"), node.child_by_field_name("name")
            if inner is None:
                break
            if outer is None or (not parts and self._compares_local(outer, scope)):
                parts.append(("", None))
            elif outer.type == "decltype":
                parts.append((("decltype", self.expression(outer.named_child(0), scope)), None))
            else:
                part, word = self._part(outer, scope, None if parts else "qualifier")
                parts.append(part)
                self.note(word, "type", scope, ("qualifier", tuple(parts)))
            node = inner
        part, word = self._part(node, scope, None if parts else sort)
        return (*parts, part), word

    def type(self, node: Node | None, scope: Scope, arguments: tuple[Expr, ...] | None = None) -> WrittenType:
        if node is None or not self.descend(node):
            return UNKNOWN
        try:
            return self._type(node, scope, arguments)
        except Exception as error:
            self.reading.contain(error, *self.span(node))
            return UNKNOWN
        finally:
            self.reading.depth -= 1

    def _type(self, node: Node, scope: Scope, arguments: tuple[Expr, ...] | None) -> WrittenType:
        kind = node.type
        if kind in IDENTIFIERS:
            text = self.text(node)
            if text == "__int128" or text in TYPE_KEYWORDS or (text in CPP_KEYWORDS and not self.reading.is_c):
                return ("builtin", text)
            if text.startswith(TYPEOF):
                return self._typeof(node, scope)
            return AUTO if text == "Auto" and self.reading.is_c else self.name(node, scope, "type", arguments)
        if kind in NAMES:
            return self.name(node, scope, "type", arguments)
        if kind == "type_descriptor":
            inner, declarator = node.child_by_field_name("type"), node.child_by_field_name("declarator")
            base = self.type(inner, scope)
            if inner is not None and b"const" in self.words_around(node, inner, declarator):
                base = ("const", base)
            return self.wrap(base, unwind(declarator)[0], scope) if declarator else base
        if kind in SPECIFIERS:
            return self.specifier(node, scope)
        if kind == "sized_type_specifier":
            return ("builtin", _sized(self.text(node).split()))
        if kind == "placeholder_type_specifier":
            self.type(node.child_by_field_name("constraint"), scope)
            return AUTO
        if kind == "decltype":
            return ("decltype", self.expression(node.named_child(0), scope)) if node.named_child_count else AUTO
        if kind == "dependent_type":
            return self.type(node.named_child(0), scope, arguments)
        if kind == "parameter_pack_expansion":
            return ("pack", self.type(node.child_by_field_name("pattern"), scope))
        value = self.expression(node, scope)
        return ("value", self.text(node)) if not node.named_child_count else ("constant", value)

    def wrap(self, base: WrittenType, wrappers: list[Node], scope: Scope) -> WrittenType:
        """Apply declarators, outermost first, to a type."""
        for node in wrappers[:DEEPEST_NESTING]:
            tag = _WRAPPERS[node.type]
            if tag == "fn":
                with self.reading.nested(*self.span(node)) as has_room:
                    written = node.child_by_field_name("parameters") if has_room else None
                    found = self.parameters(written, scope, node.end_byte + self.delta)
                base = ("fn", base, tuple(parameter.type for parameter in found))
                continue
            if tag == "array" and self.reading.wanted:
                self.expression(node.child_by_field_name("size"), scope)
            elif tag == "ref" and self.source.startswith(b"&&", node.start_byte):
                tag = "rref"
            base = (tag, base)
        return base

    def words_around(self, node: Node, inner: Node, following: Node | None) -> list[bytes]:
        """The specifiers written before and after the type `inner` of a declaration."""
        end = following.start_byte if following else node.end_byte
        before = self.source[node.start_byte : inner.start_byte].replace(b"(const", b"( const")
        return (before + b" " + self.source[inner.end_byte : end]).split()

    def parse_arguments(self, start: int, end: int, text: bytes | None = None) -> tuple[Self, list[Node]]:
        """Parse a part of this source, or `text` in its place, once more, as the arguments of a call."""
        prefix = b"int _=_("
        source = prefix + (self.source[start:end] if text is None else text) + b");"
        reader = type(self)(self.reading, source, self.delta + start - len(prefix))
        reader.limit = self.limit
        opening = parse(source, self.reading.is_c).descendant_for_byte_range(len(prefix) - 1, len(prefix))
        arguments = opening and opening.parent
        return reader, arguments.named_children if arguments and arguments.type == "argument_list" else []

    def blanked_signature(self, parameters: bytes, before: Node, scope: Scope) -> WrittenType:
        """The type of a function whose bracketed parameters were blanked from just after a node."""
        prefix = b"void _"
        reader = type(self)(self.reading, prefix + parameters + b";", self.delta + before.end_byte - len(prefix))
        opening = parse(reader.source, self.reading.is_c).descendant_for_byte_range(len(prefix), len(prefix) + 1)
        written = opening and opening.parent
        if written is None or written.type != "parameter_list":
            return UNKNOWN
        return ("fn", UNKNOWN, tuple(each.type for each in reader.parameters(written, scope, 0)))

    def _compares_local(self, node: Node, scope: Scope) -> bool:
        """`a < b, c > ::f()` reads as a member of a template. If `a` is a local, its names are read here instead."""
        name = node.child_by_field_name("name") if node.type == "template_type" and self.reading.locals else None
        local = name and self.reading.local(self.text(name), name.start_byte + self.delta, "name")
        if name is None or local is None or local.kind not in ("local", "parameter"):
            return False
        self.name(name, scope, "read")
        compared = node.child_by_field_name("arguments")
        for each in compared.named_children if compared else ():
            self.type(each, scope)
        return True

    def _part(self, node: Node, scope: Scope, sort: Sort | None) -> tuple[NamePart, Node]:
        arguments = None
        kind = node.type
        if kind not in IDENTIFIERS:
            if kind == "dependent_name":
                node = node.named_child(0) or node
            if node.type in TEMPLATES:
                written = node.child_by_field_name("arguments")
                arguments = tuple(self.type(each, scope) for each in written.named_children) if written else ()
                node = node.child_by_field_name("name") or node
            if node.type not in IDENTIFIERS:
                return (self._special_name(node), arguments), node
        text = self.text(node)
        if text == "operator_":
            start = node.start_byte + self.delta
            if spelled := _CALLED_OPERATOR.match(self.reading.rewritten.text, start):
                text = (" " if spelled["conversion"] else "").join(to_text(spelled[0]).split())
        if sort and text in self.reading.locals:
            return (self.reading.local(text, node.start_byte + self.delta, sort) or text, arguments), node
        return (text, arguments), node

    def _special_name(self, node: Node) -> str:
        words = self.text(node).split()
        if node.type == "operator_cast":
            return " ".join(" ".join(words).partition("(")[0].split())
        return " ".join(words) if words[1:2] in (["new"], ["delete"]) else "".join(words)

    def _typeof(self, node: Node, scope: Scope) -> WrittenType:
        written = bytes(self.reading.rewritten.text[node.start_byte + self.delta : node.end_byte + self.delta + 1])
        opening = written.find(b"(") + 1
        inner = written[opening:-1]
        if not opening or b"typeof" in inner:
            return UNKNOWN
        words = to_text(inner).split()
        if words[:1] in (["struct"], ["union"], ["enum"], ["const"]) or inner.rstrip().endswith(b"*"):
            reader, nodes = self.parse_arguments(node.start_byte + opening - 1, 0, b"(" + inner + b")_")
        else:
            reader, nodes = self.parse_arguments(node.start_byte + opening, 0, inner)
        return ("decltype", reader.expression(nodes[0], scope)) if nodes else UNKNOWN


def unwind(node: Node | None) -> tuple[list[Node], Node | None]:
    """A declarator's pointers, arrays and parameter lists, outermost first, and the name inside them."""
    wrappers = []
    while node is not None:
        kind = node.type
        if kind in _WRAPPERS:
            wrappers.append(node)
            if _WRAPPERS[kind] in ("ref", "pack"):
                node = node.named_child(0) if node.named_child_count else None
            else:
                node = node.child_by_field_name("declarator")
        elif kind in _TRANSPARENT:
            node = next((each for each in node.named_children if each.type not in ("ms_call_modifier", "ERROR")), None)
        else:
            break
    return wrappers, None if node is None or node.is_missing or node.is_error else node


def _sized(words: list[str]) -> str:
    core = [word for word in words if word in ("long", "short", "char", "double", "__int128")] or ["int"]
    sign = ["unsigned"] if "unsigned" in words else ["signed"] if "signed" in words and core == ["char"] else []
    return " ".join(sign + sorted(core, reverse=True))
