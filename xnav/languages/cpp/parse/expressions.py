"""Expressions, and the role that each name plays in them."""

from abc import abstractmethod

from tree_sitter import Node

from xnav.languages.cpp.ir.written import (
    PACK_EXPANSION,
    UNKNOWN,
    Callback,
    Expr,
    Member,
    WrittenType,
    last_word,
    plain_name,
    template_arguments,
    unqualified_word,
)
from xnav.languages.cpp.lexical import CPP_KEYWORDS
from xnav.languages.cpp.parse.dialect import QT_METHOD
from xnav.languages.cpp.parse.literals import LITERALS, STRING, number
from xnav.languages.cpp.parse.names import NAMES, SPECIFIERS, Scope
from xnav.languages.cpp.parse.operations import OperationReader, without_parentheses
from xnav.model import Role
from xnav.patterns import lazy_pattern

LONGEST_CHAIN = 60
"""Past this many operators in a row the type of the whole is not worked out; the names in it still are."""

LONGEST_CALL_CHAIN = 300
"""The same for method calls in a row."""

_CASTS = frozenset({"static_cast", "dynamic_cast", "const_cast", "reinterpret_cast"})
_SIZE_OF_WORD = lazy_pattern(r"sizeof[\s.]*+\(\s*+(\w++)\s*+\)")
_QT_METHOD = plain_name(QT_METHOD)


