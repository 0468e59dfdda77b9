"""Choosing among functions of one name."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from xnav.languages.cpp.ir.declarations import (
    CONST,
    DEFINITION,
    FUNCTIONS,
    RVALUE_ONLY,
    SPECIALISED,
    STATIC,
    TAKES_ARGUMENTS,
    Decl,
)
from xnav.languages.cpp.ir.written import mentions, words_in
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import ranking
from xnav.languages.cpp.resolve.inference import (
    classes,
    constraints,
    conversions,
    deduction,
    signatures,
    templates,
    written_types,
)
from xnav.languages.cpp.resolve.inference.deduction import Deduced
from xnav.languages.cpp.resolve.lookup import scopes
from xnav.languages.cpp.resolve.memo import memoized
from xnav.languages.cpp.resolve.results import Call, Function, Hit
from xnav.languages.cpp.resolve.types import (
    INT,
    UNKNOWN_TYPE,
    Builtin,
    ClassType,
    Constant,
    Dependent,
    Environment,
    FunctionType,
    Pack,
    Pointer,
    Type,
    Variable,
    Zero,
    flattened,
    is_ill_formed,
    is_known,
    plain,
    qualified,
)


class Candidate(NamedTuple):
    function: Function
    ranks: list[float | None]
    """The receiver's rank, then each argument's."""
    parameters: tuple[Type | None, ...]
    """What each of those is converted to."""
    is_enabled: bool | None = True


def functions(context: Context, hits: Sequence[Hit]) -> list[Function]:
    """Gather the declarations of each function."""
    return [(hits[0],)] if len(hits) == 1 else _functions(context, tuple(hits))


def viable(functions: list[Function], call: Call) -> list[Function]:
    """Those that the number of arguments and the explicit template arguments allow, or all if they allow none."""
    if len(functions) == 1:
        return functions
    if call.template_arguments is not None:
        functions = [each for each in functions if _takes_template_arguments(each[0].decl, call)] or functions
    if call.arity is not None:
        functions = [each for each in functions if takes(each, call.arity)] or functions
    return [each for each in functions if any(_is_deducible(hit.decl, call) for hit in each)] or functions


def takes(function: Function, arity: int) -> bool:
    return signatures.accepts([hit.decl for hit in function], arity)


def choose(context: Context, functions: list[Function], call: Call) -> list[Function]:
    """The best of the viable functions: one, unless what is known of the arguments leaves a tie."""
    if len(functions) == 1:
        return functions
    has_parameters = call.arity and any(each[0].decl.detail.parameters for each in functions)
    types = tuple(call.types()) if has_parameters else ()
    return [
        *_chosen(context, tuple(functions), call.arity, types, call.receiver, call.template_arguments, call.path)
    ] or functions


@memoized([])
def _chosen(
    context: Context,
    functions: tuple[Function, ...],
    arity: int | None,
    types: tuple[Type, ...],
    receiver: Type | None,
    template_arguments: tuple[Type, ...] | None,
    path: str,
) -> list[Function]:
    call = Call(arity, lambda: types, receiver, template_arguments, path)
    candidates = [candidate(context, each, call) for each in functions]
    usable = within(candidates, conversions.UNLIKELY) or within(candidates, conversions.IMPOSSIBLE)
    if not usable:
        return []
    winners = best(context, usable)
    if all(each.is_enabled is None for each in winners) and (sure := [each for each in usable if each.is_enabled]):
        # The winners' constraints may be unmet, and then the best of those that have none is called.
        winners += best(context, sure)
    return [each.function for each in winners]


def usual(context: Context, tied: list[Function]) -> list[Function]:
    """Functions that `#if` arms offer instead of one another are no rivals. Gives those of the likeliest arm."""
    if len(tied) < 2:
        return tied

    def shuts_out(one: Decl, other: Decl) -> bool:
        # A function from elsewhere stands where the using-declaration that brings it does.
        places = [each for decl in (one, other) for each in context.named(decl.path, decl.name) if each.kind == "using"]
        pairs = [(one, other)] if one.path == other.path else [*product([one], places), *product(places, [other])]
        return any(
            _are_in_rival_arms(context, a, b)
            and ranking.unusualness(context, a, a.path) < ranking.unusualness(context, b, b.path)
            for a, b in pairs
        )

    return [one for one in tied if not all(any(shuts_out(a[0].decl, b.decl) for a in tied) for b in one)] or tied


def fitting(context: Context, functions: list[Function], call: Call) -> list[Candidate]:
    """Those that the arguments are not known to misfit."""
    return within((candidate(context, each, call) for each in functions), conversions.UNLIKELY)


def parameters_in(context: Context, function: Hit, call: Call) -> tuple[Type, ...]:
    """A function's parameters, with the template arguments that a call gives it."""
    arguments = deduce(context, function, call) if function.decl.detail.template else None
    return signatures.parameter_types(context, *function, arguments)


