"""What the source says about a symbol: its signature, its comment and its whole definition."""

import re
from collections.abc import Sequence
from textwrap import dedent

from xnav.languages.cpp.ir.declarations import (
    CONST,
    FOREIGN,
    FUNCTIONS,
    LOCAL,
    TAGS,
    TAKES_ARGUMENTS,
    Decl,
)
from xnav.languages.cpp.ir.written import NamePart, WrittenType, is_deduced, last_word, words_in
from xnav.languages.cpp.lexical import blank_noise, to_bytes, to_text
from xnav.model import Definition, Info
from xnav.patterns import lazy_pattern
from xnav.queries.symbols.annotations import annotations_in, with_leading_annotations
from xnav.queries.symbols.finder import SymbolFinder
from xnav.queries.symbols.places import Places
from xnav.queries.symbols.values import enumerator_value

LONGEST_SIGNATURE = 2_000
MOST_DECLARATIONS_READ = 8
_LONGEST_COMMENT = 6_000


def info(symbols: SymbolFinder, decls: Sequence[Decl]) -> Info:
    places, best = symbols.places, decls[0]
    path, offset = best.written_at
    data = places.context.text(path)
    row = places.declaration_row(best)
    doc = _documentation(places, decls)
    if best.flags & FOREIGN:
        # A Kconfig entry's lines, with its help, are all there is to know of it.
        entry = to_text(data[offset : best.end]).partition("\n")[2] if best.kind == "macro" else ""
        return Info(row, " ".join(row.text.split()), "", doc, dedent(entry.expandtabs()))
    if best.kind == "macro":
        rest = data[offset + len(to_bytes(best.name)) : best.end]
        split = rest.find(b")") + 1 if best.flags & TAKES_ARGUMENTS else 0
        body = re.sub(rb"[ \t]*\\\n", b"\n", rest[split:]).strip()
        return Info(row, f"#define {best.name}{' '.join(to_text(rest[:split]).split())}", "", doc, to_text(body))
    written = best.detail.type
    deduced = places.resolver.deduced_type(best) if is_deduced(written) else ""
    signature, annotations = signature_and_annotations(places, decls)
    about = Info(row, signature or row.text.strip(), deduced or spell(written), doc, "", annotations=annotations)
    if best.kind == "enumerator":
        return about._replace(value=enumerator_value(symbols, best))
    methods = (decl for decl in decls if decl.kind == "method" and not doc)
    for base in (base for method in methods for base in places.resolver.overridden(method)):
        if inherited := _documentation(places, symbols.entity([base])):
            return about._replace(doc=inherited, doc_from=places.resolver.qualified_name(base))
    return about


def signature_and_annotations(places: Places, decls: Sequence[Decl]) -> tuple[str, tuple[str, ...]]:
    """The signature of the first of a symbol's declarations, and the annotations of them all."""
    signatures = [_signature_of(places, decl) for decl in decls[:MOST_DECLARATIONS_READ]]
    type_words = frozenset(words_in(decls[0].detail.type))
    heads = (_lead(places, decl) + signature for decl, signature in zip(decls, signatures, strict=False) if signature)
    annotations = (each for head in heads for each in annotations_in(head, decls[0].name, type_words))
    return signatures[0], tuple(dict.fromkeys(annotations))


def definition(places: Places, decl: Decl) -> Definition:
    path, offset = decl.written_at
    data = places.context.text(path)
    start, end = (decl.start, max(decl.end - 1, offset)) if path == decl.path else (offset, offset)
    start = data.rfind(b"\n", 0, with_leading_annotations(data, min(start, offset))) + 1
    comment = _comment_above(data, start)
    start, end = comment.start() if comment else start, data.find(b"\n", end) % (len(data) + 1)
    lines = places.line_of(path, start), places.line_of(path, end)
    return Definition(places.declaration_row(decl), *lines, to_text(data[start:end]))


def _documentation(places: Places, decls: Sequence[Decl]) -> str:
    written = (decl for decl in decls[:MOST_DECLARATIONS_READ] if decl.written_at[0] == decl.path)
    return next(filter(None, (_comment(places.context.text(decl.path), decl) for decl in written)), "")


def _lead(places: Places, decl: Decl) -> str:
    text = places.context.text(decl.path)
    return to_text(text[with_leading_annotations(text, decl.start) : decl.start])


def _signature_of(places: Places, decl: Decl) -> str:
    """Empty for a local, or for what a fragment declares."""
    path, offset = decl.written_at
    if decl.flags & LOCAL or path != decl.path or decl.kind == "macro":
        return ""
    return head_of(places.context.text(path)[decl.start : decl.end][:LONGEST_SIGNATURE], offset - decl.start, decl)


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
_COMMENT_ABOVE = lazy_pattern(
    rb"(?:^[ \t]*//[^\n]*\n)+\Z|^[ \t]*/\*(?:(?!\*/).)*\*/[ \t]*\n\Z", re.MULTILINE | re.DOTALL
)
_COMMENT_AFTER = lazy_pattern(rb"[,;]?[ \t]*(//[^\n]*|/\*[^\n]*?\*/)")
_COMMENT_MARKS = lazy_pattern(r"^[ \t]*(?://+[!<]*|/\*+[!<]*|\*+(?!/))[ ]?|[ \t]*\*+/[ \t]*$", re.MULTILINE)


def _spell_part(part: NamePart) -> str:
    identifier, arguments = part
    text = "decltype(...)" if isinstance(identifier, tuple) else last_word((part,))
    return text if arguments is None else f"{text}<{', '.join(map(spell, arguments))}>"


def signature_of(decl: Decl) -> str:
    """A function's parameters, or a variable's type."""
    if decl.kind in FUNCTIONS:
        parameters = [spell(written) for written, _ in decl.detail.parameters] + ["..."] * bool(
            decl.flags & TAKES_ARGUMENTS
        )
        return f"({', '.join(parameters)})" + " const" * bool(decl.flags & CONST)
    return "" if decl.kind in TAGS else spell(decl.detail.type)


def head_of(text: bytes, name_at: int, decl: Decl) -> str:
    """A declaration up to its body, on one line and without comments."""
    code, _ = blank_noise(text)
    ending = rb"[{;]|(?<=[)\s]):(?!:)" if decl.kind == "constructor" else rb"[{;]"
    end = re.compile(ending).search(code, name_at)
    start = code.rfind(b"}", 0, name_at) + 1
    kept = bytearray(code[start : end.start() if end else len(code)])
    for literal in re.finditer(rb'"[^"]*"|\'x\' *', kept):
        kept[literal.start() : literal.end()] = text[start + literal.start() : start + literal.end()]
    return " ".join(to_text(kept).split()).removesuffix(" =")


def _comment_above(data: bytes, line_start: int) -> re.Match[bytes] | None:
    line = data[data.rfind(b"\n", 0, max(0, line_start - 1)) + 1 : line_start]
    has_any = b"//" in line or b"*/" in line
    return _COMMENT_ABOVE.search(data, max(0, line_start - _LONGEST_COMMENT), line_start) if has_any else None


def _comment(data: bytes, decl: Decl) -> str:
    """The comment on the lines just above a declaration, else the one that ends its line."""
    line_start = data.rfind(b"\n", 0, decl.start) + 1
    above = None if decl.kind == "parameter" else _comment_above(data, line_start)
    after = _COMMENT_AFTER.match(data, decl.end)
    text = above[0] if above else after[1] if after else b""
    return _COMMENT_MARKS.sub("", to_text(text)).strip()
