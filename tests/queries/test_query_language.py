import random

import pytest

from xnav.queries.text_search.patterns import word_test
from xnav.queries.text_search.query import MAX_LENGTH, QueryError, Term, parse, terms


def shape(node):
    if isinstance(node, Term):
        form = "" if node.form == "word" else f"{node.form}{node.distance or ''}"
        return f"{node.field}:{form}<{node.text}>"
    return f"{node.operator}({' '.join(map(shape, node.parts))})"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("a", "full:<a>"),
        ("a b", "and(full:<a> full:<b>)"),
        ("a AND b && c", "and(full:<a> full:<b> full:<c>)"),
        ("a b OR c||d", "or(and(full:<a> full:<b>) full:<c> full:<d>)"),
        ("a NOT b !c -d +e", "and(full:<a> not(full:<b>) not(full:<c>) not(full:<d>) full:<e>)"),
        ("(a OR b) path:x", "and(or(full:<a> full:<b>) path:<x>)"),
        ("defs:(a OR refs:b)", "or(defs:<a> refs:<b>)"),
        ("-path:(a b)", "not(and(path:<a> path:<b>))"),
        ("ANDROID or NOTE", "and(full:<ANDROID> full:<or> full:<NOTE>)"),
        ("defs:a::b", "defs:<a::b>"),
        (r"defs:a\:\:b", "defs:<a::b>"),
        ("defs:::a", "defs:<::a>"),
        ("std::vector", "full:<std::vector>"),
        ("defs:~Foo", "defs:<~Foo>"),
        ("defs:Foo::~Foo", "defs:<Foo::~Foo>"),
        ("defs:operator* refs:operator()", "and(defs:<operator*> refs:<operator()>)"),
        ("in:parse()", "in:<parse>"),
        ("a->b", "full:<a->b>"),
        ('"a phrase"', "full:phrase<a phrase>"),
        (r'"say \"hi\""~5', 'full:phrase5<say "hi">'),
        ("get*Ty J?", "and(full:wildcard<get*Ty> full:wildcard<J?>)"),
        (r"a\*b", "full:<a*b>"),
        (r"a\**", "full:wildcard<a[*]*>"),
        (r"/a\/b+/", r"full:regex<a\/b+>"),
        ("word~ word~1", "and(full:fuzzy2<word> full:fuzzy1<word>)"),
        ("path:/src/a.c path:x-y.h", "and(path:</src/a.c> path:<x-y.h>)"),
        ("a^2", "full:<a>"),
        ('"a b"^2 "c d"~3^0.5 (e OR /f/^4)^2', "and(full:phrase<a b> full:phrase3<c d> or(full:<e> full:regex<f>))"),
        ("a OR b -path:test", "and(or(full:<a> full:<b>) not(path:<test>))"),
        ("+c a OR b", "and(or(full:<a> full:<b>) full:<c>)"),
        ("a OR -b", "and(full:<a> not(full:<b>))"),
        ("+a OR +b", "or(full:<a> full:<b>)"),
        ("a OR (b -c)", "or(full:<a> and(full:<b> not(full:<c>)))"),
        ("a OR NOT b", "or(full:<a> not(full:<b>))"),
        ("Role:WRITE", "role:<write>"),
    ],
)
def test_query_is_read_as(query, expected):
    assert shape(parse(query)) == expected


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("§", "a term is missing"),
        ("a AND §", "a term is missing"),
        ("§OR a", "a term is missing"),
        ("a §(b", "never closed"),
        ("a§) b", "closes nothing"),
        ("(§)", "a term is missing"),
        ('a §"b', "never closed"),
        ("§/ab", "no closing /"),
        ("a §def:b", "no field 'def'"),
        ("defs:§", "needs a value"),
        ("role:§wrote", "takes one of"),
        ("a§\\", "nothing follows"),
        ("defs:§[a TO b]", "a range is not supported"),
        ('§{"a b" TO c}', "a range is not supported"),
        ("word~§3", "2 edits at most"),
        ('§""', "empty"),
        ("hist:§fix*", "a word or a phrase"),
        ("(" * 51 + "§" + "(" * 500, "may nest"),
        ("a" * MAX_LENGTH + "§a", "characters"),
    ],
)
def test_malformed_query_points_at_the_place(marked, reason):
    with pytest.raises(QueryError, match=reason) as caught:
        parse(marked.replace("§", ""))
    assert caught.value.position == marked.index("§")


@pytest.mark.parametrize(
    ("query", "fitting"), [("form~1", ["form", "from", "for", "forms", "farm"]), ("ofrms~", ["form", "forms", "ofmr"])]
)
def test_a_swap_is_one_edit(query, fitting):
    term = parse(query)
    words = ["form", "from", "for", "forms", "farm", "ofmr", "fo", "morf"]
    assert list(filter(word_test(term, ignore_case=False), words)) == fitting


def test_shuffled_and_cut_off_queries_parse_or_point_inside_themselves():
    pieces = [
        *'()"/\\~*?+-!:^[ ',
        " ",
        " ",
        "AND",
        "OR",
        "NOT",
        "&&",
        "||",
        "defs:",
        "role:",
        "a",
        "é",
        "::",
        "2",
        "\n",
    ]
    chance = random.Random(7)
    parsed = 0
    for _ in range(5000):
        query = "".join(chance.choices(pieces, k=chance.randrange(9)))
        try:
            found = terms(parse(query))
        except QueryError as error:
            assert 0 <= error.position <= len(query), query
            continue
        parsed += 1
        for term in found:
            assert term.text.strip()
            assert query[term.position] in (term.text[0], '"', "/", "\\"), query
    assert parsed > 500
