"""The outcome of a condition."""

from enum import IntEnum


class Truth(IntEnum):
    """True, false, or unknown with a leaning. The lesser of two is their conjunction."""

    FALSE = 0
    UNLIKELY = 1
    LIKELY = 2
    TRUE = 3

    @staticmethod
    def of(holds: bool, is_certain: bool) -> "Truth":
        if holds:
            return Truth.TRUE if is_certain else Truth.LIKELY
        return Truth.FALSE if is_certain else Truth.UNLIKELY

    @property
    def negated(self) -> "Truth":
        return _NEGATIONS[self]


_NEGATIONS = (Truth.TRUE, Truth.LIKELY, Truth.UNLIKELY, Truth.FALSE)
