"""Enter, the looks, jumping and coming back."""

import asyncio

import pytest

from xnav.model import XnavError


def test_a_reference_goes_to_its_definition_and_back(browse):
    nav = browse("src/main.cpp").press("/publish<enter>")
    assert nav.here == "src/main.cpp: Status status = broker.|publish(message);"
    assert nav.press("<enter>").here == "src/broker.cpp: Status Broker::|publish(Message message) {"
    assert nav.press("d").here.startswith("include/relay/broker.h: Status |publish(")
    assert nav.press("<enter>").here.startswith("src/broker.cpp: Status Broker::|publish")
    assert nav.press("<ctrl+o>" * 3).here == "src/main.cpp: Status status = broker.|publish(message);"
    assert nav.press("<ctrl+n>").here.startswith("src/broker.cpp: Status Broker::|publish")


@pytest.mark.parametrize("start", ["src/main.cpp", "src/queue.cpp", "FileSink::write"])
def test_enter_asks_one_question(browse, monkeypatch, start):
    nav = browse(start).press("/publish<enter>" if start == "src/main.cpp" else "")
    session, ask, asked = nav.session, nav.session.ask, []

    def counted(question, *arguments, **options):
        if question.__module__.startswith("xnav.tui.commands"):
            asked.append(question)
        return ask(question, *arguments, **options)

    monkeypatch.setattr(session, "ask", counted)
    before = nav.here
    assert nav.press("<enter>").here != before or session.results
    assert len(asked) == 1


def test_an_include_opens_the_file(browse):
    assert browse("src/queue.cpp").press("<enter>").here.startswith("include/relay/queue.h")
    assert browse("src/codec.c:3").press("<enter>").here.startswith("/usr/include/string.h")


def test_a_definition_lists_its_relatives_and_uses_in_sections(browse):
    assert browse("FileSink::write").press("<enter>").listed == [
        "Overrides",
        "include/relay/sink.h",
        "virtual Status write(const Message &message) = 0;",
        "Overridden by",
        "src/sink.cpp",
        "Status RotatingSink::write(const Message &message) {",
        "Declarations",
        "include/relay/sink.h",
        "Status write(const Message &message) override;",
        "References",
        "src/sink.cpp",
        "return FileSink::write(message);",
    ]


def test_a_class_lists_its_derived_classes_first(browse):
    nav = browse("a.cpp:1:8", {"a.cpp": "struct A {};\nstruct B : A {};\n"}).press("<enter>")
    assert nav.listed == ["Derived classes", "a.cpp", "struct B : A {};", "References", "a.cpp", "struct B : A {};"]


def test_enter_jumps_to_the_one_definition_that_the_build_uses(browse):
    nav = browse("src/broker.cpp").press("/now<enter><enter>")
    assert nav.session.results is None
    assert (nav.session.source.document.path, nav.session.source.line) == ("src/clock.cpp", 14)


def test_several_definitions_are_listed_with_their_conditions(browse):
    files = {
        "a.c": '#include "generated.h"\n#if FAST\nint now(void) { return 1; }\n'
        "#else\nint now(void) { return 2; }\n#endif\n"
        "int f(void) { return now(); }\n"
    }
    nav = browse("a.c:7:22", files).press("<enter>")
    assert sorted(nav.listed) == ["a.c", "int now(void) { return 1; }", "int now(void) { return 2; }"]
    assert "Definitions of now" in nav.screen
    assert "#if FAST" in nav.screen


def test_an_unreferenced_definition_says_so(browse):
    nav = browse("is_wildcard").press("<enter>")
    assert "is_wildcard is unreferenced" in nav.message
    assert nav.session.results is None


def test_the_four_looks(browse):
    text = "#if A\nint twice() {}\n#else\nint twice() {}\n#endif\nint once;\nint never() { return twice() + once; }\n"
    nav = browse("a.c", {"a.c": text})
    assert nav.styled("definition") == ["twice", "twice", "once"]
    assert nav.styled("reference") == ["once"]
    assert nav.styled("ambiguous") == ["twice"]
    assert nav.styled("unreferenced") == ["never"]


