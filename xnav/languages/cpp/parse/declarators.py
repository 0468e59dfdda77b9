"""Declarations of variables, functions and typedefs, with their parameters."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator

from tree_sitter import Node

from xnav.languages.cpp.ir.declarations import (
    CLASSES,
    CONST,
    DEFINITION,
    EXPLICIT,
    FRIEND,
    FUNCTIONS,
    INITIALISED,
    LOCAL,
    MUTABLE,
    QUALIFIED,
    RVALUE_ONLY,
    SPECIALISED,
    STATIC,
    TAKES_ARGUMENTS,
    TRAILING,
    VIRTUAL,
    Decl,
    DeclKind,
    Detail,
    Parameter,
    TemplateParameter,
    guide_name,
)
from xnav.languages.cpp.ir.written import (
    AUTO,
    UNKNOWN,
    Callback,
    Expr,
    QualifiedName,
    WrittenType,
    conjunction,
    is_deduced,
    last_word,
    plain_name,
    substituted,
    template_arguments,
    words_in,
)
from xnav.languages.cpp.parse.expressions import ExpressionReader
from xnav.languages.cpp.parse.names import IDENTIFIERS, SPECIFIERS, Scope, unwind
from xnav.languages.cpp.parse.operations import is_plainly_scalar, last_name
from xnav.patterns import lazy_pattern

LONGEST_CONSTANT = 600
"""In bytes. A longer initialiser is data, and is not stored."""

_INVENTED = "auto:"
_FUNCTION_DECLARATORS = ("function_declarator", "abstract_function_declarator")
_EXPLICIT_OBJECT = lazy_pattern(rb"\(\s*+this\s++([^,()]*+)")
# The grammar takes these for names where it has lost its way.
_NEVER_NAMES = frozenset({"unsigned", "signed", "long", "short", "int", "char", "void", "const", "static", "struct"})
_WORD_FLAGS = {b"static": STATIC, b"virtual": VIRTUAL, b"explicit": EXPLICIT}
_SURELY_PARAMETERS = lazy_pattern(
    rb"(?<![\w>)])\(\s*\)|[(,]\s*(?:const|struct|void|int|unsigned|char|bool|long|float|double)\b(?!\s*\()|[*&]\s*[,)]|\w\s+\w"
)
_ONLY_VOID = [Parameter(("builtin", "void"), False)]
_PLAIN_PARAMETER = lazy_pattern(rb"(?!.*(?:[Aa]uto|_Typeo))[\w :<>*&]++")
_MOST_KNOWN_PARAMETERS = 50_000
_known_parameters: tuple[dict[bytes, Parameter], ...] = ({}, {})
"""For C++ and for C. Most parameters are spelled like earlier ones, and a plain one means the same wherever it is."""
_MEMBER_WITH_ARGUMENTS = lazy_pattern(rb"\s*+\w++\s*+::[\s\w:]++\([\s\w:,]++\)\Z")


class DeclaratorReader(ExpressionReader):
    statement_span = (0, 0)
    """The places between which the declaration being read lies, with its `template` head."""
    inherited = 0
    """Flags that come from around a declaration: `friend` and `extern "C"`."""

    @abstractmethod
    def function_body(self, node: Node, function: Decl) -> None: ...

    def declare(self, node: Node, name: str, kind: DeclKind, flags: int, scope: Scope, visible_from: int = -1) -> Decl:
        """Add a declaration whose name is `node`. One made inside a function is a local."""
        parent = scope.parent if scope and scope.kind == "template_head" else scope
        place = node.start_byte + self.delta
        name = "" if name in _NEVER_NAMES else name
        if is_local(parent) or kind == "parameter":
            flags |= LOCAL
        decl = self.reading.declare(place, name, kind, flags | self.inherited, parent, self.statement_span)
        if flags & LOCAL and name and not (parent and parent.kind in CLASSES and kind != "parameter"):
            self.reading.add_local(decl, place if visible_from < 0 else visible_from, self.limit)
        if kind == "guide":
            self.name(node, scope, "type")
        elif name and self.reading.wanted:
            self.note(node, "definition" if decl.flags & DEFINITION else "declaration", scope, UNKNOWN, declares=decl)
        return decl

    def declaration(self, node: Node, scope: Scope, element_of: Expr | None = None, visible_from: int = -1) -> None:
        """Read any node that has a `type` and `declarator`s."""
        written = node.child_by_field_name("type")
        declarators = [each for each in node.children_by_field_name("declarator") if not each.is_missing]
        if written is not None and self.reading.locals and self._is_expression(node, written, declarators):
            reader, nodes = self.parse_arguments(
                node.start_byte, 0, (node.text or b"").rstrip(b";").replace(b"<", b"+")
            )
            for each in nodes:
                reader.expression(each, scope)
            return
        if written is not None and not declarators:
            self.specifier(written, scope, True) if written.type in SPECIFIERS else self.type(written, scope)
            return
        if not declarators:
            return
        if written is None:
            words = self.source[node.start_byte : declarators[0].start_byte].split()
        else:
            words = self.words_around(node, written, declarators[0])
        is_in_place = written is not None and written.type in SPECIFIERS and written.child_by_field_name("body")
        in_place = self.type(written, scope) if is_in_place else None

        def base(arguments: tuple[Expr, ...] | None, noted: bool = True) -> WrittenType:
            found = in_place or (self.type(written, scope, arguments) if noted else self.unnoted_type(written, scope))
            return ("const", found) if b"const" in words else found

        for declarator in declarators:
            value = node.child_by_field_name("value") or node.child_by_field_name("default_value")
            if declarator.type == "init_declarator":
                value = declarator.child_by_field_name("value")
                wrappers, name = unwind(declarator.child_by_field_name("declarator"))
            else:
                wrappers, name = unwind(declarator)
            if name is None or (node.has_error and is_local(scope) and _follows_error(declarator)):
                base(None)
            elif b"extern" in words and base(None, False) == ("decltype", plain_name(self.text(name))):
                # `extern typeof(x) x;` says nothing new of `x`, not even whether it is a function.
                self.name(name, scope, "use")
                self.mark_statement(node, scope)
            elif name.type == "structured_binding_declarator":
                is_reference = bool(wrappers) and b"const" not in words
                self._bindings(name, element_of or self.expression(value, scope), is_reference, scope, visible_from)
            elif cast := _conversion(name):
                self._conversion_function(node, name, cast, words, scope)
            elif self._is_block_scope_extern(node, words, wrappers, scope):
                self._refer_outwards(name, scope)
                self.wrap(base(None), wrappers, scope)
            elif node.type != "type_definition" and wrappers and wrappers[-1].type in _FUNCTION_DECLARATORS:
                if self._is_direct_initialisation(node, wrappers[-1], scope):
                    self._variable(node, name, wrappers[:-1], words, base, wrappers[-1], scope, None, -1)
                else:
                    self._function(node, name, wrappers, words, base(None) if written else None, scope)
            else:
                self._variable(node, name, wrappers, words, base, value, scope, element_of, visible_from)
        if self.reading.wanted and node.type == "field_declaration":
            for extra in node.named_children:
                if extra.type == "bitfield_clause" or extra in node.children_by_field_name("default_value"):
                    self.expression(extra, scope)

    def parameters(
        self, node: Node | None, scope: Scope, limit: int, callback: Callback | None = None
    ) -> tuple[Parameter, ...]:
        """Those of a lambda that is a `callback` take their types from its callee, if they are `auto`."""
        found: list[Parameter] = []
        outer_limit, self.limit = self.limit, limit
        known = _known_parameters[self.reading.is_c]
        for each in node.named_children if node else ():
            text = b"" if self.reading.marks or self.reading.locals else self.source[each.start_byte : each.end_byte]
            if text in known:
                found.append(known[text])
                continue
            written = each.child_by_field_name("type")
            if written is None:
                continue
            declarator, default = each.child_by_field_name("declarator"), each.child_by_field_name("default_value")
            wrappers, name = unwind(declarator)
            base = self.type(written, scope)
            if base == AUTO and scope is not None and scope.kind in FUNCTIONS and not self.reading.is_c:
                base = plain_name(f"{_INVENTED}{len(found)}")
            if b"const" in self.words_around(each, written, declarator or default):
                base = ("const", base)
            declared = self.wrap(base, wrappers, scope)
            found.append(Parameter(declared, default is not None))
            if _PLAIN_PARAMETER.fullmatch(text) and not each.has_error and len(known) < _MOST_KNOWN_PARAMETERS:
                known[text] = found[-1]
            if self.reading.marks:
                target: Expr = ("typed", declared)
                is_empty = default is not None and self.as_written(default) == "{"
                value: Expr = ("list", ()) if is_empty else self.expression(default, scope, "read", target)
                self.note_conversion(default, value, target, scope)
                if name is not None:
                    given = (*callback[:4], len(found) - 1) if callback and is_deduced(declared) else None
                    detail = Detail(declared, value=given)
                    self.declare(name, self.text(name), "parameter", DEFINITION, scope).describe(detail)
        self.limit = outer_limit
        return () if found == _ONLY_VOID else tuple(found)

    def mark_statement(self, node: Node, scope: Scope) -> None:
        """Mark out a statement that declares nothing, so that the names in it can be read again."""
        if self.reading.stored is None:
            self.declare(node, "", "statement", 0, scope)

    def template_of(self, scope: Scope) -> tuple[TemplateParameter, ...]:
        return scope.detail.template if scope and scope.kind == "template_head" else ()

    def constraint_of(self, scope: Scope) -> Expr | None:
        return scope.detail.constraint if scope and scope.kind == "template_head" else None

    def _split(self, name: Node, scope: Scope) -> tuple[QualifiedName, str, tuple[WrittenType, ...] | None, Node]:
        if name.type in IDENTIFIERS:
            return (), self.text(name), None, name
        parts, last = self.parts(name, scope, None)
        return parts[:-1], last_word(parts), template_arguments(parts), last

    def _variable(
        self,
        node: Node,
        name: Node,
        wrappers: list[Node],
        words: list[bytes],
        base: Callable[..., WrittenType],
        value: Node | None,
        scope: Scope,
        element_of: Expr | None,
        visible_from: int,
    ) -> None:
        qualifier, text, _, last = self._split(name, scope)
        kind, flags = _variable_kind(node, words, value is not None, visible_from >= 0 and not element_of, scope)
        if kind == "variable" and b"const" in words and not wrappers and not self.reading.is_c and not qualifier:
            flags |= CONST * (b"extern" not in words)
        decl = self.declare(last, text, kind, flags | QUALIFIED * bool(qualifier), scope, visible_from)
        inner = decl if qualifier else scope
        if element_of:
            self.note_consumer(element_of, ("bound", plain_name(decl)))

        def build() -> Detail:
            if not self.reading.marks:
                written = self.wrap(base(None), wrappers, scope)
                matters = is_deduced(written) or (kind == "variable" and self._may_be_constant(words, wrappers, value))
                deduced = self.expression(value, inner) if value and matters else None
                return Detail(written, (), self.template_of(scope), qualifier, (), deduced)
            written = self.wrap(base(None, False), wrappers, inner)
            decl.describe(Detail(written, (), self.template_of(scope), qualifier))
            type_name = node.child_by_field_name("type") if kind != "typedef" and not wrappers else None
            initial, arguments = self._initial(value, inner, plain_name(decl), type_name)
            if self.wants_operations and flags & DEFINITION and kind in ("local", "variable"):
                self._note_lifetime(node, last, decl, inner, is_blank=value is None, element=element_of)
            constructs = not wrappers and flags & DEFINITION and kind in ("local", "variable") and not element_of
            base(arguments if constructs else None)
            if arguments and written[0] == "name" and template_arguments(written[1]) is None:
                # If the name is a class template's, these deduce its arguments.
                initial = ("call", written, arguments)
            return Detail(written, (), self.template_of(scope), qualifier, (), element_of or initial)

        decl.describe(build if decl.flags & LOCAL and not self.wants(node) else build())

    def _may_be_constant(self, words: list[bytes], wrappers: list[Node], value: Node | None) -> bool:
        """Whether a template argument could take a variable's value."""
        if self.reading.is_c or wrappers or value is None or value.type in ("initializer_list", "argument_list"):
            return False
        return (b"constexpr" in words or b"const" in words) and value.end_byte - value.start_byte < LONGEST_CONSTANT

    def _initial(
        self, value: Node | None, scope: Scope, variable: Expr, type_name: Node | None
    ) -> tuple[Expr | None, tuple[Expr, ...] | None]:
        """A variable's first value, and the arguments of its constructor."""
        if value is None:
            return None, ()
        if value.type in _FUNCTION_DECLARATORS:
            written = value.child_by_field_name("parameters") or value
            reader, nodes = self.parse_arguments(written.start_byte + 1, written.end_byte - 1)
            arguments = tuple(
                reader.expression(each, scope, "read", ("argument", variable, n)) for n, each in enumerate(nodes)
            )
            self.note_arguments(variable, arguments)
            if self.wants_operations:
                operands = reader.operands(nodes, arguments)
                self.operate(last_name(type_name or value), scope, ("initialise", variable, operands))
        elif value.type in ("argument_list", "initializer_list"):
            arguments = self.arguments(value, scope, variable)
            self.note_initialiser(type_name or value, variable, value, arguments, scope)
        else:
            initial = self.expression(value, scope, "read", variable)
            self.note_conversion(value, initial, variable, scope)
            return initial, None
        return arguments[0] if len(arguments) == 1 else None, arguments

    def _note_lifetime(
        self, node: Node, name: Node, variable: Decl, scope: Scope, *, is_blank: bool, element: Expr | None
    ) -> None:
        """A variable with no first value is made from nothing or from a range's element. Every variable ends."""
        written = variable.detail.type
        while written[0] == "array":
            written = written[1]
        each: Expr = plain_name(variable) if written is variable.detail.type else ("typed", written)
        if element:
            self.note_conversion(name, element, each, scope)
        if is_plainly_scalar(each):
            return
        if is_blank and not element:
            self.note_construction(node.child_by_field_name("type"), each, (), (), scope)
        self.operate(name, scope, ("destroy", each))

    def _bindings(self, node: Node, whole: Expr, is_reference: bool, scope: Scope, visible_from: int) -> None:
        for position, name in enumerate(node.named_children):
            decl = self.declare(
                name, self.text(name), "local" if is_local(scope) else "variable", DEFINITION, scope, visible_from
            )
            decl.describe(Detail(("ref", AUTO) if is_reference else AUTO, value=("slot", whole, position)))
            self.note_consumer(("slot", whole, position), ("bound", plain_name(decl)))

    def _is_expression(self, node: Node, written: Node, declarators: list[Node]) -> bool:
        """`a * b;`, `archive & field;` and `a < b || c > (d)` read as declarations, but start with a variable."""
        name = written.child_by_field_name("name") if written.type == "template_type" else written
        if node.type != "declaration" or name is None or name.type != "type_identifier" or len(declarators) != 1:
            return False
        local = self.reading.local(self.text(name), name.start_byte + self.delta, "name")
        return local is not None and local.kind in ("local", "parameter")

    def _is_block_scope_extern(self, node: Node, words: list[bytes], wrappers: list[Node], scope: Scope) -> bool:
        if node.type != "declaration" or not is_local(scope) or (scope and scope.kind in CLASSES):
            return False
        is_function = bool(wrappers) and wrappers[-1].type in _FUNCTION_DECLARATORS
        return b"extern" in words or (is_function and not self._is_direct_initialisation(node, wrappers[-1], scope))

    def _refer_outwards(self, name: Node, scope: Scope) -> None:
        """Such a declaration makes no local, but lets an outer name through those that would hide it."""
        outer = plain_name(self.text(name))
        self.note(name, "declaration", scope, outer)
        through = Decl(self.reading.path, self.text(name), "using", 0, LOCAL, scope)
        through.describe(Detail(outer))
        self.reading.add_local(through, name.start_byte + self.delta, self.limit)

    def _is_direct_initialisation(self, node: Node, function: Node, scope: Scope) -> bool:
        """Inside a function, `T v(x);` makes a variable far more often than it declares a function.

        Outside one, it does if `v` is qualified, since a method cannot be declared again.
        """
        if node.type != "declaration" or self.reading.is_c or (scope and scope.kind in CLASSES):
            return False
        if not is_local(scope):
            has_type = node.child_by_field_name("type") is not None
            is_plain = has_type and not self.inherited & FRIEND and not (scope and scope.kind == "template_head")
            if not is_plain or not _MEMBER_WITH_ARGUMENTS.match(self.source, function.start_byte, function.end_byte):
                return False
        written = function.child_by_field_name("parameters")
        is_void = self.source.startswith((b"void", b"extern"), node.start_byte)
        if is_void or not written:
            return False
        listed = self.source[written.start_byte : written.end_byte]
        return not _SURELY_PARAMETERS.search(listed) or b"_cast<" in listed

    def _conversion_function(self, node: Node, name: Node, cast: Node, words: list[bytes], scope: Scope) -> None:
        wrappers, _ = unwind(cast.child_by_field_name("declarator"))
        if wrappers and wrappers[-1].type in _FUNCTION_DECLARATORS:
            self._function(node, name, wrappers, words, self.type(cast.child_by_field_name("type"), scope), scope)

    def _function(
        self, node: Node, name: Node, wrappers: list[Node], words: list[bytes], base: WrittenType | None, scope: Scope
    ) -> None:
        qualifier, text, specialises, last = self._split(name, scope)
        last_part = node.named_child(node.named_child_count - 1) or node
        # Followed by a semicolon, an empty body reads as an initialiser.
        has_body = node.type == "function_definition" or self.source.endswith(b"}", 0, last_part.end_byte)
        is_definition = has_body and last_part.type != "pure_virtual_clause"
        kind = self._function_kind(text, qualifier, scope)
        declarator = wrappers[-1]
        written = declarator.child_by_field_name("parameters")
        flags = DEFINITION * is_definition | QUALIFIED * bool(qualifier) | self._suffix_flags(declarator, written)
        lacks_result = kind not in ("constructor", "destructor") and (base is None or base == plain_name("_"))
        if lacks_result and kind == "function" and flags & TRAILING and not is_definition:
            kind, text = "guide", guide_name(text)
        elif lacks_result:
            # `NAME(...)` with no result type is a macro from outside the tree, or else C's implicit `int`.
            text = text if is_definition and not text.isupper() else ""
            base = UNKNOWN
        explicit_object = written and _EXPLICIT_OBJECT.match(self.reading.rewritten.text, self.span(written)[0])
        if explicit_object:
            flags |= _object_flags(bytes(explicit_object[1]), bool(self.template_of(scope)))
        for word in words:
            flags |= _WORD_FLAGS.get(word, 0)
        is_specialised = scope is not None and scope.kind == "template_head" and not scope.detail.template
        decl = self.declare(last, text, kind, flags | SPECIALISED * (is_specialised or specialises is not None), scope)
        result = self.wrap(base or UNKNOWN, wrappers[:-1], scope)
        end = node.end_byte + self.delta
        inherited, self.inherited = self.inherited, 0
        self.reading.functions.append((node.start_byte + self.delta, end, decl))
        found = self.parameters(written, decl, end)
        found = found[1:] if explicit_object else found
        constraint = self.constraint_of(scope)
        is_constrained = self.source.find(b"requires", declarator.start_byte, declarator.end_byte) >= 0
        for suffix in declarator.named_children if flags & TRAILING or is_constrained or self.reading.wanted else ():
            if suffix.type == "trailing_return_type":
                result = self.type(suffix.named_child(0), decl)
                if b"decltype" in (suffix.text or b""):
                    result = substituted(result, self._named_parameters(written, found))
            elif suffix.type == "requires_clause":
                constraint = conjunction(constraint, self.expression(suffix, decl))
            elif suffix.type in ("noexcept", "throw_specifier"):
                self.expression(suffix, decl)
        template = self.template_of(scope)
        if written is not None and self.source.find(b"auto", written.start_byte, written.end_byte) >= 0:
            template += tuple(_invented_parameters(found, decl.offset))
        decl.describe(Detail(result, found, template, qualifier, (), None, specialises, constraint))
        if is_definition and self.reading.marks and self.wants(node):
            self._old_style_parameters(node, written, decl)
            self.function_body(node, decl)
        self.inherited = inherited

    def _named_parameters(self, node: Node | None, found: tuple[Parameter, ...]) -> dict[str, WrittenType]:
        """Parameters are not stored as declarations, so a result type that names one must hold its type."""
        listed = [each for each in node.named_children if each.child_by_field_name("type")] if node else []
        names = (unwind(each.child_by_field_name("declarator"))[1] for each in reversed(listed))
        pairs = zip(names, reversed(found), strict=False)
        return {self.text(name): each.type for name, each in pairs if name and each.type[0] != "pack"}

    def _function_kind(self, name: str, qualifier: QualifiedName, scope: Scope) -> DeclKind:
        parent = scope.parent if scope and scope.kind == "template_head" else scope
        in_class = parent is not None and parent.kind in CLASSES and not self.inherited & FRIEND
        if name.startswith("~"):
            return "destructor"
        if name == (last_word(qualifier) if qualifier else in_class and parent and parent.name):
            return "constructor"
        return "method" if in_class else "function"

    def _suffix_flags(self, declarator: Node, written: Node | None) -> int:
        if written is None:
            return 0
        last = (
            written.child(written.child_count - 2)
            if self.source.count(b"...", written.start_byte, written.end_byte)
            else None
        )
        flags = TAKES_ARGUMENTS if last is not None and last.type in ("...", "variadic_parameter") else 0
        if written.end_byte == declarator.end_byte:
            return flags
        suffix, arrow, result = self.source[written.end_byte : declarator.end_byte].partition(b"->")
        own = suffix.partition(b"(")[0]
        flags |= CONST * (b"const" in own) | RVALUE_ONLY * (b"&&" in own) | TRAILING * bool(arrow)
        return flags | VIRTUAL * (b"override" in suffix or b"final" in suffix or result.endswith(b"override"))

    def _old_style_parameters(self, node: Node, written: Node | None, function: Decl) -> None:
        listed = written.named_children if written else []
        names = [each for each in listed if each.type == "identifier"]
        if self.reading.is_c and function.detail.type == UNKNOWN:
            # With no declarations after the list, the grammar takes the names in it for types.
            alone = (each.named_children[0] for each in listed if each.named_child_count == 1)
            names += [each for each in alone if each.type == "type_identifier"]
        if not names:
            return
        outer_limit, self.limit = self.limit, node.end_byte + self.delta
        for each in node.named_children:
            if each.type == "declaration":
                self.declaration(each, function, None, node.start_byte + self.delta)
        for name in names:
            if self.reading.local(self.text(name), name.start_byte + self.delta, "name"):
                self.name(name, function, "use")
            else:
                self.declare(name, self.text(name), "parameter", DEFINITION, function)
        self.limit = outer_limit


