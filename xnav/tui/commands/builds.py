"""Switching the build or the platform that answers are ordered by."""

from collections.abc import AsyncIterator
from functools import partial

from xnav import fuzzy
from xnav.model import BuildChoice
from xnav.tui.background import decorations, file_watching, indexing
from xnav.tui.commands import prompts
from xnav.tui.panes.dialogs import Choice, Picker
from xnav.tui.panes.views import DISK
from xnav.tui.state.session import Session


async def pick_build(session: Session) -> None:
    await session.tasks.finish("scan")
    choices = {each.label: each for each in await session.ask(lambda nav: nav.build_choices(), side=DISK)}

    async def search(text: str, _: bool) -> AsyncIterator[list[Choice]]:
        labels = fuzzy.rank(text, choices, len(choices)) if text.strip() else choices
        yield [
            Choice(label, label, partial(_use, session, choices[label]), detail="in force" * choices[label].is_in_force)
            for label in labels
        ]

    prompts.open_picker(session, Picker("Build", search, lambda text: f"No build or platform fits '{text}'."))


async def _use(session: Session, choice: BuildChoice) -> None:
    await session.ask(lambda nav: nav.choose_build(choice), side=DISK)
    session.navigator_thread.disk_version += 1
    build = session.project.build = await session.ask(lambda nav: nav.build(), side=DISK)
    file_watching.ask_everything_again(session)
    session.tasks.start("index", indexing.finish_index(session))
    decorations.update(session)
    session.say(build.problem or f"Answers now follow {build.label}.", "warning" if build.problem else "strong")
