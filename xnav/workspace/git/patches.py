"""A unified diff that the work tree already holds. Taking it back out, in memory, gives the old side."""

import os
import posixpath
import re

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from xnav.model import XnavError
from xnav.workspace.git.comparisons import WORK_TREE, Comparison, revision_before
from xnav.workspace.git.diffs import ON_DISK, Content, FileVersions
from xnav.workspace.git.process import unquoted
from xnav.workspace.git.revisions import content_of_text
from xnav.workspace.text import MAX_FILE_BYTES, Unreadable, clean_text, read_text

_NO_FILE = "/dev/null"
_GIT_PREFIX = re.compile(r"[abciow12]/")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def compare_patch(root: str, patch: bytes, encoding: str) -> Comparison:
    """A series of patches, as `git format-patch` writes it, counts as one change."""
    if len(patch) > MAX_FILE_BYTES:
        raise XnavError(f"the diff is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    text = clean_text(patch, encoding).decode("utf-8", "surrogateescape")
    if text.startswith("\x1b["):
        text = _COLOUR.sub("", text)
    if re.search(r"^diff --(cc|combined) ", text, re.MULTILINE):
        raise XnavError("the diff is a combined diff of a merge, which has no one old side")
    try:
        patched_files = PatchSet(text)
    except UnidiffParseError as error:
        raise XnavError(f"not a unified diff: {str(error).strip()}") from None
    if not patched_files and text.strip():
        raise XnavError("not a unified diff: it names no file")
    old_side = _OldSide(root, encoding)
    for patched in reversed(patched_files):
        if not (patched.is_binary_file or patched.is_submodule or patched.is_symlink):
            old_side.take_back(patched)
    files = {path: FileVersions(old_side.content(path), _on_disk(root, path)) for path in sorted(old_side.texts)}
    return Comparison("the diff", revision_before("before the diff", "", WORK_TREE, files), WORK_TREE, files)


class _OldSide:
    def __init__(self, root: str, encoding: str) -> None:
        self._root = root
        self._encoding = encoding
        self.texts: dict[str, str | None] = {}
        """The files as they were before the patches that have been taken back. None for one that was not there."""

    def content(self, path: str) -> Content:
        text = self.texts[path]
        return None if text is None else content_of_text(text.encode("utf-8", "surrogateescape"))

    def take_back(self, patched: PatchedFile) -> None:
        old_name, new_name = unquoted(patched.source_file), unquoted(patched.target_file)
        is_git = bool(patched.patch_info) and "diff --git " in str(patched.patch_info)
        # `diff -N` names a missing file as usual, and gives it no lines.
        if new_name == _NO_FILE or (patched.is_removed_file and not is_git and not self._find(new_name)):
            self.texts[self._deleted_path(old_name)] = _reverted(old_name, "", patched)
            return
        path = self._find(new_name) or (not is_git and self._find(old_name))
        if not path:
            raise XnavError(f"the diff changes {new_name}, which is not in the tree")
        old_text = _reverted(path, self._text(path), patched)
        header = str(patched.patch_info or "")
        if old_name == _NO_FILE or "\ncopy from " in header or (not is_git and not old_text):
            self.texts[path] = None
        elif "\nrename from " in header:
            self.texts[path] = None
            self.texts[self._deleted_path(old_name, len(new_name) - len(path))] = old_text
        else:
            self.texts[path] = old_text

    def _find(self, name: str) -> str | None:
        """The file that a diff's name stands for, with as few leading folders left off as possible."""
        return next((path for path in self._tails(name) if self._exists(path)), None)

    def _deleted_path(self, name: str, prefix_length: int = 0) -> str:
        tails = self._tails(name[prefix_length:])
        if not tails:
            raise XnavError(f"the diff names {name}, which is not in the tree")
        if prefix_length or _GIT_PREFIX.match(name):
            return tails[0]
        in_folders = (path for path in tails if "/" in path and self._has_folder(path))
        return next(in_folders, tails[0])

    def _tails(self, name: str) -> list[str]:
        """The paths inside the tree that a name may stand for, likeliest first."""
        parts = posixpath.normpath(name.removeprefix(self._root + "/")).strip("/").split("/")
        tails = ["/".join(parts[start:]) for start in range(len(parts)) if ".." not in parts[start:]]
        has_git_prefix = len(tails) > 1 and _GIT_PREFIX.match(tails[0])
        return [*tails[1:2], tails[0], *tails[2:]] if has_git_prefix else tails

    def _has_folder(self, path: str) -> bool:
        return os.path.isdir(os.path.join(self._root, posixpath.dirname(path)))

    def _exists(self, path: str) -> bool:
        return self.texts[path] is not None if path in self.texts else _on_disk(self._root, path) is not None

    def _text(self, path: str) -> str:
        if path in self.texts:
            return self.texts[path] or ""
        try:
            return read_text(self._root, path, self._encoding).decode("utf-8", "surrogateescape")
        except Unreadable as error:
            raise XnavError(f"the diff changes {path}, which cannot be read: {error.reason}") from None


def _reverted(path: str, text: str, patched: PatchedFile) -> str:
    lines = text.removesuffix("\n").split("\n") if text else []
    old_lines: list[str] = []
    position = shift = 0
    for hunk in patched:
        new, old = (
            [line.value.removesuffix("\n").removeprefix("\ufeff") for line in side]
            for side in (hunk.target_lines(), hunk.source_lines())
        )
        stated = hunk.target_start - 1 if new else hunk.target_start
        start = _nearest_match(lines, new, stated + shift, position)
        if start is None:
            raise XnavError(f"{path} does not hold the diff's hunk for line {hunk.target_start}; apply the diff first")
        old_lines += lines[position:start] + old
        position, shift = start + len(new), start - stated
    return "".join(line + "\n" for line in old_lines + lines[position:])


def _nearest_match(lines: list[str], wanted: list[str], expected: int, first: int) -> int | None:
    """Where the lines stand. As `patch` does, this allows for a hunk that was applied at an offset."""
    if first <= expected <= len(lines) and lines[expected : expected + len(wanted)] == wanted:
        return expected
    starts = [start for start in range(first, len(lines)) if wanted and lines[start] == wanted[0]]
    starts.sort(key=lambda start: abs(start - expected))
    return next((start for start in starts if lines[start : start + len(wanted)] == wanted), None)


def _on_disk(root: str, path: str) -> Content:
    return ON_DISK if os.path.isfile(os.path.join(root, path)) else None
