import os
import pathlib
import random
import re
import shutil
import stat
import tempfile
from pathlib import Path
from unittest.mock import ANY

import pytest

import xnav
from tests.indexing import toy_extractor
from tests.indexing.index_support import everything, is_alive, ordinary_user, skipped, start_script, wait_until
from xnav.faults import contain
from xnav.indexing import extraction, opening, scanning
from xnav.indexing.cache_folder import list_indexes, remove_index
from xnav.indexing.index import Index
from xnav.indexing.status import status_of
from xnav.model import Cancelled, XnavError
from xnav.processes import pool
from xnav.queries.navigator import Navigator
from xnav.store import files

TREE = {f"{n}.c": f'#include "all.h"\nint name{n}; DECLARE\n' for n in range(30)} | {
    "all.h": "#define DECLARE int made"
}
WORDS = ["name7", "made", "declare"]


def test_a_crash_or_an_error_costs_only_its_file(index_of, workers, monkeypatch):
    monkeypatch.delenv("XNAV_STRICT")
    index = index_of(TREE | {"15a.c": "please_crash", "deep.c": "please_refuse", "odd.c": "please_raise"})
    index.complete()
    assert skipped(index) == {
        "15a.c": "crashed the process that read it (killed)",
        "deep.c": "nested too deeply",
        "odd.c": ANY,
    }
    assert re.fullmatch(r"internal error at xnav/\S+: KeyError: 'oops'", skipped(index)["odd.c"])
    assert index.is_complete and index.facts("15a.c") is None
    assert all(index.facts(path) for path in TREE)


@pytest.mark.parametrize(("limit", "plea"), [("CPU_SECONDS_PER_FILE", "spin"), ("SILENT_SECONDS", "sleep")])
def test_a_hang_costs_only_its_file(index_of, workers, monkeypatch, tmp_path, limit, plea):
    index = index_of({"a.c": "int a;", "stuck.c": f"please_{plea} {tmp_path / 'pid'}"})
    monkeypatch.setattr(pool, limit, 0.5)
    index.complete()
    assert skipped(index) == {"stuck.c": "took too long to read"}
    assert index.facts("a.c")


def test_workers_die_with_their_parent(make_tree, tmp_path):
    mark = tmp_path / "pid"
    root = make_tree({"a.c": f"please_sleep {mark}"})
    with start_script("facts_cache.POOL_BYTES = 0; Index(sys.argv[1]).complete()", root) as parent:
        worker = int(wait_until(lambda: mark.exists() and mark.read_text()))
        assert is_alive(worker)
        parent.kill()
    wait_until(lambda: not is_alive(worker))


def test_workers_import_nothing_from_the_tree(make_tree, open_index, workers, monkeypatch):
    root = make_tree({"a.c": "int a;"} | dict.fromkeys(["re.py", "pickle.py", "xnav.py"], "open('ran', 'w')"))
    monkeypatch.chdir(root)
    monkeypatch.syspath_prepend("")
    assert open_index(root).facts("a.c")
    assert not (root / "ran").exists()


DIE_AT_STATEMENT = """
from xnav.store import files
scanning._COMMIT_SECONDS = facts_cache._STORE_SECONDS = 0
left, connect = int(sys.argv[2]), files.connect
def count(cursor, statement, bindings):
    global left
    left -= 1
    if not left:
        os.kill(os.getpid(), 9)
    return True
def traced(path):
    connection = connect(path)
    connection.exec_trace = count
    return connection
files.connect = traced
Index(sys.argv[1]).complete()
"""


def test_after_kill_at_any_moment_the_next_run_carries_on(make_tree, open_index):
    root = make_tree(TREE)
    chance = random.Random(5)
    for statements in (10, 150, 150, 250, 100, 200, 30, 60):
        with start_script(DIE_AT_STATEMENT, root, statements) as run:
            assert run.communicate()[1] == ""
        if statements < 200:
            (root / "all.h").write_text(f"#define DECLARE int made, more{chance.random()}")
    resumed = open_index(root)
    answers = everything(resumed, WORDS)
    resumed.rebuild()
    assert (answers, resumed.notices) == (everything(resumed, WORDS), [])


