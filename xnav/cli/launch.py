"""The commands that hand over to another front end."""

import os
import sys
from argparse import Namespace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from xnav.cli.messages import NOTHING, say
from xnav.cli.tree import Tree
from xnav.model import BuildOptions, XnavError

if TYPE_CHECKING:
    from xnav.tui.panes.views import Start


def navigator(options: Namespace) -> int:
    if options.revision is not None:
        return _browse_revision(options)
    build = Tree.chosen_by(options).build
    root, target = starting_point(options.directory, options.operands, build)
    if sys.stdout.isatty() and not sys.stdin.isatty():
        return _browse_piped_log(root, target, build)
    return _browse(root, target, build)


def review(options: Namespace) -> int:
    from xnav.cli.changes import requested_change
    from xnav.tui.panes.views import Start

    request, tree = requested_change(options), Tree.chosen_by(options)
    # A change that cannot be opened is refused before the screen is taken over.
    with tree.navigator(refresh=False) as opened, opened.change(request) as change:
        if not change.files:
            say(f"{change.title}: no file changed")
            return NOTHING
    if request.patch is not None and sys.stdout.isatty():
        _read_keys_from_terminal()
    return _browse(tree.root, Start(request), tree.build)


def _browse_piped_log(root: str, target: str | None, build: BuildOptions) -> int:
    from xnav.cli.logs import read_log
    from xnav.tui.panes.views import Start

    say("reading a log from standard input")
    log = read_log("-")
    if not (log or target):
        raise XnavError("standard input holds no log, and is not a terminal")
    _read_keys_from_terminal()
    return _browse(root, Start(log=log) if log else target, build)


def _browse_revision(options: Namespace) -> int:
    from xnav.tui.panes.views import Start

    tree, given = Tree.chosen_by(options), options.operands
    with tree.navigator(refresh=bool(given)):
        if given and os.path.isdir(tree.existing(given) or ""):
            raise XnavError(f"{given}: a folder; with --at, name the tree with -C")
        target = str(tree.target(given)) if given else None
    return _browse(tree.root, Start(revision=options.revision, target=target), tree.build)


def _browse(root: str, target: "str | Start | None", build: BuildOptions) -> int:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise XnavError("the navigator needs a terminal; for a list, use a command such as `xnav refs NAME`")
    from xnav.tui.main import run

    return run(root, target, build)


def _read_keys_from_terminal() -> None:
    """Standard input was a pipe, and has been read to its end."""
    terminal = os.open(os.ttyname(sys.stdout.fileno()), os.O_RDWR | os.O_NOCTTY)
    os.dup2(terminal, sys.stdin.fileno())
    os.close(terminal)


def starting_point(
    directory: str | None, given: str | None, build: BuildOptions | None = None
) -> tuple[str, str | None]:
    """The root and the target for the navigator. A path names its own tree, unless -C or --with has named one."""
    tree = Tree(directory)
    tree.build = build or tree.build
    if not given:
        return tree.root, None
    path = tree.existing(given)
    if path and os.path.isdir(path):
        return (Tree(path) if directory else Tree(None, path)).root, None
    target = tree.parse(given)
    if target.may_be_missing_file:
        raise XnavError(f"{given}: no such file")
    path = tree.existing(target.path) if target.path else None
    is_outside = path and not os.path.abspath(path).startswith(os.path.join(tree.root, ""))
    if path and is_outside and not directory and not tree.is_beside(os.path.realpath(path)):
        tree = Tree(None, os.path.dirname(path))
    return tree.root, str(tree.target(given))


def cscope(options: Namespace) -> int:
    from xnav.editors.cscope import run

    tree = Tree.chosen_by(options)
    return run(options.operands, tree.root if options.directory else None, tree.build)


def language_server(options: Namespace) -> int:
    if find_spec("pygls") is None:
        raise XnavError("the language server needs pygls: install xnav with its `lsp` extra, or `pip install pygls`")
    from xnav.editors.lsp.server import serve

    tree = Tree.chosen_by(options)
    return serve(tree.root if options.directory else None, tree.build)
