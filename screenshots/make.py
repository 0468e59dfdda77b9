"""Make the screenshots from the running navigator, on the sample project.

    pip install resvg_py && python -m screenshots.make

The pictures are drawn in DejaVu Sans Mono, which must be installed.
"""

import asyncio
import os
import tempfile
from pathlib import Path

import resvg_py

from tests.tui.headless import SAMPLE, finish_index, split_keys
from xnav.tui.terminal.app import NavigatorApp
from xnav.workspace.userdata_settings import UserSettings

WIDE, SMALL = (120, 36), (80, 24)
SCENES = {
    "navigator": (WIDE, "dark", "sQueue::pending<enter>rjjjjjj"),
    "symbols": (WIDE, "dark", "sBroker::run<enter>swrite"),
    "callers": (WIDE, "dark", "shex_encode<enter>c+++jjj"),
    "search": (WIDE, "dark", "Srefs:written_ OR refs:file_<enter>wj"),
    "peek": (WIDE, "dark", "sBroker::run<enter>/status<enter>lp/message<enter>p/push<enter>K"),
    "light-80x24": (SMALL, "light", "sFileSink::write<enter><enter>j"),
}


async def shoot(size, theme, keys):
    app = NavigatorApp(str(SAMPLE), None, UserSettings(theme=theme, ascii=False))
    async with app.run_test(size=size) as pilot:
        for key in split_keys(keys):
            app.controller.key(key)
        await app.controller.settled()
        await pilot.pause()
        return app.export_screenshot()


def main():
    os.environ.pop("NO_COLOR", None)
    for name, scene in SCENES.items():
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(XNAV_CACHE=scratch, XDG_DATA_HOME=scratch)
            finish_index(SAMPLE)
            svg = asyncio.run(shoot(*scene)).replace("Fira Code", "DejaVu Sans Mono")
        picture = Path(__file__).with_name(f"{name}.png")
        picture.write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg, font_family="DejaVu Sans Mono")))
        print(picture.name)


if __name__ == "__main__":
    main()
