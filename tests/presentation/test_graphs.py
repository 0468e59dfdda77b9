from xnav.model import Branch
from xnav.presentation.graphs import graph_text

ODD = Branch('a\\"<b>\x1b&#`', 0, [], [])


def test_labels_stay_text():
    assert '  n0 [label="a\\\\\\"<b>␛&amp;#`"];\n' in graph_text("dot", "callees", [ODD])
    assert '  n0["a#92;#34;#60;b#62;␛#38;#35;#96;"]\n' in graph_text("mermaid", "callees", [ODD])
    assert "\x1b" not in graph_text("tree", "callees", [ODD])


def test_a_very_long_chain_is_no_trouble():
    root = Branch("end", 0, [], [])
    for key in range(1, 3000):
        root = Branch("link", key, [], [root])
    assert graph_text("mermaid", "callees", [root]).count("-->") == 2999
