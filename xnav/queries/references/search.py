"""Every occurrence of one symbol: the uses that the analyses of files have under its declarations."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from xnav.indexing.results.stored import Results
from xnav.languages import dependencies
from xnav.languages.cpp.ir.declarations import CLASSES, DEFINITION, FUNCTIONS, LOCAL, SPECIALISED, Decl
from xnav.languages.cpp.ir.terms import MEMBER, term
from xnav.languages.cpp.lexical import WORD, to_bytes, to_text, word_offsets
from xnav.languages.cpp.resolve.context import word_of
from xnav.languages.cpp.resolve.results import Meaning
from xnav.model import Row, Symbol
from xnav.model.rows import checksum
from xnav.patterns import lazy_pattern
from xnav.queries.references.file_analysis import (
    MADE_NAMES,
    UNCOVERED_WORDS,
    WHOLE,
    FileAnalysis,
    Resolution,
    ResolvedUse,
    id_of_name,
    key_of_calls,
    key_of_word,
    role_of,
    unpacked,
)
from xnav.queries.references.implicit_candidates import ImplicitCallCandidates, unit_at
from xnav.queries.references.made_names import row_of_made
from xnav.queries.symbols.finder import SymbolFinder
from xnav.queries.symbols.implicit_calls import row_of_call
from xnav.store.results import Result
from xnav.workspace.file_kinds import is_c_source, is_source

NAMESAKES_THAT_SKIP_FILES = 16
"""After this many members of one name, analysing a file for all of them is cheaper than ruling it out for each."""
COST_OF_A_WORD = 1_200
"""Analysing one word of a file takes about as long as this many bytes of a whole analysis."""

FileRows = tuple[list[Row], object]
"""What is stored for a symbol and a file: the rows, and where the file was searched besides the symbol's own name."""

_AFTER_TYPE = lazy_pattern(rb"[ \t]*+(?:[*&]++[ \t]*+[\w>)]|::|<\w|\{|\w++[ \t]*+[;=({,)])|>")
_ORIGINS = ("spelled", "constructed", "implicit", "made")


