"""The index cannot lie, and redoes no more than it must."""

import os
import random
import types

import pytest

from tests.indexing.index_support import everything, wait_until
from xnav.indexing import scanning
from xnav.workspace import discovery, stamps

FOLDERS = ["", "a/", "a/b/", "c/"]
NAMES = ["x.h", "y.h", "z.h", "m.c", "n.cpp", "t.def"]
WORDS = ["ONE", "TWO", "ONETWO", "low", "__x", "alpha", "beta"]


def random_line(chance):
    word, other = chance.choices(WORDS, k=2)
    return chance.choice(
        [
            f'#include "{chance.choice(["", "", "b/", "../"])}{chance.choice(NAMES)}"',
            f'#include "{chance.choice(NAMES)}"',
            f"#define {word} int {other}",
            f"#define {word} {chance.choice(['ONE##TWO', '1', other])}",
            f"#undef {word}",
            f"int {word};",
        ]
    )


def random_text(chance):
    return "".join(random_line(chance) + "\n" for _ in range(chance.randrange(4)))


def change_something(chance, root):
    files = sorted(path for path in root.rglob("*.*") if path.is_file() and path.name != ".gitignore")
    fresh = root / (chance.choice(FOLDERS) + chance.choice(NAMES))
    fresh.parent.mkdir(parents=True, exist_ok=True)
    kind = chance.choice(["add", "add", "edit", "edit", "edit", "edit", "rename", "delete", "spoil", "ignore"])
    if kind == "add" or len(files) < 8:
        fresh.write_text(random_text(chance))
    elif kind == "edit":
        path = chance.choice(files)
        lines = path.read_text().replace("\0", "").splitlines()
        spot = chance.randrange(len(lines) + 1)
        lines[spot : spot + chance.randrange(2)] = [random_line(chance)]
        path.write_text("\n".join(lines) + "\n")
    elif kind == "rename":
        chance.choice(files).rename(fresh)
    elif kind == "delete":
        chance.choice(files).unlink()
    elif kind == "spoil":
        chance.choice(files).write_text("\0" * 9)
    else:
        (fresh.parent / ".gitignore").write_text(chance.choice([*NAMES, "b/", ""]))


@pytest.fixture
def from_scratch(open_index, tmp_path, monkeypatch):
    def answers(root):
        with monkeypatch.context() as patch:
            patch.setenv("XNAV_CACHE", str(tmp_path / "fresh"))
            index = open_index(root, refresh=False)
        index.rebuild()
        found = everything(index, WORDS)
        index.close()
        return found

    return answers


def facts_and_text(answers):
    return {path: about[:2] for path, about in answers["files"].items()}


def differing(before, after):
    before, after = facts_and_text(before), facts_and_text(after)
    return {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}


@pytest.mark.parametrize("seed", range(4))
def test_random_changes_give_the_answers_of_a_fresh_index(make_tree, open_index, from_scratch, seed):
    chance = random.Random(seed)
    root = make_tree({})
    for _ in range(12):
        change_something(chance, root)
    index, other = open_index(root), open_index(root)
    before = everything(index, WORDS)
    for _ in range(25):
        for _ in range(chance.choice([1, 1, 3])):
            change_something(chance, root)
            if chance.random() < 0.3:
                other.refresh()
                other.ensure(path for path in other.paths() if chance.random() < 0.5)
        reported = index.refresh()
        after = everything(index, WORDS)
        assert after == from_scratch(root)
        assert reported >= differing(before, after)
        assert index.refresh() == set()
        before = after


@pytest.mark.parametrize("seed", range(3))
def test_random_buffers_give_the_answers_of_saved_files(make_tree, open_index, from_scratch, seed):
    chance = random.Random(seed)
    paths = [folder + name for folder in FOLDERS for name in NAMES]
    saved = {path: random_text(chance) for path in chance.sample(paths, 14)}
    root = make_tree(saved)
    index = open_index(root)
    index.ensure(chance.sample(sorted(saved), 7))
    buffers = {}
    before = from_scratch(root)
    for _ in range(15):
        path = chance.choice([*buffers, *chance.choices(paths, k=2)])
        if path in buffers and chance.random() < 0.6:
            del buffers[path]
            index.overlay(path, None)
        else:
            buffers[path] = random_text(chance)
            index.overlay(path, buffers[path].encode())
        after = everything(index, WORDS)
        assert after == from_scratch(make_tree(saved | buffers))
        assert index.refresh() >= differing(before, after)
        before = after
    assert everything(open_index(root), WORDS) == from_scratch(root)


