import pytest

from tests.indexing.index_support import skipped
from xnav.model import XnavError
from xnav.workspace import text
from xnav.workspace.terminal import visible

CLEAN = '#include "b.h"\n#define M(x) \\\n  x\nint größe; // 幅\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode("utf-16-le"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(index_of, saved):
    index = index_of({"a.h": saved, "b.h": "", "c.c": '#include "a.h"\n'})
    assert index.read("a.h") == CLEAN.encode()
    assert index.includes("a.h") == [("b.h", 1, 11, ("b.h",))]
    assert index.surroundings("c.c").macro_texts(b"M") == [b"(x) \\\n  x"]
    assert set(index.words.files("größe")) == {"a.h"}


@pytest.mark.parametrize("comment", ["café".encode("latin-1"), "日本語".encode("shift_jis"), b"\0"])
def test_odd_bytes_in_a_comment_are_kept(index_of, comment):
    source = b"/*" + comment + b"*/int\fcount;"
    index = index_of({"a.c": source})
    assert index.read("a.c") == source
    assert set(index.words.files("count")) == {"a.c"}


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"\x7fELF\0\0\0", "binary"),
        ("int a;".encode("utf-16-le"), "UTF-16 with no byte-order mark"),
        ("int a;".encode("utf-16")[:-1], "not valid utf-16"),
    ],
)
def test_what_is_not_text_is_skipped_with_the_reason(index_of, content, reason):
    index = index_of({"bad.h": content, "a.c": '#include "bad.h"'})
    assert list(index.paths()) == ["a.c"]
    assert reason in skipped(index)["bad.h"]
    assert index.facts("bad.h") is None
    with pytest.raises(XnavError, match=reason):
        index.read("bad.h")


def test_a_file_past_the_size_limit_is_refused(make_tree, open_index):
    root = make_tree({"a.c": ""})
    with open(root / "huge.h", "wb") as file:
        file.truncate(text.MAX_FILE_BYTES + 1)
    assert skipped(open_index(root)) == {"huge.h": "larger than the limit of 64 MB"}


def test_controls_become_one_visible_character_each():
    assert visible("\x1b[31ma\x7f\x9b\u202e\udcff\n") == "␛[31ma␡\ufffd\ufffd\ufffd␊"
    assert visible("a[i]\t[/b] größe 幅") == "a[i]\t[/b] größe 幅"
