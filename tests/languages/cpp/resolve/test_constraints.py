"""Overloads that only their constraints, or the standard's traits, tell apart."""

from tests.marks import check


def test_a_member_that_a_type_surely_lacks_disables_an_overload():
    check("""
        template <class T, class = void> struct is_locale : std::false_type {};
        template <class T> struct is_locale<T, std::void_t<decltype(T::classic())>> : std::true_type {};
        struct Locale { static int classic(); }; struct Text { Text(const char *); }; enum Style { bold };
        template <class L, std::enable_if_t<is_locale<L>::value, int> = 0> void /*def:a*/put(const L &, int) {}
        void /*def:b*/put(Text, int) {} void /*def:c*/put(long, int) {}
        void f() { /*ref:a*/put(Locale(), 1); /*ref:b*/put("x", 1); /*ref:c*/put(bold, 1); }
    """)


def test_a_winner_whose_constraint_is_unknown_is_not_exact():
    check("""
        template <class T, std::enable_if_t<outside::is_fancy<T>::value, int> = 0> void /*def:a*/put(T) {}
        void /*def:b*/put(long) {}
        void f() { /*possible:a*//*possible:b*/put(1); }
    """)


def test_a_const_reference_ties_with_a_copy_so_the_more_specialised_wins():
    check("""
        template <class T> void /*def:a*/show(T) {} template <class T> void /*def:b*/show(const std::vector<T> &) {}
        void f(std::vector<int> all) { /*ref:b*/show(all); /*ref:a*/show(1); }
    """)


def test_strings_deduce_their_characters():
    check("""
        template <class C> struct View { View(const std::basic_string<C> &); };
        void /*def:a*/put(View<char>) {} void /*def:b*/put(View<wchar_t>) {}
        void f(std::string a, std::wstring b) { /*ref:a*/put(a); /*ref:b*/put(b); }
    """)


def test_constructible_is_more_than_convertible():
    check("""
        struct Id { explicit Id(int); }; struct Other {};
        template <class T, std::enable_if_t<std::is_constructible<Id, T>::value, int> = 0> void /*def:a*/put(T) {}
        template <class T, std::enable_if_t<!std::is_constructible<Id, T>::value, int> = 0> void /*def:b*/put(T) {}
        void f() { /*ref:a*/put(1); /*ref:b*/put(Other()); }
    """)


def test_a_value_parameter_has_its_type_and_hides_no_namespace():
    check("""
        namespace side { enum type { /*def:l*/left }; } void /*def:a*/put(long) {} void /*def:b*/put(double) {}
        template <long N, side::type side = side::/*ref:l*/left> void f() { /*ref:a*/put(N); }
    """)


def test_a_member_alias_names_the_template_that_it_hides():
    check("""
        template <class A, class B> struct Pair { B second; }; struct S { int /*def:a*/v; }; struct R { int v; };
        struct Holder { template <class T> using Pair = Pair<int, T>; Pair<S> both; };
        int f(Holder h) { return h.both.second./*ref:a*/v; }
    """)


def test_wide_literals():
    check("""
        void /*def:a*/put(long) {} void /*def:b*/put(unsigned long) {} void /*def:c*/put(long double) {}
        void /*def:d*/put(double) {} void /*def:e*/put(__int128) {} void put(long long);
        void f(__int128 big) { /*ref:a*/put(0x100000000); /*ref:b*/put(0xff00000000000000); /*ref:c*/put(1.0L);
                               /*ref:d*/put(1.0); /*ref:e*/put(big); }
    """)


def test_a_name_in_brackets_is_declared():
    check("""
        namespace n { struct /*def:t*/Big {}; }
        struct Limits { static constexpr n::/*ref:t*/Big (/*def:a*/max)() { return {}; } };
        void f() { Limits::/*ref:a*/max(); }
    """)


def test_an_operator_is_called_by_its_name_alone():
    check("""
        struct It { int &/*def:a*/operator*() { throw 0; } int *get() { return &/*ref:a*/operator*(); }
                    void /*def:b*/operator++() {} void skip() { /*ref:b*/operator++(); } };
    """)


def test_a_fragment_belongs_to_the_namespace_that_includes_it():
    check("""
        //- big.h
        namespace n {
        struct /*def:t*/Big {}; int /*decl:a*/high(/*ref:t*/Big);
        #include "big.inc"
        }
        //- big.inc
        inline int /*def:a*/high(/*ref:t*/Big) { return 0; }
        //- main.cpp
        #include "big.h"
        int high(long); int f(n::/*ref:t*/Big b) { return /*ref:a*/high(b); }
    """)


def test_a_static_member_is_defined_with_arguments():
    check("""
        enum Mode { /*def:m*/fast }; struct Lock { Lock(Mode); static Lock /*decl:a*/shared; };
        Lock Lock::/*def:a*/shared(/*ref:m*/fast);
    """)
