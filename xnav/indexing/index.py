"""The index of one tree: the only door from the layers above to files, words, includes, macros and facts."""

import os
import sqlite3
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from xnav.indexing.graph import Visible
from xnav.indexing.includes import Include
from xnav.indexing.keeper import Keeper
from xnav.indexing.progress import Reporter
from xnav.indexing.session import Session, recovering
from xnav.indexing.snapshot import PRELUDE
from xnav.indexing.view import View, read_source
from xnav.model import Progress, Skipped, Status
from xnav.store import files
from xnav.store.database import seal, unseal
from xnav.syntax.surroundings import Surroundings
from xnav.workspace.settings import load_settings
from xnav.workspace.text import clean_text

if TYPE_CHECKING:
    from xnav.indexing.background import Background

__all__ = ["PRELUDE", "Include", "Index"]

_COMPLETION_ROUNDS = 5
_WORKER_NICE = 16


class Index:
    """Used from one thread at a time. It touches neither the tree nor the cache until it is first asked."""

    def __init__(
        self,
        root: str,
        *,
        jobs: int | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        on_notice: Callable[[str], None] | None = None,
    ) -> None:
        self.root = os.path.realpath(root)
        self._session = Session(self.root, jobs or _cores(), Reporter(on_progress, on_notice))
        self._background: Background | None = None
        self._background_version = 0
        self._other_growth = 0

    @recovering
    def refresh(self) -> set[str]:
        """Catch up with the disk. Return the paths whose text or facts differ from what the last call left."""
        self._session.catch_up()
        return self._session.take_changes()

    @recovering
    def complete(self, *, nice: int = 0) -> None:
        """Extract every file that is left, on all cores."""
        session = self._session
        self._stop_background()
        if session.keeper.all_stored():
            return
        waiting = session.reporter.waiting()

        def watch_other() -> None:
            session.reporter.report("extract", session.database.count_facts(), len(self._view.path_of_scan))
            waiting()

        with files.locked(session.path, "extract", watch_other):
            for _ in range(_COMPLETION_ROUNDS):
                saved = session.saved or session.catch_up()
                Keeper(saved, saved.snapshot.version, (), session.jobs, session.reporter).extract_the_rest(nice)
                self._other_growth += 1
                if session.keeper.all_stored():
                    break
                session.catch_up()  # files changed meanwhile
        session.database.shrink_log()

    @recovering
    def rebuild(self) -> None:
        """Forget everything and scan again. `complete` then extracts."""
        self._stop_background()
        self._session.start_afresh()

    @recovering
    def status(self) -> Status:
        view = self._view
        paths = view.path_of_scan
        outcomes = [each for each in view.database.outcomes() if paths.get(each[0], PRELUDE) != PRELUDE]
        problems = {paths[scan]: problem for scan, _, problem in outcomes}
        problems |= {path: facts.problem for path, facts in self._session.keeper.private.items()}
        problems |= view.snapshot.problems | dict(view.snapshot.listing.skipped)
        return Status(
            root=self.root,
            index=self._session.path,
            files=len(view.slots),
            extracted=len(outcomes),
            declarations=sum(declarations for _, declarations, _ in outcomes),
            index_bytes=files.size_on_disk(self._session.path),
            skipped=tuple(Skipped(path, reason) for path, reason in sorted(problems.items()) if reason),
        )

    def close(self) -> None:
        self._stop_background()
        self._session.close()

    @property
    @recovering
    def is_complete(self) -> bool:
        return self._session.saved is not None and self._session.keeper.all_stored()

    @property
    def jobs(self) -> int:
        """How many processes may work at once."""
        return self._session.jobs

    @property
    def has_overlays(self) -> bool:
        """Whether some answers rest on unsaved text, which another process cannot see."""
        return bool(self._session.overlays)

    @property
    def generation(self) -> int:
        """Goes up whenever `files_declaring` may give more than before."""
        return self._session.growth + self._other_growth

    @recovering
    def start_background(self, on_progress: Callable[[Progress], None]) -> None:
        """Complete the index in other processes. `on_progress` and `on_notice` are called from another thread."""

        def report(progress: Progress) -> None:
            self._other_growth += 1
            on_progress(progress)

        session = self._session
        if session.keeper.all_stored():
            return
        version = (session.saved or session.catch_up()).snapshot.version
        if self._background and self._background.is_running and self._background_version == version:
            self._background.on_progress = report
            return
        from xnav.indexing.background import Background

        self._stop_background()
        self._background_version = version
        self._background = Background(
            _complete_gently, self.root, session.jobs, on_progress=report, on_notice=session.reporter.notice
        )

    @recovering
    def paths(self) -> Collection[str]:
        """The indexed files, in sorted order."""
        return self._view.slots.keys()

    def read(self, path: str) -> bytes:
        """A file's text as it is now. This needs no refresh, so a file can be shown while the tree is scanned."""
        if path in self._session.overlays:
            return self._session.overlays[path]
        settings = self._session.saved.snapshot.listing.settings if self._session.saved else load_settings(self.root)
        return read_source(self.root, path, settings.encoding)

    def overlay(self, path: str, text: bytes | None) -> None:
        """Let unsaved text stand for a file, or with None stop doing so."""
        text = None if text is None else clean_text(text)
        if self._session.overlays.get(path) != text:
            if text is None:
                del self._session.overlays[path]
            else:
                self._session.overlays[path] = text
            self._session.drop_keeper()

    @recovering
    def files_with_word(self, word: str) -> Collection[str]:
        """The files that may hold a word, in any case."""
        return self._view.files_with_word(word)

    def words(self, prefix: str = "", at_least: int = 1) -> Iterator[tuple[str, int]]:
        """Words in lower case, sorted, each with its number of files. With no prefix, some may be out of date."""
        page, last = self._words(prefix, at_least, "")
        yield from page
        while last:
            page, last = self._words(prefix, at_least, last)
            yield from page

    def word_count(self, word: str) -> int:
        return len(self.files_with_word(word))

    @recovering
    def includes(self, path: str) -> list[Include]:
        return self._view.includes(path)

    @recovering
    def includers(self, path: str) -> list[str]:
        view = self._view
        slots = view.graph.includers(view.slots[path]) if path in view.slots else []
        return [view.snapshot.paths[slot] for slot in slots]

    @recovering
    def visible(self, path: str) -> Visible:
        """The file, all that it includes at any depth, and the prelude."""
        return self._view.visible([path])

    def surroundings(self, path: str) -> Surroundings:
        return _LastingSurroundings(self._session, path)

    def ensure(self, paths: Iterable[str]) -> None:
        """Extract those of the files that lack facts."""
        self._ensure(Keeper.ensure, paths if isinstance(paths, Collection) else list(paths))

    def ensure_visible(self, paths: Iterable[str]) -> None:
        """Extract all that the files see."""
        self._ensure(Keeper.ensure_visible, paths if isinstance(paths, Collection) else list(paths))

    @recovering
    def facts(self, path: str) -> bytes | None:
        """A file's packed declarations, extracted now if need be. None if it failed or was skipped."""
        return self._session.keeper.packed(path)

    @recovering
    def files_declaring(self, term: str) -> Collection[str]:
        """Of the files extracted so far, those whose terms may hold this one."""
        return self._session.keeper.files_declaring(term)

    @recovering
    def terms(self, prefix: str = "") -> Iterable[str]:
        """The terms of the files extracted so far, in lower case."""
        return self._session.keeper.terms(prefix)

    @recovering
    def extracted(self) -> Mapping[str, int]:
        """The files that have facts now, each with a number that changes when they do and holds between runs."""
        found = self._session.keeper.extracted()
        found.pop(PRELUDE, None)
        return found

    @recovering
    def stash(self, key: str, blob: bytes) -> None:
        """Keep something that is costly to derive until the index is rebuilt, unless the index is busy."""
        self._session.database.put_if_free(f"stash {key}", seal(blob))

    @recovering
    def stashed(self, key: str) -> bytes | None:
        sealed = self._session.database.get(f"stash {key}")
        return None if sealed is None else bytes(unseal(sealed))

    @recovering
    def _words(self, prefix: str, at_least: int, after: str) -> tuple[list[tuple[str, int]], str]:
        return self._view.words(prefix, at_least, after)

    @recovering
    def _ensure(self, how: Callable[[Keeper, Collection[str]], None], paths: Collection[str]) -> None:
        how(self._session.keeper, paths)

    @property
    def _view(self) -> View:
        return self._session.keeper.view

    def _stop_background(self) -> None:
        if self._background:
            self._background.stop()
            self._background = None


