"""Choosing the source file through which a header is compiled."""

import posixpath
from collections.abc import Iterable

from xnav.indexing.compilation.build import Build
from xnav.indexing.view import View
from xnav.languages import dependencies
from xnav.model.rows import is_test_path
from xnav.workspace.build.platforms import Fit, shared_folders
from xnav.workspace.file_kinds import is_c, is_source

DEEPEST_SEARCH = 8
HEADERS_FOLLOWED = 4
"""At each step up, this many of the headers that include a file are followed to their own includers."""
SOURCES_CHECKED = 12


def including_source(view: View, build: Build, path: str) -> str | None:
    """The likeliest source file that includes a file at any depth."""
    if path not in view.slots:
        return None
    layer, seen, fallback, is_for_tests = [path], {path}, None, is_test_path(path)
    for _ in range(DEEPEST_SEARCH):
        build.recorder.note([*map(dependencies.includers_of, layer)])
        includers = likeliest_users(build, path, {each for header in layer for each in view.includers(header)} - seen)
        seen.update(includers)
        # A C++20 module that wraps a header compiles it in a way of its own.
        includers = [each for each in includers if each not in view.providing_modules] or includers
        # A test may set macros to try what the product never compiles.
        sources = [each for each in includers if is_source(each) and is_c(each) and is_test_path(each) <= is_for_tests]
        if host := first_in_the_build(build, path, sources):
            return host
        fallback = fallback or next(filter(is_source, includers), None)
        layer = [each for each in includers if not is_source(each)][:HEADERS_FOLLOWED]
        if not layer:
            break
    return fallback


def likeliest_users(build: Build, path: str, users: Iterable[str]) -> list[str]:
    """The files that are likeliest to be compiled into one program with `path` come first."""
    seen_from = build.command(path).viewpoint
    listed = build.database.flags_of_file if build.database else {}
    folders, stem = path.split("/")[:-1], posixpath.basename(path).partition(".")[0]

    def unlikeliness(user: str) -> tuple[bool, bool, bool, bool, tuple[bool, ...], int, int, str]:
        is_namesake = posixpath.basename(user).partition(".")[0] == stem
        is_foreign, is_apart = seen_from.fit(user) is Fit.FOREIGN, seen_from.is_apart(user, path)
        distance, nearness = seen_from.distance(user), shared_folders(folders, user)
        return user not in listed, is_foreign, is_apart, not is_namesake, distance, -nearness, user.count("/"), user

    return sorted(users, key=unlikeliness)


def first_in_the_build(build: Build, path: str, sources: list[str]) -> str | None:
    """The first of some `likeliest_users` that is for the same platform and program, and is not left out."""
    seen_from = build.command(path).viewpoint
    for source in sources[:SOURCES_CHECKED]:
        if build.database is None and (seen_from.fit(source) is Fit.FOREIGN or seen_from.is_apart(source, path)):
            break
        if build.compiles(source) is not False:
            return source
    return None
