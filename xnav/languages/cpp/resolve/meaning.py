"""What one occurrence of a name means: a macro, a declaration, or one function among its overloads."""

from collections.abc import Iterable, Sequence

from xnav.languages.cpp.ir.declarations import (
    DEFINITION,
    FUNCTIONS,
    LOCAL,
    MADE,
    QUALIFIED,
    SPECIALISED,
    TAGS,
    TAKES_ARGUMENTS,
    Decl,
    is_member,
)
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.ir.written import QualifiedName, template_arguments, unqualified_word
from xnav.languages.cpp.resolve import guesses
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import identity, ranking
from xnav.languages.cpp.resolve.inference import (
    calls,
    classes,
    expressions,
    initialisation,
    overloads,
    templates,
    written_types,
)
from xnav.languages.cpp.resolve.lookup import macros, names, namespaces, scopes
from xnav.languages.cpp.resolve.results import (
    DEPENDENT_SCOPE,
    IN_MACRO,
    NO_SUCH_MEMBER,
    NOTHING,
    OVERLOADED,
    UNDECLARED,
    UNKNOWN_BASE,
    UNKNOWN_RECEIVER,
    UNPARSED,
    Found,
    Function,
    Group,
    Hit,
    Meaning,
)
from xnav.languages.cpp.resolve.types import ClassType, Environment, Type, is_dependent
from xnav.languages.prelude import PRELUDE
from xnav.workspace.file_kinds import is_c_source

MOST_INCLUDERS = 12
"""How many of a fragment's includers are asked what a name in it means."""

_TYPES = TAGS | {"typedef", "namespace"}


def meaning(context: Context, path: str, occurrence: Occurrence) -> Meaning:
    if (declared := occurrence.declares) is not None:
        others = declared.children if declared.kind == "parameter" else identity.declared_in_class(context, declared)
        return Meaning(((declared, *others),))
    defined = macros.in_force(context, path, occurrence) if macros.may_name(context, path, occurrence.name) else ()
    if (
        not defined
        and macros.is_part_of_includers(context, path)
        and (included := _as_included(context, path, occurrence))
    ):
        return included
    if occurrence.reference[0] == "macro":
        return Meaning((defined,)) if defined else macros.not_included(context, path, occurrence.name)
    found = _declared(context, path, occurrence)
    if defined:
        return _macro_or_declared(context, path, occurrence.offset, defined, found)
    if found.first is not None:
        is_unsure = occurrence.setting == "unparsed" and found.first.kind not in _TYPES
        return found._replace(doubt=UNPARSED) if is_unsure else found
    if _is_plain_name(occurrence):
        distant = macros.not_included(context, path, occurrence.name)
        if distant.groups and occurrence.setting != "macro":
            return distant
        if not found.doubt and (occurrence.setting or not context.stands_alone(path)):
            found = Meaning((), IN_MACRO if occurrence.setting == "macro" else UNDECLARED)
    return guesses.generated_name(context, path, occurrence, found) or found


def constructors_called(context: Context, path: str, occurrence: Occurrence, named: Meaning) -> Meaning:
    """The constructors that a type's name or a member's initialiser calls."""
    reference, first = occurrence.reference, named.first
    if occurrence.arguments is None or first is None or named.doubt:
        return Meaning()
    if reference[0] != "initialised" and not (reference[0] == "name" and first.kind in _TYPES):
        return Meaning()
    assert reference[0] == "initialised" or reference[0] == "name"
    context.memo.guess = ""
    env = Environment(occurrence.scope, path, {})
    call = calls.call_of(context, occurrence.arguments, env)
    made = expressions.decltype(context, reference, env)
    if (
        made.ref
        or not isinstance(made, ClassType)
        or not (functions := initialisation.constructors_for(context, made, call))
    ):
        return Meaning()
    doubt = context.memo.guess or initialisation.doubt_of_copy(context, made, call)
    return Meaning(groups_of(functions), OVERLOADED if len(functions) > 1 else doubt)


