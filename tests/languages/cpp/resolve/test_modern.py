"""C++11 to C++23."""

from tests.marks import check


def test_structured_bindings_of_a_struct_an_array_and_a_tuple():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; }; struct Two { A a; B b; };
        int f(Two two, std::tuple<B, A> t, A (&row)[2]) {
            auto [x, y] = two; const auto &[p, q] = t; auto &&[m, n] = row;
            return x./*ref:a*/v + y./*ref:b*/v + p./*ref:b*/v + q./*ref:a*/v + n./*ref:a*/v;
        }
    """)


def test_explicit_object_parameter():
    check("""
        struct A { int /*def:a*/v; int /*def:f*/get(this const A &self, int k) { return self./*ref:a*/v + k; } };
        struct B { int v; int get(int); };
        int g(A a) { return a./*ref:f*/get(1); }
    """)


def test_if_consteval_and_if_constexpr():
    check("""
        constexpr int /*def:a*/slow(int n) { return n; }
        constexpr int f(int /*def:n*/n) {
            if consteval { return /*ref:a*/slow(/*ref:n*/n); } else { if constexpr (sizeof(/*ref:n*/n) > 1) return /*ref:n*/n; }
            if !consteval { return /*ref:a*/slow(1); }
        }
    """)


def test_subscript_with_several_arguments():
    check("""
        struct Cell { int /*def:a*/v; }; struct Other { int v; };
        struct Grid { Cell &operator[](int, int); };
        int f(Grid g, int /*def:i*/i) { return g[/*ref:i*/i, /*ref:i*/i]./*ref:a*/v; }
    """)


def test_lambda_with_template_parameters_and_specifiers():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        auto f = []<class /*def:t*/T>(/*ref:t*/T t, A a) static constexpr noexcept -> int { return a./*ref:a*/v + sizeof(/*ref:t*/T); };
        auto g = [k = A()] mutable { return k./*ref:a*/v; };
    """)


def test_result_of_a_lambda():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; };
        int f() {
            auto one = [] { return A(); }; auto two = [](int) -> B * { return nullptr; };
            return one()./*ref:a*/v + two(1)->/*ref:b*/v + [] { B b; return b; }()./*ref:b*/v;
        }
    """)


def test_deduced_return_type():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; };
        auto one() { A a; return a; }
        struct S { B b; decltype(auto) two() { return (b); } };
        int f(S s) { return one()./*ref:a*/v + s.two()./*ref:b*/v; }
    """)


def test_class_template_argument_deduction():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; };
        template <class T> struct Box { Box(T); T item; };
        int f(A a, B b) { Box one(a); Box two{b}; auto three = Box(a); return one.item./*ref:a*/v + two.item./*ref:b*/v + three.item./*ref:a*/v; }
    """)


def test_deduction_guide():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        template <class T> struct Box { Box(int); T item; };
        Box(int) -> Box<A>;
        int f() { Box one(1); return one.item./*ref:a*/v; }
    """)


def test_fold_expressions_and_packs():
    check("""
        int /*def:f*/weigh(int n) { return n; }
        template <class... /*def:t*/Ts> int sum(/*ref:t*/Ts... /*def:a*/args) {
            return (/*ref:f*/weigh(/*ref:a*/args) + ... + sizeof...(/*ref:t*/Ts)) + sizeof...(/*ref:a*/args);
        }
    """)


def test_requires_expression_parameters():
    check("""
        int t;
        template <class /*def:t*/T> concept /*def:c*/Sized = requires(/*ref:t*/T /*def:a*/t) { { /*ref:a*/t + 1 } noexcept; typename /*ref:t*/T::type; };
        template <class T> requires /*ref:c*/Sized<T> && requires(T u) { { u } -> /*ref:c*/Sized; } void f(T);
    """)


def test_coroutine_operands():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        struct Task { bool await_ready(); void await_suspend(auto); A await_resume(); };
        Task /*decl:f*/fetch();
        Task run(int /*def:n*/n) { auto a = co_await /*ref:f*/fetch(); co_yield /*ref:n*/n; co_return a./*ref:a*/v; }
    """)


def test_attributes_everywhere():
    check("""
        namespace [[deprecated]] /*def:n*/old { enum [[nodiscard]] E { /*def:a*/one [[deprecated]] = 1 }; }
        struct [[nodiscard]] alignas(8) /*def:s*/S final { [[no_unique_address]] int /*def:v*/v; };
        int f([[maybe_unused]] /*ref:s*/S s) { if (s./*ref:v*/v) [[likely]] return /*ref:n*/old::/*ref:a*/one; return 0; }
    """)


def test_variable_template():
    check("""
        template <class T> constexpr T /*def:a*/zero = T(0);
        struct S { template <class T> static constexpr int /*def:b*/zero = 1; };
        int n = /*ref:a*/zero<int> + S::/*ref:b*/zero<char>;
    """)


def test_designated_initialisers_in_arguments_and_returns():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; A in; };
        void take(int, B);
        A f() { take(1, {./*ref:b*/v = 1, .in{./*ref:a*/v = 2}}); auto b = new B{./*ref:b*/v{1}}; *b = {./*ref:b*/v = 3}; return {./*ref:a*/v = 3}; }
    """)


def test_overloads_by_reference_qualifier():
    check("""
        struct S { int /*def:a*/get() & { return 1; } int /*def:b*/get() && { return 2; } };
        S make();
        int f(S s) { return s./*ref:a*/get() + make()./*ref:b*/get() + std::move(s)./*ref:b*/get(); }
    """)


def test_user_defined_literal_and_spaceship():
    check("""
        struct Span { int /*def:a*/v; auto operator<=>(const Span &) const = default; }; struct B { int v; };
        Span operator""_s(unsigned long long);
        int f() { return (5_s)./*ref:a*/v; }
    """)


def test_range_for_with_an_initialiser():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        int f(A (&all)[2]) { for (int /*def:i*/i = 0; auto &a : all) /*ref:i*/i += a./*ref:a*/v; for (auto a : {A(), A()}) return a./*ref:a*/v; }
    """)


def test_conditional_explicit_and_constinit():
    check("""
        constexpr bool /*def:a*/strict = true;
        struct S { explicit(/*ref:a*/strict) S(int); consteval static int /*def:f*/f() { return 1; } };
        constinit thread_local int /*def:n*/n = S::/*ref:f*/f();
        int g() { return /*ref:n*/n; }
    """)


def test_contextual_keywords_as_names():
    check("""
        int /*def:a*/final, /*def:b*/override, /*def:c*/module, /*def:d*/import;
        int f() { /*ref:c*/module = 1; /*ref:d*/import = 2; return /*ref:a*/final + /*ref:b*/override; }
    """)


def test_alternative_tokens():
    check("""
        bool f(bool /*def:a*/a, bool /*def:b*/b) { return not /*ref:a*/a and (/*ref:b*/b or compl /*ref:a*/a); }
    """)


def test_decltype_as_a_qualifier_and_a_base():
    check("""
        struct A { static int /*decl:a*/n; using /*def:t*/type = int; }; struct B { static int n; };
        A a;
        struct D : decltype(a) { int f() { return /*ref:a*/n; } };
        decltype(a)::/*ref:t*/type g() { return decltype(a)::/*ref:a*/n; }
    """)
