"""Textual's terminal driver, made to survive what real connections do."""

import codecs
import os
import re
import select
import signal
from contextlib import suppress

from textual import events

# Textual has no public parser of terminal input, so pyproject.toml pins the release that this was tested with.
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

ESCAPE_SECONDS = 0.05
"""How long an Escape waits for the rest of a sequence."""
_LONE_ESCAPE = re.compile("\x1b(?=[^[O])")


class Driver(LinuxDriver):
    def write(self, data: str) -> None:
        """Textual's writer thread dies with the connection, and its full queue then blocks the exit."""
        rest = memoryview(data.encode("utf-8", "replace"))
        with suppress(OSError):
            while rest:
                select.select([], [1], [])
                with suppress(BlockingIOError):
                    rest = rest[os.write(1, rest) :]

    def run_input_thread(self) -> None:
        """Unlike Textual's own, this takes any bytes, ends with the connection, and keeps the keys after an Escape."""
        parser = XTermParser()
        decode = codecs.getincrementaldecoder("utf-8")("ignore").decode
        held = ""
        while not self.exit_event.is_set():
            if not select.select([self.fileno], [], [], ESCAPE_SECONDS)[0]:
                if held:
                    self.process_message(events.Key("escape", None))
                held, messages = "", list(parser.tick())
            elif data := self._read():
                text = held + decode(data)
                held = "\x1b" * text.endswith("\x1b")
                messages = []
                for number, part in enumerate(_LONE_ESCAPE.split(text)):
                    messages += [events.Key("escape", None)] * bool(number)
                    part = part.removesuffix("\x1b")
                    messages += parser.feed(part) if part else []
            else:
                return os.kill(os.getpid(), signal.SIGHUP)
            for message in messages:
                self.process_message(message)

    def _read(self) -> bytes:
        try:
            return os.read(self.fileno, 4096)
        except OSError:
            return b""
