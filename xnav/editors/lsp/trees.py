"""The trees that the server serves, and the one thread that asks their navigators.

The event loop never waits for a navigator, so it can go on reading, and hear a cancellation.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from xnav.editors.lsp.answers import Answers
from xnav.editors.lsp.client import ClientAbilities
from xnav.editors.lsp.documents import Documents
from xnav.model import BuildOptions, Cancelled, Progress, XnavError
from xnav.presentation.wording import unread_code
from xnav.queries.front_end import FrontEndNavigator
from xnav.workspace.text import clean_text, read_text
from xnav.workspace.userdata_settings import load_user_settings

Answer = TypeVar("Answer")


class QuestionThread:
    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._job_is_unwanted = threading.Event()
        self._is_closing = False

    async def run(self, work: Callable[[], Answer]) -> Answer:
        """Cancelling the caller stops the work."""
        is_unwanted = threading.Event()

        def job() -> Answer:
            self._job_is_unwanted = is_unwanted
            if self.is_cancelled():
                raise Cancelled
            return work()

        try:
            return await asyncio.wrap_future(self._executor.submit(job))
        finally:
            is_unwanted.set()

    def is_cancelled(self) -> bool:
        return self._job_is_unwanted.is_set() or self._is_closing

    def run_later(self, work: Callable[[], None]) -> None:
        self._executor.submit(work)

    def close(self) -> None:
        self._is_closing = True
        self._executor.shutdown()


class ServedTree:
    def __init__(
        self,
        documents: Documents,
        client: ClientAbilities,
        thread: QuestionThread,
        on_progress: Callable[[Progress], None],
        on_notice: Callable[[str], None],
        build: BuildOptions | None,
    ) -> None:
        """The callbacks are called from other threads than the event loop's."""
        self.documents = documents
        self._thread = thread
        self._on_progress, self._on_notice = on_progress, on_notice
        self._told_of = ""
        self._navigator = FrontEndNavigator(
            documents.root,
            on_progress=self._report_scanning,
            on_notice=on_notice,
            is_cancelled=thread.is_cancelled,
            build=build,
        )
        self._answers = Answers(self._navigator, documents, client, on_notice)
        self._overlaid: set[str] = set()
        try:
            self._deepens = load_user_settings().deepen
        except XnavError as error:
            self._deepens = False
            on_notice(str(error))

    async def ask(self, question: Callable[[Answers], Answer], open_texts: dict[str, str]) -> Answer:
        """Answer for the files as they are now, and for the text of the open documents, which are given by URI."""

        def work() -> Answer:
            self._catch_up(buffers := self._buffers(open_texts))
            # Only the index tells which documents outside the root belong to the program.
            if buffers != (buffers := self._buffers(open_texts)):
                self._catch_up(buffers)
            try:
                answer = question(self._answers)
                self._tell_of_unread_code()
                return answer
            finally:
                self._navigator.complete_index_in_background(self._on_progress)
                if self._deepens and self._navigator.is_index_complete:
                    self._navigator.deepen_index_in_background(next(reversed(buffers), ""), lambda _: None)

        return await self._thread.run(work)

    def close(self) -> None:
        self._thread.run_later(self._navigator.close)

    def _buffers(self, open_texts: dict[str, str]) -> dict[str, str]:
        return {path: text for uri, text in open_texts.items() if (path := self.documents.path(uri))}

    def _catch_up(self, buffers: dict[str, str]) -> None:
        for path in self._overlaid | buffers.keys():
            text = buffers[path].encode("utf-8", "replace") if path in buffers else None
            self._navigator.overlay(path, None if text is None or self._is_saved(path, text) else text)
        self._overlaid = set(buffers)
        self._navigator.refresh()
        self.documents.indexed = self._navigator.paths()

    def _tell_of_unread_code(self) -> None:
        """The protocol cannot qualify one answer, so the user is told once for all of them."""
        caveat = unread_code(self._navigator.unread_code())
        if caveat and caveat != self._told_of:
            self._on_notice(caveat)
        self._told_of = caveat

    def _is_saved(self, path: str, text: bytes) -> bool:
        try:
            return read_text(self._navigator.root, path) == clean_text(text)
        except XnavError:
            return False

    def _report_scanning(self, progress: Progress) -> None:
        if progress.phase == "scan":
            self._on_progress(progress)
