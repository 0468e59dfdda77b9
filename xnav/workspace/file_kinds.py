"""What a file's name says about its language, and about how it is compiled."""

from typing import Literal

SOURCE_EXTENSIONS = (".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".cppm", ".ixx", ".cu", ".hip", ".ino")
HEADER_EXTENSIONS = (".h", ".hh", ".hp", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp", ".txx", ".cuh")
FRAGMENT_EXTENSIONS = (".def", ".inc")
EXTENSIONS = SOURCE_EXTENSIONS + HEADER_EXTENSIONS + FRAGMENT_EXTENSIONS
SKETCH_HEADER = "Arduino.h"
"""Every Arduino sketch includes this without saying so."""

FileKind = Literal[
    "c", "bare", "assembly", "linker script", "kconfig", "build script", "header template", "yacc", "lex",
    "objective-c", "tablegen", "text",
]  # fmt: skip
"""`c` stands for C++ too. A `bare` name has no extension, like the headers of C++ libraries."""

DOUBTFUL_KINDS: frozenset[FileKind] = frozenset({"bare", "build script", "lex", "objective-c", "tablegen"})
"""Many files with such a name are something else, so one that cannot be read is passed over without a word."""

FileGroup = Literal["code", "text"]
"""The files that may have symbols, or those that are not C or C++. Each group has an index of its own.

A file that only its text can place, such as one with no extension, is in both.
"""

_TEMPLATE_SUFFIXES = (".cmake.in", ".in", ".cmake", ".cmakein", ".meson")
"""What follows a header's name in the name of the template that it is made from."""

_ASSEMBLY = (".s", ".sx", ".asm", ".nasm")
_LINKER_SCRIPTS = (".ld", ".lds", ".ldscript", ".ld.in", ".lds.in")
_YACC = (".y", ".yy", ".ypp", ".yxx", ".y++")
_LEX = (".l", ".lex", ".lpp", ".lxx", ".l++")
_OBJECTIVE_C = (".m", ".mm")
_KINDS_BY_ENDING: list[tuple[FileKind, tuple[str, ...]]] = [
    ("linker script", (*_LINKER_SCRIPTS, ".lds.s", ".ld.s", ".lds.h")),
    ("c", EXTENSIONS),
    ("assembly", _ASSEMBLY),
    ("yacc", _YACC),
    ("lex", _LEX),
    ("objective-c", _OBJECTIVE_C),
    ("tablegen", (".td",)),
    ("header template", tuple(header + suffix for header in HEADER_EXTENSIONS[:5] for suffix in _TEMPLATE_SUFFIXES)),
    ("kconfig", (".kconfig",)),
    ("build script", (".mk", ".mak", ".cmake", "cmakelists.txt")),
]
_DOCUMENTS = (
    ".txt", ".rst", ".md", ".markdown", ".html", ".htm", ".adoc", ".org", ".tex", ".texi", ".dox", ".pod", ".svg",
    ".po", ".pot", ".patch", ".diff", ".log", ".man", *(f".{section}" for section in range(1, 10)),
)  # fmt: skip
_DOCUMENT_NAMES = ("readme", "changelog", "changes", "news", "history", "todo", "license", "copying", "install", "tags")
_DOCUMENT_FOLDERS = frozenset({"doc", "docs", "documentation", "man", "manual"})
_TRANSLATION_UNITS = SOURCE_EXTENSIONS + _ASSEMBLY + _LINKER_SCRIPTS + _YACC + _LEX + _OBJECTIVE_C
_C_TRANSLATION_UNITS = (".c", ".m", ".y", ".l", ".lex", ".S", *_ASSEMBLY, *_LINKER_SCRIPTS)


def folded_name(path: str) -> str:
    """A path's last part in lower case, which is the same however a Windows build or an `#include` spells it."""
    return path.replace("\\", "/").rpartition("/")[2].lower()


def file_kind(path: str) -> FileKind:
    name = path[path.rfind("/") + 1 :]
    folded = name.lower()
    for kind, endings in _KINDS_BY_ENDING:
        if folded.endswith(endings):
            return kind
    if (name.startswith("Kconfig") or name == "Config.in") and not folded.endswith(_DOCUMENTS):
        return "kconfig"
    if folded.partition(".")[0] in ("makefile", "gnumakefile", "kbuild") and not folded.endswith((".in", *_DOCUMENTS)):
        return "build script"
    return "text" if "." in name else "bare"


def is_document(path: str) -> bool:
    """Whether a file is for people to read, or only lists the tree's names, so that a name in it is no use."""
    *folders, name = path.lower().split("/")
    if file_kind(path) not in ("text", "bare"):
        return False
    is_named_so = name.endswith(_DOCUMENTS) or name in _DOCUMENT_NAMES
    return is_named_so or not _DOCUMENT_FOLDERS.isdisjoint(folders)


def made_from(path: str) -> str:
    """The header that a template becomes: `config.h` for `config.h.in`. Any other path is returned as it is."""
    if not path.endswith(_TEMPLATE_SUFFIXES) or file_kind(path) != "header template":
        return path
    return next(path.removesuffix(suffix) for suffix in _TEMPLATE_SUFFIXES if path.endswith(suffix))


def is_c(path: str, more_extensions: tuple[str, ...] = ()) -> bool:
    """Whether a file's name alone says that it is C or C++."""
    return path.lower().endswith(EXTENSIONS + more_extensions)


def is_in_group(path: str, group: FileGroup, more_extensions: tuple[str, ...]) -> bool:
    if is_c(path, more_extensions):
        return group == "code"
    return group == "text" or file_kind(path) != "text"


def is_source(path: str) -> bool:
    """Whether the file is a translation unit, which other files do not normally include."""
    return path.lower().endswith(_TRANSLATION_UNITS)


def is_c_source(path: str) -> bool:
    """Whether the file is a translation unit whose names link as C's do. Compilers read `.C` as C++."""
    return path.endswith(_C_TRANSLATION_UNITS)


def is_sketch_tab(path: str) -> bool:
    return path.endswith((".ino", ".INO"))


def is_fragment(path: str) -> bool:
    """Whether the file is meant to be included in the middle of another."""
    return path.lower().endswith(FRAGMENT_EXTENSIONS)