@pytest.mark.parametrize("interruption", [Cancelled, KeyboardInterrupt])
def test_interrupted_work_is_not_done_again(make_tree, open_index, settled, monkeypatch, interruption):
    monkeypatch.setattr("xnav.indexing.progress._INTERVAL_SECONDS", 0)
    scanned = []
    digest_of = scanning.digest_of
    monkeypatch.setattr(scanning, "digest_of", lambda text: scanned.append(text) or digest_of(text))

    phases = {"scan", "extract"}

    def interrupt(progress):
        if progress.phase in phases and progress.done == 10:
            phases.remove(progress.phase)
            raise interruption

    index = open_index(make_tree(TREE), refresh=False, on_progress=interrupt)
    with pytest.raises(interruption):
        index.refresh()
    assert index.refresh() == set(TREE)
    assert len(scanned) == len(set(scanned))
    with pytest.raises(interruption):
        index.complete()
    assert 9 <= status_of(index).extracted <= 10
    index.complete()
    assert status_of(index).extracted == len(TREE)


def overwrite(path, start, length):
    with open(path, "r+b") as file:
        file.seek(start)
        file.write(b"\xaa" * length)


def run_sql(path, statement):
    connection = files.connect(path)
    connection.execute(statement)
    connection.close()


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: os.truncate(path, 0),
        lambda path: os.truncate(path, os.path.getsize(path) // 2),
        lambda path: overwrite(path, 0, 100),
        lambda path: overwrite(path, 16384, os.path.getsize(path) - 16384),
        lambda path: run_sql(path, "UPDATE meta SET value = zeroblob(99) WHERE key = 'snapshot'"),
        lambda path: run_sql(path, "UPDATE packs SET packed = zeroblob(99)"),
        lambda path: run_sql(path, "DROP TABLE words"),
    ],
)
def test_a_damaged_index_is_rebuilt_with_a_notice(make_tree, open_index, damage):
    root = make_tree(TREE)
    sound = open_index(root)
    expected, path = everything(sound, WORDS), status_of(sound).index
    sound.close()
    damage(path)
    index = open_index(root)
    assert index.recovering(lambda: everything(index._index, WORDS)) == expected
    assert index.notices == ["the index was damaged; rebuilding it"]


def test_damage_in_the_middle_of_a_list_costs_no_row_and_repeats_none(make_tree):
    files = {f"{n}.c": f'#include "a.h"\nint f{n}(void) {{ return STEP{n}(shared); }}\n' for n in range(4)}
    header = "".join(f"#define STEP{n}(x) x + 1\n" for n in range(4)) + "extern int shared;\n"
    notices = []
    navigator = Navigator(str(make_tree(files | {"a.h": header})), on_notice=notices.append)
    navigator.complete_index()
    navigator.close()
    batches = navigator.references(navigator.find("shared")[0])
    first = next(batches)
    run_sql(navigator.status().index, "UPDATE macros SET texts = x'ff'")
    assert [batch[0].path for batch in (first, *batches)] == [*files, "a.h"]
    assert notices == ["the index was damaged; rebuilding it"]
    navigator.close()


def test_damage_that_a_reader_contains_is_not_stored_as_facts(index_of, monkeypatch):
    def forgiving(path, data, surroundings):
        try:
            return toy_extractor.extract(path, data, surroundings)
        except Exception as error:
            contain(error)
            return toy_extractor.extract(path, b"", surroundings)

    monkeypatch.delenv("XNAV_STRICT")
    monkeypatch.setattr(extraction, "declarations_of", forgiving)
    index = index_of(TREE)
    run_sql(status_of(index).index, "UPDATE macros SET texts = x'ff'")
    assert (b"made" in index.facts("1.c"), len(index.notices)) == (True, 1)


