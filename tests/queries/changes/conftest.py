import pytest

from xnav.model.changes import ChangeRequest


@pytest.fixture
def change_of(make_repository):
    """Commits some files, then makes replacements in them on disk."""
    opened = []

    def open_(files, *replacements):
        repository = make_repository(files)
        for old, new in replacements:
            assert any(old in text for text in files.values())
            files = {path: text.replace(old, new) for path, text in files.items()}
        repository.write(files)
        opened.append(repository.navigator().change(ChangeRequest()))
        return opened[-1]

    yield open_
    for change in opened:
        change.close()
