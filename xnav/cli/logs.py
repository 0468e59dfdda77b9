"""The command that walks a log."""

import sys
from argparse import Namespace

from xnav.cli.invocation import Invocation, answer_each
from xnav.model import XnavError
from xnav.workspace.text import MAX_FILE_BYTES, clean_text, describe


def trace(options: Namespace) -> int:
    def answer(run: Invocation, given: str) -> int:
        path = given if given == "-" else run.tree.existing(given) or given
        return run.printer.print(given, run.navigator.trace(read_log(path)))

    return answer_each(options, options.operands, answer)


def read_log(path: str) -> str:
    """The text of a file or a pipe, or for `-` of standard input."""
    try:
        if path == "-":
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with open(path, "rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise XnavError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        return clean_text(data).decode("utf-8", "surrogateescape")
    except OSError as error:
        raise XnavError(f"{path}: {describe(error)}") from None
    except UnicodeError as error:
        raise XnavError(f"{path}: not valid {getattr(error, 'encoding', 'UTF-16')} text") from None
