"""The source files of a tree, with what it takes to tell cheaply that the list still holds."""

import os
import sys
import zlib
from typing import NamedTuple

from xnav.model import XnavError
from xnav.workspace.file_kinds import FileGroup, is_in_group
from xnav.workspace.git import files as git
from xnav.workspace.settings import Settings
from xnav.workspace.stamps import current_stamps, differing, stamp_to_keep
from xnav.workspace.text import Unreadable, read_bytes

FOLDER, CONTENT, LINK, GIT_INDEX = range(4)
"""The kinds of thing that a list of files depends on."""
OTHER_WORK_TREE, SAME_FILE = "a separate git work tree", "the same file as"
"""The two reasons for skipping a path that leave no code unread."""
OUTSIDE_LINK = "a link to a folder outside the tree"


class Listing(NamedTuple):
    """All that discovery found, but for the files themselves."""

    settings: Settings
    aliases: dict[str, str]
    """Links to files that are indexed under their own names. Those to folders have a last slash, as do the folders."""
    skipped: list[tuple[str, str]]
    ignored: list[str]
    """The topmost files and folders that a `.gitignore` hides."""
    witnesses: list[str]
    """The folders, ignore files and links that the list depends on. The next three lists run beside this one."""
    kinds: list[int]
    stamps: list[int]
    digests: list[int]
    name_encoding: str
    git_environment: tuple[str, ...] = ()
    """The variables that chose git's configuration files, if any was read."""
    repositories: tuple[tuple[str, str], ...] = ()
    """Each git work tree's index file, and its folder under the root: empty, or with a last slash."""
    warnings: tuple[tuple[str, str], ...] = ()
    """Why the list may differ from git's, each with the path that is the cause."""
    group: FileGroup = "code"
    added: tuple[tuple[str, "Listing"], ...] = ()
    """Each folder that the user has added to the tree, and its own listing."""
    databases: tuple[tuple[str, int], ...] = ()
    """Each compilation database in force, and its stamp."""
    compiled: tuple[str, ...] = ()
    """The sources outside the root that they name."""

    def takes(self, path: str) -> bool:
        """Whether a file's name puts it in this list."""
        return is_in_group(path, self.group, self.settings.extensions)


def confirm(root: str, listing: Listing) -> Listing | None:
    """The same listing if no witness was touched, a restamped one if none changed in substance, else None."""
    if listing.name_encoding != sys.getfilesystemencoding():
        return None
    if listing.git_environment and listing.git_environment != git.configuration_environment():
        return None
    for position, (folder, earlier) in enumerate(listing.added):
        if (confirmed := confirm(folder, earlier)) is None:
            return None
        if confirmed is not earlier:
            added = (*listing.added[:position], (folder, confirmed), *listing.added[position + 1 :])
            listing = listing._replace(added=added)
    touched = differing(listing.stamps, current_stamps(root, listing.witnesses))
    if not touched:
        return listing
    stamps = list(listing.stamps)
    for position in touched:
        path = listing.witnesses[position]
        stamps[position] = stamp_to_keep(root, path)
        if witness_digest(root, path, listing.kinds[position], listing) != listing.digests[position]:
            return None
    return listing._replace(stamps=stamps)


def witness_digest(root: str, path: str, kind: int, listing: Listing) -> int:
    """A checksum of as much of a witness as matters. An editor's swap file leaves its folder's unchanged."""
    full = os.path.join(root, path)
    try:
        if kind == FOLDER:
            return names_digest(relevant_entries(full, listing))
        if kind == CONTENT:
            return zlib.crc32(read_bytes(root, path))
    except (OSError, Unreadable):
        return -1
    if kind == LINK:
        return names_digest([os.path.realpath(full), str(os.path.isdir(full))])
    try:
        return names_digest(tracked_though_ignored(root, dict(listing.repositories)[path], listing))
    except XnavError:
        return -1


def relevant_entries(folder: str, listing: Listing) -> list[str]:
    """The names in a folder that discovery acts on. A folder's name ends in `/`, and a link's in NUL.

    The walk for text files also meets the code, so that it sets ignore rules aside just where the code's walk does.
    """
    names = []
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if name in (".git", ".gitignore"):
                names.append(name)
            elif entry.is_dir(follow_symlinks=False):
                names.append(name + "/")
            elif entry.is_symlink():
                names.append(name + "\0")
            elif listing.group == "text" or listing.takes(name):
                names.append(name)
    return names


def tracked_though_ignored(root: str, repository: str, listing: Listing) -> list[str]:
    """Source files that a pattern hides but the repository in a folder tracks, so that the pattern does not count."""
    ignored = {path for path in listing.ignored if path.startswith(repository)}
    if not ignored:
        return []
    tracked = [repository + path for path in git.tracked_files(os.path.join(root, repository))]
    folders = tuple(path for path in ignored if path.endswith("/"))
    return [
        path
        for path in tracked
        if (path in ignored or path.startswith(folders)) and listing.takes(path) and "/../" not in path
    ]


def names_digest(names: list[str]) -> int:
    return zlib.crc32(os.fsencode("\n".join(sorted(names))))
