"""The table of commands and flags, which feeds the parser, the help and shell completion."""

import argparse
import sys
from typing import Any, NamedTuple, NoReturn, get_args

from xnav import __version__
from xnav.model import Role, XnavError

FORMATS = ("pretty", "vimgrep", "lines", "json")
GRAPH_FORMATS = ("tree", "dot", "mermaid")


class Command(NamedTuple):
    name: str
    handler: str
    """`module.function` within this package; imported only when the command runs."""
    summary: str
    operand: str = ""
    arity: str | int = "+"
    flags: tuple[str, ...] = ()


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and 0 < int(text[:10]) < 10**9):
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from 1 up")
    return int(text)


def _count(text: str) -> int:
    return 0 if text == "0" else _positive(text)


LEADING_FLAGS = ("-C", "--at", "--build", "-D", "-U", "-I", "--prefer", "--with")
"""Those that every command takes, and that may stand before it. Each has a value."""

_MACRO: dict[str, Any] = {"dest": "macros", "action": "append", "default": []}
FLAGS: dict[str, dict[str, Any]] = {
    "-C": {"dest": "directory", "metavar": "DIR", "help": "make DIR the root; relative paths start there"},
    "--at": {"dest": "revision", "metavar": "REVISION", "help": "answer for that commit, with no checkout"},
    "--build": {
        "metavar": "PATH",
        "help": "a compile_commands.json, compile_flags.txt or .config, its folder, or none",
    },
    "-D": _MACRO | {"type": lambda text: (True, text), "metavar": "NAME[=VALUE]", "help": "define a macro"},
    "-U": _MACRO | {"type": lambda text: (False, text), "metavar": "NAME", "help": "undefine a macro"},
    "-I": {"dest": "include_folders", "action": "append", "default": [], "metavar": "DIR", "help": "search DIR first"},
    "--prefer": {"action": "append", "default": [], "metavar": "PATH", "help": "of parallel folders, this one"},
    "--with": {"dest": "with_folders", "action": "append", "default": [], "metavar": "DIR", "help": "index DIR too"},
    "--forget": {"action": "store_true", "help": "forget the remembered options"},
    "--json": {"dest": "format", "action": "store_const", "const": "json", "help": "print one JSON object a line"},
    "--format": {"choices": FORMATS, "help": "default: pretty on a terminal, vimgrep in a pipe"},
    "--color": {"choices": ("auto", "always", "never"), "default": "auto", "help": "colour in the pretty format"},
    "--context": {"type": _count, "default": 0, "metavar": "N", "help": "show N lines around each row, in pretty"},
    "--exact": {"action": "store_true", "help": "leave out possible rows"},
    "--spelled": {"action": "store_true", "help": "leave out uses that do not spell the symbol"},
    "--active": {"action": "store_true", "help": "leave out rows in #if arms that the build leaves out"},
    "--role": {"action": "append", "choices": get_args(Role), "metavar": "ROLE", "help": "keep rows with this role"},
    "--path": {"action": "append", "metavar": "TEXT", "help": "keep files whose path holds TEXT"},
    "--no-tests": {"action": "store_true", "help": "leave out test files"},
    "--family": {"action": "store_true", "help": "with all that must change with it: overrides, constructors"},
    "--offset": {"metavar": "N", "help": "only the fields that hold this byte, as 72 or 0x48"},
    "--inherited": {"action": "store_true", "help": "with the members of a class's bases"},
    "--depth": {"type": _positive, "metavar": "N", "help": "follow the graph for N steps"},
    "--via": {"action": "append", "default": [], "metavar": "TARGET", "help": "pass through this function"},
    "--avoid": {"action": "append", "default": [], "metavar": "TARGET", "help": "keep clear of this function"},
    "--paths": {"type": _positive, "default": 1, "metavar": "N", "help": "list the best N paths (1)"},
    "--staged": {"action": "store_true", "help": "review what is staged"},
    "--since": {"metavar": "REVISION", "help": "review from the merge base with REVISION to the work tree"},
    "--tests": {"action": "store_true", "help": "list the tests that reach the change, at any depth"},
    "--limit": {"type": _positive, "metavar": "N", "help": "list only the first N rows"},
    "--count": {"action": "store_true", "help": "print only the number of rows"},
    "--text": {"metavar": "REGEX", "help": "keep rows whose line matches"},
    "--rebuild": {"action": "store_true", "help": "discard the index first"},
    "--deep": {"action": "store_true", "help": "also resolve every reference, so that all lists are quick"},
    "-j": {"dest": "jobs", "type": _positive, "metavar": "N", "help": "use N processes (default: one a core)"},
    "--remove": {"action": "store_true", "help": "remove the index of each ROOT, or of this tree"},
    "--prune": {"action": "store_true", "help": "remove the indexes of trees that no longer exist"},
    "--stdio": {"action": "store_true", "help": "accepted, as some editors pass it; there is no other transport"},
}

