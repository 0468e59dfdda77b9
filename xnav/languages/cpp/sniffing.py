"""Telling C++ from C by the look of a file, for the reader and the highlighter alike."""

from xnav.patterns import lazy_pattern
from xnav.workspace.file_kinds import is_c_source, is_source

_CPP_ONLY = lazy_pattern(
    rb"::(?<=\w::)[A-Za-z_~]|class\s++\w++\s*+[\w{:;]|namespace(?:\s++\w++)?\s*+\{|template\s*+<|using\s++\w++\s*+[\w=]"
    rb"|public\s*+:|private\s*+:(?!\s*\d)|virtual\s++[\w~]|constexpr\s|operator\s*+[-+*(\[=<]\S?\s*+\("
)


def is_surely_cpp(path: str, code: bytes | bytearray) -> bool:
    """A source file's name decides. A header may be C unless its `code`, with comments blanked, is only C++."""
    if is_source(path):
        return not is_c_source(path)
    return not path.endswith((".h", ".def", ".inc")) or looks_like_cpp(code)


def looks_like_cpp(code: bytes | bytearray) -> bool:
    return _CPP_ONLY.search(code) is not None
