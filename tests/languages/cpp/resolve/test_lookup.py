"""Which declaration a name finds."""

from tests.marks import check, check_files


def test_point_of_declaration_in_a_block():
    check("""
        int /*def:a*/n;
        int f() { int before = /*ref:a*/n; int /*def:b*/n = sizeof(/*ref:b*/n); return /*ref:b*/n + before + ::/*ref:a*/n; }
    """)


def test_later_declaration_in_a_namespace_is_not_seen():
    check("""
        int /*def:a*/size;
        namespace n { int f() { return /*ref:a*/size; } int /*def:b*/size; int g() { return /*ref:b*/size; } }
    """)


def test_member_declared_later_is_seen_from_a_method():
    check("""
        int /*def:a*/size;
        struct S { int f(int k = /*ref:b*/size) { return /*ref:b*/size + k; } static const int /*decl:b*/size = 1; };
    """)


def test_variables_of_conditions_and_init_statements():
    check("""
        int /*def:a*/v;
        int f() {
            if (int /*def:b*/v = 1; /*ref:b*/v) return /*ref:b*/v; else /*ref:b*/v++;
            while (int /*def:c*/v = 0) /*ref:c*/v++;
            switch (int /*def:d*/v = 2; /*ref:d*/v) { case 1: return /*ref:d*/v; }
            for (int /*def:e*/v = 0; /*ref:e*/v < 2;) /*ref:e*/v++;
            return /*ref:a*/v;
        }
    """)


def test_catch_parameter_and_function_try_block():
    check("""
        struct E { int /*def:a*/code; }; struct F { int /*def:b*/code; };
        int f(int /*def:p*/n) try { return /*ref:p*/n; }
        catch (const E &e) { return e./*ref:a*/code + /*ref:p*/n; } catch (F *e) { return e->/*ref:b*/code; }
    """)


def test_using_directive_is_transitive():
    check("""
        namespace a { int /*def:a*/v; } namespace b { using namespace a; } namespace c { int /*def:c*/v; }
        int f() { using namespace b; return /*ref:a*/v + b::/*ref:a*/v; }
        int g() { using namespace c; return /*ref:c*/v; }
    """)


def test_using_directive_loses_to_an_inner_name():
    check("""
        namespace a { int /*def:a*/v; }
        namespace b { int /*def:b*/v; int f() { using namespace a; return /*ref:b*/v; } }
    """)


def test_using_declaration():
    check("""
        namespace a { int /*def:a*/v; } namespace b { int /*def:b*/v; }
        using a::/*ref:a*/v;
        int f() { return /*ref:a*/v; }
        int g() { using b::/*ref:b*/v; return /*ref:b*/v; }
    """)


def test_using_declaration_of_several_names():
    check("""
        namespace a { int /*def:a*/v, /*def:b*/w; } namespace b { int v, w; }
        using a::/*ref:a*/v, a::/*ref:b*/w;
        int f() { return /*ref:a*/v + /*ref:b*/w; }
    """)


def test_using_enum():
    check("""
        enum class Colour { /*def:a*/red }; enum class Alert { /*def:b*/red };
        int f(Colour c) { switch (c) { using enum Colour; case /*ref:a*/red: return 1; } return 0; }
        struct S { using enum Alert; Alert g() { return /*ref:b*/red; } };
    """)


def test_namespace_alias():
    check("""
        namespace far::away { int /*def:a*/v; } namespace near { int /*def:b*/v; }
        namespace /*def:n*/fa = far::away;
        int f() { namespace /*def:m*/fa = near; return /*ref:m*/fa::/*ref:b*/v + ::/*ref:n*/fa::/*ref:a*/v; }
    """)


def test_nested_inline_namespace_definition():
    check("""
        namespace lib::inline v2 { int /*def:a*/f() { return 2; } }
        namespace lib::v1 { int /*def:b*/f() { return 1; } }
        int g() { return lib::/*ref:a*/f() + lib::v1::/*ref:b*/f(); }
    """)


def test_anonymous_namespaces_of_two_files():
    check("""
        //- a.cpp
        namespace { struct /*def:a*/Impl { int /*def:c*/n; }; }
        int f(/*ref:a*/Impl i) { return i./*ref:c*/n; }
        //- b.cpp
        namespace { struct /*def:b*/Impl { int /*def:d*/n; }; }
        int g(/*ref:b*/Impl i) { return i./*ref:d*/n; }
    """)


def test_derived_member_hides_every_base_overload():
    check("""
        struct B { void /*def:a*/f(int) {} };
        struct D : B { void /*def:b*/f(double) {} };
        void g(D d) { d./*ref:b*/f(1); d.B::/*ref:a*/f(1); }
    """)


