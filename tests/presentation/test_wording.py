from xnav.model import Row
from xnav.presentation.wording import vimgrep


def row(path, line, exact=True, text=""):
    return Row(path, line, 1, "x", "x", "variable", "read", exact, "", text)


def test_quickfix_line_hides_controls_but_keeps_a_path_that_opens():
    assert vimgrep(row("caf\udce9\x1b.c", 3, text="\x1b[2Jx"), "caf\udce9\x1b.c") == "caf\udce9␛.c:3:1:␛[2Jx"
