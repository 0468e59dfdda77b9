"""Expanding the macros in a directive, while tracking which of the resulting tokens rest on a guess."""

import re
from functools import lru_cache
from typing import NamedTuple, Protocol

MOST_TOKENS = 20_000
"""How many tokens one directive may make. The longest conditions of real trees make a few hundred."""
DEEPEST_ARGUMENT = 40

FEATURE_TEST = "(<built in>)"
"""The text of a macro that the compiler itself answers, such as `__has_include`."""
GUESSED = "/* guessed */"
"""Starts the text of a macro that is surely defined but whose value is a guess, such as a compiler's version."""


class MacroValue(NamedTuple):
    text: str | None
    """What follows `#define NAME`, parameters included. None if the name is not defined."""
    is_certain: bool


class MacroScope(Protocol):
    """The macros at one point of a translation unit."""

    def value(self, name: str) -> MacroValue | None:
        """None if nothing says anything of the name."""

    def absence_is_certain(self, name: str) -> bool:
        """For a name that `value` does not know: whether the real build surely leaves it undefined too."""

    def feature_test(self, name: str, argument: str) -> tuple[int, bool]:
        """The result of `__has_include(...)` or its like, and whether it is certain."""


class Token(NamedTuple):
    text: str
    is_certain: bool = True
    hidden: frozenset[str] = frozenset()
    """The macros that made this token, which it must not start again."""
    is_pasted: bool = False


class Malformed(Exception):
    """The directive breaks the rules of the preprocessor, or goes past a limit."""


def expand(text: str, scope: MacroScope) -> list[Token]:
    """The tokens of a directive with every macro, `defined` and feature test replaced."""
    return _Expansion(scope).run([Token(each) for each in tokenize(text)])


@lru_cache(maxsize=8192)
def tokenize(text: str) -> tuple[str, ...]:
    return tuple(filter(None, re.findall(_TOKEN, text.replace("\\\n", ""))))


def is_identifier(text: str) -> bool:
    return (text[:1].isalpha() or text[:1] in ("_", "$")) and not text.endswith("'")


