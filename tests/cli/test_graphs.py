import json

import pytest

TREE = {
    "shape.h": '#include "base.h"\n#include <vector>\n'
    "struct Box : Shape { int area() override; };\nstruct Cube : Box {};",
    "base.h": '#include "shape.h"\nstruct Shape { virtual int area() = 0; };',
    "a.cpp": """\
#include "shape.h"
int measure(Shape &shape) { return shape.area(); }
int twice(Shape &shape) { return measure(shape) + measure(shape) + twice(shape); }
int direct(Box &box) { return box.area(); }
""",
    "main.cpp": '#include "shape.h"\nint twice(Shape &);\nint main() { Cube cube; return twice(cube); }',
}


@pytest.fixture
def root(make_tree, monkeypatch):
    monkeypatch.chdir(make_tree(TREE))


def test_rows_have_their_depth(xnav):
    rows = map(json.loads, xnav("callers", "measure", "--depth", "9", "--json").splitlines())
    assert [(row["scope"], row["depth"]) for row in rows] == [("twice", 1), ("twice", 1), ("twice", 2), ("main", 2)]


def test_tree_marks_possible_links_and_repeats(xnav):
    assert xnav("callers", "Box::area", "--depth", "3", "--format", "tree").splitlines() == [
        "Box::area",
        "  ? measure  a.cpp:2",
        "    twice  a.cpp:3 and 1 more",
        "      twice  a.cpp:3  (repeated)",
        "      main  main.cpp:3",
        "  direct  a.cpp:4",
    ]


def test_exact_stops_the_walk_and_path_keeps_the_ancestors(xnav):
    walk = ("callers", "Box::area", "--depth", "3", "--format", "tree")
    assert xnav(*walk, "--exact").split() == ["Box::area", "direct", "a.cpp:4"]
    assert [line.strip(" ?").split()[0] for line in xnav(*walk, "--path", "main").splitlines()] == [
        "Box::area", "measure", "twice", "main",
    ]  # fmt: skip
    assert xnav(*walk, "--path", "nowhere", status=1) == ""
    assert "the flags leave none" in xnav.errors[0]


def test_hierarchies_and_includes_are_drawn_whole(xnav):
    assert xnav("derived", "Shape", "--format", "tree") == "Shape\n  Box  shape.h:3\n    Cube  shape.h:4\n"
    assert xnav("includes", "main.cpp", "--format", "tree").splitlines() == [
        "main.cpp",
        "  shape.h  main.cpp:1",
        "    base.h  shape.h:1",
        "      shape.h  base.h:1  (repeated)",
        "    vector  shape.h:2",
    ]


def test_arrows_lead_from_caller_to_callee(xnav):
    assert xnav("callers", "Box::area", "--format", "mermaid").splitlines() == [
        "flowchart LR",
        '  n0["Box::area"]',
        '  n1["measure"]',
        '  n2["direct"]',
        '  n1 -.->|"?"| n0',
        "  n2 --> n0",
    ]
    assert xnav("callees", "measure", "--format", "dot").splitlines()[-3:] == [
        "  n0 -> n1;",
        '  n0 -> n2 [style=dashed, label="?"];',
        "}",
    ]


def test_several_paths_start_again_at_depth_1(xnav, root):
    rows = map(json.loads, xnav("callpath", "main", "area", "--paths", "5", "--json").splitlines())
    assert [row["depth"] for row in rows] == [1, 2, 3, 1, 2, 3]
    xnav("callpath", "main", "area", "--avoid", "measure", status=1)


def test_references_to_an_override_count_the_calls_through_its_base(xnav):
    xnav("refs", "Box::area", "--format", "pretty")
    assert xnav.errors == ["xnav: Box::area: 1 more call may arrive through a base method; --family lists them too"]
