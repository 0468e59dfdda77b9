"""`$` stands before a function's name, `@` before each token that calls it, and `?` before each that may."""

import re
from itertools import chain

import pytest

from tests.marks import check
from xnav.model import Location

MARK = re.compile(r"[$@]|\?(?=\S)")

OPERATORS = {
    "subscript": "struct A { int $operator[](int); }; struct B { int operator[](int); };"
    " int f(A a, B b, int *p) { return a@[0] + b[0] + p[0]; }",
    "const twin": "struct A { int &operator[](int); int $operator[](int) const; };"
    " int f(A a, const A &c) { return a[0] + c@[0]; }",
    "free": "struct A {}; bool $operator==(A, A); bool f(A a, A b, int n) { return a @== b && n == 1; }",
    "rewritten": "struct A { bool $operator==(const A &) const; }; bool f(A a) { return a @!= a; }",
    "three-way": "struct A { int $operator<=>(const A &) const; }; bool f(A a) { return a @< a || a @>= a; }",
    "reversed": "struct A { bool $operator==(int) const; }; bool f(A a) { return 1 @== a; }",
    "postfix": "struct A { A &operator++(); A $operator++(int); }; void f(A a) { ++a; a@++; }",
    "unary": "struct A { A $operator-(); A operator-(A); }; A f(A a) { return a - @-a; }",
    "assignment": "struct A { A &$operator+=(int); A &operator+=(A); }; void f(A a) { a @+= 1; a += a; }",
    "arrow": "struct T { int n; }; struct A { T *$operator->(); }; int f(A a, T *t) { return a@->n + t->n; }",
    "functor": "struct A { int $operator()(int); int operator()(); }; int f(A a) { return a@(1) + a() + A()@(2); }",
    "stream": "struct A {}; std::ostream &$operator<<(std::ostream &, const A &);"
    " void f(A a) { std::cout << 1 @<< a << 2; }",
    "by argument": "namespace n { struct A {}; A $operator+(A, A); } void f(n::A a) { a @+ a; }",
    "enum": "enum class E { X }; E $operator|(E, E); E f() { return E::X @| E::X; }",
    "spelled": "struct A { int $operator[](int); }; int f(A a) { return a.@operator[](1); }",
    "in a loop": "struct I { int $operator*(); I &operator++(); bool operator!=(I); };"
    " struct R { I begin(); I end(); }; void f(R r) { for (int n @: r) {} }",
    "suffix": 'long $operator""_deg(unsigned long long); long operator""_deg(long double);'
    " long f() { return 1@_deg + 1.5_deg; }",
    "suffix of an argument": 'long $operator""_id(const char *, size_t); void g(long, long);'
    ' void f() { g("a"@_id, "b"@_id); }',
    "truth": "struct A { explicit $operator bool() const; };"
    " int f(A a) { if (@a) return 1; while (!@a) {} if (A @b = a) {} return @a ? 1 : 0; }",
    "conversion": "struct A { $operator int() const; }; void g(int); int f(A a) { g(@a); int n = @a; return @a + 1; }",
    "allocation": "struct A { void *$operator new(size_t); }; void f() { @new A; new int; }",
    "through other files": "struct A { int $operator[](int); }; struct B { std::vector<A> all; }; using C = B;"
    " C &get();\nint f() { auto &c = get(); return c.all[0]@[1]; }",
    "unknown operands": "struct A {}; bool $operator==(A, A); bool f(A a) { return lost(a) ?== lost(a); }",
}
CONSTRUCTORS = {
    "conversion": "struct A { $A(int); A(const char *); }; void g(const A &); A a = @1;"
    ' A f() { g(@2); g("x"); return @3; }',
    "from a wide sum": "struct A { A(int); $A(__int128); }; A f(__int128 n) { return @n + 1; }",
    "from a precise sum": "struct A { A(int); $A(long double); }; A f(long double n) { return @n + 1; }",
    "beside a doubtful template": "template <class T, int = lost(T())> struct Is { typedef T Type; };"
    " template <class T> struct Is<T, 1> { typedef void Type; };"
    " struct A { template <class T, class = typename Is<T>::Type> A(T &&); $A(bool); }; A f(bool b) { return @b; }",
    "braces": "struct A { $A(int, int); }; void g(A); A f() { g(@{1, 2}); @A a{1, 2}; return @{3, 4}; }",
    "list": "struct A { $A(std::initializer_list<int>); A(int, int); }; void g(A); void f() { g(@{1, 2}); A b(1, 2); }",
    "elements": "struct A { $A(int); }; std::vector<A> all = {@1, @2}; A some[] = {@3, @4}; A *none{nullptr};",
    "copy": "struct A { A(); $A(const A &); A(A &&); }; void g(A); A f(A a) { g(@a); g(A()); A b = @a; return b; }",
    "emplace": "struct A { explicit $A(int); }; void f(std::vector<A> &v, std::map<int, A> &m)"
    " { v.@emplace_back(1); m.@try_emplace(1, 2); std::make_unique<@A>(3); }",
    "member": "struct A { $A(); A(int); }; struct B { A a; @B() {} B(int) : a(1) {} B(long) : B() {} };",
    "base": "struct A { $A(); A(int); }; struct B : A { @B() {} B(int) : A(1) {} B(const B &) = default; };",
    "made by the compiler": "struct A { $A(); }; struct B { A a; }; void f() { @B b; B *p; }",
    "inherited": "struct A { $A(int); }; struct B : A { using A::A; }; void f() { @B b(1); }",
    "alias": "struct A { $A(int); }; typedef A B; void f() { @B b(1); }",
    "initialiser": "struct A { $A(int); }; struct B { A a, b = @1; A *p; B() : @a(2), p(0) {} };",
    "default argument": "struct A { $A(int); }; void f(A a = @1);",
    "unknown argument": "struct A { $A(int); }; void f() { ?A a(lost()); }",
}
DESTRUCTORS = {
    "scope": "struct A { $~A(); }; void f(A &r, A *p) { A @a; A @b[2]; A &c = r; }",
    "delete": "struct A { $~A(); }; void f(A *p) { @delete p; @delete[] p; }",
    "owner": "struct A { $~A(); }; struct B { std::unique_ptr<A> a; A *p; @~B() {} };"
    " void f() { std::vector<A> @v; std::shared_ptr<A> ?s; }",
    "temporary": "struct A { $~A(); void g(); }; A make(); void f() { @make(); @make().g(); }",
}
CASES = {f"{sort}: {name}": text for sort, cases in (
    ("operator", OPERATORS), ("constructor", CONSTRUCTORS), ("destructor", DESTRUCTORS)
) for name, text in cases.items()}  # fmt: skip


