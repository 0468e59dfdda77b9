"""Writing a unified diff against the bytes of a file, whatever its encoding and its line ends."""

import codecs
import os
import re
from collections.abc import Iterable

from xnav.model import Location, XnavError
from xnav.workspace.text import line_starts, read_bytes, source_text

_CONTEXT = 3


def replacing_patch(root: str, path: str, encoding: str, places: Iterable[Location], old: str, new: str) -> bytes:
    """The diff that puts `new` where `old` starts at each place of a file's text. No other byte changes."""
    import webencodings

    data = read_bytes(root, path)
    text, places = source_text(path, data, encoding), sorted(places)
    own_encoding = "utf-8" if data.startswith(codecs.BOM_UTF8) else encoding
    try:
        saved_old, saved_new = (webencodings.encode(each, own_encoding, "surrogateescape") for each in (old, new))
    except UnicodeError:
        raise XnavError(f"{path} is in {own_encoding}, which cannot spell {new}") from None
    lines, saved_lines, spelled = text.split(b"\n"), data.splitlines(keepends=True), _utf8(old)
    for _, line, column in reversed(places):
        if line > min(len(lines), len(saved_lines)) or not lines[line - 1].startswith(spelled, column - 1):
            raise XnavError(f"{path} has changed; ask again")
        # Columns count the bytes of the text and not those of the file, so the word is found by counting.
        earlier = lines[line - 1].count(spelled, 0, column - 1)
        *before, after = saved_lines[line - 1].split(saved_old, earlier + 1)
        saved_lines[line - 1] = saved_old.join(before) + saved_new + after
    edited = b"".join(saved_lines)
    if not _reads_as(path, edited, encoding, replaced(text, places, old, new)):
        raise XnavError(f"{path} is in an encoding that a patch cannot hold; convert it to UTF-8")
    return _unified_diff(path, data, edited)


def replaced(text: bytes, places: Iterable[Location], old: str, new: str) -> bytes:
    """A file's text with `new` where `old` starts at each place."""
    starts = line_starts(text)
    offsets = sorted(starts[line - 1] + column - 1 for _, line, column in places)
    kept = zip([0, *(offset + len(_utf8(old)) for offset in offsets)], [*offsets, len(text)], strict=True)
    return _utf8(new).join(text[start:end] for start, end in kept)


def _reads_as(path: str, data: bytes, encoding: str, text: bytes) -> bool:
    try:
        return source_text(path, data, encoding) == text
    except XnavError:
        return False


def _unified_diff(path: str, old_data: bytes, new_data: bytes) -> bytes:
    """Of two versions with as many lines. With a `diff --git` line, git would pass over a root below its own top."""
    old, new = (re.findall(rb"[^\n]*\n|[^\n]+", data) for data in (old_data, new_data))
    hunks: list[range] = []
    for number in (number for number, line in enumerate(old) if line != new[number]):
        start = hunks.pop().start if hunks and hunks[-1].stop >= number - _CONTEXT else max(number - _CONTEXT, 0)
        hunks.append(range(start, min(number + _CONTEXT + 1, len(old))))
    lines = [b"--- %b\n" % _quoted(f"a/{path}"), b"+++ %b\n" % _quoted(f"b/{path}")]
    for hunk in hunks:
        lines.append(b"@@ -%d,%d +%d,%d @@\n" % ((hunk.start + 1, len(hunk)) * 2))
        for number in hunk:
            was, now = old[number], new[number]
            lines += [b" " + was] if was == now else [b"-" + was, b"+" + now]
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = re.sub(rb'[\x00-\x1f"\\\x7f]', lambda odd: b"\\%03o" % odd[0][0], name)
    return b'"%b"' % escaped if escaped != name else name + b"\t" * (b" " in name)


def _utf8(word: str) -> bytes:
    return word.encode("utf-8", "surrogateescape")
