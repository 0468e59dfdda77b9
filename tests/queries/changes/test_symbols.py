"""Which symbols a change touches."""

import difflib

import pytest

from xnav.model.changes import ChangeRequest


@pytest.fixture
def touched(open_tree):
    """The rows for a change between two sets of files, or two texts of one file, as `change symbol`."""

    def rows(old, new, *, places=False):
        old, new = ({"a.cc": side} if isinstance(side, str) else side for side in (old, new))
        patch = "".join(
            line
            for path in sorted({*old, *new})
            for line in difflib.unified_diff(
                (old[path] + "\n").splitlines(keepends=True) if path in old else [],
                (new[path] + "\n").splitlines(keepends=True) if path in new else [],
                f"a/{path}" if path in old else "/dev/null",
                f"b/{path}" if path in new else "/dev/null",
            )
        )
        navigator = open_tree({path: text + "\n" for path, text in new.items()})
        with navigator.change(ChangeRequest(patch=patch.encode())) as change:
            found = [each.row for each in change.symbols]
        return [
            f"{row.change} {row.text if row.kind == 'file' else row.symbol}" + f" {row.path}:{row.line}" * places
            for row in found
        ]

    return rows


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("int f() { return 1; }", "int f() { return 2; }", ["body f"]),
        ("int f() { return 1; }", "long f() { return 1; }", ["signature f"]),
        ("int f(int a) { return 1; }", "int f(int a, int b) { return 2; }", ["signature f"]),
        ("int f(int a) { return 1; }", "int f(int b) { return 1; }", ["body f"]),
        ("int f(unsigned a);", "int f(unsigned long a);", ["signature f"]),
        ("int f(int a = X);", "int f(int a = Y);", ["signature f"]),
        ("int f() {}", "static int f() {}", ["signature f"]),
        ('auto s = "a b";', 'auto s = "a  b";', ["body s"]),
        ('auto s = "//a";', 'auto s = "//b";', ["body s"]),
        ("int f() { return a + +b; }", "int f() { return a++ b; }", ["body f"]),
        ("int f() { int a; }", "int f() { int a, b; }", ["body f"]),
        ("int f() {}", "int g() {}", ["removed f", "added g"]),
        ("#define N 1", "#define N 2", ["body N"]),
        ("#define N(a) a", "#define N(a, b) a", ["signature N"]),
        ("#define N (a)", "#define N(a)", ["signature N"]),
        ("int a = 1, b = 2;", "int a = 1, b = 3;", ["body b"]),
        ("int a, b;", "int a, *b, c;", ["signature b", "added c"]),
        ("int a, b;", "long a, b;", ["signature a", "signature b"]),
        ("typedef int T;", "typedef long T;", ["signature T"]),
        ("struct s { int a; int b; };", "struct s { int a; long b; };", ["signature s::b"]),
        ("struct s { int a; };", "struct s { int a; int b; };", ["added s::b"]),
        ("struct s { int a; int b; };", "struct s { int b; int a; };", ["body s"]),
        ("struct s { int a; } v = {1};", "struct s { int a; } v = {2};", ["body v"]),
        ("typedef struct { int a; } T;", "typedef struct { int a; int b; } T;", ["added T::b"]),
        ("struct s {\nint a;\n};", "struct s {\nint a;\n#if X\nint b;\n#endif\n};", ["added s::b"]),
        ("struct B {}; struct s {};", "struct B {}; struct s : B {};", ["signature s"]),
        ("class C { int a; };", "class C { int a; friend class D; };", ["body C"]),
        ("class C { int a; };", "class C { int a; public: int f(); };", ["added C::f"]),
        ("class C { public: int a; int b; };", "class C { public: int a; private: int b; };", ["signature C::b"]),
        ("struct C { int f() { return 1; } };", "struct C { int f() { return 2; } };", ["body C::f"]),
        ("struct C { C() : a(1) {} int a; };", "struct C { C() : a(2) {} int a; };", ["body C::C"]),
        ("struct C { int f(); };", "struct C { int f() const; };", ["signature C::f"]),
        ("enum E { A, B };", "enum E { A, B, C };", ["added C"]),
        ("enum E { A = 1, B };", "enum E { A = 2, B };", ["body A", "body B"]),
        ("enum E { A, B, C = 7, D };", "enum E { A, N, B, C = 7, D };", ["added N", "body B"]),
        ("enum { A, B, C };\nenum { D };", "enum { B, C };\nenum { D };", ["removed A", "body B", "body C"]),
        ("enum E { A, B };", "enum E { A = 0, B };", ["body A"]),
        ("enum E {\n#if X\nA,\n#endif\nB };", "enum E {\n#if Y\nA,\n#endif\nB };", ["body A", "body B"]),
        ("struct s { int a; } __attribute__((packed));", "struct s { int a; };", ["body s"]),
        ("struct s { int a; };", "struct s { int a; } __packed;", ["body s"]),
        ("struct s { int a; };", "struct alignas(8) s { int a; };", ["signature s"]),
        ("struct s { int a; };", "struct s { alignas(8) int a; };", ["signature s::a"]),
        ("int a;", "__attribute__((aligned(8))) int a;", ["signature a"]),
        ("struct u { union { int a; }; int b; };", "struct u { union { int a; int b; }; };", ["body u"]),
        ("struct C { virtual void f(); virtual void g(); };", "struct C { virtual void g(); virtual void f(); };",
         ["body C"]),
        ("namespace n { int f() {} }", "namespace n { namespace { int f() {} } }", ["signature n::f"]),
        ("#define G(t, n, v) t get_##n() { return v; }\nG(int, a, 1)",
         "#define G(t, n, v) t get_##n() { return v; }\nG(int, a, 2)", ["body get_a"]),
        ("#define G(t, n, v) t n() { return v; }\nG(int, a, 1)",
         "#define G(t, n, v) t n() { return v; }\nG(long, a, 1)", ["signature a"]),
        ("int f() {}\nint g();\n@", "int f() {}\nlong g();\n@", ["signature g"]),
        ("", "struct s { int a; };", ["added s", "added s::a"]),
        ("#if A\nint f() {}\n#endif", "#if B\nint f() {}\n#endif", ["body f"]),
    ],
)  # fmt: skip
def test_the_innermost_symbol_and_what_happened_to_it(touched, old, new, expected):
    assert touched(old, new) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("int f() { return 1; }", "// Why.\nint\nf ( )\n{\n  return /* one */ 1;\n}"),
        ("int f() { return 1; }\nint g() {}", "int g() {}\nint f() { return 1; }"),
        ("#define N(a) a + 1", "#define N( a ) \\\n  a+1 // more"),
        ("V<V<int> > v;", "V<V<int>> v;"),
        ('auto s = "ab";', 'auto s = "a"\n "b";'),
        ("struct s { int a, b; };", "struct s {\n int a; // first\n int b;\n};"),
        ("enum E { A, B };", "enum E {\n A,\n B,\n};"),
        ("struct C { int f() {} int g() {} };", "struct C { int g() {} int f() {} };"),
        ("struct C { virtual int f(int a = 1) { return a; } };",
         "struct C { virtual int f(int a = 1); };\nint C::f(int a) { return a; }"),
        ("struct C { int f(); };\nint C::f() { return 1; }", "struct C { int f() { return 1; } };"),
        ("static int f() {}", "static int f();\nstatic int f() {}"),
        ("int a;", "class Forward;\nnamespace n {\n}\nint a;"),
        ("#include <a.h>\nREGISTER(a, b)", "# include <a.h> // Why.\nREGISTER(a,\n  b)"),
        ({"t.inc": "1, 2,\n3,"}, {"t.inc": "/* One. */ 1,\n2, 3,"}),
        ({"LICENSE": "Some words", "Makefile": "a: b"}, {"LICENSE": "Other words", "Makefile": "a: c"}),
        ({"a.c": "int f() { return 1; }", "b.c": "int g;"}, {"a.c": "", "b.c": "int g;\nint f() { return 1; }"}),
        ({"a.c": "static int f() { return 1; }"}, {"src/b.c": "static int f() { return 1; }"}),
        ({"a.h": "", "a.c": "int f() {}"}, {"a.h": "int f();", "a.c": "int f() {}"}),
    ],
)  # fmt: skip
def test_moves_comments_and_layout_touch_nothing(touched, old, new):
    assert touched(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("int a;", "#include <a.h>\n#include <b.h>\n#undef X\nint a;", ["added #include <a.h>", "added #undef X"]),
        ("#include <a.h>\nint a;", "#include <b.h>\nint a;", ["body #include <b.h>"]),
        ("using namespace n;\nint a;", "int a;", ["removed using namespace n;"]),
        ("static_assert(N == 1);", "static_assert(N == 2);", ["body static_assert(N == 2);"]),
        ("REGISTER(a)\nint a;", "REGISTER(b)\nint a;", ["body REGISTER(b)"]),
        ('asm("nop");', 'asm("ret");', ['body asm("ret");']),
        ("#if A\n#error No\n#endif", "#if B\n#error No\n#endif", ["body #error No"]),
        ("#ifndef A_H\n#define A_H\n#endif", "#ifdef A_H\n#define A_H\n#endif", ["added #ifdef A_H"]),
        ("int f();", 'extern "C" {\nint f();\n}', ['added extern "C" {', "added }"]),
        ("int a;\n) @ 1 (", "int a;\n) @ 2 (", ["body ) @ 2 ("]),
        ("int a = X;\n#undef X\nint b;", "#undef X\nint a = X;\nint b;", ["body #undef X"]),
        ("#pragma pack(1)\nstruct s { int a; };\n#pragma pack()\nstruct t { int a; };",
         "#pragma pack(2)\nstruct s { int a; };\n#pragma pack()\nstruct t { int a; };",
         ["body #pragma pack(2)", "body s"]),
        ("#pragma pack(push, 1)\n#pragma pack(pop)\nstruct s { int a; };",
         "#pragma pack(push, 1)\nstruct s { int a; };\n#pragma pack(pop)", ["body s"]),
        ({"a.def": "X(A, 1)\nX(B, 2)"}, {"a.def": "X(A, 1)\nX(B, 3)"}, ["body X(B, 3)"]),
        ({"a.c": '#include "t.tbl"', "t.tbl": "1,"}, {"a.c": '#include "t.tbl"', "t.tbl": "2,"}, ["body 2,"]),
    ],
)  # fmt: skip
def test_code_that_belongs_to_no_symbol(touched, old, new, expected):
    assert touched(old, new) == expected


