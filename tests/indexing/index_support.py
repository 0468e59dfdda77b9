import contextlib
import os
import pathlib
import subprocess
import sys
import time

from xnav.indexing.status import status_of

PRELUDE_SCRIPT = f"""
import os, sys
sys.path.insert(0, {str(pathlib.Path(__file__).parents[2])!r})
from tests.indexing import toy_extractor
from xnav.indexing import extraction
from xnav.indexing import facts_cache
from xnav.indexing import scanning
from xnav.indexing.index import Index
extraction.declarations_of = toy_extractor.extract
"""


def start_script(script, *arguments, **options):
    """Run Python in another process, with `Index` and the toy extractor at hand."""
    command = [sys.executable, "-P", "-c", PRELUDE_SCRIPT + script, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def everything(index, words):
    """All that an index can say about a tree."""
    paths = list(index.paths())
    index.ensure(paths)
    return {
        "files": {
            path: (
                index.read(path),
                index.facts(path),
                index.includes(path),
                index.includers(path),
                sorted(index.visible(path)),
            )
            for path in paths
        },
        "words": {word: (sorted(index.words.files(word)), list(index.words.listed(word[:2]))) for word in words},
        "declaring": {
            word: sorted(p for p in index.files_declaring(word) if f"int {word}".encode() in (index.facts(p) or b""))
            for word in words
        },
        "skipped": status_of(index).skipped,
    }


def skipped(index):
    return dict(status_of(index).skipped)


def git(root, *arguments):
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"]
    command = ["git", "-C", str(root), *settings, *arguments]
    return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout


def commit_all(root, message="Start"):
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", message)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return outcome


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


@contextlib.contextmanager
def ordinary_user(*folders):
    """Make permissions count, though the tests run as root."""
    if os.geteuid() != 0:
        yield
        return
    nobody = 65534
    for folder in map(pathlib.Path, folders):
        for path in (folder, *folder.rglob("*")):
            os.chown(path, nobody, -1)
    os.seteuid(nobody)
    try:
        yield
    finally:
        os.seteuid(0)
