"""A framework's macros mean the same whether its headers are in the tree or not."""

import shutil
from pathlib import Path

import pytest

from tests.marks import check, check_c, opened


def outline(source, path="main.cpp"):
    with opened(source, path) as tree:
        return [(each.row.kind, each.row.symbol) for each in tree.navigator.outline(path)]


MOCKS = """
    #include <gmock/gmock.h>
    template <class A, class B> struct /*def:t*/Two { int /*def:v*/left; }; struct Other { int left; };
    struct Oven { virtual int heat(int) = 0; virtual int heat(int) const = 0; virtual void six(int, int, int, int, int, int); };
    struct Fake : Oven {
        MOCK_METHOD(int, /*decl:a*/heat, (int degrees), (override));
        MOCK_METHOD(int, /*decl:b*/heat, (int), (noexcept, override, const));
        MOCK_METHOD((/*ref:t*/Two<int, int>), /*decl:c*/both, ((/*ref:t*/Two<int, int>) two, int));
        MOCK_METHOD6(/*decl:d*/six, void(int, int, int, int, int, int));
        MOCK_CONST_METHOD0(/*decl:e*/dial, /*ref:t*/Two<int, int> *());
    };
    struct Kitchen : testing::Test { testing::StrictMock<Fake> /*def:s*/strict; };
    TEST_F(Kitchen, Heats) {
        using ::testing::NiceMock;
        NiceMock<Fake> nice;
        const Fake &fixed = nice;
        EXPECT_CALL(nice, /*ref:a*/heat(1));
        ON_CALL(/*ref:s*/strict, /*ref:d*/six);
        nice./*ref:c*/both({}, fixed./*ref:b*/heat(1))./*ref:v*/left = /*ref:s*/strict./*ref:e*/dial()->/*ref:v*/left;
    }
    template <class T> struct Typed : testing::Test { int /*def:n*/tally; }; struct Count { int tally; };
    TYPED_TEST(Typed, Counts) { EXPECT_EQ(this->/*ref:n*/tally, 0); }
"""
CATCH = """
    #include <catch2/catch.hpp>
    namespace rigs { template <class A, class B> struct Pair { int /*def:a*/teeth; }; struct Rig { int /*def:b*/teeth; }; }
    template <class T> struct Typed { int /*def:c*/teeth; };
    struct /*def:g*/Gear {};
    TEST_CASE_METHOD((rigs::Pair<int, int>), "one", "[tag]") { CHECK(/*ref:a*/teeth); }
    TEST_CASE_METHOD(rigs::Rig, "two") { DYNAMIC_SECTION("at " << /*ref:b*/teeth) { CHECK(/*ref:b*/teeth); } }
    TEMPLATE_TEST_CASE_METHOD(Typed, "three", "", int) { CHECK(this->/*ref:c*/teeth); }
    TEMPLATE_TEST_CASE("four", "", int, /*ref:g*/Gear) { TestType made; }
"""
DOCTEST = """
    #include <doctest/doctest.h>
    struct Rig { int /*def:a*/teeth; }; struct Other { int teeth; }; struct /*def:o*/Kind {};
    TEST_SUITE("mill") { TEST_CASE_FIXTURE(Rig, "one" * doctest::skip()) { SUBCASE("in") { CHECK(/*ref:a*/teeth); } } }
    TEST_CASE_TEMPLATE("two", /*def:t*/Kind, int) { /*ref:t*/Kind made; }
"""
BOOST = """
    #include <boost/test/data/test_case.hpp>
    struct Pond { int /*def:a*/fathoms; }; struct Well { int /*def:b*/fathoms; }; int /*def:g*/fathoms, /*def:o*/ripple;
    int /*def:d*/ripples() { return 0; }
    BOOST_FIXTURE_TEST_SUITE(ponds, Pond)
    BOOST_AUTO_TEST_SUITE(inner)
    BOOST_AUTO_TEST_CASE(one) { BOOST_TEST(/*ref:a*/fathoms); }
    BOOST_AUTO_TEST_SUITE_END()
    BOOST_DATA_TEST_CASE(two, data::make(/*ref:d*/ripples()), /*def:p*/ripple) { BOOST_TEST(/*ref:a*/fathoms == /*ref:p*/ripple); }
    BOOST_DATA_TEST_CASE_F(Well, three, data::make({1, 2})) { BOOST_TEST(/*ref:b*/fathoms == sample); }
    BOOST_AUTO_TEST_CASE_TEMPLATE(four, T, Types) { BOOST_TEST(/*ref:a*/fathoms); }
    BOOST_AUTO_TEST_SUITE_END()
    BOOST_AUTO_TEST_CASE(five) { BOOST_TEST(/*ref:g*/fathoms); }
"""
FRAMEWORKS = {"gmock gtest": MOCKS, "catch2": CATCH, "doctest": DOCTEST, "boost/test": BOOST}


