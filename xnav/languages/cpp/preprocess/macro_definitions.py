"""One `#define`, and what its text alone says about the macro's uses."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from xnav.languages.cpp.lexical import CPP_KEYWORDS, WORD_BYTES, blank_directive_noise, tokens

KEYWORDS = frozenset(word.encode() for word in CPP_KEYWORDS)


class Handover(NamedTuple):
    """A parameter that stands in the arguments of a function or of another macro."""

    parameter: int
    receiver: bytes
    position: int


class ArgumentUses(NamedTuple):
    names_member: bool = False
    """An argument is the name of a member, a tag or a label, and not a value."""
    is_acted_on: bool = False
    """An argument is assigned or called."""
    with_role: frozenset[int] = frozenset()
    """The parameters that are more than read: assigned, called, stored or pointed at."""
    pasted: frozenset[int] = frozenset()
    handovers: tuple[Handover, ...] = ()


class Macro(NamedTuple):
    parameters: tuple[bytes, ...] | None
    variadic: bool
    body: tuple[bytes, ...]
    spaces: bytes
    """For each token of the body, whether a space comes before it."""
    is_expression: bool = True
    """A use reads as a name or a call, unless a macro in `outer_names` makes it otherwise."""
    outer_names: tuple[bytes, ...] = ()
    arguments: ArgumentUses = ArgumentUses()

    @property
    def alias_of(self) -> bytes:
        """The last word of a macro that only stands for another name, such as `b`, `a::b` or `(a.b)`."""
        if self.parameters is not None:
            return b""
        inner = self.body[1:-1] if self.body[:1] == (b"(",) and self.body[-1:] == (b")",) else self.body
        inner = inner[1:] if inner[:1] == (b"::",) else inner
        are_names = all(is_word(token) and token not in KEYWORDS for token in inner[::2])
        are_links = all(token in (b"::", b".", b"->") for token in inner[1::2])
        return inner[-1] if len(inner) % 2 and are_names and are_links else b""


@lru_cache(maxsize=20_000)
def read_macro(text: bytes) -> Macro:
    """Read what follows the name in a `#define`."""
    found = list(tokens(text))
    spellings, parameters, start = [spelling for spelling, _, _ in found], None, 0
    if text[:1] == b"(":
        start = spellings.index(b")") + 1 if b")" in spellings else len(spellings)
        names = b"".join(spellings[1:start]).rstrip(b")").split(b",")
        parameters = tuple(name.removesuffix(b"...") or b"__VA_ARGS__" for name in names if name)
    spaces = bytes(is_spaced for _, _, is_spaced in found[start:])
    return Macro(parameters, b"..." in spellings[:start], tuple(spellings[start:]), spaces)


@lru_cache(maxsize=20_000)
def parse_macro(text: bytes) -> Macro:
    """The same for the parser: with its literals blanked, and with what its text says of its uses."""
    macro = read_macro.__wrapped__(blank_directive_noise(text))
    outer, parameters = _outer_tokens(macro.body), macro.parameters or ()
    return macro._replace(
        is_expression=_reads_as_expression(outer) and not _takes_template_argument(outer, parameters),
        outer_names=tuple(token for token in outer if is_word(token) and token not in parameters),
        arguments=_argument_uses(macro.body, parameters) if parameters else ArgumentUses(),
    )


@lru_cache(maxsize=20_000)
def most_telling(*texts: bytes) -> Macro | None:
    """Of one macro's `#if` variants, the one that shows the most of its arguments, else the first.

    A variant that opens or closes other braces than the first would not pair up with the first of its partner.
    """
    surpluses = [text.count(b"{") - text.count(b"}") for text in texts]
    return max(
        (parse_macro(text) for text, surplus in zip(texts, surpluses, strict=True) if surplus == surpluses[0]),
        default=None,
        key=lambda macro: (
            not _is_assembly(macro.body),
            len(set(macro.parameters or ()).intersection(macro.body)),
            b"static" not in macro.body,
            bool(macro.body),
            b"##" not in macro.body,
            macro.body[:1] == (b"__attribute__",),
        ),
    )


def is_word(token: bytes) -> bool:
    return bool(token) and token[0] in WORD_BYTES and not token[:1].isdigit() and token[-1] not in b"\"'"


_VALUE_KEYWORDS = frozenset(
    b"""sizeof alignof _Alignof _Generic true false nullptr this new delete not and or static_cast const_cast
    reinterpret_cast dynamic_cast""".split()
)
_ENDS_NO_EXPRESSION = frozenset(b", : :: * & = << > . override final".split())
_ASSIGNING = frozenset(b"= += -= *= /= %= &= |= ^= <<= >>= ++ --".split())
_BEFORE_MEMBER_NAME = frozenset(b". -> :: struct union enum goto".split())
_DEEPEST_HANDOVER = 3
"""How many of the calls around a parameter count as receiving it."""


def _is_assembly(body: tuple[bytes, ...]) -> bool:
    """Headers that assembler files share define their macros for both languages."""
    if body[:1] == (b".",):
        return b"=" not in body
    return (
        len(body) > 3
        and all(map(is_word, body[:2]))
        and body[2] == b","
        and body[0] not in KEYWORDS
        and b";" not in body
    )


def _outer_tokens(body: tuple[bytes, ...]) -> list[bytes]:
    """The tokens outside all brackets, each bracketed run shown by its opening; none if they do not balance."""
    outer, depth = [], 0
    for token in body:
        if token in b")]}":
            depth -= 1
            if depth < 0:
                return []
        elif not depth:
            outer.append(token)
        if token in b"([{":
            depth += 1
    return [] if depth else outer


def _reads_as_expression(outer: list[bytes]) -> bool:
    if outer == [b"do", b"{", b"while", b"("]:
        return True
    if not outer or outer[0] in b".,=:[<#" or outer[-1] in _ENDS_NO_EXPRESSION:
        return False
    if any(
        token in (b";", b"{", b",", b"##", b"=") or (token in KEYWORDS and token not in _VALUE_KEYWORDS)
        for token in outer
    ):
        return False
    for index, (left, right) in enumerate(pairwise(outer)):
        is_call = left == b"(" and index and is_word(outer[index - 1])
        if is_word(right) and (is_call or (is_word(left) and left not in _VALUE_KEYWORDS)):
            return False
    return True


def _takes_template_argument(outer: list[bytes], parameters: tuple[bytes, ...]) -> bool:
    triples = zip(outer, outer[1:], outer[2:], strict=False)
    return any((before, after) == (b"<", b">") and token in parameters for before, token, after in triples)


def _argument_uses(body: tuple[bytes, ...], parameters: tuple[bytes, ...]) -> ArgumentUses:
    names_member = is_acted_on = False
    with_role, pasted = set(), set()
    handovers: dict[Handover, None] = {}
    calls: list[tuple[bytes, int]] = []
    padded = (b"",) * 4 + body + (b"",) * 4
    for index, token in enumerate(body, 4):
        if token == b"(":
            calls.append((padded[index - 1], 0))
        elif token == b")":
            del calls[-1:]
        elif token == b"," and calls:
            receiver, position = calls.pop()
            calls.append((receiver, position + 1))
        elif token in parameters:
            number = parameters.index(token)
            around = [call for call in calls if is_word(call[0])][-_DEEPEST_HANDOVER:]
            handovers.update(dict.fromkeys(Handover(number, *call) for call in around))
            names_member |= padded[index - 1] in _BEFORE_MEMBER_NAME
            if padded[index + 1] == b"##" or (padded[index - 1] == b"##" and padded[index - 2] != b","):
                pasted.add(number)
                continue
            first, last = _with_own_brackets(padded, index)
            before, after = padded[first - 1], padded[last + 1]
            is_changed = before in (b"++", b"--") or (before != b"*" and after in _ASSIGNING)
            # In brackets, it may as well be the type of a cast.
            is_acted_on |= is_changed or (after == b"(" and first == index)
            is_changed |= after in (b".", b"[") and _is_part_changed(padded, before, last)
            if is_changed or after == b"(" or _is_stored_or_pointed_at(padded, first, last):
                with_role.add(number)
    return ArgumentUses(names_member, is_acted_on, frozenset(with_role), frozenset(pasted), tuple(handovers))


def _with_own_brackets(body: tuple[bytes, ...], index: int) -> tuple[int, int]:
    """The first and last token of `((parameter))`. A call's brackets are not its own."""
    first = last = index
    while body[first - 1] == b"(" and body[last + 1] == b")" and not is_word(body[first - 2]):
        first, last = first - 1, last + 1
    return first, last


def _is_part_changed(body: tuple[bytes, ...], before: bytes, last: int) -> bool:
    """Whether the members and elements that follow a token are assigned to, or have their address taken."""
    while body[last + 1] == b"." or (body[last + 1] == b"[" and b"]" in body[last + 1 :]):
        last = last + 2 if body[last + 1] == b"." else body.index(b"]", last + 1)
    return before in (b"++", b"--", b"&") or body[last + 1] in _ASSIGNING


def _is_stored_or_pointed_at(body: tuple[bytes, ...], first: int, last: int) -> bool:
    if body[last + 1] in (b"->", b".", b"["):
        return False
    earliest, earlier, before = body[first - 3 : first]
    if before == b"&":
        follows_operand = is_word(earlier) or earlier == b"]" or (earlier == b")" and earliest != b"*")
        return not follows_operand
    # The first value of the macro's own variable is only read.
    is_declaration = is_word(earlier) and (is_word(earliest) or earliest in (b")", b"*"))
    return before == b"=" and not is_declaration and body[last + 1] in (b";", b",", b")", b"}", b"")
