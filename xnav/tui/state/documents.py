"""The files that were shown lately."""

from collections.abc import Iterator

from xnav.tui.panes.document import Document, stamp_of
from xnav.tui.state.navigator_thread import NavigatorThread
from xnav.tui.state.threads import in_thread
from xnav.workspace.settings import load_settings
from xnav.workspace.text import read_text

DOCUMENTS_KEPT = 12
CHARACTERS_KEPT = 30_000_000


class DocumentCache:
    def __init__(self, root: str, navigator_thread: NavigatorThread) -> None:
        self._root = root
        self._navigator_thread = navigator_thread
        self._by_path: dict[str, Document] = {}
        """The one used longest ago comes first."""

    def __iter__(self) -> Iterator[Document]:
        return iter(self._by_path.values())

    async def open(self, path: str) -> Document:
        """The file as it now is. It is read on a thread of its own, so a long question does not hold it up."""
        stamp = stamp_of(self._root, path)
        document = self._by_path.get(path)
        if document is None or document.stamp != stamp:
            data = await self._navigator_thread.ask(lambda nav: nav.read(path)) if path == "<std>" else None
            document = await in_thread(lambda: Document(path, self._text(path, data), stamp))
        self._keep(document)
        return document

    def is_outdated(self, document: Document) -> bool:
        return document.stamp != stamp_of(self._root, document.path)

    def _keep(self, document: Document) -> None:
        kept = self._by_path
        kept.pop(document.path, None)
        while kept and (len(kept) >= DOCUMENTS_KEPT or sum(old.size for old in kept.values()) > CHARACTERS_KEPT):
            del kept[next(iter(kept))]
        kept[document.path] = document

    def _text(self, path: str, data: bytes | None) -> str:
        data = data or read_text(self._root, path, load_settings(self._root).encoding)
        return data.decode("utf-8", "surrogateescape")