def test_an_index_from_another_version_is_rebuilt_once(make_tree, open_index, monkeypatch):
    root = make_tree(TREE)
    older = open_index(root)
    with monkeypatch.context() as patch:
        patch.setattr(opening, "format_version", lambda: b"the next version")
        patch.setattr(opening, "_installation", lambda: b"another")
        newer = open_index(root)
    assert newer.notices == ["the index was made by another version of xnav; rebuilding it"]
    with pytest.raises(XnavError, match="start this one again"):
        older.refresh()
    assert (newer.refresh(), len(newer.paths())) == (set(), len(TREE))


def test_a_worker_of_another_version_leaves_the_index_to_its_parent(make_tree, open_index, monkeypatch):
    parent = open_index(make_tree(TREE))
    setup, identity = parent.worker_setup(), os.stat(parent.path).st_ino
    monkeypatch.setattr(opening, "format_version", lambda: b"the next version")
    monkeypatch.setattr(opening, "_installation", lambda: b"another")
    with pytest.raises(XnavError, match="start this one again"):
        Index.for_worker(setup, print)
    assert os.stat(parent.path).st_ino == identity


@pytest.mark.parametrize("module", ["languages/cpp/scan.py", "languages/cpp/parse/names.py", "store/schema.py"])
def test_a_change_to_code_that_fills_the_index_makes_another_version(tmp_path, monkeypatch, module):
    package = shutil.copytree(Path(xnav.__file__).parent, tmp_path / "xnav")
    monkeypatch.setattr(xnav, "__file__", str(package / "__init__.py"))
    before = opening.format_version.__wrapped__()
    (package / module).write_text("")
    assert opening.format_version.__wrapped__() != before


def test_an_index_removed_or_rebuilt_under_a_running_navigator(make_tree, open_index):
    root = make_tree(TREE)
    index = open_index(root)
    expected = everything(index, WORDS)
    open_index(root).rebuild()
    assert everything(index, WORDS) == expected
    shutil.rmtree(os.environ["XNAV_CACHE"])
    index.refresh()
    assert everything(index, WORDS) == expected


def test_several_processes_at_once(make_tree):
    root = make_tree(TREE)
    script = """
root, me = sys.argv[1:]
for round in range(12):
    with open(f"{root}/{me}.new", "w") as file:
        file.write(f"#define DECLARE int {me}{round}\\n")
    os.replace(f"{root}/{me}.new", f"{root}/{me}.h")
    index = Index(root, on_notice=print)
    index.rebuild() if round == 6 else index.refresh()
    index.complete() if round % 4 == 0 else index.ensure_visible(["3.c"])
    assert set(index.words.files(f"{me}{round}")) == {f"{me}.h"}
    assert b"made" in index.facts("3.c")
    index.close()
"""
    runs = [start_script(script, root, name) for name in ("one", "two", "three")]
    assert [run.communicate() for run in runs] == [("", "")] * 3


def test_a_question_is_answered_while_another_process_holds_the_write_lock(index_of, monkeypatch):
    monkeypatch.setattr("xnav.indexing.facts_cache._PATIENCE_SECONDS", 0)
    index = index_of(TREE)
    index.refresh()
    writer = files.connect(status_of(index).index)
    writer.execute("BEGIN IMMEDIATE")
    index.ensure(["7.c"])
    assert set(index.files_declaring("name7")) == {"7.c"}
    writer.close()


