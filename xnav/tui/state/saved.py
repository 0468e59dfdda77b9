"""What lasts from one run to the next: bookmarks, the last place, and what was typed into prompts."""

from collections.abc import Sequence

from xnav.tui.panes.document import Document, find_line
from xnav.workspace.userdata import HISTORY_LENGTH, Mark, Saved, UserData


class SavedState:
    """The user's data as it was last read. Reading and writing raise XnavError if the file cannot be used."""

    def __init__(self, root: str) -> None:
        self._file = UserData(root)
        self._saved = Saved([], None, {})

    def load(self) -> None:
        self._saved = self._file.load()

    @property
    def bookmarks(self) -> list[Mark]:
        return self._saved.bookmarks

    @property
    def last_place(self) -> Mark | None:
        return self._saved.last_place

    def bookmarks_in(self, document: Document) -> list[tuple[int, Mark]]:
        """Each with the line that it has moved to."""
        marks = (mark for mark in self.bookmarks if mark.path == document.path)
        return [(find_line(mark.text, mark.line, document.lines), mark) for mark in marks]

    def add_bookmark(self, mark: Mark) -> None:
        self._file.add_bookmark(mark)
        self.load()

    def remove_bookmark(self, mark: Mark) -> None:
        self._file.remove_bookmark(mark)
        self.load()

    def save_place(self, mark: Mark) -> None:
        self._file.save_place(mark)

    def prompt_history(self, prompt: str) -> Sequence[str]:
        return self._saved.history.get(prompt, ())

    def add_to_prompt_history(self, prompt: str, text: str) -> None:
        """It is kept for this run even if it cannot be written."""
        if text.strip():
            earlier = [old for old in self.prompt_history(prompt) if old != text]
            self._saved.history[prompt] = [*earlier, text][-HISTORY_LENGTH:]
            self._file.add_history(prompt, text)
