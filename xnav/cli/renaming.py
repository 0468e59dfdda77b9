"""The command that prints the patch of a renaming."""

import sys
from argparse import Namespace

from xnav.cli.invocation import Invocation, NoAnswer
from xnav.cli.messages import FOUND, NOTHING, progress_bar, say, show_lines
from xnav.cli.tree import Tree
from xnav.model import Symbol, XnavError
from xnav.model.rows import by_file, by_line, identity
from xnav.presentation.wording import renaming_summary, unread_code

MOST_CANDIDATES_NAMED = 5


def rename(options: Namespace) -> int:
    """With a format, the answer is the rows and not the patch."""
    (target, name), tree = options.operands, Tree.chosen_by(options)
    with tree.navigator() as navigator:
        run = Invocation(options, tree, navigator)
        try:
            found = run.symbols(target, one_meaning=True, outside=True)
        except NoAnswer as absent:
            say(str(absent))
            return NOTHING
        found = [each for each in found if each.qualified == target] or found
        renaming = navigator.rename(found[0], name)
        covered = set(map(identity, renaming.symbols))
        if others := [each for each in found if identity(each) not in covered and each.sites]:
            raise _ambiguity(tree, target, [found[0], *others])
        if options.format:
            run.printer.print(target, by_file(sorted(renaming.edits + renaming.unsure, key=lambda row: row.location)))
        else:
            _show_patch(renaming.patch())
        for row, *_ in by_line(renaming.unsure):
            say(
                f"{tree.shown(row.path)}:{row.line}:{row.column}: not changed, as {row.doubt}: {row.text.strip()[:200]}"
            )
        for spot in renaming.blind_spots:
            say(f"{renaming.old_name} is renamed, but {spot}")
        if caveat := unread_code(navigator.unread_code()):
            say(caveat)
        if sys.stderr.isatty():
            say(renaming_summary(renaming.edits, renaming.unsure))
    return FOUND


def _ambiguity(tree: Tree, target: str, symbols: list[Symbol]) -> XnavError:
    places = [
        f"{tree.shown(path)}:{line}:{column} ({each.qualified})"
        for each in symbols[:MOST_CANDIDATES_NAMED]
        for path, line, column in [each.location]
    ]
    more = ", ..." * (len(symbols) > MOST_CANDIDATES_NAMED)
    return XnavError(f"{target} names {len(symbols)} symbols; give the place of one: {', '.join(places)}{more}")


def _show_patch(patch: bytes) -> None:
    progress_bar.erase()
    if sys.stdout.isatty():
        show_lines(line.decode("utf-8", "surrogateescape") for line in patch.splitlines())
    else:
        sys.stdout.buffer.write(patch)
    sys.stdout.flush()
