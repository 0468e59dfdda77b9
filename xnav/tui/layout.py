"""Where each pane is."""

from typing import NamedTuple

from xnav.tui.session import Session

NARROW = 80
"""Below this many columns, one pane shows at a time."""
SHORT = 14


class Box(NamedTuple):
    """A pane. Its first row is its title."""

    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


def arrange(session: Session, width: int, height: int) -> dict[str, Box]:
    """The panes on show. The last two rows are for the status line and the footer."""
    height = max(height - 2, 1)
    if session.zoomed or width < NARROW or height < SHORT - 2:
        return {session.focus: Box(0, 0, width, height)}
    upper = height - (max(height * 2 // 5, 7) if session.results else 2)
    boxes = {}
    x = 0
    if session.tree_shown:
        x = max(24, min(width // 4, 44)) + 1
        boxes["tree"] = Box(0, 0, x - 1, upper)
    return boxes | {"source": Box(x, 0, width - x, upper), "list": Box(0, upper, width, height - upper)}
