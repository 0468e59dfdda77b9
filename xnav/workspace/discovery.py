"""Walking a tree for its source files."""

import os
import shlex
import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple

from xnav.model import XnavError
from xnav.workspace.file_kinds import FileGroup, is_c
from xnav.workspace.git.files import configuration_environment, ignore_configuration
from xnav.workspace.ignores import Rules, TooManyPatterns, ignore_file_lines, is_ignored
from xnav.workspace.listing import (
    CONTENT,
    FOLDER,
    GIT_INDEX,
    LINK,
    OTHER_WORK_TREE,
    OUTSIDE_LINK,
    SAME_FILE,
    Listing,
    names_digest,
    relevant_entries,
    tracked_though_ignored,
    witness_digest,
)
from xnav.workspace.root import folders_upward, is_work_tree
from xnav.workspace.settings import SETTINGS_FILE, Settings, load_settings
from xnav.workspace.stamps import stamp_to_keep
from xnav.workspace.text import Unreadable, describe, read_bytes, read_text

_REPOSITORY_FOLDERS = (".hg/", ".svn/", ".jj/")


def discover(
    root: str,
    on_found: Callable[[int], None] = lambda count: None,
    group: FileGroup = "code",
    program: Iterable[str] = (),
) -> tuple[list[str], Listing]:
    """The sorted files of a group under `root`, which is an absolute path free of links.

    A link may lead to any folder of the `program`. It is then the alias of an absolute path.
    """
    walk = _Walk(root, on_found, group, program)
    walk.run(obey_top=True)
    if not walk.has_found_c() and walk.listing.ignored:
        # Release tarballs and dotfile repositories often ignore everything. Nobody opens a tree to see nothing.
        obedient = set(walk.files)
        walk.run(obey_top=False)
        walk.files = walk.files if walk.has_found_c() else obedient
    return sorted(filter(walk.listing.takes, walk.files)), walk.listing


def reaches(root: str, folder: str) -> bool:
    """Whether the tree at `root` takes the files of a folder, which ends in a slash."""
    return _Walk(root, lambda count: None, "code").reaches(folder)


class _RulesInForce(NamedTuple):
    rules: tuple[Rules, ...] = ()
    ignore_case: bool = False
    """The repository's `core.ignoreCase`."""


