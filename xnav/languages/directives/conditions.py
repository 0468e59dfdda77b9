"""Evaluating the condition of an `#if`. Where the result is unknown, it is still guessed."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from xnav.languages.cpp.lexical import to_text
from xnav.languages.cpp.preprocess.expansion import Token, TooLong, take_arguments
from xnav.languages.cpp.preprocess.full_expansion import UNCERTAIN, expand_directive
from xnav.languages.directives.macro_values import MacroScope
from xnav.languages.directives.truth import Truth

_BITS = 64
_DEEPEST_NESTING = 100


class Malformed(Exception):
    """The expression breaks the rules of the preprocessor, or goes past a limit."""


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
        return _whole(tuple(expand_directive(expression, scope)))
    except (Malformed, TooLong):
        return None


class _Number(NamedTuple):
    value: int
    is_certain: bool
    is_unsigned: bool = False


@lru_cache(maxsize=8192)
def _whole(tokens: tuple[Token, ...]) -> _Number:
    """Evaluates as it parses, by precedence climbing. Each step takes its tokens from the top of a stack."""
    return _closed_by("", [(b"", 0), *reversed(tokens)], -1)


def _conditional(pending: list[Token], depth: int) -> _Number:
    test = _binary(pending, depth, 1)
    if _next(pending) != "?":
        return test
    pending.pop()
    if_true, if_false = _closed_by(":", pending, depth), _conditional(pending, depth + 1)
    chosen = if_true if test.value else if_false
    return _wrapped(chosen.value, chosen.is_certain and test.is_certain, if_true.is_unsigned or if_false.is_unsigned)


def _closed_by(closer: str, pending: list[Token], depth: int) -> _Number:
    number = _conditional(pending, depth + 1)
    if _next(pending) != closer:
        raise Malformed
    pending.pop()
    return number


def _binary(pending: list[Token], depth: int, least_precedence: int) -> _Number:
    left = _unary(pending, depth)
    while _PRECEDENCE.get(sign := _next(pending), 0) >= least_precedence:
        pending.pop()
        left = _apply(sign, left, _binary(pending, depth, _PRECEDENCE[sign] + 1))
    return left


def _unary(pending: list[Token], depth: int) -> _Number:
    if depth > _DEEPEST_NESTING:
        raise Malformed
    text, is_certain = _next(pending), not pending.pop()[1] & UNCERTAIN
    if text == "(":
        return _closed_by(")", pending, depth)
    if text in _UNARY:
        value, is_certain, is_unsigned = _unary(pending, depth + 1)
        return _wrapped(_UNARY[text](value), is_certain, is_unsigned and text != "!")
    if text in ("true", "false"):
        return _Number(text == "true", True)
    if not text.replace("$", "_").isidentifier():
        return _literal(text, is_certain)
    # No compiler would take the call of a macro that is not defined, so its definition has been missed.
    return _Number(0, not take_arguments(pending) and is_certain)


def _next(pending: list[Token]) -> str:
    text = to_text(pending[-1][0])
    return _OPERATOR_WORDS.get(text, text)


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


def _literal(text: str, is_certain: bool) -> _Number:
    if text.endswith("'"):
        return _Number(_character_code(text.partition("'")[2][:-1]), is_certain)
    number = r"(0x[\da-f]{1,32}|0b[01]{1,64}|0[0-7]{0,31}|[1-9]\d{0,31})([ulz]*|u?i64)"
    if not (parts := re.fullmatch(number, text.lower().replace("'", ""))):
        raise Malformed
    digits, suffix = parts.groups()
    value = int(digits, 8 if digits.startswith("0") and digits.isdigit() else 0)
    return _wrapped(value, is_certain, "u" in suffix or value >> (_BITS - 1) > 0)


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