def test_using_declaration_brings_base_overloads_back():
    check("""
        struct B { void /*def:a*/f(int) {} };
        struct D : B { using B::/*ref:a*/f; void /*def:b*/f(const char *) {} };
        void g(D d) { d./*ref:a*/f(1); d./*ref:b*/f("x"); }
    """)


def test_virtual_base_is_dominated():
    check("""
        struct A { int /*def:a*/f() { return 0; } };
        struct L : virtual A {}; struct R : virtual A { int /*def:b*/f() { return 1; } };
        struct D : L, R {};
        int g(D d, L l) { return d./*ref:b*/f() + l./*ref:a*/f(); }
    """)


def test_dependent_base_is_not_searched():
    check("""
        int /*def:a*/size() { return 0; }
        template <class T> struct Base { int /*def:b*/size() { return 1; } };
        template <class T> struct D : Base<T> { int f() { return /*ref:a*/size() + this->/*ref:b*/size(); } };
    """)


def test_function_hides_a_struct_of_its_name():
    check("""
        struct /*def:a*/stat { int n; };
        int /*def:b*/stat(struct /*ref:a*/stat *) { return 0; }
        int f() { struct /*ref:a*/stat s; return /*ref:b*/stat(&s); }
    """)


def test_qualifier_ignores_variables():
    check("""
        struct /*def:a*/Kind { static const int n = 1; };
        int f(int /*def:b*/Kind) { return /*ref:a*/Kind::n + /*ref:b*/Kind; }
    """)


def test_member_named_like_its_type():
    check("""
        struct /*def:a*/Config { int /*def:n*/n; };
        struct App { ::/*ref:a*/Config /*def:b*/Config; int f() { return /*ref:b*/Config./*ref:n*/n; } };
    """)


def test_argument_dependent_lookup_through_bases_and_template_arguments():
    check("""
        namespace a { struct B {}; template <class T> int /*def:a*/poke(T) { return 0; } }
        namespace b { struct X {}; template <class T> int /*def:b*/poke(T) { return 0; } }
        struct D : a::B {}; template <class T> struct Box {};
        int f(D d, Box<b::X> x) { return /*ref:a*/poke(d) + /*ref:b*/poke(x); }
    """)


def test_argument_dependent_lookup_of_an_enumerator():
    check("""
        namespace a { enum E { one }; int /*def:a*/name(E) { return 0; } }
        namespace b { enum E { one }; int /*def:b*/name(E) { return 0; } }
        int f() { return /*ref:a*/name(a::one) + /*ref:b*/name(b::one); }
    """)


def test_brackets_turn_argument_dependent_lookup_off():
    check("""
        namespace n { struct S {}; int /*def:a*/f(S) { return 0; } }
        int /*def:b*/f(...) { return 1; }
        int g(n::S s) { return /*ref:a*/f(s) + (/*ref:b*/f)(s); }
    """)


def test_the_result_of_a_callee_in_brackets():
    check("""
        struct Near { int /*def:a*/size; }; struct Far { int /*def:b*/size; };
        namespace n { struct S {}; Far f(S); template <class T> Far /*def:c*/t(S) {} }
        Near f(...); template <class T> Near /*def:d*/t(...) {}
        int g(n::S s) { return f(s)./*ref:b*/size + (f)(s)./*ref:a*/size + ((f))(s)./*ref:a*/size; }
        int h(n::S s) { return /*ref:c*/t<int>(s)./*ref:b*/size + (/*ref:d*/t<int>)(s)./*ref:a*/size; }
    """)


def test_friend_class_declares_in_the_enclosing_namespace():
    check("""
        namespace n { class A { friend class /*ref:a*/B; }; class /*def:a*/B {}; }
        class /*def:b*/B {};
    """)


def test_friend_method():
    check("""
        struct A { void /*decl:a*/peek(); };
        class B { friend void A::/*decl:a*/peek(); void /*decl:b*/peek(); };
        void A::/*def:a*/peek() {}
    """)


def test_out_of_line_definition_sees_its_class_after_the_name():
    check("""
        struct /*def:a*/Item {};
        struct List { struct /*def:b*/Item {}; ::/*ref:a*/Item f(/*ref:b*/Item); auto g() -> /*ref:b*/Item; };
        /*ref:a*/Item List::f(/*ref:b*/Item) { return {}; }
        auto List::g() -> /*ref:b*/Item { return /*ref:b*/Item(); }
    """)


def test_static_member_initialiser_sees_its_class():
    check("""
        int /*def:a*/base = 1;
        struct S { static int /*decl:b*/base; static int top; };
        int S::/*def:b*/base = ::/*ref:a*/base;
        int S::top = /*ref:b*/base + 1;
    """)


def test_nested_class_defined_out_of_line():
    check("""
        class Outer { class /*decl:a*/Impl; static int /*decl:n*/n; /*ref:a*/Impl *p; int f(); };
        class Outer::/*def:a*/Impl { public: int /*def:g*/get() { return /*ref:n*/n; } };
        struct Impl { int get(); };
        int Outer::f() { return p->/*ref:g*/get(); }
    """)


