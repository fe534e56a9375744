"""How a request becomes a principal."""

import hmac
from collections.abc import Awaitable, Callable
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request
from pydantic import SecretStr
from starlette.datastructures import Headers

from ptolemy.access import Principal, owner
from ptolemy.errors import Forbidden, Unauthenticated

Authenticate = Callable[[Headers], Awaitable[Principal]]


async def _caller(request: Request) -> Principal:
    principal: Principal = request.scope["principal"]
    return principal


Caller = Annotated[Principal, Depends(_caller)]


def static_bearer(token: SecretStr, subject: str) -> Authenticate:
    expected, principal = token.get_secret_value().strip().encode(), owner(subject, "static_bearer")

    async def authenticate(headers: Headers) -> Principal:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if (
            scheme.lower() != "bearer"
            or not given
            or not hmac.compare_digest(given.strip().encode("latin-1"), expected)
        ):
            raise Unauthenticated("send a valid token as `Authorization: Bearer TOKEN`")
        return principal

    return authenticate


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
