"""A language server over standard input and output."""

import asyncio
import itertools
import logging
import os
import sys
from collections.abc import Callable
from typing import Any

from lsprotocol import types
from pygls import exceptions
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from xnav import __version__
from xnav.editors.lsp.answers import Answers
from xnav.editors.lsp.documents import Documents, file_of
from xnav.editors.lsp.worker import Worker
from xnav.model import Progress, XnavError
from xnav.workspace.root import find_root, needs_consent

_REQUESTS: dict[str, Callable[[Answers, Any], object]] = {
    types.TEXT_DOCUMENT_DEFINITION: Answers.definition,
    types.TEXT_DOCUMENT_DECLARATION: Answers.declaration,
    types.TEXT_DOCUMENT_REFERENCES: Answers.references,
    types.TEXT_DOCUMENT_IMPLEMENTATION: Answers.implementation,
    types.TEXT_DOCUMENT_HOVER: Answers.hover,
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: Answers.highlights,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: Answers.document_symbols,
    types.WORKSPACE_SYMBOL: Answers.workspace_symbols,
    types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY: Answers.prepare_calls,
    types.CALL_HIERARCHY_INCOMING_CALLS: Answers.incoming_calls,
    types.CALL_HIERARCHY_OUTGOING_CALLS: Answers.outgoing_calls,
    types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY: Answers.prepare_types,
    types.TYPE_HIERARCHY_SUPERTYPES: Answers.supertypes,
    types.TYPE_HIERARCHY_SUBTYPES: Answers.subtypes,
}


def serve(root: str | None = None) -> int:
    """`root` overrides the folder that the editor names."""
    logging.basicConfig(level=logging.ERROR, format="xnav: %(message)s")
    server = _Server(root)
    try:
        server.start_io(sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    finally:
        server.close()
    return 0 if server.was_shut_down else 1


class _Protocol(LanguageServerProtocol):
    """pygls leaves a request unanswered if it is malformed, or comes after `shutdown`."""

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except exceptions.JsonRpcException as error:
            if isinstance(data.get("id"), int | str) and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise

    def handle_message(self, message: Any) -> None:
        if self._shutdown and hasattr(message, "id") and hasattr(message, "method"):
            refusal = exceptions.JsonRpcInvalidRequest("the server has been shut down")
            self._send_response(message.id, error=refusal.to_response_error())
        else:
            super().handle_message(message)


class _Server(LanguageServer):
    def __init__(self, root: str | None) -> None:
        # pygls applies incremental edits wrongly after a form feed, which it takes for a line end.
        super().__init__("xnav", __version__, types.TextDocumentSyncKind.Full, protocol_cls=_Protocol)
        self.was_shut_down = False
        self._root = root
        self._worker: Worker | None = None
        self._tokens = (f"xnav-indexing-{number}" for number in itertools.count())
        self._progress: asyncio.Queue[Progress] = asyncio.Queue()
        self._progress_task: asyncio.Task[None] | None = None
        notifications: dict[str, Callable[[Any], object]] = {
            types.INITIALIZE: self._initialize,
            types.TEXT_DOCUMENT_DID_OPEN: self._buffer_changed,
            types.TEXT_DOCUMENT_DID_CHANGE: self._buffer_changed,
            types.TEXT_DOCUMENT_DID_CLOSE: self._buffer_changed,
            types.SHUTDOWN: self._shut_down,
        }
        # pygls sets attributes on a handler, which a bound method does not allow.
        for method, handler in notifications.items():
            self.feature(method)(_plain(handler))
        for method, answer in _REQUESTS.items():
            self.feature(method)(self._request_handler(answer))
        self.feature(types.INITIALIZED)(self._start_indexing())

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def report_server_error(self, error: Exception, source: Any) -> None:
        """The editor has had an error reply, or sent something that needs none. pygls would add a pop-up."""

    def _initialize(self, params: types.InitializeParams) -> None:
        if self._worker:
            raise exceptions.JsonRpcInvalidRequest("the server is already initialized")
        uris = [self.workspace.root_uri, *(folder.uri for folder in params.workspace_folders or ())]
        folder = next(filter(None, (uri and file_of(uri) for uri in uris)), os.getcwd())
        root = self._root or find_root(folder)
        if not self._root and needs_consent(root):
            raise _failure(f"{root} is or holds your home folder; put a .xnav.toml at the top of the project")
        loop = asyncio.get_running_loop()

        def soon(callback: Callable[[Any], object], value: object) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(callback, value)

        worker = Worker(root, lambda at: soon(self._progress.put_nowait, at), lambda text: soon(self._tell, text))
        self._documents = Documents(root, folder, self.workspace.position_codec)
        self._answers = Answers(worker.navigator, self._documents, params.capabilities, worker.check)
        self._worker = worker
        self._progress_task = loop.create_task(self._show_progress())

    def _start_indexing(self) -> Callable[[Any], Any]:
        async def handler(params: Any) -> None:
            try:
                if self._worker:
                    await self._worker.run(lambda: None)
            except XnavError as error:
                self._tell(str(error))

        return handler

    def _request_handler(self, answer: Callable[[Answers, Any], object]) -> Callable[[Any], Any]:
        async def handler(params: Any) -> object:
            if self._worker is None:
                raise exceptions.JsonRpcServerNotInitialized("send initialize first")
            try:
                return await self._worker.run(lambda: answer(self._answers, params))
            except XnavError as error:
                raise _failure(str(error)) from None

        return handler

    def _buffer_changed(self, params: Any) -> None:
        uri = params.text_document.uri
        if self._worker is None or (path := self._documents.path(uri)) is None:
            return
        if isinstance(params, types.DidCloseTextDocumentParams):
            self._worker.buffers.pop(path, None)
        else:
            self._worker.buffers[path] = self.workspace.get_text_document(uri).source

    def _shut_down(self, params: Any) -> None:
        self.was_shut_down = True

    def _tell(self, text: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"xnav: {text}"))

    async def _show_progress(self) -> None:
        window = self.client_capabilities.window
        is_wanted = bool(window and window.work_done_progress)
        bar, token, shown = self.work_done_progress, None, -1
        while True:
            phase, done, total = await self._progress.get()
            if token is None and is_wanted and done < total:
                token = next(self._tokens)
                try:
                    await bar.create_async(token)
                except exceptions.JsonRpcException:
                    is_wanted, token = False, None
                    continue
                bar.begin(
                    token, types.WorkDoneProgressBegin("Scanning" if phase == "scan" else "Indexing", percentage=0)
                )
            if token and done >= total:
                bar.end(token, types.WorkDoneProgressEnd())
                token = None
            elif token and shown != (shown := 100 * done // total):
                bar.report(token, types.WorkDoneProgressReport(message=f"{done}/{total} files", percentage=shown))


def _plain(handler: Callable[[Any], object]) -> Callable[[Any], object]:
    return lambda params: handler(params)


def _failure(message: str) -> exceptions.JsonRpcException:
    return exceptions.JsonRpcException(message, types.LSPErrorCodes.RequestFailed.value)
