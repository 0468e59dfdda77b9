"""The entries of an outline as things to compare: each with the tokens that are its own, as a head and a body."""

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property

from xnav.languages.cpp.lexical import to_bytes
from xnav.model import CLASS_KINDS, FUNCTION_KINDS, Entry, Location
from xnav.patterns import lazy_pattern
from xnav.queries.changes.packing import packing_at
from xnav.queries.changes.tokens import Token, outside_brackets, spellings, tokens_between
from xnav.queries.symbols.annotations import annotations_in, with_leading_annotations
from xnav.workspace.text import line_starts

TYPE_KINDS = CLASS_KINDS | {"enum"}

_ACCESS = (b"public", b"protected", b"private")
_CONDITIONAL = lazy_pattern(rb"#[ \t]*(?:if|el|endif)(?:[^\n\\]|\\.)*", re.DOTALL)
_TRAILING_ANNOTATIONS = lazy_pattern(rb"[^;{}#/]{0,200};")

Expand = Callable[[Location], str | None]


class Declaration:
    """One declaration in one version of a file. Its tokens are read only if its text is not the same as another's."""

    def __init__(self, entry: Entry, file_text: bytes, name_offset: int, expand: Expand = lambda _: None) -> None:
        """`expand` gives what the use of a macro at a place expands to."""
        self.entry = entry
        self._expand = expand
        self.row = entry.row
        self.file_text = file_text
        self.name_offset = name_offset
        self.start, self.end = entry.start, entry.end
        if self.row.kind == "macro":
            self.start = max(file_text.rfind(b"#", 0, entry.start), file_text.rfind(b"\n", 0, entry.start) + 1)
        else:
            # The parser sees no attribute, so one at either end of the statement lies outside the entry.
            self.start = with_leading_annotations(file_text, entry.start)
        if self.row.kind in TYPE_KINDS and self.text.endswith(b"}"):
            trailing = _TRAILING_ANNOTATIONS.match(file_text, self.end)
            self.end = trailing.end() if trailing else self.end
        self.enum: list[Declaration] = []
        """For an enumerator, all those of its enum."""
        self.owner: Declaration | None = None
        """The class, enum or statement that encloses it."""
        self.members: list[Declaration] = []
        self.statement: list[Declaration] = [self]
        """All that its statement declares, as `int a, b;` declares two."""
        self.respelled: dict[bytes, bytes] = {}
        """On the old side, in a type that was renamed: its old name, which is read as the new one."""
        self.is_renamed = False
        """Whether it is that type."""

    @property
    def text(self) -> bytes:
        return self.file_text[self.start : self.end]

    @property
    def is_definition(self) -> bool:
        return self.row.role == "definition"

    @property
    def is_made(self) -> bool:
        """Whether a macro made its name, so that the text does not spell it."""
        word = to_bytes(self.row.name.partition(" ")[0])
        return not (word.startswith((b"operator", b"~")) or self.file_text.startswith(word, self.name_offset))

    @property
    def packing(self) -> bytes:
        has_fields = any(each.row.kind == "field" for each in self.members)
        return packing_at(self.file_text, self.start) if has_fields else b""

    @property
    def counted_value(self) -> Hashable:
        """For an enumerator with no value of its own, what it is counted from and how far."""
        return self.enum[0]._counted_values[self] if self.enum else None

    @cached_property
    def _counted_values(self) -> dict["Declaration", Hashable]:
        return dict(_counted(self.enum))

    @property
    def is_virtual(self) -> bool:
        return self.row.kind in FUNCTION_KINDS and not {b"virtual", b"override", b"final"}.isdisjoint(self.head)

    def with_members(self) -> Iterator["Declaration"]:
        """At any depth."""
        yield self
        for member in self.statement[0].members:
            for each in member.statement:
                yield from each.with_members()

    @cached_property
    def name(self) -> tuple[str, str]:
        """What stays the same from one version to the next: the qualified name, and the sort of thing that it is."""
        kind = self.row.kind
        for sort, kinds in (("function", FUNCTION_KINDS), ("type", TYPE_KINDS), ("variable", ("field", "variable"))):
            if kind in kinds:
                return self.row.symbol, sort
        return self.row.symbol, kind

    @property
    def overload(self) -> str:
        """What tells it from other functions of its name."""
        return self.entry.detail if self.row.kind in FUNCTION_KINDS else ""

    @cached_property
    def all_tokens(self) -> tuple[bytes, ...]:
        """With those of its members."""
        if not self.members:
            return spellings(self._own_tokens)
        return spellings(self._own_declarator(self._tokens(self.start, self.end)))

    @cached_property
    def head(self) -> tuple[bytes, ...]:
        """What its users rely on: all before a body or an initial value, less the names of parameters."""
        if self._is_all_made:
            return self._head_in_expansion()
        tokens = self._own_tokens[: self._head_length]
        if self.row.kind in FUNCTION_KINDS:
            return _without_parameter_names(_without_qualifier(tokens, self.name_offset), self)
        return spellings(token for token in tokens if token.text != b";")

    @cached_property
    def body(self) -> tuple[bytes, ...]:
        """The rest of its own tokens. For a function, the names of its parameters belong here."""
        if self._is_all_made:
            return self.all_tokens
        if self.row.kind in FUNCTION_KINDS:
            return spellings(token for token in self._own_tokens if token.offset >= self.name_offset)
        if self.row.kind in TYPE_KINDS or self.members:
            return spellings(self.between_members)
        tokens = self._own_tokens[self._head_length :]
        return spellings(token for token in tokens if token.text != b";" or self.row.kind == "macro")

    @cached_property
    def access(self) -> bytes:
        """`public`, `protected` or `private`."""
        if self.owner is None or self.row.kind == "macro":
            return b"public"
        labels = self.owner._access_labels
        before = bisect_right(labels, self.start, key=lambda label: label.offset)
        if before:
            return labels[before - 1].text
        return b"private" if self.owner.row.kind == "class" else b"public"

    @cached_property
    def between_members(self) -> list[Token]:
        """Without what comes and goes with a member, and is put down to it: separators, labels and `#if` lines."""
        kept, skip_to = [], 0
        for token in self._own_tokens[self._head_length :]:
            if token.text == b"#" and (directive := _CONDITIONAL.match(self.file_text, token.offset)):
                skip_to = directive.end()
            if token.offset >= skip_to and token.text not in (b",", b";", b":", *_ACCESS):
                kept.append(token)
        return kept

    @cached_property
    def _is_all_made(self) -> bool:
        """Whether it is a function whose body, too, comes from the use of a macro."""
        if self.row.kind not in FUNCTION_KINDS or not self.is_definition:
            return False
        return not any(token.text in (b"{", b"=") for _, token in outside_brackets(self._own_tokens))

    def _head_in_expansion(self) -> tuple[bytes, ...]:
        column = self.entry.start - self.file_text.rfind(b"\n", 0, self.entry.start)
        expansion = to_bytes(self._expand(Location(self.row.path, self.entry.first_line, column)) or "")
        head: list[bytes] = []
        for _, token in outside_brackets(tokens_between(expansion, 0, len(expansion))):
            if token.text == b"{" and to_bytes(self.row.name) in head:
                return (*head, to_bytes(self.overload))
            head = [] if token.text in (b";", b"}") else [*head, token.text]
        return (to_bytes(self.overload),)

    @cached_property
    def _own_tokens(self) -> list[Token]:
        tokens, start = [], self.start
        for member in self.statement[0].members:
            tokens += self._tokens(start, max(start, member.start))
            start = max(start, member.end)
        return self._own_declarator(tokens + self._tokens(start, self.end))

    def _tokens(self, start: int, end: int) -> list[Token]:
        tokens, respelled = tokens_between(self.file_text, start, end), self.respelled
        return [Token(offset, respelled.get(text, text)) for offset, text in tokens] if respelled else tokens

    @cached_property
    def _access_labels(self) -> list[Token]:
        tokens = self._own_tokens[self._head_length :]
        return [token for token in tokens if token.text in _ACCESS]

    @cached_property
    def _head_length(self) -> int:
        tokens, kind = self._own_tokens, self.row.kind
        if kind == "macro":
            after_name = self.name_offset + len(to_bytes(self.row.name))
            if self.file_text.startswith(b"(", after_name):
                return next((position + 1 for position, token in enumerate(tokens) if token.text == b")"), len(tokens))
            return sum(token.offset < after_name for token in tokens)
        if kind == "typedef":
            return len(tokens)
        endings = (b"{",) if kind in TYPE_KINDS else (b"{", b":") if kind in FUNCTION_KINDS else (b"{", b"=")
        for position, token in outside_brackets(tokens):
            if token.offset > self.name_offset and token.text in endings:
                return position
        return len(tokens)

    def _own_declarator(self, tokens: list[Token]) -> list[Token]:
        """Of `static int a = 1, *b;`, `b` has `static int *b`. Of `struct s {...} v;`, `s` has all but `v`."""
        names = sorted({each.name_offset for each in self.statement})
        if len(names) == 1:
            return tokens
        # A declarator starts after the last comma or closing brace that stands before its name.
        starts = [0] * len(names)
        for position, token in outside_brackets(tokens):
            following = bisect_right(names, token.offset)
            if token.text in (b",", b"}") and 0 < following < len(names):
                starts[following] = position + 1
        if not all(starts[1:]):
            return tokens
        number = names.index(self.name_offset)
        own = tokens[starts[number] : starts[number + 1] if number + 1 < len(names) else None]
        shared = [token for token in tokens if token.offset < names[0]] if number else []
        while shared and shared[-1].text in (b"*", b"&", b"("):
            shared.pop()
        return shared + (own[:-1] if own and own[-1].text in (b",", b";") else own)


