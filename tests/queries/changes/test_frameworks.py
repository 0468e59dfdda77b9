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
