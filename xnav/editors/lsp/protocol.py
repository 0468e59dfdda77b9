"""Where pygls's handling of messages falls short."""

from typing import Any

from lsprotocol import types
from pygls import exceptions
from pygls.protocol import LanguageServerProtocol

from xnav.editors.lsp.client import ClientAbilities, read_abilities

SWITCH_SOURCE_HEADER = "textDocument/switchSourceHeader"
"""An extension of clangd's, for which most editors have a command."""

_INITIALIZE_FIELDS = ("processId", "rootUri", "rootPath", "workspaceFolders")


class TolerantProtocol(LanguageServerProtocol):
    """pygls refuses an `initialize` that holds any value newer than itself, such as a symbol kind. It also leaves a
    request unanswered if it is malformed, or comes after `shutdown`."""

    abilities = ClientAbilities()

    def structure_message(self, data: dict[str, Any]) -> Any:
        if data.get("method") == types.INITIALIZE and isinstance(params := data.get("params"), dict):
            self.abilities = read_abilities(params.get("capabilities"))
            known = {field: params[field] for field in _INITIALIZE_FIELDS if field in params}
            capabilities = {"general": {"positionEncodings": list(self.abilities.position_encodings)}}
            data = data | {"params": known | {"capabilities": capabilities}}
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