def marked(source):
    for number, line in enumerate(source.split("\n"), 1):
        for earlier, mark in enumerate(MARK.finditer(line)):
            yield mark[0], Location("a.cpp", number, mark.start() - earlier + 1)


@pytest.mark.parametrize("name", CASES)
def test_each_call_is_a_row_at_its_cause(open_tree, name):
    source = CASES[name]
    navigator = open_tree({"a.cpp": MARK.sub("", source)})
    marks = list(marked(source))
    [symbol] = navigator.symbols_at(next(place for mark, place in marks if mark == "$"))
    rows = [row for row in chain.from_iterable(navigator.references(symbol)) if row.role == "call"]
    assert [("@" if row.exact else "?", row.location) for row in rows] == [each for each in marks if each[0] != "$"]
    for row in rows:
        if row.exact:
            leads = navigator._analysis.called_at(row.location) + navigator.symbols_at(row.location)
            assert symbol.location in [each.location for each in leads]
    navigator.deepen_index()
    again = navigator.at(None)
    again.refresh()
    assert [row for row in chain.from_iterable(again.references(symbol)) if row.role == "call"] == rows
    again.close()


def test_only_a_sign_or_the_name_itself_is_spelled(open_tree):
    navigator = open_tree({"a.cpp": "struct A { A(int); ~A(); A operator+(A); };\nvoid f() { A a(1); a + 2; }"})
    rows = chain.from_iterable(navigator.callees(navigator.find("f")[0]))
    assert [(row.name, row.symbol, row.implicit) for row in rows] == [
        ("A", "A::A", False),
        ("a", "A::~A", True),
        ("+", "A::operator+", False),
        ("2", "A::A", True),
        ("2", "A::~A", True),
    ]


