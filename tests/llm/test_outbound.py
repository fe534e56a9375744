"""The hardened client against this test's own servers on loopback."""

import asyncio
import gzip
import ssl
import subprocess

import pytest

from ptolemy.errors import Refused
from ptolemy.providers import outbound
from ptolemy.providers.destination import Destination
from ptolemy.providers.outbound import Bounds, CallFailed, Outbound

OK = b"HTTP/1.1 200 OK\r\n\r\n"


@pytest.fixture
def lookups(monkeypatch):
    """Every name is loopback, and none reaches a real resolver."""
    asked = []

    async def resolve(host):
        asked.append(host)
        return ["127.0.0.1"]

    monkeypatch.setattr(outbound, "resolve", resolve)
    return asked


def client(url, seconds=30, concurrency=4, **more):
    return Outbound(Destination.parse(url, "llm.url"), Bounds(1000, seconds, concurrency), **more)


async def test_it_connects_to_the_address_that_it_checked(serve, lookups):
    server = await serve(OK + b"hello")
    assert await client(f"http://llm.test:{server.port}", key="k").read("/x") == b"hello"
    assert lookups == ["llm.test"]
    assert f"host: llm.test:{server.port}\r\n" in server.heard[0]
    assert "authorization: bearer k\r\n" in server.heard[0]


async def test_a_name_that_resolves_to_a_forbidden_address_is_never_connected_to(serve, lookups, monkeypatch):
    server = await serve(OK)
    named = client(f"http://llm.test:{server.port}")
    await named.vet("llm.url")
    monkeypatch.setattr(outbound, "is_allowed", lambda address: False)
    with pytest.raises(CallFailed, match="resolves to"):
        await named.read("/")
    with pytest.raises(Refused, match=r"llm\.url resolves to"):
        await named.vet("llm.url")
    assert server.heard == []


async def test_neither_a_redirect_nor_a_proxy_nor_a_path_leads_elsewhere(serve, monkeypatch):
    other = await serve(OK)
    server = await serve(f"HTTP/1.1 307 X\r\nLocation: {other.url}/\r\n\r\n".encode())
    for variable in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(variable, other.url)
    for variable in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(variable, raising=False)
    for path in ("/", f"//127.0.0.1:{other.port}/"):
        with pytest.raises(CallFailed, match="HTTP 307"):
            await client(server.url).read(path)
    assert (len(server.heard), other.heard) == (2, [])


async def test_a_reply_is_bounded_in_size_and_never_inflated(serve):
    with pytest.raises(CallFailed, match="too long"):
        await client((await serve(OK + b"x" * 1001)).url).read("/")
    packed = gzip.compress(b"x" * 500_000)
    server = await serve(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + packed)
    assert await client(server.url).read("/") == packed


async def test_a_dripping_reply_is_bounded_in_time(serve):
    server = await serve(OK, *[b"x", 0.05] * 900)
    with pytest.raises(CallFailed, match=r"within 0\.2 s"):
        await client(server.url, seconds=0.2).read("/")


async def test_calls_beyond_the_bound_wait_their_turn(serve):
    server = await serve(0.02, OK + b"x")
    bounded = client(server.url, concurrency=2)
    assert await asyncio.gather(*(bounded.read("/") for _ in range(8))) == [b"x"] * 8
    assert server.most <= 2


async def test_a_certificate_must_be_trusted_and_name_the_configured_host(serve, lookups, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=llm.test -addext subjectAltName=DNS:llm.test"
    await asyncio.to_thread(
        subprocess.run, [*make.split(), "-keyout", key, "-out", cert], check=True, capture_output=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(cert, key)
    server = await serve(b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nx", tls=tls)
    assert await client(f"https://llm.test:{server.port}", ca_file=cert).read("/") == b"x"
    for host, ca_file in (("other.test", cert), ("llm.test", None)):
        with pytest.raises(CallFailed):
            await client(f"https://{host}:{server.port}", ca_file=ca_file).read("/")
    assert len(server.heard) == 1
