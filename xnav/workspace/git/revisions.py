"""Other states of a tree than the one on disk, each told by how it differs from the disk."""

import codecs
import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

from xnav.model import XnavError
from xnav.workspace.git.diffs import (
    ON_DISK,
    Content,
    TrackedFile,
    checked_out_submodules,
    diff_work_tree,
    staged_files,
)
from xnav.workspace.git.links import Link
from xnav.workspace.git.objects import Blob, ObjectReader
from xnav.workspace.git.process import run_git
from xnav.workspace.text import Unreadable, read_bytes


class Revision(NamedTuple):
    """A state of the tree: a commit, what is staged or the work tree, with some of its files replaced."""

    name: str
    """What the user knows it by."""
    commit: str
    """The whole hash of the commit that it equals. Empty if it equals none."""
    base: str
    """A whole hash, `STAGED` or `ON_DISK`."""
    replaced: Mapping[str, Content] = {}


class Differences(NamedTuple):
    """How the base of a revision differs from the work tree."""

    files: dict[str, Content]
    """What it has in place of these tracked files."""
    tracked: Collection[str] | None
    """Any other file on disk is not in it. None if it has them all."""
    missing_submodules: list[str]
    """The submodules that are left as they are on disk, as their commit is not at hand."""


def find_revision(root: str, name: str) -> Revision:
    with ObjectReader() as objects:
        commit = resolve_commit(root, name, objects)
    return Revision(name, commit, commit)


def resolve_commit(repository: str, name: str, objects: ObjectReader) -> str:
    """The whole hash of a commit, under any name that git knows it by."""
    if commit := objects.find_commit(repository, name):
        return commit
    if name in ("HEAD", "@"):
        raise XnavError("the repository has no commit yet")
    if is_shallow(repository):
        raise XnavError(f"{name}: no such commit in this shallow clone; `git fetch --unshallow` gets the rest")
    raise XnavError(f"{name}: no such commit")


def is_shallow(repository: str) -> bool:
    return run_git(repository, "rev-parse", "--is-shallow-repository").strip() == "true"


def differences_from_disk(root: str, base: str) -> Differences:
    if base == ON_DISK:
        return Differences({}, None, [])
    staged = staged_files(root)
    diff = diff_work_tree(root, base, staged)
    files = {path: versions.old for path, versions in diff.files.items()}
    on_disk = [path for path in diff.missing_submodules if os.path.exists(os.path.join(root, path, ".git"))]
    return Differences(files, _tracked_paths(root, staged), on_disk)


def read_content(root: str, path: str, content: Content, objects: ObjectReader) -> bytes | None:
    """The bytes of a version of a file, or None if there is no such file."""
    if isinstance(content, Blob):
        return objects.read(content, path)
    if isinstance(content, Link):
        raise Unreadable(path, f"a link to {content.target}")
    if isinstance(content, str):
        return read_bytes(root, path)
    return content


def content_of_text(text: bytes) -> Content:
    """The mark says that a text is already UTF-8, whatever the encoding of the tree's files."""
    return codecs.BOM_UTF8 + text


def _tracked_paths(repository: str, staged: list[TrackedFile]) -> set[str]:
    paths = {each.path for each in staged}
    for submodule in checked_out_submodules(repository, staged):
        folder = os.path.join(repository, submodule)
        paths.update(f"{submodule}/{path}" for path in _tracked_paths(folder, staged_files(folder)))
    return paths
