"""`ptolemy serve`."""

from collections.abc import Callable

from ptolemy.errors import Refused
from ptolemy.http.caller import is_loopback
from ptolemy.runtime.apps import local_app
from ptolemy.runtime.listener import Listener
from ptolemy.runtime.local import open_local
from ptolemy.settings import Settings


async def serve_local(settings: Settings, host: str, port: int, on_ready: Callable[[str], object]) -> None:
    vet_callers(settings, host)
    async with open_local(settings) as runtime:
        listener = Listener(local_app(runtime), host, port)
        on_ready(listener.url)
        await listener.run()


def vet_callers(settings: Settings, host: str) -> None:
    if settings.token is None and not is_loopback(host):
        raise Refused(f"{host} can be reached from other machines; set PTOLEMY_TOKEN to serve on it")
    if settings.token is None and settings.callers:
        raise Refused("set PTOLEMY_TOKEN: without it, any of the `callers` could leave its token out and be the owner")
    if any(caller.service_account for caller in settings.callers):
        raise Refused("a caller with a service_account needs a cluster; locally, give it a name and a token_file")
