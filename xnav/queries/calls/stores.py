"""Which variable, field or parameter a value is written into: by `=`, as an argument, or by its place in braces."""

import re
from bisect import bisect_right
from typing import NamedTuple

from xnav.languages.cpp.lexical import CPP_KEYWORDS, WORD, to_text
from xnav.model import CLASS_KINDS, FUNCTION_KINDS, Row, Symbol
from xnav.queries.calls.brackets import Code
from xnav.queries.core import Core

HOLDER_KINDS = frozenset({"field", "variable", "parameter", "local"})

# Typedefs of typedefs, and braces within braces. It also ends cycles.
_MAX_DEPTH = 12
_MAX_FILES = 64
_DESIGNATOR = re.compile(rb"\s*\.\s*(\w+)")
_TESTED = re.compile(rb"[=!]|&&|\|\||\breturn\b|\bsizeof\b")


class Store(NamedTuple):
    """Where a value goes: into holders, or to a function as an argument."""

    holders: tuple[Symbol, ...] = ()
    callee: Symbol | None = None
    argument: int = 0


class _Aggregate(NamedTuple):
    """What a pair of braces initialises."""

    holder: Symbol | None
    fields: list[Symbol]
    rank: int
    """How many levels of array lie between these braces and the fields."""


class Storing:
    """Remembers what it has read, so it serves one question."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._codes: dict[tuple[str, bool], Code] = {}
        self._items: dict[tuple[str, int], list[int]] = {}
        self._fields: dict[tuple[str, int], list[Symbol]] = {}
        self._arities: dict[Symbol, int | None] = {}

    def place(self, row: Row | Symbol) -> tuple[Code, int]:
        location = row.location
        code = self._code(location.path, False)
        offset = code.offset(location)
        return (self._code(location.path, True) if code.at(offset).isspace() else code), offset

    def rows(self, code: Code, start: int, end: int) -> list[Row]:
        rows = self._core.rows_in(code.path, code.location(start).line, code.location(end).line)
        return [row for row in rows if start <= code.offset(row) < end]

    def store(self, row: Row, value: Symbol) -> Store:
        code, start = self.place(row)
        return self._store(code, start, value, 0) if code.at(code.past_name(start)) in b",;)}:<" else Store()

    def parameter(self, function: Symbol, number: int) -> list[Symbol]:
        """The parameter at that place in each of the function's definitions."""
        found: list[Symbol] = []
        for definition in self._core.definitions(function):
            code, start = self.place(definition)
            opening = code.after(code.word_end(start))
            items = self._items_of(code, opening) if code.at(opening) == b"(" else []
            if number + 1 < len(items):
                named = [row for row in self.rows(code, items[number], items[number + 1]) if row.kind == "parameter"]
                found += self._core.symbols_at(named[0].location) if named else []
        return found

    def arity(self, symbol: Symbol, depth: int = 0) -> int | None:
        """How many parameters a function or a pointer to one has. None for anything else."""
        if symbol not in self._arities:
            self._arities[symbol] = None
            code, start = self.place(symbol)
            at = code.past_name(start)
            if code.at(at) == b")" and code.at(code.after(at + 1)) == b"(":
                at = code.after(at + 1)
            if code.at(at) == b"(":
                items = self._items_of(code, at)
                is_empty = code.text[items[0] : items[-1]].strip() in (b"", b"void")
                self._arities[symbol] = 0 if is_empty else len(items) - 1
            elif depth < _MAX_DEPTH and (named := self._type_name(code, start)) and named.kind == "typedef":
                self._arities[symbol] = self.arity(named, depth + 1)
        return self._arities[symbol]

    def may_hold_function(self, holder: Symbol) -> bool:
        """False for the likes of `void *data`, through which a function would seem to flow everywhere."""
        if self.arity(holder) is not None:
            return True
        code, start = self.place(holder)
        written = code.text[code.introducer(start) + 1 : start]
        return self._core.is_cpp(holder.location.path) and not re.search(
            rb"\b(?:void|int|long|char|bool)\s*[\s*]$", written
        )

    def _store(self, code: Code, start: int, value: Symbol, depth: int) -> Store:
        mark = code.introducer(start)
        if mark < 0 or depth > _MAX_DEPTH or _TESTED.search(code.text[mark + 1 : start].rpartition(b"?")[2]):
            return Store()
        if code.at(mark) == b"=":
            holder = self._assigned(code, mark)
            return Store((holder,) if holder and holder.kind in HOLDER_KINDS else ())
        opening = code.opener(mark) if code.at(mark) == b"," else mark
        if code.at(opening) == b"{":
            return Store(self._in_braces(code, opening, start, value, by_macro=depth > 0))
        if code.at(opening) != b"(":
            return Store()
        name = self._name_before(code, opening)
        if name < 0:
            return self._store(code, opening, value, depth)
        callee = self._core.symbol_at(code.location(name))
        if callee and callee.kind in HOLDER_KINDS:
            written = self._core.row_at(code.location(name))
            if written and written.role != "call":
                return Store((callee,))
        if callee and callee.kind in FUNCTION_KINDS | HOLDER_KINDS and callee.location.path in self._core.index.paths():
            return Store((), callee, bisect_right(self._items_of(code, opening), start) - 1)
        word = to_text(code.text[name : code.word_end(name)])
        if word in CPP_KEYWORDS and not word.endswith("_cast"):
            return Store()
        # A macro, a cast or a wrapper from outside the tree: the value goes wherever the whole call does.
        return self._store(code, name, value, depth + 1)

    def _assigned(self, code: Code, equals: int, depth: int = 0) -> Symbol | None:
        name = self._name_before(code, equals)
        if name >= 0:
            return self._core.symbol_at(code.location(name))
        # `[3] = value` in an array's braces.
        opening = self._around(code, equals)
        return self._aggregate(code, opening, depth + 1).holder if opening >= 0 else None

    def _in_braces(self, code: Code, opening: int, start: int, value: Symbol, by_macro: bool) -> tuple[Symbol, ...]:
        aggregate = self._aggregate(code, opening, 0)
        if not aggregate.fields:
            return (aggregate.holder,) if aggregate.holder and aggregate.holder.kind in HOLDER_KINDS else ()
        field = self._field_at(code, opening, start, aggregate.fields)
        if field and not by_macro and not aggregate.rank and self.may_hold_function(field):
            return (field,)
        # Macros and #if hide how many items come before, so any field of the function's shape may be the one.
        arity = self.arity(value)
        fitting = tuple(each for each in aggregate.fields if arity is not None and self.arity(each) == arity)
        return fitting or ((field,) if field else ())

    def _aggregate(self, code: Code, opening: int, depth: int) -> _Aggregate:
        mark = code.before(opening)
        nothing = _Aggregate(None, [], 0)
        if depth > _MAX_DEPTH or mark < 0:
            return nothing
        if code.at(mark) in b",{" or (code.at(mark) == b"=" and self._name_before(code, mark) < 0):
            around = self._around(code, opening)
            outer = self._aggregate(code, around, depth + 1) if around >= 0 else nothing
            if outer.rank or not outer.fields:
                return outer._replace(rank=max(outer.rank - 1, 0))
            holder = self._field_at(code, around, opening, outer.fields)
        elif code.at(mark) == b")":
            named = self._type_name(code, mark)
            return _Aggregate(None, self._fields_of(named, 0), code.text.count(b"[", code.opener(mark), mark))
        else:
            name = self._name_before(code, mark if code.at(mark) == b"=" else opening)
            holder = self._core.symbol_at(code.location(name)) if name >= 0 else None
        if holder is None:
            return nothing
        declared, start = self.place(holder)
        rank = declared.text.count(b"[", start, declared.past_name(start))
        is_container = declared.at(declared.before(start)) == b">"
        fields = self._fields_of(holder, 0) if self.arity(holder) is None else []
        return _Aggregate(holder, fields, rank + is_container)

    def _field_at(self, code: Code, opening: int, start: int, fields: list[Symbol]) -> Symbol | None:
        """Counting goes on from the last designator."""
        items = self._items_of(code, opening)
        number = item = bisect_right(items, start) - 1
        names = [field.name for field in fields]
        for earlier in range(item - 1, max(item - len(fields), -1), -1):
            if (designator := _DESIGNATOR.match(code.text, items[earlier])) and to_text(designator[1]) in names:
                number = names.index(to_text(designator[1])) + item - earlier
                break
        return fields[number] if 0 <= number < len(fields) else None

    def _fields_of(self, symbol: Symbol | None, depth: int) -> list[Symbol]:
        """The fields of a class, or of the class that a variable, typedef or macro stands for."""
        if symbol is None or depth > _MAX_DEPTH or symbol.location.path not in self._core.index.paths():
            return []
        code, start = self.place(symbol)
        after = code.word_end(start)
        if symbol.kind in CLASS_KINDS:
            opening = code.item_end(after, b"{;")
            return self._fields_in(code, opening) if code.at(opening) == b"{" else []
        if symbol.kind == "macro":
            return self._fields_of(self._type_name(code, code.text.find(b"\n", after), symbol), depth + 1)
        if symbol.kind == "typedef" and code.at(code.after(after)) == b"=":
            return self._fields_of(self._type_name(code, code.item_end(after)), depth + 1)
        if (named := self._type_name(code, start)) is None and code.at(mark := code.introducer(start)) == b"}":
            return self._fields_in(code, code.opener(mark))
        return self._fields_of(named, depth + 1)

    def _fields_in(self, code: Code, opening: int) -> list[Symbol]:
        if (code.path, opening) not in self._fields:
            end = code.closed(opening) if opening >= 0 else 0
            outline = self._core.outline(code.path)
            entries = [each for each in outline if each.row.kind == "field" and opening < code.offset(each.row) < end]
            top = min((entry.depth for entry in entries), default=0)
            symbols = (self._core.symbol_at(entry.row.location) for entry in entries if entry.depth == top)
            self._fields[code.path, opening] = [symbol for symbol in symbols if symbol]
        return self._fields[code.path, opening]

    def _type_name(self, code: Code, end: int, macro: Symbol | None = None) -> Symbol | None:
        """The last type that is named in the declaration before `end`; failing that, a macro that may be one."""
        start = code.offset(macro.location) + len(macro.name) if macro else code.introducer(end) + 1
        found = []
        for word in reversed(list(WORD.finditer(code.text, start, max(end, start)))):
            if to_text(word[0]) not in CPP_KEYWORDS and (symbol := self._core.symbol_at(code.location(word.start()))):
                if symbol.kind in CLASS_KINDS or symbol.kind == "typedef":
                    return symbol
                found.append(symbol)
        return next((symbol for symbol in found if symbol.kind == "macro"), None)

    def _name_before(self, code: Code, offset: int) -> int:
        """The name in `name`, `name[i]`, `name<T>`, `(*name)` or `(*name)(int)` just before an offset, or -1."""
        at = code.before(offset)
        if code.at(at) == b")" and code.at(inner := code.before(code.opener(at))) == b")":
            at = inner
        if code.at(at) == b")":
            if code.at(code.after(code.opener(at) + 1)) != b"*" and code.at(offset) == b"(":
                return -1
            at = code.before(at)
        elif code.at(at) == b">" and code.at(at - 1) != b"-":
            at = code.before(code.text.rfind(b"<", max(at - 200, 0), at))
        while code.at(at) == b"]":
            at = code.before(code.opener(at))
        return code.word_start(at)

    def _around(self, code: Code, offset: int) -> int:
        """The brace that directly holds an item."""
        mark = code.introducer(offset)
        if code.at(mark) == b"=":
            mark = code.introducer(mark)
        opening = code.opener(mark) if code.at(mark) == b"," else mark
        return opening if code.at(opening) == b"{" else -1

    def _items_of(self, code: Code, opening: int) -> list[int]:
        if (code.path, opening) not in self._items:
            self._items[code.path, opening] = code.items(opening)
        return self._items[code.path, opening]

    def _code(self, path: str, macro_bodies: bool) -> Code:
        if (path, macro_bodies) not in self._codes:
            if len(self._codes) >= _MAX_FILES:
                self._codes.clear()
            self._codes[path, macro_bodies] = Code(path, self._core.index.read(path), macro_bodies=macro_bodies)
        return self._codes[path, macro_bodies]
