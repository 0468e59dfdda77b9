"""Extracting one file, in a worker or in the process that asked."""

import zlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from xnav.faults import contain
from xnav.indexing.macros import FileSurroundings, MacroTable
from xnav.indexing.scanning import digest_of
from xnav.indexing.snapshot import Snapshot
from xnav.indexing.view import Buffer, View
from xnav.languages.registry import language_of
from xnav.languages.surroundings import Extraction, Surroundings
from xnav.model import XnavError
from xnav.store.database import Database, FactsRow
from xnav.store.files import DatabaseError
from xnav.workspace.file_source import FileSource
from xnav.workspace.text import Unreadable

Extract = Callable[[str, bytes, Surroundings], Extraction]


class Extracted(NamedTuple):
    facts: FactsRow
    is_current: bool
    """False if a file changed since it was scanned. Such facts must not be stored under that scan."""


def declarations_of(path: str, text: bytes, surroundings: Surroundings) -> Extraction:
    return language_of(path).declarations(path, text, surroundings)


def packed_declarations(path: str, text: bytes, surroundings: Surroundings) -> bytes | None:
    """For a file that is not indexed. None if it cannot be parsed."""
    try:
        return declarations_of(path, text, surroundings).packed
    except XnavError:
        return None


def extractor(
    extract: Extract, source: FileSource, index: str, snapshot: Snapshot, buffers: Mapping[str, Buffer]
) -> Callable[[str], Extracted]:
    """Set a worker up."""
    return partial(extract_file, extract, MacroTable(View(source, Database(index), snapshot, buffers)))


def extract_file(extract: Extract, table: MacroTable, path: str) -> Extracted:
    view = table.view
    try:
        data = view.read(path)
    except Unreadable as error:
        return Extracted(failure(error.reason), is_current=False)
    surroundings = FileSurroundings(table, path)
    try:
        packed, terms, declarations = extract(path, data, surroundings)
        # Level 0 only adds a checksum: the extractor has compressed them.
        facts = FactsRow(zlib.compress(packed, 0), " ".join(terms), declarations, "", b"")
    except (DatabaseError, ImportError):
        raise  # These are no fault of the file, and must not be stored as its outcome.
    except XnavError as error:
        facts = failure(str(error).removeprefix(f"{path}: ") or "cannot be parsed")
    except Exception as error:
        facts = failure(contain(error))
    texts = {path: data, **surroundings.fragments}
    is_current = all(view.snapshot.digests[view.slot(name) or 0] == digest_of(text) for name, text in texts.items())
    return Extracted(facts._replace(asked=surroundings.asked_beyond(data)), is_current and not surroundings.missed)


def failure(reason: str) -> FactsRow:
    return FactsRow(None, "", 0, reason, b"")