def could_be(meaning: Meaning, decl: Decl) -> bool:
    """Whether an occurrence that was not resolved, or only guessed at, may still refer to a declaration."""
    if (meaning.groups and not meaning.is_guess) or not meaning.doubt:
        return False
    if decl.kind in ("constructor", "destructor", "label"):
        return False
    if meaning.reach == "member":
        return decl.kind != "macro" and is_member(decl)
    return not decl.flags & LOCAL


def groups_of(functions: Iterable[Function]) -> tuple[Group, ...]:
    return tuple([tuple([hit.decl for hit in function]) for function in functions])


def _macro_or_declared(context: Context, path: str, offset: int, defined: Group, found: Meaning) -> Meaning:
    """A macro under an `#if` may not be in force, and one that stands beside a declaration may only wrap it."""
    if not found.groups or found.doubt:
        return Meaning((defined,))
    if macros.is_undefined(context, defined, path, offset):
        return found
    is_sure = not any(macros.may_not_be_built(context, macro, path) for macro in defined)
    firsts = [group[0] for group in found.groups]
    is_near = any(decl.flags & LOCAL or decl.path == defined[0].path or is_member(decl) for decl in firsts)
    if defined[0].flags & TAKES_ARGUMENTS and all(decl.flags & LOCAL for decl in firsts):
        is_near = False
    if is_sure and not is_near:
        return Meaning((defined,))
    return found._replace(groups=(defined, *found.groups) if is_sure else (*found.groups, defined))


def _as_included(context: Context, path: str, occurrence: Occurrence) -> Meaning | None:
    """What a name outside any scope of a fragment's own means where the fragment is included."""
    if occurrence.scope is not None or occurrence.reference[0] not in ("name", "qualifier", "tag"):
        return None
    if namespaces.visible(context, path, occurrence.name):
        return None
    for includer, offset in context.inclusions(path)[:MOST_INCLUDERS]:
        stored = context.facts(includer)
        found = _declared(context, includer, occurrence._replace(scope=stored.around(offset) if stored else None))
        if found.first is not None and not found.doubt and found.first.path in context.visible(includer):
            return found
    return None


def _declared(context: Context, path: str, occurrence: Occurrence) -> Meaning:
    """The meaning if no macro has the name. It is in doubt if a guess led to it."""
    context.memo.guess = ""
    found = _by_lookup(context, path, occurrence)
    if not context.memo.guess or (found.doubt and not found.groups):
        return found
    is_by_type = occurrence.reference[0] == "member"
    return Meaning(found.groups, found.doubt or context.memo.guess, "member" if is_by_type else "any", is_by_type)


def _by_lookup(context: Context, path: str, occurrence: Occurrence) -> Meaning:
    env = Environment(occurrence.scope, path, {})
    receiver = None
    match occurrence.reference:
        case ("name", name):
            found, receiver = expressions.named(context, name, env)
            found = _as_meant(context, found, name, occurrence, env)
        case ("member", of, is_arrow, name):
            found, receiver = expressions.accessed(context, of, is_arrow, name, env)
        case ("initialised", name):
            found = expressions.initialised(context, name, env)
        case ("qualifier", name):
            found = names.find(context, name, env, "qualifier")
        case ("tag", name):
            found = names.find(context, name, env, "tag")
            found = found if found.hits or context.is_c(path) else names.find(context, name, env, "qualifier")
        case ("imported", name):
            found = names.find(context, name, env, "name")
            return Meaning(groups_of(overloads.functions(context, found.hits)), found.doubt)
        case _:
            return Meaning((), UNPARSED)
    if called := _called(context, found, receiver, name, occurrence, env):
        usual = overloads.usual(context, called)
        groups = groups_of(dict.fromkeys(usual + called))
        return Meaning(groups, OVERLOADED if len(usual) > 1 else found.doubt if found.hits else "")
    if not found.hits:
        return _unresolved(context, found, path, occurrence)
    if found.first.kind in FUNCTIONS:
        functions = [found.hits] if is_c_source(path) else overloads.functions(context, found.hits)
        if len(functions) > 1 and occurrence.sink and occurrence.role != "call":
            functions = overloads.addressed(context, functions, expressions.type_of(context, occurrence.sink, env))
        return Meaning(groups_of(functions), OVERLOADED if len(functions) > 1 else found.doubt)
    if found.first.kind in TAGS:
        if current := _current_specialisation(context, found.first, name, path, occurrence.offset):
            return Meaning((current,), found.doubt)
        is_template = occurrence.reference[0] == "tag" and env.scope is not None and env.scope.kind == "template_head"
        return Meaning((_class_named(context, found.hits, name, env, is_template),), found.doubt)
    return Meaning(groups_of([found.hits]), found.doubt)