def test_a_full_disk_is_named_and_loses_nothing(make_tree, open_index, monkeypatch):
    root = make_tree(TREE)
    open_index(root).complete()
    (root / "big.c").write_text(" ".join(f"word{number}" for number in range(50_000)))
    connect = files.connect

    def cramped(path):
        connection = connect(path)
        connection.execute("PRAGMA max_page_count = 1").fetchall()
        return connection

    with monkeypatch.context() as patch, pytest.raises(XnavError, match="no space left on device"):
        patch.setattr(files, "connect", cramped)
        open_index(root)
    index = open_index(root)
    assert (set(index.extracted()), index.words.count("word9"), index.notices) == (set(TREE), 1, [])


def test_a_cache_that_is_not_a_folder(index_of, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XNAV_CACHE", str(tmp_path / "file"))
    with pytest.raises(XnavError, match=r"cannot keep the index in .*file: not a directory \(XNAV_CACHE"):
        index_of(TREE)


@pytest.fixture
def open_place(index_of, monkeypatch):
    """A tree and a cache that an ordinary user can reach, which pytest's own folders are not under root."""
    index_of({"a.c": "int a;", ".gitignore": "x"}).complete()  # load every module while that is still allowed
    with tempfile.TemporaryDirectory() as name:
        place = pathlib.Path(name)
        (place / "tree/closed").mkdir(parents=True)
        for path in ("a.c", "secret.c", "closed/b.c"):
            (place / "tree" / path).write_text("int a;")
        monkeypatch.setenv("XNAV_CACHE", str(place / "cache"))
        with ordinary_user(place):
            yield place


def test_an_unwritable_cache(open_index, open_place):
    (open_place / "cache").mkdir(0o500)
    with pytest.raises(XnavError, match=r"cannot keep the index in .*cache: permission denied"):
        open_index(open_place / "tree")


def test_a_read_only_tree_with_unreadable_parts(open_index, open_place):
    root = open_place / "tree"
    for path, mode in {"secret.c": 0, "closed": 0, "": 0o500}.items():
        (root / path).chmod(mode)
    index = open_index(root)
    assert list(index.paths()) == ["a.c"]
    assert skipped(index) == {"closed/": "permission denied", "secret.c": "permission denied"}
    (root / "secret.c").chmod(0o400)
    (root / "closed").chmod(0o700)
    assert (index.refresh(), skipped(index)) == ({"closed/b.c", "secret.c"}, {})


def test_a_file_that_vanishes_before_it_is_read(make_tree, open_index):
    root = make_tree({"a.c": "", "b.c": ""})
    index = open_index(root, on_progress=lambda progress: (root / "b.c").unlink(missing_ok=True))
    assert (list(index.paths()), skipped(index)) == (["a.c"], {})


def test_the_index_is_private_and_the_tree_untouched(make_tree, open_index):
    root = make_tree(TREE)
    before = os.umask(0)
    try:
        open_index(root).complete()
    finally:
        os.umask(before)
    cache = pathlib.Path(os.environ["XNAV_CACHE"])
    assert {stat.S_IMODE(path.stat().st_mode) for path in (cache, *cache.iterdir())} == {0o700, 0o600}
    assert sorted(os.listdir(root)) == sorted(TREE)


def test_indexes_are_listed_and_removed(make_tree, open_index):
    kept, gone = make_tree(TREE), make_tree(TREE)
    for root in (kept, gone):
        open_index(root).close()
    shutil.rmtree(gone)
    cache = pathlib.Path(os.environ["XNAV_CACHE"])
    (cache / "other.sqlite").touch()
    assert [(each.root, each.is_orphan) for each in list_indexes()] == [(str(kept), False), (str(gone), True)]
    for each in list_indexes():
        remove_index(each)
    with pytest.raises(XnavError, match="not an index"):
        remove_index(str(cache / "other.sqlite"))
    assert os.listdir(cache) == ["other.sqlite"]


def test_a_stash_lasts_until_a_rebuild(make_tree, open_index):
    root = make_tree(TREE)
    open_index(root).stash("names", b"\0blob")
    index = open_index(root)
    assert index.stashed("names") == b"\0blob"
    index.rebuild()
    assert index.stashed("names") is None
