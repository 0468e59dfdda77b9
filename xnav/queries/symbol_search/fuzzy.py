"""Names that the navigator still imports from here."""

from xnav.fuzzy import has_capital, positions, rank

__all__ = ["has_capital", "positions", "rank"]
