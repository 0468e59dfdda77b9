"""Running the preprocessor for a file, no further than a question needs."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from xnav.indexing.compilation.build import Command
from xnav.indexing.compilation.environment import CommandEnvironment
from xnav.indexing.compilation.hosts import first_in_the_build, including_source, likeliest_users
from xnav.languages import dependencies
from xnav.languages.directives.macro_values import MacroValue
from xnav.languages.directives.point_of_use import PointOfUse, arms_around, macros_implied_by, names_tested_by
from xnav.languages.directives.predefined import Compiler
from xnav.languages.directives.translation_unit import TranslationUnit, Visit
from xnav.languages.directives.truth import Truth
from xnav.languages.words import search_words
from xnav.workspace.file_kinds import file_kind, is_c, is_source

if TYPE_CHECKING:
    from xnav.indexing.compilation.compilation import Compilation

UNITS_HELD = 16
"""One of Linux's holds 30,000 macros, in about 3 MB."""
PLACES_HELD = 4_096
FILES_HELD = 512


class Units:
    def __init__(self, compilation: "Compilation") -> None:
        self._compilation = compilation
        self._view, self._build = compilation.view, compilation.build
        self._environments: dict[tuple[Command, bool, bool, bool], CommandEnvironment] = {}
        cache = self._build.recorder.cache
        self.including_source = cache(partial(including_source, self._view, self._build))
        """The likeliest source file that includes a file at any depth."""
        self.truth = cache(self._truth, PLACES_HELD)
        """Whether the arms around a place are taken when its file is compiled."""
        self._unit = cache(self._run, UNITS_HELD)
        self._alone = cache(self._run_alone, FILES_HELD)
        self._visits = cache(lambda path: self._unit_reading(path, ()).visits[path], FILES_HELD)

    def host(self, path: str) -> str:
        """The source file through which a file is taken to be compiled, or the file itself."""
        if is_source(path) and (self._build.database is None or self._build.compiles(path)):
            return path
        return self.including_source(path) or path

    def is_left_out(self, path: str, offset: int) -> bool:
        """Whether a place stands in an arm that the build surely does not take."""
        return self._truth(path, offset, guesses_configuration=False) is Truth.FALSE

    def left_out_spans(self, path: str) -> Iterator[tuple[int, int]]:
        """The offsets at which each run of such arms starts and ends."""
        file = self._compilation.directives(path)
        next_to_test = 0
        for arm, closer in sorted(file.next_arm.items()):
            if arm >= next_to_test and self.is_left_out(path, start := file.directives[arm][2]):
                yield start, file.directives[closer][1]
                next_to_test = closer

    def point_of_use(self, path: str, offset: int) -> PointOfUse:
        """Whoever asks from inside an arm wants to know what holds when that arm is taken."""
        unit = self._unit_reading(path, ())
        if all(visit.truth_at(offset) < Truth.LIKELY for visit in unit.visits[path]):
            unit = self._unit_reading(path, tuple(arms_around(self._compilation.directives(path), offset)))
        return PointOfUse(unit, path, offset)

    def entered_files(self, path: str) -> Collection[str]:
        return self._unit_reading(path, ()).visits.keys()

    def typical_user(self, spelling: Collection[str], defining_paths: list[str]) -> str | None:
        """Of the files that spell a name, one of the main program. A question with no place is asked from there."""
        self._build.recorder.note(dependencies.PREPROCESSOR)
        users = likeliest_users(self._build, "", spelling)
        users = sorted(filter(is_c, users), key=lambda path: not is_source(path))
        others = [path for path in users if path not in defining_paths and is_source(path)]
        return first_in_the_build(self._build, "", others) or first_in_the_build(self._build, "", users)

    def included_at(self, path: str, start: int, end: int) -> str | None:
        """The file that the `#include` between two offsets leads to."""
        directives = self._compilation.directives(path).directives
        offset = next((at for kind, at, _, _ in directives if start <= at < end and kind.startswith("include")), None)
        if offset is None:
            return None
        unit = self._unit_reading(path, ())
        if offset not in unit.included.get(path, ()):
            unit = self._unit_reading(path, tuple(arms_around(self._compilation.directives(path), offset)))
        return unit.included.get(path, {}).get(offset)

    def included_by(self, path: str) -> Mapping[str, dict[int, str]]:
        """Where the `#include`s that are taken when a file is compiled lead, by their files and offsets."""
        return self._unit_reading(path, ()).included

    def system_headers_spelling(self, path: str, offset: int, word: str) -> list[str]:
        """Of the system headers that a place sees, those that spell a word, the nearest first."""
        host = self.host(path)
        command = self._build.command(host, path)
        walk = self._compilation.include_walk(command, self._compilation.is_cpp(host, command))
        direct = self.point_of_use(path, offset).unit.system_headers
        return self._compilation.spelling(walk.closure([path, *direct] if path.startswith("/") else direct), word)

    def environment(self, path: str, is_cpp: bool, assumed: Mapping[str, MacroValue]) -> CommandEnvironment:
        """For a run of the caller's own through a file's host. `is_cpp` counts only for a header that has none."""
        host = self.host(path)
        command = self._build.command(host, path)
        return self._environment(host, host, command, assumed, is_cpp=None if is_source(host) else is_cpp)

    def _truth(self, path: str, offset: int, guesses_configuration: bool = True) -> Truth:
        """Most conditions are settled by the build and the file itself, and need none of its includes."""
        file = self._compilation.directives(path)
        if not (arms := arms_around(file, offset)):
            return Truth.TRUE
        visit, unknown_names = self._alone(path, guesses_configuration)
        truth = visit.truth_at(offset)
        if truth in (Truth.TRUE, Truth.FALSE):
            return truth
        tested = names_tested_by(file, arms)
        # A macro of the file's own may stand for a test of any other.
        unknown_names = unknown_names if any(map(file.changes, tested)) else unknown_names & tested
        host = self.host(path)
        is_complete = self._build.command(host, path).is_complete
        if is_complete or any(self._is_set_elsewhere(host, path, name) for name in sorted(unknown_names)):
            return max(each.truth_at(offset) for each in self._visits(path))
        return truth

    def _run_alone(self, path: str, guesses: bool) -> tuple[Visit, set[str]]:
        """A pass through one file without its includes, and the macros that it could not settle."""
        host = self.host(path)
        unit = self._start(self._environment(host, path, self._build.command(host, path), {}, guesses), ())
        if path not in unit.visits:
            unit.read(path, follows_includes=False)
        return unit.visits[path][0], unit.unknown_names

    def _unit_reading(self, path: str, assumed_arms: tuple[int, ...]) -> TranslationUnit:
        """A unit that passes through a file. A header that its host leaves out is read after it."""
        host = self.host(path)
        command = self._build.command(host, path)
        assumed = tuple((path, arm) for arm in assumed_arms)
        unit = self._unit(host, command, assumed, None)
        return unit if path in unit.visits else self._unit(host, command, assumed, path)

    def _run(
        self, host: str, command: Command, assumed_arms: tuple[tuple[str, int], ...], last_path: str | None
    ) -> TranslationUnit:
        assumed = {}
        if assumed_arms:
            file = self._compilation.directives(assumed_arms[0][0])
            assumed = macros_implied_by(file, [arm for _, arm in assumed_arms])
        unit = self._start(self._environment(host, host, command, assumed), assumed_arms)
        unit.read(host)
        if last_path is not None:
            unit.read(last_path)
        self._compilation.store_directives()
        return unit

    def _start(self, environment: CommandEnvironment, assumed_arms: tuple[tuple[str, int], ...]) -> TranslationUnit:
        self._build.recorder.note([dependencies.PREPROCESSOR, dependencies.KBUILD])
        unit = TranslationUnit(environment, assumed_arms)
        for header in environment.forced_includes():
            unit.read(header.path)
        return unit

    def _environment(
        self,
        host: str,
        start: str,
        command: Command,
        assumed: Mapping[str, MacroValue],
        guesses: bool = True,
        is_cpp: bool | None = None,
    ) -> CommandEnvironment:
        compilation = self._compilation
        is_cpp, is_known = compilation.is_cpp(host, command) if is_cpp is None else is_cpp, is_source(host)
        is_assembly = file_kind(host) in ("assembly", "linker script")
        key = (command, is_cpp, is_known, is_assembly)
        if key not in self._environments:
            flags = command.flags
            # A file that borrows its flags may borrow them from one in the other language.
            standard = flags.standard if ("++" in flags.standard) == is_cpp else ""
            compiler = Compiler(command.viewpoint.platform, is_cpp, flags.compiler, standard, is_known, is_assembly)
            walk = compilation.include_walk(command, is_cpp)
            self._environments[key] = CommandEnvironment(self._build, command, compiler, walk, compilation.directives)
        is_set = partial(self._is_set_elsewhere, host, start)
        return self._environments[key].for_unit(is_set, assumed, guesses, skips_includer=start != host)

    def _is_set_elsewhere(self, host: str, path: str, name: str) -> bool:
        """Whether a file other than `path` that the host may include defines or undefines a macro."""
        self._build.recorder.note(
            [dependencies.visible_from(path), *map(dependencies.new_spelling_of, search_words(name))]
        )
        additions = self._compilation.additions(host)
        visible = self._view.visible([host, path, *additions.indexed])
        files = sorted(each for each in self._view.words.among(name, visible) if each in visible and each != path)
        return any(self._compilation.directives(each).changes(name) for each in (*files, *additions.generated))
