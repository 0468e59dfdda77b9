"""What the user would miss if it were lost: bookmarks, the last place, and prompt history.

They are kept apart from the index, one file a root. Every change re-reads the file under a lock and replaces it
atomically, so several navigators can share it and a crash leaves the old contents.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from xnav.model import XnavError
from xnav.workspace.cache import data_folder
from xnav.workspace.userdata_files import locked, replace_json

VERSION = 1
HISTORY_LENGTH = 200
_FORMER_MACOS_FOLDER = "~/Library/Application Support/xnav"
"""Where earlier releases kept these files on macOS. A tree's file is read from there until it is first changed."""


class Mark(NamedTuple):
    """A place in a file. Its scope, its line's text and the lines around find it again after an edit."""

    path: str
    line: int
    column: int
    text: str
    scope: str = ""
    scope_detail: str = ""
    """A function's parameters, which tell it from its overloads."""
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()


class Saved(NamedTuple):
    bookmarks: list[Mark]
    last_place: Mark | None
    history: dict[str, list[str]]
    """For each prompt, what was entered, oldest first."""


class UserData:
    def __init__(self, root: str) -> None:
        self._root = os.path.realpath(root)
        name = hashlib.sha256(os.fsencode(self._root)).hexdigest()[:20]
        self.file = os.path.join(data_folder(), f"{name}.json")
        self._former_file = os.path.join(os.path.expanduser(_FORMER_MACOS_FOLDER), f"{name}.json")

    def load(self) -> Saved:
        return _decode(self._read())

    def add_bookmark(self, mark: Mark) -> None:
        with self._changing() as data:
            if mark not in _decode(data).bookmarks:
                data.setdefault("bookmarks", []).append(mark._asdict())

    def remove_bookmark(self, mark: Mark) -> None:
        with self._changing() as data:
            data["bookmarks"] = [entry for entry in data.get("bookmarks", []) if _mark(entry) != mark]

    def save_place(self, mark: Mark) -> None:
        with self._changing() as data:
            data["last_place"] = mark._asdict()

    def add_history(self, prompt: str, text: str) -> None:
        with self._changing() as data:
            history = data.setdefault("history", {})
            history[prompt] = [*(old for old in history.get(prompt, []) if old != text), text][-HISTORY_LENGTH:]

    def _read(self) -> dict[str, Any]:
        """The whole document, so that a change keeps the fields that a later release may add."""
        path = next(filter(os.path.exists, (self.file, self._former_file)), self.file)
        try:
            with open(path, "rb") as file:
                data: dict[str, Any] = json.load(file)
            if data["version"] > VERSION:
                raise XnavError(f"{path} is from a newer xnav, so it is left alone")
            _decode(data)
        except (FileNotFoundError, NotADirectoryError):
            return {"version": VERSION, "root": self._root}
        except OSError as error:
            raise XnavError(f"cannot read {path}: {error.strerror}") from error
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise XnavError(f"bookmarks are damaged; mend or remove {path}") from error
        return data

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Any]]:
        with locked(self.file):
            data = self._read()
            yield data
            replace_json(self.file, data)


def _decode(data: dict[str, Any]) -> Saved:
    place = data.get("last_place")
    return Saved(
        bookmarks=[_mark(entry) for entry in data.get("bookmarks", [])],
        last_place=_mark(place) if place else None,
        history={prompt: [str(text) for text in texts] for prompt, texts in data.get("history", {}).items()},
    )


def _mark(entry: dict[str, Any]) -> Mark:
    return Mark(
        path=str(entry["path"]),
        line=int(entry["line"]),
        column=int(entry["column"]),
        text=str(entry["text"]),
        scope=str(entry.get("scope", "")),
        scope_detail=str(entry.get("scope_detail", "")),
        above=tuple(map(str, entry.get("above", ()))),
        below=tuple(map(str, entry.get("below", ()))),
    )
