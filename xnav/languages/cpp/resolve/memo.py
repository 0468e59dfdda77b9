"""The one memo of the resolver's rules, and the one policy for cycles and depth.

A rule that asks itself the same question, or lies too deep, gets its fallback as the answer. Whatever was worked out
from a fallback is *cut short*, and is not kept. A kept result records how many levels it needed, and serves only where
that many are left. A rule whose very next question is its own again meets its fallback wherever it is asked, so that
cuts nothing short. So the memo changes how long an answer takes, and never the answer.

A kept result also carries its dependencies, which pass to whatever uses it.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from xnav.languages.dependencies import Dependencies, Recorder, merged

DEEPEST = 120
"""Aliases, bases and calls inside one another. LLVM's `dyn_cast` needs about 30 levels."""
MOST_CUT_SHORT = 400
"""Results that are not kept are worked out again, which can take exponential time. Past this many, the outermost
question gives up."""

_MOST_RECENT = 4_000
_PYTHON_FRAMES = 3_000
"""Enough for `DEEPEST` levels of rules, and for reading a file from the deepest of them."""

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
Table = dict[Hashable, Any]


class Memo:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _PYTHON_FRAMES))
        self.tables: defaultdict[object, Table] = defaultdict(dict)
        self.recent: Table = {}
        """For results about the code of one function, which are of no use for long."""
        self.guess = ""
        """The first guess that the present work has leant on. It is kept with each result that it led to."""
        self.assumes = False
        """Whether it has taken a template where a specialisation might apply, trusting that the code compiles."""

        self._open: set[tuple[object, Hashable]] = set()
        self._innermost: tuple[object, Hashable] | None = None
        self.depth = 0
        self.deepest = 0
        """The greatest depth that the present question has needed."""
        self.cut_short = 0

    def ask(
        self, table: Table, key: Hashable, fallback: Result, rule: Callable[..., Result], *arguments: Any
    ) -> Result:
        """The result of `rule(*arguments)`, which is kept in a table."""
        result: Result
        if (kept := table.get(key)) is not None:
            result, levels, guess, assumes, read, _ = kept
            levels += self.depth
            if levels <= DEEPEST and self.cut_short <= MOST_CUT_SHORT:
                if levels > self.deepest:
                    self.deepest = levels
                if guess and not self.guess:
                    self.guess = guess
                if assumes:
                    self.assumes = True
                self.recorder.note(read)
                return result
        depth, cut_short, recorder, question = self.depth, self.cut_short, self.recorder, (rule, key)
        if question == self._innermost:
            return fallback
        if depth >= DEEPEST or cut_short > MOST_CUT_SHORT or question in self._open:
            self.cut_short += 1
            return fallback
        outer_deepest, outer_guess, outer_assumes = self.deepest, self.guess, self.assumes
        self.depth = self.deepest = depth + 1
        self.guess, self.assumes = "", False
        outer_note, outer_question = recorder.note, self._innermost
        self._open.add(question)
        self._innermost = question
        own: Dependencies = []
        read, recorder.note = own, own.append
        try:
            result = rule(*arguments)
            read = merged(own)
            if self.cut_short > cut_short:
                self.cut_short += 1
            else:
                # The arguments stay alive, as a key may hold the id of one.
                table[key] = (result, self.deepest - depth, self.guess, self.assumes, read, arguments)
            return result
        finally:
            self._open.remove(question)
            outer_note(read)
            recorder.note, self._innermost, self.depth = outer_note, outer_question, depth
            self.guess, self.assumes = outer_guess or self.guess, outer_assumes or self.assumes
            if outer_deepest > self.deepest:
                self.deepest = outer_deepest
            if not depth:
                self.cut_short = 0
                if len(self.recent) > _MOST_RECENT:
                    self.recent.clear()

    @contextmanager
    def only_for_now(self, argument: Hashable) -> Iterator[None]:
        """Of the results that are kept meanwhile, those that have this argument are dropped at the end."""
        sizes = {rule: len(table) for rule, table in self.tables.items()}
        yield
        for rule, table in self.tables.items():
            added = islice(reversed(table), max(len(table) - sizes.get(rule, 0), 0))
            for key in [key for key in added if type(key) is tuple and argument in key]:
                del table[key]

    def unless_assumed(self, verdict: Result) -> Result | None:
        """For the result of a rule that tests whether code is valid, and so cannot trust that it is."""
        assumes, self.assumes = self.assumes, False
        return None if assumes else verdict


class _HasMemo(Protocol):
    memo: Memo


Context = TypeVar("Context", bound=_HasMemo)
Rule = Callable[Concatenate[Context, Arguments], Result]


def memoized(fallback: object) -> "Callable[[Rule[Context, Arguments, Result]], Rule[Context, Arguments, Result]]":
    """For a rule that may lead back to itself. Its arguments are positional, and are all that its result depends on."""

    def decorate(rule: "Rule[Context, Arguments, Result]") -> "Rule[Context, Arguments, Result]":
        def ask(context: Context, /, *arguments: Any) -> Any:
            memo = context.memo
            table = memo.tables[rule]
            kept = table.get(arguments)
            # Most questions have a kept result with nothing more to it, and are spared the call.
            if kept is not None and not (kept[2] or kept[3] or memo.cut_short):
                levels = kept[1] + memo.depth
                if levels <= DEEPEST:
                    if levels > memo.deepest:
                        memo.deepest = levels
                    memo.recorder.note(kept[4])
                    return kept[0]
            return memo.ask(table, arguments, fallback, rule, context, *arguments)

        return ask  # type: ignore[return-value]

    return decorate


def depth_limited(fallback: object) -> "Callable[[Rule[Context, Arguments, Result]], Rule[Context, Arguments, Result]]":
    """For a rule that may lead back to itself, but whose results are not worth keeping."""

    def decorate(rule: "Rule[Context, Arguments, Result]") -> "Rule[Context, Arguments, Result]":
        def ask(context: Context, /, *arguments: Any) -> Any:
            memo = context.memo
            depth = memo.depth
            if depth >= DEEPEST or memo.cut_short > MOST_CUT_SHORT:
                memo.cut_short += 1
                return fallback
            memo.depth, outer_assumes, memo.assumes = depth + 1, memo.assumes, False
            if depth >= memo.deepest:
                memo.deepest = depth + 1
            try:
                return rule(context, *arguments)  # type: ignore[call-arg]
            finally:
                memo.depth, memo.assumes = depth, outer_assumes or memo.assumes
                if not depth:
                    memo.cut_short = 0

        return ask  # type: ignore[return-value]

    return decorate


def cached(function: "Rule[Context, Arguments, Result]") -> "Rule[Context, Arguments, Result]":
    """For a function that only arranges facts. It calls no memoized rule, so it cannot be cut short."""

    def ask(context: Context, /, *arguments: Any) -> Any:
        memo = context.memo
        table, recorder = memo.tables[function], memo.recorder
        outer_note = recorder.note
        if (kept := table.get(arguments)) is None:
            read: Dependencies = []
            recorder.note = read.append
            try:
                kept = table[arguments] = function(context, *arguments), merged(read)  # type: ignore[call-arg]
            finally:
                recorder.note = outer_note
        if kept[1]:
            outer_note(kept[1])
        return kept[0]

    return ask  # type: ignore[return-value]
