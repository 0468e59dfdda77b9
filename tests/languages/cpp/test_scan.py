import random

import pytest

from xnav.languages.cpp.scan import scan
from xnav.languages.words import file_words, held_words, search_words


def test_words_are_distinct_and_folded():
    assert sorted(file_words(b"int Foo_1 = foo_1+0x1F; // see").split()) == [b"0x1f", b"foo_1", b"int", b"see"]


@pytest.mark.parametrize("word", ["quoted", "größe", "GRÖßE", "a$b", "日本語"])
def test_a_file_lists_the_search_words_of_each_word_in_it(word):
    words = file_words("int größe, a$b; // “quoted” 日本語です".encode()).decode().split(" ")
    assert search_words(word) and set(search_words(word)) <= set(words)


def test_a_pass_over_the_text_agrees_with_its_words():
    pieces = ["a", "B", "ab", "_", "1", " ", "\n", "$", "é", "-"]
    chance, hits = random.Random(1), 0
    for _ in range(3000):
        text, wanted = (
            "".join(chance.choices(pieces, k=12)).encode(),
            search_words("".join(chance.choices(pieces, k=2))),
        )
        hits += (holds := held_words({"word": wanted}, text) == ["word"])
        assert holds == (set(wanted) <= set(file_words(text).decode().split(" ")))
    assert 300 < hits < 2700


def test_includes_with_their_positions():
    source = b'#include "a.h"\n\n  #  include_next /* why */ <sys/b.h>\n#import<c.h>\n#include NAME\n'
    assert scan(source).includes == [("a.h", 1, 11), ("sys/b.h", 3, 30), ("c.h", 4, 9)]


def test_macros_keep_every_variant_as_written():
    source = b"#if A\n#define F(x) x \\\n  + 1\n#else\n# define F(x) /* a\nb */ x\n#endif\n#define EMPTY"
    assert scan(source).macros == {b"F": [b"(x) x \\\n  + 1", b"(x) /* a\nb */ x"], b"EMPTY": [b""]}


@pytest.mark.parametrize("body", ["1", "0x1FUL // mask", "(-1)", "1.5f /* x */", '"a \\" b"', "1 /* a\nb */"])
def test_literal_macros_are_left_out(body):
    assert scan(f"#define N {body}\n".encode()).macros == {}


@pytest.mark.parametrize("body", ["(x) 1", " 1, 2", " 1 /* a */ , 2 /* b */", ' "C" {', " 1 \\\n + x"])
def test_macros_that_only_start_like_literals_are_kept(body):
    assert scan(f"#define N{body}\n".encode()).macros == {b"N": [body.encode()]}


def test_macros_undefined_at_the_end_are_left_out():
    assert list(scan(b"#define A +\n#undef A\n#undef B\n#define B -\n").macros) == [b"B"]


def test_directives_in_comments_and_raw_strings_do_not_count():
    source = b'/* use:\n#include "no.h"\n#define NO x\n*/\nauto s = R"x(\n#include "no.h"\n)x";\n#include "yes.h"\n'
    assert scan(source)[1:] == ([("yes.h", 8, 11)], {})


def test_a_comment_opener_in_a_string_or_line_comment_hides_nothing():
    source = b'char *g = "/*", q = \'"\'; // lib/*\n#include "a.h"\n#define GLOB x "/*"\n#include "b.h"\n'
    assert [include[0] for include in scan(source).includes] == ["a.h", "b.h"]


def test_shuffled_input_gives_positions_that_spell_their_paths():
    pieces = [b"#include", b"#define", b"#undef", b" ", b"\n", b"\n", b'"a.h"', b"<b>", b"/*", b"*/", b"//", b"\\"]
    pieces += [b'R"(', b')"', b"'", b'"', b"A", b"1", b"\xff", b"\0", b"\f"]
    chance = random.Random(1)
    seen = 0
    for _ in range(3000):
        source = b"".join(chance.choices(pieces, k=60))
        for spelled, line, column in scan(source).includes:
            assert source.split(b"\n")[line - 1][column - 1 :].startswith(spelled.encode("utf-8", "surrogateescape"))
            seen += 1
    assert seen > 20


def test_a_hash_inside_a_line_hides_no_directive():
    source = b'char *s = "a #define B \\\n";\n#include "a.h"\n// see #include <no.h> /*\n#include "b.h"\n'
    assert [include[0] for include in scan(source).includes] == ["a.h", "b.h"]


def test_a_directive_counts_however_far_it_is_indented():
    assert scan(b" " * 300 + b'#include "a.h"\n').includes == [("a.h", 1, 311)]
