"""cscope's command line and line protocol, as editors use them."""

import getopt
import os
import re
import sys
import zlib
from contextlib import closing, suppress

from xnav import __version__
from xnav.editors.cscope_queries import QUERIES, Hit, ask
from xnav.faults import contain
from xnav.model import BuildOptions, XnavError
from xnav.patterns import lazy_pattern
from xnav.presentation.wording import openable, unread_code
from xnav.queries.front_end import FrontEndNavigator
from xnav.workspace.cache import cache_folder
from xnav.workspace.root import find_root, needs_consent
from xnav.workspace.terminal import visible

# Every flag of cscope 15.9. Most say how to build its database, and mean nothing here.
_FLAGS = "0:1:2:3:4:5:6:7:8:9:bcCdeF:f:hI:i:kLlp:P:qRs:TUuVvX"
# Vim drops a row of more than 2 kB.
_MAX_ROW_BYTES = 2000
_UNFIT = lazy_pattern(r"\s")

_USAGE = """\
usage: xnav cscope [-f FILE] [-P DIR] [-C] -l | -L -N PATTERN | -b

  -l          answer queries from standard input, one a line
  -L -N TEXT  answer one query: 0 symbol, 1 definition, 2 callees, 3 callers, 4 text,
              6 regular expression, 7 file, 8 includers, 9 assignments
  -b          finish the index, and create FILE empty if it is missing
  -f FILE     paths start from this file's folder, the root if it exists (default: cscope.out)
  -C          ignore letter case

cscope's other flags are accepted and ignored."""


def run(arguments: list[str], directory: str | None = None, build: BuildOptions | None = None) -> int:
    try:
        pairs, _sources = getopt.gnu_getopt(arguments, _FLAGS, ["help", "version"])
    except getopt.GetoptError as error:
        raise XnavError(f"cscope: {error.msg}") from None
    flags = {flag.lstrip("-"): value for flag, value in pairs}
    if flags.keys() & {"h", "help", "V", "version"}:
        print(_USAGE if flags.keys() & {"h", "help"} else f"cscope: version 15.9 (xnav {__version__})")
        return 0
    query = next((flag[1] + value for flag, value in reversed(pairs) if flag[1:].isdigit()), None)
    if not flags.keys() & {"b", "l"} and query is None:
        raise XnavError("cscope: give -l, -b, or -L and a query; to browse, run xnav itself")
    database = os.path.join(directory or "", flags.get("f", "cscope.out"))
    folder = os.path.realpath(os.path.dirname(database))
    if not os.path.isdir(folder):
        raise XnavError(f"{os.path.dirname(database)}: no such folder")
    is_chosen = directory or "b" in flags or os.path.exists(database) or os.path.exists(flags.get("i", ""))
    root = folder if is_chosen else _root_around(folder)
    with closing(FrontEndNavigator(root, on_notice=_complain, build=build)) as navigator:
        session = _CscopeSession(navigator, folder, flags.get("P", ""), "C" in flags)
        if "b" in flags:
            if not os.path.lexists(database):
                open(database, "x").close()
            navigator.refresh()
            navigator.complete_index()
        elif query is not None and ("L" in flags or "l" not in flags):
            rows = session.answer(query)
            sys.stdout.write((f"cscope: {len(rows)} lines\n" if "v" in flags else "") + "".join(rows))
        else:
            session.converse()
    return 0


def _root_around(folder: str) -> str:
    """An editor that finds no database runs cscope beside the open file. That folder must not become a root."""
    root = find_root(folder).path
    return folder if needs_consent(root) else root


class _CscopeSession:
    def __init__(self, navigator: FrontEndNavigator, database_folder: str, prefix: str, ignores_case: bool) -> None:
        """As in cscope, rows leave the `prefix` out: the editor that passes it puts it before them."""
        self._navigator, self._database_folder = navigator, database_folder
        self._prefix, self._ignores_case = prefix, ignores_case

    def converse(self) -> None:
        while True:
            print(">> ", end="", flush=True)
            line = sys.stdin.readline()
            command = line.rstrip("\r\n")
            if not line or command[:1] in ("q", "\x04", "\x1a"):
                return
            if command[:1].isdigit():
                rows = self._answer_or_complain(command)
                sys.stdout.write(f"cscope: {len(rows)} lines\n" + "".join(rows))
            elif command[:1] in ("c", "\x03"):
                self._ignores_case = not self._ignores_case
            elif command[:1] == "P":
                print(self._prefix or self._database_folder)
            elif command[:1] in ("r", "R", "\x12", "C", "F"):
                # There is nothing to rebuild, and no list of files to clear or add to: each query sees the tree.
                print()
            elif command:
                print(f"cscope: unknown command '{visible(command)}'", file=sys.stderr)

    def answer(self, query: str) -> list[str]:
        if query[0] not in QUERIES:
            raise XnavError(f"cscope: query {query[0]} is not supported")
        self._navigator.refresh()
        hits = ask(self._navigator, query[0], query[1:], self._ignores_case)
        rows = list(dict.fromkeys(map(self._row, hits)))
        if not rows and (caveat := unread_code(self._navigator.unread_code())):
            _complain(caveat)
        return rows

    def _answer_or_complain(self, query: str) -> list[str]:
        try:
            return self.answer(query)
        except XnavError as error:
            _complain(str(error))
        except Exception as error:
            _complain(contain(error))
        return []

    def _row(self, hit: Hit) -> str:
        absolute = os.path.join(self._navigator.root, hit.path)
        path = hit.path if os.path.isabs(hit.path) else os.path.relpath(absolute, self._database_folder)
        if _UNFIT.search(path):
            path = _linked(absolute)
        path = openable(path)
        head = f"{path} {'_'.join(visible(hit.scope).split())} {hit.line} "
        room = max(_MAX_ROW_BYTES - len(os.fsencode(head)), 1)
        text = visible(hit.text.strip()).encode()[:room].decode(errors="ignore")
        return f"{head}{text or '<unknown>'}\n"


def _linked(path: str) -> str:
    """Spaces divide the columns, so a path with any goes through a link in the cache to its last such part."""
    spaced = re.match(r"(?s).*\s[^/]*", path)
    if spaced is None:
        return path
    name = _UNFIT.sub("_", os.path.basename(spaced[0]))
    link = os.path.join(cache_folder(), "links", f"{zlib.crc32(os.fsencode(spaced[0])):08x}", name)
    os.makedirs(os.path.dirname(link), mode=0o700, exist_ok=True)
    with suppress(FileExistsError):
        os.symlink(spaced[0], link)
    return link + path[spaced.end() :]


def _complain(message: str) -> None:
    """Vim reads standard error too, and passes over any line that does not begin with `cscope:`."""
    print(f"xnav: {visible(message)}", file=sys.stderr, flush=True)
