"""The door from the layers above to the build in force."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from xnav.indexing.compilation.compilation import Compilation
from xnav.indexing.open_index import OpenIndex, recovering
from xnav.model import BuildChoice, BuildOptions, BuildStatus
from xnav.workspace.build.options import (
    check_macros,
    combined,
    remember_options,
    remembered_options,
    with_tree_paths,
    without_rivals,
)
from xnav.workspace.build.platforms import Viewpoint

if TYPE_CHECKING:
    from xnav.languages.directives.point_of_use import PointOfUse
    from xnav.languages.directives.truth import Truth


class BuildInForce:
    """Its answers go on if the index has to be rebuilt under them."""

    def __init__(self, open_index: OpenIndex) -> None:
        self._open_index = open_index

    @property
    def given(self) -> BuildOptions:
        """The options that lie on top of the remembered ones and the tree's own."""
        return self._open_index.build_options

    def use(self, options: BuildOptions, remember: bool) -> None:
        check_macros(options)
        if remember:
            root = self._open_index.root
            remember_options(root, with_tree_paths(root, options))
        self._open_index.use_build(BuildOptions() if remember else options)

    def choose(self, choice: BuildOptions) -> None:
        root = self._open_index.root
        remember_options(root, combined(without_rivals(remembered_options(root), choice), choice))
        self._open_index.use_build(without_rivals(with_tree_paths(root, self.given), choice))

    @recovering
    def status(self) -> BuildStatus:
        from xnav.indexing.compilation.describing import build_status

        return build_status(self._compilation.build)

    @recovering
    def choices(self) -> list[BuildChoice]:
        from xnav.indexing.compilation.describing import build_choices

        return build_choices(self._compilation.view, self._compilation.build)

    @recovering
    def viewpoint(self, path: str) -> Viewpoint:
        return self._compilation.viewpoint(path)

    @recovering
    def compiles(self, path: str) -> bool | None:
        """Whether a source file is part of the build, or of the likeliest one. None if nothing says."""
        return self._compilation.build.compiles(path)

    @property
    @recovering
    def lists_its_sources(self) -> bool:
        """Whether what `compiles` says is known, and not worked out from a default configuration."""
        return bool(self._compilation.build.files)

    @recovering
    def is_outside_header(self, path: str) -> bool:
        return self._compilation.is_outside_header(path)

    @recovering
    def generated_spelling(self, path: str, word: str) -> list[str]:
        """The headers that a file sees, that the build has made and the index lacks, and that spell a word."""
        return self._compilation.generated_spelling(path, word)

    @recovering
    def system_headers_spelling(self, path: str, offset: int, word: str) -> list[str]:
        return self._compilation.units.system_headers_spelling(path, offset, word)

    @recovering
    def including_source(self, path: str) -> str | None:
        """The likeliest source file that includes a file at any depth."""
        return self._compilation.units.including_source(path)

    @recovering
    def typical_user(self, word: str, defining_paths: list[str]) -> str | None:
        return self._compilation.units.typical_user(word, defining_paths)

    @recovering
    def point_of_use(self, path: str, offset: int) -> "PointOfUse":
        return self._compilation.units.point_of_use(path, offset)

    @recovering
    def entered_files(self, path: str) -> Collection[str]:
        """The files that the preprocessor is likely to pass through when it compiles this one."""
        return self._compilation.units.entered_files(path)

    @recovering
    def truth(self, path: str, offset: int) -> "Truth":
        return self._compilation.units.truth(path, offset)

    @recovering
    def is_left_out(self, path: str, offset: int) -> bool:
        return self._compilation.units.is_left_out(path, offset)

    @recovering
    def left_out_spans(self, path: str) -> list[tuple[int, int]]:
        return list(self._compilation.units.left_out_spans(path))

    @recovering
    def included_at(self, path: str, start: int, end: int) -> str | None:
        return self._compilation.units.included_at(path, start, end)

    @property
    def _compilation(self) -> Compilation:
        return self._open_index.compilation
