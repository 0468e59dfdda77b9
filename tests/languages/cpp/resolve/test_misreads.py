"""What a grammar without a symbol table gets wrong, and what it cannot parse."""

import pytest

from benchmarks.damage import Alone
from tests.marks import check, check_c
from xnav.languages.cpp.extract import read_file
from xnav.languages.cpp.parse import recovery
from xnav.languages.cpp.preprocess.rewritten import Rewritten


def test_initialiser_that_looks_like_a_prototype():
    check("""
        struct T { T(int); T(int, int); int /*def:v*/v; }; struct U { int v; }; int /*def:x*/x;
        T /*def:g*/global(/*ref:x*/x);
        int f(int /*def:y*/y) { T a(/*ref:y*/y), b(/*ref:x*/x, /*ref:y*/y); T *p(&a); T &r(*p); return a./*ref:v*/v + b./*ref:v*/v + p->/*ref:v*/v + r./*ref:v*/v + /*ref:g*/global./*ref:v*/v; }
    """)


def test_template_call_that_looks_like_comparisons():
    check("""
        struct O { template <int N> int /*def:f*/f(int) { return N; } int /*def:n*/n; };
        int g(O o, int /*def:x*/x) { return o./*ref:f*/f<2>(/*ref:x*/x) + (o./*ref:n*/n < 2 > (/*ref:x*/x)); }
    """)


def test_comparisons_that_look_like_a_template():
    check("""
        int use(bool, bool);
        int f(int /*def:a*/a, int /*def:b*/b, int /*def:c*/c) { if (/*ref:a*/a < /*ref:b*/b || /*ref:c*/c > (/*ref:a*/a)) return use(/*ref:a*/a < /*ref:b*/b, /*ref:c*/c > ::use(0, 0)); }
    """)


def test_product_that_looks_like_a_declaration():
    check("""
        struct Out { Out &operator&(int &); };
        void f(Out /*def:a*/ar, int /*def:b*/n) { /*ref:a*/ar & /*ref:b*/n; /*ref:b*/n * /*ref:b*/n; /*ref:b*/n++; }
    """)


def test_bracketed_variable_that_looks_like_a_cast():
    check_c("""
        typedef long /*def:t*/word;
        int f(int /*def:a*/a, int /*def:b*/b) { return (/*ref:a*/a) & /*ref:b*/b | (/*ref:a*/a) * /*ref:b*/b | (/*ref:t*/word) - /*ref:b*/b | sizeof(/*ref:t*/word) | sizeof(/*ref:a*/a); }
    """)


def test_old_style_definition_with_pointers():
    check_c("""
        struct s { int /*def:v*/v; }; struct t { int v; };
        char *
        /*def:f*/copy(/*ref:p*/p, /*ref:n*/n)
            register struct s */*def:p*/p;
            int /*def:n*/n;
        { return /*ref:p*/p->/*ref:v*/v + /*ref:n*/n + /*ref:f*/copy(0, 0); }
    """)


def test_cpp_keywords_in_a_c_header():
    check_c("""
        //- node.h
        struct node { int /*def:a*/class; struct node */*def:b*/new, *this; void (*/*def:c*/delete)(int template); };
        //- main.c
        #include "node.h"
        void f(struct node *private) { private->/*ref:c*/delete(private->/*ref:b*/new->/*ref:a*/class); }
    """)


def test_names_in_comments_and_literals():
    check(r"""
        int /*def:a*/n; // n \
        n
        const char *s = R"x(n )" n)x", *t = "\" n", c = '"'; int m = /*ref:a*/n; /* n " */ int k = 1'000 + /*ref:a*/n;
    """)


