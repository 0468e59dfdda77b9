"""The type of what stands before `.` or `->`."""

from tests.marks import check, check_c


def test_call_chain():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; A &a(); }; struct C { B *b(); static C get(); };
        int f() { return C::get().b()->a()./*ref:a*/v; }
    """)


def test_casts():
    check("""
        struct B { int /*def:b*/v; virtual ~B(); }; struct A : B { int /*def:a*/v; };
        int f(B *p, void *q) {
            return static_cast<A *>(p)->/*ref:a*/v + dynamic_cast<A &>(*p)./*ref:a*/v + ((A *)q)->/*ref:a*/v + B(*p)./*ref:b*/v
                + reinterpret_cast<B **>(q)[0]->/*ref:b*/v + ((struct A *)(q))->/*ref:a*/v + A{}./*ref:a*/v + (new A)->/*ref:a*/v;
        }
    """)


def test_pointer_arithmetic_and_assignment():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        int f(A *p, A **q, A g[2][2]) {
            return (p + 1)->/*ref:a*/v + (1 + p)->/*ref:a*/v + (*q++)->/*ref:a*/v + (p = *q)->/*ref:a*/v + g[1]->/*ref:a*/v + (&*--p)->/*ref:a*/v;
        }
    """)


def test_several_declarators_in_one_declaration():
    check("""
        struct A { int /*def:a*/v; }; struct P { int /*def:p*/v; A *operator->(); };
        int f() { P one, *two = &one, three[2], &four = one; return one->/*ref:a*/v + two->/*ref:p*/v + three->/*ref:p*/v + four->/*ref:a*/v; }
    """)


def test_chain_of_arrow_operators():
    check("""
        struct A { int /*def:a*/get(int) { return 0; } }; struct In { A *operator->(); int get(); };
        struct Out { In operator->(); int /*def:o*/get() { return 0; } };
        int f(Out o) { return o->/*ref:a*/get(1) + o./*ref:o*/get() + o.operator->()->/*ref:a*/get(2); }
    """)


def test_results_of_overloaded_operators():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; };
        struct X { A operator-(); B operator-(int); A operator()(int); B operator()(); A operator++(); B operator++(int); };
        A operator*(X, X); B operator*(X, int);
        int f(X x) {
            return (-x)./*ref:a*/v + (x - 1)./*ref:b*/v + x(1)./*ref:a*/v + x()./*ref:b*/v + (++x)./*ref:a*/v + (x++)./*ref:b*/v
                + (x * x)./*ref:a*/v + (x * 2)./*ref:b*/v;
        }
    """)


def test_stream_operator_returns_its_stream():
    check("""
        struct Log { void /*def:a*/flush() {} template <class T> Log &operator<<(T); }; struct File { void flush(); };
        void f(Log l) { (l << 1 << "x")./*ref:a*/flush(); }
    """)


def test_call_through_pointers_and_references_to_functions():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        typedef A *(*Make)(); using Maker = A(int);
        int f(Make m, Maker *n, A (&r)(), Make all[]) { return m()->/*ref:a*/v + (*n)(1)./*ref:a*/v + r()./*ref:a*/v + (*all[0])()->/*ref:a*/v; }
    """)


def test_pointers_to_members():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; A a; A get(); };
        int f(B b, A B::*field, A (B::*method)()) { return (b.*field)./*ref:a*/v + ((&b)->*method)()./*ref:a*/v; }
    """)


def test_auto_pointer_to_a_function_or_member():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; A a; }; A make();
        int f(B b) { auto g = make; auto h = &make; auto m = &B::a; return g()./*ref:a*/v + h()./*ref:a*/v + (b.*m)./*ref:a*/v; }
    """)


def test_conditional_of_derived_and_base():
    check("""
        struct B { int /*def:b*/v; }; struct D : B { int /*def:d*/v; };
        int f(bool c, D *d, B *b) { return (c ? d : b)->/*ref:b*/v + (c ? nullptr : d)->/*ref:d*/v + (c ? throw 1 : *d)./*ref:d*/v; }
    """)


