"""Reading a log into its frames and messages. Nothing here knows the tree."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xnav.patterns import lazy_pattern
from xnav.queries.traces.folders import BuildFolders
from xnav.queries.traces.prefixes import without_colours, without_prefix

LONGEST_LINE = 20_000
"""Of a longer line, which a message about templates can be, the middle is left out."""

_LONGEST_PATH = 1000
_LONGEST_EXTENSION = 20
_MOST_PLACES_A_LINE = 8

_NUMBER = r"([0-9]{1,9})(?![0-9])"
_LINE_AND_COLUMN = lazy_pattern(
    rf"(?<=[\w+])(?::(?:line )?{_NUMBER}(?::{_NUMBER})?|\({_NUMBER}(?:,{_NUMBER})?(?:[,-][0-9]+)*\))"
)
_EXTENSION = lazy_pattern(r"\.[A-Za-z][\w+]*+$")
_AFTER_PLACE = lazy_pattern(r"(?: ?:|(?P<glog>\]))\s++(?P<message>.+)")
_SOURCE_EXCERPT = lazy_pattern(r"\s*+(?:[0-9]++|\+\+\+)?\s++\|(?:[ +]|$)")
_CARET = lazy_pattern(r"\s*+\| ([ ~]*+)\^")
_BARE_CARET = lazy_pattern(r"[\s~]*+\^[\s~]*+$")
_GCC_CONTEXT = lazy_pattern(r": (?:In (?:member )?function|In instantiation of|At (?:top level|global scope))\b")
_GDB_FRAME = lazy_pattern(r"\s*#[0-9]+ ")
_GDB_CONTINUATION = lazy_pattern(r" {4,5}(?:(?:at|from) \S|[\w@]++=)")
_FIRST_FRAME = lazy_pattern(r"(?:frame )?#0+\b|at 0x|0\s|PC: ")
_NO_HEADING = lazy_pattern(r"Hint: |[0-9]+\t")  # gdb shows the line at which it stopped
_ADDRESS = r"0x[0-9a-fA-F]++"
_FRAMES = [
    re.compile(expression)
    for expression in (
        rf"\bframe #[0-9]+: (?:{_ADDRESS} )?[^`]{{1,200}}`(?:.*\[inlined\] )?(?P<rest>.*)",  # lldb
        rf"\b(?:at|by) {_ADDRESS}: (?P<rest>.*)",  # Valgrind
        r"(?<!\S)#[0-9]++ pc [0-9a-f]++ ++\S++ (?:\(offset \w++\) )?\((?P<rest>.*)",  # Android
        rf"(?<!\S)#[0-9]++ ++(?:{_ADDRESS} ++(?:in )?)?(?P<rest>.*)",  # gdb and the sanitizers
        # glog, and Abseil, which adds the frame's size
        rf"(?<!\S)(?<!\w )(?P<glog>PC: @|@) ++{_ADDRESS} ++(?:(?:[0-9]++|\(unknown\)) ++)?(?P<rest>.*)",
        # macOS's crash reports and backtrace_symbols: `3  a.out  0x10f2 pump + 12`
        rf"(?<!\S)[0-9]{{1,4}}\s++\S.{{0,100}}?\s{_ADDRESS} ++(?=(?:(?! 0x).)+? \+ [0-9])(?P<rest>.*)",
        # atos and sample: `pump (in a.out) + 12`; spindump: `pump + 12 (a.out + 340) [0x10f2]`
        r"^[\s+!:|*]*+(?:[0-9]++ ++)?"
        r"(?P<rest>.*?(?: \(in [^()]{1,200}+\) (?:\+ [0-9]|\()| \+ [0-9]++ \([^()]{1,200}+\) \[0x).*)",
    )
]
_SIGN_OF_A_FRAME = lazy_pattern(r"0x|#| \(in ")
"""Each of the frames has one of these. Most lines of a log have none, and are passed over quickly."""
_AFTER_FUNCTION = lazy_pattern(
    r" \((?!anonymous namespace\)|\*|&)| (?:at|from) |(?: \+ |\+)[0-9]| <null>| [^\s()]*?:[0-9]| [^\s/()]*+/"
)
_ELIDED_PARAMETERS = lazy_pattern(r"(?<!operator)\(\).*")
"""glog writes `()` whatever a function's parameters are."""
_UP_TO_THE_PATH = lazy_pattern(rf"^.*(?:\) at |{_ADDRESS}:? |#[0-9]++ )")
"""Without its number, address and arguments, a frame's place is the same each time that a stack repeats it."""
_UNKNOWN_FUNCTION = "??"
# The kernel's `f+0x1a/0x90 [module]`, glibc's `a.out(f+0x1a)`, Windows's `a!f+0x1a`, and any mangled name.
_SYMBOL = lazy_pattern(
    r"(?P<unsure>\? )?(?<![\w$./~-])(?<!\w::)(?P<name>[A-Za-z_$](?>[\w$.~]|::)*+)"
    rf"(?:\+{_ADDRESS}(?:/{_ADDRESS})?(?: \[(?P<module>[\w-]+))?)"
    r"|(?<![\w$])(?P<mangled>_?_Z[A-Z0-9][\w$.]++|\?[\w?$]++@[\w?$@]++)"
)


