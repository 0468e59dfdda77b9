"""Walking a tree for its source files."""

import os
import sys
from collections.abc import Callable

from xnav.workspace.file_kinds import EXTENSIONS
from xnav.workspace.git import personal_ignore_file
from xnav.workspace.ignores import Rules, is_ignored
from xnav.workspace.listing import (
    CONTENT,
    FOLDER,
    GIT_INDEX,
    LINK,
    Listing,
    entries_digest,
    relevant_entries,
    tracked_though_ignored,
    witness_digest,
)
from xnav.workspace.root import folders_upward, is_work_tree
from xnav.workspace.settings import SETTINGS_FILE, Settings, load_settings
from xnav.workspace.stamps import stamp_to_keep
from xnav.workspace.text import Unreadable, describe, read_text

_REPOSITORY_FOLDERS = (".hg/", ".svn/", ".jj/")


def discover(root: str, on_found: Callable[[int], None] = lambda count: None) -> tuple[list[str], Listing]:
    """The sorted source files under `root`, which is an absolute path free of links."""
    walk = _Walk(root, on_found)
    walk.run(obey_top=True)
    if not walk.files and walk.listing.ignored:
        # Release tarballs and dotfile repositories often ignore everything. Nobody opens a tree to see nothing.
        walk.run(obey_top=False)
    return sorted(walk.files), walk.listing


class _Walk:
    def __init__(self, root: str, on_found: Callable[[int], None]) -> None:
        self._root = root
        self._base = os.path.join(root, "")
        self._on_found = on_found
        self._links: list[str] = []
        self.files: set[str] = set()
        self.listing = Listing(Settings(), {}, [], [], [], [], [], [], sys.getfilesystemencoding())
        self._watch(SETTINGS_FILE, CONTENT)
        self.listing = self.listing._replace(settings=load_settings(root))
        self._settings = self.listing.settings
        self._extensions = EXTENSIONS + self._settings.extensions
        self._excludes = [Rules(self._base, self._settings.exclude)] if self._settings.exclude else []
        self._git_folders: list[str] = []
        self._personal_file: str | None = None

    def run(self, *, obey_top: bool) -> None:
        self.listing.skipped.clear()
        self._links.clear()
        pending = [("", self._outer_rules() if obey_top else [])]
        while pending:
            folder, rules = pending.pop()
            pending += self._visit(folder, rules, obey=self._settings.gitignore and (obey_top or folder != ""))
            self._on_found(len(self.files))
        self._add_tracked()
        self._add_links()

    def _visit(self, folder: str, rules: list[Rules], *, obey: bool) -> list[tuple[str, list[Rules]]]:
        """Take the files of one folder, and return its subfolders."""
        base = self._base + folder
        names = self._list(folder)
        if ".git" in names:
            git_folder = _git_folder(base)
            if folder and os.path.exists(os.path.join(git_folder, "commondir")):
                self.listing.skipped.append((folder, "a separate git work tree"))
                return []
            rules = self._repository_rules(base) if obey else []
        if obey and ".gitignore" in names:
            rules = rules + self._rules(base, folder + ".gitignore")
        subfolders = []
        for name in names:
            path = folder + name.removesuffix("\0")
            if name in (".git", ".gitignore") or name in _REPOSITORY_FOLDERS:
                continue
            if self._excludes and is_ignored(self._excludes, self._base + path):
                continue
            if rules and is_ignored(rules, self._base + path):
                self.listing.ignored.append(path)
            elif name.endswith("/"):
                subfolders.append((path, rules))
            elif name.endswith("\0"):
                self._links.append(path)
            else:
                self.files.add(path)
        return subfolders

    def _list(self, folder: str) -> list[str]:
        path = folder or "./"
        stamp = stamp_to_keep(self._root, path)
        try:
            names = relevant_entries(self._base + folder, self._settings)
        except OSError as error:
            self.listing.skipped.append((path, describe(error)))
            self._note(path, FOLDER, stamp, -1)
            return []
        self._note(path, FOLDER, stamp, entries_digest(names))
        return names

    def _outer_rules(self) -> list[Rules]:
        """The rules that reach the root from a work tree that holds it."""
        if not self._settings.gitignore:
            return []
        folders = folders_upward(self._root)
        top = next((depth for depth, folder in enumerate(folders) if is_work_tree(folder)), 0)
        bases = [os.path.join(folder, "") for folder in folders[top:0:-1]]
        rules = self._repository_rules(bases[0]) if bases else []
        for base in bases:
            rules += self._rules(base, base + ".gitignore")
        return rules

    def _repository_rules(self, base: str) -> list[Rules]:
        git_folder = _git_folder(base)
        self._git_folders.append(git_folder)
        shared = os.path.join(git_folder, _first_line(git_folder, "commondir"))
        if self._personal_file is None:
            self._personal_file, configurations = personal_ignore_file(base)
            for path in configurations:
                self._watch(path, CONTENT)
        return self._rules(base, self._personal_file) + self._rules(base, os.path.join(shared, "info", "exclude"))

    def _rules(self, base: str, path: str) -> list[Rules]:
        self._watch(path, CONTENT)
        try:
            return [Rules(base, os.fsdecode(read_text(self._root, path)).split("\n"))]
        except Unreadable:
            return []

    def _add_tracked(self) -> None:
        if not self._git_folders or not self.listing.ignored:
            return
        indexes = [os.path.join(folder, "index") for folder in self._git_folders]
        stamps = [stamp_to_keep(self._root, index) for index in indexes]
        digest = witness_digest(self._root, indexes[0], GIT_INDEX, self.listing)
        for index, stamp in zip(indexes, stamps, strict=True):
            self._note(index, GIT_INDEX, stamp, digest)
        if digest:
            self.files.update(p for p in tracked_though_ignored(self._root, self.listing) if not self._is_excluded(p))

    def _is_excluded(self, path: str) -> bool:
        ends = [position + 1 for position, letter in enumerate(path) if letter == "/"]
        return any(is_ignored(self._excludes, self._base + path[:end]) for end in (*ends, len(path)))

    def _add_links(self) -> None:
        """Follow links to files, but never index one file twice. Links to folders may loop, or lead to `/`."""
        indexed_as: dict[str, str] = {}
        for path in sorted(self._links):
            is_folder = os.path.isdir(self._base + path)
            if not is_folder and not path.lower().endswith(self._extensions):
                continue
            self._watch(path, LINK)
            target = os.path.realpath(self._base + path)
            relative = target.removeprefix(self._base)
            if is_folder:
                if not os.path.join(target, "").startswith(self._base):
                    self.listing.skipped.append((path, "a link to a folder outside the tree"))
            elif twin := relative if relative in self.files and relative != path else indexed_as.get(target):
                self.listing.aliases[path] = twin
                self.listing.skipped.append((path, f"the same file as {twin}"))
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


def _git_folder(work_tree: str) -> str:
    """Where a work tree keeps its repository. In a submodule or a linked work tree, `.git` is a file that says."""
    return os.path.join(work_tree, _first_line(work_tree, ".git").removeprefix("gitdir: ") or ".git")


def _first_line(folder: str, name: str) -> str:
    try:
        return os.fsdecode(read_text(folder, name)[:4096].partition(b"\n")[0])
    except Unreadable:
        return ""
