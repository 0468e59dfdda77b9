"""Where a type's fields lie in memory."""

from typing import NamedTuple

from xnav.model import Row, XnavError


class Placement(NamedTuple):
    """A type, or one of its fields. A number that cannot be known is None, and the row's `message` says why."""

    row: Row
    member: str = ""
    """The way to a field from the type, such as `slots[2].key`. Empty for the type itself."""
    offset: int | None = None
    size: int | None = None
    """For a bit-field, the number of bytes that it touches."""
    align: int | None = None
    """Only the type has one."""
    bit: int | None = None
    """Where a bit-field starts within the byte at `offset`, in the order in which the target allocates bits."""
    bits: int | None = None
    hole: int = 0
    """The bytes of padding after a field. For the type, all of them."""


def parse_offset(text: str) -> int:
    """As a debugger or a crash report prints one: `72`, `0x48` or `+0x48`."""
    digits = text.strip().removeprefix("+").lower()
    try:
        if digits.isalnum():
            return int(digits, 16 if digits.startswith("0x") else 10)
    except ValueError:
        pass
    raise XnavError(f"{text.strip() or 'nothing'} is not an offset; write one as 72 or 0x48")
