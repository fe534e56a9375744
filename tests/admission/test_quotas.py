import asyncio
import random
from contextlib import AsyncExitStack
from datetime import timedelta

import pytest

from ptolemy.access import SYSTEM
from ptolemy.admission import ledger
from ptolemy.admission.tickets import Usage
from ptolemy.errors import OverQuota
from ptolemy.runtime.admission import open_admission
from ptolemy.runtime.apps import local_app
from ptolemy.settings import Settings
from tests.support.memory import member, save
from tests.support.serving import open_runtime, serving


async def call(admission, principal, tokens=0):
    """None when admitted, or else the refusal."""
    try:
        async with admission.admit(principal, "chat", None) as ticket:
            if tokens:
                ticket.charge(Usage(tokens, 0))
    except OverQuota as refusal:
        return refusal


async def eventually_admitted(admission, principal):
    async with asyncio.timeout(20):
        while await call(admission, principal):  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def age(database, principal, **passed):
    async with database.write(SYSTEM) as tx:
        then = await tx.now() - timedelta(**passed)
        await tx.execute("UPDATE quota_usage SET counted_at = $2 WHERE principal_id = $1", principal.id, then)


async def test_two_runtimes_share_one_request_quota_and_say_when_to_retry(new_settings):
    settings = new_settings(quota={"requests_per_minute": 2})
    async with (
        open_runtime(settings) as one,
        open_runtime(settings) as other,
        serving(local_app(one)) as first,
        serving(local_app(other)) as second,
    ):
        await first.post("/api/observations", json={"content": "The gateway listens on port 8443."})
        replies = [await client.post("/chat", json={"query": "Which port?"}) for client in (first, second, first)]
        assert [reply.status_code for reply in replies] == [200, 200, 429]
        assert replies[2].json()["error"]["code"] == "over_quota_requests"
        assert 1 <= int(replies[2].headers["retry-after"]) <= 30
        events = (await first.get("/api/audit", params={"outcome": "throttled"})).json()["events"]
        assert [event["code"] for event in events] == ["over_quota_requests"]


async def test_sixty_four_callers_with_one_bearer_are_all_answered(client, project):
    await save(client, project, "The gateway listens on port 8443.")
    asked = {"query": "Which port does the gateway listen on?", "project_id": project}
    replies = await asyncio.gather(*(client.post("/chat", json=asked) for _ in range(64)))
    assert [reply.status_code for reply in replies] == [200] * 64


async def test_requests_come_back_as_time_passes(replica, database, ana):
    admission = await replica(requests_per_minute=1)
    assert await call(admission, ana) is None
    assert (await call(admission, ana)).code == "over_quota_requests"
    await age(database, ana, seconds=61)
    assert await call(admission, ana) is None


async def test_a_slot_held_in_one_replica_is_missing_in_another_until_it_is_left(replica, ana):
    one, other = await replica(concurrency=1), await replica(concurrency=1)
    async with one.admit(ana, "chat", None):
        refusal = await call(other, ana)
        assert (refusal.code, refusal.retry_after) == ("over_quota_concurrency", 1)
        assert await call(other, member(f"other-{ana.id}")) is None
    await eventually_admitted(other, ana)


async def test_one_caller_at_a_time_is_never_refused_by_its_own_last_request(replica, ana):
    admission = await replica(concurrency=1)
    assert [await call(admission, ana) for _ in range(20)] == [None] * 20


async def test_the_slots_of_a_crashed_replica_lapse(replica, database, ana):
    admission = await replica(concurrency=2)
    assert await call(admission, ana) is None
    for seconds, refused in ((600, True), (-1, False)):
        async with database.write(SYSTEM) as tx:
            await ledger.hold(tx, ana.id, "crashed", 2, await tx.now() + timedelta(seconds=seconds))
        fresh = await replica(concurrency=2)
        assert bool(await call(fresh, ana)) is refused


async def test_tokens_are_a_debt_that_every_replica_sees(replica, database, ana):
    async with open_admission(database, Settings(quota={"tokens_per_minute": 100})) as one:
        assert await call(one, ana, tokens=400) is None
        assert (await call(one, ana)).code == "over_quota_tokens"
    other = await replica(tokens_per_minute=100)
    assert 120 < (await call(other, ana)).retry_after <= 181
    await age(database, ana, seconds=181)
    assert await call(other, ana) is None


async def test_a_principal_may_have_limits_of_its_own(replica, ana):
    admission = await replica(requests_per_minute=2, principals={ana.id: {"concurrency": 1}})
    async with admission.admit(ana, "chat", None):
        assert (await call(admission, ana)).code == "over_quota_concurrency"
    assert await call(admission, ana) is None
    assert (await call(admission, ana)).code == "over_quota_requests"


async def test_a_crowd_passes_the_defaults_in_a_few_transactions(replica, database, ana, monkeypatch):
    admission, reads, read = await replica(), [], ledger.read
    monkeypatch.setattr(ledger, "read", lambda tx, who, *rest: reads.append(who) or read(tx, who, *rest))
    async with AsyncExitStack() as stack:
        await asyncio.gather(*(stack.enter_async_context(admission.admit(ana, "chat", None)) for _ in range(64)))
    assert [await call(admission, ana) for _ in range(200)] == [None] * 200
    assert reads.count(ana.id) <= 3


async def test_what_a_replica_took_ahead_goes_back(replica, database, ana):
    async with open_admission(database, Settings(quota={"concurrency": 40})) as one:
        assert await call(one, ana) is None
    other = await replica(concurrency=40)
    async with AsyncExitStack() as stack:
        await asyncio.gather(*(stack.enter_async_context(other.admit(ana, "chat", None)) for _ in range(40)))
        assert (await call(other, ana)).code == "over_quota_concurrency"


@pytest.mark.parametrize("limit", [3, 40])
async def test_replicas_under_churn_never_pass_the_limit_and_lose_no_slot(replica, ana, limit):
    replicas, dice = [await replica(concurrency=limit) for _ in range(3)], random.Random(limit)
    running = most = 0

    async def request(admission, start, length, patience):
        nonlocal running, most
        await asyncio.sleep(start)
        async with asyncio.timeout(patience), admission.admit(ana, "chat", None):
            running += 1
            most = max(most, running)
            try:
                await asyncio.sleep(length)
            finally:
                running -= 1

    plans = [
        (dice.choice(replicas), dice.random() / 4, dice.random() / 5, dice.choice([0, 0.002, 60, 60]))
        for _ in range(400)
    ]
    ends = await asyncio.gather(*(request(*plan) for plan in plans), return_exceptions=True)
    assert {type(end) for end in ends} == {type(None), OverQuota, TimeoutError}
    assert limit / 2 < most <= limit
    for admission in replicas:
        await admission.quotas.aclose()
    last = await replica(concurrency=limit)
    async with AsyncExitStack() as stack:
        await asyncio.gather(*(stack.enter_async_context(last.admit(ana, "chat", None)) for _ in range(limit)))
