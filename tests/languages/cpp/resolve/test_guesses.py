"""A guess is tried only where the rules give nothing, and is never exact."""

import pytest

from tests.marks import check, opened


def test_a_factory_is_not_a_cast():
    check("""
        struct Pear { int /*def:a*/weight; };
        template <class T> struct Box { int /*def:b*/weight; };
        template <class T> auto wrap(Pear *) { return Box<T>{}; }
        int heft(Pear *pear) { return wrap<Pear>(pear)./*ref:b*/weight + pear->/*ref:a*/weight; }
    """)


def test_a_cast_that_the_rules_can_follow_is_exact():
    check("""
        struct Node { int size(); };
        struct Leaf : Node { int /*decl:a*/size(); };
        template <class T> struct simplified { using type = T; };
        template <class T> constexpr bool is_simple = std::is_same_v<T, typename simplified<T>::type>;
        template <class To, class From> struct result { using type = To &; };
        template <class To, class From> struct result<To, From *> { using type = To *; };
        template <class To, class From, class = void> struct caster { static typename result<To, From>::type cast(From); };
        template <class To, class From> struct caster<To, From, std::enable_if_t<!is_simple<From>>> { static Node *cast(From); };
        template <class To, class From> decltype(auto) as(From *from) { return caster<To, From *>::cast(from); }
        int measure(Node *node) { return as<Leaf>(node)->/*ref:a*/size(); }
    """)


def test_an_alias_of_a_template_from_outside_the_tree():
    check("""
        struct Tank {};
        template <class T> using /*def:a*/Filler = std::back_insert_iterator<T>;
        auto fill(Tank &tank) { return /*ref:a*/Filler<Tank>(tank); }
    """)


GUESSES = {
    "only one class in sight": """
        struct Door { void /*decl:a*/open(); };
        void enter() { lookup()->/*possible:a*/open(); }
    """,
    "as a cast's is": """
        struct File { void open(); }; struct Door { void /*decl:a*/open(); };
        template <class To, class From> typename outside::result<To, From>::type convert(From);
        template <class To, class From> auto narrow(From from) { return unknown_builtin(from); }
        void enter(File *file) { auto *door = narrow<Door>(file); door->/*possible:a*/open(); }
    """,
    "its first template argument": """
        struct File { void open(); }; struct Door { void /*decl:a*/open(); };
        void enter(boost::intrusive_ptr<Door> door) { door->/*possible:a*/open(); }
    """,
    "depends on a template argument": """
        template <class T> struct Base { void /*decl:a*/open(); };
        template <class T> struct Door : Base<T> { void enter() { /*possible:a*/open(); } };
    """,
    "its operand's class": """
        struct File { void open(); }; struct Path { void /*decl:a*/open(); };
        void enter(Path path) { (path / "door")./*possible:a*/open(); }
    """,
    "may have its own": """
        template <class T, bool Small = outside::is_small<T>::value> struct Store { void /*decl:a*/put(); };
        template <class T> struct Store<T, true> { void put(); };
        void keep(Store<int> store) { store./*possible:a*/put(); }
    """,
    "elements of its argument": """
        struct File { void open(); }; struct Door { void /*decl:a*/open(); };
        template <class T> struct View { template <class Range> View(Range &); T *begin(); T *data(); };
        void enter(std::vector<Door> doors) { View(doors).data()->/*possible:a*/open(); }
    """,
}


@pytest.mark.parametrize("reason", GUESSES)
def test_a_guess_leads_to_its_symbol_and_gives_its_reason(reason):
    with opened(GUESSES[reason]) as tree:
        declared, used = sorted(tree.marks, key=lambda mark: mark.word)
        symbol = tree.navigator.symbols_at(used.location)[0]
        assert (symbol.location, reason in symbol.doubt) == (declared.location, True)
        rows = [row for batch in tree.navigator.references(tree.symbol("a")) for row in batch]
        assert [(row.location, row.exact) for row in rows] == [(declared.location, True), (used.location, False)]


def test_a_guess_does_not_hide_a_use_from_the_other_candidates():
    check("""
        struct File { void /*decl:a*/open(); }; struct Door { void open(); };
        void enter(boost::handle<Door> door) { door->/*possible:a*/open(); }
    """)
