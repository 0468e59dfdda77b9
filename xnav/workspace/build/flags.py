"""What a compiler's command line says about preprocessing, in GCC's spelling or in MSVC's."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from xnav.workspace.build.switches import implied_macros
from xnav.workspace.file_kinds import folded_name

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
    """The platform that is compiled for, as in `--target`, if it is not this machine's."""
    has_system_headers: bool = True
    abi: str = ""
    """`32`, `64` or `ilp32` where a switch says how wide the target is, and `other` for any other width."""
    byte_order: str = ""
    sysroot: str = ""
    """The root itself is `.` here."""
    toolchain: str = ""
    """The folder above that of a cross compiler."""
    layout_switches: tuple[str, ...] = ()
    """Those that change how types are laid out and define no macro, such as `-fshort-enums`."""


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
    start = next((n for n, word in enumerate(arguments) if not re.fullmatch(_LAUNCHER, _program_name(word))), 0)
    flags = _flags_of_program(arguments[start] if arguments else "", "--driver-mode=cl" in arguments, folder)
    program = _program_name(arguments[start]) if arguments else ""
    is_msvc = flags.compiler in ("msvc", "clang-cl")
    spellings = _GCC_SPELLINGS | (_MSVC_SPELLINGS if is_msvc else _NVCC_SPELLINGS if program == "nvcc" else {})
    options = list(_options(arguments[start + 1 :], spellings, folder, is_msvc))
    last = dict(options)
    sysroot = last.get("-isysroot") or last.get("--sysroot", "")

    macros: list[tuple[str, str | None]] = []
    paths: dict[str, list[str]] = {each: [] for each in ("-iquote", "-I", "-isystem", "-idirafter")}
    forced: dict[str, list[str]] = {"-imacros": [], "-include": []}
    prefix = ""
    for option, value in options:
        if option in _PREFIXED:
            option, value = _PREFIXED[option], (sysroot + "/" if option == "-iwithsysroot" else prefix) + value
        if option == "-D":
            macros.append(macro_definition(re.sub(r"^(\w+)#", r"\1=", value) if is_msvc else value))
        elif option == "-U":
            macros.append((value, None))
        elif option == "-iprefix":
            prefix = value
        elif option in paths and value != "-":
            paths[option].append(folder.locate(re.sub(r"^(?:=|\$SYSROOT)", lambda _: sysroot, value)))
        elif option in forced:
            located = folder.locate(value)
            forced[option].append(located if folder.exists(located) else value.replace("\\", "/"))
        else:
            flags = _with_option(flags, option, value)

    switches = [f"-target={flags.target}", *(f"{option}={value}".rstrip("=") for option, value in options)]
    implied = implied_macros(switches, is_msvc) | dict.fromkeys(_OWN_MACROS.get(program, "").split(), " 1")
    if last.get("-x") in ("cu", "cuda") or (program == "nvcc" and any(each.endswith(".cu") for each in arguments)):
        implied["__CUDACC__"] = " 1"
    # A folder that is also named as the system's is searched in that place only.
    system = paths["-isystem"] + paths["-idirafter"]
    return flags._replace(
        macros=(*implied.items(), *macros),
        quote_folders=tuple(paths["-iquote"]),
        include_folders=tuple(dict.fromkeys([each for each in paths["-I"] if each not in system] + system)),
        forced_includes=(*forced["-imacros"], *forced["-include"]),
        sysroot=sysroot and (folder.locate(sysroot) or "."),
    )


def _flags_of_program(path: str, is_cl_mode: bool, folder: CommandFolder) -> Flags:
    """What the compiler's name says. One that is not known compiles for a platform that is not known."""
    path, program = path.replace("\\", "/"), _program_name(path)
    if is_cl_mode or program in ("cl", "clang-cl"):
        processor = re.search(r"(?i)/host\w+/(\w+)/[^/]+$", path)
        target = f"{processor[1] if processor else 'unknown'}-pc-windows-msvc"
        return Flags(compiler="msvc" if program == "cl" else "clang-cl", target=target)
    compiler = "clang" if "clang" in program or program in ("emcc", "em++") else ""
    compiler = compiler or ("gcc" if re.search(r"(?:^|-)g(?:cc|\+\+)$", program) else "")
    if re.fullmatch(_NATIVE_COMPILER, program):
        is_on_windows = path.lower().endswith(".exe")
        target = f"unknown-pc-windows-{'gnu' if compiler == 'gcc' or 'mingw' in path else 'msvc'}" * is_on_windows
    else:
        target = _TARGETS.get(program) or program.rpartition("-")[0] or "unknown"
    toolchain = folder.locate(posixpath.dirname(posixpath.dirname(path))) if target and "/bin/" in path else ""
    return Flags(language="c++" if "++" in program else "", compiler=compiler, target=target, toolchain=toolchain)


