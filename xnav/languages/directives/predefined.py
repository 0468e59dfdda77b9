"""The macros that a current compiler defines by itself, for a platform and a version of the language."""

import re
from functools import lru_cache
from typing import NamedTuple

from xnav.languages.directives.macro_values import FEATURE_TEST, GUESSED, MacroValue
from xnav.workspace.build.platforms import Platform
from xnav.workspace.build.targets import data_model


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
    macros = {"__ASSEMBLER__": in_assembly, "__ASSEMBLY__": in_assembly} | _defined(_STANDARD)
    return macros | _platform_macros(compiler) | _compiler_macros(compiler) | _language_macros(compiler)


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


def _platform_macros(compiler: Compiler) -> dict[str, MacroValue]:
    platform = compiler.platform
    system, processor = platform.system, platform.processor
    of_gcc = _one_of(_PROCESSORS, processor) | _variant_macros(platform) | _size_macros(platform)
    if compiler.family == "msvc":
        of_gcc = dict.fromkeys(of_gcc, MacroValue(None, True))
    macros = _one_of(_SYSTEMS, system) | of_gcc
    of_windows = _one_of(_WINDOWS_PROCESSORS, processor if system == "windows" else system and "none")
    if system != "windows":
        return macros | of_windows
    # MinGW's headers define the processor's macros as MSVC does.
    if platform.environment != "msvc":
        of_windows = {
            name: value._replace(is_certain=value.is_certain and not value.text) for name, value in of_windows.items()
        }
    is_mingw, is_wide = platform.environment == "mingw", platform.bits != 32
    is_known, is_width_known = bool(platform.environment), bool(platform.bits)
    return macros | of_windows | {
        "_WIN64": MacroValue(" 1" if is_wide else None, is_width_known),
        "__MINGW32__": MacroValue(" 1" if is_mingw else None, is_known),
        "__MINGW64__": MacroValue(" 1" if is_mingw and is_wide else None, is_width_known if is_mingw else is_known),
    }  # fmt: skip


def _variant_macros(platform: Platform) -> dict[str, MacroValue]:
    """Those that tell a processor's width or byte order. Where that is not known, the usual one is guessed."""
    macros = _undefined(" ".join(_VARIANTS.values()), bool(platform.processor))
    usual_order = "big" if platform.processor in ("s390", "sparc", "m68k", "parisc") else "little"
    for known, usual in ((str(platform.bits or ""), "64"), (platform.byte_order, usual_order)):
        for (processor, variant), entry in _VARIANTS.items():
            if processor == platform.processor and variant.isdigit() == usual.isdigit():
                macros |= _undefined(entry, bool(known))
        macros |= _defined(_VARIANTS.get((platform.processor, known or usual), ""), is_certain=bool(known))
    number = 4321 if (platform.byte_order or usual_order) == "big" else 1234
    return macros | _defined(f"__BYTE_ORDER__={number}{'' if platform.byte_order else '?'}")


def _size_macros(platform: Platform) -> dict[str, MacroValue]:
    """A size that is not known has no macro."""
    model = data_model(platform)
    known = {"SHORT": 2, "LONG_LONG": 8, "FLOAT": 4} if model.integer else {}
    sizes = known | {
        "INT": model.integer, "LONG": model.long, "POINTER": model.pointer, "SIZE_T": model.pointer,
        "PTRDIFF_T": model.pointer, "DOUBLE": model.double, "LONG_DOUBLE": model.long_double, "WCHAR_T": model.wchar,
    }  # fmt: skip
    words = [f"__SIZEOF_{name}__={size}" for name, size in sizes.items() if size]
    for name, size in (("INT", model.integer), ("LONG", model.long), ("INTPTR", model.pointer)):
        words += [f"__{name}_MAX__={2 ** (8 * size - 1) - 1}{'L' * (name != 'INT')}"] if size else []
    macros = _defined(_OF_EVERY_PROCESSOR, is_certain=bool(platform.processor))
    if model.pointer:
        words += [f"__UINTPTR_MAX__={2 ** (8 * model.pointer) - 1}UL", "__SIZE_MAX__=__UINTPTR_MAX__"]
        # The C library's limits go by this, which it defines in a header that theirs include.
        macros["__WORDSIZE"] = MacroValue(f" {8 * model.pointer}", False)
        has_int128 = model.pointer == 8 or platform.processor in ("x86_64", "arm64", "wasm")
        macros["__SIZEOF_INT128__"] = MacroValue(" 16" if has_int128 else None, True)
    if model.long:
        macros |= dict.fromkeys(("__LP64__", "_LP64"), MacroValue(" 1" if model.long == 8 else None, True))
    return macros | _defined(" ".join(words))


def _compiler_macros(compiler: Compiler) -> dict[str, MacroValue]:
    platform = compiler.platform
    # Clang is the guess because it also claims to be GCC, so that most tests for either one hold.
    family = compiler.family or (
        "msvc" if platform.system == "windows" and platform.environment != "mingw" else "clang"
    )
    family = "clang-cl" if family == "clang" and platform.environment == "msvc" else family
    macros = _one_of(_COMPILERS, family)
    if not compiler.family:
        unsure = ["clang", "gcc", "msvc"] if platform.system in ("windows", "") else ["clang", "gcc"]
        macros |= {name: MacroValue(macros[name].text, False) for each in unsure for name in _defined(_COMPILERS[each])}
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
    return _undefined(" ".join(table.values()), bool(chosen)) | _defined(table.get(chosen, ""))


def _undefined(entry: str, is_certain: bool) -> dict[str, MacroValue]:
    return dict.fromkeys(_defined(entry), MacroValue(None, is_certain))


