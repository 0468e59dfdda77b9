"""Noting what the code does without naming it: the places of implicit calls, and the objects that calls are given."""

from collections.abc import Sequence

from tree_sitter import Node

from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.ir.occurrence import Consumer, Enclosing, object_of
from xnav.languages.cpp.ir.operations import TRUTH, Action, Operand, Operands, Operation
from xnav.languages.cpp.ir.written import UNKNOWN, Expr, Identifier
from xnav.languages.cpp.parse.names import NameReader, Scope

_FIELD_OF_LAST_NAME = {
    "qualified_identifier": "name", "template_type": "name", "template_function": "name", "template_method": "name",
    "field_expression": "field", "type_descriptor": "type",
    "struct_specifier": "name", "class_specifier": "name", "union_specifier": "name",
}  # fmt: skip
_MAKE_TEMPORARIES = ("call_expression", "compound_literal_expression")
_LONGEST_ACCESS = 8
"""How many members, elements and addresses in a row an object is followed through."""
_GIVES_TRUTH = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


class OperationReader(NameReader):
    @property
    def wants_operations(self) -> bool:
        return self.reading.operations is not None

    def operate(self, at: Node | None, scope: Scope, action: Action) -> None:
        if at is not None and self.reading.operations is not None:
            self.reading.operations.append(Operation(self._offset(at), scope, action))

    def operand(self, node: Node, value: Expr, at: Node | None = None) -> Operand:
        """It stands at its first token, or else `at` another."""
        items = self.operands(node.named_children, value[1]) if value[0] == "list" else ()
        return Operand(self._offset(at or node), value, items, node.type == "initializer_pair")

    def operands(self, nodes: Sequence[Node | None], values: Sequence[Expr]) -> Operands:
        return tuple([self.operand(node, value) for node, value in zip(nodes, values, strict=False) if node])

    def note_operator(
        self, at: Node | None, sign: str, scope: Scope, nodes: Sequence[Node | None], values: Sequence[Expr]
    ) -> None:
        if self.reading.operations is not None and all(nodes) and not all(map(is_plainly_scalar, values)):
            self.operate(at, scope, ("operator", sign, self.operands(nodes, values)))

    def note_call(self, function: Node, written: Node | None, scope: Scope, call: Expr) -> None:
        if written is None or call[0] != "call" or not self.reading.wanted:
            return
        _, callee, arguments = call
        for position, argument in enumerate(arguments):
            self.note_consumer(argument, ("passed", call, position))
        self.note_consumer(*((call, ("unused",)) if callee[0] == "member" else (callee, ("called",))))
        if self.wants_operations:
            named = self.operand(function, callee, last_name(function))
            self.operate(written, scope, ("invoke", named, self.operands(written.named_children, arguments)))

    def note_conversion(self, node: Node | None, value: Expr, target: Expr, scope: Scope) -> None:
        self.note_consumer(value, ("bound", target))
        is_built_in = is_plainly_scalar(value) and is_plainly_scalar(target)
        if self.wants_operations and node is not None and value != UNKNOWN and not is_built_in:
            self.operate(node, scope, ("convert", target, self.operand(node, value)))

    def note_test(self, node: Node | None, value: Expr, scope: Scope) -> None:
        """A condition converts its value to `bool`."""
        is_truth = (value[0] == "binary" and value[1] in _GIVES_TRUTH) or is_plainly_scalar(value)
        if self.wants_operations and node is not None and not is_truth:
            self.operate(node, scope, ("initialise", TRUTH, (self.operand(node, value),)))

    def note_construction(
        self, at: Node | None, made: Expr, nodes: Sequence[Node], arguments: Sequence[Expr], scope: Scope
    ) -> None:
        """`at` is the type or member that is written before the arguments."""
        if not self.wants_operations or at is None:
            return
        at, operands = last_name(at), self.operands(nodes, arguments)
        self.operate(at, scope, ("initialise", made, operands))

    def note_initialiser(
        self, at: Node | None, made: Expr, written: Node | None, arguments: Sequence[Expr], scope: Scope
    ) -> None:
        """The same for arguments that are `written` in brackets or in braces, or not at all."""
        self.note_arguments(made, tuple(arguments))
        if not self.wants_operations or at is None:
            return
        if written is not None and written.type == "initializer_list":
            self.operate(at, scope, ("convert", made, self.operand(written, ("list", tuple(arguments)), last_name(at))))
        else:
            self.note_construction(at, made, written.named_children if written else (), arguments, scope)

    def note_temporary(self, node: Node | None, value: Expr, scope: Scope) -> None:
        """What a call gives and nothing keeps ends with its statement."""
        if self.wants_operations and node is not None and node.type in _MAKE_TEMPORARIES:
            named = node.child_by_field_name("function") or node.child_by_field_name("type")
            self.operate(named and last_name(named), scope, ("destroy", value))

    def note_arguments(self, made: Expr, arguments: tuple[Expr, ...]) -> None:
        for position, argument in enumerate(arguments):
            self.note_consumer(argument, ("constructs", made, arguments, position))

    def note_consumer(self, whole: Expr, consumer: Consumer) -> None:
        """Tell the wanted names that an expression is made from what takes its value. The outermost is told last."""
        values, inner = self.reading.values, whole
        if not values or (self.reading.is_c and whole[0] == "name" and _is_copied_in_c(whole[1][0][0])):
            return
        for _ in range(_LONGEST_ACCESS):
            if (occurrence := values.get(id(inner))) is not None:
                self.reading.enclosing.setdefault(occurrence.offset, {})[id(inner)] = Enclosing(inner, whole, consumer)
            is_pointee = inner[0] == "member" and inner[2] and self.reading.is_c and inner[1][0] != "unary"
            if is_pointee or (operand := object_of(inner)) is None:
                return
            inner = operand

    def _offset(self, node: Node) -> int:
        place = node.start_byte + self.delta
        return self.reading.rewritten.offset(place if place > 0 else 0)


def _is_copied_in_c(identifier: Identifier) -> bool:
    """Whether a name is a local that C hands on by value."""
    return isinstance(identifier, Decl) and (identifier.kind == "parameter" or identifier.detail.type[0] != "array")


def is_plainly_scalar(value: Expr) -> bool:
    """Whether the spelling alone shows a value to be a number or a pointer, which no function makes or combines."""
    match value:
        case ("name", ((Decl(kind="local" | "parameter", children=[]) as local, _),)):
            written = local.detail.type
        case ("typed", written):
            pass
        case _:
            return value[0] in ("number", "zero", "boolean", "this")
    return (written[1] if written[0] == "const" else written)[0] in ("builtin", "ptr")


def last_name(node: Node) -> Node:
    """The `c` of `a::b::c<T>` or `a.c`. Any other node is its own."""
    inner: Node | None
    while True:
        if node.type in ("dependent_type", "dependent_name"):
            inner = node.named_child(0)
        else:
            field = _FIELD_OF_LAST_NAME.get(node.type)
            inner = node.child_by_field_name(field) if field else None
        if inner is None:
            return node
        node = inner


def without_parentheses(node: Node | None) -> Node | None:
    while node is not None and node.type == "parenthesized_expression" and node.named_child_count == 1:
        node = node.named_child(0)
    return node
