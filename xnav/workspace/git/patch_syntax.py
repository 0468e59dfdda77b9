"""Reading a unified diff, in any of the forms that git writes. A form that lacks the old lines is refused."""

import codecs
import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from xnav.model import XnavError
from xnav.patterns import lazy_pattern
from xnav.workspace.git.process import unquoted

NO_FILE = "/dev/null"

_COLOUR = lazy_pattern(rb"\x1b\[[0-9;]*m")
_COLOURED_HEADER = lazy_pattern(rb"\x1b\[[0-9;]*m(?:diff --|--- |@@ )")
_COMMIT = lazy_pattern(rb"(.*?)(?:commit [0-9a-f]{7,}(?: \(.*)?|(From) [0-9a-f]{40,} Mon Sep 17 00:00:00 2001)")
_COVER_LETTER = lazy_pattern(rb"Subject: \[[^]]*\b0+/\d+\]")
_GIT_DIFF = lazy_pattern(rb"(.*?)diff --(git|cc|combined) (.*)")
_SUBMODULE = lazy_pattern(rb"Submodule (.+) [0-9a-f]+\.\.\.?[0-9a-f]+(?: \(.*\))?:?")
_HEADER = lazy_pattern(
    rb"(index|(?:old|new|deleted file|new file) mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index"
    rb"|---|\+\+\+|Binary files|GIT binary) (.*)"
)
_HUNK = lazy_pattern(rb"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class PatchHunk(NamedTuple):
    new_line: int
    old_text: bytes
    new_text: bytes


@dataclass
class FilePatch:
    """What one commit of a diff does to one file."""

    git_names: str = ""
    """What follows `diff --git`. Empty in a plain diff."""
    headers: dict[str, str] = field(default_factory=dict)
    """By their first words, such as `rename from` or `+++`."""
    hunks: list[PatchHunk] = field(default_factory=list)

    @property
    def names(self) -> tuple[str, str]:
        """The old and the new name, each with its prefix. git gives both even for a file that came or went."""
        old, new = (self.headers.get(mark, NO_FILE).partition("\t")[0] for mark in ("---", "+++"))
        if self.git_names and new == NO_FILE:
            old = old if old != NO_FILE else self.git_names[: len(self.git_names) // 2]
            new = self.git_names.removeprefix(old + " ")
        elif self.git_names and old == NO_FILE:
            old = self.git_names.removesuffix(" " + new)
        return unquoted(old), unquoted(new)

    @property
    def is_added(self) -> bool:
        return "new file mode" in self.headers or self.headers.get("---", "").startswith(NO_FILE)

    @property
    def is_removed(self) -> bool:
        return "deleted file mode" in self.headers or self.headers.get("+++", "").startswith(NO_FILE)

    @property
    def mode(self) -> str:
        modes = (self.headers.get(key) for key in ("new file mode", "deleted file mode"))
        return next(filter(None, modes), self.headers.get("index", "").partition(" ")[2])

    @property
    def blobs(self) -> tuple[str, str]:
        """The starts of the hashes of the old and the new version. Empty where the diff gives none."""
        old, _, new = self.headers.get("index", "").partition(" ")[0].partition("..")
        return old, new


def read_patch(patch: bytes) -> list[list[FilePatch]]:
    """The files of each commit, in the order of the text."""
    if _COLOURED_HEADER.search(patch):
        patch = _COLOUR.sub(b"", patch)
    # With -z, a NUL stands where the line end before a header would.
    patch = patch.removeprefix(codecs.BOM_UTF8).replace(b"\0diff --git ", b"\ndiff --git ")
    commits = _Reader(patch.replace(b"\r\n", b"\n").removesuffix(b"\n").split(b"\n")).commits()
    if not commits and patch.strip():
        raise XnavError("not a unified diff: it names no file")
    return commits


class _Reader:
    def __init__(self, lines: list[bytes]) -> None:
        self._lines = lines
        self._position = 0
        self._margin = 0
        """The width of what `--graph` or `--line-prefix` puts before each line of the file that is being read."""

    def commits(self) -> list[list[FilePatch]]:
        commits: list[list[FilePatch]] = [[]]
        names: set[str] = set()
        heading: re.Match[bytes] | None = None
        first_of_heading = 0
        while self._position < len(self._lines):
            line = self._lines[self._position]
            if file := self._file(line, heading):
                # With an empty `--format`, only a second patch of one file shows that another commit has begun.
                if file.names[1] in names and not _changes_type(commits[-1][-1], file):
                    commits, names = [*commits, []], set()
                commits[-1].append(file)
                names.add(file.names[1])
                continue
            self._position += 1
            if commits[-1]:
                commits, names = [*commits, []], set()
            if (found := _COMMIT.fullmatch(line)) and not _is_in_message(found, heading):
                heading, first_of_heading = found, len(commits) - 1
            elif heading and _COVER_LETTER.match(line):
                # Its interdiff compares two versions of the series.
                while self._position < len(self._lines) and not _COMMIT.fullmatch(self._lines[self._position]):
                    self._position += 1
            elif line == b"---" and heading and heading[2]:
                commits[first_of_heading:] = [[]]  # A diff above this line was quoted in the mail's message.
        return [files for files in commits if files]

    def _file(self, line: bytes, heading: re.Match[bytes] | None) -> FilePatch | None:
        if submodule := _SUBMODULE.fullmatch(line):
            self._position += 1
            return FilePatch(headers={"+++": os.fsdecode(submodule[1]), "index": " 160000"})
        git = _GIT_DIFF.fullmatch(line)
        if git and not _is_in_message(git, heading):
            if git[2] != b"git":
                raise XnavError("the diff is a combined diff of a merge, which has no one old side")
            self._margin = len(git[1])
            self._position += 1
            file = FilePatch(os.fsdecode(git[3]))
        elif not heading and self._starts_plain_diff():
            self._margin = 0
            file = FilePatch()
        else:
            return None
        while "+++" not in file.headers and (header := _HEADER.fullmatch(self._line() or b"")):
            file.headers[header[1].decode()] = os.fsdecode(header[2])
            self._position += 1
        try:
            while head := _HUNK.match(self._line() or b""):
                file.hunks.append(self._hunk(head))
        except ValueError:
            raise XnavError(
                f"not a unified diff: line {self._position + 1} does not fit its hunk."
                " It may be cut short, or written with --word-diff or --output-indicator"
            ) from None
        return file if file.headers else None

    def _starts_plain_diff(self) -> bool:
        return [line[:4] for line in self._lines[self._position : self._position + 3]] == [b"--- ", b"+++ ", b"@@ -"]

    def _hunk(self, head: re.Match[bytes]) -> PatchHunk:
        """Raises `ValueError` if the lines are not those that the head announces."""
        old_count, new_count = int(head[1] or 1), int(head[3] or 1)
        old: list[bytes] = []
        new: list[bytes] = []
        has_edit = False
        self._position += 1
        while len(old) < old_count or len(new) < new_count:
            line = self._line()
            # Mailers and `diff.suppressBlankEmpty` leave an empty line of context without its space.
            if line is None or line[:1] not in b" +-\\":
                raise ValueError
            for side, marks in ((old, b" -"), (new, b" +")):
                if line[:1] in marks:
                    side.append(line[1:] + b"\n")
            has_edit |= line.startswith((b"+", b"-"))
            self._position += 1
        if not has_edit or (len(old), len(new)) != (old_count, new_count):
            raise ValueError
        self._position += (self._line() or b"").startswith(b"\\")
        return PatchHunk(int(head[2]), b"".join(old), b"".join(new))

    def _line(self) -> bytes | None:
        return self._lines[self._position][self._margin :] if self._position < len(self._lines) else None


def _is_in_message(found: re.Match[bytes], heading: re.Match[bytes] | None) -> bool:
    """`git log` indents a message further than its heading, and `format-patch` indents an interdiff."""
    if heading is None:
        return False
    indent = len(found[1]) - len(heading[1])
    return indent > 0 if heading[2] else indent >= 4 and found[1].endswith(b"    ")


def _changes_type(first: FilePatch, second: FilePatch) -> bool:
    """git writes a file that became a link, or a link that became a file, as two patches."""
    return first.is_removed and second.is_added and first.mode != second.mode
