import sys
import zlib
from typing import NamedTuple

from xnav.indexing.index import Index
from xnav.workspace.listing import Listing
from xnav.workspace.settings import Settings
from xnav.workspace.text import read_text, source_text


class InMemory(NamedTuple):
    root: str
    index_path: str
    files: dict
    group: str = "code"

    def settings(self):
        return Settings()

    def discover(self, on_found):
        return sorted(self.files), Listing(Settings(), {}, [], [], [], [], [], [], sys.getfilesystemencoding())

    def would_index(self, paths, settings):
        return paths

    def confirm(self, earlier):
        return None

    def current_stamps(self, paths):
        return [self.stamp_to_keep(path) for path in paths]

    def stamp_to_keep(self, path):
        return 2 + zlib.crc32(self.files.get(path, b""))

    def read(self, path, encoding):
        return read_text("", path) if path.startswith("/") else source_text(path, self.files[path], encoding)


def test_an_index_needs_no_file_on_disk(tmp_path):
    files = {"a.c": b'#include "b.h"\r\nint a;\r\n', "b.h": b"int b;\n"}
    index = Index(InMemory(str(tmp_path), str(tmp_path / "memory.sqlite"), files))
    assert index.refresh() == {"a.c", "b.h"}
    index.complete()
    assert index.read("a.c") == b'#include "b.h"\nint a;\n'
    assert (index.includers("b.h"), set(index.files_declaring("b"))) == (["a.c"], {"b.h"})

    files["b.h"] = b"int renamed;\n"
    assert index.refresh() == {"b.h"}
    assert set(index.words.files("renamed")) == {"b.h"}
    index.close()
