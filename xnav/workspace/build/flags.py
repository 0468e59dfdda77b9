"""What a compiler's command line says about preprocessing, in GCC's spelling or in MSVC's."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

DEEPEST_RESPONSE_FILE = 8
MOST_RESPONSE_FILES = 100


class Flags(NamedTuple):
    """Paths in the tree are relative to its root, which is itself the empty path. Others are absolute."""

    macros: tuple[tuple[str, str | None], ...] = ()
    """In order, each name with what would follow it in a `#define`, or with None for `-U`."""
    quote_folders: tuple[str, ...] = ()
    include_folders: tuple[str, ...] = ()
    forced_includes: tuple[str, ...] = ()
    """Each is a path if the file lies in the command's folder, and else a name to search for."""
    standard: str = ""
    language: str = ""
    """`c` or `c++`, where the command overrides what the file's name says."""
    compiler: str = ""
    """`gcc`, `clang`, `clang-cl` or `msvc`, if the program's name says so."""
    target: str = ""
    """Words that name the platform that is compiled for, if it is not this machine's."""
    has_system_headers: bool = True


class CommandFolder(NamedTuple):
    """The folder that a command runs in."""

    locate: Callable[[str], str]
    """The path, as `Flags` has it, of a path in the command."""
    exists: Callable[[str], bool]
    read: Callable[[str], str]


def macro_definition(argument: str) -> tuple[str, str]:
    """The name and the text of `-D NAME`, `-D NAME=VALUE` or `-D NAME(x)=VALUE`."""
    head, has_value, value = argument.partition("=")
    name, bracket, parameters = head.partition("(")
    return name.strip(), f"{bracket}{parameters} {value if has_value else 1}"


def split_command(command: str, is_windows: bool) -> list[str]:
    """Split a command line as its shell would. `shlex` would take a minute over a large database."""
    if '"' not in command and (is_windows or ("'" not in command and "\\" not in command)):
        return command.split()
    if is_windows:
        words = re.findall(r'(?>\\"|"(?>\\"|[^"])*+"?|[^\s"])++', command)
        return [re.sub(r'\\(")|"', r"\1", word) for word in words]
    words = re.findall(r"""(?>\\.|"(?>\\.|[^"\\])*+"?|'[^']*+'?|[^\s"'\\])++""", command, re.DOTALL)
    return [word if _QUOTING.isdisjoint(word) else re.sub(_QUOTED_PART, _unquoted, word) for word in words]


def parse_flags(arguments: Sequence[str], folder: CommandFolder) -> Flags:
    """`arguments` start with the compiler, or with a launcher such as ccache."""
    program = next((name for name in map(_program_name, arguments[:3]) if name not in _LAUNCHERS), "")
    compiler = "clang-cl" if "--driver-mode=cl" in arguments else _compiler(program)
    is_msvc = compiler in ("msvc", "clang-cl")
    flags = Flags(compiler=compiler, target="windows" if is_msvc else program.rpartition("-")[0])
    if "++" in program:
        flags = flags._replace(language="c++")

    macros: list[tuple[str, str | None]] = []
    paths: dict[str, list[str]] = {option: [] for option in ("-iquote", "-I", "-isystem", "-idirafter")}
    forced: list[str] = []
    for option, value in _options(_with_response_files(arguments[1:], folder, is_msvc), is_msvc):
        if option == "-D":
            macros.append(macro_definition(value))
        elif option == "-U":
            macros.append((value, None))
        elif option in paths:
            paths[option].append(folder.locate(value))
        elif option == "-include":
            forced.append(folder.locate(value) if folder.exists(folder.locate(value)) else value.replace("\\", "/"))
        elif option == "-std=":
            flags = flags._replace(standard=value)
        elif option == "-x":
            flags = flags._replace(language="c++" if "++" in value or value in ("cuda", "hip") else "c")
        elif option == "-target":
            flags = flags._replace(target=value)
        elif option == "-m32":
            flags = flags._replace(target=flags.target or "i386")
        elif option == "-nostdinc":
            flags = flags._replace(has_system_headers=False)
        else:
            # They go first, as an explicit -D or -U overrides what a switch implies.
            macros[:0] = _implied_macros(option)
    return flags._replace(
        macros=tuple(macros),
        quote_folders=tuple(paths["-iquote"]),
        include_folders=tuple(dict.fromkeys(paths["-I"] + paths["-isystem"] + paths["-idirafter"])),
        forced_includes=tuple(forced),
    )


