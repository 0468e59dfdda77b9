"""Trees of calls, classes and includes, which grow one level at a time."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from xnav.model import Branch, Location, Relation, Row
from xnav.model.rows import hit_span, is_test_path
from xnav.presentation.wording import marks
from xnav.tui.panes.nodes import Node, flattened
from xnav.tui.panes.results import Producer, Results, Stream, excerpt
from xnav.tui.panes.spans import Line, between, fit, plural, tail
from xnav.tui.panes.tracked_symbol import TrackedSymbol
from xnav.tui.panes.views import Navigator

MAX_INDENT = 16
SMALL_GRAPH = 40
"""The most nodes of a hierarchy that opens whole."""
FEW_TARGETS = 4
"""A call that may reach more functions than this keeps them folded under the one that it names."""


class Links(NamedTuple):
    """How to get from one node to the next."""

    relation: Relation
    noun: str
    """What the nodes are counted as."""
    expand: Callable[[Navigator, Row], Iterable[list[Row]]]
    name: Callable[[Row], str]
    identity: Callable[[Navigator, Row], Hashable]
    """What a row leads to. Meeting it again among its ancestors is recursion."""
    why_it_stops: Callable[[Navigator, Row], str] = lambda _, __: ""
    """For a row that expands to nothing, why there may still be more."""


class GraphRoot(NamedTuple):
    name: str
    find: Callable[[Navigator], tuple[Row, Hashable]]
    """Its row, and what it stands for."""
    children: Producer


class Graph(Results):
    context = "graph"

    def __init__(
        self,
        title: str,
        root: GraphRoot,
        links: Links,
        empty: str,
        *,
        subjects: Sequence[TrackedSymbol] = (),
        chain: bool = False,
        opens_whole: bool = False,
    ) -> None:
        """In a chain, each of the root's rows hangs from the one before. `opens_whole` applies if it proves small."""
        super().__init__(title, "", empty, subjects)
        self._root = root
        self.links = links
        self._chain = chain
        self._is_being_measured = opens_whole
        """Whether levels are being loaded unseen, to learn if the whole graph is small."""
        self._only_ancestors: set[Node] = set()
        """The nodes that the path filter keeps only for what lies under them."""
        self._roots: list[Node] = []
        self._opened: set[Hashable] = set()
        self._identities: dict[Row, Hashable] = {}
        """Filled on the Navigator's thread, before the rows are handed over."""
        self._stops: dict[Row, str] = {}
        self._root_identity: Hashable = None
        self._resume: Hashable = None

    @property
    def rows_wanted(self) -> int:
        return len(self.items) + 1 + bool(self.footnote) if self._chain else 0

    def restart(self) -> None:
        if self.moved and self.current:
            self._resume = self.current.key
        self.moved = False
        self._roots = []
        self._identities, self._stops = {}, {}
        self.streams = [Stream(self._root_row, self._plant)]
        self.rebuild()

    def rebuild(self) -> None:
        if self._is_being_measured and self._roots and not self.streams:
            self._load_further_or_open()
        self.set_items(self._shown_nodes())
        if self._resume and not self.streams:
            again = [node for node in self.items if node.key == self._resume]
            self._resume = None
            if again and not self.moved:
                self.select(again[0])

    def identity_of(self, node: Node) -> Hashable:
        """What the node stands for: the location of a function or class, or the path of a file."""
        return self._identities.get(node.rows[0]) if node.parent else self._root_identity

    def count(self) -> list[str]:
        counts = [plural(max(len(self.items) - 1, 0), self.links.noun)]
        possible = sum(not node.rows[0].exact for node in self.items[1:])
        return [*counts, f"{possible:,} possible"] if possible else counts

    def branches(self) -> list[Branch]:
        """What is on show, for saving. Calls from one function to another make one branch."""
        by_node: dict[Node, Branch] = {}
        by_link: dict[tuple[int, Hashable], Branch] = {}
        for node in self.items:
            key = self.identity_of(node) or node.name
            if node.parent is None:
                by_node[node] = Branch(node.name, key, [], [])
                continue
            parent = by_node[node.parent]
            if (id(parent), key) not in by_link:
                parent.children.append(Branch(node.name, key, [], [], is_repeat=node.kind == "recursive"))
                by_link[id(parent), key] = parent.children[-1]
            by_node[node] = by_link[id(parent), key]
            by_node[node].rows.append(node.rows[0])
        return [by_node[root] for root in self._roots]

    def is_settled_at(self, index: int) -> bool:
        is_first_level = self.items[:1] == [self.current] and not self._is_being_measured
        return not self.streams or (is_first_level and index < len(self.items))

    def set_open(self, node: Node, opened: bool) -> None:
        if not opened and not (node.open and node.children) and node.parent:
            return self.select(node.parent)
        self._open(node, opened)
        self.moved = True
        self.rebuild()

    def set_all_open(self, opened: bool) -> None:
        """Opens one more level: a call graph has no end."""
        # What the path filter hides is opened too, as that is how deeper matches come to light.
        for node in flattened(self._roots, self._admits)[not opened :]:
            self._open(node, opened)
        self.rebuild()

    def draw(self, width: int, height: int, focused: bool) -> list[Line]:
        lines = super().draw(width, height, focused)
        if len(self.items) == 1 and not self.streams and not self.hidden:
            lines.append([(f"     {self.empty}", "note")])
        return lines

    def label(self, node: Node, width: int) -> Line:
        row = node.rows[0]
        indent = "  " * min(node.depth, MAX_INDENT, width // 8)
        doubt = "" if row.exact or not node.parent else "? "
        recursive = node.kind == "recursive"
        column = width * 4 // 9 if width >= 100 else width * 2 // 3
        left: Line = [(" ", ""), (indent, ""), (f"{'↺' if recursive else node.marker} ", "key"), (doubt, "warning")]
        remarks = ["recursive"] * recursive + [f"+{len(node.rows) - 1} possible"] * (len(node.rows) > 1) + marks(row)
        remark = "".join(f" {word}" for word in (*remarks, self._stops.get(row)) if word)
        room = column - len(indent) - len(doubt) - len(remark) - 4
        style = "faint" if node in self._only_ancestors else "strong" if row.exact else ""
        outermost = self._root.name.partition("::")[0]
        name = node.name if len(node.name) <= room else node.name.removeprefix(f"{outermost}::")
        left += [(tail(name, max(room, 8)), style), (remark, "warning")]
        where = f" {row.path.rpartition('/')[2]}:{row.line} "
        if row.continuation and width < 100:
            left.append((f" {row.text[hit_span(row)[1] :].strip()} {row.continuation}", "faint"))
            column = width - len(where)
        code = excerpt([row], width - column - len(where)) if width >= 100 and node.parent else []
        return between(fit(left, column) + code, [(tail(where, width // 3), "note")], width)

    def _shown_nodes(self) -> list[Node]:
        unfolded = flattened(self._roots)
        shown = flattened(self._roots, self._admits)
        self._only_ancestors = set()
        if self.narrowing.path:
            matches = {node for node in self._loaded_nodes(self._admits) if self._is_in_wanted_path(node)}
            self._only_ancestors = {ancestor for node in matches for ancestor in node.lineage()} - matches
            shown = [node for node in shown if node in matches or node in self._only_ancestors]
        self.hidden = len(unfolded) - len(shown)
        return shown

    def _loaded_nodes(self, keep: Callable[[Node], bool] = lambda _: True) -> list[Node]:
        """Folded or not."""
        nodes = list(self._roots)
        for node in nodes:
            nodes += filter(keep, node.children or ())
        return nodes

    def _admits(self, node: Node) -> bool:
        """Whether the narrowing keeps the node, apart from its path filter."""
        if node.parent is None:
            return True
        if self.narrowing.no_tests and any(map(is_test_path, self._paths_of(node))):
            return False
        return self.narrowing._replace(path="").admits(node.rows[0])

    def _is_in_wanted_path(self, node: Node) -> bool:
        return node.parent is None or self.narrowing.admits_paths(self._paths_of(node))

    def _paths_of(self, node: Node) -> list[str]:
        """The file of its row, and that of what it stands for: a callee's row is the call."""
        target = self.identity_of(node)
        if isinstance(target, Location):
            target = target.path
        return [node.rows[0].path, target] if isinstance(target, str) else [node.rows[0].path]

    def _load_further_or_open(self) -> None:
        nodes = self._loaded_nodes()
        unloaded = [node for node in nodes if node.children is None]
        self._is_being_measured = bool(unloaded) and len(nodes) <= SMALL_GRAPH
        if self._is_being_measured:
            self._load(unloaded[0])
        elif len(nodes) <= SMALL_GRAPH:
            for node in nodes:
                self._open(node, True)

    def _root_row(self, navigator: Navigator) -> Iterator[list[Row]]:
        row, self._root_identity = self._root.find(navigator)
        yield [row]

    def _plant(self, rows: list[Row]) -> None:
        root = Node((), self._root.name, rows=rows, branch=True)
        self._roots = [root]
        self._open(root, True)

    def _open(self, node: Node, opened: bool) -> None:
        node.open = opened
        (self._opened.add if opened else self._opened.discard)(node.key)
        if opened:
            self._load(node)

    def _load(self, node: Node) -> None:
        if node.children is None:
            node.children = []
            for row in node.rows[1:]:
                self._add(node, [row])
            self.streams.append(Stream(lambda nav: self._children(nav, node), lambda rows: self._adopt(node, rows)))

    def _children(self, navigator: Navigator, node: Node) -> Iterator[list[Row]]:
        batches = self.links.expand(navigator, node.rows[0]) if node.parent else self._root.children(navigator)
        has_any = False
        for batch in batches:
            self._identities.update({row: self.links.identity(navigator, row) for row in batch})
            has_any = has_any or bool(batch)
            yield batch
        if node.parent and not has_any:
            self._stops[node.rows[0]] = self.links.why_it_stops(navigator, node.rows[0])

    def _adopt(self, parent: Node, rows: list[Row]) -> None:
        for _, same_place in groupby(rows, key=lambda row: row.location):
            group = list(same_place)
            for some in [group] if len(group) > FEW_TARGETS else [[row] for row in group]:
                while self._chain and parent.children:
                    parent = parent.children[0]
                self._add(parent, some)

    def _add(self, parent: Node, rows: list[Row]) -> None:
        row = rows[0]
        name, identity = self.links.name(row), self._identities[row]
        recursive = identity is not None and any(
            identity == self.identity_of(ancestor) for ancestor in parent.lineage()
        )
        grows = len(rows) > 1 or not (recursive or self._chain or identity is None)
        key = (parent.key, name, row.path, row.text)
        node = Node(key, name, kind="recursive" * recursive, rows=rows, parent=parent, branch=grows)
        if parent.children is not None:
            parent.children.append(node)
        parent.open |= self._chain
        if key in self._opened:
            self._open(node, True)