_DETAIL = (
    "--json", "--format", "--color", "--context", "--exact", "--spelled", "--active", "--role", "--path", "--no-tests",
)  # fmt: skip
_LIST = (*_DETAIL, "--text", "--limit", "--count")
_PAST = tuple(flag for flag in _LIST if flag != "--context")
_CHANGE = ("--staged", "--since")
_IMPACT = (*_LIST, *_CHANGE, "--depth", "--tests")
_GRAPH = (*_LIST, "--depth")
_CALL_PATH = (*_LIST, "--via", "--avoid", "--paths")
COMMANDS = {
    command.name: command
    for command in (
        Command("open", "launch.navigator", "open the navigator, at TARGET or on a folder", "TARGET", "?"),
        Command("def", "lists.definitions", "definitions, best first", "TARGET", "+", _LIST),
        Command("refs", "lists.references", "every occurrence of a symbol", "TARGET", "+", (*_LIST, "--family")),
        Command("info", "details.info", "signature, type, comment and counts", "TARGET", "+", _DETAIL),
        Command("show", "details.sources", "each definition's whole text", "TARGET", "+", (*_DETAIL, "--limit")),
        Command("type", "lists.type_definitions", "the definition of a name's type", "TARGET", "+", _LIST),
        Command("layout", "layouts.layout", "a type's size, offsets and holes", "TARGET", "+", (*_LIST, "--offset")),
        Command("expand", "details.expand", "what a macro's use expands to", "TARGET", "+", _DETAIL),
        Command("callers", "graphs.related", "a function's calls, or a variable's uses", "TARGET", "+", _GRAPH),
        Command("arguments", "graphs.arguments", "what is passed for a parameter", "PARAMETER", "+", _GRAPH),
        Command("callees", "graphs.related", "the calls that a function makes", "TARGET", "+", _GRAPH),
        Command("callpath", "graphs.call_path", "a shortest call path between two functions", "FROM TO", 2, _CALL_PATH),
        Command("bases", "graphs.related", "all classes above a class", "TARGET", "+", _GRAPH),
        Command("derived", "graphs.related", "all classes below a class", "TARGET", "+", _GRAPH),
        Command(
            "overrides", "lists.overriding", "a method's overrides, or a pointer's functions", "TARGET", "+", _LIST
        ),
        Command("overridden", "lists.overriding", "the methods that a method overrides", "TARGET", "+", _LIST),
        Command("outline", "lists.outline", "what a file declares", "FILE", "+", _LIST),
        Command("includes", "graphs.related", "what a file includes", "FILE", "+", _GRAPH),
        Command("includers", "graphs.related", "what includes a file", "FILE", "+", _GRAPH),
        Command("includepath", "graphs.include_path", "how a file includes a header", "FILE HEADER", 2, _LIST),
        Command("counterpart", "lists.counterpart", "a source file's header, or the reverse", "FILE", "+", _LIST),
        Command("search", "lists.search", "search in OpenGrok's syntax", "QUERY", "+", _LIST),
        Command("trace", "logs.trace", "the places that a log names, or that printed it", "FILE", "+", _LIST),
        Command("symbols", "lists.symbols", "fuzzy search of qualified names", "PATTERN", "+", _LIST),
        Command("members", "lists.members", "what a namespace or class holds", "SCOPE", "?", (*_LIST, "--inherited")),
        Command("unused", "lists.unused", "definitions with no use", "PATH", "*", _LIST),
        Command("rename", "renaming.rename", "print a patch that renames a symbol's family", "TARGET NAME", 2, _DETAIL),
        Command("review", "launch.review", "open a change in the navigator", "CHANGE", "?", _CHANGE),
        Command("changes", "changes.changes", "the symbols that a change touches", "CHANGE", "?", (*_PAST, *_CHANGE)),
        Command("impact", "changes.impact", "the uses of those symbols, or their tests", "CHANGE", "?", _IMPACT),
        Command("history", "changes.history", "the commits that changed a symbol", "TARGET", "+", _PAST),
        Command("use", "builds.use", "remember --build, -D, -U, -I, --prefer and --with", flags=("--forget",)),
        Command("index", "upkeep.index", "finish the whole index", flags=("--rebuild", "--deep", "-j")),
        Command("export", "upkeep.export", "write symbols and references as a SQLite database", "FILE", 1, ("-j",)),
        Command("status", "upkeep.status", "root, build, index file, counts and skipped files", flags=("--json",)),
        Command("indexes", "upkeep.indexes", "list or remove indexes", "ROOT", "*", ("--json", "--remove", "--prune")),
        Command("cscope", "launch.cscope", "act as cscope, for editors"),
        Command("lsp", "launch.language_server", "act as a language server, for editors", flags=("--stdio",)),
        Command("completion", "completion.completion", "print the completion script for bash or zsh", "SHELL", "+"),
    )
}


