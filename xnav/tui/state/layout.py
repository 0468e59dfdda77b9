"""Which pane has the keys, and where each pane is."""

from typing import Literal, NamedTuple

Pane = Literal["tree", "source", "list"]
PANES: tuple[Pane, ...] = ("tree", "source", "list")

NARROW_COLUMNS = 80
"""Below this many columns, one pane shows at a time."""
SHORT_ROWS = 14
STATUS_ROWS = 2
"""The status line and the footer."""


class Box(NamedTuple):
    """The cells of a pane. Its first row is its title."""

    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


class Layout:
    def __init__(self) -> None:
        self.size = (80, 24)
        self.focus: Pane = "source"
        self.zoomed = False
        self.tree_shown = True

    def set_focus(self, pane: Pane) -> None:
        self.focus = pane
        self.tree_shown |= pane == "tree"

    def arrange(self, *, has_list: bool) -> dict[Pane, Box]:
        """The panes on show."""
        width, height = self.size[0], max(self.size[1] - STATUS_ROWS, 1)
        if self.zoomed or width < NARROW_COLUMNS or self.size[1] < SHORT_ROWS:
            return {self.focus: Box(0, 0, width, height)}
        upper = height - (max(height * 2 // 5, 7) if has_list else 2)
        boxes: dict[Pane, Box] = {}
        x = 0
        if self.tree_shown:
            x = max(24, min(width // 4, 44)) + 1
            boxes["tree"] = Box(0, 0, x - 1, upper)
        boxes["source"] = Box(x, 0, width - x, upper)
        boxes["list"] = Box(0, upper, width, height - upper)
        return boxes
