"""A printed name selects its test, and no other, in the real framework."""

import os
import re
import shutil
import subprocess

import pytest

# The head of each test, and its name for Catch2 and for doctest.
TITLED = [
    ('TEST_CASE("adds up")', "adds up", "adds up"),
    ('TEST_CASE("a {b} (c)")', "a {b} (c)", "a {b} (c)"),
    ('TEST_CASE("one, two")', r"one\, two", r"one\, two"),
    ('TEST_CASE("at [0]")', r"at \[0]", "at [0]"),
    ('TEST_CASE("[x] first")', r"\[x] first", "[x] first"),
    ('TEST_CASE("~Door closes")', r"\~Door closes", "~Door closes"),
    ('TEST_CASE("~ flips")', "*~ flips", "~ flips"),
    ('TEST_CASE("-x is off")', r"\-x is off", "-x is off"),
    ('TEST_CASE("exclude:this")', "*exclude:this", "exclude:this"),
    ('TEST_CASE("p * q")', "p * q", "p * q"),
    (r'TEST_CASE("\"say\" it")', r'\"say" it', '"say" it'),
    (r'TEST_CASE("c:\\dir\\")', r"c:\\dir\\", r"c:\\dir\\"),
    ('TEST_CASE("in two " // Why.\n\n\n\n  "pieces")', "in two pieces", "in two pieces"),
    (r'TEST_CASE(R"(raw \d)")', r"raw \\d", r"raw \\d"),
    (r'TEST_CASE("caf\u00e9")', "café", "café"),
    (r'TEST_CASE("a tab\tends")', "a tab*", "a tab*ends"),
    ('TEST_CASE(PREFIX "from a macro")', "*from a macro", "*from a macro"),
    ('SCENARIO("it rains")', "Scenario: it rains", "*Scenario: it rains"),
]
FRAMEWORKS = {
    "catch2/catch.hpp": [
        *((head, name) for head, name, _ in TITLED),
        ('TEST_CASE("tagged", "[tag]")', "tagged"),
        ('TEST_CASE_METHOD(Fixture, "with a fixture")', "with a fixture"),
        ('SCENARIO_METHOD(Fixture, "it snows")', "Scenario: it snows"),
        ('TEMPLATE_TEST_CASE("typed", "[tag]", int)', "typed*"),
    ],
    "doctest/doctest.h": [
        *((head, name) for head, _, name in TITLED),
        ('TEST_CASE("decorated" * doctest::description("so"))', "decorated"),
        ('TEST_CASE_FIXTURE(Fixture, "with a fixture")', "with a fixture"),
        ('DOCTEST_TEST_CASE("prefixed")', "prefixed"),
        ('TEST_CASE_TEMPLATE("typed", T, int)', "typed*"),
    ],
    "gtest/gtest.h": [
        ("TEST(Plain, /* Why. */\n Runs)", "Plain.Runs"),
        ("TEST_F(Fixture, Runs)", "Fixture.Runs"),
        ("TEST_P(Many, Runs)", "*Many.Runs/*"),
        ("TYPED_TEST(Typed, Runs)", "Typed/*.Runs"),
    ],
}
PRELUDES = {
    "gtest/gtest.h": "struct Fixture : testing::Test {};\nstruct Many : testing::TestWithParam<int> {};\n"
    "INSTANTIATE_TEST_SUITE_P(All, Many, testing::Values(1));\n"
    "template <class T> struct Typed : testing::Test {};\nTYPED_TEST_SUITE(Typed, testing::Types<int>);\n"
}
BUILDS = {
    "catch2/catch.hpp": (["-DCATCH_CONFIG_MAIN", "-DCATCH_CONFIG_FAST_COMPILE"], ""),
    "doctest/doctest.h": (["-DDOCTEST_CONFIG_IMPLEMENT_WITH_MAIN"], "--test-case="),
    "gtest/gtest.h": (["-lgtest_main", "-lgtest", "-pthread"], "--gtest_filter="),
}


def files_for(header):
    tests = "".join(f"{head} {{ ran({number}); }}\n" for number, (head, _) in enumerate(FRAMEWORKS[header]))
    prelude = PRELUDES.get(header, "struct Fixture {};\n")
    return {
        "support.h": f'#include <{header}>\n#include <cstdio>\n#define PREFIX "made "\n'
        'inline void ran(int number) { printf("ran %d\\n", number + 0); }\n',
        "a_test.cc": f'#include "support.h"\n{prelude}{tests}',
    }


@pytest.mark.parametrize("header", FRAMEWORKS)
def test_the_printed_names(change_of, header):
    tests = change_of(files_for(header), ("+ 0", "- 0")).affected_tests()
    assert [row.scope for batch in tests for row in batch] == [name for _, name in FRAMEWORKS[header]]


