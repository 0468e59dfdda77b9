import shutil
import subprocess
from pathlib import Path

import pytest

from xnav.model import XnavError


def renamed(navigator, target, name):
    return navigator.rename(navigator.find(target)[0], name)


def applied(navigator, target, name, command=("git", "apply")):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    patch = renamed(navigator, target, name).patch()
    subprocess.run(command, input=patch, cwd=navigator.root, check=True, capture_output=True)
    return {path.name: path.read_bytes() for path in Path(navigator.root).iterdir()}


# `@` stands where the name changes, and `old` where it must not.
@pytest.mark.parametrize(
    ("file", "target", "source"),
    [
        (
            "a.cpp",
            "B::old",
            """struct A { virtual int @(); int old(int); };
            struct B : A { int @() override; };
            struct C { int old(); };
            int B::@() { return A::@() + A::old(1); } // old
            int f(A &a, C &c) { return a.@() + c.old() + sizeof "old"; }""",
        ),
        (
            "a.cpp",
            "old",
            """class @;
            class @ { public: @(); @(int) : @() {} @(const @ &); ~@(); static @ *make(); };
            @::@() {}
            @::~@() {}
            struct D : @ { using @::@; D() : @(1) {} };
            using Alias = @;
            void f(@ *p) { @ a(1), b; Alias c = Alias(2); p->~@(); p = new @(3); p = @::make(); }""",
        ),
        (
            "a.cpp",
            "old",
            """template <class T> struct @ { @(); };
            template <> struct @<int> { @(); ~@(); };
            template <class T> struct @<T *> {};
            template <class T> @<T>::@() {}
            @<int> a; @<char> b; @<char *> c;
            template <class T> void f() { @<T> d; }""",
        ),
        (
            "a.cpp",
            "a.cpp:2:13",
            """#ifdef _WIN32
static void @(wchar_t *) {}
#else
static void @(char *) {}
#endif
void f() { @(0); }""",
        ),
        ("a.c", "old", "typedef struct @ { struct @ *next; } @;\n@ *head;"),
        ("a.c", "ops::old", "struct ops { int (*@)(void); };\nint old(void);\nstruct ops o = { .@ = old };"),
        ("a.c", "old", "#if A\n#define @ 1\n#else\n#define @ 2\n#endif\n#ifdef @\nint a = @;\n#endif\n#undef @\n"),
        ("a.c", "old", "int @(void);\n#define ALIAS @\n#define CALL() @()\nint f(void) { return ALIAS() + CALL(); }"),
        ("a.c", "a.c:1:11", "int f(int @) { return @ + @; }\nint g(int old, int fresh) { return old; }"),
        ("a.cpp", "old", "namespace @ { int a; }\nnamespace @ { int b; }\nusing namespace @;\nint c = @::a;"),
        ("a.cpp", "S::old", "struct S { S(int old) : @(old) {} int @; };\nstruct T { int fresh; };"),
    ],
)
def test_what_changes(open_tree, file, target, source):
    navigator = open_tree({file: source.replace("@", "old")})
    assert renamed(navigator, target, "fresh").unsure == []
    assert applied(navigator, target, "fresh")[file].decode() == source.replace("@", "fresh")


@pytest.mark.parametrize("command", [("git", "apply"), ("patch", "-p1")])
def test_the_patch_fits_files_as_they_are_saved(open_tree, command):
    files = {
        "a.h": b"\xef\xbb\xbfint @(void);\r\n\r\nint other;\r\n",
        "no end.c": b'#include "a.h"\n' + b"\n" * 9 + b"int f(void) { return @(); }",
        "latin.c": b'#include "a.h"\r\n/* caf\xe9 old */ int g(void) { return @() + @(); }\n\x0c\nint last;',
        'mac"é.c': b'#include "a.h"\rint h(void) { return @(); }\r',
    }
    for settings in (b"", b'encoding = "latin1"\n'):
        files[".xnav.toml"] = settings
        navigator = open_tree({path: data.replace(b"@", b"old") for path, data in files.items()})
        wanted = {path: data.replace(b"@", b"fresh") for path, data in files.items()}
        assert applied(navigator, "old", "fresh", command) == wanted