def test_broken_statement_spares_its_neighbours():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        int f(A a) { a./*ref:a*/v++; int = = ) /*listed:g*/g @; return a./*ref:a*/v; }
        int /*def:g*/g(A a) { return a./*ref:a*/v; }
    """)


def test_function_left_open_spares_the_next():
    check("""
        int /*def:a*/n;
        void f() { if (/*listed:a*/n) {
        int g() { return /*listed:a*/n; }
    """)


def test_missing_semicolon_after_a_class():
    check("""
        struct /*def:a*/A { int /*def:v*/v; }
        struct /*def:b*/B { int w; };
        int f(/*ref:a*/A a, /*ref:b*/B b) { return a./*ref:v*/v; }
    """)


def test_default_argument_braces_and_member_pointer_types():
    check("""
        struct O { int /*def:v*/v; int /*decl:m*/m(int) const; };
        int /*decl:f*/f(O o = {}, int (O::*p)(int) const = &O::/*ref:m*/m, int O::*q = &O::/*ref:v*/v);
        int /*def:f*/f(O o, int (O::*p)(int) const, int O::*q) { return o./*ref:v*/v; }
    """)


def test_conversion_operators_and_placement_new():
    check("""
        struct /*def:a*/A { int /*def:v*/v; }; struct B { operator /*ref:a*/A *() const; int v; };
        B::operator /*ref:a*/A *() const { return nullptr; }
        int f(void */*def:p*/p, B b) { delete[] (/*ref:a*/A *)/*ref:p*/p; return (::new (/*ref:p*/p) /*ref:a*/A[2])->/*ref:v*/v + b.operator /*ref:a*/A *()->/*ref:v*/v; }
    """)


def test_macro_supplies_the_brackets_of_a_condition():
    check("""
        #define RARELY(x) (x)
        struct Log { int /*def:n*/size; }; struct Other { int size; };
        int f(Log log) { if RARELY(log./*ref:n*/size) { Log /*def:c*/copy; return /*ref:c*/copy./*ref:n*/size; } return 0; }
    """)


def test_operands_of_a_comma_in_decltype():
    check("""
        struct Bag { void /*def:r*/reserve(int) {} }; struct Done { int /*def:c*/code; }; struct Other { int code; void reserve(); };
        template <class A, class B> struct Pair {};
        auto fill(Bag &bag) -> decltype(bag./*ref:r*/reserve(1), Pair<int, int>(), Done());
        int f(Bag bag) { return fill(bag)./*ref:c*/code; }
    """)


def test_friend_that_is_first_said_to_be_inline():
    check("""
        struct /*def:k*/Key { int /*def:n*/n; inline friend bool operator<(const /*ref:k*/Key &/*def:a*/a, int b) { return /*ref:a*/a./*ref:n*/n < b; } };
        struct Other { int n; };
    """)


def test_greater_or_equal_among_template_arguments():
    check("""
        struct Wide { int /*def:w*/n; }; struct Narrow { int n; }; const int size = 9;
        template <bool, class A, class B> struct Pick { typedef B type; };
        template <class A, class B> struct Pick<true, A, B> { typedef A type; };
        typedef Pick<size >= 8, Wide, Narrow>::type Chosen;
        int f(Chosen c) { return c./*ref:w*/n; }
    """)


def test_temporary_named_with_typename_and_nested_arguments():
    check("""
        template <class T> struct /*def:b*/Box { struct type { type(int); }; };
        template <class T> auto f(int /*def:n*/n) { return typename /*ref:b*/Box</*ref:b*/Box</*ref:b*/Box<T>>>::type(/*ref:n*/n); }
    """)


def test_requirements_in_a_template_head_beside_a_syntax_error():
    check("""
        int broken = ;
        template <class T> requires requires(T t) { t.size(); } struct /*def:a*/Sized { int /*def:n*/n; };
        struct Other { int n; };
        int f(/*ref:a*/Sized<Other> sized) { return sized./*ref:n*/n; }
    """)


def test_pointer_as_the_default_of_a_template_parameter():
    check("""
        struct Node { int /*def:n*/size; }; struct Other { int size; };
        struct Set { template <class P = Node *> struct Cursor { P at; }; Cursor<> /*def:b*/begin() { return {}; } };
        int f(Set set) { return set./*ref:b*/begin().at->/*ref:n*/size; }
    """)


def test_namespace_whose_name_ends_in_enum():
    check("""
        namespace smart_enum::sets { struct /*def:a*/Set {}; }
        smart_enum::sets::/*ref:a*/Set all{};
    """)


def test_initialiser_with_a_cast_to_a_type_of_two_words():
    check("""
        struct Row { Row(unsigned); int /*def:n*/n; }; struct Other { int n; };
        int f(int size) { Row /*def:r*/row(static_cast<unsigned int>(size)); return /*ref:r*/row./*ref:n*/n; }
    """)


def test_comparison_in_a_default_argument_beside_a_syntax_error():
    check("""
        int broken = ;
        template <int N, class = std::enable_if_t<(N > 1) && true>> void /*def:many*/f(int) {}
        template <int N, class = std::enable_if_t<(N < 2) && true>> void f(int, int = 0) {}
        void g() { /*ref:many*/f<2>(0); }
    """)


def test_text_that_the_rewriter_adds_has_its_span_in_the_file():
    rewritten = Rewritten()
    rewritten.append(b"a.", 10)
    rewritten.append(b"template ", ~12)
    assert [rewritten.span(0, 11), rewritten.span(2, 11)] == [(10, 13), (12, 13)]


@pytest.mark.parametrize(
    "head",
    [
        "vector unsigned char f(vector bool int a, __vector float b)",
        "int f(float *lib_restrict a, float *LIB_RESTRICT b)",
        "int f(__global const float *a, __local int *b)",
        "#if A\n#define SURE __attribute__((returns_nonnull))\n#else\n#define SURE _Ret_notnull_\n#endif\nSURE int *f(int a, int b)",
    ],
)
def test_qualifiers_of_dialects_leave_a_function_its_parameters(head):
    text = f"{head};".encode()
    (function,) = (each for each in read_file("a.cpp", text, Alone()).decls if each.kind == "function")
    assert (function.name, len(function.detail.parameters)) == ("f", 2)
    assert "_Ret_notnull_" not in str(function.detail.type) and "vector" not in str(function.detail.parameters)


def test_class_whose_head_a_macro_chooses_by_counting_arguments():
    check("""
        #define SAME(x) x
        #define PLAIN(name) struct name
        #define DERIVED(name, base) struct name : base
        #define THIRD(a, b, c, ...) c
        #define KERNEL(...) SAME(THIRD(__VA_ARGS__, DERIVED, PLAIN, )(__VA_ARGS__))
        KERNEL(Base) { int /*def:s*/size; };
        KERNEL(/*def:k*/Blur, Base) {};
        int size(/*ref:k*/Blur blur) { return blur./*ref:s*/size; }
    """)


@pytest.mark.parametrize(
    "macro",
    [
        "CHECK(x) switch (0) case 0: default: if (x) ; else fail()",
        'CHECK(x) if (!(x)) fail("not " QUOTED(x) " here")\n#define QUOTED(x) #x',
    ],
)
def test_body_with_an_assertion_parses_whole(macro, monkeypatch):
    monkeypatch.setattr(recovery, "_read_one_at_a_time", None)
    check(f"#define {macro}\nint /*def:r*/ready(int) {{ return 1; }}\nvoid f() {{ CHECK(/*ref:r*/ready(1)); }}")


def test_parameter_after_an_unknown_macro_for_restrict():
    check_c("""
        struct row { int /*def:n*/n; }; struct other { int n; };
        int size(struct row *lib_restrict /*def:r*/row) { return /*ref:r*/row->/*ref:n*/n; }
    """)


@pytest.mark.parametrize(
    "member",
    [
        "#define OVERRIDE override\nvoid f() const OVERRIDE;",
        "#define HOOK(owner) void (owner::*hook() const)(int) {}\nHOOK(A)",
        "typedef void (A::*Check)(int) const;",
        "static const long mask = 0xFFui64;",
    ],
)
def test_class_parses_whole(member, monkeypatch):
    """Reading it a member at a time takes several times as long."""
    heads = []
    monkeypatch.setattr(recovery, "_with_head_repaired", lambda reading, source, scope: heads.append(source) or source)
    assert read_file("a.cpp", f"struct A {{\n{member}\n}};".encode(), Alone()).decls and not heads
