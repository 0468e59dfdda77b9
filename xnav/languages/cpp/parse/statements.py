"""Function bodies. A statement that holds no wanted name is skipped, but for the locals that it declares."""

from tree_sitter import Node

from xnav.languages.cpp.ir.declarations import DEFINITION, LOCAL, TAGS, Decl, Detail, Parameter
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.operations import Operation, Subobjects
from xnav.languages.cpp.ir.written import (
    AUTO,
    UNKNOWN,
    Callback,
    Expr,
    Initialised,
    WrittenType,
    plain_name,
)
from xnav.languages.cpp.lexical import CPP_KEYWORDS, to_text
from xnav.languages.cpp.parse.labels import find_label
from xnav.languages.cpp.parse.names import NAMES, Scope, unwind
from xnav.languages.cpp.parse.operations import without_parentheses
from xnav.languages.cpp.parse.scopes import DECLARATIONS, SCOPE_DECLARATIONS, ScopeReader
from xnav.model import LAMBDA, Role
from xnav.patterns import lazy_pattern

_DECLARING = DECLARATIONS | SCOPE_DECLARATIONS
_SAME_SCOPE = frozenset(
    {"case_statement", "condition_clause", "init_statement", "else_clause", "attributed_statement", "ERROR"}
)
_OWN_SCOPE = frozenset({"for_statement", "while_statement", "do_statement", "switch_statement", "try_statement"})
_WITHOUT_BODY = lazy_pattern(r"=\s*(default|delete)\s*;?\s*\Z")
_LOOKS_DECLARED = lazy_pattern(rb"[\w:]++\s*+[*&]\s*+\w++\s*+\(")
_CAPTURE = lazy_pattern(r"[\[,]\s*+(&?)\s*+(\w++)")
_BRACKETED_NAME = lazy_pattern(rb"(\w++)\s*+\(\s*+([A-Za-z_]\w*+)\s*+\)\s*+;")
_BRACKETED_POINTER = lazy_pattern(
    rb"(?!delete\b|throw\b)(\w++)\s*+\(\s*+\*\s*+(?!this\b)(\w++)\s*+\)\s*+(?:\([\w\s,*&]*+\)|(?>\[\w*+\])++)\s*+[;=]"
)


