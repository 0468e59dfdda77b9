"""What every front end says about a row."""

from collections.abc import Sequence

from xnav.model import DECLARING_ROLES, FUNCTION_KINDS, Info, Row, Skipped
from xnav.model.rows import encoded_line, last_name, split_name
from xnav.workspace.terminal import visible

LONGEST_LINE = 10_000

_CONTEXT_BYTES = 100


def note(row: Row) -> str:
    """The remark after a row's text: `in parse()`, `member in X`, `in parse() argument`."""
    inside = f"in {last_name(row.scope)}()" if row.function else ""
    return f"{inside} {declared_kind(row)}".strip()


def line_note(rows: Sequence[Row]) -> str:
    """One remark for all the hits of a line. A function's own name counts as inside it."""
    functions = [last_name(row.scope) for row in rows if row.function]
    functions += [last_name(row.symbol) for row in rows if row.role == "definition" and row.kind in FUNCTION_KINDS]
    inside = f"in {functions[0]}()" if functions else ""
    return f"{inside} {next(filter(None, map(declared_kind, rows)), '')}".strip()


def declared_kind(row: Row) -> str:
    """OpenGrok's word for what the row declares; empty if it declares nothing."""
    if row.role not in DECLARING_ROLES or row.kind in ("file", "unknown"):
        return ""
    if row.kind == "field":
        owner = split_name(row.symbol)[0]
        return f"member in {owner}" if owner else "member"
    if row.kind in FUNCTION_KINDS:
        return "function"
    return "argument" if row.kind == "parameter" else row.kind


def marks(row: Row) -> list[str]:
    """The words for what is unusual about a row, other than a doubt."""
    return ["implicit"] * row.implicit + ["inactive"] * (not row.active)


def further_facts(about: Info) -> dict[str, str]:
    """By their labels. Those that do not apply are empty."""
    value = "" if about.value is None else f"{about.value} ({about.value:#x})" if about.value > 9 else str(about.value)
    return {"value": value, "marked": " ".join(about.annotations), "doc from": about.doc_from}


def through_bases(calls: int) -> str:
    """What the references to an override leave out."""
    return f"{calls:,} more {'call' if calls == 1 else 'calls'} may arrive through a base method"


def renaming_summary(edits: Sequence[Row], unsure: Sequence[Row]) -> str:
    files = len({row.path for row in edits})
    left = f"; {len(unsure):,} more may need to" if unsure else ""
    changing = "place changes" if len(edits) == 1 else "places change"
    return f"{len(edits):,} {changing} in {files:,} file{'s' * (files != 1)}{left}"


def change_summary(row: Row) -> str:
    what = excerpt(row).strip() if row.kind == "file" else row.symbol
    return with_doubt_mark(row, f"{row.change}: {what}" + f" ({row.message})" * bool(row.message))


def commit_summary(row: Row) -> str:
    """Twelve digits name one commit even in Linux's history."""
    return f"{row.commit[:12]} {row.date[:10]} {row.author}: {row.subject}"


def unread_code(skipped: Sequence[Skipped]) -> str:
    """What qualifies an answer of "none". Empty if all of the tree's code was read."""
    if not skipped:
        return ""
    others = f" and {len(skipped) - 1:,} more" if skipped[1:] else ""
    return f"answers may be incomplete: xnav skipped {skipped[0].path} ({skipped[0].reason}){others}"


def with_doubt_mark(row: Row, text: str) -> str:
    """For a format that has no column for doubt."""
    return text if row.exact else f"[possible] {text.lstrip()}"


def vimgrep(row: Row, path: str, text: str | None = None) -> str:
    """The row as a quickfix line, with the `path` that opens it. A `text` replaces the source line and its mark."""
    text = with_doubt_mark(row, excerpt(row)) if text is None else text
    return f"{openable(path)}:{row.line}:{row.column}:{visible(text)}"


def excerpt(row: Row) -> str:
    """The row's line, or the part around the name if a copy for each of its hits would be too much."""
    if len(row.text) <= LONGEST_LINE:
        return row.text
    start = max(row.column - 1 - _CONTEXT_BYTES, 0)
    return f"...{encoded_line(row.text)[start : row.column + _CONTEXT_BYTES].decode('utf-8', 'ignore')}..."


def clipped(line: str) -> str:
    """A line that is shown only as context."""
    return line if len(line) <= LONGEST_LINE else f"{line[: 2 * _CONTEXT_BYTES]}..."


def openable(path: str) -> str:
    """A path without control characters that keeps the bytes which are not UTF-8, so that it still opens."""
    if path.isprintable():
        return path
    return "".join(char if "\udc80" <= char <= "\udcff" else visible(char) for char in path)