def test_no_patch_is_written_for_utf_16(open_tree):
    renaming = renamed(open_tree({"a.c": "int old;\nint *p = &old;\n".encode("utf-16")}), "old", "fresh")
    with pytest.raises(XnavError, match="convert it to UTF-8"):
        renaming.patch()


@pytest.mark.parametrize(
    ("source", "name", "reason"),
    [
        ("int old;", "2x", "not an identifier"),
        ("int old;", "a::b", "not an identifier"),
        ("int old;", "while", "keyword"),
        ("int old;", "class", "keyword"),
        ("int old;", "old", "already"),
        ("int old; void fresh();", "fresh", "function fresh at a.cpp:1"),
        ("#define fresh 1\nstruct S { int old; };", "fresh", "macro fresh"),
        ("struct S { int old; int fresh; };", "fresh", "field S::fresh"),
        ("struct A { virtual void fresh(); }; struct B : A { void old(); };", "fresh", "A::fresh"),
        ("struct A { void old(); }; struct B : A { void fresh(); };", "fresh", "B::fresh"),
        ("struct old { int fresh; };", "fresh", "old::fresh"),
        ("enum class E { old, fresh };", "fresh", "E::fresh"),
        ("int old;\nint f(int fresh) { return old; }", "fresh", "parameter fresh at a.cpp:2"),
        ("int fresh;\nstruct S { int old; int f() { return fresh; } };", "fresh", "a.cpp:2, which would change"),
        ("#define old 1\nstruct S { int fresh; };", "fresh", "clashes"),
        ("struct B : Outside { void old() override; };", "fresh", "not in this tree"),
        ("#define MAKE(x) int x##ld;\nMAKE(o)\nint f() { return old; }", "fresh", "a macro makes"),
    ],
)
def test_refusals(open_tree, source, name, reason):
    with pytest.raises(XnavError, match=reason):
        renamed(open_tree({"a.cpp": source}), "old", name)


def test_a_local_may_not_meet_another_or_hide_what_its_function_uses(open_tree):
    navigator = open_tree({"a.c": "int total;\nint f(int old) { int unused; return old + total; }"})
    for name in ("unused", "total"):
        with pytest.raises(XnavError, match="clashes"):
            renamed(navigator, "a.c:2:11", name)


def test_only_what_links_clashes_with_another_file(open_tree):
    navigator = open_tree({"a.c": "int old(void) {}", "b.c": "static int mine;\nint shared(void) {}"})
    assert len(renamed(navigator, "old", "mine").edits) == len(renamed(navigator, "old", "class").edits) == 1
    with pytest.raises(XnavError, match=r"b\.c:2"):
        renamed(navigator, "old", "shared")


def test_what_is_not_sure_is_listed_and_left(open_tree):
    source = """struct S { void get_old(); };
        #define GET(s, x) s.get_##x()
        template <class T> void f(T t) { t.get_old(); }
        void g(S s) { GET(s, old); s.get_old(); }"""
    renaming = renamed(open_tree({"a.cpp": source}), "get_old", "fetch")
    assert [row.line for row in renaming.edits] == [1, 4]
    assert [(row.line, row.exact) for row in renaming.unsure] == [(3, False), (4, False)]


@pytest.mark.parametrize("target", ["S::old", "a.cpp:3:34"])
def test_an_argument_that_is_both_a_member_and_a_variable_is_left(open_tree, target):
    source = """#define SET(x) this->x = x

struct S { int old; void set(int old) { SET(old); } };
#define FIELD(s, x) (s).x
int get(S s, int old) { return FIELD(s, old) + old; }"""
    renaming = renamed(open_tree({"a.cpp": source}), target, "fresh")
    assert [row.line for row in renaming.unsure] == [3]
    assert renaming.unsure[0].location not in [row.location for row in renaming.edits]


def test_other_names_that_a_macro_makes_from_it_are_told(open_tree):
    source = "#define OPTION(x) int x; int x##_default;\nOPTION(old)\nint f(void) { return old + old_default; }"
    assert "old_default" in renamed(open_tree({"a.c": source}), "old", "fresh").blind_spots[0]
