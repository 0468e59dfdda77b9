"""What a user types to name a symbol or a place. Every front end reads it here."""

import re
from collections.abc import Callable
from typing import NamedTuple

from xnav.model import CLASS_KINDS, FUNCTION_KINDS

# Whatever follows a further colon is ignored, so that a compiler's message or a row of xnav's own will do.
_NUMBERS = r"(?<=[^:])(?=:([0-9]{1,30})(?::([0-9]{1,30}))?(?::|$))"
_COMPILER_MESSAGE = r" (?:(?:fatal )?error|warning|note|optimized|missed): |  +(?:recursively )?required (?:from|by) "
_ACCESS = r"[A-Za-z_][\w$:]*(?:(?:\[[^\]]*\])*(?:\.|->)(?:~?[A-Za-z_][\w$]*|$))+"
_CALL = r"(.*?[\w$]|.*operator\W+?)\s*\((?:(?:[^()]|\([^()]*\))*\)(?:\s*const)?)?"
_FILE_ENDING = r"(?i)\.(?:[ch](?:c|h|p|pp|xx|\+\+)?|inc|inl|def|txt)$"
_TAGS = {"struct": CLASS_KINDS, "class": CLASS_KINDS, "union": CLASS_KINDS, "enum": frozenset({"enum"})}


class Target(NamedTuple):
    """A `name`, or else a `path` with the numbers that were given."""

    name: str = ""
    path: str = ""
    line: int | None = None
    column: int | None = None
    message: str = ""
    """What a compiler says of the place. Its column may then not count bytes: see `xnav.model.columns`."""

    @property
    def may_be_missing_file(self) -> bool:
        """`box.h` is a member of `box` if there is one, and otherwise a file that is not there."""
        return "." in self.name and re.search(_FILE_ENDING, self.name) is not None

    def __str__(self) -> str:
        """A spelling that reads back as the same target."""
        parts = (self.path, self.line, self.column, self.message or None)
        return self.name or ":".join(str(part) for part in parts if part is not None)


class TypedName(NamedTuple):
    """A name as C programmers type it: `a::b`, `struct a`, `a.b`, `a->b` or `f()`."""

    qualified: str
    kinds: frozenset[str] = frozenset()
    """The kinds that the spelling asks for, if it asks for any."""
    tag: str = ""
    is_access: bool = False
    """Whether it has `.` or `->`, so that what stands before may be a variable."""
    signature: str = ""
    """What follows a function's name, if it is more than `()`."""


def read_name(text: str) -> TypedName:
    """It also takes a name that is half typed, such as `a->` or `f(`."""
    name, kinds, signature = text.strip(), frozenset[str](), ""
    tag, _, rest = name.partition(" ")
    if tag in _TAGS and rest:
        inner = read_name(rest.removeprefix("class ").rstrip(" *"))
        return inner if inner.is_access else TypedName(inner.qualified, _TAGS[tag], tag)
    # The brackets of `operator()` are its name.
    if "(" in name and (call := re.fullmatch(_CALL, name)) and not re.search(r"\boperator$", call[1]):
        name, kinds, signature = call[1], FUNCTION_KINDS | {"macro"}, name[call.end(1) :].strip()
        signature = signature if ")" in signature and "".join(signature.split()) != "()" else ""
    if ("." in name or "->" in name) and "operator" not in name and re.fullmatch(_ACCESS, name):
        return TypedName(re.sub(r"(?:\[[^\]]*\])*(?:\.|->)", "::", name), kinds, "", True, signature)
    return TypedName(name, kinds, signature=signature)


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
    if "operator" not in text and ("/" in text or "." in read_name(text).qualified):
        return Target(path=whole)
    return Target(name=text)


def split_place(text: str) -> tuple[str, int, int]:
    """The pattern, line and column of what is being typed into a list of files. The numbers default to 1."""
    target = parse_target(text)
    return (target.path or text.removesuffix(":")).removeprefix("./"), target.line or 1, target.column or 1


def _place(text: str, numbers: re.Match[str]) -> Target:
    line, column = numbers.groups()
    place = Target(path=text[: numbers.start()], line=int(line), column=int(column) if column else None)
    rest = text[numbers.end(2) + 1 :] if column else ""
    return place._replace(message=rest) if rest and re.match(_COMPILER_MESSAGE, rest) else place
