"""A layer under SQLite that signs each page as it is written, and checks it whenever it is read.

SQLite checks its own structure, but not what a row holds, nor that a row is still there. Checking pages covers every
table and index alike, and costs only in proportion to what a question reads.
"""

import struct
import zlib
from functools import cache
from typing import TYPE_CHECKING

import apsw

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

PAGE_BYTES = 4096
SIGNATURE_BYTES = 16
"""SQLite is told to leave this much unused at the end of each page."""

_BODY_BYTES = PAGE_BYTES - SIGNATURE_BYTES
_SIGNATURE_SIZE_IN_HEADER = 20
_WORD = 0xFFFFFFFF
_pack_words = struct.Struct("=4I").pack


class Damaged(apsw.CorruptError):
    """The index fails a check of xnav's own."""


class Unsigned(Damaged):
    """The file is a database whose pages have no room for a signature, as the first release made them."""


@cache
def checking_file_system() -> "_CheckingFileSystem":
    return _CheckingFileSystem()


class _CheckingFileSystem(apsw.VFS):
    name = "xnav-checked"

    def __init__(self) -> None:
        super().__init__(self.name, base="")

    def xOpen(self, name: str | apsw.URIFilename | None, flags: list[int]) -> apsw.VFSFile:
        if flags[0] & apsw.SQLITE_OPEN_MAIN_DB:
            return _DatabaseFile("", name, flags)
        if flags[0] & apsw.SQLITE_OPEN_WAL:
            return _PagedFile("", name, flags)
        return apsw.VFSFile("", name, flags)


class _PagedFile(apsw.VFSFile):
    """What is read or written at a page's size is a page. SQLite itself checks the rest of a write-ahead log."""

    def xWrite(self, data: "ReadableBuffer", offset: int) -> None:
        page = memoryview(data)
        if len(page) == PAGE_BYTES:
            body = page[:_BODY_BYTES].tobytes()
            data = body + _signature(body, offset)
        super().xWrite(data, offset)

    def xRead(self, amount: int, offset: int) -> bytes:
        data = super().xRead(amount, offset)
        if amount != PAGE_BYTES or not (data or offset):
            return data
        while data[_BODY_BYTES:] != _signature(data[:_BODY_BYTES], offset):
            # SQLite reads the first page before it locks the log, so another process may be half way through it.
            earlier, data = data, super().xRead(amount, offset)
            if data == earlier:
                has_no_room = data.startswith(b"SQLite format 3") and data[_SIGNATURE_SIZE_IN_HEADER:].startswith(b"\0")
                raise Unsigned if has_no_room else Damaged
        return data


class _DatabaseFile(_PagedFile):
    def xRead(self, amount: int, offset: int) -> bytes:
        """SQLite also reads parts of pages, such as the header, and those are checked whole."""
        within = offset % PAGE_BYTES
        return super().xRead(PAGE_BYTES, offset - within)[within : within + amount]


def _signature(body: bytes, offset: int) -> bytes:
    """A checksum of a page and its place.

    SQLite has summed a page for its log before the page is signed. That sum takes words in pairs, as
    `s0 += first + s1; s1 += second + s0`, and these four words add nothing to it, so the log stays valid.
    """
    checksum = zlib.crc32(body, offset & _WORD)
    negated = -checksum & _WORD
    return _pack_words(checksum, negated, negated, 0)
