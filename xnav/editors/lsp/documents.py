"""Translation between the protocol's URIs and positions and xnav's paths and byte columns."""

import os
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from lsprotocol import types
from pygls.workspace import PositionCodec

from xnav.model import Location, Row
from xnav.model.rows import byte_column, hit_span

_ESCAPED_BYTES_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


class Documents:
    def __init__(self, root: str, editor_folder: str, codec: PositionCodec) -> None:
        self.root, self._codec = root, codec
        self.indexed: Collection[str] = ()
        # An editor that reached the tree through a link would take the real path for another file.
        spellings = (str(each) for each in (Path(editor_folder), *Path(editor_folder).parents))
        self._shown_root = next((each for each in spellings if os.path.realpath(each) == root), root)

    def path(self, uri: str) -> str | None:
        """The path from the root, or the absolute one of an indexed file outside it. None for any other."""
        if (file := file_of(uri)) is not None:
            if (real := os.path.realpath(file)) in self.indexed:
                return real
            for spelling, root in ((file, self._shown_root), (real, self.root)):
                if spelling.startswith(os.path.join(root, "")):
                    return os.path.relpath(spelling, root)
        return None

    def uri(self, path: str) -> str:
        return Path(self._shown_root, path).as_uri()

    def place(self, path: str, lines: list[str], position: types.Position) -> Location | None:
        if position.line >= len(lines):
            return None
        text = lines[position.line]
        at = self._codec.position_from_client_units(
            [_as_the_editor_reads(text) + "\n"], types.Position(0, position.character)
        )
        return Location(path, position.line + 1, byte_column(text, at.character))

    def position(self, line: int, text: str, index: int) -> types.Position:
        before = _as_the_editor_reads(text[:index])
        return types.Position(line - 1, len(before) if before.isascii() else self._codec.client_num_units(before))

    def range(self, row: Row) -> types.Range:
        start, end = hit_span(row)
        return types.Range(self.position(row.line, row.text, start), self.position(row.line, row.text, end))

    def location(self, row: Row) -> types.Location:
        return types.Location(self.uri(row.path), self.range(row))


def _as_the_editor_reads(text: str) -> str:
    """Editors read a file that is not UTF-8 as Latin-1, so each odd byte is a character of two bytes in UTF-8."""
    return text if text.isascii() else text.translate(_ESCAPED_BYTES_AS_LATIN_1)


def file_of(uri: str) -> str | None:
    parts = urlsplit(uri)
    file = os.fsdecode(unquote_to_bytes(parts.path))
    return os.path.normpath(file) if parts.scheme == "file" and file and "\0" not in file else None
