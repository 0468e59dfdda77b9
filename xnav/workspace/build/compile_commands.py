"""Reading a `compile_commands.json`, wherever it was made, and a `compile_flags.txt`."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Container
from functools import cache, partial
from typing import NamedTuple

from xnav.model import XnavError
from xnav.workspace.build.finding import is_within, tree_path
from xnav.workspace.build.flags import CommandFolder, Flags, parse_flags, split_command
from xnav.workspace.file_kinds import is_source
from xnav.workspace.text import clean_text

MAX_DATABASE_BYTES = 256 << 20
"""Parsing takes several times a database's size in memory. LLVM's has about 10 MB."""

_SAMPLED_ENTRIES = 200


class CompileCommands(NamedTuple):
    flags: list[Flags]
    """The distinct ones."""
    flags_of_file: dict[str, int]
    """For each of the tree's files that is compiled, a position in `flags`. Of several commands, the first counts."""


class _Entry(NamedTuple):
    directory: str
    file: str
    """Absolute, as the machine that made the database saw it."""
    command: str | list[str]


def read_compile_commands(
    data: bytes, database_folder: str, root: str, tree_files: Container[str], read: Callable[[str], str]
) -> CompileCommands:
    """The folder is absolute. `read` gives the text of a response file. Raises `XnavError` with the cause alone."""
    entries = _entries(data, database_folder)
    relocation = _Relocation(entries, database_folder, root, tree_files)
    read_once = cache(read)
    exists = cache(lambda located: os.path.isfile(os.path.join(root, located)))
    positions: dict[Flags, int] = {}
    by_command: dict[tuple[str, ...], int] = {}
    flags_of_file: dict[str, int] = {}
    for directory, file, command in entries:
        located = relocation.locate(directory, file)
        sources = [located]
        if located not in tree_files and re.search(_UNITY_FILE, file):
            included = re.findall(r'(?m)^[ \t]*#[ \t]*include[ \t]*["<](.+\.(?:c|cc|cpp|cxx))[">]', read_once(located))
            sources += (relocation.locate(posixpath.dirname(file), each) for each in included)
        sources = [each if each in tree_files else relocation.without_links(each) for each in sources]
        sources = [each for each in sources if each not in flags_of_file and (each in tree_files or each[:1] != "/")]
        if not sources:
            continue
        arguments = split_command(command, _is_windows(directory)) if isinstance(command, str) else command
        # Neighbours' commands differ only in the names of their input and output, and are parsed once.
        stem = posixpath.basename(file).rpartition(".")[0] + "."
        key = (directory, *(each for each in arguments if stem not in each or _may_matter(each)))
        if key not in by_command:
            folder = CommandFolder(partial(relocation.locate, directory), exists, read_once)
            by_command[key] = positions.setdefault(parse_flags(arguments, folder), len(positions))
        flags_of_file |= dict.fromkeys(sources, by_command[key])
    if not any(file in tree_files for file in flags_of_file):
        raise XnavError("it names no file of this tree")
    return CompileCommands(list(positions), flags_of_file)


def read_compile_flags(text: str, folder: str, root: str, read: Callable[[str], str]) -> Flags:
    """Each line is one argument, and paths start at the file's own folder."""

    def locate(written: str) -> str:
        return tree_path(root, posixpath.join(folder, written))

    command_folder = CommandFolder(locate, lambda located: os.path.isfile(os.path.join(root, located)), read)
    return parse_flags(["cc", *map(str.strip, text.splitlines())], command_folder)


def outside_sources(data: bytes, database_folder: str, root: str) -> tuple[str, ...]:
    """The sources that are compiled outside the root, sorted. Another program's database gives none."""
    entries, on_disk = _entries(data, database_folder), _FilesOnDisk(root)
    relocation = _Relocation(entries, database_folder, root, on_disk)
    files_by_folder: dict[str, list[str]] = {}
    for entry in entries:
        files_by_folder.setdefault(entry.file.rpartition("/")[0], []).append(entry.file)

    def located(file: str) -> str:
        return relocation.without_links(relocation.locate("/", file))

    # Most databases have nothing outside the root, and one file of each folder is enough to tell.
    folders = [files for files in files_by_folder.values() if located(files[0]).startswith("/")]
    paths = (located(entry.file) for entry in entries)
    if not folders or not any(path in on_disk for path in paths if not path.startswith("/")):
        return ()
    outside = {located(file) for files in folders for file in files if is_source(file)} - {""}
    return tuple(sorted(path for path in outside if not re.search(_UNITY_FILE, path)))


