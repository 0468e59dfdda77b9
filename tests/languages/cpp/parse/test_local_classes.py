"""Rows inside a local class's method belong to that method."""

from tests.marks import opened

SOURCE = """
    void /*def:flush*/flush();
    void /*def:make*/make() {
      flush();
      struct File {
        File() { flush(); }
        void /*def:sync*/sync() {
          class Inner : Base { void deep() { flush(); } };
          flush();
        }
      } file;
      file.sync();
      flush();
    }
"""


def test_each_call_names_the_innermost_function():
    with opened(SOURCE) as tree:
        rows = [row for batch in tree.navigator.callers(tree.symbol("flush")) for row in batch]
        assert [row.scope.rpartition("::")[2] for row in rows] == ["make", "File", "deep", "sync", "make"]
        assert [rows[0].function, rows[3].function] == [tree.at("make"), tree.at("sync")]


def test_callers_go_on_from_the_method():
    with opened(SOURCE) as tree:
        rows = [row for batch in tree.navigator.callers(tree.symbol("sync")) for row in batch]
        assert [row.scope for row in rows] == ["make"]
