"""What the preprocessor knows under one command, before it has read any file."""

from collections.abc import Callable, Collection, Mapping
from copy import copy
from operator import itemgetter

from xnav.indexing.compilation.build import Build, Command
from xnav.indexing.compilation.outside_headers import IncludeWalk
from xnav.languages.directives import predefined
from xnav.languages.directives.conditions import ConditionCache
from xnav.languages.directives.macro_values import MacroValue
from xnav.languages.directives.reading import Directives
from xnav.languages.directives.translation_unit import Gap, TranslationUnit
from xnav.languages.directives.truth import Truth
from xnav.workspace.build.kconfig import PREFIX, Configuration


class SystemMacros:
    """The macros of system headers. Running a unit through them all would take longer than the rest of it."""

    def __init__(self, walk: IncludeWalk, directives: Callable[[str], Directives]) -> None:
        self._walk = walk
        self._directives = directives
        self._definers: dict[str, list[str]] = {}
        self._listed: set[str] = set()
        self._closures: dict[str, frozenset[str]] = {}
        self._values: dict[tuple[str, str], tuple[Truth, str]] = {}

    def value(self, name: str, headers: Collection[str], environment: "CommandEnvironment") -> MacroValue | None:
        """Always a guess, as each header's conditions are judged apart from the other headers."""
        closures = [self._closures.get(header) or self._list(header) for header in headers]
        definers = [path for path in self._definers.get(name, ()) if any(path in each for each in closures)]
        if not definers:
            return None
        truth, text = max((self._definition(name, path, environment) for path in sorted(definers)), key=itemgetter(0))
        # Such headers test many switches of their own, which are on far more often than a tree's options are.
        return MacroValue(None if truth is Truth.FALSE else text, False)

    def _list(self, header: str) -> frozenset[str]:
        closure = self._closures[header] = frozenset(self._walk.closure([header]))
        for path in closure - self._listed:
            for name in set().union(*self._directives(path).definitions.values()):
                self._definers.setdefault(name, []).append(path)
        self._listed |= closure
        return closure

    def _definition(self, name: str, path: str, environment: "CommandEnvironment") -> tuple[Truth, str]:
        if (name, path) not in self._values:
            alone = TranslationUnit(environment.for_unit(lambda name: True, {}, guesses_configuration=False))
            alone.read(path, follows_includes=False)
            file, visit = self._directives(path), alone.visits[path][0]
            definitions = [
                (visit.truth_at(file.directives[position][1]), position, run[name])
                for position, run in file.definitions.items()
                if name in run
            ]
            truth, _, text = max(definitions)
            self._values[name, path] = truth, text
        return self._values[name, path]


class CommandEnvironment:
    """The `Environment` of a translation unit."""

    def __init__(
        self,
        build: Build,
        command: Command,
        compiler: predefined.Compiler,
        walk: IncludeWalk,
        directives: Callable[[str], Directives],
    ) -> None:
        self.conditions = ConditionCache()
        self._build = build
        self.command = command
        self.compiler = compiler
        self.directives = directives
        self.find_header, self.forced_includes = walk.search.find, walk.search.forced_includes
        self._system_macros = SystemMacros(walk, directives)
        self._configuration = build.configuration_for(command)
        given = {name: MacroValue(text, True) for name, text in command.flags.macros}
        self._initial = predefined.predefined_macros(compiler) | given
        self._assumed: Mapping[str, MacroValue] = {}
        self._is_set_in_headers: Callable[[str], bool] = lambda name: True
        self._guesses_configuration = True
        self.skips_includer = False
        """Whether the unit starts at a header, and so misses what comes before its `#include`."""

    def for_unit(
        self, is_set_in_headers: Callable[[str], bool], assumed: Mapping[str, MacroValue], guesses_configuration: bool
    ) -> "CommandEnvironment":
        """`is_set_in_headers` says whether any header that the unit might include defines a macro."""
        environment = copy(self)
        environment._is_set_in_headers = is_set_in_headers
        environment._assumed = assumed
        environment._guesses_configuration = guesses_configuration
        return environment

    def initial_value(self, name: str) -> MacroValue | None:
        if value := self._assumed.get(name) or self._initial.get(name):
            return value
        if self._configuration and self._configuration.mentions(name):
            return MacroValue(self._configuration.macro_text(name), True)
        if self._configuration or not self.command.architecture or not name.startswith(PREFIX):
            return None
        values = self._build.default_values(self.command.architecture) if self._guesses_configuration else {}
        return MacroValue(Configuration(values).macro_text(name), False)

    def system_value(self, name: str, system_headers: Collection[str]) -> MacroValue | None:
        return self._system_macros.value(name, system_headers, self)

    def is_surely_absent(self, name: str, gap: Gap) -> bool:
        if self._configuration is not None and name.startswith(PREFIX):
            return gap < Gap.ALL_HEADERS or not self._is_set_in_headers(name)
        if not self.command.is_complete or gap >= Gap.UNKNOWN_HEADER or predefined.is_reserved(name):
            return False
        return (gap is Gap.NONE and not self.skips_includer) or not self._is_set_in_headers(name)

    def feature_test(self, name: str, argument: str) -> int:
        return predefined.feature_test(self.compiler, name, argument)