def is_local(scope: Scope) -> bool:
    if scope is not None and scope.kind == "template_head":
        scope = scope.parent
    return scope is not None and (scope.kind in FUNCTIONS or bool(scope.flags & LOCAL))


def _invented_parameters(parameters: tuple[Parameter, ...], offset: int) -> Iterator[TemplateParameter]:
    """Each `auto` parameter of a function is a parameter of its template."""
    for written, _ in parameters:
        for word in words_in(written):
            if word.startswith(_INVENTED):
                yield TemplateParameter(word, offset, "pack" if written[0] == "pack" else "type", None)


def _variable_kind(
    node: Node, words: list[bytes], has_value: bool, old_style: bool, scope: Scope
) -> tuple[DeclKind, int]:
    parent = scope.parent if scope and scope.kind == "template_head" else scope
    static = STATIC * (b"static" in words)
    if node.type == "type_definition":
        return "typedef", DEFINITION
    if parent is not None and parent.kind in CLASSES:
        if not static:
            return "field", DEFINITION | MUTABLE * (b"mutable" in words) | INITIALISED * has_value
        return "variable", static | DEFINITION * (b"constexpr" in words or b"inline" in words)
    if b"extern" in words and not has_value:
        return "variable", 0
    if old_style:
        return "parameter", DEFINITION
    return "local" if is_local(scope) else "variable", static | DEFINITION


def _object_flags(parameter: bytes, is_template: bool) -> int:
    """A method `f(this const S &self)` is called as `f() const` is. So is one that takes a copy, or any type."""
    takes_any = is_template or b"auto" in parameter
    if b"const" in parameter or b"&" not in parameter or (takes_any and b"&&" in parameter):
        return CONST
    return RVALUE_ONLY if b"&&" in parameter else 0


def _follows_error(declarator: Node) -> bool:
    """The grammar skips any tokens to find a name for a type, which is then more likely to be used than declared."""
    previous = declarator.prev_sibling
    return previous is not None and previous.is_error and not re.fullmatch(rb"[\w\s*&]*", previous.text or b"")


def _conversion(name: Node) -> Node | None:
    inner: Node | None = name
    while inner is not None and inner.type == "qualified_identifier":
        inner = inner.child_by_field_name("name")
    return inner if inner is not None and inner.type == "operator_cast" else None
