"""The one expander: the preprocessor's rules for the use of a macro."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache, partial

from xnav.languages.cpp.preprocess.macro_definitions import Macro

Token = tuple[bytes, int]
"""A spelling, and a number that each kind of expansion keeps for its own ends."""

DEEPEST_ARGUMENT = 100

_OWN, _QUOTED, _AS_WRITTEN, _EXPANDED = range(4)
_BEFORE_BODY = (b")", b"=", b"const", b"override")


class TooLong(Exception):
    """An expansion is past its budget."""


class Expansion(ABC):
    """Scans and rescans tokens. Which macros are expanded, and what their tokens remember, is left to subclasses."""

    inside_itself = 0
    """The bit that a macro's name gains in that macro's own expansion."""

    def __init__(self, may_define: Callable[[bytes], bool], budget: int) -> None:
        self.may_define, self.budget = may_define, budget
        self.depth = 0
        """How many macros' arguments are being expanded."""
        self.cuts_bodies = False

    @abstractmethod
    def find(self, done: list[Token], pending: list[Token]) -> Macro | None:
        """The macro that the last token of `done` names. `pending` is the stack of what follows it."""

    @abstractmethod
    def quoted(self, argument: list[Token]) -> Token: ...

    @abstractmethod
    def pasted(self, left: Token, right: Token) -> Token: ...

    def own_tokens(self, tokens: list[Token]) -> list[Token]:
        """For some of a macro's body. The number of each is whether a space comes before it."""
        return tokens

    def placed(self, piece: list[Token], replaced: Token) -> list[Token]:
        """An argument in the place of its parameter."""
        return piece

    def following_arguments(self) -> list[Token]:
        """Takes the bracketed tokens that follow in the file, if there are any."""
        return []

    def should_expand(self, token: Token, macro: Macro, pending: list[Token], end: int) -> bool:
        """The macro's arguments lie in `pending`, above `end`."""
        return True

    def needs_whole_arguments(self, macro: Macro, arguments: list[list[Token]]) -> bool:
        return False

    def run(self, tokens: list[Token], outer: frozenset[bytes] = frozenset(), is_whole: bool = False) -> list[Token]:
        """With `is_whole`, and for a macro whose result is dereferenced, `should_expand` is not asked."""
        done: list[Token] = []
        pending = tokens[::-1]
        # A macro stays disabled until everything that it made has left `pending`. Each entry includes those under it.
        active = [(0, outer, is_whole)]
        may_define, cuts_bodies = self.may_define, self.cuts_bodies and not self.depth
        while pending:
            token = pending[-1]
            name = token[0]
            if name == b"{" and cuts_bodies and done and done[-1][0] in _BEFORE_BODY:
                _cut_body(pending)
            done.append(pending.pop())
            if not may_define(name):
                continue
            while active[-1][0] > len(pending):
                active.pop()
            _, disabled, whole = active[-1]
            if name in disabled:
                done[-1] = name, token[1] | self.inside_itself
                continue
            macro = self.find(done, pending)
            if macro is None:
                continue
            end = len(pending)
            if macro.parameters is not None:
                pending = pending or ([] if self.depth else self.following_arguments()[::-1])
                end = bracket_end(pending)
            if end < 0:
                continue
            whole = whole or _is_dereferenced(pending, end)
            if not (whole or self.should_expand(token, macro, pending, end)):
                continue
            arguments = split_arguments(pending[-2:end:-1], macro)
            is_needed = whole or self.needs_whole_arguments(macro, arguments)
            made = self.substitute(done.pop(), macro, arguments, partial(self._expand_argument, disabled, is_needed))
            del pending[end:]
            self.budget -= len(made) + len(active)
            if self.budget < 0:
                raise TooLong
            while active[-1][0] > len(pending):
                active.pop()
            _, disabled, _ = active[-1]
            active.append((len(pending), disabled | {name}, whole))
            pending += made[::-1]
        return done

    def substitute(
        self, token: Token, macro: Macro, arguments: list[list[Token]], expand: Callable[[list[Token]], list[Token]]
    ) -> list[Token]:
        """A macro's body with its arguments in place. `expand` expands the macros in an argument."""
        written = dict(zip(macro.parameters or (), arguments, strict=False))
        expanded: dict[bytes, list[Token]] = {}
        made: list[Token] = []
        left_is_empty = False
        has_more = b"__VA_OPT__" in macro.body and bool(expand(arguments[-1]))
        for form, tokens, is_pasted in _steps(macro.body, macro.spaces, macro.parameters or (), has_more):
            name = tokens[0][0]
            if form == _OWN:
                piece = self.own_tokens(tokens)
            elif form == _QUOTED:
                piece = self.placed([self.quoted(written[name])], tokens[0])
            else:
                if form == _EXPANDED and name not in expanded:
                    expanded[name] = expand(written[name])
                piece = self.placed((expanded if form == _EXPANDED else written)[name], tokens[0])
            if not is_pasted or not made or left_is_empty:
                made += piece
                left_is_empty = not piece
            elif made[-1][0] == b"," and form == _AS_WRITTEN and macro.variadic:
                # GNU's `, ## __VA_ARGS__` drops the comma when there are no arguments.
                made[-1:] = [made[-1], *self.placed(piece, (b"", True))] if piece else []
            elif piece:
                made[-1:] = [self.pasted(made[-1], piece[0]), *piece[1:]]
        return made

    def _expand_argument(self, disabled: frozenset[bytes], is_whole: bool, tokens: list[Token]) -> list[Token]:
        self.depth += 1
        self.budget -= len(tokens) // 4
        if self.depth > DEEPEST_ARGUMENT or self.budget < 0:
            raise TooLong
        result = self.run(tokens, disabled, is_whole)
        self.depth -= 1
        return result


