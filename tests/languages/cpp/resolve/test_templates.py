"""Template arguments carried through to members."""

from tests.marks import check


def test_home_made_container_and_iterator():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; };
        template <class T> struct Impl { using iterator = T *; iterator begin(); iterator end(); T &operator[](int); };
        template <class T, int N = 4> struct Small : Impl<T> {};
        int f(Small<A *> x, Small<B, 2> y) { for (auto *p : x) p->/*ref:a*/v++; return y[0]./*ref:b*/v + y.begin()->/*ref:b*/v; }
    """)


def test_cast_function_with_a_trait():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        template <class To, class From> struct Ret { using type = To &; };
        template <class To, class From> struct Ret<To, From *> { using type = To *; };
        template <class To, class From> typename Ret<To, From>::type dyn_cast(From);
        int f(B *b) { if (auto a = dyn_cast<A>(b)) return a->/*ref:a*/v; return dyn_cast<A>(*b)./*ref:a*/v; }
    """)


def test_curiously_recurring_base():
    check("""
        template <class D> struct Base { D &self(); D *operator->(); };
        struct A : Base<A> { int /*def:a*/v; }; struct B : Base<B> { int /*def:b*/v; };
        int f(A a, B b) { return a.self()./*ref:a*/v + b->/*ref:b*/v; }
    """)


def test_base_that_is_a_parameter():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; };
        template <class T> struct Mixin : T {}; template <class... T> struct All : T... {}; struct E {};
        int f(Mixin<A> a, All<E, B> b) { return a./*ref:a*/v + b./*ref:b*/v; }
    """)


def test_deduction_from_arguments():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; }; template <class T> struct Box {};
        template <class T> T open(const Box<T> &); template <class T, int N> T &first(T (&)[N]);
        template <class R> R run(R (*)()); template <class C, class M> M pick(C &, M C::*);
        B make(); struct H { A a; }; struct Sub : Box<B> {};
        int f(Box<A> x, B (&row)[2], H h, Sub s) {
            return open(x)./*ref:a*/v + first(row)./*ref:b*/v + run(make)./*ref:b*/v + pick(h, &H::a)./*ref:a*/v + open(s)./*ref:b*/v;
        }
    """)


def test_result_of_a_callable_argument():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        template <class F> auto apply(F f) -> decltype(f()); auto same(auto x) { return x; }
        int f() { return apply([] { return A(); })./*ref:a*/v + same(A())./*ref:a*/v; }
    """)


def test_default_and_template_template_arguments():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; }; template <class T> struct Ptr { T *operator->(); };
        template <class T = A, class U = T> struct One; template <class T, class U> struct One { U u; };
        template <template <class> class P> struct Two { P<B> p; };
        int f(One<> x, Two<Ptr> y) { return x.u./*ref:a*/v + y.p->/*ref:b*/v; }
    """)


def test_partial_and_full_specialisations_have_their_own_members():
    check("""
        template <class T> struct S { int /*def:a*/v; }; template <class T> struct S<T *> { int /*def:b*/v; };
        template <> struct S<char *> { int /*def:c*/v; }; template <class T> struct S<const T *> { int /*def:d*/v; };
        int f(S<int> a, S<int *> b, S<char *> c, S<const int *> d) { return a./*ref:a*/v + b./*ref:b*/v + c./*ref:c*/v + d./*ref:d*/v; }
    """)


def test_specialisation_by_value():
    check("""
        enum Kind { ONE, TWO };
        template <Kind K> struct S { int /*def:a*/v; }; template <> struct S<TWO> { int /*def:b*/v; };
        template <int N> struct F { int /*def:c*/v; }; template <> struct F<0> { int /*def:d*/v; };
        int f(S<ONE> a, S<TWO> b, F<1> c, F<2 - 2> d) { return a./*ref:a*/v + b./*ref:b*/v + c./*ref:c*/v + d./*ref:d*/v; }
    """)


def test_out_of_line_members_of_templates():
    check("""
        template <class T> struct S { void /*decl:a*/f(T); template <class U> void /*decl:b*/f(T, U); static int /*decl:n*/n; };
        template <class T> struct S<T *> { void /*decl:c*/f(T); };
        template <class X> void S<X>::/*def:a*/f(X) {}
        template <class X> template <class Y> void S<X>::/*def:b*/f(X, Y) {}
        template <class X> void S<X *>::/*def:c*/f(X) {}
        template <class X> int S<X>::/*def:n*/n = 0;
    """)


def test_explicit_instantiation():
    check("""
        template <class T> struct /*def:s*/S {}; template <class T> void /*def:f*/f(T) {}
        extern template struct /*ref:s*/S<char>;
        template struct /*ref:s*/S<int>;
        template void /*ref:f*/f<int>(int);
        template void /*ref:f*/f(long);
    """)


def test_member_of_a_parameter_is_possible():
    check("""
        struct A { void /*def:a*/run() {} }; struct B { void run(); };
        template <class T> void f(T t) { t./*possible:a*/run(); T::/*possible:a*/run(); }
    """)


def test_template_and_typename_keywords():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        template <class T> struct Pool { template <class U> struct /*def:r*/rebind { using type = U; }; template <class U> U /*def:g*/get() {} };
        int f(Pool<B> p) { typename Pool<B>::template /*ref:r*/rebind<A>::type x; return x./*ref:a*/v + p.template /*ref:g*/get<A>()./*ref:a*/v; }
    """)


def test_nested_class_of_a_template():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        template <class T> struct List { struct Node { T item; Node *next; }; struct It; Node *head; It begin(); };
        template <class T> struct List<T>::It { T *operator->(); };
        int f(List<A> l) { return l.head->next->item./*ref:a*/v + l.begin()->/*ref:a*/v; }
    """)


def test_overloads_chosen_by_enable_if_and_concepts():
    check("""
        template <class T> std::enable_if_t<std::is_pointer_v<T>> /*def:a*/f(T) {}
        template <class T> std::enable_if_t<!std::is_pointer_v<T>> /*def:b*/f(T) {}
        template <class T> requires std::is_pointer_v<T> void /*def:c*/g(T) {}
        template <class T> requires (!std::is_pointer_v<T>) void /*def:d*/g(T) {}
        void h(int *p) { /*ref:a*/f(p); /*ref:b*/f(1); /*ref:c*/g(p); /*ref:d*/g(1); }
    """)


def test_friend_template():
    check("""
        template <class T> class Box; template <class T> int /*decl:a*/peek(Box<T> &);
        template <class T> class Box { template <class U> friend int /*decl:a*/peek(Box<U> &); };
        template <class T> int /*def:a*/peek(Box<T> &) { return 0; }
    """)
