"""Conditions in template arguments, as far as they choose between specialisations."""

from xnav.languages.cpp.ir.declarations import VIRTUAL, Decl
from xnav.languages.cpp.ir.written import Expr
from xnav.languages.cpp.prelude import PRELUDE
from xnav.languages.cpp.resolve.instances import DEEPEST_EVALUATION
from xnav.languages.cpp.resolve.overloads import Overloads
from xnav.languages.cpp.resolve.types import Context, Type


class Constants(Overloads):
    def truth(self, expr: Expr, context: Context) -> bool | None:
        if self.depth >= DEEPEST_EVALUATION:
            return None
        self.depth += 1
        try:
            return self._truth(expr, context)
        finally:
            self.depth -= 1

    def standard_trait(self, trait: Type) -> bool | None:
        """The traits that no declaration can express, and that compilers too have built in."""
        name, subject = trait.what[0].name, trait.inner
        if subject.kind not in ("class", "enum", "ptr", "builtin"):
            return None
        if name == "__is_trivial":
            return self._is_trivial(subject, 0)
        if name == "__is_base_of" and trait.args and {subject.kind, trait.args[-1].kind} == {"class"}:
            derived = self.complete(trait.args[-1], trait.args[-1].what[0].path)
            return any(
                each.kind == "class" and each.what[0].name == subject.what[0].name
                for each, _ in self.ancestors(derived)
            )
        if name == "__is_integral":
            return subject.kind == "builtin" and subject.what.rpartition(" ")[2] in (
                "int",
                "long",
                "short",
                "char",
                "bool",
                "unsigned",
            )
        return {"__is_enum": subject.kind == "enum", "__is_class": subject.kind == "class"}.get(name)

    def _truth(self, expr: Expr, context: Context) -> bool | None:
        if expr[0] == "boolean":
            return expr[1]
        if expr[0] == "name":
            value = self.evaluate(expr, context, "name")
            return {"true": True, "false": False}.get(value.what) if value.kind == "value" else None
        if expr[:2] == ("unary", "!"):
            inner = self.truth(expr[2], context)
            return None if inner is None else not inner
        if expr[0] == "binary" and expr[1] in ("&&", "||"):
            decisive = expr[1] == "||"
            sides = [self.truth(side, context) for side in expr[2:]]
            return decisive if decisive in sides else None if None in sides else not decisive
        return None

    def _is_trivial(self, of: Type, depth: int) -> bool:
        """Whether a type has no destructor, copying or virtual function of its own, nor a part that has."""
        if of.kind != "class" or of.ref or depth > 6:
            return True
        of = self.complete(of, of.what[0].path)
        decl: Decl = of.what[0]
        if decl.path == PRELUDE and decl.name not in ("pair", "optional", "array", "string_view", "reference_wrapper"):
            return False
        if any(each.flags & VIRTUAL or self._is_special(each, decl) for each in decl.children):
            return False
        context = Context(None, decl.path, {})
        fields = (self.declared_type(each, of, None, context) for each in decl.children if each.kind == "field")
        parts = (*self.bases(of), *(of.args or () if decl.path == PRELUDE else fields))
        return all(self._is_trivial(part, depth + 1) for part in parts)

    def _is_special(self, member: Decl, holder: Decl) -> bool:
        parameters = member.detail.parameters
        copies = member.kind == "constructor" and len(parameters) == 1 and repr(holder.name) in repr(parameters[0][0])
        is_special = member.kind == "destructor" or (copies and not member.detail.template and holder.path != PRELUDE)
        return is_special and b"default" not in self.program.text(member.path)[member.offset : member.end]