def test_call_path_goes_through_a_destructor_and_an_operator(open_tree):
    source = """
        void leaf() {}
        struct Cell { void operator++() { leaf(); } };
        struct Guard { Cell cell; ~Guard() { ++cell; } };
        void top() { Guard guard; }
    """
    navigator = open_tree({"a.cpp": source})
    path = next(navigator.call_paths(navigator.find("top"), navigator.find("leaf")), [])
    assert [row.symbol for row in path] == ["Guard::~Guard", "Cell::operator++", "leaf"]


def test_an_operator_is_unused_only_if_no_template_could_call_it(open_tree):
    source = """
        struct Kept { bool operator<(Kept) { return true; } };
        struct Sorted { bool operator<(Sorted) { return true; } };
        struct Idle { Idle(int) {} Idle(long, long) {}
            int operator[](int) { return 0; } int operator*() { return 0; } };
        int main() { std::set<Kept> kept; Sorted two[2]; std::sort(two, two + 2);
            Idle idle = 1; return *idle + kept.size(); }
    """
    navigator = open_tree({"a.cpp": source})
    assert [row.symbol for row in chain.from_iterable(navigator.unused())] == ["Idle::Idle", "Idle::operator[]"]


def test_mutation():
    check("""
        struct Box { void fill(); int size() const; int &at(int); int at(int) const; };
        void take(Box &); void look(const Box &); void copy(Box);
        Box /*def:a*/box;
        std::vector<int> /*def:b*/all;
        int /*def:c*/count;
        Box */*def:d*/pointer;
        void f() {
            /*mutate:a*/box.fill(); /*read:a*/box.size(); /*read:a*/box.at(1);
            take(/*mutate:a*/box); look(/*read:a*/box); copy(std::move(/*mutate:a*/box));
            /*mutate:b*/all.push_back(/*read:c*/count); /*read:b*/all.begin(); /*read:b*/all[0];
            std::cin >> /*mutate:c*/count; std::cout << /*read:c*/count;
            /*read:d*/pointer->fill();
        }
    """)


def test_generic_lambda_takes_its_parameters_from_its_callee():
    check("""
        struct A { int /*def:a*/n; }; struct B { int n; };
        void visit(std::function<void(B &, A &)>);
        template <class Range, class F> void each(Range &, F);
        void f(std::vector<A> &all) {
            std::sort(all.begin(), all.end(), [](auto &x, auto &y) { return x./*ref:a*/n < y./*ref:a*/n; });
            std::accumulate(all.begin(), all.end(), B(), [](auto sum, auto &x) { return sum.n + x./*ref:a*/n; });
            visit([](auto &b, auto &a) { return b.n + a./*ref:a*/n; });
            each(all, [](auto &x) { return x./*possible:a*/n; });
        }
    """)


def test_range_views():
    check("""
        struct A { int /*def:a*/n; }; struct B { A a; int /*def:b*/n; };
        void f(std::vector<B> &all, std::map<int, A> &table) {
            for (auto &b : all | std::views::filter([](auto &x) { return x./*ref:b*/n; }) | std::views::reverse)
                b./*ref:b*/n;
            for (auto a : all | std::views::transform([](auto &x) { return x.a; })) a./*ref:a*/n;
            for (auto &a : std::views::values(table)) a./*ref:a*/n;
        }
    """)


def test_explicit_specialisation_of_a_function():
    check("""
        template <class T> T /*def:a*/twice(T t) { return t; }
        template <> int /*def:b*/twice<int>(int n) { return n; }
        template <> char /*def:c*/twice(char c) { return c; }
        void f() { /*ref:b*/twice(1); /*ref:c*/twice('c'); /*ref:a*/twice(1.0); /*ref:b*/twice<int>('c'); }
    """)
