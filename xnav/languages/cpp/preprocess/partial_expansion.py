"""Expanding a macro's use only as far as the parser needs, while remembering where each token was written.

A token's number is its offset in the file. One that a macro made has `~offset` of the place that stands for it.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from xnav.languages.cpp.lexical import TOKEN, WORD
from xnav.languages.cpp.preprocess.expansion import Expansion, Token, TooLong, bracket_end, split_arguments
from xnav.languages.cpp.preprocess.macro_definitions import Macro
from xnav.languages.cpp.preprocess.macros import MacroTable
from xnav.languages.cpp.preprocess.rewritten import Rewritten
from xnav.patterns import lazy_pattern

# The Linux kernel's `container_of` makes some 150 tokens and its logging macros thousands, which say nothing more.
TOKEN_BUDGET = 4_000
BUDGET_PER_ARGUMENT_TOKEN = 12
DECLARATION_BUDGET = 300_000
"""Outside a function, a use that is cut short loses what it declares. Real ones take up to a tenth of this."""

CLEANUP = b"@cleanup "
LONGEST_NAME = 120

NOT_EXPRESSIONS = lazy_pattern(
    rb"[;{]|\w\s++\w++\s*+[=(,)]|[(,*&]\s*+,|[,*&]\s*+\)|[(,]\s*+[-+*/<>=!&|^%.]+\s*+[,)]"
    rb"|\b(?:struct|union|enum|const|unsigned|void|int|char|long|short|float|double|auto|return|goto|break|continue)\b"
)
"""Finds, in a macro's arguments, what would not parse as a call's."""


class ImplicitName(bytes):
    """A name that a macro has pasted together."""


class Attribute(bytes):
    """`@weak`, `@alias` or `@cleanup f`. It is all that is left of an `__attribute__`, and is not for the parser."""


class Use(NamedTuple):
    tokens: list[Token]
    """A macro's name and arguments."""
    place: int
    """Where the macros that apply are looked up."""
    following_arguments: Callable[[], list[Token]]
    is_typed: bool
    """The type of the result matters, so every macro inside is expanded, and not only those that shape the code."""
    keeps_bodies: bool
    wanted: Collection[int]
    """The offsets of the names whose meaning is asked for."""
    budget: int


def expand(table: MacroTable, use: Use, out: Rewritten) -> list[Token] | None:
    """What a use makes, or None if that is past the budget. What it does to names on the way is noted in `out`."""
    for is_whole in dict.fromkeys((use.is_typed, False)):
        expansion = _PartialExpansion(table, use)
        with suppress(TooLong):
            tokens = expansion.run(use.tokens, is_whole=is_whole)
            out.implicit_macros += expansion.implicit_macros
            out.pasted.update(expansion.pasted_offsets)
            return tokens
    return None


def reveals_wanted(table: MacroTable, macro: Macro, place: int, inner: list[Token], wanted: Collection[int]) -> bool:
    """Whether a wanted name is in an argument that the macro does more with than to read it."""
    positions = table.arguments_that_are("with_role", macro, place) | table.arguments_that_are("pasted", macro, place)
    return bool(positions) and any(
        (~origin if type(spelling) is ImplicitName else origin) in wanted
        for position, argument in enumerate(split_arguments(inner))
        if position in positions
        for spelling, origin in argument
    )


def made_name(tokens: list[Token], data: bytes) -> bytes:
    """One name of all the words in some tokens. Those of a string are read from the file, where it is not blanked."""
    written = (TOKEN.match(data, at) if at >= 0 and spelling.endswith(b'"') else None for spelling, at in tokens)
    text = b" ".join(string[0] if string else spelling for string, (spelling, _) in zip(written, tokens, strict=True))
    return b"_".join(word for word in WORD.findall(text) if word.isascii())[:LONGEST_NAME]


