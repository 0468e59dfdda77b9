"""Expanding one use of a macro, while remembering where each token was written."""

from collections.abc import Callable

from xnav.syntax.macros import Macro, MacroTable

Token = tuple[bytes, int]
"""A spelling and its offset in the file. A token that a macro made has `~offset` of the place that stands for it."""

# The Linux kernel's `container_of` makes some 150 tokens and its logging macros thousands, which say nothing more.
TOKEN_BUDGET = 4_000
BUDGET_PER_ARGUMENT_TOKEN = 12
DEEPEST_ARGUMENT = 60


def expand(table: MacroTable, use: list[Token], at: int, more: Callable[[], list[Token]]) -> list[Token] | None:
    """Expand a macro's name and arguments, or return None if that is past the budget.

    `at` is the place whose macros apply. `more` gives the bracketed tokens that follow in the file, if any.
    """
    anchor = ~use[0][1]
    for thorough in (True, False):
        budget = TOKEN_BUDGET + BUDGET_PER_ARGUMENT_TOKEN * len(use)
        try:
            return _Expansion(table, at, anchor, budget, thorough).run(use, frozenset(), more)
        except _TooLong:
            continue
    return None


class _TooLong(Exception):
    pass


class _Expansion:
    def __init__(self, table: MacroTable, at: int, anchor: int, budget: int, thorough: bool) -> None:
        self.table, self.at, self.anchor, self.budget, self.thorough = table, at, anchor, budget, thorough
        self.depth = 0
        self.started = False

    def run(self, tokens: list[Token], outer: frozenset[bytes], more: Callable[[], list[Token]] = list) -> list[Token]:
        done: list[Token] = []
        pending = tokens[::-1]
        # A macro stays disabled until everything that it made has left `pending`.
        active: list[tuple[int, bytes]] = []
        may_define = self.table.may_define
        while pending:
            token = pending.pop()
            name = token[0]
            if not may_define(name):
                done.append(token)
                continue
            while active and active[-1][0] > len(pending):
                active.pop()
            disabled = outer.union(each for _, each in active)
            macro = None if name in disabled else self.table.find(name, self.at)
            if macro is None or (self.started and not self.thorough and not self.table.is_structural(macro, self.at)):
                done.append(token)
                continue
            self.started = True
            arguments: list[list[Token]] | None = []
            if macro.parameters is not None:
                pending = pending or more()[::-1]
                arguments = _take_arguments(pending, macro)
            if arguments is None:
                done.append(token)
                continue
            made = self._substitute(macro, arguments, disabled)
            self.budget -= len(made) + 1 + len(active)
            if self.budget < 0:
                raise _TooLong
            while active and active[-1][0] > len(pending):
                active.pop()
            active.append((len(pending), name))
            pending += made[::-1]
        return done

    def _substitute(self, macro: Macro, arguments: list[list[Token]], disabled: frozenset[bytes]) -> list[Token]:
        written = dict(zip(macro.parameters or (), arguments, strict=False))
        expanded: dict[bytes, list[Token]] = {}
        made: list[Token] = []
        body = macro.body
        left_is_empty = False
        for index, spelling in enumerate(body):
            before = body[index - 1] if index else b""
            if spelling in (b"##", b"#", b"__VA_OPT__"):
                continue
            if spelling not in written:
                piece = [(spelling, self.anchor)]
            elif before == b"#":
                piece = [(b'""', self.anchor)]
            elif before == b"##" or body[index + 1 : index + 2] == (b"##",):
                piece = written[spelling]
            else:
                if spelling not in expanded:
                    expanded[spelling] = self._expand_argument(written[spelling], disabled)
                piece = expanded[spelling]
            if before == b"##" and made and not left_is_empty:
                _paste(made, piece, self.anchor)
            else:
                made += piece
                left_is_empty = not piece
        return made

    def _expand_argument(self, tokens: list[Token], disabled: frozenset[bytes]) -> list[Token]:
        self.depth += 1
        self.budget -= len(tokens) // 4
        if self.depth > DEEPEST_ARGUMENT or self.budget < 0:
            raise _TooLong
        result = self.run(tokens, disabled)
        self.depth -= 1
        return result


def _paste(made: list[Token], piece: list[Token], anchor: int) -> None:
    if made[-1][0] == b",":
        # GNU's `, ## __VA_ARGS__` drops the comma when there are no arguments.
        made[-1:] = [made[-1], *piece] if piece else []
    elif piece:
        (left, left_at), (right, right_at) = made[-1], piece[0]
        at = left_at if right_at == anchor else right_at
        made[-1:] = [(left + right, at if at < 0 else ~at), *piece[1:]]


def _take_arguments(pending: list[Token], macro: Macro) -> list[list[Token]] | None:
    if not pending or pending[-1][0] != b"(":
        return None
    count = len(macro.parameters or ())
    arguments: list[list[Token]] = [[]]
    depth = 0
    for index in range(len(pending) - 2, -1, -1):
        token = pending[index]
        if token[0] == b")" and not depth:
            del pending[index:]
            return arguments + [[] for _ in range(count - len(arguments))]
        if token[0] == b"," and not depth and not (macro.variadic and len(arguments) == count):
            arguments.append([])
            continue
        depth += (token[0] == b"(") - (token[0] == b")")
        arguments[-1].append(token)
    return None
