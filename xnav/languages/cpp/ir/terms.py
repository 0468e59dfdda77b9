"""The search terms through which the index finds a file's declarations.

A name that is declared in a namespace is its own term. Other terms have one of the prefixes below, which no
identifier can start with.
"""

from collections.abc import Iterator

from xnav.languages.cpp.ir.declarations import Decl
from xnav.languages.cpp.ir.written import WrittenType, plain_name

MEMBER = "0"
"""Before a name that is declared in a class or defined out of line."""
BASE = "1"
"""Before a name in a base list or an alias."""
USING = "2using"
"""The whole term of a file that has using-directives."""
OPENS = "3"
"""Before a name of which the file only opens the global namespace."""


def term(name: str) -> str:
    """The one word under which a name is filed: an operator's or destructor's has other characters."""
    if name.isidentifier():
        return name
    return "".join(each if each.isalnum() or each == "_" else f"_{ord(each):x}" for each in name)


def base_terms(written: WrittenType) -> Iterator[str]:
    """The terms of the classes that a base or an alias may lead to: its names, and those in its template arguments."""
    match written:
        case ("name" | "tag", name):
            for identifier, arguments in name:
                if identifier and isinstance(identifier, str):
                    yield term(identifier)
                for argument in arguments or ():
                    yield from base_terms(argument)
        case ("const" | "pack", inner):
            yield from base_terms(inner)


def default_base_terms(template: Decl) -> list[str]:
    """The terms in the defaults of those parameters that a class template derives from."""
    detail = template.detail
    defaults = (parameter.default for parameter in detail.template if plain_name(parameter.name) in detail.bases)
    return [name for default in defaults if default for name in base_terms(default)]
