"""The index of one tree: the only door from the layers above to files, words, includes, macros and facts."""

import os
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from xnav.indexing.compilation.in_force import BuildInForce
from xnav.indexing.facts_cache import FactsCache
from xnav.indexing.includes.search import Include
from xnav.indexing.open_index import OpenIndex, recovering
from xnav.indexing.progress import Reporter
from xnav.indexing.view import View
from xnav.languages.registry import PRELUDE
from xnav.languages.surroundings import Surroundings
from xnav.model import BuildOptions, Progress, Skipped, Status
from xnav.store import files, locks
from xnav.store.database import deserialised, serialised
from xnav.workspace.file_sets import Visible
from xnav.workspace.file_source import Disk, FileSource
from xnav.workspace.text import clean_text

if TYPE_CHECKING:
    from xnav.indexing.background import Background
    from xnav.indexing.results.stored import Fingerprinter, StoredResults
    from xnav.workspace.git.revisions import Revision

__all__ = ["Include", "Index"]

_COMPLETION_ROUNDS = 5
_WORKER_NICE = 16


class Index:
    """Used from one thread at a time. It touches neither the tree nor the cache until it is first asked."""

    def __init__(
        self,
        tree: str | FileSource,
        *,
        jobs: int | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        on_notice: Callable[[str], None] | None = None,
        build: BuildOptions | None = None,
    ) -> None:
        """`tree` is the top folder of files on disk, or any other source of files."""
        self.source: FileSource = Disk(os.path.realpath(tree)) if isinstance(tree, str) else tree
        self.root = self.source.root
        self._open_index = OpenIndex(
            self.source, jobs or _cores(), Reporter(on_progress, on_notice), build or BuildOptions()
        )
        self.build = BuildInForce(self._open_index)
        self._background: Background | None = None
        self._background_version = 0
        self._growth_by_other_processes = 0

    @recovering
    def refresh(self) -> set[str]:
        """Catch up with the disk. Return the paths whose text or facts differ from what the last call left."""
        self._open_index.catch_up()
        return self._open_index.take_changes()

    @recovering
    def complete(self, *, nice: int = 0) -> None:
        """Extract every file that is left, on all cores."""
        self._stop_background()
        if not self._open_index.facts_cache.all_stored():
            self._store_the_rest(nice)
        self._open_index.facts_cache.ensure_unsaved()

    def _store_the_rest(self, nice: int) -> None:
        open_index = self._open_index
        waiting = open_index.reporter.waiting()

        def report_other_process(holder: str) -> None:
            open_index.reporter.report("extract", open_index.database.count_facts(), len(self._view.path_of_scan))
            waiting(holder)

        with locks.locked(open_index.path, "extract", report_other_process):
            for _ in range(_COMPLETION_ROUNDS):
                saved = open_index.saved or open_index.catch_up()
                FactsCache(saved, saved.snapshot.version, (), open_index.jobs, open_index.reporter).extract_the_rest(
                    nice
                )
                self._growth_by_other_processes += 1
                if open_index.facts_cache.all_stored():
                    break
                open_index.catch_up()  # files changed meanwhile
        open_index.database.shrink_log()

    @recovering
    def rebuild(self) -> None:
        """Forget everything and scan again. `complete` then extracts."""
        self._stop_background()
        self._open_index.start_afresh()

    @recovering
    def status(self) -> Status:
        view = self._view
        paths = view.path_of_scan
        counts = [count for scan, count in view.database.declaration_counts() if paths.get(scan, PRELUDE) != PRELUDE]
        return Status(
            root=self.root,
            index=self._open_index.path,
            files=len(view.slots),
            extracted=len(counts),
            declarations=sum(counts),
            index_bytes=files.size_on_disk(self._open_index.path),
            skipped=self.skipped(),
        )

    @recovering
    def skipped(self) -> tuple[Skipped, ...]:
        view = self._view
        paths = view.path_of_scan
        problems = {paths[scan]: problem for scan, problem in view.database.problems() if scan in paths}
        problems |= {path: facts.problem for path, facts in self._open_index.facts_cache.private.items()}
        problems |= view.snapshot.problems | dict(view.snapshot.listing.skipped)
        return tuple(Skipped(path, reason) for path, reason in sorted(problems.items()) if reason)

    def close(self) -> None:
        self._stop_background()
        self._open_index.close()

    @property
    @recovering
    def is_complete(self) -> bool:
        return self._open_index.saved is not None and self._open_index.facts_cache.all_stored()

    @property
    def jobs(self) -> int:
        """How many processes may work at once."""
        return self._open_index.jobs

    @property
    def has_overlays(self) -> bool:
        """Whether some answers rest on unsaved text or a revision, which another process cannot see."""
        return self._open_index.has_overlays

    @property
    def generation(self) -> int:
        """Goes up whenever `files_declaring` may give more than before."""
        return self._open_index.growth + self._growth_by_other_processes

    @recovering
    def start_background(self, on_progress: Callable[[Progress], None]) -> None:
        """Complete the index in other processes. `on_progress` and `on_notice` are called from another thread."""

        def report(progress: Progress) -> None:
            self._growth_by_other_processes += 1
            on_progress(progress)

        open_index = self._open_index
        if open_index.facts_cache.all_stored():
            return
        version = (open_index.saved or open_index.catch_up()).snapshot.version
        if self._background and self._background.is_running and self._background_version == version:
            self._background.on_progress = report
            return
        from xnav.indexing.background import Background

        self._stop_background()
        self._background_version = version
        self._background = Background(
            _complete_in_background,
            self.source,
            open_index.jobs,
            on_progress=report,
            on_notice=open_index.reporter.notice,
        )

    @recovering
    def paths(self) -> Collection[str]:
        """The indexed files, in sorted order."""
        return self._view.slots.keys()

    def has_facts_for(self, path: str) -> bool:
        """Whether a file is indexed, or is a header outside the index that is read on demand."""
        return path in self.paths() or self.build.is_outside_header(path)

    def read(self, path: str) -> bytes:
        """A file's text as it is now. This needs no refresh, so a file can be shown while the tree is scanned."""
        return self._open_index.read(path)

    @recovering
    def indexed_text(self, path: str) -> bytes:
        """The text that a file's facts describe. If the file has changed since the refresh, none, with a notice."""
        return self._open_index.indexed_text(path)

    def has_changed(self, path: str) -> bool:
        """Whether `indexed_text` has found the file changed. Its offsets then lead nowhere, and its rows must go."""
        return path in self._open_index.changed_since_refresh

    @property
    def revision(self) -> "Revision | None":
        """The state of the tree that is shown in place of the disk's."""
        return self._open_index.revision.revision if self._open_index.revision else None

    def show_revision(
        self, revision: "Revision", focus: Collection[str] | None = None, beside: "Index | None" = None
    ) -> None:
        """Answer for another state of the tree, or with a `focus` for as much of it as those files see.

        An index of the same tree, `beside`, lends what it knows of the disk and of git.
        """
        from xnav.indexing.revisions import RevisionFiles

        open_index = self._open_index
        lender = (beside or self)._open_index
        open_index.revision = RevisionFiles(self.source, revision, focus, lender.revision)
        open_index.drop_facts_cache()
        if beside:
            self._follow(beside)

    @recovering
    def _follow(self, other: "Index") -> None:
        self._open_index.follow(other._open_index)

    def overlay(self, path: str, text: bytes | None) -> None:
        """Let unsaved text stand for a file, or with None stop doing so."""
        text = None if text is None else clean_text(text)
        if self._open_index.overlays.get(path) != text:
            if text is None:
                del self._open_index.overlays[path]
            else:
                self._open_index.overlays[path] = text
            self._open_index.drop_facts_cache()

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

    def saved_words(self, at_least: int) -> Iterator[tuple[str, int]]:
        """The same for the files as they are saved, and the prelude. These counts are exact."""
        after = ""
        while page := self._saved_words(at_least, after):
            yield from page
            after = page[-1][0]

    @property
    @recovering
    def saved_version(self) -> int:
        """Changes whenever `saved_words` may, and holds between runs."""
        return (self._open_index.saved or self._open_index.catch_up()).snapshot.version

    @recovering
    def size(self, path: str) -> int:
        return self._view.snapshot.sizes[self._view.slots[path]]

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
        """The file, all that it includes at any depth, and the prelude. The build can add files, and removes none."""
        return self._view.visible([path, *self._open_index.compilation.additions(path).indexed])

    def surroundings(self, path: str) -> Surroundings:
        if self.build.is_outside_header(path):
            return self._open_index.compilation.surroundings(path)
        return _RecoveringSurroundings(self._open_index, path)

    def ensure(self, paths: Iterable[str]) -> None:
        """Extract those of the files that lack facts."""
        self._ensure(FactsCache.ensure, paths if isinstance(paths, Collection) else list(paths))

    def ensure_visible(self, paths: Iterable[str]) -> None:
        """Extract all that the files see."""
        self._ensure(FactsCache.ensure_visible, self._with_additions(list(paths)))

    @recovering
    def facts(self, path: str) -> bytes | None:
        """A file's packed declarations, extracted now if need be. None if it failed or was skipped."""
        if path not in self._view.slots and self._open_index.compilation.is_outside_header(path):
            return self._open_index.compilation.outside_facts(path)
        return self._open_index.facts_cache.packed(path)

    @recovering
    def files_declaring(self, term: str) -> Collection[str]:
        """Of the files extracted so far, those whose terms may hold this one."""
        return self._open_index.facts_cache.files_declaring(term)

    @recovering
    def extracted(self) -> Mapping[str, int]:
        """The files that have facts now, each with a number that changes when they do and holds between runs."""
        self._open_index.facts_cache.ensure_unsaved()
        found = self._open_index.facts_cache.extracted()
        found.pop(PRELUDE, None)
        return found

    def stored_results(self, fingerprinter: "Fingerprinter") -> "StoredResults":
        from xnav.indexing.results.stored import StoredResults

        return StoredResults(self, self._open_index, fingerprinter)

    @recovering
    def stash(self, key: str, blob: bytes) -> None:
        """Keep something that is costly to derive until the index is rebuilt, unless the index is busy."""
        if not self.has_overlays:
            self._open_index.database.put_if_free({f"stash {key}": serialised(blob)})

    @recovering
    def stashed(self, key: str) -> bytes | None:
        stored = self._open_index.database.get(f"stash {key}")
        return None if stored is None else bytes(deserialised(stored))

    @recovering
    def _saved_words(self, at_least: int, after: str) -> list[tuple[str, int]]:
        return self._view.database.words(after, at_least)

    @recovering
    def _words(self, prefix: str, at_least: int, after: str) -> tuple[list[tuple[str, int]], str]:
        return self._view.words(prefix, at_least, after)

    @recovering
    def _with_additions(self, paths: list[str]) -> list[str]:
        if self.is_complete and not self.has_overlays:
            return paths
        additions = self._open_index.compilation.additions
        return [*paths, *(added for path in paths for added in additions(path).indexed)]

    @recovering
    def _ensure(self, how: Callable[[FactsCache, Collection[str]], None], paths: Collection[str]) -> None:
        how(self._open_index.facts_cache, paths)

    @property
    def _view(self) -> View:
        return self._open_index.facts_cache.view

    def _stop_background(self) -> None:
        if self._background:
            self._background.stop()
            self._background = None


