import pytest

from xnav.model import Branch
from xnav.presentation.graphs import graph_text

ODD = Branch('a\\"<b>\x1b&#`', 0, [], [])


def test_labels_stay_text():
    assert '  n0 [label="a\\\\\\"<b>␛&amp;#`"];\n' in graph_text("dot", "callees", [ODD])
    assert '  n0["a#92;#34;#60;b#62;#9243;#38;#35;#96;"]\n' in graph_text("mermaid", "callees", [ODD])
    assert "\x1b" not in graph_text("tree", "callees", [ODD])


@pytest.mark.parametrize(
    ("label", "written"),
    [
        ("style::Hue::operator<", "#115;tyle::Hue::operator#60;"),
        ("classDef::~classDef", "#99;lassDef::#126;#99;lassDef"),
        ("__init__", "#95;#95;init#95;#95;"),
        ("a$$b$$", "a#36;#36;b#36;#36;"),
        ("direction TB.h", "direction#32;TB.h"),
        ("1. fa:fa-car", "1#46;#32;fa#58;fa-car"),
        ("style::end_of::operator()", "style::end_of::operator()"),
        ("my src/größe-2.h", "my src/größe-2.h"),
    ],
)
def test_mermaid_gets_no_markup_and_plain_names_stay_readable(label, written):
    assert graph_text("mermaid", "callees", [Branch(label, 0, [], [])]) == f'flowchart LR\n  n0["{written}"]\n'


def test_a_very_long_chain_is_no_trouble():
    root = Branch("end", 0, [], [])
    for key in range(1, 3000):
        root = Branch("link", key, [], [root])
    assert graph_text("mermaid", "callees", [root]).count("-->") == 2999
