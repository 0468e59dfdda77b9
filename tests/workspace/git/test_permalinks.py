import pytest

from xnav.model import XnavError
from xnav.workspace.git.permalinks import link_from_remote


def link(address, path="src/a.c"):
    return link_from_remote(address, "abc", path, 7)


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://github.com/o/p.git", "https://github.com/o/p/blob/abc/src/a.c#L7"),
        ("git@github.com:o/p.git", "https://github.com/o/p/blob/abc/src/a.c#L7"),
        ("ssh://git@ssh.github.com:443/o/p/", "https://github.com/o/p/blob/abc/src/a.c#L7"),
        ("git@gitlab.example.org:o/group/p.git", "https://gitlab.example.org/o/group/p/-/blob/abc/src/a.c#L7"),
        ("https://codeberg.org/o/p", "https://codeberg.org/o/p/src/commit/abc/src/a.c#L7"),
        ("git@bitbucket.org:o/p.git", "https://bitbucket.org/o/p/src/abc/src/a.c#lines-7"),
        ("git@git.sr.ht:~o/p", "https://git.sr.ht/~o/p/tree/abc/item/src/a.c#L7"),
        ("https://x.googlesource.com/o/p.git", "https://x.googlesource.com/o/p/+/abc/src/a.c#7"),
        ("git://git.kernel.org/pub/p.git", "https://git.kernel.org/pub/p.git/tree/src/a.c?id=abc#n7"),
        ("http://forge.example:3000/o/p.git", "http://forge.example:3000/o/p/blob/abc/src/a.c#L7"),
    ],
)
def test_each_forge_has_its_layout(address, expected):
    assert link(address) == expected


def test_both_addresses_of_azure_give_one_link():
    assert link("git@ssh.dev.azure.com:v3/o/team/p") == link("https://o@dev.azure.com/o/team/_git/p")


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
