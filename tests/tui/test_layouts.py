"""A type's layout in the list pane."""

FILES = {"a.c": "struct s {\n  char kind;\n  int count;\n  vendor_t key;\n};\n"}


def shown(nav):
    return " ".join(nav.screen.split())


def test_the_layout_of_a_fields_struct(browse):
    screen = shown(browse("a.c:3:7", FILES).press("<ctrl+p>layout<enter>"))
    assert "0x0 0 1 +3 hole char kind;" in screen
    assert "Not known: the type vendor_t is not known" in screen


def test_the_field_at_an_offset(browse):
    nav = browse("a.c:1:8", FILES).press("<ctrl+p>field_at<enter>0x6<enter>")
    assert [row.name for row in nav.session.results.rows()] == ["count"]
    assert "is padding after kind" in shown(nav.press("<ctrl+p>field_at<enter>2<enter>"))


def test_fields_that_share_a_line_are_named(browse):
    nav = browse("Mark", {"a.c": "struct Mark {\n  int pos;\n  int line, column;\n};\n"}, size=(80, 24)).press(".1")
    assert [row.message.split()[3:] for row in nav.session.results.rows()][1:] == [[], ["line"], ["column"]]
