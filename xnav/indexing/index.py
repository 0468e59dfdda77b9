"""The index of one tree: the only door from the layers above to files, words, includes, macros, facts and results."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from xnav.indexing.compilation.inputs import BuildInputs
from xnav.indexing.compilation.selection import BuildSelection, select_build
from xnav.indexing.freshness import compare
from xnav.indexing.opening import DAMAGED, open_database, replace_database
from xnav.indexing.progress import Reporter
from xnav.indexing.snapshot import Snapshot, changed_paths, empty_snapshot, unpack
from xnav.indexing.view import View, read_source
from xnav.indexing.word_search import WordSearch
from xnav.languages import dependencies
from xnav.languages.prelude import PRELUDE
from xnav.model import BuildOptions, Progress, XnavError
from xnav.store import files, locks
from xnav.store.database import Database, FactsRow, deserialised, serialised
from xnav.workspace.file_source import FileSource, is_readable_folder
from xnav.workspace.settings import Settings
from xnav.workspace.text import Unreadable, clean_text, describe

if TYPE_CHECKING:
    from xnav.indexing.compilation.compilation import Compilation
    from xnav.indexing.compilation.directives_cache import DirectivesCache
    from xnav.indexing.facts_cache import FactsCache
    from xnav.indexing.includes.search import Include
    from xnav.indexing.results.stored import Results
    from xnav.indexing.revisions import RevisionFiles
    from xnav.languages.surroundings import Surroundings
    from xnav.workspace.file_sets import Visible
    from xnav.workspace.git.revisions import Revision

Answer = TypeVar("Answer")

_MOST_CHANGES_NAMED = 5


class WorkerSetup(NamedTuple):
    """All that another process needs to see the tree just as this one does."""

    source: FileSource
    snapshot: Snapshot
    buffers: dict[str, bytes]
    revision: "RevisionFiles | None"
    build: BuildOptions


class Index:
    """Used from one thread at a time. It touches neither the tree nor the cache until it is first asked.

    The methods that read the tree note their dependencies in `recorder`.
    """

    def __init__(
        self,
        tree: str | FileSource,
        *,
        jobs: int | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        on_notice: Callable[[str], None] | None = None,
        build: BuildOptions | None = None,
        is_cancelled: Callable[[], bool] | None = None,
    ) -> None:
        """`tree` is the top folder of files on disk, to which the options may add others, or a fixed source."""
        self.root = os.path.realpath(tree) if isinstance(tree, str) else tree.root
        self._follows_options = isinstance(tree, str)
        self.jobs = jobs or _cores()
        self.reporter = Reporter(on_progress, on_notice, is_cancelled)
        self.recorder = dependencies.Recorder()
        self.words = WordSearch(self)
        self.given_build = build or BuildOptions()
        """The options that lie on top of the remembered ones and the tree's own."""
        self.revision_files: RevisionFiles | None = None
        """Lies over the saved tree, and under the buffers."""
        self.is_worker = False
        self.generation = 0
        """Goes up whenever `files_declaring` may give more than before."""
        self._buffers: dict[str, bytes] = {}
        self._database: Database | None = None
        self._was_open = False
        self._serial = b""
        self._saved: View | None = None
        self._view: View | None = None
        self._unsaved: Collection[str] = ()
        self._facts: FactsCache | None = None
        self._former_facts: FactsCache | None = None
        self._build: tuple[BuildInputs, BuildSelection] | None = None
        self._compilation: Compilation | None = None
        self._directives: DirectivesCache | None = None
        self._results: Results | None = None
        self._former_results: Results | None = None
        self._reported = empty_snapshot()
        self._unreported: set[str] = set()
        self._changed_since_refresh: set[str] = set()
        self._build_notices: set[str] = set()
        self.source: FileSource = self._chosen_source() if isinstance(tree, str) else tree
        self.path = self.source.index_path

    @staticmethod
    def for_worker(setup: WorkerSetup, on_notice: Callable[[str], None]) -> "Index":
        index = Index(setup.source, jobs=1, on_notice=on_notice, build=setup.build)
        index.is_worker, index._buffers, index.revision_files = True, setup.buffers, setup.revision
        # If xnav was upgraded meanwhile, a worker must not replace the index that its parent is reading.
        index._was_open = True
        index._saved = View(setup.source, index.database, setup.snapshot)
        return index

    def worker_setup(self) -> WorkerSetup:
        self.words.store()
        return WorkerSetup(self.source, self.saved_view.snapshot, self._buffers, self.revision_files, self.given_build)

    # Keeping up with the files.

    def refresh(self, checkpoint: Callable[[], None] = lambda: None) -> set[str]:
        """Catch up with the disk. Return the paths whose text or facts differ from what the last call left.

        If the build differs, that is all of them. `checkpoint` may ask other questions while the files are looked at.
        """
        self.flush()
        self._follow_options()
        self.catch_up(checkpoint)
        if self._build and not (self._build[0].are_unchanged() and self._build[1] == self._select(self._build[0])):
            self.use_build(self.given_build)
        if self._results and (self._changed_since_refresh or self._results.is_outdated()):
            self._results = None
        snapshot = self.view.snapshot
        changed = changed_paths(self._reported, snapshot) | self._unreported | self._changed_since_refresh
        self._reported, self._unreported, self._changed_since_refresh = snapshot, set(), set()
        changed.discard(PRELUDE)
        return changed

    def catch_up(self, checkpoint: Callable[[], None] = lambda: None) -> View:
        """Scan what has changed, unless another process has."""
        saved = self._load()
        if difference := compare(self.source, saved.snapshot, checkpoint):
            from xnav.indexing.update import update

            with locks.locked(self.path, "scan", self.reporter.waiting()):
                if (latest := self._load()) is not saved:
                    saved, difference = latest, compare(self.source, latest.snapshot)
                if difference:
                    snapshot = update(saved, difference, self.jobs, self.reporter)
                    saved = self._adopt(View(self.source, saved.database, snapshot), saved.database.serial())
        if self.has_outdated_facts:
            self._drop_view()
        return saved

    def rebuild(self, notice: str = "") -> None:
        """Forget everything and scan again."""
        identity = self._database.identity if self._database else files.identity(self.path)
        replace_database(self.root, self.path, identity, self.reporter, notice)
        self._results = None
        self.close()
        self.catch_up()

    def recovering(self, ask: Callable[[], Answer], on_rebuilt: Callable[[], None] = lambda: None) -> Answer:
        """Answer from a new index if this one turns out damaged, and put other faults of the cache into words."""
        try:
            try:
                return ask()
            except files.DatabaseError as error:
                if files.is_damage(error):
                    self.rebuild(DAMAGED)
                elif not files.is_closed(error):
                    raise
                on_rebuilt()
                return ask()
        except (files.DatabaseError, files.CacheError) as error:
            raise files.explain(self.path, error) from error

    def flush(self) -> None:
        if self._results:
            self._results.flush()

    def close(self) -> None:
        self._drop_view()
        if self._database:
            self._database.close()
        self._database = self._saved = self._former_facts = self._former_results = None

    # Overlays and builds.

    @property
    def has_overlays(self) -> bool:
        return bool(self._buffers or self.revision_files)

    @property
    def revision(self) -> "Revision | None":
        """The state of the tree that is shown in place of the disk's."""
        return self.revision_files.revision if self.revision_files else None

    def show_revision(self, revision: "Revision", focus: Collection[str] | None = None) -> None:
        """Answer for another state of the tree, or with a `focus` for as much of it as those files see."""
        from xnav.indexing.revisions import RevisionFiles

        self.revision_files = RevisionFiles(self.source, revision, focus, self.revision_files)
        self._drop_view()

    def beside(self, revision: "Revision | None", focus: Collection[str] | None = None) -> "Index":
        """Another index of this tree, for a revision or with None for the disk. It takes over what this one knows."""
        other = Index(self.source, jobs=self.jobs, build=self.given_build)
        other.reporter, other._follows_options = self.reporter, self._follows_options
        if revision:
            other.revision_files = self.revision_files
            other.show_revision(revision, focus)
            if self._saved and self._serial == other.database.serial():
                other._adopt(View(self.source, other.database, self._saved.snapshot), self._serial)
        return other

    def overlay(self, path: str, text: bytes | None) -> None:
        """Let unsaved text stand for a file, or with None stop doing so."""
        text = None if text is None else clean_text(text)
        if self._buffers.get(path) != text:
            self._drop_view()
            if text is None:
                del self._buffers[path]
            else:
                self._buffers[path] = text

    def use_build(self, options: BuildOptions) -> None:
        self.flush()
        self._unreported.update(self.view.slots if self._build else ())
        self.given_build = options
        self._build = self._compilation = self._results = self._former_results = None
        self._build_notices.clear()
        self._follow_options()

    def tell_of_build(self, problem: str) -> None:
        if problem not in self._build_notices and not self.is_worker:
            self._build_notices.add(problem)
            self.reporter.notice(f"{problem}; answering without it")

    # The parts. Each is made when it is first needed, and holds until a file or the build changes.

    @property
    def database(self) -> Database:
        if self._database is None:
            try:
                os.scandir(self.root).close()
            except OSError as error:
                raise XnavError(f"{self.root}: {describe(error)}") from None
            self._database = open_database(self.source, self.path, self.reporter, reopening=self._was_open)
            self._was_open = True
        return self._database

    @property
    def saved_view(self) -> View:
        """The tree without its overlays."""
        return self._saved or self.catch_up()

    @property
    def view(self) -> View:
        if self._view is None:
            view = saved = self.saved_view
            self._unsaved = ()
            if self.has_overlays:
                from xnav.indexing.overlays import overlaid

                revision = self.revision_files
                texts, aliases = revision.overlays(saved, self.reporter) if revision else ({}, saved.aliases)
                is_rough = revision is not None and revision.focus is not None
                view, self._unsaved = overlaid(saved, texts | self._buffers, aliases, is_rough=is_rough)
            self._view = view
        return self._view

    @property
    def facts_cache(self) -> "FactsCache":
        if self._facts is None:
            self._facts = self._facts_of(self.view, self._unsaved)
            if self._former_facts:
                self._facts.inherit(self._former_facts)
                self._former_facts = None
        return self._facts

    @property
    def saved_facts(self) -> "FactsCache":
        return self._facts_of(self.saved_view, ()) if self.has_overlays else self.facts_cache

    @property
    def has_outdated_facts(self) -> bool:
        """Whether a file was extracted while the disk or the index was not as the view has it."""
        return bool(self._facts and self._facts.outdated())

    @property
    def inputs(self) -> BuildInputs:
        return self._selected_build[0]

    @property
    def selection(self) -> BuildSelection:
        return self._selected_build[1]

    @property
    def compilation(self) -> "Compilation":
        """The view under the build in force."""
        if self._compilation is None:
            from xnav.indexing.compilation.build import Build
            from xnav.indexing.compilation.compilation import Compilation
            from xnav.indexing.compilation.directives_cache import DirectivesCache

            self._directives = self._directives or DirectivesCache()
            build = Build(self.view, *self._selected_build, self.recorder, self.tell_of_build)
            self._compilation = Compilation(self.view, self.facts_cache.macros, build, self._directives)
        return self._compilation

    @property
    def results(self) -> "Results":
        if self._results is None:
            from xnav.indexing.results.stored import Results

            self._results, self._former_results = Results(self, self._former_results), None
        return self._results

    @property
    def private_facts(self) -> Mapping[str, FactsRow]:
        """Those that have been extracted so far, and are not for the index."""
        return self._facts.private if self._facts else {}

    def is_using(self, results: "Results") -> bool:
        """False once the files or the build have changed under a question that had given way to another."""
        return results is self._results

    # Files and includes.

    def paths(self) -> Collection[str]:
        """The indexed files, in sorted order."""
        return self.view.slots.keys()

    def has_facts_for(self, path: str) -> bool:
        """Whether a file is indexed, or is a header outside the index that is read on demand."""
        return path in self.view.slots or self.is_outside_header(path)

    def is_outside_header(self, path: str) -> bool:
        return self.inputs.is_outside_header(path)

    def size(self, path: str) -> int:
        return self.view.snapshot.sizes[self.view.slots[path]]

    def read(self, path: str) -> bytes:
        """A file's text as it is now. This needs no refresh, so a file can be shown while the tree is scanned."""
        if path in self._buffers:
            return self._buffers[path]
        settings = self._saved.snapshot.listing.settings if self._saved else self.source.settings()
        if self.revision_files is None or path == PRELUDE:
            return read_source(self.source, path, settings.encoding)
        if self._view and path in self._view.slots:
            return self._view.read(path)
        return self.revision_files.read(path, settings.encoding)

    def indexed_text(self, path: str) -> bytes:
        """The text that a file's facts describe. If the file has changed since the refresh, none, with a notice."""
        view, changed = self.view, self._changed_since_refresh
        self.recorder.note(dependencies.text_of(path))
        if view.slot(path) is None and self.is_outside_header(path):
            self.compilation.outside_facts(path)
        try:
            if path not in changed and view.is_as_scanned(path, text := self.read(path)):
                return text
        except Unreadable:
            if path not in view.slots:
                raise
        self.recorder.note(dependencies.UNREPEATABLE)
        if path not in changed:
            changed.add(path)
            if len(changed) <= _MOST_CHANGES_NAMED:
                self.reporter.notice(f"{path} changed while it was being read, so its rows are left out")
            elif len(changed) == _MOST_CHANGES_NAMED + 1:
                self.reporter.notice("so did more files; ask again for the whole answer")
        return b""

    def has_changed(self, path: str) -> bool:
        """Whether `indexed_text` has found the file changed. Its offsets then lead nowhere, and its rows must go."""
        return path in self._changed_since_refresh

    def includes(self, path: str) -> "list[Include]":
        self.recorder.note([dependencies.text_of(path), dependencies.visible_from(path)])
        return self.view.includes(path)

    def includers(self, path: str) -> list[str]:
        self.recorder.note(dependencies.includers_of(path))
        return self.view.includers(path)

    def visible(self, path: str) -> "Visible":
        """The file, all that it includes at any depth, and the prelude. The build can add files, and removes none."""
        return self.view.visible([path, *self.compilation.additions(path).indexed])

    # Facts.

    def surroundings(self, path: str) -> "Surroundings":
        return (self.compilation if self.is_outside_header(path) else self.facts_cache).surroundings(path)

    def ensure(self, paths: Iterable[str]) -> None:
        """Extract those of the files that lack facts."""
        self.facts_cache.ensure(paths)

    def ensure_visible(self, paths: Iterable[str]) -> None:
        """Extract all that the files see."""
        if self.has_overlays or not self.facts_cache.all_stored():
            additions = self.compilation.additions
            self.facts_cache.ensure_visible([each for path in paths for each in (path, *additions(path).indexed)])

    def facts(self, path: str) -> bytes | None:
        """A file's packed declarations, extracted now if need be. None if it failed or was skipped."""
        return self.compilation.outside_facts(path) if self.is_outside_header(path) else self.facts_cache.packed(path)

    def files_declaring(self, term: str) -> Collection[str]:
        """Of the files extracted so far, those whose terms may hold this one."""
        return self.facts_cache.files_declaring(term)

    def extracted(self) -> Mapping[str, int]:
        """The files that have facts now, each with a number that changes when they do and holds between runs."""
        self.facts_cache.ensure_unsaved()
        found = self.facts_cache.extracted()
        found.pop(PRELUDE, None)
        return found

    @property
    def is_complete(self) -> bool:
        return self._saved is not None and self.facts_cache.all_stored()

    def complete(self, *, nice: int = 0) -> None:
        """Extract every file that is left, on all cores."""
        if not self.facts_cache.all_stored():
            from xnav.indexing.completion import complete

            complete(self, nice)
        self.words.store(nice)
        self.facts_cache.ensure_unsaved()

    def note_growth(self) -> None:
        """More files have facts than before. It may be called from any thread."""
        self.generation += 1

    def stash(self, key: str, blob: bytes) -> None:
        """Keep something that is costly to derive until the index is rebuilt, unless the index is busy."""
        if not self.has_overlays:
            self.database.put_if_free({f"stash {key}": serialised(blob)})

    def stashed(self, key: str) -> bytes | None:
        stored = self.database.get(f"stash {key}")
        return None if stored is None else bytes(deserialised(stored))

    @property
    def _selected_build(self) -> tuple[BuildInputs, BuildSelection]:
        if self._build is None:
            inputs = BuildInputs(self.view, self.revision_files)
            self._build = inputs, self._select(inputs)
        return self._build

    def _chosen_source(self) -> FileSource:
        options = select_build(self.root, Settings(), self.given_build, lambda path: False).options
        for folder in options.with_folders:
            if not is_readable_folder(os.path.join(self.root, folder)):
                self.tell_of_build(f"--with {folder}: not a folder that can be read")
        return FileSource.chosen_by(self.root, options)

    def _follow_options(self) -> None:
        """Other options may give the program other files, and other folders have another index."""
        if self._follows_options and (source := self._chosen_source()) != self.source:
            self._unreported.update(self._view.slots if self._view else ())
            self.close()
            self._was_open &= source.index_path == self.path
            self.source, self.path = source, source.index_path

    def _select(self, inputs: BuildInputs) -> BuildSelection:
        return select_build(self.root, self.view.snapshot.listing.settings, self.given_build, inputs.exists)

    def _facts_of(self, view: View, unsaved: Collection[str]) -> "FactsCache":
        from xnav.indexing.facts_cache import FactsCache

        return FactsCache(view, self.saved_view.snapshot.version, unsaved, self.jobs, self.reporter, self.note_growth)

    def _drop_view(self) -> None:
        is_sound = not self.has_outdated_facts and not self._changed_since_refresh
        self._former_results = (self._results or self._former_results) if is_sound else None
        if self._facts:
            self._unreported.update(self._facts.outdated())
            self._facts.close()
            self._former_facts = self._facts
        self._view = self._facts = self._build = self._compilation = self._results = None
        self.note_growth()

    def _load(self) -> View:
        """The stored snapshot, which another process may have changed, or an empty one."""
        if self._database and self._database.identity != files.identity(self.path):
            self.close()
        if self._saved and self._serial == self.database.serial():
            return self._saved
        serial, stored = self.database.published()
        if stored is None:
            return View(self.source, self.database, empty_snapshot())
        return self._adopt(View(self.source, self.database, unpack(stored)), serial)

    def _adopt(self, saved: View, serial: bytes) -> View:
        self._serial = serial
        if self._saved and self._saved.snapshot.version == saved.snapshot.version and not self._buffers:
            self._saved.snapshot = saved.snapshot  # only stamps differ, so what was worked out still holds
        else:
            self._drop_view()
            self._saved = saved
        return self._saved


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
