"""The agentic loop, with the planner's replies scripted."""

import asyncio
import json

import pytest

from ptolemy.answer.chat import ChatRequest
from ptolemy.memory.observation import Draft

OWNER, HOME = "The billing service is maintained by Ingrid.", "Ingrid lives in Bergen."
QUESTION = "Where does the maintainer of the billing service live?"
ANSWER, GIVE_UP = '{"action": "answer"}', '{"action": "give_up"}'


def retrieve(query, **more):
    return json.dumps({"action": "retrieve", "query": query, **more})


@pytest.fixture
async def ids(save):
    return await save(OWNER, HOME, "Backups are kept for 35 days.")


@pytest.fixture
def ask(answers_with, brain, me, ids):
    def ask(*plans, query=QUESTION, trace=True, **settings):
        brain.plans = list(plans)
        return answers_with(brain, agentic=True, **settings).chat(me, ChatRequest(query=query, k=1, trace=trace))

    return ask


async def test_evidence_from_two_searches_is_merged_and_the_trace_changes_nothing(ask, brain, ids):
    brain.says(("S1", OWNER), ("S2", HOME))
    plans = retrieve("Where does Ingrid live?"), ANSWER
    reply = await ask(*plans)
    assert (reply.answer, reply.citations, reply.mode) == (f"{OWNER} [1] {HOME} [2]", ids[:2], "agentic")
    steps = [(step.index, step.action, step.query) for step in reply.steps]
    assert steps == [(0, "retrieve", QUESTION), (1, "retrieve", "Where does Ingrid live?"), (2, "answer", None)]
    assert await ask(*plans, trace=False) == reply.model_copy(update={"mode": None, "steps": None})


async def test_quotations_use_a_later_search_only_where_it_bears_on_the_question(ask, brain, ids):
    brain.script = ["rubbish"]
    reply = await ask(retrieve("How long are backups kept?"), retrieve("Where does Ingrid live?"), ANSWER)
    assert (reply.generation, reply.citations) == ("extractive", ids[:2])


@pytest.mark.parametrize(("queries", "steps"), [("a1 b2 c3 d4 e5 f6", 5), ("Ingrid ingrid Bergen", 3)])
async def test_the_loop_ends_within_five_steps_or_when_it_repeats_itself(ask, brain, queries, steps):
    brain.says(("S1", OWNER))
    reply = await ask(*map(retrieve, queries.split()))
    assert [step.action for step in reply.steps] == ["retrieve"] * (steps - 1) + ["answer"]


async def test_the_planner_cannot_choose_the_scope(ask, brain, local, me, project):
    hidden = [
        Draft(project=f"{project}-other", content="The vault code is 4711."),
        Draft(project=project, content="The vault code is 4711.", scope="personal", subject_id="ada"),
    ]
    await local.memory.save(me, hidden)
    brain.says(("S1", OWNER))
    reply = await ask(retrieve("vault code", project_id=f"{project}-other", subject_id="ada"), ANSWER)
    assert reply.steps[1].query == "vault code"
    assert "4711" not in reply.model_dump_json() + str(brain.requests)


async def test_the_planner_may_give_up_but_not_against_a_sure_match(ask, brain):
    brain.says(("S1", OWNER))
    doubtful = await ask(GIVE_UP, query="How much revenue does billing lose each quarter?", min_confidence=0.01)
    assert (doubtful.gave_up, doubtful.steps[-1].action, len(brain.requests)) == (True, "give_up", 1)
    assert (await ask(GIVE_UP, query="Who maintains the billing service?")).answer == f"{OWNER} [1]"


@pytest.mark.parametrize(
    ("plan", "code"),
    [("Sure!", "brain_reply_invalid"), ('{"action": "purge"}', "brain_reply_invalid"), (None, "brain_timeout")],
)
async def test_a_failing_planner_leaves_a_single_pass(ask, brain, ids, plan, code):
    brain.says(("S1", OWNER))
    reply = await (ask(plan) if plan else ask(asyncio.Event(), deadline=2))
    assert (reply.answer, reply.degraded) == (f"{OWNER} [1]", [code])


async def test_giving_up_does_not_wake_the_planner(ask, brain):
    assert ((await ask(query="What do giraffes eat?")).gave_up, brain.wakes) == (True, 0)