class _Expansion:
    def __init__(self, scope: MacroScope) -> None:
        self._scope = scope
        self._budget = MOST_TOKENS
        self._depth = 0

    def run(self, tokens: list[Token]) -> list[Token]:
        done: list[Token] = []
        pending = tokens[::-1]
        while pending:
            token = pending.pop()
            if not is_identifier(token.text) or token.text in token.hidden:
                done.append(token)
            elif token.text == "defined":
                done.append(self._defined(token, pending))
            else:
                replacement = self._replace(token, pending)
                self._budget -= len(replacement) + 1
                if self._budget < 0:
                    raise Malformed
                pending += replacement[::-1]
        return done

    def _defined(self, operator: Token, pending: list[Token]) -> Token:
        operand = _take_arguments(pending)[0] if _is_called(pending) else pending and [pending.pop()]
        if len(operand) != 1:
            raise Malformed
        name = operand[0].text
        value = self._scope.value(name) or MacroValue(None, self._scope.absence_is_certain(name))
        return Token("0" if value.text is None else "1", value.is_certain and operator.is_certain)

    def _replace(self, token: Token, pending: list[Token]) -> list[Token]:
        """What stands for an identifier. One that is no macro comes back hidden, so that it is passed on next time."""
        name = token.text
        value = self._scope.value(name)
        if value is None:
            # A pasted name that nothing defines is how macros such as IS_ENABLED say "no"; it is not a missing option.
            is_certain = (token.is_pasted and bool(pending)) or self._scope.absence_is_certain(name)
            value = MacroValue(None, is_certain)
        is_certain = token.is_certain and value.is_certain
        hidden = token.hidden | {name}
        if value.text is None or (value.text.startswith("(") and not _is_called(pending)):
            return [Token(name, is_certain, hidden)]
        if value.text == FEATURE_TEST:
            argument = "".join(each.text for part in _take_arguments(pending) for each in part)
            result, is_known = self._scope.feature_test(name, argument)
            return [Token(str(int(result)), is_known and token.is_certain)]
        parameters, body = _parsed(value.text)
        arguments = {} if parameters is None else _bind(parameters, _take_arguments(pending))
        made = self._substitute(body, arguments, hidden)
        return made if is_certain and GUESSED not in value.text else [each._replace(is_certain=False) for each in made]

    def _substitute(
        self, body: tuple[str, ...], arguments: dict[str, list[Token]], hidden: frozenset[str]
    ) -> list[Token]:
        made: list[Token] = []
        expanded: dict[str, list[Token]] = {}
        is_certain, left_is_empty = True, False
        for before, text, after in zip(("", *body), body, (*body[1:], ""), strict=False):
            if text == "##" or (text == "#" and after in arguments):
                continue
            if text not in arguments:
                piece = [Token(text)]
            elif before == "#":
                piece = [Token('"' + "".join(each.text for each in arguments[text]) + '"')]
            elif "##" in (before, after):
                piece = arguments[text]
            else:
                if text not in expanded:
                    expanded[text] = self._expand_argument(arguments[text])
                piece = expanded[text]
            is_certain = is_certain and all(each.is_certain for each in arguments.get(text, ()))
            is_certain = is_certain and all(each.is_certain for each in piece)
            if before == "##" and piece and made and not left_is_empty:
                made[-1:] = [Token(made[-1].text + piece[0].text, is_pasted=True), *piece[1:]]
            else:
                made += piece
                left_is_empty = not piece
        # An argument can decide the result without being part of it, so a guess in one makes all of it a guess.
        return [Token(each.text, is_certain, each.hidden | hidden, each.is_pasted) for each in made]

    def _expand_argument(self, tokens: list[Token]) -> list[Token]:
        self._depth += 1
        self._budget -= len(tokens)
        if self._depth > DEEPEST_ARGUMENT or self._budget < 0:
            raise Malformed
        # The name of a function-like macro may yet meet its arguments, once it stands in the body.
        found = [each._replace(hidden=each.hidden - {each.text}) if self._takes_arguments(each.text) else each
                 for each in self.run(tokens)]  # fmt: skip
        self._depth -= 1
        return found

    def _takes_arguments(self, text: str) -> bool:
        value = self._scope.value(text) if is_identifier(text) else None
        return value is not None and value.text is not None and value.text.startswith("(")


@lru_cache(maxsize=4096)
def _parsed(text: str) -> tuple[tuple[str, ...] | None, tuple[str, ...]]:
    """A definition's parameters, if it takes any, and its body. A variadic parameter's name ends in `...`."""
    if not text.startswith("("):
        return None, tokenize(text)
    head, _, body = text[1:].partition(")")
    return tuple(filter(None, "".join(tokenize(head)).split(","))), tokenize(body)


def _bind(parameters: tuple[str, ...], arguments: list[list[Token]]) -> dict[str, list[Token]]:
    bound: dict[str, list[Token]] = {}
    for position, parameter in enumerate(parameters):
        if parameter.endswith("..."):
            rest = [token for argument in arguments[position:] for token in (Token(","), *argument)]
            bound[parameter.removesuffix("...") or "__VA_ARGS__"] = rest[1:]
        else:
            bound[parameter] = arguments[position] if position < len(arguments) else []
    return bound


def _is_called(pending: list[Token]) -> bool:
    return bool(pending) and pending[-1].text == "("


def _take_arguments(pending: list[Token]) -> list[list[Token]]:
    """Remove the bracketed tokens from the top of `pending`, and split them at their outermost commas."""
    pending.pop()
    arguments: list[list[Token]] = [[]]
    depth = 0
    while pending:
        token = pending.pop()
        depth += (token.text == "(") - (token.text == ")")
        if depth < 0:
            return arguments
        if token.text == "," and not depth:
            arguments.append([])
        else:
            arguments[-1].append(token)
    raise Malformed


_TOKEN = (
    r"/\*(?s:.*?)(?:\*/|\Z)|//.*"
    r"""|((?:u8|[uUL])?'(?>[^'\\]|\\.)++'|"(?>[^"\\]|\\.)*+"|\d[\w.']*+|[\w$]++"""
    r"|&&|\|\||<<|>>|[<>=!]=|##|\.\.\.|\S)"
)