_ONLY_ON_DISK = ("index", "indexes", "cscope", "lsp", "completion", "use", "export")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise XnavError(f"{message} (see {self.prog} --help)")


def parse(arguments: list[str]) -> tuple[Command, argparse.Namespace]:
    """Only the chosen command's parser is built: building them all would cost a warm query 5 ms."""
    position = command_position(arguments)
    word = arguments[position] if position < len(arguments) else ""
    if word in ("-h", "--help", "--version", "-V"):
        print(_overview() if word in ("-h", "--help") else f"xnav {__version__}")
        sys.exit(0)
    if word in COMMANDS:
        command, before, after = COMMANDS[word], arguments[:position], arguments[position + 1 :]
    else:
        command, before, after = COMMANDS["open"], [], arguments
        _refuse_misspelt_command(word, arguments[position + 1 :])
    parser = _parser(command)
    if command.name == "cscope":
        # cscope's own flags follow, and its -C means something else.
        options = parser.parse_args(before)
        options.operands = after
    elif "--" in after:
        options = parser.parse_args(before + after)
    else:
        options = parser.parse_intermixed_args(before + [_shielded(command, argument) for argument in after])
    if options.revision is not None and command.name in _ONLY_ON_DISK:
        raise XnavError(f"{command.name} works on the files on disk, so it takes no --at")
    options.command = command.name
    return command, options


def command_position(arguments: list[str]) -> int:
    position = 0
    while position < len(arguments) and arguments[position].startswith(LEADING_FLAGS):
        position += 2 if arguments[position] in LEADING_FLAGS else 1
    return position


def settings_of(flag: str, command: Command | None) -> dict[str, Any]:
    """The commands that walk a graph have more formats than the others."""
    if flag == "--format" and command and command.handler == "graphs.related":
        return FLAGS[flag] | {"choices": FORMATS + GRAPH_FORMATS}
    if flag == "--limit" and command and command.name == "symbols":
        return FLAGS[flag] | {"default": 100, "help": "how many of the best to list (100)"}
    return FLAGS[flag]


def _parser(command: Command) -> Parser:
    operands = {"+": " {0}...", "*": " [{0}...]", "?": " [{0}]", 1: " {0}", 2: " {0}"}[command.arity]
    usage = f"xnav [-C DIR] {command.name} [options]{operands.format(command.operand) if command.operand else ''}"
    parser = Parser(f"xnav {command.name}", usage, command.summary, allow_abbrev=False, formatter_class=_formatter)
    for flag in (*LEADING_FLAGS, *command.flags):
        parser.add_argument(flag, **settings_of(flag, command))
    if command.operand:
        parser.add_argument("operands", nargs=command.arity, metavar=command.operand, help=argparse.SUPPRESS)
    return parser


def _formatter(prog: str) -> argparse.HelpFormatter:
    # Given no width, argparse imports shutil to find one, and with it three compression libraries.
    return argparse.HelpFormatter(prog, width=80)


def _shielded(command: Command, argument: str) -> str:
    """A query's `-term` is no flag. argparse leaves it alone after a space, which the query ignores."""
    is_term = command.name == "search" and argument[:1] == "-" and argument[1:2] != "-"
    return f" {argument}" if is_term and argument not in ("-h", "-C") else argument


def _refuse_misspelt_command(word: str, rest: list[str]) -> None:
    if not rest or word.startswith("-") or rest[0].startswith(LEADING_FLAGS):
        return
    from difflib import get_close_matches

    close = get_close_matches(word, COMMANDS, 1)
    raise XnavError(f"no command '{word}'; " + (f"did you mean '{close[0]}'?" if close else "see xnav --help"))


def _overview() -> str:
    commands = "\n".join(f"  {command.name:12}{command.summary}" for command in COMMANDS.values())
    return f"""\
usage: xnav [-C DIR] [--at REVISION] [TARGET]
       xnav [-C DIR] [--at REVISION] COMMAND [options] ...

Browse and query a C or C++ tree, with no build. Without a command, open the navigator.

commands:
{commands}

TARGET is a name (Write, DBImpl::Write, 'struct file', ops.read), FILE:LINE:COLUMN, FILE:LINE
for the definition around that line, or - to read targets from standard input.
The navigator also takes FILE.
CHANGE is nothing (the work tree against HEAD), a commit, A..B, A...B, --staged, or - for a diff.
-C DIR makes DIR the root, and --at REVISION answers for a commit.
--build PATH, -D NAME[=VALUE], -U NAME, -I DIR and --prefer PATH say how the tree is compiled,
which puts the definitions that are built first. They stand where -C does, and are optional.
So does --with DIR, which indexes an SDK or a library as part of the same program.
`xnav COMMAND --help` lists a command's options.
Exit status: 0 with results, 1 with none, 2 for an error."""
