"""The sizes and alignments that the build's target gives to the types of the language itself."""

import re

from xnav.indexing.compilation.build import Command
from xnav.queries.layouts.shapes import Shape
from xnav.workspace.build.targets import data_model, this_machine

ARITHMETIC_WORDS = frozenset(
    """void char short int long float double signed unsigned _Bool _Complex __complex__ __signed__ __signed __int128
    __int8 __int16 __int32 __int64""".split()  # noqa: SIM905
)
_USUAL_BIT_FIELDS = ("x86", "x86_64", "arm", "arm64", "riscv", "powerpc", "mips", "s390", "sparc", "loongarch", "wasm")


class Abi:
    def __init__(self, command: Command, is_cpp: bool) -> None:
        self._flags = flags = command.flags
        self.platform = platform = command.viewpoint.platform
        self.is_cpp = is_cpp
        given = {name: int(text) for name, text in flags.macros if text and text.strip().isdecimal()}
        model = data_model(platform)
        self._model = model._replace(
            double=given.get("__SIZEOF_DOUBLE__", model.double),
            long_double=given.get("__SIZEOF_LONG_DOUBLE__", model.long_double),
            wchar=given.get("__SIZEOF_WCHAR_T__", model.wchar),
        )
        self.is_windows = platform.system in ("windows", "cygwin")
        self.is_microsoft = platform.system == "windows" and platform.environment != "mingw"
        is_apple, is_arm = platform.system in ("macos", "ios"), platform.processor in ("arm", "arm64")
        self.knows_bit_fields = platform.processor in _USUAL_BIT_FIELDS and platform.system not in ("", "aix")
        self.knows_bit_fields &= not self.is_windows and not (is_apple and platform.processor == "arm")
        self.padding_bits_align = is_arm and not is_apple
        """Whether a bit-field with no name counts towards its struct's alignment."""
        self.largest_alignment = 16 if platform.processor in ("x86", "x86_64", "arm64") else None
        self.short_enums: bool | None = platform.processor == "hexagon"
        if platform.processor == "arm" and platform.system in ("none", "rtems", ""):
            self.short_enums = True if flags.compiler == "gcc" and platform.system == "none" else None
        self.packing, self.why = 0, ""
        """The default of `#pragma pack`, and why no struct can be laid out."""
        for switch in flags.layout_switches:
            if switch.endswith("short-enums"):
                self.short_enums = "no-" not in switch
            elif packing := re.fullmatch(r"-Zp(1|2|4|8|16|)", switch):
                self.packing = int(packing[1] or 1)
            else:
                self.why = f"the effect of {switch} is not known"
        self.pointer = self.scalar(model.pointer, "a pointer")._replace(sort="")
        self.int = self.scalar(model.integer, "int")

    def scalar(self, size: int, name: str) -> Shape:
        processor, widest = self.platform.processor, self._model.long_long_alignment
        align = size if size < 8 else 4 if size == 12 else widest if size == 8 or processor == "s390" else 16
        align = min(align, widest) if size > 1 and processor in ("avr", "msp430", "m68k") else align
        if not align or not self._model.integer:
            return Shape(why=f"the size of {name} on this target is not known")
        return Shape(size, align, sort="integer")

    def arithmetic(self, words: list[str]) -> Shape:
        model, name = self._model, " ".join(words)
        if "void" in words:
            return Shape(why="void has no size")
        if "float" in words or "double" in words:
            size = 4 if "float" in words else model.long_double if "long" in words else model.double
            real = self.scalar(size, name)._replace(sort="")
            real = real._replace(align=8) if size == 16 and self.platform.system == "emscripten" else real
            is_complex = "_Complex" in words or "__complex__" in words
            return real._replace(size=2 * real.size) if is_complex and real.size else real
        sizes = {"char": 1, "_Bool": 1, "short": 2, "long": 8 if words.count("long") > 1 else model.long}
        sizes |= {"_Complex": 0, "__complex__": 0} | {f"__int{8 * size}": size for size in (1, 2, 4, 8, 16)}
        return self.scalar(min((sizes[word] for word in words if word in sizes), default=model.integer), name)

    def fixed_type(self, name: str) -> Shape | None:
        """A type that the compiler declares, or whose size follows from the standard whatever header declares it."""
        model = self._model
        if exact := re.fullmatch(r"(?:u?int|char|__u?int(?=128))(8|16|32|64|128)_t", name):
            return self.scalar(int(exact[1]) // 8, name)
        if name in ("size_t", "ptrdiff_t", "intptr_t", "uintptr_t", "wchar_t", "bool"):
            return self.scalar({"wchar_t": model.wchar, "bool": 1}.get(name, model.pointer), name)
        if name == "__builtin_va_list" and self.platform.system == "linux" and model.pointer == 8:
            size = {"x86_64": 24, "arm64": 32}.get(self.platform.processor)
            return Shape(size, 8) if size else None
        return None

    def type_macros(self) -> dict[str, str]:
        """The compiler's own macros that its headers make types from."""
        by_size = {8: "long long", self._model.long: "long", 2: "short", self._model.integer: "int", 1: "char", 0: "?"}
        sizes = dict.fromkeys(("SIZE", "PTRDIFF", "INTPTR", "UINTPTR"), self._model.pointer)
        sizes |= {"WCHAR": self._model.wchar, "WINT": self._model.wchar, "INTMAX": 8, "UINTMAX": 8}
        sizes |= {f"{kind}{8 * size}": size for kind in ("INT", "UINT", "CHAR") for size in (1, 2, 4, 8)}
        macros = {f"__{name}_TYPE__": f" {by_size.get(size, '?')}" for name, size in sizes.items()}
        is_narrowed = self.platform.processor in ("x86_64", "arm64") and self._model.pointer == 4
        return macros | ({"__ILP32__": " 1"} if is_narrowed else {})

    def fits_header(self, path: str) -> bool:
        """Whether a system header is the target's own, and not this machine's standing in for it."""
        here, there = this_machine(), self.platform
        is_alike = there.processor == here.processor or (there.processor, here.processor) == ("x86", "x86_64")
        if is_alike and (there.system, there.environment) == (here.system, here.environment):
            return True
        is_local = path.startswith(("/usr/include/", "/usr/local/include/", "/usr/lib", "/opt/homebrew/", "/Library/"))
        return not (is_local or path.startswith("/Applications/")) or f"/{self._flags.target or '?'}/" in path
