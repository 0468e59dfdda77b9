"""What reaches the screen, whatever the files hold and whatever its size."""

import random
import re
from pathlib import Path

import pytest
from rich.cells import cell_len

from xnav.model import XnavError
from xnav.tui.actions import TABLE
from xnav.tui.keymap import Keymap
from xnav.tui.terminal.app import NavigatorApp
from xnav.tui.terminal.themes import THEMES, Theme
from xnav.workspace.userdata_settings import UserSettings

HOSTILE = "a[i] [/b] \x1b[31m \x07 \u202e \x9b"
IN_A_NAME = HOSTILE.replace("/", "")
STRANGE = {
    f"[red]\x1b]0;\udcff/{IN_A_NAME}.c": f'/// {HOSTILE}\nint f(char a[sizeof "\x1b"]) {{ f(0); }} // {HOSTILE}\n',
    "wide.c": "\tint 漢字 = 1; /* e\u0301 😀 \x0c */\tint g(void) { return 漢字 + f(0); }\n",
    f"binary {IN_A_NAME}.h": b"\0\0\0",
}


def check_frame(nav):
    width, height = nav.session.layout.size
    lines = nav.screen.split("\n")
    assert [cell_len(line) for line in lines] == [width] * height
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\ud800-\udfff]", nav.screen)


def test_text_stays_text_in_every_view(browse):
    nav = browse("f", STRANGE)
    assert "a[i] [/b] ␛[31m ␇ � �" in nav.screen
    for keys in ("r", "K", "c", "I", "<ctrl+y>", "y", "m'", "o", "sf", "!", "3", "2", "U", "S[/b]\x1b<enter>"):
        check_frame(nav.press(f"<escape>{keys}"))
    assert "\x1b" not in "".join(nav.copied)


def test_skipped_files_are_counted_and_listed(browse):
    nav = browse(None, STRANGE)
    assert "1 skipped (!)" in nav.screen
    assert "holds NUL bytes" in nav.press("!").screen


@pytest.mark.parametrize("seed", range(3))
def test_random_keys_at_random_sizes(browse, seed):
    chance = random.Random(seed)
    keymap = Keymap(TABLE, {})
    keys = [
        key
        for name in keymap.actions
        for key in keymap.keys(name)
        if key not in ("e", "W", "ctrl+e", "ctrl+z", "ctrl+p")
    ]
    nav = browse("g", STRANGE) if seed == 0 else browse("Broker::run")
    for _ in range(25):
        nav.session.layout.size = chance.choice([(120, 40), (80, 24), (79, 24), (40, 10), (9, 5), (1, 1)])
        check_frame(nav.press("".join(key if len(key) == 1 else f"<{key}>" for key in chance.choices(keys, k=8))))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip().encode(),
    ],
)
def test_files_as_people_save_them_look_the_same(browse, save):
    text = "int größe; // é\n\x0c\nint f(void) {\n\treturn /* 漢 */ größe;\n}\n"
    clean, saved = (browse("größe", {"a.c": data}).press("rj<enter>") for data in (text, save(text)))
    assert saved.here == "a.c: return /* 漢 */ |größe;"
    assert saved.frame == clean.frame


def test_below_80_columns_one_pane_shows_at_a_time(browse):
    nav = browse("Queue::pop", size=(79, 24))
    assert "Outline" not in nav.screen
    assert "Lines matching" in nav.press("r").screen
    assert "pop_front" not in nav.screen
    assert "Outline" in nav.press("<tab>").screen


def test_zoom(browse):
    nav = browse("Queue::pop").press("z")
    assert "Outline" not in nav.screen
    assert "Outline" in nav.press("z").screen


def test_an_empty_tree_says_what_to_do(browse):
    assert "There are no C or C++ files here" in browse(None, {"notes.txt": ""}).screen


def test_a_home_folder_is_not_crawled_unasked(browse, make_tree, monkeypatch, tmp_path):
    home = make_tree({"a.c": "int a;"})
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XNAV_CACHE", str(tmp_path / "cache"))
    nav = browse(root=home, indexed=False)
    assert "home folder" in nav.screen
    assert nav.press("<enter>").stopped
    assert not (tmp_path / "cache").exists()
    assert browse(root=home, indexed=False).press("y").session.project.paths == ["a.c"]


