"""Symbolic links, and where they lead in a state of the tree that is not the one on disk."""

import os
from collections.abc import Mapping
from typing import NamedTuple

_MOST_LINKS_FOLLOWED = 40  # as Linux


class Link(NamedTuple):
    target: str


def link_on_disk(root: str, path: str) -> Link | None:
    try:
        return Link(os.readlink(os.path.join(root, path)))
    except (OSError, ValueError):
        return None


def real_path(root: str, path: str, replaced: Mapping[str, object]) -> str:
    """As `os.path.realpath`, with some of the tree's files `replaced`. It starts at the root if it lies in the tree."""
    base = os.path.join(root, "")
    reached, pending, followed = root, path.split("/")[::-1], 0
    if os.path.isabs(path):
        reached = os.sep
    while pending:
        step = os.path.normpath(os.path.join(reached, pending.pop()))
        inside = step.removeprefix(base)
        link = replaced[inside] if inside in replaced else link_on_disk(root, step)
        if isinstance(link, Link) and followed < _MOST_LINKS_FOLLOWED:
            followed += 1
            pending += link.target.split("/")[::-1]
            reached = os.sep if os.path.isabs(link.target) else reached
        else:
            reached = step
    return "" if reached == root else reached.removeprefix(base)
