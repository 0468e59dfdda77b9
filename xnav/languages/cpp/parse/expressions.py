"""Expressions, and the role that each name plays in them."""

from abc import abstractmethod

from tree_sitter import Node

from xnav.languages.cpp.ir.written import (
    PACK_EXPANSION,
    UNKNOWN,
    Expr,
    Member,
    WrittenType,
    last_word,
    plain_name,
    template_arguments,
)
from xnav.languages.cpp.lexical import CPP_KEYWORDS
from xnav.languages.cpp.parse.dialect import QT_METHOD
from xnav.languages.cpp.parse.names import NAMES, SPECIFIERS, NameReader, Scope
from xnav.model import Role

LONGEST_CHAIN = 60
"""Past this many operators in a row the type of the whole is not worked out; the names in it still are."""

LONGEST_CALL_CHAIN = 300
"""The same for method calls in a row."""

_CASTS = frozenset({"static_cast", "dynamic_cast", "const_cast", "reinterpret_cast"})
_QT_METHOD = plain_name(QT_METHOD)
_STRING: Expr = ("typed", ("array", ("const", ("builtin", "char"))))
_LITERALS: dict[str, Expr] = {
    "string_literal": _STRING,
    "raw_string_literal": _STRING,
    "char_literal": ("typed", ("builtin", "char")),
    "true": ("boolean", True),
    "false": ("boolean", False),
    "null": ("typed", ("builtin", "nullptr")),
    "this": ("this",),
}


