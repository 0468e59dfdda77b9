"""Loading the tree pane, and keeping it on the source cursor."""

from typing import TYPE_CHECKING

from xnav.queries.rows import split_name
from xnav.queries.symbol_search import fuzzy
from xnav.tui import sidebar
from xnav.tui.document import Document, Outline
from xnav.tui.nodes import Node
from xnav.tui.session import Session
from xnav.tui.sidebar import Tree
from xnav.tui.worker import Priority, in_turn

if TYPE_CHECKING:
    from xnav.queries.navigator import Navigator

FILTERED_ROWS = 200


async def outline(session: Session, document: Document, priority: Priority = Priority.KEY) -> Outline:
    def build(navigator: "Navigator") -> Outline:
        indexed = document.path in navigator.index.paths()
        return sidebar.outline_of(navigator.outline(document.path) if indexed else [])

    epoch = session.epoch
    made = document.outline or await session.ask(build, priority)
    if epoch in (0, session.epoch):
        document.outline = document.outline or made
    return document.outline or made


async def load(session: Session, priority: Priority = Priority.KEY) -> None:
    """Bring the tab on show up to date."""
    tab, tree, document = session.tab, session.tree, session.source.document
    pattern = tree.filter
    if tab == "outline":
        made = await outline(session, document, priority) if document else Outline([], [])
        version: object = document and made, pattern
    else:
        await session.finish("scan")
        version = session.epoch, pattern, tab == "symbols" and session.catalogue_version
    if tree.version == version:
        return
    if tab == "outline":
        roots = sidebar.filtered_outline(made, pattern) if pattern else made.roots
    elif pattern:
        roots = await _filtered(session, tab, pattern, priority)
    else:
        roots = await _children(session, tab, None, priority)
    if tree.filter == pattern and tree.version != version:
        tree.version, tree.roots, tree.followed = version, roots, None
        tree.rebuild()
        session.changed()


async def steer(session: Session) -> Tree:
    """The tree, ready for a key that moves its cursor."""
    await load(session)
    await follow(session)
    session.tree.steered = True
    return session.tree


async def set_open(session: Session, node: Node, opened: bool, priority: Priority = Priority.KEY) -> None:
    tab, tree = session.tab, session.tree
    if opened and node.children is None:
        node.children = await _children(session, tab, node, priority)
    tree.set_open(node, opened)
    tree.rebuild()


async def follow(session: Session) -> None:
    """Select what holds the source cursor."""
    tree, document = session.tree, session.source.document
    if document:
        await outline(session, document, Priority.LOOKS)
    if not document or tree.filter or (session.focus == "tree" and (tree.steered or session.dialog)):
        return
    if session.tab == "outline":
        around = document.outline.around(session.source.line) if document.outline else []
        shown = [node for node in around if all(parent.open for parent in node.lineage()[1:])]
        if shown:
            tree.select(shown[0])
        return
    place = document.path if session.tab == "files" else session.scope()
    if tree.followed != place:
        await _reveal(session, tree, _folders(place) if session.tab == "files" else _scopes(place))
        tree.followed = place


async def _reveal(session: Session, tree: Tree, keys: list[str]) -> None:
    nodes = tree.roots
    while keys:
        node = next((node for node in nodes if keys[0] in (node.key, node.value and node.value.qualified)), None)
        if node:
            keys = keys[1:]
        else:
            # A crowd of names is divided into groups, such as `ex*`.
            groups = (node for node in nodes if node.kind == "folder" and node.value)
            node = next((node for node in groups if keys[0].lower().startswith(node.name[:-1])), None)
        if node and keys and not node.open:
            await set_open(session, node, True, Priority.LOOKS)
        if node is None or session.tree is not tree or (session.focus == "tree" and tree.steered):
            return
        tree.select(node)
        nodes = node.children or []


def _folders(path: str) -> list[str]:
    return [path[: at + 1] for at, char in enumerate(path) if char == "/"] + [path]


def _scopes(qualified: str) -> list[str]:
    return [*_scopes(split_name(qualified)[0]), qualified] if qualified else []


async def _children(session: Session, tab: str, parent: Node | None, priority: Priority) -> list[Node]:
    if tab == "files":
        nodes = sidebar.folder_nodes(session.paths, parent)
    else:
        scope = str(parent.key) if parent else ""
        nodes = await session.ask(lambda nav: sidebar.symbol_nodes(nav.members(scope), parent), priority)
    opened = session.trees[tab].opened
    for node in nodes:
        if node.children is None and node.key in opened:
            node.children, node.open = await _children(session, tab, node, priority), True
    return nodes


async def _filtered(session: Session, tab: str, pattern: str, priority: Priority) -> list[Node]:
    if tab == "files":
        paths = await in_turn(lambda: fuzzy.rank(pattern, session.paths, FILTERED_ROWS))
        return [
            Node(path, name, kind="file", detail=f" {top}") for path in paths for top, _, name in [path.rpartition("/")]
        ]
    matches = await session.ask(lambda nav: nav.match_symbols(pattern, FILTERED_ROWS), priority)
    while await session.ask(lambda nav: nav.has_more_matches, priority):
        matches = await session.ask(lambda nav: nav.match_symbols(pattern, FILTERED_ROWS), priority)
    nodes = sidebar.symbol_nodes(matches, None)
    for node in nodes:
        node.detail = f" {split_name(node.value.qualified)[0]}"
    return nodes