def specialised(context: Context, template: Function, others: Iterable[Function], call: Call) -> Function:
    """The explicit specialisation that a call of a function template reaches, or else the template."""
    special = [each for each in others if each[0].decl.flags & SPECIALISED]
    if not special or not template[0].decl.detail.template:
        return template
    arguments = deduce(context, template[0], call)
    parameters = signatures.parameter_types(context, *template[0], arguments)
    for each in special if all(map(is_known, arguments)) else ():
        decl = each[0].decl
        env = Environment(decl, decl.path, {})
        written = written_types.evaluate_arguments(context, decl.detail.specialises, env) or ()
        fits = deduction.unify_all(written, flattened(arguments)[: len(written)], {})
        if fits and signatures.takes_exactly(context, each[0], parameters):
            return each
    return template


def candidate(context: Context, function: Function, call: Call) -> Candidate:
    hit = function[0]
    deduced = _given(hit.decl, call)
    found = ranks(context, hit, call, deduced, until_misfit=True)
    is_enabled: bool | None = True
    if constraints.is_constrained(context, hit.decl) and conversions.IMPOSSIBLE not in found:
        is_enabled = constraints.are_satisfied(context, hit, completed(context, hit, deduced, call))
    return Candidate(function, found, (None, *signatures.parameter_types(context, *hit)), is_enabled)


def within(candidates: Iterable[Candidate], limit: float) -> list[Candidate]:
    """The candidates that are not ruled out, and whose every rank is better than a limit."""
    return [
        each
        for each in candidates
        if each.is_enabled is not False and all(rank is None or rank < limit for rank in each.ranks)
    ]


def best(context: Context, candidates: list[Candidate]) -> list[Candidate]:
    """Those that no other is known to beat."""
    leader = candidates[0]
    for other in candidates[1:]:
        leader = other if _beats(context, other, leader) else leader
    rivals = [each for each in candidates if each is leader or not _beats(context, leader, each)]
    unbeaten = [one for one in rivals if not any(_beats(context, other, one) for other in rivals if other is not one)]
    return unbeaten or rivals


def addressed(context: Context, functions: list[Function], pointer: Type) -> list[Function]:
    """The overloads whose address a pointer can hold, or all if none is known to fit."""
    signature = pointer.target if isinstance(pointer, Pointer) else pointer
    if not isinstance(signature, FunctionType) or signature.parameters is None:
        return functions
    fits = [each for each in functions if signatures.takes_exactly(context, each[0], signature.parameters)]
    return [each for each in fits if not each[0].decl.detail.template] or fits or functions


def deduce(context: Context, function: Hit, call: Call) -> tuple[Type, ...]:
    """The arguments of a function template."""
    deduced = _given(function.decl, call)
    if len(deduced) < len(function.decl.detail.template):
        ranks(context, function, call, deduced)
    return completed(context, function, deduced, call)


def completed(context: Context, function: Hit, deduced: Deduced, call: Call | None = None) -> tuple[Type, ...]:
    """A function template's arguments: those that are given or deduced, and defaults for the rest."""
    bound: list[Type] = []
    for position, parameter in enumerate(function.decl.detail.template):
        if position in deduced:
            bound.append(deduced[position])
        elif parameter.sort == "pack" and call and call.arity is not None:
            # A pack that no argument could have deduced is empty.
            passed = function.decl.detail.parameters[: call.arity]
            bound.append(UNKNOWN_TYPE if any(mentions(each.type, parameter.name) for each in passed) else Pack(()))
        elif parameter.default:
            outer = templates.bindings_of(function.owner)
            bound.append(templates.default_argument(context, [function.decl], bound, outer))
        else:
            bound.append(UNKNOWN_TYPE)
    return tuple(bound)


