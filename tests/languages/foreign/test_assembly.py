import pytest

from tests.languages.foreign.support import callers, definitions, outline, references, unused
from tests.marks import check


def test_c_and_assembly_call_each_other():
    check("""
        //- turn.c
        void /*decl:swap*/swap_stack(void);
        int /*def:turns*/turns;
        void /*def:next*/next_turn(void) { /*call:swap*/swap_stack(); }
        //- hop.S
            .globl /*listed:swap*/swap_stack
        /*def:swap*/swap_stack:
            incl /*ref:turns*/turns(%rip)   # turns and next_turn
            call /*call:next*/next_turn@PLT
            .size /*listed:swap*/swap_stack, .-/*listed:swap*/swap_stack
            .data
            .quad /*address:next*/next_turn
    """)


def test_a_symbol_links_whatever_type_c_gives_it():
    check("""
        //- a.cpp
        extern "C" int /*decl:add*/add(int, int);
        extern "C" { extern char /*decl:top*/stub_start[]; }
        int use() { return /*call:add*/add(1, /*ref:top*/stub_start[0]); }
        //- b.s
        .globl /*listed:add*/add, /*listed:top*/stub_start
        /*def:add*/add: ret
        /*def:top*/stub_start: ret
    """)


SYNTAXES = {
    "x86.S": "\t.globl start\nstart:\tnop; call serve # then idle\n\tret\n",
    "intel.s": ".intel_syntax noprefix\n.global start\nstart:\n  jmp serve\n",
    "arm.S": "\t.global start\nstart:\tmov r0, #1 @ not idle\n\tblne serve\n",
    "arm64.S": "\t.globl start\nstart:\n\tb.eq serve // not idle\n",
    "riscv.S": "\t.globl start\nstart:\n\ttail serve\n",
    "mips.S": "LEAF(start)\n\t.set noreorder\n\tjal serve\nEND(start)\n",
    "powerpc.S": "_GLOBAL(start)\n\tbl serve /* idle */\n",
    "s390.S": "ENTRY(start)\n\tbrasl %r14,serve\nENDPROC(start)\n",
    "sparc.S": "\t.globl start\nstart:\n\tcall serve ! not idle\n",
    "m68k.S": "| idle\nENTRY(start)\n\tjbsr serve | not idle\n",
    "nasm.asm": "global start\nextern serve\nsection .text\nstart:\n  call serve ; jmp idle\n",
    "masm.asm": "EXTERN serve:PROC\n.code\nstart PROC\n  call serve ; jmp idle\nstart ENDP\nEND\n",
    "armasm.s": "  AREA x, CODE\n  EXPORT start\n  IMPORT serve\nstart\n  BL serve ; B idle\n  END\n",
    "mac.s": ".section __TEXT,__text\n.globl _start\n_start:\n  bl _serve\n",
    "patched.S": 'ENTRY(start)\n  ALTERNATIVE "call serve; nop", "idle"\n',
    "wrapped.S": "#define C(name) name\n.globl C(start)\nC(start):\n  call C(serve)\n",
}


@pytest.mark.parametrize("path", SYNTAXES)
def test_each_assembler_and_architecture(open_tree, path):
    c = "void start(void);\nvoid serve(void) {}\nvoid idle(void) {}\nint r0;\nint main(void) { start(); }\n"
    navigator = open_tree({"a.c": c, path: SYNTAXES[path]})
    assert callers(navigator, "serve") == ["start"]
    assert callers(navigator, "start") == ["main"]
    assert [row.partition(":")[0] for row in definitions(navigator, "a.c:5:18")] == [path]
    assert unused(navigator) == ["idle", "r0"]


def test_an_entry_macro_is_known_by_what_it_expands_to(open_tree):
    navigator = open_tree(
        {
            "link.h": "#define MARK(n, how) how(n); n:\n#define SHOW(n) .globl n\n#define HIDE(n)\n"
            "#define BEGIN(n) MARK(n, SHOW)\n#define PRIVATE(n) MARK(n, HIDE)\n#define TRAP_ENTRY(n) .long n\n",
            "a.S": '#include "link.h"\n.macro routine name\n.globl \\name\n\\name:\n.endm\n'
            "BEGIN(first)\nPRIVATE(second)\nTRAP_ENTRY(handler)\nroutine third\n",
            "b.c": "void second(void) {}\nvoid handler(void) {}\n",
        }
    )
    assert outline(navigator, "a.S") == ["macro routine", "function first", "function second", "function third"]
    assert references(navigator, "b.c:1:6") == ["b.c:1"]
    assert references(navigator, "handler") == ["a.S:8", "b.c:2"]


def test_labels_that_are_not_exported_hide_the_names_of_c():
    check("""
        //- a.c
        int /*def:c*/again, /*def:d*/helper;
        //- a.S
        .globl one, two
        one:
        /*def:again*/again: jnz /*ref:again*/again
        /*def:helper*/helper: ret
        two: call /*call:helper*/helper
    """)


def test_the_preprocessor_s_macros():
    check("""
        //- sizes.h
        #define /*def:a*/FRAME 16
        //- a.S
        #include "sizes.h"
        # when the FRAME is small
        #if /*ref:a*/FRAME
        f: sub $/*ref:a*/FRAME, %rsp
        #endif
    """)


def test_each_architecture_s_definition_is_listed(open_tree):
    routine = ".globl copy\ncopy: ret\n"
    header = '#include "copy.h"\n'
    navigator = open_tree(
        {
            "copy.h": "void copy(void);\n",
            "copy.c": header + "void copy(void) {}\n",
            "use.c": header + "void use(void) { copy(); }\n",
            "arm/copy.S": routine,
            "x86/copy.S": routine,
        }
    )
    assert sorted(definitions(navigator, "use.c:2:18")) == ["arm/copy.S:2", "copy.c:2", "x86/copy.S:2"]
    assert "use.c:2" in references(navigator, "x86/copy.S:2:1")


def test_a_linker_script():
    check("""
        //- boot.c
        extern char /*decl:end*/bss_end[], /*decl:top*/stack_top[];
        int /*def:ram*/ram, /*def:text*/text, /*def:bss*/bss;
        void /*def:reset*/reset(void) { /*ref:end*/bss_end[0] = /*ref:top*/stack_top[0]; }
        //- board.ld
        ENTRY(/*ref:reset*/reset)  /* not reset */
        MEMORY { ram (rw) : ORIGIN = 0, LENGTH = 4K }
        SECTIONS {
          .bss : { *(.bss) *(text) /*def:end*/bss_end = .; } > ram :text
          PROVIDE(/*def:top*/stack_top = /*ref:end*/bss_end + LENGTH(ram));
        }
    """)


def test_a_linker_script_s_macros_define_symbols(open_tree):
    navigator = open_tree(
        {
            "common.lds.h": "#define TABLE(name) \\\n  table_start = .; \\\n  name = .; start_##name = .;\n",
            "a.c": "extern char table_start[];\n",
        }
    )
    assert outline(navigator, "common.lds.h") == ["macro TABLE", "variable table_start"]
    assert definitions(navigator, "a.c:1:13") == ["common.lds.h:2"]
