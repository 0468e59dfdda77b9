"""The macros that a current compiler defines by itself, for a platform and a version of the language."""

import re
from functools import lru_cache
from typing import NamedTuple

from xnav.languages.directives.macro_values import FEATURE_TEST, GUESSED, MacroValue
from xnav.workspace.build.platforms import Platform


class Compiler(NamedTuple):
    platform: Platform
    is_cpp: bool
    family: str = ""
    """`gcc`, `clang`, `clang-cl` or `msvc`. When it is not known, the platform's usual one is guessed."""
    standard: str = ""
    """As in `-std=`. When it is not known, it is taken to be C17 or C++17, the default of current compilers."""
    language_is_certain: bool = True
    is_assembly: bool = False


@lru_cache(maxsize=32)
def predefined_macros(compiler: Compiler) -> dict[str, MacroValue]:
    """With the macros of other platforms and compilers, as ones that are known not to be defined."""
    # The second name is not the compiler's, but kernels and their kin all define it for assembly.
    in_assembly = MacroValue(" 1" if compiler.is_assembly else None, compiler.language_is_certain)
    macros = {"__ASSEMBLER__": in_assembly, "__ASSEMBLY__": in_assembly}
    return macros | _platform_macros(compiler.platform) | _compiler_macros(compiler) | _language_macros(compiler)


def feature_test(compiler: Compiler, name: str, argument: str) -> int:
    """What a current compiler would most likely answer to `__has_feature(argument)` or its like."""
    if name in ("__has_feature", "__has_extension"):
        is_of_other_language = argument.startswith("cxx_") and not compiler.is_cpp
        return not is_of_other_language and not re.search(r"sanitizer|objc|modules|blocks|ptrauth|stack", argument)
    if name in ("__has_cpp_attribute", "__has_c_attribute"):
        is_available = compiler.is_cpp if name == "__has_cpp_attribute" else _year(compiler) >= 2023
        return 201907 if is_available and not argument.startswith("msvc") else 0
    if name == "__has_declspec_attribute":
        return compiler.platform.system == "windows"
    return name != "__building_module"


def is_reserved(name: str) -> bool:
    """Whether a compiler may define the name though this module does not know of it."""
    return name.startswith("__")


def _platform_macros(platform: Platform) -> dict[str, MacroValue]:
    macros = _one_of(_SYSTEMS, platform.system) | _one_of(_PROCESSORS, platform.processor)
    if platform.system == "windows":
        macros |= _defined(_WINDOWS_PROCESSORS.get(platform.processor, ""), is_certain=False)
    is_wide = platform.processor not in ("x86", "arm")
    has_wide_long = is_wide and platform.system != "windows"
    is_big_endian = platform.processor in ("s390", "sparc", "m68k", "parisc")
    sizes = (
        f"__SIZEOF_POINTER__={8 if is_wide else 4} __SIZEOF_SIZE_T__={8 if is_wide else 4}"
        f" __SIZEOF_LONG__={8 if has_wide_long else 4} __LONG_MAX__={2 ** (63 if has_wide_long else 31) - 1}L"
        f" __INTPTR_MAX__={2 ** (63 if is_wide else 31) - 1}L __UINTPTR_MAX__={2 ** (64 if is_wide else 32) - 1}UL"
        f" __SIZE_MAX__=__UINTPTR_MAX__ __BYTE_ORDER__={4321 if is_big_endian else 1234}"
        + " __SIZEOF_INT128__=16" * is_wide
        + " __LP64__ _LP64" * has_wide_long
    )
    is_known = platform.processor in ("x86", "x86_64", "arm64")
    return macros | _defined(sizes, is_certain=is_known) | _defined(_EVERYWHERE, is_certain=True)


def _compiler_macros(compiler: Compiler) -> dict[str, MacroValue]:
    # Clang is the guess because it also claims to be GCC, so that most tests for either one hold.
    family = compiler.family or ("msvc" if compiler.platform.system == "windows" else "clang")
    macros = _one_of(_COMPILERS, family)
    if not compiler.family:
        unsure = _names(_COMPILERS["clang"]) + _names(_COMPILERS["gcc"])
        if compiler.platform.system == "windows":
            unsure += _names(_COMPILERS["msvc"])
        macros |= {name: MacroValue(macros[name].text, False) for name in unsure}
    tests = "__has_include __has_include_next __has_cpp_attribute __has_c_attribute"
    if family != "msvc":
        tests += " __has_attribute __has_builtin"
    if family.startswith("clang"):
        tests += " __has_feature __has_extension __has_warning __has_declspec_attribute __is_identifier"
        tests += " __building_module"
    for name in tests.split():
        macros[name] = MacroValue(FEATURE_TEST, name.startswith("__has_include"))
    return macros