def declarations_of(outline: list[Entry], file_text: bytes, expand: Expand = lambda _: None) -> list[Declaration]:
    """In the order of the text. Namespaces only hold symbols, so they are left out."""
    starts = line_starts(file_text)
    declarations = [
        Declaration(entry, file_text, starts[min(entry.row.line, len(starts)) - 1] + entry.row.column - 1, expand)
        for entry in outline
        if entry.row.kind != "namespace" and not _is_attribute_of_type(entry, file_text)
    ]
    declarations = _without_helpers_of_macro_heads(declarations)
    declarations.sort(key=lambda each: (each.start, -each.end, each.name_offset))
    enclosing: list[Declaration] = []
    for declaration in declarations:
        while enclosing and enclosing[-1].end < max(declaration.end, declaration.start + 1):
            enclosing.pop()
        outer = enclosing[-1] if enclosing else None
        if outer and (outer.start, outer.end) == (declaration.start, declaration.end):
            outer.statement.append(declaration)
            declaration.statement, declaration.owner = outer.statement, outer.owner
            continue
        if outer and (outer.row.kind not in FUNCTION_KINDS or declaration.row.kind == "macro"):
            declaration.owner = outer
            outer.members.append(declaration)
        enclosing.append(declaration)
    _join_enumerators(declarations)
    return declarations