def test_only_the_same_symbol_lights_up(browse):
    nav = browse("a.c:1:5", {"a.c": "int n;\nint f(int n) { return n; }\nint g() { return n + n; }\n"})
    assert nav.styled("occurrence") == ["n", "n"]
    assert nav.press("*").here == "a.c: int g() { return |n + n; }"
    assert nav.press("##").here == "a.c: int g() { return n + |n; }"


def test_pins_keep_their_colours_while_the_cursor_moves(browse):
    nav = browse("a.c:1:5", {"a.c": "int a, b, c;\nint f() { return a + b + c; }\n"}).press("plpl")
    assert (nav.styled("pin1"), nav.styled("pin2")) == ([" a ", "a", "a"], [" b ", "b", "b"])
    assert nav.press("hpl").styled("pin2") == []
    assert nav.press("P").styled("pin1") == []


def test_the_cursor_steps_over_keywords_comments_and_strings(browse):
    nav = browse("a.c", {"a.c": 'int a; /* b\nc */\nchar *größe = "d", e;\n'})
    assert nav.here == "a.c: int |a; /* b"
    assert nav.press("l").here == 'a.c: char *|größe = "d", e;'
    assert nav.press("<right>").session.source.location.column == 22
    assert nav.press("bb").here == "a.c: int |a; /* b"


def test_moving_down_keeps_to_its_column_across_short_lines(browse):
    nav = browse("a.c:1:12", {"a.c": "int first, second;\n\nint x;\nint third, fourth;\n"})
    assert nav.press("jjj").here == "a.c: int third, |fourth;"


def test_a_long_line_scrolls_to_keep_the_cursor_in_view(browse):
    nav = browse("a.c", {"a.c": "int first," + "\t" * 40 + "/* 漢字 */ last; // " + "x " * 60 + "end\n"})
    assert nav.press("$").styled("cursor") == ["last"]
    assert " end" in nav.press("LLL").screen
    assert nav.press("0").styled("cursor") == ["first"]


def test_find_is_smart_about_case_and_wraps(browse):
    nav = browse("a.c", {"a.c": "int Tip;\nint tip;\nint TIP;\n"})
    assert nav.press("/tip<enter>n").here == "a.c: int |tip;"
    assert nav.press("/Tip<enter>").here == "a.c: int |Tip;"
    assert nav.press("/TIP<escape>").here == "a.c: int |Tip;"
    assert nav.press("/<up><up><enter>N").here == "a.c: int |TIP;"
    assert "Not in this file" in nav.press("/a[<enter>").message


def test_symbols_files_and_lines_by_typing(browse):
    nav = browse()
    assert nav.press("srotwri<enter>").here == "src/sink.cpp: Status RotatingSink::|write(const Message &message) {"
    assert nav.press("ocodecc:31<enter>").here == "src/codec.c: const struct |codec *codec_find(const char *name) {"
    assert nav.press(":7<enter>").session.source.line == 7
    assert nav.press("szzzz<enter>").message.startswith("No symbol fits 'zzzz'")


def test_enter_takes_the_choice_on_screen_without_asking_again(browse, monkeypatch):
    nav = browse().press("sQueue::pop")
    nav.session.dialog.first_choice_at -= 1
    monkeypatch.delattr(nav.session.dialog, "search")
    assert nav.press("<enter>").here == "src/queue.cpp: Message Queue::|pop() {"


@pytest.mark.parametrize("target", ["a:b.c:2:8", "a:b.c:2:8:", "second"])
def test_targets(browse, target):
    assert browse(target, {"a:b.c": "\nint a, second;\n"}).here == "a:b.c: int a, |second;"


def test_bad_targets(browse):
    with pytest.raises(XnavError, match=r"gone\.c: no such file"):
        browse("gone.c:3")
    assert browse("Nothing::here").message.startswith("No symbol is called Nothing::here")


def test_the_outline_and_the_status_line_follow_the_cursor(browse):
    nav = browse("src/queue.cpp:29")
    assert nav.session.sidebar.tree.current.name == "Queue::pop"
    assert "src/queue.cpp:29:3  relay::Queue::pop" in nav.screen


