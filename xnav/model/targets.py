"""What a user types to name a symbol or a place. Every front end reads it here."""

import re
from collections.abc import Callable
from typing import NamedTuple

# Whatever follows a further colon is ignored, so that a compiler's message or a row of xnav's own will do.
_NUMBERS = r"(?<=[^:])(?=:([0-9]{1,30})(?::([0-9]{1,30}))?(?::|$))"


class Target(NamedTuple):
    """A `name`, or else a `path` with the numbers that were given."""

    name: str = ""
    path: str = ""
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        """A spelling that reads back as the same target."""
        return self.name or ":".join(str(part) for part in (self.path, self.line, self.column) if part is not None)


def parse_target(text: str, is_file: Callable[[str], bool] = lambda _: False) -> Target:
    """Read `NAME`, `FILE`, `FILE:LINE` or `FILE:LINE:COLUMN`.

    `is_file` settles what the spelling leaves open, as a file's name may itself hold a colon and digits. The file of
    the result need not exist.
    """
    places = [_place(text, numbers) for numbers in re.finditer(_NUMBERS, text)]
    if place := next((place for place in places if is_file(place.path)), None):
        return place
    whole = text.removesuffix(":")
    # A file with no extension, such as a built program, gives way to a symbol of its name.
    if whole and not whole.isidentifier() and is_file(whole):
        return Target(path=whole)
    if places:
        return places[0]
    if "operator" not in text and ("/" in text or "." in text):
        return Target(path=whole)
    return Target(name=text)


def split_place(text: str) -> tuple[str, int, int]:
    """The pattern, line and column of what is being typed into a list of files. The numbers default to 1."""
    target = parse_target(text)
    return target.path or text.removesuffix(":"), target.line or 1, target.column or 1


def _place(text: str, numbers: re.Match[str]) -> Target:
    line, column = numbers.groups()
    return Target(path=text[: numbers.start()], line=int(line), column=int(column) if column else None)
