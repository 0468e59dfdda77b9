"""The tree pane: the file's outline, the project's symbols, and the files."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from typing import Literal, get_args

from xnav import fuzzy
from xnav.model import CLASS_KINDS, Entry, Match
from xnav.model.rows import is_group, last_name
from xnav.tui.panes.document import Outline
from xnav.tui.panes.nodes import Node, NodeList, flattened
from xnav.tui.panes.spans import Line, fit, marked

Tab = Literal["outline", "symbols", "files", "changes"]
TABS: tuple[Tab, ...] = ("outline", "symbols", "files")
"""Those that there always are. The tree of a change is there only while it is under review."""
KIND_LETTERS = {
    "namespace": ("N", "scope"),
    "class": ("C", "scope"),
    "struct": ("S", "scope"),
    "union": ("U", "scope"),
    "enum": ("E", "scope"),
    "typedef": ("T", "scope"),
    "concept": ("T", "scope"),
    "function": ("f", "function"),
    "method": ("f", "function"),
    "constructor": ("f", "function"),
    "destructor": ("f", "function"),
    "field": ("m", "data"),
    "variable": ("v", "data"),
    "enumerator": ("e", "data"),
    "macro": ("#", "number"),
}
SCOPE_KINDS = CLASS_KINDS | {"namespace", "enum"}


class Tree(NodeList):
    def __init__(self) -> None:
        super().__init__()
        self.roots: list[Node] = []
        self.opened: set[Hashable] = set()
        self.filter = ""
        self.is_by_use = False
        self.version: object = None
        """What the roots were made from."""
        self.moved_by_user = False
        """Whether the user has moved the cursor since the tree got the keys."""
        self.followed: object = None
        """The place in the source that the cursor last followed to."""

    def rebuild(self) -> None:
        self.set_items(flattened(self.roots))

    def set_open(self, node: Node, opened: bool) -> None:
        node.open = opened
        (self.opened.add if opened else self.opened.discard)(node.key)

    def label(self, node: Node, width: int) -> Line:
        line: Line = [(" ", ""), (" " * min(node.depth, width // 4), ""), (node.marker, "faint")]
        if node.sign:
            line[2:] = [(node.marker, "faint"), node.sign]
        elif node.kind in KIND_LETTERS:
            letter, style = KIND_LETTERS[node.kind]
            line.append((letter, style))
        is_heading = node.parent is None if node.sign else node.kind == "folder" or node.kind in SCOPE_KINDS
        style = "strong" if is_heading else ""
        count = f" {node.uses:,}" if node.uses else ""
        room = width - node.depth - 4 - len(count)
        # Where `Class::method` does not fit, the method's own name is what tells it from its neighbours.
        text = node.name if len(node.name) <= room else last_name(node.name)
        detail = node.detail[: max(room - len(text), 0)]
        line += [(" ", ""), *matches_marked(self.filter, text, style), (detail, "note")]
        return [*fit(line, width - len(count)), (count, "faint")] if count else line


class Sidebar:
    """The trees, of which one is on show."""

    def __init__(self) -> None:
        self.trees = {tab: Tree() for tab in get_args(Tab)}
        self.tab: Tab = "files"
        self.tab_was_chosen = False
        """Until the user chooses a tab, opening a file switches to its outline."""

    @property
    def tree(self) -> Tree:
        return self.trees[self.tab]


def outline_of(entries: Iterable[Entry]) -> Outline:
    roots: list[Node] = []
    spans = []
    parents: list[Node] = []
    for entry in entries:
        del parents[entry.depth :]
        row, parent = entry.row, parents[-1] if parents else None
        # A method defined outside its class keeps the class's name.
        name = row.symbol.removeprefix(f"{parent.rows[0].symbol}::") if parent else row.symbol
        if parent and name == row.symbol:
            name = last_name(name)
        detail = entry.detail if entry.detail.startswith("(") else entry.detail and f" {entry.detail}"
        node = Node((row.symbol, entry.detail), name, kind=row.kind, detail=detail, rows=[row], parent=parent)
        node.open = True
        (roots if parent is None or parent.children is None else parent.children).append(node)
        parents.append(node)
        spans.append((entry.first_line, entry.last_line, node))
    return Outline(roots, spans)


def filtered_outline(outline: Outline, pattern: str) -> list[Node]:
    by_name: dict[str, list[Node]] = {}
    for node in outline.nodes:
        by_name.setdefault(node.name, []).append(node)
    return [
        Node(node.key, node.name, kind=node.kind, detail=node.detail, rows=node.rows)
        for name in fuzzy.rank(pattern, by_name, len(by_name))
        for node in by_name[name]
    ]


def symbol_nodes(matches: Iterable[Match], parent: Node | None) -> list[Node]:
    return [
        Node(
            match.qualified if match.kind in SCOPE_KINDS else match,
            last_name(match.qualified),
            kind="folder" if match.kind == "namespace" and is_group(match.qualified) else match.kind,
            match=match,
            parent=parent,
            branch=match.kind in SCOPE_KINDS,
        )
        for match in matches
    ]


def folder_nodes(paths: Sequence[str], parent: Node | None) -> list[Node]:
    """A folder's entries, from the sorted paths of the whole tree."""
    prefix = str(parent.key) if parent else ""
    folders, files = [], []
    at = bisect_left(paths, prefix)
    while at < len(paths) and paths[at].startswith(prefix):
        name, slash, _ = paths[at][len(prefix) :].partition("/")
        if slash:
            folders.append(Node(f"{prefix}{name}/", f"{name}/", kind="folder", parent=parent, branch=True))
            at = bisect_left(paths, f"{prefix}{name}0")  # "0" follows "/".
        else:
            files.append(Node(paths[at], name, kind="file", parent=parent))
            at += 1
    return folders + files


def matches_marked(pattern: str, text: str, style: str = "") -> Line:
    if not pattern:
        return [(text, style)]
    return marked(text, {index for word in pattern.split() for index in fuzzy.positions(word, text)}, style)