def test_opaque_enum_declaration():
    check("""
        enum class /*decl:a*/Mode : char;
        struct S { enum /*decl:b*/Mode : int; };
        enum class /*def:a*/Mode : char { /*def:c*/on };
        enum S::/*def:b*/Mode : int { /*def:d*/on };
        int f() { return int(/*ref:a*/Mode::/*ref:c*/on) + S::/*ref:d*/on + S::/*ref:b*/Mode::/*ref:d*/on; }
    """)


def test_anonymous_union_in_a_block_and_a_namespace():
    check("""
        static union { int /*def:a*/i; float x; };
        int f() { return /*ref:a*/i; }
        int g() { union { int /*def:b*/i; float y; }; /*ref:b*/i = 1; return /*ref:b*/i; }
    """)


def test_block_scope_extern_means_the_global():
    check("""
        int /*def:a*/total;
        int /*def:f*/step(int n) { return n; }
        int g(int total) { { extern int /*decl:a*/total; int /*decl:f*/step(int); return /*ref:f*/step(/*ref:a*/total); } }
    """)


def test_const_globals_of_two_files_differ():
    check("""
        //- a.cpp
        const int /*def:a*/limit = 1;
        int f() { return /*ref:a*/limit; }
        //- b.cpp
        constexpr int /*def:b*/limit = 2;
        int g() { return /*ref:b*/limit; }
    """)


def test_include_decides_between_two_classes_of_one_name():
    check("""
        //- a/node.h
        struct /*def:a*/Node { int /*def:c*/id; };
        //- b/node.h
        struct /*def:b*/Node { int /*def:d*/id; };
        //- one.cpp
        #include "a/node.h"
        int f(/*ref:a*/Node n) { return n./*ref:c*/id; }
        //- two.cpp
        #include "b/node.h"
        int g(/*ref:b*/Node n) { return n./*ref:d*/id; }
    """)


def test_template_parameters():
    check("""
        struct /*def:a*/T {}; int /*def:b*/N;
        template <class /*def:c*/T, int /*def:d*/N> struct A { /*ref:c*/T items[/*ref:d*/N]; };
        template <template <class> class /*def:e*/T> /*ref:e*/T<int> make();
        /*ref:a*/T t; int n = /*ref:b*/N;
    """)


def test_lambda_captures():
    check("""
        int f(int /*def:a*/n, int /*def:b*/m) {
            auto g = [/*ref:a*/n, &/*ref:b*/m] { return /*ref:a*/n + /*ref:b*/m; };
            auto h = [/*def:c*/n = /*ref:a*/n + 1](int /*def:d*/m) { return /*ref:c*/n + /*ref:d*/m; };
            return g() + h(/*ref:b*/m);
        }
    """)


def test_parameter_in_trailing_return_type_and_noexcept():
    check("""
        int /*def:a*/v;
        auto f(long /*def:b*/v) noexcept(sizeof(/*ref:b*/v) > 1) -> decltype(/*ref:b*/v) { return /*ref:b*/v; }
    """)


def test_local_class_and_local_enum():
    check("""
        int /*def:a*/count, /*def:d*/idle;
        int f() {
            struct Tally { int /*def:b*/count; int get() { return /*ref:b*/count; } } t{};
            enum { /*def:c*/idle };
            return t./*ref:b*/count + /*ref:a*/count + /*ref:c*/idle;
        }
        int g() { return /*ref:d*/idle; }
    """)


def test_label_in_a_lambda_is_its_own():
    check("""
        void f() { auto g = [] { goto /*ref:a*/done; /*def:a*/done: return; }; goto /*ref:b*/done; /*def:b*/done: g(); }
    """)


def test_declaration_after_a_label_or_case():
    check("""
        int /*def:a*/n;
        int f(int k) {
            switch (k) { case 1: int /*def:b*/n; /*ref:b*/n = 2; return /*ref:b*/n; }
            /*ref:a*/n++;
        again: int /*def:c*/n = 1;
            if (k--) goto again;
            return /*ref:c*/n;
        }
    """)


def test_a_namespace_that_many_headers_open_hides_no_other_name():
    headers = {f"h{n:02}.h": "namespace app {}\n" for n in range(12)}
    headers["h00.h"] = "namespace App {}\n"
    headers["h03.h"] = "namespace app { int /*def:a*/n; }\n"
    headers["h07.h"] = "namespace app {}\nnamespace lib { struct app { static int /*decl:b*/n; }; }\n"
    uses = "int f() { return app::/*ref:a*/n; }\nnamespace lib { int g() { return app::/*ref:b*/n; } }\n"
    check_files(headers | {"main.cpp": "".join(f'#include "{name}"\n' for name in headers) + uses})
