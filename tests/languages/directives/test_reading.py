from xnav.languages.directives.reading import read_directives


def kinds(text):
    return [(kind, operand.strip()) for kind, _, _, operand in read_directives(text).directives]


def test_directives_in_comments_and_strings_do_not_count():
    text = b'/*\n#if A\n*/ char *s = R"x(\n#if B\n)x", q = \'"\'; // \\\n#if C\n  # /* c */ ifdef D // e\n#endif\n'
    assert kinds(text) == [("ifdef", "D"), ("endif", "")]


def test_groups_that_do_not_balance_are_mended():
    assert kinds(b"#endif\n#else\n#if A\n#elifndef B\n") == [("if", "A"), ("elif", "!defined(B)"), ("endif", "")]


def test_a_run_of_definitions_is_one_directive():
    file = read_directives(b"#define A 1\nint a;\n#define B(x) \\\n x\n#undef A\n")
    assert file.definitions == {0: {"A": " 1", "B": "(x) \\\n x"}}
    assert [file.changes(name) for name in "ABC"] == [True, True, False]


def test_a_guard_must_enclose_every_directive():
    assert read_directives(b"#if !defined(G)\n#define G\n#include <a.h>\n#endif\n").guard == "G"
    assert read_directives(b"#ifndef G\n#define G\n#endif\n#include <a.h>\n").guard == ""
