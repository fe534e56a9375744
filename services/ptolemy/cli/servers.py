"""The commands that run a server, or prepare its database."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Annotated

import typer

from ptolemy.cli.logs import log_as_server
from ptolemy.cli.options import Data, Json, Model, Port
from ptolemy.cli.output import show
from ptolemy.errors import Refused


class Service(StrEnum):
    rag = "rag"
    api = "api"
    health = "health"


def serve(
    data: Data = None,
    host: Annotated[
        str, typer.Option("--host", metavar="H", help="The address. Any but loopback needs PTOLEMY_TOKEN.")
    ] = "127.0.0.1",
    port: Port = 8090,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Serve /chat, /api and /health from a local data folder."""
    import uvloop

    from ptolemy.runtime.serving import serve_local
    from ptolemy.settings import load

    def on_ready(url: str) -> None:
        show({"url": url}, as_json, lambda _: [f"Ptolemy is ready at {url}"])

    log_as_server()
    uvloop.run(serve_local(load(data=data, brain={"model": model}), host, port, on_ready))


def service(
    name: Annotated[Service, typer.Argument(help="Which service to run.")],
    port: Port,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "0.0.0.0",
) -> None:
    """Run one service on PostgreSQL, as the chart does."""
    import uvloop

    from ptolemy.settings import load

    with _server_extra():
        from ptolemy.runtime.server import serve_service

        log_as_server()
        uvloop.run(serve_service(load(), name.value, host, port))


def migrate(as_json: Json = False) -> None:
    """Bring PostgreSQL's schema up to date.

    A local data folder is migrated whenever it is opened.
    """
    import uvloop

    from ptolemy.settings import load

    with _server_extra():
        from ptolemy.runtime import server

        log_as_server()
        applied = uvloop.run(server.migrate(load()))
    lines = [f"Applied {name}" for name in applied] or ["The schema is up to date."]
    show({"applied": applied}, as_json, lambda _: lines)


@contextmanager
def _server_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise Refused(
            f"this command needs {error.name}; install Ptolemy with its server extra: pip install '.[server]'"
        ) from None
