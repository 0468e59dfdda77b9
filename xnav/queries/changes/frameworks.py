"""Telling a test from other functions, and naming it as its framework's filter does."""

import re
from collections.abc import Sequence

from xnav.model import Entry
from xnav.model.rows import is_test_path

_MACRO_HEAD = re.compile(r"\s*([A-Za-z_]\w*)\s*\((.*)", re.DOTALL)
_WORD_ARGUMENTS = re.compile(r"\s*(\w+)\s*(?:,\s*(\w+)\s*)?[,)]")
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')
_BOOST_SUITE = re.compile(r"\s*BOOST_(?:AUTO|FIXTURE)_TEST_SUITE(_END)?\s*\(\s*(\w*)")
_TEST_MACRO = re.compile(r"(^|_)(TEST|SCENARIO|Test)(_|$)")
_TEST_FUNCTION = re.compile(r"(?i:^test|_tests?$|_test_)|Test$")
_HEAD_LINES = 4

# GoogleTest puts an instantiation's name before a parameterised test, and a number or a type after it or its suite.
_GOOGLE_TEST_PATTERNS = {"TEST_P": "*{}.{}/*", "TYPED_TEST": "{}/*.{}", "TYPED_TEST_P": "*{}/*.{}"}

FIXTURE_METHODS = frozenset({"SetUp", "TearDown", "SetUpTestSuite", "TearDownTestSuite", "SetUpTestCase"})
"""A framework calls these around each test of their class."""


def name_of_test(function: Entry, lines: Sequence[str]) -> str | None:
    """None if the function is no test. `lines` are those of its file."""
    row = function.row
    head = _MACRO_HEAD.match("\n".join(lines[function.first_line - 1 : function.first_line - 1 + _HEAD_LINES]))
    if head and head[1] != row.name and _TEST_MACRO.search(head[1]):
        return _name_from_macro(head[1], head[2].partition("{")[0], lines[: function.first_line]) or row.symbol
    is_plain_test = is_test_path(row.path) and (row.name == "main" or _TEST_FUNCTION.search(row.name))
    return row.symbol if is_plain_test and row.kind in ("function", "method") else None


def _name_from_macro(macro: str, arguments: str, lines_above: Sequence[str]) -> str | None:
    words = _WORD_ARGUMENTS.match(arguments)
    if macro.startswith("BOOST_") and words:
        return "/".join([*_boost_suites(lines_above), words[2] if macro.endswith("DATA_TEST_CASE_F") else words[1]])
    if words and words[2]:
        return _GOOGLE_TEST_PATTERNS.get(macro, "{}.{}").format(words[1], words[2])
    if title := _STRING.search(arguments):
        return "Scenario: " * (macro.endswith("SCENARIO")) + re.sub(r"\\(.)", r"\1", title[1])
    return words[1] if words else None


def _boost_suites(lines: Sequence[str]) -> list[str]:
    suites: list[str] = []
    for found in filter(None, map(_BOOST_SUITE.match, lines)):
        suites = suites[:-1] if found[1] else [*suites, found[2]]
    return suites
