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
        return _OUTCOMES[holds][is_certain]

    @property
    def negated(self) -> "Truth":
        return _NEGATIONS[self]


# Python 3.11 is slow to find a member through its enum, which a translation unit would do 30,000 times.
FALSE, UNLIKELY, LIKELY, TRUE = Truth
_NEGATIONS = (TRUE, LIKELY, UNLIKELY, FALSE)
_OUTCOMES = ((UNLIKELY, FALSE), (LIKELY, TRUE))
