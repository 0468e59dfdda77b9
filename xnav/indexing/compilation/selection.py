"""Which build is in force, as far as that can be told without reading it."""

from collections.abc import Callable
from typing import NamedTuple

from xnav.model import BuildOptions, XnavError
from xnav.workspace.build import finding
from xnav.workspace.build.options import combined, remembered_options, with_tree_paths
from xnav.workspace.settings import SETTINGS_FILE, Settings


class BuildSelection(NamedTuple):
    layers: dict[str, BuildOptions]
    """The options from each place, by the name of that place, weakest first."""
    options: BuildOptions
    files: list[str]
    """Those that describe the build."""
    problem: str
    """Why the remembered options could not be read."""


def select_build(root: str, settings: Settings, given: BuildOptions, exists: Callable[[str], bool]) -> BuildSelection:
    try:
        remembered, problem = remembered_options(root), ""
    except XnavError as error:
        remembered, problem = BuildOptions(), str(error)
    layers = {SETTINGS_FILE: settings.build_options(), "xnav use": remembered, "the command line": given}
    options = BuildOptions()
    for layer in layers.values():
        options = combined(options, with_tree_paths(root, layer))
    return BuildSelection(layers, options, finding.files_in_force(options.path, exists), problem)
