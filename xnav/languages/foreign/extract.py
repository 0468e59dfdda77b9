"""A foreign file's declarations: those of its C text, and its own."""

from xnav.languages.cpp.extract import FileDeclarations, extraction_of, read_file
from xnav.languages.cpp.ir.declarations import DEFINITION, FOREIGN, MADE, QUALIFIED, Decl, Detail
from xnav.languages.cpp.lexical import blank_noise
from xnav.languages.cpp.sniffing import looks_like_cpp
from xnav.languages.foreign.file import Declared, ForeignFile, StandIn
from xnav.languages.surroundings import Extraction
from xnav.workspace.file_kinds import is_c, is_c_source, made_from


def extract(path: str, file: ForeignFile) -> Extraction:
    found = read_file(_as_compiled(path, file.c_text), file.c_text, file.surroundings)
    stand_ins = file.stand_ins()
    for decl in found.decls:
        if decl.kind in ("function", "union") and decl.offset in stand_ins:
            _rename(decl, stand_ins[decl.offset])
    declarations = file.declarations()
    namespace = None
    if file.NAMESPACE:
        namespace = _add(found, path, Declared(0, file.NAMESPACE, "namespace", 0, len(file.text), MADE), None)
    for declared in declarations:
        _add(found, path, declared, namespace)
    return extraction_of(found)


def _as_compiled(path: str, c_text: bytes) -> str:
    """A file name that tells the reader of C whether the text is C or C++."""
    if is_c(made := made_from(path)):
        return made
    return f"{path}.c" if is_c_source(path) and not looks_like_cpp(blank_noise(c_text)[0]) else f"{path}.cpp"


def _rename(decl: Decl, stand_in: StandIn) -> None:
    decl.name = stand_in.name
    if stand_in.owner:
        decl.kind = "method"
        decl.flags |= QUALIFIED
        decl.describe(decl.detail._replace(qualifier=((stand_in.owner, None),)))
    else:
        decl.describe(Detail())


def _add(found: FileDeclarations, path: str, declared: Declared, parent: Decl | None) -> Decl:
    decl = Decl(path, declared.name, declared.kind, declared.offset, declared.flags | DEFINITION | FOREIGN, parent)
    decl.start, decl.end, decl.index = declared.start, declared.end, len(found.decls)
    found.decls.append(decl)
    return decl