def test_workers_give_the_same_answers(make_tree, open_index, from_scratch, request):
    chance = random.Random(9)
    root = make_tree({folder + name: random_text(chance) for folder in FOLDERS for name in NAMES})
    expected = from_scratch(root)
    request.getfixturevalue("workers")
    index = open_index(root)
    index.complete()
    assert index.is_complete
    assert everything(index, WORDS) == expected


def test_an_edit_that_keeps_size_and_date(make_tree, open_index, settled):
    root = make_tree({"a.c": "int old;"})
    index = open_index(root)
    was = (root / "a.c").stat()
    (root / "a.c").write_text("int new;")

    def restore_date():
        os.utime(root / "a.c", ns=(was.st_atime_ns, was.st_mtime_ns))
        return (root / "a.c").stat().st_ctime_ns != was.st_ctime_ns

    wait_until(restore_date)
    assert index.refresh() == {"a.c"}
    assert (set(index.words.files("new")), set(index.words.files("old"))) == ({"a.c"}, set())


def test_a_file_restored_with_an_older_date(make_tree, open_index, settled):
    root = make_tree({"a.c": "int new;", "backup": "int old;"})
    os.utime(root / "backup", (1e9, 1e9))
    open_index(root)
    (root / "backup").replace(root / "a.c")
    assert set(open_index(root).words.files("old")) == {"a.c"}


def test_changes_within_one_tick_of_a_coarse_clock(make_tree, open_index, monkeypatch):
    second = 1_700_000_000 * 10**9

    def coarse_stat(*arguments, **options):
        status = os.stat(*arguments, **options)
        return types.SimpleNamespace(st_ctime_ns=second, st_mtime_ns=second, st_size=8, st_ino=status.st_ino)

    monkeypatch.setattr(stamps, "os", types.SimpleNamespace(**vars(os) | {"stat": coarse_stat}))
    monkeypatch.setattr(stamps, "time", types.SimpleNamespace(time_ns=lambda: second + 900_000_000))
    root = make_tree({"a.c": "int old;"})
    index = open_index(root)
    (root / "a.c").write_text("int new;")
    (root / "b.c").write_text("")
    assert index.refresh() == {"a.c", "b.c"}


def test_only_what_changed_is_read_again(make_tree, open_index, settled, monkeypatch):
    root = make_tree({"a.c": "int a;", "lib/b.c": "int b;"})
    open_index(root).complete()
    read = []
    original = scanning.read_source
    monkeypatch.setattr(scanning, "read_source", lambda *given: read.append(given[1]) or original(*given))
    monkeypatch.setattr(discovery, "discover", None)
    index = open_index(root)
    assert (read, index.is_complete) == ([], True)
    (root / "lib/.b.c.swp").write_text("int bigger;")
    (root / "lib/.b.c.swp").replace(root / "lib/b.c")
    assert (index.refresh(), read, set(index.extracted())) == ({"lib/b.c"}, ["lib/b.c"], {"a.c"})


HEADERS = {
    "base.h": "#define INNER inner\n#define OUTER INNER\nint base;\n",
    "more.h": '#include "base.h"\n',
    "extra.h": "",
    "uses.c": '#include "more.h"\nOUTER\n',
    "sees.c": '#include "base.h"\n',
    "apart.c": "int apart;\n",
}


@pytest.mark.parametrize(
    ("path", "added", "others"),
    [
        ("base.h", "", None),
        ("base.h", "int more;", ""),
        ("base.h", "#define UNUSED x", ""),
        ("base.h", "#define INNER other", "uses.c"),
        ("apart.c", "#define OUTER local", ""),
        ("more.h", '#include "base.h"', ""),
        ("more.h", '#include "extra.h"', "uses.c"),
        ("new.h", "int fresh;", ""),
    ],
)
def test_an_edit_drops_only_the_facts_that_depend_on_it(make_tree, open_index, path, added, others):
    root = make_tree(HEADERS)
    index = open_index(root)
    index.complete()
    (root / path).write_text(HEADERS.get(path, "") + added)
    stale = set() if others is None else {path, *others.split()}
    assert index.refresh() == stale
    assert set(index.extracted()) == set(index.paths()) - stale


