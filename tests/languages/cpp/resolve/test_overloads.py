"""Choosing among overloads, tying declarations to definitions, and constructors."""

from tests.marks import check


def test_count_defaults_and_ellipsis():
    check("""
        void /*def:a*/f() {} void /*decl:b*/f(int, int = 0); void /*def:c*/f(const char *, ...) {}
        void /*def:b*/f(int, int) {}
        void g() { /*ref:a*/f(); /*ref:b*/f(1); /*ref:b*/f(1, 2); /*ref:c*/f("", 1, 2); }
    """)


def test_literals():
    check("""
        void /*def:i*/f(int) {} void /*def:u*/f(unsigned) {} void /*def:l*/f(long) {} void /*def:d*/f(double) {} void /*def:s*/f(float) {}
        void /*def:c*/f(char) {} void /*def:b*/f(bool) {} void /*def:w*/f(const wchar_t *) {} void /*def:t*/f(const char *) {}
        void /*def:x*/f(unsigned long long) {}
        void g() {
            /*ref:i*/f(0xF); /*ref:u*/f(1u); /*ref:l*/f(1L); /*ref:d*/f(1e3); /*ref:s*/f(.5f); /*ref:c*/f('a'); /*ref:b*/f(true); /*ref:w*/f(L"a"); /*ref:t*/f("a" "b");
            /*ref:x*/f(1ULL); /*ref:l*/f(5000000000); /*ref:u*/f(0xFFFFFFFF);
        }
    """)


def test_promotions_and_arithmetic():
    check("""
        void /*def:i*/f(int) {} void /*def:d*/f(double) {} void /*def:b*/f(bool) {} void /*def:u*/f(unsigned long) {} enum E { e };
        void g(short s, float x, char c) {
            /*ref:i*/f(s); /*ref:d*/f(x); /*ref:i*/f(e); /*ref:i*/f(c + c); /*ref:d*/f(s * 1.0); /*ref:b*/f(s < 1); /*ref:b*/f(!s); /*ref:u*/f(sizeof s); /*ref:i*/f(-c);
        }
    """)


def test_null_pointers():
    check("""
        void /*def:i*/f(int) {} void /*def:p*/f(char *) {} void /*def:v*/g(void *) {} void /*def:b*/g(bool) {}
        void h(int *p) { /*ref:i*/f(0); /*ref:p*/f(nullptr); /*ref:v*/g(p); }
    """)


def test_string_literal_prefers_bool_to_a_class():
    check("""
        void /*def:b*/f(bool) {} void /*def:s*/f(const std::string &) {}
        void g(std::string s) { /*ref:b*/f("x"); /*ref:s*/f(s); /*ref:s*/f(s + "x"); }
    """)


def test_constness_of_the_object():
    check("""
        struct S { int /*def:m*/get() { return 0; } int /*def:c*/get() const { return 1; } int f() const { return /*ref:c*/get(); } };
        struct H { S s; mutable S m; S *p; int f() const { return s./*ref:c*/get() + m./*ref:m*/get() + p->/*ref:m*/get(); } };
        int g(S s, const std::vector<S> &all) { return s./*ref:m*/get() + all[0]./*ref:c*/get() + [s] { return s./*ref:c*/get(); }(); }
    """)


def test_lvalues_and_rvalues():
    check("""
        struct S {}; void /*def:l*/f(S &) {} void /*def:c*/f(const S &) {} void /*def:r*/f(S &&) {}
        void g(S s, const S c, S &&r) { /*ref:l*/f(s); /*ref:c*/f(c); /*ref:r*/f(S()); /*ref:l*/f(r); /*ref:r*/f(std::move(s)); /*ref:r*/f(static_cast<S &&>(s)); }
    """)


def test_nearest_base_wins():
    check("""
        struct A {}; struct B : A {}; struct C : B {};
        void /*def:a*/f(A *) {} void /*def:b*/f(B *) {} void /*def:v*/f(void *) {}
        void g(C *c, A *a, int *n) { /*ref:b*/f(c); /*ref:a*/f(a); /*ref:v*/f(n); }
    """)


def test_user_conversions():
    check("""
        struct Name { Name(const char *); }; struct Size { explicit Size(const char *); }; struct Id { operator Size() const; };
        void /*def:n*/f(Name) {} void /*def:s*/f(Size) {}
        void g(Id id) { /*ref:n*/f("x"); /*ref:s*/f(id); }
    """)


