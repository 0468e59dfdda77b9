"""The tests that a change selects. A `?` marks one that is only possible."""

from contextlib import closing
from pathlib import Path

import pytest

from tests.queries.changes.test_impact import scopes
from xnav.model.changes import ChangeRequest

TESTS = {
    "lib.cc": "int leaf() { return 1; }\nint middle() { return leaf(); }\nint unrelated() { return 0; }\n",
    "lib.h": "int middle();\nint unrelated();\n",
    "lib_test.cc": '#include "lib.h"\n'
    "struct Warm : testing::Test { void SetUp() override { middle(); } };\n"
    "TEST(Plain, Reaches) { middle(); }\n"
    "TEST(Plain, DoesNot) { unrelated(); }\n"
    "TEST_F(Warm, Runs) { }\n"
    "TEST_P(Many, Reaches) { middle(); }\n"
    "int main() { middle(); }\n",
    "catch_test.cc": '#include "lib.h"\nTEST_CASE("adds up", "[tag]") { middle(); }\nTEST_CASE("other") { }\n',
    "boost_test.cc": '#include "lib.h"\nBOOST_AUTO_TEST_SUITE(sums)\nBOOST_AUTO_TEST_CASE(adds) { middle(); }\n'
    "BOOST_AUTO_TEST_SUITE_END()\n",
    "tests/plain.cc": '#include "lib.h"\nstatic void help() { middle(); }\nvoid test_sum() { help(); }\n',
    "tests/program.cc": '#include "lib.h"\nint main() { return middle(); }\n',
}


def test_tests_are_named_as_their_frameworks_do(change_of):
    assert scopes(change_of(TESTS, ("return 1", "return 2")).affected_tests()) == [
        "sums/adds:2",
        "adds up:2",
        "Plain.Reaches:2",
        "Warm.Runs:3",
        "*Many.Reaches/*:2",
        "test_sum:3",
        "main:2",
    ]


def test_a_changed_test_is_affected(change_of):
    assert scopes(change_of(TESTS, ("{ unrelated(); }", "{ }")).affected_tests()) == ["Plain.DoesNot:0"]


def selected(change):
    return " ".join(row.scope[2:] + "?" * (not row.exact) for batch in change.affected_tests() for row in batch)


def with_tests(files, **bodies):
    """A test for each body, and one that names nothing."""
    tests = "".join(f"TEST(T, {name}) {{ {body}; }}\n" for name, body in (bodies | {"idle": ""}).items())
    return files | {"a_test.cc": '#include "a.h"\n' + tests}


LAYOUT = with_tests(
    {
        "a.h": "#define N 2\nstruct base { int x; };\n"
        "typedef struct s { char a; int b; char c[N]; } t;\n"
        "struct outer { t in; };\nstruct derived : s { };\nstruct pointing { s *p; };\n"
    },
    size="sizeof(s)",
    alias="sizeof(t)",
    outer="sizeof(outer)",
    derived="derived d",
    pointing="sizeof(pointing)",
)


@pytest.mark.parametrize(
    "edit",
    [
        ("int b;", "int b; int d;"),
        ("int b;", ""),
        ("int b;", "long b;"),
        ("int b;", "int b : 3;"),
        ("int b;", "alignas(16) int b;"),
        ("int b;", "int b; virtual void f();"),
        ("int b;", "int b; ~s();"),
        ("char a; int b;", "int b; char a;"),
        ("char a; int b;", "union { char a; int b; };"),
        ("struct s {", "struct s : base {"),
        ("} t;", "} __attribute__((packed)) t;"),
        ("N 2", "N 3"),
    ],
)
def test_a_layout_affects_all_that_hold_the_type_by_value(change_of, edit):
    assert selected(change_of(LAYOUT, edit)) == "size alias outer derived"


def test_a_method_that_is_not_virtual_leaves_the_layout(change_of):
    assert selected(change_of(LAYOUT, ("int b;", "int b; void f(); static int n;"))) == ""


def test_packing_surely_affects_its_structs_and_may_affect_the_rest(change_of):
    edits = (
        ("struct outer {", "#pragma pack(push, 1)\nstruct outer {"),
        ("struct derived", "#pragma pack(pop)\nstruct derived"),
    )
    assert selected(change_of(LAYOUT, *edits)) == "size? alias? outer derived? pointing? idle?"


