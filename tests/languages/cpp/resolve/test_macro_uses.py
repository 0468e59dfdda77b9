"""What a macro does to its arguments, and declarations that macros make or obscure."""

from tests.marks import check, check_c, opened
from xnav.languages.cpp.ir.declarations import ALIAS, DEFINITION, WEAK
from xnav.languages.cpp.ir.facts import Facts


def test_write_and_read_through_a_volatile_cast():
    check_c("""
        #define STORE(x, v) do { *(volatile __typeof__(x) *)&(x) = (v); } while (0)
        #define CHECKED_STORE(x, v) do { check(sizeof(x)); STORE(x, v); } while (0)
        #define RELEASE(p, v) CHECKED_STORE(*p, v)
        #define LOAD(x) (*(const volatile __typeof__(x) *)&(x))
        struct task { int /*def:s*/state; int /*def:n*/next; };
        void wake(struct task *t) { CHECKED_STORE(t->/*write:s*/state, t->/*read:n*/next); }
        int peek(struct task *t) { return LOAD(t->/*read:s*/state); }
    """)


def test_role_at_any_depth_and_through_an_alias():
    check_c("""
        #define SET(to, from) ((to) = (from))
        #define SWAPPED(from, to) SET(to, from)
        #define LOGGED(text, ...) (puts(text), SWAPPED(__VA_ARGS__))
        #define ASSIGN SET
        #define RUN(f) (f)(1)
        #define RUN_TWICE(f) (RUN(f), RUN(f))
        #define LOCK(m) lock(&(m))
        int /*def:a*/a, /*def:b*/b;
        void /*def:f*/step(int n) {}
        void go(void) {
            LOGGED("x", /*read:a*/a, /*write:b*/b);
            ASSIGN(/*write:a*/a, /*read:b*/b);
            RUN_TWICE(/*call:f*/step);
            LOCK(/*address:a*/a);
        }
    """)


def test_argument_that_is_only_pasted_is_no_use():
    check_c("""
        int /*def:a*/jump, verb_jump;
        #define VERB(name) (1 + verb_##name)
        #define BOTH(name) (name + verb_##name)
        int f(void) { return VERB(jump) + BOTH(/*read:a*/jump); }
    """)


def test_macro_that_is_handed_on_to_be_pasted_is_still_used():
    check_c("""
        #define /*def:m*/FEATURE 1
        #define PASTE(value) IS_##value
        #define ENABLED(option) PASTE(option)
        int f(void) { return ENABLED(/*use:m*/FEATURE); }
    """)


def test_optional_arguments():
    check("""
        #define DECLARE(name, ...) int name __VA_OPT__(= __VA_ARGS__);
        DECLARE(/*def:a*/first) DECLARE(second, /*read:a*/first)
    """)


def test_list_in_a_header_makes_enumerators_and_functions():
    check_c("""
        //- fruit.h
        /* The stall's fruit; { add more below. */
        FRUIT(/*def:a*/quince, 3)
        FRUIT(/*def:b*/medlar, 5)
        //- verbs.h
        VERB(/*decl:c*/pick);
        //- stall.c
        enum fruit {
        #define FRUIT(name, price) name,
        #include "fruit.h"
        #undef FRUIT
        };
        #define VERB(name) int name(int)
        #include "verbs.h"
        int ripe(enum fruit f) { return f == /*ref:a*/quince || /*call:c*/pick(/*ref:b*/medlar); }
    """)


def test_list_that_changes_is_read_again(open_tree):
    source = 'enum E {\n#define X(name) name,\n#include "list.h"\n};\nint f(void) { return one + two; }\n'
    navigator = open_tree({"a.c": source, "list.h": "#pragma once\nint other;\n"})
    for text, names in (("X(one)\n", ["one"]), ("X(two)\nX(three)\n", ["two"]), ("int other;\n", [])):
        with open(f"{navigator.root}/list.h", "w") as file:
            file.write(text)
        navigator.refresh()
        assert [name for name in ("one", "two") if navigator.find(name)] == names


def test_unknown_macros_that_stand_for_types():
    check_c("""
        RESULT(void, CODE) /*def:f*/park(POINTER(int, DATA) /*def:p*/angle) { */*read:p*/angle = 0; }
        static VARIABLE(int, DATA) /*def:v*/speed = 1;
        struct car { FIELD(int, DATA) /*def:w*/wheels; };
        void off(struct car *c) {
            POINTER(int, AUTOMATIC) /*def:l*/at = &/*ref:v*/speed;
            /*call:f*/park(/*ref:l*/at + c->/*ref:w*/wheels);
        }
    """)


def test_unknown_macros_that_declare_locals():
    check("""
        struct Port { int /*def:n*/number; }; struct Other { int number; };
        int dial() {
            ASSIGN_OR_RETURN(const Port &/*def:a*/port, find(1, 2));
            ASSIGN_OR_RETURN(std::pair<int, int> /*def:b*/range, limits());
            FOR_EACH(Port /*def:c*/each, all()) { use(/*ref:c*/each./*ref:n*/number); }
            return /*ref:a*/port./*ref:n*/number + /*ref:b*/range.first;
        }
    """)


def test_function_declared_by_its_like():
    check_c("""
        //- seek.h
        int inner(int);
        extern __typeof(inner) /*decl:a*/seek_to;
        //- seek.c
        int /*def:a*/seek_to(int offset) { return offset; }
        //- user.c
        #include "seek.h"
        int start(void) { return /*call:a*/seek_to(0); }
    """)


def test_alias_attribute_defines_a_name_and_uses_its_target():
    check_c("""
        #define weak_alias(old, new) extern __typeof(old) new __attribute__((weak, alias(#old)))
        int /*def:a*/real(void) { return 0; }
        int /*def:b*/other(void) __attribute__((alias("/*use:a*/real")));
        weak_alias(/*ref:a*/real, /*def:c*/third);
        int f(void) { return /*call:b*/other() + /*call:c*/third(); }
    """)


def test_weak_and_alias_attributes_are_flags():
    source = """
        #define __weak __attribute__((__weak__))
        __attribute__((weak)) void before(void) {}
        void plain(void) {}
        void __weak between(void) {}
        void after(void) __attribute__((noreturn, weak));
        int __weak variable;
        void aliased(void) __attribute__((alias("plain")));
        #pragma weak by_pragma
        void by_pragma(void) {}
    """
    with opened(source, "main.c") as tree:
        facts = Facts("main.c", tree.navigator._index.facts("main.c"))
    flags = {decl.name: decl.flags for decl in facts.of_kind("function", "variable")}
    assert {name for name in flags if flags[name] & WEAK} == {"before", "between", "after", "variable", "by_pragma"}
    assert [name for name in flags if flags[name] & ALIAS and flags[name] & DEFINITION] == ["aliased"]


def test_macro_that_is_named_like_its_function():
    check("""
        namespace bay { inline void /*def:a*/moor(int) {} }
        #define /*def:m*/moor bay::/*ref:a*/moor
        void arrive() { /*ref:m*//*possible:a*/moor(1); }
    """)


def test_list_in_a_header_uses_its_includer_s_macro():
    check_c("""
        //- list.h
        /*use:m*/ENTRY(one)
        //- a.c
        #define /*def:m*/ENTRY(name) name,
        enum E {
        #include "list.h"
        };
    """)
