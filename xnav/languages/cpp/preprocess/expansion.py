"""Expanding one use of a macro, while remembering where each token was written."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from xnav.languages.cpp.preprocess.macros import Macro, MacroTable

Token = tuple[bytes, int]
"""A spelling and its offset in the file. A token that a macro made has `~offset` of the place that stands for it."""

# The Linux kernel's `container_of` makes some 150 tokens and its logging macros thousands, which say nothing more.
TOKEN_BUDGET = 4_000
BUDGET_PER_ARGUMENT_TOKEN = 12
DEEPEST_ARGUMENT = 60


NOT_EXPRESSIONS = re.compile(
    rb"[;{]|\w\s++\w++\s*+[=(,)]|[(,*&]\s*+,|[,*&]\s*+\)|[(,]\s*+[-+*/<>=!&|^%.]+\s*+[,)]"
    rb"|\b(?:struct|union|enum|const|unsigned|void|int|char|long|short|float|double|auto|return|goto|break|continue)\b"
)
"""Finds, in a macro's arguments, what would not parse as a call's."""


class Use(NamedTuple):
    tokens: list[Token]
    """A macro's name and arguments."""
    place: int
    """Where the macros that apply are looked up."""
    more: Callable[[], list[Token]]
    """Gives the bracketed tokens that follow in the file, if any."""
    is_typed: bool
    """The type of the result matters, so every macro inside is expanded, and not only those that shape the code."""
    keeps_bodies: bool


def expand(table: MacroTable, use: Use) -> list[Token] | None:
    """The tokens that a use makes, or None if they are past the budget."""
    for attempt in dict.fromkeys((use.is_typed, False)):
        try:
            return _Expansion(table, use).run(use.tokens, frozenset(), attempt)
        except _TooLong:
            continue
    return None


class _TooLong(Exception):
    pass


class _Expansion:
    def __init__(self, table: MacroTable, use: Use) -> None:
        self.table, self.use, self.anchor = table, use, ~use.tokens[0][1]
        self.budget = TOKEN_BUDGET + BUDGET_PER_ARGUMENT_TOKEN * len(use.tokens)
        self.depth = 0

    def run(self, tokens: list[Token], outer: frozenset[bytes], is_typed: bool) -> list[Token]:
        done: list[Token] = []
        pending = tokens[::-1]
        # A macro stays disabled until everything that it made has left `pending`. Each entry includes those under it.
        active = [(0, outer, is_typed)]
        may_define, cuts_bodies = self.table.may_define, not (self.use.keeps_bodies or self.depth)
        while pending:
            token = pending.pop()
            name = token[0]
            done.append(token)
            if name == b"{" and cuts_bodies:
                _cut_body(done, pending)
            if not may_define(name):
                continue
            while active[-1][0] > len(pending):
                active.pop()
            _, disabled, typed = active[-1]
            macro = None if name in disabled else self.table.find(name, self.use.place)
            if macro is None:
                continue
            end = len(pending)
            if macro.parameters is not None:
                pending = pending or ([] if self.depth else self.use.more()[::-1])
                end = _arguments_end(pending)
            if end < 0:
                continue
            typed = typed or _is_dereferenced(pending, end)
            if not (typed or token is self.use.tokens[0] or self._shapes_code(macro, pending[end:])):
                continue
            done.pop()
            made = self._substitute(macro, _arguments(pending[end:], macro), disabled, typed)
            del pending[end:]
            self.budget -= len(made) + len(active)
            if self.budget < 0:
                raise _TooLong
            while active[-1][0] > len(pending):
                active.pop()
            active.append((len(pending), active[-1][1] | {name}, typed))
            pending += made[::-1]
        return done

    def _shapes_code(self, macro: Macro, arguments: list[Token]) -> bool:
        # An alias in an argument may be on its way to `##`.
        if self.table.is_structural(macro, self.use.place) or (self.depth and len(macro.body) == 1):
            return True
        return bool(arguments and NOT_EXPRESSIONS.search(b" ".join([spelling for spelling, _ in reversed(arguments)])))

    def _substitute(
        self, macro: Macro, arguments: list[list[Token]], disabled: frozenset[bytes], is_typed: bool
    ) -> list[Token]:
        written = dict(zip(macro.parameters or (), arguments, strict=False))
        expanded: dict[bytes, list[Token]] = {}
        made: list[Token] = []
        left_is_empty = False
        for form, spellings, is_pasted in _steps(macro.body, macro.parameters or ()):
            if form == _LITERAL:
                piece = list(zip(spellings, repeat(self.anchor)))
            elif form == _AS_WRITTEN:
                piece = written[spellings[0]]
            elif spellings[0] in expanded:
                piece = expanded[spellings[0]]
            else:
                piece = expanded[spellings[0]] = self._expand_argument(written[spellings[0]], disabled, is_typed)
            if is_pasted and made and not left_is_empty:
                _paste(made, piece, self.anchor)
            else:
                made += piece
                left_is_empty = not piece
        return made

    def _expand_argument(self, tokens: list[Token], disabled: frozenset[bytes], is_typed: bool) -> list[Token]:
        self.depth += 1
        self.budget -= len(tokens) // 4
        if self.depth > DEEPEST_ARGUMENT or self.budget < 0:
            raise _TooLong
        result = self.run(tokens, disabled, is_typed)
        self.depth -= 1
        return result


