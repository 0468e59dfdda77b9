"""Text that is safe to send to a terminal."""


def visible(text: str) -> str:
    """Replace whatever a terminal would obey or hide with one printable character each. Tabs stay."""
    return text if text.isprintable() else text.translate(_STAND_INS)


_CONTROL_PICTURES = 0x2400
_UNSEEN = (
    range(0x80, 0xA0),  # C1 controls
    (0x061C, 0x200E, 0x200F),  # direction marks
    range(0x2028, 0x202F),  # line separators, bidi embeddings and overrides
    range(0x2066, 0x206A),  # bidi isolates
    (0x200B, 0x2060, 0xFEFF),  # spaces of no width
    range(0xD800, 0xE000),  # surrogates, which stand for bytes that are not UTF-8
)
_STAND_INS = {code: 0xFFFD for codes in _UNSEEN for code in codes}
_STAND_INS |= {code: _CONTROL_PICTURES + code for code in range(0x20) if code != ord("\t")}
_STAND_INS[0x7F] = 0x2421
