"""The tables of an index."""

import apsw

_FULL_TEXT = "text, content='', contentless_delete=1, detail=none, tokenize=\"ascii tokenchars '_$'\""
_SEGMENT_BYTES = 2 << 20  # a larger hash table falls out of the processor's cache: 32 MB takes 1.7 times as long


def create_tables(connection: apsw.Connection) -> None:
    # AUTOINCREMENT, because other processes keep old ids, which must not come to mean other rows.
    connection.execute(
        """
        CREATE TABLE meta (key TEXT PRIMARY KEY, value BLOB);
        CREATE TABLE scans (
            id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB, stamp INTEGER, digest INTEGER, size INTEGER,
            macros INTEGER, includes BLOB
        );
        CREATE TABLE lacking_words (scan INTEGER PRIMARY KEY);
        CREATE TABLE macros (scan INTEGER, name BLOB, texts BLOB, PRIMARY KEY (scan, name)) WITHOUT ROWID;
        CREATE TABLE facts (
            id INTEGER PRIMARY KEY AUTOINCREMENT, scan INTEGER UNIQUE, declarations INTEGER, problem BLOB, asked BLOB
        );
        CREATE INDEX failed_facts ON facts (scan) WHERE length(problem);
        CREATE TABLE packs (id INTEGER PRIMARY KEY, packed BLOB);
        CREATE TABLE former_facts (path BLOB PRIMARY KEY, digest INTEGER, packed BLOB);

        CREATE TABLE results (
            id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB, path BLOB, extent BLOB, build INTEGER, cost INTEGER,
            retired_from INTEGER, value BLOB
        );
        CREATE INDEX results_by_key ON results (key, path, retired_from, build, extent);
        CREATE INDEX analyses_by_path ON results (path, retired_from, build, cost) WHERE cost;
        CREATE INDEX retired_results ON results (retired_from) WHERE retired_from;
        CREATE TABLE uses (
            result INTEGER, target INTEGER, is_exact INTEGER, uses BLOB, PRIMARY KEY (result, target)
        ) WITHOUT ROWID;
        CREATE INDEX uses_by_target ON uses (target, is_exact);
        CREATE TABLE inputs (path BLOB PRIMARY KEY, stamp INTEGER, probes BLOB);
        """
    )
    # A first scan adds words far more often than it looks for one, so their segments are merged last.
    for name, most_segments in (("words", 100), ("terms", 32), ("dependencies", 16)):
        connection.execute(f"CREATE VIRTUAL TABLE {name} USING fts5({_FULL_TEXT})")
        options = {"hashsize": _SEGMENT_BYTES, "automerge": 0, "crisismerge": most_segments}
        connection.executemany(f"INSERT INTO {name} ({name}, rank) VALUES (?, ?)", options.items())
    connection.execute("CREATE VIRTUAL TABLE words_vocabulary USING fts5vocab(words, row)")
    connection.execute("CREATE VIRTUAL TABLE words_instances USING fts5vocab(words, instance)")
    connection.execute("CREATE VIRTUAL TABLE dependencies_vocabulary USING fts5vocab(dependencies, row)")