def _with_option(flags: Flags, option: str, value: str) -> Flags:
    if option == "-std=" or option == "-ansi":
        return flags._replace(standard=value or ("c++98" if flags.language == "c++" else "c89"))
    if option == "-x" or option in _LANGUAGES:
        value = _LANGUAGES.get(option, value)
        is_cpp = "++" in value or value in ("cu", "cuda", "hip")
        return flags._replace(language="" if value == "none" else "c++" if is_cpp else "c")
    if option == "-target":
        return flags._replace(target=value)
    if option == "-arch" and re.fullmatch(r"arm\w*|x86_64h?|i386|ppc\d*", value):
        return flags._replace(target=f"{value}-{flags.target.partition('-')[2] or 'apple-darwin'}")
    if option in ("-nostdinc", "-nostdlibinc", "-X"):
        return flags._replace(has_system_headers=False)
    if re.fullmatch(_LAYOUT_SWITCH, option):
        return flags._replace(layout_switches=(*flags.layout_switches, option))
    if option in _BYTE_ORDERS:
        return flags._replace(byte_order=_BYTE_ORDERS[option])
    if option == "-mabi=ilp32" and flags.target.startswith("aarch64"):
        return flags._replace(abi="ilp32")
    return flags._replace(abi=next((abi for abi, switch in _ABIS.items() if re.fullmatch(switch, option)), flags.abi))


def _options(
    arguments: Sequence[str], spellings: dict[str, str], folder: CommandFolder, is_msvc: bool
) -> Iterator[tuple[str, str]]:
    """Each option in GCC's spelling, with its value whether that was joined to it or not."""
    prefixes = tuple(sorted(spellings, key=len, reverse=True))
    is_nvcc = "-optf" in spellings
    pending = [(argument, 0) for argument in reversed(arguments)]
    files_read = 0

    def next_value() -> str:
        while pending and pending[-1][0] in _PASSING_ON:
            pending.pop()
        return pending.pop()[0] if pending else ""

    while pending:
        argument, depth = pending.pop()
        if is_msvc and argument.startswith("/"):
            argument = "-" + argument[1:]
        if argument == "--" or (is_msvc and argument == "-link"):
            return
        inner: list[str] = []
        if argument.startswith(("-Wp,", "-clang:")):
            inner = argument.split(",")[1:] if argument.startswith("-Wp,") else [argument.partition(":")[2]]
        elif argument in _WITH_IGNORED_VALUE and not (is_msvc and argument == "-MT"):
            next_value()
        elif argument.startswith(prefixes) and not argument.startswith("-arch:"):
            prefix = next(filter(argument.startswith, prefixes))
            option, value = spellings[prefix], argument[len(prefix) :]
            # In GCC's `-I=dir` the sign stands for the sysroot.
            value = value.removeprefix("=") if is_nvcc or prefix.startswith("--") or option == "-arch" else value
            value = (value or next_value()).strip()
            for each in filter(None, re.split(r",(?![^(]*\))", value) if is_nvcc else [value]):
                if option == "-Xcompiler":
                    inner += each.split()
                elif option != "@":
                    yield option, each
                elif depth < DEEPEST_RESPONSE_FILE and files_read < MOST_RESPONSE_FILES:
                    files_read += 1
                    inner += split_command(re.sub(r"(?m)^\s*#.*", "", folder.read(folder.locate(each))), is_msvc)
        elif argument.startswith("-"):
            yield argument, ""
        pending += [(word, depth + 1) for word in reversed(inner)]


def _program_name(path: str) -> str:
    """Without a version or a flavour, as in `gcc-12` and `x86_64-w64-mingw32-g++-posix`."""
    return re.sub(r"(?:-(?:[\d.]+|posix|win32|mp))*(?:\.(?:exe|bat|py))?$", "", folded_name(path), count=1)


def _unquoted(part: re.Match[str]) -> str:
    escaped, in_double_quotes, in_single_quotes = part.groups()
    if in_double_quotes is not None:
        return re.sub(r'\\([\\"$`])', r"\1", in_double_quotes)
    return escaped or in_single_quotes or ""


