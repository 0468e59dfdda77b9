"""The search language, which is OpenGrok's: text in, a tree of terms out."""

import re
from typing import Literal, NamedTuple, get_args

from xnav.model import Kind, QueryError, Role
from xnav.patterns import lazy_pattern

MAX_LENGTH = 4000
MAX_NESTING = 50

HIT_FIELDS = ("defs", "refs", "full")
ROW_FIELDS = ("role", "kind", "in")
FIELDS = (*HIT_FIELDS, "path", "type", "hist", *ROW_FIELDS)
CHOICES: dict[str, tuple[str, ...]] = {
    "role": get_args(Role),
    "kind": (*get_args(Kind), "member", "argument"),
    "type": ("c", "cxx", "cpp", "c++"),
}

Form = Literal["word", "phrase", "wildcard", "regex", "fuzzy"]


class Term(NamedTuple):
    field: str
    form: Form
    text: str
    """Without quotes and escapes. A wildcard is in `fnmatch`'s syntax."""
    distance: int = 0
    """What follows `~`: the edits that a fuzzy word allows, or the moves that a phrase does."""
    position: int = 0


class Group(NamedTuple):
    operator: Literal["and", "or", "not"]
    parts: tuple["Node", ...]


Node = Term | Group

_FIELD = lazy_pattern(r"([A-Za-z]+):(?:(?!:)|(?=::))")
_OPERATORS = {"AND": "and", "&&": "and", "OR": "or", "||": "or", "NOT": "not"}
_OPERATOR = lazy_pattern(r"(?:AND|OR|NOT)(?![^\s()\"])|&&|\|\|")
_PHRASE = lazy_pattern(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
_REGEX = lazy_pattern(r"/((?:[^/\\]|\\.)*)/(?![^\s)&|^])", re.DOTALL)
# An operator's name is one word in spite of its punctuation, and so is `name()`.
_WORD = lazy_pattern(r"(?:\boperator(?:&&|\|\||\(\))|\\.|(?!&&|\|\|)[^\s()\"\\])+(?:\(\))?", re.DOTALL)
_OPERATOR_NAME = lazy_pattern(r"\boperator(?:\*=?|->\*|~|\(\))$")
_DISTANCE = lazy_pattern(r"~([0-9]{0,9})")
# Rows are not ranked, so a boost changes nothing.
_BOOST = lazy_pattern(r"\^[0-9]+(?:\.[0-9]+)?(?![^\s)&|])")
_RANGE = lazy_pattern(r"[\[{]\s*+(?:\"[^\"]*+\"|\S++)\s++TO\s[^\]}]*+[\]}]")


def parse(query: str) -> Node:
    if len(query) > MAX_LENGTH:
        raise QueryError(f"a query may have {MAX_LENGTH:,} characters", MAX_LENGTH)
    parser = _Parser(query)
    node = parser.alternatives("full", 0)
    if parser.next_character():
        raise QueryError("this ) closes nothing", parser.position)
    return node


def terms(node: Node) -> list[Term]:
    return [node] if isinstance(node, Term) else [term for part in node.parts for term in terms(part)]


class _Parser:
    """NOT binds tightest, then AND (which a space also means), then OR. A `+` or `-` term binds its whole group."""

    def __init__(self, query: str) -> None:
        self.query = query
        self.position = 0

    def next_character(self) -> str:
        while self.query[self.position : self.position + 1].isspace():
            self.position += 1
        return self.query[self.position : self.position + 1]

    def alternatives(self, field: str, depth: int) -> Node:
        runs = [self._signed_factors(field, depth)]
        while self._take_operator("or"):
            runs.append(self._signed_factors(field, depth))
        if len(runs) == 1:
            return _group("and", [node for _, node in runs[0]])
        choices: list[Node] = []
        for_all_choices: list[Node] = []
        for run in runs:
            # As in Lucene, the `+` of `+a OR +b` says nothing.
            binding_signs = ("-", "+") if any(not sign for sign, _ in run) else ("-",)
            for_all_choices += [node for sign, node in run if sign in binding_signs]
            if own := [node for sign, node in run if sign not in binding_signs]:
                choices.append(_group("and", own))
        return _group("and", [_group("or", choices), *for_all_choices] if choices else for_all_choices)

    def _signed_factors(self, field: str, depth: int) -> list[tuple[str, Node]]:
        """The factors up to the next OR, each with its `+` or `-` if it has one."""
        factors = [(self._sign(), self._factor(field, depth))]
        while self.next_character() not in ("", ")") and self._operator() != "or":
            self._take_operator("and")
            factors.append((self._sign(), self._factor(field, depth)))
        return factors

    def _sign(self) -> str:
        character = self.next_character()
        return character if character in ("+", "-") and not self.query.startswith("->", self.position) else ""

    def _factor(self, field: str, depth: int) -> Node:
        character = self.next_character()
        start = self.position
        if depth > MAX_NESTING:
            raise QueryError(f"a query may nest {MAX_NESTING} deep", start)
        if character in ("", ")") or self._operator() in ("and", "or"):
            raise QueryError("a term is missing here", start)
        if self._take_operator("not"):
            return Group("not", (self._factor(field, depth + 1),))
        if character == "!" or self._sign():
            self.position += 1
            part = self._factor(field, depth + 1)
            return part if character == "+" else Group("not", (part,))
        if named := self._take(_FIELD):
            field = named[1].lower()
            if field not in FIELDS:
                raise QueryError(f"no field '{named[1]}'; the fields are {', '.join(FIELDS)}", start)
            if self.next_character() in ("", ")") or self._operator():
                raise QueryError(f"'{field}:' needs a value", start + len(named[0]))
        if self.next_character() != "(":
            term = self._term(field)
            self._take(_BOOST)
            return _checked(term)
        opening = self.position
        self.position += 1
        inner = self.alternatives(field, depth + 1)
        if self.next_character() != ")":
            raise QueryError("this ( is never closed", opening)
        self.position += 1
        self._take(_BOOST)
        return inner

    def _term(self, field: str) -> Term:
        start = self.position
        if _RANGE.match(self.query, start):
            raise QueryError("a range is not supported; use a wildcard or a /regular expression/", start)
        if self.query[start] == '"':
            phrase = self._take(_PHRASE)
            if not phrase:
                raise QueryError('this " is never closed', start)
            distance = self._take(_DISTANCE)
            return Term(field, "phrase", _unescaped(phrase[1]), int(distance[1] or 0) if distance else 0, start)
        if self.query[start] == "/":
            if expression := self._take(_REGEX):
                return Term(field, "regex", expression[1], 0, start)
            if field != "path":
                raise QueryError("this regular expression has no closing /", start)
        word = self._take(_WORD)
        if self.query[self.position :] == "\\" or not word:
            raise QueryError("nothing follows this \\", self.position)
        return _word_term(field, word[0], start)

    def _operator(self) -> str:
        self.next_character()
        found = _OPERATOR.match(self.query, self.position)
        return _OPERATORS[found[0]] if found else ""

    def _take_operator(self, wanted: str) -> bool:
        return self._operator() == wanted and bool(self._take(_OPERATOR))

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.query, self.position):
            self.position = found.end()
        return found