def _is_attribute_of_type(entry: Entry, file_text: bytes) -> bool:
    """In `struct s {...} PACKED;`, the parser takes a macro from outside the tree for a variable."""
    name = entry.row.name
    if entry.row.kind != "variable" or not annotations_in(name, "", frozenset()):
        return False
    return re.search(rb"\}\s*%b\s*;\Z" % re.escape(to_bytes(name)), file_text[entry.start : entry.end]) is not None


def _join_enumerators(declarations: list[Declaration]) -> None:
    """Give each enumerator its `enum`. An enum with no name has no declaration of its own."""
    enum: list[Declaration] = []
    for each in (each for each in declarations if each.row.kind == "enumerator"):
        gap = each.file_text[enum[-1].end : each.start] if enum else b""
        if b"{" in gap and b"{" in spellings(tokens_between(gap, 0, len(gap))):
            enum = []
        enum.append(each)
        each.enum = enum


def _counted(enumerators: list[Declaration]) -> Iterator[tuple[Declaration, Hashable]]:
    origin: Hashable = None
    steps, condition = 0, min((each.row.condition for each in enumerators), key=len)
    for each in enumerators:
        tokens = each.all_tokens
        value = tokens[tokens.index(b"=") + 1 :] if b"=" in tokens else None
        yield each, None if value else (origin, steps)
        if each.row.condition != condition or (b"(" in tokens and not value):
            # An enumerator that may be left out, or that a macro makes, adds an unknown amount to the count.
            origin, steps = hash((origin, steps, each.row.condition, tokens[1:])), 0
        elif value:
            number = re.fullmatch(rb"(-?(?:0[xX][0-9a-fA-F]{1,16}|[1-9][0-9]{0,20}|0))[uUlL]*", b"".join(value))
            origin, steps = (None, int(number[1], 0) + 1) if number else (value, 1)
        else:
            steps += 1


def _without_helpers_of_macro_heads(declarations: list[Declaration]) -> list[Declaration]:
    """`TEST(a, b) {...}` may declare a class and a variable too, but its author wrote only the function."""
    made_functions = [
        each
        for each in declarations
        if each.row.kind in FUNCTION_KINDS and each.is_made and each.is_definition and b"{" in each.text
    ]
    written = {each.start: each for each in sorted(made_functions, key=lambda each: each.end)}
    return [each for each in declarations if written.get(each.start, each) is each]


def _without_qualifier(head: list[Token], name_offset: int) -> list[Token]:
    """A method's head as it would read inside its class, so that moving it out of the class changes nothing."""
    before = [token for token in head if token.offset < name_offset]
    after = head[len(before) :]
    if before and before[-1].text == b"~":
        before.pop()
    while before and before[-1].text == b"::":
        before.pop()
        depth = 0
        while before:
            spelled = before.pop().text
            depth += (spelled == b">") - (spelled == b"<")
            if depth <= 0 and spelled != b"<":
                break
    return [token for token in before + after if token.text not in (b"inline", b";")]


def _without_parameter_names(head: list[Token], function: Declaration) -> tuple[bytes, ...]:
    if function.is_made:
        return spellings(head)  # A macro made the function, so these are the macro's arguments.
    type_words = set(re.findall(rb"\w+", to_bytes(function.entry.detail))) | {b"void"}
    kept: list[bytes] = []
    in_default = False
    for token, following in zip(head, [*spellings(head[1:]), b""], strict=False):
        is_name = (
            token.offset > function.name_offset
            and not in_default
            and following in (b",", b")", b"=", b"[")
            and kept[-1:] not in ([b"("], [b","])
            and token.text.decode("latin-1").isidentifier()
            and token.text not in type_words | _TYPE_KEYWORDS
        )
        in_default = token.text == b"=" or (in_default and token.text != b",")
        if not is_name:
            kept.append(token.text)
    return tuple(kept)


_TYPE_KEYWORDS = {b"const", b"volatile", b"int", b"long", b"short", b"char", b"double", b"noexcept", b"override"}
