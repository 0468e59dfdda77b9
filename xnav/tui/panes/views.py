"""Which state of the tree is being looked at: the files on disk, a revision, or either side of a change."""

import sys
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from xnav.model import Row
from xnav.model.changes import ChangeRequest
from xnav.tui.panes.nodes import Node

if TYPE_CHECKING:
    from xnav.queries.front_end import Change, FrontEndNavigator

Navigator: TypeAlias = "FrontEndNavigator"
"""For annotations. The class itself is imported only after the first paint."""


class View:
    """It is only a recipe until a question is asked, so any number can lie in the history and in lists.

    `navigator`, `change` and `close` belong to the navigator's thread.
    """

    def __init__(self, label: str = "", *, revision: str | None = None, request: ChangeRequest | None = None) -> None:
        self.label = label
        """What the status line calls it. Empty for the files on disk."""
        self.revision = revision
        self.request = request
        self.subject = ""
        """That of the commit, if it is one commit's change."""
        self.paths: list[str] = []
        """All its text files, once they have been asked for."""
        self.new, self.old = Side(self, is_old=False), Side(self, is_old=True)
        self._navigator: Navigator | None = None
        self._change: Change | None = None

    @property
    def is_review(self) -> bool:
        return self.request is not None

    @property
    def is_proposed(self) -> bool:
        """Whether it is the review of a patch that the tree need not hold."""
        return self.request is not None and self.request.is_proposed

    @property
    def is_on_disk(self) -> bool:
        """Whether its new side is the work tree."""
        return self.request.is_on_disk if self.request else self.revision is None

    @property
    def change(self) -> "Change":
        """For a question that was put to one of its sides."""
        assert self._change is not None
        return self._change

    def navigator(self, disk: Navigator, is_old: bool) -> Navigator:
        if self.request is not None:
            self._change = self._change or disk.change(self.request)
            return self._change.old if is_old else self._change.new
        if self.revision is not None:
            self._navigator = self._navigator or disk.at(self.revision)
        return self._navigator or disk

    def close(self) -> None:
        """It is opened again by the next question."""
        for opened in (self._navigator, self._change):
            if opened:
                opened.close()
        self._navigator = self._change = None


class Side(NamedTuple):
    """What one navigator answers for. Only a change has an old side."""

    view: View
    is_old: bool

    @property
    def is_on_disk(self) -> bool:
        return self.view.is_on_disk and not self.is_old


DISK = View().new


class ChangeNode(Node):
    """A row that leads to the first changed line from its own place up to `last_line`, on a side of its own."""

    __slots__ = ("last_line", "side")

    def __init__(self, key: Hashable, name: str, kind: str, row: Row, side: Side, last_line: int = sys.maxsize) -> None:
        super().__init__(key, name, kind=kind, rows=[row])
        self.side = side
        self.last_line = last_line


class Start(NamedTuple):
    """Where the navigator starts, if not at a target on disk: in a change, at a target of a revision, or in a log."""

    request: ChangeRequest | None = None
    revision: str = ""
    target: str | None = None
    log: str = ""
