"""`xnav index --deep` and `xnav export`."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from xnav.languages.cpp.resolve.resolver import Resolver
from xnav.store import export

FILES = {
    "door.h": "struct Door { void open(); void open(int); int width; };\n#define WIDE 2\n",
    "door.cpp": '#include "door.h"\nvoid Door::open() { width = WIDE; }\nvoid Door::open(int by) { width += by; }\n',
    "main.cpp": '#include "door.h"\nint main() { Door door; door.open(); door.open(1); return door.width; }\n',
}


@pytest.fixture
def root(make_tree, monkeypatch):
    root = make_tree(FILES)
    monkeypatch.chdir(root)
    return root


def select(statement, *values):
    with closing(sqlite3.connect("code.db")) as database:
        return database.execute(statement, values).fetchall()


def test_a_deep_index_leaves_nothing_to_resolve(xnav, monkeypatch):
    xnav("index", "--deep")
    assert xnav.errors[-1] == "xnav: resolved every reference"
    monkeypatch.setattr(Resolver, "meaning", None)
    assert len(xnav("refs", "width").splitlines()) == 4
    xnav("index", "--deep")


@pytest.mark.parametrize("name", ["Door::open", "Door::width", "WIDE", "Door", "main"])
def test_an_export_has_the_rows_of_refs(xnav, name):
    xnav("export", "code.db")
    exported = select(
        "SELECT path, refs.line, column, role, exact FROM refs JOIN files ON files.id = refs.file_id"
        " JOIN symbols ON symbols.id = symbol_id WHERE qualified = ?",
        name,
    )
    rows = map(json.loads, xnav("refs", "--json", name).splitlines())
    assert sorted(exported) == sorted(
        (r["path"], r["line"], r["column"], r["role"], r["match"] == "exact") for r in rows
    )


def test_calls_tell_overloads_apart(xnav):
    xnav("export", "code.db")
    found = select("SELECT caller, callee, symbols.line FROM calls JOIN symbols ON symbols.id = callee_id")
    assert sorted(found) == [("main", "Door::open", 2), ("main", "Door::open", 3)]


def test_an_export_replaces_only_an_export(xnav, root):
    xnav("export", "code.db")
    xnav("export", "code.db")
    xnav("export", "door.h", status=2)
    assert "is not an export" in xnav.errors[0]
    assert (root / "door.h").read_text() == FILES["door.h"]
    xnav("export", "no/folder.db", status=2)
    assert xnav.errors == ["xnav: cannot write no/folder.db: No such file or directory"]
    assert sorted(path.name for path in root.iterdir()) == sorted([*FILES, "code.db"])


def names():
    return {name for (name,) in select("SELECT name FROM symbols")}


def others(root):
    return sorted(path.name for path in root.iterdir() if path.name not in FILES)


def meanwhile(monkeypatch, action):
    """Run an action once the draft has its first rows."""
    add, actions = export.Export.add, [action]

    def add_and_act(*arguments):
        add(*arguments)
        while actions:
            actions.pop()()

    monkeypatch.setattr(export.Export, "add", add_and_act)


def test_an_export_obeys_the_build_options(xnav, root, make_tree):
    generated = make_tree({"made.h": "extern Door made;\n"})
    (root / "b.cpp").write_text(
        '#include "door.h"\n#include <made.h>\nstruct Wall { int width; };\nint f() { return made.width; }\n'
    )
    exact_uses = "SELECT count(*) FROM refs JOIN files ON id = file_id WHERE path = 'b.cpp' AND role = 'read' AND exact"
    for options, count in (((), 0), (("-I", str(generated)), 1), ((), 0)):
        xnav(*options, "export", "code.db")
        assert select(exact_uses) == [(count,)]


@pytest.mark.parametrize("journal_mode", ["wal", "persist", "delete"])
def test_a_program_that_has_the_export_open_sees_the_new_one(xnav, root, journal_mode):
    xnav("export", "code.db")
    with closing(sqlite3.connect("code.db", isolation_level=None)) as database:
        database.executescript(f"PRAGMA journal_mode = {journal_mode}; UPDATE symbols SET kind = 'seen'; ANALYZE")
        (root / "main.cpp").write_text("".join(f"int many{number};\n" for number in range(300)))
        xnav("export", "code.db")
        assert database.execute("SELECT count(*) FROM symbols WHERE name LIKE 'many%'").fetchall() == [(300,)]
        assert select("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("statement", ["BEGIN; SELECT * FROM symbols", "PRAGMA journal_mode = wal; BEGIN IMMEDIATE"])
def test_an_export_that_is_locked_stays_as_it_is(xnav, root, monkeypatch, statement):
    monkeypatch.setattr(export, "LOCK_SECONDS", 0)
    xnav("export", "code.db")
    (root / "main.cpp").write_text("")
    with closing(sqlite3.connect("code.db", isolation_level=None)) as database:
        database.executescript(statement)
        xnav("export", "code.db", status=2)
    assert xnav.errors == ["xnav: cannot write code.db: database is locked"]
    assert "main" in names()
    assert others(root) == ["code.db"]


def test_the_log_of_a_removed_export_is_not_applied_to_the_next(xnav, root):
    xnav("export", "code.db")
    with closing(sqlite3.connect("code.db", isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = wal; DELETE FROM symbols")
        log = (root / "code.db-wal").read_bytes()
    (root / "code.db").unlink()
    (root / "code.db-wal").write_bytes(log)
    xnav("export", "code.db")
    assert "main" in names()


@pytest.mark.parametrize(
    ("statement", "addition"),
    [
        ("CREATE TABLE notes (text)", "table notes"),
        ("CREATE VIEW mine AS SELECT 1", "view mine"),
        ("ALTER TABLE symbols ADD owner", "column symbols.owner"),
    ],
)
def test_what_a_user_has_added_is_not_lost(xnav, statement, addition):
    xnav("export", "code.db")
    select(statement)
    xnav("export", "code.db", status=2)
    assert xnav.errors == [f"xnav: code.db: a new export would lose its {addition}; remove it, or name another file"]


def test_a_private_export_stays_private_and_a_link_stays_a_link(xnav, root, monkeypatch):
    (root / "private.db").touch(0o600)
    (root / "code.db").symlink_to("private.db")
    modes = []
    meanwhile(monkeypatch, lambda: modes.extend(path.stat().st_mode & 0o777 for path in root.glob("*.part")))
    xnav("export", "code.db")
    assert [*modes, (root / "private.db").stat().st_mode & 0o777] == [0o600, 0o600]
    assert (root / "code.db").is_symlink()
    assert "main" in names()


@pytest.mark.parametrize("change", [lambda path: path.write_text("int other;\n"), os.remove])
def test_a_file_that_changes_meanwhile_fails_the_export(xnav, root, monkeypatch, change):
    xnav("export", "code.db")
    before = (root / "code.db").read_bytes()
    meanwhile(monkeypatch, lambda: change(root / "main.cpp"))
    xnav("export", "code.db", status=2)
    assert xnav.errors[-1] == "xnav: main.cpp changed during the export, so code.db was not written; try again"
    assert (root / "code.db").read_bytes() == before


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_no_draft_for_long(xnav, root, number):
    program = f"""
import os, signal, sys
from xnav.cli.main import main
from xnav.store.export import Export
signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)
Export.add = lambda *_: os.kill(os.getpid(), {number:d})
sys.exit(main(["export", "code.db"]))
"""
    status = subprocess.run([sys.executable, "-c", program]).returncode
    if number == signal.SIGKILL:
        assert len(others(root)) == 1
        xnav("export", "code.db")
        assert others(root) == ["code.db"]
    else:
        assert (status, others(root)) == (128 + number, [])
