from xnav.fuzzy import positions, rank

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
