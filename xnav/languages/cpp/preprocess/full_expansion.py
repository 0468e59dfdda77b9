"""Expanding macros in full, as a compiler would, while tracking which of the resulting tokens rest on a guess."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from xnav.languages.cpp.lexical import to_bytes, to_text, tokens
from xnav.languages.cpp.preprocess.expansion import Expansion, Token, take_arguments
from xnav.languages.cpp.preprocess.macro_definitions import Macro, is_word, read_macro
from xnav.languages.directives.macro_values import FEATURE_TEST, GUESSED, MacroScope, MacroValue

# The bits of a token's number.
AFTER_SPACE, UNCERTAIN, _NEVER_EXPANDED, _PASTED = 1, 2, 4, 8


def expand_directive(text: str, scope: MacroScope, budget: int = 20_000) -> list[Token]:
    """The tokens of a directive with every macro, `defined` and feature test replaced. May raise `TooLong`."""
    return FullExpansion(scope, budget, is_directive=True).run(_directive_tokens(text))


def spaced_tokens(text: bytes, start: int = 0) -> Iterator[Token]:
    return ((spelling, is_spaced) for spelling, _, is_spaced in tokens(text, start))


@lru_cache(maxsize=8192)
def _directive_tokens(text: str) -> list[Token]:
    return list(spaced_tokens(to_bytes(text)))


class FullExpansion(Expansion):
    inside_itself = _NEVER_EXPANDED

    def __init__(
        self, scope: MacroScope, budget: int, following: Iterator[Token] | None = None, is_directive: bool = False
    ) -> None:
        """`following` gives the tokens of the file after those that are run."""
        super().__init__(is_word, budget)
        self._scope, self._following, self._is_directive = scope, following, is_directive
        self.has_expanded = False

    def find(self, done: list[Token], pending: list[Token]) -> Macro | None:
        name, bits = done[-1]
        if bits & _NEVER_EXPANDED:
            return None
        if name == b"defined" and self._is_directive:
            taken = take_arguments(pending) or (pending and [pending.pop()])
            operand = [each for each in taken if each[0] not in b"()"]
            word = to_text(operand[0][0]) if len(operand) == 1 else ""
            value = self._scope.value(word) or MacroValue(None, self._scope.absence_is_certain(word))
            done[-1] = (b"%d" % (value.text is not None) if word else b"?", bits | UNCERTAIN * (not value.is_certain))
            return None
        word = to_text(name)
        # A pasted name that nothing defines is how macros such as IS_ENABLED say "no"; it is not a missing option.
        text, is_certain = self._scope.value(word) or (
            None,
            bool(bits & _PASTED and pending) or self._scope.absence_is_certain(word),
        )
        if text == FEATURE_TEST and (bracketed := take_arguments(pending)):
            result, is_certain = self._scope.feature_test(word, to_text(b"".join(each[0] for each in bracketed[1:-1])))
            name, text = b"%d" % result, None
        done[-1] = (name, bits | UNCERTAIN * (not is_certain or GUESSED in (text or "")))
        return None if text is None or text == FEATURE_TEST else read_macro(to_bytes(text))

    def following_arguments(self) -> list[Token]:
        found: list[Token] = []
        depth = 0
        for token in self._following or ():
            found.append(token)
            depth += (token[0] == b"(") - (token[0] == b")")
            if depth <= 0 or len(found) > self.budget:
                break
        if depth or len(found) < 2:
            self._following = None
        return found if self._following else []

    def substitute(
        self, token: Token, macro: Macro, arguments: list[list[Token]], expand: Callable[[list[Token]], list[Token]]
    ) -> list[Token]:
        self.has_expanded = True
        made = self.placed(super().substitute(token, macro, arguments, expand), token)
        # An argument can decide the result without being part of it, so a guess in one makes all of it a guess.
        is_uncertain = any(bits & UNCERTAIN for some in ([token], made, *arguments) for _, bits in some)
        return [(spelling, bits | UNCERTAIN) for spelling, bits in made] if is_uncertain else made

    def placed(self, piece: list[Token], replaced: Token) -> list[Token]:
        return piece and [(piece[0][0], piece[0][1] & ~AFTER_SPACE | replaced[1] & AFTER_SPACE), *piece[1:]]

    def quoted(self, argument: list[Token]) -> Token:
        text = b"".join(b" " * (bits & AFTER_SPACE) + spelling for spelling, bits in argument).lstrip()
        return b'"' + text.replace(b"\\", b"\\\\").replace(b'"', b'\\"') + b'"', 0

    def pasted(self, left: Token, right: Token) -> Token:
        return left[0] + right[0], left[1] & AFTER_SPACE | (left[1] | right[1]) & UNCERTAIN | _PASTED
