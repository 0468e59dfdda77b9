"""What lies too deep, or what xnav fails on, costs nothing around it."""

import sys

import pytest

from benchmarks.damage import Alone
from xnav.languages.cpp.extract import extract
from xnav.languages.cpp.ir.facts import Facts
from xnav.languages.cpp.lexical import word_offsets
from xnav.languages.cpp.parse import declarators, expressions
from xnav.languages.cpp.source import Source

DEPTH = 400
DEEP = {
    "brackets": "int f() { return " + "(x + " * DEPTH + "x" + ")" * DEPTH + "; }",
    "calls": "int f() { return " + "g(x, " * DEPTH + "x" + ")" * DEPTH + "; }",
    "blocks": "void f() {" + "{ x; " * DEPTH + "}" * DEPTH + "}",
    "broken blocks": "void f() {" + "if (x $ @) { x; " * DEPTH + "}" * DEPTH + "}",
    "lambdas": "void f() {" + "auto l = [] { x; " * DEPTH + "};" * DEPTH + "}",
    "local classes": "void f() {" + "struct S { void m() { x; " * DEPTH + "} };" * DEPTH + "}",
    "template arguments": "T<x, " * DEPTH + "int" + "> " * DEPTH + "v;",
    "parameters": "void f" + "(int a[x], void (*g)" * DEPTH + "()" + ")" * DEPTH + ";",
    "initialisers": "auto v = " + "T{x, " * DEPTH + "}" * DEPTH + ";",
}


def read(text, word):
    data = text.encode()
    facts = Facts("main.cpp", extract("main.cpp", data, Alone()).packed)
    return facts, Source(facts, data, Alone()).occurrences(word_offsets(data, word))


@pytest.mark.parametrize("shape", DEEP)
def test_nesting_limit_does_not_depend_on_python_s(shape):
    def outcome():
        facts, found = read(DEEP[shape] + "\nint after;\n", b"x")
        return bool(facts.named("after")), [(each.role, each.setting) for each in found]

    limit = sys.getrecursionlimit()
    try:
        sys.setrecursionlimit(1000)
        is_after_read, usual = outcome()
        sys.setrecursionlimit(5000)
        assert outcome() == (is_after_read, usual)
    finally:
        sys.setrecursionlimit(limit)
    assert is_after_read
    assert len(usual) >= DEPTH
    assert usual[-1][1] == "unparsed"


def test_long_chain_of_calls_is_no_nesting():
    _, found = read("void f(B b) { b" + ".add(1)" * 250 + "; }", b"add")
    assert {(each.role, each.setting) for each in found} == {("call", "")}


def fail(*_):
    raise KeyError("planted")


def test_fault_in_an_expression_costs_only_its_names(monkeypatch):
    monkeypatch.delenv("XNAV_STRICT")
    monkeypatch.setattr(expressions.ExpressionReader, "_conditional", fail)
    _, found = read("int x;\nint f() { x = 1; g(x, x ? 1 : 2); return x; }", b"x")
    assert [bool(each.fault) for each in found] == [False, False, False, True, False]
    assert found[3].fault.startswith("internal error at xnav/languages/cpp/parse/expressions.py:")


def test_fault_in_a_declaration_costs_only_that(monkeypatch):
    monkeypatch.delenv("XNAV_STRICT")
    monkeypatch.setattr(declarators.DeclaratorReader, "_function", fail)
    facts, found = read("struct S { T a; void f(T); T b; };\nT c;", b"T")
    assert [name for name in facts.names if name] == ["S", "a", "b", "c"]
    assert [bool(each.fault) for each in found] == [False, True, False, False]


def test_fault_is_raised_when_strict(monkeypatch):
    monkeypatch.setattr(declarators.DeclaratorReader, "_function", fail)
    with pytest.raises(KeyError):
        read("void f(T);", b"T")
