"""The index of one tree: the only door from the layers above to files, words, includes, macros and facts."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from xnav.indexing.freshness import compare
from xnav.indexing.includes import Include
from xnav.indexing.keeper import Keeper
from xnav.indexing.macros import FileSurroundings
from xnav.indexing.opening import DAMAGED, open_database, replace_database
from xnav.indexing.progress import Reporter
from xnav.indexing.snapshot import PRELUDE, changed_paths, empty_snapshot, unpack
from xnav.indexing.view import View, read_source
from xnav.model import Progress, Skipped, Status, XnavError
from xnav.store import files
from xnav.store.database import Database, seal, unseal
from xnav.syntax.surroundings import Surroundings
from xnav.workspace.cache import index_path
from xnav.workspace.settings import load_settings
from xnav.workspace.text import clean_text, describe

if TYPE_CHECKING:
    from xnav.indexing.background import Background

__all__ = ["PRELUDE", "Include", "Index"]

_COMPLETION_ROUNDS = 5
_MOST_RETIRED_SCANS = 5000  # beyond twice the tree's files; then a fresh index is much smaller
_WORKER_NICE = 16

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def _recovering(
    method: "Callable[Concatenate[Index, Arguments], Answer]",
) -> "Callable[Concatenate[Index, Arguments], Answer]":
    """Answer from a new index if this one turns out damaged, and put other faults of the cache into words."""

    @wraps(method)
    def recovering(self: "Index", /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
        try:
            try:
                return method(self, *arguments, **options)
            except (sqlite3.Error, files.Damaged) as error:
                if not files.is_damage(error):
                    raise
                self._start_afresh(DAMAGED)
                return method(self, *arguments, **options)
        except (sqlite3.Error, files.Damaged, files.CacheError) as error:
            raise files.explain(self._path, error) from error

    return recovering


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
        self._path = index_path(self.root)
        self._jobs = jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
        self._reporter = Reporter(on_progress, on_notice)
        self._database: Database | None = None
        self._was_open = False
        self._saved: View | None = None
        """The tree on disk, as of the last refresh."""
        self._serial = b""
        self._current: Keeper | None = None
        """The same with the overlays, made when first needed."""
        self._overlays: dict[str, bytes] = {}
        self._reported = empty_snapshot()
        self._unreported: set[str] = set()
        self._generation = 0
        self._background: Background | None = None
        self._background_version = 0
        self._background_reports = 0

    @_recovering
    def refresh(self) -> set[str]:
        """Catch up with the disk. Return the paths whose text or facts differ from what the last call left."""
        self._catch_up()
        snapshot = self._view.snapshot
        changed = changed_paths(self._reported, snapshot) | self._unreported
        self._reported, self._unreported = snapshot, set()
        return changed - {PRELUDE}

    @_recovering
    def complete(self, *, nice: int = 0) -> None:
        """Extract every file that is left, on all cores."""
        self._stop_background()
        if self._saved is None:
            self._catch_up()
        waiting = self._reporter.waiting()

        def watch_other() -> None:
            self._reporter.report("extract", self._open().count_facts(), len(self._view.path_of_scan))
            waiting()

        if self.is_complete:
            return
        with files.locked(self._path, "extract", watch_other):
            for _ in range(_COMPLETION_ROUNDS):
                assert self._saved is not None
                keeper = Keeper(self._saved, self._saved.snapshot.version, (), self._jobs, self._reporter)
                keeper.extract_the_rest(nice)
                self._generation += 1
                if self.is_complete:
                    break
                self._catch_up()  # files changed meanwhile
        self._open().shrink_log()

    @_recovering
    def rebuild(self) -> None:
        """Forget everything and scan again. `complete` then extracts."""
        self._stop_background()
        self._start_afresh()

    @_recovering
    def status(self) -> Status:
        view = self._view
        paths = view.path_of_scan
        outcomes = [each for each in view.database.outcomes() if paths.get(each[0], PRELUDE) != PRELUDE]
        problems = {paths[scan]: problem for scan, _, problem in outcomes}
        problems |= {path: facts.problem for path, facts in self._keeper.private.items()}
        problems |= view.snapshot.problems | dict(view.snapshot.listing.skipped)
        return Status(
            root=self.root,
            index=self._path,
            files=len(view.slots),
            extracted=len(outcomes),
            declarations=sum(declarations for _, declarations, _ in outcomes),
            index_bytes=files.size_on_disk(self._path),
            skipped=tuple(Skipped(path, reason) for path, reason in sorted(problems.items()) if reason),
        )

    def close(self) -> None:
        self._stop_background()
        self._let_go()

    @property
    @_recovering
    def is_complete(self) -> bool:
        return self._saved is not None and self._keeper.all_stored()

    @property
    def generation(self) -> int:
        """Goes up whenever `files_declaring` may give more than before."""
        return self._generation + self._background_reports + (self._current.growth if self._current else 0)

    @_recovering
    def start_background(self, on_progress: Callable[[Progress], None]) -> None:
        """Complete the index in other processes. `on_progress` and `on_notice` are called from another thread."""

        def report(progress: Progress) -> None:
            self._background_reports += 1
            on_progress(progress)

        if self._keeper.all_stored():
            return
        assert self._saved is not None
        version = self._saved.snapshot.version
        if self._background and self._background.is_running and self._background_version == version:
            self._background.on_progress = report
            return
        from xnav.indexing.background import Background

        self._stop_background()
        self._background_version = version
        self._background = Background(
            _complete_gently, self.root, self._jobs, on_progress=report, on_notice=self._reporter.notice
        )

    @_recovering
    def paths(self) -> Collection[str]:
        """The indexed files, in sorted order."""
        return self._view.slots.keys()

    def read(self, path: str) -> bytes:
        """A file's text as it is now. This needs no refresh, so a file can be shown while the tree is scanned."""
        if path in self._overlays:
            return self._overlays[path]
        settings = self._saved.snapshot.listing.settings if self._saved else load_settings(self.root)
        return read_source(self.root, path, settings.encoding)

    def overlay(self, path: str, text: bytes | None) -> None:
        """Let unsaved text stand for a file, or with None stop doing so."""
        text = None if text is None else clean_text(text)
        if self._overlays.get(path) != text:
            if text is None:
                del self._overlays[path]
            else:
                self._overlays[path] = text
            self._drop_keeper()

    @_recovering
    def files_with_word(self, word: str) -> Collection[str]:
        """The files that may hold a word, in any case."""
        return self._view.files_with_word(word)

    @_recovering
    def words(self, prefix: str = "", at_least: int = 1) -> Iterable[tuple[str, int]]:
        """Words in lower case, sorted, each with its number of files. With no prefix, some may be out of date."""
        return self._view.words(prefix, at_least)

    def word_count(self, word: str) -> int:
        return len(self.files_with_word(word))

    @_recovering
    def includes(self, path: str) -> list[Include]:
        return self._view.includes(path)

    @_recovering
    def includers(self, path: str) -> list[str]:
        view = self._view
        slots = view.graph.includers(view.slots[path]) if path in view.slots else []
        return [view.snapshot.paths[slot] for slot in slots]

    @_recovering
    def visible(self, path: str) -> Collection[str]:
        """The file, all that it includes at any depth, and the prelude."""
        return self._view.visible([path])

    @_recovering
    def surroundings(self, path: str) -> Surroundings:
        return FileSurroundings(self._keeper.macros, path)

    def ensure(self, paths: Iterable[str]) -> None:
        """Extract those of the files that lack facts."""
        self._ensure(Keeper.ensure, paths if isinstance(paths, Collection) else list(paths))

    def ensure_visible(self, paths: Iterable[str]) -> None:
        """Extract all that the files see."""
        self._ensure(Keeper.ensure_visible, paths if isinstance(paths, Collection) else list(paths))

    @_recovering
    def facts(self, path: str) -> bytes | None:
        """A file's packed declarations, extracted now if need be. None if it failed or was skipped."""
        return self._keeper.packed(path)

    @_recovering
    def files_declaring(self, term: str) -> Collection[str]:
        """Of the files extracted so far, those whose terms may hold this one."""
        return self._keeper.files_declaring(term)

    @_recovering
    def terms(self, prefix: str = "") -> Iterable[str]:
        """The terms of the files extracted so far, in lower case."""
        return self._keeper.terms(prefix)

    @_recovering
    def extracted(self) -> Mapping[str, int]:
        """The files that have facts now, each with a number that changes when they do and holds between runs."""
        found = self._keeper.extracted()
        found.pop(PRELUDE, None)
        return found

    @_recovering
    def stash(self, key: str, blob: bytes) -> None:
        """Keep something that is costly to derive until the index is rebuilt, unless the index is busy."""
        self._open().put_if_free(f"stash {key}", seal(blob))

    @_recovering
    def stashed(self, key: str) -> bytes | None:
        sealed = self._open().get(f"stash {key}")
        return None if sealed is None else bytes(unseal(sealed))

    @_recovering
    def _ensure(self, how: Callable[[Keeper, Collection[str]], None], paths: Collection[str]) -> None:
        how(self._keeper, paths)

    @property
    def _view(self) -> View:
        return self._keeper.view

    @property
    def _keeper(self) -> Keeper:
        if self._current is None:
            saved = self._saved or self._catch_up()
            view, unsaved = saved, set[str]()
            if self._overlays:
                from xnav.indexing.overlays import overlaid

                view, unsaved = overlaid(saved, self._overlays)
            self._current = Keeper(view, saved.snapshot.version, unsaved, self._jobs, self._reporter)
        return self._current

    def _catch_up(self) -> View:
        saved = self._load()
        if difference := compare(self.root, saved.snapshot):
            from xnav.indexing.update import update

            with files.locked(self._path, "scan", self._reporter.waiting()):
                if (latest := self._load()) is not saved:
                    saved, difference = latest, compare(self.root, latest.snapshot)
                if difference:
                    snapshot = update(saved, difference, self._jobs, self._reporter)
                    saved = self._adopt(View(self.root, saved.database, snapshot), saved.database.serial())
            if saved.snapshot.retired > 2 * len(saved.snapshot.paths) + _MOST_RETIRED_SCANS:
                return self._start_afresh()
        if self._current and self._current.adrift():
            self._drop_keeper()
        return saved

    def _load(self) -> View:
        """The stored snapshot, which another process may have changed, or an empty one."""
        if self._database and self._database.identity != files.identity(self._path):
            self._let_go()
        database = self._open()
        if self._saved and self._serial == database.serial():
            return self._saved
        serial, sealed = database.published()
        if sealed is None:
            return View(self.root, database, empty_snapshot())
        return self._adopt(View(self.root, database, unpack(sealed)), serial)

    def _adopt(self, saved: View, serial: bytes) -> View:
        self._serial = serial
        if self._saved and self._saved.snapshot.version == saved.snapshot.version and not self._overlays:
            self._saved.snapshot = saved.snapshot  # only stamps differ, so what was worked out still holds
        else:
            self._drop_keeper()
            self._saved = saved
        return self._saved

    def _open(self) -> Database:
        if self._database is None:
            try:
                os.scandir(self.root).close()
            except OSError as error:
                raise XnavError(f"{self.root}: {describe(error)}") from None
            self._database = open_database(self.root, self._path, self._reporter, reopening=self._was_open)
            self._was_open = True
        return self._database

    def _start_afresh(self, notice: str = "") -> View:
        """Replace the index, and extract again what callers were told is there."""
        identity = self._database.identity if self._database else files.identity(self._path)
        promised = self._current.promised() if self._current and notice else []
        replace_database(self.root, self._path, identity, self._reporter, notice)
        self._let_go()
        saved = self._catch_up()
        self._keeper.ensure(promised)
        return saved

    def _drop_keeper(self) -> None:
        if self._current:
            self._unreported.update(self._current.adrift())
            self._generation += self._current.growth + 1
            self._current.close()
            self._current = None

    def _let_go(self) -> None:
        self._drop_keeper()
        if self._database:
            self._database.close()
        self._database = self._saved = None

    def _stop_background(self) -> None:
        if self._background:
            self._background.stop()
            self._background = None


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
