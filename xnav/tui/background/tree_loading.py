"""Loading the tree pane, and keeping it on the source cursor."""

from xnav import fuzzy
from xnav.model.rows import split_name
from xnav.tui.panes import sidebar
from xnav.tui.panes.document import Document, Outline
from xnav.tui.panes.nodes import Node
from xnav.tui.panes.sidebar import Tab, Tree
from xnav.tui.panes.views import Navigator
from xnav.tui.review.change_tree import change_nodes, node_at_cursor
from xnav.tui.state.navigator_thread import Priority
from xnav.tui.state.session import Session
from xnav.tui.state.threads import in_turn

FILTERED_ROWS = 200


async def outline(session: Session, document: Document, priority: Priority = Priority.KEY) -> Outline:
    def build(navigator: Navigator) -> Outline:
        indexed = navigator.is_indexed(document.path)
        return sidebar.outline_of(navigator.outline(document.path) if indexed else [])

    generation = session.project.generation
    made = document.outline or await session.ask(build, priority, document.side)
    if document.outline is None and generation in (0, session.project.generation):
        document.outline = made
        session.show_bookmarks()
    return document.outline or made


async def load(session: Session, priority: Priority = Priority.KEY, tab: Tab | None = None) -> None:
    """Bring the tab on show, or another, up to date."""
    tab = tab or session.sidebar.tab
    tree, document, view = session.sidebar.trees[tab], session.source.document, session.view
    pattern = tree.filter
    if tab == "outline":
        made = await outline(session, document, priority) if document else Outline([], [])
        version: object = document and made, pattern
    elif tab == "files":
        version = await all_paths(session), pattern
    elif tab == "changes":
        await session.tasks.finish("scan")
        version = view, session.navigator_thread.disk_version, pattern
    else:
        await session.tasks.finish("scan")
        version = view, session.project.generation, pattern, session.project.symbols_read_at, tree.is_by_use
    if tree.version == version:
        return
    if tab == "outline":
        roots = sidebar.filtered_outline(made, pattern) if pattern else made.roots
    elif tab == "changes":
        roots = await session.ask(lambda _: change_nodes(view, pattern) if view.is_review else [], priority, view.new)
    elif pattern:
        roots = await _filtered(session, tab, pattern, priority)
    else:
        roots = await _children(session, tab, None, priority)
    if tree.filter == pattern and tree.version != version:
        tree.version, tree.roots, tree.followed = version, roots, None
        tree.rebuild()
        session.display.redraw_soon()


async def all_paths(session: Session) -> list[str]:
    """Every text file, but for those that take long to find, which join the list later."""
    await session.tasks.finish("scan")
    view = session.view
    if not view.is_on_disk:
        view.paths = view.paths or await session.ask(
            lambda nav: sorted({*nav.paths(), *nav.text_paths()}), side=view.new
        )
        return view.paths
    if not session.project.text_check_due:
        await session.tasks.finish("text files")
    return session.project.all_paths


async def ready_for_key(session: Session) -> Tree:
    """The tree, ready for a key that moves its cursor."""
    await load(session)
    await follow(session)
    session.sidebar.tree.moved_by_user = True
    return session.sidebar.tree


async def set_open(session: Session, node: Node, opened: bool, priority: Priority = Priority.KEY) -> None:
    tab, tree = session.sidebar.tab, session.sidebar.tree
    if opened and node.children is None:
        node.children = await _children(session, tab, node, priority)
    tree.set_open(node, opened)
    tree.rebuild()


async def follow(session: Session) -> None:
    """Select what holds the source cursor."""
    tree, document = session.sidebar.tree, session.source.document
    if document:
        await outline(session, document, Priority.DECORATION)
    if not document or tree.filter or (session.focus == "tree" and (tree.moved_by_user or session.dialog)):
        return
    if session.sidebar.tab == "outline":
        around = document.outline.around(session.source.line) if document.outline else []
        shown = [node for node in around if all(parent.open for parent in node.lineage()[1:])]
        if shown:
            tree.select(shown[0])
        return
    if session.sidebar.tab == "changes":
        if node := node_at_cursor(tree.roots, session.source):
            tree.select(node if node in tree.items else node.lineage()[-1])
        return
    place = document.path if session.sidebar.tab == "files" else session.source.scope
    if tree.followed != place:
        await _reveal(session, tree, _folders(place) if session.sidebar.tab == "files" else _scopes(place))
        tree.followed = place


async def _reveal(session: Session, tree: Tree, keys: list[str]) -> None:
    nodes = tree.roots
    while keys:
        node = next((node for node in nodes if keys[0] in (node.key, node.match and node.match.qualified)), None)
        if node:
            keys = keys[1:]
        else:
            # A crowd of names is divided into groups, such as `ex*`.
            groups = (node for node in nodes if node.kind == "folder" and node.match)
            node = next((node for node in groups if keys[0].lower().startswith(node.name[:-1])), None)
        if node and keys and not node.open:
            await set_open(session, node, True, Priority.DECORATION)
        if node is None or session.sidebar.tree is not tree or (session.focus == "tree" and tree.moved_by_user):
            return
        tree.select(node)
        nodes = node.children or []


def _folders(path: str) -> list[str]:
    return [path[: at + 1] for at, char in enumerate(path) if char == "/"] + [path]


def _scopes(qualified: str) -> list[str]:
    return [*_scopes(split_name(qualified)[0]), qualified] if qualified else []


async def _children(session: Session, tab: Tab, parent: Node | None, priority: Priority) -> list[Node]:
    if tab == "files":
        nodes = sidebar.folder_nodes(await all_paths(session), parent)
    else:
        scope = str(parent.key) if parent else ""
        side, by_use = session.view.new, session.sidebar.trees[tab].is_by_use
        # Only the disk's names are read in the background.
        while not side.is_on_disk and await session.ask(lambda nav: nav.read_ahead(), priority, side):
            pass
        nodes = await session.ask(lambda nav: sidebar.symbol_nodes(nav.members(scope, by_use), parent), priority, side)
    opened = session.sidebar.trees[tab].opened
    for node in nodes:
        if node.children is None and node.key in opened:
            node.children, node.open = await _children(session, tab, node, priority), True
    return nodes


async def _filtered(session: Session, tab: Tab, pattern: str, priority: Priority) -> list[Node]:
    if tab == "files":
        every_path = await all_paths(session)
        paths = await in_turn(lambda: fuzzy.rank(pattern, every_path, FILTERED_ROWS))
        return [
            Node(path, name, kind="file", detail=f" {top}") for path in paths for top, _, name in [path.rpartition("/")]
        ]
    matches = await session.ask(lambda nav: nav.match_symbols(pattern, FILTERED_ROWS), priority, session.view.new)
    while await session.ask(lambda nav: nav.has_more_matches, priority, session.view.new):
        matches = await session.ask(lambda nav: nav.match_symbols(pattern, FILTERED_ROWS), priority, session.view.new)
    nodes = sidebar.symbol_nodes(matches, None)
    for node, match in zip(nodes, matches, strict=True):
        node.detail = f" {split_name(match.qualified)[0]}"
    return nodes
