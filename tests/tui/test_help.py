"""The help, the menu and the palette."""

from xnav.tui.commands.help_screen import FILE_MENU, FIRST_KEYS, MENU_BY_KIND


def test_the_help_leads_with_a_dozen_keys_that_fit_a_small_screen(browse):
    nav = browse(size=(80, 24)).press("?")
    assert len(FIRST_KEYS) == 12
    assert all(nav.session.keymap.actions[name].description in nav.screen for name in FIRST_KEYS)


def test_keys_that_do_not_fit_their_column_follow_the_description(browse):
    screen = browse(size=(80, 24)).press("?").screen
    assert "ctrl+o backspace  Go back (also ctrl+t)" in screen
    assert "s                 Jump to a symbol" in screen


def test_the_help_can_be_searched(browse):
    nav = browse().press("?/copy LINE")
    assert "Copy the line" in nav.screen
    assert "Copy the location" not in nav.screen
    assert "Help: copy LINE" in nav.press("<enter>").screen
    assert "No line holds 'zzz'" in nav.press("/zzz").screen
    assert "Start here" in nav.press("<escape>").screen
    assert nav.press("q").session.dialog is None


def test_the_menu_suits_the_kind_of_name(browse):
    nav = browse("relay::Sink", size=(80, 24)).press(".")
    assert "Show derived classes" in nav.screen
    assert "Show callees" not in nav.screen
    assert "Show callees" in nav.press("<escape>sQueue::pop<enter>.").screen
    assert "Show what this file includes" in nav.press("qg.").screen


def test_the_menu_takes_enter_or_an_entrys_key(browse):
    nav = browse("Queue::pop")
    assert "Lines matching refs:pop" in nav.press(".<enter>").screen
    assert "Callers of relay::Queue::pop" in nav.press(".c").screen
    assert "Add a message" in nav.press("sQueue::push<enter>.j<enter>").screen


def test_an_action_without_a_key_gets_a_digit_in_the_menu(browse):
    assert "Lines matching refs:pop" in browse("Queue::pop", keys={"references": []}).press(".1").screen


def test_every_menu_entry_is_an_action(browse):
    assert {*FILE_MENU, *MENU_BY_KIND} <= set(browse().session.keymap.actions)


def test_the_palette_runs_an_action_by_name(browse):
    assert "Callers of relay::Queue::pop" in browse("Queue::pop").press("<ctrl+p>callers<enter>").screen
