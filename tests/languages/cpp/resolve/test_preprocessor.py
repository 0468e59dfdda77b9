"""Macros, fragments and `#if` arms."""

import pytest

from tests.marks import check, check_c, known_fault


def test_macro_in_directives_and_bodies():
    check_c("""
        #define /*def:a*/LIMIT 4
        #define TWICE (2 * /*ref:a*/LIMIT)
        #if defined(/*ref:a*/LIMIT) && /*ref:a*/LIMIT > 2
        int all[/*ref:a*/LIMIT]; /* LIMIT */ char *s = "LIMIT";
        #endif
        #ifndef /*ref:a*/LIMIT
        #error LIMIT is missing
        #endif
        #undef /*ref:a*/LIMIT
    """)


def test_macro_redefined_after_undef():
    check_c("""
        #define /*def:a*/STEP 1
        int one = /*ref:a*/STEP;
        #undef /*ref:a*/STEP
        #define /*def:b*/STEP 2
        int two = /*ref:b*/STEP;
    """)


def test_macro_parameter_is_not_the_global():
    check_c("""
        int /*def:a*/n; int /*def:f*/twice(int k) { return k; }
        #define CALL(/*def:p*/n) /*ref:f*/twice(/*ref:p*/n)
        int g(void) { return CALL(/*ref:a*/n); }
    """)


def test_function_like_macro_needs_brackets():
    check_c("""
        #define /*def:m*/max(a, b) ((a) > (b) ? (a) : (b))
        struct range { int /*def:f*/max; };
        int f(struct range r) { return /*ref:m*/max(r./*ref:f*/max, 1); }
    """)


def test_member_named_in_a_macro_argument():
    check_c("""
        struct a { int /*def:a*/next; }; struct b { int /*def:b*/next; };
        #define GET(p, field) ((p)->field)
        int f(struct a *x, struct b *y) { return GET(x, /*ref:a*/next) + GET(y, /*ref:b*/next); }
    """)


def test_macro_result_has_a_type():
    check_c("""
        struct a { int /*def:a*/v; }; struct b { int v; }; struct a *get(void);
        #define current get()
        #define AS(type, p) ((type *)(p))
        int f(void *p) { return current->/*ref:a*/v + AS(struct a, p)->/*ref:a*/v; }
    """)


def test_definitions_made_by_macros():
    check("""
        #define FLAG(name) bool name = false
        #define GETTER(type, name) type name() const { return type(); }
        FLAG(/*def:a*/verbose);
        struct S { GETTER(int, /*def:b*/size) };
        int f(S s) { FLAG(/*def:c*/verbose); return ::/*ref:a*/verbose + s./*ref:b*/size() + /*ref:c*/verbose; }
    """)


def test_x_macro_list():
    check_c("""
        #define COLOURS(X) X(/*def:a*/RED) X(/*def:b*/BLUE)
        #define AS_ENUM(name) name,
        enum colour { COLOURS(AS_ENUM) };
        int f(void) { return /*ref:a*/RED + /*ref:b*/BLUE; }
    """)


def test_x_macro_fragment():
    check("""
        //- ops.def
        OP(/*def:a*/Add)
        OP(/*def:b*/Sub)
        #undef OP
        //- ops.h
        enum class Op {
        #define OP(name) name,
        #include "ops.def"
        };
        //- main.cpp
        #include "ops.h"
        struct Add {};
        bool f(Op op) { return op == Op::/*ref:a*/Add || op == Op::/*ref:b*/Sub; }
    """)


def test_fragment_of_members():
    check("""
        //- members.inc
        int /*def:a*/size() const { return 0; }
        //- main.cpp
        struct S {
        #include "members.inc"
        };
        struct T { int size(); };
        int f(S s) { return s./*ref:a*/size(); }
    """)


def test_definition_in_each_arm():
    check_c("""
        #ifdef _WIN32
        int /*def:a*/nap(int ms) { return ms; }
        #elif defined(__APPLE__)
        int /*def:a*/nap(int ms) { return 1; }
        #else
        int /*def:a*/nap(int ms) { return 2; }
        #endif
        int f(void) { return /*ref:a*/nap(1); }
    """)


def test_arms_split_a_parameter_list_or_open_the_body():
    check_c("""
        int one(int x,
        #ifdef WIDE
            long /*def:a*/n
        #else
            int /*def:a*/n
        #endif
        ) { return /*ref:a*/n + x; }
        #ifdef WIDE
        int /*def:two*/two(long /*def:b*/n) {
        #else
        int /*def:two*/two(int /*def:b*/n) {
        #endif
            return /*ref:b*/n;
        }
    """)


def test_arms_split_a_function_head():
    check_c("""
        #ifdef WIDE
        int /*def:f*/parse(long /*def:a*/n)
        #else
        int /*def:f*/parse(int /*def:a*/n)
        #endif
        { return /*ref:a*/n; }
        int g(void) { return /*ref:f*/parse(1); }
    """)


def test_local_declared_in_each_arm():
    check_c("""
        struct a { int /*def:a*/v; }; struct b { int /*def:b*/v; };
        int f(void) {
        #if A
            struct a x; return x./*ref:a*/v;
        #else
            struct b x; return x./*ref:b*/v;
        #endif
        }
    """)


