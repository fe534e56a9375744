"""What every request passes before its route. A path needs a caller unless it is listed as public."""

import logging
import time
import traceback
from collections.abc import Collection

from prometheus_client import Histogram
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ptolemy.errors import PtolemyError, TooLarge
from ptolemy.http.caller import Authenticate
from ptolemy.http.problems import render

log = logging.getLogger(__name__)
MAX_BODY = 16 * 2**20
_SECONDS = Histogram("ptolemy_http_request_seconds", "Time taken by HTTP requests.", ["route", "status"])


class Gate:
    def __init__(self, app: ASGIApp, authenticate: Authenticate, public: Collection[str]) -> None:
        self._app = app
        self._authenticate = authenticate
        self._public = public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            headers = Headers(scope=scope)
            if scope["path"] not in self._public:
                scope["principal"] = await self._authenticate(headers)
            _check_size(int(headers.get("content-length", 0)))
            await self._app(scope, _bounded(receive), noting_status)
        except ClientDisconnect:
            pass
        except Exception as error:
            if not isinstance(error, PtolemyError):
                # The frames but not the message, which may quote a question or stored text.
                log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
                error = PtolemyError("an internal error; the server's log has the details")
            if not status:
                await render(error)(scope, receive, noting_status)
        finally:
            _SECONDS.labels(getattr(scope.get("route"), "path", "none"), status).observe(time.perf_counter() - started)
        return None


def _bounded(receive: Receive) -> Receive:
    """A chunked body declares no length, so it is counted as it arrives."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        _check_size(received)
        return message

    return counting


def _check_size(size: int) -> None:
    if size > MAX_BODY:
        raise TooLarge(f"the request body is larger than the limit of {MAX_BODY >> 20} MiB; send smaller batches")
