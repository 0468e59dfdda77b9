import json
import shutil
import subprocess
import sys

import pytest

pytest.importorskip("pygls", reason="the lsp extra is not installed")

SERVER = [sys.executable, "-m", "xnav", "lsp"]
HEADER = """\
struct Shape {
  /// Paint *all* of it.
  virtual void draw();
};
struct Box : Shape { void draw() override; };
"""
SOURCE = """\
#include "shape.h"
void Shape::draw() {}
void Box::draw() {}
\f
int shown;
void show(Shape *s) { /* é😀 */ s->draw(); shown = 1; }
"""
TREE = {"shape.h": HEADER, "my é.cpp": SOURCE}
# In UTF-16 units, on the last line.
CALL = 35


class Client:
    """Just enough of an editor to send what no real one would."""

    def __init__(self, root, capabilities, server=SERVER, **params):
        self.root, self.notifications, self.count = root, [], 0
        self.process = subprocess.Popen(server, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        params = {"processId": None, "rootUri": root.as_uri(), "capabilities": capabilities} | params
        self.started = self.ask("initialize", **params)
        self.tell("initialized")

    def send(self, *messages):
        bodies = [json.dumps({"jsonrpc": "2.0"} | message).encode() for message in messages]
        self.process.stdin.write(b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies))
        self.process.stdin.flush()

    def receive(self):
        headers = dict(line.split(b": ") for line in iter(self.process.stdout.readline, b"\r\n"))
        message = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
        if "method" in message:
            self.notifications.append(message)
            if "id" in message:
                self.send({"id": message["id"], "result": None})
        return message

    def reply(self):
        while "method" in (message := self.receive()):
            pass
        return message["error"]["code"] if "error" in message else message["result"]

    def tell(self, method, **params):
        self.send({"method": method, "params": params})

    def ask(self, method, **params):
        self.count += 1
        self.send({"id": self.count, "method": method, "params": params or None})
        return self.reply()

    def document(self, name):
        return {"uri": (self.root / name).as_uri()}

    def at(self, method, name, line, character, **more):
        position = {"line": line, "character": character}
        return self.ask(f"textDocument/{method}", textDocument=self.document(name), position=position, **more)


@pytest.fixture
def connect(make_tree):
    clients = []

    def connect_(files=TREE, params=(), **capabilities):
        clients.append(Client(make_tree(files), capabilities, **dict(params)))
        return clients[-1]

    yield connect_
    for client in clients:
        client.process.communicate(timeout=30)


def starts(items, key="range"):
    return [(item[key]["start"]["line"], item[key]["start"]["character"]) for item in items]


def test_questions_about_a_name(connect):
    client = connect(textDocument={"hover": {"contentFormat": ["markdown"]}})
    call = ("my é.cpp", 5, CALL)
    [definition] = client.at("definition", *call)
    assert (definition["uri"], starts([definition])) == (client.document("my é.cpp")["uri"], [(1, 12)])
    assert client.at("definition", "my é.cpp", 5, CALL + len("draw")) == [definition]
    assert starts(client.at("declaration", *call)) == [(2, 15)]
    assert starts(client.at("implementation", *call)) == [(2, 10)]
    assert starts(client.at("references", *call, context={"includeDeclaration": True})) == [(1, 12), (5, CALL), (2, 15)]
    assert starts(client.at("references", *call, context={"includeDeclaration": False})) == [(5, CALL)]
    assert r"Paint \*all\* of it." in client.at("hover", *call)["contents"]["value"]
    assert [each["kind"] for each in client.at("documentHighlight", "my é.cpp", 4, 5)] == [1, 3]
    assert client.at("definition", "my é.cpp", 0, 12)[0]["uri"] == client.document("shape.h")["uri"]


