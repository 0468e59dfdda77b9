"""What is going on, and since when: the key being carried out, and the progress of long work."""

import math
import time

from xnav.model import Progress

SLOW_SECONDS = 0.2
"""Work that ends sooner than this is never announced."""
REACTION_SECONDS = 0.15
"""A key that comes sooner than this after something appears was typed without seeing it."""


class CurrentKey:
    """The timing of the latest key to be carried out."""

    def __init__(self) -> None:
        self.typed_at = 0.0
        self.started_at = math.inf
        """Infinite once the key has been carried out."""

    @property
    def is_slow(self) -> bool:
        return time.monotonic() > self.started_at + SLOW_SECONDS

    def was_typed_ahead_of(self, shown_at: float) -> bool:
        """Whether the user typed the key before they could see what appeared at that time."""
        return self.typed_at < shown_at + REACTION_SECONDS

    def has_rested(self, seconds: float) -> bool:
        return time.monotonic() > self.typed_at + seconds


class ProgressBar:
    """The latest report of one piece of long work. Any thread may update it."""

    def __init__(self) -> None:
        self.progress: Progress | None = None
        self._started_at = math.inf

    def update(self, progress: Progress | None) -> None:
        if self.progress is None:
            self._started_at = time.monotonic()
        self.progress = progress

    @property
    def shown(self) -> Progress | None:
        return self.progress if time.monotonic() > self._started_at + SLOW_SECONDS else None
