"""The statements for stored results, for the uses that they file by target, and for what they depend on."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

import apsw

_TOKENS_PER_QUERY = 64
# The full-text table folds case and splits at punctuation, so capitals become high bytes and punctuation `_`.
_TOKEN_BYTES = bytes(
    byte + 128 if 65 <= byte <= 90 else byte if chr(byte).isalnum() or byte > 127 or byte == 10 else 95
    for byte in range(256)
)
_USES = "uses CROSS JOIN results ON id = result"
_TARGETS = "SELECT value FROM json_each(CAST(:targets AS TEXT))"
"""As a parameter, a list leaves the statement's text the same, so that SQLite prepares it only once."""
_IS_LIVE = "retired_from = 0 AND build IN (:search, :macros)"


class Result(NamedTuple):
    key: str
    path: str
    """The file that it is about, if it is about one."""
    value: bytes
    dependencies: Collection[str]
    cost: int = 0
    """For the analysis of a file or of a part of one, about how many bytes of source it was worth. 0 for the rest."""
    extent: str = ""
    """Tells apart the analyses that one file has under one key."""
    uses: Sequence[tuple[int, bool, bytes]] = ()
    """For each target of an analysis: its id, whether any use of it is exact, and its packed uses."""


class BuildIds(NamedTuple):
    """A result is filed under one of these. Most hold whichever macros the options define."""

    search: int
    macros: int


class Selection(NamedTuple):
    """The results that are true for one reader."""

    build: BuildIds
    hidden: Collection[int] = ()

    def bound(self, **texts: str) -> dict[str, object]:
        return self.build._asdict() | {name: to_blob(text) for name, text in texts.items()}


class Input(NamedTuple):
    """A file outside the index that results have read, or a folder in which they have looked for files."""

    stamp: int
    probes: bytes | None
    """For a folder, whether each of those files was there."""


class Dependent(NamedTuple):
    id: int
    key: str
    path: str
    is_analysis: bool


