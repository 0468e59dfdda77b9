"""The files that were shown lately."""

from collections.abc import Iterator

from xnav.model.changes import FileDiff
from xnav.tui.panes.document import Document, Stamp, stamp_of
from xnav.tui.panes.page import DiffPage
from xnav.tui.panes.views import DISK, Side, View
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
        self._by_path: dict[tuple[Side, str], Document] = {}
        """The one used longest ago comes first."""

    def __iter__(self) -> Iterator[Document]:
        return iter(self._by_path.values())

    async def open(self, path: str, side: Side = DISK) -> Document:
        """The file as it now is. From the disk it is read on a thread of its own, so no long question holds it up.

        In a change, a file that only one side has is found from either side.
        """
        document = self._by_path.get((side, path))
        if document is None or self.is_outdated(document):
            document = await self._read(path, side)
        self._keep((side, path), document)
        return document

    def is_outdated(self, document: Document) -> bool:
        return document.stamp != self.stamp(document.page.documents[0].path, document.side)

    def stamp(self, path: str, side: Side) -> Stamp:
        if not side.view.is_on_disk:
            return ()
        stamp = stamp_of(self._root, path)
        return (*(stamp or ()), self._navigator_thread.disk_version) if side.view.is_review else stamp

    async def _read(self, path: str, side: Side) -> Document:
        view, ask = side.view, self._navigator_thread.ask
        if view.is_review and (diff := await ask(lambda _: _diff_of(view, path, side.is_old), side=view.new)):
            return await self._with_diff(diff, side)
        if side.is_old:
            return await self.open(path, view.new)
        stamp = self.stamp(path, side)
        data = None if view.is_on_disk and path != "<std>" else await ask(lambda nav: nav.read(path), side=side)
        return await in_thread(lambda: Document(path, self._text(path, data), stamp, side))

    async def _with_diff(self, diff: FileDiff, side: Side) -> Document:
        view, file = side.view, diff.file
        stamp = self.stamp(file.path, side)
        new_lines = [f"This file cannot be shown: {diff.problem}."] if diff.problem else diff.new_lines

        def both() -> tuple[Document, Document]:
            old = Document(file.old_path, "".join(line + "\n" for line in diff.old_lines), stamp, view.old)
            new = Document(file.path, "".join(line + "\n" for line in new_lines), stamp, view.new)
            old.page = new.page = DiffPage(old, new, len(new_lines), diff.hunks)
            return old, new

        old, new = await in_thread(both)
        has_old, has_new = bool(diff.old_lines), bool(new_lines)
        self._keep((view.old, file.old_path), old if has_old else new)
        self._keep((view.new, file.path), new if has_new or not has_old else old)
        return self._by_path[side, file.old_path if side.is_old else file.path]

    def _keep(self, key: tuple[Side, str], document: Document) -> None:
        kept = self._by_path
        kept.pop(key, None)
        # The last one stays, as it may be the other side of this one's diff.
        while len(kept) > 1 and (
            len(kept) >= DOCUMENTS_KEPT or sum(old.size for old in kept.values()) > CHARACTERS_KEPT
        ):
            del kept[next(iter(kept))]
        kept[key] = document

    def _text(self, path: str, data: bytes | None) -> str:
        if data is None:
            data = read_text(self._root, path, load_settings(self._root).encoding)
        return data.decode("utf-8", "surrogateescape")


def _diff_of(view: View, path: str, is_old: bool) -> FileDiff | None:
    file = next((file for file in view.change.files if path == (file.old_path if is_old else file.path)), None)
    return view.change.diff(file) if file else None