class _PartialExpansion(Expansion):
    def __init__(self, table: MacroTable, use: Use) -> None:
        super().__init__(table.may_define, use.budget + BUDGET_PER_ARGUMENT_TOKEN * len(use.tokens))
        self.table, self.use, self.cuts_bodies = table, use, not use.keeps_bodies
        self.first = use.tokens[0]
        self.anchor = ~self.first[1]
        self.implicit_macros: list[tuple[int, bytes]] = []
        self.pasted_offsets: list[int] = []

    def find(self, done: list[Token], pending: list[Token]) -> Macro | None:
        return self.table.find(done[-1][0], self.use.place)

    def following_arguments(self) -> list[Token]:
        return self.use.following_arguments()

    def should_expand(self, token: Token, macro: Macro, pending: list[Token], end: int) -> bool:
        table, place, wanted = self.table, self.use.place, self.use.wanted
        # An alias in an argument may be on its way to `##`.
        if token is self.first or table.is_structural(macro, place) or (self.depth and len(macro.body) == 1):
            return True
        if macro.parameters is None:
            end = bracket_end(pending) if wanted and macro.alias_of else -1
        elif NOT_EXPRESSIONS.search(b" ".join([spelling for spelling, _ in reversed(pending[end:])])):
            return True
        return bool(wanted) and end >= 0 and reveals_wanted(table, macro, place, pending[-2:end:-1], wanted)

    def needs_whole_arguments(self, macro: Macro, arguments: list[list[Token]]) -> bool:
        """A macro's use that is on its way to `##` computes part of a name, as in `CONCAT(IF_, IS_EMPTY(x))`."""
        return any(
            len(argument) > 2
            and argument[1][0] == b"("
            and self.may_define(argument[0][0])
            and position in self.table.arguments_that_are("pasted", macro, self.use.place)
            for position, argument in enumerate(arguments)
        )

    def substitute(
        self, token: Token, macro: Macro, arguments: list[list[Token]], expand: Callable[[list[Token]], list[Token]]
    ) -> list[Token]:
        """Some macros of `fallback_macros.h` take their arguments apart, which a `#define` cannot do."""
        name, origin = token
        if name in (b"__attribute__", b"__attribute"):
            return list(self._attributes([each for argument in arguments for each in argument]))
        if name == b"__XNAV_NAME":
            return [(made_name(arguments[0], self.table.data), self.anchor)]
        if name == b"__XNAV_BARE":
            return self._bare(arguments[0])
        if name == b"__XNAV_METHOD":
            return self._method(arguments[0][:1], arguments[0][2:])
        if name == b"__XNAV_QUALIFIERS":
            # `(override, ref(&), const)` as `const & override`.
            words = (b"const", b"&", b"&&", b"override", b"final")
            return [each for word in words for each in arguments[0] if each[0] == word]
        if type(name) is ImplicitName:
            self.implicit_macros.append((~origin, bytes(name)))
        return super().substitute(token, macro, arguments, expand)

    def _bare(self, tokens: list[Token]) -> list[Token]:
        """`(map<K, V>) m, int n` without the brackets that keep a type's commas from a macro."""
        found: list[Token] = []
        for argument in split_arguments(tokens):
            stack = argument[::-1]
            end = bracket_end(stack)
            found += [(b",", self.anchor), *(argument if end < 0 else stack[-2:end:-1] + stack[:end][::-1])]
        return found[1:]

    def _method(self, name: list[Token], signature: list[Token]) -> list[Token]:
        """`name, int(char)` as `int name(char)`. The type may also be a typedef's name."""
        if (start := bracket_end(signature, b")", b"(")) >= 0:
            return signature[:start] + name + signature[start:]
        return [(b"auto", self.anchor), *name, *((word, self.anchor) for word in (b"(", b"...", b")"))]

    def _attributes(self, tokens: list[Token]) -> Iterator[Token]:
        for position, (spelling, _) in enumerate(tokens):
            if (word := spelling.strip(b"_")) in (b"weak", b"alias"):
                yield Attribute(b"@" + word), self.anchor
            elif word == b"cleanup" and position + 2 < len(tokens):
                function, origin = tokens[position + 2]
                if origin >= 0 or type(function) is ImplicitName:
                    yield Attribute(CLEANUP + function), origin

    def own_tokens(self, tokens: list[Token]) -> list[Token]:
        anchor = self.anchor
        return [(spelling, anchor) for spelling, _ in tokens if spelling != b"#"]

    def quoted(self, argument: list[Token]) -> Token:
        return b'""', self.anchor

    def pasted(self, left: Token, right: Token) -> Token:
        at = left[1] if right[1] == self.anchor else right[1]
        self.pasted_offsets += [left[1], right[1]]
        return ImplicitName(left[0] + right[0]), min(at, ~at)
