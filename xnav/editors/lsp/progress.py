"""Showing in the editor how far the indexing of one tree has come."""

import asyncio
import itertools
import os

from lsprotocol import types
from pygls import exceptions
from pygls.progress import Progress as ProgressBars

from xnav.model import Progress

_TOKENS = (f"xnav-indexing-{number}" for number in itertools.count())


class IndexingBar:
    """It belongs to the event loop."""

    def __init__(self, bars: ProgressBars, root: str, *, is_wanted: bool) -> None:
        self._bars = bars
        self._tree_name = os.fsencode(os.path.basename(root)).decode("utf-8", "replace")
        self._is_wanted = is_wanted
        self._token: str | None = None
        self._reports: asyncio.Queue[Progress] = asyncio.Queue()
        self._task = asyncio.get_running_loop().create_task(self._show_reports())

    def report(self, progress: Progress) -> None:
        if self._is_wanted:
            self._reports.put_nowait(progress)

    def close(self) -> None:
        self._is_wanted = False
        self._task.cancel()
        self._end()

    async def _show_reports(self) -> None:
        shown_percentage = -1
        while self._is_wanted:
            phase, done, total, _ = await self._reports.get()
            if done >= total:
                self._end()
                continue
            if self._token is None:
                await self._begin("Scanning" if phase == "scan" else "Indexing")
            percentage = 100 * done // total
            if self._token and percentage != shown_percentage:
                shown_percentage = percentage
                message = f"{done}/{total} files of {self._tree_name}"
                self._bars.report(self._token, types.WorkDoneProgressReport(message=message, percentage=percentage))

    async def _begin(self, title: str) -> None:
        token = next(_TOKENS)
        try:
            await self._bars.create_async(token)
        except exceptions.JsonRpcException:
            self._is_wanted = False
            return
        self._token = token
        self._bars.begin(token, types.WorkDoneProgressBegin(title, percentage=0))

    def _end(self) -> None:
        if self._token:
            self._bars.end(self._token, types.WorkDoneProgressEnd())
            self._token = None
