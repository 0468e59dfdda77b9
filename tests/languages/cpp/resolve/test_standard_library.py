"""Standard types are not in the tree, but lead back into it."""

from tests.marks import check, check_c


def test_smart_pointers():
    check("""
        struct A { int /*def:a*/reset() { return 0; } };
        void f(std::unique_ptr<A> u, std::weak_ptr<A> w, std::unique_ptr<A[]> all) {
            u->/*ref:a*/reset(); u.reset(); w.lock()->/*ref:a*/reset(); all[0]./*ref:a*/reset(); std::make_shared<A>().get()->/*ref:a*/reset();
        }
    """)


def test_containers():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; };
        using namespace std;
        int f(vector<vector<A>> x, map<A, unique_ptr<B>> m, array<B, 2> r, queue<A *> q) {
            for (auto &[key, value] : m) return key./*ref:a*/v + value->/*ref:b*/v;
            for (vector<A>::iterator it = x[0].begin();;) return it->/*ref:a*/v;
            return x.at(0).back()./*ref:a*/v + m.find(A())->second->/*ref:b*/v + r.rbegin()->/*ref:b*/v + q.front()->/*ref:a*/v;
        }
    """)


def test_get_by_index_and_by_type():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; };
        int f(std::tuple<A, B> t, std::pair<A, B> p, std::variant<A, B> x) {
            return std::get<1>(t)./*ref:b*/v + std::get<0>(p)./*ref:a*/v + std::get<B>(x)./*ref:b*/v + std::get_if<0>(&x)->/*ref:a*/v;
        }
    """)


def test_optional_function_and_wrappers():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        int f(std::optional<A> o, std::function<A *(int)> g, std::atomic<A *> p, std::reference_wrapper<A> r) {
            return o->/*ref:a*/v + o.value()./*ref:a*/v + g(1)->/*ref:a*/v + p.load()->/*ref:a*/v + r.get()./*ref:a*/v;
        }
    """)


def test_algorithms_and_iterator_arithmetic():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        int f(std::vector<A> x) {
            auto it = std::find_if(x.begin(), x.end(), [](const A &a) { return a./*ref:a*/v; });
            return (it + 1)->/*ref:a*/v + (*--it)./*ref:a*/v + std::prev(x.end())->/*ref:a*/v + std::max(x[0], x[1])./*ref:a*/v;
        }
    """)


def test_ranges():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        int f(std::vector<A> x) {
            for (auto &a : x | std::views::reverse) return a./*listed:a*/v;
            return std::ranges::find(x, A())->/*ref:a*/v;
        }
    """)


def test_casts_and_invocation():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; }; A make();
        int f(std::any x, long n, A *p) {
            return std::any_cast<A>(x)./*ref:a*/v + std::bit_cast<A *>(n)->/*ref:a*/v + std::launder(p)->/*ref:a*/v
                + std::invoke(make)./*ref:a*/v + std::async(make).get()./*ref:a*/v;
        }
    """)


def test_deduced_standard_types():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; };
        int f(A a, B b) { std::pair p{a, b}; std::vector all{a, a}; return p.second./*ref:b*/v + all[0]./*ref:a*/v; }
    """)


def test_class_derived_from_a_container():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; int /*def:s*/size() { return 0; } };
        struct List : std::vector<A> { int f() { return front()./*ref:a*/v + (*this)[1]./*ref:a*/v + size(); } };
    """)


def test_specialising_std_hash_leaves_std_whole():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; };
        namespace std { template <> struct hash<A> { size_t operator()(const A &a) const { return a./*ref:a*/v; } }; }
        int f(std::vector<A> x) { return x[0]./*ref:a*/v; }
    """)


def test_own_class_named_like_a_standard_one():
    check("""
        namespace my { template <class T> struct /*def:a*/vector { int /*def:s*/size() { return 0; } }; }
        int f(my::/*ref:a*/vector<int> a, std::vector<int> b) { return a./*ref:s*/size() + b.size(); }
    """)


def test_own_definition_of_a_c_library_function():
    check_c("""
        //- string.h
        unsigned long /*decl:a*/strlen(const char *);
        //- string.c
        #include "string.h"
        unsigned long /*def:a*/strlen(const char *s) { return *s ? 1 + /*ref:a*/strlen(s + 1) : 0; }
    """)
