from itertools import chain

import pytest

from tests.languages.foreign.support import definitions, references, unused
from tests.marks import check


def test_an_option_is_one_symbol_in_kconfig_makefiles_and_c():
    check("""
        //- Kconfig
        config /*def:a*/TURBO
        \tbool "TURBO mode"  # TURBO
        \thelp
        \t  TURBO is fast.

        \t  config TURBO
        \tselect /*ref:b*/64BIT if /*ref:a*/TURBO
        //- arch/x/Kconfig.cpu
        menuconfig /*def:b*/64BIT
        config /*def:a*/TURBO
        //- Makefile
        obj-$(/*ref:a*/CONFIG_TURBO) += turbo.o  # CONFIG_TURBO
        //- CMakeLists.txt
        sources_ifdef(/*ref:a*/CONFIG_TURBO turbo.c)
        //- turbo.c
        int /*def:c*/TURBO;
        #ifdef /*ref:a*/CONFIG_TURBO
        int bits = /*ref:b*/CONFIG_64BIT;
        #endif
        //- start.S
        #ifndef /*ref:a*/CONFIG_TURBO
        #endif
    """)


def test_a_row_in_kconfig_has_the_name_as_written(open_tree):
    navigator = open_tree({"Kconfig": "config A_B\n\tbool\nconfig C\n\tdepends on A_B\n"})
    rows = list(chain.from_iterable(navigator.search("refs:CONFIG_A_B")))
    assert [(row.line, row.name, row.symbol) for row in rows] == [(1, "A_B", "CONFIG_A_B"), (4, "A_B", "CONFIG_A_B")]
    assert unused(navigator) == ["C"]
    assert navigator.info(navigator.find("CONFIG_C")[0])[1:5] == ("config C", "", "", "depends on A_B")


def test_files_that_only_have_such_a_name_are_text(open_tree):
    files = {"Makefile": "SHELL = $(CONFIG_SHELL)\n", "Kconfig.rst": "config A\n", "plot.m": "x = 1;\n", "a.l": "(a)\n"}
    assert open_tree(files).text_paths() == sorted(files)


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("config.h.in", "#undef {}"),
        ("config.h.in", "#cmakedefine {} @VALUE@"),
        ("config.h.cmake", "#  cmakedefine01 {}"),
        ("config.h.meson", "#mesondefine {}"),
        ("config.h.in", '#define {} "${{VALUE}}"'),
    ],
)
def test_a_header_s_template(path, line):
    check(f"""
        //- {path}
        /* #undef HAVE_ZSTD */
        {line.format("/*def:a*/HAVE_ZSTD")}
        extern int /*decl:b*/version[@SIZE@];
        //- zip.c
        #include "config.h"
        #if /*ref:a*/HAVE_ZSTD
        int *packed = /*ref:b*/version;
        #endif
    """)


def test_a_header_that_is_made_already_leads_to_its_template_too(open_tree):
    navigator = open_tree(
        {
            "config.h.in": "#undef HAVE_A\n",
            "config.h": "#define HAVE_A 1\n",
            "a.c": '#include "config.h"\nint a = HAVE_A;',
        }
    )
    assert definitions(navigator, "a.c:2:9") == ["config.h:1", "config.h.in:1"]
    assert "a.c:2" in references(navigator, "config.h.in:1:8")
