"""One run of a command that answers with rows: reading its operands, and answering each in turn."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator

from xnav.cli.messages import FAILED, FOUND, NOTHING, say
from xnav.cli.printer import Printer, chosen_format
from xnav.cli.tree import Tree
from xnav.model import Location, Symbol, XnavError
from xnav.model.columns import location_of
from xnav.model.rows import meant
from xnav.presentation.wording import unread_code
from xnav.queries.front_end import FrontEndNavigator

_ABSENT = {
    "def": "no definition", "refs": "no references", "callers": "no callers", "callees": "no calls",
    "bases": "no base classes", "derived": "no derived classes", "overrides": "no overrides",
    "overridden": "overrides nothing", "outline": "no declarations", "includes": "includes nothing",
    "includers": "nothing includes it", "unused": "nothing unused", "members": "no members",
    "trace": "no frame or message lies in the tree",
    "arguments": "nothing calls its function", "includepath": "the file does not include that header",
    "callpath": "no call path", "history": "no commit has it yet",
    "type": "its type is not declared in this tree", "expand": "no macro is used there",
    "counterpart": "no matching header or source file",
}  # fmt: skip


class NoAnswer(Exception):
    """The operand is well formed, and there is nothing to list. The message is the whole line to say."""


class Invocation:
    """What one run of a command works with."""

    def __init__(self, options: Namespace, tree: Tree, navigator: FrontEndNavigator) -> None:
        self.options, self.tree, self.navigator = options, tree, navigator
        self.printer = Printer(options, tree, navigator.lines)
        self.implies_none = False
        """Whether the rows themselves say that something has no use."""

    def symbols(self, given: str, *, one_meaning: bool = False, outside: bool = False) -> list[Symbol]:
        """With `one_meaning`, a place such as `Foo(1)` gives the constructor alone, and not its class too."""
        target = self.tree.target(given)
        if target.path and target.line is None:
            raise XnavError(f"{given}: give a name, FILE:LINE or FILE:LINE:COLUMN")
        found = self.navigator.find(str(target), outside=outside)
        if not found and target.may_be_missing_file:
            raise XnavError(f"{given}: no such file")
        if not found:
            near = [] if target.path else self.navigator.near_names(target.name)
            advice = f"; did you mean {' or '.join(near)}?" if near else ""
            raise NoAnswer(f"{given}: {'no known symbol there' if target.path else 'no such symbol'}{advice}")
        return meant(found) if target.path and one_meaning else found

    def place(self, given: str) -> Location:
        """A target's own place, or for a name that of its best definition."""
        target = self.tree.target(given)
        if target.line is None or target.column is None:
            return self.symbols(given)[0].location
        return location_of(target, self.navigator.lines(target.path))

    def source_file(self, given: str) -> str:
        path = self.tree.file(given)
        if not self.navigator.has_symbols(path):
            reasons = dict(self.navigator.status().skipped)
            raise XnavError(f"{given}: not indexed ({reasons.get(path, 'ignored, or not a C or C++ file')})")
        return path


def for_each_operand(answer: Callable[[Invocation, str], int]) -> Callable[[Namespace], int]:
    """Makes a command of a function that answers one operand."""
    return lambda options: answer_each(options, operands(options), answer)


def answer_each(options: Namespace, operands: Iterable[str], answer: Callable[[Invocation, str], int]) -> int:
    """`answer` returns how many rows it printed. An operand that fails or has none gets a line, and the rest go on."""
    tree = Tree.chosen_by(options)
    has_rows = has_failed = has_none = False
    shows_inactive = options.active or chosen_format(options) in ("pretty", "json")
    with tree.navigator(marks_inactive=shows_inactive) as navigator:
        run = Invocation(options, tree, navigator)
        for operand in operands:
            run.printer.hidden = 0
            try:
                if answer(run, operand):
                    has_rows = True
                    continue
                has_none = True
                if run.printer.hidden:
                    say(f"{operand}: the flags leave none of its {run.printer.hidden} rows")
                else:
                    say(f"{operand or '.'}: {_ABSENT.get(options.command, 'no matches')}")
            except NoAnswer as absent:
                say(str(absent))
                has_none = True
            except XnavError as error:
                say(str(error))
                has_failed = True
        # A list of tests also says that no other test needs to run.
        has_none = has_none or run.implies_none or getattr(options, "tests", False)
        if has_none and (caveat := unread_code(navigator.unread_code())):
            say(caveat)
        if not (has_failed or navigator.paths()):
            say(f"no C or C++ files under {tree.root}; -C DIR picks another root")
    if has_rows:
        return FOUND
    return FAILED if has_failed else NOTHING


def operands(options: Namespace) -> Iterator[str]:
    """A `-` stands for the lines of standard input."""
    for operand in options.operands:
        if operand == "-":
            yield from filter(None, (line.lstrip("\ufeff").strip() for line in sys.stdin))
        else:
            yield operand
