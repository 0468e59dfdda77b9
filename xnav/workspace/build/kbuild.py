"""The conventions of Kbuild, by which Linux, U-Boot and their kin are compiled."""

import posixpath
import re
from collections.abc import Callable, Collection, Container, Mapping

from xnav.workspace.build.flags import Flags
from xnav.workspace.build.kconfig import PREFIX, Configuration
from xnav.workspace.build.platforms import Platform, names_a_platform

_FORCED_INCLUDES = ("include/linux/compiler-version.h", "include/linux/kconfig.h", "include/linux/compiler_types.h")
_HOST_FOLDERS = ("tools/", "scripts/", "usr/", "Documentation/")
_LONGEST_VARIABLE = 1 << 18


def is_kbuild_tree(tree_files: Container[str]) -> bool:
    return "include/linux/kconfig.h" in tree_files


def is_host_program(path: str) -> bool:
    """Whether a file is compiled for the machine that builds, with none of the target's flags."""
    return path.startswith(_HOST_FOLDERS)


def kbuild_flags(architecture_folder: str, output_folder: str, tree_files: Container[str]) -> Flags:
    """The flags that every file of the target gets. `output_folder` holds the generated headers."""
    generated = posixpath.join(output_folder, architecture_folder, "include/generated")
    folders = (
        f"{architecture_folder}/include",
        generated,
        "include",
        posixpath.join(output_folder, "include"),
        f"{architecture_folder}/include/uapi",
        f"{generated}/uapi",
        "include/uapi",
        posixpath.join(output_folder, "include/generated/uapi"),
    )
    return Flags(
        macros=(("__KERNEL__", " 1"),),
        include_folders=tuple(dict.fromkeys(folders)),
        forced_includes=tuple(path for path in _FORCED_INCLUDES if path in tree_files),
        standard="gnu11",
        has_system_headers=False,
    )


def target_platform(platform: Platform, architecture_folder: str) -> Platform:
    """An architecture whose name says nothing known is not this machine's, unless it runs on it as `um` does."""
    name = architecture_folder.removeprefix("arch/")
    is_known = names_a_platform(name) or name in ("um", "sandbox")
    return platform._replace(system="linux", environment="") if is_known else Platform("linux")


def generic_header(spelled: str) -> str | None:
    """What an `asm/` header stands for on an architecture that has none of its own."""
    folder, _, name = spelled.rpartition("/")
    return f"{folder}-generic/{name}" if folder in ("asm", "uapi/asm") else None


def is_always_on_the_search_path(spelled: str) -> bool:
    """If such a header is not found there, it has not been generated yet, and no namesake will do."""
    return spelled.startswith(("asm/", "generated/", "uapi/"))


def architecture_folder(folders: Collection[str], name: str) -> str:
    """Of the folders under `arch`, the one for an architecture or processor. Empty if there is none."""
    if f"arch/{name}" in folders:
        return f"arch/{name}"
    platform = Platform().changed_by(name)
    fitting = (each for each in sorted(folders) if _processor_fits(platform, each.removeprefix("arch/")))
    return next(fitting, "") if platform.processor else ""


def configured_architecture_folder(folders: Collection[str], configuration: Configuration) -> str:
    """A configuration without its title line still sets the option that is named after its architecture."""
    options = (name.removeprefix(PREFIX).lower() for name, value in configuration.values.items() if value == "y")
    names = (configuration.architecture, *(name for name in options if "_" not in name or name == "x86_64"))
    return next(filter(None, (architecture_folder(folders, name) for name in names)), "")


def default_configuration_path(read: Callable[[str], str], folder: str) -> str:
    """The defconfig that an architecture's Makefile names first."""
    named = re.search(r"(?m)^\s*KBUILD_DEFCONFIG\s*:?=.*?([\w-]*)\)?(_?defconfig)", read(f"{folder}/Makefile"))
    return f"{folder}/configs/{named[1] + named[2] if named else 'defconfig'}"


def makefile_goals(text: str, values: Mapping[str, str]) -> dict[str, bool]:
    """Each object and subfolder that a Makefile names, and whether this configuration builds it."""
    variables = {name: value for name, value in values.items() if value != "n"}
    variables["BITS"] = "64" if "CONFIG_64BIT" in variables else "32"
    lists: set[str] = set()
    named: set[str] = set()
    # For each open conditional: whether this arm is taken, and whether any has been.
    conditions: list[tuple[bool, bool]] = []
    for line in re.sub(r"#.*", "", text.replace("\\\n", " ")).split("\n"):
        if arm := re.match(r"\s*+(?:(else)\s*+$|(else\s++)?(ifn?def|ifn?eq)\b(.*))", line):
            is_else, keyword, operand = arm[1] or arm[2], arm[3], arm[4]
            was_taken = conditions.pop()[1] if is_else and conditions else False
            is_taken = not was_taken and (not keyword or _holds(keyword, operand.strip(), variables))
            conditions.append((is_taken, was_taken or is_taken))
        elif line.split()[:1] == ["endif"]:
            del conditions[-1:]
        elif assignment := re.match(r"\s*+([^\s:+?=]++)\s*+([:+?]?)=(.*)", line):
            written, operator, value = assignment.groups()
            name, value = _expanded(written, variables), _expanded(value, variables)
            is_list = bool(re.search(r"-(?:y|m|objs|\$\(CONFIG_\w+\))$", written))
            named.update(value.split() if is_list else ())
            if all(is_taken for is_taken, _ in conditions):
                variables[name] = f"{variables.get(name, '')} {value}" if operator == "+" else value
                variables[name] = variables[name][:_LONGEST_VARIABLE].strip()
                # An option that is not set leaves a list whose name ends in a dash, which nothing builds.
                lists.update([name] if is_list and not name.endswith("-") else ())
    built = {goal for name in lists if _is_linked(name, named, lists, variables) for goal in variables[name].split()}
    named.update(re.sub(r"(32|64)\.o$", rf"{bits}.o", goal) for goal in built if "$(BITS)" in text for bits in (32, 64))
    return {goal: goal in built for goal in named}


def _is_linked(name: str, named: set[str], lists: set[str], variables: dict[str, str]) -> bool:
    """The parts of a composite object, as in `ext4-y`, are built only if the object itself is."""
    composite = name.rpartition("-")[0] + ".o"
    return composite not in named or any(composite in variables[other].split() for other in lists)


def _holds(keyword: str, operand: str, variables: dict[str, str]) -> bool:
    if keyword in ("ifdef", "ifndef"):
        return bool(variables.get(_expanded(operand, variables))) == (keyword == "ifdef")
    operands = _expanded(operand, variables)
    quoted = re.fullmatch(r"""["'](.*)["']\s+["'](.*)["']""", operands)
    left, right = quoted.groups() if quoted else operands[1:-1].rpartition(",")[::2]
    return (left.strip() == right.strip()) == (keyword == "ifeq")


def _expanded(text: str, variables: dict[str, str]) -> str:
    return re.sub(r"\$[({]([\w-]+)[)}]", lambda variable: variables.get(variable[1], ""), text, count=100)


def _processor_fits(platform: Platform, folder_name: str) -> bool:
    return bool(Platform().changed_by(folder_name).processor) and platform.changed_by(folder_name) == platform
