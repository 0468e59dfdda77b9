"""What the navigator knows of the tree as a whole, and how fresh that is."""

from xnav.model import BuildStatus, Status
from xnav.tui.state.activity import ProgressBar


class Project:
    def __init__(self) -> None:
        self.may_be_read = False
        """False until the first paint, and until the user agrees to have a home folder read."""
        self.paths: list[str] = []
        """The files with symbols, sorted."""
        self.text_paths: list[str] = []
        self.all_paths: list[str] = []
        """The two lists above as one, sorted."""
        self.text_check_due = 0.0
        """When the text files are next looked at. It is 0 until they first have been."""
        self.status: Status | None = None
        self.build: BuildStatus | None = None
        self.deepens = False
        """Whether references are resolved ahead, in idle time."""
        self.is_deep = False
        """Whether deepening has come to its end."""
        self.generation = 0
        """Goes up when files change. It is 0 until the first scan ends."""
        self.symbols_read_at = 0.0
        """When the project's tree was last told to take in new symbols."""
        self.indexing = ProgressBar()
        self.last_refresh = Refresh()

    def set_paths(self, paths: list[str], text_paths: list[str]) -> None:
        self.paths, self.text_paths = paths, text_paths
        self.all_paths = sorted({*paths, *text_paths})

    @property
    def is_scanned(self) -> bool:
        return self.generation > 0


class Refresh:
    """A check of the whole tree for changed files."""

    def __init__(self) -> None:
        self.started_at_file_time = 0
        """In nanoseconds, to compare with the times of files."""
        self.ended_at = 0.0
        self.seconds = 0.0
        """What it costs when nothing has changed."""
        self.is_silent = False
        """Whether one is running that no key asked for, and whose search for files is therefore not announced."""