def test_templates_against_plain_functions():
    check("""
        template <class T> void /*def:t*/f(T) {} template <class T> void /*def:p*/f(T *) {} void /*def:i*/f(int) {}
        void g(int n) { /*ref:i*/f(n); /*ref:t*/f(1L); /*ref:p*/f(&n); /*ref:t*/f<>(n); }
    """)


def test_braced_arguments():
    check("""
        struct P { int x, y; }; void /*def:p*/f(P) {} void /*def:s*/f(const char *) {}
        void /*def:l*/g(std::initializer_list<int>) {} void /*def:i*/g(int) {}
        void h() { /*ref:p*/f({1, 2}); /*ref:l*/g({1}); /*ref:i*/g(1); }
    """)


def test_callable_arguments():
    check("""
        void /*def:a*/on(std::function<void(int)>) {} void /*def:b*/on(std::function<void()>) {} void /*def:c*/on(int) {}
        void g() { /*ref:a*/on([](int) {}); /*ref:b*/on([] {}); /*ref:c*/on(1); }
    """)


def test_address_of_an_overload():
    check("""
        void /*def:i*/f(int) {} void /*def:d*/f(double) {} void take(void (*)(double));
        void (*p)(int) = /*ref:i*/f;
        auto q = static_cast<void (*)(double)>(&/*ref:d*/f);
        void g() { take(/*ref:d*/f); p = &/*ref:i*/f; }
    """)


def test_unknown_argument_leaves_both_possible():
    check("""
        void /*def:a*/f(int) {} void /*def:b*/f(const char *) {}
        void g() { /*possible:a*//*possible:b*/f(outside()); }
    """)


def test_definition_spells_its_types_otherwise():
    check("""
        namespace n { struct T {}; typedef unsigned Id; void /*decl:a*/f(T, Id); void /*decl:b*/f(const int *, int[]); void /*decl:c*/f(long, void()); }
        using namespace n;
        void n::/*def:a*/f(const ::n::T t, unsigned int id) {}
        void n::/*def:b*/f(int const *const p, int *q) {}
        void n::/*def:c*/f(signed long int, void (*g)(void)) {}
    """)


def test_close_types_stay_apart():
    check("""
        void /*decl:a*/f(char); void /*decl:b*/f(signed char); void /*decl:c*/f(long); void /*decl:d*/f(long long); void /*decl:e*/f(char *); void /*decl:g*/f(const char *);
        void /*def:a*/f(char) {} void /*def:b*/f(signed char) {} void /*def:c*/f(long) {} void /*def:d*/f(long long) {}
        void /*def:e*/f(char *) {} void /*def:g*/f(const char *) {}
    """)


def test_fixed_width_types_stay_apart():
    check("""
        void /*decl:a*/f(int8_t); void /*decl:b*/f(char); void /*decl:c*/f(uint32_t); void /*decl:d*/f(uint64_t);
        void /*def:a*/f(int8_t) {} void /*def:b*/f(char) {} void /*def:c*/f(std::uint32_t) {} void /*def:d*/f(uint64_t) {}
    """)


def test_outside_types_stay_apart():
    check("""
        struct S { void /*decl:a*/f(const QString &); void /*decl:b*/f(const QUrl &); };
        void S::/*def:a*/f(QString const &) {} void S::/*def:b*/f(const QUrl &) {}
        void g(S s, QUrl u) { s./*ref:b*/f(u); s./*ref:a*/f(QString("x")); }
    """)


def test_constructors_in_every_form():
    check("""
        struct Foo { /*def:a*/Foo(int) {} /*def:b*/Foo(const char *) {} };
        Foo *f() { auto x = /*ref:a*/Foo(1); auto y = /*ref:b*/Foo{"x"}; return new /*ref:a*/Foo(2); }
        struct Sub : Foo { Sub() : /*ref:b*/Foo("x") {} };
    """)


def test_constructor_then_class():
    check("""
        struct /*def:s*/Foo { /*def:c*/Foo(int) {} };
        /*ref:s*/Foo *f() { return new /*ref:c*//*ref:s*/Foo(2); }
    """)


def test_delegating_constructor_defined_out_of_line():
    check("""
        struct Foo { /*decl:a*/Foo(); /*decl:b*/Foo(int); };
        Foo::/*def:a*/Foo() : /*ref:b*/Foo(1) {}
        Foo::/*def:b*/Foo(int) {}
    """)
