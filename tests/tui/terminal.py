"""A program on a real pseudo-terminal, with an emulated screen, for tests and benchmarks."""

import fcntl
import os
import re
import select
import struct
import subprocess
import sys
import termios
import time

import pyte

XNAV = [sys.executable, "-m", "xnav"]
PATIENCE_SECONDS = 30
# An installed package has its bytecode cached.
_NOT_INHERITED = ("COLUMNS", "LINES", "NO_COLOR", "PYTHONDONTWRITEBYTECODE")
# pyte prints the ends of these requests, which terminals answer or ignore.
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[<>]\d*u|\x1b\[\?\d+\$p")


class Terminal:
    def __init__(self, command, size=(120, 40), **environment):
        self.master, self._slave = os.openpty()
        self.modes_before = termios.tcgetattr(self._slave)
        self.output = b""
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self.resize(*size)
        inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            env={**inherited, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", **environment},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()
        os.close(self._slave)

    @property
    def lines(self):
        return self._screen.display

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def modes(self):
        return termios.tcgetattr(self._slave)

    def send(self, keys):
        os.write(self.master, keys if isinstance(keys, bytes) else keys.encode())

    def resize(self, width, height):
        self._screen.resize(height, width)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
            self.master = None

    def receive(self, timeout):
        """The next output, if any comes in time. `show` puts it on the screen."""
        return os.read(self.master, 1 << 16) if select.select([self.master], [], [], max(timeout, 0))[0] else b""

    def show(self, data):
        self.output += data
        self._stream.feed(_UNKNOWN_TO_PYTE.sub(b"", data))

    def wait_for(self, wanted, patience=PATIENCE_SECONDS):
        """Until the screen holds a text, or a function returns true."""
        deadline = time.monotonic() + patience
        while not (wanted() if callable(wanted) else wanted in self.screen):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{wanted!r} never came:\n{self.screen}")
            self.show(self.receive(0.02))

    def wait_for_exit(self):
        self.wait_for(lambda: self.process.poll() is not None)
        while data := self.receive(0):
            self.show(data)
        return self.process.returncode
