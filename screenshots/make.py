"""Make the screenshots from the running navigator, on a git clone of LevelDB.

    pip install resvg_py && python -m screenshots.make LEVELDB [SCENE...]

The pictures are drawn in DejaVu Sans Mono, which must be installed.
"""

import argparse
import asyncio
import os
import tempfile
from pathlib import Path

import resvg_py

from tests.tui.headless import finish_index, split_keys
from xnav.tui.terminal.app import NavigatorApp
from xnav.workspace.userdata_settings import UserSettings

WIDE, SMALL = (120, 36), (80, 24)
SCENES = {
    "navigator": (WIDE, "dark", "sDBImpl::imm_<enter>rGkkkkkk"),
    "symbols": (WIDE, "dark", "sDBImpl::Get<enter>sdbiwr"),
    "callers": (WIDE, "dark", "sPosixWritableFile::Sync<enter>ct+jjjj"),
    "search": (WIDE, "dark", "Srefs:imm_ OR refs:mem_<enter>wXjjjjj"),
    "peek": (WIDE, "dark", "sDBImpl::Write<enter>/last_sequence<enter>p/write_batch<enter>p/AddRecord<enter>K"),
    "review": (WIDE, "dark", "Rc61238d<enter>;;;;;"),
    "light-80x24": (SMALL, "light", "sDBImpl::Write<enter>/logfile_->Sync<enter>l."),
}


async def shoot(tree, size, theme, keys):
    app = NavigatorApp(tree, None, UserSettings(theme=theme, ascii=False, deepen=False))
    async with app.run_test(size=size) as pilot:
        for key in split_keys(keys):
            app.controller.key(key)
        await app.controller.settled()
        await pilot.pause()
        return app.export_screenshot()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=os.path.realpath)
    parser.add_argument("scenes", nargs="*", help=", ".join(SCENES))
    options = parser.parse_args()
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XNAV_CACHE"] = scratch
        finish_index(options.tree)
        for name in options.scenes or SCENES:
            # Each scene starts afresh, and not where the last one left off.
            os.environ["XDG_DATA_HOME"] = os.path.join(scratch, name)
            svg = asyncio.run(shoot(options.tree, *SCENES[name])).replace("Fira Code", "DejaVu Sans Mono")
            picture = Path(__file__).with_name(f"{name}.png")
            picture.write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg, font_family="DejaVu Sans Mono")))
            print(picture.name)


if __name__ == "__main__":
    main()