def test_a_symbol_has_one_row_for_its_prototype_and_its_definition(touched):
    old = {"a.h": "struct C { int f(int); };", "a.cc": '#include "a.h"\nint C::f(int a) { return a; }'}
    new = {path: text.replace("f(int", "f(long") for path, text in old.items()}
    assert touched(old, new, places=True) == ["signature C::f a.cc:2"]
    assert touched({}, new, places=True) == ['added #include "a.h" a.cc:1', "added C::f a.cc:2", "added C a.h:1"]


def test_overloads_are_told_apart(touched):
    old = "int f(int) { return 1; }\nint f(char) { return 1; }\nint f(long) { return 3; }"
    new = "int f(double) { return 9; }\nint f(char) { return 2; }\nint f(int) { return 1; }\nint f(long) { return 3; }"
    assert touched(old, new, places=True) == ["added f a.cc:1", "body f a.cc:2"]
    assert touched(new, old, places=True) == ["removed f a.cc:1", "body f a.cc:2"]


def test_methods_and_statics_of_one_name_are_told_apart(touched):
    classes = "struct A { int f() { return 1; } };\nstruct B { int f() { return %d; } };"
    assert touched(classes % 1, classes % 2) == ["body B::f"]
    old = {"a.c": "static int f() { return 1; }", "b.c": "static int f() { return 2; }"}
    new = {"a.c": "static int f() { return 2; }", "b.c": "static int f() { return 3; }"}
    assert touched(old, new, places=True) == ["body f a.c:1", "body f b.c:1"]