VIRTUAL = with_tests(
    {"a.h": "struct B { virtual int f(); virtual int g(); };\nstruct D : B { int f() { return 1; } };\nB *made();\n"},
    base="B b",
    derived="D d",
    call="made()->f()",
)


def test_virtual_methods(change_of):
    swap = "virtual int f(); virtual int g();", "virtual int g(); virtual int f();"
    assert selected(change_of(VIRTUAL, swap)) == "base derived call"
    assert selected(change_of(VIRTUAL, ("int f() { return 1; }", ""))) == "call?"


ENUM = with_tests({"a.h": "#define BASE 4\nenum e { A, B, C = BASE, D, E, F = 9 };\n"}, a="A", b="B", e="E", f="F")


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("A, B", "A, N, B"), "b"),
        (("D, ", ""), "e"),
        (("BASE 4", "BASE 5"), "e"),
        (("F = 9", "F = 9, G"), ""),
        (("enum e", "enum e : char"), "a? b? e? f?"),
    ],
)
def test_an_enumerator_whose_value_shifted(change_of, edit, expected):
    assert selected(change_of(ENUM, edit)) == expected


FRAGMENTS = with_tests(
    {
        "a.h": 'enum op {\n#define X(n) OP_##n,\n#include "ops.def"\n#undef X\nLAST };\n'
        'struct box {\n#include "members.inc"\n};\nint row(int);\nint pick(int);\n'
        "int get_one();\nnamespace n { int part(); }\n",
        "a.cc": '#include "a.h"\nint leaf() { return 1; }\n'
        'static int (*rows[])() = {\n#include "rows.inc"\n};\nint row(int at) { return rows[at](); }\n'
        'int pick(int a) { switch (a) {\n#include "cases.inc"\n#include "more.tbl"\n} }\n'
        'namespace n {\n#include "part.inc"\n}\n',
        "get.cc": '#define G(n, v) int get_##n() { return v; }\n#include "getters.def"\n',
        "ops.def": "X(ADD)\nX(SUB)\nX(MUL)\n",
        "members.inc": "int width;\n",
        "rows.inc": "leaf,\n",
        "cases.inc": "int local = 10;\ncase 1: return 11;\n",
        "more.tbl": "case 2: return 12;\n",
        "part.inc": "int part() { return 13; }\n",
        "getters.def": "G(one, 14)\n",
    },
    add="OP_ADD",
    sub="OP_SUB",
    mul="OP_MUL",
    last="LAST",
    box="sizeof(box)",
    row="row(0)",
    pick="pick(1)",
    part="n::part()",
    get="get_one()",
)
EVERY_TEST = "add? sub? mul? last? box row? pick? part? get? idle?"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("X(SUB)", "X(NEW)\nX(SUB)"), "sub? mul? last?"),
        (("X(SUB)\n", ""), EVERY_TEST.replace("box", "box?")),
        (("X(SUB)\nX(MUL)", "X(MUL)\nX(SUB)"), "add? sub? mul last?"),
        (("int width;", "long width;"), "box"),
        (("int width;", ""), EVERY_TEST),
        (("leaf,", "0, leaf,"), "row"),
        (("return 1;", "return 2;"), "row"),
        (("local = 10", "local = 0"), "pick"),
        (("return 11", "return 0"), "pick"),
        (("return 12", "return 0"), "pick"),
        (("return 13", "return 0"), "part"),
        (("one, 14", "one, 0"), "get"),
    ],
)
def test_a_fragment_is_part_of_what_includes_it(change_of, edit, expected):
    assert selected(change_of(FRAGMENTS, edit)) == expected