@pytest.mark.parametrize("folders", FRAMEWORKS)
def test_with_no_headers_in_the_tree(folders):
    check(FRAMEWORKS[folders])


@pytest.mark.parametrize("folders", FRAMEWORKS)
def test_with_the_real_headers_in_the_tree(folders):
    if not all(Path("/usr/include", folder).is_dir() for folder in folders.split()):
        pytest.skip(f"{folders} is not installed")

    def answers(*copied):
        with opened(FRAMEWORKS[folders]) as tree:
            navigator = tree.navigator
            for folder in copied:
                shutil.copytree(Path("/usr/include", folder), Path(navigator.root, folder))
            navigator.refresh()
            symbols = [navigator.symbols_at(mark.location)[0] for mark in tree.marks]
            rows = (row for each in symbols for batch in navigator.references(each) for row in batch)
            return [(row.location, row.symbol, row.scope, row.exact) for row in rows if row.path == "main.cpp"]

    assert answers(*folders.split()) == answers()


def test_a_macro_that_only_shares_a_frameworks_name_is_the_trees_own():
    check_c("""
        //- check.h
        #define TEST(name) void name(void)
        #define DEFINE_bool(name) int name
        //- main.c
        #include "check.h"
        DEFINE_bool(/*def:v*/loud);
        TEST(/*def:a*/adds) { /*ref:v*/loud = 1; }
        int main(void) { /*call:a*/adds(); }
    """)


def test_each_titled_test_is_a_function_of_its_own():
    source = 'TEST_CASE("adds up") {}\nSCENARIO("it rains", "[wet]") {}\n'
    assert outline(source) == [("function", "test_adds_up"), ("function", "test_it_rains_wet")]


def test_old_mock_methods_override():
    with opened("""
        struct Oven { virtual int /*decl:a*/dial(char) const = 0; virtual int /*decl:b*/dial(char) = 0; };
        struct Fake : Oven { MOCK_CONST_METHOD1(/*decl:c*/dial, int(char)); MOCK_METHOD1_WITH_CALLTYPE(X, /*decl:d*/dial, int(char)); };
    """) as tree:
        assert [tree.labels(tree.navigator.overrides(tree.symbol(each))) for each in "ab"] == [["c"], ["d"]]


def test_flags_are_one_symbol_across_files():
    with opened("""
        //- a.cc
        DEFINE_int32(port, 80, "Where to listen.");
        int a() { return /*ref:a*/FLAGS_port; }
        //- b.cc
        DECLARE_int32(port);
        int b() { return /*ref:b*/FLAGS_port; }
        //- c.cc
        DEFINE_string(host, "", "");
        //- d.cc
        DECLARE_string(host);
        int d() { return /*ref:d*/FLAGS_host.size(); }
    """) as tree:
        navigator = tree.navigator
        assert [(row.path, row.line, row.exact) for row in navigator.definitions(tree.symbol("d"))] == [
            ("c.cc", 1, True)
        ]
        rows = [row for batch in navigator.references(tree.symbol("b")) for row in batch if row.exact]
        assert sorted(tree.labels(rows)) == ["a", "a.cc:1:14", "b", "b.cc:1:15"]


def test_gobject_types_across_files():
    source = """
        //- kite.h
        G_DECLARE_DERIVABLE_TYPE(ToyKite, toy_kite, TOY, KITE, GObject)
        struct _ToyKiteClass { GObjectClass parent_class; void (*/*def:f*/fly)(ToyKite *); };
        struct other { int fly, height; };
        //- kite.c
        #include "kite.h"
        typedef struct { int /*def:h*/height; } ToyKitePrivate;
        static void /*def:i*/iface_init(void *iface) {}
        G_DEFINE_TYPE_WITH_CODE(ToyKite, toy_kite, G_TYPE_OBJECT,
            G_ADD_PRIVATE(ToyKite) G_IMPLEMENT_INTERFACE(TOY_TYPE, /*ref:i*/iface_init))
        static void toy_kite_class_init(ToyKiteClass *klass) { klass->/*ref:f*/fly = 0; }
        static void toy_kite_init(ToyKite *self) { toy_kite_get_instance_private(self)->/*ref:h*/height = 1; }
        //- main.c
        #include "kite.h"
        void play(void *toy) { TOY_KITE_GET_CLASS(toy)->/*ref:f*/fly(TOY_KITE(toy)); toy_kite_get_type(); }
    """
    check_c(source)
    with opened(source) as tree:
        symbol = tree.navigator.find("toy_kite_get_type")[0]
        assert [row.path for row in tree.navigator.definitions(symbol)] == ["kite.c"]


def test_com_interfaces():
    check("""
        interface DECLSPEC_UUID("1") DECLSPEC_NOVTABLE /*def:a*/IValve : public IUnknown { STDMETHOD(/*decl:s*/Shut)() PURE; };
        DECLARE_INTERFACE_(/*def:b*/IGauge, IUnknown) { STDMETHOD_(ULONG, /*decl:r*/Shut)(THIS) PURE; };
        void stop(/*ref:a*/IValve *v, /*ref:b*/IGauge *g) { v->/*call:s*/Shut(); g->/*call:r*/Shut(); }
    """)
    check_c("struct usb { int /*def:i*/interface; }; int f(struct usb *u) { return u->/*ref:i*/interface; }")


