"""Highlighting by Pygments, for every language but C and C++."""

from collections.abc import Iterator
from functools import cache, lru_cache

from pygments import token as pygments_token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
from pygments.util import ClassNotFound

from xnav.languages.interface import Highlighter, Token, TokenKind
from xnav.patterns import lazy_pattern

BLOCK_LINES = 1000
"""A lexer must start at the top, so a long file is lexed in blocks, and showing its end lexes only the last."""
LONGEST_LEXED_LINE = 2000
"""Some lexers take quadratic time on a minified line."""

_BLOCKS_KEPT = 4
_SAMPLE_CHARACTERS = 4000
_WORD = lazy_pattern(r"\w+")
_INTERPRETER = lazy_pattern(r"#!\s*+(?:\S*/)?(?:env\s++(?>-\S++\s++)*+)?([A-Za-z]++)")
_KINDS: list[tuple[pygments_token._TokenType, TokenKind]] = [
    (pygments_token.Comment.Preproc, "directive"),
    (pygments_token.Comment, "comment"),
    (pygments_token.String, "string"),
    (pygments_token.Number, "number"),
    (pygments_token.Keyword.Type, "type"),
    (pygments_token.Keyword, "keyword"),
    (pygments_token.Operator.Word, "keyword"),
    (pygments_token.Name.Tag, "keyword"),
    (pygments_token.Name.Attribute, "directive"),
    (pygments_token.Generic.Heading, "keyword"),
    (pygments_token.Generic.Subheading, "keyword"),
    (pygments_token.Generic.Inserted, "string"),
    (pygments_token.Generic.Deleted, "number"),
]
"""The first that fits counts. In whatever else a lexer finds, each word is a name that the cursor can stop on."""


def words_only(number: int, line: str) -> list[Token]:
    """The highlighter of a file that no lexer knows."""
    return _names(line, 0)


def lexer_highlighter(path: str, text: str, lexer_name: str = "") -> Highlighter | None:
    """With no `lexer_name`, the file's name chooses the lexer, or else its `#!` line."""
    lexer_class = _named(lexer_name) if lexer_name else _lexer_for(path, text[:_SAMPLE_CHARACTERS])
    if lexer_class is None:
        return None
    lexer = lexer_class(stripnl=False)
    lines = text.split("\n")

    @lru_cache(maxsize=_BLOCKS_KEPT)
    def block(first: int) -> tuple[list[list[Token]], Iterator[list[Token]]]:
        """The lines that are lexed so far, and the rest."""
        return [], _lexed_lines(lexer, lines[first : first + BLOCK_LINES])

    def tokens(number: int, line: str) -> list[Token]:
        if len(line) > LONGEST_LEXED_LINE:
            return _names(line, 0)
        within = (number - 1) % BLOCK_LINES
        lexed, rest = block(number - 1 - within)
        while len(lexed) <= within:
            lexed.append(next(rest, []))
        return [token for token in lexed[within] if token.end <= len(line)]

    return tokens


def _lexer_for(path: str, sample: str) -> type[Lexer] | None:
    name = path.rpartition("/")[2]
    by_name = find_lexer_class_for_filename(name.removesuffix(".in"), sample)
    interpreter = _INTERPRETER.match(sample)
    return by_name or (_named(interpreter[1]) if interpreter else None)


def _named(name: str) -> type[Lexer] | None:
    try:
        return find_lexer_class_by_name(name)
    except ClassNotFound:
        return None


def _lexed_lines(lexer: Lexer, lines: list[str]) -> Iterator[list[Token]]:
    text = "".join(f"{line}\n" if len(line) <= LONGEST_LEXED_LINE else "\n" for line in lines)
    found: list[Token] = []
    column = 0
    for token_type, value in lexer.get_tokens(text):
        kind = _kind_of(token_type)
        for position, piece in enumerate(value.split("\n")):
            if position:
                yield found
                found, column = [], 0
            if kind == "name":
                found += _names(piece, column)
            elif piece.strip():
                found.append(Token(column, column + len(piece), kind))
            column += len(piece)


@cache
def _kind_of(token_type: pygments_token._TokenType) -> TokenKind:
    return next((kind for family, kind in _KINDS if pygments_token.is_token_subtype(token_type, family)), "name")


def _names(text: str, column: int) -> list[Token]:
    return [Token(column + word.start(), column + word.end(), "name") for word in _WORD.finditer(text)]
