"""Evaluating the condition of an `#if`. Where the result is unknown, it is still guessed."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from xnav.languages.cpp.lexical import to_text
from xnav.languages.cpp.preprocess.expansion import TooLong
from xnav.languages.cpp.preprocess.full_expansion import UNCERTAIN, expand_directive
from xnav.languages.directives.macro_values import MacroScope, MacroValue
from xnav.languages.directives.truth import Truth

_BITS = 64
_DEEPEST_NESTING = 100


class Malformed(Exception):
    """The expression breaks the rules of the preprocessor, or goes past a limit."""


class Token(NamedTuple):
    text: str
    is_certain: bool = True


def evaluate(condition: str, scope: MacroScope) -> Truth:
    if (number := _number(condition, scope)) is None:
        return Truth.UNLIKELY
    return Truth.of(number.value != 0, number.is_certain)


def integer_value(expression: str, scope: MacroScope) -> int | None:
    """None unless it is certain."""
    if (number := _number(expression, scope)) is None:
        return None
    # C makes `~0u` as wide as an `int`, and the preprocessor as wide as any type.
    is_cut = number.is_unsigned and number.value >> 63 and not re.search(r"\d[uU]?[lL]", expression)
    return None if not number.is_certain else number.value & 0xFFFFFFFF if is_cut else number.value


def _number(expression: str, scope: MacroScope) -> "_Number | None":
    try:
        tokens = expand_directive(expression, scope)
        return _Parser([Token(to_text(spelling), not bits & UNCERTAIN) for spelling, bits in tokens]).whole()
    except (Malformed, TooLong):
        return None


class ConditionCache:
    """The last result of each condition, which holds again wherever the macros that it read are the same."""

    def __init__(self) -> None:
        self._results: dict[str, tuple[_RecordingScope, Truth]] = {}

    def evaluate(self, condition: str, scope: MacroScope) -> Truth:
        known = self._results.get(condition)
        if known is None or not known[0].agrees_with(scope):
            recording = _RecordingScope(scope)
            known = self._results[condition] = recording, evaluate(condition, recording)
            del recording.scope  # A scope is a whole translation unit, which must not be kept alive.
        return known[1]


class _RecordingScope:
    def __init__(self, scope: MacroScope) -> None:
        self.scope = scope
        self._values: dict[str, MacroValue | None] = {}
        self._absences: dict[str, bool] = {}
        self._has_tested_a_feature = False

    def value(self, name: str) -> MacroValue | None:
        found = self._values[name] = self.scope.value(name)
        return found

    def absence_is_certain(self, name: str) -> bool:
        found = self._absences[name] = self.scope.absence_is_certain(name)
        return found

    def feature_test(self, name: str, argument: str) -> tuple[int, bool]:
        self._has_tested_a_feature = True
        return self.scope.feature_test(name, argument)

    def agrees_with(self, scope: MacroScope) -> bool:
        if self._has_tested_a_feature or any(scope.value(name) != was for name, was in self._values.items()):
            return False
        return all(scope.absence_is_certain(name) == was for name, was in self._absences.items())


class _Number(NamedTuple):
    value: int
    is_certain: bool
    is_unsigned: bool = False


class _Parser:
    """Evaluates as it parses, by precedence climbing."""

    def __init__(self, tokens: list[Token]) -> None:
        self._pending = [Token(""), *reversed(tokens)]
        self._depth = 0

    def whole(self) -> _Number:
        number = self._conditional()
        self._expect("")
        return number

    def _conditional(self) -> _Number:
        test = self._binary(1)
        if self._pending[-1].text != "?":
            return test
        self._pending.pop()
        if_true = self._nested(self._conditional)
        self._expect(":")
        if_false = self._nested(self._conditional)
        chosen = if_true if test.value else if_false
        return _wrapped(
            chosen.value, chosen.is_certain and test.is_certain, if_true.is_unsigned or if_false.is_unsigned
        )

    def _binary(self, least_precedence: int) -> _Number:
        left = self._unary()
        while (precedence := _PRECEDENCE.get(_spelled(self._pending[-1]), 0)) >= least_precedence:
            sign = _spelled(self._pending.pop())
            left = _apply(sign, left, self._binary(precedence + 1))
        return left

    def _unary(self) -> _Number:
        token = self._pending[-1]
        text = _spelled(token)
        self._expect(token.text or "an operand")
        if text == "(":
            inner = self._nested(self._conditional)
            self._expect(")")
            return inner
        if text in _UNARY:
            value, is_certain, is_unsigned = self._nested(self._unary)
            return _wrapped(_UNARY[text](value), is_certain, is_unsigned and text != "!")
        if text in ("true", "false"):
            return _Number(text == "true", True)
        if not text.replace("$", "_").isidentifier():
            return _literal(token)
        if self._pending[-1].text != "(":
            return _Number(0, token.is_certain)
        # No compiler would take the call of a macro that is not defined, so its definition has been missed.
        self._skip_arguments()
        return _Number(0, False)

    def _nested(self, parse: Callable[[], _Number]) -> _Number:
        self._depth += 1
        if self._depth > _DEEPEST_NESTING:
            raise Malformed
        number = parse()
        self._depth -= 1
        return number

    def _skip_arguments(self) -> None:
        depth = 0
        while text := self._pending[-1].text:
            self._pending.pop()
            depth += (text == "(") - (text == ")")
            if not depth:
                return
        raise Malformed

    def _expect(self, text: str) -> None:
        if self._pending[-1].text != text:
            raise Malformed
        self._pending.pop()


def _spelled(token: Token) -> str:
    return _OPERATOR_WORDS.get(token.text, token.text)


def _apply(sign: str, left: _Number, right: _Number) -> _Number:
    if sign in ("&&", "||"):
        truths = [Truth.of(each.value != 0, each.is_certain) for each in (left, right)]
        truth = min(truths) if sign == "&&" else max(truths)
        return _Number(truth >= Truth.LIKELY, truth in (Truth.TRUE, Truth.FALSE))
    is_certain = left.is_certain and right.is_certain
    if sign in ("<<", ">>"):
        distance = min(max(right.value, 0), _BITS)
        return _wrapped(
            left.value << distance if sign == "<<" else left.value >> distance, is_certain, left.is_unsigned
        )
    is_unsigned = left.is_unsigned or right.is_unsigned
    first, second = (_wrapped(each.value, True, is_unsigned).value for each in (left, right))
    if sign in _COMPARISONS:
        return _Number(_COMPARISONS[sign](first, second), is_certain)
    if sign in _ARITHMETIC:
        return _wrapped(_ARITHMETIC[sign](first, second), is_certain, is_unsigned)
    if second == 0:
        return _Number(0, False)
    # C rounds a quotient towards zero.
    quotient = abs(first) // abs(second) * (-1 if (first < 0) != (second < 0) else 1)
    return _wrapped(quotient if sign == "/" else first - quotient * second, is_certain, is_unsigned)


def _wrapped(value: int, is_certain: bool, is_unsigned: bool) -> _Number:
    value %= 1 << _BITS
    if not is_unsigned and value >> (_BITS - 1):
        value -= 1 << _BITS
    return _Number(value, is_certain, is_unsigned)


def _literal(token: Token) -> _Number:
    if token.text.endswith("'"):
        return _Number(_character_code(token.text.partition("'")[2][:-1]), token.is_certain)
    parts = re.fullmatch(r"(0x[\da-f]{1,32}|0b[01]{1,64}|\d{1,32})([ulz]*|u?i64)", token.text.lower().replace("'", ""))
    if parts is None:
        raise Malformed
    digits, suffix = parts.groups()
    try:
        value = int(digits, 8 if digits.startswith("0") and digits.isdigit() else 0)
    except ValueError:
        raise Malformed from None
    return _wrapped(value, token.is_certain, "u" in suffix or value >> (_BITS - 1) > 0)


def _character_code(text: str) -> int:
    if escape := re.fullmatch(r"\\(?:x([\da-fA-F]{1,8})|([0-7]{1,3}))", text):
        return int(escape[1], 16) if escape[1] else int(escape[2], 8)
    if len(text) == 2 and text[0] == "\\":
        return ord(dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True)).get(text[1], text[1]))
    return int.from_bytes(text.encode("latin-1", "replace")[-4:])


_PRECEDENCE = {
    sign: level
    for level, signs in enumerate(("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"), 1)
    for sign in signs.split()
}
_OPERATOR_WORDS = {
    "and": "&&", "or": "||", "not": "!", "not_eq": "!=", "bitand": "&", "bitor": "|", "xor": "^", "compl": "~",
}  # fmt: skip
_UNARY: dict[str, Callable[[int], int]] = {"!": operator.not_, "-": operator.neg, "+": operator.pos, "~": operator.inv}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
}  # fmt: skip
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "|": operator.or_, "^": operator.xor,
}  # fmt: skip
