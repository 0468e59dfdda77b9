import pytest

from xnav.model import XnavError
from xnav.workspace.build import kbuild
from xnav.workspace.build.kconfig import read_configuration
from xnav.workspace.build.kconfig_defaults import default_values

ARCHITECTURES = ["arch/arm", "arch/arm64", "arch/powerpc", "arch/um", "arch/x86"]


def test_options_become_the_macros_of_the_generated_header():
    configuration = read_configuration('CONFIG_A=y\nCONFIG_B=m\n# CONFIG_C is not set\nCONFIG_N=64\nCONFIG_S="a b"\n')
    names = ("A", "A_MODULE", "B", "B_MODULE", "C", "N", "S")
    texts = [configuration.macro_text(f"CONFIG_{name}") for name in names]
    assert texts == [" 1", None, None, " 1", None, " 64", ' "a b"']


def test_other_text_is_no_configuration():
    with pytest.raises(XnavError, match="neither"):
        read_configuration("[user]\nname=x\n")


@pytest.mark.parametrize(
    ("text", "folder"),
    [
        ("#\n# Linux/arm64 6.1.0 Kernel Configuration\n#\nCONFIG_A=y\n", "arch/arm64"),
        ("#\n# Linux/x86_64 4.4.0 Kernel Configuration\n#\nCONFIG_A=y\n", "arch/x86"),
        ("#\n# Linux/i386 4.4.0 Kernel Configuration\n#\nCONFIG_A=y\n", "arch/x86"),
        ("CONFIG_SMP=y\nCONFIG_PPC=y\n", "arch/powerpc"),
        ('CONFIG_SYS_ARCH="arm"\n', "arch/arm"),
        ("CONFIG_SMP=y\n", ""),
    ],
)
def test_the_architecture_of_a_configuration(text, folder):
    assert kbuild.configured_architecture_folder(ARCHITECTURES, read_configuration(text)) == folder


KCONFIG = {
    "Kconfig": """
source "arch/$(SRCARCH)/Kconfig"
source "Kconfig"
config ASKED
        bool "Ask if unsure"
        help
          config NOT_AN_OPTION
          default y

config HIDDEN
        bool
config NEEDS_MISSING
        def_bool y
        depends on MISSING || (ASKED && !BEE)
menu "More"
        depends on BEE
config DRIVER
        tristate "A driver"
        select LIBRARY if CORES > 2
endmenu
config LIBRARY
        tristate
config CORES
        int "Cores"
        default 8 if BEE
        default 1
if !BEE
config ELSEWHERE
        def_bool y
endif
choice
        prompt "Allocator"
        default SECOND
config FIRST
        bool "First"
config SECOND
        bool "Second"
endchoice
config CIRCLE
        def_bool CIRCLE
""",
    "arch/bee/Kconfig": "config BEE\n\tdef_bool $(cc-option,$(flag) -x)\n\tselect SELECTED\nconfig SELECTED\n\tbool\n",
}


def test_the_default_configuration_is_worked_out():
    chosen = {"CONFIG_ASKED": "y", "CONFIG_HIDDEN": "y", "CONFIG_DRIVER": "m"}
    values = default_values(lambda path: KCONFIG.get(path, ""), "bee", chosen)
    expected = {"BEE": "y", "SELECTED": "y", "ASKED": "y", "DRIVER": "m", "LIBRARY": "m", "CORES": "8", "SECOND": "y"}
    assert values == {f"CONFIG_{name}": value for name, value in expected.items()}


def test_a_makefile_says_which_objects_are_built():
    makefile = """
paging-y := flat.o
paging-$(CONFIG_ON) := paged.o
obj-y += always.o $(paging-y) \\
    continued.o # comment.o
obj-$(CONFIG_OFF) += off.o folder/ whole.o
whole-y := part.o
ifeq ($(CONFIG_ON),y)
obj-m += then.o
else
obj-y += otherwise.o
endif
"""
    goals = kbuild.makefile_goals(makefile, {"CONFIG_ON": "y", "CONFIG_OFF": "n"})
    assert {goal for goal, is_built in goals.items() if is_built} == {"paged.o", "always.o", "continued.o", "then.o"}
    assert {goal for goal, is_built in goals.items() if not is_built} == {
        "flat.o",
        "off.o",
        "folder/",
        "whole.o",
        "part.o",
        "otherwise.o",
    }


def test_imply_yields_to_a_choice_and_to_dependencies_where_select_does_not():
    text = "config A\n\tdef_bool y\n\timply FREE\n\timply REFUSED\n\timply BLOCKED\n\tselect FORCED\n"
    text += "".join(f'config {name}\n\tbool "{name}"\n' for name in ("FREE", "REFUSED", "FORCED", "BLOCKED"))
    chosen = read_configuration("CONFIG_A=y\n# CONFIG_REFUSED is not set\n# CONFIG_FORCED is not set\n").values
    values = default_values(lambda path: text + "\tdepends on MISSING\n" if path == "Kconfig" else "", "arm", chosen)
    assert {name for name, value in values.items() if value == "y"} == {"CONFIG_A", "CONFIG_FREE", "CONFIG_FORCED"}


@pytest.mark.parametrize(("options", "built"), [("A B", "a.o"), ("B", "b.o"), ("", "c.o")])
def test_one_arm_of_an_else_ifdef_chain_is_built(options, built):
    text = "ifdef CONFIG_A\nobj-y += a.o\nelse ifdef CONFIG_B\nobj-y += b.o\nelse\nobj-y += c.o\nendif\nobj-y += z.o\n"
    goals = kbuild.makefile_goals(text, {f"CONFIG_{name}": "y" for name in options.split()})
    assert {goal for goal, is_built in goals.items() if is_built} == {built, "z.o"}
