"""What libraries of templates are made of: traits, specialisations, expression templates and deduced results."""

from tests.marks import check, opened


def test_constexpr_function_in_a_macro_selects_a_specialisation():
    check("""
        enum class Kind { PLAIN, RECORD, CHOICE };
        template <class...> using Valid = void; template <class T> struct Info;
        template <class T, class = void> struct KindOf;
        template <> struct KindOf<int> { static constexpr Kind kind = Kind::PLAIN; };
        template <class T> struct KindOf<T, Valid<typename T::IsRecord>> { static constexpr Kind kind = Kind::RECORD; };
        template <class T> struct KindOf<T, Valid<typename Info<T>::IsChoice>> { static constexpr Kind kind = Kind::CHOICE; };
        template <class T, Kind k = KindOf<T>::kind> constexpr Kind kind() { return k; }
        #define KIND(T) kind<T>()
        template <class T, Kind k = KIND(T)> struct Codec;
        template <class T> struct Codec<T, Kind::PLAIN> { int /*def:p*/size; };
        template <class T> struct Codec<T, Kind::RECORD> { int /*def:r*/size; };
        struct Row { struct IsRecord; };
        int f(Codec<int> a, Codec<Row> b, Codec<Row, kind<Row>()> c) { return a./*ref:p*/size + b./*ref:r*/size + c./*ref:r*/size; }
    """)


def test_operator_of_a_curiously_recurring_base():
    check("""
        template <class L, class R> struct Sum { double /*def:n*/norm() const { return 0; } };
        template <class D> struct Base { double norm() const; template <class E> Sum<D, E> operator+(const Base<E> &) const; };
        struct Grid : Base<Grid> {};
        double f(Grid a, Grid b) { return (a + b)./*ref:n*/norm(); }
    """)


def test_temporary_named_with_typename():
    check("""
        struct One { struct /*def:a*/Part { struct View { View(int); }; }; }; struct Two { struct Part; };
        template <class T> One::/*ref:a*/Part::View f() { return typename One::/*ref:a*/Part::View(1); }
    """)


def test_friend_template_inside_its_own_specialisation():
    check("""
        template <class T> struct /*def:a*/List {};
        template <> struct List<int> { template <class U> friend struct /*ref:a*/List; };
    """)


def test_specialised_member_template_is_declared_and_then_defined():
    check("""
        //- pool.h
        struct Pool { template <class T> T make(int); };
        template <> char Pool::/*decl:c*/make<char>(int);
        template <> long Pool::/*decl:l*/make<long>(int);
        //- pool.cpp
        #include "pool.h"
        template <> char Pool::/*def:c*/make<char>(int) { return 0; }
        template <> long Pool::/*def:l*/make<long>(int) { return 0; }
        //- main.cpp
        #include "pool.h"
        long f(Pool p) { return p./*ref:c*/make<char>(1) + p./*ref:l*/make<long>(1); }
    """)


def test_designator_in_an_argument_of_a_method_or_a_constructor():
    check("""
        struct Tap { int /*def:a*/flow; }; struct Pipe { int /*def:b*/flow; }; struct Sink { Sink(Pipe); Sink(const Sink &); };
        void f(std::vector<Tap> &taps) { taps.push_back({./*ref:a*/flow = 3}); Sink sink({./*ref:b*/flow = 1}); }
    """)


