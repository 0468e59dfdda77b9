"""The tree's text files that have no symbols: documents, scripts and data.

They have an index of their own, which holds only words. It is opened when a question is about text, so an answer
about code neither waits for these files to be scanned nor checks them for changes.
"""

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from xnav.indexing.index import Index
from xnav.model import Cancelled, Progress
from xnav.workspace.file_source import FileSource

if TYPE_CHECKING:
    from xnav.indexing.background import Background

_PATIENCE_SECONDS = 0.15
"""A scan that nobody is waiting for moves to another process after this long."""


class _TakesLong(Cancelled):
    pass


class TextFiles:
    def __init__(self, code: Index) -> None:
        self._code = code
        self._index = self._open()
        self._is_current = False
        self._deadline = math.inf
        self._background: Background | None = None

    def files_may_have_changed(self) -> None:
        self._is_current = False
        if self._index.source != self._code.source.text_files():
            self.close()
            self._index, self._background = self._open(), None

    def index(self) -> Index:
        """Up to date. Besides `paths`, it may hold files that are in the index of the code too."""
        if not self._is_current:
            self._index.recovering(self._index.refresh)
            self._is_current = True
        return self._index

    def paths(self) -> list[str]:
        """In sorted order."""
        code = self._code.paths()
        return [path for path in self.index().paths() if path not in code]

    def paths_if_ready(self) -> list[str] | None:
        """None while another process scans the files, which this starts if there is much to scan."""
        if self._background:
            if self._background.is_running:
                return None
            self._background = None
            return self.paths()
        self._deadline = time.monotonic() + _PATIENCE_SECONDS
        try:
            return self.paths()
        except _TakesLong:
            from xnav.indexing.background import Background

            self._background = Background(
                _scan, self._index.source, self._index.jobs, on_progress=_ignore, on_notice=_ignore
            )
            return None
        finally:
            self._deadline = math.inf

    def rebuild(self) -> None:
        self._index.rebuild()

    def close(self) -> None:
        if self._background:
            self._background.stop()
        self._index.close()

    def _open(self) -> Index:
        index = Index(self._code.source.text_files(), jobs=self._code.jobs, on_progress=self._report)
        if self._code.revision:
            index.show_revision(self._code.revision)
        return index

    def _report(self, progress: Progress) -> None:
        if self._deadline == math.inf:
            self._code.reporter.report(*progress)
        elif time.monotonic() > self._deadline:
            raise _TakesLong


def _scan(
    source: FileSource, jobs: int, on_progress: Callable[[Progress], None], on_notice: Callable[[str], None]
) -> None:
    """The background job. A fault that ends it comes up again, and is reported, when `paths` takes over."""
    index = Index(source, jobs=jobs)
    index.recovering(index.refresh)
    index.close()


def _ignore(message: object) -> None:
    pass