def test_if_zero_holding_prose():
    check_c("""
        int /*def:a*/n;
        #if 0
        This isn't code { at all
        #endif
        int /*def:f*/f(void) { return /*ref:a*/n; }
        int g(void) { return /*ref:f*/f(); }
    """)


def test_arms_inside_an_expression_and_a_base_list():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/w; }; struct C { int v, w; };
        struct D : A
        #ifdef MORE
            , B
        #endif
        {};
        int f(D d) {
            if (d./*ref:a*/v
        #ifdef MORE
                && d./*ref:b*/w
        #endif
            ) return 1;
        }
    """)


@known_fault("members in a macro's body are only possible rows")
def test_macro_that_renames_a_member():
    check_c("""
        struct in { int /*def:a*/sec; }; struct st { struct in /*def:t*/time; };
        #define /*def:m*/st_sec /*ref:t*/time./*ref:a*/sec
        int f(struct st *s) { return s->/*ref:m*/st_sec + s->/*ref:t*/time./*ref:a*/sec; }
    """)


def test_statement_macros_without_semicolons():
    check("""
        #define BEGIN_TRY try {
        #define END_TRY } catch (...) {}
        #define LOCKED(m) if (true)
        struct A { int /*def:a*/v; }; struct B { int v; } a;
        int f(int m) { BEGIN_TRY A a; LOCKED(m) { a./*ref:a*/v++; } END_TRY return 0; }
    """)


def test_macro_that_declares_its_argument():
    check("""
        struct A { int /*def:a*/v; }; struct B { int v; } a; A *load();
        #define ASSIGN_OR_RETURN(lhs, expr) auto tmp = (expr); if (!tmp) return 0; lhs = *tmp
        int f() { ASSIGN_OR_RETURN(auto /*def:l*/a, load()); return /*ref:l*/a./*ref:a*/v; }
    """)


def test_stringised_argument_and_variadic_macro():
    check_c("""
        int /*def:a*/n; int out(const char *, ...);
        #define LOG(format, ...) out(format __VA_OPT__(,) __VA_ARGS__)
        #define OLD(format, args...) out(format, ##args)
        #define CHECK(x) ((x) ? 0 : out(#x))
        void f(void) { LOG("", /*ref:a*/n); OLD("", 1, /*ref:a*/n); CHECK(/*ref:a*/n); }
    """)


def test_kernel_system_call():
    check_c("""
        #define SYSCALL_DEFINE2(name, t1, a1, t2, a2) long sys_##name(t1 a1, t2 a2)
        struct req { int /*def:a*/len; }; struct other { int len; };
        SYSCALL_DEFINE2(send, int, /*def:f*/fd, struct req *, /*def:r*/r) { return /*ref:f*/fd + /*ref:r*/r->/*ref:a*/len; }
    """)


def test_bsd_queue():
    check_c("""
        #define LIST_ENTRY(type) struct { struct type *le_next; }
        #define LIST_HEAD(name, type) struct name { struct type *lh_first; }
        #define LIST_FOREACH(var, head, field) for (var = (head)->lh_first; var; var = var->field.le_next)
        struct /*def:j*/job { LIST_ENTRY(/*ref:j*/job) /*def:l*/link; int /*def:v*/v; }; struct other { int link, v; };
        LIST_HEAD(jobs, /*ref:j*/job) /*def:a*/all;
        int f(void) { struct /*ref:j*/job *j; LIST_FOREACH(j, &/*ref:a*/all, /*ref:l*/link) j->/*ref:v*/v++; return 0; }
    """)


def test_field_spelled_like_another_headers_designators():
    check_c("""
        //- other.h
        #define SPARE .name = "spare"
        //- main.c
        struct bits { unsigned /*def:a*/SPARE : 5; unsigned /*def:b*/ready : 1; };
        int f(struct bits *p) { return p->/*ref:a*/SPARE + p->/*ref:b*/ready; }
    """)


def test_string_that_starts_with_macros():
    check_c("""
        #define /*def:p*/PREFIX "module."
        #define /*def:q*/QUOTE(x) #x
        static const char /*def:a*/info[] = /*ref:p*/PREFIX /*ref:q*/QUOTE(key)"=value";
        int f(void) { return /*ref:a*/info[0]; }
    """)


def test_an_include_after_all_the_code_redefines_no_macro_for_it():
    check_c("""
        //- hooks.h
        #define HOOK(name, note) static inline void run_##name(void) {}
        //- again.h
        #undef HOOK
        #define HOOK(name, note) static const char *note_##name = note;
        //- events.h
        #include "hooks.h"
        HOOK(/*def:a*/start, "begins")
        #include "again.h"
        //- main.c
        #include "events.h"
        void f(void) { /*call:a*/run_start(); }
    """)


def test_a_local_in_capitals_is_no_use_of_a_function_like_macro():
    check_c("""
        #define /*def:m*/G(state) (state)
        int f(int state) { int /*def:l*/G; /*ref:l*/G = /*ref:m*/G(state); return /*ref:l*/G; }
    """)


def test_a_class_that_only_a_list_declares_ahead_leads_to_its_definition():
    check("""
        //- nodes.def
        NODE(/*listed:a*/Leaf)
        //- ahead.h
        #define NODE(name) class name;
        #include "nodes.def"
        //- leaf.h
        class /*def:a*/Leaf {};
        //- main.cpp
        #include "ahead.h"
        /*ref:a*/Leaf *first;
    """)


def test_macro_that_another_header_undefines_leaves_the_function():
    check_c("""
        //- windows.h
        #define /*def:m*/open_port(n) open_port_wide(n)
        //- tidy.h
        #undef /*ref:m*/open_port
        //- main.c
        #include "windows.h"
        #include "tidy.h"
        int /*def:f*/open_port(int n) { return n; }
        int main(void) { return /*ref:f*/open_port(1); }
    """)


def test_macro_that_its_fragment_undefines_reaches_no_other_file():
    check("""
        //- kinds.def
        ABI(Itanium, "itanium")
        #undef ABI
        //- kinds.h
        inline const char *names[][2] = {
        #define ABI(name, text) {#name, text},
        #include "kinds.def"
        };
        //- abi.h
        #include "kinds.h"
        struct ABI { ABI(int, int); int /*def:f*/size; };
        //- main.cpp
        #include "abi.h"
        int main() { return ABI(1, 2)./*ref:f*/size; }
    """)


@pytest.mark.parametrize("later", ["rest.inc", "other.h"])
def test_macro_that_a_source_file_defines_after_an_include_does_not_reach_it(later):
    check(f"""
        //- box.h
        struct Item {{ int /*def:a*/size; }};
        template <class T> struct Box {{ T item; }};
        inline int size_of(Box<Item> box) {{ return box.item./*ref:a*/size; }}
        //- table.cpp
        #include "box.h"
        #define T "0", "1"
        const char *table[] = {{T}};
        #include "{later}"
    """)


@known_fault("the parser takes the macro of the file's own header, and not its includer's")
def test_macro_that_is_redefined_around_an_included_source_file():
    check_c("""
        //- bytes.h
        #pragma once
        #define DEF(name) read_##name
        //- template.c
        #include "bytes.h"
        int DEF(/*def:a*/put)(void) { return 0; }
        //- main.c
        #include "bytes.h"
        #undef DEF
        #define DEF(name) name##_mmx
        #include "template.c"
        #undef DEF
        int use(void) { return /*call:a*/put_mmx(); }
    """)


def test_popped_macro_is_in_force_again():
    check_c("""
        #define /*def:a*/STEP 1
        #pragma push_macro("STEP")
        #undef /*ref:a*/STEP
        #define /*def:b*/STEP 2
        int two = /*ref:b*/STEP;
        #pragma pop_macro("STEP")
        int one = /*ref:a*/STEP;
    """)


def test_header_uses_what_its_includer_defines():
    check_c("""
        //- image.h
        #ifdef /*ref:a*/IMAGE_IMPLEMENTATION
        int decode(void) { return 0; }
        #endif
        //- main.c
        #define /*def:a*/IMAGE_IMPLEMENTATION
        #include "image.h"
        //- unrelated.c
        #define /*def:b*/IMAGE_IMPLEMENTATION
    """)


def test_header_follows_its_includers_using_directive():
    check("""
        //- shapes.h
        namespace flat { struct /*def:a*/Point {}; }
        namespace deep { struct /*def:b*/Point {}; }
        //- part.h
        inline void draw(/*ref:b*/Point p) {}
        //- main.cpp
        #include "shapes.h"
        using namespace deep;
        #include "part.h"
    """)


def test_macro_that_a_file_never_sees_leaves_its_function():
    check_c("""
        //- stubs.h
        #define /*def:m*/flush_cache(all)
        //- user.c
        #include "stubs.h"
        void stop(void) { /*ref:m*/flush_cache(1); }
        //- cache.c
        static void /*def:f*/flush_cache(int all) {}
        void start(void) { /*ref:f*/flush_cache(1); }
    """)


def test_namespace_that_a_macro_names():
    check("""
        //- port_def.inc
        #define LIB_NS acme::wire
        //- port_undef.inc
        #undef LIB_NS
        //- message.h
        namespace acme { namespace wire { class /*def:m*/Message { public: void /*def:c*/clear() {} }; } }
        //- made.h
        #include "message.h"
        #include "port_def.inc"
        class Made : public ::LIB_NS::/*ref:m*/Message {};
        #include "port_undef.inc"
        //- main.cpp
        #include "made.h"
        void f(Made made) { made./*ref:c*/clear(); }
    """)


def test_header_is_not_compiled_through_the_module_that_wraps_it(open_tree):
    navigator = open_tree(
        {
            "core.h": "#ifndef API\n#define API extern\n#endif\nAPI int level;",
            "all.cc": 'export module all;\n#define API export\n#include "core.h"',
            "user.cc": '#include "core.h"',
        }
    )
    assert navigator.definitions_of(navigator.find("core.h:4:1"))[0].path == "core.h"
