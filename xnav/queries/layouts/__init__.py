"""A type's size, offsets and holes for the build's target. Each number is right, or it is left out.

The facts hold every `#if` arm side by side, and no array's size or attribute. So this reads the one translation unit
as the compiler would. Where the result rests on an undecided `#if`, it is read again with the other outcome.
"""

import re
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from xnav.languages.cpp.ir.declarations import CLASSES, OPEN, STATIC, TAGS, Decl
from xnav.model import Row, Symbol, XnavError
from xnav.model.layouts import Placement
from xnav.model.rows import doubted
from xnav.queries.analysis import Analysis
from xnav.queries.layouts.parts import Part, agreed, holding, listed, with_holes
from xnav.queries.layouts.readings import Readings
from xnav.queries.layouts.shapes import NO_DOUBTS, Doubts, Shape

_READINGS: WeakKeyDictionary[object, Readings] = WeakKeyDictionary()
"""By the finder, which is dropped when a file or the build changes."""


def layout(analysis: Analysis, symbol: Symbol, offset: int | None) -> list[Placement]:
    """For a field, that of its class."""
    finder = analysis.finder
    decls = finder.defining(symbol)
    if not decls:
        raise XnavError(f"{symbol.qualified} has no known definition")
    decl = decls[0]
    while decl.parent and decls[0].kind == "field" and (decl.kind == "field" or decl.flags & OPEN):
        decl = decl.parent
    if decl.kind not in TAGS and decl.kind != "typedef":
        raise XnavError(f"{symbol.qualified} is not a type")
    if finder not in _READINGS:
        _READINGS[finder] = Readings(analysis.index, finder.context.is_c, analysis.checkpoint)
    readings = _READINGS[finder]

    def read(doubts: Doubts) -> Shape | None:
        return readings.shape(decl, decl.written_at[0] if symbol.sites else symbol.location.path, doubts)

    shape = read(NO_DOUBTS)
    if shape and shape.sort == "incomplete" and (later := finder.resolver.classes_named([decl])):
        decls, decl = later, later[0]
        shape = read(NO_DOUBTS)

    def parts(shape: Shape) -> list[Part]:
        return listed(shape) if offset is None else holding(shape, offset)

    shape = shape or Shape(why="the build leaves it out")
    whole, *fields = agreed(parts(shape), lambda doubts: (other := read(doubts)) and parts(other))
    row = finder.places.declaration_row(decl, _rivalry(analysis, decl, decls))._replace(message=whole.why)
    placements = [_placement(analysis, part, row) for part in fields]
    if offset is not None:
        if placements or whole.size is not None:
            return placements
        is_padding = any((each.offset or 0) > offset for each in layout(analysis, symbol, None))
        return [] if is_padding else [Placement(row)]
    unread = list(_unread_fields(analysis, decl, placements, whole.why))
    for each in unread:
        later_ones = (n for n, other in enumerate(placements) if other.row.location > each.row.location)
        placements.insert(next(later_ones, len(placements)), each)
    return with_holes([Placement(row, size=whole.size, align=whole.align), *placements])


def _rivalry(analysis: Analysis, decl: Decl, definitions: list[Decl]) -> str:
    """The doubt, if the build may take another definition in the same file."""
    finder = analysis.finder
    others = (each for each in definitions if each is not decl and each.path == decl.path and each.kind == decl.kind)
    if decl.kind in TAGS and any(not finder.context.is_left_out(*each.written_at) for each in others):
        return f"the build does not say which definition it takes: {finder.places.condition(*decl.written_at)}"
    return ""


def _placement(analysis: Analysis, part: Part, whole: Row) -> Placement:
    field = part.field
    assert field is not None
    places = analysis.finder.places
    if field.kind == "field":
        row = places.row(*field.place, field.name, field.name, "field", "definition")
        row = row._replace(
            symbol=f"{row.scope or whole.symbol}::{field.name}", condition=places.condition(*field.place)
        )
    else:
        row = places.row(*field.place, field.name, field.name, "class" if field.kind == "base" else "field", "type")
    offset, bit = (None, None) if part.start is None else divmod(part.start, 8)
    row = doubted(row, whole.doubt)._replace(message=part.why, active=whole.active)
    member = re.sub(r"\[\d+\]", "[]", part.member) if part.why else part.member
    return Placement(row, member, offset, part.size, None, None if field.bits is None else bit, part.bits)


def _unread_fields(analysis: Analysis, decl: Decl, placed: list[Placement], why: str) -> Iterator[Placement]:
    """The fields that the build may have and that were not reached, such as those of an unlikely `#if` arm."""
    finder, names = analysis.finder, {each.row.name for each in placed}
    holders = [decl] if decl.kind in CLASSES else finder.resolver.classes_named([decl])[:1]
    for holder in holders if why else ():
        for child in holder.children:
            if child.flags & OPEN and child.kind in CLASSES:
                holders.append(child)
            elif child.kind == "field" and child.name and child.name not in names and not child.flags & STATIC:
                row = finder.places.declaration_row(child)
                if not finder.context.is_left_out(*child.written_at):
                    own = f"it depends on #if {row.condition}" if row.condition and placed else why
                    yield Placement(row._replace(message=own), child.name)