def test_maps_hold_entries_that_nothing_defines():
    check("""
        struct Other { void OnGo(); int OnMade(int); };
        class Pane : public CWindowImpl<Pane> {
            BEGIN_MSG_MAP(Pane)
                MSG_WM_CREATE(/*ref:m*/OnMade)
                REFLECT_NOTIFICATIONS()
            ALT_MSG_MAP(1)
                COMMAND_HANDLER(ID, CODE, /*ref:m*/OnMade)
            END_MSG_MAP()
            int /*def:m*/OnMade(int) { return 0; }
        };
        class Box : public CDialog { DECLARE_MESSAGE_MAP() afx_msg void /*decl:g*/OnGo(); };
        IMPLEMENT_DYNAMIC(Box, CDialog)
        BEGIN_MESSAGE_MAP(Box, CDialog)
            ON_WM_PAINT()
            ON_COMMAND(ID_GO, /*ref:g*/OnGo)
            ON_BN_CLICKED(ID_GO, &Box::/*ref:g*/OnGo)
        END_MESSAGE_MAP()
        void Box::/*def:g*/OnGo() {}
    """)


def test_cpython():
    check_c("""
        typedef struct { PyObject_VAR_HEAD long /*def:n*/notches; } Tally; struct stick { long notches; }; int /*def:i*/ignored;
        static PyObject */*def:b*/bump(PyObject *self, PyObject *Py_UNUSED(ignored)) {
            PyObject_New(Tally, 0)->/*ref:n*/notches = 0;
            Py_RETURN_NONE;
        }
        static PyTypeObject /*def:t*/type = { PyVarObject_HEAD_INIT(NULL, 0) .tp_new = /*ref:b*/bump };
        PyMODINIT_FUNC PyInit_tally(void) { return PyType_Ready(&/*ref:t*/type); }
    """)


def test_pybind11():
    check("""
        struct Pet { virtual int /*def:a*/age(int) { return 0; } }; int /*def:o*/m;
        struct PyPet : Pet { int age(int n) override { PYBIND11_OVERRIDE(int, Pet, /*call:a*/age, n); } };
        PYBIND11_MODULE(pets, /*def:m*/m) { py::class_<Pet>(/*ref:m*/m, "Pet").def("age", &Pet::/*ref:a*/age); }
    """)


@pytest.mark.parametrize("path", ["main.c", "main.cpp"])
@pytest.mark.parametrize(
    "head",
    ['SPEC("it turns", 3)', "ZTEST(mill, turns)", 'describe("a mill")', "static ISR(TIMER)", "HOOK(a.b,\n 1 + 2)"],
)
def test_an_unknown_macro_before_a_body_makes_a_function(head, path):
    source = (
        f"int /*def:g*/gear(void) {{ return 0; }}\n{head}\n{{ int /*def:n*/n = /*call:g*/gear(); /*ref:n*/n++; }}\n"
    )
    check(source, path)
    assert [kind for kind, _ in outline(source, path)] == ["function", "function"]


def test_an_unknown_macro_keeps_its_parameters_and_its_class():
    check("""
        struct Job { int /*def:v*/v; }; struct Other { int v; };
        HANDLER(start, Job */*def:j*/job) { /*ref:j*/job->/*ref:v*/v++; }
        struct RGB { int /*def:r*/v; /*def:c*/RGB(int) {} public: CHECKED("it") { /*ref:r*/v++; } };
    """)


@pytest.mark.parametrize("path", ["main.c", "main.cpp"])
@pytest.mark.parametrize(
    "kind", ["unsigned long", "static short", "unsigned", "long long", "int", "struct s", "u64", "char *"]
)
@pytest.mark.parametrize("macro", ["__hot", "HOT_DATA", "__aligned(8)", "__hot __aligned(8) = {0}", "[2] __hot"])
def test_an_unknown_attribute_after_a_declarator(kind, macro, path):
    check(f"{kind} /*def:a*/uptime {macro};\nvoid *f(void) {{ return &/*ref:a*/uptime; }}\n", path)


def test_a_first_field_that_is_a_struct_is_a_base_and_not_unused():
    with opened("struct kite { GObject parent; GObject spare; }; struct row { int first; };", "main.c") as tree:
        names = {row.name for batch in tree.navigator.unused() for row in batch}
        assert names & {"parent", "spare", "first"} == {"spare", "first"}


def test_an_argument_of_an_unknown_macro_before_a_body_is_no_exact_use():
    check_c("int /*def:t*/turns(void) { return 0; }\nZTEST(mill, /*possible:t*/turns) { /*call:t*/turns(); }\n")
