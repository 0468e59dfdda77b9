"""The build in force: which files it compiles, for which platform, and with which flags."""

import os
import posixpath
import zlib
from bisect import bisect_left
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import NamedTuple

from xnav.indexing.compilation.inputs import BuildInputs
from xnav.indexing.compilation.selection import BuildSelection
from xnav.indexing.view import View
from xnav.languages import dependencies
from xnav.languages.dependencies import Recorder
from xnav.model import XnavError
from xnav.workspace.build import finding, kbuild, platforms
from xnav.workspace.build.compile_commands import (
    MAX_DATABASE_BYTES,
    CompileCommands,
    read_compile_commands,
    read_compile_flags,
)
from xnav.workspace.build.finding import NO_BUILD, may_be_header
from xnav.workspace.build.flags import Flags, macro_definition
from xnav.workspace.build.kconfig import Configuration, read_configuration
from xnav.workspace.build.platforms import Platform, Viewpoint, shared_folders
from xnav.workspace.build.targets import platform_of_target, this_machine
from xnav.workspace.text import Unreadable


class Command(NamedTuple):
    """How one file is compiled, as far as that is known."""

    flags: Flags
    viewpoint: Viewpoint
    is_complete: bool
    """Whether the flags are all that the compiler gets."""
    architecture: str
    """The folder of the architecture, for a file that Kbuild compiles."""


