"""From what the user calls a change to its two sides, and the files that differ between them."""

from typing import NamedTuple

from xnav.model import XnavError
from xnav.workspace.git.diffs import (
    NO_COMMIT,
    ON_DISK,
    STAGED,
    FileVersions,
    TreeDiff,
    diff_commits,
    diff_work_tree,
    staged_files,
    untracked_files,
)
from xnav.workspace.git.objects import ObjectReader
from xnav.workspace.git.process import run_git
from xnav.workspace.git.revisions import Revision, is_shallow, resolve_commit

WORK_TREE = Revision("the work tree", "", ON_DISK)


class Comparison(NamedTuple):
    title: str
    old: Revision
    new: Revision
    files: dict[str, FileVersions]
    commit: str = ""
    """The commit whose change this is, if it is that of one."""
    notices: tuple[str, ...] = ()
    """What the user should know to trust the answer."""


def compare_work_tree(root: str, objects: ObjectReader, since: str = "") -> Comparison:
    """The work tree and its untracked files, against HEAD or its merge base with the revision `since`."""
    if since:
        ends = (resolve_commit(root, name, objects) for name in (since, "HEAD"))
        title, old_name, old = f"since {since}", f"the merge base with {since}", _merge_base(root, since, *ends)
    else:
        title, old_name, old = "uncommitted changes", "HEAD", objects.find_commit(root, "HEAD") or NO_COMMIT
    staged = staged_files(root)
    diff = diff_work_tree(root, old, staged)
    for path in untracked_files(root):
        diff.files[path] = FileVersions(diff.files[path].old if path in diff.files else None, ON_DISK)
    conflicts = sorted({each.path for each in staged if each.is_in_conflict})
    notices = [f"{path} has an unresolved conflict; both sides of it count as code" for path in conflicts]
    return _comparison(title, old_name, old, WORK_TREE, diff, notices)


def compare_staged(root: str, objects: ObjectReader) -> Comparison:
    head = objects.find_commit(root, "HEAD") or NO_COMMIT
    new = Revision("what is staged", "", STAGED)
    return _comparison("staged changes", "HEAD", head, new, diff_commits(root, head, STAGED), [])


def compare_commits(root: str, spelled: str, objects: ObjectReader) -> Comparison:
    """A commit against its first parent, or `A..B` or `A...B` as `git diff` reads them."""
    # A search of the messages, such as `:/wait...`, is one commit whatever dots it holds.
    if ".." not in spelled or objects.find_commit(root, spelled):
        return _compare_with_parent(root, spelled, objects)
    dots = "..." if "..." in spelled else ".."
    old_name, _, new_name = spelled.partition(dots)
    old_name, new_name = old_name or "HEAD", new_name or "HEAD"
    old, new = resolve_commit(root, old_name, objects), resolve_commit(root, new_name, objects)
    if dots == "...":
        old = _merge_base(root, spelled, old, new)
        old_name = f"the merge base of {spelled}"
    return _comparison(spelled, old_name, old, Revision(new_name, new, new), diff_commits(root, old, new), [])


def revision_before(name: str, commit: str, new: Revision, files: dict[str, FileVersions]) -> Revision:
    """The old side of a change. Told as the new side with those files put back, it costs no second look at the disk."""
    return Revision(name, commit, new.base, {path: versions.old for path, versions in files.items()})


def _compare_with_parent(root: str, name: str, objects: ObjectReader) -> Comparison:
    commit = resolve_commit(root, name, objects)
    parent = next(iter(objects.parents(root, commit)), NO_COMMIT)
    if parent != NO_COMMIT and not objects.find_commit(root, parent):
        raise XnavError(f"{name}: this shallow clone lacks the commit's parent; `git fetch --deepen 1` gets it")
    diff = diff_commits(root, parent, commit)
    return _comparison(name, f"{name}^", parent, Revision(name, commit, commit), diff, [])._replace(commit=commit)


def _merge_base(root: str, spelled: str, one: str, other: str) -> str:
    try:
        return run_git(root, "merge-base", one, other).strip()
    except XnavError:
        where = " in this shallow clone" if is_shallow(root) else ""
        raise XnavError(f"{spelled}: the two commits have no common ancestor{where}") from None


def _comparison(title: str, old_name: str, old: str, new: Revision, diff: TreeDiff, notices: list[str]) -> Comparison:
    files = {path: versions for path, versions in sorted(diff.files.items()) if versions.old != versions.new}
    notices += [f"the submodule {path} changed, but its commits are not at hand" for path in diff.missing_submodules]
    before = revision_before(old_name, "" if old == NO_COMMIT else old, new, files)
    return Comparison(title, before, new, files, notices=tuple(notices))
