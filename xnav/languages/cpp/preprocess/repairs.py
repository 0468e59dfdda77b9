"""Repairing a half-typed line, so that it costs nothing outside its function.

Only brackets that do not balance, and comments and raw strings that run on, can reach past the end of a function. A
file that has none is left as it is, however it is laid out. A repair overwrites bytes, so every offset stays true.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xnav.languages.cpp.ir.facts import Patch
from xnav.languages.cpp.lexical import blank_noise, chosen_words, closing, multiline_noise
from xnav.languages.cpp.preprocess.layout import Layout
from xnav.languages.cpp.preprocess.macros import MacroTable
from xnav.patterns import lazy_pattern

MOST_REPAIRS = 8
"""Of each kind of bracket. Each takes a pass over the file, and a file that needs more is not merely being edited."""


def close_runaway_text(data: bytes) -> list[Patch]:
    """Patches to the file's text that end, on its own line, a comment or raw string whose end is not yet typed."""
    if data.count(b"/*") == data.count(b"*/") and b'R"' not in data:
        return []
    suspects: list[Patch] = []
    for start, end in multiline_noise(data):
        is_comment = data.startswith(b"/*", start)
        # The rest of the line, and the starred lines under it, are prose unless they end as code does.
        prose = _PROSE.match(data, start, end)
        is_code = not prose or prose[0].rstrip().endswith((b";", b"{", b"}", b",", b")"))
        opener = b"  " if is_comment else b" " * (data.index(b"(", start) + 1 - start)
        patch = (start, re.sub(rb"[^\n]", b" ", prose[0]) if prose and not is_code else opener)
        if not data.endswith(b"*/" if is_comment else b'"', start + 2, end):
            return [patch]
        is_end_borrowed = b"/*" in data[start + 2 : end - 2] if is_comment else _ends_in_another_string(data, end)
        if is_end_borrowed and _swallows_end_of_block(data, start, end):
            return [patch]
        if (is_end_borrowed or not is_comment) and len(suspects) < MOST_REPAIRS:
            suspects.append(patch)
    if suspects and not _is_balanced(data):
        return [patch for patch in suspects if _is_balanced(bytes(patched(data, [patch])))][:1]
    return []


def balance_brackets(code: bytearray, data: bytes, table: MacroTable) -> list[Patch]:
    """Patches to the blanked `code` that supply or remove the brackets which its layout shows to be wrong."""
    patches: list[Patch] = []
    if code.count(b"{") != code.count(b"}"):
        hidden = list(_braces_in_macros(code, table))
        while len(patches) < MOST_REPAIRS and (patch := _brace_repair(bytes(code), data, hidden)):
            patches.append(patch)
            code = patched(code, [patch])
    for _ in range(MOST_REPAIRS):
        if code.count(b"(") == code.count(b")") or not (patch := _parenthesis_repair(bytes(code), data)):
            break
        patches.append(patch)
        code = patched(code, [patch])
    return patches


def patched(text: bytes | bytearray, patches: Sequence[Patch], base: int = 0) -> bytearray:
    """A copy of `text`, which starts at `base` in the file, with the patches that fall inside it."""
    copy = bytearray(text)
    for offset, replacement in patches:
        if 0 <= offset - base < len(copy):
            copy[offset - base : offset - base + len(replacement)] = replacement[: len(copy) - offset + base]
    return copy


def _ends_in_another_string(data: bytes, end: int) -> bool:
    """Whether the `)"` that ends a raw string is the end of `"f()"` or of another raw string."""
    return data.count(b'"', data.rfind(b"\n", 0, end), end) % 2 == 0


