"""The `xnav` program: picks the command, and turns every way of ending into an exit status."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from xnav.cli.arguments import parse
from xnav.cli.messages import FAILED, say
from xnav.cli.streams import discard_unwritable_output, prepare_streams
from xnav.faults import contain
from xnav.garbage import collect_mostly_the_young
from xnav.model import XnavError

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
        if os.path.basename(sys.argv[0]) == "cscope":
            arguments = ["cscope", *arguments]
        collect_mostly_the_young()
        atexit.register(gc.freeze)
    prepare_streams()
    try:
        status = _run(list(arguments))
        sys.stdout.flush()
    except XnavError as error:
        say(str(error))
        return FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        discard_unwritable_output()
        return 0
    except OSError as error:
        cause = "standard input or output is closed" if error.errno == errno.EBADF else error.strerror or str(error)
        say(f"{error.filename}: {cause}" if error.filename else cause)
        discard_unwritable_output()
        return FAILED
    except Exception as error:
        say(contain(error))
        discard_unwritable_output()
        return FAILED
    return status


def _run(arguments: list[str]) -> int:
    if os.name != "posix":
        raise XnavError("xnav needs a POSIX system, such as Linux, macOS or WSL")
    try:
        command, options = parse(arguments)
    except SystemExit:
        sys.stdout.flush()  # The help has been printed, and that can fail too.
        raise
    module, _, function = command.handler.rpartition(".")
    status: int = getattr(import_module(f"xnav.cli.{module}"), function)(options)
    return status