class Search:
    """The search for one symbol's references. It holds for as long as its finder and its results do."""

    def __init__(
        self,
        finder: SymbolFinder,
        results: Results,
        symbol: Symbol,
        decls: Sequence[Decl],
        checkpoint: Callable[[], None],
    ) -> None:
        self.finder, self.results, self._checkpoint = finder, results, checkpoint
        self._places, self._resolver, self._context = finder.places, finder.resolver, finder.context
        self._symbol, self._decls = symbol, decls
        self._first = first = decls[0]
        self._declared: dict[str, list[Decl]] = {}
        for decl in decls:
            self._declared.setdefault(decl.written_at[0], []).append(decl)
        holder = self._resolver.class_of(first) if first.kind in ("field", "method", "function") else None
        self._holder = to_bytes(holder.name) if holder and holder.name else None
        ids = finder.ids_at(symbol.sites)
        self._targets = frozenset({*ids, id_of_name(first.name)})
        self.key = f"rows {symbol.qualified} {symbol.kind} {checksum(sorted(ids))} {self._places.marks_inactive}"
        """Of the results that hold its rows, one for a file. It outlasts an edit that leaves the symbol as it is."""
        self._keys = (
            WHOLE if first.name not in UNCOVERED_WORDS else key_of_word(first.name),
            key_of_word(first.name, is_constructor=first.kind == "constructor"),
            key_of_word(first.name, is_constructor=first.kind == "constructor", only_members=first.kind == "field"),
            key_of_calls(first.name),
            MADE_NAMES,
        )
        searched = finder.searched_namesakes.setdefault(first.name, set())
        searched.add(self.key)
        self._skips_files = len(searched) <= NAMESAKES_THAT_SKIP_FILES

    def paths(self) -> set[str]:
        """The files that may hold a reference, but for those whose analyses show that they hold none."""
        spelling = self._reachable(self._files_spelling())
        (whole, word, members, *_), uses = self.results.lookup(self._keys, self._targets)
        unknown = spelling.difference(whole, word, members)
        unnamed = self._paths_with_calls.union(self._making_words)
        self._context.recorder.note([*map(dependencies.analyses_of, unnamed)])
        return unknown.union((spelling | unnamed).intersection(uses), unnamed.difference(whole), self._declared)

    def cost(self, path: str) -> int:
        """About how many bytes of a whole analysis the file's rows are worth."""
        (whole, word, members, calls, _), _ = self.results.lookup(self._keys, self._targets)
        if path in whole:
            return 0
        if path in self._paths_with_calls and path in self.finder.index.paths():
            return self.finder.index.size(path) // (16 if path in calls else 2)
        return 0 if path in word or path in members else COST_OF_A_WORD

    def rows(self, path: str, stored: FileRows | None) -> list[Row]:
        """A file's rows, in order. Stored ones serve if the file was searched in the same places for them."""
        units = self._candidates.units(path) if self._candidates and path in self._paths_with_calls else {}
        words = sorted(self._making_words.get(path, ()))
        if stored is not None and stored[1] == (words, list(units)):
            return stored[0]
        recorder = self._context.recorder
        with self.results.deriving() as read:
            with recorder.recording(read):
                recorder.note(dependencies.analyses_of(path))
                uses, is_ruled_out = self._uses(path, words, units)
                rows = self._rows(path, uses, words, list(units.values()))
            if rows or is_ruled_out or words or units:
                self.results.keep(self.key, path, (rows, (words, list(units))), read)
            else:
                recorder.note(read)
        return rows

    def _files_spelling(self) -> set[str]:
        """Stored once for a name, so that each of its many symbols depends on one result and not on many files."""

        def spelling() -> set[str]:
            paths = self._context.spelling(word)
            self._context.recorder.note([*map(dependencies.analyses_of, paths)])
            return paths

        word = word_of(self._first.name)
        return set() if word == "operator" else self.results.remembered(f"spelling {word}", spelling)

    def _uses(self, path: str, words: list[str], units: dict[int, Decl]) -> tuple[list[ResolvedUse], bool]:
        """Analyse what is missing. Also returns whether the file was ruled out for the symbol's own name."""
        first, made = self._first, []
        (whole, word, members, calls, made_from), by_path = self.results.lookup(self._keys, self._targets)
        packed, is_whole = list(by_path.get(path, ())), path in whole
        is_ruled_out = None
        if not (is_whole or path in word or path in members):
            is_ruled_out = self._cannot_reach(path) if self._skips_files else None
            if not is_ruled_out:
                is_constructor, only_members = first.kind == "constructor", self._only_members(path)
                made.append(
                    self._analysis(path).of_word(first.name, is_constructor=is_constructor, only_members=only_members)
                )
                is_whole = made[0].key == WHOLE
        done = set(" ".join(calls.get(path, ())).split())
        if not is_whole and (left := {number: unit for number, unit in units.items() if str(number) not in done}):
            made.append(self._analysis(path).of_implicit_calls(first.name, left))
        if not is_whole and (new_words := sorted(set(words).difference(" ".join(made_from.get(path, ())).split()))):
            made.append(self._analysis(path).of_made_names(new_words))
        packed += self._own_uses(made)
        uses = [use for value, some in packed for use in unpacked(value, some) if self._is_meant(use.resolution, path)]
        if any(use.resolution.origin == "spelled" for use in uses):
            is_ruled_out = self._cannot_reach(path) if is_ruled_out is None else is_ruled_out
            uses = [use for use in uses if use.resolution.origin != "spelled"] if is_ruled_out else uses
        return uses, bool(is_ruled_out)

    def _analysis(self, path: str) -> FileAnalysis:
        return FileAnalysis(self._places, self.finder.id_of, self.results, path, self._checkpoint)

    def _own_uses(self, analyses: list[Result]) -> Iterator[tuple[bytes, bytes]]:
        return ((each.value, uses) for each in analyses for target, _, uses in each.uses if target in self._targets)

    def _only_members(self, path: str) -> bool:
        return self._first.kind == "field" and is_c_source(path)

    def _is_meant(self, resolution: Resolution, path: str) -> bool:
        if resolution.origin == "spelled" and self._first.kind == "constructor":
            return False
        return (resolution.may_be_member or not self._only_members(path)) and self._doubt(resolution) is not None

    def _doubt(self, resolution: Resolution) -> str | None:
        """Why a use may mean something else: empty if it surely means this symbol, and None if it surely does not."""
        first = self._first
        if not resolution.is_unresolved:
            return resolution.doubt
        is_template = first.kind in CLASSES and not first.flags & SPECIALISED
        if is_template and resolution.specialised_in == self._resolver.home_of(first):
            return "it names a specialisation of this template"
        meaning = Meaning((), resolution.doubt, resolution.reach) if resolution.reach else Meaning()
        return resolution.doubt if self._resolver.could_be(meaning, resolution.role, first) else None

    def _rows(self, path: str, uses: list[ResolvedUse], words: list[str], units: list[Decl]) -> list[Row]:
        """One row for a place. A declaration outranks a use, and a spelled use one that spells no name."""
        places, first, symbol = self._places, self._first, self._symbol
        declared = self._declared.get(path, ())
        self._context.recorder.note([dependencies.text_of(decl.path) for decl in declared])
        found = {decl.written_at[1]: places.declaration_row(decl) for decl in declared}
        for offset, resolution, scope in sorted(uses, key=_precedence):
            origin, doubt = resolution.origin, self._doubt(resolution) or ""
            offset -= origin == "spelled" and first.kind == "destructor"
            if offset in found and (origin != "implicit" or found[offset].exact or doubt):
                continue
            if origin == "implicit":
                unit = unit_at(units, offset)
                # Operands of unknown type are everywhere, and worth a row only beside the class's name.
                if unit and self._candidates and (resolution.has_targets or self._candidates.names_class(unit)):
                    found[offset] = row_of_call(
                        places, scope, path, offset, first.name, symbol.qualified, symbol.kind, doubt
                    )
                continue
            role = role_of(resolution.role, first) if resolution.is_unresolved else resolution.role
            row = places.row_in(
                scope, path, offset, first.name, symbol.qualified, symbol.kind, role, doubt, resolution.effect
            )
            if origin != "made":
                found[offset] = row
            elif (word := WORD.match(self._context.text(path), offset)) and to_text(word[0]) in words:
                found[offset] = row_of_made(row, to_text(word[0]), first.name)
        return [found[offset] for offset in sorted(found)]

    def _reachable(self, paths: set[str]) -> set[str]:
        """Only what is compiled together with a source file can name what is private to it."""
        if self._compiled_together is None:
            return paths
        seen, is_included = self._compiled_together
        return seen.intersection(paths).union(filter(is_source, paths) if is_included else ())

    @cached_property
    def _compiled_together(self) -> tuple[set[str], bool] | None:
        """For a symbol that is private to source files: what they and their includers see, and if they have any."""
        homes = {decl.path for decl in self._decls}
        is_private = self._first.kind in ("macro", "field") or all(map(self._resolver.is_internal, self._decls))
        if not is_private or not all(map(is_source, homes)):
            return None
        includers = {path for home in homes for path in self._context.includers(home)}
        return set[str]().union(*map(self._context.visible, homes | includers)), bool(includers)

    @cached_property
    def _making_words(self) -> dict[str, set[str]]:
        """By file, the words from which a macro may make the symbol's name."""
        first = self._first
        if first.kind in ("constructor", "namespace") or not first.name.isidentifier():
            return {}
        homes = set(self._declared)
        return self.finder.made_names.candidates(first.name, homes, self._reachable, is_macro=first.kind == "macro")

    @cached_property
    def _candidates(self) -> ImplicitCallCandidates | None:
        return self.finder.implicit_candidates(self._decls) if is_called_unnamed(self._first) else None

    @cached_property
    def _paths_with_calls(self) -> set[str]:
        return self._reachable(self._candidates.paths()) if self._candidates else set()

    def _cannot_reach(self, path: str) -> bool:
        """Code that compiles sees a class whose member it names.

        An include may be missing, so this also asks that the file has another member to mean, and does not
        itself speak of the class.
        """
        context, first = self._context, self._first
        if self._holder is None or not is_source(path) or path in self._declared:
            return False
        visible = context.visible(path)
        if any(decl.path in visible for decl in self._decls) or not context.stands_alone(path):
            return False
        if not context.visible_declaring(path, MEMBER + term(first.name)):
            return False
        name, space_of = to_text(self._holder), self._resolver.space_of
        if path not in self._spelling_holder or any(
            decl.kind in CLASSES and decl.flags & DEFINITION and space_of(decl) == space_of(first)
            for decl in self._resolver.visible(path, name)
        ):
            return True
        data = context.text(path)
        return not any(_AFTER_TYPE.match(data, at + len(self._holder)) for at in word_offsets(data, self._holder))

    @cached_property
    def _spelling_holder(self) -> set[str]:
        return self._context.may_declare(to_text(self._holder or b""))


def is_local(decls: Sequence[Decl]) -> bool:
    return all(decl.flags & LOCAL for decl in decls)


def is_called_unnamed(decl: Decl) -> bool:
    """Whether C++ may call a function without its name."""
    is_special = decl.kind in ("constructor", "destructor") or word_of(decl.name) == "operator"
    return decl.kind in FUNCTIONS and (is_special or decl.name in ("begin", "end"))


def _precedence(use: ResolvedUse) -> tuple[int, bool, int, str]:
    return _ORIGINS.index(use.resolution.origin), use.resolution.is_unresolved, use.offset, use.resolution.doubt
