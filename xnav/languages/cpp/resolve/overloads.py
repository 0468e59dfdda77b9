"""Choosing among functions of one name."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import CONST, DEFINITION, FUNCTIONS, RVALUE_ONLY, STATIC, TAKES_ARGUMENTS, Decl
from xnav.languages.cpp.resolve.conversions import (
    ADDS_CONST,
    ELLIPSIS,
    EXACT,
    IMPOSSIBLE,
    UNLIKELY,
    Conversions,
    Rank,
    accepts,
)
from xnav.languages.cpp.resolve.matching import Deduced, is_pack_variable, variables_of, weight
from xnav.languages.cpp.resolve.types import UNKNOWN_TYPE, Context, Hit, Type


class Call(NamedTuple):
    arity: int | None
    """How many arguments there are, or None with a pack expansion among them."""
    types: Callable[[], Sequence[Type]]
    """Worked out only when the count does not decide."""
    receiver: Type | None
    template_arguments: tuple[Type, ...] | None
    path: str


Function = list[Hit]
"""The declarations of one function."""


class _Candidate(NamedTuple):
    function: Function
    ranks: list[Rank]


class Overloads(Conversions):
    def functions(self, hits: Sequence[Hit]) -> list[Function]:
        found: list[Function] = []
        for hit in hits:
            for function in found:
                if self._redeclares(function[0], hit):
                    function.append(hit)
                    break
            else:
                found.append([hit])
        return found

    def viable(self, functions: list[Function], call: Call) -> list[Function]:
        """Those that the number of arguments allows, or all if it allows none."""
        if call.template_arguments is not None:
            functions = [each for each in functions if self._takes_template_arguments(each[0][0], call)] or functions
        if len(functions) > 1:
            functions = [each for each in functions if any(_is_deducible(decl, call) for decl, _ in each)] or functions
        if call.arity is None or len(functions) == 1:
            return functions
        return [each for each in functions if accepts([decl for decl, _ in each], call.arity)] or functions

    def choose(self, functions: list[Function], call: Call) -> list[Function]:
        """The best of the viable functions: one, unless what is known of the arguments leaves a tie."""
        if len(functions) == 1:
            return functions
        candidates = [
            _Candidate(each, self.ranks(each[0], call, {})) for each in functions if self._is_enabled(each[0], call)
        ]
        for limit in (UNLIKELY, IMPOSSIBLE):
            if fitting := [each for each in candidates if all(rank is None or rank < limit for rank in each.ranks)]:
                break
        else:
            return functions
        best = [one for one in fitting if not any(self._beats(other, one) for other in fitting if other is not one)]
        return [each.function for each in best or sorted(fitting, key=lambda each: sum(filter(None, each.ranks)))[:1]]

    def fitting(self, functions: list[Function], pointer: Type) -> list[Function]:
        """The overloads whose address a pointer can hold, or all if none is known to fit."""
        signature = pointer.inner if pointer.kind == "ptr" else pointer
        if signature.kind != "fn" or not signature.args:
            return functions
        fits = [each for each in functions if self.takes_exactly(each[0], signature.args[1:])]
        return [each for each in fits if not each[0][0].detail.template] or fits or functions

    def deduce(self, hit: Hit, call: Call) -> tuple[Type, ...]:
        """The arguments of a function template."""
        decl, owner = hit
        explicit = call.template_arguments or ()
        deduced: Deduced = dict(enumerate(explicit))
        parameters = decl.detail.template
        if len(explicit) < len(parameters):
            self.ranks(hit, call, deduced)
        bound: list[Type] = []
        for position, (_, _, sort, _) in enumerate(parameters):
            if sort == "pack" and position < len(explicit):
                bound.append(Type("pack", None, explicit[position:]))
            else:
                bound.append(
                    deduced.get(position) or self.default_argument([decl], position, bound, self.bindings_of(owner))
                )
        return tuple(bound)

    def deduce_class(self, template: Type, call: Call) -> Type:
        """A class template with the arguments that the most specialised constructor to fit a call deduces."""
        decl: Decl = template.what[0]
        pattern = template._replace(args=variables_of(decl))
        given: list[Type] = []
        most_fixed = -1
        for constructor, owner in self.constructors(pattern) if call.arity else ():
            deduced: Deduced = {}
            if not constructor.detail.template and accepts([constructor], call.arity or 0):
                ranks = self.ranks((constructor, owner), call, deduced)
                fixed = sum(map(weight, self.parameter_types(constructor, owner)))
                if deduced and IMPOSSIBLE not in ranks and fixed > most_fixed:
                    most_fixed, given = (
                        fixed,
                        [deduced.get(position, UNKNOWN_TYPE) for position in range(max(deduced) + 1)],
                    )
        return template._replace(args=self.with_defaults(decl, given, {})).plain

    def _is_enabled(self, hit: Hit, call: Call) -> bool:
        """False where `enable_if` in a template's result or defaults is known to remove it."""
        decl, owner = hit
        if not decl.detail.template or "enable_if" not in repr(decl.detail[:3]):
            return True
        arguments = self.deduce(hit, call)
        result = self.declared_type(decl, owner, arguments, Context(None, decl.path, {}))
        return not any(
            each.kind == "class" and each.what[0].name == "__disabled" for each in (result, result.inner, *arguments)
        )

    def _redeclares(self, one: Hit, other: Hit) -> bool:
        a, b = one[0], other[0]
        if a.kind not in FUNCTIONS or b.kind not in FUNCTIONS:
            return a.kind not in FUNCTIONS and b.kind not in FUNCTIONS
        if one[1] is not None or other[1] is not None:
            # In one class, only `#if` arms declare a method twice.
            return (
                a.parent is not None
                and b.parent is not None
                and a.parent.name == b.parent.name
                and a.detail[:3] == b.detail[:3]
                and a.flags == b.flags
            )
        if self.space_of(a) != self.space_of(b) or len(a.detail.template) != len(b.detail.template):
            return False
        return self.same_parameters(a, b) and (not a.detail.template or not a.flags & b.flags & DEFINITION)

    def _takes_template_arguments(self, decl: Decl, call: Call) -> bool:
        parameters, arguments = decl.detail.template, call.template_arguments or ()
        if not parameters or (len(arguments) > len(parameters) and all(each[2] != "pack" for each in parameters)):
            return False
        pairs = zip(parameters, arguments, strict=False)
        return not any(
            (sort == "type" and given.kind == "value")
            or (sort == "value" and given.kind in ("class", "builtin", "ptr"))
            for (_, _, sort, _), given in pairs
        )

    def ranks(self, hit: Hit, call: Call, deduced: Deduced) -> list[Rank]:
        decl, owner = hit
        ranks: list[Rank] = [_rank_receiver(decl, call.receiver)]
        if call.arity is None:
            return ranks
        parameters = self.parameter_types(decl, owner)
        explicit = call.template_arguments or ()
        arguments = call.types() if parameters else [UNKNOWN_TYPE] * call.arity
        for position, argument in enumerate(arguments):
            parameter = parameters[min(position, len(parameters) - 1)] if parameters else UNKNOWN_TYPE
            if is_pack_variable(parameter):
                rest = arguments[len(parameters) - 1 :]
                deduced.setdefault(parameter.what, Type("pack", None, tuple(each.plain for each in rest)))
                ranks.append(EXACT)
            elif position >= len(parameters):
                ranks.append(ELLIPSIS if decl.flags & TAKES_ARGUMENTS else None)
            else:
                if parameter.kind == "variable" and parameter.what < len(explicit):
                    parameter = explicit[parameter.what].qualified(parameter.const, parameter.ref)
                ranks.append(self.rank(parameter, argument, deduced, call.path))
        return ranks

    def _beats(self, one: _Candidate, other: _Candidate) -> bool:
        pairs = list(zip(one.ranks, other.ranks, strict=True))
        known = [(a, b) for a, b in pairs if a is not None and b is not None]
        if any(a > b for a, b in known):
            return False
        mine, theirs = (self.parameter_types(*each.function[0]) for each in (one, other))
        unsure = [
            n for n, (a, b) in enumerate(pairs[1:]) if (a is None or b is None) and mine[n : n + 1] != theirs[n : n + 1]
        ]
        if any(a < b for a, b in known[1:] if b - a > ADDS_CONST) or (not unsure and any(a < b for a, b in known)):
            return True
        if unsure:
            # An exact fit is not improved on by a parameter whose type is unknown.
            return all(pairs[n + 1][0] is not None and pairs[n + 1][0] <= ADDS_CONST for n in unsure)  # type: ignore[operator]
        (a, a_owner), (b, b_owner) = one.function[0], other.function[0]
        if bool(a.detail.template) != bool(b.detail.template):
            return not a.detail.template
        if a.detail.template and (difference := sum(map(weight, mine)) - sum(map(weight, theirs))):
            return difference > 0
        # A method hides one with the same parameters that a using-declaration brought from a base.
        return bool(
            a_owner
            and b_owner
            and a_owner != b_owner
            and any(base[:2] == b_owner[:2] for base, _ in self.ancestors(a_owner))
        )


def _is_deducible(function: Decl, call: Call) -> bool:
    """Whether each template parameter is given, has a default, or appears in the function's parameters."""
    detail = function.detail
    open_names = [
        name
        for name, _, sort, default in detail.template[len(call.template_arguments or ()) :]
        if name and sort != "pack" and not default
    ]
    return not open_names or all(repr(name) in repr(detail.parameters) for name in open_names)


def _rank_receiver(method: Decl, receiver: Type | None) -> float:
    if method.flags & STATIC or method.kind != "method":
        return EXACT
    if receiver is None:
        return ADDS_CONST * bool(method.flags & CONST)
    if method.flags & RVALUE_ONLY:
        return UNLIKELY if receiver.ref == 1 or receiver.const else -ADDS_CONST
    if method.flags & CONST:
        return EXACT if receiver.const else ADDS_CONST
    return UNLIKELY if receiver.const else EXACT