class _LastingSurroundings:
    """Surroundings that go on answering if the index has to be rebuilt under them."""

    def __init__(self, session: Session, path: str) -> None:
        self._session = session
        self._path = path

    @property
    def macro_names(self) -> Container[bytes]:
        return self

    def __contains__(self, name: object) -> bool:
        try:
            return name in self._session.keeper.macros  # without the decorator's cost: this is asked of every word
        except (sqlite3.Error, files.Damaged):
            return self._is_macro(name)

    @recovering
    def _is_macro(self, name: object) -> bool:
        return name in self._session.keeper.macros

    @recovering
    def macro_texts(self, name: bytes) -> Sequence[bytes]:
        return self._session.keeper.surroundings(self._path).macro_texts(name)

    @recovering
    def fragment(self, spelled: str) -> tuple[str, bytes] | None:
        return self._session.keeper.surroundings(self._path).fragment(spelled)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _complete_gently(
    root: str, jobs: int, on_progress: Callable[[Progress], None], on_notice: Callable[[str], None]
) -> None:
    """The background job."""

    def report(progress: Progress) -> None:
        if progress.phase == "extract" and progress.done < progress.total:
            on_progress(progress)

    index = Index(root, jobs=jobs, on_progress=report, on_notice=on_notice)
    index.complete(nice=_WORKER_NICE)
    count = len(index.paths())
    index.close()
    on_progress(Progress("extract", count, count))