def _given(function: Decl, call: Call) -> Deduced:
    """A call's explicit template arguments. The first pack takes all that are left."""
    explicit = call.template_arguments
    if not explicit:
        return {}
    for position, parameter in enumerate(function.detail.template[: len(explicit)]):
        if parameter.sort == "pack":
            return dict(enumerate((*explicit[:position], Pack(explicit[position:]))))
    return dict(enumerate(explicit))


def ranks(
    context: Context, function: Hit, call: Call, deduced: Deduced, until_misfit: bool = False
) -> list[float | None]:
    """How well the receiver and each argument fit. What they deduce is added to `deduced`."""
    found: list[float | None] = [rank_receiver(function.decl, call.receiver)]
    if call.arity is None:
        return found
    parameters = signatures.parameter_types(context, *function)
    explicit = _given(function.decl, call)
    arguments = call.types() if parameters else [UNKNOWN_TYPE] * call.arity
    pack = deduction.pack_position(parameters[-1]) if parameters else None
    fixed = len(parameters) - (pack is not None)
    for parameter, argument in zip(parameters[:fixed], arguments, strict=False):
        if isinstance(parameter, Variable) and parameter.position in explicit and not parameter.is_pack:
            given = explicit[parameter.position]
            parameter = qualified(given, parameter.const or given.const, given.ref or parameter.ref)
        found.append(conversions.rank(context, parameter, argument, deduced, call.path))
        if until_misfit and found[-1] == conversions.IMPOSSIBLE:
            return found
    if function.decl.detail.template and None in found:
        _rank_substituted(context, function, call, deduced, found)
    rest = arguments[fixed:]
    if pack is not None:
        deduced.setdefault(pack, Pack(tuple(INT if isinstance(each, Zero) else plain(each) for each in rest)))
        return found + [conversions.EXACT] * len(rest)
    return found + [conversions.ELLIPSIS if function.decl.flags & TAKES_ARGUMENTS else None] * len(rest)


def _rank_substituted(context: Context, function: Hit, call: Call, deduced: Deduced, found: list[float | None]) -> None:
    """Rank the parameters that deduce nothing, such as `typename T::size_type`, once the others have deduced `T`."""
    patterns = signatures.parameter_types(context, *function)
    if not any(isinstance(pattern, Dependent) for pattern in patterns) or not all(map(is_known, deduced.values())):
        return
    assumed, context.memo.assumes = context.memo.assumes, False
    parameters = signatures.parameter_types(context, *function, completed(context, function, deduced, call))
    fails = not context.memo.assumes and any(map(is_ill_formed, parameters))
    context.memo.assumes |= assumed
    for position, (parameter, argument) in enumerate(zip(parameters, call.types(), strict=False), 1):
        if position < len(found) and found[position] is None:
            found[position] = (
                conversions.IMPOSSIBLE if fails else conversions.rank(context, parameter, argument, {}, call.path)
            )


def rank_receiver(method: Decl, receiver: Type | None) -> float:
    if method.flags & STATIC or method.kind != "method":
        return conversions.EXACT
    is_const = bool(method.flags & CONST)
    if receiver is None:
        return conversions.ADDS_CONST * is_const
    if receiver.const and not is_const:
        return conversions.UNLIKELY
    adds_const = conversions.ADDS_CONST * (is_const and not receiver.const)
    if method.flags & RVALUE_ONLY:
        return conversions.UNLIKELY if receiver.ref == "&" else adds_const / 2 - conversions.ADDS_CONST
    return adds_const


@memoized([])
def _functions(context: Context, hits: tuple[Hit, ...]) -> list[Function]:
    found: list[list[Hit]] = []
    by_outline: dict[object, list[list[Hit]]] = {}
    for hit in hits:
        outline = _outline(context, hit)
        alike = found if outline is None else by_outline.get(outline, []) + by_outline.get(None, [])
        if same := next((each for each in alike if _redeclares(context, each[0], hit)), None):
            same.append(hit)
        else:
            found.append([hit])
            by_outline.setdefault(outline, []).append(found[-1])
    return [tuple(each) for each in found]


def _outline(context: Context, hit: Hit) -> object:
    """What the declarations of one function share, so that each is compared with only a few others."""
    if hit.decl.kind not in FUNCTIONS:
        return "no function"
    return hit.decl.detail.parameters if hit.owner is not None else signatures.outline(context, hit)


