"""Broken, cyclic and over-deep source gives an answer or a clear refusal, and never an exception."""

import random
import re
from pathlib import Path

import pytest

from xnav.languages.cpp.preprocess.rewriting import MAX_NESTING
from xnav.model import Location

CASES = Path(__file__).parents[1] / "resolve" / "cases"
SAMPLE = Path(__file__).parents[4] / "sample"
SEEDS = sorted(path for root in (CASES, SAMPLE) for path in root.rglob("*") if path.suffix in (".c", ".cpp", ".h"))
TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)


def cut_off(text, rng):
    start = rng.choice([0, rng.randrange(len(text))])
    return text[start : rng.randrange(start, len(text) + 1)]


def shuffled_lines(text, rng):
    lines = text.split("\n")
    rng.shuffle(lines)
    return "\n".join(lines)


def swapped_tokens(text, rng):
    tokens = TOKEN.findall(text)
    for _ in range(1 + len(tokens) // 15):
        tokens[rng.randrange(len(tokens))] = rng.choice(tokens)
    return "".join(tokens)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("damage", [cut_off, shuffled_lines, swapped_tokens])
def test_damaged_source_gives_positions_that_spell_their_names(open_tree, damage, seed):
    rng = random.Random(seed)
    texts = {f"{path.parent.name}/{path.name}": re.sub(r"/\*\w+:\w+\*/", "", path.read_text()) for path in SEEDS}
    files = {name: damage(text, rng) for name, text in texts.items()}
    navigator = open_tree(files)
    rows = [row for name in files for row in navigator.rows_in(name)]
    assert navigator.status().skipped == ()
    assert len(rows) > len(files)
    for row in rows:
        line = files[row.path].split("\n")[row.line - 1].encode()
        assert line[row.column - 1 :].startswith(re.match(r"~?\w*", row.name)[0].encode()[:8]), row
    for row in rng.sample(rows, 60):
        navigator.outline(row.path)
        navigator.names(row.path, 1, 40)
        for symbol in navigator.symbols_at(row.location):
            assert navigator.definitions(symbol)
            navigator.info(symbol)
            navigator.derived(symbol)
            navigator.overrides(symbol)
            list(navigator.references(symbol))


@pytest.mark.parametrize(
    "cycle",
    [
        '#include "main.cpp"\n#include "other.h"\nstruct T;',
        "struct T; struct U : T {}; struct T : U {};",
        "typedef U T; typedef T U;",
        "#define T U;\n#define U T;\n",
        "#define A(x) A(x x) B(x);\n#define B(x) A(x) B(x x);\nA(1)\nstruct T;",
        "template <class X> struct R : R<R<X>> {}; typedef R<int> T;",
        "template <class X> struct R { typedef typename R<X *>::type type; }; typedef R<int>::type T;",
        "struct T { T operator->(); };",
        "namespace a { using namespace b; } namespace b { using namespace a; using a::T; } using namespace a;",
        "auto make() { return make(); } typedef decltype(make()) T;",
    ],
)
def test_cycles_end(open_tree, cycle):
    source = "struct A1 { int v; }; struct A2 { int v; };\n" + cycle + "\nint f(T t) { return\nt->v; }\n"
    navigator = open_tree({"main.cpp": source, "other.h": '#include "main.cpp"\n'})
    guesses = navigator.symbols_at(Location("main.cpp", source.count("\n"), 4))
    assert [(symbol.qualified, bool(symbol.doubt)) for symbol in guesses] == [("A1::v", True), ("A2::v", True)]
    for symbol in navigator.find("T") + navigator.find("R"):
        navigator.derived(symbol)
        navigator.bases(symbol)


@pytest.mark.parametrize(("depth", "is_read"), [(MAX_NESTING, True), (MAX_NESTING + 1, False)])
def test_nesting_limit(open_tree, depth, is_read):
    navigator = open_tree({"deep.cpp": "namespace n {" * depth + "int leaf;" + "}" * depth})
    assert bool(navigator.find("leaf")) == is_read
    assert [each.reason for each in navigator.status().skipped] == (
        [] if is_read else ["scopes nest more than 100 deep"]
    )


def test_name_in_very_deep_brackets_is_still_listed(open_tree):
    navigator = open_tree({"a.c": "int x;\nint f(void) { return " + "(" * 3000 + "x" + ")" * 3000 + "; }"})
    rows = [row for batch in navigator.references(navigator.find("x")[0]) for row in batch]
    assert [row.line for row in rows] == [1, 2]
