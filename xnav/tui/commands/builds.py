"""Switching the build or the platform that answers are ordered by."""

import posixpath
from collections.abc import AsyncIterator, Iterable
from functools import partial

from xnav import fuzzy
from xnav.model import BuildChoice, BuildOptions
from xnav.tui.background import decorations, file_watching, indexing
from xnav.tui.commands import prompts
from xnav.tui.panes.dialogs import Choice, Picker
from xnav.tui.panes.views import DISK
from xnav.tui.state.session import Session
from xnav.workspace.build.finding import tree_path


async def pick_build(session: Session) -> None:
    await session.tasks.finish("scan")
    choices = {each.label: each for each in await session.ask(lambda nav: nav.build_choices(), side=DISK)}
    paths = await session.ask(lambda nav: nav.paths(), side=DISK)

    async def search(text: str, _: bool) -> AsyncIterator[list[Choice]]:
        found = [choices[each] for each in (fuzzy.rank(text, choices, len(choices)) if text.strip() else choices)]
        if exact := _named_exactly(session.root, text, choices, paths):
            found = [exact, *(each for each in found if each != exact)]
        yield [
            Choice(each.label, each.label, partial(_use, session, each), detail="in force" * each.is_in_force)
            for each in found
        ]

    prompts.open_picker(session, Picker("Build", search, lambda text: f"No build, platform or board fits '{text}'."))


def _named_exactly(root: str, text: str, choices: dict[str, BuildChoice], paths: Iterable[str]) -> BuildChoice | None:
    """Any folder can be preferred by its whole path, though it is not offered. A folder with a build means that."""
    path = text.strip().removeprefix("prefer ").removeprefix("./").rstrip("/")
    path = tree_path(root, path) if path.startswith("../") else path
    builds = (each for each in choices.values() if path and path in (each.label, posixpath.dirname(each.options.path)))
    if offered := choices.get(f"prefer {path}") or next(builds, None):
        return offered
    # A single word is far more often the start of a search than the name of a folder to prefer.
    is_folder = "/" in text and any(each.startswith(path + "/") for each in paths)
    return BuildChoice(f"prefer {path}", BuildOptions(prefer=(path,)), False) if is_folder else None


async def _use(session: Session, choice: BuildChoice) -> None:
    await session.ask(lambda nav: nav.choose_build(choice), side=DISK)
    session.navigator_thread.disk_version += 1
    build = session.project.build = await session.ask(lambda nav: nav.build(), side=DISK)
    file_watching.ask_everything_again(session)
    session.tasks.start("index", indexing.finish_index(session))
    decorations.update(session)
    session.say(build.problem or f"Answers now follow {build.label}.", "warning" if build.problem else "strong")
