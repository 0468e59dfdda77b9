"""Every statement that reads or writes an index.

A *scan* is one version of one file, and never changes. Words, macros and facts hang on its id. The snapshot
says which scans make up the tree, so a reader is not disturbed by the scans that another process is adding.
"""

import contextlib
import marshal
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from xnav.store import files
from xnav.store.files import Damaged
from xnav.store.results import ResultTables, listed, to_blob, to_text

if TYPE_CHECKING:
    from xnav.languages.interface import Scan

WORDS_PER_PAGE = 2000

_LAST_LETTER = "\U0010ffff"


class ScanRow(NamedTuple):
    id: int
    stamp: int
    digest: int
    size: int


class FactsRow(NamedTuple):
    """The outcome of extracting one file."""

    packed: bytes | None
    """In zlib's format. None when there is a problem."""
    terms: str
    declarations: int
    problem: str
    asked: bytes
    """Checksums of what the extractor looked up, beyond the file's own words."""


class Database:
    def __init__(self, path: str) -> None:
        self.path = path
        self.identity = files.identity(path)
        self._connection = files.connect(path)
        self._run: Callable[..., Any] = self._connection.execute
        self.results = ResultTables(self._connection)

    def close(self) -> None:
        # The last to close moves the log into the file. If that fails, the log stays for the next to open.
        with contextlib.suppress(files.DatabaseError):
            self._connection.close()

    @contextlib.contextmanager
    def writing(self, patience: float = files.BUSY_SECONDS) -> Iterator[None]:
        with self._patience(patience):
            self._run("BEGIN IMMEDIATE")
        try:
            yield
            self._run("COMMIT")
        finally:
            if self._connection.in_transaction:
                self._run("ROLLBACK")

    @contextlib.contextmanager
    def reading(self) -> Iterator[int]:
        """One state of the index, with a number that changes whenever another process has written to it."""
        with self._connection:
            yield self._run("PRAGMA data_version").get

    def commit_so_far(self) -> None:
        """Within `writing`, keep what was written even if the rest fails."""
        self._run("COMMIT")
        self._run("BEGIN IMMEDIATE")

    def shrink_log(self) -> None:
        """Give back the write-ahead log's space, unless someone is reading from it."""
        with self._patience(0):
            self._connection.pragma("wal_checkpoint", "TRUNCATE")

    def get(self, key: str) -> bytes | None:
        row = self._run("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def has(self, key: str) -> bool:
        return self._run("SELECT 1 FROM meta WHERE key = ?", (key,)).get is not None

    def put(self, key: str, value: bytes) -> None:
        self._run("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))

    def remove(self, *keys: str) -> None:
        self._connection.executemany("DELETE FROM meta WHERE key = ?", [(key,) for key in keys])

    def put_if_free(self, values: Mapping[str, bytes]) -> None:
        with files.unless_busy(), self.writing(patience=0.1):
            for key, value in values.items():
                self.put(key, value)

    def compact(self) -> None:
        """Do a little of the merging by which the full-text tables drop their removed rows."""
        for table in ("words", "terms", "dependencies"):
            self._run(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', 16)")

    def optimise(self) -> None:
        """Merge each table of words into one segment, in which a word is found five times as quickly."""
        for table in ("words", "terms"):
            with files.unless_busy(), self.writing(patience=1):
                self._run(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

    def publish(self, version: int, snapshot: bytes) -> None:
        """Make a snapshot the index's own. Every stored scan must be one of its files."""
        # Sorting the first scan's macros once is quicker than filing each by its name.
        self._run("CREATE INDEX IF NOT EXISTS macros_by_name ON macros (name)")
        self.put("snapshot", snapshot)
        self.put("serial", os.urandom(8))
        self.put("version", b"%d" % version)
        self.put("scans", b"%d" % self._run("SELECT count(*) FROM scans").get)

    def published(self) -> tuple[bytes, bytes | None]:
        """The serial number and the snapshot."""
        found = dict(self._run("SELECT key, value FROM meta WHERE key IN ('serial', 'snapshot')"))
        return found.get("serial", b""), found.get("snapshot")

    def serial(self) -> bytes:
        """Changes with the snapshot, even if only its stamps do."""
        return self.get("serial") or b""

    def is_current(self, version: int) -> bool:
        """Whether this is still the tree's index, and has a snapshot of that version."""
        return self.get("version") == b"%d" % version and files.identity(self.path) == self.identity

    def is_complete(self, version: int) -> bool:
        return self.get("scans") == b"%d" % self.count_facts() and self.get("version") == b"%d" % version

    def add_scan(self, path: str, stamp: int, digest: int, size: int, scan: "Scan") -> ScanRow:
        values = (to_blob(path), stamp, digest, size, len(scan.macros), serialised(scan.includes))
        self._run("INSERT INTO scans VALUES (NULL, ?, ?, ?, ?, ?, ?)", values)
        scan_id = self._connection.last_insert_rowid()
        if scan.words is None:
            self._run("INSERT INTO lacking_words VALUES (?)", (scan_id,))
        else:
            self._run("INSERT INTO words (rowid, text) VALUES (?, ?)", (scan_id, scan.words))
        if scan.macros:
            rows = [(scan_id, name, marshal.dumps(texts, 2)) for name, texts in sorted(scan.macros.items())]
            self._connection.executemany("INSERT INTO macros VALUES (?, ?, ?)", rows)
        return ScanRow(scan_id, stamp, digest, size)

    def add_words(self, words: Mapping[int, bytes]) -> None:
        """For scans that lack them. The full-text table starts a new segment whenever an id is lower than the last."""
        for scan_id in sorted(words):
            self._run("DELETE FROM lacking_words WHERE scan = ?", (scan_id,))
            if self._connection.changes():
                self._run("INSERT INTO words (rowid, text) VALUES (?, ?)", (scan_id, words[scan_id]))

    def has_all_words(self) -> bool:
        return self._run("SELECT 1 FROM lacking_words LIMIT 1").get is None

    def scans_without_words(self) -> list[int]:
        return [scan_id for (scan_id,) in self._run("SELECT scan FROM lacking_words")]

    def scans_after(self, scan_id: int) -> list[tuple[str, ScanRow]]:
        rows = self._run("SELECT path, id, stamp, digest, size FROM scans WHERE id > ? ORDER BY id", (scan_id,))
        return [(to_text(path), ScanRow(*rest)) for path, *rest in rows]

    def remove_scans(self, scan_ids: Collection[int]) -> None:
        self.remove_facts(scan_ids)
        self._run(f"DELETE FROM macros WHERE scan IN ({listed(scan_ids)})")
        self._run(f"DELETE FROM words WHERE rowid IN ({listed(scan_ids)})")
        self._run(f"DELETE FROM lacking_words WHERE scan IN ({listed(scan_ids)})")
        self._run(f"DELETE FROM scans WHERE id IN ({listed(scan_ids)})")

    def includes(self, scan_id: int) -> list[tuple[str, int, int]]:
        row = self._run("SELECT includes FROM scans WHERE id = ?", (scan_id,)).fetchone()
        return deserialised(row[0]) if row else []

    def macros_of(self, scan_ids: Collection[int]) -> dict[int, dict[bytes, list[bytes]]]:
        found: dict[int, dict[bytes, list[bytes]]] = {}
        for scan_id, name, texts in self._run(f"SELECT * FROM macros WHERE scan IN ({listed(scan_ids)})"):
            found.setdefault(scan_id, {})[name] = deserialised(texts)
        return found

    def macros_named(self, name: bytes) -> list[tuple[int, list[bytes]]]:
        rows = self._run("SELECT scan, texts FROM macros WHERE name = ?", (name,))
        return [(scan_id, deserialised(texts)) for scan_id, texts in rows]

    def macros_starting(self, prefix: bytes) -> list[tuple[bytes, int]]:
        """Each name that starts so, with a scan that has it."""
        return list(self._run("SELECT name, scan FROM macros WHERE name >= ? AND name < ?", (prefix, prefix + b"\xff")))

    def count_macros(self) -> int:
        return int(self._run("SELECT total(macros) FROM scans").fetchone()[0])

    def macro_names(self) -> set[bytes]:
        """Without the marks that start with a digit. One long row is read far more quickly than many short ones."""
        names = "SELECT name FROM macros WHERE name < x'30' UNION ALL SELECT name FROM macros WHERE name >= x'3a'"
        return set(
            (self._run(f"SELECT CAST(group_concat(name, x'0a') AS BLOB) FROM ({names})").get or b"").splitlines()
        )

    def scans_with_words(self, words: Sequence[str]) -> list[int]:
        """The scans that hold all the words."""
        return [row[0] for row in self._run("SELECT rowid FROM words WHERE words MATCH ?", (_all_of(words),))]

    def words(self, after: str, at_least: int) -> list[tuple[str, int]]:
        """A page of words, with the number of scans that hold each."""
        statement = "SELECT term, doc FROM words_vocabulary WHERE term > ? AND doc >= ? LIMIT ?"
        return list(self._run(statement, (after, at_least, WORDS_PER_PAGE)))

    def present_words(self, prefix: str, after: str, without: Collection[int]) -> list[tuple[str, int]]:
        """The same `without` some scans, at several times the cost."""
        statement = f"""
            SELECT term, count(*) FROM words_instances
            WHERE term >= ? AND term < ? AND +term > ? AND doc NOT IN ({listed(without)})
            GROUP BY term LIMIT ?
        """
        first, end = _range(prefix)
        return list(self._run(statement, (max(first, after), end, after, WORDS_PER_PAGE)))

    def add_facts(self, scan_id: int, facts: FactsRow) -> None:
        values = (scan_id, facts.declarations, to_blob(facts.problem), facts.asked)
        self._run("INSERT OR IGNORE INTO facts VALUES (NULL, ?, ?, ?, ?)", values)
        facts_id = self._connection.last_insert_rowid()
        if self._connection.changes() and facts.packed is not None:
            self._run("INSERT INTO packs VALUES (?, ?)", (scan_id, facts.packed))
            self._run("INSERT INTO terms (rowid, text) VALUES (?, ?)", (facts_id, _valid(facts.terms)))

    def remove_facts(self, scan_ids: Collection[int]) -> None:
        self._run(f"DELETE FROM terms WHERE rowid IN (SELECT id FROM facts WHERE scan IN ({listed(scan_ids)}))")
        self._run(f"DELETE FROM facts WHERE scan IN ({listed(scan_ids)})")
        self._run(f"DELETE FROM packs WHERE id IN ({listed(scan_ids)})")

    def facts(self, scan_id: int) -> tuple[bytes | None] | None:
        """None if the scan is not extracted, else its packed facts, which are None if extracting failed."""
        statement = "SELECT packed, problem FROM facts LEFT JOIN packs ON packs.id = scan WHERE scan = ?"
        row = self._run(statement, (scan_id,)).fetchone()
        if row and not (isinstance(row[0], bytes) or row[1]):
            raise Damaged
        return (row[0],) if row else None

    def facts_after(self, facts_id: int) -> list[tuple[int, int]]:
        """The id and scan of the facts that were added since."""
        return list(self._run("SELECT id, scan FROM facts WHERE id > ? ORDER BY id", (facts_id,)))

    def count_facts(self) -> int:
        return int(self._run("SELECT count(*) FROM facts").fetchone()[0])

    def asked(self) -> Iterable[tuple[int, bytes]]:
        yield from self._run("SELECT scan, asked FROM facts WHERE length(asked)")

    def declaration_counts(self) -> list[tuple[int, int]]:
        """For each extracted scan, its number of declarations."""
        return list(self._run("SELECT scan, declarations FROM facts"))

    def problems(self) -> list[tuple[int, str]]:
        """The scans that could not be extracted, each with the reason."""
        rows = self._run("SELECT scan, problem FROM facts WHERE length(problem)")
        return [(scan_id, to_text(problem)) for scan_id, problem in rows]

    def scans_with_term(self, term: str) -> list[int]:
        statement = "SELECT scan FROM terms CROSS JOIN facts ON facts.id = terms.rowid WHERE terms MATCH ?"
        return [row[0] for row in self._run(statement, (_all_of([term]),))]

    @contextlib.contextmanager
    def _patience(self, seconds: float) -> Iterator[None]:
        """How long to wait for another process's lock."""
        self._connection.set_busy_timeout(int(seconds * 1000))
        try:
            yield
        finally:
            self._connection.set_busy_timeout(int(files.BUSY_SECONDS * 1000))


def serialised(value: Any) -> bytes:
    return marshal.dumps(value)


def deserialised(data: bytes) -> Any:
    try:
        return marshal.loads(data)
    except (ValueError, EOFError, TypeError):
        raise Damaged from None


def _all_of(words: Iterable[str]) -> str:
    """A full-text query in which each word is a quoted string, and so can never be syntax."""
    return " ".join('"' + _valid(word).translate(_NOT_SEPARATORS) + '"' for word in words)


def _range(prefix: str) -> tuple[str, str]:
    return _valid(prefix), _valid(prefix) + _LAST_LETTER


def _valid(text: str) -> str:
    """SQLite takes no lone surrogates."""
    return text if text.isascii() else to_blob(text).decode("utf-8", "replace")


# A quoted string of several tokens is a phrase, which these tables refuse. No stored word has such characters.
_NOT_SEPARATORS = {code: "\x81" for code in range(128) if not (chr(code).isalnum() or chr(code) in "_$")}