class Reader(ScopeReader):
    def function_body(self, node: Node, function: Decl) -> None:
        initialised: list[Expr] = []
        for each in node.named_children:
            if each.type == "field_initializer_list":
                initialised += self._member_initialisers(each, function)
            elif each.type in ("compound_statement", "try_statement"):
                self.statement(each, function)
        if self.reading.operations is not None and self._handles_subobjects(node, function):
            action: Subobjects = ("subobjects", function, tuple(initialised))
            self.reading.operations.append(Operation(function.offset, function, action))

    def _handles_subobjects(self, node: Node, function: Decl) -> bool:
        """A defaulted constructor with parameters copies the bases and fields, and a deleted function does nothing."""
        if function.kind not in ("constructor", "destructor"):
            return False
        ending = _WITHOUT_BODY.search(self.as_written(node)[-40:])
        return ending is None or (ending[1] == "default" and not function.detail.parameters)

    def block(self, node: Node, scope: Scope, result: str | None = None) -> Expr:
        """Read statements in a scope of their own. Returns the value of the last one whose type is `result`."""
        if self.deferred_blocks and self.read_deferred(node, scope):
            return UNKNOWN
        outer, self.limit = self.limit, node.end_byte + self.delta
        marks = self.reading.marks
        value: Expr = UNKNOWN
        last = marks[-1] - self.delta if marks else -1
        for each in node.named_children:
            if each.type == result:
                value = self.expression(each.named_child(0), scope) if each.named_child_count else UNKNOWN
                if result == "return_statement" and each.named_child_count:
                    self.note_conversion(each.named_child(0), value, ("result",), scope)
            elif each.start_byte > last and not result:
                break
            else:
                scope = self.statement(each, scope)
        self.limit = outer
        return value

    def statement(self, node: Node, scope: Scope) -> Scope:
        """Returns the scope for what follows it in a block."""
        if not self.descend(node):
            return scope
        try:
            return self._statement(node, scope)
        except Exception as error:
            self.reading.contain(error, *self.span(node))
            return scope
        finally:
            self.reading.depth -= 1

    def _statement(self, node: Node, scope: Scope) -> Scope:
        kind = node.type
        if kind == "declaration" and self.source.startswith(b"__label__", node.start_byte):
            for each in node.children_by_field_name("declarator"):
                self.label(each, scope, "declaration")
        elif kind in _DECLARING:
            return self.member(node, scope)
        elif kind == "expression_statement" and _LOOKS_DECLARED.match(self.source, node.start_byte):
            self._pointer_with_initialiser(node, scope)
        elif kind == "expression_statement" and (
            self._declares_bracketed_pointer(node) or self._declares_bracketed_name(node)
        ):
            self.reread(node, scope, b"volatile ")
        elif kind == "condition_clause" and self.wants_operations:
            self._condition(node, scope)
        elif kind in _SAME_SCOPE:
            for each in node.named_children:
                if kind != "ERROR" or each.type not in NAMES:
                    scope = self.statement(each, scope)
        elif kind == "labeled_statement":
            self.label(node.child_by_field_name("label"), scope, "definition")
            return self.statement(node.named_children[-1], scope) if node.named_child_count > 1 else scope
        elif self.wants(node):
            self._wanted_statement(node, scope)
        return scope

    def _condition(self, node: Node, scope: Scope) -> None:
        if first := node.child_by_field_name("initializer"):
            self.statement(first, scope)
        tested = node.child_by_field_name("value")
        if tested is not None and tested.type == "declaration":
            self.statement(tested, scope)
            tested = unwind(tested.child_by_field_name("declarator"))[1]
        value = self.expression(tested, scope)
        if not (node.parent and node.parent.type == "switch_statement"):
            self.note_test(tested, value, scope)

    def lambda_(self, node: Node, scope: Scope, sink: Expr | None, callback: Callback | None = None) -> Expr:
        field = node.child_by_field_name
        if not self.reading.marks:
            return ("lambda", UNKNOWN, None)
        outer, self.limit = self.limit, node.end_byte + self.delta
        inner = Decl(self.reading.path, "", "lambda", 0, LOCAL, scope)
        inner.describe(self.template_head(field("template_parameters"), None).detail)
        captures, declarator, body = field("captures"), field("declarator"), field("body")
        for capture in captures.named_children if captures else ():
            if name := capture.child_by_field_name("left"):
                detail = Detail(AUTO, value=self.expression(capture.child_by_field_name("right"), scope))
                self.declare(name, self.text(name), "local", DEFINITION, inner, capture.end_byte + self.delta).describe(
                    detail
                )
            else:
                self.expression(capture, scope)
        result: Expr | None = None
        taken: tuple[Parameter, ...] = ()
        for each in declarator.named_children if declarator else ():
            if each.type == "parameter_list":
                taken = self.parameters(each, inner, self.limit, callback)
            elif each.type == "trailing_return_type":
                inner.describe(inner.detail._replace(type=self.type(each.named_child(0), inner)))
                result = ("typed", inner.detail.type)
        if captures and not (declarator and b"mutable" in (declarator.text or b"")):
            inner.describe(inner.detail._replace(value=_copied(self.text(captures))))
        returned = self.block(body, inner, None if result else "return_statement") if body else UNKNOWN
        self.limit = outer
        if (offset := self.reading.wanted.get(node.start_byte + self.delta)) is not None:
            function = Decl(self.reading.path, LAMBDA, "function", offset, LOCAL | DEFINITION, scope)
            function.start, function.end = self.reading.rewritten.span(*self.span(node))
            function.describe(Detail(parameters=taken))
            self.reading.lambdas.append(Occurrence(offset, LAMBDA, "address", scope, declares=function, sink=sink))
        is_flexible = any(has_default or written[0] == "pack" for written, has_default in taken)
        return ("lambda", result or returned, None if is_flexible else len(taken))

    def _wanted_statement(self, node: Node, scope: Scope) -> None:
        kind = node.type
        field = node.child_by_field_name
        outer, self.limit = self.limit, node.end_byte + self.delta
        if kind == "compound_statement" or kind in _OWN_SCOPE:
            self.block(node, scope)
            if self.wants_operations and kind in ("for_statement", "do_statement"):
                self._loop_condition(node, scope)
        elif kind == "if_statement":
            self._ladder(node, scope)
        elif kind == "for_range_loop" and (body := field("body")):
            if first := field("initializer"):
                self.statement(first, scope)
            whole = self.expression(field("right"), scope)
            self.operate(next((each for each in node.children if each.type == ":"), None), scope, ("iterate", whole))
            self.declaration(node, scope, ("element", whole), body.start_byte + self.delta)
            self.statement(body, scope)
        elif kind == "catch_clause" and (body := field("body")):
            self.parameters(field("parameters"), scope, self.limit)
            self.statement(body, scope)
        elif kind == "return_statement" and node.named_child_count:
            value = self.expression(node.named_child(0), scope, "read", ("result",))
            self.reading.returned.append((scope, value))
            self.note_conversion(node.named_child(0), value, ("result",), scope)
        elif kind == "goto_statement":
            self.label(field("label"), scope)
        elif kind == "field_initializer_list":
            self._member_initialisers(node, scope)
        else:
            self.expression(node, scope)
        self.limit = outer

    def _loop_condition(self, loop: Node, scope: Scope) -> None:
        tested = without_parentheses(loop.child_by_field_name("condition"))
        if tested is not None and tested.type != "binary_expression":
            self.note_test(tested, self.expression(tested, scope), scope)

    def _ladder(self, node: Node, scope: Scope) -> None:
        """An `if` and its `else if`s, read in a loop because generated code has thousands."""
        arm: Node | None = node
        while arm is not None and arm.type == "if_statement" and self.wants(arm):
            for part in filter(None, map(arm.child_by_field_name, ("condition", "consequence"))):
                self.statement(part, scope)
            alternative = arm.child_by_field_name("alternative")
            arm = alternative.named_children[-1] if alternative and alternative.named_child_count else None
        if arm is not None:
            self.statement(arm, scope)

    def _declares_bracketed_pointer(self, node: Node) -> bool:
        """`T (*rows)[2]` and `T (*next)(U)` read as calls. They are calls only if the name is declared already."""
        match = _BRACKETED_POINTER.match(self.source, node.start_byte)
        place = node.start_byte + self.delta
        return match is not None and not any(
            self.reading.local(to_text(word), place, "name") for word in match.groups()
        )

    def _declares_bracketed_name(self, node: Node) -> bool:
        """`T (name);` reads as a call, but declares a variable if `T` is a type. Only the file's own are known."""
        match = _BRACKETED_NAME.match(self.source, node.start_byte)
        if match is None or self.reading.stored is None:
            return False
        head, name = map(to_text, match.groups())
        place = node.start_byte + self.delta
        local = self.reading.local(head, place, "name")
        kinds = {decl.kind for decl in ([local] if local else self.reading.stored.named(head))}
        types = {"typedef"} if self.reading.is_c else {"typedef", "constructor", *TAGS}
        return (
            bool(kinds) and kinds <= types and name not in CPP_KEYWORDS and not self.reading.local(name, place, "name")
        )

    def _pointer_with_initialiser(self, node: Node, scope: Scope) -> None:
        """The grammar reads `T *p(&x);` as a product, which as a statement would have no effect."""
        product = node.named_child(0)
        left, call = (
            (product.child_by_field_name("left"), product.child_by_field_name("right")) if product else (None, None)
        )
        name = call and call.child_by_field_name("function")
        if self.reading.is_c or left is None or call is None or name is None or name.type != "identifier":
            self.expression(node, scope)
            return
        written: WrittenType = (
            "ptr" if b"*" in self.source[left.end_byte : call.start_byte] else "ref",
            self.type(left, scope),
        )
        self.declare(name, self.text(name), "local", DEFINITION, scope).describe(Detail(written))
        self.arguments(call.child_by_field_name("arguments"), scope)

    def _member_initialisers(self, node: Node, scope: Scope) -> list[Expr]:
        named: list[Expr] = []
        for each in node.named_children:
            if each.named_child_count >= 2 and self.wants(each):
                name, written = each.named_children[0], each.named_children[-1]
                parts, last = self.parts(name, scope, None)
                expr: Initialised = ("initialised", parts)
                arguments = self.arguments(written, scope, expr)
                self.note(last, "write", scope, expr, arguments)
                self.note_initialiser(last, expr, written, arguments, scope)
                named.append(expr)
        return named

    def label(self, name: Node | None, scope: Scope, role: Role = "use") -> None:
        if name is None or not self.wants(name):
            return
        place, text = name.start_byte + self.delta, self.reading.rewritten.text
        spans = (span for span in reversed(self.reading.functions) if span[0] <= place < span[1])
        if role != "definition":
            place = find_label(text, name.text or b"", place, *next(spans, (0, len(text)))[:2])
        if place < 0:
            self.note(name, role, scope, UNKNOWN)
            return
        offset = self.reading.rewritten.offset(place)
        label = Decl(self.reading.path, self.text(name), "label", offset, LOCAL | DEFINITION, scope)
        self.note(name, role, scope, plain_name(label), declares=label if role == "definition" else None)


def _copied(captures: str) -> Expr:
    copies_all = captures[1:].lstrip().startswith("=")
    named: Expr = (
        "list",
        tuple(plain_name(name) for sign, name in _CAPTURE.findall(captures) if bool(sign) == copies_all),
    )
    return ("unary", "!", named) if copies_all else named
