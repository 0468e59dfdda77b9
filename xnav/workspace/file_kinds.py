"""What a file's name says about its language, and about how it is compiled."""

from typing import Literal

SOURCE_EXTENSIONS = (".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".cppm", ".ixx", ".cu", ".hip")
HEADER_EXTENSIONS = (".h", ".hh", ".hp", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp", ".txx", ".cuh")
FRAGMENT_EXTENSIONS = (".def", ".inc")
EXTENSIONS = SOURCE_EXTENSIONS + HEADER_EXTENSIONS + FRAGMENT_EXTENSIONS

FileKind = Literal["c", "bare", "text"]
"""`c` stands for C++ too. A `bare` name has no extension, like the headers of C++ libraries."""

DOUBTFUL_KINDS: frozenset[FileKind] = frozenset({"bare"})
"""Many files with such a name are something else, so one that cannot be read is passed over without a word."""

FileGroup = Literal["code", "text"]
"""The files that may have symbols, or those that are not C or C++. Each group has an index of its own.

A file that only its text can place, such as one with no extension, is in both.
"""


def file_kind(path: str) -> FileKind:
    name = path[path.rfind("/") + 1 :].lower()
    if name.endswith(EXTENSIONS):
        return "c"
    return "text" if "." in name else "bare"


def is_c(path: str, more_extensions: tuple[str, ...] = ()) -> bool:
    """Whether a file's name alone says that it is C or C++."""
    return path.lower().endswith(EXTENSIONS + more_extensions)


def is_in_group(path: str, group: FileGroup, more_extensions: tuple[str, ...]) -> bool:
    if is_c(path, more_extensions):
        return group == "code"
    return group == "text" or file_kind(path) != "text"


def is_source(path: str) -> bool:
    """Whether the file is a translation unit, which other files do not normally include."""
    return path.lower().endswith(SOURCE_EXTENSIONS)


def is_c_source(path: str) -> bool:
    """Whether the file is a C translation unit. Compilers read `.C` as C++."""
    return path.endswith(".c")


def is_fragment(path: str) -> bool:
    """Whether the file is meant to be included in the middle of another."""
    return path.lower().endswith(FRAGMENT_EXTENSIONS)
