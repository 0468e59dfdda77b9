"""Saying which build is in force and why, and which others there are to choose."""

import posixpath

from xnav.indexing.compilation.build import Build
from xnav.indexing.view import View
from xnav.model import BuildChoice, BuildOptions, BuildStatus
from xnav.workspace.build import finding, kbuild
from xnav.workspace.build.finding import NO_BUILD
from xnav.workspace.build.options import as_arguments, with_tree_paths
from xnav.workspace.build.platforms import Fit, board_folder, parallel_folders


def build_status(build: Build) -> BuildStatus:
    command = build.command(next(iter(build.database.flags_of_file)) if build.database else "")
    folders = command.viewpoint.folders
    platform = str(command.viewpoint.platform) + (f" ({', '.join(folders)})" if folders else "")
    read = {"compile_commands": build.database, "compile_flags": build.common_flags, "kconfig": build.configuration}
    kinds = [kind for kind, contents in read.items() if contents is not None]
    label = build.files[0] if build.files else "no build"
    return BuildStatus(
        label=", ".join([posixpath.basename(label) if label.startswith("/") else label, *folders]),
        kind=" and ".join(kinds) or "none",
        path=" and ".join(build.files),
        origin=_origin(build, command.architecture),
        platform=platform,
        options=build.options,
        problem="; ".join(build.problems),
        arguments=tuple(
            (place, tuple(as_arguments(with_tree_paths(build.root, each))))
            for place, each in build.layers.items()
            if any(each)
        ),
    )


def build_choices(view: View, build: Build) -> list[BuildChoice]:
    named = (layer.path for layer in build.layers.values() if layer.path != NO_BUILD)
    paths = [each for path in named if path for each in finding.build_files(path, build.inputs.exists)]
    paths = list(dict.fromkeys([*build.files, *paths, *finding.build_files_to_offer(build.root, build.inputs.exists)]))
    choices = [BuildChoice(path, BuildOptions(path), path in build.files) for path in paths]
    choices.append(BuildChoice("no build", BuildOptions(NO_BUILD), not build.files))
    in_force = build.command("").viewpoint.folders
    paths = [each for each in view.slots if not build.is_kbuild or each.startswith(("arch/", "board/"))]
    for folder in dict.fromkeys([*in_force, *parallel_folders(paths, build.tops)]):
        choices.append(BuildChoice(f"prefer {folder}", BuildOptions(prefer=(folder,)), folder in in_force))
    return choices


def unchosen_boards(build: Build, paths: list[str], asking_path: str) -> list[str]:
    """The boards of some definitions, if the first is a board's and nothing says that it is the one that is meant."""
    if build.files or paths[0].startswith(tuple(f"{each}/" for each in build.options.include_folders)):
        return []
    seen_from = build.command(asking_path).viewpoint
    if seen_from.names and seen_from.fit(paths[0]) is Fit.FOREIGN:
        return []  # A board is chosen, and does not define the name.
    distance = seen_from.distance
    tied = [board_folder(each, build.tops) for each in paths if distance(each)[:-1] == distance(paths[0])[:-1]]
    boards = [each for each in dict.fromkeys(tied) if each and (not build.is_kbuild or each.startswith("board/"))]
    return boards if len(boards) > 1 and boards[0] == tied[0] and paths[0] != asking_path else []


def _origin(build: Build, architecture: str) -> str:
    naming = [place for place, layer in build.layers.items() if layer.path]
    if build.files:
        return f"named by {naming[-1]}" if naming else "found in the tree"
    if build.problems:
        cause = "it could not be read"
    else:
        cause = f"switched off by {naming[-1]}" if naming else "none is in the root or in build/"
    defaults = kbuild.default_configuration_path(build.inputs.text, architecture) if architecture else ""
    return f"{cause}; assuming a current compiler" + (f" and {defaults}" if build.inputs.is_file(defaults) else "")