@pytest.mark.parametrize("header", FRAMEWORKS)
def test_each_name_selects_its_test(make_tree, header):
    if not (shutil.which("g++") and os.path.exists(f"/usr/include/{header}")):
        pytest.skip(f"g++ or {header} is not installed")
    root, (flags, option) = make_tree(files_for(header)), BUILDS[header]
    subprocess.run(["g++", "a_test.cc", *flags], cwd=root, check=True)

    def ran(selection):
        output = subprocess.run([root / "a.out", option + selection], capture_output=True, text=True, check=False)
        return sorted(map(int, re.findall(r"^ran (\d+)", output.stdout, re.MULTILINE)))

    names = [name for _, name in FRAMEWORKS[header]]
    assert [ran(name) for name in names] == [[number] for number in range(len(names))]
    assert ran((":" if "gtest" in header else ",").join(names)) == list(range(len(names)))


def test_a_test_in_a_suite_of_doctest(change_of):
    files = {
        "a_test.cc": '#include <doctest.h>\nint f() { return 1; }\nTEST_SUITE("s") {\nTEST_CASE("[a]") { f(); }\n}\n'
    }
    tests = change_of(files, ("return 1", "return 2")).affected_tests()
    assert [row.scope for batch in tests for row in batch] == ["[a]"]


FORMS = {
    "TEST(A, B) @": "A.B",
    "GTEST_TEST(A, C) @": "A.C",
    "TEST_F(Rig, B) @": "Rig.B",
    "TEST_P(Rig, C) @": "*Rig.C/*",
    "TYPED_TEST(Typed, B) @": "Typed/*.B",
    "TYPED_TEST_P(Typed, C) @": "*Typed/*.C",
    'TEST_CASE("a", "[tag]") @': "a",
    'TEST_CASE("b") { SECTION("in") @ }': "b",
    'SCENARIO("c") { GIVEN("x") { AND_GIVEN("y") @ } }': "Scenario: c",
    'TEST_CASE_METHOD((Two<int, int>), "d") @': "d",
    'TEMPLATE_TEST_CASE("e", "", int, (Two<int, int>)) @': "e*",
    'TEMPLATE_TEST_CASE_SIG("f", "", ((int N), N), 1, 2) @': "f*",
    'TEMPLATE_PRODUCT_TEST_CASE("g", "", (Typed), (int, long)) @': "g*",
    'TEMPLATE_LIST_TEST_CASE_METHOD(Typed, "h", "", Types) @': "h*",
    'TEST_SUITE("s") { TEST_CASE("i") { SUBCASE("in") @ } }': "i",
    'TEST_CASE_FIXTURE(Rig, "j") @': "j",
    'TEST_CASE_TEMPLATE("k", T, int, long) @': "k*",
    'TEST_CASE_TEMPLATE_DEFINE("l", T, id) @': "l*",
    "BOOST_AUTO_TEST_CASE(m, *utf::timeout(2)) @": "m",
    "BOOST_FIXTURE_TEST_CASE(n, Rig) @": "n",
    "BOOST_AUTO_TEST_CASE_TEMPLATE(o, T, Types) @": "o<*",
    "BOOST_DATA_TEST_CASE(p, data::make({1, 2}), n) @": "p",
    "BOOST_DATA_TEST_CASE_F(Rig, q, data::xrange(2)) @": "q",
    "BOOST_FIXTURE_TEST_SUITE(s, Rig)\nBOOST_AUTO_TEST_CASE(r) @\nBOOST_AUTO_TEST_SUITE_END()": "s/r",
    'UNHEARD_OF_TEST("t", 3) @': "t",
}


def test_every_usual_form_is_found(change_of):
    tests = "\n".join(FORMS).replace("@", "{ gear(); }")
    files = {
        "gear.h": "inline int gear() { return 1; }\n",
        "a_test.cc": f'#include "gear.h"\nstruct Rig {{}};\n{tests}\n',
    }
    rows = [row for batch in change_of(files, ("return 1", "return 2")).affected_tests() for row in batch]
    assert sorted(row.scope for row in rows if row.exact) == sorted(FORMS.values())


def test_a_suites_fixture_affects_its_cases(change_of):
    text = (
        "struct Rig { Rig() { int n = 1; } };\nBOOST_FIXTURE_TEST_SUITE(s, Rig)\n"
        "BOOST_AUTO_TEST_CASE(a) {}\nBOOST_AUTO_TEST_SUITE_END()\n"
    )
    tests = change_of({"a_test.cc": text}, ("= 1", "= 2")).affected_tests()
    assert [row.scope for batch in tests for row in batch] == ["s/a"]
