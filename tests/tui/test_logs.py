"""Walking a log that is pasted or piped in."""

import shlex

from tests.tui.terminal import XNAV, Terminal

PUMP = {"src/pump.c": "void drop(int *p) {\n  free(p);\n}\nint main(void) {\n  drop(q);\n  return *q;\n}\n"}
REPORT = """\
==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010
READ of size 4 at 0x602000000010 thread T0
    #0 0x55d0c1aa11 in main /build/job/src/pump.c:6:11
    #1 0x7f3a11bb22 in __libc_start_main (/lib/libc.so.6+0x27249)

freed by thread T0 here:
    #0 0x7f3a11cc33 in free (/lib/libasan.so.8+0xb76a8)
    #1 0x55d0c1dd44 in drop /build/job/src/pump.c:2:3
    #2 0x55d0c1ee55 in main /build/job/src/pump.c:5:3
"""


def paste(nav, text):
    async def send():
        nav.controller.paste(text)

    nav.run(send())
    return nav.press()


def list_rows(nav):
    return [" ".join(line.split()) for line in nav.screen.partition("─ Log ─")[2].split("\n")[1:-2] if line.strip()]


def test_a_pasted_report_is_a_list_in_its_own_order_with_a_section_for_each_stack(browse):
    nav = paste(browse(None, PUMP), REPORT.replace("\n", "\r"))
    assert list_rows(nav)[1:] == [
        "> #0 main return *q; pump.c:6",
        "▾ freed by thread T0 here:",
        "#1 drop free(p); pump.c:2",
        "#2 main drop(q); pump.c:5",
    ]
    assert nav.here == "src/pump.c: return *|q;"
    assert [nav.press(keys).here for keys in ("<enter>]", "]")] == ["src/pump.c: |free(p);", "src/pump.c: |drop(q);"]


def test_a_stack_folds(browse):
    nav = paste(browse(None, PUMP), REPORT).press("jh")
    assert list_rows(nav)[-1] == ">▸ freed by thread T0 here:"
    assert len(list_rows(nav.press("-"))) == 2
    assert nav.press("l").session.results.current.rows[0].line == 2


def test_a_long_message_can_be_read_on_a_small_screen(browse):
    message = "error: passing argument 1 of 'drop' makes pointer from integer without a cast [-Wint-conversion]"
    nav = paste(browse(None, PUMP, size=(80, 24)), f"src/pump.c:5:8: {message}\n")
    assert message in " ".join(list_rows(nav))


def test_one_pasted_line_leads_to_the_string_that_printed_it(browse):
    tree = PUMP | {"src/dry.c": 'void dry(int n) {\n  die("pump %d ran dry", n);\n}\n'}
    nav = paste(browse(None, tree, size=(80, 24)), "fatal: pump 3 ran dry")
    assert nav.here == 'src/dry.c: die(|"pump %d ran dry", n);'


def test_other_pasted_text_leaves_the_list_alone(browse):
    nav = paste(browse("drop", PUMP).press("r"), "qqq")
    assert "names no line or function" in nav.message
    assert "Lines matching refs:drop" in nav.screen
    assert not nav.stopped


def test_a_piped_log_opens_as_a_list_and_the_keys_still_work(make_tree):
    command = f"printf %s {shlex.quote(REPORT)} | {shlex.join([*XNAV, '-C', str(make_tree(PUMP))])}"
    with Terminal(["sh", "-c", command]) as terminal:
        terminal.wait_for("3 places")
        terminal.send("jY")
        terminal.wait_for("Copied free")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0
