"""The navigator's entry point."""

import gc
import sys

from xnav.model import BuildOptions
from xnav.tui.panes.views import Start
from xnav.tui.target import starting_point
from xnav.workspace.userdata_settings import load_user_settings

SWITCH_SECONDS = 0.0005
"""A key crosses several threads' turns on its way to the screen. Python's usual 5 ms a turn would be felt."""
GC_THRESHOLDS = 2000, 5, 2000
"""Young collections small enough for a key not to notice. Full ones wait for a pause: see `file_watching`."""


def run(root: str, target: str | Start | None, build: BuildOptions | None = None) -> int:
    """Browse the tree until the user quits. A bad target or setting raises XnavError."""
    settings = load_user_settings()
    start = target if isinstance(target, Start) else starting_point(root, target)
    # Imports make many objects and no garbage.
    gc.disable()
    from xnav.tui.terminal.app import NavigatorApp

    gc.freeze()
    gc.set_threshold(*GC_THRESHOLDS)
    gc.enable()
    sys.setswitchinterval(SWITCH_SECONDS)
    app = NavigatorApp(root, start, settings, build)
    fault = app.run(mouse=settings.mouse)
    # Spares the exit a collection of everything that was loaded.
    gc.freeze()
    if fault:
        raise fault
    return 2 if app.return_code else 0
