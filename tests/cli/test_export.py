"""`xnav index --deep` and `xnav export`."""

import json
import sqlite3
from contextlib import closing

import pytest

from xnav.languages.cpp.resolve.resolver import Resolver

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
