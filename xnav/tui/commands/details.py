"""Understanding a name without leaving: the peek, expansions and pins."""

import inspect
import textwrap
from collections import Counter

from xnav.model import Info, XnavError
from xnav.presentation.highlighting import excerpt_tokens
from xnav.presentation.wording import further_facts
from xnav.tui.commands import selection
from xnav.tui.panes.dialogs import TextBox
from xnav.tui.panes.document import TextLine
from xnav.tui.panes.source import PINS, identity
from xnav.tui.panes.spans import Line, plural
from xnav.tui.state.navigator_thread import Priority
from xnav.tui.state.session import Session

_LABEL_WIDTH = 10
_LONGEST = 4000
"""Characters of a signature, body or comment. The definition itself is one key away."""


async def peek(session: Session) -> None:
    symbols = await selection.required_symbols(session)
    symbol = symbols[0]
    info = await session.ask(lambda nav: nav.info(symbol))
    node = session.results.current if session.results and session.focus == "list" else None
    doubt = (node.rows[0].doubt if node and node.rows else "") or symbol.doubt
    others = [other.qualified for other in symbols[1:] if other.doubt]
    uses = ["counting…"]

    def content(width: int) -> list[Line]:
        facts = {"uses": uses[0], "possible": doubt, "or maybe": ", ".join(others)}
        return _describe(info, facts, width)

    async def count() -> None:
        roles: Counter[str] = Counter()
        async for batches in session.navigator_thread.stream(lambda nav: nav.references(symbol), Priority.BESIDE_LIST):
            roles.update(row.role if row.exact else "possible" for batch in batches for row in batch)
            uses[0] = f"{_summary(roles)}, counting…"
            session.display.redraw_soon()
        uses[0] = _summary(roles)
        session.terminal.redraw()

    session.dialog = TextBox(f"{symbol.kind} {symbol.qualified}", content, beside_cursor=True)
    session.tasks.start("box", count())


async def expand(session: Session) -> None:
    here = await selection.location(session)
    text = await session.ask(lambda nav: nav.expansion(here) if nav.has_symbols(here.path) else None)
    if text is None:
        raise XnavError("Put the cursor on a macro that this tree defines.")
    code = text or "(nothing)"
    title = f"{session.source.name} expands to"
    session.dialog = TextBox(title, lambda width: _code(here.path, code, width, len(code)), beside_cursor=True)


async def pin(session: Session) -> None:
    subject = await selection.subject(session)
    pins, wanted = session.source.pins, identity(subject.symbol)
    colour = next((colour for colour, pinned in pins.items() if identity(pinned.symbol) == wanted), None)
    if colour is not None:
        del pins[colour]
        return
    free = [colour for colour in range(1, PINS + 1) if colour not in pins]
    if not free:
        raise XnavError(f"All {PINS} pins are in use. {session.keymap.key('clear_pins')} clears them.")
    pins[free[0]] = subject


async def status(session: Session) -> None:
    now = session.project.status = await session.ask(lambda nav: nav.status())
    build = await session.ask(lambda nav: nav.build())
    facts = {
        "root": now.root,
        "build": "; ".join(filter(None, (build.label, build.origin, build.problem))),
        "index": f"{now.index} ({now.index_bytes / 1e6:.1f} MB)",
        "files": f"{now.files:,}, of which {now.extracted:,} are fully indexed",
        "holding": plural(now.declarations, "declaration"),
        "skipped": plural(len(now.skipped), "file"),
    }
    skipped: list[Line] = [[(f"  {path}", "path"), (f": {reason}", "")] for path, reason in now.skipped]
    session.dialog = TextBox("Index", lambda width: _table(facts, width) + skipped)


def _describe(info: Info, facts: dict[str, str], width: int) -> list[Line]:
    row = info.row
    body = textwrap.indent(inspect.cleandoc(info.body), "  ")
    lines = _code(row.path, info.signature, width) + _code(row.path, body, width)
    if info.doc:
        lines += [[], *([(text, "")] for text in _wrapped(info.doc, width))]
    where, place = "defined" if row.role == "definition" else "declared", f"{row.path}:{row.line}"
    return [
        *lines,
        [],
        *_table({"type": info.type, **further_facts(info), where: place, "#if": row.condition, **facts}, width),
    ]


def _summary(roles: Counter[str]) -> str:
    names = {"type": "type use", "use": "other use", "mutate": "mutation"}
    counted = ("call", "write", "mutate", "read", "address", "type", "use", "definition", "declaration")
    parts = [plural(roles[role], names.get(role, role)) for role in counted if roles[role]]
    return ", ".join(parts + [f"{roles['possible']:,} possible"] * bool(roles["possible"])) or "none"


def _table(facts: dict[str, str], width: int) -> list[Line]:
    return [
        [(f"{label * (not number):<{_LABEL_WIDTH}}", "note"), (text, "warning" if label == "possible" else "")]
        for label, value in facts.items()
        for number, text in enumerate(_wrapped(value, width - _LABEL_WIDTH))
    ]


def _code(path: str, text: str, width: int, longest: int = _LONGEST) -> list[Line]:
    lines = map(TextLine, _wrapped(text, width, "    ", longest))
    return [line.painted(0, len(line.text), excerpt_tokens(path, line.text)) for line in lines]


def _wrapped(text: str, width: int, indent: str = "", longest: int = _LONGEST) -> list[str]:
    text = text if len(text) <= longest else f"{text[:longest]} …"
    wrap = textwrap.TextWrapper(max(width, 10), subsequent_indent=indent, break_on_hyphens=False, tabsize=4).wrap
    return [part for line in text.split("\n") for part in wrap(line) or [""]] if text else []
