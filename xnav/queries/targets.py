"""From a target, as a C programmer types it, to the symbols that it means."""

import re
from itertools import islice

from xnav.languages.cpp.lexical import to_text
from xnav.model import FUNCTION_KINDS, Entry, Location, Symbol, XnavError
from xnav.model.columns import location_of
from xnav.model.rows import byte_column, identity, split_name
from xnav.model.targets import Target, read_name
from xnav.queries.analysis import Analysis
from xnav.queries.outside import outside_symbols_named
from xnav.queries.symbols.describing import signature_of

SAMPLED_FILES = 50
"""What `a->b` means is looked up in this many of the files that write it."""
_LONGEST_HEAD = 20


def symbols_of_target(analysis: Analysis, target: Target, outside: bool) -> list[Symbol]:
    if target.line is not None and target.column is not None:
        return analysis.symbols_at(
            location_of(target, analysis.lines(target.path) if target.message else []), outside=outside
        )
    if target.line is not None:
        return _symbols_around(analysis, target.path, target.line)
    own = _symbols_named(analysis, target.name)
    return own + outside_symbols_named(analysis, read_name(target.name).qualified, own) if outside else own


def _symbols_named(analysis: Analysis, typed: str) -> list[Symbol]:
    name = read_name(typed)
    found = analysis.finder.named(name.qualified)
    if name.is_access and not found:
        found = _accessed(analysis, name.qualified.split("::"))
    fitting = [symbol for symbol in found if symbol.kind in name.kinds]
    if name.signature and any(symbol.kind != "macro" for symbol in fitting):
        return _overloads(analysis, fitting, name.signature)
    return fitting if fitting or name.tag else found or _parameters_named(analysis, name.qualified)


def _parameters_named(analysis: Analysis, qualified: str) -> list[Symbol]:
    """`function::parameter`."""
    scope, name = split_name(qualified)
    found = []
    for function in analysis.finder.named(scope) if scope and name.isidentifier() else ():
        path, line, _ = function.location
        rows = analysis.rows_in(path, line, line + _LONGEST_HEAD, [name]) if function.kind in FUNCTION_KINDS else []
        own = (row for row in rows if row.kind == "parameter" and row.scope.endswith(function.name))
        found += analysis.symbols_of(islice(own, 1))
    return found


def _overloads(analysis: Analysis, functions: list[Symbol], typed: str) -> list[Symbol]:
    """Those whose parameters are as they were typed, with or without names and namespaces."""
    signatures = {each: [*map(signature_of, analysis.finder.declarations(each))] for each in functions}
    wanted, is_const = _parameter_tokens(typed), typed.endswith("const")

    def fits(signature: str) -> bool:
        declared = _parameter_tokens(signature)
        pairs = zip(wanted, declared, strict=False)
        return len(wanted) == len(declared) and all(sorted(b) in (sorted(a), sorted(a[:-1])) for a, b in pairs)

    fitting = [each for each in functions if each.kind != "macro" and any(map(fits, signatures[each]))]
    alike = [each for each in fitting if signatures[each][0].endswith("const") == is_const]
    if not (alike or (fitting and not is_const)):
        known = dict.fromkeys(each.qualified + signatures[each][0] for each in functions if signatures[each])
        raise XnavError(f"no overload of {functions[0].name} takes {typed}; there are {', '.join(known)}")
    return alike or fitting


def _parameter_tokens(signature: str) -> list[list[str]]:
    """The tokens of each parameter, without those that make no other overload."""
    inner = re.sub(r"\w*::|\b(?:struct|class|enum|union)\b", "", signature[1 : signature.rindex(")")])
    inner = re.sub(r"\b(unsigned|long|short)\s+int\b", r"\1", inner)
    found: list[list[str]] = [[]]
    depth = 0
    for token in re.findall(r"\w+|\S", re.sub(r"(\w*)\s*\[\w*\]", lambda each: f"{each[1]}*", inner)):
        depth += (token in "<(") - (token in ">)")
        found += [[]] if token == "," and not depth else []
        found[-1] += [] if token == "," else [token]
    by_value = ([token for token in each if token != "const" or {"*", "&"} & set(each)] for each in found)
    return [each for each in by_value if each not in ([], ["void"])]


def _symbols_around(analysis: Analysis, path: str, line: int) -> list[Symbol]:
    """The definition that starts on a line, or else the innermost that holds it."""
    entries = [entry for entry in analysis.outline(path) if entry.first_line <= line <= entry.last_line]
    if not entries and not 0 < line <= len(analysis.lines(path)):
        raise XnavError(f"{path} has no line {line}")

    def unlikeliness(entry: Entry) -> tuple[bool, bool, int]:
        starts_here = entry.first_line <= line <= entry.row.line
        return entry.row.kind == "namespace", not starts_here, entry.depth if starts_here else -entry.depth

    best = min(entries, key=unlikeliness, default=None)
    return analysis.symbols_at(best.row.location)[:1] if best else []


def _accessed(analysis: Analysis, words: list[str]) -> list[Symbol]:
    """The members that the code means where it writes `a->b` or `a.b`, the commonest first. `a` may be any local."""
    written = re.compile(
        r"\b" + r"(?:\[[^\]]*\])*\s*(?:\.|->)\s*".join(f"({re.escape(word)})" for word in words) + r"\b"
    )
    paths = sorted(set(analysis.index.paths()).intersection(*map(analysis.index.words.files, words)))
    meanings: list[Symbol] = []
    for path in paths:
        analysis.checkpoint()
        for number, text in enumerate(to_text(analysis.index.indexed_text(path)).split("\n"), 1):
            match = written.search(text) if words[-1] in text else None
            symbol = match and analysis.symbol_at(Location(path, number, byte_column(text, match.start(len(words)))))
            if symbol and not symbol.doubt:
                meanings.append(symbol)
                break
        if len(meanings) == SAMPLED_FILES:
            break
    keys = list(map(identity, meanings))
    return sorted(dict(zip(keys, meanings, strict=True)).values(), key=lambda symbol: -keys.count(identity(symbol)))