def test_covariant_return_type():
    check("""
        struct B { virtual B *clone(); int /*def:b*/v; }; struct D : B { D *clone() override; int /*def:d*/v; };
        int f(D *d, B *b) { return d->clone()->/*ref:d*/v + b->clone()->/*ref:b*/v; }
    """)


def test_variable_of_an_unnamed_struct():
    check("""
        struct { struct { int /*def:a*/v; } in; int /*def:b*/v; } one, *two;
        typedef struct { int /*def:c*/v; } T, *PT;
        int f(PT p) { static struct { int /*def:d*/v; } t[] = {{1}}; return one.in./*ref:a*/v + two->/*ref:b*/v + p->/*ref:c*/v + t[0]./*ref:d*/v; }
    """)


def test_range_for_over_a_class_with_free_begin():
    check("""
        namespace n { struct A { int /*def:a*/v; }; struct Bag {}; A *begin(Bag &); A *end(Bag &); }
        struct B { int v; };
        int f(n::Bag bag) { for (auto &x : bag) return x./*ref:a*/v; return 0; }
    """)


def test_this_in_a_lambda_and_a_default_member_initialiser():
    check("""
        struct S { int /*def:a*/v; int w = this->/*ref:a*/v; int f() { return [*this] { return /*ref:a*/v; }() + [self = this] { return self->/*ref:a*/v; }(); } };
        struct T { int v; };
    """)


def test_generic_lambda_parameter_is_unknown():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        auto get = [](auto &x) { return x./*possible:a*/v; };
    """)


def test_qualified_member_access():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; }; struct C : A, B { using Second = B; };
        int f(C *c) { return c->A::/*ref:a*/v + c->Second::/*ref:b*/v + c->::B::/*ref:b*/v; }
    """)


def test_static_member_and_enumerator_through_an_object():
    check("""
        struct A { enum { /*def:a*/max }; static int /*decl:n*/n; }; struct B { enum { max }; static int n; };
        int f(A a) { return a./*ref:a*/max + (&a)->/*ref:n*/n; }
    """)


def test_member_of_an_outside_type_is_left_out():
    check("""
        #include <QString>
        struct A { int /*def:a*/length() { return 0; } };
        int f(QString s, std::string t, A a) { return s.length() + t.length() + a./*ref:a*/length(); }
    """)


def test_inner_variable_of_another_type():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; };
        int f(A x) { { B x; x./*ref:b*/v++; } for (B x;;) if (x./*ref:b*/v) break; do x./*ref:a*/v++; while (0); return x./*ref:a*/v; }
    """)


def test_local_in_needless_brackets():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; } h;
        int f() { A (h); return h./*ref:a*/v; }
    """)


def test_local_pointer_to_a_function_of_named_types():
    check_c("""
        typedef struct { int /*def:a*/v; } A; typedef struct { int v; } B; B next(B); int *row(int);
        int f(A x, int */*def:p*/p) {
            A (*/*def:n*/next)(A);
            row(*/*ref:p*/p)[1] = 0;
            return /*ref:n*/next(x)./*ref:a*/v;
        }
    """)


def test_locals_declared_in_every_form():
    check("""
        struct A { int /*def:a*/v; A(int = 0); }; struct B { int v; } b, c, d, e, g, h, i, j, k;
        template <class, class> using Two = A;
        int f() {
            A b(1), c{2}; A const &d = b; static ::A e; Two<int, B> g; A h; decltype(b) i; [[maybe_unused]] A j;
            A (*k)[2] = nullptr;
            return b./*ref:a*/v + c./*ref:a*/v + d./*ref:a*/v + e./*ref:a*/v + g./*ref:a*/v + h./*ref:a*/v + i./*ref:a*/v + j./*ref:a*/v + (*k)->/*ref:a*/v;
        }
    """)


def test_local_aliases():
    check("""
        struct A { int /*def:a*/v; }; struct T { int v; }; struct U { int v; }; struct V { int v; };
        int f() { typedef A T; using U = T; typedef U *V; V p = nullptr; return p->/*ref:a*/v; }
    """)