class _RecoveringSurroundings:
    """Surroundings that go on answering if the index has to be rebuilt under them."""

    def __init__(self, open_index: OpenIndex, path: str) -> None:
        self._open_index = open_index
        self._path = path

    @property
    def macro_names(self) -> Container[bytes]:
        return self

    def __contains__(self, name: object) -> bool:
        try:
            return (
                name in self._open_index.facts_cache.macros
            )  # without the decorator's cost: this is asked of every word
        except files.DatabaseError:
            return self._is_macro(name)

    @recovering
    def _is_macro(self, name: object) -> bool:
        return name in self._open_index.facts_cache.macros

    @recovering
    def macro_texts(self, name: bytes) -> Sequence[bytes]:
        return self._open_index.facts_cache.surroundings(self._path).macro_texts(name)

    @recovering
    def fragment(self, spelled: str) -> tuple[str, bytes] | None:
        return self._open_index.facts_cache.surroundings(self._path).fragment(spelled)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _complete_in_background(
    source: FileSource, jobs: int, on_progress: Callable[[Progress], None], on_notice: Callable[[str], None]
) -> None:
    def report(progress: Progress) -> None:
        if progress.phase == "extract" and progress.done < progress.total:
            on_progress(progress)

    index = Index(source, jobs=jobs, on_progress=report, on_notice=on_notice)
    index.complete(nice=_WORKER_NICE)
    count = len(index.paths())
    index.close()
    on_progress(Progress("extract", count, count))
