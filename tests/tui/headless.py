"""The navigator without Textual or a terminal, for tests and benchmarks."""

import asyncio
import re
from pathlib import Path

from xnav.indexing.index import Index
from xnav.tui.actions import TABLE
from xnav.tui.controller import Controller
from xnav.tui.keymap import Keymap
from xnav.tui.panes.views import Start
from xnav.tui.screen import frame
from xnav.tui.state.session import Session
from xnav.tui.target import starting_point

SAMPLE = Path(__file__).parents[2] / "sample"
PATIENCE_SECONDS = 60


def split_keys(keys):
    """`sFoo<enter>r` as the keys s, F, o, o, enter and r."""
    return [
        named or ("space" if char == " " else char) for named, char in re.findall(r"<([a-z][a-z+_0-9]+)>|(.)", keys)
    ]


def finish_index(root):
    """Sooner than the navigator's background process would."""
    index = Index(str(root))
    index.refresh()
    index.complete()
    index.close()


class Headless:
    def __init__(self, root, target=None, size=(120, 40), keys=None, table=TABLE, build=None):
        self.root = Path(root)
        self.copied = []
        self.stopped = False
        self._runner = asyncio.Runner()
        start = target if isinstance(target, Start) else starting_point(str(root), target)
        self.run(self._start(start, size, Keymap(table, keys or {}), build))

    async def _start(self, target, size, keymap, build):
        self.session = Session(str(self.root), keymap, self, build)
        self.controller = Controller(self.session, target)
        self.controller.resize(*size)

    def run(self, work):
        try:
            return self._runner.run(asyncio.wait_for(work, PATIENCE_SECONDS))
        except TimeoutError:
            raise TimeoutError(f"still running: {self.session.tasks.names()}\n{self.screen}") from None

    def press(self, keys=""):
        """Type the keys in one burst, and wait until everything that they started is done."""

        async def burst():
            for key in split_keys(keys):
                self.controller.key(key)
            await self.controller.settled()

        self.run(burst())
        if isinstance(self.stopped, BaseException):
            raise self.stopped
        return self

    def wait_until(self, condition):
        async def poll():
            while not condition():
                await asyncio.sleep(0.01)

        self.run(poll())
        return self.press()

    def close(self):
        async def close():
            self.controller.close()

        if not self.session.navigator_thread.closing:
            self.run(close())
            self._runner.close()

    @property
    def frame(self):
        lines = frame.draw(self.session)
        if isinstance(self.stopped, BaseException):
            raise self.stopped
        return lines

    @property
    def screen(self):
        return "\n".join("".join(text for text, _ in line) for line in self.frame)

    @property
    def message(self):
        return self.session.display.message[0] if self.session.display.message else ""

    @property
    def here(self):
        """The file, and the cursor's line with `|` at the cursor."""
        source = self.session.source
        text = source.text_line.text
        return f"{source.document.path}: " + f"{text[: source.index]}|{text[source.index :]}".strip()

    @property
    def listed(self):
        """The list pane's items: headings and files by name, rows by their text, graph nodes indented."""
        return [
            node.rows[0].text.strip() if node.kind == "line" else "  " * node.depth * (node.kind != "file") + node.name
            for node in self.session.results.items
        ]

    def styled(self, style):
        """The texts on screen that have this style."""
        return [text for line in self.frame for text, styles in line if style in styles.split()]

    def redraw(self, everything=False):
        pass

    async def painted(self):
        pass

    def copy(self, text):
        self.copied.append(text)

    def hand_over(self, work):
        work()

    def stop(self, error=None):
        self.stopped = error or True
