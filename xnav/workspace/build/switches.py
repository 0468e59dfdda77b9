"""The macros that a compiler's switches, such as `-O2` and `-mcpu=cortex-m4`, define and undefine."""

import re
from collections.abc import Iterable


def implied_macros(switches: Iterable[str], is_msvc: bool) -> dict[str, str | None]:
    """Each name with what would follow it in a `#define`, or with None. The last switch that concerns one counts."""
    macros: dict[str, str | None] = {}
    for switch in switches:
        for word in ((is_msvc and _of_msvc(switch)) or _of_gcc(switch, is_msvc)).split():
            name, _, value = word.lstrip("!~").partition("=")
            if word.startswith("~"):
                macros.pop(name, None)
            else:
                macros[name] = None if word.startswith("!") else f" {value or 1}"
    return macros


def _of_gcc(switch: str, is_msvc: bool) -> str:
    """`NAME` or `NAME=VALUE` is defined, `!NAME` is undefined, and `~NAME` is back at the compiler's default."""
    option, _, value = switch.partition("=")
    if effect := _GCC.get(switch) or _GCC.get(option + "="):
        return effect
    if re.fullmatch(r"-O(?:\d*|[gsz]|fast)", switch) and not is_msvc:
        return f"{'!' * (switch == '-O0')}__OPTIMIZE__ {'!' * (switch not in ('-Os', '-Oz'))}__OPTIMIZE_SIZE__"
    if option in ("-fsanitize", "-fno-sanitize"):
        names = [
            f"__SANITIZE_{each.upper()}__" for each in ("address", "thread") if {each, "all"} & {*value.split(",")}
        ]
        return " ".join("!" * (option == "-fno-sanitize") + name for name in names)
    if option in ("-mcpu", "-march", "-target"):
        return _of_cortex_m(re.sub(r"^(?:arm|thumb)v|-(?:none|unknown).*|\+.*|-", "", value.lower()))
    if option == "-mmcu" and (device := re.fullmatch(r"(at|avr(?=\d+[a-z]+\d)|msp430)(x?mega|tiny|)(\w+)", value)):
        return f"__{'AVR_' * (device[1] != 'msp430')}{device[1].upper()}{device[2]}{device[3].upper()}__"
    if extension := re.fullmatch(r"-m(no-)?(s?sse[\d.]*|avx2?|avx512\w+|bmi2?|fma|f16c|aes|pclmul|popcnt)", switch):
        return _of_extension(extension[2].upper().replace(".", "_"), is_on=not extension[1])
    return ""


def _of_msvc(switch: str) -> str:
    if re.fullmatch(r"-M[DT]d?", switch):
        return f"_MT {'!' * ('D' not in switch)}_DLL {'!' * ('d' not in switch)}_DEBUG"
    if switch.startswith("-EH"):
        return "!_CPPUNWIND" if re.search("[as]-", switch) else "_CPPUNWIND"
    if switch.startswith("-arch:AVX"):
        return _of_extension(switch.removeprefix("-arch:").replace("512", "512F"), is_on=True, lowest="AVX")
    return _MSVC.get(switch.partition(":")[0], "")


def _of_extension(name: str, is_on: bool, lowest: str = "SSE") -> str:
    """Each of x86's vector extensions needs those before it."""
    name = ("SSE4_2" if is_on else "SSE4_1") if name == "SSE4" else name
    if not is_on:
        return " ".join(f"!__{each}__" for each in (_VECTORS[_VECTORS.index(name) :] if name in _VECTORS else [name]))
    base = "AVX512F" if name.startswith("AVX512") else "AVX" if name in ("FMA", "F16C") else name
    needed = _VECTORS[_VECTORS.index(lowest) : _VECTORS.index(base) + 1] if base in _VECTORS else ()
    return " ".join(f"__{each}__" for each in (*needed, name))


