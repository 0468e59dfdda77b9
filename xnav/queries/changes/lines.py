"""What git knows of the lines of a file: who wrote them, which are not committed, and where they are on the forge.

These questions need no index, so a front end may ask them on a thread of their own.
"""

from xnav.model import Location, XnavError
from xnav.model.changes import BlameLine, Commit, Hunk, Permalink
from xnav.queries.analysis import Analysis
from xnav.queries.changes.line_diffs import hunks_between, lines_of, new_line_of
from xnav.workspace.git import blaming, commits, permalinks
from xnav.workspace.git.objects import ObjectReader
from xnav.workspace.git.process import repository_of
from xnav.workspace.git.revisions import find_revision
from xnav.workspace.text import source_text


def blame(analysis: Analysis, path: str) -> list[BlameLine]:
    revision = analysis.index.revision
    if revision is None:
        return blaming.blame(analysis.root, path)
    commit = _commit_for(analysis, path)
    if commit and revision.commit:
        return blaming.blame(analysis.root, path, commit)
    # What is staged, or the old side of a diff, is no commit. Its lines are blamed as they are in HEAD.
    committed = _committed_lines(analysis, path, commit)
    blamed = blaming.blame(analysis.root, path, commit) if commit and committed is not None else []
    hunks = hunks_between(lines := analysis.lines(path), committed or [])
    in_head = (new_line_of(hunks, number) for number in range(1, len(lines) + 1))
    return [blamed[line - 1] if line and line <= len(blamed) else BlameLine(None, Location(path)) for line in in_head]


def uncommitted_hunks(analysis: Analysis, path: str) -> list[Hunk]:
    committed = _committed_lines(analysis, path, _commit_for(analysis, path))
    return [] if committed is None else hunks_between(committed, lines_of(analysis.index.read(path)))


def permalink(analysis: Analysis, location: Location) -> Permalink:
    commit = _commit_for(analysis, location.path)
    committed = _committed_lines(analysis, location.path, commit)
    if commit is None or committed is None:
        raise XnavError(f"{location.path} is not committed, so it has no permalink")
    line = new_line_of(hunks_between(analysis.lines(location.path), committed), location.line)
    if line is None:
        raise XnavError("this line is not committed, so it has no permalink")
    repository, path = repository_of(analysis.root, location.path)
    return permalinks.permalink(repository, commit, path, line)


def recent_commits(analysis: Analysis, limit: int) -> list[Commit]:
    with ObjectReader() as objects:
        head = objects.find_commit(analysis.root, "HEAD")
    return commits.recent_commits(analysis.root, head, limit) if head else []


def find_commit(analysis: Analysis, name: str) -> Commit:
    commit = find_revision(analysis.root, name).commit
    return commits.describe_commits(analysis.root, [commit])[commit]


def describe_commits(analysis: Analysis, hashes: list[str], path: str) -> dict[str, Commit]:
    return commits.describe_commits(repository_of(analysis.root, path)[0], hashes)


def _commit_for(analysis: Analysis, path: str) -> str | None:
    """The commit of the file's own repository that the navigator shows, or else that one's HEAD."""
    revision = analysis.index.revision
    repository = repository_of(analysis.root, path)[0]
    with ObjectReader() as objects:
        return commits.starting_commit(analysis.root, repository, revision.commit if revision else "", objects)


def _committed_lines(analysis: Analysis, path: str, commit: str | None) -> list[str] | None:
    repository, inner_path = repository_of(analysis.root, path)
    with ObjectReader() as objects:
        found = objects.file_at(repository, commit, inner_path) if commit else None
    if found is None:
        return None
    return lines_of(source_text(path, found[1], analysis.index.source.settings().encoding))
