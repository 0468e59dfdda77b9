"""The Textual application. One widget shows the session's frame, and repaints only the rows that differ."""

import asyncio
import signal
from collections.abc import Callable
from itertools import groupby

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.app import App, ComposeResult, SuspendNotSupported
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from xnav.model import Location, XnavError
from xnav.tui import frame, freshness
from xnav.tui.actions import TABLE
from xnav.tui.controller import Controller
from xnav.tui.driver import Driver
from xnav.tui.keymap import Keymap
from xnav.tui.session import Session
from xnav.tui.spans import Line
from xnav.tui.themes import Theme, locale_is_utf8, to_ascii
from xnav.workspace.userdata_settings import UserSettings, settings_file

# Some terminals report these when they are pressed by themselves.
_MODIFIER_KEYS = ("_shift", "_control", "_alt", "_super", "_hyper", "_meta", "_lock")


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, theme: Theme, ascii_only: bool) -> None:
        super().__init__()
        self._theme = theme
        self._ascii_only = ascii_only
        self._lines: list[Line] = []
        self._strips: list[Strip] = []
        self.painted = asyncio.Event()

    def show(self, lines: list[Line], width: int) -> None:
        if len(lines) != len(self._lines) or self._strips[0].cell_length != width:
            self._lines, self._strips = lines, [self._strip(line, width) for line in lines]
            self.refresh()
            return
        changed = []
        for y, (old, new) in enumerate(zip(self._lines, lines, strict=True)):
            if old != new:
                self._strips[y] = self._strip(new, width)
                changed.append(Region(0, y, width - _same_at_end(old, new), 1))
        self._lines = lines
        if changed:
            self.painted.clear()
            self.refresh(*changed)

    def render_lines(self, crop: Region) -> list[Strip]:
        self.painted.set()
        strips = self._strips[crop.y : crop.bottom]
        strips += [Strip.blank(crop.right)] * (crop.height - len(strips))
        return [strip.crop_extend(crop.x, crop.right, None) for strip in strips]

    def _strip(self, line: Line, width: int) -> Strip:
        runs = groupby((span for span in line if span[0]), key=lambda span: self._theme.style(span[1]))
        segments = [Segment("".join(text for text, _ in run), style) for style, run in runs]
        if self._ascii_only:
            segments = [Segment(to_ascii(segment.text), segment.style) for segment in segments]
        return Strip(segments, width)


class NavigatorApp(App[BaseException | None], inherit_bindings=False):
    """Its result is the fault that ended it, if any."""

    TITLE = "xnav"
    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen { overflow: hidden; } Canvas { width: 100%; height: 100%; }"

    def __init__(self, root: str, target: Location | str | None, settings: UserSettings) -> None:
        try:
            # Before Textual takes NO_COLOR out of the environment.
            theme = Theme(settings.theme, settings.styles)
            self._keymap_table = Keymap(TABLE, settings.keys)
        except ValueError as error:
            raise XnavError(f"{settings_file()}: {error}") from error
        super().__init__(driver_class=Driver, ansi_color=True)
        self._root = root
        self._target = target
        self._canvas = Canvas(theme, not locale_is_utf8() if settings.ascii is None else settings.ascii)
        self._redraw_due = False
        self.controller: Controller | None = None

    def compose(self) -> ComposeResult:
        yield self._canvas

    def on_load(self) -> None:
        self.controller = Controller(Session(self._root, self._keymap_table, self), self._target)
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            asyncio.get_running_loop().add_signal_handler(number, self.stop)

    def on_unmount(self) -> None:
        if self.controller:
            self.controller.close()

    async def on_event(self, event: events.Event) -> None:
        """Input goes straight to the controller. Textual's own bindings and focus would reorder type-ahead."""
        controller = self.controller
        if controller and isinstance(event, events.AppFocus | events.AppBlur):
            # The user may be back from an editor. Textual would only repaint the screen.
            freshness.look_soon(controller.session)
        elif controller is None or not isinstance(event, events.InputEvent | events.Paste):
            await super().on_event(event)
            if controller and isinstance(event, events.Resize):
                controller.resize(*event.size)
                self._draw()
        elif isinstance(event, events.Key) and not event.key.endswith(_MODIFIER_KEYS):
            printable = event.is_printable and event.key != "space" and "+" not in event.key.removeprefix("shift+")
            controller.key(event.character if printable and event.character else event.key)
        elif isinstance(event, events.Paste):
            controller.paste(event.text)
        elif isinstance(event, events.MouseDown) and event.button == 1:
            controller.click(event.screen_x, event.screen_y)
        elif isinstance(event, events.MouseScrollDown | events.MouseScrollUp):
            controller.wheel(event.screen_x, event.screen_y, 1 if isinstance(event, events.MouseScrollDown) else -1)

    def redraw(self, everything: bool = False) -> None:
        if everything:
            self._canvas.refresh()
        if not self._redraw_due:
            self._redraw_due = True
            asyncio.get_running_loop().call_soon(self._draw)

    async def painted(self) -> None:
        self._draw()
        await self._canvas.painted.wait()

    def copy(self, text: str) -> None:
        self.copy_to_clipboard(text)

    def hand_over(self, work: Callable[[], None]) -> None:
        try:
            with self.suspend():
                work()
        except SuspendNotSupported as error:
            raise XnavError("This terminal cannot be handed to another program.") from error
        self.redraw(everything=True)

    def stop(self, error: BaseException | None = None) -> None:
        self.exit(error)

    def _draw(self) -> None:
        self._redraw_due = False
        if self.controller and min(self.controller.size) > 0:
            try:
                self._canvas.show(frame.draw(self.controller.session, *self.controller.size), self.controller.size[0])
            except Exception as error:
                self.stop(error)


def _same_at_end(old: Line, new: Line) -> int:
    """How many cells at the end of a row need not be sent again."""
    cells = 0
    for (old_text, old_style), (text, style) in zip(reversed(old), reversed(new), strict=False):
        if (old_text, old_style) != (text, style):
            blank = min(len(text) - len(text.rstrip(" ")), len(old_text) - len(old_text.rstrip(" ")))
            return cells + blank * (old_style == style)
        cells += cell_len(text)
    return min(cells, sum(cell_len(text) for text, _ in new) - 1)