class ResultTables:
    def __init__(self, connection: apsw.Connection) -> None:
        self._connection = connection
        self._run: Callable[..., Any] = connection.execute

    def exist(self) -> bool:
        return self._run("SELECT 1 FROM results LIMIT 1").get is not None

    def values(self, key: str, among: Selection) -> dict[str, bytes]:
        """By path."""
        rows = self._live("path, value FROM results WHERE key = :key", among, key=key)
        return {to_text(path): value for path, value in rows}

    def has(self, key: str, among: Selection) -> bool:
        return bool(self._live("1 FROM results WHERE key = :key", among, key=key))

    def extents(self, key: str, among: Selection) -> list[tuple[str, str]]:
        """The path and extent of each analysis under a key."""
        rows = self._live("path, extent FROM results WHERE key = :key", among, key=key)
        return [(to_text(path), to_text(extent)) for path, extent in rows]

    def uses_of(self, targets: Collection[int], among: Selection) -> list[tuple[str, bytes, bytes]]:
        """The path and value of each analysis that has uses of one of the targets, with those uses."""
        query = f"path, value, uses FROM {_USES} WHERE target IN ({_TARGETS})"
        rows = self._live(query, among, targets=f"[{listed(targets)}]")
        return [(to_text(path), value, uses) for path, value, uses in rows]

    def exact_users(self, targets: Collection[int], among: Selection) -> list[tuple[int, str]]:
        """Each of the targets with one of the files that have an exact use of it."""
        first = f"SELECT result FROM {_USES} WHERE target = wanted.value AND is_exact AND {_IS_LIVE} LIMIT 1"
        query = f"wanted.value, path FROM ({_TARGETS}) AS wanted CROSS JOIN results WHERE id = ({first})"
        rows = self._live(query, among, targets=f"[{listed(targets)}]")
        return [(target, to_text(path)) for target, path in rows]

    def analysis(self, key: str, path: str, among: Selection) -> Result | None:
        for result_id, value in self._live(
            "id, value FROM results WHERE key = :key AND path = :path", among, key=key, path=path
        ):
            uses = self._run("SELECT target, is_exact, uses FROM uses WHERE result = ?", (result_id,))
            return Result(key, path, value, (), uses=list(uses))
        return None

    def cost(self, path: str, among: Selection) -> int:
        """That of all the analyses of a file."""
        return sum(cost for (cost,) in self._live("cost FROM results WHERE cost AND path = :path", among, path=path))

    def _live(self, query: str, among: Selection, **texts: str) -> list[Any]:
        statement = f"SELECT id, {query} AND {_IS_LIVE}"
        return [row[1:] for row in self._run(statement, among.bound(**texts)) if row[0] not in among.hidden]

    def add(self, results: Iterable[tuple[Result, int]]) -> None:
        """Each comes with its build's id, and replaces any result of the same key, path, extent and build."""
        same = "SELECT id FROM results WHERE key = ? AND path = ? AND extent = ? AND build = ? AND retired_from = 0"
        replaced, tokens, uses = [], [], []
        for result, build in results:
            place = (to_blob(result.key), to_blob(result.path), to_blob(result.extent), build)
            replaced += [row[0] for row in self._run(same, place)]
            self._run("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, 0, ?)", (*place, result.cost, result.value))
            result_id = self._connection.last_insert_rowid()
            tokens.append((result_id, _tokens(result.dependencies)))
            uses += [(result_id, *each) for each in result.uses]
        self._connection.executemany("INSERT INTO uses VALUES (?, ?, ?, ?)", uses)
        self._connection.executemany("INSERT INTO dependencies (rowid, text) VALUES (?, ?)", tokens)
        self.remove(replaced)

    def dependents(self, dependencies: Collection[str], with_retired: bool) -> list[Dependent]:
        tokens = _tokens(dependencies).split()
        ids: set[int] = set()
        for first in range(0, len(tokens), _TOKENS_PER_QUERY):
            query = b'"' + b'" OR "'.join(tokens[first : first + _TOKENS_PER_QUERY]) + b'"'
            statement = "SELECT rowid FROM dependencies WHERE dependencies MATCH CAST(? AS TEXT)"
            ids.update(row[0] for row in self._run(statement, (query,)))
        return self.every(with_retired, f"id IN ({listed(ids)})") if ids else []

    def every(self, with_retired: bool, condition: str = "1") -> list[Dependent]:
        statement = f"SELECT id, key, path, cost FROM results WHERE {condition} AND (? OR retired_from = 0)"
        rows = self._run(statement, (with_retired,))
        return [Dependent(result_id, to_text(key), to_text(path), bool(cost)) for result_id, key, path, cost in rows]

    def dependencies_after(self, prefix: str) -> set[bytes]:
        """The rest of each dependency that starts with a letter, if that rest is a word in lower case."""
        statement = "SELECT CAST(term AS BLOB) FROM dependencies_vocabulary WHERE term >= ? AND term < ?"
        return {term[1:] for (term,) in self._run(statement, (prefix, chr(ord(prefix) + 1)))}

    def remove(self, ids: Collection[int]) -> None:
        for table, column in (("results", "id"), ("uses", "result"), ("dependencies", "rowid")) if ids else ():
            self._run(f"DELETE FROM {table} WHERE {column} IN ({listed(ids)})")

    def retire(self, ids: Collection[int], state: int) -> None:
        """Set analyses aside that were true of the tree in some state."""
        self._run(f"UPDATE results SET retired_from = ? WHERE id IN ({listed(ids)})", (state,))

    def revive(self, state: int, last_state: int) -> None:
        """Take back what was true in a state. Of the rest, those just retired from the last replace older ones."""
        self._run("UPDATE results SET retired_from = 0 WHERE retired_from AND retired_from = ?", (state,))
        statement = """
            SELECT old.id FROM results AS new CROSS JOIN results AS old ON old.key = new.key AND old.path = new.path
            WHERE new.retired_from AND new.retired_from = ?1 AND old.retired_from NOT IN (0, ?1)
        """
        self.remove({row[0] for row in self._run(statement, (last_state,))})

    def remove_build(self, build: int) -> None:
        self.remove([each.id for each in self.every(True, f"build = {build:d}")])

    def inputs(self) -> dict[str, Input]:
        return {to_text(path): Input(stamp, probes) for path, stamp, probes in self._run("SELECT * FROM inputs")}

    def put_inputs(self, inputs: dict[str, Input]) -> None:
        rows = [(to_blob(path), *each) for path, each in inputs.items()]
        self._connection.executemany("INSERT OR REPLACE INTO inputs VALUES (?, ?, ?)", rows)

    def keep_former_facts(self, path: str, scan_id: int, digest: int) -> None:
        """If some are kept already, those are the ones that the stored results know."""
        statement = "INSERT OR IGNORE INTO former_facts VALUES (?, ?, (SELECT packed FROM packs WHERE id = ?))"
        self._run(statement, (to_blob(path), digest, scan_id))

    def former_paths(self) -> list[str]:
        return [to_text(path) for (path,) in self._run("SELECT path FROM former_facts")]

    def former_facts(self, path: str) -> tuple[bytes | None, int]:
        """A file's packed facts and the digest of its text, from before the edits that are not settled yet."""
        row = self._run("SELECT packed, digest FROM former_facts WHERE path = ?", (to_blob(path),)).fetchone()
        return row or (None, 0)

    def remove_former_facts(self) -> None:
        self._run("DELETE FROM former_facts")


def listed(numbers: Iterable[int]) -> str:
    return ",".join(f"{number:d}" for number in numbers)


def _tokens(dependencies: Collection[str]) -> bytes:
    """Two dependencies that share a token are taken for one, which can only cost a result that was still good."""
    return to_blob("\n".join(dependencies)).translate(_TOKEN_BYTES)


def to_blob(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def to_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")
