"""The words for a type's layout."""

from xnav.model.layouts import Placement


def summary(whole: Placement) -> str:
    """The type's own numbers."""
    if whole.size is None:
        return f"size unknown: {whole.row.message}"
    return f"size {whole.size}, align {whole.align}" + f", {_bytes(whole.hole)} of padding" * bool(whole.hole)


def columns(field: Placement) -> str:
    """A field's offset in both bases and its size, in the columns of `HEADER`. A bit-field's are `BYTE:BIT :BITS`."""
    bit = "" if field.bit is None else f":{field.bit}"
    decimal, hexadecimal = ("?", "") if field.offset is None else (field.offset, hex(field.offset))
    size = f":{field.bits}" if field.bits is not None else "?" if field.size is None else field.size
    return f"{hexadecimal:>6} {decimal:>5}{bit:<2} {size:>4}"


def remark(field: Placement) -> str:
    return field.row.message or (f"then a hole of {_bytes(field.hole)}" if field.hole else "")


def sentence(placement: Placement) -> str:
    """All of a row on one line, for a list that has no columns."""
    if not placement.member:
        return f"{placement.row.symbol}: {summary(placement)}"
    numbers = {"offset": placement.offset, "bit": placement.bit, "bits": placement.bits}
    numbers["size"] = placement.size if placement.bits is None else None
    known = ", ".join(f"{name} {number}" for name, number in numbers.items() if number is not None)
    return f"{placement.member}: {'; '.join(filter(None, [known, remark(placement)]))}"


def no_field(placements: list[Placement], offset: int) -> str:
    """Why no field of a whole layout holds a byte."""
    whole, *fields = placements
    byte, name = f"byte {offset} ({offset:#x})", whole.row.symbol
    if whole.size is not None and offset >= whole.size:
        return f"{byte} is past the end of {name}, which has {_bytes(whole.size)}"
    before = [each for each in fields if each.hole and each.offset is not None and each.offset <= offset]
    return f"{byte} of {name} is padding after {before[-1].member}" if before else f"no field of {name} holds {byte}"


def _bytes(count: int) -> str:
    return f"{count} byte{'s' * (count != 1)}"


HEADER = f"{'offset':>12}   {'size':>4}"