_QUOTING = frozenset("\"'\\")
_QUOTED_PART = r"""(?s)\\(.)|"((?>\\.|[^"\\])*+)"?|'([^']*+)'?"""
_LAUNCHER = r"s?ccache|distcc|icecc|buildcache|gomacc|env|xcrun|\w+=.*"
_NATIVE_COMPILER = (
    r"(?:(?:afl|musl|hfuzz|llvm|c89|c99)-)?(?:g?cc\d*|[cg]\+\+\d*|clang(?:\+\+)?\d*)(?:-fast(?:\+\+)?|-lto)?|c89|c99"
    r"|tcc|zig|nvcc|nvc(?:\+\+)?|hipcc|icp?[cx]|mpi(?:cc|cxx|c\+\+)|.*wrapp.*"
)
_TARGETS = {
    "emcc": "wasm32-unknown-emscripten", "em++": "wasm32-unknown-emscripten", "armcc": "arm-none-eabi",
    "iccarm": "arm-none-eabi", "sdcc": "unknown-none", "xc32-gcc": "unknown-none", "xc16-gcc": "unknown-none",
}  # fmt: skip
_OWN_MACROS = {"nvcc": "__NVCC__", "armcc": "__CC_ARM", "iccarm": "__ICCARM__", "sdcc": "__SDCC"}
_PASSING_ON = ("-Xclang", "-Xpreprocessor")
_WITH_IGNORED_VALUE = (
    "-o", "-MF", "-MT", "-MQ", "-MJ", "-include-pch", "-Xlinker", "-Xassembler", "-Xptxas", "-Xarch_device", "-mllvm",
)  # fmt: skip
_PREFIXED = {"-iwithprefix": "-idirafter", "-iwithprefixbefore": "-I", "-iwithsysroot": "-isystem"}
_GCC_SPELLINGS = {
    **{each: each for each in ("@", "-D", "-U", "-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros")},
    **{each: each for each in ("-iprefix", "-isysroot", "--sysroot", "-std=", "-x", "-target", "-arch", *_PREFIXED)},
    "--include-directory": "-I", "--include-directory-after": "-idirafter", "--include": "-include",
    "--imacros": "-imacros", "--define-macro": "-D", "--undefine-macro": "-U", "--std": "-std=", "--language": "-x",
    "--target": "-target", "-triple": "-target", "-cxx-isystem": "-isystem", "-stdlib++-isystem": "-isystem",
    "-isystem-after": "-idirafter", "-internal-isystem": "-isystem", "--config": "@", "--stdlib": "-stdlib",
    "--include_path": "-I", "--define": "-D", "--undefine": "-U", "--preinclude": "-include",
}  # fmt: skip
_MSVC_SPELLINGS = {
    "-FI": "-include", "-external:I": "-isystem", "-imsvc": "-isystem", "-std:": "-std=", "-Tp": "-Tp", "-Tc": "-Tc",
}  # fmt: skip
_NVCC_SPELLINGS = {
    "--options-file": "@", "-optf": "@", "-Xcompiler": "-Xcompiler", "--compiler-options": "-Xcompiler", "--x": "-x",
    "--include-path": "-I", "--system-include": "-isystem", "--pre-include": "-include", "-std": "-std=",
}  # fmt: skip
_LANGUAGES = {"-TP": "c++", "-TC": "c", "-Tp": "c++", "-Tc": "c", "--driver-mode=g++": "c++"}
_BYTE_ORDERS = {"-mbig-endian": "big", "-mbig": "big", "-EB": "big", "-mlittle-endian": "little", "-EL": "little"}
_LAYOUT_SWITCH = (
    r"-f(?:no-)?short-enums|-fpack-struct.*|-Zp\d*|-mms-bitfields|-malign-(?:double|int|natural|power)|-mint8"
    r"|-m(?:96|128)bit-long-double|-mstructure-size-boundary=.*|-mabi=(?:apcs-gnu|atpcs)"
)
_ABIS = {
    "32": r"-m(?:16|31|32)|-march=rv32.*|-mabi=(?:32|o32|ilp32\w*)",
    "64": r"-m64|-march=rv64.*|-mabi=(?:64|n64|lp64\w*)",
    "ilp32": "-mx32",
    "other": "-mabi=n32|-mlarge",
}