def _as_meant(context: Context, found: Found, name: QualifiedName, occurrence: Occurrence, env: Environment) -> Found:
    """Lookup sees all of a scope, and so may find what is declared only later or elsewhere."""
    path = env.path
    if not found.hits:
        return found
    if (
        found.hits[0].decl.path == path
        and len(name) == 1
        and all(not hit.decl.flags & LOCAL and _comes_later(hit.decl, path, occurrence) for hit in found.hits)
    ):
        # A name that its namespace declares only further down hides nothing yet.
        space = scopes.space_of(found.first.parent)
        outer = namespaces.unqualified(context, space[:-1], occurrence.name, path, "name", ()) if space else NOTHING
        found = outer if outer.hits and outer.first.path in context.visible(path) else found
    if occurrence.role == "type" and _cannot_be_meant_as_type(found.first, path, occurrence):
        as_type = names.find(context, name, env, "qualifier")
        found = as_type if as_type.hits else found
    if found.first.kind in TAGS and context.is_c(path):
        # In C a tag is no type name, so the header counts on a typedef from its includer.
        inherited = namespaces.from_includer(context, path, occurrence.name).get((), ())
        typedefs = [decl for decl in inherited if decl.kind == "typedef"] or ranking.nearest(
            context, (decl for decl in context.in_headers(occurrence.name) if decl.kind == "typedef"), path
        )
        return Found(tuple(map(Hit, typedefs))) if typedefs else found
    return found


def _called(
    context: Context, found: Found, receiver: Type | None, name: QualifiedName, occurrence: Occurrence, env: Environment
) -> list[Function]:
    if occurrence.role != "call" or occurrence.arguments is None or (found.hits and found.first.kind not in FUNCTIONS):
        return []
    call = calls.call_of(context, occurrence.arguments, env, receiver, name)
    unqualified = unqualified_word(name) if occurrence.reference[0] == "name" and not occurrence.is_bracketed else None
    functions = calls.candidates(context, found.hits, call, unqualified)
    if len(functions) > 1:
        earlier = [each for each in functions if not all(_comes_later(hit.decl, env.path, occurrence) for hit in each)]
        functions = overloads.choose(context, earlier or functions, call)
    if len(functions) == 1 and functions[0][0].decl.detail.template and not functions[0][0].decl.flags & LOCAL:
        return [overloads.specialised(context, functions[0], _specialisations(context, functions[0], env.path), call)]
    return functions


def _specialisations(context: Context, template: Function, path: str) -> list[Function]:
    """Lookup passes over these, since they take no part in the choice among overloads."""
    decl, owner = template[0]
    if decl.path == PRELUDE:
        return []
    seen = [*namespaces.visible(context, path, decl.name).get(scopes.space_of(decl), ())] if owner is None else []
    seen += context.visible_members(path, decl.name)
    special = [each for each in seen if each.flags & SPECIALISED and each.kind in FUNCTIONS]
    home = scopes.home_of(context, decl) if special else ()
    hits = [Hit(each) for each in special if scopes.home_of(context, each) == home]
    return overloads.functions(context, hits) if hits else []


