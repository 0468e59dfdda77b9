"""The `xnav` program: picks the command, and turns every way of ending into an exit status."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from xnav.cli.arguments import parse
from xnav.cli.messages import FAILED, say
from xnav.faults import contain
from xnav.model import XnavError

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
        if os.path.basename(sys.argv[0]) == "cscope":
            arguments = ["cscope", *arguments]
        # A question makes millions of long-lived objects: looking for garbage among them took a fifth of its time.
        gc.set_threshold(100_000, 20, 100)
        atexit.register(gc.freeze)
    _prepare_streams()
    try:
        status = _run(list(arguments))
        sys.stdout.flush()
    except XnavError as error:
        say(str(error))
        return FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return 0
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
        _discard_output()
        return FAILED
    except Exception as error:
        say(contain(error))
        _discard_output()
        return FAILED
    return status


def _run(arguments: list[str]) -> int:
    command, options = parse(arguments)
    module, _, function = command.handler.rpartition(".")
    status: int = getattr(import_module(f"xnav.cli.{module}"), function)(options)
    return status


def _prepare_streams() -> None:
    """Pipes carry UTF-8, and file names that are not UTF-8 pass unchanged. A terminal gets its own encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper) and isinstance(sys.stdout.buffer, io.RawIOBase):
        # Under PYTHONUNBUFFERED, what is left of a write that a signal cuts short would be lost.
        sys.stdout = open(sys.stdout.fileno(), "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            if stream.isatty():
                stream.reconfigure(errors="replace")
            else:
                stream.reconfigure(encoding="utf-8", errors="surrogateescape")


def _discard_output() -> None:
    """Python flushes standard output as it exits, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
