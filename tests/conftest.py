import itertools
import shutil

import pytest


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's own index, settings and bookmarks, and let no fault be contained."""
    home = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("XNAV_STRICT", "1")
    monkeypatch.setenv("XNAV_CACHE", str(home / "cache"))
    for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))


@pytest.fixture
def make_tree(tmp_path):
    numbers = itertools.count()

    def make(files):
        root = tmp_path / f"tree{next(numbers)}"
        root.mkdir()
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return make


@pytest.fixture
def open_tree(make_tree):
    from xnav.queries.front_end import FrontEndNavigator as Navigator

    opened = []

    def open_(files):
        navigator = Navigator(str(make_tree(files)), jobs=1)
        opened.append(navigator)
        navigator.refresh()
        return navigator

    yield open_
    for navigator in opened:
        navigator.close()


@pytest.fixture
def make_repository(make_tree):
    """Makes a git repository with one commit for each set of files."""
    from tests.repositories import Repository

    if not shutil.which("git"):
        pytest.skip("git is not installed")
    made = []

    def make(*commits):
        made.append(Repository(make_tree({})))
        made[-1].git("init", "-q", "--initial-branch=main")
        for number, files in enumerate(commits, 1):
            made[-1].commit(files, f"Commit {number}")
        return made[-1]

    yield make
    for repository in made:
        repository.close()
