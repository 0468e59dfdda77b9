"""The types of expressions."""

import re
from collections.abc import Sequence

from xnav.languages.cpp.ir.declarations import FUNCTIONS, MUTABLE, OPEN, TAGS, TAKES_ARGUMENTS, Decl
from xnav.languages.cpp.ir.written import Expr, words_of
from xnav.languages.cpp.prelude import PRELUDE
from xnav.languages.cpp.resolve.calls import Calls
from xnav.languages.cpp.resolve.conversions import UNLIKELY
from xnav.languages.cpp.resolve.instances import DEEPEST_EVALUATION
from xnav.languages.cpp.resolve.lookup import DEPENDENT_SCOPE, is_template_parameter
from xnav.languages.cpp.resolve.matching import flatten, same_class
from xnav.languages.cpp.resolve.namespaces import MACROS
from xnav.languages.cpp.resolve.overloads import Call
from xnav.languages.cpp.resolve.types import (
    BOOL,
    DEPENDENT,
    INT,
    LVALUE,
    NOTHING,
    UNKNOWN_TYPE,
    Context,
    Found,
    Hit,
    Type,
    pointer_to,
)  # fmt: skip

UNKNOWN_RECEIVER = "the type before `.` or `->` could not be worked out"

_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||", "and", "or"})
_ARITHMETIC = ["int", "unsigned int", "long", "long long", "unsigned long", "unsigned long long", "float", "double"]
_TYPE_KINDS = TAGS | {"typedef"}