class ExpressionReader(NameReader):
    @abstractmethod
    def lambda_(self, node: Node, scope: Scope) -> Expr: ...

    @abstractmethod
    def block(self, node: Node, scope: Scope, result: str | None = None) -> Expr: ...

    @abstractmethod
    def label(self, name: Node | None, scope: Scope, role: Role = "use") -> None: ...

    def expression(self, node: Node | None, scope: Scope, role: Role = "read", sink: Expr | None = None) -> Expr:
        if node is None or not self.descend(node):
            return UNKNOWN
        try:
            return self._expression(node, scope, role, sink)
        except Exception as error:
            self.reading.contain(error, *self.span(node))
            return UNKNOWN
        finally:
            self.reading.depth -= 1

    def _expression(self, node: Node, scope: Scope, role: Role, sink: Expr | None) -> Expr:
        kind = node.type
        if kind == "destructor_name":
            return ("unary", "~", self.expression(node.named_child(0), scope))
        if kind in NAMES:
            return self.name(node, scope, role, sink=sink)
        field = node.child_by_field_name
        if kind == "field_expression":
            return self._member(node, scope, role, None, sink)
        if kind == "call_expression":
            return self._call(node, scope, sink)
        if kind == "number_literal":
            return _number(self.text(node).lower())
        if kind == "string_literal" and self.source[node.start_byte] == ord("L"):
            return ("typed", ("array", ("const", ("builtin", "wchar_t"))))
        if kind in _LITERALS:
            if kind != "this" and self.reading.wanted and self.text(node) not in CPP_KEYWORDS:
                self.note(node, role, scope, plain_name(self.text(node)))
            return _LITERALS[kind]
        if kind in ("binary_expression", "comma_expression"):
            return self._chain(node, scope)
        if kind == "parenthesized_expression":
            return ([UNKNOWN] + [self.expression(each, scope, role, sink) for each in node.named_children])[-1]
        if kind == "pointer_expression" and self.source.startswith(b"&&", node.start_byte):
            self.label(node.descendant_for_byte_range(node.end_byte - 1, node.end_byte), scope)
            return UNKNOWN
        if kind == "gnu_asm_goto_list":
            for child in node.named_children:
                self.label(child, scope)
            return UNKNOWN
        if kind == "co_await_expression":
            return ("call", ("member", self.expression(field("argument"), scope), False, (("await_resume", None),)), ())
        if kind == "user_defined_literal":
            return ("call", plain_name('operator""' + self.text(node.named_children[-1])), (UNKNOWN,))
        if kind in ("pointer_expression", "unary_expression", "update_expression"):
            operator = self._operator(node)
            if operator == "*" and (reinterpreted := self._reinterpreted(field("argument"), scope, role)):
                return reinterpreted
            inner: Role = "address" if operator == "&" else "write" if operator in ("++", "--") else "read"
            inner = "call" if role == "call" and operator == "*" else inner
            if kind == "update_expression" and not self.source.startswith((b"++", b"--"), node.start_byte):
                operator = "x" + operator
            return (
                "unary",
                operator,
                self.expression(field("argument"), scope, inner, sink if operator in ("&", "*") else None),
            )
        if kind == "assignment_expression":
            target = self.expression(field("left"), scope, "write")
            self.expression(field("right"), scope, "read", target)
            return target
        if kind == "subscript_expression":
            written = field("indices")
            indices = self.arguments(written, scope) if written else (self.expression(field("index"), scope),)
            return (
                "index",
                self.expression(field("argument"), scope, "read", sink),
                indices[0] if indices else UNKNOWN,
            )
        if kind == "conditional_expression":
            return self._conditional(node, scope, sink)
        if kind == "cast_expression":
            value = field("value")
            cast: Expr = ("typed", self.type(field("type"), scope))
            self.expression(
                value, scope, "read", sink if value and value.type == "initializer_list" else _then(cast, sink)
            )
            return cast
        if kind == "initializer_list":
            return ("list", self._initialisers(node, scope, sink or UNKNOWN))
        if kind in ("compound_literal_expression", "new_expression"):
            return self._creation(node, scope)
        if kind == "lambda_expression":
            return self.lambda_(node, scope)
        if kind == "compound_statement":
            return self.block(node, scope, "expression_statement")
        if kind == "type_descriptor" or kind in SPECIFIERS:
            return ("typed", self.type(node, scope))
        if kind == "requires_clause":
            conditions = [self.expression(each, scope) for each in node.named_children]
            return conditions[0] if len(conditions) == 1 else UNKNOWN
        if kind in ("constraint_conjunction", "constraint_disjunction") and node.named_child_count == 2:
            left, right = (self.expression(each, scope) for each in node.named_children)
            return ("binary", "&&" if kind == "constraint_conjunction" else "||", left, right)
        if kind == "requires_expression":
            self.parameters(field("parameters"), scope, node.end_byte + self.delta)
            return self.expression(field("requirements"), scope)
        for child in node.named_children:
            if not (kind == "ERROR" and child.type in NAMES):
                self.expression(child, scope)
        if kind in ("sizeof_expression", "alignof_expression"):
            return ("typed", ("builtin", "unsigned long"))
        if kind == "parameter_pack_expansion":
            return PACK_EXPANSION
        return _STRING if kind == "concatenated_string" else UNKNOWN

    def arguments(
        self, node: Node | None, scope: Scope, callee: Expr = UNKNOWN, sink: Expr | None = None
    ) -> tuple[Expr, ...]:
        """The items in brackets or braces that are given to `callee`, whose result goes into `sink`."""
        if node is None:
            return ()
        if node.type == "initializer_list":
            return self._initialisers(node, scope, callee)
        items = node.named_children
        return tuple(
            self.expression(each, scope, "read", _then(("argument", callee, n), sink)) for n, each in enumerate(items)
        )

    def _reinterpreted(self, pointer: Node | None, scope: Scope, role: Role) -> Expr | None:
        """The value of `*(volatile T *)&x`, which reads or writes `x`. None if `pointer` is anything else."""
        cast = _without_parentheses(pointer)
        if cast is None or cast.type != "cast_expression":
            return None
        address = _without_parentheses(cast.child_by_field_name("value"))
        if address is None or address.type != "pointer_expression" or self._operator(address) != "&":
            return None
        self.expression(address.child_by_field_name("argument"), scope, role)
        return ("unary", "*", ("typed", self.type(cast.child_by_field_name("type"), scope)))

    def _operator(self, node: Node) -> str:
        operator = node.child_by_field_name("operator")
        return operator.type if operator else ","

    def _member(
        self, node: Node, scope: Scope, role: Role, arguments: tuple[Expr, ...] | None, sink: Expr | None
    ) -> Expr:
        receiver = self._receiver(node.child_by_field_name("argument"), scope)
        return self._member_of(receiver, node, scope, role, arguments, sink)

    def _receiver(self, node: Node | None, scope: Scope) -> Expr:
        """The object before `.` or `->`. Calls in a row are read in a loop, because builders make hundreds."""
        calls = []
        while node is not None and node.type == "call_expression":
            method = node.child_by_field_name("function")
            if method is None or method.type != "field_expression":
                break
            calls.append((node, method))
            node = method.child_by_field_name("argument")
        value = self.expression(node, scope)
        for count, (call, method) in enumerate(reversed(calls), 1):
            value = self._method_call(value, method, call.child_by_field_name("arguments"), scope, None)
            value = value if count < LONGEST_CALL_CHAIN else UNKNOWN
        return value

    def _member_of(
        self,
        receiver: Expr,
        node: Node,
        scope: Scope,
        role: Role,
        arguments: tuple[Expr, ...] | None,
        sink: Expr | None = None,
    ) -> Expr:
        field = node.child_by_field_name("field")
        if field is None:
            return UNKNOWN
        parts, last = self.parts(field, scope, None)
        expr: Member = ("member", receiver, self._operator(node) == "->", parts)
        self.note(last, role, scope, expr, arguments, None, sink)
        return expr

    def _method_call(self, receiver: Expr, method: Node, written: Node | None, scope: Scope, sink: Expr | None) -> Expr:
        field = method.child_by_field_name("field")
        if field is None:
            return ("call", UNKNOWN, self.arguments(written, scope))
        parts, last = self.parts(field, scope, None)
        callee: Member = ("member", receiver, self._operator(method) == "->", parts)
        arguments = self.arguments(written, scope, callee, sink)
        self.note(last, "call", scope, callee, arguments)
        return ("call", callee, arguments)

    def _call(self, node: Node, scope: Scope, sink: Expr | None) -> Expr:
        function = _without_parentheses(node.child_by_field_name("function"))
        written = node.child_by_field_name("arguments")
        if function is None:
            return UNKNOWN
        kind = function.type
        callee: Expr = plain_name(self.text(function)) if kind == "identifier" else UNKNOWN
        if kind == "template_function" and self.text(function).partition("<")[0].rstrip() in _CASTS:
            return self._named_cast(function, written, scope, sink)
        if callee == _QT_METHOD and written:
            return self._qt_method(node, written, scope)
        if kind == "field_expression":
            receiver = self._receiver(function.child_by_field_name("argument"), scope)
            return self._method_call(receiver, function, written, scope, sink)
        if kind in ("primitive_type", "sized_type_specifier"):
            self.arguments(written, scope, UNKNOWN, sink)
            return ("typed", self.type(function, scope))
        if kind not in NAMES:
            callee = self.expression(function, scope, "call")
            return ("call", callee, self.arguments(written, scope, callee, sink))
        if written and self.wants(written):
            callee = ("name", self.parts(function, scope, "name")[0])
        arguments = self.arguments(written, scope, callee, sink)
        if self.reading.wanted and (made := _made_by_factory(function)):
            self.type(made, scope, arguments)
        return ("call", self.name(function, scope, "call", arguments), arguments)

    def _qt_method(self, call: Node, written: Node, scope: Scope) -> Expr:
        """`SIGNAL(f(int))` or `SLOT(f(int))`: a method of the argument before it, or else of `this`."""
        member = written.named_child(0) if written.named_child_count else None
        if member is None or member.type != "field_expression" or not self.wants(member):
            return _STRING
        previous = call.prev_named_sibling
        receiver: Expr = ("this",)
        if previous is not None and QT_METHOD not in self.text(previous):
            receiver = self.expression(previous, scope)
        signature = self.reading.rewritten.text[member.end_byte + self.delta : written.end_byte + self.delta - 1]
        sink: Expr = ("typed", ("ptr", self.blanked_signature(bytes(signature), member, scope)))
        parts, last = self.parts(member.named_children[-1], scope, None)
        self.note(last, "address", scope, ("member", receiver, True, parts), sink=sink)
        return _STRING

    def _named_cast(self, function: Node, arguments: Node | None, scope: Scope, sink: Expr | None) -> Expr:
        _, name = self.name(function, scope, "call", ())
        written = template_arguments(name)
        cast: Expr = ("typed", written[0]) if written else UNKNOWN
        for each in arguments.named_children if arguments else ():
            self.expression(each, scope, "read", _then(cast, sink))
        return cast

    def _chain(self, node: Node, scope: Scope) -> Expr:
        """Operators in a row, read in a loop because generated code has thousands."""
        if node.type == "comma_expression":
            rest: Node | None = node
            while rest is not None and rest.type == "comma_expression":
                self.expression(rest.child_by_field_name("left"), scope)
                rest = rest.child_by_field_name("right")
            return self.expression(rest, scope)
        links = []
        left: Node | None = node
        while left is not None and left.type == "binary_expression":
            links.append(left)
            left = left.child_by_field_name("left")
        result = self.expression(left, scope)
        for link in reversed(links):
            right = self.expression(link.child_by_field_name("right"), scope)
            operator = self._operator(link)
            if len(links) >= LONGEST_CHAIN:
                result = UNKNOWN
            elif operator == "%" and self.as_written(link.child_by_field_name("operator") or link) != "%":
                result = ("unary", "*", right)
            else:
                result = ("binary", operator, result, right)
        return result

    def _conditional(self, node: Node, scope: Scope, sink: Expr | None) -> Expr:
        first: Expr | None = None
        rest: Node | None = node
        while rest is not None and rest.type == "conditional_expression":
            test = self.expression(rest.child_by_field_name("condition"), scope)
            consequence = rest.child_by_field_name("consequence")
            value = self.expression(consequence, scope, "read", sink) if consequence else test
            first = first or value
            rest = rest.child_by_field_name("alternative")
        return ("either", first or UNKNOWN, self.expression(rest, scope, "read", sink))

    def _creation(self, node: Node, scope: Scope) -> Expr:
        field = node.child_by_field_name
        written = self.unnoted_type(field("type"), scope)
        made: Expr = ("typed", written)
        arguments = self.arguments(field("arguments") or field("value"), scope, made)
        if self.reading.wanted:
            self.type(field("type"), scope, arguments)
        if node.type == "compound_literal_expression":
            return made
        self.expression(field("placement"), scope)
        self.expression(field("declarator"), scope)
        return ("typed", ("ptr", written))

    def unnoted_type(self, node: Node | None, scope: Scope) -> WrittenType:
        """A type, before the arguments that its occurrence needs have been read."""
        wanted, self.reading.wanted = self.reading.wanted, {}
        try:
            return self.type(node, scope)
        finally:
            self.reading.wanted = wanted

    def _initialisers(self, node: Node, scope: Scope, whole: Expr) -> tuple[Expr, ...]:
        items: list[Expr] = []
        designated, since = "", 0
        children = node.named_children
        for position, item in enumerate(children):
            if len(children) > LONGEST_CHAIN and not self.wants(item):
                items.append(UNKNOWN)
            elif item.type == "initializer_pair":
                part = whole
                for designator in item.children_by_field_name("designator"):
                    part = self._designate(designator, scope, part)
                self.expression(item.child_by_field_name("value"), scope, "read", part)
                items.append(UNKNOWN)
                designated, since = _designated_field(part, whole), position
            else:
                slot: Expr = ("after", whole, designated, position - since) if designated else ("slot", whole, position)
                items.append(self.expression(item, scope, "read", slot))
        return tuple(items)

    def _designate(self, designator: Node, scope: Scope, whole: Expr) -> Expr:
        if designator.type.startswith("subscript"):
            self.expression(designator, scope)
            return ("slot", whole, 0)
        name = designator.named_child(0) if designator.named_child_count else designator
        if name is None:
            return UNKNOWN
        expr: Member = ("member", whole, False, ((self.text(name), None),))
        self.note(name, "write", scope, expr)
        return expr