def test_switching_between_source_and_header(connect):
    client = connect({"src/box.c": '#include "box.h"\n', "include/box.h": "", "alone.c": ""})
    source, header = client.document("src/box.c"), client.document("include/box.h")
    assert client.ask("textDocument/switchSourceHeader", **source) == header["uri"]
    assert client.ask("textDocument/switchSourceHeader", **header) == source["uri"]
    assert client.ask("textDocument/switchSourceHeader", **client.document("alone.c")) is None
    assert client.ask("textDocument/switchSourceHeader", uri=3) == -32803


def test_the_implementations_of_a_function_pointer(connect):
    text = "struct ops { int (*read)(void); };\nint disk(void) { return 0; }\nstruct ops all = { .read = disk };\n"
    assert starts(connect({"a.c": text}).at("implementation", "a.c", 0, 20)) == [(1, 4)]


def test_symbols_and_hierarchies(connect):
    client = connect(textDocument={"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}})
    outline = client.ask("textDocument/documentSymbol", textDocument=client.document("shape.h"))
    assert [(top["name"], top["children"][0]["name"]) for top in outline] == [("Shape", "draw"), ("Box", "draw")]
    assert client.ask("workspace/symbol", query="Box::draw")[0]["containerName"] == "Box"

    [draw] = client.at("prepareCallHierarchy", "my é.cpp", 2, 10)
    [incoming] = client.ask("callHierarchy/incomingCalls", item=draw)
    assert (incoming["from"]["name"], incoming["fromRanges"][0]["start"]["character"]) == ("show", CALL)
    outgoing = client.ask("callHierarchy/outgoingCalls", item=incoming["from"])
    assert [call["to"]["detail"] for call in outgoing] == ["Shape::draw", "Box::draw"]

    assert client.started["capabilities"]["typeHierarchyProvider"]
    [shape] = client.at("prepareTypeHierarchy", "shape.h", 0, 8)
    [box] = client.ask("typeHierarchy/subtypes", item=shape)
    assert (box["name"], client.ask("typeHierarchy/supertypes", item=box)) == ("Box", [shape])


@pytest.mark.parametrize(("encoding", "character"), [("utf-8", CALL + 3), ("utf-32", CALL - 1)])
def test_position_encoding_is_negotiated(connect, encoding, character):
    client = connect(general={"positionEncodings": [encoding, "utf-16"]})
    assert client.started["capabilities"]["positionEncoding"] == encoding
    assert starts(client.at("documentHighlight", "my é.cpp", 5, character)) == [(1, 12), (5, character)]


def test_columns_in_a_latin_1_file_are_the_same_whether_it_is_open_or_not(connect):
    text = "/* é ü */ int size; /* ß */ int *p = &size;\n"
    client = connect({"a.c": text.encode("latin-1")}, general={"positionEncodings": ["utf-8"]})
    expected = [(0, text.encode().index(b"size")), (0, text.encode().rindex(b"size"))]
    assert starts(client.at("documentHighlight", "a.c", *expected[1])) == expected
    opened = client.document("a.c") | {"languageId": "c", "version": 1, "text": text}
    client.tell("textDocument/didOpen", textDocument=opened)
    assert starts(client.at("documentHighlight", "a.c", *expected[1])) == expected


def test_unknown_values_are_passed_over_and_only_listed_kinds_are_sent(connect):
    client = connect(
        {"a.c": "struct lamp { int watts; };\nenum { LIT };\n"},
        {"trace": "compact"},
        workspace={"symbol": {"symbolKind": {"valueSet": [12, 13, 23, 999]}, "tagSupport": {"valueSet": [7]}}},
        textDocument={"hover": {"contentFormat": ["html"]}, "completion": "odd"},
    )
    outline = client.ask("textDocument/documentSymbol", textDocument=client.document("a.c"))
    kinds = {symbol["name"]: symbol["kind"] for symbol in outline}
    assert (kinds["lamp"], kinds["watts"], kinds["LIT"]) == (5, 8, 14)
    assert [client.ask("workspace/symbol", query=name)[0]["kind"] for name in ("lamp", "watts")] == [23, 13]


def test_every_workspace_folder_is_served(connect, make_tree):
    second, third = (make_tree({"a.c": f"int {name};\nint *p = &{name};\n"}) for name in ("item_two", "item_three"))
    folders = [{"uri": folder.as_uri(), "name": folder.name} for folder in (second, third)]
    client = connect({"a.c": "int item_one;"}, {"workspaceFolders": folders[:1]})

    def items():
        return sorted(symbol["name"] for symbol in client.ask("workspace/symbol", query="item"))

    assert items() == ["item_one", "item_two"]
    assert [each["uri"] for each in client.at("definition", second / "a.c", 1, 11)] == [(second / "a.c").as_uri()]
    assert client.at("definition", third / "a.c", 1, 11) == []
    client.tell("workspace/didChangeWorkspaceFolders", event={"added": folders[1:], "removed": folders[:1]})
    assert starts(client.at("definition", third / "a.c", 1, 11)) == [(0, 4)]
    assert items() == ["item_one", "item_three"]


def test_a_fault_is_told_in_one_line_and_the_server_goes_on(connect, monkeypatch):
    monkeypatch.delenv("XNAV_STRICT")
    script = "from xnav.editors.lsp.server import serve; from xnav.queries.front_end import Navigator; "
    client = connect(params={"server": [sys.executable, "-c", script + "Navigator.info = None; serve()"]})
    assert client.at("hover", "my é.cpp", 5, CALL) == -32803
    [told] = [each["params"]["message"] for each in client.notifications if each["method"] == "window/showMessage"]
    assert told.startswith("xnav: internal error at xnav/editors/lsp/") and "\n" not in told
    assert starts(client.at("definition", "my é.cpp", 5, CALL)) == [(1, 12)]


def test_unsaved_text_counts_until_it_is_closed(connect):
    client = connect()
    header = client.document("shape.h")
    client.tell("textDocument/didOpen", textDocument=header | {"languageId": "cpp", "version": 1, "text": HEADER})
    changed = "\r\n\r\n" + HEADER.replace("\n", "\r\n")
    client.tell("textDocument/didChange", textDocument=header | {"version": 2}, contentChanges=[{"text": changed}])
    assert starts(client.at("declaration", "my é.cpp", 5, CALL)) == [(4, 15)]
    client.tell("textDocument/didClose", textDocument=header)
    assert starts(client.at("declaration", "my é.cpp", 5, CALL)) == [(2, 15)]


def test_bad_requests_get_errors_and_the_server_goes_on(connect):
    client = connect()
    assert client.ask("textDocument/definition", position="here") == -32602
    assert client.ask("textDocument/unheardOf", a=1) == -32601
    assert client.at("definition", "gone.c", 0, 0) == client.at("definition", "shape.h", 99, 0) == []
    assert client.ask("workspace/symbol", query="a" * 100_000) == []
    assert client.at("hover", "../outside.c", 0, 0) is None
    assert starts(client.at("definition", "my é.cpp", 5, CALL)) == [(1, 12)]
    assert client.ask("shutdown") is None
    assert client.ask("workspace/symbol", query="a") == -32600
    client.send({"method": "exit"})
    assert client.process.wait(30) == 0


def test_cancellation_and_progress(connect):
    files = {f"f{number}.c": "int common(void);\n" + "int f(void) { common(); }\n" * 30 for number in range(100)}
    client = connect(files, window={"workDoneProgress": True})
    place = {"textDocument": client.document("f0.c"), "position": {"line": 0, "character": 5}}
    client.send(
        {
            "id": "slow",
            "method": "textDocument/references",
            "params": place | {"context": {"includeDeclaration": True}},
        },
        {"method": "$/cancelRequest", "params": {"id": "slow"}},
    )
    assert client.reply() == -32800
    assert client.ask("textDocument/hover", **place)

    def stages():
        return [each["params"]["value"]["kind"] for each in client.notifications if each["method"] == "$/progress"]

    while "end" not in stages():
        client.receive()
    assert stages()[0] == "begin"


NEOVIM_SCRIPT = """
local id = vim.lsp.start_client({ cmd = vim.fn.json_decode(vim.env.SERVER), root_dir = vim.fn.getcwd() })
vim.lsp.buf_attach_client(0, id)
assert(vim.wait(30000, function() return (vim.lsp.get_client_by_id(id) or {}).initialized end))
vim.api.nvim_buf_set_lines(0, 1, 1, false, { "// not saved", "" })
vim.fn.search("s->\\\\zsdraw")
local params = vim.lsp.util.make_position_params(0, "utf-16")
params.context = { includeDeclaration = true }
local found = vim.lsp.buf_request_sync(0, "textDocument/references", params, 30000)[id].result
local items = vim.lsp.util.locations_to_items(found, "utf-16")
local function describe(item) return item.lnum .. " " .. item.text:sub(item.col, item.col + 3) end
vim.fn.writefile(vim.tbl_map(describe, items), "found")
"""


def test_neovim_lists_references_in_an_unsaved_buffer(make_tree, monkeypatch):
    if not shutil.which("nvim"):
        pytest.skip("Neovim is not installed")
    root = make_tree(TREE | {"script.lua": NEOVIM_SCRIPT})
    monkeypatch.setenv("SERVER", json.dumps(SERVER))
    command = ["nvim", "--headless", "--clean", "-n", "my é.cpp", "+luafile script.lua", "+qa!"]
    subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, timeout=90)
    assert (root / "found").read_text().splitlines() == ["4 draw", "8 draw", "3 draw"]


def test_types_expansions_and_mutations(connect):
    source = "#define TWICE(x) (x + x)\nstruct Box { void grow(); };\nint f(Box &box) { box.grow(); return TWICE(2); }"
    client = connect({"a.cpp": source})
    assert starts(client.at("typeDefinition", "a.cpp", 2, 18)) == [(1, 7)]
    assert "(2 + 2)" in client.at("hover", "a.cpp", 2, 38)["contents"]["value"]
    assert [each["kind"] for each in client.at("documentHighlight", "a.cpp", 2, 18)] == [1, 3]


def test_an_added_folder_is_served_with_its_unsaved_text(connect, make_tree):
    sdk = make_tree({"pin.c": "void pin_set(void) {}\n"})
    client = connect({"main.c": "int main(void) { pin_set(); }\n"}, {"server": [*SERVER, "--with", str(sdk)]})
    document = client.document(sdk / "pin.c") | {"languageId": "c", "version": 1, "text": "\nvoid pin_set(void) {}\n"}
    client.tell("textDocument/didOpen", textDocument=document)
    [definition] = client.at("definition", "main.c", 0, 18)
    assert (definition["uri"], starts([definition])) == (document["uri"], [(1, 5)])
    assert starts(client.at("references", sdk / "pin.c", 1, 6, context={"includeDeclaration": False})) == [(0, 17)]


def test_rename(connect):
    client = connect()
    call = ("my é.cpp", 5, CALL)
    assert client.started["capabilities"]["renameProvider"]
    assert client.at("prepareRename", *call) == {
        "start": {"line": 5, "character": CALL},
        "end": {"line": 5, "character": CALL + 4},
    }
    assert client.at("prepareRename", "my é.cpp", 4, 1) is None
    unsaved = client.document("shape.h") | {"languageId": "cpp", "version": 1, "text": "\n" + HEADER}
    client.tell("textDocument/didOpen", textDocument=unsaved)
    changes = client.at("rename", *call, newName="show")["changes"]
    assert starts(changes[client.document("my é.cpp")["uri"]]) == [(1, 12), (2, 10), (5, CALL)]
    assert starts(changes[client.document("shape.h")["uri"]]) == [(3, 15), (5, 26)]
    assert client.at("rename", *call, newName="Box") == -32803
