"""One change under review: its files, their diffs, its symbols, and a navigator for each of its sides."""

import os
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial
from typing import Generic, Self, TypeVar

from xnav.model import Location, Row
from xnav.model.changes import ChangedFile, ChangedSymbol, ChangeRequest, Commit, FileDiff
from xnav.queries.analysis import Analysis
from xnav.queries.changes import line_diffs
from xnav.queries.changes.declarations import Declaration, declarations_of
from xnav.queries.changes.includers import included_among, own_outline
from xnav.queries.changes.matching import Pair, pair_up
from xnav.queries.changes.other_lines import FileSide, changed_lines, whole_file_changed
from xnav.queries.changes.renamed_types import follow_renamed_types
from xnav.queries.changes.statements import Excerpt, Statements
from xnav.queries.changes.symbols import changed_symbols, counterparts_in
from xnav.queries.door import guarded
from xnav.workspace.file_kinds import DOUBTFUL_KINDS, file_kind
from xnav.workspace.git import comparisons
from xnav.workspace.git.comparisons import WORK_TREE, Comparison
from xnav.workspace.git.diffs import ON_DISK, Content, FileVersions
from xnav.workspace.git.objects import ObjectReader
from xnav.workspace.git.revisions import Revision, content_of_text, read_content
from xnav.workspace.text import Unreadable, source_text

Door = TypeVar("Door")
Follows = Callable[[Row], bool]

_BUILD_KINDS = ("build script", "kconfig")


def open_change(analysis: Analysis, request: ChangeRequest, door_to: Callable[[Analysis], Door]) -> "Change[Door]":
    """`door_to` gives the navigator that holds an analysis."""
    root = analysis.root
    with ObjectReader() as objects:
        if request.patch is not None:
            from xnav.workspace.git.patches import compare_patch, compare_proposal

            encoding = analysis.index.source.settings().encoding
            if request.is_proposed:
                comparison = compare_proposal(root, request.patch, encoding)
            else:
                comparison = compare_patch(root, request.patch, encoding, analysis.index.paths())
        elif request.is_staged:
            comparison = comparisons.compare_staged(root, objects)
        elif request.commits:
            comparison = comparisons.compare_commits(root, request.commits, objects)
        else:
            comparison = comparisons.compare_work_tree(root, objects, request.since)
    for message in comparison.notices:
        analysis.notice(message)
    return Change(analysis, comparison, door_to)