def _without_parentheses(node: Node | None) -> Node | None:
    while node is not None and node.type == "parenthesized_expression" and node.named_child_count == 1:
        node = node.named_child(0)
    return node


def _then(first: Expr, sink: Expr | None) -> Expr:
    return first if sink is None else ("onward", first, sink)


def _designated_field(part: Expr, whole: Expr) -> str:
    """The field that a designator names, if it is directly the aggregate's own."""
    match part:
        case ("member", holder, _, name) if holder == whole:
            return last_word(name)
    return ""


def _made_by_factory(function: Node) -> Node | None:
    """The `T` of `make_unique<T>` or `make_shared<T>`, whose constructor gets the call's arguments."""
    name = function.child_by_field_name("name") if function.type == "qualified_identifier" else function
    if (
        name is None
        or name.type != "template_function"
        or not (name.text or b"").startswith((b"make_unique", b"make_shared"))
    ):
        return None
    arguments = name.child_by_field_name("arguments")
    first = arguments.named_child(0) if arguments and arguments.named_child_count else None
    return first and first.child_by_field_name("type")


def _number(text: str) -> Expr:
    if text == "0":
        return ("zero",)
    is_hex = text.lstrip("+-").startswith("0x")
    if "." in text or ("p" if is_hex else "e") in text:
        return ("typed", ("builtin", "float" if text.endswith("f") else "double"))
    suffix = text[len(text.rstrip("ul")) :]
    digits = text.rstrip("ulz").lstrip("+-").replace("'", "")
    value = _integer(digits)
    is_unsigned = "u" in suffix or (is_hex and 1 << 31 <= value < 1 << 32 and "l" not in suffix)
    longs = suffix.count("l") or int(value >= 1 << (32 if is_unsigned else 31))
    words = ["unsigned"] * is_unsigned + (["long"] * longs or ["int"])
    return ("number", -value if text.startswith("-") else value, " ".join(words))


def _integer(digits: str) -> int:
    """The value of an integer literal, or 0 if it is malformed or has more than 64 bits."""
    try:
        value = int(digits[:70], 8 if digits.isdecimal() and digits.startswith("0") else 0)
    except ValueError:
        return 0
    return value if value < 1 << 64 else 0
