from xnav.model import Row
from xnav.queries.rows import is_test_path, merge, split_name, vimgrep
from xnav.queries.symbol_search.fuzzy import positions, rank

FILES = ["db/db_impl.cc", "db/db_impl.h", "db/dbformat.cc", "doc/bench/db_bench_simple.cc", "util/Arena.cc"]


def test_file_name_beats_scattered_letters():
    assert rank("dbimpl", FILES, 9) == ["db/db_impl.h", "db/db_impl.cc", "doc/bench/db_bench_simple.cc"]


def test_case_matters_only_with_a_capital():
    assert rank("arena", FILES, 9) == rank("Arena", FILES, 9) == ["util/Arena.cc"]
    assert rank("ARENA", FILES, 9) == []


def test_words_match_in_any_order():
    assert rank("impl.h db", FILES, 9) == ["db/db_impl.h"]


def test_pattern_is_not_a_regular_expression():
    assert rank("a[i]^\\", ["a[i]^\\.c", "ai.c"], 9) == ["a[i]^\\.c"]


def test_best_of_a_crowd_survives():
    crowd = [f"m/a/i/n{number}.c" for number in range(500)]
    assert rank("main", [*crowd, "some/long/way/down/main.c"], 3)[0] == "some/long/way/down/main.c"


def test_word_starts_are_preferred():
    assert positions("gmt", "getImmediateMemberType") == [0, 12, 18]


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


def test_quickfix_line_hides_controls_but_keeps_a_path_that_opens():
    assert vimgrep(row("caf\udce9\x1b.c", 3, text="\x1b[2Jx")) == "caf\udce9␛.c:3:1:␛[2Jx"
