"""C, with its GNU extensions and the habits of kernels."""

from tests.marks import check_c


def test_tag_member_label_and_variable_share_a_name():
    check_c("""
        struct /*def:a*/x { int /*def:b*/x; };
        int f(struct /*ref:a*/x */*def:c*/x) { goto /*ref:d*/x; /*def:d*/x: return /*ref:c*/x->/*ref:b*/x; }
    """)


def test_nested_struct_and_enum_have_file_scope():
    check_c("""
        struct outer { struct /*def:a*/inner { int n; } in; enum { /*def:b*/FAST } mode; };
        struct /*ref:a*/inner alone; int mode = /*ref:b*/FAST;
    """)


def test_tentative_definitions():
    check_c("""
        int /*def:a*/count;
        static int /*decl:b*/twice(int);
        int f(void) { return /*ref:b*/twice(/*ref:a*/count); }
        int /*def:b*/twice(int n) { return 2 * n; }
    """)


def test_nested_designators():
    check_c("""
        struct pt { int /*def:x*/x; }; struct other { int x, at; };
        struct box { struct pt /*def:a*/at, /*def:m*/more[2]; };
        struct box a = { ./*ref:a*/at./*ref:x*/x = 1, ./*ref:m*/more[1]./*ref:x*/x = 2 };
        struct box b[] = { [0] = { ./*ref:a*/at = { ./*ref:x*/x = 1 }, ./*ref:m*/more = { { ./*ref:x*/x = 2 }, [1] = { ./*ref:x*/x = 3 } } } };
    """)


def test_designators_in_a_positional_initialiser():
    check_c("""
        struct a { int /*def:a*/v; }; struct b { int /*def:b*/v; };
        struct both { int n; struct a first; struct b second; };
        struct both x = { 1, { ./*ref:a*/v = 1 }, { ./*ref:b*/v = 2 } };
        struct both y = { .first = { 0 }, { ./*ref:b*/v = 2 } };
    """)


def test_old_gnu_designators_and_ranges():
    check_c("""
        struct a { int /*def:a*/v; }; int v; enum { /*def:l*/LAST = 3 };
        struct a one = { /*ref:a*/v: 1 };
        struct a all[] = { [0 ... /*ref:l*/LAST] = { ./*ref:a*/v = 2 } };
        int f(int n) { switch (n) { case 0 ... /*ref:l*/LAST: return 1; } return 0; }
    """)


def test_compound_literal():
    check_c("""
        struct a { int /*def:a*/v; }; struct b { int /*def:b*/v; };
        int take(struct b *);
        int f(void) { return (struct a){ ./*ref:a*/v = 1 }./*ref:a*/v + take(&(struct b){ ./*ref:b*/v = 2 }); }
    """)


def test_statement_expression_and_typeof():
    check_c("""
        struct a { int /*def:a*/v; }; struct b { int v; };
        int f(struct a *p) {
            typeof(*p) copy = *p; __typeof__(p) same = p; __auto_type third = p;
            return ({ struct a *t = p; t; })->/*ref:a*/v + copy./*ref:a*/v + same->/*ref:a*/v + third->/*ref:a*/v;
        }
    """)


def test_computed_goto():
    check_c("""
        int run(int op) {
            static void *table[] = { &&/*ref:a*/add, &&/*ref:b*/stop };
            goto *table[op];
        /*def:a*/add: op++;
        /*def:b*/stop: return op;
        }
        int add, stop;
    """)


def test_local_labels():
    check_c("""
        int f(int n) {
            { __label__ /*decl:a*/out; if (n) goto /*ref:a*/out; /*def:a*/out: n++; }
            goto /*ref:b*/out;
        /*def:b*/out: return n;
        }
    """)


def test_inline_assembly_operands():
    check_c("""
        int /*def:a*/total;
        int f(int /*def:b*/n) {
            asm volatile("add %1, %0" : "+r"(/*ref:a*/total) : [n] "r"(/*ref:b*/n) : "memory");
            asm goto("jmp %l0" :::: /*ref:c*/out);
        /*def:c*/out: return /*ref:a*/total;
        }
    """)


def test_assembler_name_after_a_declarator():
    check_c("""
        int /*decl:a*/open64(int) __asm__("open"); register long /*def:b*/sp asm("rsp");
        int f(void) { return /*ref:a*/open64(/*ref:b*/sp); }
    """)


def test_nested_function():
    check_c("""
        int /*def:a*/step(int n) { return n; }
        int f(int /*def:k*/k) { int /*def:b*/step(int n) { return n + /*ref:k*/k; } return /*ref:b*/step(1); }
        int g(void) { return /*ref:a*/step(2); }
    """)


def test_generic_selection():
    check_c("""
        int /*def:a*/of_int(int n) { return n; } int /*def:b*/of_text(char *s) { return *s; }
        typedef char */*def:t*/text;
        int f(int /*def:n*/n) { return _Generic(/*ref:n*/n, int: /*ref:a*/of_int, /*ref:t*/text: /*ref:b*/of_text)(/*ref:n*/n); }
    """)


def test_cleanup_attribute_names_a_function():
    check_c("""
        static void /*def:a*/release(int *p) { *p = 0; }
        int f(void) { int n __attribute__((cleanup(/*ref:a*/release))) = 1; return n; }
    """)


def test_alignment_names_a_constant():
    check_c("""
        enum { /*def:a*/LINE = 64 };
        _Alignas(/*ref:a*/LINE) char one; char two __attribute__((aligned(/*ref:a*/LINE)));
    """)


