import random

import pytest

from xnav.languages.directives.conditions import Truth, evaluate
from xnav.languages.directives.macro_values import GUESSED, MacroValue

IS_ENABLED = {
    "PLACEHOLDER_1": " 0,",
    "second": "(ignored, value, ...) value",
    "IS_SET": "(x) is_set_(x)",
    "is_set_": "(value) is_set__(PLACEHOLDER_##value)",
    "is_set__": "(junk) second(junk 1, 0)",
}


class Scope:
    """Names that start with OPTION are unknown. All others that are not given are surely undefined."""

    def __init__(self, **macros):
        self.macros = macros

    def value(self, name):
        return MacroValue(self.macros[name], True) if name in self.macros else None

    def absence_is_certain(self, name):
        return not name.startswith("OPTION")

    def feature_test(self, name, argument):
        return 0, False


@pytest.mark.parametrize(
    "condition",
    [
        "1 + 2 * 3 == 7",
        "-7 / 2 == -3 && -7 % 2 == -1",
        "-1 > 0u",
        "(0xffffffffffffffffUL >> 31 >> 31) == 3",
        "010 == 8 && 0b11 == 3 && 1'000 == 1000",
        "'A' == 65 && '\\n' == 10 && '\\x41' == L'A'",
        "0 ? 0 : 1 ? 2 : 0",
        "not 0 and (0 or 1)",
        "1 /* && 0 */ // && 0",
        "1 || 1 / 0",
        "!defined MISSING && !MISSING",
        "1 << 1000 == 0",
    ],
)
def test_arithmetic_is_that_of_c(condition):
    assert evaluate(condition, Scope()) is Truth.TRUE


@pytest.mark.parametrize(
    ("condition", "truth"),
    [
        ("defined(OPTION)", Truth.UNLIKELY),
        ("!OPTION", Truth.LIKELY),
        ("OPTION > 2", Truth.UNLIKELY),
        ("defined(OPTION) && 0", Truth.FALSE),
        ("defined(OPTION) || 1", Truth.TRUE),
        ("OPTION ? 1 : 1", Truth.LIKELY),
        ("MISSING(1, (2)) || 1", Truth.TRUE),
        ("MISSING(1)", Truth.UNLIKELY),
    ],
)
def test_an_unknown_macro_leaves_unknown_only_what_depends_on_it(condition, truth):
    assert evaluate(condition, Scope()) is truth


def test_macros_are_expanded():
    scope = Scope(A=" B + 1", B=" 2", SELF=" SELF + 1", AT_LEAST="(x, y) ((x) >= (y))", ALIAS=" AT_LEAST")
    assert evaluate("A == 3 && SELF == 1 && ALIAS(A, 3) && !AT_LEAST", scope) is Truth.TRUE


def test_a_test_by_pasting_is_as_certain_as_its_option():
    scope = Scope(ON=" 1", **IS_ENABLED)
    truths = [evaluate(f"IS_SET({name})", scope) for name in ("ON", "OFF", "OPTION")]
    assert truths == [Truth.TRUE, Truth.FALSE, Truth.UNLIKELY]


def test_a_guessed_version_is_surely_defined():
    scope = Scope(VERSION=f" {GUESSED} 14")
    assert (evaluate("defined VERSION", scope), evaluate("VERSION > 4", scope)) == (Truth.TRUE, Truth.LIKELY)


@pytest.mark.parametrize("condition", ["", "1 +", "(1", "1 2", "defined", "09", '"a"', "(" * 5000, "!" * 5000, "F(("])
def test_a_malformed_condition_is_unknown(condition):
    assert evaluate(condition, Scope(F="(x) x")) is Truth.UNLIKELY


def test_an_expansion_that_doubles_is_given_up():
    doubling = {f"M{n}": f" M{n + 1} + M{n + 1}" for n in range(64)}
    assert evaluate("M0", Scope(**doubling)) is Truth.UNLIKELY


def test_a_certain_result_holds_however_the_unknown_macros_are_set():
    chance = random.Random(1)

    def expression(depth):
        if not depth:
            return chance.choice(["0", "1", "2", "OPTION_A", "defined(OPTION_B)", "OPTION_B", "IS_SET(OPTION_A)"])
        sign = chance.choice(["&&", "||", "+", "==", "<", "&& !", "? 1 :"])
        return f"({expression(depth - 1)} {sign} {expression(chance.randrange(depth))})"

    certain = 0
    for _ in range(300):
        condition = expression(3)
        truth = evaluate(condition, Scope(**IS_ENABLED))
        if truth in (Truth.TRUE, Truth.FALSE):
            certain += 1
            for a, b in ((" 0", " 0"), (" 1", " 0"), (" 1", " 2"), (None, " 1")):
                assert evaluate(condition, Scope(OPTION_A=a, OPTION_B=b, **IS_ENABLED)) is truth, condition
    assert certain > 20
