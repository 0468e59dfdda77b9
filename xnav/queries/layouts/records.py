"""Placing the members of a struct, a union or a class, by the System V and Itanium C++ rules."""

from dataclasses import dataclass, field

from xnav.queries.layouts.abi import Abi
from xnav.queries.layouts.shapes import NO_DOUBTS, Doubts, Field, Place, Shape


@dataclass
class Record:
    """What a definition says."""

    name: str
    place: Place
    is_union: bool
    is_public: bool
    """Whether the members that are now being read are."""
    members: list[Field] = field(default_factory=list)
    is_packed: bool = False
    align: int = 0
    packing: int = 0
    """The alignment of `#pragma pack`, or 0."""
    is_dynamic: bool = False
    is_pod: bool | None = True
    why: str = ""
    """Why no member can be placed."""
    doubts: Doubts = NO_DOUBTS
    """Those that bear on every member."""


def laid_out(record: Record, abi: Abi) -> Shape:
    members, why = _in_order(record, abi), record.why or abi.why
    if abi.is_microsoft and any(each.kind != "field" for each in members):
        why = why or "Microsoft's layout of bases and virtual functions is not known"
    # A base that is not known may be the one that comes first.
    why = why or next((each.shape.why for each in members if each.kind == "base" and each.shape.size is None), "")
    is_blocked, doubts = bool(why), record.doubts
    end, align, lead = 0, max(record.align, 1), 0
    fields: list[Field] = []
    empty_classes: frozenset[Place] = frozenset()
    for member in members:
        shape = member.shape
        doubts |= member.doubts | shape.doubts
        position = 0 if record.is_union else end
        own_why = _obstacle(member, record, abi, position, empty_classes)
        start = None
        if not (is_blocked or own_why or (why and not record.is_union)) and (shape.align or not position):
            start, own_align = _start(member, record, abi, position)
            align = max(align, own_align)
        fields.append(member._replace(start=start, why=why or own_why or shape.why, doubts=doubts, lead=lead))
        length, length_why = _length(member)
        why = why or own_why or length_why
        end = max(end, (start or 0) + length)
        empty_classes |= shape.empty_classes
        lead = 0 if record.is_union else hash((lead, start or 0, length, shape.digest))

    pods = {record.is_pod, *(each.kind == "field" and each.shape.is_pod for each in members)}
    is_empty = abi.is_cpp and all(each.kind == "base" and each.shape.sort == "empty" for each in members)
    if not end and not why and not is_empty and (abi.is_cpp or abi.is_microsoft):
        why = "compilers differ on a struct that holds no data"
    data_size = _rounded(end, 8) // 8
    return Shape(
        None if why else _rounded(max(data_size, is_empty), align),
        None if why else align,
        why,
        doubts,
        "empty" if is_empty else "",
        tuple(fields),
        is_realigned=bool(record.align) or any(each.align or each.shape.is_realigned for each in members),
        is_pod=False if False in pods else None if None in pods else True,
        data_size=data_size,
        is_dynamic=any(each.kind == "vptr" or (each.kind == "base" and each.shape.is_dynamic) for each in members),
        empty_classes=empty_classes | {record.place} if is_empty else empty_classes,
        digest=hash(tuple((each.start or 0, _length(each)[0], each.shape.digest) for each in fields)),
    )


def _in_order(record: Record, abi: Abi) -> list[Field]:
    """The first base with virtual functions comes first, or else the class's own pointer to its table of them."""
    primary = next((each for each in record.members if each.kind == "base" and each.shape.is_dynamic), None)
    if primary is None and record.is_dynamic:
        primary = Field("vptr", record.place, abi.pointer, "vptr")
    return [primary, *(each for each in record.members if each is not primary)] if primary else record.members


def _obstacle(member: Field, record: Record, abi: Abi, position: int, empty_classes: frozenset[Place]) -> str:
    """What takes a member outside the rules that all compilers share."""
    shape, is_packed = member.shape, member.is_packed or record.is_packed
    is_realigned = bool(member.align) or shape.is_realigned
    if member.bits is not None:
        if not abi.knows_bit_fields:
            return "how this target places bit-fields is not known"
        if is_realigned or (shape.size and member.bits > 8 * shape.size):
            return f"compilers differ on the bit-field {member.name}".strip()
        return shape.why
    if is_packed and (member.kind != "field" or not shape.is_pod):
        return f"compilers differ on packing {member.name}"
    if abi.is_windows and is_realigned and (record.packing or is_packed):
        return f"compilers differ on packing {member.name}"
    if shape.empty_classes & empty_classes and not record.is_union and (member.kind == "base" or not position):
        return f"{member.name} may be moved to keep two empty objects apart"
    return ""


def _start(member: Field, record: Record, abi: Abi, position: int) -> tuple[int, int]:
    """The first bit of a member that may start at `position`, and the alignment that it gives to the whole."""
    natural, is_packed = member.shape.align or 1, member.is_packed or record.is_packed
    align = max(1 if is_packed else natural, member.align)
    align = min(align, record.packing or align)
    if member.bits is None:
        is_empty_base = member.kind == "base" and member.shape.sort == "empty"
        return 0 if is_empty_base else _rounded(position, 8 * align), align
    if not member.bits:
        return _rounded(position, 8 * natural), natural if abi.padding_bits_align else 1
    if record.packing:
        align = min(natural, record.packing)
    elif not is_packed and position % (8 * natural) + member.bits > 8 * (member.shape.size or 0):
        position = _rounded(position, 8 * natural)
    return position, align if member.name or abi.padding_bits_align else 1


def _length(member: Field) -> tuple[int, str]:
    """The bits that the next member cannot use, or why they are not known."""
    shape = member.shape
    if shape.size is None or member.bits is not None:
        return member.bits or 0, shape.why
    if member.kind != "base":
        return 8 * shape.size, ""
    if shape.sort == "empty":
        return 0, "" if shape.size == 1 else f"the empty base {member.name} has an alignment of its own"
    if shape.is_pod is None and shape.data_size != shape.size:
        return 0, f"compilers differ on the padding at the end of {member.name}"
    return 8 * (shape.size if shape.is_pod else shape.data_size or 0), ""


def bytes_taken(member: Field) -> int | None:
    length, why = _length(member)
    if member.bits is not None:
        return None if member.start is None else _rounded(member.start % 8 + length, 8) // 8
    return None if why else length // 8


def _rounded(number: int, step: int) -> int:
    return -(-number // step) * step
