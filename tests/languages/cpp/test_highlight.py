import random

import pytest

from xnav.languages.cpp.highlight import continuations, looks_like_cxx, tokens


def lex(text, cxx=True):
    closers = continuations(text)
    return [
        f"{token.kind}:{line[token.start : token.end]}"
        for number, line in enumerate(text.split("\n"), 1)
        for token in tokens(line, closers.get(number, ""), cxx=cxx)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("return größe + 0x1Fu; // x", ["keyword:return", "name:größe", "number:0x1Fu", "comment:// x"]),
        ("a /* b\nc\nd */ e", ["name:a", "comment:/* b", "comment:c", "comment:d */", "name:e"]),
        ('"/*" a\nb', ['string:"/*"', "name:a", "name:b"]),
        ("'\"' /* a\n*/ b", ["string:'\"'", "comment:/* a", "comment:*/", "name:b"]),
        ("// a \\\nb\nc", ["comment:// a \\", "comment:b", "name:c"]),
        ('"a\\\nb" c', ['string:"a\\', 'string:b"', "name:c"]),
        ('R"x(a\n)" b)x" c', ['string:R"x(a', 'string:)" b)x"', "name:c"]),
        ('DIR"(a"\nb', ["name:DIR", 'string:"(a"', "name:b"]),
        ("1'000 /* it's\n*/ a", ["number:1'000", "comment:/* it's", "comment:*/", "name:a"]),
        ("#  include <a/b.h> // c", ["directive:#  include", "header:<a/b.h>", "comment:// c"]),
        ('#error "no"', ["directive:#error", 'string:"no"']),
        ("bool operator==(A)", ["type:bool", "name:operator", "name:A"]),
    ],
)
def test_tokens(text, expected):
    assert lex(text) == expected


def test_cxx_keywords_are_names_in_c():
    text = "void add(struct node *new);"
    assert lex(text, looks_like_cxx("list.h", text))[-1] == "name:new"
    assert lex(text, looks_like_cxx("list.h", "namespace a {\n" + text))[-1] == "keyword:new"


def test_any_text_gives_ordered_tokens_within_the_line():
    pieces = ["/*", "*/", "//", '"', "'", "\\", "\n", 'R"(', ')"', "#include", "<", ">", "a", "1", " ", "é", "\udcff"]
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=20))
        closers = continuations(text)
        for number, line in enumerate(text.split("\n"), 1):
            edges = [edge for token in tokens(line, closers.get(number, "")) for edge in token[:2]]
            assert [*edges, len(line)] == sorted([*edges, len(line)])
