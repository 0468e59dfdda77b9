"""Expanding a macro's use only as far as the parser needs, while remembering where each token was written.

A token's number is its offset in the file. One that a macro made has `~offset` of the place that stands for it.
"""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from xnav.languages.cpp.preprocess.builtin_macros import BUILTINS, made_name
from xnav.languages.cpp.preprocess.expansion import (
    Expansion,
    Token,
    TooLong,
    arguments_end,
    split_arguments,
)
from xnav.languages.cpp.preprocess.macro_definitions import Macro
from xnav.languages.cpp.preprocess.macros import MacroTable
from xnav.patterns import lazy_pattern

# The Linux kernel's `container_of` makes some 150 tokens and its logging macros thousands, which say nothing more.
TOKEN_BUDGET = 4_000
BUDGET_PER_ARGUMENT_TOKEN = 12
DECLARATION_BUDGET = 300_000
"""Outside a function, a use that is cut short loses what it declares. Real ones take up to a tenth of this."""

CLEANUP = b"@cleanup "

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
    budget: int = TOKEN_BUDGET


class Expanded(NamedTuple):
    tokens: list[Token]
    implicit_macros: list[Token]
    """The implicit names that were macros, and so were expanded in their turn."""
    pasted: list[int]
    """The offsets of the tokens that went into a pasted name."""


def expand(table: MacroTable, use: Use) -> Expanded | None:
    """What a use makes, or None if that is past the budget."""
    for is_whole in dict.fromkeys((use.is_typed, False)):
        expansion = _PartialExpansion(table, use)
        try:
            tokens = expansion.run(use.tokens, is_whole=is_whole)
            return Expanded(tokens, expansion.implicit_macros, expansion.pasted_offsets)
        except TooLong:
            continue
    return None


def reveals_wanted(
    table: MacroTable, macro: Macro, place: int, bracketed: list[Token], wanted: Collection[int]
) -> bool:
    """Whether a wanted name is in an argument that the macro does more with than to read it."""
    positions = table.arguments_that_are("with_role", macro, place) | table.arguments_that_are("pasted", macro, place)
    if not positions:
        return False
    return any(
        _is_wanted(token, wanted)
        for position, argument in enumerate(split_arguments(bracketed))
        if position in positions
        for token in argument
    )


def _is_wanted(token: Token, wanted: Collection[int]) -> bool:
    spelling, origin = token
    return (~origin if type(spelling) is ImplicitName else origin) in wanted


class _PartialExpansion(Expansion):
    def __init__(self, table: MacroTable, use: Use) -> None:
        super().__init__(table.may_define, use.budget + BUDGET_PER_ARGUMENT_TOKEN * len(use.tokens))
        self.table, self.use, self.cuts_bodies = table, use, not use.keeps_bodies
        self.first = use.tokens[0]
        self.anchor = ~self.first[1]
        self.implicit_macros: list[Token] = []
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
            if not wanted or not macro.alias_of:
                return False
            end = arguments_end(pending)
            return end >= 0 and reveals_wanted(table, macro, place, pending[end:], wanted)
        if NOT_EXPRESSIONS.search(b" ".join([spelling for spelling, _ in reversed(pending[end:])])):
            return True
        return bool(wanted) and reveals_wanted(table, macro, place, pending[end:], wanted)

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
        name, _ = token
        if name in (b"__attribute__", b"__attribute"):
            return list(self._attributes([each for argument in arguments for each in argument]))
        if name == b"__XNAV_NAME":
            return [(made_name(arguments[0], self.table.data), self.anchor)]
        if builtin := BUILTINS.get(name):
            return builtin(arguments[0], self.anchor)
        if type(name) is ImplicitName:
            self.implicit_macros.append(token)
        return super().substitute(token, macro, arguments, expand)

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