class ExpressionReader(OperationReader):
    piped: tuple[Expr, ...] = ()
    """While what follows a `|` is read, what stands before it. A range adaptor takes that as its first argument."""

    @abstractmethod
    def lambda_(self, node: Node, scope: Scope, sink: Expr | None, callback: Callback | None = None) -> Expr: ...

    @abstractmethod
    def block(self, node: Node, scope: Scope, result: str | None = None) -> Expr: ...

    @abstractmethod
    def label(self, name: Node | None, scope: Scope, role: Role = "use") -> None: ...

    def expression(self, node: Node | None, scope: Scope, role: Role = "read", sink: Expr | None = None) -> Expr:
        if node is None:
            return UNKNOWN
        if (kind := node.type) == "identifier":
            return self.name(node, scope, role, None, sink)
        if not self.descend(node):
            return UNKNOWN
        try:
            return self._expression(node, kind, scope, role, sink)
        except Exception as error:
            self.reading.contain(error, *self.span(node))
            return UNKNOWN
        finally:
            self.reading.depth -= 1

    def _expression(self, node: Node, kind: str, scope: Scope, role: Role, sink: Expr | None) -> Expr:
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
            return number(self.text(node).lower())
        if kind == "string_literal" and self.source[node.start_byte] == ord("L"):
            return ("typed", ("array", ("const", ("builtin", "wchar_t"))))
        if kind in LITERALS:
            if kind != "this" and self.reading.wanted and self.text(node) not in CPP_KEYWORDS:
                self.note(node, role, scope, plain_name(self.text(node)))
            return LITERALS[kind]
        if kind in ("binary_expression", "comma_expression"):
            return self._chain(node, scope)
        if kind == "parenthesized_expression":
            last: Expr = UNKNOWN
            for each in node.named_children:
                last = self.expression(each, scope, role, sink)
            return last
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
            return self._suffixed(node, scope)
        if kind in ("pointer_expression", "unary_expression", "update_expression"):
            return self._unary(node, scope, role, sink)
        if kind == "assignment_expression":
            left, right = field("left"), field("right")
            target = self.expression(left, scope, "write")
            values = target, self.expression(right, scope, "read", target)
            self.note_consumer(target, ("changed",))
            self.note_consumer(values[1], ("bound", target))
            self.note_operator(field("operator"), self._operator(node), scope, (left, right), values)
            return target
        if kind == "subscript_expression":
            return self._subscript(node, scope, sink)
        if kind == "delete_expression" and node.named_child_count:
            keyword = "delete[]" if any(each.type == "[" for each in node.children) else "delete"
            self.operate(node, scope, ("allocate", keyword, self.expression(node.named_children[-1], scope), ()))
            return UNKNOWN
        if kind == "expression_statement" and node.named_child_count == 1:
            inner = node.named_children[0]
            self.note_temporary(inner, self.expression(inner, scope), scope)
            return UNKNOWN
        if kind == "conditional_expression":
            return self._conditional(node, scope, sink)
        if kind == "cast_expression":
            value = field("value")
            cast: Expr = ("typed", self.type(field("type"), scope))
            into = sink if value and value.type == "initializer_list" else _then(cast, sink)
            converted = self.expression(value, scope, "read", into)
            self.note_consumer(converted, ("bound", cast))
            self.note_construction(field("type"), cast, [value] if value else [], [converted], scope)
            return cast
        if kind == "initializer_list":
            return ("list", self._initialisers(node, scope, sink or UNKNOWN))
        if kind in ("compound_literal_expression", "new_expression"):
            return self._creation(node, scope)
        if kind == "lambda_expression":
            return self.lambda_(node, scope, sink)
        if kind == "compound_statement":
            return self.block(node, scope, "expression_statement")
        if kind == "type_descriptor" or kind in SPECIFIERS:
            return ("typed", self.type(node, scope))
        if kind == "requires_clause":
            conditions = [self.expression(each, scope) for each in node.named_children]
            return conditions[0] if len(conditions) == 1 else UNKNOWN
        if kind in ("constraint_conjunction", "constraint_disjunction") and node.named_child_count == 2:
            first, second = (self.expression(each, scope) for each in node.named_children)
            return ("binary", "&&" if kind == "constraint_conjunction" else "||", first, second)
        if kind == "requires_expression":
            self.parameters(field("parameters"), scope, node.end_byte + self.delta)
            return self.expression(field("requirements"), scope)
        for child in node.named_children:
            if not (kind == "ERROR" and child.type in NAMES):
                self.expression(child, scope)
        if kind == "sizeof_expression" and not self.reading.is_c and (size := _SIZE_OF_WORD.fullmatch(self.text(node))):
            return ("unary", "sizeof", plain_name(size[1]))
        if kind in ("sizeof_expression", "alignof_expression"):
            return ("typed", ("builtin", "unsigned long"))
        if kind == "parameter_pack_expansion":
            return PACK_EXPANSION
        return STRING if kind == "concatenated_string" else UNKNOWN

    def arguments(
        self, node: Node | None, scope: Scope, callee: Expr = UNKNOWN, sink: Expr | None = None
    ) -> tuple[Expr, ...]:
        """The items in brackets or braces that are given to `callee`, whose result goes into `sink`."""
        if node is None:
            return ()
        if node.type == "initializer_list":
            return self._initialisers(node, scope, callee)
        values: list[Expr] = []
        piped, self.piped = self.piped, ()
        for position, each in enumerate(node.named_children):
            into = _then(("argument", callee, position), sink)
            if each.type == "lambda_expression":
                callback: Callback = ("callback", callee, tuple(values) or piped, position, 0)
                values.append(self.lambda_(each, scope, into, callback))
            else:
                values.append(self.expression(each, scope, "read", into))
        return tuple(values)

    def _suffixed(self, node: Node, scope: Scope) -> Expr:
        literal, suffix = node.named_children[0], node.named_children[-1]
        self.operate(suffix, scope, ("suffix", self.text(suffix), self.expression(literal, scope)))
        return ("call", plain_name('operator""' + self.text(suffix)), (UNKNOWN,))

    def _unary(self, node: Node, scope: Scope, role: Role, sink: Expr | None) -> Expr:
        sign, argument = self._operator(node), node.child_by_field_name("argument")
        if sign == "*" and (reinterpreted := self._reinterpreted(argument, scope, role)):
            return reinterpreted
        inner: Role = "address" if sign == "&" else "write" if sign in ("++", "--") else "read"
        inner = "call" if role == "call" and sign == "*" else inner
        if node.type == "update_expression" and not self.source.startswith((b"++", b"--"), node.start_byte):
            sign = "x" + sign
        operand = self.expression(argument, scope, inner, sink if sign in ("&", "*") else None)
        self.note_operator(node.child_by_field_name("operator"), sign, scope, [argument], [operand])
        whole: Expr = ("unary", sign, operand)
        if inner in ("write", "address"):
            self.note_consumer(*((operand, ("changed",)) if inner == "write" else (whole, ("escapes",))))
        return whole

    def _subscript(self, node: Node, scope: Scope, sink: Expr | None) -> Expr:
        field = node.child_by_field_name
        written, argument = field("indices"), field("argument")
        indices = self.arguments(written, scope) if written else (self.expression(field("index"), scope),)
        whole = self.expression(argument, scope, "read", sink)
        element: Expr = ("index", whole, indices[0] if indices else UNKNOWN)
        if written and self.reading.wanted:
            self.note_consumer(element, ("unused",))
            self.note_operator(written, "[]", scope, [argument, *written.named_children], [whole, *indices])
        return element

    def _reinterpreted(self, pointer: Node | None, scope: Scope, role: Role) -> Expr | None:
        """The value of `*(volatile T *)&x`, which reads or writes `x`. None if `pointer` is anything else."""
        cast = without_parentheses(pointer)
        if cast is None or cast.type != "cast_expression":
            return None
        address = without_parentheses(cast.child_by_field_name("value"))
        if address is None or address.type != "pointer_expression" or self._operator(address) != "&":
            return None
        value = self.expression(address.child_by_field_name("argument"), scope, role)
        if role == "write":
            self.note_consumer(value, ("changed",))
        return ("unary", "*", ("typed", self.type(cast.child_by_field_name("type"), scope)))

    def _operator(self, node: Node) -> str:
        operator = node.child_by_field_name("operator")
        if operator is None:
            return ","
        return ">=" if operator.type == "==" and self.as_written(operator) == ">=" else operator.type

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
        self.note_temporary(node, value, scope)
        for count, (call, method) in enumerate(reversed(calls), 1):
            value = self._method_call(value, method, call.child_by_field_name("arguments"), scope, None)
            self.note_temporary(call, value, scope)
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
        self._note_arrow(node, expr, scope)
        return expr

    def _note_arrow(self, node: Node, member: Member, scope: Scope) -> None:
        _, receiver, is_arrow, _ = member
        if is_arrow and self.wants_operations:
            self.note_operator(node.child_by_field_name("operator"), "->", scope, [node], [receiver])

    def _method_call(self, receiver: Expr, method: Node, written: Node | None, scope: Scope, sink: Expr | None) -> Expr:
        field = method.child_by_field_name("field")
        if field is None:
            return ("call", UNKNOWN, self.arguments(written, scope))
        parts, last = self.parts(field, scope, None)
        callee: Member = ("member", receiver, self._operator(method) == "->", parts)
        arguments = self.arguments(written, scope, callee, sink)
        self.note(last, "call", scope, callee, arguments, None, sink)
        self._note_arrow(method, callee, scope)
        call: Expr = ("call", callee, arguments)
        self.note_call(method, written, scope, call)
        return call

    def _call(self, node: Node, scope: Scope, sink: Expr | None) -> Expr:
        before, written = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if (function := without_parentheses(before)) is None:
            return UNKNOWN
        kind = function.type
        callee: Expr = plain_name(self.text(function)) if kind == "identifier" else UNKNOWN
        is_local = kind != "identifier" or self.text(function) in self.reading.locals
        if kind == "template_function" and self.text(function).partition("<")[0].rstrip() in _CASTS:
            return self._named_cast(function, written, scope, sink)
        if callee == _QT_METHOD and written:
            return self._qt_method(node, written, scope)
        if kind == "field_expression":
            receiver = self._receiver(function.child_by_field_name("argument"), scope)
            return self._method_call(receiver, function, written, scope, sink)
        if kind in ("primitive_type", "sized_type_specifier"):
            cast: Expr = ("typed", self.type(function, scope))
            self.note_initialiser(function, cast, written, self.arguments(written, scope, UNKNOWN, sink), scope)
            return cast
        if kind in NAMES:
            if is_local and written and (self.wants(written) or _ends_with_lambda(written)):
                callee = ("name", self.parts(function, scope, "name")[0])
            arguments = self.arguments(written, scope, callee, sink)
            if kind != "identifier" and self.reading.wanted and (made := _made_by_factory(function)):
                self.note_initialiser(made, ("typed", self.type(made, scope, arguments)), written, arguments, scope)
            is_bracketed = function is not before and not self.reading.is_c
            callee = name = self.name(function, scope, "call", arguments, sink, is_bracketed)
            if is_bracketed and arguments and unqualified_word(name[1]):
                callee = ("unary", "()", name)
        else:
            callee = self.expression(function, scope, "call")
            arguments = self.arguments(written, scope, callee, sink)
        call: Expr = ("call", callee, arguments)
        self.note_call(function, written, scope, call)
        return call

    def _qt_method(self, call: Node, written: Node, scope: Scope) -> Expr:
        """`SIGNAL(f(int))` or `SLOT(f(int))`: a method of the argument before it, or else of `this`."""
        member = written.named_child(0) if written.named_child_count else None
        if member is None or member.type != "field_expression" or not self.wants(member):
            return STRING
        previous = call.prev_named_sibling
        receiver: Expr = ("this",)
        if previous is not None and QT_METHOD not in self.text(previous):
            receiver = self.expression(previous, scope)
        signature = self.reading.rewritten.text[member.end_byte + self.delta : written.end_byte + self.delta - 1]
        sink: Expr = ("typed", ("ptr", self.blanked_signature(bytes(signature), member, scope)))
        parts, last = self.parts(member.named_children[-1], scope, None)
        self.note(last, "address", scope, ("member", receiver, True, parts), sink=sink)
        return STRING

    def _named_cast(self, function: Node, arguments: Node | None, scope: Scope, sink: Expr | None) -> Expr:
        _, name = self.name(function, scope, "call", ())
        written = template_arguments(name)
        cast: Expr = ("typed", written[0]) if written else UNKNOWN
        nodes = arguments.named_children if arguments else []
        values = [self.expression(each, scope, "read", _then(cast, sink)) for each in nodes]
        self.note_arguments(cast, tuple(values))
        if self.source.startswith(b"static", function.start_byte):
            self.note_construction(function, cast, nodes, values, scope)
        return cast

    def _chain(self, node: Node, scope: Scope) -> Expr:
        """Operators in a row, read in a loop because generated code has thousands."""
        if node.type == "comma_expression":
            return self._commas(node, scope)
        links = []
        left: Node | None = node
        while left is not None and left.type == "binary_expression":
            links.append(left)
            left = left.child_by_field_name("left")
        result = self.expression(left, scope)
        for link in reversed(links):
            operator, at, written = self._operator(link), *map(link.child_by_field_name, ("operator", "right"))
            self.piped = (result,) if operator == "|" else ()
            right = self.expression(written, scope)
            self.piped = ()
            if len(links) >= LONGEST_CHAIN:
                result = UNKNOWN
            elif operator == "%" and self.as_written(at or link) != "%":
                if self.as_written(at or link) == "-":
                    self.note_operator(at, "->*", scope, (left, written), (result, right))
                result = ("unary", "*", right)
            elif operator == "|" and self.as_written(at or link) == ",":
                result = ("binary", ",", result, right)
            else:
                self.note_operator(at, operator, scope, (left, written), (result, right))
                first, result = result, ("binary", operator, result, right)
                if operator in ("<<", ">>") and not self.reading.is_c:
                    self.note_consumer(first, ("passed", result, 0))
                    self.note_consumer(right, ("passed", result, 1))
            left = link
        return result

    def _commas(self, node: Node, scope: Scope) -> Expr:
        items: list[Node | None] = []
        signs = []
        rest: Node | None = node
        while rest is not None and rest.type == "comma_expression":
            items.append(rest.child_by_field_name("left"))
            signs.append(rest.child(1))
            rest = rest.child_by_field_name("right")
        items.append(rest)
        values = [self.expression(each, scope) for each in items]
        for position, at in enumerate(signs, 1):
            self.note_operator(at, ",", scope, (items[0], items[position]), (values[0], values[position]))
        return values[-1]

    def _conditional(self, node: Node, scope: Scope, sink: Expr | None) -> Expr:
        first: Expr | None = None
        rest: Node | None = node
        while rest is not None and rest.type == "conditional_expression":
            test = self.expression(rest.child_by_field_name("condition"), scope)
            self.note_test(rest.child_by_field_name("condition"), test, scope)
            consequence = rest.child_by_field_name("consequence")
            value = self.expression(consequence, scope, "read", sink) if consequence else test
            self.note_consumer(value, ("escapes",))
            first = first or value
            rest = rest.child_by_field_name("alternative")
        last = self.expression(rest, scope, "read", sink)
        self.note_consumer(last, ("escapes",))
        return ("either", first or UNKNOWN, last)

    def _creation(self, node: Node, scope: Scope) -> Expr:
        field = node.child_by_field_name
        written = self.unnoted_type(field("type"), scope)
        made: Expr = ("typed", written)
        given = field("arguments") or field("value")
        arguments = self.arguments(given, scope, made)
        is_array = field("declarator") is not None
        if self.reading.wanted:
            self.type(field("type"), scope, arguments)
            self.note_initialiser(field("type"), made, None if is_array else given, arguments, scope)
        if node.type == "compound_literal_expression":
            return made
        pointer: Expr = ("typed", ("ptr", written))
        placement = field("placement")
        placed = self.arguments(placement, scope)
        if self.wants_operations:
            operands = self.operands(placement.named_children if placement else (), placed)
            self.operate(node, scope, ("allocate", "new[]" if is_array else "new", pointer, operands))
        self.expression(field("declarator"), scope)
        return pointer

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
                value = item.child_by_field_name("value")
                self.note_conversion(value, self.expression(value, scope, "read", part), part, scope)
                items.append(UNKNOWN)
                designated, since = _designated_field(part, whole), position
            else:
                slot: Expr = ("after", whole, designated, position - since) if designated else ("slot", whole, position)
                items.append(self.expression(item, scope, "read", slot))
                self.note_consumer(items[-1], ("escapes",))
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


def _ends_with_lambda(arguments: Node) -> bool:
    count = arguments.named_child_count
    last = arguments.named_child(count - 1) if count else None
    return last is not None and last.type == "lambda_expression"
