"""Where macros may make a name without spelling it: which files, and at which of their words."""

from collections.abc import Callable, Iterator

from xnav.languages.cpp.ir.declarations import FUNCTIONS, MADE, TAKES_ARGUMENTS
from xnav.languages.cpp.ir.occurrence import Occurrence
from xnav.languages.cpp.lexical import WORD, find_directives, to_bytes, to_text, word_offsets
from xnav.languages.cpp.preprocess import made_names
from xnav.languages.cpp.preprocess.fallbacks import linked_pieces
from xnav.languages.cpp.resolve.context import Context
from xnav.model import Row
from xnav.patterns import lazy_pattern
from xnav.queries.symbols.places import Places, Scope
from xnav.workspace.file_kinds import is_fragment

FEW_FILES = 20
"""This many files are searched outright. More are first narrowed to those that use a macro which fits."""
MOST_USERS_READ = 40
"""The files that use a macro are read to find the macros that wrap it, unless there are more than this."""
MOST_INCLUDERS = 2_000
DEEPEST_WRAPPER = 6
MOST_PARTS = 12

_LIST = lazy_pattern(rb'\.(?:def|inc)[>"]')

WordsByFile = dict[str, set[str]]
Filter = Callable[[set[str]], set[str]]


def doubt_and_scope_of_made(places: Places, path: str, occurrence: Occurrence) -> tuple[str, Scope]:
    """For a name that a macro makes. Its scope is the function that it is made in, which the macro may make too."""
    word, doubt = WORD.match(places.context.text(path), occurrence.offset), ""
    if word is None or to_text(word[0]) == occurrence.name:
        # The word itself is the macro's use, and only one symbol can be exact for a word that is spelled.
        doubt = "it is reached through a macro of the same name"
    elif _has_rival_definitions(places.context, path, to_text(word[0])):
        doubt = f"`{to_text(word[0])}` has other definitions, which may name something else"
    scope, function = places.scope(path, occurrence.offset), occurrence.scope
    while function is not None and function.kind not in FUNCTIONS:
        function = function.parent
    if function is None or not function.flags & MADE or not function.name:
        return doubt, scope
    qualified = places.resolver.qualified_name(function)
    return doubt, Scope(qualified, places.location(*function.written_at), scope.is_conditional)


def row_of_made(row: Row, word: str, name: str) -> Row:
    """The row of a name that a macro makes shows the word that causes it."""
    return row._replace(name=word, implicit=word != name)


def _has_rival_definitions(context: Context, path: str, word: str) -> bool:
    """Whether a word is an alias that one file defines in several `#if` arms."""
    for other in context.visible_naming(path, word):
        macros = [decl for decl in context.named(other, word) if decl.kind == "macro"]
        text = context.text(other) if len(macros) > 1 else b""
        bodies = {b"".join(text[decl.offset : decl.end].split()) for decl in macros if not decl.flags & TAKES_ARGUMENTS}
        if len(bodies) > 1 and any(decl.facts and decl.facts.arms_at(decl.offset) for decl in macros):
            return True
    return False


