import random
import subprocess
from itertools import chain

import pytest

from xnav.model import XnavError
from xnav.queries.text_search import patterns
from xnav.queries.text_search.query import QueryError

TREE = {
    "src/queue.cpp": """\
namespace net {
struct Queue {
  int pending;
  int depth() { return pending; }
  void parseAll() { pending = 0; }
};
}
void drain(int pending) { pending++; } // nothing is Pending now
const char *note = "pending work";
""",
    "src/types.cpp": "int getIntTy();\nint getTy, forgetTy;\nint JD, J, JIT;\n/* quick brown\n * fox jumps */\n",
    "lib/plain.c": "int pending;\nint colour; /* café au lait */\nvoid use(int *a) { a[pending] = 1; }\n",
}


@pytest.fixture
def tree(open_tree):
    return open_tree(TREE)


def hits(navigator, query):
    rows = chain.from_iterable(navigator.search(query))
    return " ".join(f"{row.path.split('/')[1][0]}{row.line}:{row.name}" for row in rows)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("defs:pending", "p1:pending q3:pending q8:pending"),
        ("defs:Queue::pending", "q3:pending"),
        ("defs:::pending", "p1:pending"),
        ("defs:Pending", ""),
        ("refs:pending path:queue", "q3:pending q4:pending q5:pending q8:pending q8:pending"),
        ("refs:net::Queue::pending", "q3:pending q4:pending q5:pending"),
        ("Pending", "q8:Pending"),
        ("full:pending work -path:lib in:drain", "q8:pending q8:pending"),
        ("pend", ""),
        ("colour fox", ""),
        ("colour OR fox", "p2:colour t5:fox"),
        ("defs:pending -fox NOT work", "p1:pending"),
        ("defs:pending (colour || fox)", "p1:pending p2:colour"),
        ("defs:pending type:c", "p1:pending"),
        ("defs:pending type:cxx", "q3:pending q8:pending"),
        ("refs:pending role:write", "q5:pending q8:pending"),
        ("pending role:write", "q5:pending q8:pending"),
        ("refs:pending kind:field -role:definition", "q4:pending q5:pending"),
        ("refs:pending role:(write OR read) in:parse*", "q5:pending"),
        ("refs:pending in:Queue::depth", "q4:pending"),
        ("kind:method path:queue", "q4:depth q5:parseAll"),
        ("get*Ty", "t1:getIntTy t2:getTy"),
        ("defs:*etTy", "t2:getTy t2:forgetTy"),
        ("J?", "t3:JD"),
        ("caf?", "p2:café"),
        ("café", "p2:café"),
        ("/J[A-Z]+/", "t3:JD t3:JIT"),
        ("refs:/[^a-z]{3}/", "t3:JIT"),
        (r"/a\[\w+\] =/", "p3:a[pending] ="),
        ("color~1", "p2:colour"),
        ('"pending work"', "q9:pending work"),
        ('"work pending"', ""),
        ('"brown fox"', "t4:brown"),
        ('"quick jumps"~1', ""),
        ('"quick jumps"~2', "t4:quick t5:jumps"),
        ('"fox brown"~2', "t4:brown t5:fox"),
        ("a[pending]", "p3:a[pending]"),
        ("path:*.c", "p1:plain.c"),
        ("path:/src -fox", "q1:queue.cpp"),
        ("path:/t.pes/", "t1:types.cpp"),
        ('"x\' OR 1=1 --" OR NEAR', ""),
    ],
)
def test_query_finds(tree, query, expected):
    assert hits(tree, query) == expected


def test_destructors_and_operators_are_names_of_their_own(open_tree):
    navigator = open_tree({"x/a.cpp": "struct A {\n~A() {}\nint operator*() {}\nint operator()() {}\n};"})
    assert hits(navigator, "defs:A") == "a1:A"
    assert hits(navigator, "defs:A::~A") == hits(navigator, "defs:~*") == "a2:~A"
    assert hits(navigator, "defs:operator()") == "a4:operator()"


def test_text_hit_knows_its_byte_column_and_function(tree):
    assert [row[:3] for row in chain(*tree.search("lait"))] == [("lib/plain.c", 2, 25)]
    assert [row.scope for row in chain(*tree.search("return"))] == ["net::Queue::depth"]


def test_history_chooses_files_by_commit_message(tree):
    def git(*arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=tree.root, check=True, capture_output=True)

    git("init")
    for folder, message in (("lib", "Mend a leak"), ("src", "Add a queue")):
        git("add", folder)
        git("commit", "-m", message)
    tree.refresh()
    assert hits(tree, "hist:leak defs:pending") == "p1:pending"
    assert hits(tree, "-hist:leak defs:pending") == "q3:pending q8:pending"


@pytest.mark.parametrize(("query", "position"), [("a /b(c/", 5), ("/(a{999}){999}/", 0)])
def test_bad_regular_expression_is_refused_at_the_call(tree, query, position):
    with pytest.raises(QueryError) as caught:
        tree.search(query)
    assert caught.value.position == position


@pytest.mark.parametrize("query", ["/(a|aa)+b/", "/(a|aa)+ b/"])
def test_runaway_regular_expression_is_stopped(open_tree, monkeypatch, query):
    monkeypatch.setattr(patterns, "SLOW_MATCH_SECONDS", 0.02)
    navigator = open_tree({"a.c": f"/* {'a' * 60}cb  b */\n"})
    with pytest.raises(QueryError, match="too slow"):
        list(navigator.search(query))


def test_random_queries_give_rows_that_spell_their_names(tree):
    pieces = [*'()"/\\~*?-[]', " ", " ", " OR ", "refs:", "path:", "in:", "role:read ", "pending", "J", "é", "::", "."]
    chance = random.Random(3)
    count = 0
    for _ in range(1500):
        query = "".join(chance.choices(pieces, k=chance.randrange(1, 6)))
        try:
            rows = list(chain(*tree.search(query)))
        except XnavError:
            continue
        for row in rows:
            count += 1
            assert row.kind == "file" or row.text.encode()[row.column - 1 :].startswith(row.name.encode()), query
    assert count > 100


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("ro", ["role:"]),
        ("x -role:wr", ["x -role:write"]),
        ("(defs:get", ["(defs:getIntTy", "(defs:getTy"]),
        ("refs:Queue::p", ["refs:Queue::parseAll", "refs:Queue::pending"]),
        ("path:s", ["path:src/"]),
        ("hist:p", []),
    ],
)
def test_completion(tree, typed, expected):
    assert tree.complete_query(typed + " rest", len(typed)) == expected
