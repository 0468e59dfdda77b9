"""Files into text: UTF-8 with LF line ends and no byte-order mark. Bytes that are not UTF-8 are kept."""

import codecs
import errno
import os
import stat
from array import array
from io import BytesIO
from itertools import accumulate

from xnav.model import XnavError

MAX_FILE_BYTES = 64 << 20
"""Linux's largest header has 24 MB."""

_BINARY_PROBE_BYTES = 8000  # as far as git looks for a NUL
_STRAY_NULS = 2  # compilers let a NUL pass, and one does turn up in a comment or a string


class Unreadable(XnavError):
    """A file that cannot be read as source text."""

    def __init__(self, path: str, reason: str, code: int | None = None) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason = reason
        self.missing = code in (errno.ENOENT, errno.ENOTDIR)
        self.passing = code in (errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ESTALE, errno.ETIMEDOUT)
        """Whether another try may succeed though the file has not changed."""


def line_starts(text: bytes) -> "array[int]":
    """Where each line starts, and one more entry past the last."""
    return array("i", accumulate(map(len, BytesIO(text + b"\n")), initial=0))


def read_text(root: str, path: str, encoding: str = "utf-8") -> bytes:
    return source_text(path, read_bytes(root, path), encoding)


def source_text(path: str, data: bytes, encoding: str) -> bytes:
    """The text of a file's bytes, wherever they came from."""
    # Decoding a large binary is slow, so it is refused first. Only UTF-16 has NULs that decoding takes away.
    if not (data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or encoding.startswith("utf-16")):
        _refuse_binary(path, data)
    try:
        text = clean_text(data, encoding)
    except UnicodeError as error:
        raise Unreadable(path, f"not valid {getattr(error, 'encoding', encoding)} text") from None
    _refuse_binary(path, text)
    return text


def _refuse_binary(path: str, data: bytes) -> None:
    if data.find(b"\0", 0, _BINARY_PROBE_BYTES) >= 0 and data.count(b"\0", 0, _BINARY_PROBE_BYTES) > _STRAY_NULS:
        raise Unreadable(path, "holds NUL bytes: a binary file, or UTF-16 with no byte-order mark")


def clean_text(data: bytes, encoding: str = "utf-8") -> bytes:
    import webencodings

    decoded: str = webencodings.decode(data, encoding, errors="surrogateescape")[0]
    text = decoded.encode("utf-8", "surrogateescape")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def read_bytes(root: str, path: str, limit: int | None = None) -> bytes:
    """Read a regular file. Pipes and devices are not even opened, since that can block or have effects."""
    full, limit = os.path.join(root, path), limit or MAX_FILE_BYTES
    try:
        status = os.stat(full)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(path, "not a regular file")
        if status.st_size > limit:
            raise Unreadable(path, f"larger than the limit of {limit >> 20} MB")
        with open(full, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        if error.errno == errno.ENOENT and os.path.islink(full):
            raise Unreadable(path, "a link to nothing") from None
        raise Unreadable(path, describe(error), error.errno) from None
    except ValueError:
        raise Unreadable(path, "not a possible file name") from None


def describe(error: OSError) -> str:
    """The system's words for a fault, to follow a colon."""
    words = error.strerror or str(error)
    return words[:1].lower() + words[1:]
