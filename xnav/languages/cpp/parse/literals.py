"""The values and types of literals."""

from functools import lru_cache

from xnav.languages.cpp.ir.written import Expr

STRING: Expr = ("typed", ("array", ("const", ("builtin", "char"))))
LITERALS: dict[str, Expr] = {
    "string_literal": STRING,
    "raw_string_literal": STRING,
    "char_literal": ("typed", ("builtin", "char")),
    "true": ("boolean", True),
    "false": ("boolean", False),
    "null": ("typed", ("builtin", "nullptr")),
    "this": ("this",),
}
"""By the type of the node."""
_FLOATING_TYPES = {"f": "float", "l": "long double"}


@lru_cache(maxsize=1024)
def number(text: str) -> Expr:
    if text == "0":
        return ("zero",)
    is_hex = text.lstrip("+-").startswith("0x")
    if "." in text or ("p" if is_hex else "e") in text:
        return ("typed", ("builtin", _FLOATING_TYPES.get(text[-1], "double")))
    suffix = text[len(text.rstrip("ul")) :]
    digits = text.rstrip("ulz").lstrip("+-").replace("'", "")
    value = _integer(digits)
    # A literal that is not decimal takes the first type that holds it, signed or not.
    needs_sign_bit = value >= 1 << 63 or (1 << 31 <= value < 1 << 32 and "l" not in suffix)
    is_unsigned = "u" in suffix or (digits.startswith("0") and needs_sign_bit)
    longs = suffix.count("l") or int(value >= 1 << (32 if is_unsigned else 31))
    words = ["unsigned"] * is_unsigned + (["long"] * longs or ["int"])
    return ("number", -value if text.startswith("-") else value, " ".join(words))


def _integer(digits: str) -> int:
    """The value of an integer literal, or 0 if it is malformed or has more than 64 bits."""
    try:
        value = int(digits[:70], 8 if digits.isdecimal() and digits.startswith("0") else 0)
    except ValueError:
        return 0
    return value if value < 1 << 64 else 0
