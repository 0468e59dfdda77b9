"""The files of a program: the tree's, those of the folders that the user adds, and other sources that the build has.

Only the user adds a folder. A build's description may come with the tree, so it adds single files and no more.
"""

import os
from collections.abc import Callable

from xnav.model import XnavError
from xnav.workspace.build.finding import is_within, tree_path
from xnav.workspace.discovery import discover
from xnav.workspace.file_kinds import FileGroup
from xnav.workspace.listing import Listing
from xnav.workspace.text import read_bytes


def discover_folders(
    root: str, folders: tuple[str, ...], on_found: Callable[[int], None], group: FileGroup
) -> tuple[set[str], Listing]:
    """Each added folder is walked as a tree of its own, under its own ignore rules and settings."""
    program = (root, *folders)
    found, listing = discover(root, on_found, group, program)
    files = set(found)
    for folder in folders:
        try:
            found, added = discover(folder, lambda count: on_found(len(files) + count), group, program)
        except XnavError as error:
            raise XnavError(f"--with {folder}: {error}") from None
        paths = _renamed(root, folder, [*found, *added.aliases, *dict(added.skipped)])
        files.update(paths[path] for path in found if path in paths)
        listing.skipped.extend((paths[path], reason) for path, reason in added.skipped if path in paths)
        listing.aliases.update(
            (paths[link], os.path.join(folder, to)) for link, to in added.aliases.items() if link in paths
        )
        listing = listing._replace(added=(*listing.added, (folder, added)))
    aliases = {link: to.removeprefix(os.path.join(root, "")) for link, to in listing.aliases.items()}
    return files, listing._replace(aliases=aliases)


def compiled_outside(root: str, database: str) -> tuple[str, ...]:
    """The sources outside the root that a database has commands for. Reading the build reports a damaged one."""
    from xnav.workspace.build.compile_commands import MAX_DATABASE_BYTES, outside_sources

    folder = os.path.dirname(os.path.realpath(os.path.join(root, database)))
    try:
        return outside_sources(read_bytes(root, database, MAX_DATABASE_BYTES), folder, root)
    except XnavError:
        return ()


def _renamed(root: str, folder: str, paths: list[str]) -> dict[str, str]:
    """What the tree calls a folder's paths. A folder that holds the root has no say in which files the root has."""
    names = {path: tree_path(root, os.path.join(folder, path)) + "/" * path.endswith("/") for path in paths}
    return {path: name for path, name in names.items() if is_within(folder, root) or name[:1] == "/" != name}
