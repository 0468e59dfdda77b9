"""Keeping the index of a tree open in one process: up to date with the files, and rebuilt if it is damaged."""

import os
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Protocol, TypeVar

from xnav.indexing.compilation.build import Build
from xnav.indexing.compilation.compilation import Compilation
from xnav.indexing.compilation.directives_cache import DirectivesCache
from xnav.indexing.facts_cache import FactsCache
from xnav.indexing.freshness import compare
from xnav.indexing.opening import DAMAGED, open_database, replace_database
from xnav.indexing.progress import Reporter
from xnav.indexing.snapshot import changed_paths, empty_snapshot, unpack
from xnav.indexing.view import View, read_source
from xnav.languages.registry import PRELUDE
from xnav.model import BuildOptions, XnavError
from xnav.store import files, locks
from xnav.store.database import Database
from xnav.workspace.file_source import FileSource
from xnav.workspace.text import Unreadable, describe

if TYPE_CHECKING:
    from xnav.indexing.revisions import RevisionFiles

SPARE_SCANS = 5000
"""When the past scans outnumber twice the tree's files by this many, a fresh index is much smaller."""

_MOST_CHANGES_NAMED = 5


class OpenIndex:
    def __init__(self, source: FileSource, jobs: int, reporter: Reporter, build_options: BuildOptions) -> None:
        self.source = source
        self.build_options = build_options
        self.root = source.root
        self.path = source.index_path
        self.jobs = jobs
        self.reporter = reporter
        self.saved: View | None = None
        """The tree without unsaved text, as of the last `catch_up`."""
        self.overlays: dict[str, bytes] = {}
        self.revision: RevisionFiles | None = None
        """Lies over the saved tree, and under the overlays."""
        self.changed_since_refresh: set[str] = set()
        """The files that a question has found to be no longer what the index describes."""
        self._database: Database | None = None
        self._was_open = False
        self._serial = b""
        self._facts_cache: FactsCache | None = None
        self._dropped_facts_cache: FactsCache | None = None
        self._reported = empty_snapshot()
        self._unreported: set[str] = set()
        self._past_growth = 0
        self._compilation: Compilation | None = None
        self._directives_cache = DirectivesCache()
        self._build_notices: set[str] = set()
        self._build_has_changed = False

    @property
    def database(self) -> Database:
        if self._database is None:
            try:
                os.scandir(self.root).close()
            except OSError as error:
                raise XnavError(f"{self.root}: {describe(error)}") from None
            self._database = open_database(self.root, self.path, self.reporter, reopening=self._was_open)
            self._was_open = True
        return self._database

    @property
    def facts_cache(self) -> FactsCache:
        """The facts of the saved tree with its overlays."""
        if self._facts_cache is None:
            saved = self.saved or self.catch_up()
            view, unsaved = saved, set[str]()
            if self.has_overlays:
                from xnav.indexing.overlays import overlaid

                texts, aliases = dict[str, bytes | None](), saved.snapshot.listing.aliases
                if self.revision:
                    texts, aliases = self.revision.overlays(saved, self.reporter)
                is_rough = self.revision is not None and self.revision.focus is not None
                view, unsaved = overlaid(saved, texts | self.overlays, aliases, is_rough=is_rough)
            self._facts_cache = FactsCache(view, saved.snapshot.version, unsaved, self.jobs, self.reporter)
            if self._dropped_facts_cache:
                self._facts_cache.inherit(self._dropped_facts_cache)
                self._dropped_facts_cache = None
        return self._facts_cache

    @property
    def compilation(self) -> Compilation:
        """The same tree as `facts_cache` has, under the build in force."""
        facts_cache = self.facts_cache
        known = self._compilation
        if known is None or known.view is not facts_cache.view or known.build.inputs.revision is not self.revision:
            build = Build(facts_cache.view, self.revision, self.build_options, self._notice_once)
            known = self._compilation = Compilation(facts_cache.view, facts_cache.macros, build, self._directives_cache)
        return known

    def use_build(self, options: BuildOptions) -> None:
        self.build_options = options
        self._drop_compilation()

    @property
    def has_overlays(self) -> bool:
        return bool(self.overlays or self.revision)

    @property
    def growth(self) -> int:
        """Goes up whenever more files may have facts than before."""
        return self._past_growth + (self._facts_cache.growth if self._facts_cache else 0)

    def catch_up(self) -> View:
        """Scan what has changed, unless another process has."""
        saved = self._load()
        if difference := compare(self.source, saved.snapshot):
            from xnav.indexing.update import update

            with locks.locked(self.path, "scan", self.reporter.waiting()):
                if (latest := self._load()) is not saved:
                    saved, difference = latest, compare(self.source, latest.snapshot)
                if difference:
                    snapshot = update(saved, difference, self.jobs, self.reporter)
                    saved = self._adopt(View(self.source, saved.database, snapshot), saved.database.serial())
            if saved.snapshot.retired > 2 * len(saved.snapshot.paths) + SPARE_SCANS:
                return self.start_afresh()
        if self._facts_cache and self._facts_cache.outdated():
            self.drop_facts_cache()
        return saved

    def follow(self, other: "OpenIndex") -> None:
        """Take the saved tree as another has just found it, which saves looking at every file again."""
        if other.saved and other._serial == self.database.serial():
            self._adopt(View(self.source, self.database, other.saved.snapshot), other._serial)

    def read(self, path: str) -> bytes:
        if path in self.overlays:
            return self.overlays[path]
        settings = self.saved.snapshot.listing.settings if self.saved else self.source.settings()
        if self.revision is None or path == PRELUDE:
            return read_source(self.source, path, settings.encoding)
        facts_cache = self._facts_cache
        if facts_cache and path in facts_cache.view.slots:
            return facts_cache.view.read(path)
        return self.revision.read(path, settings.encoding)

    def indexed_text(self, path: str) -> bytes:
        view = self.facts_cache.view
        if path in self.changed_since_refresh:
            return b""
        try:
            text = self.read(path)
            if view.is_as_scanned(path, text):
                return text
        except Unreadable:
            if path not in view.slots:
                raise
        self.changed_since_refresh.add(path)
        if len(self.changed_since_refresh) <= _MOST_CHANGES_NAMED:
            self.reporter.notice(f"{path} changed while it was being read, so its rows are left out")
        elif len(self.changed_since_refresh) == _MOST_CHANGES_NAMED + 1:
            self.reporter.notice("so did more files; ask again for the whole answer")
        return b""

    def take_changes(self) -> set[str]:
        """The paths whose text or facts differ from what they were at the last call. If the build does, all."""
        snapshot = self.facts_cache.view.snapshot
        changed = changed_paths(self._reported, snapshot) | self._unreported | self.changed_since_refresh
        self.changed_since_refresh = set()
        if self._compilation and not self._compilation.build.is_unchanged(self.build_options):
            self._drop_compilation()
        if self._build_has_changed:
            changed.update(self.facts_cache.view.slots)
            self._build_has_changed = False
        self._reported, self._unreported = snapshot, set()
        return changed - {PRELUDE}

    def start_afresh(self, notice: str = "") -> View:
        identity = self._database.identity if self._database else files.identity(self.path)
        replace_database(self.root, self.path, identity, self.reporter, notice)
        self.close()
        return self.catch_up()

    def recover(self) -> None:
        """Replace a damaged index, and extract again what callers were told is there."""
        extracted = self._facts_cache.known_to_callers() if self._facts_cache else []
        self.start_afresh(DAMAGED)
        self.facts_cache.ensure(extracted)

    def drop_facts_cache(self) -> None:
        if self._facts_cache:
            self._unreported.update(self._facts_cache.outdated())
            self._past_growth += self._facts_cache.growth + 1
            self._facts_cache.close()
            self._dropped_facts_cache, self._facts_cache = self._facts_cache, None

    def close(self) -> None:
        self.drop_facts_cache()
        if self._database:
            self._database.close()
        self._database = self.saved = self._dropped_facts_cache = self._compilation = None

    def _drop_compilation(self) -> None:
        self._build_has_changed |= self._compilation is not None
        self._compilation = None
        self._build_notices.clear()

    def _notice_once(self, message: str) -> None:
        if message not in self._build_notices:
            self._build_notices.add(message)
            self.reporter.notice(message)

    def _load(self) -> View:
        """The stored snapshot, which another process may have changed, or an empty one."""
        if self._database and self._database.identity != files.identity(self.path):
            self.close()
        if self.saved and self._serial == self.database.serial():
            return self.saved
        serial, stored = self.database.published()
        if stored is None:
            return View(self.source, self.database, empty_snapshot())
        return self._adopt(View(self.source, self.database, unpack(stored)), serial)

    def _adopt(self, saved: View, serial: bytes) -> View:
        self._serial = serial
        if self.saved and self.saved.snapshot.version == saved.snapshot.version and not self.overlays:
            self.saved.snapshot = saved.snapshot  # only stamps differ, so what was worked out still holds
        else:
            self.drop_facts_cache()
            self.saved = saved
        return self.saved


class _HasOpenIndex(Protocol):
    _open_index: OpenIndex


Owner = TypeVar("Owner", bound=_HasOpenIndex)
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def recovering(
    method: "Callable[Concatenate[Owner, Arguments], Answer]",
) -> "Callable[Concatenate[Owner, Arguments], Answer]":
    """Answer from a new index if this one turns out damaged, and put other faults of the cache into words."""

    @wraps(method)
    def wrapper(self: Owner, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
        try:
            try:
                return method(self, *arguments, **options)
            except files.DatabaseError as error:
                if not files.is_damage(error):
                    raise
                self._open_index.recover()
                return method(self, *arguments, **options)
        except (files.DatabaseError, files.CacheError) as error:
            raise files.explain(self._open_index.path, error) from error

    return wrapper