OUTSIDE = with_tests(
    {
        "a.h": "int one();\nint two();\nint look_up();\n",
        "one.cc": "#include <math.h>\nint one() { return 1; }\n",
        "two.cc": "#define LEVEL 1\n#ifndef SIZE\n#define SIZE 2\n#endif\n"
        "#if LEVEL > 1\nint two() { return 2; }\n#endif\nint spare() { return SIZE; }\n",
        "registry.cc": "int count;\nint add(int) { return ++count; }\nint look_up() { return count; }\n",
        "plugin.cc": "int add(int);\n#define ADD(n) static int added_##n = add(n);\nADD(7)\n"
        "__attribute__((constructor)) static void start() { add(8); }\n",
    },
    one="one()",
    two="two()",
    look="look_up()",
)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("<math.h>", "<tgmath.h>"), "one?"),
        (("#include <math.h>\n", ""), "one?"),
        (("int one() {", "using namespace std;\nint one() {"), "one?"),
        (("int one();", "#undef NDEBUG\nint one();"), "one? two? look? idle?"),
        (("TEST(T, one)", "INSTANTIATE_TEST_SUITE_P(A, T, Values(1));\nTEST(T, one)"), "one? two? look? idle?"),
        (("LEVEL 1", "LEVEL 2"), "two?"),
        (("SIZE 2", "SIZE 3"), ""),
        (("ADD(7)", "ADD(7)\nADD(9)"), "look?"),
        (("ADD(7)", ""), "look?"),
        (("int add(int);", "#undef NDEBUG\nint add(int);"), "look?"),
        (("add(8)", "add(9)"), "look?"),
        (("return 1; }", "return 1; }\0\0\0"), "one two? look? idle?"),
    ],
)
def test_code_outside_every_symbol_is_not_passed_over(change_of, edit, expected):
    assert selected(change_of(OUTSIDE, edit)) == expected


def test_a_file_that_is_beyond_the_parser_may_affect_every_test(change_of):
    files = OUTSIDE | {"one.cc": "struct s {" * 500 + "};" * 500 + "\nint one() { return 1; }\n"}
    assert selected(change_of(files, ("return 1", "return 0"))).replace("?", "") == "one two look idle"


def test_a_link_that_leads_to_another_header(make_repository):
    files = with_tests({"one.h": "int a;\n", "two.h": "long a;\n", "a.h": Path("one.h")})
    repository = make_repository(files, {"a.h": Path("two.h")})
    for request in (ChangeRequest("HEAD"), ChangeRequest(patch=repository.git("show").encode())):
        with repository.navigator().change(request) as change:
            assert [(each.row.path, each.row.text) for each in change.symbols] == [("a.h", "a link to two.h")]
            assert selected(change) == "idle?"


def test_the_walk_goes_on_through_a_helper_that_is_named_like_a_test_and_through_a_local_class(change_of):
    files = with_tests(
        {"a.h": "inline int leaf() { return 1; }\n"},
        helped="TestLeaf()",
        local="struct L { int f() { return leaf(); } }",
    )
    files["a_test.cc"] = files["a_test.cc"].replace("TEST(T, helped)", "void TestLeaf() { leaf(); }\nTEST(T, helped)")
    tests = scopes(change_of(files, ("return 1", "return 2")).affected_tests())
    assert tests == ["TestLeaf:1", "T.helped:2", "T.local:1"]


def test_a_changed_build_script_is_told_of(make_repository):
    navigator = make_repository({"CMakeLists.txt": "", "a.c": ""}, {"CMakeLists.txt": "project(a)\n"}).navigator()
    with navigator.change(ChangeRequest("HEAD")) as change:
        assert selected(change) == ""
    assert navigator.notices == ["the build changed too (CMakeLists.txt), which may affect any test"]


def test_a_changed_test_selects_no_other_through_a_framework_in_the_tree(change_of):
    framework = "void add(void (*)());\n#define TEST(a, b) static void run(); static int r = add(run); void run()\n"
    assert selected(change_of(with_tests({"a.h": framework}, one="1 + 1"), ("1 + 1", "2"))) == "one"


def test_a_stored_walk_follows_later_edits_to_other_files(make_repository):
    files = with_tests({"a.h": "int leaf();\nint middle();\nint outer();\n"}, near="middle()", far="outer()")
    leaf = '#include "a.h"\nint leaf() { return 1; }\nint middle() { return leaf(); }\n'
    repository = make_repository(files | {"leaf.cc": leaf})
    repository.write({"leaf.cc": leaf.replace("1", "2")})
    for body, expected in (("0", "near"), ("middle()", "near far"), ("0", "near")):
        repository.write({"outer.cc": f'#include "a.h"\nint outer() {{ return {body}; }}\n'})
        repository.git("add", "outer.cc")
        repository.git("commit", "-qm", "Another body")
        with closing(repository.navigator()) as navigator, closing(navigator.change(ChangeRequest())) as change:
            assert selected(change) == expected
