"""Resolved types as text."""

from xnav.languages.cpp.resolve.context import Context
from xnav.languages.cpp.resolve.entities import identity
from xnav.languages.cpp.resolve.inference import standard_library
from xnav.languages.cpp.resolve.types import (
    Builtin,
    ClassType,
    Constant,
    EnumType,
    Outside,
    Pointer,
    Type,
    components,
    flattened,
)


def spell(context: Context, of: Type) -> str:
    """Empty if the type is not known."""
    const = "const " * of.const
    if isinstance(of, Pointer):
        target = spell(context, of.target)
        return target and target + " *"
    if short := standard_library.short_name(of):
        return const + short
    if isinstance(of, (ClassType, EnumType)):
        arguments = [spell(context, each) or "?" for each in flattened(components(of))]
        return const + identity.qualified_name(context, of.decl) + (f"<{', '.join(arguments)}>" if arguments else "")
    if isinstance(of, Builtin):
        return const + of.spelling
    if isinstance(of, Outside):
        return const + of.name
    if isinstance(of, Constant):
        return str(of.value).lower() if isinstance(of.value, bool) else str(of.value)
    return ""
