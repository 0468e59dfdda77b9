"""Call paths, and steering them: the next path, by way of a function, or around one."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from xnav.model import Location, Row, XnavError
from xnav.tui.background import list_filling
from xnav.tui.commands import graphs, pickers, selection
from xnav.tui.panes.graph import Graph
from xnav.tui.panes.tracked_symbol import TrackedSymbol
from xnav.tui.panes.views import Navigator
from xnav.tui.state.session import Session


class _Route:
    """The paths between two functions under some conditions. Each is found when it is first asked for."""

    def __init__(
        self,
        source: TrackedSymbol,
        target: TrackedSymbol,
        via: Sequence[TrackedSymbol] = (),
        avoid: Sequence[TrackedSymbol] = (),
    ) -> None:
        self.source, self.target, self.via, self.avoid = source, target, via, avoid
        self._found: list[list[Row]] = []
        self._rest: Iterator[list[Row]] = iter(())
        self._valid_for: Hashable = None

    def path(self, navigator: Navigator, number: int, generation: int) -> list[Row]:
        """The path of this number, from 0, while the files are of that generation. It is empty after the last."""
        if self._valid_for != generation:
            via, avoid = ([each.symbol for each in group] for group in (self.via, self.avoid))
            self._found = []
            self._rest = navigator.call_paths(self.source.symbol, self.target.symbol, via=via, avoid=avoid)
        # A search that is cancelled cannot go on, so it counts as valid only once it has paused in good order.
        self._valid_for = None
        while len(self._found) <= number and (path := next(self._rest, None)):
            self._found.append(path)
        self._valid_for = generation
        return self._found[number] if number < len(self._found) else []

    def conditions(self) -> str:
        groups = {"via": self.via, "avoiding": self.avoid}
        named = (f"{word} {', '.join(each.symbol.name for each in group)}" for word, group in groups.items() if group)
        return " ".join(named)


class _CallPath(Graph):
    context = "path"

    def __init__(self, session: Session, route: _Route, number: int) -> None:
        source, target, key = route.source.symbol, route.target.symbol, session.keymap.key
        title = f"Call path {number + 1}" if number else "Call path"
        advice = f"{key('back')} goes back." if route.conditions() else f"Try {key('callers')} on {target.name}."
        super().__init__(
            f"{title} from {source.name} to {target.name}",
            graphs.root_at(route.source, lambda nav, _: [route.path(nav, number, self.generation)]),
            graphs.CALLEES,
            f"No chain of calls was found. {advice}",
            subjects=[route.source, route.target, *route.via, *route.avoid],
            chain=True,
        )
        self.footnote = route.conditions()
        self.route = route
        self.number = number


async def call_path(session: Session) -> None:
    source = await graphs.function_in_focus(session, pointers=False)
    _pick_route(session, f"Call path from {source.symbol.qualified} to", lambda target: _Route(source, target))


async def next_path(session: Session, direction: int) -> None:
    shown = await _shown_path(session)
    number = shown.number + direction
    if number < 0:
        return session.say("This is the first path.")
    if not await session.ask(lambda nav: shown.route.path(nav, number, shown.generation)):
        return session.say("There is no other path.")
    list_filling.show(session, _CallPath(session, shown.route, number))


async def via(session: Session) -> None:
    route = (await _shown_path(session)).route
    _pick_route(session, "By way of", lambda stop: _Route(route.source, route.target, [*route.via, stop], route.avoid))


async def avoid(session: Session) -> None:
    """Avoid the selected function. On either end of the path, ask which."""
    shown = await _shown_path(session)
    route = shown.route

    def avoiding(function: TrackedSymbol) -> _Route:
        return _Route(route.source, route.target, route.via, [*route.avoid, function])

    if shown.cursor in (0, len(shown.items) - 1):
        return _pick_route(session, "Avoiding", avoiding)
    list_filling.show(session, _CallPath(session, avoiding(await selection.subject(session)), 0))


async def _shown_path(session: Session) -> _CallPath:
    await session.tasks.finish("stream")
    if not isinstance(session.results, _CallPath):
        raise XnavError(f"No call path is on show. {session.keymap.key('call_path')} finds one.")
    return session.results


def _pick_route(session: Session, label: str, route_with: Callable[[TrackedSymbol], _Route]) -> None:
    async def chosen(location: Location) -> None:
        symbol = await session.ask(lambda nav: nav.symbol_at(location))
        if symbol is None or symbol.kind not in graphs.CALLABLE_KINDS:
            raise XnavError("A call path leads only through functions.")
        list_filling.show(session, _CallPath(session, route_with(await selection.subject_of(session, symbol)), 0))

    pickers.pick_symbol(session, label, chosen, functions_only=True)
