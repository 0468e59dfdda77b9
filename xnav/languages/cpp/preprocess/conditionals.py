"""`#if` groups: which arms can be parsed side by side, and the condition that each stands under."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from xnav.languages.cpp.lexical import Directive, blank_directive_noise, blank_noise, to_text
from xnav.patterns import lazy_pattern

OPENERS = (b"if", b"ifdef", b"ifndef")
ALTERNATIVES = (b"elif", b"else", b"elifdef", b"elifndef")


class Arm(NamedTuple):
    start: int
    end: int
    directive: Directive | None
    """None where the text starts in the middle of the arm."""


def groups(directives: Sequence[Directive], length: int) -> list[list[Arm]]:
    """Every group of arms, inner groups first. The text may start or end inside a group."""
    done: list[list[Arm]] = []
    stack: list[list[Arm]] = []
    for directive in directives:
        if directive.word in OPENERS:
            stack.append([Arm(directive.end, length, directive)])
        elif directive.word in ALTERNATIVES or directive.word == b"endif":
            if not stack:
                stack.append([Arm(0, length, None)])
            arms = stack[-1]
            arms[-1] = arms[-1]._replace(end=directive.start)
            if directive.word == b"endif":
                done.append(stack.pop())
            else:
                arms.append(Arm(directive.end, length, directive))
    return done + stack[::-1]


def drop_clashing_arms(
    code: bytearray, data: bytes, all_groups: Sequence[list[Arm]], prefer: Sequence[int] = ()
) -> list[tuple[int, int]]:
    """Blank the arms that cannot follow one another as text, and return where they were.

    Of such a group one arm stays: the first that holds an offset of `prefer`, else the first that can be compiled.
    """
    dropped = []
    for arms in all_groups:
        if len(arms) == 1 and not _is_disabled(data, arms[0]):
            continue
        texts = [code[arm.start : arm.end].strip() for arm in arms]
        # After `if (...)` or `for (...)`, only the first of the arms would be read as the statement's body.
        is_body = bool(prefer) and code[max(0, arms[0].start - 300) : arms[0].start].rstrip().endswith((b")", b"else"))
        if all(map(_stands_alone, texts)) and not is_body:
            continue
        live = [arm for arm in arms if not _is_disabled(data, arm)]
        preferred = [arm for arm in arms if bisect_left(prefer, arm.start) < bisect_left(prefer, arm.end)]
        kept = (preferred + live)[:1]
        for arm, text in zip(arms, texts, strict=True):
            if text and arm not in kept:
                code[arm.start : arm.end] = b" " * (arm.end - arm.start)
                dropped.append((arm.start, arm.end))
    return dropped


def lopsided_arms(code: bytearray, all_groups: Sequence[list[Arm]]) -> list[int]:
    """The start of each arm that is the only one of several whose brackets do not balance."""
    found = []
    for arms in all_groups:
        unbalanced = [arm.start for arm in arms if not _is_balanced(code[arm.start : arm.end])] if len(arms) > 1 else []
        found += unbalanced if len(unbalanced) == 1 else []
    return sorted(found)


def parameter_in_each_arm(heads: bytes, name: bytes) -> list[int]:
    """Where the arms that spell a function's head in different ways declare a parameter."""
    code, directives = blank_noise(heads)
    declarator = re.compile(rb"(?<![\w$])" + re.escape(name) + rb"(?=\s*+(?:[,)\[;=]|\Z))")
    found = set()
    for arm in (arm for arms in groups(directives, len(code)) if len(arms) > 1 for arm in arms):
        head = code[arm.start : arm.end].partition(b"{")[0]
        # K&R style spells it twice, and declares it the second time.
        found.update([arm.start + match.start() for match in declarator.finditer(head)][-1:])
    return sorted(found)


def conditions(
    data: bytes, directives: Sequence[Directive], all_groups: Sequence[list[Arm]]
) -> list[tuple[int, int, str]]:
    """The span and condition of each arm, outer arms first. An include guard is no condition."""
    found = []
    for arms in all_groups:
        if _is_include_guard(data, directives, arms):
            continue
        earlier: list[str] = []
        for arm in arms:
            own = condition_of(data, arm.directive) if arm.directive else ""
            # A long `#elif` ladder would otherwise repeat itself quadratically.
            terms = [_negate(test) for test in earlier[-3:]] + ([own] if own else [])
            found.append((arm.start, arm.end, conjoin(terms)))
            earlier.append(own)
    return sorted(found)


def conjoin(terms: Sequence[str]) -> str:
    return " && ".join(f"({term})" if "||" in term and len(terms) > 1 and term[:2] != "!(" else term for term in terms)


def _is_balanced(text: bytearray) -> bool:
    return text.count(b"{") == text.count(b"}") and text.count(b"(") == text.count(b")")


def _stands_alone(text: bytearray) -> bool:
    if not text:
        return True
    if not _is_balanced(text):
        return False
    if text.find(b"}") < text.find(b"{") or text.startswith((b"else", b"{", b":")):
        return False
    return text[-1] in b";},:" or bool(_MACRO_STATEMENT.search(text[-200:]))


_MACRO_STATEMENT = lazy_pattern(rb"(?:^|[;})\n])\s*[A-Z][A-Z0-9_]+\s*\([^;{}]*\)\Z")


def _is_disabled(data: bytes, arm: Arm) -> bool:
    directive = arm.directive
    return bool(directive and directive.word == b"if" and data[directive.rest : directive.end].split()[:1] == [b"0"])


def _is_include_guard(data: bytes, directives: Sequence[Directive], arms: list[Arm]) -> bool:
    first = arms[0].directive
    if first is None or len(arms) > 1 or first not in directives[:2] or arms[0].end < directives[-1].start:
        return False
    following = directives[directives.index(first) + 1 :][:1]
    if not following or following[0].word != b"define":
        return False
    defined = data[following[0].rest : following[0].end].split()[:1]
    return bool(defined) and defined[0] in data[first.rest : first.end]


def condition_of(data: bytes, directive: Directive) -> str:
    text = " ".join(to_text(blank_directive_noise(data[directive.rest : directive.end])).split())
    if directive.word.endswith(b"ndef"):
        return f"!defined({text})"
    if directive.word.endswith(b"def"):
        return f"defined({text})"
    return "" if directive.word == b"else" else text


def _negate(test: str) -> str:
    if re.fullmatch(r"!?(\w+|defined ?\(\w+\))", test):
        return test[1:] if test[0] == "!" else "!" + test
    return f"!({test})"
