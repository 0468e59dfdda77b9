"""Following the folders that make and Ninja say they enter and leave."""

from typing import NamedTuple

from xnav.patterns import lazy_pattern

_MOST_OPEN = 64
_ANNOUNCEMENT = lazy_pattern(
    r"(?:(?P<ninja>\bninja)|\[(?P<level>[0-9]{1,4})\])?:? \b(?P<verb>Entering|Leaving) directory (?P<folder>.+)"
)
_QUOTES = "`'\"\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb \u00a0"


class _Run(NamedTuple):
    folder: str
    level: int | None
    """How many makes have started this one. None for Ninja, which never says that it leaves."""


class BuildFolders:
    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self.current: tuple[str, ...] = ()
        """Where a compiler may be running, the last entered first. A parallel build is in several folders at once."""

    def follow(self, line: str) -> bool:
        """Whether the line announces a folder."""
        said = _ANNOUNCEMENT.search(" " + line) if "ing directory " in line else None
        if said is None:
            return False
        level = None if said["ninja"] else int(said["level"] or 0)
        run = _Run(said["folder"].strip().strip(_QUOTES).replace("\\", "/"), level)
        if said["verb"] == "Entering":
            self._runs = [*(each for each in self._runs[-_MOST_OPEN:] if each.level is not None or level), run]
        elif run in self._runs:
            # In a parallel build, the run that ends need not be the last that began.
            position = self._runs.index(run)
            self._runs[position:] = [each for each in self._runs[position + 1 :] if each.level is not None]
        self.current = tuple(dict.fromkeys(each.folder for each in reversed(_working(self._runs))))
        return True


def _working(runs: list[_Run]) -> list[_Run]:
    """A make is taken to wait for the makes that it has started. Two of one level run side by side."""
    levels = [run.level for run in runs]
    parallel = (index for index, level in enumerate(levels) if level is not None and level in levels[index + 1 :])
    return runs[next(parallel, -1) :]
