"""What a result has read of the tree, in terms that outlast an edit.

A *read* is a string that names one part of the tree's meaning, such as all that headers declare under one name. The
resolver notes reads as it works, and the index notes which of them each edit changes.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from xnav.workspace.file_kinds import is_source

UNREPEATABLE = "!"
"""Stands for anything that no read or question describes. A result that has it is not stored."""
MOST_MERGED = 150


class Question(NamedTuple):
    """Something that was asked of the include graph or the build. A stored result is checked by asking it again."""

    about: Literal["visible", "includers", "includes", "viewpoint", "compiles", "host", "entered", "truth"]
    path: str
    offset: int = 0


class Fingerprints(NamedTuple):
    """One version of a file, as a number for each read that it has a share in."""

    by_read: dict[str, int]
    for_includers: int
    """Stands for what matters to every file that sees this one, whichever names it looks up."""


Read: TypeAlias = "str | Question | Reads | set[str] | frozenset[str | Question]"
Reads: TypeAlias = list[Read]
"""A result's own reads, and those of the results that it used. The latter are shared, so using one copies nothing."""


def name_in(path: str, name: str) -> str:
    """The declarations of a name in a file. All headers count as one file, and so do all source files."""
    return name_in_sources(name) if is_source(path) else name_in_headers(name)


def name_in_headers(name: str) -> str:
    return "h" + name


def name_in_sources(name: str) -> str:
    return "s" + name


def name_anywhere(name: str) -> str:
    return "*" + name


def parts_of(path: str, name: str) -> str:
    """What the classes and enums of a name in one file hold, other than plain methods."""
    return f"{{{name} {path}"


def macro_texts(name: bytes) -> str:
    """What headers define a macro as. To the parser, a name that they declare is no different from any other."""
    return "#" + name.decode("utf-8", "surrogateescape")


def whole_file(path: str) -> str:
    """A file's text, and all that was extracted from it."""
    return "/" + path


def whole_files(keys: Iterable[str]) -> list[str]:
    return [key[1:] for key in keys if key.startswith("/")]


def digest(value: object) -> int:
    """A number that stands for plain data, and is the same in every process."""
    from hashlib import blake2b  # It loads OpenSSL, which a question that stores nothing has no time for.

    return int.from_bytes(blake2b(ascii(value).encode(), digest_size=7).digest())


def flattened(reads: Reads) -> tuple[set[str], set[Question]]:
    found: set[str | Question] = set()
    entered: set[int] = set()
    pending = [reads]
    while pending:
        for read in pending.pop():
            if isinstance(read, list):
                if id(read) not in entered:
                    entered.add(id(read))
                    pending.append(read)
            elif isinstance(read, (set, frozenset)):
                found |= read
            else:
                found.add(read)
    keys = {read for read in found if isinstance(read, str)}
    return keys, {read for read in found - keys if isinstance(read, Question)}


def merged(reads: Reads) -> "Reads | frozenset[str | Question]":
    """A finished result's reads as one set, if they are few. Later results then need not walk through them again."""
    if len(reads) == 1 and isinstance(reads[0], frozenset):
        return reads[0]
    found: set[str | Question] = set()
    for read in reads:
        if isinstance(read, list):
            return reads
        if isinstance(read, (set, frozenset)):
            found |= read
        else:
            found.add(read)
    return frozenset(found) if len(found) <= MOST_MERGED else reads
