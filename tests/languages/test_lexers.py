import pytest

from xnav.languages.lexers import BLOCK_LINES
from xnav.languages.registry import highlighter_of


def lex(path, text):
    tokens = highlighter_of(path, text)
    return [
        f"{token.kind}:{line[token.start : token.end]}"
        for number, line in enumerate(text.split("\n"), 1)
        for token in tokens(number, line)
    ]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "\n\nif größe: 12 # so", ["keyword:if", "name:größe", "number:12", "comment:# so"]),
        ("a.js", "/* a\n\tb */ c", ["comment:/* a", "comment:\tb */", "name:c"]),
        ("a.py.in", "pass", ["keyword:pass"]),
        ("run", "#!/usr/bin/env python3\npass", ["comment:#!/usr/bin/env python3", "keyword:pass"]),
        ("NOTES", "if a-b", ["name:if", "name:a", "name:b"]),
        ("vector", "#pragma once\nclass a", ["directive:#pragma", "name:once", "keyword:class", "name:a"]),
        ("a.unknown", "#include <a.h>", ["directive:#include", "header:<a.h>"]),
    ],
)
def test_tokens(path, text, expected):
    assert lex(path, text) == expected


def test_any_line_of_a_long_file_can_be_asked_for_first():
    tokens = highlighter_of("a.py", "x\n" * (3 * BLOCK_LINES) + "pass")
    assert [each.kind for each in tokens(3 * BLOCK_LINES + 1, "pass") + tokens(2, "x")] == ["keyword", "name"]


def test_a_minified_line_is_not_lexed_and_shifts_no_other():
    assert lex("a.js", "if " * 1000 + "\nif") == ["name:if"] * 1000 + ["keyword:if"]
