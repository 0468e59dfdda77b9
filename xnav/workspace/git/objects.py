"""Reading commits and the contents of files out of a repository."""

import os
from contextlib import suppress
from typing import NamedTuple

from xnav.model import XnavError
from xnav.workspace.git.process import GitProcess
from xnav.workspace.text import MAX_FILE_BYTES, Unreadable


class Blob(NamedTuple):
    """One version of a file, as a repository stores it."""

    repository: str
    """A folder in which git finds it: the root, or that of a submodule."""
    hash: str


class _Object(NamedTuple):
    hash: str
    kind: str
    data: bytes | None
    """None if it is over the limit for a file."""


class ObjectReader:
    """Keeps one `git cat-file` running for each repository that it is asked about.

    Names go to git on its standard input, where none can be taken for an option.
    """

    def __init__(self) -> None:
        self._processes: dict[str, GitProcess] = {}

    def __enter__(self) -> "ObjectReader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the processes. They are started again if need be."""
        while self._processes:
            self._processes.popitem()[1].close()

    def find_commit(self, repository: str, name: str) -> str | None:
        """The whole hash of the commit that a revision's name stands for."""
        found = self._read(repository, name)
        if found and found.kind == "tag":
            found = self._read(repository, found.hash + "^{commit}")
        return found.hash if found and found.kind == "commit" else None

    def parents(self, repository: str, commit: str) -> list[str]:
        """A commit's parents as it records them, even those that a shallow clone lacks."""
        found = self._read(repository, commit)
        header = (found.data or b"").partition(b"\n\n")[0] if found else b""
        return [line.split()[1].decode() for line in header.split(b"\n") if line.startswith(b"parent ")]

    def file_at(self, repository: str, commit: str, path: str) -> tuple[Blob, bytes] | None:
        """A file as a commit has it, or None if it has no such file."""
        found = self._read(repository, f"{commit}:./{path}")
        if found is None or found.kind != "blob":
            return None
        return Blob(repository, found.hash), _within_limit(path, found)

    def read(self, blob: Blob, path: str) -> bytes:
        """A blob's bytes. The path is for messages."""
        found = self._read(blob.repository, blob.hash)
        if found is None:
            raise XnavError(f"{path}: this clone lacks that version of the file, and xnav fetches nothing")
        return _within_limit(path, found)

    def _read(self, repository: str, name: str) -> _Object | None:
        if "\n" in name or "\0" in name:
            return None
        if repository not in self._processes:
            self._processes[repository] = GitProcess(repository, "cat-file", "--batch")
        try:
            return _exchange(self._processes[repository], name)
        except BaseException:
            # Half an answer may be left in the pipe.
            self._processes.pop(repository).close()
            raise


def _exchange(git: GitProcess, name: str) -> _Object | None:
    with suppress(BrokenPipeError):
        git.input.write(os.fsencode(name) + b"\n")
        git.input.flush()
    header = git.output.readline()
    if not header:
        git.check()
        raise XnavError("git ended without an answer")
    if header.endswith(b" ambiguous\n"):
        raise XnavError(f"{name}: several objects have a hash that starts so")
    if header.endswith(b" missing\n"):
        return None
    object_hash, kind, size = header.decode().split()
    if int(size) <= MAX_FILE_BYTES:
        return _Object(object_hash, kind, git.output.read(int(size) + 1)[:-1])
    left = int(size) + 1
    while left and (skipped := git.output.read(min(left, 1 << 20))):
        left -= len(skipped)
    return _Object(object_hash, kind, None)


def _within_limit(path: str, found: _Object) -> bytes:
    if found.data is None:
        raise Unreadable(path, f"larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    return found.data