@guarded
class Change(Generic[Door]):
    """Used from the thread of the navigator that opened it. It holds until a file changes; close it after use."""

    def __init__(self, analysis: Analysis, comparison: Comparison, door_to: Callable[[Analysis], Door]) -> None:
        self._door_to = door_to
        self.title = comparison.title
        self._analysis = analysis
        self._comparison = comparison
        self._objects = ObjectReader()
        self._opened: list[Analysis] = []
        self._diffs: dict[str, FileDiff] = {}
        self._unreadable: dict[str, str] = {}
        """Why a version of a file had no text to compare."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._objects.close()
        while self._opened:
            self._opened.pop().close()

    @cached_property
    def commit(self) -> Commit | None:
        """The commit whose change this is, if it is that of one."""
        from xnav.workspace.git.commits import describe_commits

        whole_hash = self._comparison.commit
        return describe_commits(self._analysis.root, [whole_hash])[whole_hash] if whole_hash else None

    @cached_property
    def new(self) -> Door:
        """Answers for the whole tree as the change leaves it."""
        return self._door_to(self.new_side)

    @cached_property
    def old(self) -> Door:
        return self._door_to(self.old_side)

    @cached_property
    def new_side(self) -> Analysis:
        return self._side(self._comparison.new, None, self._analysis)

    @cached_property
    def new_code(self) -> Analysis:
        """The new side, for questions about its code alone.

        A commit that is checked out has the disk's code, and only what is worked out for the disk is stored.
        """
        revision, disk = self.new_side.index.revision_files, self._analysis.index
        is_on_disk = revision and not disk.has_overlays and revision.has_code_as_on_disk(disk.saved_view)
        return self._analysis if is_on_disk else self.new_side

    @cached_property
    def old_side(self) -> Analysis:
        return self._side(self._comparison.old, None, self.new_side)

    @cached_property
    def files(self) -> list[ChangedFile]:
        """Every file that differs, source or not, in path order."""
        versions = self._versions
        removed = [path for path, each in versions.items() if each.new is None]
        added = [path for path, each in versions.items() if each.old is None]
        new_path_of = {}
        if removed and added:
            new_path_of = line_diffs.renames(
                {path: self._text_or_nothing(path, versions[path].old) for path in removed},
                {path: self._text_or_nothing(path, versions[path].new) for path in added},
            )
        old_path_of = {new: old for old, new in new_path_of.items()}
        files = []
        for path, (old, new) in versions.items():
            if path in old_path_of:
                files.append(ChangedFile(path, old_path_of[path], "renamed"))
            elif path not in new_path_of:
                files.append(ChangedFile(path, path, "added" if old is None else "modified" if new else "removed"))
        return files

    @cached_property
    def symbols(self) -> list[ChangedSymbol]:
        """Each symbol that is not local and whose code changed, once, and the other lines of code that did.

        They are in the order of paths and lines.
        """
        old_excerpts, new_excerpts = self._excerpts()
        new_side = self._side_of_excerpts(self._comparison.new, new_excerpts, self._analysis)
        new = self._file_sides(new_side, new_excerpts)
        old_side = self._side_of_excerpts(self._comparison.old, old_excerpts, new_side)
        old = self._file_sides(old_side, old_excerpts)
        before, after = ([each for file in side.values() for each in file.declarations] for side in (old, new))
        follow_renamed_types(before, after)
        pairs = pair_up(before, after, {each.old_path: each.path for each in self.files if each.status == "renamed"})
        found = changed_symbols(pairs, partial(self._is_declared_elsewhere, before, after))
        counterparts = counterparts_in(pairs)
        for file in self._code_files:
            # Only its text tells whether a file such as `LICENSE` or `main.m` is code.
            is_code = file_kind(file.path) not in DOUBTFUL_KINDS or file.path not in self._sources
            is_code = is_code or new_side.is_indexed(file.path) or old_side.is_indexed(file.old_path)
            if is_code and file_kind(file.path) not in _BUILD_KINDS:
                found += changed_lines(old[file.old_path], new[file.path], counterparts)
                if reason := self._unreadable.get(file.path) or self._unreadable.get(file.old_path):
                    found.append(whole_file_changed(file, reason))
        return sorted(found, key=lambda each: each.row.location)

    def diff(self, file: ChangedFile) -> FileDiff:
        if file.path not in self._diffs:
            try:
                old = line_diffs.lines_of(self._text(file.old_path, self._versions[file.old_path].old))
                new = line_diffs.lines_of(self._text(file.path, self._versions[file.path].new))
            except Unreadable as error:
                return FileDiff(file, [], [], [], error.reason)
            self._diffs[file.path] = FileDiff(file, old, new, line_diffs.hunks_between(old, new))
        return self._diffs[file.path]

    def touches(self, location: Location) -> bool:
        """Whether the change wrote this line of the new side."""
        file = self._files_by_path.get(location.path)
        return file is not None and any(location.line - 1 in hunk.new for hunk in self.diff(file).hunks)

    def impact(
        self, depth: int = 1, symbols: list[ChangedSymbol] | None = None, follows: Follows = lambda _: True
    ) -> Iterator[list[Row]]:
        """The uses of the changed symbols, or of some of them, then the uses of the functions that hold those.

        The walk goes on only through the rows that `follows` accepts.
        """
        from xnav.queries.changes.impact import uses_to_depth

        return uses_to_depth(self, self.symbols if symbols is None else symbols, depth, follows)

    def affected_tests(self, follows: Follows = lambda _: True) -> Iterator[list[Row]]:
        """One row for each test that changed or reaches a changed symbol, under the name that its framework uses."""
        from xnav.queries.changes.affected_tests import affected_tests

        if scripts := [file.path for file in self.files if file_kind(file.path) in _BUILD_KINDS]:
            others = f" and {len(scripts) - 1:,} more" if scripts[1:] else ""
            self._analysis.notice(f"the build changed too ({scripts[0]}{others}), which may affect any test")
        return affected_tests(self, follows)

    @cached_property
    def _versions(self) -> dict[str, FileVersions]:
        return {path: each for path, each in self._comparison.files.items() if not self._only_touched(path, each)}

    @cached_property
    def _files_by_path(self) -> dict[str, ChangedFile]:
        return {file.path: file for file in self.files}

    @cached_property
    def _encoding(self) -> str:
        return self._analysis.index.source.settings().encoding

    def _only_touched(self, path: str, versions: FileVersions) -> bool:
        """git lists a file on disk whose time has changed, and one that only has other line ends."""
        if versions.new != ON_DISK or versions.old is None:
            return False
        self._analysis.checkpoint()
        try:
            old, new = (read_content(self._analysis.root, path, each, self._objects) or b"" for each in versions)
            return old == new or source_text(path, old, self._encoding) == source_text(path, new, self._encoding)
        except Unreadable:
            return False

    def _text(self, path: str, content: Content) -> bytes:
        self._analysis.checkpoint()
        return source_text(path, read_content(self._analysis.root, path, content, self._objects) or b"", self._encoding)

    def _text_or_nothing(self, path: str, content: Content) -> bytes:
        try:
            return self._text(path, content)
        except Unreadable as error:
            self._unreadable[path] = error.reason
            return b""

    def _side(self, revision: Revision, focus: Collection[str] | None, lender: Analysis) -> Analysis:
        if revision == WORK_TREE and not self._analysis.revision:
            return self._analysis
        side = lender.beside(None if revision == WORK_TREE else revision, focus)
        self._opened.append(side)
        return side

    @cached_property
    def _code_files(self) -> list[ChangedFile]:
        """The files that may hold code, by their names or because a file includes them."""
        code = self._sources | included_among(self._analysis, self._versions.keys() - self._sources)
        return [file for file in self.files if file.path in code or file.old_path in code]

    @cached_property
    def _sources(self) -> set[str]:
        source = self._analysis.index.source
        by_name = source.would_index(list(self._versions), source.settings())
        return {*by_name, *filter(self._analysis.is_indexed, self._versions)}

    def _excerpts(self) -> tuple[dict[str, Excerpt], dict[str, Excerpt]]:
        """For each side, the statements of its source files that the other side lacks."""
        pairs = [
            (
                file,
                Statements(file.old_path, self._text_or_nothing(file.old_path, self._versions[file.old_path].old)),
                Statements(file.path, self._text_or_nothing(file.path, self._versions[file.path].new)),
            )
            for file in self._code_files
        ]
        is_cpp = any(b"::" in side.text for _, old, new in pairs for side in (old, new))
        return (
            {file.old_path: old.differing_from(new, is_cpp) for file, old, new in pairs},
            {file.path: new.differing_from(old, is_cpp) for file, old, new in pairs},
        )

    def _side_of_excerpts(self, revision: Revision, excerpts: dict[str, Excerpt], lender: Analysis) -> Analysis:
        texts = {path: content_of_text(excerpt.text) for path, excerpt in excerpts.items() if excerpt.text}
        return self._side(revision._replace(replaced={**revision.replaced, **texts}), self._versions.keys(), lender)

    def _file_sides(self, side: Analysis, excerpts: dict[str, Excerpt]) -> dict[str, FileSide]:
        files = {path: FileSide(path, excerpt, []) for path, excerpt in excerpts.items()}
        paths = [path for path, each in excerpts.items() if each.text and each.spans != [] and side.is_indexed(path)]
        if paths:
            side.index.ensure(paths)
        for path in paths:
            side.checkpoint()
            if side.index.facts(path) is None:
                self._analysis.notice(f"{path} could not be parsed in {side.revision}, so it seems to have no symbols")
            excerpt = excerpts[path]
            declarations = declarations_of(excerpt.within(own_outline(side, path)), excerpt.text, side.expansion)
            files[path] = FileSide(path, excerpt, declarations)
        return files

    def _is_declared_elsewhere(self, old: list[Declaration], new: list[Declaration], pair: Pair) -> bool:
        side, changed, declaration = (self.new_side, new, pair.new) if pair.new else (self.old_side, old, pair.old)
        assert declaration is not None
        symbol = side.symbol_at(declaration.row.location)
        ours = {(each.row.path, each.name_offset) for each in changed}
        return any(site[:2] not in ours and not os.path.isabs(site[0]) for site in (symbol.sites if symbol else ()))
