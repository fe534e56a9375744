import asyncio
from pathlib import Path

import pytest
import yaml

from ptolemy.access import owner
from ptolemy.retrieval import query, tiers
from ptolemy.retrieval.communities import Communities
from ptolemy.retrieval.scope import resolve
from tests.retrieval.embedders import Unreachable
from tests.retrieval.replies import ids, status
from tests.support.memory import member, save, save_all, save_as, search

DATA = yaml.safe_load((Path(__file__).parents[2] / "benchmarks/topics.yaml").read_text())
TOPIC_OF = {text: topic for topic, texts in DATA["topics"].items() for text in texts}
BROAD = "What is this project about?"
OWNER = owner("owner", "none")


@pytest.fixture(scope="module")
async def notes(client):
    return {note["id"]: note["content"] for note in await save_all(client, "team-notes", sorted(TOPIC_OF))}


@pytest.mark.parametrize(
    "question",
    [
        *DATA["questions"],
        "what’s this repo for",
        "What does this project do?",
        "Can you give me a high-level summary of the codebase?",
        "what do you know about me?",
        "What did we talk about?",
        "How does everything fit together?",
        "How is the system organised?",
        "What are the recurring themes across our conversations?",
        "Describe the overall architecture",
        "What kinds of things are stored here?",
        "Tell me about this project",
        "bring me up to speed, please",
        "TL;DR",
    ],
)
def test_a_question_about_the_whole_is_broad(question):
    assert tiers.is_broad(query.read(question))


@pytest.mark.parametrize(
    "question",
    [
        "Give me an overview of billing",
        "What do you know about Marta?",
        "Which Kafka topics do we have?",
        "What did we talk about yesterday?",
        "Who is on the team?",
        "Where is the main repository?",
        "What is the project's deadline?",
        "summarize_results()",
        "what is it",
    ],
)
def test_a_question_with_a_subject_is_not_broad(question):
    assert not tiers.is_broad(query.read(question))


@pytest.mark.parametrize(
    ("question", "tier"),
    [(BROAD, "architectural_global"), ("catch me up", "architectural_global"), ("Argon2", "direct_factual")],
)
async def test_only_a_broad_question_gets_summaries(client, notes, question, tier):
    reply = await search(client, "team-notes", question)
    assert reply["retrieval"]["tier"] == tier
    assert bool(reply["summaries"]) == (tier == "architectural_global")


async def test_a_note_that_is_the_overview_answers_for_itself(client, project):
    overview = await save(client, project, "A gateway stands before three services.", title="Architecture overview")
    await save_all(client, project, DATA["topics"]["kitchen"])
    assert ids(await search(client, project, "architecture overview"))[0] == overview["id"]


async def test_a_broad_question_covers_more_topics_than_without_communities(client, restarted, notes):
    on, off = [await search(each, "team-notes", BROAD) for each in (client, await restarted(community_summary=False))]
    covered_on, covered_off = ({TOPIC_OF[notes[id_]] for id_ in ids(reply)} for reply in (on, off))
    assert len(covered_on) >= 8 > len(covered_off)
    assert (status(on, "community_summary"), off["summaries"]) == ("ok", [])


async def test_a_summary_names_its_subject_and_quotes_its_sources(client, notes):
    summaries = (await search(client, "team-notes", BROAD, limit=40))["summaries"]
    assert "invoice" in summaries[0]["label"].lower()
    assert sum(summary["size"] for summary in summaries) == len(notes)
    for summary in summaries:
        for quote, source in zip(summary["text"].splitlines(), summary["sources"], strict=True):
            assert quote in notes[source]


async def test_the_same_notes_give_the_same_summaries_after_a_restart(client, restarted, notes):
    before, after = [await search(each, "team-notes", BROAD) for each in (client, await restarted())]
    assert before["summaries"] == after["summaries"] != []


