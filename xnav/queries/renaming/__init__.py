"""Giving a symbol's family another name."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from xnav.model import DECLARING_ROLES, Row, Symbol, XnavError
from xnav.model.rows import by_file, doubted
from xnav.queries.analysis import Analysis
from xnav.queries.blind_spots import blind_spots
from xnav.queries.hierarchy import says_override
from xnav.queries.renaming import clashes
from xnav.queries.renaming.spellings import namesakes, spellings
from xnav.workspace.git.patch_writing import replacing_patch


class Renaming(NamedTuple):
    symbols: list[Symbol]
    """All that take the new name, the one that was asked about first."""
    old_name: str
    new_name: str
    edits: list[Row]
    """Where the old name stands and is to be replaced, in the order of paths and lines."""
    unsure: list[Row]
    """Where an edit may be needed too, and none is made. Each has its `doubt`."""
    blind_spots: list[str]
    """How else the old name may be relied on. Each can follow "but"."""
    root: str
    encoding: str

    def patch(self) -> bytes:
        """The edits as a unified diff of the files as they are saved, for `git apply` or `patch -p1` at the root."""
        names = self.old_name, self.new_name
        return b"".join(
            replacing_patch(self.root, rows[0].path, self.encoding, [row.location for row in rows], *names)
            for rows in by_file(self.edits)
        )


def rename(analysis: Analysis, symbol: Symbol, name: str) -> Renaming:
    old = symbol.name.removeprefix("~")
    if analysis.revision:
        raise XnavError(f"only the files on disk can be renamed in, and not {analysis.revision}")
    if symbol.doubt:
        raise XnavError(f"that may not be {symbol.qualified}, as {symbol.doubt}; start from its declaration")
    if not symbol.sites:
        raise XnavError(f"{symbol.qualified} is not declared in this tree")
    if not clashes.is_identifier(old):
        raise XnavError(f"{symbol.qualified} has no name that could be changed")
    clashes.check_name(old, name)
    symbols = namesakes(analysis, symbol)
    for each in symbols:
        _check_is_ours(analysis, each)
    spelled, unsure = spellings(analysis, symbols, old)
    edits = [row for row in spelled if _is_under_root(analysis.root, row.path)]
    for row in sorted(set(spelled).difference(edits)):
        if row.role in DECLARING_ROLES and row.kind != "namespace":
            raise XnavError(f"{row.symbol} is declared in {row.path}, outside the root")
        unsure.append(doubted(row, "its file lies outside the root"))
    if not any(row.role in DECLARING_ROLES for row in edits):
        raise XnavError(f"a macro makes the name of {symbol.qualified}, so it cannot be renamed alone")
    clashes.check_edits(analysis, symbols, edits, old, name)
    named = (each for each in symbols if each.kind not in ("constructor", "destructor"))
    spots = [spot for each in named for spot in blind_spots(analysis, each) if "without its name" not in spot]
    spots = [*dict.fromkeys([*spots, *_pasted_from(analysis, edits, old)])]
    unsure.sort(key=lambda row: row.location)
    return Renaming(symbols, old, name, edits, unsure, spots, analysis.root, analysis.index.source.settings().encoding)


def _check_is_ours(analysis: Analysis, symbol: Symbol) -> None:
    finder = analysis.finder
    is_override = symbol.kind == "method" and any(says_override(finder, each) for each in finder.declarations(symbol))
    if is_override and not analysis.overridden(symbol):
        raise XnavError(f"{symbol.qualified} overrides a method that is not in this tree")


def _is_under_root(root: str, path: str) -> bool:
    """Neither git nor `patch` writes through a link."""
    return not os.path.isabs(path) and os.path.realpath(full := os.path.join(root, path)) == full


def _pasted_from(analysis: Analysis, edits: list[Row], old: str) -> Iterator[str]:
    """A macro may make further names from a word that is replaced, and their uses are not renamed."""
    for rows in by_file(edits):
        analysis.checkpoint()
        path, finder = rows[0].path, analysis.finder
        source, offsets = finder.context.source(path), [finder.places.offset(row.location) for row in rows]
        made = [(each.offset, each.name) for each in source.implicit_occurrences(offsets)] if source else []
        made += [(offset, each.name) for offset in offsets for each in finder.made_at(path, offset)]
        for offset, name in made:
            if old in name and name.removeprefix("~") != old:
                yield f"a macro at {path}:{finder.places.line_of(path, offset)} also makes {name} from the name"
