"""How a request becomes a principal."""

import hmac
from collections.abc import Awaitable, Callable
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request
from starlette.datastructures import Headers

from ptolemy.access import Principal, owner
from ptolemy.errors import Forbidden, Refused, Unauthenticated
from ptolemy.settings import Settings

Authenticate = Callable[[Headers], Awaitable[Principal]]
Identify = Callable[[bytes], Awaitable[Principal | None]]
_SHORTEST = 16


async def _caller(request: Request) -> Principal:
    principal: Principal = request.scope["principal"]
    return principal


Caller = Annotated[Principal, Depends(_caller)]


def bearers(settings: Settings, subject: str, accounts: Identify | None = None) -> Authenticate:
    """The owner, the callers with a token file, and whoever `accounts` knows. All others get the same refusal."""
    known = _known_tokens(settings, subject)

    async def authenticate(headers: Headers) -> Principal:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (token := given.strip().encode("latin-1")):
            for expected, principal in known.items():
                if hmac.compare_digest(token, expected):
                    return principal
            if accounts and (account := await accounts(token)):
                return account
        raise Unauthenticated(
            "send the owner's token, or that of one of the `callers`, as `Authorization: Bearer TOKEN`"
        )

    return authenticate


def _known_tokens(settings: Settings, subject: str) -> dict[bytes, Principal]:
    known = (
        {settings.token.get_secret_value().strip().encode(): owner(subject, "static_bearer")} if settings.token else {}
    )
    for caller in settings.callers:
        if caller.token_file is None:
            continue
        try:
            token = (settings.data / caller.token_file.expanduser()).read_text("utf-8-sig").strip()
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", "it is not UTF-8")
            raise Refused(f"cannot read {caller.token_file}, the token_file of {caller.name}: {cause}") from None
        if len(token) < _SHORTEST or not token.isprintable():
            raise Refused(f"the token_file of {caller.name} must hold one line of {_SHORTEST} characters or more")
        if token.encode() in known or caller.name == subject:
            raise Refused(f"the caller {caller.name} needs a name and a token that nobody else has")
        known[token.encode()] = caller.principal
    return known


def loopback_owner(subject: str) -> Authenticate:
    """Without a token, the danger is a web page in the owner's browser. It cannot forge Host or Origin."""
    principal = owner(subject, "loopback")

    async def authenticate(headers: Headers) -> Principal:
        host = headers.get("host", "")
        if not is_loopback(_hostname(host)):
            raise Forbidden("without PTOLEMY_TOKEN this server answers only to localhost")
        own_page = headers.get("origin", f"http://{host}") == f"http://{host}"
        embedded = headers.get("sec-fetch-site") == "cross-site" and headers.get("sec-fetch-mode") != "navigate"
        if not own_page or embedded:
            raise Forbidden("without PTOLEMY_TOKEN this server takes no requests from other sites' pages")
        return principal

    return authenticate


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