def _word_term(field: str, raw: str, start: int) -> Term:
    if _OPERATOR_NAME.search(raw):
        return Term(field, "word", _unescaped(raw), 0, start)
    raw = _BOOST.sub("", raw).removesuffix("()")
    if field != "path" and (fuzzy := re.fullmatch(r"(.*[^\\])~([0-9]{0,9})", raw, re.DOTALL)):
        if int(fuzzy[2] or 2) > 2:
            raise QueryError("a fuzzy word may differ by 2 edits at most", start + fuzzy.start(2))
        return Term(field, "fuzzy", _unescaped(fuzzy[1]), int(fuzzy[2] or 2), start)
    pieces = re.findall(r"\\.|.", raw, re.DOTALL)
    if "*" not in pieces and "?" not in pieces:
        return Term(field, "word", _unescaped(raw), 0, start)
    glob = (f"[{piece[-1]}]" if piece in ("\\*", "\\?", "\\[", "[") else piece[-1] for piece in pieces)
    return Term(field, "wildcard", "".join(glob), 0, start)


def _checked(term: Term) -> Term:
    if not term.text.strip():
        raise QueryError("this term is empty", term.position)
    if term.field in CHOICES:
        if term.form not in ("word", "phrase") or term.text.lower() not in CHOICES[term.field]:
            raise QueryError(f"'{term.field}:' takes one of {', '.join(CHOICES[term.field])}", term.position)
        return term._replace(text=term.text.lower())
    if term.field == "hist" and term.form not in ("word", "phrase"):
        raise QueryError("'hist:' takes a word or a phrase", term.position)
    return term


def _group(operator: Literal["and", "or"], parts: list[Node]) -> Node:
    flat: list[Node] = []
    for part in parts:
        flat.extend(part.parts if isinstance(part, Group) and part.operator == operator else [part])
    return flat[0] if len(flat) == 1 else Group(operator, tuple(flat))


def _unescaped(raw: str) -> str:
    return re.sub(r"\\(.)", r"\1", raw, flags=re.DOTALL)
