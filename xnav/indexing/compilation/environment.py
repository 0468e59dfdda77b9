"""What the preprocessor knows under one command, before it has read any file."""

from collections.abc import Callable, Collection, Mapping
from copy import copy
from functools import cache
from operator import itemgetter

from xnav.indexing.compilation.build import Build, Command
from xnav.indexing.compilation.outside_headers import IncludeWalk
from xnav.languages.directives.macro_values import MacroValue
from xnav.languages.directives.predefined import Compiler, predefined_macros
from xnav.languages.directives.reading import Directives
from xnav.languages.directives.translation_unit import Gap, TranslationUnit
from xnav.languages.directives.truth import Truth
from xnav.workspace.build.kconfig import PREFIX, Configuration


class SystemMacros:
    """The macros of system headers. Running a unit through them all would take longer than the rest of it."""

    def __init__(self, walk: IncludeWalk, environment: "CommandEnvironment") -> None:
        self._walk, self._environment = walk, environment
        self._definers: dict[str, list[str]] = {}
        self._listed: set[str] = set()
        self._closure, self._definition = cache(self._list), cache(self._likeliest_definition)

    def value(self, name: str, system_headers: Collection[str]) -> MacroValue | None:
        """Always a guess, as each header's conditions are judged apart from the other headers."""
        closures = [self._closure(header) for header in system_headers]
        definers = [path for path in self._definers.get(name, ()) if any(path in each for each in closures)]
        if not definers:
            return None
        truth, text = max((self._definition(name, path) for path in sorted(definers)), key=itemgetter(0))
        # Such headers test many switches of their own, which are on far more often than a tree's options are.
        return MacroValue(None if truth is Truth.FALSE else text, False)

    def _list(self, header: str) -> frozenset[str]:
        closure = frozenset(self._walk.closure([header]))
        for path in closure - self._listed:
            for name in set().union(*self._environment.directives(path).definitions.values()):
                self._definers.setdefault(name, []).append(path)
        self._listed |= closure
        return closure

    def _likeliest_definition(self, name: str, path: str) -> tuple[Truth, str]:
        alone = TranslationUnit(self._environment)
        alone.read(path, follows_includes=False)
        file, visit = self._environment.directives(path), alone.visits[path][0]
        truth, _, text = max(
            (visit.truth_at(file.directives[position][1]), position, run[name])
            for position, run in file.definitions.items()
            if name in run
        )
        return truth, text


class CommandEnvironment:
    """The `Environment` of a translation unit."""

    def __init__(
        self, build: Build, command: Command, compiler: Compiler, walk: IncludeWalk, read: Callable[[str], Directives]
    ) -> None:
        self._build = build
        self.command = command
        self.compiler = compiler
        self.directives = read
        self.find_header, self.forced_includes = walk.search.find, walk.search.forced_includes
        self.system_value = SystemMacros(walk, self).value
        self._configuration = build.configuration_for(command)
        given = {name: MacroValue(text, True) for name, text in command.flags.macros}
        self._initial = predefined_macros(compiler) | given
        self._option = cache(self._configured_value)
        self._assumed: Mapping[str, MacroValue] = {}
        self._is_set_in_headers: Callable[[str], bool] = lambda name: True
        self._guesses_configuration = self._skips_includer = False

    def for_unit(
        self, is_set: Callable[[str], bool], assumed: Mapping[str, MacroValue], guesses: bool, skips_includer: bool
    ) -> "CommandEnvironment":
        """`is_set` says whether any header that the unit might include defines a macro.

        A unit that `skips_includer` starts at a header, and so misses what comes before its `#include`.
        """
        environment = copy(self)
        environment._is_set_in_headers, environment._assumed = is_set, assumed
        environment._guesses_configuration, environment._skips_includer = guesses, skips_includer
        return environment

    def initial_value(self, name: str) -> MacroValue | None:
        return self._assumed.get(name) or self._initial.get(name) or self._option(name, self._guesses_configuration)

    def is_surely_absent(self, name: str, gap: Gap) -> bool:
        if self._configuration is not None and name.startswith(PREFIX):
            return gap < Gap.ALL_HEADERS or not self._is_set_in_headers(name)
        # A compiler may define a reserved name though `predefined` does not know of it.
        if not self.command.is_complete or gap >= Gap.UNKNOWN_HEADER or name.startswith("__"):
            return False
        return (gap is Gap.NONE and not self._skips_includer) or not self._is_set_in_headers(name)

    def _configured_value(self, name: str, guesses_configuration: bool) -> MacroValue | None:
        if self._configuration and self._configuration.mentions(name):
            return MacroValue(self._configuration.macro_text(name), True)
        if self._configuration or not self.command.architecture or not name.startswith(PREFIX):
            return None
        values = self._build.default_values(self.command.architecture) if guesses_configuration else {}
        return MacroValue(Configuration(values).macro_text(name), False)
