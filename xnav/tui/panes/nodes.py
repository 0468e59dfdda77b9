"""The virtualised list under the tree, the reference list and the pickers: only the rows on screen are drawn."""

from collections.abc import Callable, Hashable, Iterable

from xnav.model import Match, Row
from xnav.tui.panes.spans import Line, Span, fit, restyled


class Node:
    __slots__ = (
        "children", "depth", "detail", "key", "kind", "match", "name", "open", "parent", "rows", "sign", "uses",
    )  # fmt: skip

    def __init__(
        self,
        key: Hashable,
        name: str = "",
        *,
        kind: str = "",
        detail: str = "",
        rows: list[Row] | None = None,
        match: Match | None = None,
        parent: "Node | None" = None,
        branch: bool = False,
    ) -> None:
        self.key = key
        """Finds the node again when the list is rebuilt."""
        self.name = name
        self.kind = kind
        self.detail = detail
        self.rows = rows or []
        self.match = match
        """The symbol that it stands for, if it came from the catalogue and so has no rows."""
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.children: list[Node] | None = None if branch else []
        """None until they are loaded."""
        self.open = False
        self.sign: Span | None = None
        """What a change did to it."""
        self.uses: int | None = None
        """How many uses its symbol has, once they are counted."""

    @property
    def marker(self) -> str:
        return " " if self.children == [] else "▾" if self.open else "▸"

    def lineage(self) -> list["Node"]:
        """This node and its ancestors, innermost first."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes


def flattened(roots: Iterable[Node], keep: Callable[[Node], bool] | None = None) -> list[Node]:
    items: list[Node] = []
    pending = [iter(roots)]
    while pending:
        for node in pending[-1]:
            if keep is None or keep(node):
                items.append(node)
                if node.open and node.children:
                    pending.append(iter(node.children))
                    break
        else:
            pending.pop()
    return items


def scroll_margin(height: int) -> int:
    """How many rows stay in view above and below the cursor."""
    return min(2, height // 6)


def scrolled(top: int, cursor: int, height: int, count: int, least_margin: int = 0) -> int:
    """The first row to show. It moves by half a screen, since every scroll sends the whole pane to the terminal."""
    margin = max(scroll_margin(height), min(least_margin, (height - 1) // 2))
    last_top = max(count - height, 0)
    if (cursor < top + margin and top > 0) or (cursor >= top + height - margin and top < last_top):
        top = cursor - height // 2
    return max(0, min(top, last_top))


class NodeList:
    def __init__(self) -> None:
        self.items: list[Node] = []
        self.cursor = 0
        self.top = 0
        self.height = 10
        self.least_margin = 0
        self.moved = False
        """Until the cursor is moved it stays on the first row, whatever arrives before that."""

    @property
    def current(self) -> Node | None:
        return self.items[self.cursor] if self.items else None

    def label(self, node: Node, width: int) -> Line:
        raise NotImplementedError

    def can_select(self, node: Node) -> bool:
        return True

    def set_items(self, items: list[Node]) -> None:
        """Keep the cursor on its node, or else on the next one that is left."""
        old, cursor, self.items = self.items, self.cursor, items
        if not (self.moved and old):
            self.cursor = self._selectable(0, 1)
        elif cursor >= len(items) or items[cursor] is not old[cursor]:
            self.cursor = self._selectable(_surviving(old, cursor, items), 1)
            self.top += self.cursor - cursor

    def select(self, node: Node) -> None:
        if node is not self.current and node in self.items:
            self.move_to(self.items.index(node))
        self.moved = True

    def move_to(self, index: int) -> None:
        self.cursor = self._selectable(index, -1 if index < self.cursor else 1)
        self.moved = True

    def draw(self, width: int, height: int, focused: bool) -> list[Line]:
        self.height = height
        self.top = scrolled(self.top, self.cursor, height, len(self.items), self.least_margin)
        lines = [self.label(node, width) for node in self.items[self.top : self.top + height]]
        if 0 <= (row := self.cursor - self.top) < len(lines):
            # The arrow shows the cursor without relying on reverse video, and while another pane has the keys.
            lines[row] = [(">", "key"), *lines[row][1:]]
            if focused:
                lines[row] = restyled(fit(lines[row], width), "selected")
        return lines

    def _selectable(self, index: int, step: int) -> int:
        index = max(0, min(index, len(self.items) - 1))
        for direction in (step, -step):
            for candidate in range(index, len(self.items) if direction > 0 else -1, direction):
                if self.items and self.can_select(self.items[candidate]):
                    return candidate
        return index


def _surviving(old: list[Node], cursor: int, items: list[Node]) -> int:
    if old[cursor] in items:
        return items.index(old[cursor])
    indexes = {node.key: index for index, node in enumerate(items)}
    return next((indexes[node.key] for node in old[cursor:] if node.key in indexes), len(items) - 1)
