"""The tables of an index."""

import apsw

_FULL_TEXT = "text, content='', detail=none, tokenize=\"ascii tokenchars '_$'\""
_SEGMENT_BYTES = 2 << 20  # a larger hash table falls out of the processor's cache: 32 MB takes 1.7 times as long
_OPTIONS = {"hashsize": _SEGMENT_BYTES, "automerge": 0, "crisismerge": 32}


def create_tables(connection: apsw.Connection) -> None:
    # AUTOINCREMENT, because other processes and the table of terms keep old ids, which must not mean other files.
    connection.execute(
        """
        CREATE TABLE meta (key TEXT PRIMARY KEY, value BLOB);
        CREATE TABLE scans (
            id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB, stamp INTEGER, digest INTEGER, size INTEGER,
            macros INTEGER, includes BLOB
        );
        CREATE TABLE macros (name BLOB, scan INTEGER, texts BLOB, PRIMARY KEY (name, scan)) WITHOUT ROWID;
        CREATE TABLE facts (
            id INTEGER PRIMARY KEY AUTOINCREMENT, scan INTEGER UNIQUE, declarations INTEGER, problem BLOB, asked BLOB
        );
        CREATE INDEX failed_facts ON facts (scan) WHERE length(problem);
        CREATE TABLE packs (id INTEGER PRIMARY KEY, packed BLOB);
        CREATE TABLE results (
            id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB, topic BLOB, seal INTEGER, reads BLOB, value BLOB
        );
        CREATE INDEX results_by_topic ON results (path, topic);
        CREATE TABLE former_facts (path BLOB PRIMARY KEY, digest INTEGER, packed BLOB);
        """
    )
    # The counts of words rank symbols, so that table must forget a scan that is removed.
    for name, option in (("words", "contentless_delete=1"), ("terms", "columnsize=0")):
        connection.execute(f"CREATE VIRTUAL TABLE {name} USING fts5({_FULL_TEXT}, {option})")
        connection.executemany(f"INSERT INTO {name} ({name}, rank) VALUES (?, ?)", _OPTIONS.items())
    connection.execute("CREATE VIRTUAL TABLE words_vocabulary USING fts5vocab(words, row)")
    connection.execute("CREATE VIRTUAL TABLE words_instances USING fts5vocab(words, instance)")
