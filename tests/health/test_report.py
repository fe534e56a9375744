"""How single checks add up to the reply of `GET /health`."""

import asyncio

import httpx
import pytest
from fastapi import FastAPI

from ptolemy.health.report import Check, Down, Health
from ptolemy.health.routes import router


async def up():
    pass


async def down():
    raise Down("it is down")


async def get(health):
    app = FastAPI()
    app.include_router(router(health))
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1") as client:
        return await client.get("/health")


@pytest.mark.parametrize(
    ("required", "optional", "code", "status"),
    [
        (up, up, 200, "ok"),
        (None, None, 200, "ok"),
        (up, down, 200, "degraded"),
        (down, up, 503, "unhealthy"),
        (down, down, 503, "unhealthy"),
    ],
)
async def test_only_a_required_part_that_is_down_gives_503(required, optional, code, status):
    reply = await get(Health([Check("a", required, True), Check("b", optional, False)], 10_000))

    assert (reply.status_code, reply.json()["status"]) == (code, status)
    for check, probe in zip(reply.json()["checks"], (required, optional), strict=True):
        assert check["status"] == {up: "up", down: "down", None: "disabled"}[probe]
        assert ("error" in check) == (probe is down)


async def test_checks_run_side_by_side():
    everyone = asyncio.Barrier(3)

    report = await Health([Check(name, everyone.wait, True) for name in "abc"], 10_000).report()

    assert report.status == "ok"


async def test_an_exceptions_text_reaches_neither_the_reply_nor_the_log(caplog):
    async def leaks():
        raise OSError("postgresql://me:hunter2@db.internal")

    reply = await get(Health([Check("store", leaks, True)], 10_000))

    assert reply.status_code == 503
    assert "hunter2" not in reply.text + caplog.text


async def test_a_probe_that_will_not_stop_is_down_and_never_piles_up():
    released, starts = asyncio.Event(), []

    async def stuck():
        starts.append(asyncio.current_task())
        try:
            await released.wait()
        finally:
            await released.wait()

    health = Health([Check("store", stuck, True)], 20)
    for _ in range(3):
        assert (await health.report()).checks[0].error == "no reply within 20 ms"
    assert len(starts) == 1

    released.set()
    await asyncio.wait(starts)
    assert (await health.report()).status == "ok"


async def test_callers_who_arrive_together_share_a_round_that_outlives_the_first():
    started, released, starts = asyncio.Event(), asyncio.Event(), []

    async def probe():
        starts.append(1)
        started.set()
        await released.wait()

    health = Health([Check("store", probe, True)], 10_000)
    first, *others = (asyncio.create_task(health.report()) for _ in range(50))
    await started.wait()
    first.cancel()
    released.set()

    assert {report.status for report in await asyncio.gather(*others)} == {"ok"}
    assert len(starts) == 1