def _options(arguments: list[str], is_msvc: bool) -> Iterator[tuple[str, str]]:
    """Each option in GCC's spelling, with its value whether that was joined to it or not."""
    spellings = _MSVC_SPELLINGS | _GCC_SPELLINGS if is_msvc else _GCC_SPELLINGS
    prefixes = tuple(spellings)
    rest = (part for argument in arguments for part in _passed_on(argument))
    for argument in rest:
        if is_msvc and argument.startswith("/"):
            argument = "-" + argument[1:]
        if argument in _WITH_IGNORED_VALUE:
            next(rest, "")
        elif is_msvc and argument in ("-TP", "-TC"):
            yield "-x", "c++" if argument == "-TP" else "c"
        elif argument.startswith(prefixes):
            prefix = next(prefix for prefix in prefixes if argument.startswith(prefix))
            if value := argument[len(prefix) :] or next(rest, ""):
                yield spellings[prefix], value
        elif argument.startswith("-"):
            yield argument, ""


def _passed_on(argument: str) -> list[str]:
    """What the compiler's driver hands to the preprocessor."""
    if argument.startswith("-Wp,"):
        return argument.split(",")[1:]
    return [] if argument in ("-Xclang", "-Xpreprocessor") else [argument]


def _with_response_files(arguments: Sequence[str], folder: CommandFolder, is_windows: bool) -> list[str]:
    found: list[str] = []
    pending = [(argument, 0) for argument in reversed(arguments)]
    files_read = 0
    while pending:
        argument, depth = pending.pop()
        if not argument.startswith("@"):
            found.append(argument)
        elif depth < DEEPEST_RESPONSE_FILE and files_read < MOST_RESPONSE_FILES:
            files_read += 1
            words = split_command(folder.read(folder.locate(argument[1:])), is_windows)
            pending += [(word, depth + 1) for word in reversed(words)]
    return found


def _implied_macros(switch: str) -> list[tuple[str, str | None]]:
    if switch in _UNDEFINING_SWITCHES:
        return [(name, None) for name in _UNDEFINING_SWITCHES[switch]]
    if switch in _DEFINING_SWITCHES:
        return [macro_definition(_DEFINING_SWITCHES[switch])]
    if switch.startswith("-O") and switch not in ("-O0", "-Od"):
        return [macro_definition("__OPTIMIZE__")]
    if switch.startswith(("-msse", "-mssse", "-mavx", "-mbmi", "-mfma", "-maes", "-mpclmul", "-mpopcnt")):
        return [macro_definition(f"__{switch[2:].upper().replace('.', '_')}__")]
    return []


def _program_name(path: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    return re.sub(r"-[\d.]+$", "", name)


def _compiler(program: str) -> str:
    if program in ("cl", "clang-cl"):
        return "msvc" if program == "cl" else "clang-cl"
    if "clang" in program:
        return "clang"
    return "gcc" if program.endswith(("gcc", "g++")) else ""


def _unquoted(part: re.Match[str]) -> str:
    escaped, in_double_quotes, in_single_quotes = part.groups()
    if in_double_quotes is not None:
        return re.sub(r'\\([\\"$`])', r"\1", in_double_quotes)
    return escaped or in_single_quotes or ""


_QUOTING = frozenset("\"'\\")
_QUOTED_PART = r"""(?s)\\(.)|"((?>\\.|[^"\\])*+)"?|'([^']*+)'?"""
_LAUNCHERS = ("ccache", "sccache", "distcc", "icecc", "buildcache", "env")
_WITH_IGNORED_VALUE = ("-o", "-MF", "-MT", "-MQ", "-include-pch", "-isysroot", "-Xlinker", "-mllvm")
_GCC_SPELLINGS = {
    "-D": "-D", "-U": "-U", "-I": "-I", "-iquote": "-iquote", "-isystem": "-isystem", "-idirafter": "-idirafter",
    "-include": "-include", "-imacros": "-include", "--include-directory=": "-I", "--include=": "-include",
    "--include": "-include", "--define-macro=": "-D", "--undefine-macro=": "-U", "-std=": "-std=", "--std=": "-std=",
    "-x": "-x", "--target=": "-target", "-target": "-target",
}  # fmt: skip
_MSVC_SPELLINGS = {"-FI": "-include", "-external:I": "-isystem", "-imsvc": "-isystem", "-std:": "-std="}
_DEFINING_SWITCHES = {
    "-pthread": "_REENTRANT", "-fopenmp": "_OPENMP=201511", "-fPIC": "__PIC__=2", "-fpic": "__PIC__",
    "-ffreestanding": "__STDC_HOSTED__=0", "-ffast-math": "__FAST_MATH__", "-funsigned-char": "__CHAR_UNSIGNED__",
    "-MDd": "_DEBUG", "-MTd": "_DEBUG", "-EHsc": "_CPPUNWIND",
}  # fmt: skip
_UNDEFINING_SWITCHES = {
    "-fno-exceptions": ("__EXCEPTIONS", "__cpp_exceptions"),
    "-fno-rtti": ("__GXX_RTTI", "__cpp_rtti"),
}
