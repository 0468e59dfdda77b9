"""The Textual application: it hands input to the controller, and the session's frame to the canvas."""

import asyncio
import signal
from collections.abc import Callable

from textual import events
from textual.app import App, ComposeResult, SuspendNotSupported

from xnav.model import BuildOptions, Location, XnavError
from xnav.tui.actions import TABLE
from xnav.tui.background import file_watching
from xnav.tui.commands import other_programs
from xnav.tui.controller import Controller
from xnav.tui.keymap import Keymap
from xnav.tui.panes.views import Start
from xnav.tui.screen import frame
from xnav.tui.state.session import Session
from xnav.tui.terminal.canvas import Canvas, ColumnBreak
from xnav.tui.terminal.driver import Driver
from xnav.tui.terminal.themes import Theme, locale_is_utf8
from xnav.workspace.userdata_settings import UserSettings, settings_file

# Some terminals report these when they are pressed by themselves.
_MODIFIER_KEYS = ("_shift", "_control", "_alt", "_super", "_hyper", "_meta", "_lock")


class NavigatorApp(App[BaseException | None], inherit_bindings=False):
    """Its result is the fault that ended it, if any."""

    TITLE = "xnav"
    ENABLE_COMMAND_PALETTE = False
    CSS = """
        Screen { overflow: hidden; layers: behind front; }
        Canvas { layer: front; width: 100%; height: 100%; }
        ColumnBreak { layer: behind; width: 100%; height: 100%; }
    """

    def __init__(
        self,
        root: str,
        target: Location | str | Start | None,
        settings: UserSettings,
        build: BuildOptions | None = None,
    ) -> None:
        try:
            # Before Textual takes NO_COLOR out of the environment.
            theme = Theme(settings.theme, settings.styles)
            self._keymap_table = Keymap(TABLE, settings.keys)
        except ValueError as error:
            raise XnavError(f"{settings_file()}: {error}") from error
        super().__init__(driver_class=Driver, ansi_color=True)
        self._root = root
        self._build = build
        self._target = target
        self._deepens = settings.deepen
        self._canvas = Canvas(theme, not locale_is_utf8() if settings.ascii is None else settings.ascii)
        self._column_break = ColumnBreak()
        self._redraw_due = False
        self.controller: Controller | None = None

    def compose(self) -> ComposeResult:
        yield self._column_break
        yield self._canvas

    def on_load(self) -> None:
        session = Session(self._root, self._keymap_table, self, self._build)
        session.project.deepens = self._deepens
        self.controller = Controller(session, self._target)
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            asyncio.get_running_loop().add_signal_handler(number, self.stop)

    def on_mount(self) -> None:
        # The driver has just set its own handler, which turns SIGTSTP into a SIGSTOP that may never be undone.
        signal.signal(signal.SIGTSTP, self._on_stop_signal)

    def on_unmount(self) -> None:
        if self.controller:
            self.controller.close()

    async def on_event(self, event: events.Event) -> None:
        """Input goes straight to the controller. Textual's own bindings and focus would reorder type-ahead."""
        controller = self.controller
        if controller and isinstance(event, events.AppFocus | events.AppBlur):
            # The user may be back from an editor. Textual would only repaint the screen.
            file_watching.refresh_soon(controller.session)
        elif controller is None or not isinstance(event, events.InputEvent | events.Paste):
            await super().on_event(event)
            if controller and isinstance(event, events.Resize):
                controller.resize(*event.size)
                self._column_break.styles.width = controller.session.layout.usual_source_x or event.size.width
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
                # Ctrl+Z in an editor stops the whole job at once.
                handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
                try:
                    work()
                finally:
                    signal.signal(signal.SIGTSTP, handler)
        except SuspendNotSupported as error:
            raise XnavError("This terminal cannot be handed to another program.") from error
        self.redraw(everything=True)

    def stop(self, error: BaseException | None = None) -> None:
        self.exit(error)

    def _on_stop_signal(self, *_: object) -> None:
        if self.controller:
            asyncio.get_running_loop().call_soon_threadsafe(other_programs.suspend, self.controller.session)

    def _draw(self) -> None:
        self._redraw_due = False
        if self.controller and min(size := self.controller.session.layout.size) > 0:
            self._canvas.show(frame.draw(self.controller.session), size[0])
