"""Writing the files of the data folder. They quote source code and searches, so only their owner may read them."""

import fcntl
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial

from xnav.model import XnavError
from xnav.workspace.cache import data_folder
from xnav.workspace.text import describe

_open_private = partial(os.open, mode=0o600)


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Makes the file's folder, and holds off other writers of the file."""
    try:
        for folder in (data_folder(), os.path.dirname(path)):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            # A folder that is already there may be open to all. Some file systems have no modes to set.
            with suppress(OSError):
                os.chmod(folder, 0o700)
        with open(f"{path}.lock", "w", opener=_open_private) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except OSError as error:
        raise XnavError(f"cannot save {path}: {describe(error)}") from error


def replace_json(path: str, document: Mapping[str, object]) -> None:
    """Call this while the file is `locked`. A crash leaves the old contents."""
    draft = f"{path}.new"
    with suppress(FileNotFoundError):
        os.remove(draft)  # A draft that a crash left would keep its mode.
    with open(draft, "x", encoding="ascii", opener=_open_private) as file:
        json.dump(document, file, indent=1)
        file.flush()
        os.fsync(file.fileno())
    os.replace(draft, path)
