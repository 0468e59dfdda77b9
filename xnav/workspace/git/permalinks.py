"""The address of some lines on the forge that hosts a repository."""

import re
import subprocess
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from xnav.model import XnavError
from xnav.model.changes import Permalink
from xnav.patterns import lazy_pattern
from xnav.workspace.git.process import run_git

_SSH_SECONDS = 2


class _Forge(NamedTuple):
    hosts: str
    """A regular expression that is searched for in the host's name."""
    layout: str
    plain: str = ""
    """What asks for the source of a file that the forge would render. A rendered page has no line numbers."""


class _Remote(NamedTuple):
    scheme: str
    host: str
    port: int | None
    project: str


_FORGES = (
    _Forge(
        r"(^|\.)(gitlab|salsa\.debian|invent\.kde|framagit)\b",
        "{site}/{project}/-/blob/{commit}/{path}{plain}#L{line}",
        "?plain=1",
    ),
    _Forge(
        r"(^|\.)(codeberg|gitea|forgejo)\b",
        "{site}/{project}/src/commit/{commit}/{path}{plain}#L{line}",
        "?display=source",
    ),
    _Forge(r"^bitbucket\.org$", "{site}/{project}/src/{commit}/{path}#lines-{line}"),
    _Forge(r"\.sr\.ht$", "{site}/{project}/tree/{commit}/item/{path}{plain}#L{line}", "?view-source"),
    _Forge(r"\.googlesource\.com$", "{site}/{project}/+{plain}/{commit}/{path}#{line}", "show"),
    _Forge(r"^git\.kernel\.org$", "{site}/{project}.git/tree/{path}?id={commit}#n{line}"),
    _Forge(
        r"^dev\.azure\.com$|\.visualstudio\.com$",
        "{site}/{project}?path=/{path}&version=GC{commit}&line={line}&lineEnd={line}&lineStartColumn=1&lineEndColumn=1"
        "{plain}",
        "&_a=contents",
    ),
    # GitHub's. GitLab, Gitea and Forgejo on hosts of their own redirect this layout to theirs.
    _Forge(r"", "{site}/{project}/blob/{commit}/{path}{plain}#L{line}", "?plain=1"),
)
_WEB_HOSTS = (
    (r"^vs-ssh\.visualstudio\.com$", "dev.azure.com"),
    (r"^(?:gitolite|ra)\.kernel\.org$", "git.kernel.org"),
    (r"^(?:alt)?ssh\.(?=.+\.)", ""),
)
"""What turns the host of an SSH remote into that of the forge's web pages."""
_FORGE_WITH_A_WORD = lazy_pattern(r"(?:.+[-_.])?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)(?:[-_].*)?")
"""The usual alias for a second account, such as `github.com-work`."""
_RENDERED = lazy_pattern(
    r"\.(?:md|mdx|markdown|mdown|mkdn?|rmd|rst|adoc|asciidoc|asc|org|textile|rdoc|pod|creole|(?:media)?wiki"
    r"|csv|tsv|ipynb|svg|mmd|mermaid|geojson)$",
    re.IGNORECASE,
)
_SCP_FORM = lazy_pattern(r"(?:[^/]*@)?([\w.-]+):(?!:|//)(.+)")
_HOST = lazy_pattern(r"[\w.-]+")
_DOMAIN = lazy_pattern(r"[a-z0-9.-]+\.(?:[a-z]+|xn--[a-z0-9-]+)")
_IP_ADDRESS = lazy_pattern(r"[0-9.]+")


def permalink(repository: str, commit: str, path: str, line: int) -> Permalink:
    """A link to a line of a file, whose path starts at the folder `repository`."""
    prefix = run_git(repository, "rev-parse", "--show-prefix").removesuffix("\n")
    remote, doubt = _without_alias(_read_remote(_remote_address(repository)))
    holders = run_git(repository, "for-each-ref", "--count=1", f"--contains={commit}", "refs/remotes")
    return Permalink(_link(remote, commit, prefix + path, line), bool(holders), doubt)


def _link(remote: _Remote, commit: str, path: str, line: int) -> str:
    scheme, host, port, project = remote
    if scheme in ("http", "https"):
        site = f"{scheme}://{host}" + (f":{port}" if port else "")
    else:
        host = _web_host(host)
        site = f"https://{host}"
    if host == "dev.azure.com" and project.startswith("v3/"):
        owner, _, name = project.removeprefix("v3/").rpartition("/")
        project = f"{owner}/_git/{name}"
    forge = next(forge for forge in _FORGES if re.search(forge.hosts, host))
    return forge.layout.format(
        site=site,
        project=quote(project, safe="/~%", errors="surrogateescape"),
        commit=commit,
        path=quote(path, errors="surrogateescape"),
        plain=forge.plain if _RENDERED.search(path) else "",
        line=line,
    )


def _remote_address(repository: str) -> str:
    remotes = run_git(repository, "remote").split()
    if not remotes:
        raise XnavError("the repository has no remote to link to")
    branches = run_git(repository, "for-each-ref", "--format=%(HEAD)%(upstream:remotename)", "refs/heads").split("\n")
    upstream = [line[1:] for line in branches if line.startswith("*")]
    chosen = next(name for name in (*upstream, "origin", *remotes) if name in remotes)
    return run_git(repository, "remote", "get-url", "--", chosen).strip()


def _read_remote(address: str) -> _Remote:
    """Only the host and the project are taken from the address, so no user name, password or token gets in."""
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
    return _Remote(parts.scheme, host, port, project)


def _without_alias(remote: _Remote) -> tuple[_Remote, str]:
    """The remote under its host's true name if that is known, and what to tell the user if it has an SSH alias."""
    if "ssh" not in remote.scheme:
        return remote, ""
    named, configured = remote.host, _configured_host(remote.host)
    if configured != named and _DOMAIN.fullmatch(configured):
        is_alias = _web_host(configured) != _web_host(named)
        return remote._replace(host=configured), f"{named} is an SSH alias of {configured}" if is_alias else ""
    forge = _FORGE_WITH_A_WORD.fullmatch(named)
    guess = forge[1] if forge else _web_host(named)
    if guess == _web_host(named) and (_DOMAIN.fullmatch(named) or _IP_ADDRESS.fullmatch(named)):
        return remote, ""
    return remote._replace(host=guess), f"{named} seems to be an SSH alias, so the link's host may be wrong"


def _configured_host(host: str) -> str:
    """The name that the user's SSH settings give a host. `ssh -G` only prints them, and connects to nothing."""
    command = ["ssh", "-G", "-o", "CanonicalizeHostname=no", "--", host]
    try:
        settings = subprocess.run(command, input=b"", capture_output=True, timeout=_SSH_SECONDS).stdout
    except (OSError, subprocess.TimeoutExpired):
        return host
    found = re.search(rb"^hostname ([\w.-]+)$", settings, re.MULTILINE)
    return found[1].decode().lower() if found else host


def _web_host(host: str) -> str:
    for pattern, replacement in _WEB_HOSTS:
        host = re.sub(pattern, replacement, host)
    return host