@pytest.mark.parametrize("name", THEMES)
def test_the_looks_differ_without_colour(name, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    theme = Theme(name, {})
    looks = ("reference", "definition", "ambiguous", "unreferenced", "cursor", "occurrence")
    assert len({str(theme.style(look)) for look in looks}) == len(looks)
    assert all(theme.style(look).color is None for look in looks)


def test_a_users_keys_replace_the_defaults_everywhere(browse):
    nav = browse("Queue::pop", keys={"references": ["f5", "s"], "symbol": ["f6"]})
    assert "f5 refs" in nav.screen
    assert nav.press("r").session.results is None
    assert "Lines matching refs:pop" in nav.press("s").screen
    assert re.search(r"f5 s +List references", nav.press("?").screen)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"theme": "pink"}, "unknown theme 'pink'"),
        ({"styles": {"definition": "shiny"}}, "styles.definition"),
        ({"styles": {"nothing": "bold"}}, "unknown style"),
        ({"keys": {"fly": ["f"]}}, "unknown action"),
        ({"keys": {"back": ["Ctrl-O"]}}, "is not a key"),
        ({"keys": {"forward": ["ctrl+i"]}}, "sends ctrl.i as tab"),
        ({"keys": {"accept": ["a"]}}, "could then not be typed"),
        ({"keys": {"back": ["f2"], "quit": ["f2"]}}, "given to both"),
    ],
)
def test_a_bad_setting_is_refused_by_name(settings, cause):
    with pytest.raises(XnavError, match=f"settings.toml: .*{cause}"):
        NavigatorApp(".", None, UserSettings(**settings))


def test_no_key_has_two_meanings_in_one_place():
    actions = [action for actions in TABLE.values() for action in actions]
    bound = [(context, key) for action in actions for context in action.contexts.split() for key in action.keys.split()]
    assert len(bound) == len(set(bound))
    assert len({action.name for action in actions}) == len(actions)


def test_the_keys_page_is_the_table_of_actions(request):
    """`pytest --snapshot-update` rewrites the page."""
    page = Path(__file__).parents[2] / "docs/keys.md"
    places = {"source tree list graph path": "any pane", "list graph path": "list", "prompt picker": "prompt"}
    tables = []
    for heading, actions in TABLE.items():
        tables += ["", f"## {heading}", "", "| Keys | Does | Where | Action |", "|---|---|---|---|"]
        for action in actions:
            where = action.contexts
            for contexts, place in places.items():
                where = where.replace(contexts, place.replace(" ", "_"))
            keys = " ".join(f"`{key}`" for key in action.keys.split()) or "none"
            where = where.replace(" ", ", ").replace("_", " ")
            tables.append(f"| {keys} | {action.description} | {where} | `{action.name}` |")
    wanted = page.read_text().partition("\n## ")[0] + "\n".join(tables) + "\n"
    if request.config.getoption("--snapshot-update"):
        page.write_text(wanted)
    assert page.read_text() == wanted


@pytest.mark.parametrize(
    "broken", ["xnav.queries.front_end.FrontEndNavigator.info", "xnav.tui.screen.overlays._text_box"]
)
def test_a_fault_costs_one_answer_and_says_where(browse, monkeypatch, broken):
    nav = browse("Queue::pop")
    monkeypatch.delenv("XNAV_STRICT")
    monkeypatch.setattr(broken, lambda *_: 1 / 0)
    assert re.search(r"internal error at xnav/tui/\S+\.py:\d+: ZeroDivisionError", nav.press("K").screen)
    assert "Lines matching refs:pop" in nav.press("r").screen
    assert not nav.stopped


def test_in_strict_mode_a_fault_ends_the_navigator(browse, monkeypatch):
    nav = browse("Queue::pop")
    monkeypatch.setattr("xnav.queries.front_end.FrontEndNavigator.info", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        nav.press("K")
