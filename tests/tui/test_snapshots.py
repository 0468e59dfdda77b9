"""Each view, as a short story told in keys. `pytest --snapshot-update` accepts a change."""

import pytest

from tests.tui.headless import finish_index, split_keys
from xnav.tui.terminal.app import NavigatorApp
from xnav.workspace.userdata_settings import UserSettings

STORIES = {
    "welcome": "",
    "source": "sBroker::run<enter>jjjp/queue_<enter>",
    "references": "sQueue::pending<enter>rjjj",
    "definition": "sFileSink::write<enter><enter>",
    "built_definition": "obroker.cpp<enter>/now<enter><enter>",
    "narrowed": "swritten_<enter>rwt",
    "symbol_picker": "swrite",
    "file_picker": "oque",
    "project_tree": "sQueue::pop<enter>2",
    "filtered_files": "3/sink",
    "search_prompt": "S",
    "search_error": "Sdefs:(a<enter>",
    "search_results": "Sfull:message path:broker<enter>",
    "callers": "sQueue::pop<enter>c++",
    "callees": "sBroker::deliver<enter>Cjl",
    "call_path": "smain<enter>>hex_encode<enter>",
    "derived": "srelay::Sink<enter>D+",
    "includers": "ocodec.h<enter>I+",
    "peek": "obroker.cpp<enter>/RELAY_TRY<enter>K",
    "unused": "obroker.cpp<enter>U<enter>",
    "bookmarks": "sQueue::pop<enter>m'",
    "palette": "sQueue::pop<enter><ctrl+p>copy",
    "help": "?",
}


@pytest.fixture
def story(snap_compare, sample):
    def tell(keys, size=(80, 24), **settings):
        async def play(pilot):
            for key in split_keys(keys):
                pilot.app.controller.key(key)
            await pilot.app.controller.settled()

        finish_index(sample)
        app = NavigatorApp(str(sample), None, UserSettings(**{"ascii": False, "deepen": False, **settings}))
        return snap_compare(app, terminal_size=size, run_before=play)

    return tell


@pytest.mark.parametrize("view", STORIES)
def test_view(story, view):
    assert story(STORIES[view])


@pytest.mark.parametrize("theme", ["dark", "light", "mono"])
def test_theme(story, theme):
    assert story(STORIES["references"], theme=theme, ascii=theme == "mono")


@pytest.mark.parametrize("width", [60, 120])
def test_width(story, width):
    assert story(STORIES["callers"], size=(width, 24))