def test_deduction_guide_of_a_template():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        template <class T> struct Box { template <class U> Box(U); T item; };
        template <class T> Box(T *) -> Box<T>;
        int f(A *a) { Box one(a); return one.item./*ref:a*/v + Box(a).item./*ref:a*/v; }
    """)


def test_what_a_lambda_copies_is_const_unless_it_is_mutable():
    check("""
        struct S { int /*def:m*/get() { return 0; } int /*def:c*/get() const { return 1; } };
        void f(S s, S t) {
            [=, &t](S u) { S v; return s./*ref:c*/get() + t./*ref:m*/get() + u./*ref:m*/get() + v./*ref:m*/get(); };
            [&, t] { return s./*ref:m*/get() + t./*ref:c*/get(); };
            [=]() mutable { return s./*ref:m*/get(); };
        }
    """)


def test_functions_that_arms_offer_instead_of_one_another():
    with opened("""
        //- checked.h
        namespace checked { template <int n> struct Exactly {}; template <int n> Exactly<n> /*def:c*/bounded() { return {}; } }
        //- main.cpp
        #include "checked.h"
        #if CHECKS
        using checked::bounded;
        #else
        template <int n> int /*def:p*/bounded() { return n; }
        #endif
        int f() { return /*ref:use*/bounded<1>(); }
    """) as tree:
        symbols = tree.navigator.symbols_at(tree.at("use"))
        assert [tree.labels(tree.navigator.definitions(each)) for each in symbols] == [["p"], ["c"]]
        assert not any(each.doubt for each in symbols)


def test_a_test_does_not_configure_the_header_that_it_tries():
    check("""
        //- wire.h
        struct Direct { int /*def:d*/get() { return 0; } }; struct Swapped { int get(); };
        #if SWAP
        template <class T> using Wire = T;
        #else
        template <class T> using Wire = Direct;
        #endif
        //- wire_test.cpp
        #define SWAP 1
        #include "wire.h"
        //- layout.h
        #include "wire.h"
        //- layout.cpp
        #include "layout.h"
        int f(Wire<int> wire) { return wire./*ref:d*/get(); }
    """)


def test_headers_that_are_included_inside_a_namespace():
    check("""
        //- dense/bones.hpp
        struct /*def:dm*/Matrix { int /*def:d*/rows; /*ref:i*/Index first; };
        //- dense/meat.hpp
        inline int /*def:t*/trace(/*ref:dm*/Matrix m) { return m./*ref:d*/rows; }
        //- dense/dense.hpp
        namespace dense {
        struct /*def:i*/Index {};
        #include "bones.hpp"
        #include "meat.hpp"
        }
        //- sparse/parts.hpp
        struct /*def:sm*/Matrix { int /*def:s*/rows; };
        //- sparse/sparse.hpp
        namespace sparse {
        #include "parts.hpp"
        }
        //- main.cpp
        #include "dense/dense.hpp"
        #include "sparse/sparse.hpp"
        using namespace sparse;
        int f(dense::/*ref:dm*/Matrix a, /*ref:sm*/Matrix b) { return a./*ref:d*/rows + b./*ref:s*/rows + dense::/*ref:t*/trace(a); }
    """)


def test_header_that_counts_on_specifier_macros_from_its_includer():
    check("""
        //- setup.hpp
        #define lib_inline inline __attribute__((always_inline))
        #define lib_checked __attribute__((warn_unused_result))
        //- bones.hpp
        template <class T> struct Mat { lib_inline lib_checked const Mat<T> /*decl:t*/flipped() const; };
        //- meat.hpp
        template <class T> lib_inline lib_checked const Mat<T> Mat<T>::/*def:t*/flipped() const { return *this; }
        //- main.cpp
        #include "setup.hpp"
        #include "bones.hpp"
        #include "meat.hpp"
        void f(Mat<int> m) { m./*ref:t*/flipped(); }
    """)


def test_dependent_member_leads_first_to_the_primary_template():
    with opened("""
        struct Other { typedef int result; };
        template <class T> struct Plain { typedef T /*def:p*/result; };
        template <class T> struct Plain<T *> { typedef T result; };
        template <class T> typename Plain<T>::/*ref:use*/result f();
    """) as tree:
        first = tree.navigator.symbols_at(tree.at("use"))[0]
        assert tree.labels(tree.navigator.definitions(first)) == ["p"]
        assert first.doubt


def test_partial_specialisation_named_with_its_own_arguments():
    check("""
        template <int N, class T> struct Row {};
        template <class T> struct /*def:s*/Row<2, T> {
            /*ref:s*/Row<2, T> &grow();
            template <class U> void take(Row<2, U> other);
        };
        template <class V> /*ref:s*/Row<2, V> &/*ref:s*/Row<2, V>::grow() { return *this; }
    """)


def test_members_of_a_specialisation_are_defined_in_a_header_that_does_not_include_it():
    check("""
        //- forward.h
        template <int N, class T> struct Row;
        //- row.h
        #include "forward.h"
        template <class T> struct Row<1, T> { T first; };
        template <class T> struct Row<2, T> { T /*def:a*/first; Row(); T get(); };
        #include "row_members.h"
        //- row_members.h
        #include "forward.h"
        template <class T> Row<2, T>::Row() : /*ref:a*/first(0) {}
        template <class T> T Row<2, T>::get() { return this->/*ref:a*/first; }
    """)


def test_macros_that_open_and_close_a_namespace_are_taken_from_one_arm():
    check("""
        //- config.h
        #ifndef VERSIONED
        #define OPEN(name)
        #define CLOSE
        #else
        #define OPEN(name) namespace name {
        #define CLOSE }
        #endif
        //- main.cpp
        #include "config.h"
        namespace lib { OPEN(v2) struct Date; CLOSE }
        namespace other { struct /*def:a*/Time {}; }
        ::other::/*ref:a*/Time now;
    """)


def test_function_whose_name_is_left_to_a_macro():
    with opened("""
        #define /*def:m*/STORE store
        template <class T> void /*def:f*/STORE(T &value) {}
        void f(int n) { /*call:c*/store(n); }
    """) as tree:
        assert tree.labels(tree.navigator.definitions(tree.symbol("c"))) == ["f"]
        assert tree.labels(tree.navigator.definitions(tree.symbol("f"))) == ["m"]


def test_macro_that_is_pasted_after_it_is_expanded():
    check("""
        #define PASTE(a, b) a##b
        #define CHOOSE(test) PASTE(CHOOSE_, test)
        #define CHOOSE_0(yes, no) no
        #define CHOOSE_1(yes, no) yes
        #define IS_CURRENT(name) 1
        #define VERSION(name) CHOOSE(IS_CURRENT(name))(inline namespace name, namespace name)
        namespace lib { VERSION(v2) { struct /*def:a*/Zone {}; } }
        lib::/*ref:a*/Zone zone;
    """)


def test_specialisation_for_volatile_types_is_not_selected_by_others():
    check("""
        template <class T> struct Info { int /*def:a*/size; };
        template <class T> struct Info<volatile T> { int size; };
        int f(Info<int> info) { return info./*ref:a*/size; }
    """)


def test_specialisation_with_a_test_whose_result_is_always_void():
    check("""
        template <bool, class A, class B> struct Pick { typedef B type; };
        template <class T, class = void> struct Info { int /*def:a*/size; };
        template <class T> struct Info<T, typename Pick<false, typename T::Key, void>::type> { int /*def:b*/size; };
        template <class T> struct IsTree { static const bool value = false; };
        template <class T> struct Info<T, typename std::enable_if<IsTree<T>::value>::type> { int size; };
        struct List {}; struct Map { typedef int Key; };
        int f(Info<List> list, Info<Map> map) { return list./*ref:a*/size + map./*ref:b*/size; }
    """)


def test_explicit_arguments_fill_the_first_pack_and_others_are_empty():
    check("""
        template <class...> struct List {};
        template <class, class> struct View;
        template <class... A, class... B> struct View<List<A...>, List<B...>> { int /*def:both*/size; };
        template <class... A> struct View<List<A...>, List<>> { int /*def:left*/size; };
        template <class... B> struct View<List<>, List<B...>> { int /*def:right*/size; };
        template <class... A, class... B> View<List<A...>, List<B...>> view(List<B...> = List<>());
        int f(List<char> c) { return view<int, long>()./*ref:left*/size + view<int, long>(c)./*ref:both*/size + view(c)./*ref:right*/size; }
    """)


def test_overloads_by_the_size_of_a_type_and_of_a_pack():
    check("""
        template <class T> void /*def:two*/load(typename std::enable_if<sizeof(T) == 2, T>::type &to) {}
        template <class T> void /*def:four*/load(typename std::enable_if<sizeof(T) == 4, T>::type &to) {}
        template <class... T> std::enable_if_t<sizeof...(T) == 1> /*def:one*/put(T...) {}
        template <class... T> std::enable_if_t<sizeof...(T) != 1> /*def:more*/put(T...) {}
        void f(short s, unsigned u) { /*ref:two*/load<short>(s); /*ref:four*/load<unsigned>(u); /*ref:one*/put(s); /*ref:more*/put(s, u); }
    """)


def test_macro_that_only_another_platform_redefines():
    with opened("""
        #define /*def:usual*/ON_SUN 0
        #ifdef __sun
        #undef ON_SUN
        #define /*def:other*/ON_SUN 1
        #endif
        int on_sun = /*ref:use*/ON_SUN;
    """) as tree:
        assert tree.labels(tree.navigator.definitions(tree.symbol("use")))[0] == "usual"


def test_trait_of_a_class_whose_field_depends_on_a_parameter_is_not_known():
    with opened("""
        template <class P, class = std::true_type> struct Layout { static const int /*def:any*/first = -1; };
        template <class P> struct Layout<P, typename std::is_standard_layout<P>::type> { static const int /*def:plain*/first = 0; };
        template <class K> struct Map { struct Slot { K key; }; static const int at = Layout<Slot>::/*ref:open*/first; };
        struct Point { int x; }; int at = Layout<Point>::/*ref:known*/first;
    """) as tree:
        assert tree.labels(tree.navigator.definitions(tree.symbol("open"))) == ["any"]
        assert tree.labels(tree.navigator.definitions(tree.symbol("known"))) == ["plain"]