def _swallows_end_of_block(data: bytes, start: int, end: int) -> bool:
    """Whether a comment or string that starts among code holds the `}` of the block that it starts in."""
    line_start = data.rfind(b"\n", 0, start) + 1
    before = data[line_start:start]
    indent = len(before[: len(before) - len(before.lstrip())].expandtabs())
    if before.count(b"{") > before.count(b"}") and b";" in before:
        return True
    inside, _ = blank_noise(data[start + 2 : end])
    # One that starts in a function's head holds the whole body.
    is_in_head = before.count(b"(") > before.count(b")") or before.rstrip().endswith(b")")
    depth = -1 if is_in_head and not indent else 0
    indent -= depth
    for brace in _BRACE.finditer(inside):
        depth += 1 if brace[0] == b"{" else -1
        if depth >= 0:
            continue
        offset = start + 2 + brace.start()
        margin = data[data.rfind(b"\n", 0, offset) + 1 : offset]
        if b"\n" not in data[start:offset]:
            return b"{" in before or data.startswith(b"\n", offset + 1)
        if not margin.strip() and len(margin.expandtabs()) < indent:
            return True
    return False


def _is_balanced(data: bytes) -> bool:
    code, _ = blank_noise(data)
    return code.count(b"{") == code.count(b"}")


class _Brace(NamedTuple):
    offset: int
    opens: bool
    is_written: bool = True
    """False for one that a macro makes."""


def _braces_in_macros(code: bytearray, table: MacroTable) -> Iterator[_Brace]:
    for name, at in chosen_words(bytes(code), 0, len(code), table.may_define):
        surplus = table.brace_surplus(name, at)
        yield from [_Brace(at, surplus > 0, is_written=False)] * min(abs(surplus), MOST_REPAIRS)


def _brace_repair(code: bytes, data: bytes, hidden: list[_Brace]) -> Patch | None:
    braces = sorted(hidden + [_Brace(match.start(), match[0] == b"{") for match in _BRACE.finditer(code)])
    surplus = sum(1 if brace.opens else -1 for brace in braces)
    if not surplus:
        return None
    layout = Layout(code, data)
    for offset, opens, is_written in braces if abs(surplus) > 1 else ():
        if is_written and opens == (surplus > 0) and layout.looks_reversed(offset, opens):
            return offset, b"}" if opens else b"{"
    culprit = _brace_without_partner(braces if surplus > 0 else braces[::-1], surplus > 0, layout)
    if culprit is None:
        return None
    return _close_block(code, layout, culprit) if surplus > 0 else _open_block(code, layout, culprit)


def _brace_without_partner(braces: list[_Brace], opens: bool, layout: Layout) -> int | None:
    """The brace without which the others pair up most as the layout suggests.

    `braces` come in the order in which the kind that is in surplus starts each pair. Counting leaves the outermost
    one unpaired. Taking out an inner one instead hands its partner to the brace around it, and so on outwards.
    """

    def mismatch(first: _Brace, partner: _Brace) -> int:
        if not (first.is_written and partner.is_written):
            return 0
        return layout.mismatch(min(first.offset, partner.offset), max(first.offset, partner.offset))

    around: dict[int, int | None] = {}
    partners: dict[int, _Brace] = {}
    unpaired: list[int] = []
    for index, brace in enumerate(braces):
        if brace.opens == opens:
            around[index] = unpaired[-1] if unpaired else None
            unpaired.append(index)
        elif unpaired:
            partners[unpaired.pop()] = brace
    gains: dict[int, int] = {}
    for index, outer in around.items():
        if index not in partners:
            gains[index] = 0
        elif outer is not None and outer in gains:
            partner = partners[index]
            gains[index] = gains[outer] + mismatch(braces[index], partner) - mismatch(braces[outer], partner)
    scores = {
        braces[index].offset: gain + _own_evidence(braces[index], index in partners, layout)
        for index, gain in gains.items()
        if braces[index].is_written
    }
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] > 0 else None


def _own_evidence(brace: _Brace, is_paired: bool, layout: Layout) -> int:
    """What speaks against a brace, whichever the others pair with."""
    if not brace.opens:
        return layout.strangeness(brace.offset) + (not is_paired)
    # A namespace may be closed in another file, but a block that counting leaves open has swallowed what follows.
    return 0 if is_paired else 2 * len(layout.head(brace.offset).outdented)


