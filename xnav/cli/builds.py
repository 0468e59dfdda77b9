"""Choosing a build on the command line, remembering it, and saying which is in force."""

import shlex
from argparse import Namespace

from xnav.cli.messages import FOUND, say, show_lines
from xnav.cli.tree import Tree
from xnav.model import BuildStatus, XnavError


def use(options: Namespace) -> int:
    """With no options, only say what is in force."""
    tree = Tree.chosen_by(options)
    if options.forget and any(tree.build):
        raise XnavError("--forget takes no other options")
    with tree.navigator() as navigator:
        if tree.build.path and (problem := navigator.build().problem):
            raise XnavError(f"nothing was remembered, as the build cannot be used ({problem})")
        if options.forget or any(tree.build):
            navigator.use_build(tree.build, remember=True)
            say(f"{'forgot the options' if options.forget else 'remembered these options'} for {tree.root}")
        show_lines(status_lines(navigator.build()))
    return FOUND


def status_lines(status: BuildStatus) -> list[str]:
    lines = [f"build         {status.path or 'none'} ({status.origin})", f"platform      {status.platform}"]
    lines += [f"options       {shlex.join(arguments)} (from {place})" for place, arguments in status.arguments]
    return lines + ([f"not used      {status.problem}"] if status.problem else [])


def status_object(status: BuildStatus) -> dict[str, object]:
    fields = {name: getattr(status, name) for name in ("kind", "path", "origin", "platform", "problem")}
    return fields | {name: value for name, value in status.options._asdict().items() if name != "path"}
