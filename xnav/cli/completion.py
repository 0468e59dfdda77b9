"""Shell completion. The scripts only pass the command line to `xnav completion line`, which does the work."""

import os
import shlex
from argparse import Namespace
from collections.abc import Iterable

from xnav.cli.arguments import COMMANDS, FLAGS, LEADING_FLAGS, command_position, settings_of
from xnav.cli.messages import FOUND, show
from xnav.cli.tree import Tree
from xnav.model import XnavError
from xnav.workspace.root import needs_consent

_MOST_NAMES = 100

# bash splits words at colons, and replaces only what follows the last one.
_SCRIPTS = {
    "bash": r"""_xnav() {
    local line=${COMP_LINE:0:COMP_POINT} choice
    local word=${line##*[[:space:]\"\']}
    local kept=${word%"${word##*:}"}
    [[ $COMP_WORDBREAKS == *:* && $2 != *:* ]] || kept=
    [[ $2 != *[[:space:]]* ]] || kept=
    COMPREPLY=()
    while IFS= read -r choice; do
        choice=${choice#"$kept"}
        [[ $choice != *[/:] ]] || compopt -o nospace 2>/dev/null
        [[ $line == *[\"\']"$2" ]] || printf -v choice %q "$choice"
        [[ $choice != "''" ]] || choice=
        COMPREPLY+=("$choice")
    done < <(command xnav completion line -- "$line" 2>/dev/null)
}
complete -F _xnav xnav
""",
    "zsh": r"""#compdef xnav
_xnav() {
    local -a choices
    choices=(${(f)"$(command xnav completion line -- "${words[1,CURRENT-1]} ${(q)${(Q)PREFIX}}" 2>/dev/null)"})
    compadd -S '' -- ${(M)choices:#*[/:]}
    compadd -- ${choices:#*[/:]}
}
if [[ $funcstack[1] == _xnav ]]; then _xnav "$@"; else compdef _xnav xnav; fi
""",
}


def completion(options: Namespace) -> int:
    shell, *rest = options.operands
    if shell == "line" and rest:
        show("".join(f"{choice}\n" for choice in choices(_words(rest[0])[1:] or [""]) if choice.isprintable()))
    elif shell in _SCRIPTS and not rest:
        show(_SCRIPTS[shell])
    else:
        raise XnavError(f"completion is for bash or zsh, not '{' '.join(options.operands)}'")
    return FOUND


def choices(words: list[str]) -> list[str]:
    """What the last of the arguments may become."""
    *done, word = words
    previous = done[-1] if done else ""
    directory = next((os.path.expanduser(done[at + 1]) for at in range(len(done) - 1) if done[at] == "-C"), None)
    if previous == "-C":
        return [path for path in _files(word, None) if path.endswith("/")]
    if previous in ("-I", "--prefer", "--with"):
        return [path for path in _files(word, directory) if path.endswith("/")]
    if previous == "--build":
        return _files(word, directory) + _starting(word, ["none"])
    position = command_position(done)
    command = COMMANDS.get(done[position]) if position < len(done) else None
    if previous in FLAGS and FLAGS[previous].get("action") not in ("store_true", "store_const"):
        if FLAGS[previous].get("metavar") == "TARGET":
            return _names(word, directory)
        return _starting(word, settings_of(previous, command).get("choices", ()))
    if word.startswith("-"):
        return _starting(word, (*LEADING_FLAGS, "--help", *(command.flags if command else ("--version",))))
    if command is None:
        return _starting(word, COMMANDS) + (_files(word, directory) + _names(word, directory) if word else [])
    if command.operand == "SHELL":
        return _starting(word, _SCRIPTS)
    if command.operand in ("FILE", "FILE HEADER", "PATH", "ROOT"):
        return _files(word, directory)
    if command.operand in ("TARGET", "TARGET NAME", "FROM TO", "PARAMETER"):
        return _names(word, directory) or _files(word, directory)
    if command.operand == "CHANGE":
        return []
    return _names(word, directory, is_query=command.operand == "QUERY") if command.operand else []


def _words(line: str) -> list[str]:
    """The words of a line whose last word is unfinished: maybe empty, maybe within quotes."""
    for ending in ("\0", "\0'", '\0"'):
        try:
            return [word.removesuffix("\0") for word in shlex.split(line + ending)]
        except ValueError:
            continue
    return []


def _starting(word: str, options: Iterable[str]) -> list[str]:
    return [option for option in options if option.startswith(word)]


def _files(word: str, directory: str | None) -> list[str]:
    start = os.path.basename(word)
    folder = word.removesuffix(start)
    try:
        with os.scandir(os.path.join(directory or ".", os.path.expanduser(folder))) as entries:
            fitting = [each for each in entries if each.name.startswith(start) and (start or each.name[0] != ".")]
            return sorted(folder + each.name + ("/" if each.is_dir() else "") for each in fitting)
    except OSError:
        return []


def _names(word: str, directory: str | None, is_query: bool = False) -> list[str]:
    tree = Tree(directory)
    # A Tab pressed in a home folder must not start to crawl it.
    if needs_consent(tree.root):
        return []
    with tree.navigator() as navigator:
        return navigator.complete_query(word, len(word)) if is_query else navigator.complete_name(word, _MOST_NAMES)
