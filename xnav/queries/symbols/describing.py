"""What the source says about declarations: a file's outline, and a symbol's signature and comment."""

import re
from collections.abc import Sequence
from textwrap import dedent

from xnav.languages.cpp.ir.declarations import (
    CONST,
    FOREIGN,
    FUNCTIONS,
    LOCAL,
    PUBLIC_KINDS,
    STATIC,
    TAGS,
    TAKES_ARGUMENTS,
    Decl,
)
from xnav.languages.cpp.ir.written import NamePart, WrittenType, is_deduced, last_word
from xnav.languages.cpp.lexical import blank_noise, to_bytes, to_text
from xnav.model import Entry, Info
from xnav.queries.symbols.places import Places

LONGEST_SIGNATURE = 2_000


def outline(places: Places, path: str) -> list[Entry]:
    stored = places.context.facts(path)
    decls = [decl for decl in stored.of_kind(*PUBLIC_KINDS) if decl.written_at[0] == path] if stored else []
    depths: dict[Decl | None, int] = {None: 0}
    entries = []
    for decl in sorted(decls, key=lambda decl: decl.offset):
        depth = depths.get(decl.parent, 0)
        depths[decl] = depth + bool(decl.name)
        if decl.name:
            first, last = places.line_of(path, decl.start), places.line_of(path, max(decl.start, decl.end - 1))
            row = places.declaration_row(decl)
            entries.append(Entry(row, depth, first, last, _detail(decl), decl.start, decl.end, _is_file_local(decl)))
    return entries


def info(places: Places, decls: Sequence[Decl]) -> Info:
    best = decls[0]
    path, offset = best.written_at
    data = places.context.text(path)
    row = places.declaration_row(best)
    doc = next(
        filter(
            None,
            (_comment(places.context.text(each.path), each) for each in decls[:8] if each.written_at[0] == each.path),
        ),
        "",
    )
    if best.flags & FOREIGN:
        # A Kconfig entry's lines, with its help, are all there is to know of it.
        entry = to_text(data[offset : best.end]).partition("\n")[2] if best.kind == "macro" else ""
        return Info(row, " ".join(row.text.split()), "", doc, dedent(entry.expandtabs()))
    if best.kind == "macro":
        rest = data[offset + len(to_bytes(best.name)) : best.end]
        split = rest.find(b")") + 1 if best.flags & TAKES_ARGUMENTS else 0
        body = re.sub(rb"[ \t]*\\\n", b"\n", rest[split:]).strip()
        return Info(row, f"#define {best.name}{' '.join(to_text(rest[:split]).split())}", "", doc, to_text(body))
    is_whole = not best.flags & LOCAL and path == best.path
    signature = (
        _signature(data[best.start : best.end][:LONGEST_SIGNATURE], offset - best.start, best)
        if is_whole
        else row.text.strip()
    )
    written = best.detail.type
    deduced = places.resolver.deduced_type(best) if is_deduced(written) else ""
    return Info(row, signature, deduced or spell(written), doc, "")


def spell(written: WrittenType) -> str:
    """A type as its declaration writes it."""
    match written:
        case ("name" | "tag", name):
            return "::".join(map(_spell_part, name))
        case ("builtin" | "value", spelling):
            return spelling
        case ("const", inner):
            return "const " + spell(inner)
        case ("fn", result, parameters):
            return f"{spell(result)} ({', '.join(map(spell, parameters))})"
        case ("ptr" | "ref" | "rref" | "array" | "pack" as tag, inner):
            text = spell(inner)
            return text + " " * (tag not in ("array", "pack") and text[-1:] not in "*&") + _SUFFIXES[tag]
        case ("auto",):
            return "auto"
        case ("decltype", _):
            return "decltype(...)"
    return ""


_SUFFIXES = {"ptr": "*", "ref": "&", "rref": "&&", "array": "[]", "pack": "..."}
_COMMENT_ABOVE = re.compile(rb"(?:^[ \t]*//[^\n]*\n)+\Z|^[ \t]*/\*(?:(?!\*/).)*\*/[ \t]*\n\Z", re.MULTILINE | re.DOTALL)
_COMMENT_AFTER = re.compile(rb"[,;]?[ \t]*(//[^\n]*|/\*[^\n]*?\*/)")
_COMMENT_MARKS = re.compile(r"^[ \t]*(?://+[!<]*|/\*+[!<]*|\*+(?!/))[ ]?|[ \t]*\*+/[ \t]*$", re.MULTILINE)


def _spell_part(part: NamePart) -> str:
    identifier, arguments = part
    text = "decltype(...)" if isinstance(identifier, tuple) else last_word((part,))
    return text if arguments is None else f"{text}<{', '.join(map(spell, arguments))}>"


def _is_file_local(decl: Decl) -> bool:
    if decl.flags & STATIC and not (decl.parent and decl.parent.kind in TAGS):
        return True
    outer = decl.parent
    while outer and (outer.name or outer.kind != "namespace"):
        outer = outer.parent
    return outer is not None


def _detail(decl: Decl) -> str:
    if decl.kind in FUNCTIONS:
        parameters = [spell(written) for written, _ in decl.detail.parameters] + ["..."] * bool(
            decl.flags & TAKES_ARGUMENTS
        )
        return f"({', '.join(parameters)})" + " const" * bool(decl.flags & CONST)
    return "" if decl.kind in TAGS else spell(decl.detail.type)


def _signature(text: bytes, name_at: int, decl: Decl) -> str:
    """A declaration up to its body, on one line and without comments."""
    code, _ = blank_noise(text)
    ending = rb"[{;]|(?<=[)\s]):(?!:)" if decl.kind == "constructor" else rb"[{;]"
    end = re.compile(ending).search(code, name_at)
    start = code.rfind(b"}", 0, name_at) + 1
    kept = bytearray(code[start : end.start() if end else len(code)])
    for literal in re.finditer(rb'"[^"]*"|\'x\' *', kept):
        kept[literal.start() : literal.end()] = text[start + literal.start() : start + literal.end()]
    return " ".join(to_text(kept).split()).removesuffix(" =")


def _comment(data: bytes, decl: Decl) -> str:
    """The comment on the lines just above a declaration, else the one that ends its line."""
    line_start = data.rfind(b"\n", 0, decl.start) + 1
    above = None if decl.kind == "parameter" else _COMMENT_ABOVE.search(data, max(0, line_start - 6_000), line_start)
    after = _COMMENT_AFTER.match(data, decl.end)
    text = above[0] if above else after[1] if after else b""
    return _COMMENT_MARKS.sub("", to_text(text)).strip()