class MadeNames:
    """Holds until a file changes."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._set_up_for_lists = context.recorder.cache(self._find_set_up_for_lists, 64)
        self._includers = context.recorder.cache(self._all_includers, 64)
        self._users_of_pasters = context.recorder.cache(self._find_users_of_pasters, 256)
        self._definitions = context.recorder.cache(self._read_definitions, 512)

    def candidates(self, name: str, homes: set[str], reachable: Filter, *, is_macro: bool) -> WordsByFile:
        """By file, the words from which a macro may make a name that is declared in the files `homes`."""
        # A macro such as `a##_##b` has no piece of its own to be found by. It mostly serves the file that it is in.
        parts = runs_of_parts(name)
        found: WordsByFile = {home: set(parts) for home in homes if parts}
        self._context.expect_words(self._possible_arguments(name))
        # A macro's alias is one use of it, in the alias's definition.
        aliases = () if is_macro else self._aliases(name)
        for word, paths in (*aliases, *self._pasted(name, reachable)):
            for path in reachable(paths):
                found.setdefault(path, set()).add(word)
        return found

    def _aliases(self, name: str) -> Iterator[tuple[str, set[str]]]:
        pending, seen = [name], {name}
        while pending:
            target = pending.pop()
            for definer in sorted(self._context.marked(made_names.ALIAS_OF, target)):
                for macro, text in self._definitions(definer):
                    if made_names.alias_target(to_bytes(macro), text) == to_bytes(target):
                        yield macro, self._users(macro, definer)
                        pending += {macro} - seen
                        seen.add(macro)

    def _users(self, macro: str, definer: str) -> set[str]:
        """The files that spell a macro and may see its definition."""
        spelling, seeing = self._context.spelling(macro), self._includers(definer)
        return spelling if seeing is None else spelling & seeing

    def _all_includers(self, definer: str) -> set[str] | None:
        """With the file itself. None if they are too many to be worth finding."""
        seeing, pending = {definer}, [definer]
        while pending and len(seeing) < MOST_INCLUDERS:
            more = set(self._context.includers(pending.pop())) - seeing
            seeing |= more
            pending += more
        return None if pending else seeing

    def _pasted(self, name: str, reachable: Filter, is_inner: bool = False) -> Iterator[tuple[str, set[str]]]:
        for first, last, definers in self._context.pasted_pieces(name):
            rest = name[len(first) : len(name) - len(last)]
            if not is_inner and not self._context.spelling(rest):
                # The argument may itself be pasted, by a macro around this one.
                yield from self._pasted(rest, reachable, is_inner=True)
            users: set[str] | None = None
            for word in made_names.last_arguments(rest):
                paths = reachable(self._context.spelling(word))
                if len(paths) <= FEW_FILES:
                    yield word, {path for path in paths if self._sees_any(path, definers)}
                    continue
                if users is None:
                    users = self._users_of_pasters(frozenset(definers), (to_bytes(first), to_bytes(last)))
                yield word, paths & users

    def _possible_arguments(self, name: str) -> Iterator[str]:
        """The words that `_pasted` may ask for."""
        for outer in self._context.pasted_middles(name):
            for middle in (outer, *self._context.pasted_middles(outer)):
                yield from made_names.last_arguments(middle)

    def _sees_any(self, path: str, definers: set[str]) -> bool:
        visible = self._context.visible(path)
        return any(definer in visible for definer in definers)

    def _find_users_of_pasters(self, definers: frozenset[str], pieces: tuple[bytes, bytes]) -> set[str]:
        """The files that use a macro which pastes these pieces, or one that wraps such a macro."""
        layer = {
            (macro, definer)
            for definer in definers
            for macro, text in self._definitions(definer)
            if all(piece in text for piece in pieces) and pieces in made_names.pasted_pieces(text)
        }
        # The macros of a framework that is outside the tree are known by their users.
        seen, users = set(layer), set(definers if tuple(map(to_text, pieces)) in linked_pieces() else ())
        for _ in range(DEEPEST_WRAPPER):
            wrappers: set[tuple[str, str]] = set()
            self._context.expect_words(macro for macro, _ in layer)
            for macro, definer in layer:
                paths, word = self._within_its_life(macro, definer), to_bytes(macro)
                users |= paths
                # The wrappers of a much-used macro are mostly defined beside it.
                readable = paths if len(paths) <= MOST_USERS_READ else paths & definers
                for path in readable:
                    wrappers.update((each, path) for each, text in self._definitions(path) if _uses(text, word))
            layer = wrappers - seen
            seen |= layer
        return users

    def _within_its_life(self, macro: str, definer: str) -> set[str]:
        """The files that may use a macro. One that is set up for a list serves only its own file and that list."""
        spelling = self._context.spelling(macro)
        if len(spelling) <= FEW_FILES:
            return spelling
        if macro in self._set_up_for_lists(definer):
            return spelling & {definer, *filter(is_fragment, self._context.included(definer))}
        return self._users(macro, definer)

    def _read_definitions(self, path: str) -> list[tuple[str, bytes]]:
        """Each macro that a file defines, and what follows its name."""
        found = find_directives(b"\n" + self._context.text(path), b"(?=define)")
        return [(to_text(each["name"]), each["rest"]) for each in found]

    def _find_set_up_for_lists(self, path: str) -> set[str]:
        """The macros of the runs of `#define`s that end in the `#include` of a `.def` or an `.inc`."""
        found: set[str] = set()
        run: list[str] = []
        for each in find_directives(b"\n" + self._context.text(path)):
            found.update(run if each["word"] == b"include" and _LIST.search(each["rest"]) else ())
            run = [*run[-50:], to_text(each["name"])] if each["word"] == b"define" else []
        return found


def runs_of_parts(name: str) -> set[str]:
    """Of `a_b_c`: `a`, `b`, `c`, `a_b` and `b_c`."""
    parts = name.split("_")[:MOST_PARTS]
    runs = {"_".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end)}
    return runs - {name, ""}


def _uses(definition: bytes, macro: bytes) -> bool:
    """Whether what follows the name in a `#define` spells a macro, other than as a parameter of its own."""
    parameters = definition.partition(b")")[0] if definition.startswith(b"(") else b""
    return bool(word_offsets(definition, macro)) and not word_offsets(parameters, macro)