class Expressions(Calls):
    def type_of(self, expr: Expr, context: Context) -> Type:
        if self.depth >= DEEPEST_EVALUATION:
            return UNKNOWN_TYPE
        self.depth += 1
        try:
            return self._type_of(expr, context)
        finally:
            self.depth -= 1

    def referent(self, expr: Expr, context: Context, sort: str = "name") -> tuple[Found, Type | None]:
        """What a `name`, `member` or `initialised` expression finds, and the object that it is used on."""
        if expr[0] == "name":
            found = self.find(expr[1], context, sort)
            is_member = bool(found.hits) and found.hits[0][1] is not None
            return found, self.enclosing_class(context) if is_member else None
        if expr[0] == "initialised":
            own = self.enclosing_class(context)
            found = self.find_in(own, expr[1][0][0], context.path, "name") if own and len(expr[1]) == 1 else NOTHING
            return found if found.hits else self.find(expr[1], context, "qualifier"), None
        _, written, is_arrow, parts = expr
        receiver = self.object_of(self.type_of(written, context), is_arrow, context.path)
        if len(parts) > 1:
            inner = (
                Context(receiver.what[0], context.path, self.bindings_of(receiver))
                if receiver.kind == "class"
                else context
            )
            found = self.find(parts, inner, "name")
            return found if found.hits else self.find(parts, context, "name"), receiver
        if receiver.kind == "class":
            return self.named_member(receiver, parts[0][0], "name"), receiver
        if receiver.kind == "outside" and (receiver.what.startswith("std::") or self.is_c(context.path)):
            return NOTHING, receiver
        return Found((), DEPENDENT_SCOPE if receiver.kind == "dependent" else UNKNOWN_RECEIVER), receiver

    def macro_type(self, macro: Decl, context: Context) -> Type:
        """The type of a macro that is a literal or another name. Others are expanded before parsing, if it matters."""
        start = macro.offset + len(macro.name.encode("utf-8", "surrogateescape"))
        body = re.split(rb"/[/*]", self.program.text(macro.path)[start : macro.end])[0].strip(b" \t\\\n()")
        if macro.flags & TAKES_ARGUMENTS or not body:
            return UNKNOWN_TYPE
        if body.startswith(b'"'):
            return pointer_to(Type("builtin", "char", const=True))
        if re.fullmatch(rb"-?(?:0[xX][0-9a-fA-F]+|\d+)", body):
            return INT
        name = body.decode("utf-8", "surrogateescape")
        return (
            self.type_of(("name", ((name, None),)), context)
            if name.isidentifier() and name != macro.name
            else UNKNOWN_TYPE
        )

    def _type_of(self, expr: Expr, context: Context) -> Type:
        tag = expr[0]
        if tag in ("name", "member", "initialised"):
            found, receiver = self.referent(expr, context)
            return self._value(expr, found, receiver, context)
        if tag == "call":
            return self._called(expr[1], expr[2], context)
        if tag == "typed":
            return self.evaluate(expr[1], context)
        if tag == "boolean":
            return BOOL
        if tag == "this":
            own = self.enclosing_class(context)
            return pointer_to(own) if own else UNKNOWN_TYPE
        if tag == "unary":
            return self._unary(expr[1], self.type_of(expr[2], context), context.path)
        if tag == "binary":
            return self._binary(expr, context)
        if tag == "index":
            whole = self.type_of(expr[1], context)
            if whole.kind == "class":
                return self.method_result(whole, "operator[]", context, (expr[2],))
            return self._unary(
                "*", self.type_of(expr[2], context) if whole.kind in ("zero", "builtin") else whole, context.path
            )
        if tag == "either":
            return self._common(self.type_of(expr[1], context), self.type_of(expr[2], context), context.path)
        if tag == "element":
            return self._element(self.type_of(expr[1], context), context)
        if tag == "slot":
            return self.part_of(self.type_of(expr[1], context), expr[2], context)
        if tag == "after":
            whole = self.complete(self.type_of(expr[1], context), context.path)
            names = [decl.name for decl, _ in self.fields(whole)] if whole.kind == "class" else []
            return self.part_of(whole, names.index(expr[2]) + expr[3], context) if expr[2] in names else UNKNOWN_TYPE
        if tag == "lambda":
            return Type("lambda", expr[2], (self.type_of(expr[1], context).plain,))
        if tag == "list":
            return Type("list", None, tuple(self.type_of(each, context) for each in expr[1][:8]))
        if tag == "argument":
            return self._parameter(expr[1], expr[2], context)
        if tag == "result":
            scope = context.scope
            while scope is not None and scope.kind not in FUNCTIONS and scope.kind != "lambda":
                scope = scope.parent
            return self.declared_type(scope, None, None, context) if scope and scope.kind != "lambda" else UNKNOWN_TYPE
        return Type("zero") if tag == "zero" else UNKNOWN_TYPE

    def _value(self, expr: Expr, found: Found, receiver: Type | None, context: Context) -> Type:
        if not found.hits:
            name = expr[1][0][0] if expr[0] == "name" and len(expr[1]) == 1 else None
            if isinstance(name, str) and (macros := self.seen(context.path, name).get(MACROS)):
                return self.macro_type(macros[-1], context)
            return DEPENDENT if found.doubt == DEPENDENT_SCOPE else UNKNOWN_TYPE
        decl, owner = found.hits[0]
        if decl.kind in _TYPE_KINDS or is_template_parameter(decl):
            named = self.named_type(found.hits, self.arguments_of(expr[-1][-1][1], context), context)
            return UNKNOWN_TYPE if named.kind == "value" else named
        if decl.kind == "enumerator" and decl.parent:
            return Type("enum", (decl.parent,))
        if decl.kind in FUNCTIONS:
            return Type("fn", None, (self.declared_type(decl, owner, None, context),))
        value = self.declared_type(decl, owner, None, context)
        for other, holder in found.hits[1:4] if value.kind in ("unknown", "outside") else ():
            value = self.declared_type(other, holder, None, context)
        inherits_const = decl.kind == "field" and receiver is not None and receiver.const and not value.ref
        return value.qualified(value.const or (inherits_const and not decl.flags & MUTABLE), LVALUE)

    def object_of(self, value: Type, is_arrow: bool, path: str) -> Type:
        """The class whose member `.` or `->` names. A pointer too many or too few is forgiven."""
        for _ in range(8):
            if value.kind in ("ptr", "fn"):
                value, is_arrow = value.inner.qualified(value.inner.const, LVALUE), False
                continue
            if is_arrow and value.kind == "outside" and value.args:
                # A template from outside the tree that has `->` is a smart pointer or an iterator.
                value = pointer_to(value.inner)
                continue
            value = self.complete(value, path)
            if not is_arrow or value.kind != "class":
                break
            operator = self.member(value, "operator->", "name")
            if not operator.hits:
                return UNKNOWN_TYPE if operator.doubt else value
            value = self.method_result(value, "operator->", Context(None, path, {}))
        return UNKNOWN_TYPE if is_arrow and value.kind == "outside" and not self.is_c(path) else value

    def _called(self, callee: Expr, arguments: Sequence[Expr], context: Context) -> Type:
        if callee[0] in ("name", "member"):
            found, receiver = self.referent(callee, context)
            if not found.hits or found.hits[0][0].kind in FUNCTIONS:
                call = self.call(callee, arguments, receiver, context)
                if functions := self.candidates(callee, found, call):
                    return self.result(functions, call, context)
            value = self._value(callee, found, receiver, context)
            if not found.hits and callee[0] == "name" and value.kind == "unknown":
                return Type("unknown", "::".join(words_of(callee[1])))
            if found.hits and (found.hits[0][0].kind in _TYPE_KINDS or is_template_parameter(found.hits[0][0])):
                return self._constructed(value, arguments, context)
        else:
            value = self.type_of(callee, context)
        if value.kind == "class":
            return self.method_result(value, "operator()", context, arguments)
        value = value.inner if value.kind == "ptr" else value
        return value.inner if value.kind in ("fn", "lambda") else value if value.kind == "dependent" else UNKNOWN_TYPE

    def _constructed(self, made: Type, arguments: Sequence[Expr], context: Context) -> Type:
        """A temporary's type. A class template named without arguments deduces them from its constructors."""
        made = self.complete(made, context.path) if made.kind == "class" and made.args is None else made
        if made.kind != "class" or made.args is not None or not made.what[0].detail.template:
            return made.plain
        own = self.enclosing_class(context)
        if own is not None and own.what == made.what:
            return made.plain
        call = self.call(None, arguments, None, context)
        if call.arity == 1 and call.types()[0].kind == "class" and self.member(made, "begin", "name").hits:
            # A view of a container takes the container's elements, by a deduction guide that is not read.
            first = made.what[0].detail.template[0][0]
            if any(each.name == "data" and first in repr(each.detail.type) for each in made.what[0].children):
                item = self._element(call.types()[0], context).plain
                return made._replace(args=self.with_defaults(made.what[0], [item], {})).plain
        return self.deduce_class(made, call)

    def _unary(self, operator: str, value: Type, path: str) -> Type:
        if operator == "&":
            return pointer_to(value)
        if operator in ("!", "not"):
            return BOOL
        if operator in ("-", "~") and value.kind == "class":
            result = self.method_result(value, "operator" + operator, Context(None, path, {}))
            return value.plain if result.kind == "unknown" else result
        if operator.endswith(("++", "--")) and value.kind == "class":
            arguments = (("zero",),) * operator.startswith("x")
            result = self.method_result(value, "operator" + operator[-2:], Context(None, path, {}), arguments)
            return result if result.kind == "class" else value
        if operator != "*":
            return INT if operator in "-~" and value.kind in ("zero", "enum") else value
        if value.kind == "class":
            return self.method_result(value, "operator*", Context(None, path, {}))
        if value.kind == "ptr" or (value.kind == "outside" and value.args):
            return value.inner.qualified(value.inner.const, LVALUE)
        return value if value.kind in ("dependent", "fn") else UNKNOWN_TYPE

    def _binary(self, expr: Expr, context: Context) -> Type:
        _, operator, left_expr, right_expr = expr
        if operator in _COMPARISONS:
            return BOOL
        left = self.type_of(left_expr, context)
        if operator != "<<" and (free := self._free_operator(operator, left, right_expr, context)):
            return free
        if left.kind == "class":
            if (
                operator != "<<"
                and (found := self.method_result(left, "operator" + operator, context, (right_expr,))).kind != "unknown"
            ):
                return found
            return left if operator == "<<" else left.plain
        if left.kind == "outside" and left.what.startswith("std::"):
            return left.plain
        if operator in ("<<", ">>") and left.kind != "builtin":
            return INT if left.kind in ("zero", "enum") else left
        right = INT if operator in ("<<", ">>") else self.type_of(right_expr, context)
        if right.kind == "class":
            return right.plain
        if "ptr" in (left.kind, right.kind):
            return Type("builtin", "long") if left.kind == right.kind else (left if left.kind == "ptr" else right).plain
        if not {left.kind, right.kind} <= {"builtin", "zero", "enum"}:
            return UNKNOWN_TYPE
        if left.kind == right.kind == "enum" and not left.what[0].flags & OPEN:
            return left.plain
        names = [each.what for each in (left, right) if each.kind == "builtin" and each.what in _ARITHMETIC]
        return Type("builtin", max(names, key=_ARITHMETIC.index, default="int"))

    def _free_operator(self, operator: str, left: Type, right: Expr, context: Context) -> Type | None:
        if left.kind not in ("class", "ptr") or (left.kind == "ptr" and left.inner[:2] != ("builtin", "char")):
            return None
        if left.kind == "class" and self.member(self.complete(left, context.path), "operator" + operator, "name").hits:
            return None
        types = [left, self.type_of(right, context)]
        if all(each.kind != "class" for each in types) or all(
            each.what[0].path == PRELUDE for each in types if each.kind == "class"
        ):
            return None
        seen = self.seen(context.path, "operator" + operator).values()
        call = Call(2, lambda: types, None, None, context.path)
        hits: list[Hit] = [
            (decl, None)
            for decls in seen
            for decl in decls
            if len(decl.detail.parameters) == 2 and not decl.detail.template
        ]
        fitting = [
            [hit] for hit in hits if all(rank is not None and rank < UNLIKELY for rank in self.ranks(hit, call, {}))
        ]
        return self.result(fitting, call, context) if fitting else None

    def fields(self, of: Type) -> list[Hit]:
        """The parts of a complete aggregate, in the order of its initialisers."""
        for holder, _ in self.ancestors(of):
            members = holder.what[0].children if holder.kind == "class" else ()
            if own := [each for each in members if each.kind == "field" or (each.flags & OPEN and each.kind != "enum")]:
                return [(each, holder) for each in own]
        return []

    def _common(self, first: Type, second: Type, path: str) -> Type:
        """The type of `test ? first : second`."""
        is_null = first.kind == "zero" or first[:2] == ("builtin", "nullptr")
        if first.kind == "unknown" or is_null or (first.kind == "class" and first.what[0].name == "nullopt_t"):
            return second
        if first.kind == second.kind == "ptr" and first.inner.kind == second.inner.kind == "class":
            family = self.ancestors(self.complete(first.inner, path))
            if any(distance and base.kind == "class" and same_class(base, second.inner) for base, distance in family):
                return second
        return first

    def _element(self, whole: Type, context: Context) -> Type:
        if whole.kind == "class" and not self.member(self.complete(whole, context.path), "begin", "name").hits:
            call = Call(1, lambda: [whole], None, None, context.path)
            functions = self.candidates(("name", (("begin", None),)), NOTHING, call)
            return self._unary("*", self.result(functions, call, context), context.path) if functions else UNKNOWN_TYPE
        if whole.kind == "list":
            return whole.inner
        return self._unary(
            "*", self.method_result(whole, "begin", context) if whole.kind == "class" else whole, context.path
        )

    def part_of(self, whole: Type, position: int, context: Context) -> Type:
        if whole.kind == "ptr":
            return whole.inner
        if whole.kind != "class":
            return whole if whole.kind == "dependent" else UNKNOWN_TYPE
        whole = self.complete(whole, context.path)
        if whole.what[0].path == PRELUDE and whole.what[0].name in ("tuple", "variant"):
            items = flatten(whole.args or ())
            return items[position] if position < len(items) else UNKNOWN_TYPE
        if self.member(whole, "begin", "name").hits:
            return self._element(whole, context)
        fields = self.fields(whole)
        if position >= len(fields):
            return UNKNOWN_TYPE
        decl, owner = fields[position]
        found = self.own_type(decl, {}) if decl.kind in TAGS else self.declared_type(decl, owner, None, context)
        return found.qualified(found.const or whole.const, LVALUE)

    def _parameter(self, callee: Expr, position: int, context: Context) -> Type:
        hits = self.find(callee[1], context, "name").hits if callee[0] == "name" else ()
        functions = self.functions([hit for hit in hits if hit[0].kind in FUNCTIONS])
        parameters = self.parameter_types(*functions[0][0]) if len(functions) == 1 else ()
        return parameters[position] if position < len(parameters) else UNKNOWN_TYPE
