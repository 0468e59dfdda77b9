"""Containing unexpected exceptions, so that a fault in xnav costs as little of an answer as it can."""

import os

from xnav.model import Cancelled, XnavError

_PACKAGE = os.path.dirname(os.path.abspath(__file__)) + os.sep
_NOTE = "raised in a worker process"


def contain(error: Exception) -> str:
    """Describe an unexpected exception in one line that is enough to report it.

    Errors that are meant for the user are raised again, as are those of the index, which is then rebuilt. So is every
    exception with `XNAV_STRICT=1`.
    """
    is_of_index = any(kind.__module__ == "apsw" for kind in type(error).__mro__)
    if is_of_index or isinstance(error, XnavError | Cancelled) or os.environ.get("XNAV_STRICT") == "1":
        raise error
    detail = str(error).partition("\n")[0][:200]
    return f"internal error{_place(error)}: {type(error).__name__}" + (f": {detail}" if detail else "")


def for_another_process(error: Exception) -> Exception:
    """The exception, with a note of where it was raised. Pickling keeps notes, and loses the traceback."""
    error.add_note(_NOTE + _place(error))
    return error


def _place(error: Exception) -> str:
    """The innermost line of xnav's own that the exception passed through."""
    for note in getattr(error, "__notes__", ()):
        if note.startswith(_NOTE):
            return str(note).removeprefix(_NOTE)
    place, frame = "", error.__traceback__
    while frame is not None:
        filename = frame.tb_frame.f_code.co_filename
        if filename.startswith(_PACKAGE):
            place = f" at xnav/{filename.removeprefix(_PACKAGE)}:{frame.tb_lineno}"
        frame = frame.tb_next
    return place
