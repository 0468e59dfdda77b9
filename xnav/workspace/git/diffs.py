"""Which files differ between two states of a repository. A submodule's files count as the tree's own."""

import os
from collections.abc import Sequence
from typing import Final, Literal, NamedTuple

from xnav.model import XnavError
from xnav.workspace.git.index_file import index_in_force
from xnav.workspace.git.links import Link, link_on_disk
from xnav.workspace.git.objects import Blob, ObjectReader
from xnav.workspace.git.process import run_git, without_filters

ON_DISK: Final = "on disk"
STAGED: Final = "staged"
"""Stands in place of a commit's hash for what is staged."""
NO_COMMIT: Final = "nothing"
"""Stands in place of a commit's hash for the parent of a root commit, which has no files."""

Content = Blob | Link | bytes | Literal["on disk"] | None
"""Where a version of a file is to be had. None says that there is no such file."""

SUBMODULE_MODE = "160000"
LINK_MODE = "120000"
# With "dirty", git compares a submodule's commit and starts nothing inside it, where other filters would apply.
_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--relative", "--ignore-submodules=dirty")


class FileVersions(NamedTuple):
    old: Content
    new: Content


class TreeDiff(NamedTuple):
    files: dict[str, FileVersions]
    """Against the work tree, this may hold files that were only touched."""
    missing_submodules: list[str]
    """The submodules that differ, but are not checked out or lack one of the two commits."""


class _RawVersion(NamedTuple):
    mode: str
    stored: Blob | Link | None
    commit: str
    """That of a submodule. `NO_COMMIT` for anything else."""


class TrackedFile(NamedTuple):
    path: str
    mode: str
    hash: str
    is_unchecked: bool
    """Whether git was told not to look at it on disk, as in a sparse checkout."""
    is_in_conflict: bool


def diff_commits(repository: str, old: str, new: str) -> TreeDiff:
    """From one commit to another, or to what is staged. Both are whole hashes or the constants above."""
    if new == STAGED:
        output = _run_on_index(
            repository, "diff-index", "--cached", "--ita-invisible-in-index", *_RAW, _tree(repository, old)
        )
    else:
        output = run_git(repository, "diff-tree", "-r", *_RAW, _tree(repository, old), _tree(repository, new))
    diff = TreeDiff({}, [])
    for path, status, was, now in _raw_entries(repository, output):
        if status == "U":
            raise XnavError(f"{path} has an unresolved conflict, so no one version of it is staged")
        if was.stored != now.stored:
            diff.files[path] = FileVersions(was.stored, now.stored)
        if SUBMODULE_MODE in (was.mode, now.mode):
            _add_submodule(diff, repository, path, was.commit, now.commit)
    return diff


def diff_work_tree(repository: str, old: str, tracked: list[TrackedFile]) -> TreeDiff:
    """From a commit, or what is staged, to the tracked files on disk. `tracked` is what `staged_files` gave."""
    command = ("diff-files", *_RAW) if old == STAGED else ("diff-index", *_RAW, _tree(repository, old))
    diff = TreeDiff({}, [])
    submodules = {each.path: "HEAD" for each in tracked if each.mode == SUBMODULE_MODE}
    listed = set()
    output = _run_on_index(repository, *command, overrides=without_filters(repository))
    for path, _, was, now in _raw_entries(repository, output):
        listed.add(path)
        new: Content = ON_DISK if _is_regular(now.mode) else None
        if now.mode == LINK_MODE:
            new = link_on_disk(repository, path)
        if was.stored or new:
            diff.files[path] = FileVersions(was.stored, new)
        if SUBMODULE_MODE in (was.mode, now.mode):
            submodules[path] = was.commit
    for each in tracked:
        if each.is_unchecked and each.path not in listed and _is_regular(each.mode):
            # A file that a sparse checkout leaves out has not been deleted.
            blob = Blob(repository, each.hash)
            is_there = os.path.isfile(os.path.join(repository, each.path))
            diff.files[each.path] = FileVersions(blob, ON_DISK if is_there else blob)
    for path, commit in submodules.items():
        if commit != "HEAD" or _is_checked_out(repository, path):
            _add_submodule(diff, repository, path, commit, ON_DISK)
    return diff


def staged_files(repository: str) -> list[TrackedFile]:
    """All that the repository's own index lists under this folder. A submodule is one entry."""
    found = []
    for record in _run_on_index(repository, "ls-files", "-z", "--stage", "-v").split("\0")[:-1]:
        about, _, path = record.partition("\t")
        tag, mode, blob_hash, stage = about.split(" ")
        found.append(TrackedFile(path, mode, blob_hash, tag == "S" or tag.islower(), stage != "0"))
    return found


def untracked_files(repository: str) -> list[str]:
    """The regular files that are neither tracked nor ignored."""
    paths = _run_on_index(repository, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
    return [path for path in paths if not path.endswith("/") and not os.path.islink(os.path.join(repository, path))]


def checked_out_submodules(repository: str, tracked: list[TrackedFile]) -> list[str]:
    return [each.path for each in tracked if each.mode == SUBMODULE_MODE and _is_checked_out(repository, each.path)]


def _run_on_index(repository: str, *arguments: str, overrides: Sequence[str] = ()) -> str:
    return run_git(repository, *arguments, overrides=overrides, index_file=index_in_force(repository))


def _add_submodule(diff: TreeDiff, repository: str, path: str, old: str, new: str) -> None:
    if not _is_checked_out(repository, path):
        diff.missing_submodules.append(path)
        return
    folder = os.path.join(repository, path)
    try:
        inner = diff_work_tree(folder, old, staged_files(folder)) if new == ON_DISK else diff_commits(folder, old, new)
    except XnavError:
        diff.missing_submodules.append(path)
        return
    diff.files.update((f"{path}/{name}", versions) for name, versions in inner.files.items())
    diff.missing_submodules.extend(f"{path}/{name}" for name in inner.missing_submodules)


def _is_checked_out(repository: str, submodule: str) -> bool:
    folder = os.path.join(repository, submodule)
    # A link in a submodule's place could lead back to the repository that holds it.
    return os.path.exists(os.path.join(folder, ".git")) and os.path.realpath(folder) == folder


def _tree(repository: str, commit: str) -> str:
    if commit != NO_COMMIT:
        return commit
    # The empty tree's hash depends on the repository's hash function. Without -w, nothing is written.
    return run_git(repository, "hash-object", "-t", "tree", "--stdin").strip()


def _is_regular(mode: str) -> bool:
    return mode.startswith("100")


def _raw_entries(repository: str, output: str) -> list[tuple[str, str, _RawVersion, _RawVersion]]:
    """Each path, its status and its two versions. git gives zeros for the hash of a version that is only on disk."""

    def version(path: str, mode: str, object_hash: str) -> _RawVersion:
        blob = Blob(repository, object_hash)
        if mode == LINK_MODE and object_hash.strip("0"):
            return _RawVersion(mode, Link(os.fsdecode(objects.read(blob, path))), NO_COMMIT)
        commit = object_hash if mode == SUBMODULE_MODE else NO_COMMIT
        return _RawVersion(mode, blob if _is_regular(mode) else None, commit)

    fields, entries = output.split("\0"), []
    with ObjectReader() as objects:
        for about, path in zip(fields[0::2], fields[1::2], strict=False):
            old_mode, new_mode, old_hash, new_hash, status = about.removeprefix(":").split(" ")
            entries.append((path, status, version(path, old_mode, old_hash), version(path, new_mode, new_hash)))
    return entries
