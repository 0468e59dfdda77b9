from xnav.model import Row
from xnav.model.rows import is_test_path, merge, split_name


def test_test_files_are_told_by_their_names():
    tests = ["tests/a.c", "a/unittests/b.cpp", "db/db_test.cc", "test_a.c", "ADT/MapTest.cpp", "test.c"]
    others = ["latest/a.c", "contest.c", "attest_key.c", "lib/testament.c"]
    assert [path for path in tests + others if is_test_path(path)] == tests


def test_conversion_function_keeps_its_whole_name():
    assert split_name("a::B::operator std::string") == ("a::B", "operator std::string")


def row(path, line, exact=True, text=""):
    return Row(path, line, 1, "x", "x", "variable", "read", exact, "", text)


def test_merged_answers_have_one_batch_a_file_and_prefer_exact_rows():
    first = [[row("a", 2, exact=False)], [], [row("c", 1)]]
    second = [[row("a", 1), row("a", 2)], [row("b", 1)]]
    assert list(filter(None, merge([first, second]))) == [[row("a", 1), row("a", 2)], [row("b", 1)], [row("c", 1)]]
