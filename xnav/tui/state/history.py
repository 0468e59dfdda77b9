"""Where the user has been, to go back and forward."""

from typing import NamedTuple

from xnav.tui.panes.results import Results
from xnav.tui.panes.source import Place
from xnav.tui.state.layout import Pane

HISTORY_LENGTH = 100


class Visit(NamedTuple):
    place: Place | None
    results: Results | None
    list_cursor: int
    focus: Pane

    def is_same(self, other: "Visit") -> bool:
        """How far the source pane was scrolled makes no difference."""
        locations = [visit.place and (visit.place.location, visit.place.side) for visit in (self, other)]
        return locations[0] == locations[1] and self[1:] == other[1:]


class History:
    def __init__(self) -> None:
        self.past: list[Visit] = []
        self.future: list[Visit] = []
        self.preview_origin: Place | None = None
        """Where the cursor really is, while the source pane previews something else."""

    def record(self, visit: Visit) -> None:
        if (visit.place or visit.results) and self.past[-1:] != [visit]:
            self.past = [*self.past[-HISTORY_LENGTH:], visit]
        self.future.clear()

    def take_next(self, here: Visit, direction: int) -> Visit | None:
        """Remove and return the nearest visit in that direction which differs from the present one."""
        ahead = self.future if direction > 0 else self.past
        while ahead and ahead[-1].is_same(here):
            ahead.pop()
        return ahead.pop() if ahead else None

    def leave(self, here: Visit, direction: int) -> None:
        """Keep the present visit, so that a step in the other direction returns to it."""
        (self.past if direction > 0 else self.future).append(here)
        self.preview_origin = None
