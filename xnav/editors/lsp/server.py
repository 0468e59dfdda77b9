"""A language server over standard input and output."""

import asyncio
import logging
import os
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import chain, zip_longest
from typing import Any

from lsprotocol import types
from pygls import exceptions
from pygls.lsp.server import LanguageServer

from xnav import __version__
from xnav.editors.lsp.answers import MOST_WORKSPACE_SYMBOLS, Answers
from xnav.editors.lsp.documents import Documents, file_of
from xnav.editors.lsp.progress import IndexingBar
from xnav.editors.lsp.protocol import SWITCH_SOURCE_HEADER, TolerantProtocol
from xnav.editors.lsp.trees import QuestionThread, ServedTree
from xnav.faults import contain
from xnav.model import BuildOptions, XnavError
from xnav.workspace.root import find_root, needs_consent

_DOCUMENT_REQUESTS: dict[str, Callable[[Answers, Any], object]] = {
    types.TEXT_DOCUMENT_DEFINITION: Answers.definition,
    types.TEXT_DOCUMENT_DECLARATION: Answers.declaration,
    types.TEXT_DOCUMENT_TYPE_DEFINITION: Answers.type_definition,
    types.TEXT_DOCUMENT_REFERENCES: Answers.references,
    types.TEXT_DOCUMENT_IMPLEMENTATION: Answers.implementation,
    types.TEXT_DOCUMENT_HOVER: Answers.hover,
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: Answers.highlights,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: Answers.document_symbols,
    types.TEXT_DOCUMENT_PREPARE_RENAME: Answers.prepare_rename,
    types.TEXT_DOCUMENT_RENAME: Answers.rename,
    types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY: Answers.prepare_calls,
    types.CALL_HIERARCHY_INCOMING_CALLS: Answers.incoming_calls,
    types.CALL_HIERARCHY_OUTGOING_CALLS: Answers.outgoing_calls,
    types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY: Answers.prepare_types,
    types.TYPE_HIERARCHY_SUPERTYPES: Answers.supertypes,
    types.TYPE_HIERARCHY_SUBTYPES: Answers.subtypes,
    SWITCH_SOURCE_HEADER: Answers.counterpart,
}
"""The requests that name a document, and go to the tree that holds it."""