def _language_macros(compiler: Compiler) -> dict[str, MacroValue]:
    year = _year(compiler)
    is_stated = bool(compiler.standard)
    strict = MacroValue(" 1" if compiler.standard.startswith(("c", "iso")) else None, is_stated)
    if not compiler.is_cpp:
        version = next((date for first_year, date in _C_VERSIONS if year >= first_year), None)
        return {
            "__cplusplus": MacroValue(None, compiler.language_is_certain),
            "__STDC_VERSION__": MacroValue(f" {version}L" if version else None, is_stated),
            "__STRICT_ANSI__": strict,
        }
    version = next(date for first_year, date in _CPP_VERSIONS if year >= first_year)
    macros = _defined("__EXCEPTIONS __cpp_exceptions=199711L __GXX_RTTI __cpp_rtti=199711L _GNU_SOURCE", False)
    for first_year, features in _CPP_FEATURES.items():
        if year >= first_year:
            macros |= {f"__cpp_{feature}": MacroValue(f" {version}L", False) for feature in features.split()}
    number = f" {version}L" if is_stated else f" {GUESSED} {version}L"
    if compiler.family in ("msvc", "clang-cl"):
        macros["_MSVC_LANG"] = MacroValue(number, True)
    return macros | {"__cplusplus": MacroValue(number, compiler.language_is_certain), "__STRICT_ANSI__": strict}


def _year(compiler: Compiler) -> int:
    version = re.search(r"(\d[\dxyzabc]|latest)$", compiler.standard)
    if version is None:
        return 2017
    drafts = {"0x": 11, "1x": 11, "1y": 14, "1z": 17, "2a": 20, "2b": 23, "2x": 23, "2c": 26, "2y": 26, "9x": 99}
    year = int(version[1]) if version[1].isdigit() else drafts.get(version[1], 26)
    return year + (1900 if year > 80 else 2000)


def _one_of(table: dict[str, str], chosen: str) -> dict[str, MacroValue]:
    """The macros of one entry, and those of all the others as not defined. With none chosen, that is a guess."""
    absent = MacroValue(None, bool(chosen))
    macros = {name: absent for entry in table.values() for name in _names(entry)}
    return macros | _defined(table.get(chosen, ""), is_certain=True)


def _defined(entry: str, is_certain: bool) -> dict[str, MacroValue]:
    """The macros of a table's entry. `NAME?` may not be defined after all, and `NAME=VALUE?` may have another value."""
    macros = {}
    for word in entry.split():
        name, _, value = word.removesuffix("?").partition("=")
        if value and word.endswith("?"):
            macros[name] = MacroValue(f" {GUESSED} {value}", is_certain)
        else:
            macros[name] = MacroValue(f" {value or 1}", is_certain and not word.endswith("?"))
    return macros


def _names(entry: str) -> list[str]:
    return [word.removesuffix("?").partition("=")[0] for word in entry.split()]


