"""The commands that review a change, or list the history of a symbol."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from xnav.cli.invocation import Invocation, NoAnswer, answer_each, for_each_operand
from xnav.model import Row, XnavError
from xnav.model.changes import ChangeRequest
from xnav.workspace.text import MAX_FILE_BYTES

if TYPE_CHECKING:
    from xnav.queries.front_end import Change


def changes(options: Namespace) -> int:
    return _answer_for_change(options, lambda _, change: [[symbol.row for symbol in change.symbols]], "")


def impact(options: Namespace) -> int:
    def uses(run: Invocation, change: "Change") -> Iterable[list[Row]]:
        run.printer.formats.show_context(options.context, change.new.lines)
        if options.tests:
            return change.affected_tests(run.printer.follows)
        return change.impact(options.depth or 1, follows=run.printer.follows)

    if options.tests and (options.depth or options.no_tests):
        raise XnavError("--tests goes to any depth and lists only tests, so it takes neither --depth nor --no-tests")
    absent = "no test reaches the symbols that it touches" if options.tests else "nothing uses the symbols it touches"
    return _answer_for_change(options, uses, absent, is_long=options.tests)


@for_each_operand
def history(run: Invocation, target: str) -> int:
    symbols = run.symbols(target, one_meaning=True)
    # The name of a class also fits its constructors, whose commits are among its own or are another question.
    classes = {symbol.qualified for symbol in symbols if symbol.kind != "constructor"}
    symbols = [each for each in symbols if each.qualified.rpartition("::")[0] not in classes]
    if len(symbols) == 1:
        return run.printer.print(target, run.navigator.history(symbols[0]))
    return run.printer.print(target, _newest_first(map(run.navigator.history, symbols)))


def requested_change(options: Namespace) -> ChangeRequest:
    """With `--at` and no other word, the change is that commit's."""
    spelled = options.operands
    if spelled is not None and options.staged:
        raise XnavError("--staged is a change of its own, so it takes no other")
    if options.since is not None and (spelled is not None or options.staged or options.revision is not None):
        raise XnavError("--since ends at the work tree, so it takes no other change and no --at")
    if "" in (spelled, options.since):
        raise XnavError("the name of the change is empty")
    if spelled == "-":
        return ChangeRequest(patch=sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
    if options.staged:
        return ChangeRequest(is_staged=True)
    return ChangeRequest(spelled or options.revision or "", since=options.since or "")


def _answer_for_change(
    options: Namespace,
    ask: Callable[[Invocation, "Change"], Iterable[list[Row]]],
    absent: str,
    *,
    is_long: bool = False,
) -> int:
    request = requested_change(options)
    options.revision = None  # A change names its own two sides.

    def answer(run: Invocation, title: str) -> int:
        with run.navigator.change(request) as change:
            if is_long and change.files:
                run.navigator.start_workers()
            if not change.symbols:
                count = len(change.files)
                files = f"no symbol changed in its {count:,} file{'s' * (count != 1)}" if count else "no file changed"
                raise NoAnswer(f"{change.title}: {files}")
            printed = run.printer.print(title, ask(run, change))
            if not printed and not run.printer.hidden:
                raise NoAnswer(f"{change.title}: {absent}")
            return printed

    title = "--staged" if options.staged else options.operands or request.commits or request.since
    return answer_each(options, [title], answer)


def _newest_first(histories: Iterable[Iterator[list[Row]]]) -> list[list[Row]]:
    from datetime import datetime

    rows = chain.from_iterable(chain.from_iterable(histories))
    return [sorted(rows, key=lambda row: datetime.fromisoformat(row.date), reverse=True)]
