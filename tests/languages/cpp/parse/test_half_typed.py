"""A half-typed line costs nothing outside its function."""

import random
from pathlib import Path

import pytest

from benchmarks.damage import Alone, functions, is_contained, random_edit
from tests.marks import MARK, check, opened
from xnav.languages.cpp.extract import extract, read_file
from xnav.languages.cpp.ir.facts import Facts

SAMPLE = Path(__file__).parents[4] / "sample"
CASES = Path(__file__).parents[1] / "resolve" / "cases"

SHAPES = {
    "free function": (
        """\
int before;
void edited(int x) {
  int kept = x;
  @
  kept++;
}

/* A comment. */
void after() { puts("f()"); }
int last;
""",
        ["before", "edited", "after", "last"],
    ),
    "method in a class": (
        """\
namespace n {
class Box {
 public:
  void edited(int x) {
    @
  }
  int size() const { return count; }  /* A comment. */

 private:
  int count;
};
void after() {}
}  // namespace n
int last;
""",
        ["n", "n::Box", "n::Box::edited", "n::Box::size", "n::Box::count", "n::after", "last"],
    ),
    "braces on lines of their own": (
        """\
namespace outer
{
\tnamespace inner
\t{
\t\tvoid edited(int x)
\t\t{
\t\t\t@
\t\t\tx++;
\t\t}
\t}
\t/* A comment. */
\tint after;
}
""",
        ["outer", "outer::inner", "outer::inner::edited", "outer::after"],
    ),
    "one arm of many": (
        "#if A\nint a() {\n  return 1;\n}\n#elif B\nint b() {\n  return 1;\n}\n#elif C\nint c() {\n  return 1;\n}\n"
        "#elif D\nint edited(int x) {\n  @\n}\n#else\nint e() {\n  return 1;\n}\n#endif\nint last;\n",
        ["a", "b", "c", "edited", "e", "last"],
    ),
}
HALF_TYPED = [
    "if (x) {", "{", "{ {", "}", "} else {", "x++; }", "call(x,", "if (x", "call(x));", "for (int i = 0; i <",
    'puts("{', 'puts("a}', 'puts(" "{");', "char c = '{", "/* a note", "x++; /*", 'auto text = R"(', "struct Local {",
    "auto f = [&] {", "call([&](int y) {", "int row[] = {1, 2,", "switch (x) { case 1:", "x->", "namespace",
]  # fmt: skip


def declared(text, path="main.cpp"):
    facts = Facts(path, extract(path, text.encode(), Alone()).packed)
    return [f"{scope}::{name}" if scope else name for scope, name, *_ in facts.catalogue()]


@pytest.mark.parametrize("shape", SHAPES)
def test_half_typed_line(shape):
    text, expected = SHAPES[shape]
    assert {line: found for line in HALF_TYPED if (found := declared(text.replace("@", line))) != expected} == {}


@pytest.mark.parametrize(
    "function",
    [
        "void edited(int x) {\n  int local;\n",
        "void edited(int x)\n  int local;\n}\n",
        "void edited(int x,\n            int y)\n  int local;\n}\n",
        "void edited(int x) }\n  int local;\n}\n",
        "void edited(int x) {\n  int local;\n{\n",
        "void edited(int x) {\n  x++;\n}\n  int local;\n}\n",
        "void edited(int x) { int local;\n",
        "void edited(int x) int local; }\n",
        "void edited(struct point *p {\n  int local;\n}\n",
        "void edited(int x)) {\n  int local;\n}\n",
        "void edited(int x,\n",
        "void edited(int x)\n",
    ],
)
def test_function_with_a_bracket_wrong(function):
    text = f"namespace n {{\nvoid before() {{}}\n\n{function}\nvoid after() {{\n}}\n}}\nint last;\n"
    assert [name for name in declared(text) if name != "n::edited"] == ["n", "n::before", "n::after", "last"]


def test_comment_tells_the_end_of_a_namespace_from_a_function_s():
    text = "namespace {\nvoid edited() {\n  go();\n\n}  // namespace\nint after;\nnamespace n {\nint last;\n}\n"
    with opened(text) as tree:
        assert [symbol.qualified for name in ("after", "last") for symbol in tree.navigator.find(name)] == [
            "after",
            "n::last",
        ]


@pytest.mark.parametrize("line", ["if (x) {", "}", "call(x,", "/* a note", 'puts("{'])
def test_names_in_and_after_the_function_are_still_resolved(line):
    check(f"""
        namespace n {{
        int /*def:total*/total;
        void /*def:edited*/edited(int x) {{
          int /*def:kept*/kept = /*read:total*/total;
          if (x) {{
            {line}
          }}
          /*write:total*/total = /*read:kept*/kept;
        }}

        void after() {{
          /*call:edited*/edited(/*read:total*/total);  /* A comment. */
        }}
        }}
    """)


@pytest.mark.parametrize(
    "text",
    [
        "void f() {\nint unindented;\n      }\n   void g() {\n}\n",
        "#define OPEN namespace n {\nOPEN\nvoid f() {\n}\n}\n",
        "#define METHOD(name) void name() {\nstruct S {\n  METHOD(f)\n    go();\n  }\n  int x;\n};\n",
        "namespace closed_elsewhere {\nvoid f() {\n}\n",
        "void f() {\n  /* old(); /* very old\n  older(); */\n}\n",
        'const char *source = R"(\nvoid f() {\n}\n}\n)";\n',
        "#if A\nvoid f(int a) {\n#else\nvoid f() {\n#endif\n}\n",
    ],
)
def test_sound_code_is_not_repaired(text):
    assert read_file("main.cpp", text.encode(), Alone()).repairs == ([], [])


def sample_files():
    for path in sorted([*SAMPLE.rglob("*"), *CASES.rglob("*")]):
        if path.suffix in (".c", ".cpp", ".h"):
            yield path.name, MARK.sub("", path.read_text()).encode()


def shares_its_lines(data, function):
    """In `struct S { void f() { } int x; };` no layout tells which brace is wrong."""
    return b"{" in data[data.rfind(b"\n", 0, function.start) + 1 : function.start]


@pytest.mark.parametrize("seed", range(3))
def test_any_one_token_in_a_body(seed):
    rng = random.Random(seed)
    escaped, count = [], 0
    for name, data in sample_files():
        facts = Facts(name, extract(name, data, Alone()).packed)
        for function in functions(facts, data):
            if shares_its_lines(data, function):
                continue
            edit = random_edit(data, function.body, function.end, rng)
            count += 1
            if not is_contained(facts, data, function, edit, Alone()):
                escaped.append((name, edit.applied_to(data)[function.start : function.end + len(edit.text)]))
    assert count > 100
    assert escaped == []