def test_function_returning_a_function_pointer():
    check_c("""
        struct a { int /*def:a*/v; }; struct b { int v; };
        struct a *(*/*def:f*/pick(int /*def:n*/n))(void) { return /*ref:n*/n ? 0 : 0; }
        int g(void) { return /*ref:f*/pick(1)()->/*ref:a*/v; }
    """)


def test_function_declared_through_a_typedef():
    check_c("""
        typedef int handler(int);
        static handler /*decl:a*/on_key;
        int g(void) { return /*ref:a*/on_key(1); }
        static int /*def:a*/on_key(int key) { return key; }
    """)


def test_bracketed_function_name():
    check_c("""
        int (/*decl:a*/length)(const char *);
        int (/*def:a*/length)(const char *s) { return *s; }
        int f(void) { return /*ref:a*/length(""); }
    """)


def test_variable_hides_a_typedef():
    check_c("""
        typedef int /*def:a*/size;
        int f(int n) { /*ref:a*/size *p = 0; { int /*def:b*/size = 2; /*ref:b*/size * n; return (/*ref:b*/size) - n + *p; } }
    """)


def test_variable_length_array_parameter():
    check_c("""
        int n;
        int sum(int /*def:a*/n, int items[static /*ref:a*/n], int grid[/*ref:a*/n][/*ref:a*/n]) { return /*ref:a*/n; }
    """)


def test_bit_fields():
    check_c("""
        enum { /*def:w*/WIDTH = 3 };
        struct flags { unsigned /*def:a*/on : 1, : 2, /*def:b*/level : /*ref:w*/WIDTH; };
        int f(struct flags x) { return x./*ref:a*/on + x./*ref:b*/level; }
    """)


def test_implicit_int():
    check_c("""
        static /*def:c*/count;
        /*def:a*/twice(/*def:n*/n) { return /*ref:n*/n * 2 + /*ref:c*/count; }
        main() { return /*ref:a*/twice(1); }
    """)


def test_opaque_struct_defined_in_a_source_file():
    check_c("""
        //- list.h
        typedef struct /*ref:a*/list /*def:t*/list_t;
        int size(/*ref:t*/list_t *);
        //- list.c
        #include "list.h"
        struct /*def:a*/list { int /*def:n*/n; };
        int size(/*ref:t*/list_t *l) { return l->/*ref:n*/n; }
    """)


def test_same_struct_name_in_two_source_files():
    check_c("""
        //- a.c
        struct /*def:a*/ctx { int /*def:c*/n; };
        int f(struct /*ref:a*/ctx *c) { return c->/*ref:c*/n; }
        //- b.c
        struct /*def:b*/ctx { int /*def:d*/n; };
        int g(struct /*ref:b*/ctx *c) { return c->/*ref:d*/n; }
    """)


def test_call_without_a_prototype():
    check_c("""
        //- a.c
        int /*def:a*/helper(int n) { return n; }
        //- b.c
        int g(void) { return /*ref:a*/helper(1); }
    """)


def test_section_and_address_space_annotations():
    check_c("""
        #define __init __attribute__((section(".init")))
        #define __user
        #define __must_check __attribute__((warn_unused_result))
        #define __acquires(x)
        struct req { int /*def:a*/len; };
        static int __init __must_check /*def:f*/setup(struct req __user *r) __acquires(r) { return r->/*ref:a*/len; }
        int (*hook)(struct req *) = /*ref:f*/setup;
    """)


def test_annotations_whose_macros_are_not_in_the_tree():
    check_c("""
        struct req { int /*def:a*/len; } __packed;
        static int /*def:v*/debug __read_mostly;
        asmlinkage long __init /*def:f*/setup(struct req __user *r) { return r->/*ref:a*/len + /*ref:v*/debug; }
        module_init(/*ref:f*/setup);
        EXPORT_SYMBOL(/*ref:f*/setup);
    """)


def test_c23_declarations():
    check_c("""
        enum /*def:e*/small : unsigned char { /*def:a*/ONE };
        struct s { int /*def:v*/v; }; struct t { int v; };
        [[nodiscard]] int /*def:f*/f(struct s *p [[maybe_unused]]) {
            constexpr int /*def:k*/k = /*ref:a*/ONE; auto q = p; typeof_unqual(*p) c = *p; enum /*ref:e*/small z;
            return q->/*ref:v*/v + c./*ref:v*/v + /*ref:k*/k;
        }
    """)


def test_atomic_and_static_assert():
    check_c("""
        struct s { int /*def:v*/v; }; struct t { int v; }; enum { /*def:n*/N = 1 };
        _Static_assert(/*ref:n*/N, "");
        _Atomic(struct s *) one; struct s *_Atomic two;
        int f(void) { return one->/*ref:v*/v + two->/*ref:v*/v; }
    """)


def test_conditional_without_a_middle():
    check_c("""
        struct s { int /*def:v*/v; }; struct t { int v; };
        int f(struct s *p, struct s *q) { return (p ?: q)->/*ref:v*/v + (p ? 0 : q)->/*ref:v*/v + (1, p)->/*ref:v*/v + 0[p]./*ref:v*/v; }
    """)


def test_offsetof_a_nested_member():
    check_c("""
        struct in { int /*def:a*/v; }; struct out { int v; struct in /*def:b*/in[2]; };
        unsigned long at = offsetof(struct out, /*ref:b*/in[1]./*ref:a*/v);
    """)
