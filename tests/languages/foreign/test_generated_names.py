from tests.languages.foreign.support import definitions, references, unused
from tests.marks import check

KINDS = """\
class Error<string text>;
def err_too_few : Error<"too few">;
def Node : Error<""> { code Check = [{ return isSmall(N); }]; }
"""


def test_records_and_classes():
    check("""
        //- Base.td
        class /*def:reg*/Register<int size> { int Size = size; }
        def /*def:size*/size;
        //- Target.td
        include "Base.td"
        multiclass /*def:pair*/Pair { def lo : /*ref:reg*/Register<8>; }  // Register
        def /*def:ax*/AX : /*ref:reg*/Register<16> { let Size{1-0} = 1; string Name = "AX"; }
        let Size = 2 in { defm /*def:b*/B : /*ref:pair*/Pair; }
        def : Pat<(add /*ref:ax*/AX:$AX)>;
    """)


def test_a_record_may_be_what_a_missing_header_declares(open_tree):
    navigator = open_tree(
        {
            "Kinds.td": KINDS,
            "check.cpp": 'namespace diag { enum {\n#include "Kinds.inc"\n}; }\nint a() { return diag::err_too_few; }\n',
            "node.cpp": "struct Node {};\nNode root;\nbool isSmall(Node) { return &root; }\n",
        }
    )
    assert definitions(navigator, "check.cpp:4:24") == definitions(navigator, "diag::err_too_few") == ["Kinds.td:2?"]
    assert references(navigator, "Kinds.td:2:5") == ["Kinds.td:2", "check.cpp:4?"]
    assert definitions(navigator, "node.cpp:2:1") == ["node.cpp:1"]
    assert definitions(navigator, "Node")[0] == "node.cpp:1"
    assert unused(navigator) == ["a"]
