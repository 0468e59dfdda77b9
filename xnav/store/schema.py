"""The tables of an index. Only creating one imports this module, since sqlite-utils takes 100 ms to load."""

import sqlite3

import sqlite_utils

_FULL_TEXT = "text, content='', columnsize=0, detail=none, tokenize=\"ascii tokenchars '_$'\""
_SEGMENT_BYTES = 2 << 20  # a larger hash table falls out of the processor's cache: 32 MB takes 1.7 times as long
_OPTIONS = {"hashsize": _SEGMENT_BYTES, "automerge": 0, "crisismerge": 32}


def create_tables(connection: sqlite3.Connection) -> None:
    database = sqlite_utils.Database(connection, execute_plugins=False)
    database.create_table("meta", {"key": str, "value": bytes}, pk="key")
    # AUTOINCREMENT, because the full-text tables cannot forget a row: an id must never come to mean another file.
    database.executescript(
        """
        CREATE TABLE scans (
            id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB, stamp INTEGER, digest INTEGER, size INTEGER,
            macros INTEGER, includes BLOB
        );
        CREATE TABLE macros (name BLOB, scan INTEGER, texts BLOB, PRIMARY KEY (name, scan)) WITHOUT ROWID;
        CREATE TABLE facts (
            id INTEGER PRIMARY KEY AUTOINCREMENT, scan INTEGER UNIQUE, declarations INTEGER, problem BLOB, asked BLOB
        );
        """
    )
    database.create_table("packs", {"id": int, "packed": bytes}, pk="id")
    for name in ("words", "terms"):
        database.execute(f"CREATE VIRTUAL TABLE {name} USING fts5({_FULL_TEXT})")
        for option in _OPTIONS.items():
            database.execute(f"INSERT INTO {name} ({name}, rank) VALUES (?, ?)", option)
    database.execute("CREATE VIRTUAL TABLE words_vocabulary USING fts5vocab(words, row)")
    database.execute("CREATE VIRTUAL TABLE words_instances USING fts5vocab(words, instance)")