class Build:
    def __init__(
        self,
        view: View,
        inputs: BuildInputs,
        selection: BuildSelection,
        recorder: Recorder,
        on_problem: Callable[[str], None],
    ) -> None:
        self.inputs, self.recorder = inputs, recorder
        self._view = view
        self.root = view.source.root
        self._on_problem = on_problem
        self.problems: list[str] = []
        self.layers, self.options = selection.layers, selection.options
        if selection.problem:
            self._report("", selection.problem)
        self.database: CompileCommands | None = None
        self.configuration: Configuration | None = None
        self.common_flags: Flags | None = None
        """Those of a `compile_flags.txt`, which hold for every file."""
        self.tops = tuple(each for each in self.options.with_folders if each.startswith("/"))
        """The program's folders outside the root."""
        self.files: list[str] = []
        """Those that describe the build, and could be read."""
        if self.options.path not in ("", NO_BUILD) and not selection.files:
            self._report(self.options.path, "holds no compile_commands.json, compile_flags.txt or .config")
        for path in selection.files:
            self._load(path)
        self.stamps = {path: stamp for path, stamp in inputs.stamps.items() if not may_be_header(path)}
        """Of the files that describe the build."""
        self.is_kbuild = kbuild.is_kbuild_tree(view.slots)
        self._command = cache(self._make_command)
        self.default_values = cache(self._derive_default_values)
        """The options that an architecture's default configuration sets."""
        self._goals: dict[tuple[str, str], dict[str, bool]] = {}

    def fingerprint(self) -> int:
        """Changes with all that the commands of many files follow from, other than the options."""
        flags = kbuild.kbuild_flags(self.command("").architecture, "", self._view.slots) if self.is_kbuild else None
        guessed_from = self._view.file_set if self.options.prefer else None
        common = self.files, self.architectures, self._configured_architecture, flags, this_machine(), guessed_from
        return zlib.crc32(ascii((common, self.common_flags, self.outside_folders)).encode())

    def command_fingerprints(self) -> dict[str, int]:
        """For each file, a number that changes with its entry in the database, or with the one that it borrows."""
        if self.database is None:
            return {}
        listed, of_flags = self.database.flags_of_file, [zlib.crc32(ascii(f).encode()) for f in self.database.flags]
        return {path: 2 * of_flags[self._flags_position(path) or 0] + (path in listed) for path in self._view.slots}

    @cached_property
    def output_folder(self) -> str:
        """Where the build keeps what it generates."""
        return posixpath.dirname(self.files[0]) if self.files else ""

    @cached_property
    def outside_folders(self) -> tuple[str, ...]:
        """The topmost folders beside the root in which the build compiles sources. Each ends in a slash."""
        root = self.root.split("/")
        sources = self._view.snapshot.listing.compiled
        return tuple(sorted({"/".join(each.split("/")[: shared_folders(root, each) + 1]) + "/" for each in sources}))

    def command(self, path: str, asking_path: str | None = None) -> Command:
        """How a file is compiled. A header that asks through it chooses the platform, if it lies in one's folder."""
        self.recorder.note(dependencies.command_of(path))
        is_listed = self.database is not None and path in self.database.flags_of_file
        is_target = self.is_kbuild and not kbuild.is_host_program(path)
        own, board = self._own_folders(asking_path or path, is_target)
        return self._command(self._flags_position(path), is_listed, is_target, own, board)

    def configuration_for(self, command: Command) -> Configuration | None:
        """A configuration holds for its own architecture only."""
        return self.configuration if command.architecture in ("", self._configured_architecture) else None

    def compiles(self, path: str) -> bool | None:
        """Whether a source file is part of the build, or of the likeliest one. None if nothing says."""
        command = self.command(path)
        if self.database is not None:
            return path in self.database.flags_of_file
        configuration = self.configuration_for(command)
        if configuration is None and not command.architecture:
            return None
        self.recorder.note(dependencies.KBUILD)
        values = configuration.values if configuration else self.default_values(command.architecture)
        verdict, goal = None, posixpath.splitext(path)[0] + ".o"
        # A Makefile may name an object or a folder at any depth below it.
        folder = path
        while folder := posixpath.dirname(folder):
            is_built = self._makefile_goals(folder, command.architecture, values).get(goal[len(folder) + 1 :])
            if is_built is False:
                return False
            if is_built:
                verdict, goal = True, folder + "/"
        return verdict

    @cached_property
    def architectures(self) -> list[str]:
        """The folders under `arch`."""
        paths, found = self._view.snapshot.paths, []
        position = bisect_left(paths, "arch/", lo=1)
        while position < len(paths) and paths[position].startswith("arch/"):
            folder, is_folder, _ = paths[position].removeprefix("arch/").partition("/")
            found += [f"arch/{folder}"] if is_folder else []
            # "0" is the character after "/", so this skips the rest of the folder.
            position = bisect_left(paths, f"arch/{folder}0", lo=position + 1) if is_folder else position + 1
        return found

    def _load(self, path: str) -> None:
        try:
            if posixpath.basename(path) == finding.FLAGS_NAME:
                text = self.inputs.read(path).decode("utf-8", "surrogateescape")
                self.common_flags = read_compile_flags(text, posixpath.dirname(path), self.root, self.inputs.text)
            elif finding.is_database(self.root, path):
                # Its paths are matched to those of the tree, so it is read again when files come or go.
                parse = partial(self._parse, path=path)
                flags, flags_of_file = self.inputs.derived(f"database {path}", parse, self._view.file_set)
                self.database = CompileCommands(list(map(Flags._make, flags)), flags_of_file)
            else:
                self.configuration = read_configuration(self.inputs.read(path).decode("utf-8", "surrogateescape"))
            self.files.append(path)
        except XnavError as error:
            # Other programs keep a `.config` too, so one that was merely found need not be Kconfig's.
            if self.options.path or not path.endswith(finding.CONFIGURATION_NAME):
                self._report(path, error.reason if isinstance(error, Unreadable) else str(error))

    def _parse(self, inputs: BuildInputs, path: str) -> tuple[list[tuple[object, ...]], dict[str, int]]:
        data = inputs.raw_bytes(path, MAX_DATABASE_BYTES)
        folder = os.path.dirname(os.path.join(self.root, inputs.real_path(path)))
        found = read_compile_commands(data, folder, self.root, self._view.slots, inputs.text)
        return [tuple(each) for each in found.flags], found.flags_of_file

    def _report(self, path: str, cause: str) -> None:
        problem = f"{path}: {cause}" if path else cause
        if problem not in self.problems:
            self.problems.append(problem)
            self._on_problem(problem)

    def _flags_position(self, path: str) -> int | None:
        """A file that the database lacks borrows from its namesake or from a neighbour."""
        if self.database is None:
            return None
        if path in self.database.flags_of_file:
            return self.database.flags_of_file[path]
        folder = path
        while (folder := posixpath.dirname(folder)) not in self._flags_by_folder and folder not in ("", "/"):
            continue
        nearest = self._flags_by_folder.get(folder, 0)
        return nearest if folder else self._flags_by_stem.get(_stem(path), nearest)

    @cached_property
    def _flags_by_folder(self) -> dict[str, int]:
        found: dict[str, int] = {}
        files = self.database.flags_of_file if self.database else {}
        for path in sorted(files, key=lambda path: (path.count("/"), path)):
            folder = path
            while folder and (folder := folder[: max(folder.rfind("/"), 0)]) not in found:
                found[folder] = files[path]
        return found

    @cached_property
    def _flags_by_stem(self) -> dict[str, int]:
        return {_stem(path): each for path, each in self.database.flags_of_file.items()} if self.database else {}

    def _own_folders(self, path: str, is_target: bool) -> tuple[tuple[str, ...], str]:
        """The parallel folders that a file lies in, and the folder of its board."""
        folders = platforms.platform_folders(path, self.tops)
        if is_target:
            # Kbuild links the drivers of many chips into one image. Only its top folders hold alternatives.
            folders = [each for each in folders if each.count("/") == 1]
        if not folders:
            return (), ""
        # Inside a vendor's folder, a preference for one chip shows which folders are the other chips.
        chips = [platforms.rival_of(each, path, self.tops) for each in self.options.prefer]
        chips = [each for each in chips if each.startswith(folders[0] + "/")]
        return (*folders, *chips), platforms.board_folder(path, self.tops) or "".join(chips[:1])

    def _make_command(
        self, position: int | None, is_listed: bool, is_target: bool, own: tuple[str, ...], board: str
    ) -> Command:
        flags = (
            self.database.flags[position] if self.database and position is not None else self.common_flags or Flags()
        )
        platform = platform_of_target(flags.target, flags.abi, flags.byte_order)
        # A file's own platform comes before a preferred one. Its own chip is only nearer: it may be no chip at all.
        members = [each for each in own if each in platforms.platform_folders(each + "/", self.tops)]
        preferred = platforms.without_rivals([*members, *self.options.prefer], self.tops)
        preferred = sorted(set(preferred).intersection(self.options.prefer) - {"."})
        if not self.files and not is_target and any(platforms.board_folder(f"{f}/", self.tops) for f in preferred):
            platform = Platform()
        folders = [*own, *preferred]
        if not any(self._architecture_of(folder) for folder in folders):
            searched = (self._architecture_of(each) for each in flags.include_folders)
            chosen = self._configured_architecture or next(filter(None, searched), "")
            folders += filter(None, [chosen or kbuild.architecture_folder(self.architectures, platform.processor)])
        folders = [*filter(None, map(self._architecture_of, folders)), *folders]
        seen_from = platforms.viewpoint(platform, folders, [board, *preferred], self.tops)
        architecture = ""
        if is_target:
            architecture = next((each for each in seen_from.folders if each in self.architectures), "")
            seen_from = seen_from._replace(platform=kbuild.target_platform(seen_from.platform, architecture))
            if not is_listed and self.common_flags is None:
                flags = kbuild.kbuild_flags(architecture, self.output_folder, self._view.slots)
        return Command(self._with_options(flags), seen_from, is_listed, architecture)

    def _architecture_of(self, folder: str) -> str:
        top = "/".join(folder.split("/")[:2])
        return top if top in self.architectures and platforms.is_plain(top.removeprefix("arch/")) else ""

    def _with_options(self, flags: Flags) -> Flags:
        options = self.options
        macros = (*map(macro_definition, options.defines), *((name, None) for name in options.undefines))
        folders = (*("" if each == "." else each for each in options.include_folders), *flags.include_folders)
        return flags._replace(macros=flags.macros + macros, include_folders=folders)

    @cached_property
    def _configured_architecture(self) -> str:
        if self.configuration is None:
            return ""
        return kbuild.configured_architecture_folder(self.architectures, self.configuration)

    def _derive_default_values(self, architecture: str) -> dict[str, str]:
        return self.inputs.derived(f"defaults {architecture}", lambda inputs: _default_values(inputs, architecture))

    def _makefile_goals(self, folder: str, architecture: str, values: dict[str, str]) -> dict[str, bool]:
        if (folder, architecture) not in self._goals:
            text = self.inputs.text(f"{folder}/Kbuild") or self.inputs.text(f"{folder}/Makefile")
            self._goals[folder, architecture] = kbuild.makefile_goals(text, values)
        return self._goals[folder, architecture]


def _default_values(inputs: BuildInputs, architecture: str) -> dict[str, str]:
    from xnav.workspace.build.kconfig_defaults import default_values

    try:
        chosen = read_configuration(inputs.text(kbuild.default_configuration_path(inputs.text, architecture))).values
    except XnavError:
        chosen = {}
    try:
        return default_values(inputs.text, architecture.removeprefix("arch/"), chosen)
    except RecursionError:
        return chosen


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
