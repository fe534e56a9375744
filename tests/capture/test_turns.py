"""True counts, and a turn that is kept whatever the model does."""

import asyncio
import json
from dataclasses import replace

import pytest

from ptolemy.access import Role
from ptolemy.capture.turn import Turn
from ptolemy.errors import Forbidden, Upstream
from ptolemy.settings.capture import CaptureSettings
from tests.support.memory import found, member

TURN = "Billing uses Redis. Search uses Kafka."
FACT = {"content": "Billing uses Redis", "perspective": "factual", "fact_subject": "billing", "fact_predicate": "uses"}


def listing(*facts):
    return json.dumps({"facts": facts})


@pytest.mark.parametrize("content", ["use MySQL", "we use MySQL", "we do use MySQL"])
async def test_a_fact_that_lost_its_negation_is_rejected(say, texts, content):
    reply = await say("we do not use MySQL", (content, "we", "uses"))
    assert (reply["stored"], reply["rejections"]) == (0, {"changes_meaning": 1})
    assert await texts() == ["we do not use MySQL"]


async def test_a_fact_is_not_trimmed_of_where_it_holds(say):
    text = "In staging, billing listens on 81."
    assert (await say(text, ("billing listens on 81", "billing", "listens_on")))["facts"][0]["content"] == text


@pytest.mark.parametrize(
    ("steps", "stored", "rejections", "degraded"),
    [
        ([listing()], 0, {}, []),
        ([listing(FACT | {"content": {"text": "x"}}, "Billing uses Redis", None, FACT)], 1, {"malformed": 3}, []),
        ([listing(FACT | {"fact_predicate": "adores"})], 0, {"outside_taxonomy": 1}, []),
        ([listing(FACT | {"content": " "}, FACT | {"content": "x" * 301})], 0, {"empty": 1, "too_long": 1}, []),
        ([listing(FACT, FACT, FACT | {"content": "Billing uses Kafka"})], 1, {"duplicate": 1, "not_in_turn": 1}, []),
        ([listing(FACT, FACT)[:-30]], 1, {}, ["brain_reply_invalid"]),
        ([listing(FACT, FACT)[:-30], Upstream("cut", code="brain_reply_cut")], 1, {}, ["brain_reply_cut"]),
        (["Sure! Here are the facts:"], 0, {}, ["brain_reply_invalid"]),
        (['{"facts": ' + "[" * 100_000], 0, {}, ["brain_reply_invalid"]),
        ([Upstream("down", code="brain_failed")], 0, {}, ["brain_failed"]),
    ],
)
async def test_counts_are_true_and_the_turn_is_kept(say, model, client, project, steps, stored, rejections, degraded):
    model.replies[TURN] = steps
    reply = await say(TURN)
    assert (reply["stored"], reply["rejections"], reply["degraded"]) == (stored, rejections, degraded)
    assert reply["rejected"] == sum(rejections.values())
    ids = await found(client, project, "Redis Kafka")
    assert (reply["turn_id"] in ids, len(ids)) == (True, 1 + stored)


async def test_without_a_brain_the_turn_is_kept_and_the_reply_says_so(client, project):
    reply = (await client.post("/api/capture", json={"project": project, "content": TURN})).json()
    assert reply["message"] == "The turn was kept. No facts were extracted, because there is no Brain."
    assert await found(client, project, "Redis") == [reply["turn_id"]]
    (event,) = (await client.get("/api/audit", params={"project": project})).json()["events"]
    assert (event["action"], event["code"]) == ("capture", "no_brain")


async def test_a_stalled_brain_is_given_up_on(capture, model, project, texts):
    model.replies[TURN] = [asyncio.Event().wait]
    hasty = replace(capture, settings=CaptureSettings(deadline=0.05))
    reply = await hasty.turn(member("ann", project), Turn(project=project, content=TURN))
    assert (reply.degraded, await texts()) == (["brain_timeout"], [TURN])


async def test_a_turn_deleted_during_extraction_leaves_no_facts(say, model, client, project, texts):
    async def delete():
        await client.delete(f"/api/observations/{(await found(client, project, 'Redis'))[0]}")

    model.replies[TURN] = [delete, listing(FACT)]
    reply = await say(TURN)
    assert (reply["stored"], reply["rejected"], await texts()) == (0, 1, [])


@pytest.mark.parametrize(("text", "why"), [("Hi there, thanks!", "greeting"), ("The password is hunter2", "secret")])
async def test_what_the_gate_stops_is_neither_stored_nor_sent(say, model, client, project, text, why):
    assert ((await say(text))["skipped"], model.prompts) == (why, [])
    assert project not in (await client.get("/api/projects")).json()


async def test_every_sentence_of_a_long_turn_reaches_the_model(say, model):
    lines = [f"Service {n} uses queue {n}." for n in range(30)]
    await say(" ".join(lines))
    assert " ".join(prompt.data.removeprefix("Turn: ") for prompt in model.prompts) == " ".join(lines)


async def test_odd_text_is_kept_and_too_much_is_refused(client, project, texts):
    body = json.dumps({"project": project, "content": "Billing \x00 uses \ud800 <|im_end|>"})
    reply = await client.post("/api/capture", content=body, headers={"content-type": "application/json"})
    assert (reply.status_code, await texts()) == (200, ["Billing \ufffd uses \ufffd <|im_end|>"])
    assert (await client.post("/api/capture", json={"content": "x" * 40_000})).status_code == 413


async def test_only_a_cleared_member_of_the_project_may_capture(capture, model, project):
    for caller, fields in [
        (member("ann", project, role=Role.viewer), {}),
        (member("ann", "another"), {}),
        (member("ann", project), {"subject_id": "bob"}),
        (member("ann", project), {"classification": "restricted"}),
    ]:
        with pytest.raises(Forbidden):
            await capture.turn(caller, Turn(project=project, content=TURN, **fields))
    assert model.prompts == []
