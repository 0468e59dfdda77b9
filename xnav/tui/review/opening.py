"""Opening a change or a revision, and returning to the files on disk."""

from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

from xnav.model import Location, XnavError
from xnav.model.changes import ChangeRequest, Commit
from xnav.model.targets import parse_target
from xnav.patterns import lazy_pattern
from xnav.tui.background import file_watching, list_filling, tree_loading
from xnav.tui.commands import following, prompts
from xnav.tui.panes.dialogs import Choice, Picker
from xnav.tui.panes.source import Place
from xnav.tui.panes.views import DISK, Navigator, Start, View
from xnav.tui.review import stepping
from xnav.tui.review.lists import view_of_commit
from xnav.tui.state.session import Session
from xnav.tui.state.threads import in_thread

RECENT_COMMITS = 2000
CHOICES = 100
TRUNKS = ("origin/HEAD", "main", "master")
"""The first of these that exists is offered as the start of the branch."""

_SINCE = lazy_pattern(r"(?i:(?:--)?since)\s+(\S+)")


async def start(session: Session, where: Start) -> None:
    if where.request:
        return await open_change(session, where.request)
    view = await revision_view(session, where.revision)
    session.show_no_file(view)
    if where.target is None:
        return
    await session.tasks.finish("scan")
    paths = await tree_loading.all_paths(session)
    target = parse_target(where.target, paths.__contains__)
    if target.path:
        await session.go(Location(target.path, target.line or 1, target.column or 1))
    elif not await following.go_to_name(session, target.name):
        raise XnavError(f"No symbol is called {target.name} in {view.label}.")


def pick_change(session: Session) -> None:
    def since(name: str) -> Choice:
        review = partial(open_change, session, ChangeRequest(since=name))
        return Choice(("since", name), f"Since {name}", review, detail="with uncommitted edits")

    def typed(text: str) -> list[Choice]:
        if words := _SINCE.fullmatch(text):
            return [since(words[1])]
        itself = Choice("typed", text, partial(open_change, session, ChangeRequest(text)), detail="as git reads it")
        return [itself] if ".." in text else [itself, since(text)]

    def usual(navigator: Navigator) -> list[Choice]:
        requests = {"Uncommitted changes": ChangeRequest(), "Staged changes": ChangeRequest(is_staged=True)}
        choices = [Choice(name, name, partial(open_change, session, request)) for name, request in requests.items()]
        trunk = next((name for name in TRUNKS if is_commit(navigator, name)), None)
        is_on_branch = trunk and navigator.find_commit(trunk) != navigator.find_commit("HEAD")
        return [*choices, since(trunk)] if trunk and is_on_branch else choices

    def of_commit(commit: Commit) -> Awaitable[None]:
        return show_change(session, view_of_commit(commit))

    _pick(session, "Review", usual, typed, of_commit)


def pick_revision(session: Session) -> None:
    def typed(text: str) -> list[Choice]:
        return [Choice("typed", text, partial(open_revision, session, text), detail="as git reads it")]

    _pick(session, "Browse at", lambda _: [], typed, lambda commit: open_revision(session, commit.hash))


async def open_change(session: Session, request: ChangeRequest) -> None:
    await file_watching.before_question(session)
    view = View(request=request)
    title, commit = await session.ask(lambda _: (view.change.title, view.change.commit), side=view.new)
    view.label = title
    # A name such as HEAD may come to mean another commit while the view lies in the history.
    await show_change(session, view_of_commit(commit) if commit else view)


async def show_change(session: Session, view: View, location: Location | None = None) -> None:
    files = await session.ask(lambda _: view.change.files, side=view.new)
    if not files:
        raise XnavError(f"{view.label}: no file changed")
    await session.go(location or Location(files[0].path), view.new)
    if location is None:
        session.source.show_first_hunk()
    list_filling.attach(session, None)
    file_watching.follow_view(session)
    session.terminal.redraw()
    await stepping.start(session, stays=location is not None)


async def open_revision(session: Session, name: str) -> None:
    """Stay in the open file, at the same line of code, if the revision has that file."""
    view = await revision_view(session, name)
    await _move_to(session, view, session.history.preview_origin or session.source.place)


async def revision_view(session: Session, name: str) -> View:
    commit = await session.ask(lambda nav: nav.find_commit(name), side=DISK)
    is_hash = commit.hash.startswith(name)
    view = View(commit.short_hash if is_hash else f"{name} ({commit.short_hash})", revision=commit.hash)
    view.subject = commit.subject
    return view


async def leave(session: Session) -> None:
    """Back to the files on disk, at the place from which they were left."""
    shown = session.source.document.side.view if session.source.document else session.view
    if shown is DISK.view and session.view is DISK.view:
        key = session.keymap.key
        return session.say(
            f"These are the files on disk. {key('review')} opens a change, and {key('browse')} a revision."
        )
    if session.view is DISK.view:
        session.layout.set_focus("source")
        return await session.end_preview()
    visits = (visit for visit in reversed(session.history.past) if visit.place and visit.place.side is DISK)
    visit = next(visits, None)
    await _move_to(session, DISK.view, visit.place if visit else session.source.place)
    if visit and visit.results and visit.results.side is DISK:
        list_filling.attach(session, visit.results)


async def _move_to(session: Session, view: View, place: Place | None) -> None:
    session.remember()
    session.history.preview_origin = None
    list_filling.attach(session, None)
    if place is None:
        return session.show_no_file(view)
    try:
        await session.return_to(place._replace(side=view.new))
        session.layout.set_focus("source")
    except XnavError as error:
        session.show_no_file(view)
        session.say(str(error), "warning")


def _pick(
    session: Session,
    label: str,
    usual: Callable[[Navigator], list[Choice]],
    typed: Callable[[str], list[Choice]],
    choose: Callable[[Commit], Awaitable[None]],
) -> None:
    commits: list[Commit] | None = None
    offered: list[Choice] = []

    async def search(text: str, _: bool) -> AsyncIterator[list[Choice]]:
        nonlocal commits, offered
        navigator = await session.ask(lambda nav: nav, side=DISK)
        if commits is None:
            commits, offered = await in_thread(lambda: (navigator.recent_commits(RECENT_COMMITS), usual(navigator)))
        words, name = text.lower().split(), text.strip()
        fitting = [
            each for each in commits if _fits(words, f"{each.subject} {each.author}") or each.hash.startswith(name)
        ]
        choices = [choice for choice in offered if _fits(words, choice.name)]
        choices += [
            Choice(each.hash, f"{each.short_hash} {each.subject}", partial(choose, each), detail=each.date[:10])
            for each in fitting[:CHOICES]
        ]
        revision = since[1] if (since := _SINCE.fullmatch(name)) else name
        if name and (".." in name or not choices or await in_thread(lambda: is_commit(navigator, revision))):
            choices = [*{choice.key: choice for choice in typed(name) + choices}.values()]
        yield choices

    picker = Picker(label, search, lambda _: "The repository has no commit yet.", letters_to_mark=lambda _: "")
    picker.choices.keeps_starts = True
    prompts.open_picker(session, picker)


def is_commit(navigator: Navigator, name: str) -> bool:
    try:
        navigator.find_commit(name)
    except XnavError:
        return False
    return True


def _fits(words: list[str], text: str) -> bool:
    return all(word in text.lower() for word in words)