@pytest.mark.parametrize("question", [BROAD, "catch me up"])
async def test_shared_terms_stand_in_for_missing_vectors(restarted, embedder, project, question):
    client = await restarted(Unreachable(embedder))
    topic_of = {note["id"]: TOPIC_OF[note["content"]] for note in await save_all(client, project, TOPIC_OF)}
    summaries = (await search(client, project, question))["summaries"]
    subjects = [{topic_of[source] for source in summary["sources"]} for summary in summaries]
    assert len({topic for topics in subjects if len(topics) == 1 for topic in topics}) >= 6


@pytest.mark.parametrize("contents", [["🙂"], ["it is", "???"], ["数据库每天备份。", "数据库很大。"], ["word " * 900]])
async def test_any_project_has_a_summary(client, project, contents):
    await save_all(client, project, contents)
    summaries = (await search(client, project, "catch me up"))["summaries"]
    assert summaries
    assert all(summary["label"] and summary["text"] and summary["sources"] for summary in summaries)


async def test_a_save_or_a_delete_shows_at_once(client, project):
    await save_all(client, project, DATA["topics"]["kitchen"])
    before = (await search(client, project, BROAD))["summaries"]
    note = await save(client, project, "The merger is called Zephyr.")
    assert "Zephyr" in str((await search(client, project, BROAD))["summaries"])
    (await client.delete(f"/api/observations/{note['id']}")).raise_for_status()
    assert (await search(client, project, BROAD))["summaries"] == before


@pytest.mark.parametrize("hidden", [{"scope": "personal"}, {"classification": "restricted"}, {"project": "other"}])
async def test_the_same_name_elsewhere_changes_no_stage_count_or_summary(runtime, project, hidden):
    fields = dict(hidden)
    elsewhere = project + fields.pop("project", "")
    ana, bo = member("ana", project, elsewhere, clearance="restricted"), member("bo", project, elsewhere)
    for content in ["Zephyr Works is our supplier.", "Zephyr Works ships on Mondays.", "Lunch is at noon."]:
        await save_as(runtime, bo, project, content, session_id="s")

    async def view():
        questions = [BROAD, "Who runs Zephyr Works?", "takeoevr", "Quillon"]
        return [await runtime.search.find(bo, project, question, 10) for question in questions]

    before = await view()
    secret = "Quillon plans a takeover of Zephyr Works."
    await save_as(runtime, ana, elsewhere, secret, title="Zephyr Works", session_id="s", **fields)
    assert sum(s.size for s in (await runtime.search.find(ana, elsewhere, BROAD, 10)).summaries) in (1, 4)
    assert await view() == before


async def test_callers_share_one_computation_and_one_who_hangs_up_harms_nobody(database, embedder, notes):
    communities = Communities(embedder.model)

    async def ask():
        async with database.read(OWNER) as tx:
            return await communities.of(tx, await resolve(tx, "team-notes", embedder.model))

    hasty, *patient = [asyncio.create_task(ask()) for _ in range(4)]
    await asyncio.sleep(0.005)
    hasty.cancel()
    first, *others = await asyncio.gather(*patient)
    assert first
    assert all(other is first for other in [*others, await ask()])


async def link(client, source, target, kind):
    reply = await client.post(
        "/api/graph/edges", json={"source_id": source["id"], "target_id": target["id"], "type": kind}
    )
    return reply.raise_for_status().json()["id"]


async def test_an_edge_joins_two_notes_for_as_long_as_it_holds(client, project):
    one, other, _ = await save_all(client, project, ["Lunch is at noon.", "The certificate expired.", "Miso is a cat."])

    async def sizes():
        return [summary["size"] for summary in (await search(client, project, BROAD))["summaries"]]

    assert await sizes() == [1, 1, 1]
    edge = await link(client, one, other, "relates_to")
    assert await sizes() == [2, 1]
    (await client.post(f"/api/graph/edges/{edge}/end")).raise_for_status()
    assert await sizes() == [1, 1, 1]


async def test_a_superseded_note_is_not_quoted(client, project):
    old, new = await save_all(client, project, ["Billing listens on port 81.", "Billing listens on port 82."])
    await link(client, new, old, "supersedes")
    assert [summary["sources"] for summary in (await search(client, project, BROAD))["summaries"]] == [[new["id"]]]
