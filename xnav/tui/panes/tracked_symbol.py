"""A symbol that a list or a pin is about, kept through changes to the files."""

from contextlib import suppress

from xnav.model import DECLARING_ROLES, LOCAL_KINDS, Location, Symbol, XnavError
from xnav.model.rows import identity
from xnav.tui.panes.views import Navigator


class TrackedSymbol:
    """A Symbol holds only until a file changes, so this finds it again."""

    def __init__(self, navigator: Navigator, symbol: Symbol) -> None:
        self.symbol = symbol
        self._text = _text_at(navigator, symbol.location)

    def find_again(self, navigator: Navigator) -> None:
        old = self.symbol
        path = old.location.path
        if not old.sites:
            return
        candidates = navigator.find(old.qualified) if old.kind not in LOCAL_KINDS else []
        if not candidates and navigator.is_indexed(path):
            rows = navigator.rows_in(path, names=[old.name])
            declaring = [row.location for row in rows if row.role in DECLARING_ROLES]
            candidates = [symbol for location in declaring for symbol in navigator.symbols_at(location)]
        candidates = [symbol for symbol in candidates if symbol.qualified == old.qualified]
        if not candidates:
            raise XnavError(f"{old.qualified} is no longer there")
        self.symbol = min(
            candidates,
            key=lambda symbol: (
                _text_at(navigator, symbol.location) != self._text,
                symbol.id != old.id,
                symbol.location.path != path,
                abs(symbol.location.line - old.location.line),
            ),
        )
        self._text = _text_at(navigator, self.symbol.location)


class TrackedFamily:
    """A member stays in it while it exists, as an override is no less to be edited once its base has been."""

    def __init__(self, subject: TrackedSymbol) -> None:
        self._subject = subject
        self._members: list[TrackedSymbol] = []

    def members(self, navigator: Navigator) -> list[Symbol]:
        found = {identity(each): each for each in navigator.family(self._subject.symbol)}
        ids = {each.id for each in found.values()}
        for member in self._members:
            if member.symbol.id not in ids:
                with suppress(XnavError):
                    member.find_again(navigator)
                    found.setdefault(identity(member.symbol), member.symbol)
        self._members = [TrackedSymbol(navigator, each) for each in found.values() if each.kind == "method"]
        return list(found.values())


def _text_at(navigator: Navigator, location: Location) -> str:
    return "".join(navigator.lines(location.path)[location.line - 1 : location.line])