class _Walk:
    def __init__(
        self, root: str, on_found: Callable[[int], None], group: FileGroup, program: Iterable[str] = ()
    ) -> None:
        self._program = tuple(os.path.join(folder, "") for folder in (root, *program))
        self._root = root
        self._base = os.path.join(root, "")
        self._on_found = on_found
        self._links: list[str] = []
        self.files: set[str] = set()
        self.listing = Listing(Settings(), {}, [], [], [], [], [], [], sys.getfilesystemencoding(), group=group)
        self._watch(SETTINGS_FILE, CONTENT)
        self.listing = self.listing._replace(settings=load_settings(root))
        self._settings = self.listing.settings
        self._excludes = exclusion_rules(self._base, self._settings)
        self._repositories: dict[str, str] = {}
        self._warnings: dict[str, str] = {}

    def run(self, *, obey_top: bool) -> None:
        self.listing.skipped.clear()
        self._links.clear()
        outer_rules = self._outer_rules()
        pending = [("", outer_rules if obey_top else _RulesInForce())]
        while pending:
            folder, in_force = pending.pop()
            pending += self._visit(folder, in_force, obey=self._settings.gitignore and (obey_top or folder != ""))
            self._on_found(len(self.files))
        self.listing = self.listing._replace(repositories=tuple(self._repositories.items()))
        self._add_tracked()
        self._add_links()
        self.listing = self.listing._replace(warnings=tuple(self._warnings.items()))
        self.listing.skipped.extend(self.listing.warnings)

    def reaches(self, folder: str) -> bool:
        visited, pending = None, [("", self._outer_rules())]
        while pending:
            visited, in_force = pending.pop()
            subfolders = self._visit(visited, in_force, obey=self._settings.gitignore)
            pending += [each for each in subfolders if folder.startswith(each[0])]
        return visited == folder and folder not in dict(self.listing.skipped)

    def has_found_c(self) -> bool:
        return any(is_c(path, self._settings.extensions) for path in self.files)

    def _visit(self, folder: str, in_force: _RulesInForce, *, obey: bool) -> list[tuple[str, _RulesInForce]]:
        """Take the files of one folder, and return its subfolders."""
        base = self._base + folder
        names = self._list(folder)
        if ".git" in names:
            git_folder = _git_folder(base)
            if folder and os.path.exists(os.path.join(git_folder, "commondir")):
                self.listing.skipped.append((folder, OTHER_WORK_TREE))
                return []
            self._repositories[os.path.join(git_folder, "index")] = folder
            in_force = self._repository_rules(base) if obey else _RulesInForce()
        if obey and ".gitignore" in names:
            in_force = self._with_gitignore(in_force, base)
        subfolders = []
        for name in names:
            path = folder + name.removesuffix("\0")
            if name == ".git" or name in _REPOSITORY_FOLDERS:
                continue
            if name == ".gitignore" and not self.listing.takes(name):
                continue
            if self._excludes and is_ignored(self._excludes, self._base + path):
                continue
            if in_force.rules and is_ignored(in_force.rules, self._base + path):
                self.listing.ignored.append(path)
            elif name.endswith("/"):
                subfolders.append((path, in_force))
            elif name.endswith("\0"):
                self._links.append(path)
            else:
                self.files.add(path)
        return subfolders

    def _list(self, folder: str) -> list[str]:
        path = folder or "./"
        stamp = stamp_to_keep(self._root, path)
        try:
            names = relevant_entries(self._base + folder, self.listing)
        except OSError as error:
            self.listing.skipped.append((path, describe(error)))
            self._note(path, FOLDER, stamp, -1)
            return []
        self._note(path, FOLDER, stamp, names_digest(names))
        return names

    def _outer_rules(self) -> _RulesInForce:
        """The rules that reach the root from a work tree that holds it."""
        folders = folders_upward(self._root)
        top = next((depth for depth, folder in enumerate(folders) if is_work_tree(folder)), 0)
        bases = [os.path.join(folder, "") for folder in folders[top:0:-1]]
        if bases:
            self._repositories[os.path.join(_git_folder(bases[0]), "index")] = ""
        if not bases or not self._settings.gitignore:
            return _RulesInForce()
        in_force = self._repository_rules(bases[0])
        for base in bases:
            in_force = self._with_gitignore(in_force, base)
        return in_force

    def _repository_rules(self, base: str) -> _RulesInForce:
        git_folder = _git_folder(base)
        shared = os.path.join(git_folder, _first_line(git_folder, "commondir"))
        configuration = ignore_configuration(base)
        self.listing = self.listing._replace(git_environment=configuration_environment())
        for path in configuration.configuration_files:
            self._watch(path, CONTENT)
        in_force = self._with_file(_RulesInForce((), configuration.ignore_case), base, configuration.excludes_file)
        return self._with_file(in_force, base, os.path.join(shared, "info", "exclude"))

    def _with_gitignore(self, in_force: _RulesInForce, base: str) -> _RulesInForce:
        path = base.removeprefix(self._base) + ".gitignore"
        if os.path.islink(base + ".gitignore"):
            self._watch(path, LINK)
            return in_force  # Git does not follow such a link.
        return self._with_file(in_force, base, path)

    def _with_file(self, in_force: _RulesInForce, base: str, path: str) -> _RulesInForce:
        self._watch(path, CONTENT)
        try:
            rules = Rules(base, ignore_file_lines(read_bytes(self._root, path)), ignore_case=in_force.ignore_case)
        except Unreadable:
            return in_force
        except TooManyPatterns as error:
            self._warnings[path.removeprefix(self._base)] = f"not obeyed, since {error}"
            return in_force
        return in_force._replace(rules=(*in_force.rules, rules))

    def _add_tracked(self) -> None:
        for index, folder in self._repositories.items() if self.listing.ignored else ():
            stamp = stamp_to_keep(self._root, index)
            try:
                tracked = tracked_though_ignored(self._root, folder, self.listing)
            except XnavError as error:
                self._warnings[folder + ".git"] = f"tracked files that match an ignore rule are left out ({error})"
                self._note(index, GIT_INDEX, stamp, -1)
                continue
            self._note(index, GIT_INDEX, stamp, names_digest(tracked))
            self.files.update(without_excluded(self._root, tracked, self._settings))

    def _add_links(self) -> None:
        """Follow links to files, but never index one file twice. Links to folders may loop, or lead to `/`."""
        indexed_as: dict[str, str] = {}
        for path in sorted(self._links):
            is_folder = os.path.isdir(self._base + path)
            if not is_folder and not self.listing.takes(path):
                continue
            self._watch(path, LINK)
            target = os.path.realpath(self._base + path)
            relative = target.removeprefix(self._base)
            is_in_program = os.path.join(target, "").startswith(self._program)
            is_indexed = relative in self.files or (is_in_program and relative == target and is_c(target))
            if is_folder and is_in_program:
                self.listing.aliases[path + "/"] = os.path.join(target, "").removeprefix(self._base)
            elif is_folder:
                self.listing.skipped.append((path, f"{OUTSIDE_LINK}; `--with {shlex.quote(target)}` follows it"))
            elif twin := relative if is_indexed and relative != path else indexed_as.get(target):
                self.listing.aliases[path] = twin
                if is_c(path, self._settings.extensions):
                    self.listing.skipped.append((path, f"{SAME_FILE} {twin}"))
            else:
                self.files.add(path)
                if os.path.isfile(target):
                    indexed_as[target] = path

    def _watch(self, path: str, kind: int) -> None:
        stamp = stamp_to_keep(self._root, path)
        self._note(path, kind, stamp, witness_digest(self._root, path, kind, self.listing))

    def _note(self, path: str, kind: int, stamp: int, digest: int) -> None:
        self.listing.witnesses.append(path)
        self.listing.kinds.append(kind)
        self.listing.stamps.append(stamp)
        self.listing.digests.append(digest)


def without_excluded(root: str, paths: Iterable[str], settings: Settings) -> list[str]:
    """Apply the settings' `exclude` to files that were not found by walking down through their folders."""
    base = os.path.join(root, "")
    rules = exclusion_rules(base, settings)

    def is_excluded(path: str) -> bool:
        ends = [position + 1 for position, letter in enumerate(path) if letter == "/"]
        return any(is_ignored(rules, base + path[:end]) for end in (*ends, len(path)))

    return [path for path in paths if not is_excluded(path)]


def exclusion_rules(base: str, settings: Settings) -> list[Rules]:
    try:
        return [Rules(base, settings.exclude)] if settings.exclude else []
    except TooManyPatterns as error:
        raise XnavError(f"{SETTINGS_FILE}: in exclude, {error}") from None


def _git_folder(work_tree: str) -> str:
    """Where a work tree keeps its repository. In a submodule or a linked work tree, `.git` is a file that says."""
    return os.path.join(work_tree, _first_line(work_tree, ".git").removeprefix("gitdir: ") or ".git")


def _first_line(folder: str, name: str) -> str:
    try:
        return os.fsdecode(read_text(folder, name)[:4096].partition(b"\n")[0])
    except Unreadable:
        return ""