def test_an_edited_fragment_reaches_the_files_that_include_it(make_tree, open_index):
    root = make_tree({"a.c": '#include "t.def"', "b.c": "", "t.def": "int old;"})
    index = open_index(root)
    index.complete()
    (root / "t.def").write_text("int newer;")
    assert index.refresh() == {"a.c", "t.def"}
    assert set(index.files_declaring("old")) == set()
    assert b"newer" in index.facts("a.c")


def test_a_buffers_macro_never_reaches_the_stored_facts(make_tree, open_index):
    root = make_tree({"outer.h": "#define OUTER INNER", "inner.h": "#define INNER saved", "a.c": "OUTER"})
    editor = open_index(root)
    editor.overlay("inner.h", b"#define INNER unsaved")
    assert editor.has_overlays and b"unsaved" in editor.facts("a.c")
    assert b"unsaved" not in open_index(root).facts("a.c")


def test_a_file_that_changes_between_scan_and_extraction(make_tree, open_index):
    root = make_tree({"a.c": "int old;", "b.c": '#include "t.def"', "t.def": "int old;", "c.c": ""})
    index = open_index(root)
    for name in ("a.c", "t.def"):
        (root / name).write_text("int passing;")
    (root / "c.c").unlink()
    assert b"passing" in index.facts("a.c") and b"passing" in index.facts("b.c")
    assert index.facts("c.c") is None
    for name in ("a.c", "t.def"):
        (root / name).write_text("int old;")
    assert index.refresh() == {"a.c", "b.c", "c.c"}
    assert b"passing" not in index.facts("a.c") + index.facts("b.c")


def test_facts_from_an_outdated_view_are_not_stored(make_tree, open_index):
    root = make_tree({"a.h": "#define M old", "b.c": "M"})
    behind = open_index(root)
    (root / "a.h").write_text("#define M new")
    ahead = open_index(root)
    behind.ensure(["b.c"])
    assert b"new" in ahead.facts("b.c")
    assert behind.refresh() == {"a.h", "b.c"}
    assert b"new" in behind.facts("b.c")


def test_generation_rises_when_anyone_extracts(make_tree, open_index):
    root = make_tree({"a.c": '#include "b.h"', "b.h": "int b;", "c.c": "int b;"})
    index = open_index(root)
    index.ensure_visible(["a.c"])
    generation = index.generation
    assert set(index.files_declaring("b")) == {"b.h"}
    open_index(root).complete()
    index.ensure(["c.c"])
    assert index.generation > generation
    assert set(index.files_declaring("B")) == {"b.h", "c.c"}


def test_a_vocabulary_of_many_pages(index_of):
    words = [f"w{number}" for number in range(4500)]
    index = index_of({"a.c": " ".join(words), "b.c": "W7 other"})
    index.overlay("c.c", b"w7 w0a w999a")
    expected = sorted((dict.fromkeys([*words, "w0a", "w999a"], 1) | {"w7": 3}).items())
    assert list(index.words.listed("W")) == expected
    assert [entry for entry in index.words.listed() if entry[0] in dict(expected[-9:] + expected[:9])] == [
        *expected[:9],
        *expected[-9:],
    ]
    assert list(index.words.listed("w", at_least=2)) == [("w7", 3)]


def test_past_scans_do_not_pile_up(make_tree, open_index):
    root = make_tree({"a.c": "first_word"})
    index = open_index(root)
    for number in range(8):
        (root / "a.c").write_text(f"word{number}")
        assert index.refresh() == {"a.c"}
    assert "first_word" not in dict(index.words.listed())


@pytest.mark.parametrize("word", ['"', "a OR b", "NOT", "a*", "text:a", "'; DROP TABLE scans; --", "\udcff", "\0", ""])
def test_queries_stay_text(index_of, word):
    index = index_of({"a.c": "int a;", "b.c": "int b;"})
    index.complete()
    assert set(index.words.files(word)) <= {"a.c", "b.c"}
    assert not index.files_declaring(word)
    assert word == "" or (list(index.words.listed(word)), index.notices) == ([], [])