_UNIX = "__unix__ __unix __ELF__"
_SYSTEMS = {
    "linux": f"__linux__ __linux __gnu_linux__ linux? unix? {_UNIX}",
    "android": f"__ANDROID__ __linux__ __linux {_UNIX}",
    "macos": "__APPLE__ __MACH__",
    "windows": "_WIN32 _WIN64? WIN32? _WINDOWS?",
    "freebsd": f"__FreeBSD__=14? {_UNIX}",
    "netbsd": f"__NetBSD__ {_UNIX}",
    "openbsd": f"__OpenBSD__ {_UNIX}",
    "solaris": f"__sun __sun__ __SVR4 {_UNIX}",
    "cygwin": "__CYGWIN__ __unix__ __unix",
    "emscripten": "__EMSCRIPTEN__ __unix__ __unix",
    "others": "__MINGW32__ __MINGW64__ __DragonFly__ _AIX __hpux __HAIKU__ __Fuchsia__ __QNX__ __QNXNTO__ __VMS __MVS__"
    " __OS2__ __MSDOS__ _WIN32_WCE __native_client__ __wasi__",
}
_PROCESSORS = {
    "x86_64": "__x86_64__ __x86_64 __amd64__ __amd64 __MMX__? __SSE__? __SSE2__?",
    "x86": "__i386__ __i386",
    "arm64": "__aarch64__ __AARCH64EL__? __ARM_NEON? __ARM_ARCH=8?",
    "arm": "__arm__ __ARMEL__? __ARM_EABI__? __ARM_ARCH=7?",
    "riscv": "__riscv __riscv_xlen=64?",
    "powerpc": "__powerpc__ __PPC__ __powerpc64__? __PPC64__?",
    "mips": "__mips__ __mips?",
    "s390": "__s390__ __s390x__?",
    "sparc": "__sparc__ __sparc",
    "loongarch": "__loongarch__",
    "alpha": "__alpha__",
    "ia64": "__ia64__",
    "m68k": "__m68k__",
    "parisc": "__hppa__",
    "wasm": "__wasm__ __wasm32__?",
    "others": "_M_X64 _M_AMD64 _M_IX86 _M_ARM _M_ARM64",
}
_WINDOWS_PROCESSORS = {"x86_64": "_M_X64=100 _M_AMD64=100", "x86": "_M_IX86=600", "arm64": "_M_ARM64", "arm": "_M_ARM"}
_CLANG = "__clang__ __llvm__ __clang_major__=19? __clang_minor__=1? __clang_patchlevel__=0?"
_COMPILERS = {
    "gcc": "__GNUC__=14? __GNUC_MINOR__=2? __GNUC_PATCHLEVEL__=0?",
    "clang": f"{_CLANG} __GNUC__=4? __GNUC_MINOR__=2? __GNUC_PATCHLEVEL__=1?",
    "clang-cl": f"{_CLANG} _MSC_VER=1940? _MSC_FULL_VER=194033811?",
    "msvc": "_MSC_VER=1940? _MSC_FULL_VER=194033811?",
    "others": "__BORLANDC__ __WATCOMC__ __SUNPRO_C __SUNPRO_CC __IBMCPP__ __HP_aCC __MWERKS__ __DMC__",
}
_EVERYWHERE = (
    "__STDC__? __STDC_HOSTED__? __CHAR_BIT__=8 __SIZEOF_SHORT__=2 __SIZEOF_INT__=4 __SIZEOF_LONG_LONG__=8"
    " __SCHAR_MAX__=127 __SHRT_MAX__=32767 __INT_MAX__=2147483647 __LONG_LONG_MAX__=9223372036854775807LL"
    " __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412 __COUNTER__=0? __LINE__=1?"
    " __ATOMIC_RELAXED=0? __ATOMIC_ACQUIRE=2? __ATOMIC_RELEASE=3? __ATOMIC_SEQ_CST=5?"
)
_C_VERSIONS = ((2023, 202311), (2017, 201710), (2011, 201112), (1999, 199901))
_CPP_VERSIONS = (
    (2026, 202400), (2023, 202302), (2020, 202002), (2017, 201703), (2014, 201402), (2011, 201103), (0, 199711),
)  # fmt: skip
_CPP_FEATURES = {
    2011: "alias_templates attributes constexpr decltype delegating_constructors inheriting_constructors"
    " initializer_lists lambdas nsdmi range_based_for raw_strings ref_qualifiers rvalue_references static_assert"
    " threadsafe_static_init unicode_characters unicode_literals user_defined_literals variadic_templates",
    2014: "aggregate_nsdmi binary_literals decltype_auto generic_lambdas init_captures return_type_deduction"
    " sized_deallocation variable_templates",
    2017: "aggregate_bases aligned_new capture_star_this deduction_guides fold_expressions guaranteed_copy_elision"
    " hex_float if_constexpr inline_variables noexcept_function_type nontype_template_args"
    " nontype_template_parameter_auto structured_bindings variadic_using",
    2020: "aggregate_paren_init char8_t concepts conditional_explicit consteval constexpr_dynamic_alloc constinit"
    " designated_initializers impl_coroutine impl_three_way_comparison using_enum",
    2023: "explicit_this_parameter if_consteval multidimensional_subscript size_t_suffix static_call_operator",
}