_LITERAL, _AS_WRITTEN, _EXPANDED = range(3)


@lru_cache(maxsize=4096)
def _steps(body: tuple[bytes, ...], parameters: tuple[bytes, ...]) -> list[tuple[int, list[bytes], bool]]:
    """A body as runs of its own tokens and uses of its parameters, each with whether `##` stands before it."""
    steps: list[tuple[int, list[bytes], bool]] = []
    for before, spelling, after in zip((b"", *body), body, (*body[1:], b""), strict=False):
        if spelling in (b"##", b"#", b"__VA_OPT__"):
            continue
        form = _LITERAL if spelling not in parameters else _AS_WRITTEN if b"##" in (before, after) else _EXPANDED
        if form != _LITERAL and before == b"#":
            form, spelling = _LITERAL, b'""'
        if form == _LITERAL and before != b"##" and steps and steps[-1][0] == _LITERAL:
            steps[-1][1].append(spelling)
        else:
            steps.append((form, [spelling], before == b"##"))
    return steps


def _paste(made: list[Token], piece: list[Token], anchor: int) -> None:
    if made[-1][0] == b",":
        # GNU's `, ## __VA_ARGS__` drops the comma when there are no arguments.
        made[-1:] = [made[-1], *piece] if piece else []
    elif piece:
        (left, left_at), (right, right_at) = made[-1], piece[0]
        at = left_at if right_at == anchor else right_at
        made[-1:] = [(left + right, at if at < 0 else ~at), *piece[1:]]


def _arguments_end(pending: list[Token]) -> int:
    """How many tokens are left after the bracketed ones on top, or -1 if there are none."""
    depth = 0
    for index in range(len(pending) - 1, -1, -1) if pending and pending[-1][0] == b"(" else ():
        spelling = pending[index][0]
        depth += (spelling == b"(") - (spelling == b")")
        if not depth:
            return index
    return -1


def _arguments(bracketed: list[Token], macro: Macro) -> list[list[Token]]:
    count = len(macro.parameters or ())
    arguments: list[list[Token]] = [[]]
    depth = 0
    for token in bracketed[-2:0:-1]:
        if token[0] == b"," and not depth and not (macro.variadic and len(arguments) == count):
            arguments.append([])
        else:
            depth += (token[0] == b"(") - (token[0] == b")")
            arguments[-1].append(token)
    return arguments + [[] for _ in range(count - len(arguments))]


def _is_dereferenced(pending: list[Token], end: int) -> bool:
    while end and pending[end - 1][0] == b")":
        end -= 1
    return end > 0 and pending[end - 1][0] in (b"->", b".", b"[")


def _cut_body(done: list[Token], pending: list[Token]) -> None:
    """After a `{` that opens a function's body or an initialiser, drop all up to its `}`."""
    if len(done) < 2 or done[-2][0] not in (b")", b"=", b"const", b"override"):
        return
    depth = 1
    for index in range(len(pending) - 1, -1, -1):
        depth += (pending[index][0] == b"{") - (pending[index][0] == b"}")
        if not depth:
            del pending[index + 1 :]
            return
