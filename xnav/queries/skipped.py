"""The code that xnav could not read, and what it means for an answer of "none"."""

from functools import cached_property

from xnav.indexing.index import Index
from xnav.indexing.status import unread_code_of
from xnav.languages.cpp.lexical import to_bytes, word_offsets
from xnav.model import Skipped
from xnav.workspace.listing import OUTSIDE_LINK
from xnav.workspace.text import Unreadable, read_bytes


class SkippedText:
    """Tells whether skipped code may spell a name. Each file is read once."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def doubt(self, name: str) -> str:
        """Why a symbol with no use in sight may still have one. Empty if no skipped code can spell its name."""
        for (path, reason), text in self._texts.items():
            if text is None or not name.isidentifier() or word_offsets(text, to_bytes(name)):
                return f"{path} may use it, and was skipped ({reason})"
        return ""

    @cached_property
    def _texts(self) -> dict[Skipped, bytes | None]:
        # What lies behind a link that leaves the tree is outside the tree, whose uses are never counted.
        inside = (each for each in unread_code_of(self._index) if not each.reason.startswith(OUTSIDE_LINK))
        return {each: self._bytes_of(each.path) for each in inside}

    def _bytes_of(self, path: str) -> bytes | None:
        """Without NULs, so that a name in UTF-16 or UTF-32 is found too. None if even the bytes cannot be read."""
        try:
            return read_bytes(self._index.root, path).replace(b"\0", b"")
        except Unreadable:
            return None
