"""No damage to the index's files may change an answer."""

import os
import pathlib
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from xnav.indexing.cache_folder import list_indexes
from xnav.queries.front_end import FrontEndNavigator as Navigator
from xnav.store import files
from xnav.store.database import Database
from xnav.store.page_checksums import PAGE_BYTES, Damaged
from xnav.workspace.cache import index_path

TREE = {
    "door.h": "#define DECLARE(name) int name(void)\nDECLARE(open_door);\n",
    "door.c": '#include "door.h"\nint open_door(void) { return 1; }\n',
    "main.c": '#include "door.h"\nint main(void) { return open_door(); }\n',
}


def answers(root, notices):
    with closing(Navigator(str(root), jobs=1, on_notice=notices.append)) as navigator:
        navigator.refresh()
        symbols = navigator.find("open_door")
        references = [row for symbol in symbols for batch in navigator.references(symbol) for row in batch]
        return symbols, references, navigator.includers("door.h"), navigator.status().skipped


@pytest.fixture
def rows_on_many_pages(tmp_path):
    """An index with a table that the store knows nothing of, with short rows and long ones, and those rows."""
    path = str(tmp_path / "index")
    files.create(path, {})
    chance = random.Random(1)
    rows = [(number, chance.randbytes(chance.choice([10, 100, 9000]))) for number in range(20)]
    with closing(files.connect(path)) as connection:
        connection.execute("CREATE TABLE later (id INTEGER PRIMARY KEY, value BLOB)")
        connection.executemany("INSERT INTO later VALUES (?, ?)", rows)
    return path, rows


def read_rows(path):
    with closing(files.connect(path)) as connection:
        return connection.execute("SELECT * FROM later").fetchall()


def damaged_copies(sound, chance):
    """Each page in turn with one bit flipped, zeroed, and replaced by its neighbour."""
    for start in range(0, len(sound), PAGE_BYTES):
        flipped = bytearray(sound[start : start + PAGE_BYTES])
        flipped[chance.randrange(PAGE_BYTES)] ^= 1 << chance.randrange(8)
        for page in (flipped, bytes(PAGE_BYTES), (sound * 2)[start + PAGE_BYTES : start + 2 * PAGE_BYTES]):
            yield sound[:start] + page + sound[start + PAGE_BYTES :]


def test_any_table_reads_back_whole_or_not_at_all(rows_on_many_pages):
    path, rows = rows_on_many_pages
    refused = 0
    for damaged in damaged_copies(pathlib.Path(path).read_bytes(), random.Random(2)):
        pathlib.Path(path).write_bytes(damaged)
        try:
            assert read_rows(path) == rows
        except Damaged:
            refused += 1
    assert refused > 30


def test_pages_in_the_log_are_checked_and_survive_a_crash(rows_on_many_pages):
    path, rows = rows_on_many_pages
    with closing(Database(path)) as writer:
        writer._run("INSERT INTO later VALUES (99, 'only in the log')")
        for suffix in ("", "-wal"):
            shutil.copy(path + suffix, f"{path}.crashed{suffix}")
        assert read_rows(f"{path}.crashed") == [*rows, (99, "only in the log")]
        log = pathlib.Path(path + "-wal")
        log.write_bytes(log.read_bytes().replace(b"only", b"ONLY"))
        with pytest.raises(Damaged):
            read_rows(path)


def test_small_overwrites_change_no_answer(make_tree):
    root, notices = make_tree(TREE), []
    expected = answers(root, notices)
    index = pathlib.Path(index_path(str(root)))
    sound = index.read_bytes()
    places = [sound.index(b"CREATE TABLE scans") + 8, 16, 18, 20, sound.rindex(b"pen_door")]
    places += random.Random(3).sample([place for place, byte in enumerate(sound) if byte], 10)
    for place in places:
        index.write_bytes(sound[:place] + bytes([sound[place] ^ 0xFF]) + sound[place + 1 :])
        assert answers(root, notices) == expected
    assert set(notices) == {"the index was damaged; rebuilding it"}


def test_an_index_with_no_checksums_is_of_another_version(make_tree):
    root, notices = make_tree(TREE), []
    os.makedirs(os.environ["XNAV_CACHE"])
    with closing(sqlite3.connect(index_path(str(root)), isolation_level=None)) as earlier:
        earlier.execute("CREATE TABLE meta AS SELECT 'root' AS key, ? AS value", (os.fsencode(root),))
    assert [each.root for each in list_indexes()] == [str(root)]
    answers(root, notices)
    assert notices == ["the index was made by another version of xnav; rebuilding it"]


def test_listing_indexes_needs_no_write(make_tree):
    root = make_tree(TREE)
    answers(root, [])
    # Even for root, SQLite cannot make its other files where folders stand.
    for suffix in ("-wal", "-shm"):
        os.mkdir(index_path(str(root)) + suffix)
    assert [each.root for each in list_indexes()] == [str(root)]


def test_a_cache_folder_whose_name_is_not_utf_8(make_tree, tmp_path, monkeypatch):
    root = make_tree(TREE)
    expected = answers(root, [])
    monkeypatch.setenv("XNAV_CACHE", os.path.join(tmp_path, os.fsdecode(b"caf\xe9 ?#%")))
    assert answers(root, []) == expected
