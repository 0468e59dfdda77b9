"""Removing what a logger or a CI system adds to each line: colours, a time, and what stands around it."""

from xnav.patterns import lazy_pattern

_LONGEST_PREFIX = 300
_MOST_PREFIXES = 4
"""Loggers nest: a CI job may print a journal that holds the kernel's own times."""

_TERMINAL_CODE = lazy_pattern(r"\x1b\[[0-?]*+[ -/]*+[@-~]|\x1b\][^\a\x1b\n]*+(?:\a|\x1b\\)")
_TIME_OF_DAY = (
    r"(?<![0-9:])[0-9]{1,2}:[0-9]{2}(?>[:.,][0-9]++)*+"
    r"(?:Z| ?[-+][0-9]{2}(?::?[0-9]{2})?| [AP]M)?(?: (?:UTC|GMT|[A-Z]{1,2}[SD]?T)\b)?(?: [0-9]{4}(?=\]))?\]?"
)
_SECONDS = r"\[ *+\+?[0-9]++\.[0-9]++(?: *+<[ 0-9.]++>)?\]|^(?:#[0-9]++)? *+[0-9]++\.[0-9]++"
_AFTER_THE_TIME = "|".join(
    (
        r" [0-9]++(?:==|--|\*\*)",  # Valgrind's process
        r" ?\[ *+[TC][0-9]++\]",  # the kernel's task or processor
        r" [0-9a-f]{2}[OE]\+?",  # GitLab's stream
        r" ++[0-9]++ ++[0-9]++ [VDIWEF] [^:]{0,60}+:",  # logcat
        r" [VDIWEF]/[^:(]{0,60}+\( *+[0-9]++\):",  # logcat -v time
        r" (?:[\w.-]++ )?[\w./@-]++\[[0-9]++:[0-9a-fx]++\]",  # NSLog's process and thread
        r" [\w.-]++ (?!\S*make\[)[\w./@()-]++\[[0-9]++\]:",  # syslog's host, program and process
        r" [\w.-]++ (?!\S*make:)[a-z][\w./@-]*+:(?= ++\S)",  # the same with no process
    )
)
_STAMP = lazy_pattern(rf"(?:{_TIME_OF_DAY}|{_SECONDS})(?:{_AFTER_THE_TIME})?[:|]?(?:\s|$|(?<=\+))|^ ?==[0-9]++== ?")
_CONTENT = lazy_pattern(r"[A-Za-z+](?::(?:line )?|\()[0-9]|\b0x|\"")
"""A time that follows a place, an address or a quotation mark is part of the message."""


def without_colours(text: str) -> str:
    return _TERMINAL_CODE.sub("", text)


def without_prefix(line: str) -> str:
    """The indentation of the line itself is kept."""
    for _ in range(_MOST_PREFIXES):
        stamp = _STAMP.search(line, 0, _LONGEST_PREFIX)
        if stamp is None or _CONTENT.search(line, 0, stamp.start() + 1):
            break
        line = line[stamp.end() :]
    return line