class _FilesOnDisk(Container[str]):
    def __init__(self, root: str) -> None:
        self._root = root

    def __contains__(self, path: object) -> bool:
        return os.path.isfile(f"{self._root}/{path}")


def _may_matter(argument: str) -> bool:
    return argument.startswith(("-D", "-I", "-U", "/D", "/I", "/U")) or not re.search(_INPUT_OR_OUTPUT, argument)


def _entries(data: bytes, folder: str) -> list[_Entry]:
    import json

    text = clean_text(data).decode("utf-8", "surrogateescape")
    try:
        try:
            document = json.loads(text, strict=False)
        except ValueError:
            # What `clang -MJ` writes ends in a comma, and has no brackets until a script adds them.
            text = text if text.lstrip()[:1] != "{" else f"[{text}]"
            document = json.loads(re.sub(r'("(?>\\.|[^"\\])*+"?)|,(?=\s*+[\]}])', r"\1", text), strict=False)
    except (ValueError, RecursionError) as error:
        raise XnavError(f"not valid JSON ({error})") from None
    if not isinstance(document, list):
        raise XnavError("not a list of commands")
    return [_entry(item, number, folder) for number, item in enumerate(document, 1)]


def _entry(item: object, number: int, database_folder: str) -> _Entry:
    if not isinstance(item, dict):
        raise XnavError(f"entry {number} is not an object")
    directory, file, command = item.get("directory", ""), item.get("file"), item.get("arguments") or item.get("command")
    if not isinstance(directory, str) or not isinstance(file, str):
        raise XnavError(f'entry {number} lacks a "directory" or a "file"')
    if not isinstance(command, str) and not (isinstance(command, list) and all(isinstance(x, str) for x in command)):
        raise XnavError(f'entry {number} has neither a "command" nor a list of "arguments"')
    directory = _joined(database_folder, directory)
    return _Entry(directory, _joined(directory, file), command)


class _Relocation:
    """Maps the paths of the machine or container that made a database to those here."""

    def __init__(self, entries: list[_Entry], database_folder: str, root: str, tree_files: Container[str]) -> None:
        sample = entries[:: len(entries) // _SAMPLED_ENTRIES + 1]
        old_root = _old_root(sample, root, tree_files)
        self._root = root
        self._moves = [(old_root, root)]
        # A database lies at the top of its build folder, unless it was copied to the root.
        old_build = posixpath.commonpath([entry.directory for entry in sample]) if sample else ""
        if old_root != root and old_build and database_folder != root and not is_within(old_root, old_build):
            is_at_hand = is_within(old_build, old_root) and os.path.isdir(root + old_build[len(old_root) :])
            if not is_at_hand:
                self._moves.insert(0, (old_build, database_folder))
        self._located: dict[tuple[str, str], str] = {}
        self._real_folder = cache(lambda folder: os.path.realpath(os.path.join(root, folder)))

    def without_links(self, located: str) -> str:
        """A file is indexed in its real folder, whichever link the build reaches that by."""
        folder, name = posixpath.split(located)
        return "" if "\0" in located else tree_path(self._root, posixpath.join(self._real_folder(folder), name))

    def locate(self, directory: str, written: str) -> str:
        if (directory, written) not in self._located:
            path = _joined(directory, written)
            path = next((new + path[len(old) :] for old, new in self._moves if is_within(path, old)), path)
            self._located[directory, written] = tree_path(self._root, path)
        return self._located[directory, written]


def _old_root(entries: list[_Entry], root: str, tree_files: Container[str]) -> str:
    """The folder under which most of the entries' files have the paths that they have in the tree."""
    votes: Counter[str] = Counter()
    for entry in entries:
        cuts = [position for position, letter in enumerate(entry.file) if letter == "/"]
        votes.update(entry.file[:cut] for cut in cuts if entry.file[cut + 1 :] in tree_files)
    return max(votes, key=lambda folder: (votes[folder], folder == root, -len(folder)), default=root)


def _joined(folder: str, path: str) -> str:
    """A drive becomes a top folder, so that Windows's paths need no rules of their own."""
    path = path.replace("\\", "/")
    if re.match(r"[A-Za-z]:/", path):
        path = f"/{path[0].upper()}{path[1:]}"
    return posixpath.normpath(posixpath.join(folder, path))


def _is_windows(directory: str) -> bool:
    return directory[2:3] == ":"


_UNITY_FILE = r"(?i)(?:unity|unified|jumbo)[^/]*$"
"""What build systems call a generated source that only includes the real ones."""
_INPUT_OR_OUTPUT = r"(?i)\.(?:c|cc|cpp|cxx|o|obj|d|lo|tpo)$"
