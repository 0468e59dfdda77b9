"""The tree that a command works on, and the translation between the user's paths and the root's."""

import os
from argparse import Namespace
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from xnav.cli.messages import progress_bar, say
from xnav.model import BuildOptions, XnavError
from xnav.model.targets import Target, parse_target
from xnav.workspace.build.finding import NO_BUILD, is_within, may_be_header
from xnav.workspace.build.options import check_macros, macro_name, remembered_options
from xnav.workspace.root import find_root

if TYPE_CHECKING:
    from xnav.queries.front_end import FrontEndNavigator


class Tree:
    def __init__(self, directory: str | None, start: str = ".", revision: str | None = None) -> None:
        """`directory` is the value of -C. Without it, the root is looked for from `start` upward.

        With a `revision`, the value of --at, the files are that commit's once the navigator is open.
        """
        self.revision = revision
        self.build = BuildOptions()
        self._revision_paths: Collection[str] = ()
        self._is_indexed: Callable[[str], bool] = lambda path: False
        if directory is not None and not os.path.isdir(directory):
            raise XnavError(f"{directory}: {'not a folder' if os.path.exists(directory) else 'no such folder'}")
        try:
            self._here = os.getcwd()
        except FileNotFoundError:
            if not os.path.isabs(directory or start):
                raise XnavError("the current folder no longer exists") from None
            self._here = os.sep
        self.root, self.root_chosen_by = (os.path.realpath(directory), "-C") if directory else find_root(start)
        # Paths from xnav's own output start at the root or at the current folder, and both should work as input.
        self._bases = (self.root, self._here) if directory else (self._here, self.root)
        self._is_near = is_within(self._here, self.root) or is_within(self.root, self._here)

    @classmethod
    def chosen_by(cls, options: Namespace) -> "Tree":
        """The tree, the revision and the build that the command line names."""
        tree = cls(options.directory, revision=options.revision)
        # As with a compiler, the last word on a macro counts.
        macros = {macro_name(text): (is_defined, text) for is_defined, text in options.macros}.values()
        tree.build = BuildOptions(
            path=options.build or ""
            if options.build in (None, NO_BUILD)
            else tree._real_path(options.build, "--build"),
            defines=tuple(text for is_defined, text in macros if is_defined),
            undefines=tuple(text for is_defined, text in macros if not is_defined),
            include_folders=tuple(tree._folder(each, "-I") for each in options.include_folders),
            prefer=tuple(tree._folder(each, "--prefer") for each in options.prefer),
            with_folders=tuple(tree._folder(each, "--with") for each in options.with_folders),
        )
        check_macros(tree.build)
        return tree

    @contextmanager
    def navigator(
        self, jobs: int | None = None, *, refresh: bool = True, marks_inactive: bool = True
    ) -> Iterator["FrontEndNavigator"]:
        from xnav.queries.front_end import FrontEndNavigator

        progress_bar.start()
        navigator = FrontEndNavigator(
            self.root,
            jobs=jobs,
            on_progress=progress_bar.update,
            on_notice=say,
            revision=self.revision,
            build=self.build,
            marks_inactive=marks_inactive,
        )
        self._is_indexed = navigator.is_indexed
        try:
            if refresh:
                navigator.refresh()
            if refresh and self.revision is not None:
                self._revision_paths = navigator.paths()
            yield navigator
        finally:
            self._is_indexed = lambda path: False
            progress_bar.erase()
            navigator.close()

    def existing(self, given: str) -> str | None:
        """The absolute path of a file or folder that the user named."""
        paths = (os.path.join(base, given) for base in self._bases)
        return next((path for path in paths if os.path.exists(path) or self._is_in_revision(path)), None)

    def _real_path(self, given: str, flag: str) -> str:
        """Absolute, since the root of an editor's server is not known yet. A file's own name may be a link."""
        path = self.existing(given) if given else None
        if path is None:
            raise XnavError(f"{flag} {given}: no such file or folder")
        folder, name = (path, "") if os.path.isdir(path) else os.path.split(path)
        return os.path.normpath(os.path.join(os.path.realpath(folder), name))

    def _folder(self, given: str, flag: str) -> str:
        path = self._real_path(given, flag)
        if not os.path.isdir(path):
            raise XnavError(f"{flag} {given}: not a folder")
        return path

    def _is_in_revision(self, path: str) -> bool:
        relative = os.path.relpath(path, self.root) if self._revision_paths else ""
        return relative in self._revision_paths or any(each.startswith(relative + "/") for each in self._revision_paths)

    def _is_file(self, given: str) -> bool:
        path = self.existing(given)
        return path is not None and (os.path.isfile(path) or os.path.relpath(path, self.root) in self._revision_paths)

    def relative(self, given: str) -> str:
        """The path from the root; empty for the root itself. Another part of the program has an absolute path."""
        path = self.existing(given)
        if path is None:
            raise XnavError(f"{given}: no such file or folder")
        if not is_within(real := os.path.realpath(path), self.root) and self.is_beside(real):
            return real
        # A link inside the tree keeps its own name; a link that leads to the tree is followed.
        for spelling in (os.path.abspath(path), os.path.realpath(path)):
            if is_within(spelling, self.root):
                return spelling[len(self.root) :].lstrip(os.sep)
        raise XnavError(f"{given}: outside the root, {self.root}; --with DIR adds a folder")

    def is_beside(self, real: str) -> bool:
        """Whether a file or folder outside the root belongs to the program."""
        folders = self.build.with_folders
        with suppress(XnavError):  # The navigator tells of damaged options.
            folders += remembered_options(self.root).with_folders
        return any(is_within(real, folder) for folder in folders) or self._is_indexed(real)

    def file(self, given: str) -> str:
        """A header outside the root, such as the system's, is named by the absolute path that answers give it."""
        is_outside = os.path.isabs(given) and not is_within(os.path.realpath(given), self.root)
        if is_outside and not is_within(given, self.root) and os.path.isfile(given) and may_be_header(given):
            return os.path.realpath(given) if self.is_beside(os.path.realpath(given)) else os.path.normpath(given)
        path = self.relative(given)
        if os.path.isdir(os.path.join(self.root, path)):
            raise XnavError(f"{given}: a folder, where a file is needed")
        return path

    def parse(self, given: str) -> Target:
        """A target with its path as the user spelled it."""
        target = parse_target(given, self._is_file)
        if target.line is not None and not self.existing(target.path):
            raise XnavError(f"{target.path}: no such file")
        return target

    def target(self, given: str) -> Target:
        """A target as the Navigator takes it: a name, or a place whose path starts at the root."""
        target = self.parse(given)
        return target._replace(path=self.file(target.path)) if target.path else target

    def shown(self, path: str) -> str:
        """A path from the root, as it opens from the current folder."""
        if self._here == self.root or os.path.isabs(path):
            return path
        absolute = os.path.join(self.root, path)
        return os.path.relpath(absolute, self._here) if self._is_near else absolute