@pytest.mark.parametrize(("tab", "selected"), [("2", "pop"), ("3", "queue.cpp")])
def test_the_other_trees_follow_too(browse, tab, selected):
    assert browse("src/main.cpp").press(f"{tab}<tab>sQueue::pop<enter>").session.sidebar.tree.current.name == selected


def test_the_project_tree_follows_into_groups_of_names(browse, monkeypatch):
    monkeypatch.setattr("xnav.queries.symbol_search.project_tree.MOST_GLOBAL_NAMES", 1)
    nav = browse("Exit", {"a.c": "void enter(void) {}\nvoid Exit(void) {}\nint go;\n"}).press("2")
    assert [node.name for node in nav.session.sidebar.tree.items] == ["e*", "enter", "Exit", "g*"]
    assert nav.session.sidebar.tree.current.name == "Exit"
    assert nav.press("j<enter>j<enter>").here == "a.c: int |go;"


@pytest.mark.parametrize("keys", ["1/drain", "2/Queue::drain"])
def test_trees_filter_as_you_type(browse, keys):
    assert browse("src/queue.cpp").press(f"{keys}<enter><enter>").here.startswith("src/queue.cpp: void Queue::|drain")


def test_the_files_tree_opens_lazily(browse):
    nav = browse()
    assert [node.name for node in nav.session.sidebar.tree.items] == ["include/", "src/", "tests/", ".xnav.toml"]
    assert nav.press("jlj<enter>").here.startswith("src/broker.cpp")


def test_a_peek_gives_way_to_the_next_key(browse):
    nav = browse("src/broker.cpp").press("/push(<enter>K")
    for text in ("Status", "Add a message. Fails when the queue is full.", "src/queue.cpp:7", "calls, 1 definition"):
        assert text in nav.screen
    assert nav.press("<enter>").here.startswith("src/queue.cpp: Status Queue::|push(const Message")


def test_while_indexing_runs_the_symbol_search_never_says_that_nothing_fits(browse, monkeypatch):
    nav = browse()
    monkeypatch.setattr("xnav.queries.front_end.FrontEndNavigator.is_index_complete", False)

    async def type_and_wait():
        for key in "szzzz":
            nav.controller.key(key)
        while "still indexing" not in nav.screen or nav.session.dialog.field.text != "zzzz":
            await asyncio.sleep(0.01)
        await nav.session.tasks.wait_at_most("choices", 0.4)

    nav.run(type_and_wait())
    assert "searching…" in nav.screen
    monkeypatch.setattr("xnav.queries.front_end.FrontEndNavigator.is_index_complete", True)
    assert "No symbol fits 'zzzz'" in nav.press().screen


def test_a_source_file_and_its_header_keep_their_places(browse):
    nav = browse("Queue::pop")
    assert nav.press("a").here.startswith("include/relay/queue.h")
    assert nav.press("a").here == "src/queue.cpp: Message Queue::|pop() {"
    assert browse("a.c", {"a.c": "int a;"}).press("a").message.startswith("No header or source file goes with a.c")


@pytest.mark.parametrize(
    ("keys", "here"),
    [
        ("sstruct file", "fs/open.c: struct |file { int flags; };"),
        ("sfile->flags", "fs/open.c: struct file { int |flags; };"),
        ("sfile()", "fs/open.c: int |file(void) { return 0; }"),
        ("s./fs/open.c:3", "fs/open.c: int |flags;"),
        ("o./fs/open.c:3", "fs/open.c: int |flags;"),
        ("o../fs/open.c:3:5: error: x", "fs/open.c: int |flags;"),
        ("o{root}/fs/open.c:3", "fs/open.c: int |flags;"),
    ],
)
def test_targets_as_c_programmers_type_them(browse, keys, here):
    nav = browse(None, {"fs/open.c": "struct file { int flags; };\nint file(void) { return 0; }\nint flags;\n"})
    assert nav.press(keys.format(root=nav.root) + "<enter>").here == here
