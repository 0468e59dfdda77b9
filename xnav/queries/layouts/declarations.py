"""Reading the declarations of a translation unit in order, for the shape of each type that they define."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from xnav.queries.layouts.abi import Abi
from xnav.queries.layouts.preprocessed import Preprocessed
from xnav.queries.layouts.records import Record, laid_out
from xnav.queries.layouts.scopes import Entry, Scope
from xnav.queries.layouts.shapes import NO_DOUBTS, Doubts, Field, Place, Shape, Unknown
from xnav.queries.layouts.types import GNU_ATTRIBUTES, Attributes, Declarator, Specifiers, TypeReader

_ACCESS = ("public", "protected", "private")


class DeclarationReader(TypeReader):
    def __init__(self, unit: Preprocessed, abi: Abi, wanted: Place | None) -> None:
        """Of function bodies, only those around the `wanted` place are read."""
        super().__init__(unit, abi)
        self._wanted = wanted
        self.defined: list[tuple[str, Place, Entry]] = []
        """The types, in the order in which their definitions start."""
        self.passed_over: list[tuple[Place, Place, str]] = []
        """The first and last token of each declaration that was not read, and why."""
        self._block(len(self.words))

    def _block(self, end: int, record: Record | None = None) -> None:
        while self.at < end:
            start, defined, gap = self.at, len(self.defined), self.gap()
            members = len(record.members) if record else 0
            try:
                self._declaration(record)
            except Unknown as unknown:
                self._give_up(str(unknown), start, defined, record, members)
                self.at = start
                self._skip(str(unknown))
            if record and self.abi.is_cpp:
                # Any member may be the one that makes the class dynamic.
                record.doubts |= gap | self.unit.doubts[start]
            elif record and len(record.members) > members:
                record.members[members] = record.members[members]._replace(doubts=gap)
            elif record:
                record.doubts |= gap

    def _give_up(self, why: str, start: int, defined: int, record: Record | None, members: int) -> None:
        """What could not be read may be an attribute of a type that it defines, or in a class a virtual function."""
        for _, _, entry in self.defined[defined:]:
            entry.own_shape, entry.alias_of = Shape(why=why), None
        if record:
            begun = record.members[members:] or [Field("", self.unit.places[start], Shape())]
            record.members[members:] = [Field(each.name, each.place, Shape(why=why)) for each in begun]
            record.why = record.why or why * self.abi.is_cpp

    def _declaration(self, record: Record | None) -> None:
        word = self.peek()
        if self.accept(";", "__extension__"):
            return
        if word == "extern" and self.peek(1).startswith('"'):
            self.at += 2
            if self.peek() == "{":
                with self.inside() as end:
                    self._block(end)
        elif word in ("static_assert", "_Static_assert") or (word == "extern" and self._is_prototype()):
            self._skip()
        elif not self.abi.is_cpp:
            self._simple_declaration(record)
        elif record and word in _ACCESS and self.peek(1) == ":":
            record.is_public, self.at = word == "public", self.at + 2
        elif "namespace" in (word, word == "inline" and self.peek(1)):
            self._namespace()
        elif word == "using":
            self._using()
        elif word in ("template", "friend"):
            self._template(record)
        else:
            self._simple_declaration(record)

    def _is_prototype(self) -> bool:
        """A quick test for most of what the system's headers hold."""
        for word in self.words[self.at : self.at + 8]:
            if word in ("(", "{", ";", "[", "="):
                return word == "(" and "{" not in self.words[self.at : self.at + 16]
        return False

    def _skip(self, why: str = "", enters_bodies: bool = True, is_function: bool = False) -> None:
        """Pass the rest of a declaration or a statement. That of a function may end with its body."""
        start = self.at
        while (word := self.peek()) and not self.accept(";") and (word != "}" or self.at == start):
            is_function |= word == "("
            if word == "{" and enters_bodies and self._holds_wanted(self.at, self.closing()):
                with self._entered(Scope(self.scope)), self.inside() as end:
                    self._block(end)
            else:
                self.step()
            if word == "{" and is_function and self.peek() not in (",", "{", ";", "catch"):
                break
        if why and start < len(self.words):
            self.passed_over.append((self.unit.places[start], self.unit.places[min(self.at, len(self.words)) - 1], why))

    def _holds_wanted(self, first: int, last: int) -> bool:
        if self._wanted is None:
            return False
        places = self.unit.places
        first_place, last_place = places[min(first, len(places) - 1)], places[min(last, len(places) - 1)]
        return first_place[0] == last_place[0] and first_place <= self._wanted <= last_place

    @contextmanager
    def _entered(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    def _namespace(self) -> None:
        scope = self.scope
        while True:
            is_inline = self.accept("inline")
            self.accept("namespace")
            self.attributes(Attributes())
            name = self.take() if self.is_name() else ""
            if self.accept("="):
                scope.names[name] = self.name()[0] or Entry(Shape(), is_type=False)
                return
            entry = scope.names.setdefault(name, Entry(Shape(), is_type=False))
            entry.scope = entry.scope or Scope(scope)
            if (is_inline or not name) and entry.scope not in scope.opened:
                scope.opened.append(entry.scope)
            scope = entry.scope
            if not self.accept("::"):
                break
        self.attributes(Attributes())
        with self._entered(scope), self.inside() as end:
            self._block(end)

    def _using(self) -> None:
        start = self.at = self.at + 1
        if self.accept("namespace", "enum"):
            entry, _ = self.name()
            self.scope.opened += [entry.scope] if entry and entry.scope else []
        elif self.is_name() and self.peek(1) != "::" and self.peek(1) != "<":
            self.at += 1
            attributes = Attributes()
            self.attributes(attributes)
            self.expect("=")
            self.scope.names[self.words[start]] = Entry(Shape(why=f"the type {self.words[start]} is not known"))
            specifiers = self.specifiers()
            declarator = self.declarator(attributes)
            if specifiers.type is None or self.peek() != ";" or specifiers.attributes.align:
                return self._skip()
            self._alias(specifiers.type, declarator._replace(name=start), attributes, start)
        else:
            with suppress(Unknown):
                self.accept("typename")
                entry, spelled = self.name()
                # `using Base::Base` names constructors, and leaves the type of that name as it is.
                if self.peek() == ";" and self.peek(-1) != self.peek(-3):
                    fixed = self.abi.fixed_type(self.peek(-1))
                    self.scope.names[self.peek(-1)] = entry or Entry(fixed or Shape(why=f"{spelled} is not known"))
        self._skip()

    def _template(self, record: Record | None) -> None:
        if self.take() == "template" and self.peek() == "<":
            self.skip_angles()
            if self.peek() in (*self.tag_words, "using") and self.is_name(1):
                self.scope.names[self.peek(1)] = Entry(Shape(why=f"{self.peek(1)} is a template"))
            elif record:
                record.is_pod = record.is_pod and self.peek(self.position_of("(", ";") - self.at - 1) != record.name
        self._skip("the layout of a template depends on its arguments", enters_bodies=False)

    def _simple_declaration(self, record: Record | None) -> None:
        start = self.at
        specifiers = self.specifiers(record.name if record and self.abi.is_cpp else "")
        if record and "virtual" in specifiers.words:
            record.is_dynamic = True
            return self._skip()
        if specifiers.type is None:
            if not record or self.peek() not in ("~", "operator", record.name) or not self.abi.is_cpp:
                raise self.unreadable()
            return self._special_member(record)
        if self.accept(";"):
            return self._without_declarator(specifiers, start, record)
        while True:
            attributes = replace(specifiers.attributes)
            declarator = self.declarator(attributes)
            if self.abi.is_cpp and self.peek() in ("operator", "::"):
                return self._special_member(record) if record and self.peek(1) == "=" else self._skip()
            self._check(specifiers, declarator, record)
            if "typedef" in specifiers.words:
                self._alias(specifiers.type, declarator, attributes, start)
            elif (shape := self.derived(specifiers.type.shape, declarator)).sort == "function":
                if record and not self.abi.is_cpp:
                    raise self.unreadable()
                if self.peek() != ",":
                    return self._skip(is_function=True)
            elif record and "static" not in specifiers.words:
                self._field(record, shape, declarator, attributes, start)
            else:
                self._variable(specifiers, shape, declarator, start)
            if not self.accept(","):
                return self.expect(";")

    def _check(self, specifiers: Specifiers, declarator: Declarator, record: Record | None) -> None:
        """Refuse what parses only because a macro that was not found passes for a name."""
        if declarator.name is None:
            if self.peek() != ":":
                raise self.unreadable()
            return
        before, name, after = (self.peek(declarator.name - self.at + each) for each in (-1, 0, 1))
        is_call = before == "(" and after == ")" and not declarator.steps
        is_constructor = record is not None and self.abi.is_cpp and name == record.name and after == "("
        is_attribute = before == "}" and (after == "(" or (after == ";" and "typedef" not in specifiers.words))
        if (
            is_call
            or is_constructor
            or (is_attribute and re.search(r"PACK|ALIGN|ATTR|^_+(?:pack|aligned)|_aligned", name))
        ):
            self.at = declarator.name
            raise self.unreadable()

    def _special_member(self, record: Record) -> None:
        """A constructor, a destructor or an operator. Those that the user provides make a class no POD."""
        start = self.at
        self._skip()
        words = self.words[start : self.at]
        is_defaulted = words[-2:] in (["default", ";"], ["delete", ";"])
        if words[0] != "operator":
            record.is_pod = record.is_pod and None if is_defaulted else False
        elif words[1:2] == ["="]:
            is_copy = words[3:6] == ["const", record.name, "&"]
            record.is_pod = False if is_copy and not is_defaulted else record.is_pod and None

    def _without_declarator(self, specifiers: Specifiers, start: int, record: Record | None) -> None:
        if record is None or specifiers.type is None or "enum" in specifiers.words:
            return
        if "anonymous" not in specifiers.words:
            if self.abi.is_cpp and "tag" in specifiers.words:
                return
            # Whether this is a member depends on the compiler's extensions.
            self.at -= 1
            raise self.unreadable()
        shape, attributes = specifiers.type.shape, specifiers.attributes
        if attributes.align or attributes.is_packed or attributes.why:
            shape = Shape(why="compilers differ on the attributes of an anonymous member")
        record.is_pod = record.is_public and record.is_pod
        record.members.append(Field("", self.unit.places[start], shape.resting_on(self.doubts(start, self.at))))

    def _alias(self, base: Entry, declarator: Declarator, attributes: Attributes, start: int) -> None:
        if declarator.name is None:
            raise self.unreadable()
        doubts = self._own_doubts(start) | attributes.doubts
        shape = self.derived(base.shape, declarator).resting_on(doubts)
        if attributes.why:
            entry = Entry(Shape(why=attributes.why))
        elif attributes.align and shape.align:
            align = max(attributes.align, shape.align if self.abi.is_microsoft else 1)
            entry = Entry(shape._replace(align=align, is_realigned=True))
        elif declarator.steps or attributes.align:
            entry = Entry(shape)
        else:
            entry = Entry(Shape(doubts=doubts), base.scope, base)
        self.scope.names[self.words[declarator.name]] = entry
        self.defined.append((self.words[declarator.name], self.unit.places[declarator.name], entry))

    def _own_doubts(self, start: int) -> Doubts:
        """Those of a declaration up to here, without those of the bodies in it, which their types carry."""
        end, self.at, doubts = self.at, start, NO_DOUBTS
        while self.at < end:
            first = self.at
            while self.at < end and self.peek() != "{":
                self.at += 1
            doubts |= self.doubts(first, self.at + 1)
            self.at = self.closing() if self.at < end else end
        self.at = end
        return doubts

    def _field(self, record: Record, shape: Shape, declarator: Declarator, attributes: Attributes, start: int) -> None:
        bits = None
        if self.accept(":"):
            end = self.position_of(",", ";", "=", "{", "}", *GNU_ATTRIBUTES)
            try:
                bits, doubts = self.constant(end)
                if bits < 0:
                    raise Unknown("a bit-field's width is negative")
                shape = shape.resting_on(doubts)
            except Unknown as unknown:
                bits, shape = None, Shape(why=str(unknown))
            self.at = end
            self.attributes(attributes)
        doubts = self._own_doubts(start) | attributes.doubts
        if self.peek() in ("=", "{"):
            record.is_pod = record.is_pod and None
            self._skip_initialiser()
        record.is_pod = record.is_public and record.is_pod
        shape = (Shape(why=attributes.why) if attributes.why else shape).resting_on(doubts)
        name = "" if declarator.name is None else self.words[declarator.name]
        place = self.unit.places[start if declarator.name is None else declarator.name]
        record.members.append(Field(name, place, shape, "field", bits, attributes.is_packed, attributes.align))
        if self.abi.is_cpp:
            self.scope.names[name] = Entry(shape, is_type=False)

    def _skip_initialiser(self) -> None:
        """A comma between template arguments does not end it."""
        while self.peek() not in (",", ";", "}", ""):
            start = self.at
            try:
                self.name() if self.is_name() else self.step()
            except Unknown:
                self.at = start + 1

    def _variable(self, specifiers: Specifiers, shape: Shape, declarator: Declarator, start: int) -> None:
        entry, first = Entry(shape, is_type=False), self.at + (self.peek() == "=")
        if self.peek() in ("=", "{"):
            self._skip_initialiser()
            end = self.at
            if specifiers.words & {"const", "constexpr"} and first < end:
                is_braced = self.words[first] == "{"
                with suppress(Unknown):
                    self.at = first + is_braced
                    value, doubts = self.constant(end - is_braced)
                    entry.value = self.converted(value, shape, is_signed=False)
                    entry.own_shape = shape.resting_on(doubts | self.doubts(start, end))
            self.at = end
        if declarator.name is not None:
            self.scope.names[self.words[declarator.name]] = entry

    def tag(self, specifiers: Specifiers) -> Entry:
        start, keyword, attributes = self.at, self.take(), Attributes()
        is_scoped = keyword == "enum" and self.abi.is_cpp and self.accept("class", "struct")
        self.attributes(attributes)
        first, entry, spelled = self.at, None, ""
        if self.is_name() or self.peek() == "::":
            entry, spelled = self.name(is_tag=True)
        name, place = self.peek(-1) if spelled else "", self.unit.places[self.at - 1 if spelled else start]
        if self.peek() == "final" and self.peek(1) in ("{", ":"):
            self.at += 1
        has_base = self.peek() == ":" and (keyword != "enum" or self._names_type())
        is_defined = has_base or self.peek() == "{"
        specifiers.words |= {"enum" if keyword == "enum" else "tag" if name else "anonymous"}
        home = self.scope if self.abi.is_cpp and (is_defined or self.peek() == ";") else self.scope.outside_classes
        if self.at - first <= 2 and (is_defined or self.peek() == ";"):
            entry = home.tags.get(name)
        if entry is None or (is_defined and entry.shape.sort != "incomplete" and keyword != "enum"):
            why = f"the definition of {keyword} {spelled} is not known"
            entry = Entry(Shape(why=why, sort="incomplete"), Scope(home if name else self.scope, is_class=True))
            if name == spelled != "":
                home.tags[name] = entry
        if not (is_defined or is_scoped):
            if attributes.align or attributes.is_packed:
                entry.own_shape = entry.own_shape._replace(is_realigned=True)
            return entry
        if entry.shape.is_realigned:
            attributes.why = f"compilers differ on the attributes of an earlier declaration of {name}"
        if "__declspec" in self.words[max(start - 8, 0) : start] and specifiers.attributes.align:
            attributes.align = max(attributes.align, specifiers.attributes.align)
        self.defined.append((name, place, entry))
        if keyword == "enum":
            entry.own_shape = self._enum(entry.scope or Scope(), is_scoped, attributes, start)
        else:
            record = Record(name, place, keyword == "union", keyword != "class")
            entry.own_shape = self._record(record, entry.scope or Scope(), attributes, start)
        return entry

    def _names_type(self) -> bool:
        """Whether the colon after an enum's name brings its underlying type, and not a bit-field's width."""
        self.at += 1
        is_type = self._starts_type() or self.words[self.position_of("{", ";", "}", ",") :][:1] == ["{"]
        self.at -= 1
        return is_type

    def _record(self, record: Record, scope: Scope, attributes: Attributes, start: int) -> Shape:
        if record.name and self.abi.is_cpp and scope.parent and record.name in scope.parent.tags:
            scope.tags[record.name] = scope.parent.tags[record.name]
        with self._entered(scope):
            while self.accept(":", ","):
                self._base(record)
            opening = self.at
            with self.inside() as end:
                self._block(end, record)
                self.at = end
                last_gap = self.gap()
        self.attributes(attributes, GNU_ATTRIBUTES)
        first, last = self.unit.packing(opening), self.unit.packing(end)
        record.doubts |= self.doubts(start, opening + 1) | self.doubts(end, self.at + 1) | attributes.doubts
        record.doubts |= last.doubts | (last_gap if self.abi.is_cpp else NO_DOUBTS)
        record.is_packed, record.align = attributes.is_packed, attributes.align
        record.packing = first.alignment or self.abi.packing
        if first.alignment is None or first.alignment != last.alignment:
            record.why = record.why or "the #pragma pack in force is not known"
        record.why = record.why or attributes.why or ("the definition does not end" if end >= len(self.words) else "")
        return laid_out(record, self.abi).resting_on(last_gap)

    def _base(self, record: Record) -> None:
        while self.accept("virtual", *_ACCESS):
            if self.peek(-1) == "virtual":
                record.why = "the place of a virtual base depends on the complete object"
        start = self.at
        entry = self.type_name()
        last = next((each for each in range(start, self.at) if self.words[each] == "<"), self.at) - 1
        record.members.append(Field(self.words[last], self.unit.places[last], entry.shape, "base"))
        record.doubts |= entry.shape.doubts
        self.scope.opened += [entry.scope] if entry.scope else []
        self.scope.has_unknown_base |= entry.scope is None or entry.scope.has_unknown_base

    def _enum(self, scope: Scope, is_scoped: bool, attributes: Attributes, start: int) -> Shape:
        fixed = self.abi.int if is_scoped else None
        if self.accept(":"):
            base = self.specifiers().type
            fixed = base.shape if base else Shape(why=str(self.unreadable()))
        doubts, values = self.doubts(start, self.at + 1), list[Entry]()
        if self.peek() == "{":
            values = self._enumerators(scope, is_scoped)
            self.attributes(attributes, GNU_ATTRIBUTES)
            doubts |= self._own_doubts(start)
        if attributes.why or attributes.align:
            return Shape(why=attributes.why or "compilers differ on an enum's alignment")
        if fixed or self.abi.is_microsoft:
            return (fixed or self.abi.int).resting_on(doubts)
        if why := next((each.shape.why for each in values if each.value is None), self.abi.int.why):
            return Shape(why=why)
        is_short = attributes.is_packed or self.abi.short_enums
        numbers = [each.value or 0 for each in values] or [0]
        bits = max((~each if each < 0 else each).bit_length() for each in numbers) + (min(numbers) < 0)
        size = next((each for each in (1, 2, 4) if bits <= 8 * each), 8)
        if is_short is None and size < 4:
            return Shape(why="whether this target's enums are short is not known")
        if bits == 33 and min(numbers) < 0:
            return Shape(why="the sign of an enumerator is not known")
        if is_short:
            doubts = doubts.union(self.doubts(start, self.at), *(each.shape.doubts for each in values))
        return self.abi.scalar(size if is_short else max(size, self.abi.int.size or 0), "an enum").resting_on(doubts)

    def _enumerators(self, scope: Scope, is_scoped: bool) -> list[Entry]:
        home = scope if is_scoped else self.scope if self.abi.is_cpp else self.scope.outside_classes
        found = [Entry(Shape(), value=-1)]
        with self._entered(scope), self.inside() as end:
            while self.at < end:
                start, gap, last, name = self.at, self.gap(), found[-1], self.take()
                self.attributes(Attributes())
                value, doubts = None if last.value is None else last.value + 1, last.shape.doubts | gap
                why, stop = last.shape.why, self.position_of(",", "}")
                try:
                    if self.accept("="):
                        value, doubts = self.constant(stop)
                    elif self.at != stop:
                        raise self.unreadable()
                except Unknown as unknown:
                    value, why = None, str(unknown)
                why = why if value is None else "the type of an enumerator is not known"
                found.append(Entry(Shape(why=why, doubts=doubts | self.doubts(start, stop)), None, None, False, value))
                scope.names[name] = home.names[name] = found[-1]
                self.at = stop + 1
        return found[1:]
