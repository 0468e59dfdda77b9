"""A file reduced to the directives that steer the preprocessor."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from xnav.languages.cpp.lexical import find_directives

DirectiveKind = Literal[
    "define", "undef", "include", "include_next", "if", "ifdef", "ifndef", "elif", "else", "endif", "push_macro",
    "pop_macro",
]  # fmt: skip
Directive = tuple[DirectiveKind, int, int, str]
"""Its kind, the offsets of its start and end, and the text after its word. These are plain tuples, to be stored."""


class Header(NamedTuple):
    """The file that an `#include` leads to."""

    path: str
    is_system: bool
    """It belongs to the compiler or to an installed library, and not to the tree or its build."""


class Directives(NamedTuple):
    directives: list[Directive]
    definitions: dict[int, dict[str, str]]
    """A run of `#define`s is one directive. For its position in the list, this has what follows each name."""
    next_arm: dict[int, int]
    """For the position of each directive that opens an arm, the position of the one that closes it."""
    guard: str
    """The macro of an include guard around all the rest."""
    is_read_once: bool
    """Whether the file says `#pragma once`."""

    def changes(self, name: str) -> bool:
        """Whether any arm defines or undefines a macro."""
        if any(name in run for run in self.definitions.values()):
            return True
        return any(kind == "undef" and text == name for kind, _, _, text in self.directives)


def read_directives(data: bytes, joins_definitions: bool = True) -> Directives:
    directives: list[Directive] = []
    definitions: dict[int, dict[str, str]] = {}
    next_arm: dict[int, int] = {}
    open_arms: list[int] = []
    run: dict[str, str] | None = None
    is_read_once = False
    # The added line end lets a directive start the file. It shifts each offset by one.
    for match in find_directives(b"\n" + data):
        word, name, rest = [each.decode("utf-8", "surrogateescape") for each in match.groups()]
        if word == "define":
            if run is None or not joins_definitions:
                run = definitions[len(directives)] = {}
                directives.append(("define", match.start(1) - 1, match.end() - 1, name))
            run[name] = rest
            continue
        if word == "pragma":
            is_read_once |= name == "once"
            if name.endswith("_macro"):
                word, name, rest = name, rest.partition(")")[0].strip(' \t("'), ""
        kind = _KINDS.get(word)
        if kind is None:
            continue
        if kind in ("elif", "else", "endif"):
            if not open_arms:
                continue
            next_arm[open_arms.pop()] = len(directives)
        if kind in ("if", "ifdef", "ifndef", "elif", "else"):
            open_arms.append(len(directives))
        run = None
        directives.append((kind, match.start(1) - 1, match.end() - 1, _operand(word, name, rest)))
    for unclosed in reversed(open_arms):
        next_arm[unclosed] = len(directives)
        directives.append(("endif", len(data), len(data), ""))
    return Directives(directives, definitions, next_arm, _guard(directives, definitions, next_arm), is_read_once)


@lru_cache(maxsize=8192)
def header_name(text: str) -> tuple[str, bool] | None:
    """The path that `"a.h"` or `<a.h>` spells, and whether it is quoted. None for anything else."""
    spelled = re.match(r'"([^"]+)"|<([^>]+)>', text)
    return (spelled[1] or spelled[2], bool(spelled[1])) if spelled else None


def _operand(word: str, name: str, rest: str) -> str:
    if word in ("ifdef", "ifndef", "undef"):
        return name
    if word == "elifdef":
        return f"defined({name})"
    if word == "elifndef":
        return f"!defined({name})"
    return name + rest


def _guard(directives: list[Directive], definitions: dict[int, dict[str, str]], next_arm: dict[int, int]) -> str:
    if next_arm.get(0) != len(directives) - 1:
        return ""
    kind, _, _, name = directives[0]
    if kind == "if" and (test := re.fullmatch(r"!\s*defined\s*\(?\s*(\w+)\s*\)?\s*(?:/[/*].*)?", name)):
        kind, name = "ifndef", test[1]
    return name if kind == "ifndef" and name in definitions.get(1, ()) else ""


_KINDS: dict[str, DirectiveKind] = {kind: kind for kind in get_args(DirectiveKind)}
_KINDS |= {"import": "include", "elifdef": "elif", "elifndef": "elif"}
