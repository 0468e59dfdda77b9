"""The only place that starts git. A repository's own configuration can name programs to run, and none is run."""

import os

from xnav.model import XnavError
from xnav.workspace.text import describe

TIMEOUT_SECONDS = 300


def without_filters(root: str) -> list[str]:
    """Settings that switch off every clean filter, through which blame would pass the file on disk."""
    keys = run_git(root, "config", "--list", "--name-only", "-z").split("\0")
    drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    if any("=" in driver for driver in drivers):
        raise XnavError("git: this repository has a filter that cannot be switched off")
    return [f"{driver}.{setting}" for driver in drivers for setting in ("clean=", "process=", "required=false")]


def run_git(root: str, *arguments: str, overrides: list[str] | None = None) -> str:
    import subprocess

    command = ["git", "-C", root, "--no-pager", "--no-optional-locks", "--literal-pathspecs"]
    for setting in ("core.fsmonitor=", f"core.hooksPath={os.devnull}", *(overrides or ())):
        command += ["-c", setting]
    # Inside a hook, git's variables describe another repository.
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    # A partial clone fetches what it lacks, through a transport that its configuration chooses.
    environment |= {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
    try:
        done = subprocess.run(
            [*command, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=TIMEOUT_SECONDS,
        )
    except FileNotFoundError:
        raise XnavError("git is not installed") from None
    except OSError as error:
        raise XnavError(f"git: {describe(error)}") from None
    except subprocess.TimeoutExpired:
        raise XnavError(f"git gave no answer within {TIMEOUT_SECONDS} seconds") from None
    except ValueError:
        raise XnavError("git cannot be asked about text that holds a NUL") from None
    if done.returncode:
        complaint = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
        raise XnavError(f"git: {complaint or f'failed with status {done.returncode}'}")
    return os.fsdecode(done.stdout)


_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG")
