"""Which pane has the keys, and where each pane is."""

from typing import Literal, NamedTuple

Pane = Literal["tree", "source", "list"]
PANES: tuple[Pane, ...] = ("tree", "source", "list")

NARROW_COLUMNS = 80
"""Below this many columns, one pane shows at a time."""
WIDE_COLUMNS = 116
"""From this many columns, 80 are left for code beside the tree, which is therefore shown unasked."""
SHORT_ROWS = 14
TALL_ROWS = 30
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
        self.tree_wanted: bool | None = None
        """Whether the user asked for the tree or hid it. None leaves it to the width and the focus."""

    @property
    def tree_shown(self) -> bool:
        if self.tree_wanted is None:
            return self.focus == "tree" or self.size[0] >= WIDE_COLUMNS
        return self.tree_wanted

    @property
    def usual_source_x(self) -> int:
        """Where the source pane starts at this size, unless the user arranges things otherwise."""
        return self._tree_width() + 1 if self.size[0] >= WIDE_COLUMNS else 0

    def set_focus(self, pane: Pane) -> None:
        self.focus = pane
        if pane == "tree" and not self.tree_wanted:
            self.tree_wanted = None

    def arrange(self, list_rows: int | None, list_share: float = 0.4) -> dict[Pane, Box]:
        """The panes on show. `list_rows` is what the list asks for, and None if there is no list."""
        width, height = self.size[0], max(self.size[1] - STATUS_ROWS, 1)
        if self.zoomed or width < NARROW_COLUMNS or self.size[1] < SHORT_ROWS:
            return {self.focus: Box(0, 0, width, height)}
        upper = height - self._list_height(height, list_rows, list_share)
        boxes: dict[Pane, Box] = {}
        x = 0
        if self.tree_shown:
            boxes["tree"] = Box(0, 0, self._tree_width(), upper)
            x = boxes["tree"].width + 1
        boxes["source"] = Box(x, 0, width - x, upper)
        if upper < height:
            boxes["list"] = Box(0, upper, width, height - upper)
        return boxes

    def _list_height(self, height: int, wanted: int | None, share: float) -> int:
        if wanted is not None:
            return max(int(height * share), min(wanted, height * 3 // 5), 7)
        # The empty pane only says how to fill it.
        return 2 if self.focus == "list" or self.size[1] >= TALL_ROWS else 0

    def _tree_width(self) -> int:
        width = self.size[0]
        if self.focus == "tree" and width < WIDE_COLUMNS:
            return width // 2
        return max(24, min(width // 4, 44))
