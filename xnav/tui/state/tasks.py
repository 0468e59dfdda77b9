"""Work that runs beside the keys, known by name."""

import asyncio
from collections.abc import Callable, Coroutine


class Tasks:
    """At most one task has each name, so starting a task makes the last of that name obsolete."""

    def __init__(self, on_error: Callable[[BaseException], None]) -> None:
        self._on_error = on_error
        self._by_name: dict[str, asyncio.Task[None]] = {}

    def start(self, name: str, work: Coroutine[object, object, None]) -> None:
        self.cancel(name)
        task = self._by_name[name] = asyncio.create_task(work)
        task.add_done_callback(lambda _: self._finished(name, task))

    def cancel(self, name: str) -> None:
        if task := self._by_name.pop(name, None):
            task.cancel()

    def is_running(self, name: str) -> bool:
        return name in self._by_name and not self._by_name[name].done()

    def names(self) -> list[str]:
        return list(self._by_name)

    async def finish(self, name: str) -> None:
        """Wait for the task, and for any that takes its place."""
        while self.is_running(name):
            await asyncio.wait([self._by_name[name]])

    async def wait_at_most(self, name: str, seconds: float) -> None:
        if self.is_running(name):
            await asyncio.wait([self._by_name[name]], timeout=seconds)

    def _finished(self, name: str, task: asyncio.Task[None]) -> None:
        if self._by_name.get(name) is task:
            del self._by_name[name]
        if not task.cancelled() and (error := task.exception()):
            self._on_error(error)