def _defined(entry: str, is_certain: bool = True) -> dict[str, MacroValue]:
    """The macros of a table's entry.

    `NAME?` may not be defined after all, `?NAME` is likelier not to be, and `NAME=VALUE?` may have another value.
    """
    macros = {}
    for word in entry.split():
        name, _, value = word.removesuffix("?").partition("=")
        if word.startswith("?"):
            macros[word[1:]] = MacroValue(None, False)
        elif value and word.endswith("?"):
            macros[name] = MacroValue(f" {GUESSED} {value}", is_certain)
        else:
            macros[name] = MacroValue(f" {value or 1}", is_certain and not word.endswith("?"))
    return macros


_UNIX = "__unix__ __unix? unix? __ELF__"
_SYSTEMS = {
    "linux": f"__linux__ __linux __gnu_linux__? linux? {_UNIX} __unix",
    "android": f"__ANDROID__ __linux__ __linux linux? {_UNIX}",
    "macos": "__APPLE__ __MACH__",
    "ios": "__APPLE__ __MACH__",
    "windows": "_WIN32 _WIN64? WIN32? _WINDOWS? ?__MINGW32__ ?__MINGW64__",
    "freebsd": f"__FreeBSD__=14? {_UNIX}",
    "netbsd": f"__NetBSD__ {_UNIX}",
    "openbsd": f"__OpenBSD__ {_UNIX}",
    "dragonfly": f"__DragonFly__ {_UNIX}",
    "solaris": f"__sun __sun__ __SVR4 {_UNIX}",
    "aix": "_AIX __unix__? __unix? unix?",
    "haiku": "__HAIKU__ __ELF__ __unix__? __unix? unix?",
    "qnx": f"__QNX__ __QNXNTO__ {_UNIX}",
    "fuchsia": "__Fuchsia__ __ELF__",
    "cygwin": "__CYGWIN__ __unix__ __unix unix?",
    "emscripten": "__EMSCRIPTEN__ __unix__ __unix unix?",
    "wasi": "__wasi__",
    "rtems": "__rtems__ __ELF__",
    "vms": "__VMS",
    "none": "__ELF__?",
    "others": "__hpux __MVS__ __OS2__ __MSDOS__ _WIN32_WCE __native_client__",
}
_PROCESSORS = {
    "x86_64": "__x86_64__ __x86_64 __amd64__ __amd64 __MMX__? __SSE__? __SSE2__?",
    "x86": "__i386__ __i386 ?__MMX__ ?__SSE__ ?__SSE2__",
    "arm64": "__aarch64__ __ARM_NEON? __ARM_ARCH=8?",
    "arm": "__arm__ __ARM_EABI__? __ARM_ARCH=7? ?__ARM_NEON",
    "riscv": "__riscv",
    "powerpc": "__powerpc__ __PPC__",
    "mips": "__mips__ __mips=32?",
    "s390": "__s390__",
    "sparc": "__sparc__ __sparc",
    "loongarch": "__loongarch__",
    "alpha": "__alpha__",
    "ia64": "__ia64__",
    "m68k": "__m68k__",
    "parisc": "__hppa__",
    "wasm": "__wasm__ __wasm",
    "avr": "__AVR__ __AVR",
    "msp430": "__MSP430__",
    "xtensa": "__xtensa__ __XTENSA__",
    "hexagon": "__hexagon__",
}
_VARIANTS = {
    ("arm", "little"): "__ARMEL__", ("arm", "big"): "__ARMEB__",
    ("arm64", "little"): "__AARCH64EL__", ("arm64", "big"): "__AARCH64EB__",
    ("mips", "little"): "__MIPSEL__", ("mips", "big"): "__MIPSEB__", ("mips", "64"): "__mips64",
    ("riscv", "32"): "__riscv_xlen=32", ("riscv", "64"): "__riscv_xlen=64",
    ("powerpc", "64"): "__powerpc64__ __PPC64__", ("s390", "64"): "__s390x__",
    ("wasm", "32"): "__wasm32__", ("wasm", "64"): "__wasm64__",
}  # fmt: skip
_WINDOWS_PROCESSORS = {
    "x86_64": "_M_X64=100 _M_AMD64=100", "x86": "_M_IX86=600?", "arm64": "_M_ARM64", "arm": "_M_ARM=7?",
}  # fmt: skip
_CLANG = "__clang__ __llvm__ __clang_major__=19? __clang_minor__=1? __clang_patchlevel__=0?"
_COMPILERS = {
    "gcc": "__GNUC__=14? __GNUC_MINOR__=2? __GNUC_PATCHLEVEL__=0?",
    "clang": f"{_CLANG} __GNUC__=4? __GNUC_MINOR__=2? __GNUC_PATCHLEVEL__=1?",
    "clang-cl": f"{_CLANG} _MSC_VER=1940? _MSC_FULL_VER=194033811?",
    "msvc": "_MSC_VER=1940? _MSC_FULL_VER=194033811?",
    "others": "__BORLANDC__ __WATCOMC__ __SUNPRO_C __SUNPRO_CC __IBMCPP__ __HP_aCC __MWERKS__ __DMC__",
}
_OF_EVERY_PROCESSOR = (
    "__CHAR_BIT__=8 __SCHAR_MAX__=127 __SHRT_MAX__=32767 __LONG_LONG_MAX__=9223372036854775807LL"
    " __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412"
    " __ATOMIC_RELAXED=0? __ATOMIC_ACQUIRE=2? __ATOMIC_RELEASE=3? __ATOMIC_SEQ_CST=5?"
)
_STANDARD = "__STDC__? __STDC_HOSTED__? __COUNTER__=0? __LINE__=1?"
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
