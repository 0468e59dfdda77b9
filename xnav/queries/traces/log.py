"""Reading a log into its frames and messages. Nothing here knows the tree."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LONGEST_LINE = 20_000
"""Of a longer line, which a message about templates can be, the middle is left out."""

_LONGEST_PATH = 1000
_MOST_PLACES_A_LINE = 8

_TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*+[ -/]*+[@-~]|\x1b\][^\a\x1b\n]*+(?:\a|\x1b\\)")
_NUMBER = r"([0-9]{1,9})(?![0-9])"
_LINE_AND_COLUMN = re.compile(
    rf"(?<=[\w+])(?::(?:line )?{_NUMBER}(?::{_NUMBER})?|\({_NUMBER}(?:,{_NUMBER})?(?:[,-][0-9]+)*\))"
)
_SOURCE_EXCERPT = re.compile(r"\s*+(?:[0-9]++|\+\+\+)?\s++\|(?:[ +]|$)")
_CARET = re.compile(r"\s*+\| ([ ~]*+)\^")
_GCC_CONTEXT = re.compile(r": (?:In (?:member )?function|In instantiation of|At (?:top level|global scope))\b")
_ENTERING = re.compile(r"\bEntering directory [`'\u2018](.*)['\u2019]")
_GDB_FRAME = re.compile(r"\s*#[0-9]+ ")
_GDB_CONTINUATION = re.compile(r" {4}(?:(?:at|from) \S|[\w@]++=)")
_LINE_PREFIX = re.compile(r"^(?:\[ *+[0-9]++\.[0-9]++\]|==[0-9]++==)")  # a kernel's time, or a process's id
_FIRST_FRAME = re.compile(r"(?:frame )?#0\b|at 0x")
_NO_HEADING = re.compile(r"Hint: |[0-9]+\t")  # gdb shows the line at which it stopped
_ADDRESS = r"0x[0-9a-fA-F]++"
_FRAMES = [
    re.compile(expression)
    for expression in (
        rf"\bframe #[0-9]+: (?:{_ADDRESS} )?[^`]{{1,200}}`(?:.*\[inlined\] )?(?P<rest>.*)",  # lldb
        rf"\b(?:at|by) {_ADDRESS}: (?P<rest>.*)",  # Valgrind
        rf"(?<!\S)#[0-9]++ ++(?:{_ADDRESS} ++(?:in )?)?(?P<rest>.*)",  # gdb and the sanitizers
    )
]
_AFTER_FUNCTION = re.compile(
    r" \((?!anonymous namespace\)|\*|&)| (?:at|from) | \+ [0-9]| <null>| [^\s()]*+(?<=[0-9])(?: |$)| [^\s/()]*+/"
)
# The kernel's `f+0x1a/0x90 [module]`, glibc's `a.out(f+0x1a)`, Windows's `a!f+0x1a`, and any mangled name.
_SYMBOL = re.compile(
    r"(?P<unsure>\? )?(?<![\w$./~-])(?<!\w::)(?P<name>[A-Za-z_$](?>[\w$.~]|::)*+)"
    rf"(?:\+{_ADDRESS}(?:/{_ADDRESS})?(?: \[(?P<module>[\w-]+))?)"
    r"|(?<![\w$])(?P<mangled>_?_Z[A-Z0-9][\w$.]++|\?[\w?$]++@[\w?$@]++)"
)


class Place(NamedTuple):
    before: str
    """What stands before the line's number. It ends in a path, but where that starts only the tree can tell."""
    line: int
    column: int = 0


class Mention(NamedTuple):
    """One frame or message."""

    message: str
    places: tuple[Place, ...] = ()
    """What may be a place, likeliest first."""
    function: str = ""
    """As the log spells it."""
    module: str = ""
    is_unsure: bool = False
    """The kernel marks an address that it found on the stack, but could not reach by unwinding."""
    heading: str = ""
    """What the log says of the stack that holds this frame."""
    folder: str = ""
    """Where `make` last said that it was."""
    caret_cell: int = 0
    """The cell of the screen at which the compiler's excerpt points."""
    is_from_gcc: bool = False


def read_log(text: str) -> Iterator[Mention]:
    lines = _whole_lines(text)
    is_from_gcc = any(map(_GCC_CONTEXT.search, lines))
    folder = heading = last_words = ""
    for number, line in enumerate(lines):
        if entering := _ENTERING.search(line):
            folder = entering[1]
            continue
        # A sanitizer's summary says again what its first frame did.
        if _SOURCE_EXCERPT.match(line) or "SUMMARY: " in line:
            continue
        mention = _mention(line)
        if mention and mention.function and _FIRST_FRAME.match(mention.message):
            heading, last_words = last_words, ""
        elif not (mention and mention.function):
            words = _LINE_PREFIX.sub("", line).strip()
            last_words = words if words and not _NO_HEADING.match(words) else last_words
            # A kernel does not number its frames.
            heading = words if words.lower().endswith("trace:") else heading
        if mention:
            caret = _CARET.match("".join(lines[number + 2 : number + 3]))
            yield mention._replace(
                heading=heading if mention.function else "",
                folder=folder,
                caret_cell=len(caret[1]) + 1 if caret else 0,
                is_from_gcc=is_from_gcc,
            )


def _whole_lines(text: str) -> list[str]:
    """Without colours, and with the frames joined that gdb wrapped to fit its terminal."""
    lines: list[str] = []
    for line in re.split(r"\r\n?|\n", _TERMINAL_CODE.sub("", text)):
        if lines and _GDB_CONTINUATION.match(line) and _GDB_FRAME.match(lines[-1]):
            line = f"{lines.pop().rstrip()} {line.lstrip()}"
        if len(line) > LONGEST_LINE:
            line = f"{line[: LONGEST_LINE // 2]}...{line[-LONGEST_LINE // 2 :]}"
        lines.append(line)
    return lines


def _mention(line: str) -> Mention | None:
    places = [_place(line, numbers) for numbers in _LINE_AND_COLUMN.finditer(line)]
    frame = next(filter(None, (pattern.search(line) for pattern in _FRAMES)), None)
    if frame and not (places and line.startswith(": ", places[0][1]) and places[0][1] < frame.start()):
        # A frame's arguments may hold anything. Its own place comes last.
        rest = frame["rest"]
        function = _AFTER_FUNCTION.split(" " + rest, maxsplit=1)[0].strip()
        last = tuple(place for place, _ in places[-1:] if '"' not in place.before.rpartition(" at ")[2])
        return Mention(line[frame.start() :].strip(), last, function)
    mention = Mention(_LINE_PREFIX.sub("", line).strip(), tuple(place for place, _ in places[:_MOST_PLACES_A_LINE]))
    if places and (said := re.match(r" ?:\s+(\S.*)", line[places[0][1] :])):
        return mention._replace(message=said[1].rstrip())
    if symbol := _SYMBOL.search(line):
        function = symbol["name"] or symbol["mangled"]
        return mention._replace(function=function, module=symbol["module"] or "", is_unsure=bool(symbol["unsure"]))
    return mention if places else None


def _place(line: str, numbers: re.Match[str]) -> tuple[Place, int]:
    """With where it ends in the line."""
    before = line[max(numbers.start() - _LONGEST_PATH, 0) : numbers.start()].replace("\\", "/")
    return Place(before, int(numbers[1] or numbers[3]), int(numbers[2] or numbers[4] or 0)), numbers.end()