@lru_cache(maxsize=4096)
def _steps(
    body: tuple[bytes, ...], spaces: bytes, parameters: tuple[bytes, ...], has_more_arguments: bool
) -> list[tuple[int, list[Token], bool]]:
    """A body as runs of its own tokens and uses of its parameters, each with whether `##` stands before it."""
    tokens = _kept_by_va_opt(list(zip(body, spaces, strict=True)), has_more_arguments)
    steps: list[tuple[int, list[Token], bool]] = []
    for index, token in enumerate(tokens):
        before, after = (tokens[at][0] if 0 <= at < len(tokens) else b"" for at in (index - 1, index + 1))
        if token[0] == b"##" or (token[0] == b"#" and after in parameters):
            continue
        if token[0] not in parameters:
            if steps and steps[-1][0] == _OWN and before != b"##":
                steps[-1][1].append(token)
            else:
                steps.append((_OWN, [token], before == b"##"))
        elif before == b"#":
            steps.append((_QUOTED, [(token[0], tokens[index - 1][1])], index > 1 and tokens[index - 2][0] == b"##"))
        else:
            steps.append((_AS_WRITTEN if b"##" in (before, after) else _EXPANDED, [token], before == b"##"))
    return steps


def bracket_end(pending: list[Token], opener: bytes = b"(", closer: bytes = b")") -> int:
    """How many tokens lie under the bracketed ones at the top of a stack, or -1 if there are none."""
    if not pending or pending[-1][0] != opener:
        return -1
    depth = 0
    for index in range(len(pending) - 1, -1, -1):
        spelling = pending[index][0]
        depth += (spelling == opener) - (spelling == closer)
        if not depth:
            return index
    return -1


def take_arguments(pending: list[Token]) -> list[Token]:
    """Remove the bracketed tokens from the top of a stack, if it has any."""
    if (end := bracket_end(pending)) < 0:
        return []
    bracketed, pending[end:] = pending[end:][::-1], []
    return bracketed


def split_arguments(tokens: list[Token], macro: Macro | None = None) -> list[list[Token]]:
    """The arguments in the tokens between two brackets. With a macro, there is one for each of its parameters."""
    count = len(macro.parameters or ()) if macro else 0
    most = count if macro and macro.variadic else -1
    arguments: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        if token[0] == b"," and not depth and len(arguments) != most:
            arguments.append([])
        else:
            depth += (token[0] == b"(") - (token[0] == b")")
            arguments[-1].append(token)
    return arguments + [[] for _ in range(count - len(arguments))]


def _kept_by_va_opt(body: list[Token], has_more_arguments: bool) -> list[Token]:
    """What is left of a body once each `__VA_OPT__(...)` is decided."""
    kept, pending = [], body[::-1]
    while pending:
        if (token := pending.pop())[0] != b"__VA_OPT__":
            kept.append(token)
        elif (bracketed := take_arguments(pending)) and has_more_arguments:
            kept += bracketed[1:-1]
    return kept


def _is_dereferenced(pending: list[Token], end: int) -> bool:
    while end and pending[end - 1][0] == b")":
        end -= 1
    return end > 0 and pending[end - 1][0] in (b"->", b".", b"[")


def _cut_body(pending: list[Token]) -> None:
    """Empty the function's body or the initialiser at the top of a stack."""
    if (end := bracket_end(pending, b"{", b"}")) >= 0:
        del pending[end + 1 : -1]
