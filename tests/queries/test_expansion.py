"""What a macro's use expands to."""

import textwrap

import pytest

from tests.marks import opened
from xnav.model import XnavError


def expanded(source):
    with opened(source, "main.c") as tree:
        return tree.navigator.expansion(tree.at("m"))


def test_macros_of_any_header_at_any_depth_with_a_line_for_each_statement():
    source = """
        //- bits.h
        #define WIDTH 8 /* bits */
        #define BIT(n) (1 << (n))
        //- main.c
        #include "bits.h"
        #define FLAG(name, n) int is_##name(int f) { \\
            if (!f) { log(#name ": none;"); } else { f &= BIT(n); } return f % WIDTH; }
        /*use:m*/FLAG(locked, // a comment
            3)
    """
    assert expanded(source) == textwrap.dedent("""\
        int is_locked(int f) {
            if (!f) {
                log("locked" ": none;");
            } else {
                f &= (1 << (3));
            }
            return f % 8;
        }""")


@pytest.mark.parametrize(
    ("definitions", "use", "result"),
    [
        ("#define M(x) #x", 'M(a  "b\\n")', r'"a \"b\\n\""'),
        ("#define S(x) #x\n#define N 4\n#define M(x) S(x) #x", "M(N)", '"4" "N"'),
        ("#define n n + 1\n#define M(x) x", "M(n)", "n + 1"),
        ("#define M(f, ...) p(f, ##__VA_ARGS__)", "M(a)", "p(a)"),
        ("#define M(f, ...) p(f __VA_OPT__(, g(__VA_ARGS__)))", "M(a, b, c)", "p(a, g(b, c))"),
        ("#define F(x) -x\n#define M F", "M(-1)", "- -1"),
        ("#define M 1\n#undef M\n#define M __LINE__", "M", "4"),
        ("#define N 1\n#undef N\n#define M N + LATER", "M;\n#define LATER 2", "N + LATER"),
        ("#define M(x)", "M(a)", ""),
        ("#define M(x) x", "M", None),
        ("int M;", "M", None),
    ],
)
def test_rules_of_the_preprocessor(definitions, use, result):
    assert expanded(f"{definitions}\nint v = /*use:m*/{use};\n") == result


def test_at_a_definition_the_parameters_stand_for_the_arguments():
    assert expanded("#define TWICE(x) (2 * (x))\n#define /*def:m*/MORE(a) TWICE(a) + 1\n") == "(2 * (a)) + 1"


def test_expansion_that_doubles_without_end_is_refused():
    doubling = "".join(f"#define M{level + 1} M{level} M{level}\n" for level in range(40))
    with pytest.raises(XnavError, match="more than 500,000 tokens"):
        expanded(doubling + "int v = /*use:m*/M40;\n")
