"""The options that choose a build: those of the command line, those that `xnav use` remembers, and the tree's own."""

import os
import re

from xnav.model import BuildOptions, XnavError
from xnav.workspace.build.finding import NO_BUILD, tree_path
from xnav.workspace.cache import INDEX_SUFFIX, data_folder, index_path
from xnav.workspace.text import describe

_VERSION = 1


def combined(weaker: BuildOptions, stronger: BuildOptions) -> BuildOptions:
    """Both sets of options. Where they disagree, the stronger counts."""
    overridden = {macro_name(each) for each in (*stronger.defines, *stronger.undefines)}
    return BuildOptions(
        path=stronger.path or weaker.path,
        defines=(*(each for each in weaker.defines if macro_name(each) not in overridden), *stronger.defines),
        undefines=(*(each for each in weaker.undefines if each not in overridden), *stronger.undefines),
        include_folders=tuple(dict.fromkeys(stronger.include_folders + weaker.include_folders)),
        prefer=tuple(dict.fromkeys(stronger.prefer + weaker.prefer)),
        with_folders=tuple(dict.fromkeys(stronger.with_folders + weaker.with_folders)),
    )


def with_tree_paths(root: str, options: BuildOptions) -> BuildOptions:
    """The options with each path in its one spelling, which for the root itself is `.`."""
    return options._replace(
        path=options.path and (options.path if options.path == NO_BUILD else tree_path(root, options.path) or "."),
        include_folders=tuple(tree_path(root, each) or "." for each in options.include_folders),
        prefer=tuple(tree_path(root, each) or "." for each in options.prefer),
        with_folders=tuple(tree_path(root, each) or "." for each in options.with_folders),
    )


def macro_name(definition: str) -> str:
    return definition.partition("=")[0].partition("(")[0]


def check_macros(options: BuildOptions) -> None:
    for name in (*map(macro_name, options.defines), *options.undefines):
        if not re.fullmatch(r"(?!\d)[\w$]+", name):
            raise XnavError(f"{name!r} is not the name of a macro")


def as_arguments(options: BuildOptions) -> list[str]:
    """The options as they are written on the command line."""
    return [
        *(("--build", options.path) if options.path else ()),
        *(f"-D{each}" for each in options.defines),
        *(f"-U{each}" for each in options.undefines),
        *(f"-I{each}" for each in options.include_folders),
        *(word for each in options.prefer for word in ("--prefer", each)),
        *(word for each in options.with_folders for word in ("--with", each)),
    ]


def remembered_options(root: str) -> BuildOptions:
    path = _remembered_file(root)
    if not os.path.exists(path):
        return BuildOptions()
    import json

    try:
        with open(path, "rb") as file:
            document = json.load(file)
        if document["version"] > _VERSION:
            raise XnavError(f"{path} is from a newer xnav; `xnav use --forget` removes it")
        document.setdefault("with_folders", [])  # The first release had no such option.
        lists = (tuple(map(str, document[name])) for name in BuildOptions._fields[1:])
        return BuildOptions(str(document["path"]), *lists)
    except OSError as error:
        raise XnavError(f"{path}: {describe(error)}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise XnavError(f"{path} is damaged; `xnav use --forget` removes it") from None


def remember_options(root: str, options: BuildOptions) -> None:
    """Empty options are remembered by forgetting."""
    from xnav.workspace.userdata_files import locked, replace_json

    path = _remembered_file(root)
    if not any(options) and not os.path.lexists(path):
        return
    with locked(path):
        if any(options):
            replace_json(path, {"version": _VERSION, "root": root, **options._asdict()})
        else:
            os.remove(path)


def _remembered_file(root: str) -> str:
    name = os.path.basename(index_path(root)).removesuffix(INDEX_SUFFIX)
    return os.path.join(data_folder(), "builds", f"{name}.json")