def _close_block(code: bytes, layout: Layout, opening: int) -> Patch:
    line = layout.lines[layout.number_at(opening)]
    before = code[line.start : opening]
    statement = code[layout.first_line(opening).start : opening]
    if statement.count(b"(") > statement.count(b")") and opening < line.end - 1:
        return opening, b" "
    end = layout.last_line(opening).end
    if instead := _IN_PLACE_OF_BRACE.match(code, end):
        end = instead.end()
    if layout.head(opening).is_namespace or not code[end : end + 1].isspace():
        return opening, b" "
    is_type = _TYPE_HEAD.match(before) and code[end : end + 2].isspace()
    return end, b"};" if is_type else b"}"


def _open_block(code: bytes, layout: Layout, brace: int) -> Patch:
    """Supply the `{` after a head that lacks one, or else remove the `}`."""
    if brace > layout.lines[layout.number_at(brace)].start:
        return _open_block_in_line(code, layout, brace)
    head = layout.head_without_brace(brace)
    if head is None:
        return brace, b" "
    if head.text.endswith(b";"):
        return head.end - 1, b"{"
    # A space is left, if there is room, for a `)` that is missing too.
    return head.end, b" {" if code[head.end : head.end + 2].isspace() else b"{"


def _open_block_in_line(code: bytes, layout: Layout, brace: int) -> Patch:
    line = layout.lines[layout.number_at(brace)]
    if b"{" in line.text:
        return brace, b" "
    if b";" not in line.text and code[brace - 1] not in b"()":
        return brace - 1, b"{"
    head = _ONE_LINE_HEAD.match(code, line.start, brace)
    return (head.end() - 1, b"{") if head else (brace, b" ")


def _parenthesis_repair(code: bytes, data: bytes) -> Patch | None:
    unpaired: list[int] = []
    for match in _PARENTHESIS.finditer(code):
        if match[0] == b"(":
            unpaired.append(match.start())
        elif unpaired:
            unpaired.pop()
        else:
            return match.start(), b" "
    return _close_parenthesis(code, Layout(code, data), unpaired[-1]) if unpaired else None


def _close_parenthesis(code: bytes, layout: Layout, opening: int) -> Patch:
    """Supply the `)` before the statement's block or semicolon, or else where its indented lines end."""
    end = layout.last_line(opening).end
    is_loop = code[max(0, opening - 10) : opening].rstrip().endswith(b"for")
    at = opening
    while mark := _BLOCK_OR_SEMICOLON.search(code, at, end):
        at = mark.end()
        if mark[0] == b";" and is_loop:
            continue
        if mark[0] == b";":
            return (mark.start(), b");") if code[at : at + 1].isspace() else (opening, b" ")
        if not _LAMBDA_HEAD.search(code, max(opening, at - 200), at):
            return mark.start(), b")"
        at = max(at, closing(code, at - 1))
        end = max(end, layout.lines[layout.number_at(at - 1)].end)
    if _BLOCK_FOLLOWS.match(code, end):
        return end, b")"
    return (end, b");") if code[end : end + 2].isspace() else (opening, b" ")


_BRACE = lazy_pattern(rb"[{}]")
_PARENTHESIS = lazy_pattern(rb"[()]")
_BLOCK_OR_SEMICOLON = lazy_pattern(rb"\s\{|;")
_LAMBDA_HEAD = lazy_pattern(rb"(?<![\w\])])\[[^\[\]]*+\]\s*+(?:\([^{};]*+)?\{\Z")
_BLOCK_FOLLOWS = lazy_pattern(rb"\s++\{")
_IN_PLACE_OF_BRACE = lazy_pattern(rb"[ \t]*+\n[ \t]*+\S{1,20}+(?=[ \t]*+\n)(?<![;{}):])")
_PROSE = lazy_pattern(rb"[^\n]*+(?>\n[ \t]*+\*(?=\s)[^\n]*+)*+")
_TYPE_HEAD = lazy_pattern(rb"(?:class|struct|union|enum)\b[^(]*+\Z")
_ONE_LINE_HEAD = lazy_pattern(rb"[^;()]*+\([^;()]*+\)(?> (?:const|noexcept|override|final)\b)*+ ")
