import shutil

import pytest

from tests.tui.headless import SAMPLE, Headless, finish_index


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("NO_COLOR", "TEXTUAL_THEME", "VISUAL", "EDITOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def sample(tmp_path):
    """A copy of the sample project that a test may edit."""
    return shutil.copytree(SAMPLE, tmp_path / "relay")


@pytest.fixture
def browse(make_tree, request):
    """Open the navigator on some files, on a folder, or on the sample project."""
    opened = []

    def start(target=None, files=None, *, root=None, indexed=True, **options):
        root = root or (request.getfixturevalue("sample") if files is None else make_tree(files))
        if indexed:
            finish_index(root)
        opened.append(Headless(root, target, **options))
        return opened[-1].press()

    yield start
    for navigator in opened:
        navigator.close()