def test_a_static_that_goes_is_not_the_unlike_one_that_comes_elsewhere(touched):
    old = {"a.c": "static int f() { return 1; }", "b.c": "int b;"}
    new = {"a.c": "int a;", "b.c": "int b;\nstatic void f(char *p) { while (*p) p++; }"}
    assert touched(old, new, places=True) == ["added a a.c:1", "removed f a.c:1", "added f b.c:2"]


def test_a_symbol_that_moved_and_changed_points_to_its_new_place(touched):
    old = {"a.c": "int f() { return 1; }\nint a;", "b.c": "int b;"}
    assert touched(old, {"a.c": "int a;", "b.c": "int b;\nint f() { return 2; }"}, places=True) == ["body f b.c:2"]


def test_a_definition_that_goes_is_removed_though_its_prototype_stays(touched):
    assert touched("int f();\nint f() {}", "int f();", places=True) == ["removed f a.cc:2"]


def test_a_test_is_one_symbol(touched):
    assert len(touched("", "TEST_F(Suite, Works) { int a; }")) == 1
    [row] = touched("", "TEST(Suite, Works) { int a; }")
    assert row.startswith("added")
    assert touched("TEST(Suite, Works) { f(1); }", "TEST(Suite, Works) { f(2); }") == [row.replace("added", "body")]


BOX = "class Box {\n public:\n  Box(const Box &);\n  ~Box();\n  int get() const;\n  int a, b;\n  Box *next;\n"
BOX += "  enum Side { LEFT, RIGHT };\n};\nint Box::get() const { return a; }\nBox::~Box() {}"


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (BOX.replace("Box", "Crate"), ["signature Crate"]),
        (f"namespace n {{\n{BOX}\n}}", ["signature n::Box"]),
        (BOX.replace("Box", "Crate").replace("return a", "return b"), ["signature Crate", "body Crate::get"]),
        (BOX.replace("Box", "Crate").replace("a, b", "a, b, c"), ["signature Crate", "added Crate::c"]),
        ({"b.cc": BOX.replace("Box", "Crate")}, ["signature Crate"]),
        ({"a.cc": "", "b.cc": BOX}, []),
    ],
)
def test_a_renamed_or_moved_class_is_one_change(touched, new, expected):
    assert touched(BOX, new) == expected


def test_members_do_not_repeat_the_condition_that_their_class_moved_under(touched):
    box = "struct Box { int a; int b; };"
    assert touched({"a.cc": f"{box}\nint c;"}, {"a.cc": "int c;", "b.cc": f"#if X\n{box}\n#endif"}) == ["body Box"]


def test_a_struct_with_other_fields_is_another_struct(touched):
    rows = touched("struct a { int x; };", "struct b { int y; };")
    assert sorted(rows) == ["added b", "added b::y", "removed a", "removed a::x"]
