import os

import pytest

from xnav.model import XnavError
from xnav.workspace.git.permalinks import _link, _read_remote, permalink


def link(address, path="src/a.c"):
    return _link(_read_remote(address), "abc", path, 7)


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://github.com/o/p.git", "https://github.com/o/p/blob/abc/src/a.c#L7"),
        ("git@github.com:o/p.git", "https://github.com/o/p/blob/abc/src/a.c#L7"),
        ("ssh://git@ssh.github.com:443/o/p/", "https://github.com/o/p/blob/abc/src/a.c#L7"),
        ("git@gitlab.example.org:o/group/p.git", "https://gitlab.example.org/o/group/p/-/blob/abc/src/a.c#L7"),
        ("https://codeberg.org/o/p", "https://codeberg.org/o/p/src/commit/abc/src/a.c#L7"),
        ("git@bitbucket.org:o/p.git", "https://bitbucket.org/o/p/src/abc/src/a.c#lines-7"),
        ("ssh://git@altssh.bitbucket.org:443/o/p.git", "https://bitbucket.org/o/p/src/abc/src/a.c#lines-7"),
        ("ssh://git@altssh.gitlab.com:443/o/p.git", "https://gitlab.com/o/p/-/blob/abc/src/a.c#L7"),
        ("git@ssh.gitlab.example.org:o/p.git", "https://gitlab.example.org/o/p/-/blob/abc/src/a.c#L7"),
        ("ssh://git@forge.example:2222/o/p.git", "https://forge.example/o/p/blob/abc/src/a.c#L7"),
        ("git@gitolite.kernel.org:pub/p", "https://git.kernel.org/pub/p.git/tree/src/a.c?id=abc#n7"),
        ("git@git.sr.ht:~o/p", "https://git.sr.ht/~o/p/tree/abc/item/src/a.c#L7"),
        ("https://x.googlesource.com/o/p.git", "https://x.googlesource.com/o/p/+/abc/src/a.c#7"),
        ("git://git.kernel.org/pub/p.git", "https://git.kernel.org/pub/p.git/tree/src/a.c?id=abc#n7"),
        ("http://forge.example:3000/o/p.git", "http://forge.example:3000/o/p/blob/abc/src/a.c#L7"),
    ],
)
def test_each_forge_has_its_layout(address, expected):
    assert link(address) == expected


@pytest.mark.parametrize("host", ["ssh.dev.azure.com", "vs-ssh.visualstudio.com"])
def test_each_address_of_azure_gives_one_link(host):
    assert link(f"git@{host}:v3/o/team/p") == link("https://o@dev.azure.com/o/team/_git/p")


@pytest.mark.parametrize(
    ("host", "path", "ending"),
    [
        ("github.com", "README.md", "/README.md?plain=1#L7"),
        ("gitlab.com", "doc/A.RST", "/doc/A.RST?plain=1#L7"),
        ("codeberg.org", "a.md", "/a.md?display=source#L7"),
        ("git.sr.ht", "a.md", "/a.md?view-source#L7"),
        ("x.googlesource.com", "a.md", "/+show/abc/a.md#7"),
        ("github.com", "a.md/b.c", "/a.md/b.c#L7"),
    ],
)
def test_a_rendered_file_is_linked_as_source(host, path, ending):
    assert link(f"https://{host}/o/p", path).endswith(ending)


@pytest.mark.parametrize(
    ("named", "configured", "host", "doubt"),
    [
        ("work", "ssh.github.com", "github.com", "work is an SSH alias of ssh.github.com"),
        ("work", "work", "work", "work seems to be an SSH alias, so the link's host may be wrong"),
        ("github.com-me", "", "github.com", "github.com-me seems to be an SSH alias, so the link's host may be wrong"),
        ("github.com", "ssh.github.com", "github.com", ""),
        ("ssh.github.com", "ssh.github.com", "github.com", ""),
        ("forge.example", "192.0.2.1", "forge.example", ""),
    ],
)
def test_an_ssh_alias_is_resolved_and_named(make_repository, tmp_path, monkeypatch, named, configured, host, doubt):
    repository = make_repository({"a.c": "int a;\n"})
    repository.git("remote", "add", "origin", f"git@{named}:o/p.git")
    (tmp_path / "ssh").write_text(f"#!/bin/sh\necho user git; echo hostname {configured}\n")
    (tmp_path / "ssh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    found = permalink(str(repository.root), "HEAD", "a.c", 1)
    assert (found.address, found.doubt) == (f"https://{host}/o/p/blob/HEAD/a.c#L1", doubt)


def test_a_path_is_escaped():
    assert link("git@github.com:o/p", "a b/c#.c").endswith("/a%20b/c%23.c#L7")


@pytest.mark.parametrize(
    "address",
    [
        "https://me:secret@github.com/o/p.git",
        "https://secret@github.com/o/p.git",
        "https://me:sec@ret@github.com/o/p.git",
        "https://github.com/o/p.git?token=secret",
        "secret@github.com:o/p.git",
        "me:secret@github.com:o/p.git",
    ],
)
def test_credentials_stay_out(address):
    assert link(address) == "https://github.com/o/p/blob/abc/src/a.c#L7"


@pytest.mark.parametrize(
    "address",
    [
        "/srv/secret.git",
        "../secret",
        "file:///srv/secret",
        "ext::run secret",
        "https://me:12/secret@github.com/o/p",
        "https://me:secret#1@github.com/o/p",
    ],
)
def test_other_addresses_are_refused_without_being_repeated(address):
    with pytest.raises(XnavError, match="not that of a forge") as refusal:
        link(address)
    assert "secret" not in str(refusal.value)
