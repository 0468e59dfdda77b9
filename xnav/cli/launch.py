"""The commands that hand over to another front end."""

import os
import sys
from argparse import Namespace
from importlib.util import find_spec

from xnav.cli.tree import Tree
from xnav.model import XnavError


def navigator(options: Namespace) -> int:
    if options.revision is not None:
        raise XnavError("the navigator takes no --at")
    root, target = starting_point(options.directory, options.operands)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise XnavError("the navigator needs a terminal; for a list, use a command such as `xnav refs NAME`")
    from xnav.tui.main import run

    return run(root, target) or 0


def starting_point(directory: str | None, given: str | None) -> tuple[str, str | None]:
    """The root and the target for the navigator. A path names its own tree, unless -C has named one."""
    tree = Tree(directory)
    if not given:
        return tree.root, None
    path = tree.existing(given)
    if path and os.path.isdir(path):
        return (Tree(path) if directory else Tree(None, path)).root, None
    target = tree.parse(given)
    if target.may_be_missing_file:
        raise XnavError(f"{given}: no such file")
    path = tree.existing(target.path) if target.path else None
    if path and not directory and not os.path.abspath(path).startswith(os.path.join(tree.root, "")):
        tree = Tree(None, os.path.dirname(path))
    return tree.root, str(tree.target(given))


def cscope(options: Namespace) -> int:
    from xnav.editors.cscope import run

    return run(options.operands, Tree(options.directory).root if options.directory else None)


def language_server(options: Namespace) -> int:
    if find_spec("pygls") is None:
        raise XnavError("the language server needs pygls: install xnav with its `lsp` extra, or `pip install pygls`")
    from xnav.editors.lsp.server import serve

    return serve(Tree(options.directory).root if options.directory else None)
