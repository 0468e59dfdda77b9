"""What rows say besides their place: hierarchy, constructors, conditions, outlines and looks."""

from xnav.model import Location
from xnav.queries.front_end import FrontEndNavigator as Navigator
from xnav.queries.references import workers

SHAPES = """struct Shape { virtual int area() const; };
struct Round : Shape { int area() const override; };
using Base = Round;
struct Disc : Base { int area() const; int area(int); };
template <class Self, class Parent = Shape> struct Tagged : Parent {};
struct Square : Tagged<Square> { int area() const override; };
void test() { struct Fake : Shape { int area() const override { return 0; } }; }
"""


def names(rows):
    return sorted(row.symbol for row in rows)


def references(navigator, symbol):
    return [row for batch in navigator.references(symbol) for row in batch]


def test_hierarchy_goes_through_aliases_and_into_functions(open_tree):
    navigator = open_tree({"shapes.cpp": SHAPES})
    [shape] = navigator.find("Shape")
    assert names(navigator.derived(shape)) == ["Disc", "Round", "test::Fake"]
    assert names(navigator.derived(shape, direct=True)) == ["Round", "test::Fake"]
    assert names(navigator.bases(navigator.find("Disc")[0])) == ["Round", "Shape"]


def test_overrides_go_through_a_base_that_is_a_template_parameter(open_tree):
    navigator = open_tree({"shapes.cpp": SHAPES})
    overriders = navigator.overrides(navigator.find("Shape::area")[0])
    assert names(overriders) == ["Disc::area", "Round::area", "Square::area", "test::Fake::area"]
    assert names(navigator.overridden(navigator.find("Square::area")[0])) == ["Shape::area"]


def test_every_way_to_call_a_constructor(open_tree):
    source = """struct Foo { Foo(); Foo(int); };
        struct Holder { Foo foo; Holder() : foo(1) {} };
        void f() { Foo x(1); }
        void g() { new Foo(1); }
        void h() { std::make_unique<Foo>(1); }
        void i() { Foo x; new Foo; }"""
    navigator = open_tree({"a.cpp": source})
    plain, from_int = (symbol for symbol in navigator.find("Foo::Foo"))
    assert [row.line for row in references(navigator, from_int) if row.role == "call"] == [2, 3, 4, 5]
    assert [row.line for row in references(navigator, plain) if row.role == "call"] == [6, 6]
    assert [symbol.kind for symbol in navigator.symbols_at(Location("a.cpp", 4, 24))] == ["constructor", "struct"]


def test_definitions_show_their_conditions_and_the_default_comes_first(open_tree):
    source = "#ifndef A_H\n#define A_H\n#ifdef WIN\nint f() {}\n#elif B || C\nint f() {}\n#else\nint f() {}\n#endif\n#endif\n"
    navigator = open_tree({"a.h": source})
    assert [row.condition for row in navigator.definitions(navigator.find("f")[0])] == [
        "!defined(WIN) && !(B || C)",
        "defined(WIN)",
        "!defined(WIN) && (B || C)",
    ]


def test_enumerators_made_from_an_included_list_are_defined_in_it(open_tree):
    navigator = open_tree(
        {
            "ops.def": "#ifndef OP\n#define OP(name)\n#endif\nOP(Add)\nOP(Sub)\n#undef OP\n",
            "ops.h": 'struct Op { enum {\n#define OP(name) name,\n#include "ops.def"\n}; };\n',
            "use.cpp": '#include "ops.h"\nint x = Op::Sub;\n',
        }
    )
    [symbol] = navigator.symbols_at(Location("use.cpp", 2, 13))
    assert symbol.location == Location("ops.def", 5, 4)
    assert navigator.symbols_at(symbol.location) == [symbol]
    assert navigator.symbols_at(Location("ops.def", 4, 1))[0].location == Location("ops.h", 2, 9)


def test_outline_info_and_looks(open_tree):
    source = "namespace n {\n/// Adds one.\nint inc(const char *s) { return s[0] + other; }\nstruct P { long x; };\n}\n"
    navigator = open_tree({"a.cpp": source})
    outline = [(entry.depth, entry.row.name, entry.detail) for entry in navigator.outline("a.cpp")]
    assert outline == [(0, "n", ""), (1, "inc", "(const char *)"), (1, "P", ""), (2, "x", "long")]
    info = navigator.info(navigator.find("inc")[0])
    assert (info.signature, info.type, info.doc) == ("int inc(const char *s)", "int", "Adds one.")
    looks = [(name.name, name.look) for name in navigator.names("a.cpp", 3, 3)]
    assert looks == [("inc", "definition"), ("s", "definition"), ("s", "reference"), ("other", "unknown")]


def test_a_missing_include_loses_no_reference(open_tree):
    navigator = open_tree(
        {
            "a.h": "struct Apple { int size; };\n",
            "b.h": "struct Box { int size; };\n",
            "use.cpp": '#include "b.h"\nint f(Apple *a, Box b) { return a->size + b.size; }\n',
        }
    )
    assert [row.location for row in references(navigator, navigator.find("Apple::size")[0])][1:] == [("use.cpp", 2, 36)]


def test_a_search_shared_among_processes_gives_the_same_rows(make_tree, monkeypatch):
    files = {
        f"f{n:02}.c": f'#include "a.h"\nint f{n}(struct a *p, struct b *q) {{ return p->v + q->v; }}\n'
        for n in range(30)
    }
    root = str(make_tree(files | {"a.h": "struct a { int v; }; struct b { int v; };\n"}))
    monkeypatch.setattr(workers, "WORTH_STARTING", 5)
    monkeypatch.setattr("xnav.queries.references.listing.OWN_ROWS", 2)
    answers = []
    for jobs, interactive in ((1, False), (2, True), (2, False), (3, False)):
        navigator = Navigator(root, jobs=jobs, interactive=interactive)
        navigator.rebuild_index()
        navigator.refresh()
        answers.append([references(navigator, symbol) for symbol in navigator.find("v")])
        navigator.close()
    assert all(answer == answers[0] for answer in answers)
    assert [len(rows) for rows in answers[0]] == [31, 31]


def test_of_symbols_with_one_name_the_most_widely_seen_comes_first(open_tree):
    users = {f"src/{name}.c": '#include "lock.h"\nvoid f(void) { lock(); }\n' for name in "abc"}
    others = {"a.h": "struct s { int lock; };\n", "b.c": "static void lock(void) {}\n"}
    navigator = open_tree(users | others | {"src/lock.h": "static inline void lock(void) {}\n"})
    assert [symbol.location.path for symbol in navigator.find("lock")] == ["src/lock.h", "b.c", "a.h"]
