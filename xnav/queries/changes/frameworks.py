"""Telling a test from other functions, and naming it as its framework's filter does."""

import re
from collections.abc import Callable
from itertools import takewhile

from xnav.languages.cpp.lexical import blank_noise, to_text
from xnav.model import Entry
from xnav.model.rows import is_test_path
from xnav.patterns import lazy_pattern
from xnav.queries.changes.tokens import Token, outside_brackets, tokens_between

_TEST_MACRO = lazy_pattern(r"(^|_)(TEST|SCENARIO|Test)(_|$)")
_TITLED_MACRO = lazy_pattern(r"(CATCH_|DOCTEST_)?(TEMPLATE_(\w+_)?)?(TEST_CASE|SCENARIO)(_\w+)?")
_TEST_FUNCTION = lazy_pattern(r"(?i:^test|_tests?$|_test_)|Test$")
_BOOST_SUITE = lazy_pattern(rb"\bBOOST_(?:AUTO|FIXTURE)_TEST_SUITE(_END)?\s*\(\s*(\w*)")
_STRING = lazy_pattern(rb'(?:u8)?R"([^(]*)\((.*)\)\1"|"(.*)"', re.DOTALL)
_ESCAPE = lazy_pattern(rb"\\(?:\n|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(['\"?\\])|x[0-9a-fA-F]+|[0-7]{1,3}|.)")
_LONGEST_HEAD = 4000
_PLAIN_HEAD = lazy_pattern(rb"[\w\s]++\([\w\s,]*+\)")

_UNKNOWN = "\0"
"""Stands in a title for text that cannot be printed, or is not known, as that of a macro or of a template's type."""

# GoogleTest puts an instantiation's name before a parameterised test, and a number or a type after it or its suite.
_GOOGLE_TEST_PATTERNS = {"TEST_P": "*{}.{}/*", "TYPED_TEST": "{}/*.{}", "TYPED_TEST_P": "*{}/*.{}"}

FIXTURE_METHODS = frozenset({"SetUp", "TearDown", "SetUpTestSuite", "TearDownTestSuite", "SetUpTestCase"})
"""A framework calls these around each test of their class."""


def name_from_macro(function: Entry, text: bytes, uses_doctest: Callable[[], bool]) -> str | None:
    """None if no framework's macro made the function. `text` is that of its file."""
    macro = to_text(text[function.start : function.start + 100].partition(b"(")[0].strip())
    if macro == function.row.name or not macro.isidentifier() or not _TEST_MACRO.search(macro):
        return None
    head = text[function.start : min(function.end, function.start + _LONGEST_HEAD)]
    plain = _PLAIN_HEAD.match(head)
    arguments = _arguments(tokens_between(head, 0, plain.end() if plain else len(head)))
    words = [to_text(each[0].text) for each in takewhile(_is_word, arguments)]
    if macro.startswith("BOOST_") and words:
        name = words[:2][-1] if macro.endswith("DATA_TEST_CASE_F") else words[0]
        return "/".join([*_boost_suites(text[: function.start]), name + "<*" * macro.endswith("_TEMPLATE")])
    strings = [each for each in arguments if any(_STRING.fullmatch(token.text) for token in each)]
    if _TITLED_MACRO.fullmatch(macro) and (strings or not words):
        after_fixture = re.search("_(METHOD|FIXTURE|CLASS)", macro) is not None
        title = _title(strings[0] if strings and after_fixture else arguments[0])
        title += _UNKNOWN * ("TEMPLATE" in macro)
        is_doctest = macro.startswith("DOCTEST_") or (not macro.startswith("CATCH_") and uses_doctest())
        if "SCENARIO" in macro:
            # doctest puts spaces before the word, which most ways to pass on a line would lose.
            title = _UNKNOWN * is_doctest + "Scenario: " + title
        return _doctest_filter(title) if is_doctest else _catch_filter(title)
    if len(words) > 1:
        return _GOOGLE_TEST_PATTERNS.get(macro, "{}.{}").format(*words)
    return _title(strings[0]).replace(_UNKNOWN, "*") if strings else words[0] if words else function.row.symbol


def is_plain_test(function: Entry) -> bool:
    row = function.row
    has_the_name = row.name == "main" or _TEST_FUNCTION.search(row.name) is not None
    return has_the_name and row.kind in ("function", "method") and is_test_path(row.path)


def _arguments(head: list[Token]) -> list[list[Token]]:
    """Of the macro's use with which the tokens start."""
    end = next((position for position, token in outside_brackets(head) if token.text == b")"), len(head))
    inside = head[2:end]
    commas = [position for position, token in outside_brackets(inside) if token.text == b","]
    return [inside[start + 1 : stop] for start, stop in zip([-1, *commas], [*commas, len(inside)], strict=True)]


def _is_word(argument: list[Token]) -> bool:
    return len(argument) == 1 and re.fullmatch(rb"\w+", argument[0].text) is not None


def _title(argument: list[Token]) -> str:
    """In doctest, decorators follow the title after a `*`."""
    pieces = []
    for _, token in takewhile(lambda each: each[1].text != b"*", outside_brackets(argument)):
        if string := _STRING.fullmatch(token.text):
            pieces.append(to_text(string[2] if string[3] is None else _ESCAPE.sub(_unescaped, string[3])))
        elif token.text != b"u8":
            pieces.append(_UNKNOWN)
    title = "".join(each if each.isprintable() else _UNKNOWN for each in "".join(pieces))
    return title or _UNKNOWN


def _unescaped(escape: re.Match[bytes]) -> bytes:
    if (digits := escape[1] or escape[2]) and int(digits, 16) <= 0x10FFFF:
        return chr(int(digits, 16)).encode("utf-8", "surrogatepass")
    return b"" if escape[0] == b"\\\n" else escape[3] or _UNKNOWN.encode()


def _doctest_filter(title: str) -> str:
    """For `--test-case=`, where `*` stands for any text."""
    title = re.sub(r"^ +| +$", _UNKNOWN, title)
    return re.sub(f"{_UNKNOWN}+", "*", re.sub(r"[\\,]", r"\\\g<0>", title))


def _catch_filter(title: str) -> str:
    """Catch2 takes a `*` only at either end, so of a title with gaps only the longest known piece is named."""
    pieces = title.strip(" ").split(_UNKNOWN)
    longest = max(range(len(pieces)), key=lambda position: len(pieces[position]))
    known = pieces[longest]
    if not known:
        return "*"
    # Until it has met an ordinary character, Catch2 takes some others for operators, and a dash for an option.
    is_open = longest > 0 or re.match(r'exclude:|[-~"\[,\\](?!\w)', known) is not None
    escaped = re.sub(r"[\\,\[]" if is_open else r'[\\,\[]|^[-~"]', r"\\\g<0>", known)
    return "*" * is_open + escaped + "*" * (longest < len(pieces) - 1)


def _boost_suites(text_above: bytes) -> list[str]:
    suites: list[str] = []
    for found in _BOOST_SUITE.finditer(blank_noise(text_above)[0]):
        suites = suites[:-1] if found[1] else [*suites, to_text(found[2])]
    return suites
