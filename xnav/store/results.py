"""The statements for stored results, and for the record of edits by which they are checked."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import apsw

VERSIONS_KEPT = 2
"""Of one result, so that going to another branch and back finds the first again."""


class ResultRow(NamedTuple):
    id: int
    seal: int
    """Stands for the state of all that the result read."""
    reads: bytes


class FormerFacts(NamedTuple):
    """A file as it was before edits whose effect on its declarations has not been worked out yet."""

    path: str
    digest: int
    packed: bytes | None


class ResultTables:
    def __init__(self, connection: apsw.Connection) -> None:
        self._run: Callable[..., Any] = connection.execute

    def versions(self, path: str, topic: str) -> list[ResultRow]:
        """The newest first."""
        statement = "SELECT id, seal, reads FROM results WHERE path = ? AND topic = ? ORDER BY id DESC"
        return list(map(ResultRow._make, self._run(statement, (_bytes(path), _bytes(topic)))))

    def value(self, result_id: int) -> bytes | None:
        value: bytes | None = self._run("SELECT value FROM results WHERE id = ?", (result_id,)).get
        return value

    def add(self, path: str, topic: str, seal: int, reads: bytes, value: bytes) -> None:
        key = (_bytes(path), _bytes(topic))
        for row in self.versions(path, topic)[VERSIONS_KEPT - 1 :]:
            self._run("DELETE FROM results WHERE id = ?", (row.id,))
        self._run("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?)", (*key, seal, reads, value))

    def paths(self) -> list[str]:
        return [_text(path) for (path,) in self._run("SELECT DISTINCT path FROM results")]

    def remove(self, paths: Collection[str]) -> None:
        for path in paths:
            self._run("DELETE FROM results WHERE path = ?", (_bytes(path),))

    def keep_former_facts(self, path: str, scan_id: int, digest: int) -> None:
        """If some are kept already, those are the ones that the stored results know."""
        statement = "INSERT OR IGNORE INTO former_facts VALUES (?, ?, (SELECT packed FROM packs WHERE id = ?))"
        self._run(statement, (_bytes(path), digest, scan_id))

    def former_facts(self, most: int) -> list[FormerFacts]:
        rows = self._run("SELECT path, digest, packed FROM former_facts LIMIT ?", (most,))
        return [FormerFacts(_text(path), digest, packed) for path, digest, packed in rows]

    def count_former_facts(self) -> int:
        return int(self._run("SELECT count(*) FROM former_facts").get)

    def remove_former_facts(self, path: str) -> bool:
        """False if another process has."""
        return bool(list(self._run("DELETE FROM former_facts WHERE path = ? RETURNING 1", (_bytes(path),))))


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")
