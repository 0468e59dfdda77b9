"""Renaming a symbol: its patch is shown as a change to review, and saved from there."""

from xnav.model import Row, XnavError
from xnav.model.changes import ChangeRequest
from xnav.model.rows import by_file
from xnav.presentation.wording import renaming_summary
from xnav.tui.background import file_watching, list_filling
from xnav.tui.commands import selection
from xnav.tui.panes.dialogs import Prompt
from xnav.tui.panes.listing import Listing, RowSource
from xnav.tui.panes.views import DISK, Navigator, View
from xnav.tui.review import opening
from xnav.tui.state.session import Session


async def rename(session: Session) -> None:
    key = session.keymap.key
    subject = await selection.subject(session)
    if not session.side.is_on_disk:
        raise XnavError(f"Only the files on disk can be renamed in. {key('leave')} returns to them.")

    def work_out(navigator: Navigator, name: str) -> tuple[bytes, list[Row], list[Row], list[str]]:
        subject.find_again(navigator)
        renaming = navigator.rename(subject.symbol, name)
        return renaming.patch(), renaming.edits, renaming.unsure, renaming.blind_spots

    async def accept(text: str) -> None:
        name = text.strip()
        await file_watching.before_question(session)
        patch, edits, unsure, spots = await session.ask(lambda nav: work_out(nav, name), side=DISK)
        view = View(f"{old} → {name}", request=ChangeRequest(patch=patch, is_proposed=True))
        await opening.show_change(session, view, edits[0].location)
        if unsure:
            left = Listing(
                f"Not changed, and may mean {old}",
                [RowSource(lambda _: by_file(unsure), lambda _: "")],
                "",
                remark=lambda rows: rows[0].doubt,
            )
            left.side = view.new
            list_filling.attach(session, left)
        but = f", but {spots[0]}" if spots else ""
        session.say(f"{renaming_summary(edits, unsure)}{but}.", "warning" if unsure or spots else "")

    old = subject.symbol.name.removeprefix("~")
    session.dialog = Prompt(f"Rename {old} to", accept, text=old)