def serve(root: str | None = None, build: BuildOptions | None = None) -> int:
    """`root` overrides the folders that the editor names."""
    logging.basicConfig(level=logging.ERROR, format="xnav: %(message)s")
    server = _Server(root, build)
    try:
        server.start_io(sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    finally:
        server.close()
    return 0 if server.was_shut_down else 1


class _Server(LanguageServer):
    protocol: TolerantProtocol

    def __init__(self, fixed_root: str | None, build: BuildOptions | None) -> None:
        # pygls applies incremental edits wrongly after a form feed, which it takes for a line end.
        super().__init__("xnav", __version__, types.TextDocumentSyncKind.Full, protocol_cls=TolerantProtocol)
        self.was_shut_down = False
        self._is_initialized = False
        self._fixed_root = fixed_root
        self._build = build
        self._thread = QuestionThread()
        self._root_of_folder: dict[str, str] = {}
        self._trees: dict[str, ServedTree] = {}
        self._bars: dict[str, IndexingBar] = {}
        # pygls sets attributes on a handler, which a bound method does not allow.
        self.feature(types.INITIALIZE)(lambda params: self._initialize(params))
        self.feature(types.SHUTDOWN)(lambda params: self._shut_down())
        self._handle(types.INITIALIZED, self._start_indexing)
        self._handle(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._change_folders)
        self._handle(types.WORKSPACE_SYMBOL, self._workspace_symbols)
        for method, answer in _DOCUMENT_REQUESTS.items():
            self._handle(method, partial(self._answer_about_document, answer))

    def close(self) -> None:
        for tree in self._trees.values():
            tree.close()
        self._thread.close()

    def report_server_error(self, error: Exception, source: Any) -> None:
        """The editor has had an error reply, or sent something that needs none. pygls would add a pop-up."""

    def _handle(self, method: str, respond: Callable[[Any], Awaitable[object]]) -> None:
        async def handler(params: Any) -> object:
            if not self._is_initialized:
                raise exceptions.JsonRpcServerNotInitialized("send initialize first")
            try:
                return await respond(params)
            except XnavError as error:
                raise _failure(str(error)) from None
            except Exception as error:
                fault = contain(error)
                self._tell(fault)
                raise _failure(fault) from None

        self.feature(method)(handler)

    def _initialize(self, params: types.InitializeParams) -> None:
        if self._is_initialized:
            raise exceptions.JsonRpcInvalidRequest("the server is already initialized")
        uris = [self.workspace.root_uri, *(folder.uri for folder in params.workspace_folders or ())]
        folders = [folder for uri in uris if uri and (folder := file_of(uri))]
        refusals = self._add_folders(folders or [os.getcwd()])
        if not self._trees:
            raise _failure(refusals[0])
        for refusal in refusals:
            self._tell(refusal)
        self._is_initialized = True

    def _shut_down(self) -> None:
        self.was_shut_down = True

    async def _change_folders(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        if self._fixed_root:
            return
        for removed in params.event.removed:
            self._root_of_folder.pop(file_of(removed.uri) or "", None)
        for refusal in self._add_folders([folder for each in params.event.added if (folder := file_of(each.uri))]):
            self._tell(refusal)
        for root in self._trees.keys() - self._root_of_folder.values():
            self._trees.pop(root).close()
            self._bars.pop(root).close()
        await self._start_indexing(None)

    def _add_folders(self, folders: list[str]) -> list[str]:
        """Serve the tree of each folder. Return the reasons why some are not served."""
        refusals = []
        for folder in dict.fromkeys(folders):
            root = self._fixed_root or find_root(folder).path
            if not self._fixed_root and needs_consent(root):
                refusals.append(f"{root} is or holds your home folder; put a .xnav.toml at the top of the project")
                continue
            self._root_of_folder[folder] = root
            if root not in self._trees:
                self._add_tree(root, folder)
        return refusals

    def _add_tree(self, root: str, folder: str) -> None:
        loop = asyncio.get_running_loop()

        def soon(callback: Callable[[Any], object], value: object) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(callback, value)

        abilities = self.protocol.abilities
        bar = self._bars[root] = IndexingBar(self.work_done_progress, root, is_wanted=abilities.shows_progress)
        on_progress, on_notice = partial(soon, bar.report), partial(soon, self._tell)
        documents = Documents(root, folder, self.workspace.position_codec)
        self._trees[root] = ServedTree(documents, abilities, self._thread, on_progress, on_notice, self._build)

    async def _start_indexing(self, params: object) -> None:
        await self._ask_every_tree(lambda answers: [])

    async def _answer_about_document(self, answer: Callable[[Answers, Any], object], params: Any) -> object:
        uri = _document_of(params)
        paths = {root: path for root, tree in self._trees.items() if (path := tree.documents.path(uri))}
        root = (
            max(paths, key=lambda each: (not os.path.isabs(paths[each]), len(each)))
            if paths
            else next(iter(self._trees), None)
        )
        if root is None:
            return None
        return await self._trees[root].ask(lambda answers: answer(answers, params), self._open_texts())

    async def _workspace_symbols(self, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        rankings = await self._ask_every_tree(lambda answers: answers.workspace_symbols(params))
        # A tree may lie inside another, and then both give its symbols.
        in_turns = {repr(symbol.location): symbol for symbol in chain(*zip_longest(*rankings)) if symbol}
        return list(in_turns.values())[:MOST_WORKSPACE_SYMBOLS]

    async def _ask_every_tree(
        self, question: Callable[[Answers], list[types.SymbolInformation]]
    ) -> list[list[types.SymbolInformation]]:
        """A tree that cannot be read costs only its own answer."""
        answers = []
        for root in list(self._trees):
            try:
                if tree := self._trees.get(root):
                    answers.append(await tree.ask(question, self._open_texts()))
            except XnavError as error:
                self._tell(str(error))
        return answers

    def _open_texts(self) -> dict[str, str]:
        return {document.uri: document.source for document in self.workspace.text_documents.values()}

    def _tell(self, text: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"xnav: {text}"))


def _document_of(params: Any) -> str:
    uri = getattr(getattr(params, "item", None) or getattr(params, "text_document", params), "uri", None)
    if not isinstance(uri, str):
        raise XnavError("the request names no document")
    return uri


def _failure(message: str) -> exceptions.JsonRpcException:
    return exceptions.JsonRpcException(message, types.LSPErrorCodes.RequestFailed.value)