def _of_cortex_m(name: str) -> str:
    own = next((version for version, names in _CORTEX_M.items() if name.removeprefix("cortex") in names.split()), "")
    versions = " ".join(f"{'!' * (each != own)}__ARM_ARCH_{each}__" for each in _CORTEX_M)
    return own and f"{versions} __ARM_ARCH={own[0]} __ARM_ARCH_PROFILE='M' __thumb__ !__ARM_NEON"


_VECTORS = ("SSE", "SSE2", "SSE3", "SSSE3", "SSE4_1", "SSE4_2", "AVX", "AVX2", "AVX512F")
_CORTEX_M = {
    "6M": "6m 6sm m0 m0plus m1", "7M": "7m m3", "7EM": "7em m4 m7", "8M_BASE": "8m.base m23",
    "8M_MAIN": "8m.main m33 m35p",
}  # fmt: skip
_GCC = {
    "-pthread": "_REENTRANT",
    "-fopenmp": "_OPENMP=201511", "-fopenmp=": "_OPENMP=201511", "-qopenmp": "_OPENMP=201511",
    "-fno-openmp": "!_OPENMP",
    "-fPIC": "__PIC__=2 __pic__=2 !__PIE__", "-fpic": "__PIC__ __pic__ !__PIE__",
    "-fPIE": "__PIC__=2 __pic__=2 __PIE__=2", "-fpie": "__PIC__ __pic__ __PIE__",
    "-fno-PIC": "!__PIC__ !__pic__ !__PIE__", "-fno-pic": "!__PIC__ !__pic__ !__PIE__",
    "-fno-PIE": "~__PIC__ ~__pic__ !__PIE__", "-fno-pie": "~__PIC__ ~__pic__ !__PIE__",
    "-ffreestanding": "__STDC_HOSTED__=0", "-fhosted": "__STDC_HOSTED__=1",
    "-ffast-math": "__FAST_MATH__", "-fno-fast-math": "!__FAST_MATH__",
    "-Ofast": "__OPTIMIZE__ !__OPTIMIZE_SIZE__ __FAST_MATH__",
    "-funsigned-char": "__CHAR_UNSIGNED__", "-fno-signed-char": "__CHAR_UNSIGNED__",
    "-fsigned-char": "!__CHAR_UNSIGNED__", "-fno-unsigned-char": "!__CHAR_UNSIGNED__",
    "-fshort-wchar": "__SIZEOF_WCHAR_T__=2", "-fno-short-wchar": "~__SIZEOF_WCHAR_T__",
    "-mlong-double-64": "__SIZEOF_LONG_DOUBLE__=8", "-mlong-double-128": "__SIZEOF_LONG_DOUBLE__=16",
    "-mdouble=64": "__SIZEOF_DOUBLE__=8", "-mdouble=32": "__SIZEOF_DOUBLE__=4",
    "-fexceptions": "__EXCEPTIONS ~__cpp_exceptions", "-fno-exceptions": "!__EXCEPTIONS !__cpp_exceptions",
    "-frtti": "~__GXX_RTTI ~__cpp_rtti", "-fno-rtti": "!__GXX_RTTI !__cpp_rtti",
    "-fchar8_t": "__cpp_char8_t=201811L", "-fno-char8_t": "!__cpp_char8_t",
    "-mthumb": "__thumb__", "-marm": "!__thumb__",
    "-mfloat-abi=soft": "__SOFTFP__ !__ARM_PCS_VFP", "-mfloat-abi=softfp": "!__SOFTFP__ !__ARM_PCS_VFP",
    "-mfloat-abi=hard": "!__SOFTFP__ __ARM_PCS_VFP",
}  # fmt: skip
_MSVC = {
    "-GR": "_CPPRTTI", "-GR-": "!_CPPRTTI !__cpp_rtti", "-J": "_CHAR_UNSIGNED", "-openmp": "_OPENMP=200203",
    "-openmp-": "!_OPENMP", "-LDd": "_DEBUG",
}  # fmt: skip
