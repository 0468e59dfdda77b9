"""The address of some lines on the forge that hosts a repository."""

import re
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from xnav.model import XnavError
from xnav.workspace.git.process import run_git


class _Forge(NamedTuple):
    hosts: str
    """A regular expression that is searched for in the host's name."""
    layout: str


_FORGES = (
    _Forge(r"(^|\.)(gitlab|salsa\.debian|invent\.kde|framagit)\b", "{site}/{project}/-/blob/{commit}/{path}#L{line}"),
    _Forge(r"(^|\.)(codeberg|gitea|forgejo)\b", "{site}/{project}/src/commit/{commit}/{path}#L{line}"),
    _Forge(r"^bitbucket\.org$", "{site}/{project}/src/{commit}/{path}#lines-{line}"),
    _Forge(r"\.sr\.ht$", "{site}/{project}/tree/{commit}/item/{path}#L{line}"),
    _Forge(r"\.googlesource\.com$", "{site}/{project}/+/{commit}/{path}#{line}"),
    _Forge(r"^git\.kernel\.org$", "{site}/{project}.git/tree/{path}?id={commit}#n{line}"),
    _Forge(
        r"^dev\.azure\.com$|\.visualstudio\.com$",
        "{site}/{project}?path=/{path}&version=GC{commit}&line={line}&lineEnd={line}&lineStartColumn=1&lineEndColumn=1",
    ),
)
# GitLab, Gitea and Forgejo on hosts of their own redirect GitHub's layout to theirs.
_GITHUB_LAYOUT = "{site}/{project}/blob/{commit}/{path}#L{line}"
_SSH_HOSTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com", "ssh.dev.azure.com": "dev.azure.com"}
_SCP_FORM = re.compile(r"(?:[^/]*@)?([\w.-]+):(?!:|//)(.+)")
_HOST = re.compile(r"[\w.-]+")


def permalink(repository: str, commit: str, path: str, line: int) -> str:
    """A link to a line of a file, whose path starts at the folder `repository`."""
    prefix = run_git(repository, "rev-parse", "--show-prefix").removesuffix("\n")
    return link_from_remote(_remote_address(repository), commit, prefix + path, line)


def is_pushed(repository: str, commit: str) -> bool:
    """Whether a remote branch held the commit when it was last fetched."""
    return bool(run_git(repository, "for-each-ref", "--count=1", f"--contains={commit}", "refs/remotes"))


def link_from_remote(address: str, commit: str, path: str, line: int) -> str:
    """Only the host and the project are taken from the address, so no user name, password or token gets in."""
    site, host, project = _site_and_project(address)
    layout = next((forge.layout for forge in _FORGES if re.search(forge.hosts, host)), _GITHUB_LAYOUT)
    project, path = quote(project, safe="/~%", errors="surrogateescape"), quote(path, errors="surrogateescape")
    return layout.format(site=site, project=project, commit=commit, path=path, line=line)


def _remote_address(repository: str) -> str:
    remotes = run_git(repository, "remote").split()
    if not remotes:
        raise XnavError("the repository has no remote to link to")
    branches = run_git(repository, "for-each-ref", "--format=%(HEAD)%(upstream:remotename)", "refs/heads").split("\n")
    upstream = [line[1:] for line in branches if line.startswith("*")]
    chosen = next(name for name in (*upstream, "origin", *remotes) if name in remotes)
    return run_git(repository, "remote", "get-url", "--", chosen).strip()


def _site_and_project(address: str) -> tuple[str, str, str]:
    # The message does not repeat the address, which may hold a password.
    refusal = XnavError("the remote's address is not that of a forge")
    if short := _SCP_FORM.fullmatch(address):
        address = f"ssh://{short[1]}/{short[2]}"
    try:
        parts = urlsplit(address)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        raise refusal from None
    project = parts.path.strip("/").removesuffix(".git")
    # An `@` further on means that a password held a slash, so that part of it was taken for the host or the path.
    if not _HOST.fullmatch(host) or not project or "@" in parts.path + parts.query + parts.fragment:
        raise refusal
    host = _SSH_HOSTS.get(host, host)
    if host == "dev.azure.com" and project.startswith("v3/"):
        owner, _, name = project.removeprefix("v3/").rpartition("/")
        project = f"{owner}/_git/{name}"
    if parts.scheme in ("http", "https"):
        return f"{parts.scheme}://{host}" + (f":{port}" if port else ""), host, project
    return f"https://{host}", host, project
