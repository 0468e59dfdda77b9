"""Where a type's fields lie in memory."""

from collections import Counter
from collections.abc import Iterator

from xnav.model import CLASS_KINDS, Row, XnavError
from xnav.model.layouts import parse_offset
from xnav.presentation import layouts
from xnav.tui.background import list_filling
from xnav.tui.commands import graphs, selection
from xnav.tui.panes.dialogs import Prompt
from xnav.tui.panes.ordered_list import OrderedList
from xnav.tui.panes.tracked_symbol import TrackedSymbol
from xnav.tui.panes.views import Navigator
from xnav.tui.state.session import Session

_UNKNOWN = "Not known: "


async def show(session: Session) -> None:
    _list(session, await _type_in_focus(session), None)


async def field_at_offset(session: Session) -> None:
    subject = await _type_in_focus(session)

    async def accept(text: str) -> None:
        _list(session, subject, parse_offset(text))

    hint = [[(" A number of bytes from its start, as 72 or 0x48.", "note")]]
    session.dialog = Prompt(f"Offset in {_name(subject)}", accept, hint=hint)


async def _type_in_focus(session: Session) -> TrackedSymbol:
    """The type or the field under the cursor, or else the class around it."""
    kinds = (*CLASS_KINDS, "enum", "typedef", "field")
    if found := [symbol for symbol in await selection.symbols(session) if symbol.kind in kinds]:
        return await selection.subject_of(session, found[0])
    try:
        return await graphs.class_in_focus(session)
    except XnavError:
        raise XnavError("Put the cursor on a type or a field, or inside a struct.") from None


def _name(subject: TrackedSymbol) -> str:
    symbol = subject.symbol
    return symbol.qualified.rpartition("::")[0] or symbol.name if symbol.kind == "field" else symbol.qualified


def _list(session: Session, subject: TrackedSymbol, offset: int | None) -> None:
    def produce(navigator: Navigator) -> Iterator[list[Row]]:
        rows, heading = [], ""
        placements = navigator.layout(subject.symbol, offset)
        fields_on_line = Counter(each.row.location[:2] for each in placements if each.member)
        for each in placements:
            if not each.member:
                heading = layouts.summary(each)
                rows.append(each.row._replace(message=layouts.HEADER, heading=heading))
                continue
            # The fields that are left out for one reason make a section.
            if each.row.message or heading.startswith(_UNKNOWN):
                heading = f"{_UNKNOWN}{each.row.message}" if each.row.message else "Known"
            is_plain = each.member == each.row.name and each.row.name in each.row.text
            name = "" if is_plain and fields_on_line[each.row.location[:2]] == 1 else f"  {each.member}"
            hole = f"  +{each.hole} hole" * bool(each.hole)
            rows.append(each.row._replace(message=f"{layouts.columns(each)}{name}{hole}", heading=heading))
        yield rows

    title = f"Layout of {_name(subject)}" if offset is None else f"At offset {offset:#x} of {_name(subject)}"
    listing = OrderedList(
        title,
        produce,
        "No field is there.",
        noun="row",
        heading=lambda row: row.heading,
        caption=lambda row: row.message,
        subjects=[subject],
    )
    if offset is not None:
        listing.explain_empty = lambda nav: f"Nothing: {layouts.no_field(nav.layout(subject.symbol), offset)}."
    list_filling.show(session, listing)