def _current_specialisation(context: Context, named: Decl, name: QualifiedName, path: str, offset: int) -> Group:
    """In a partial specialisation and the definitions of its members, its name with its own arguments is itself."""
    stored = context.facts(path) if template_arguments(name) else None
    around = stored.around(offset) if stored else None
    while around is not None:
        if around.flags & QUALIFIED and around.detail.qualifier[-1] == name[-1]:
            holder = scopes.owner(context, around)
            return holder.decls if isinstance(holder, ClassType) and holder.decl.flags & SPECIALISED else ()
        if around.flags & SPECIALISED and around.kind in TAGS and (around.name, around.detail.specialises) == name[-1]:
            return (around,) if scopes.space_of(around) == scopes.space_of(named) else ()
        around = around.parent
    return ()


def _class_named(
    context: Context, hits: Sequence[Hit], name: QualifiedName, env: Environment, is_template: bool
) -> Group:
    """The name `is_template` in `template <class T> friend class Box;`."""
    decls = tuple(hit.decl for hit in hits if hit.decl.flags & DEFINITION) or tuple(hit.decl for hit in hits)
    if not decls[0].flags & DEFINITION and all(decl.flags & MADE or decl.written_at[0] != decl.path for decl in decls):
        # A search from the definition cannot find a declaration whose file does not spell the name.
        decls += classes.definitions_of(context, decls[0], env.path)
    has_arguments = template_arguments(name) is not None
    if decls[0].flags & SPECIALISED and (has_arguments or is_template):
        # Inside a specialisation, its name with arguments is the template again.
        decls = tuple(templates.primary_of(context, decls[0])) or decls
    if not has_arguments or not templates.specialisations(context, decls[0], env.path):
        return decls
    arguments = written_types.evaluate_arguments(context, template_arguments(name), env)
    named = written_types.named_type(context, hits, arguments, env)
    if not isinstance(named, ClassType) or is_dependent(named):
        return decls
    chosen = classes.complete(context, named, env.path)
    return chosen.decls if chosen.decl.flags & SPECIALISED else decls


def _unresolved(context: Context, found: Found, path: str, occurrence: Occurrence) -> Meaning:
    if found.likeliest:
        return Meaning(groups_of(overloads.functions(context, found.likeliest)), found.doubt, "member", is_guess=True)
    has_unknown_class = found.doubt in (UNKNOWN_RECEIVER, UNKNOWN_BASE) and occurrence.setting != "macro"
    if has_unknown_class and (function := guesses.only_visible_member(context, path, occurrence)):
        return Meaning(groups_of([function]))
    if occurrence.role == "call" and _is_plain_name(occurrence) and not found.doubt and not context.is_c(path):
        # An argument of unknown type may lead lookup to any namespace.
        seen = (decl for decls in namespaces.visible(context, path, occurrence.name).values() for decl in decls)
        if hits := [Hit(decl) for decl in seen if decl.kind == "function"]:
            return Meaning(groups_of(overloads.functions(context, hits)), UNDECLARED)
    is_of_class = found.doubt in (UNKNOWN_BASE, DEPENDENT_SCOPE, NO_SUCH_MEMBER)
    doubt = found.doubt or (UNPARSED if occurrence.setting == "unparsed" else "")
    return Meaning(
        (), doubt, "member" if is_of_class or occurrence.reference[0] in ("member", "initialised") else "any"
    )


def _is_plain_name(occurrence: Occurrence) -> bool:
    match occurrence.reference:
        case ("name", name):
            return len(name) == 1
    return False


def _comes_later(decl: Decl, path: str, occurrence: Occurrence) -> bool:
    """A class's members are in scope throughout it; a namespace's only after they are declared."""
    return decl.path == path and decl.offset > occurrence.offset and not is_member(decl) and not occurrence.setting


def _cannot_be_meant_as_type(decl: Decl, path: str, occurrence: Occurrence) -> bool:
    """In `Module *Module;` and `Type *Type();` the first name is the type, though a member hides it."""
    if decl.kind in _TYPES or decl.flags & LOCAL:
        return False
    return decl.kind in FUNCTIONS or decl.kind == "field" or (decl.path == path and decl.offset > occurrence.offset)
