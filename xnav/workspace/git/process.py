"""The only place that starts git. A repository's own configuration can name programs to run, and none is run."""

import os
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import IO

from xnav.model import XnavError
from xnav.workspace.text import describe

TIMEOUT_SECONDS = 300


def without_filters(root: str) -> list[str]:
    """Settings that switch off every clean filter, through which git would pass a file on disk to compare it."""
    keys = run_git(root, "config", "--list", "--name-only", "-z").split("\0")
    drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    if any("=" in driver for driver in drivers):
        raise XnavError("git: this repository has a filter that cannot be switched off")
    return [f"{driver}.{setting}" for driver in drivers for setting in ("clean=", "process=", "required=false")]


def run_git(
    root: str, *arguments: str, overrides: Sequence[str] = (), index_file: str = "", standard_input: str = ""
) -> str:
    """All that a git command prints. Raises `XnavError` with git's own complaint if it fails."""
    import subprocess

    with closing(GitProcess(root, *arguments, overrides=overrides, index_file=index_file)) as git:
        try:
            output, complaint = git.process.communicate(os.fsencode(standard_input), TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            raise XnavError(f"git gave no answer within {TIMEOUT_SECONDS} seconds") from None
        if git.process.returncode:
            raise _failure(complaint, git.process.returncode)
    return os.fsdecode(output)


class GitProcess:
    """A running git command, for output that is read as it comes. Closing it ends the command."""

    def __init__(self, root: str, *arguments: str, overrides: Sequence[str] = (), index_file: str = "") -> None:
        from subprocess import PIPE, Popen

        command = ["git", "-C", root, "--no-pager", "--no-optional-locks", "--literal-pathspecs"]
        for setting in ("core.fsmonitor=", f"core.hooksPath={os.devnull}", *overrides):
            command += ["-c", setting]
        # Inside a hook, git's variables may describe another repository.
        environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
        if index_file:
            environment["GIT_INDEX_FILE"] = index_file
        # A partial clone fetches what it lacks, through a transport that its configuration chooses.
        environment |= {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
        try:
            self.process = Popen([*command, *arguments], stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment)
        except FileNotFoundError:
            raise XnavError("git is not installed") from None
        except OSError as error:
            raise XnavError(f"git: {describe(error)}") from None
        except ValueError:
            raise XnavError("git cannot be asked about text that holds a NUL") from None
        assert self.process.stdin and self.process.stdout and self.process.stderr
        self.input: IO[bytes] = self.process.stdin
        self.output: IO[bytes] = self.process.stdout
        self._complaints: IO[bytes] = self.process.stderr

    def check(self) -> None:
        """Once the output has ended, raise git's complaint if it failed."""
        complaint = self._complaints.read()
        if self.process.wait():
            raise _failure(complaint, self.process.returncode)

    def close(self) -> None:
        self.process.kill()
        for pipe in (self.input, self.output, self._complaints):
            with suppress(BrokenPipeError):
                pipe.close()
        self.process.wait()


def repository_of(root: str, path: str) -> tuple[str, str]:
    """The folder in which to ask git about a file, and the file's path from there. It may be in a submodule."""
    folder = os.path.dirname(path)
    while folder.strip("/") and not os.path.exists(os.path.join(root, folder, ".git")):
        folder = os.path.dirname(folder)
    return (os.path.join(root, folder), os.path.relpath(path, folder)) if folder else (root, path)


def unquoted(name: str) -> str:
    """A file's name as it is, where git may have written it as a C string."""
    if not name.startswith('"'):
        return name
    return os.fsdecode(os.fsencode(name.strip('"')).decode("unicode_escape", "replace").encode("latin-1", "replace"))


def _failure(complaint: bytes, status: int) -> XnavError:
    lines = [line for line in os.fsdecode(complaint).strip().split("\n") if not line.startswith("warning: ")]
    cause = lines[0].removeprefix("fatal: ") if lines else ""
    if cure := next((line.strip() for line in lines if "--add safe.directory" in line), None):
        cause += f"; if you trust it, run `{cure}`"
    return XnavError(f"git: {cause or f'failed with status {status}'}")


_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG")
