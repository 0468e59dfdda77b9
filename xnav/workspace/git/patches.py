"""A unified diff that the work tree already holds. Taking it back out, in memory, gives the old side."""

import codecs
import os
import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from xnav.model import XnavError
from xnav.workspace.file_kinds import is_c
from xnav.workspace.git.comparisons import WORK_TREE, Comparison, revision_before
from xnav.workspace.git.diffs import LINK_MODE, ON_DISK, SUBMODULE_MODE, Content, FileVersions
from xnav.workspace.git.links import Link, link_on_disk
from xnav.workspace.git.patch_syntax import NO_FILE, FilePatch, read_patch
from xnav.workspace.git.process import unquoted
from xnav.workspace.git.revisions import content_of_text
from xnav.workspace.text import MAX_FILE_BYTES, Unreadable, clean_text, read_text

_EMPTY_BLOBS = ("e69de29", "473a0f4")
"""How the hash of an empty file starts, under SHA-1 and SHA-256."""

_Version = bytes | Link | None


def compare_patch(root: str, patch: bytes, encoding: str, known_paths: Collection[str]) -> Comparison:
    """A series of patches, as `git format-patch` or `git log -p` writes it, counts as one change."""
    if len(patch) > MAX_FILE_BYTES:
        raise XnavError(f"the diff is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    patch_encoding = encoding
    if patch.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        patch, patch_encoding = clean_text(patch), "utf-8"
    commits = read_patch(patch)
    # A diff states neither the order of its commits nor the folder that its names start in. The tree must fit both.
    errors = []
    for folder in _starting_folders(root, commits, known_paths):
        for newest_first in _orders(commits):
            old_side = _OldSide(root, folder, encoding, patch_encoding)
            try:
                for files in newest_first:
                    old_side.take_back(files)
            except XnavError as error:
                errors.append(error)
            else:
                return old_side.comparison()
    raise errors[0]


def compare_proposal(root: str, patch: bytes, encoding: str) -> Comparison:
    """A patch that only replaces lines, against the work tree. Once the tree holds it, it is read as any other."""
    files = [
        replace(file, hunks=[hunk._replace(old_text=hunk.new_text, new_text=hunk.old_text) for hunk in file.hunks])
        for file in chain(*read_patch(patch))
    ]
    # To apply a patch is to take back its reverse.
    patched = _OldSide(root, "", encoding, encoding)
    try:
        patched.take_back(files)
    except XnavError:
        try:
            return compare_patch(root, patch, encoding, ())
        except XnavError:
            raise XnavError("the files have changed, and the patch no longer fits them") from None
    reverse = patched.comparison()
    versions = {path: FileVersions(each.new, each.old) for path, each in reverse.files.items()}
    return Comparison("the patch", WORK_TREE, reverse.old._replace(name="the patched tree"), versions)


class _OldSide:
    def __init__(self, root: str, folder: str, encoding: str, patch_encoding: str) -> None:
        self._root, self._folder = root, folder
        self._encoding, self._patch_encoding = encoding, patch_encoding
        self._versions: dict[str, _Version] = {}
        """The files as they were before the commits that have been taken back. None for one that was not there."""
        self._notices: list[str] = []

    def take_back(self, files: list[FilePatch]) -> None:
        """All the patches of a commit are read against one state, as its files may have swapped names."""
        for path, version in sorted(chain(*map(self._before, files)), key=lambda each: each[1] is not None):
            self._versions[path] = version

    def comparison(self) -> Comparison:
        files = {
            path: FileVersions(content_of_text(old) if isinstance(old, bytes) else old, self._on_disk(path))
            for path, old in sorted(self._versions.items())
        }
        files = {path: versions for path, versions in files.items() if versions.old != versions.new}
        before = revision_before("before the diff", "", WORK_TREE, files)
        return Comparison("the diff", before, WORK_TREE, files, notices=tuple(dict.fromkeys(self._notices)))

    def _before(self, file: FilePatch) -> list[tuple[str, _Version]]:
        """Each path that a patch touches, with what was there before it."""
        candidates = [self._folder + tail for tail in _tails(self._root, file)]
        name = file.names[1 if not file.is_removed else 0]
        if file.mode == SUBMODULE_MODE:
            self._notices.append(f"the submodule {name} changed; `git diff --submodule=diff` would show its files")
            return []
        if not file.hunks and "index" in file.headers and not any(each.startswith(_EMPTY_BLOBS) for each in file.blobs):
            if is_c(name.strip('"')):
                raise XnavError(f"the diff lacks the lines of {name}; write it with --text, and without -D")
            return []
        if not file.hunks and "similarity index" not in file.headers:
            return []
        path = next(filter(self._exists, candidates), None)
        # `diff -N` names a missing file as usual, and gives it no lines.
        if file.is_removed or (not path and not file.git_names and not any(each.new_text for each in file.hunks)):
            if not candidates:
                raise XnavError(f"the diff names {name}, which is not in the tree")
            return [(self._removed_path(file, candidates), self._reverted(name, b"", file))]
        if path is None:
            raise XnavError(f"the diff changes {name}, which is not in the tree")
        try:
            old = self._reverted(path, self._text(path), file)
        except Unreadable as error:
            if is_c(path) and file.hunks:
                raise XnavError(f"the diff changes {path}, which cannot be read: {error.reason}") from None
            return []
        if "rename from" in file.headers:
            source = posixpath.normpath(unquoted(file.headers["rename from"]))
            if source.startswith(("/", "../")):
                raise XnavError(f"the diff names {source}, which is not in the tree")
            # The root may lie below the top of the repository, whose folders then start both names.
            above_root = unquoted(file.headers.get("rename to", "")).removesuffix(path.removeprefix(self._folder))
            return [(path, None), (self._folder + source.removeprefix(above_root), old)]
        is_new = file.is_added or "copy from" in file.headers or not (file.git_names or old)
        return [(path, None if is_new else old)]

    def _removed_path(self, file: FilePatch, candidates: list[str]) -> str:
        """Only git's names show where the prefix ends."""
        if file.git_names:
            return candidates[0]
        folders = {path: os.path.join(self._root, posixpath.dirname(path)) for path in candidates if "/" in path}
        return next((path for path, folder in folders.items() if os.path.isdir(folder)), candidates[0])

    def _exists(self, path: str) -> bool:
        return (self._versions[path] if path in self._versions else self._on_disk(path)) is not None

    def _on_disk(self, path: str) -> Content:
        return link_on_disk(self._root, path) or (ON_DISK if os.path.isfile(os.path.join(self._root, path)) else None)

    def _text(self, path: str) -> bytes:
        version = self._versions[path] if path in self._versions else link_on_disk(self._root, path)
        if isinstance(version, Link):
            return os.fsencode(version.target)
        return read_text(self._root, path, self._encoding) if version is None else version

    def _reverted(self, path: str, text: bytes, file: FilePatch) -> bytes | Link:
        lines = _lines(text)
        old_lines: list[bytes] = []
        position = shift = 0
        for hunk in file.hunks:
            old, new = (_lines(clean_text(each, self._patch_encoding)) for each in (hunk.old_text, hunk.new_text))
            stated = hunk.new_line - 1 if new else hunk.new_line
            start = _nearest_match(lines, new, stated + shift, position)
            if start is None:
                raise XnavError(f"{path} does not hold the diff's hunk for line {hunk.new_line}; apply the diff first")
            old_lines += lines[position:start] + old
            position, shift = start + len(new), start - stated
        old_lines += lines[position:]
        if file.mode == LINK_MODE:
            return Link(os.fsdecode(b"".join(old_lines)))
        return b"".join(line + b"\n" for line in old_lines)


def _orders(commits: list[list[FilePatch]]) -> list[list[list[FilePatch]]]:
    """Both ways in which the commits may run from newest to oldest. The hashes of the blobs tell the likelier."""
    old_blobs, new_blobs = set(), set()
    for file in chain(*commits):
        old, new = ((file.names[1], blob) for blob in file.blobs)
        if new in old_blobs and old not in new_blobs:
            return [commits, commits[::-1]]
        old_blobs.add(old)
        new_blobs.add(new)
    return [commits[::-1], commits][: 1 + (len(commits) > 1)]


def _starting_folders(root: str, commits: list[list[FilePatch]], known_paths: Collection[str]) -> Iterator[str]:
    """The root, and then the folders that `git diff --relative` may have been asked about."""
    yield ""
    with suppress(OSError):
        if (here := os.getcwd()).startswith(root + "/"):
            yield here.removeprefix(root + "/") + "/"
    tails = (tail for file in chain(*commits) if not file.is_removed for tail in _tails(root, file)[:1])
    if tail := next(filter(is_c, tails), None):
        yield from (path.removesuffix(tail) for path in known_paths if path.endswith("/" + tail))


def _tails(root: str, file: FilePatch) -> list[str]:
    """The paths inside the tree that a patch's names may stand for, likeliest first."""
    old, new = file.names
    if target := file.headers.get("rename to") or file.headers.get("copy to"):
        names = [unquoted(target)]
    elif file.git_names and old != new and (shared := _common_suffix(old, new)):
        # The two names differ only in their prefixes. A prefix usually ends in a slash, but need not.
        in_folder = shared.partition("/")[2]
        likeliest = shared[1:] if shared.startswith(tuple("/:=_-")) else in_folder or shared
        names = [likeliest, *(shared[start:] for start in range(len(shared) - len(in_folder))), new]
    else:
        names = [name for name in (new, old) if name != NO_FILE]
        if not file.git_names:
            names = [each for name in names for each in (name[2:] * name.startswith(("a/", "b/")), name) if each]
    paths = [posixpath.normpath(name.removeprefix(root + "/")).strip("/").split("/") for name in names]
    tails = ("/".join(parts[start:]) for parts in paths for start in range(len(parts)) if ".." not in parts[start:])
    return list(dict.fromkeys(filter(None, tails)))


def _common_suffix(one: str, other: str) -> str:
    return next(one[start:] for start in range(len(one) + 1) if other.endswith(one[start:]))


def _lines(text: bytes) -> list[bytes]:
    return text.removesuffix(b"\n").split(b"\n") if text else []


def _nearest_match(lines: list[bytes], wanted: list[bytes], expected: int, first: int) -> int | None:
    """Where the lines stand. As `patch` does, this allows for a hunk that was applied at an offset."""
    if first <= expected <= len(lines) and lines[expected : expected + len(wanted)] == wanted:
        return expected
    starts = [start for start in range(first, len(lines)) if wanted and lines[start] == wanted[0]]
    starts.sort(key=lambda start: abs(start - expected))
    return next((start for start in starts if lines[start : start + len(wanted)] == wanted), None)
