"""The lean client for Brains, against this test's own servers on loopback."""

import pytest

from ptolemy.providers.brain_client import BrainClient
from ptolemy.providers.destination import Destination
from ptolemy.providers.outbound import Bounds, CallFailed

CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


@pytest.fixture
def read(serve):
    async def call(*script, seconds=30):
        server = await serve(*script)
        return await BrainClient(Destination.parse(server.url, "url"), Bounds(1000, seconds, 4)).read("/")

    return call


async def test_a_reply_may_be_split_anywhere(read):
    whole = CHUNKED + b"2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n"
    assert await read(*(step for byte in whole for step in (bytes([byte]), 0.001))) == b"hello"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([], "hung up"),
        ([b"soup"], "hung up"),
        ([CHUNKED + b"2\r\nhe\r\n"], "hung up"),
        ([b"HTTP/1.1 200 OK\r\nX: " + b"x" * 200_000, 1], "hung up"),
        ([b"HTTP/1.1 200 OK\r\nContent-Length: 1001\r\n\r\n" + b"x" * 1001], "too long"),
        ([b"HTTP/1.1 307 X\r\nLocation: /\r\n\r\n"], "HTTP 307"),
    ],
)
async def test_a_reply_that_is_cut_or_out_of_bounds_fails(read, script, cause):
    with pytest.raises(CallFailed, match=cause):
        await read(*script)


async def test_a_silent_server_is_left_at_the_deadline(read):
    with pytest.raises(CallFailed, match=r"within 0\.1 s"):
        await read(CHUNKED, 1, seconds=0.1)
