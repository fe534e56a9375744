"""Approvals and the record, on both databases."""

import asyncio
import hashlib
import json
from datetime import timedelta

import pytest

from ptolemy.access import SYSTEM, Principal, Role
from ptolemy.errors import Forbidden, Refused
from ptolemy.policy.guard import Guard
from ptolemy.policy.intent import Intent
from ptolemy.policy.rules import Rule
from tests.support.approvers import ANA
from tests.support.serving import TOKEN, open_runtime


@pytest.fixture
def intent(actor):
    return Intent(kind="test.run", program="make", argv=("déploy", "\x00"), details={"uid": actor})


@pytest.fixture
def ask(runtime, intent, actor):
    return lambda **options: runtime.guard.authorize(intent, actor, **options)


async def age(database, id):
    async with database.write(SYSTEM) as tx:
        past = await tx.now() - timedelta(seconds=1)
        await tx.execute("UPDATE approvals SET expires_at = $2 WHERE id = $1", str(id), past)


async def test_a_request_shows_the_exact_intent_and_its_hash(client, ask, intent):
    first, second = await asyncio.gather(ask(), ask())
    assert first == second and first.effect == "ask"
    [shown] = [each for each in (await client.get("/api/approvals")).json() if each["digest"] == intent.digest]
    assert (shown["id"], Intent(**shown["intent"])) == (str(first.approval_id), intent)
    canonical = json.dumps(shown["intent"], sort_keys=True, separators=(",", ":"))
    assert hashlib.sha256(canonical.encode()).hexdigest() == shown["digest"]


async def test_an_approval_is_used_once_by_its_own_intent_and_all_is_recorded(runtime, client, ask, answer, intent):
    pending = (await ask()).approval_id
    assert (await answer(pending)).json()["decided_by"] == "ana"
    assert (await runtime.guard.authorize(intent.model_copy(update={"argv": ("x",)}), "other")).effect == "ask"
    assert sorted(verdict.effect for verdict in await asyncio.gather(ask(), ask(), ask())) == ["allow", "ask", "ask"]
    assert (await answer(pending)).status_code == 409
    rows = [row for row in (await client.get("/api/policy/decisions")).json() if row["approval_id"] == str(pending)]
    assert [(row["effect"], row["approver"]) for row in rows] == [("allow", "ana"), ("allow", "ana"), ("ask", None)]


async def test_a_standing_approval_lasts_until_it_is_withdrawn_or_a_rule_denies(database, ask, answer, intent):
    pending = (await ask(standing=True)).approval_id
    await answer(pending)
    assert (await ask(standing=True)).allowed and (await Guard(database, []).authorize(intent, "restarted")).allowed
    assert (await answer(pending)).json()["expires_at"] is None
    stricter = Guard(database, [Rule(name="no", effect="deny", kind="test.*")])
    assert (await stricter.authorize(intent, "restarted")).effect == "deny"
    await answer(pending, "reject")
    assert "ana rejected it" in (await ask(standing=True)).reason


async def test_an_unused_approval_expires_and_is_asked_for_again(client, database, ask, answer):
    pending = (await ask(standing=True)).approval_id
    assert (await answer(pending)).json()["expires_at"]
    await age(database, pending)
    again = await ask(standing=True)
    assert again.effect == "ask" and again.approval_id != pending
    assert (await client.get(f"/api/approvals/{pending}")).json()["state"] == "expired"
    assert (await answer(pending)).status_code == 409


async def test_waiting_records_one_row_and_uses_no_approval(runtime, client, intent, actor, answer, ask):
    known = None
    for _ in range(5):
        known = await runtime.guard.check(intent, actor, known)
    await answer(known.approval_id)
    assert (await runtime.guard.check(intent, actor, known)).allowed
    assert sum(row["actor"] == actor for row in (await client.get("/api/policy/decisions")).json()) == 1
    assert (await ask()).allowed


@pytest.mark.usefixtures("answer")
async def test_only_an_approvers_own_token_approves(runtime, client, ask):
    pending = (await ask()).approval_id
    (runtime.settings.data / "approvers" / "blank").write_text("\n")
    (runtime.settings.data / "approvers" / "lazy").write_text(TOKEN)
    for token in [None, "", TOKEN, ANA[:-1], "ana"]:
        headers = {} if token is None else {"Ptolemy-Approver": token}
        for verb in ("approve", "reject"):
            assert (await client.post(f"/api/approvals/{pending}/{verb}", headers=headers)).status_code == 403
    assert (await ask()).effect == "ask"


async def test_a_member_neither_sees_requests_nor_controls_brains(runtime):
    member = Principal("bo", "bo", Role.member, None)
    review, control = runtime.review, runtime.control
    for attempt in [review.approvals(member, 1, pending=True), review.decisions(member, 1), control.stop(member)]:
        with pytest.raises(Forbidden):
            await attempt


async def test_a_malformed_policy_file_stops_start_up(new_settings, tmp_path):
    (tmp_path / "policy.yaml").write_text("rules: {")
    with pytest.raises(Refused, match=r"policy\.yaml is not valid"):
        async with open_runtime(new_settings(policy={"file": tmp_path / "policy.yaml"})):
            pass
