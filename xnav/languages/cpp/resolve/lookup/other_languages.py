"""The names that reach C from other languages by way of the build, and not through an `#include` of the tree."""

from xnav.languages.cpp.ir.declarations import CONFIGURED, GENERATED, Decl
from xnav.languages.cpp.ir.terms import term
from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.memo import cached
from xnav.workspace.file_kinds import FileKind, file_kind, made_from


def options(context: Context, name: str) -> list[Decl]:
    """Kconfig's entries for a macro. The build defines it in every file, and all its entries are one option."""
    if not name.startswith("CONFIG_"):
        return []
    return [decl for decl in _declared_in(context, ("kconfig",), name) if decl.flags & CONFIGURED]


def in_templates(context: Context, macro: Decl) -> list[Decl]:
    """For a macro of a header such as `config.h`, the lines of the template that the header was made from."""
    header = macro.path.rpartition("/")[2]
    if not context.has_template(header, macro.name):
        return []
    decls = _declared_in(context, ("header template",), macro.name)
    return [decl for decl in decls if decl.kind == "macro" and made_from(decl.path).rpartition("/")[2] == header]


def generated(context: Context, name: str) -> list[Decl]:
    """TableGen's records and a grammar's tokens."""
    return [decl for decl in _declared_in(context, ("tablegen", "yacc"), name) if decl.flags & GENERATED]


@cached
def _declared_in(context: Context, kinds: tuple[FileKind, ...], name: str) -> list[Decl]:
    spelling = context.may_declare(name, among=())
    paths = {path for path in spelling if not path.endswith((".c", ".h")) and file_kind(path) in kinds}
    return [decl for path in context.declaring_among(paths, term(name)) for decl in context.named(path, name)]