def _redeclares(context: Context, one: Hit, other: Hit) -> bool:
    a, b = one.decl, other.decl
    if a.kind not in FUNCTIONS or b.kind not in FUNCTIONS:
        return a.kind not in FUNCTIONS and b.kind not in FUNCTIONS
    if one.owner is not None or other.owner is not None:
        # In one class, only `#if` arms declare a method twice.
        is_one_class = a.parent is not None and b.parent is not None and a.parent.name == b.parent.name
        return is_one_class and a.flags == b.flags and a.detail == b.detail
    if scopes.space_of(a) != scopes.space_of(b) or len(a.detail.template) != len(b.detail.template):
        return False
    if a.detail.specialises != b.detail.specialises and None not in (a.detail.specialises, b.detail.specialises):
        return False
    is_defined_twice = a.detail.template and a.flags & b.flags & DEFINITION
    if is_defined_twice and (
        not _are_in_rival_arms(context, a, b) or all(constraints.is_constrained(context, each) for each in (a, b))
    ):
        return False
    return signatures.are_same(context, one, other)


def _are_in_rival_arms(context: Context, one: Decl, other: Decl) -> bool:
    """Whether two declarations stand in different `#if` arms of one file."""
    stored = context.facts(one.path) if one.path == other.path else None
    if stored is None:
        return False
    mine, theirs = stored.arms_at(one.offset), stored.arms_at(other.offset)
    return bool(mine and theirs) and mine[-1] not in theirs and theirs[-1] not in mine


def _takes_template_arguments(function: Decl, call: Call) -> bool:
    parameters, arguments = function.detail.template, call.template_arguments or ()
    if not parameters or (len(arguments) > len(parameters) and all(each.sort != "pack" for each in parameters)):
        return False
    return not any(
        isinstance(given, Constant) if parameter.sort == "type" else isinstance(given, (ClassType, Builtin, Pointer))
        for parameter, given in zip(parameters, arguments, strict=False)
        if parameter.sort != "pack"
    )


def _is_deducible(function: Decl, call: Call) -> bool:
    """Whether each template parameter is given, has a default, or appears in the function's parameters."""
    detail = function.detail
    left = detail.template[len(call.template_arguments or ()) :]
    needed = {each.name for each in left if each.name and each.sort != "pack" and not each.default}
    return not needed or needed.issubset(word for each in detail.parameters for word in words_in(each.type))


def _beats(context: Context, one: Candidate, other: Candidate) -> bool:
    is_better = is_clearly_better = False
    unsure: list[float | None] = []
    for position, (mine, theirs) in enumerate(zip(one.ranks, other.ranks, strict=True)):
        if mine is None or theirs is None:
            if one.parameters[position : position + 1] != other.parameters[position : position + 1]:
                unsure.append(mine)
        elif _differ_only_by_binding(one, other, position):
            continue
        elif mine > theirs:
            return False
        elif mine < theirs:
            is_better = True
            is_clearly_better |= position > 0 and theirs - mine > conversions.ADDS_CONST
    if is_clearly_better or (is_better and not unsure):
        return True
    if unsure:
        # An exact fit is not improved on by a parameter whose type is unknown.
        return all(rank is not None and rank <= conversions.ADDS_CONST for rank in unsure)
    return _wins_tie(context, one, other)


def _differ_only_by_binding(one: Candidate, other: Candidate, position: int) -> bool:
    """Binding a `const` reference is worse only than binding another reference, and no worse than a copy."""
    gap = abs((one.ranks[position] or 0) - (other.ranks[position] or 0))
    if not 0 < gap < conversions.BINDS_CONST_REFERENCE * 1.5:
        return False
    return any(each and not each.ref for side in (one, other) for each in side.parameters[position : position + 1])


def _wins_tie(context: Context, one: Candidate, other: Candidate) -> bool:
    (a, a_owner), (b, b_owner) = one.function[0], other.function[0]
    if bool(a.detail.template) != bool(b.detail.template):
        return not a.detail.template
    if a.detail.template:
        mine, theirs = (sum(deduction.weight(each) for each in side.parameters if each) for side in (one, other))
        if mine != theirs:
            return mine > theirs
    if bool(a.detail.constraint) != bool(b.detail.constraint):
        return bool(a.detail.constraint and one.is_enabled)
    # A method hides one with the same parameters that a using-declaration brought from a base.
    is_hiding = (
        isinstance(a_owner, ClassType)
        and isinstance(b_owner, ClassType)
        and classes.derives_from(context, a_owner, b_owner)
    )
    return is_hiding
