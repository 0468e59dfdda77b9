"""From a function as a log spells it to its qualified name and the types of its parameters."""

import re
from typing import NamedTuple

from xnav.patterns import lazy_pattern

_NOISE = lazy_pattern(
    r"(?:\(anonymous namespace\)|\{anonymous\}|`anonymous namespace')::|\[abi:\w+\]| ?\[(?:clone|inlined|opt)[^\]]*\]"
    r"|^(?:non-virtual|virtual|covariant return) thunk to |^(?:public|protected|private): "
)
# `.isra.0`, `.cold` and `.llvm.123` mark the compiler's copies and pieces, and `@plt` the linker's.
_COPY_SUFFIX = lazy_pattern(r"^([\w$]+)[.@][\w.@]*$")
_OPERATOR = r"operator ?(?:\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[-+*/%^&|~!=<>,]+?(?=[(<]| <|$)| [^(]*)"
_TOKEN = lazy_pattern(rf"\b{_OPERATOR}|\{{[^{{}}]*\}}|->|[\w$]+|::|\S| ")
_QUALIFIERS = frozenset({"const", "volatile", "struct", "class", "enum", "union", "signed", "__ptr64"})


class LoggedFunction(NamedTuple):
    qualified: str
    parameters: tuple[str, ...] | None
    """None if the log does not give them."""


def read_function(spelled: str) -> LoggedFunction:
    """A lambda or a local class gives the function that holds it. The name is empty if there is none."""
    if re.match(r"_?_Z|\?\S+@", spelled):
        import demangle

        spelled = demangle.demangle(spelled.partition("@")[0] if spelled[0] == "_" else spelled)
    spelled = _COPY_SUFFIX.sub(r"\1", _NOISE.sub("", spelled))
    name, depth = "", 0
    for token in _TOKEN.finditer(spelled):
        text = token[0]
        if text == "(" and not depth and name != "decltype":
            return LoggedFunction(name, split_parameters(spelled[token.start() :]))
        depth += (text in "<(") - (text in ">)")
        if depth or text in ">)":
            continue
        if text in " *&":
            # What came so far was the return type, unless template arguments follow an operator.
            name = name if spelled.startswith("<", token.end()) else ""
        else:
            name += text
    return LoggedFunction(name if re.fullmatch(rf"(?:[\w$]+::)*(?:~?[\w$]+|{_OPERATOR})", name) else "", None)


def split_parameters(text: str) -> tuple[str, ...] | None:
    """The parameters in the brackets with which a text starts. None where a debugger shows values in their place."""
    parameters, depth = [""], 0
    for character in text:
        depth += (character in "<([") - (character in ">)]")
        if not depth:
            break
        if character == "," and depth == 1:
            parameters.append("")
        else:
            parameters[-1] += character
    parameters[0] = parameters[0].removeprefix("(")
    if depth or re.match(r"[\w@]+=", parameters[0]):
        return None
    return () if parameters in ([""], ["void"]) else tuple(parameter.strip() for parameter in parameters)


def same_type(logged: str, declared: str) -> bool:
    """By spelling alone, so an alias in the source never fits."""
    return _type_words(logged) == _type_words(declared)


def _type_words(text: str) -> list[str]:
    """In any order, and without scopes and template arguments, which a log spells in full and the source does not."""
    bare = re.sub(r"<.*>|=.*", "", text)
    words = set(re.findall(r"[\w$]++(?!::)|[*&]", bare)) - _QUALIFIERS
    return sorted(words - {"int"} if words & {"unsigned", "long", "short"} else words)