class Place(NamedTuple):
    before: str
    """What stands before the line's number. It ends in a path, but where that starts only the tree can tell."""
    line: int
    column: int = 0

    @property
    def has_extension(self) -> bool:
        return _EXTENSION.search(self.before[-_LONGEST_EXTENSION:]) is not None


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
    folders: tuple[str, ...] = ()
    """Where `make` said that it was, the likeliest first."""
    may_omit_folders: bool = False
    """Whether the tool may give only a file's name. A compiler gives the path that it was given."""
    caret_cell: int = 0
    """The cell of the screen at which the compiler's excerpt points."""
    is_from_gcc: bool = False
    printed: str = ""
    """The whole line, if the program may have printed it itself. What looks like a prefix can be part of a message."""


def read_log(text: str) -> Iterator[Mention]:
    printed = _whole_lines(text)
    lines = [line for line, _ in printed]
    is_from_gcc = any(map(_GCC_CONTEXT.search, lines))
    folders = BuildFolders()
    heading = last_words = ""
    for number, line in enumerate(lines):
        if folders.follow(line):
            continue
        # A sanitizer's summary says again what its first frame did.
        if _SOURCE_EXCERPT.match(line) or "SUMMARY: " in line:
            continue
        mention = _mention(line)
        if mention and mention.function and _FIRST_FRAME.match(mention.message):
            heading, last_words = last_words, ""
        elif not (mention and mention.function):
            words = line.strip()
            last_words = words if words and not _NO_HEADING.match(words) else last_words
            # A kernel and glog do not number their frames.
            heading = words if words.lower().rstrip("* ").endswith("trace:") else heading
        is_code = _NO_HEADING.match(line) or _BARE_CARET.match("".join(lines[number + 1 : number + 2]))
        is_printed = not (is_code or (mention and mention.function))
        if not mention and is_printed and printed[number][1].strip():
            yield Mention(line.strip(), printed=printed[number][1])
        elif mention:
            caret = _CARET.match("".join(lines[number + 2 : number + 3]))
            yield mention._replace(
                heading=heading if mention.function else "",
                folders=folders.current,
                caret_cell=len(caret[1]) + 1 if caret else 0,
                is_from_gcc=is_from_gcc,
                printed=printed[number][1] if is_printed else "",
            )


def _whole_lines(text: str) -> list[tuple[str, str]]:
    """Each without its logger's prefix and with it. Colours go, and the frames are joined that gdb wrapped."""
    lines: list[tuple[str, str]] = []
    for printed in re.split(r"\r\n?|\n", without_colours(text)):
        line = without_prefix(printed)
        if lines and _GDB_CONTINUATION.match(line) and _GDB_FRAME.match(lines[-1][0]):
            line = f"{lines.pop()[0].rstrip()} {line.lstrip()}"
        if len(line) > LONGEST_LINE:
            line = f"{line[: LONGEST_LINE // 2]}...{line[-LONGEST_LINE // 2 :]}"
        lines.append((line, printed))
    return lines


def _mention(line: str) -> Mention | None:
    places = [_place(line, numbers) for numbers in _LINE_AND_COLUMN.finditer(line)]
    patterns = _FRAMES if _SIGN_OF_A_FRAME.search(line) else ()
    frame = next(filter(None, (pattern.search(line) for pattern in patterns)), None)
    first_file_end = next((end for place, end in places if place.has_extension), len(line))
    if frame and not (line.startswith(": ", first_file_end) and first_file_end < frame.start()):
        return _frame(frame, [place for place, end in places if end > frame.start()])
    symbol = _SYMBOL.search(line)
    # A time, a port or a process's id looks like a place too, and must not hide a frame or the true place.
    places = [each for each in places if each[0].has_extension or (not symbol and each[0].before[-1].isalpha())]
    mention = Mention(line.strip(), tuple(place for place, _ in places[:_MOST_PLACES_A_LINE]))
    if places and (said := _AFTER_PLACE.match(line, places[0][1])):
        return mention._replace(message=said["message"].rstrip(), may_omit_folders=bool(said["glog"]))
    if symbol:
        function = symbol["name"] or symbol["mangled"]
        return mention._replace(function=function, module=symbol["module"] or "", is_unsure=bool(symbol["unsure"]))
    return mention if places else None


def _frame(frame: re.Match[str], places: list[Place]) -> Mention:
    function = _AFTER_FUNCTION.split(" " + frame["rest"], maxsplit=1)[0].strip()
    if "glog" in frame.re.groupindex:
        function = _ELIDED_PARAMETERS.sub("", function)
    # A frame's arguments may hold anything. Its own place comes last.
    last = tuple(
        place._replace(before=_UP_TO_THE_PATH.sub("", place.before))
        for place in places[-1:]
        if '"' not in place.before.rpartition(" at ")[2]
    )
    return Mention(frame[0].strip(), last, function or _UNKNOWN_FUNCTION, may_omit_folders=True)


def _place(line: str, numbers: re.Match[str]) -> tuple[Place, int]:
    """With where it ends in the line."""
    before = line[max(numbers.start() - _LONGEST_PATH, 0) : numbers.start()].replace("\\", "/")
    return Place(before, int(numbers[1] or numbers[3]), int(numbers[2] or numbers[4] or 0)), numbers.end()
