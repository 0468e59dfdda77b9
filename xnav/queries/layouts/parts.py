"""From a shape to the lines of an answer: which fields are listed, and which of their numbers are sure."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from xnav.model.layouts import Placement
from xnav.queries.layouts.records import bytes_taken
from xnav.queries.layouts.shapes import NO_DOUBTS, Doubt, Doubts, Field, Shape

MOST_READINGS = 12
"""How often a unit is read again with other outcomes of its `#if`s."""


class Part(NamedTuple):
    """A field at any depth, or with none the whole type."""

    member: str
    field: Field | None
    start: int | None
    """In bits, from the start of the whole."""
    size: int | None
    why: str
    start_doubts: Doubts = NO_DOUBTS
    size_doubts: Doubts = NO_DOUBTS
    lead: tuple[int, ...] = ()
    digest: int = 0
    bits: int | None = None
    align: int | None = None


def listed(shape: Shape) -> list[Part]:
    """The type, and its own fields with those of its anonymous members."""
    whole = _whole(shape)
    return [whole, *_fields(shape, whole)]


def holding(shape: Shape, offset: int) -> list[Part]:
    """The type, and the fields that hold a byte, each before those inside it. If none does, the first that may."""
    whole = _whole(shape)
    return [whole, *_holders(shape, whole, offset)]


def _whole(shape: Shape) -> Part:
    return Part("", None, 0, shape.size, shape.why, size_doubts=shape.doubts, digest=shape.digest, align=shape.align)


def _fields(shape: Shape, outer: Part) -> Iterator[Part]:
    for field in shape.fields:
        start = None if outer.start is None or field.start is None else outer.start + field.start
        size, own = bytes_taken(field), field.shape
        why = outer.why if outer.start is None else field.why if start is None else own.why or field.why
        doubts = outer.start_doubts | field.doubts
        part = Part(
            f"{outer.member}.{field.name}".strip("."),
            field,
            start,
            size,
            why if start is None or size is None else "",
            doubts,
            own.doubts if field.bits is None else doubts,
            (*outer.lead, field.lead),
            own.digest,
            field.bits,
        )
        yield from [part] if field.name else _fields(own, part)


def _holders(shape: Shape, outer: Part, offset: int) -> Iterator[Part]:
    parts = list(_fields(shape, outer))
    holders = [part for part in parts if _holds(part, offset, part is parts[-1])]
    unsure = (part for part in parts if part.start is None or part.size is None or part.start // 8 > offset)
    if not holders and (first := next(unsure, None)) and (first.start is None or first.start // 8 <= offset):
        holders = [first]
    for part in holders:
        assert part.field is not None
        inner, element = part.field.shape, part
        while inner.element and inner.element.size and element.start is not None:
            inner = inner.element
            index = (offset - element.start // 8) // (inner.size or 1)
            element = element._replace(
                member=f"{element.member}[{index}]",
                start=element.start + 8 * index * (inner.size or 0),
                start_doubts=element.start_doubts | inner.doubts,
            )
        yield part._replace(member=element.member)
        if part.start is not None:
            yield from _holders(inner, element, offset)


def _holds(part: Part, offset: int, is_last: bool) -> bool:
    if part.start is None or part.size is None or part.field is None:
        return False
    is_open_ended = is_last and part.field.shape.sort == "flexible"
    return part.start // 8 <= offset and (is_open_ended or offset < part.start // 8 + part.size)


def agreed(parts: list[Part], read: Callable[[Doubts], list[Part] | None]) -> list[Part]:
    """Without the numbers that another outcome of an `#if` changes. `read` gives None if it removes the type."""
    pending = [(doubt, frozenset([doubt])) for doubt in _doubts(parts)]
    seen = {doubt for doubt, _ in pending}
    readings = 0
    for doubt, together in pending:
        # The size of a field that has no place is not worth a reading.
        placed = [part for part in parts if part.start is not None]
        is_worth_reading = doubt.path and readings < MOST_READINGS and together & set(_doubts(placed))
        readings += bool(is_worth_reading)
        others = read(together) if is_worth_reading else []
        if others is None:
            continue
        by_member = {part.member: part for part in others}
        why = f"it depends on {doubt.text}"
        parts = [_common(part, by_member.get(part.member), together, why) for part in parts]
        if others:
            fresh = [each for each in _doubts(others) if each not in seen]
            pending += [(each, together | {each}) for each in fresh]
            seen.update(fresh)
    return parts


def _doubts(parts: list[Part]) -> list[Doubt]:
    """Those of the numbers that are still given, the earliest field's first."""
    found: list[Doubt] = []
    for part in [*parts[1:], *parts[:1]]:
        found += sorted(part.start_doubts) if part.start is not None else []
        found += sorted(part.size_doubts) if part.size is not None else []
    return list(dict.fromkeys(found))


def _common(part: Part, other: Part | None, doubts: Doubts, why: str) -> Part:
    """What comes before a field counts too, as two changes that each fit in a hole may not fit together."""
    moves = other is None or (other.start, other.lead) != (part.start, part.lead)
    if moves and part.start is not None and doubts & part.start_doubts:
        part = part._replace(start=None, why=part.why or why)
    grows = other is None or _extent(other) != _extent(part)
    if grows and part.size is not None and doubts & part.size_doubts:
        bits = part.bits if other and other.bits == part.bits else None
        part = part._replace(size=None, align=None, bits=bits, why=part.why or why)
    return part


def _extent(part: Part) -> tuple[int | None, ...]:
    return part.size, part.align, part.bits, part.digest


def with_holes(placements: list[Placement]) -> list[Placement]:
    """Each hole goes to the field that ends where it starts."""
    whole, *fields = placements
    known = []
    for position, field in enumerate(fields):
        if field.offset is None:
            break
        known.append((field.offset, position))
    end, last = 0, None
    for offset, following in [*sorted(known), *([(whole.size, None)] if whole.size is not None else [])]:
        if offset > end and last is not None:
            fields[last] = fields[last]._replace(hole=offset - end)
        size = None if following is None else fields[following].size
        if size is None:
            break
        if offset + size >= end:
            end, last = offset + size, following
    return [whole._replace(hole=0 if whole.size is None else sum(field.hole for field in fields)), *fields]
