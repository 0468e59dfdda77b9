import random

import pytest

from tests.languages.foreign.support import callers, definitions, outline, references, unused
from tests.marks import check

GRAMMAR = """
    //- tally.h
    int /*decl:add*/add(int left, int right);
    struct node { int /*def:size*/size; };
    //- tally.y
    %code requires { typedef struct node /*def:node*/node_t; }
    %{
    #include "tally.h"
    static int /*def:sum*/sum;
    %}
    %union { /*ref:node*/node_t *node; }
    %parse-param { struct node */*def:root*/root }
    %destructor { /*call:add*/add(0, 0); } <node>
    %token <node> /*def:digit*/DIGIT "digit"
    %left '+' '{'
    %%
    sum : /*ref:digit*/DIGIT { /*write:sum*/sum = /*ref:root*/root->/*ref:size*/size + '}'; } /* add { */
        | sum '{' /*ref:digit*/DIGIT { int /*def:n*/n = @1.line; $<node>$ = /*call:add*/add($1, /*ref:n*/n); } ;
    %%
    int /*def:add*/add(int left, int right) { return left + right + /*ref:digit*/DIGIT; }
"""
SCANNER = r"""
    //- scan.l
    %top{
    int /*decl:count*/count(void);
    }
    %{
    static int /*def:lines*/lines;
    %}
        static int /*def:words*/words;
    lines   [a-z"]+
    %x TEXT
    %%
    {lines}|"lines }"   /*write:words*/words++;
    [ \]{]lines\ #//    |
    \n   { if (1) {
              /*write:lines*/lines++; /* } */
         } }
    <TEXT>{
        words   { /*call:count*/count(); }
    }
    .    return /*read:words*/words;
    %%
    int /*def:count*/count(void) { return /*read:lines*/lines; }
"""
OBJECTIVE_C = """
    //- chime.h
    @class Bell;
    typedef struct { int /*def:pitch*/pitch; } /*def:note*/Note;
    @interface Chime : Base <Ringing> {
        /*ref:note*/Note last;
    }
    @property (nonatomic) /*ref:note*/Note *first;
    - (int)ring:(/*ref:note*/Note *)note;
    @end
    int /*decl:ring*/ring(int times);
    //- chime.m
    #import "chime.h"
    @implementation Chime
    static int /*def:rung*/rung = 1 - 2;
    + (void)reset { /*write:rung*/rung = 0; }
    - (int)ring:(/*ref:note*/Note *)/*def:n*/note times:(int)/*def:t*/times
    {
        [self log:@"rung" rung:/*call:ring*/ring(/*ref:n*/note->/*ref:pitch*/pitch) with:[[Bell alloc] ring]];
        id all = @[@(/*ref:rung*/rung), @{@"a": @(/*ref:t*/times ? 1 : /*ref:t*/times)}, @selector(ring:times:)];
        for (id /*def:e*/each in all) { [/*ref:e*/each ring]; }
        @try { run(^(/*ref:note*/Note */*def:b*/other) { /*call:ring*/ring(/*ref:b*/other->/*ref:pitch*/pitch); }); }
        @catch (Fault *fault) { return /*ref:t*/times; }
    }
    @end
    int /*def:ring*/ring(int times) { return times; }
"""


@pytest.mark.parametrize("source", [GRAMMAR, SCANNER, OBJECTIVE_C], ids=["yacc", "lex", "objective-c"])
def test_the_c_in_a_file(source):
    check(source)


def test_actions_belong_to_the_function_that_is_generated(open_tree):
    navigator = open_tree(
        {
            "a.y": "%define api.prefix {calc}\n%token NUMBER\n%%\nsum: NUMBER { reduce(); }",
            "a.l": '%{\n#include "a.tab.h"\n%}\n%%\n. { shift(); return NUMBER; }\n',
            "a.c": "void reduce(void) {}\nvoid shift(void) {}\nint main(void) { return calcparse() + yylex(); }\n",
        }
    )
    assert [callers(navigator, name) for name in ("reduce", "shift", "calcparse")] == [
        ["calcparse"],
        ["yylex"],
        ["main"],
    ]
    assert definitions(navigator, "a.l:5:21") == ["a.y:2?"]
    assert unused(navigator) == []


def test_what_the_generated_code_uses_is_not_unused(open_tree):
    grammar = "%{\n#define YYDEBUG 1\n%}\n%union { int number, spare; }\n%type <number> a\n%%\na: ;\n%%\n"
    navigator = open_tree({"a.y": grammar + "int main(void) { yyparse(); }\n", "a.c": "void yyerror(char *text) {}\n"})
    assert unused(navigator) == ["spare"]


def test_a_grammar_may_hold_cpp():
    check(
        "%{\nnamespace calc { void /*decl:a*/reduce(); }\n%}\n%%\nsum: 'a' { calc::/*call:a*/reduce(); };\n", "calc.y"
    )


def test_methods_are_callers_and_are_never_called_unused(open_tree):
    text = "void tick(void) {}\n@implementation Clock\n- (void)run{ tick(); }\n- (void)stop { [self run]; }\n@end\n"
    navigator = open_tree({"a.m": text})
    assert outline(navigator, "a.m") == ["function tick", "method Clock::run", "method Clock::stop"]
    assert callers(navigator, "tick") == ["Clock::run"]
    assert references(navigator, "run") == ["a.m:3", "a.m:4?"]
    assert unused(navigator) == []


@pytest.mark.parametrize("path", ["oven.cu", "oven.hip"])
def test_a_kernel_s_launch_is_a_call(path):
    source = """
        __global__ void __launch_bounds__(256) /*def:a*/bake(float *tray) {}
        template <int N> __global__ void /*def:b*/cool(float *tray) {}
        __global__ void /*def:d*/wait() {}
        __device__ __forceinline__ int /*def:c*/blocks(int n) { return n; }
        void start(float */*def:t*/tray, int /*def:n*/n) {
            /*call:a*/bake<<</*call:c*/blocks(/*ref:n*/n), 256>>>(/*ref:t*/tray);
            /*call:b*/cool<2><<<(/*ref:n*/n + 1) / 2, dim3(/*ref:n*/n, 2), 0>>>(/*ref:t*/tray);
            /*call:d*/wait << < 1, /*ref:n*/n >> > ();
        }
    """
    check(source, path)


@pytest.mark.parametrize("path", ["a.y", "a.l", "a.m", "a.S", "a.asm", "a.ld", "a.td", "Kconfig", "a.h.in"])
def test_damaged_text_gives_an_answer(open_tree, path):
    pieces = [
        *(GRAMMAR + SCANNER + OBJECTIVE_C).split(" "),
        "\nconfig A\n",
        "\nhelp\n",
        "\ndef a",
        "\n.macro ",
        "ENTRY(",
    ]
    choose = random.Random(path).choices
    start = "#import <a.h>\nconfig B\n%%\n"
    navigator = open_tree({f"{n}/{path}": start + " ".join(choose(pieces, k=3 * n)) for n in range(25)})
    navigator.complete_index()
    for each in navigator.paths():
        lines = navigator.lines(each)
        assert all(row.text == lines[row.line - 1] for row in navigator.rows_in(each))
    assert (navigator.status().files, navigator.status().skipped) == (25, ())
