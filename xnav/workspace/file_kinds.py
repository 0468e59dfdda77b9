"""Which files are C or C++, judged by their names."""

SOURCE_EXTENSIONS = (".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".cppm", ".ixx")
HEADER_EXTENSIONS = (".h", ".hh", ".hp", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp", ".txx")
FRAGMENT_EXTENSIONS = (".def", ".inc")
EXTENSIONS = SOURCE_EXTENSIONS + HEADER_EXTENSIONS + FRAGMENT_EXTENSIONS


def is_source(path: str) -> bool:
    """Whether the file is a translation unit, which other files do not normally include."""
    return path.lower().endswith(SOURCE_EXTENSIONS)


def is_c_source(path: str) -> bool:
    """Whether the file is a C translation unit. Compilers read `.C` as C++."""
    return path.endswith(".c")


def is_fragment(path: str) -> bool:
    """Whether the file is meant to be included in the middle of another."""
    return path.lower().endswith(FRAGMENT_EXTENSIONS)
