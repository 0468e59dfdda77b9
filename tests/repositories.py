"""Small git repositories with a history, for tests."""

import itertools
import os
import subprocess
from pathlib import Path

from xnav.queries.front_end import FrontEndNavigator as Navigator

_clock = itertools.count(1_600_000_000, 60)


class Repository:
    def __init__(self, root):
        self.root = root
        self._navigators = []

    def git(self, *arguments, check=True):
        date = f"{next(_clock)} +0000"
        environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
        environment |= {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"]
        command = ["git", "-C", str(self.root), *settings, *map(str, arguments)]
        return subprocess.run(command, env=environment, check=check, capture_output=True, text=True).stdout

    def write(self, files):
        """A file whose content is None is deleted, and one whose content is a `Path` becomes a link to that."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None or isinstance(content, Path) or path.is_symlink():
                path.unlink(missing_ok=content is not None)
            if isinstance(content, Path):
                path.symlink_to(content)
            elif content is not None:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, subject="Change"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD").strip()

    def navigator(self, folder="", **options):
        """A refreshed navigator, whose notices are collected in `notices`."""
        notices = []
        navigator = Navigator(str(self.root / folder), jobs=1, on_notice=notices.append, **options)
        navigator.notices = notices
        self._navigators.append(navigator)
        navigator.refresh()
        return navigator

    def close(self):
        for navigator in self._navigators:
            navigator.close()
